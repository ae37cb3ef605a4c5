//! `pace next`: what is ready, and taking one phase of it.

use jiff::SignedDuration;
use serde::Serialize;

use super::phases::begin;
use crate::base::text::{one_line, shell_word};
use crate::briefing::doctrine;
use crate::plan::{Phase, Reason, Status, order};
use crate::project::loaded_plan::{LoadedPlan, named};
use crate::project::location::Role;
use crate::records::ledger;
use crate::txn::Txn;
use crate::txn::guide::next_step;
use crate::txn::queue::Readiness;
use crate::{Error, Result};

/// The phases that are left in a plan.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Queue {
    /// The plan's id.
    pub plan: String,
    /// The phase that was claimed, if one was asked for and there was one.
    pub claimed: Option<Phase>,
    /// Those that the caller can take, in the order in which they are handed out.
    pub ready: Vec<Queued>,
    /// The others.
    pub waiting: Vec<Queued>,
    /// Other worktrees see the claims made here. A sandbox can prevent that.
    pub shared: bool,
    /// What to do next.
    pub next: String,
    /// With a claim, the required doctrines that the agent has not had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doctrine: Option<String>,
}

/// One phase that is left.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Queued {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// `yours`, `left` or `ready`; or else `held`, `elsewhere`, `waiting`, `unapproved` or `blocked`.
    pub state: &'static str,
    /// The same in words, with who holds it or what it waits for.
    pub detail: String,
    /// The same as a value.
    #[serde(skip)]
    pub(crate) readiness: Readiness,
}

/// What is ready in the caller's plan, and what the rest waits for.
pub fn queue(txn: &Txn) -> Result<Queue> {
    let loaded = txn.required_plan()?;
    txn.damage(&loaded).map_or(Ok(()), Err)?;
    order::fault(&loaded.plan).map_or(Ok(()), |fault| Err(misordered(txn, &loaded, &fault)))?;
    let left = txn.readiness(&loaded).filter(|_| !loaded.is_closed());
    let (mut ready, waiting): (Vec<_>, Vec<_>) = left
        .map(|(phase, readiness)| Queued {
            id: phase.id.clone(),
            title: phase.title.clone(),
            state: readiness.word(),
            detail: readiness.to_string(),
            readiness,
        })
        .partition(|queued| queued.readiness.is_open());
    ready.sort_by_key(|queued| (queued.readiness != Readiness::Yours, queued.readiness != Readiness::Left));
    let waits = |wanted: fn(&Readiness) -> bool| waiting.iter().find(|queued| wanted(&queued.readiness));
    let next = match ready.first() {
        Some(first) if first.readiness == Readiness::Yours => working_on(txn, &first.id),
        Some(first) => format!("Run `pace start {}`, or `pace next --claim` beside other agents.", first.id),
        None => waits(|readiness| matches!(readiness, Readiness::Elsewhere { .. }))
            .or_else(|| waits(Readiness::is_spoken_for))
            .map_or_else(
                || next_step(txn),
                |queued| crate::txn::guide::when_spoken_for(txn, &queued.id, &queued.readiness),
            ),
    };
    Ok(Queue {
        plan: loaded.location.id.clone(),
        claimed: None,
        ready,
        waiting,
        shared: txn.project.is_shared(txn.io),
        next,
        doctrine: None,
    })
}

pub(super) fn misordered(txn: &Txn, loaded: &LoadedPlan, fault: &Reason) -> Error {
    let error = Error::invalid(fault.to_string(), "Correct the Depends on line of that phase.");
    error.in_file(txn.project.shown(&loaded.location.file(Role::Plan)))
}

fn working_on(txn: &Txn, id: &str) -> String {
    let name = txn.caller.agent.iter().map(|name| format!(" --agent {}", shell_word(name)));
    format!("Work on phase {id}, then run `pace done {id}{}`.", name.collect::<String>())
}

/// Takes the first phase that is ready, for `term` after each sign of life. A caller that holds one already
/// gets that again, so an agent that restarts under its name carries on.
pub fn claim(txn: &mut Txn, term: Option<SignedDuration>) -> Result<Queue> {
    if txn.session_id().is_none() {
        return Err(Error::usage("a claim needs an owner", "Name yours: `pace next --claim --agent NAME`."));
    }
    if term.is_some_and(|term| term < SignedDuration::from_secs(1) || term > SignedDuration::from_hours(24)) {
        return Err(Error::usage(
            "a lease lasts from a second to 24 hours",
            "Give one such as `--lease 10m`.",
        ));
    }
    let mut queue = queue(txn)?;
    txn.forget_merged(&queue.plan);
    if queue.ready.is_empty() {
        return Ok(queue);
    }
    let (Queued { id, readiness, .. }, mut loaded) = (queue.ready.remove(0), txn.plan_for_edit()?);
    let was_running = loaded.phase(&id)?.status == Status::InProgress;
    let before = txn.shared.claim(&queue.plan, &id).and_then(|claim| claim.holder().map(one_line));
    begin(txn, &mut loaded, &id)?;
    if was_running && readiness != Readiness::Yours {
        let from = before.map(|holder| format!(" from {holder}")).unwrap_or_default();
        txn.record_event(
            &mut loaded,
            &id,
            ledger::PHASE_START,
            &format!("Took over phase {id}{from}"),
            Vec::new(),
        )?;
    }
    let lease = &mut txn.claim_mut(&loaded, &id).lease;
    lease.term = term.or(lease.term);
    let claimed = Some(txn.adopt(loaded).phase(&id)?.clone());
    Ok(Queue { claimed, next: working_on(txn, &id), doctrine: doctrine::unread_for_receipt(txn), ..queue })
}

/// Lets go of the caller's claims. Their phases stay in progress, for the next agent that asks.
pub fn release(txn: &mut Txn) -> Vec<String> {
    let caller = txn.caller;
    let own = txn.shared.claims.iter_mut().filter(|claim| claim.is_with(caller));
    own.map(|claim| {
        claim.lease.holder = None;
        // A question is still that agent's.
        claim.agent.take_if(|_| claim.question.is_none());
        claim.phase.clone()
    })
    .collect()
}

/// Refuses an agent that works under a name the phase that another agent holds.
pub(super) fn require_unclaimed(txn: &Txn, loaded: &LoadedPlan, phase: &Phase) -> Result<()> {
    let claim = txn.shared.claim(&loaded.location.id, &phase.id).filter(|_| txn.caller.agent.is_some());
    let Some(claim) = claim.filter(|claim| claim.excludes(txn.caller, txn.now)) else { return Ok(()) };
    Err(Error::refused(
        format!("{} is held by {}", named(phase), one_line(claim.holder().unwrap_or_default())),
        "Leave it to them, and take another with `pace next --claim`.",
    ))
}
