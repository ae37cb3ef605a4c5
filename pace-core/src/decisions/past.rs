//! The work that made a file what it is, as `pace why PATH` tells it.

use jiff::Timestamp;
use serde::Serialize;

use super::Decision;

/// The past of a file, or of one line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Past {
    /// The line, where one was asked about.
    pub line: Option<usize>,
    /// The commit that last changed that line, unless it is not committed.
    pub commit: Option<LineCommit>,
    /// The phases and fixes that changed it, the latest first.
    pub work: Vec<PastWork>,
    /// How many more there are.
    pub left_out: usize,
}

/// The commit that last changed a line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LineCommit {
    /// Git's name for it.
    pub id: String,
    /// Its author.
    pub author: String,
    /// When it was written.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Time"))]
    pub at: Timestamp,
    /// The first line of its message.
    pub subject: String,
}

/// A phase or fix that changed a file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PastWork {
    /// The id of the phase or fix.
    pub id: String,
    /// Its title.
    pub title: String,
    /// The id of the phase's plan; `None` for a fix.
    pub plan: Option<String>,
    /// That plan's title.
    pub plan_title: Option<String>,
    /// That plan's goal.
    pub goal: Option<String>,
    /// When its change was recorded.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Time"))]
    pub at: Timestamp,
    /// Who approved the phase, how and when.
    pub approval: Option<String>,
    /// The decisions made during it that are still in force.
    pub decisions: Vec<Decision>,
}
