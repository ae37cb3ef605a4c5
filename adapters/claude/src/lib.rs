//! Claude Code, and the agent SDK built on it.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

use pace_adapter::{Env, Host, Object, Profile, Setup, payload, thrown_switches, tools};
use pace_core::Result;
use pace_core::event::{
    ApprovalChannel, CompactionSignal, Event, EventKind, HostTraits, StopCause, Syntax, Tool, ToolResult,
};
use serde_json::{Value, json};

/// The adapter.
pub struct Claude;

/// `1` in a hook's environment when a person sits at the session; a nested `claude -p` has `0`.
const ATTENDED: &str = "CLAUDE_CODE_SESSION_ATTENDED";
/// How the prompts begin that the host writes itself.
const AUTOMATIC: [&str; 3] = ["<task-notification", "<agent-message", "<teammate-message"];

const PROFILE: Profile = Profile {
    title: "Claude Code",
    traits: HostTraits {
        name: "claude",
        approval: ApprovalChannel::Dialog,
        context_on_prompt: true,
        context_before_tool: true,
        compaction: CompactionSignal::Restart,
        partial_edits: true,
        distinct_stops: false,
        echoes_holds: false,
        shell_knows_session: true,
    },
    programs: &["claude", "claude-code"],
    resume_arguments: &["--resume", "-r", "--continue", "-c", "--session-id"],
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    // Not `CLAUDECODE`, which the editor extensions also set in a person's own terminal.
    shell_variable: "CLAUDE_CODE_CHILD_SESSION",
    windows_shell: Syntax::Auto,
    settings_files: &[".claude/settings.json", ".claude/settings.local.json"],
    commented_files: &[],
    reads_bom: true,
    setup: Setup {
        signs: &["CLAUDE.md"],
        home: ".claude",
        home_variable: Some("CLAUDE_CONFIG_DIR"),
        personal_file: ".claude/settings.local.json",
        shared_file: ".claude/settings.json",
        user_file: "settings.json",
        events: &[
            "SessionStart",
            "UserPromptSubmit",
            "UserPromptExpansion",
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
            "Stop",
            "SubagentStart",
            "ConfigChange",
            "SessionEnd",
        ],
        version: None,
        skills_home: ".claude",
        commands: &[
            ("commands/pace/approve.md", include_str!("../commands/approve.md")),
            ("commands/pace/doctor.md", include_str!("../commands/doctor.md")),
            ("commands/pace/goal.md", include_str!("../commands/goal.md")),
            ("commands/pace/loop.md", include_str!("../commands/loop.md")),
            ("commands/pace/plan.md", include_str!("../commands/plan.md")),
            ("commands/pace/recap.md", include_str!("../commands/recap.md")),
            ("commands/pace/status.md", include_str!("../commands/status.md")),
        ],
        needs_instructions: false,
        plugin_file: Some("plugins/installed_plugins.json"),
        trust_file: None,
        trust_step: "Start a new Claude Code session here.",
    },
};

impl Host for Claude {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, payload: &Object) -> bool {
        payload.has("hook_event_name") || payload.has("session_id")
    }

    fn event(&self, payload: &Object, env: Env) -> Result<Option<Event>> {
        let kind = match payload::hook_name(payload).as_str() {
            "SessionStart" => Some(payload::started(payload)),
            "UserPromptSubmit" => Some(prompt(payload)),
            "UserPromptExpansion" => {
                let approve = payload.text("command_name").as_deref() == Some("pace:approve");
                let by_a_person = is_attended(env) && !payload.has("agent_id");
                (approve && by_a_person).then_some(EventKind::ApproveCommand)
            }
            "PreToolUse" => Some(payload::before(payload, tool(payload, env)?)),
            "PostToolUse" => {
                let tool = tool(payload, env)?;
                let result =
                    if matches!(tool, Tool::Shell { .. }) { ending(payload) } else { ToolResult::Succeeded };
                Some(payload::after(payload, tool, result))
            }
            "PostToolUseFailure" => {
                Some(payload::after(payload, tool(payload, env)?, payload::failure(payload)))
            }
            "Stop" => {
                let mut tasks = payload.get("background_tasks").items();
                let waiting = tasks.any(|task| task.object().text("status").as_deref() == Some("running"));
                payload::stop(payload, if waiting { StopCause::Waiting } else { StopCause::Finished })
            }
            "SubagentStart" => Some(EventKind::SubagentStarted),
            "PreCompact" => Some(EventKind::Compacting),
            "ConfigChange" => {
                payload.first(&["file_path"]).map(|path| EventKind::ConfigChanged { path: path.into() })
            }
            "SessionEnd" => Some(payload::ended(payload)),
            _ => None,
        };
        Ok(kind.map(|kind| payload::event(payload, kind)))
    }

    fn obstacles(&self, _file: &str, settings: &Value) -> Vec<String> {
        let mut found = thrown_switches(settings, &[("/disableAllHooks", true)]);
        let forged =
            [ATTENDED, "CLAUDE_CODE_SIMPLE"].into_iter().filter(|name| !settings["env"][name].is_null());
        found.extend(forged.map(|name| format!("`env` sets {name}")));
        found
    }

    fn sample_write(&self, project: &str, file: &str) -> Value {
        json!({"hook_event_name": "PreToolUse", "session_id": "sample", "cwd": project,
            "tool_name": "Write", "tool_input": {"file_path": file, "content": ""}})
    }

    fn permission(&self, subcommand: &str) -> Option<String> {
        Some(format!("Bash(pace {subcommand} *)"))
    }
}

fn prompt(payload: &Object) -> EventKind {
    let mut kind = payload::prompt(payload);
    if let EventKind::Prompt { text, automatic } = &mut kind {
        *automatic |= AUTOMATIC.iter().any(|opening| text.trim_start().starts_with(opening));
    }
    kind
}

fn is_attended(env: Env) -> bool {
    env(ATTENDED).as_deref() == Some("1")
}

fn tool(payload: &Object, env: Env) -> Result<Tool> {
    let name = payload.text("tool_name").unwrap_or_default();
    let input = payload.get("tool_input").object();
    let response = || payload.get("tool_response").object();
    Ok(match name.as_str() {
        "Write" => tools::replace(&input)?,
        "Edit" | "MultiEdit" => tools::edit(&input)?,
        "NotebookEdit" => tools::vague_edit(&input)?,
        "Bash" | "Monitor" => tools::shell(&input),
        "PowerShell" => tools::powershell(&input),
        "Read" => Tool::Read,
        "Grep" | "Glob" => Tool::Search,
        "TodoWrite" => tools::todos(input.get("todos"), "content"),
        "TaskCreate" | "TaskUpdate" => {
            let mut item = tools::todo(&input, "subject");
            item.id = item.id.or_else(|| response().get("task").object().text("id"));
            Tool::Todos { items: vec![item], whole_list: false }
        }
        // A subagent's plan goes to its parent, not to a person.
        "ExitPlanMode" if !payload.has("agent_id") => {
            let text = response().text("plan").or_else(|| input.text("plan"));
            text.map_or(Tool::Other, |text| Tool::ProposePlan { text, unattended: !is_attended(env) })
        }
        "CronCreate" | "ScheduleWakeup" => {
            Tool::SchedulePrompt { text: input.text("prompt").unwrap_or_default() }
        }
        _ => tools::unfamiliar(&name, &input),
    })
}

/// How a command ended that the host does not call a failure.
fn ending(payload: &Object) -> ToolResult {
    let response = payload.get("tool_response").object();
    if response.get("interrupted").is_true() {
        ToolResult::Cancelled
    } else if response.has("backgroundTaskId") || response.has("taskId") {
        ToolResult::Started
    } else {
        ToolResult::Succeeded
    }
}
