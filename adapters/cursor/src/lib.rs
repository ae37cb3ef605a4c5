//! Cursor's editor and `cursor-agent`. Written from its documentation and its SDK's hook engine.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

use pace_adapter::reply::Reply;
use pace_adapter::{Answer, Env, Host, Object, Profile, Setup, payload, setup, tools};
use pace_core::Result;
use pace_core::event::{
    ApprovalChannel, Change, CompactionSignal, Event, EventKind, HostTraits, StopCause, Syntax, Tool,
    ToolResult,
};
use serde_json::{Value, json};

/// The adapter.
pub struct Cursor;

/// Any other name in a hooks file makes Cursor ignore all of it.
const EVENTS: &str = "sessionStart sessionEnd beforeSubmitPrompt preToolUse postToolUse postToolUseFailure stop \
    subagentStart subagentStop preCompact beforeShellExecution afterShellExecution beforeMCPExecution \
    afterMCPExecution beforeReadFile afterFileEdit afterAgentResponse afterAgentThought beforeTabFileRead \
    afterTabFileEdit workspaceOpen";

const PROFILE: Profile = Profile {
    title: "Cursor",
    traits: HostTraits {
        name: "cursor",
        approval: ApprovalChannel::Reply,
        context_on_prompt: false,
        context_before_tool: false,
        compaction: CompactionSignal::Before,
        partial_edits: false,
        distinct_stops: true,
        echoes_holds: true,
        shell_knows_session: true,
    },
    programs: &["cursor-agent", "cursor"],
    resume_arguments: &["--resume", "--continue", "resume"],
    session_variable: Some("CURSOR_CONVERSATION_ID"),
    shell_variable: "CURSOR_AGENT",
    windows_shell: Syntax::PowerShell,
    settings_files: &[".cursor/hooks.json"],
    commented_files: &["hooks.json"],
    reads_bom: true,
    setup: Setup {
        signs: &[".cursorrules"],
        home: ".cursor",
        home_variable: None,
        personal_file: ".cursor/hooks.json",
        shared_file: ".cursor/hooks.json",
        user_file: "hooks.json",
        events: &[
            "sessionStart",
            "beforeSubmitPrompt",
            "preToolUse",
            "postToolUse",
            "postToolUseFailure",
            "stop",
            "subagentStart",
            "preCompact",
            "sessionEnd",
        ],
        version: Some(1),
        skills_home: ".agents",
        commands: &[],
        needs_instructions: true,
        plugin_file: None,
        trust_file: None,
        trust_step: "Open the folder in Cursor as a trusted workspace.",
    },
};

impl Host for Cursor {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, payload: &Object) -> bool {
        payload.has("cursor_version") || payload.has("workspace_roots")
    }

    fn event(&self, payload: &Object, env: Env) -> Result<Option<Event>> {
        let kind = match payload::hook_name(payload).as_str() {
            "sessionStart" => payload::started(payload),
            "beforeSubmitPrompt" => payload::prompt(payload),
            "preToolUse" => payload::before(payload, tool(payload)?),
            "beforeShellExecution" => payload::before(payload, tools::shell(payload)),
            "postToolUse" => {
                let tool = tool(payload)?;
                let output =
                    matches!(tool, Tool::Shell { .. }).then(|| payload.text("tool_output")).flatten();
                let code = output.and_then(|output| Object::parse(&output).ok()?.get("exitCode").integer());
                payload::after(payload, tool, payload::exited(code))
            }
            "postToolUseFailure" => {
                let refused = payload.text("failure_type").as_deref() == Some("permission_denied");
                let result = if refused { ToolResult::Cancelled } else { payload::failure(payload) };
                payload::after(payload, tool(payload)?, result)
            }
            "afterFileEdit" => payload::after(payload, tools::edit(payload)?, ToolResult::Succeeded),
            "stop" => {
                let completed = payload.text("status").as_deref() == Some("completed");
                EventKind::Stop {
                    tasks: Vec::new(),
                    cause: if completed { StopCause::Finished } else { StopCause::Aborted },
                    repeated: payload.get("loop_count").integer().is_some_and(|count| count > 0),
                }
            }
            "subagentStart" => EventKind::SubagentStarted,
            "preCompact" => EventKind::Compacting,
            "sessionEnd" => payload::ended(payload),
            _ => return Ok(None),
        };
        let mut event = payload::event(payload, kind);
        // The hook's own directory may be `~/.cursor`, and `cwd` is there only for some commands.
        let root = self.workspace_roots(payload).into_iter().next();
        if let Some(root) = root.or_else(|| env("CURSOR_PROJECT_DIR")) {
            event.cwd = root.into();
        }
        Ok(Some(event))
    }

    fn workspace_roots(&self, payload: &Object) -> Vec<String> {
        payload.get("workspace_roots").items().filter_map(|root| root.text()).collect()
    }

    fn reply(&self, answer: &Answer) -> String {
        let (hold, drop_prompt) =
            if answer.hook == "stop" { (answer.block, None) } else { (None, answer.block) };
        // The documentation gives the model `agent_message`; the engine gives it `user_message`.
        let reply = Reply::default()
            .with("user_message", answer.deny.or(answer.notice))
            .decide(["permission", "agent_message"], "deny", answer.deny)
            .decide(["continue", "user_message"], false, drop_prompt)
            .with("followup_message", hold)
            .with("additional_context", answer.context)
            .finish();
        if reply.is_empty() { "{}".into() } else { reply }
    }

    fn obstacles(&self, _file: &str, settings: &Value) -> Vec<String> {
        let Some(hooks) = settings["hooks"].as_object() else { return Vec::new() };
        let strays = hooks.keys().filter(|name| !EVENTS.split(' ').any(|known| known == *name));
        let mut found: Vec<_> =
            strays.map(|name| format!("the event `{name}` makes Cursor ignore the file")).collect();
        found.extend((!settings["version"].is_number()).then(|| "`version` is missing".to_owned()));
        found
    }

    fn sample_write(&self, project: &str, file: &str) -> Value {
        json!({"hook_event_name": "preToolUse", "conversation_id": "sample", "workspace_roots": [project],
            "cursor_version": "3", "tool_name": "Write", "tool_input": {"file_path": file, "content": ""}})
    }

    /// On Windows it puts the command in a pipeline, which takes only a simple one. It goes on if that is not found.
    fn shared_command(&self) -> &'static str {
        setup::BARE_COMMAND
    }

    fn shows_notices(&self) -> bool {
        false
    }

    fn entry(&self, event: &str, command: &str) -> Value {
        // Cursor's limit counts over a whole conversation, and pace bounds its holds itself.
        if event == "stop" {
            json!({"command": command, "loop_limit": null})
        } else {
            json!({"command": command})
        }
    }
}

fn tool(payload: &Object) -> Result<Tool> {
    let name = payload.text("tool_name").unwrap_or_default();
    let input = payload.get("tool_input").object();
    Ok(match name.as_str() {
        "Write" => tools::replace(&input)?,
        "StrReplace" | "Edit" | "MultiEdit" => tools::edit(&input)?,
        "ApplyPatch" => tools::patch_in(payload.get("tool_input"))?,
        "EditNotebook" => tools::vague_edit(&input)?,
        "Delete" => tools::write(&input, Change::Delete)?,
        "Shell" => tools::shell(&input),
        "Read" => Tool::Read,
        "Grep" | "Glob" | "List" => Tool::Search,
        _ => tools::unfamiliar(&name, &input),
    })
}
