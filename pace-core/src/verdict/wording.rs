//! A request for approval, in the words that a person reads.

use std::fmt;

use super::approval::{Item, Request};
use crate::base::text::one_line;
use crate::records::proof::ApprovalKind;

impl Item {
    /// The tasks that a person is shown.
    pub(crate) fn shown_tasks(&self) -> &[String] {
        if self.matter == ApprovalKind::Scope { &self.tasks } else { &[] }
    }

    /// What a yes binds besides the headline. None of it may be left out or shortened.
    pub(crate) fn terms(&self) -> impl Iterator<Item = String> {
        let files = (self.matter == ApprovalKind::Scope && !self.files.is_empty())
            .then(|| format!("files: {}", one_line(&self.files.join(", "))));
        let check = matches!(self.matter, ApprovalKind::Scope | ApprovalKind::Unchecked)
            .then(|| format!("check: {}", self.check.as_deref().map_or("none".into(), one_line)));
        files.into_iter().chain(check).chain(self.shown.clone())
    }

    /// All of it: the headline, the tasks and the terms.
    pub(crate) fn lines(&self) -> impl Iterator<Item = String> {
        let tasks = self.shown_tasks().iter().map(|task| format!("- {}", one_line(task)));
        [self.headline()].into_iter().chain(tasks).chain(self.terms())
    }
}

impl Request {
    /// The line that names the plan and says where it is.
    pub(crate) fn heading(&self) -> String {
        match self.file.as_str() {
            "" if self.plan.is_empty() => format!("Work: {}", one_line(&self.title)),
            "" => format!("Plan: {}", one_line(&self.title)),
            file => format!("Plan: {} ({})", one_line(&self.title), one_line(file)),
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.heading())?;
        if let Some(goal) = &self.goal {
            write!(f, "\nGoal: {}", one_line(goal))?;
        }
        for item in &self.items {
            write!(f, "\n  {}", item.lines().collect::<Vec<_>>().join("\n    "))?;
        }
        self.decisions.iter().try_for_each(|decision| write!(f, "\nDecided: {}", one_line(decision)))
    }
}
