//! OpenAI's Codex CLI. One stray key in a reply makes it run the tool.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

use pace_adapter::{Answer, Env, Host, Object, Profile, payload, thrown_switches, tools};
use pace_core::Result;
use pace_core::event::{
    ApprovalChannel, CompactionSignal, Event, EventKind, HostTraits, StopCause, Tool, ToolResult,
};
use serde_json::Value;

/// The adapter.
pub struct Codex;

const PROFILE: Profile = Profile {
    title: "Codex",
    traits: HostTraits {
        name: "codex",
        approval: ApprovalChannel::Reply,
        context_on_prompt: true,
        context_before_tool: true,
        compaction: CompactionSignal::Restart,
        partial_edits: true,
        distinct_stops: false,
    },
    programs: &["codex"],
    resume_arguments: &["queue", "resume"],
    session_variable: Some("CODEX_SESSION_ID"),
    shell_variable: "CODEX_THREAD_ID",
    settings_files: &[".codex/hooks.json", ".codex/config.toml"],
    comments: false,
};

impl Host for Codex {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, payload: &Object) -> bool {
        // A session's start and end have no turn, and an ephemeral session has no transcript.
        let transcript = payload.get("transcript_path");
        let rollout =
            |path: String| path.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("rollout-"));
        payload.has("turn_id")
            || transcript.text().is_some_and(rollout)
            || transcript.is_null() && payload::hook_name(payload).starts_with("Session")
    }

    fn event(&self, payload: &Object, _env: Env) -> Result<Option<Event>> {
        let kind = match payload::hook_name(payload).as_str() {
            "SessionStart" => Some(payload::started(payload)),
            "UserPromptSubmit" => Some(payload::prompt(payload)),
            "PreToolUse" if payload.get("review_only").is_true() => None,
            "PreToolUse" => Some(payload::before(payload, tool(payload))),
            "PostToolUse" => Some(payload::after(payload, tool(payload), ToolResult::Succeeded)),
            "Stop" => payload::stop(payload, StopCause::Finished),
            "SubagentStart" => Some(EventKind::SubagentStarted),
            "PreCompact" => Some(EventKind::Compacting),
            "SessionEnd" => Some(payload::ended(payload)),
            _ => None,
        };
        Ok(kind.map(|kind| payload::event(payload, kind)))
    }

    fn reply(&self, answer: &Answer) -> String {
        answer.in_claude_form()
    }

    fn obstacles(&self, file: &str, settings: &Value) -> Vec<String> {
        if file.ends_with(".json") {
            let keys = settings.as_object().into_iter().flat_map(|members| members.keys());
            let strays = keys.filter(|key| !matches!(key.as_str(), "hooks" | "description"));
            return strays.map(|key| format!("the key `{key}` makes Codex ignore the file")).collect();
        }
        let mut found =
            thrown_switches(settings, &[("/features/hooks", false), ("/features/codex_hooks", false)]);
        let handlers = settings["hooks"]["state"].as_object().into_iter().flatten();
        let disabled = handlers.filter(|(_, state)| state["enabled"] == false);
        found.extend(disabled.map(|(handler, _)| format!("the hook `{handler}` is disabled")));
        found
    }
}

fn tool(payload: &Object) -> Tool {
    let name = payload.text("tool_name").unwrap_or_default();
    let input = payload.get("tool_input").object();
    match name.as_str() {
        "Bash" => tools::shell(&input),
        "apply_patch" => tools::patch(&input.text("command").unwrap_or_default()),
        "update_plan" => tools::todos(input.get("plan"), "step"),
        _ => tools::unfamiliar(&name, &input),
    }
}
