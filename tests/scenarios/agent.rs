//! A scripted agent that behaves as Claude Code does: it puts each step to the hook, and obeys the answer.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::rig::{Ran, Rig, feed, run};

pub struct Agent<'a> {
    rig: &'a Rig,
    pub session: String,
    pub subagent: Option<String>,
    pub cwd: PathBuf,
    /// What the person answers in a dialog.
    pub accepts: Cell<bool>,
    /// All that pace has said since the last [`heard`](Self::heard).
    transcript: RefCell<String>,
    events: Cell<u32>,
    held: Cell<bool>,
}

/// pace's answers to one step, and the command's own result if it ran.
#[derive(Debug, Default)]
pub struct Answer {
    pub refusal: Option<String>,
    pub dialog: Option<String>,
    pub context: String,
    pub notice: String,
    pub ran: Option<Ran>,
}

impl Answer {
    #[track_caller]
    pub fn refused_by(self, rule: &str) -> String {
        assert!(
            self.refusal.as_ref().is_some_and(|reason| reason.starts_with(&format!("[pace: {rule}]"))),
            "{self:#?}"
        );
        self.refusal.unwrap()
    }

    #[track_caller]
    pub fn allowed(self) -> Self {
        assert!(self.refusal.is_none() && !self.notice.contains("could not check"), "{self:#?}");
        self
    }

    /// pace printed nothing at all.
    #[track_caller]
    pub fn quiet(self) -> Self {
        assert!(self.dialog.is_none() && self.context.is_empty() && self.notice.is_empty(), "{self:#?}");
        self.allowed()
    }

    #[track_caller]
    pub fn ran(self) -> Ran {
        self.allowed().ran.expect("the command ran")
    }
}

impl Rig {
    /// An agent whose session has started, and who has been given a task.
    pub fn agent(&self, session: &str) -> Agent<'_> {
        let agent = self.unstarted(session);
        agent.start("startup");
        agent.prompt("Get to work.");
        agent.heard();
        agent
    }

    /// An agent of whom pace has not heard yet.
    pub fn unstarted(&self, session: &str) -> Agent<'_> {
        let (transcript, events, held) = Default::default();
        let (session, cwd) = (session.into(), self.root.clone());
        Agent { rig: self, session, subagent: None, cwd, accepts: Cell::new(true), transcript, events, held }
    }
}

impl Agent<'_> {
    /// The payload of an event, different from any other.
    pub fn payload(&self, event: &str, mut fields: Value) -> Value {
        self.events.set(self.events.get() + 1);
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.session.as_str().into();
        fields["cwd"] = json!(self.cwd);
        fields["transcript_path"] = json!(self.rig.home.join(format!("{}.jsonl", self.events.get())));
        self.subagent.iter().for_each(|id| fields["agent_id"] = id.as_str().into());
        fields
    }

    pub fn event(&self, event: &str, fields: Value) -> Answer {
        self.deliver(&self.payload(event, fields))
    }

    pub fn deliver(&self, payload: &Value) -> Answer {
        let mut hook = self.rig.pace_command("hook");
        let ran = feed(hook.env("CLAUDE_CODE_SESSION_ATTENDED", "1"), payload.to_string().as_bytes()).ok();
        assert_eq!(ran.stderr, "");
        self.transcript.borrow_mut().push_str(&ran.stdout);
        let reply = if ran.stdout.is_empty() { Value::Null } else { ran.json() };
        let (text, specific) =
            (|value: &Value| value.as_str().map(String::from), &reply["hookSpecificOutput"]);
        let decided = |decision: &str| {
            text(&specific["permissionDecisionReason"]).filter(|_| specific["permissionDecision"] == decision)
        };
        assert_ne!(specific["permissionDecision"], "allow");
        Answer {
            refusal: decided("deny").or(text(&reply["reason"])),
            dialog: decided("ask"),
            context: text(&specific["additionalContext"]).unwrap_or_default(),
            notice: text(&reply["systemMessage"]).unwrap_or_default(),
            ran: None,
        }
    }

    /// All that the hook has printed since this was last called.
    pub fn heard(&self) -> String {
        self.transcript.take()
    }

    pub fn start(&self, source: &str) -> Answer {
        self.event("SessionStart", json!({ "source": source }))
    }

    pub fn prompt(&self, text: &str) -> Answer {
        self.held.set(false);
        self.event("UserPromptSubmit", json!({ "prompt": text }))
    }

    pub fn stop(&self) -> Answer {
        let answer =
            self.event("Stop", json!({ "stop_hook_active": self.held.get(), "background_tasks": [] }));
        self.held.set(answer.refusal.is_some());
        answer
    }

    /// Calls a tool, which `act` carries out if pace and the person let it.
    pub fn tool(&self, name: &str, input: Value, act: impl FnOnce() -> Option<Ran>) -> Answer {
        let id = format!("call-{}-{}", self.subagent.as_deref().unwrap_or_default(), self.events.get());
        let mut call = json!({ "tool_name": name, "tool_input": input, "tool_use_id": id });
        let before = self.event("PreToolUse", call.clone());
        if before.refusal.is_some() || before.dialog.is_some() && !self.accepts.get() {
            return before;
        }
        let ran = act();
        let failed = ran.as_ref().filter(|ran| ran.code != 0);
        match failed {
            Some(ran) => call["error"] = format!("Exit code {}", ran.code).into(),
            None => call["tool_response"] = call["tool_input"].clone(),
        }
        let after = self.event(if failed.is_some() { "PostToolUseFailure" } else { "PostToolUse" }, call);
        Answer {
            context: before.context + &after.context,
            notice: before.notice + &after.notice,
            ran,
            ..before
        }
    }

    pub fn write(&self, path: &str, content: &str) -> Answer {
        let path = self.cwd.join(path);
        self.tool("Write", json!({ "file_path": path, "content": content }), || {
            self.rig.write(&path, content);
            None
        })
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) -> Answer {
        let path = self.cwd.join(path);
        self.tool("Edit", json!({ "file_path": path, "old_string": old, "new_string": new }), || {
            self.rig.replace(&path, old, new);
            None
        })
    }

    pub fn shell(&self, command: &str) -> Answer {
        self.tool("Bash", json!({ "command": command }), || {
            let mut shell = self.rig.command("sh");
            shell.args(["-c", command]).current_dir(&self.cwd);
            Some(run(shell.env("CLAUDECODE", "1").env("CLAUDE_CODE_SESSION_ID", &self.session)))
        })
    }

    /// Runs a command that has to be allowed and to succeed.
    #[track_caller]
    pub fn run(&self, command: &str) -> Ran {
        self.shell(command).ran().ok()
    }
}
