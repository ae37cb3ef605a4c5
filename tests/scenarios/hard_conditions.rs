//! A machine or a repository that is not as it should be: a clear message, nothing lost, and no hook that hangs.

mod foreign;
mod limits;
mod machine;
mod obstacles;

use std::fs::File;

use serde_json::{Value, json};

use crate::rig::{Ran, Rig, run};

/// A project in the middle of a phase, with a file of each kind that pace reads. `PLAN` in a script stands for
/// its plan's directory.
struct Busy {
    rig: Rig,
    plan_dir: String,
    /// Shell words that come before `pace` in each run.
    wrapper: String,
}

impl Busy {
    fn new() -> Self {
        let mut rig = Rig::planned();
        rig.pace("init --host claude").ok();
        rig.pace("decide plain 'Keep it plain' --reasoning 'Old tools read it' --paths 'src/**'").ok();
        rig.write(".pace/spec.md", "# Stack\nRust.\n");
        rig.write(".pace/doctrines/router.md", "Open work first.\n");
        rig.write(".gitattributes", "* text=auto\n");
        rig.write("src/crlf.txt", "a\r\n");
        rig.write(rig.plan_file("findings.md"), "# Findings\n");
        rig.commit();
        let agent = rig.agent("a");
        agent.run("pace start 1");
        agent.write("src/app.txt", "good\n").allowed();
        agent.run("pace verify");
        let plan_dir = rig.plan().replace("/task_plan.md", "");
        rig.env.extend([("PLAN".into(), plan_dir.clone()), ("PACE_SESSION".into(), "a".into())]);
        Self { rig, plan_dir, wrapper: String::new() }
    }

    /// Runs pace. It has a minute, so that a hang is a failure.
    fn pace(&self, arguments: &str) -> Ran {
        let mut shell = self.rig.command("timeout");
        let ran = run(shell.args(["60", "sh", "-c", &format!("{} pace {arguments}", self.wrapper)]));
        assert!((0..=3).contains(&ran.code), "pace {arguments}: {ran:#?}");
        ran
    }

    /// What the hook answers to the payload that `write` produces.
    fn hook_with(&self, write: impl FnOnce(&mut File)) -> String {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        write(file.as_file_mut());
        let mut shell = self.rig.command("timeout");
        shell.args(["60", "sh", "-c", &format!("{} pace hook", self.wrapper)]);
        let ran = run(shell.stdin(file.reopen().unwrap())).ok();
        assert!(ran.stderr.is_empty() && (ran.stdout.is_empty() || ran.json().is_object()), "{ran:#?}");
        ran.stdout
    }

    fn hook(&self, event: &str, fields: Value) -> String {
        let payload = self.rig.unstarted("a").payload(event, fields);
        self.hook_with(|file| serde_json::to_writer(file, &payload).unwrap())
    }

    fn before_write(&self, path: &str) -> String {
        let input = json!({ "file_path": self.rig.root.join(path), "content": "x" });
        self.hook("PreToolUse", json!({ "tool_name": "Write", "tool_input": input }))
    }

    /// All that the hooks of a turn say.
    fn turn(&self) -> String {
        let script = json!({ "tool_name": "Bash", "tool_input": { "command": "make" }, "tool_use_id": "1" });
        [
            self.hook("SessionStart", json!({ "source": "compact" })),
            self.hook("UserPromptSubmit", json!({ "prompt": "Keep it plain." })),
            self.before_write("src/app.txt"),
            self.hook("PreToolUse", script.clone()),
            self.hook("PostToolUse", script),
            self.hook("Stop", json!({})),
        ]
        .concat()
    }

    /// All that a day's commands say.
    fn commands(&self) -> String {
        let commands =
            ["status", "why plain", "log", "note Seen", "done 1", "check-complete", "new Other", "doctor"];
        commands.map(|command| self.pace(command)).map(|ran| ran.stdout + &ran.stderr).concat()
    }

    /// The names, times and bytes of all that lies beside the project.
    fn outside(&self) -> String {
        let list = "find ../outside -printf '%p %T@\\n' -type f -exec cksum {} \\;";
        self.rig.sh(list).ok().stdout
    }
}
