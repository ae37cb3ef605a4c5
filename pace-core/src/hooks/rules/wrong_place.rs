use super::{Rule, Violation, listed};
use crate::Result;
use crate::base::text::escape_for_model;
use crate::config::Level;
use crate::event::Change;
use crate::hooks::ProjectEvent;
use crate::layouts::paceflow;
use crate::txn::Txn;

pub(crate) static RULE: Rule = Rule {
    name: "wrong-place",
    summary: "an artifact is written somewhere other than where the project keeps it",
    page: "A project with PACEflow's artifacts keeps them in one place: its root, its own projects/<name>/, or \
        the vault. A second task.md in another of those places would split the plan in two, so the write is \
        refused, and the refusal gives the right path.",
    standard: Level::Deny,
    strict: Level::Deny,
    check,
};

fn check(txn: &mut Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    Ok(event.coming_writes().filter(|write| *write.change != Change::Delete).find_map(|write| {
        let right = paceflow::misplaced(txn.io, txn.project, &write.path)?;
        Some(Violation::new(
            format!("This project does not keep {} there.", listed(&[txn.project.shown(&write.path)])),
            format!("Read and edit {} instead.", escape_for_model(right.as_str(), 400)),
        ))
    }))
}
