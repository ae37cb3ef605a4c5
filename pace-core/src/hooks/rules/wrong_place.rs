use super::{Rule, Violation};
use crate::Result;
use crate::base::frame::listed;
use crate::base::text::escape_for_model;
use crate::config::RuleId;
use crate::event::Change;
use crate::hooks::ProjectEvent;
use crate::layouts::LAYOUTS;
use crate::shell::{Discard, Loss};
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
    if let Some(lost) = lost_in_main_checkout(txn, event) {
        let cause =
            format!("Git would throw away {lost} in the main checkout, and you are working in a worktree.");
        return Ok(Some(Violation::new(cause, "Leave that checkout as it is.")));
    }
    Ok(event.coming_writes().filter(|write| *write.change != Change::Delete).find_map(|write| {
        let right = LAYOUTS.iter().find_map(|layout| layout.misplaced(txn, &write.path))?;
        Some(Violation::new(
            format!("This project does not keep {} there.", listed(&[txn.project.shown(&write.path)])),
            format!("Read and edit {} instead.", escape_for_model(right.as_str(), 400)),
        ))
    }))
}

/// The uncommitted files of the main checkout that a coming command, given in a worktree, has git throw away.
fn lost_in_main_checkout(txn: &Txn, event: &ProjectEvent) -> Option<String> {
    let main = txn.project.main_checkout.as_ref().filter(|_| event.is_coming() && !event.is_twin)?;
    let is_in_main = |discard: &&Discard| {
        matches!(discard.loss, Loss::Changes { .. } | Loss::Untracked { .. })
            && txn.io.repository(&discard.dir).is_some_and(|found| found.main.is_none())
    };
    let lost: Vec<_> =
        event.shell?.discards.iter().filter(is_in_main).flat_map(|it| txn.io.lost_by(it)).collect();
    let lost: Vec<_> = lost.iter().filter_map(|path| path.strip_prefix(main).ok()).collect();
    (!lost.is_empty()).then(|| listed(&lost))
}
