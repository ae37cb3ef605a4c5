//! The tracked record of a fix. Each is a file of one line, so that no two branches conflict over one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::frame::listed;

/// The directory of the records, from the project's root.
pub const DIR: &str = ".pace/fixes";
/// How a record's name ends. Formatters leave such a file on its one line.
pub const ENDING: &str = ".jsonl";
/// The title of a fix that pace opened, since no text of a prompt may be tracked.
pub const UNNAMED: &str = "Quick fix";

/// What a record gives as the reason that its fix is unchecked, from a failed check until a passing one.
pub const CHECK_FAILED: &str = "its check failed";

/// What one fix changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FixRecord {
    /// When it began to change files.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Time"))]
    pub ts: Timestamp,
    /// What it was for, if it was given a title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The files that it changed, from the project's root.
    pub files: Vec<String>,
    /// A program may have changed more. Whatever was committed together with this line is the fix's too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// Why it was closed without its check, if that was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
}

impl FixRecord {
    /// Its title, or else a name made of its files.
    pub fn name(&self) -> String {
        self.title.clone().unwrap_or_else(|| named_by(&self.files))
    }
}

/// The name of work that has no title.
pub fn named_by(files: &[String]) -> String {
    if files.is_empty() { UNNAMED.into() } else { format!("Change {}", listed(files)) }
}
