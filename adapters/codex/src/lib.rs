//! OpenAI's Codex CLI. One stray key in a reply makes it run the tool.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

use pace_adapter::{Env, Host, Object, Profile, Registration, Setup, payload, thrown_switches, tools};
use pace_core::Result;
use pace_core::event::{
    ApprovalChannel, CompactionSignal, Event, EventKind, HostTraits, StopCause, Syntax, Tool, ToolResult,
};
use serde_json::{Value, json};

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
        echoes_holds: false,
        shell_knows_session: true,
    },
    programs: &["codex"],
    resume_arguments: &["queue", "resume"],
    session_variable: Some("CODEX_SESSION_ID"),
    shell_variable: "CODEX_THREAD_ID",
    windows_shell: Syntax::PowerShell,
    settings_files: &[".codex/hooks.json", ".codex/config.toml"],
    commented_files: &[],
    reads_bom: false,
    setup: Setup {
        signs: &[],
        home: ".codex",
        home_variable: Some("CODEX_HOME"),
        personal_file: ".codex/hooks.json",
        shared_file: ".codex/hooks.json",
        user_file: "hooks.json",
        events: &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "Stop",
            "SubagentStart",
            "SessionEnd",
        ],
        version: None,
        skills_home: ".agents",
        commands: &[],
        needs_instructions: true,
        plugin_file: None,
        trust_file: Some("config.toml"),
        trust_step: "Start Codex here, trust the project, then trust pace's hooks with /hooks.",
    },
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

    fn obstacles(&self, file: &str, settings: &Value) -> Vec<String> {
        if file.ends_with(".json") {
            let keys = settings.as_object().into_iter().flat_map(|members| members.keys());
            let strays = keys.filter(|key| !matches!(key.as_str(), "hooks" | "description"));
            return strays.map(|key| format!("the key `{key}` makes Codex ignore the file")).collect();
        }
        thrown_switches(settings, &[("/features/hooks", false), ("/features/codex_hooks", false)])
    }

    fn sample_write(&self, project: &str, file: &str) -> Value {
        let patch = format!("*** Begin Patch\n*** Add File: {file}\n+\n*** End Patch\n");
        json!({"hook_event_name": "PreToolUse", "session_id": "sample", "turn_id": "1", "cwd": project,
            "tool_name": "apply_patch", "tool_input": {"command": patch}})
    }

    /// `codex exec` shows none.
    fn shows_notices(&self) -> bool {
        false
    }

    fn trusts(&self, store: &Value, hooks: &Registration) -> bool {
        // A key reads `<file>:pre_tool_use:0:0`. Whether its hash is still current only Codex can tell.
        let states = store["hooks"]["state"].as_object().into_iter().flatten();
        let hashed =
            states.filter(|(_, state)| state["trusted_hash"].is_string() && state["enabled"] != false);
        let keys: Vec<_> =
            hashed.filter_map(|(key, _)| Some(key.strip_prefix(hooks.file)?.replace('_', ""))).collect();
        let mut projects = store["projects"].as_object().into_iter().flatten();
        projects.any(|(folder, project)| project["trust_level"] == "trusted" && hooks.is_within(folder))
            && hooks.handlers.iter().all(|(event, group, index)| {
                keys.contains(&format!(":{event}:{group}:{index}").to_lowercase())
            })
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
