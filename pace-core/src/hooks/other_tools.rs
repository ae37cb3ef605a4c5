//! What follows when the agent has written one of another tool's files.

use super::ProjectEvent;
use crate::Result;
use crate::base::text::slashed;
use crate::briefing::remind;
use crate::decisions::record;
use crate::event::Change;
use crate::layouts;
use crate::plan::Phase;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::paths::PathKind;
use crate::project::root::Activation;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::verdict::approval;

/// Takes up the unfinished feature that a call wrote to, and finds a folder of decision records that it began.
pub(super) fn after_call(txn: &mut Txn, event: &ProjectEvent) -> Result<()> {
    let root = &txn.project.root;
    let is_planning = |kind| matches!(kind, Some(PathKind::Notes | PathKind::Planning(_)));
    let written =
        event.writes.iter().filter(|write| is_planning(write.kind) && *write.change != Change::Delete);
    let folder = |path: &camino::Utf8Path| path.parent()?.strip_prefix(root).ok().map(slashed);
    if written.clone().filter_map(|write| folder(&write.path)).any(|folder| record::is_usual_folder(&folder))
    {
        remind::rescan_decisions(txn)?;
    }
    let Some(feature) = written.filter_map(|write| layouts::holding(root, &write.path)).next() else {
        return Ok(());
    };
    // The tools' workflows tick off a group and go straight on to the next. Its check is then due at the stop.
    if let Some(loaded) = txn.open_plan().filter(|loaded| loaded.location == feature) {
        let is_own = |phase: &&Phase| txn.session.phase.as_ref() == Some(&phase.id);
        let ticked = txn.marked_by_hand(&loaded).into_iter().find(is_own);
        if let Some(phase) = ticked.filter(|_| !txn.session.turn.completed_phase) {
            txn.session.turn.completed_phase = true;
            // Where the check ran before the last tick, or there is none, no later run will list the files.
            if txn
                .policy()
                .checks_for(&loaded, phase)
                .iter()
                .all(|check| approval::has_passed(&loaded, phase, check))
            {
                txn.catch_up()?;
                txn.record_files(&mut LoadedPlan::clone(&loaded), &phase.id)?;
            }
        }
    }
    // Work under way keeps the session, whatever else it corrects in passing.
    let is_at_work = |txn: &Txn| matches!(txn.active_in_plan(), Active::Phase(focus) if txn.session.phase.as_ref() == Some(&focus.phase().id));
    if txn.session.plan.as_ref() == Some(&feature.id)
        || txn.project.activation != Activation::Enforced
        || is_at_work(txn)
    {
        return Ok(());
    }
    // Its last tick may be what the call wrote.
    let was_chosen = txn.session.seen.as_ref().is_some_and(|seen| seen.plan == feature.id);
    if !layouts::of(&feature).take_up(txn, &feature, was_chosen)? {
        return Ok(());
    }
    // A list that cannot be read is named when it is next needed.
    if let Ok(loaded) = layouts::load(txn.io, feature) {
        txn.adopt(loaded);
    }
    Ok(())
}
