//! Opening the work that an edit implies.

use camino::Utf8Path;

use crate::Result;
use crate::kinds::FileKind;
use crate::project::loaded_plan::named;
use crate::txn::Txn;
use crate::txn::implied::Implied;

/// Opens the work that changing `paths` implies, if any, and gives what the agent is to be told of it.
pub(crate) fn for_edit(txn: &mut Txn, paths: &[&Utf8Path]) -> Result<Option<String>> {
    let fix = match txn.implied_by(paths) {
        None => return Ok(None),
        Some(_) if paths.is_empty() => return Ok(None),
        Some(Implied::Phase(id)) => {
            super::resume(txn, &id)?;
            // How to finish it was said with the approval or the `pace done` that let it start.
            return Ok(Some(format!("Started {}.", named(txn.required_plan()?.phase(&id)?))));
        }
        Some(Implied::FollowUp) => "a follow-up fix",
        Some(Implied::Fix) => "a fix",
    };
    open_fix(txn)?;
    Ok(Some(format!("Opened {fix}. Unless only prose changes, finish it with `{} done`.", txn.pace())))
}

/// Gives what the caller's commands have changed with no work open to the work in hand, or to the work that it implies.
/// That is how a script's edits, which no hook sees coming, start a phase or open a follow-up.
pub(crate) fn for_change(txn: &mut Txn) -> Result<Option<String>> {
    if txn.session_id().is_none() || !txn.session.turn.wrote {
        return Ok(None);
    }
    let (nobody, mut opened) = (txn.nobody(), None);
    if txn.owner() == nobody {
        txn.catch_up()?;
        let mut changed = txn.change_of(&nobody);
        changed.retain(|file| !matches!(file.kind, FileKind::Generated | FileKind::Planning));
        opened = for_edit(txn, &changed.iter().map(|file| file.path.as_path()).collect::<Vec<_>>())?;
    }
    txn.hand_over(&nobody, &txn.owner());
    Ok(opened)
}

/// An agent takes `pace done` for its test run. So after its work has ended, as in `git restore . && pace done`, that
/// gets a follow-up to run the check for, unless there is a change that no such fix may own.
pub(crate) fn for_test_run(txn: &mut Txn) -> Result<()> {
    if txn.implied_by(&[]) == Some(Implied::FollowUp) && txn.change_of(&txn.nobody()).is_empty() {
        open_fix(txn)?;
    }
    Ok(())
}

fn open_fix(txn: &mut Txn) -> Result<()> {
    // No receipt is printed for this, so it must not use up the turn of one that is.
    let hints_to_skip = txn.session.hints_to_skip;
    super::fix(txn, crate::records::fixes::UNNAMED)?;
    txn.session.hints_to_skip = hints_to_skip;
    Ok(())
}
