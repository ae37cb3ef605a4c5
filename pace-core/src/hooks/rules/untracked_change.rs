use super::rule::Hold;
use super::{Rule, Violation};
use crate::Result;
use crate::base::frame::listed;
use crate::config::RuleId;
use crate::hooks::ProjectEvent;
use crate::kinds::FileKind;
use crate::state::book::Basis;
use crate::state::touches::Owner;
use crate::txn::Txn;

pub(crate) static RULE: Rule = Rule {
    summary: "the agent stops, and a script changed the tree in this turn with no active work",
    page: "pace cannot see what a script or a generator will write. So when the agent stops, it looks for \
        files that changed while such a command ran with no approved phase and no fix. Prose, generated \
        files, what git or a formatter did, and edits made at other times do not count.",
    ..Rule::new(RuleId::UntrackedChange, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    if !event.is_stop(txn) {
        return Ok(None);
    }
    let unowned =
        txn.changed_this_turn().into_iter().filter(|(page, _)| matches!(page.owner, Owner::Nobody(_)));
    Ok(unowned.into_iter().find_map(|(page, files)| {
        let paths: Vec<_> =
            files.into_iter().filter(|file| file.kind != FileKind::Generated).map(|file| file.path).collect();
        let (cause, hold) = match page.basis {
            _ if paths.is_empty() => return None,
            Basis::LastCommit => (
                format!(
                    "There is no record of this turn's beginning, and git shows unchecked changes to {}.",
                    listed(&paths)
                ),
                Hold::Spent,
            ),
            _ if event.may_be_held(txn) => {
                (format!("This turn changed {} with no active work.", listed(&paths)), Hold::WhileItHelps)
            }
            _ => (
                format!("The change to {} belongs to no work, and is unchecked.", listed(&paths)),
                Hold::Spent,
            ),
        };
        let next =
            format!("Run `{0} fix \"title\" && {0} done` to answer for the change, or undo it.", txn.pace());
        Some(Violation::new(cause, next).once_for(format!("{paths:?}")).holding(hold))
    }))
}
