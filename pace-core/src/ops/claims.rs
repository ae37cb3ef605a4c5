//! `pace next`: what is ready, and taking one phase of it.

use jiff::SignedDuration;
use serde::Serialize;

use super::phases::begin;
use crate::guide::next_step;
use crate::layout::Role;
use crate::plan::{Phase, Reason, Status};
use crate::queue::Readiness;
use crate::scene::Scene;
use crate::text::{one_line, shell_word};
use crate::work::{Work, named};
use crate::{Error, Result, order};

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
pub fn queue(scene: &mut Scene) -> Result<Queue> {
    let work = scene.work()?;
    scene.damage(&work).map_or(Ok(()), Err)?;
    order::fault(&work.plan).map_or(Ok(()), |fault| Err(misordered(scene, &work, &fault)))?;
    let left = scene.readiness(&work).filter(|_| !work.is_closed());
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
        Some(first) if first.readiness == Readiness::Yours => working_on(scene, &first.id),
        Some(first) => format!("Run `pace start {}`, or `pace next --claim` beside other agents.", first.id),
        None => waits(|readiness| matches!(readiness, Readiness::Elsewhere { .. }))
            .or_else(|| waits(Readiness::is_spoken_for))
            .map_or_else(
                || next_step(scene),
                |queued| crate::guide::when_spoken_for(&queued.id, &queued.readiness),
            ),
    };
    Ok(Queue {
        plan: work.place.id.clone(),
        claimed: None,
        ready,
        waiting,
        shared: scene.site.is_shared(scene.world),
        next,
        doctrine: None,
    })
}

pub(super) fn misordered(scene: &Scene, work: &Work, fault: &Reason) -> Error {
    let error = Error::invalid(fault.to_string(), "Correct the Depends on line of that phase.");
    error.in_file(scene.site.shown(&work.place.file(Role::Plan)))
}

fn working_on(scene: &Scene, id: &str) -> String {
    let name = scene.caller.agent.iter().map(|name| format!(" --agent {}", shell_word(name)));
    format!("Work on phase {id}, then run `pace done {id}{}`.", name.collect::<String>())
}

/// Takes the first phase that is ready, for `term` after each sign of life. A caller that holds one already
/// gets that again, so an agent that restarts under its name carries on.
pub fn claim(scene: &mut Scene, term: Option<SignedDuration>) -> Result<Queue> {
    if scene.session_id().is_none() {
        return Err(Error::usage("a claim needs an owner", "Name yours: `pace next --claim --agent NAME`."));
    }
    if term.is_some_and(|term| term < SignedDuration::from_secs(1) || term > SignedDuration::from_hours(24)) {
        return Err(Error::usage(
            "a lease lasts from a second to 24 hours",
            "Give one such as `--lease 10m`.",
        ));
    }
    let mut queue = queue(scene)?;
    scene.forget_merged(&queue.plan);
    if queue.ready.is_empty() {
        return Ok(queue);
    }
    let (Queued { id, readiness, .. }, mut work) = (queue.ready.remove(0), scene.draft()?);
    let was_running = work.phase(&id)?.status == Status::InProgress;
    let before = scene.board.claim(&queue.plan, &id).and_then(|claim| claim.holder().map(one_line));
    begin(scene, &mut work, &id)?;
    if was_running && readiness != Readiness::Yours {
        let from = before.map(|holder| format!(" from {holder}")).unwrap_or_default();
        scene.chronicle(&mut work, &id, "phase_start", &format!("Took over phase {id}{from}"), Vec::new())?;
    }
    let lease = &mut scene.claim_mut(&work, &id).lease;
    lease.term = term.or(lease.term);
    let claimed = Some(scene.adopt(work).phase(&id)?.clone());
    Ok(Queue { claimed, next: working_on(scene, &id), doctrine: scene.unread_for_receipt(), ..queue })
}

/// Lets go of the caller's claims. Their phases stay in progress, for the next agent that asks.
pub fn release(scene: &mut Scene) -> Vec<String> {
    let caller = scene.caller;
    let own = scene.board.claims.iter_mut().filter(|claim| claim.is_with(caller));
    own.map(|claim| {
        claim.lease.holder = None;
        // A question is still that agent's.
        claim.agent.take_if(|_| claim.question.is_none());
        claim.phase.clone()
    })
    .collect()
}

/// Refuses an agent that works under a name the phase that another agent holds.
pub(super) fn require_unclaimed(scene: &Scene, work: &Work, phase: &Phase) -> Result<()> {
    let claim = scene.board.claim(&work.place.id, &phase.id).filter(|_| scene.caller.agent.is_some());
    let Some(claim) = claim.filter(|claim| claim.excludes(scene.caller, scene.now)) else { return Ok(()) };
    Err(Error::refused(
        format!("{} is held by {}", named(phase), one_line(claim.holder().unwrap_or_default())),
        "Leave it to them, and take another with `pace next --claim`.",
    ))
}
