use super::{Rule, Violation};
use crate::Result;
use crate::base::frame::listed;
use crate::base::text::escape_for_model;
use crate::config::RuleId;
use crate::event::Change;
use crate::hooks::ProjectEvent;
use crate::layouts::LAYOUTS;
use crate::txn::Txn;

pub(crate) static RULE: Rule = Rule {
    summary: "an artifact is written somewhere other than where the project keeps it",
    page: "A project with artifacts keeps them in one place: its root, its own projects/<name>/, or \
        the vault. A second task.md in another of those places would split the plan in two, so the write is \
        refused, and the refusal gives the right path.",
    ..Rule::new(RuleId::WrongPlace, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    Ok(event.coming_writes().filter(|write| *write.change != Change::Delete).find_map(|write| {
        let right = LAYOUTS.iter().find_map(|layout| layout.misplaced(txn, &write.path))?;
        Some(Violation::new(
            format!("This project does not keep {} there.", listed(&[txn.project.shown(&write.path)])),
            format!("Read and edit {} instead.", escape_for_model(right.as_str(), 400)),
        ))
    }))
}
