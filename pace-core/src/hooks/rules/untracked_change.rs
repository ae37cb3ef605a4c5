use super::{Rule, Violation};
use crate::Result;
use crate::base::frame::listed;
use crate::config::RuleId;
use crate::hooks::ProjectEvent;
use crate::txn::Txn;

pub(crate) static RULE: Rule = Rule {
    summary: "the agent stops, and a script changed the tree in this turn with no active work",
    page: "pace cannot see what a script, a generator or a formatter will write. So when the agent stops, \
        it looks for project files that changed while such a command ran with no approved phase and no \
        fix. Lock files, git's own moves and edits made at other times do not count.",
    ..Rule::new(RuleId::UntrackedChange, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let pace = txn.pace();
    // Work opened since then answers for the change.
    if !event.is_stop(txn) || txn.session.turn.scripts.iter().all(|script| script.covered) || txn.may_edit() {
        return Ok(None);
    }
    let changed = txn.scripted(|script| !script.covered)?;
    Ok((!changed.is_empty()).then(|| {
        Violation::new(
            format!("A command changed {} with no active work.", listed(&changed)),
            format!("Run `{pace} fix \"title\"` to answer for the change, or undo it."),
        )
        .once_for(format!("{changed:?}"))
    }))
}
