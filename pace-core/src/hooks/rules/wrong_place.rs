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
    summary: "a write goes to the main checkout from a worktree, or to a second copy of an artifact",
    page: "An agent that works in a linked worktree has that so that the main checkout stays as it is.\n\n\
        A project with artifacts keeps them in one place: its root, its own projects/<name>/, or \
        the vault. A second task.md in another of those places would split the plan in two, so the write is \
        refused, and the refusal gives the right path.",
    ..Rule::new(RuleId::WrongPlace, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    if let Some((worktree, paths)) = event.from_worktree.zip(event.coming_edits()) {
        return Ok(Some(Violation::new(
            format!(
                "This would change {} in the main checkout, and you are working in a worktree.",
                listed(&paths)
            ),
            format!("Edit {} instead.", escape_for_model(worktree.join(paths[0]).as_str(), 400)),
        )));
    }
    Ok(event.coming_writes().filter(|write| *write.change != Change::Delete).find_map(|write| {
        let right = LAYOUTS.iter().find_map(|layout| layout.misplaced(txn, &write.path))?;
        Some(Violation::new(
            format!("This project does not keep {} there.", listed(&[txn.project.shown(&write.path)])),
            format!("Read and edit {} instead.", escape_for_model(right.as_str(), 400)),
        ))
    }))
}
