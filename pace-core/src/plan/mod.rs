//! Plans: the model, the one parser, the verdict by text, and edits that change only the bytes they must.
//!
//! Reading goes from small to large: `words` matches the `vocabulary`, `claim` reads a status, `label` and `entry` read
//! the line that names a phase, `body` what is under it, `survey` finds the phases of a file, and `reading` joins the
//! places that list the same phase. Outside the phases, `pointers` reads what the plan says of itself and `loose` looks
//! for work that is still open, by its marks or in `prose`. Edits work on that reading, and parse their result before they
//! return it. `dialect` reads other tools' plans with the same parts, and `import` makes a new plan of any text.

mod add;
mod body;
mod claim;
mod commands;
pub(crate) mod dialect;
pub mod edit;
mod entry;
mod field;
mod gap;
pub mod import;
mod judge;
mod label;
mod literal;
mod loose;
pub(crate) mod order;
mod outside;
mod pointers;
mod prose;
mod reading;
mod refresh;
mod render;
mod survey;
mod table;
mod topic;
mod verify;
mod vocabulary;
mod words;

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

pub use add::NewPhase;
pub use dialect::{Dialect, Document};
pub use judge::{Reason, Verdict};
pub use render::{Template, render};

/// How far a phase or a task has come.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, BorshSerialize, BorshDeserialize,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Not started.
    Pending,
    /// Started.
    InProgress,
    /// Finished.
    Complete,
    /// Waiting for something or someone.
    Blocked,
    /// Set aside on purpose.
    Skipped,
    /// The plan does not say, or says it in words that pace cannot read.
    Unknown,
}

impl Status {
    /// Whether nothing is left to do.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Complete | Self::Skipped)
    }

    /// The mark of a task with this status.
    pub(crate) fn checkbox(self) -> &'static str {
        match self {
            Self::Pending | Self::Unknown => "[ ]",
            Self::InProgress => "[/]",
            Self::Complete => "[x]",
            Self::Blocked => "[!]",
            Self::Skipped => "[-]",
        }
    }

    /// The status as plans and JSON spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::InProgress => "in_progress",
            Self::Complete => "complete",
            Self::Blocked => "blocked",
            Self::Skipped => "skipped",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One item of a phase, or of a flat checklist.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Task {
    /// Its position: `2.1` in phase 2, `3` in a flat checklist, `2.1.1` when nested under `2.1`.
    // Kept inline, since a hook loads thousands of them for a long plan.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub id: CompactString,
    /// What is to be done.
    pub text: String,
    /// How far it has come.
    pub status: Status,
    /// Its line, from 1.
    pub line: usize,
}

/// One stage of a plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Phase {
    /// As written (`2`, `A`, `4.5`), or else its position. Unique: a second phase 1 is `1@2`.
    pub id: String,
    /// Without the phase word, id or status, and so the same whatever the status.
    pub title: String,
    /// How far it has come.
    pub status: Status,
    /// The line that names it, from 1.
    pub line: usize,
    /// Its tasks, nested ones included, in file order.
    pub tasks: Vec<Task>,
    /// Globs for the files that it may change.
    pub files: Vec<String>,
    /// The command that checks it, which its `Verify` lines state.
    pub verify: Option<String>,
    /// The number of a `Verify` line that seems to state a command, where it is not clear what to run.
    #[serde(skip)]
    pub unclear_verify: Option<usize>,
    /// The ids of the phases that come first.
    pub depends_on: Vec<String>,
    /// The text after the status, such as why it is blocked.
    pub note: Option<String>,
}

impl Phase {
    /// The tasks that are neither complete nor skipped.
    pub fn open_tasks(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(|task| !task.status.is_settled())
    }
}

/// What a plan file says, above its archive marker.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Plan {
    /// The top heading, without `Task Plan:`.
    pub title: Option<String>,
    /// The Goal section, on one line.
    pub goal: Option<String>,
    /// The first paragraph of the Next Step section.
    pub next_step: Option<String>,
    /// The phases, in file order.
    pub phases: Vec<Phase>,
    /// The flat checklist, when there are no phases.
    pub tasks: Vec<Task>,
    /// Whether the file holds `<!-- pwf: closed -->`.
    pub closed: bool,
    /// Why the text cannot be trusted: merge markers, or a fence or comment that swallows phases.
    pub damage: Vec<Reason>,
    /// Statuses that contradict each other or cannot be read.
    #[serde(skip)]
    pub conflicts: Vec<Reason>,
    /// Signs of unfinished work outside every phase, once the phases are finished.
    #[serde(skip)]
    loose_ends: Vec<Reason>,
}

impl Plan {
    /// Reads a plan in any of the forms that agents write. Any text is a plan, if only an empty one.
    pub fn parse(source: &str) -> Self {
        reading::Reading::of(source).plan
    }

    /// The phase with this id, in any letter case.
    pub fn phase(&self, id: &str) -> Option<&Phase> {
        // Phases are mostly numbered in order, and each dependency of a long plan is looked up.
        let likely = id.parse::<usize>().ok().and_then(|number| self.phases.get(number.checked_sub(1)?));
        likely.into_iter().chain(&self.phases).find(|phase| phase.id.eq_ignore_ascii_case(id))
    }

    /// The task with this id, in a phase or in the flat checklist.
    pub fn task(&self, id: &str) -> Option<&Task> {
        self.all_tasks().find(|task| task.id.eq_ignore_ascii_case(id))
    }

    /// The phase and the task that another tool's list both numbers `number`, and that a letter tells apart.
    pub(crate) fn sharing_number(&self, number: &str) -> Option<(&Phase, &Task)> {
        self.phase(&format!("P{number}")).zip(self.task(&format!("T{number}")))
    }

    /// Every task, phase by phase, or the flat checklist.
    pub fn all_tasks(&self) -> impl Iterator<Item = &Task> {
        self.phases.iter().flat_map(|phase| &phase.tasks).chain(&self.tasks)
    }

    /// The first phase in progress, else the first blocked one, else the first that is not settled.
    pub fn current(&self) -> Option<&Phase> {
        let first = |status| self.phases.iter().find(|phase| phase.status == status);
        first(Status::InProgress)
            .or_else(|| first(Status::Blocked))
            .or_else(|| self.phases.iter().find(|phase| !phase.status.is_settled()))
    }
}
