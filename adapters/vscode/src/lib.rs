//! VS Code's own agent. Written from its documentation and source.
//!
//! It also runs the hooks of Claude Code and Copilot CLI, with payloads much like Copilot CLI's.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

use pace_adapter::reply::Reply;
use pace_adapter::{Answer, Env, Host, Object, Profile, Setup, payload, setup, tools};
use pace_core::Result;
use pace_core::event::{
    ApprovalChannel, Change, CompactionSignal, Event, EventKind, FileWrite, HostTraits, StopCause, Syntax,
    Tool, ToolResult,
};
use serde_json::{Value, json};

/// The adapter.
pub struct VsCode;

const PROFILE: Profile = Profile {
    title: "VS Code",
    traits: HostTraits {
        name: "vscode",
        approval: ApprovalChannel::Reply,
        // Its reference promises no context on a prompt.
        context_on_prompt: false,
        context_before_tool: true,
        compaction: CompactionSignal::Before,
        partial_edits: true,
        distinct_stops: true,
        echoes_holds: false,
        shell_knows_session: false,
    },
    programs: &["code", "code-insiders"],
    resume_arguments: &["chat"],
    session_variable: None,
    shell_variable: "COPILOT_AGENT",
    windows_shell: Syntax::PowerShell,
    // Its hooks files are among Copilot CLI's.
    settings_files: &[],
    commented_files: &[],
    reads_bom: true,
    setup: Setup {
        signs: &[".github/hooks/pace-vscode.json"],
        home: ".copilot",
        home_variable: None,
        personal_file: ".github/hooks/pace-vscode.json",
        shared_file: ".github/hooks/pace-vscode.json",
        user_file: "hooks/pace-vscode.json",
        events: &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "Stop",
            "SubagentStart",
            "PreCompact",
        ],
        version: Some(1),
        skills_home: ".agents",
        commands: &[],
        needs_instructions: false,
        plugin_file: None,
        trust_file: None,
        trust_step: "Open the folder in VS Code as a trusted workspace, and start a new chat.",
    },
};

impl Host for VsCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, payload: &Object) -> bool {
        // Copilot CLI names its transcript only at a stop or a compaction, and never a call.
        let transcript =
            || payload.text("transcript_path").is_some_and(|path| !path.ends_with("events.jsonl"));
        payload.has("timestamp")
            && (payload.has("hookEventName")
                || match payload::hook_name(payload).as_str() {
                    // Gemini CLI's first source is `startup`.
                    "SessionStart" => payload.text("source").as_deref() == Some("new") && transcript(),
                    "PreToolUse" | "PostToolUse" => payload.has("tool_use_id") || transcript(),
                    "Stop" => !payload.has("stop_reason"),
                    "UserPromptSubmit" | "SubagentStart" | "SubagentStop" | "PreCompact" => transcript(),
                    _ => false,
                })
    }

    fn event(&self, payload: &Object, _env: Env) -> Result<Option<Event>> {
        let kind = match payload::hook_name(payload).as_str() {
            "SessionStart" => Some(payload::started(payload)),
            "UserPromptSubmit" => Some(payload::prompt(payload)),
            "PreToolUse" => Some(payload::before(payload, tool(payload)?)),
            "PostToolUse" => Some(payload::after(payload, tool(payload)?, ToolResult::Succeeded)),
            "Stop" => payload::stop(payload, StopCause::Finished),
            "SubagentStart" => Some(EventKind::SubagentStarted),
            "PreCompact" => Some(EventKind::Compacting),
            _ => None,
        };
        Ok(kind.map(|kind| payload::event(payload, kind)))
    }

    fn reply(&self, answer: &Answer) -> String {
        let (hold, drop_prompt) =
            if answer.hook == "Stop" { (answer.block, None) } else { (None, answer.block) };
        let specific = Reply::default()
            .decide(["permissionDecision", "permissionDecisionReason"], "deny", answer.deny)
            .decide(["decision", "reason"], "block", hold)
            .with("additionalContext", answer.context);
        Reply::default()
            .decide(["continue", "stopReason"], false, drop_prompt)
            .with("systemMessage", answer.notice)
            .specific(answer.hook, specific)
            .finish()
    }

    fn sample_write(&self, project: &str, file: &str) -> Value {
        json!({"hook_event_name": "PreToolUse", "session_id": "sample", "cwd": project, "timestamp": "",
            "tool_use_id": "1", "tool_name": "create_file", "tool_input": {"filePath": file, "content": ""}})
    }

    fn entry(&self, _event: &str, command: &str) -> Value {
        setup::handler(command)
    }
}

fn tool(payload: &Object) -> Result<Tool> {
    let name = payload.text("tool_name").unwrap_or_default();
    let input = payload.get("tool_input").object();
    Ok(match name.as_str() {
        "create_file" => tools::replace(&input)?,
        "replace_string_in_file" => tools::edit(&input)?,
        "multi_replace_string_in_file" => {
            let edits = input.get("replacements").items().map(|edit| tools::edit(&edit.object()));
            let files = |edit| if let Tool::Write { files } = edit { files } else { Vec::new() };
            Tool::Write { files: edits.collect::<Result<Vec<_>>>()?.into_iter().flat_map(files).collect() }
        }
        "insert_edit_into_file" | "edit_notebook_file" => tools::vague_edit(&input)?,
        "apply_patch" => tools::patch_in(payload.get("tool_input"))?,
        "editFiles" | "edit_files" => {
            let paths = input.get("files").items().filter_map(|path| path.text());
            Tool::Write {
                files: paths.map(|path| FileWrite { path: path.into(), change: Change::Unknown }).collect(),
            }
        }
        "run_in_terminal" | "send_to_terminal" => tools::shell(&input),
        "create_and_run_task" => task(&input),
        "read_file" => Tool::Read,
        "grep_search" | "file_search" | "semantic_search" | "list_dir" => Tool::Search,
        "manage_todo_list" if input.has("todoList") => tools::todos(input.get("todoList"), "title"),
        // A subagent's task arrives as a prompt, with nothing to tell it from a person's.
        "runSubagent" => Tool::SchedulePrompt { text: input.text("prompt").unwrap_or_default() },
        _ => tools::unfamiliar(&name, &input),
    })
}

/// A task's command is a line for the shell, to which VS Code adds the arguments, quoting those with spaces.
fn task(input: &Object) -> Tool {
    let task = input.get("task").object();
    let quoted = |word: String| {
        if word.contains(' ') { pace_core::base::text::shell_word(&word).into() } else { word }
    };
    let arguments = task.get("args").items().filter_map(|word| word.text()).map(quoted);
    let command = task.text("command").into_iter().chain(arguments).collect::<Vec<_>>().join(" ");
    Tool::Shell { command, dir: input.first(&["workspaceFolder"]).map(Into::into), syntax: Syntax::Auto }
}
