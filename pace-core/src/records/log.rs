//! The local record of what was out of the ordinary. It holds pace's own words, never a payload.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// One line of the log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LogEntry {
    /// When.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Time"))]
    pub ts: Timestamp,
    /// In which session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// Its agent, as a person is shown it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The id of the plan whose ledger has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    /// What sort of event.
    pub kind: LogKind,
    /// The rule behind it, if one is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// What happened.
    pub message: String,
}

/// How the message of a fix's closing begins.
pub(crate) const CLOSED: &str = "Closed";

/// The sorts of logged event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LogKind {
    /// A tool call or settings change was refused.
    Refused,
    /// A stop was held.
    Held,
    /// A stop was let go with work unfinished.
    LetGo,
    /// A rule warned.
    Warned,
    /// A fix was opened or closed.
    Fix,
    /// A person paused pace, or the pause ended.
    Pause,
    /// A plan was made or closed.
    Plan,
    /// A phase was started, blocked, skipped or parked.
    Phase,
    /// A person said yes.
    Approved,
    /// A check failed.
    Failed,
    /// A phase was completed, or a fix made its change.
    Done,
    /// pace itself failed.
    Error,
}
