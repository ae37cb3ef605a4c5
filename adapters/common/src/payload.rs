//! The fields that several hosts' payloads share.

use pace_core::event::{Event, EventKind, Start, StopCause, Tool, ToolResult};

use crate::Object;

/// The host's own name for the event, or nothing.
pub fn hook_name(payload: &Object) -> String {
    payload.first(&["hook_event_name", "hookEventName"]).unwrap_or_default()
}

/// `kind`, with who and where. A payload that names no session is judged all the same.
pub fn event(payload: &Object, kind: EventKind) -> Event {
    let session = payload.first(&["session_id", "sessionId", "conversation_id"]);
    Event {
        session: session.unwrap_or_else(|| "unnamed".into()),
        subagent: payload.first(&["agent_id", "subagent_id"]),
        cwd: payload.first(&["cwd"]).unwrap_or_else(|| ".".into()).into(),
        kind,
    }
}

/// A session start, by its `source`.
pub fn started(payload: &Object) -> EventKind {
    let source = match payload.text("source").as_deref() {
        Some("resume" | "fork") => Start::Resumed,
        Some("clear") => Start::Cleared,
        Some("compact") => Start::Compacted,
        _ => Start::Fresh,
    };
    EventKind::SessionStarted { source }
}

/// A session's end, by its `reason`.
pub fn ended(payload: &Object) -> EventKind {
    EventKind::SessionEnded { cleared: payload.text("reason").as_deref() == Some("clear") }
}

/// A prompt. A subagent's was written by its parent.
pub fn prompt(payload: &Object) -> EventKind {
    EventKind::Prompt { text: payload.text("prompt").unwrap_or_default(), automatic: payload.has("agent_id") }
}

/// The main agent's stop. A subagent's is none of pace's business.
pub fn stop(payload: &Object, cause: StopCause) -> Option<EventKind> {
    let repeated = payload.get("stop_hook_active").is_true();
    let running = payload.get("background_tasks").items().map(|task| task.object());
    let running = running.filter(|task| task.text("status").as_deref() == Some("running"));
    let tasks = running.filter_map(|task| task.text("id")).collect();
    (!payload.has("agent_id")).then_some(EventKind::Stop { cause, repeated, tasks })
}

/// `tool` is about to run.
pub fn before(payload: &Object, tool: Tool) -> EventKind {
    EventKind::BeforeTool { tool, call: payload.text("tool_use_id") }
}

/// `tool` has run.
pub fn after(payload: &Object, tool: Tool, result: ToolResult) -> EventKind {
    EventKind::AfterTool { tool, call: payload.text("tool_use_id"), result }
}

/// How a call ended that the host reports as a failure.
pub fn failure(payload: &Object) -> ToolResult {
    if payload.get("is_interrupt").is_true() { ToolResult::Cancelled } else { ToolResult::Failed }
}

/// How a command ended, by its exit code where that is known.
pub fn exited(code: Option<i64>) -> ToolResult {
    if code.unwrap_or(0) == 0 { ToolResult::Succeeded } else { ToolResult::Failed }
}
