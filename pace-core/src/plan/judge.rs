//! The verdict by text alone. Approvals and checks are judged on top of it.

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use super::{Phase, Plan, Status, Task};
use crate::base::text::quoted;

/// Whether a plan is finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Nothing is left to do.
    Complete,
    /// Something is left, or cannot be trusted.
    Incomplete,
    /// There is nothing to judge.
    NoPhases,
}

/// Why a plan is not complete.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reason {
    /// The line of the plan that shows it, from 1.
    pub line: Option<usize>,
    /// What is wrong there.
    pub message: String,
}

impl Reason {
    /// A reason that a line shows.
    pub fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl Plan {
    /// The verdict by text, with a reason for everything that keeps it from being complete.
    pub fn judge(&self) -> (Verdict, Vec<Reason>) {
        if self.is_empty() && self.damage.is_empty() {
            return (Verdict::NoPhases, Vec::new());
        }
        let mut reasons: Vec<_> = self.unfinished().collect();
        if reasons.is_empty() {
            // While phases are open, a plan that calls itself unfinished is only right.
            reasons.clone_from(&self.loose_ends);
        }
        (if reasons.is_empty() { Verdict::Complete } else { Verdict::Incomplete }, reasons)
    }

    /// Whether the verdict by text is complete.
    pub fn is_finished(&self) -> bool {
        self.work_is_done() && self.loose_ends.is_empty()
    }

    /// Whether the phases, or the flat checklist, are finished, whatever the rest of the file says.
    pub(super) fn work_is_done(&self) -> bool {
        !self.is_empty() && self.unfinished().next().is_none()
    }

    fn is_empty(&self) -> bool {
        self.phases.is_empty() && self.tasks.is_empty()
    }

    fn unfinished(&self) -> impl Iterator<Item = Reason> {
        (self.damage.iter().cloned())
            .chain(self.phases.iter().filter_map(Phase::unfinished))
            .chain(self.open_in_checklist())
            .chain(self.conflicts.iter().cloned())
            .chain(self.all_skipped())
    }

    fn open_in_checklist(&self) -> impl Iterator<Item = Reason> {
        let open = self.tasks.iter().filter(|task| !task.status.is_settled());
        open.map(|task| Reason::at(task.line, format!("{} is open", named(task))))
    }

    /// What keeps the verdict from being complete, and is no phase's status or task.
    pub(crate) fn open_outside_phases(&self) -> impl Iterator<Item = Reason> {
        self.open_in_checklist().chain(self.conflicts.iter().chain(&self.loose_ends).cloned())
    }

    fn all_skipped(&self) -> Option<Reason> {
        let phases = self.phases.iter().map(|phase| (phase.line, phase.status));
        let mut work = phases.chain(self.tasks.iter().map(|task| (task.line, task.status))).peekable();
        let &(line, _) = work.peek()?;
        work.all(|(_, status)| status == Status::Skipped)
            .then(|| Reason::at(line, "everything is skipped, so nothing was completed"))
    }
}

impl Phase {
    /// What keeps it from being finished, by its text.
    pub(crate) fn unfinished(&self) -> Option<Reason> {
        let state = match self.status {
            Status::Skipped => return None,
            Status::Complete => {
                let task = self.open_tasks().next()?;
                let more = match self.open_tasks().count() - 1 {
                    0 => "is".into(),
                    count => format!("and {count} more are"),
                };
                let message =
                    format!("phase {} is marked complete, but {} {more} open", self.id, named(task));
                return Some(Reason::at(task.line, message));
            }
            Status::Pending => "is pending",
            Status::InProgress => "is in progress",
            Status::Blocked => "is blocked",
            Status::Unknown => "has no clear status",
        };
        let title = if self.title.is_empty() { String::new() } else { format!(" {}", quoted(&self.title)) };
        Some(Reason::at(self.line, format!("phase {}{title} {state}", self.id)))
    }
}

fn named(task: &Task) -> String {
    format!("task {} {}", task.id, quoted(&task.text))
}
