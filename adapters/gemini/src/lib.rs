//! Google's Gemini CLI.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

use pace_adapter::reply::Reply;
use pace_adapter::{
    Answer, Env, Host, Object, Profile, Registration, Setup, payload, thrown_switches, tools,
};
use pace_core::Result;
use pace_core::event::{
    ApprovalChannel, CompactionSignal, Event, EventKind, HostTraits, StopCause, Syntax, Tool, ToolResult,
};
use serde_json::{Value, json};

/// The adapter.
pub struct Gemini;

const PROFILE: Profile = Profile {
    title: "Gemini CLI",
    traits: HostTraits {
        name: "gemini",
        approval: ApprovalChannel::Reply,
        context_on_prompt: true,
        context_before_tool: false,
        compaction: CompactionSignal::None,
        partial_edits: true,
        distinct_stops: true,
        echoes_holds: true,
        shell_knows_session: false,
    },
    programs: &["gemini", "gemini-cli"],
    resume_arguments: &["--resume", "-r", "--session-id"],
    session_variable: None,
    shell_variable: "GEMINI_CLI",
    windows_shell: Syntax::PowerShell,
    settings_files: &[".gemini/settings.json"],
    commented_files: &["settings.json"],
    reads_bom: false,
    setup: Setup {
        signs: &["GEMINI.md"],
        home: ".gemini",
        home_variable: None,
        personal_file: ".gemini/settings.json",
        shared_file: ".gemini/settings.json",
        user_file: "settings.json",
        events: &["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"],
        version: None,
        skills_home: ".agents",
        commands: &[],
        needs_instructions: false,
        plugin_file: None,
        trust_file: Some("trustedFolders.json"),
        trust_step: "Start Gemini CLI here and trust the folder.",
    },
};

impl Host for Gemini {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, payload: &Object) -> bool {
        let hook = payload::hook_name(payload);
        let shared_name = hook.starts_with("Session") || hook == "Notification";
        hook.starts_with("Before")
            || hook.starts_with("After")
            || hook == "PreCompress"
            || shared_name && payload.has("timestamp") && payload.has("transcript_path")
    }

    fn event(&self, payload: &Object, _env: Env) -> Result<Option<Event>> {
        let kind = match payload::hook_name(payload).as_str() {
            "SessionStart" => Some(payload::started(payload)),
            "BeforeAgent" => Some(prompt(payload)),
            "BeforeTool" => Some(payload::before(payload, tool(payload)?)),
            "AfterTool" => {
                let tool = tool(payload)?;
                let result = ending(payload, &tool);
                Some(payload::after(payload, tool, result))
            }
            "AfterAgent" => payload::stop(payload, StopCause::Finished),
            "SessionEnd" => Some(payload::ended(payload)),
            // `PreCompress` comes before every model request, so it says nothing.
            _ => None,
        };
        Ok(kind.map(|kind| payload::event(payload, kind)))
    }

    fn reply(&self, answer: &Answer) -> String {
        // Context is dropped before a tool.
        let context = answer.context.filter(|_| answer.hook != "BeforeTool");
        answer
            .block_and_notice()
            .decide(["decision", "reason"], "deny", answer.deny)
            .specific(answer.hook, Reply::default().with("additionalContext", context))
            .finish()
    }

    fn obstacles(&self, _file: &str, settings: &Value) -> Vec<String> {
        let mut found = thrown_switches(settings, &[("/hooksConfig/enabled", false)]);
        let disabled =
            settings["hooksConfig"]["disabled"].as_array().into_iter().flatten().filter_map(Value::as_str);
        found.extend(
            disabled
                .filter(|name| name.contains("pace"))
                .map(|name| format!("the hook `{name}` is disabled")),
        );
        found
    }

    fn sample_write(&self, project: &str, file: &str) -> Value {
        json!({"hook_event_name": "BeforeTool", "session_id": "sample", "cwd": project, "timestamp": "",
            "tool_name": "write_file", "tool_input": {"file_path": file, "content": ""}})
    }

    fn trusts(&self, store: &Value, hooks: &Registration) -> bool {
        let rules = store.as_object().into_iter().flatten().filter(|(folder, level)| {
            let parent = folder.rsplit_once(['/', '\\']).filter(|_| *level == "TRUST_PARENT");
            hooks.is_within(parent.map_or(folder, |(parent, _)| parent))
        });
        rules.max_by_key(|(folder, _)| folder.len()).is_some_and(|(_, level)| level != "DO_NOT_TRUST")
    }
}

/// The prompt, without the context that a headless run puts in front of it.
fn prompt(payload: &Object) -> EventKind {
    let whole = payload.text("prompt").unwrap_or_default();
    let after_context =
        whole.strip_prefix("<hook_context>").and_then(|rest| rest.split_once("</hook_context>"));
    let text = after_context.map_or(whole.as_str(), |(_, text)| text.trim_start());
    EventKind::Prompt { text: text.to_owned(), automatic: false }
}

fn tool(payload: &Object) -> Result<Tool> {
    let name = payload.text("tool_name").unwrap_or_default();
    let input = payload.get("tool_input").object();
    Ok(match name.as_str() {
        "write_file" => tools::replace(&input)?,
        "replace" => tools::edit(&input)?,
        "run_shell_command" => tools::shell(&input),
        "read_file" | "read_many_files" => Tool::Read,
        "glob" | "grep_search" | "search_file_content" | "list_directory" => Tool::Search,
        "write_todos" => tools::todos(input.get("todos"), "description"),
        _ => tools::unfamiliar(&name, &input),
    })
}

fn ending(payload: &Object, tool: &Tool) -> ToolResult {
    let response = payload.get("tool_response").object();
    if response.has("error") {
        return ToolResult::Failed;
    }
    if !matches!(tool, Tool::Shell { .. }) {
        return ToolResult::Succeeded;
    }
    if payload.get("tool_input").object().get("is_background").is_true() {
        return ToolResult::Started;
    }
    // The code follows the command's output, and is left out when it is zero.
    let report = response.text("llmContent").unwrap_or_default();
    payload::exited(
        report.lines().rev().take(4).find_map(|line| line.strip_prefix("Exit Code: ")?.parse().ok()),
    )
}
