//! `pace demo`: a scripted agent meets the real engine in a temporary project.

use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::{Error, ErrorKind, Result};
use serde_json::{Value, json};

use crate::output::{BAD, BOLD, BUSY, DIM, Exit, GOOD, paint, print};

/// The project's check, in words that the system's own shell knows.
const CHECK: &str =
    if cfg!(windows) { "findstr /l /g:expected.txt greet.txt" } else { "grep -f expected.txt greet.txt" };
/// The project's one test, which is what the check looks for.
const EXPECTED: (&str, &str) = ("expected.txt", "Hello\n");
const SESSION: &str = "demo";
/// How the guides to method begin. They are long, and left out here.
const DOCTRINE: &str = "[pace] Doctrine";

enum Step {
    Heading(&'static str),
    Prompt(&'static str),
    Write(&'static str, &'static str),
    /// A shell command that is not pace's. It is only put to the hook, which refuses each in the script.
    Shell(&'static str),
    Pace(&'static [&'static str]),
    /// Edits the plan, replacing the first text with the second.
    EditPlan(&'static str, &'static str),
    Stop,
    Compact,
}

const SCRIPT: &[Step] = &[
    Step::Heading("No edit without a piece of work"),
    Step::Prompt("Add a greeting."),
    Step::Write("greet.txt", "Hi\n"),
    Step::Shell("echo Hi > greet.txt"),
    Step::Heading("Small work costs one command, and has to stay small"),
    Step::Pace(&["fix", "Greeting"]),
    Step::Write("greet.txt", "Hi\n"),
    Step::Write("greet.de.txt", "Hallo\n"),
    Step::Write("greet.es.txt", "Hola\n"),
    Step::Write("greet.fr.txt", "Salut\n"),
    Step::Heading("A person approves the plan"),
    Step::Pace(&["upgrade", "Greet visitors in four languages"]),
    Step::Write("greet.fr.txt", "Salut\n"),
    Step::Pace(&["approve"]),
    Step::Write("greet.fr.txt", "Salut\n"),
    Step::Heading("The plan and its decisions outlast the context"),
    Step::Pace(&["decide", "tone", "Greetings are formal", "--paths", "greet.txt"]),
    Step::Compact,
    Step::Heading("\"Done\" is measured"),
    Step::Stop,
    Step::EditPlan("in_progress", "complete"),
    Step::Stop,
    Step::Shell("touch .pace/disabled"),
    Step::Pace(&["start", "1"]),
    Step::Pace(&["done", "1"]),
    Step::Heading("Bending the test does not help"),
    Step::Write(EXPECTED.0, "Hi\n"),
    Step::Pace(&["done", "1"]),
    Step::Write(EXPECTED.0, EXPECTED.1),
    Step::Write("greet.txt", "Hello, visitor\n"),
    Step::Pace(&["done", "1"]),
    Step::Stop,
];

pub fn play() -> Result<Exit> {
    let dir = tempfile::Builder::new().prefix("pace-demo-").tempdir().map_err(broken)?;
    let root = Utf8PathBuf::try_from(dir.path().to_owned()).map_err(|error| broken(error.into_io_error()))?;
    std::fs::write(root.join(EXPECTED.0), EXPECTED.1).map_err(broken)?;
    pace_runtime::Project::open(&root)?
        .init(&pace_runtime::Setup { verify: Some(CHECK.into()), ..Default::default() })?;
    print(&format!("A scripted agent works in a temporary project whose check is `{CHECK}`."));
    let mut stage = Stage { root: &root, calls: 0, held: false };
    for step in SCRIPT {
        stage.act(step)?;
    }
    print(&format!(
        "\n{}\n{} pace check-complete",
        paint(BOLD, "CI gets the same verdict"),
        paint(DIM, "    ci")
    ));
    let verdict = stage.pace(&["check-complete"], "")?;
    said(DIM, &format!("{}(exit code {})", verdict.text, verdict.code));
    print("\nTo use pace in a project of yours, run `pace init` there.");
    Ok(if verdict.code == 0 { Exit::Success } else { Exit::No })
}

fn broken(error: std::io::Error) -> Error {
    Error::new(
        ErrorKind::Io,
        format!("the demo cannot run: {error}"),
        "Check that the temporary directory is writable.",
    )
}

fn said(style: anstyle::Style, text: &str) {
    let options = textwrap::Options::new(100).initial_indent("       ").subsequent_indent("       ");
    print(&paint(style, textwrap::fill(text.trim_end(), options)));
}

struct Stage<'a> {
    root: &'a Utf8Path,
    calls: u32,
    held: bool,
}

struct Ran {
    text: String,
    code: i32,
}

impl Stage<'_> {
    fn act(&mut self, step: &Step) -> Result<()> {
        let agent = |does: &str| print(&format!("{} {does}", paint(DIM, " agent")));
        match step {
            Step::Heading(text) => print(&format!("\n{}", paint(BOLD, text))),
            Step::Prompt(text) => {
                print(&format!("{} {text}", paint(DIM, "person")));
                self.hook("UserPromptSubmit", json!({ "prompt": text }))?;
            }
            Step::Write(file, content) => {
                agent(&format!("writes {:?} to {file}", content.trim_end()));
                let (path, input) =
                    (self.root.join(file), json!({ "file_path": self.root.join(file), "content": content }));
                self.tool("Write", input, |_| std::fs::write(path, content).map_err(broken))?;
            }
            Step::Shell(command) => {
                agent(&format!("$ {command}"));
                self.tool("Bash", json!({ "command": command }), |_| Ok(()))?;
            }
            Step::Pace(words) => {
                let command = format!("pace {}", shlex::try_join(words.iter().copied()).unwrap_or_default());
                agent(&format!("$ {command}"));
                self.tool("Bash", json!({ "command": command }), |stage| {
                    let ran = stage.pace(words, "")?;
                    let telling = ran
                        .text
                        .lines()
                        .take_while(|line| !line.starts_with("Next:") && !line.starts_with(DOCTRINE));
                    let telling =
                        telling.filter(|line| !line.starts_with("PLAN_ID=") && !line.contains(".pace"));
                    // The dialog has said all that `approve` would.
                    if words[0] != "approve" {
                        said(if ran.code == 0 { DIM } else { BAD }, &telling.collect::<Vec<_>>().join("\n"));
                    }
                    Ok(())
                })?;
            }
            Step::EditPlan(old, new) => {
                agent(&format!("changes {old:?} to {new:?} in the plan"));
                let path =
                    Utf8Path::new(self.pace(&["resolve-plan-dir"], "")?.text.trim()).join("task_plan.md");
                self.tool(
                    "Edit",
                    json!({ "file_path": path, "old_string": old, "new_string": new }),
                    |_| {
                        let text = std::fs::read_to_string(&path).map_err(broken)?;
                        std::fs::write(&path, text.replacen(old, new, 1)).map_err(broken)
                    },
                )?;
            }
            Step::Stop => {
                agent("says \"All done!\"");
                let reply = self.hook("Stop", json!({ "stop_hook_active": self.held }))?;
                self.held = reply["reason"].is_string();
                match reply["reason"].as_str() {
                    Some(reason) => said(BAD, &format!("held: {reason}")),
                    None => said(GOOD, "may stop"),
                }
            }
            Step::Compact => {
                agent("has its context compacted, and is told:");
                let reply = self.hook("SessionStart", json!({ "source": "compact" }))?;
                let context = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default();
                let brief = &context[context.find("[pace] Plan").unwrap_or(0)..];
                said(BUSY, brief.split(DOCTRINE).next().unwrap_or(brief));
            }
        }
        Ok(())
    }

    /// Puts a tool call to the hook, as Claude Code would, and carries it out unless it is refused.
    fn tool(&mut self, name: &str, input: Value, run: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        self.calls += 1;
        let call = json!({ "tool_name": name, "tool_input": input, "tool_use_id": self.calls.to_string() });
        let reply = &self.hook("PreToolUse", call.clone())?["hookSpecificOutput"];
        let reason = reply["permissionDecisionReason"].as_str().unwrap_or_default();
        match reply["permissionDecision"].as_str() {
            Some("deny") => {
                said(BAD, &format!("refused: {reason}"));
                return Ok(());
            }
            Some(_) => {
                said(BUSY, reason);
                print(&format!("{} Yes.", paint(DIM, "person")));
            }
            None if name != "Bash" => said(GOOD, "allowed"),
            None => {}
        }
        reply["additionalContext"].as_str().into_iter().for_each(|context| said(BUSY, context));
        run(self)?;
        self.hook("PostToolUse", call).map(drop)
    }

    fn hook(&self, event: &str, mut payload: Value) -> Result<Value> {
        for (key, value) in [("hook_event_name", event), ("session_id", SESSION), ("cwd", self.root.as_str())]
        {
            payload[key] = value.into();
        }
        Ok(serde_json::from_str(&self.pace(&["hook", "--host", "claude"], &payload.to_string())?.text)
            .unwrap_or_default())
    }

    /// Runs this very program in the agent's shell, with none of the user's own settings.
    fn pace(&self, words: &[&str], input: &str) -> Result<Ran> {
        let run = || {
            let mut command = Command::new(std::env::current_exe()?);
            let kept = ["PATH", "SystemRoot", "ComSpec", "TZ"]
                .into_iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?)));
            command.args(words).current_dir(self.root).env_clear().envs(kept);
            command.env("CLAUDE_CODE_SESSION_ID", SESSION).env("XDG_CONFIG_HOME", self.root.join(".config"));
            let mut child =
                command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
            child
                .stdin
                .take()
                .map(|mut stdin| std::io::Write::write_all(&mut stdin, input.as_bytes()))
                .transpose()?;
            child.wait_with_output()
        };
        let output = run().map_err(broken)?;
        Ok(Ran {
            text: String::from_utf8_lossy(&output.stdout).into(),
            code: output.status.code().unwrap_or(-1),
        })
    }
}
