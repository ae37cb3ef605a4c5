//! `pace sweep`: tidying what was left lying about. It never marks anything done.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::close_fix;
use crate::Result;
use crate::base::text::{one_line, quoted};
use crate::layouts::Edit;
use crate::plan::{Status, Verdict};
use crate::project::loaded_plan::{LoadedPlan, named};
use crate::project::location::Role;
use crate::project::root::Activation;
use crate::state::shared::{Claim, Lease};
use crate::txn::Txn;

/// One thing that a sweep did, or would do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Swept {
    /// What was done.
    pub action: Tidying,
    /// The plan concerned.
    pub plan: Option<String>,
    /// What it was done to.
    pub subject: String,
}

/// What a sweep does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Tidying {
    /// An idle phase went back to pending, or an idle fix was closed.
    Parked,
    /// A claim that nobody is behind was ended.
    Freed,
    /// A plan whose verdict is complete was closed.
    Archived,
    /// Old local state was deleted.
    Dropped,
    /// It needs a person or a check, so it was left as it is.
    Left,
}

impl Swept {
    /// `action`, done to `subject` of `plan`.
    pub fn new(action: Tidying, plan: Option<&str>, subject: impl AsRef<str>) -> Self {
        Self { action, plan: plan.map(Into::into), subject: one_line(subject.as_ref()) }
    }
}

/// Parks the idle phases of `loaded`, or archives it if it is complete. A phase that nobody has claimed is idle
/// when the plan's files were last `written` a lease ago.
pub fn sweep_plan(
    txn: &mut Txn,
    mut loaded: LoadedPlan,
    written: Timestamp,
    force: bool,
) -> Result<Vec<Swept>> {
    txn.damage(&loaded).map_or(Ok(()), Err)?;
    let id = loaded.location.id.clone();
    let swept = |action, subject: String| Swept::new(action, Some(&id), subject);
    // With pace turned off no check counts, and the plan would be closed as complete on its word alone.
    if loaded.plan.is_finished() && txn.project.activation != Activation::Disabled {
        let file = loaded.location.file(Role::Plan);
        let judgement = txn.judging(&loaded, &file).judge(&|| txn.io.fingerprint())?;
        if let Some(reason) = judgement.reasons.first() {
            return Ok(vec![swept(Tidying::Left, format!("not complete yet: {}", reason.message))]);
        }
        let (subject, session) = (quoted(loaded.title()), txn.session.clone());
        super::plans::archive(txn, loaded, Verdict::Complete)?;
        txn.session = session;
        return Ok(vec![swept(Tidying::Archived, subject)]);
    }
    let (here, unclaimed) = (txn.worktree_of(&loaded), Lease::new(None, written));
    let mut done = Vec::new();
    for phase in loaded.plan.phases.clone().iter().filter(|phase| phase.status == Status::InProgress) {
        let claim = txn.shared.claim(&id, &phase.id);
        // Another worktree's work is parked from there: a change to this copy would conflict with its own.
        if claim.is_some_and(|claim| claim.worktree.as_deref() != here)
            || !force && claim.map_or(&unclaimed, |claim| &claim.lease).is_live(txn.now)
        {
            continue;
        }
        for task in phase.tasks.iter().filter(|task| task.status == Status::InProgress) {
            txn.revise(&mut loaded, Edit::Task { id: &task.id, status: Status::Pending, note: None })?;
        }
        let action = format!("Parked phase {}, unfinished", phase.id);
        txn.move_phase(&mut loaded, &phase.id, Status::Pending, None, &action)?;
        done.push(swept(Tidying::Parked, named(phase)));
    }
    Ok(done)
}

/// Closes idle fixes, and ends the claims that nobody is behind. `force` takes every one for idle.
pub fn sweep_shared(txn: &mut Txn, force: bool) -> Vec<Swept> {
    let (now, mut done) = (txn.now, Vec::new());
    let is_idle = |lease: &Lease| force || !lease.is_live(now);
    while let Some(index) = txn.shared.fixes.iter().position(|fix| is_idle(&fix.lease)) {
        let fix = close_fix(txn, index, "unfinished, by a sweep");
        done.push(Swept::new(Tidying::Parked, None, format!("the fix {}", quoted(&fix.title))));
    }
    for claim in std::mem::take(&mut txn.shared.claims) {
        let copy = txn.copy_in(&txn.checkout_of(claim.worktree.as_deref()), &claim.plan);
        let phase = copy.as_ref().and_then(|copy| Some((copy, copy.plan.phase(&claim.phase)?)));
        let stands = match phase.map(|(_, phase)| phase.status) {
            // A question waits for its answer, however long that takes.
            Some(Status::Blocked) => claim.question.is_some(),
            Some(Status::Complete | Status::Skipped) | None => false,
            Some(_) => !is_idle(&claim.lease),
        };
        if stands {
            txn.shared.claims.push(claim);
            continue;
        }
        if let Some((copy, phase)) = phase {
            txn.announce(copy, phase, claim.worktree.as_deref());
        }
        done.push(freed(&claim));
    }
    for plan in txn.shared.unmerged.iter().map(|done| done.plan.clone()).collect::<BTreeSet<_>>() {
        txn.forget_merged(&plan);
    }
    done
}

fn freed(claim: &Claim) -> Swept {
    let whose = claim.holder().map(|holder| format!(" of {holder}")).unwrap_or_default();
    Swept::new(Tidying::Freed, Some(&claim.plan), format!("the claim{whose} on phase {}", claim.phase))
}
