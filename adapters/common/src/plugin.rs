//! Hosts that load plugins and run no commands. pace's plugin for each starts `pace hook` with a payload of pace's
//! own design, and reads the reply in Claude Code's form.

use pace_core::Result;
use pace_core::event::{
    ApprovalChannel, CompactionSignal, Event, EventKind, HostTraits, StopCause, Tool, ToolResult,
};
use serde_json::{Value, json};

use crate::{Object, payload};

/// The start of every plugin, which calls the program.
pub const BRIDGE: &str = include_str!("bridge.js");
/// How the line of [`BRIDGE`] begins that names the program, as a JSON string.
pub const PROGRAM_LINE: &str = "const PACE = ";
/// The events that every plugin sends.
pub const EVENTS: &[&str] = &["start", "prompt", "before_tool", "after_tool", "stop"];

/// What a host can do with the help of a plugin, which keeps context until the model can be given it.
pub const fn traits(name: &'static str) -> HostTraits {
    HostTraits {
        name,
        approval: ApprovalChannel::Reply,
        context_on_prompt: true,
        context_before_tool: true,
        compaction: CompactionSignal::Restart,
        partial_edits: true,
        distinct_stops: true,
        echoes_holds: false,
        shell_knows_session: true,
    }
}

/// Whether the plugin for the host `name` sent `payload`.
pub fn is_from(name: &str, payload: &Object) -> bool {
    payload.text("pace_plugin").as_deref() == Some(name)
}

/// What `payload` says. `tool` reads a call by the tool's name and input.
pub fn event(payload: &Object, tool: impl Fn(&str, &Object) -> Result<Tool>) -> Result<Option<Event>> {
    let tool = || tool(&payload.text("tool_name").unwrap_or_default(), &payload.get("tool_input").object());
    let is = |flag| payload.get(flag).is_true();
    let kind = match payload::hook_name(payload).as_str() {
        "start" if payload.has("agent_id") => Some(EventKind::SubagentStarted),
        "start" => Some(payload::started(payload)),
        "prompt" => Some(EventKind::Prompt {
            text: payload.text("prompt").unwrap_or_default(),
            automatic: is("automatic") || payload.has("agent_id"),
        }),
        "before_tool" => Some(payload::before(payload, tool()?)),
        "after_tool" => Some(payload::after(
            payload,
            tool()?,
            if is("failed") { ToolResult::Failed } else { ToolResult::Succeeded },
        )),
        "stop" => {
            payload::stop(payload, if is("aborted") { StopCause::Aborted } else { StopCause::Finished })
        }
        "end" => Some(payload::ended(payload)),
        _ => None,
    };
    Ok(kind.map(|kind| payload::event(payload, kind)))
}

/// What the plugin for `host` sends before its `write` tool runs with `input`.
pub fn sample_write(host: &str, project: &str, input: Value) -> Value {
    json!({"pace_plugin": host, "hook_event_name": "before_tool", "session_id": "sample", "cwd": project,
        "tool_name": "write", "tool_input": input})
}
