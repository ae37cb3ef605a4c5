//! GitHub Copilot CLI.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

use pace_adapter::{
    Answer, Env, Host, Json, Object, Profile, Registration, Setup, payload, setup, thrown_switches, tools,
};
use pace_core::Result;
use pace_core::event::{
    ApprovalChannel, CompactionSignal, Event, EventKind, HostTraits, StopCause, Syntax, Tool, ToolResult,
};
use serde_json::{Value, json};

/// The adapter.
pub struct Copilot;

/// Its camelCase payloads name no event. The first of these fields that one has tells which it is.
const TELLTALES: [(&str, &str); 9] = [
    ("toolResult", "PostToolUse"),
    ("toolName", "PreToolUse"),
    ("response", "SubagentStop"),
    ("stopReason", "Stop"),
    ("agentName", "SubagentStart"),
    ("prompt", "UserPromptSubmit"),
    ("source", "SessionStart"),
    ("trigger", "PreCompact"),
    ("reason", "SessionEnd"),
];

const PROFILE: Profile = Profile {
    title: "Copilot CLI",
    traits: HostTraits {
        name: "copilot",
        approval: ApprovalChannel::Reply,
        context_on_prompt: true,
        context_before_tool: true,
        compaction: CompactionSignal::Before,
        partial_edits: true,
        distinct_stops: true,
        echoes_holds: true,
        shell_knows_session: true,
    },
    programs: &["copilot"],
    resume_arguments: &["--resume", "-r", "--continue", "--session-id", "--connect"],
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    shell_variable: "COPILOT_CLI",
    windows_shell: Syntax::PowerShell,
    settings_files: &[
        ".github/hooks/*.json",
        ".github/copilot/settings*.json",
        ".copilot/hooks/*.json",
        ".copilot/config.json",
        ".copilot/settings.json",
    ],
    commented_files: &["config.json", "settings.json", "settings.local.json"],
    reads_bom: false,
    setup: Setup {
        signs: &[".github/copilot-instructions.md", ".github/copilot", ".github/hooks/pace.json"],
        home: ".copilot",
        home_variable: Some("COPILOT_HOME"),
        personal_file: ".github/hooks/pace.json",
        shared_file: ".github/hooks/pace.json",
        user_file: "hooks/pace.json",
        events: &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
            "Stop",
            "SubagentStart",
            "PreCompact",
            "SessionEnd",
        ],
        version: Some(1),
        skills_home: ".agents",
        commands: &[],
        needs_instructions: false,
        plugin_file: None,
        trust_file: Some("config.json"),
        trust_step: "Start Copilot CLI here and trust the folder for future sessions.",
    },
};

impl Host for Copilot {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, payload: &Object) -> bool {
        payload.has("timestamp")
    }

    fn event(&self, payload: &Object, _env: Env) -> Result<Option<Event>> {
        let hook = payload.text("hook_event_name");
        let told = || TELLTALES.iter().find(|(field, _)| payload.has(field)).map(|(_, hook)| *hook);
        let kind = match hook.as_deref().or_else(told).unwrap_or_default() {
            "SessionStart" => Some(payload::started(payload)),
            "UserPromptSubmit" => Some(payload::prompt(payload)),
            "PreToolUse" if !payload.has("error") => Some(payload::before(payload, tool(payload)?)),
            "PreToolUse" | "PostToolUseFailure" => {
                Some(payload::after(payload, tool(payload)?, ToolResult::Failed))
            }
            "PostToolUse" => {
                let tool = tool(payload)?;
                let result =
                    if matches!(tool, Tool::Shell { .. }) { ending(payload) } else { ToolResult::Succeeded };
                Some(payload::after(payload, tool, result))
            }
            "Stop" => payload::stop(payload, StopCause::Finished),
            "SubagentStart" => Some(EventKind::SubagentStarted),
            "PreCompact" => Some(EventKind::Compacting),
            "SessionEnd" => Some(payload::ended(payload)),
            _ => None,
        };
        Ok(kind.map(|kind| {
            let event = payload::event(payload, kind);
            Event { session: payload.first(&["parent_agent_id"]).unwrap_or(event.session), ..event }
        }))
    }

    fn reply(&self, answer: &Answer) -> String {
        // The person sees only progress lines, which the host takes out before it reads the rest.
        let progress =
            answer.notice.map(|notice| format!("{}\n", json!({"type": "progress", "message": notice})));
        let reply = Answer { notice: None, ..*answer }
            .block_and_notice()
            .decide(["permissionDecision", "permissionDecisionReason"], "deny", answer.deny)
            .with("additionalContext", answer.context);
        progress.unwrap_or_default() + &reply.finish()
    }

    fn obstacles(&self, _file: &str, settings: &Value) -> Vec<String> {
        thrown_switches(settings, &[("/disableAllHooks", true)])
    }

    fn sample_write(&self, project: &str, file: &str) -> Value {
        json!({"hook_event_name": "PreToolUse", "session_id": "sample", "cwd": project, "timestamp": "",
            "tool_name": "Write", "tool_input": {"path": file, "file_text": ""}})
    }

    fn entry(&self, _event: &str, command: &str) -> Value {
        setup::handler(command)
    }

    fn trusts(&self, store: &Value, hooks: &Registration) -> bool {
        let mut folders = store["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
        folders.any(|folder| hooks.is_within(folder))
    }
}

/// The field that has one name in snake_case payloads and another in camelCase ones.
fn either<'a>(payload: &Object<'a>, snake: &str, camel: &str) -> Json<'a> {
    payload.get(if payload.has(snake) { snake } else { camel })
}

fn tool(payload: &Object) -> Result<Tool> {
    let name = either(payload, "tool_name", "toolName").text().unwrap_or_default();
    let arguments = either(payload, "tool_input", "toolArgs");
    // A string is either the arguments as JSON, or a patch.
    let text = arguments.text();
    let input = match text.as_deref().map(|text| Object::parse(text).map_err(|_| text)) {
        None => arguments.object(),
        Some(Ok(input)) => input,
        Some(Err(patch)) if matches!(name.as_str(), "Edit" | "edit" | "apply_patch") => {
            return Ok(tools::patch(patch));
        }
        Some(Err(_)) => return Ok(Tool::Other),
    };
    Ok(match name.as_str() {
        "Write" | "create" => tools::replace(&input)?,
        "Edit" | "edit" | "apply_patch" => match input.first(&["input", "patch"]) {
            Some(patch) => tools::patch(&patch),
            None => tools::edit(&input)?,
        },
        "Bash" | "bash" => tools::shell(&input),
        "powershell" => tools::powershell(&input),
        "Read" | "view" => Tool::Read,
        "Grep" | "grep" | "rg" | "Glob" | "glob" => Tool::Search,
        _ => tools::unfamiliar(&name, &input),
    })
}

/// A command always "succeeds"; its exit code is in the last line of what the model gets.
fn ending(payload: &Object) -> ToolResult {
    let result = either(payload, "tool_result", "toolResult").object();
    let report = result.first(&["text_result_for_llm", "textResultForLlm"]).unwrap_or_default();
    let code = report.trim_end().strip_suffix('>').and_then(|report| report.rsplit_once("with exit code "));
    payload::exited(code.and_then(|(_, code)| code.parse().ok()))
}
