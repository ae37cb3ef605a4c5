//! The next step, in the words that every refusal, receipt and brief uses.

use crate::base::text::escape_for_model;
use crate::plan::{Phase, Status, order};
use crate::project::caller::Actor;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::root::Activation;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::queue::Readiness;

/// How to begin when there is no work.
pub(crate) fn how_to_begin(txn: &Txn) -> String {
    let pace = txn.pace();
    let begin = format!(
        "Run `{pace} fix \"title\"` for a small change, or \
    `{pace} new \"title\" --phase \"first step\"` for larger work."
    );
    match crate::layouts::features::waiting(txn.io, &txn.project.root).join(", ") {
        ids if ids.is_empty() => begin,
        ids => format!("For an unfinished feature, such as {ids}, run `{pace} use NAME`. Otherwise: {begin}"),
    }
}

/// The phases that could be started now, and that no other agent or worktree has taken.
pub fn ready<'w>(txn: &Txn, loaded: &'w LoadedPlan) -> impl Iterator<Item = &'w Phase> {
    let is_free = |(phase, readiness): &(&Phase, Readiness)| {
        phase.status != Status::InProgress && (readiness.is_open() || *readiness == Readiness::Unapproved)
    };
    txn.readiness(loaded).filter(is_free).map(|(phase, _)| phase)
}

/// What to do when all that is left depends on the phase `id`, which someone else has or has had.
pub(crate) fn when_spoken_for(txn: &Txn, id: &str, readiness: &Readiness) -> String {
    let pace = txn.pace();
    let step = match readiness {
        Readiness::Elsewhere { .. } => format!("Once that work is merged here, run `{pace} next`."),
        _ => format!("Run `{pace} next` again later."),
    };
    format!("Phase {id} is {}. {step}", escape_for_model(&readiness.to_string(), 400))
}

/// What the caller should do next.
pub fn next_step(txn: &Txn) -> String {
    let pace = txn.pace();
    match txn.active() {
        Active::Fix(_) => format!("Make the change, then run `{pace} done`."),
        Active::Phase(focus) if txn.policy().allows(&focus.loaded, focus.phase()) => {
            format!("Work on phase {0}, then run `{pace} done {0}`.", focus.phase().id)
        }
        Active::Phase(_) if txn.caller.actor == Actor::Person => format!("Run `{pace} approve`."),
        Active::Phase(_) => format!("Run `{pace} approve` to ask the user, and wait for their answer."),
        Active::Taken(_) if txn.caller.agent.is_some() => {
            format!("Run `{pace} next --claim` to take a phase.")
        }
        Active::Taken(focus) => format!(
            "Another session is on phase {0}. If the user wants you on it too, run `{pace} start {0}`. {1}",
            focus.phase().id,
            how_to_begin(txn)
        ),
        Active::Idle(loaded) => when_idle(txn, &loaded),
        Active::Damaged(error) => error.hint,
        Active::Nothing if txn.project.activation == Activation::Absent => {
            format!("Run `{pace} init` to turn pace on here.")
        }
        Active::Nothing => how_to_begin(txn),
    }
}

fn when_idle(txn: &Txn, loaded: &LoadedPlan) -> String {
    let pace = txn.pace();
    let (policy, is_person) = (txn.policy(), txn.caller.actor == Actor::Person);
    let blocked = loaded.plan.phases.iter().find(|phase| phase.status == Status::Blocked);
    let unapproved =
        || policy.approval && txn.pending_request(loaded).is_ok_and(|request| !request.items.is_empty());
    match (ready(txn, loaded).next(), blocked) {
        _ if loaded.plan.phases.is_empty() && !loaded.plan.is_finished() => {
            format!("Give the plan a phase with `{pace} add \"title\"`.")
        }
        (_, Some(phase)) if is_person => {
            format!("Phase {0} is blocked: give the agent your answer, or run `{pace} start {0}`.", phase.id)
        }
        (_, Some(phase)) => {
            format!(
                "Phase {0} is blocked: wait for the user's answer. Once it is settled, run `{pace} start {0}`.",
                phase.id
            )
        }
        (Some(phase), None) if policy.allows(loaded, phase) => format!("Run `{pace} start {}`.", phase.id),
        _ if is_person && unapproved() => format!("Run `{pace} approve`."),
        (Some(phase), None) => {
            format!("Run `{pace} approve` to ask the user; after their yes, run `{pace} start {}`.", phase.id)
        }
        (None, None) if unapproved() => format!("Run `{pace} approve` to ask the user."),
        (None, None) if loaded.plan.is_finished() => {
            format!(
                "Every phase is done: `{pace} verify` runs any check still due, then `{pace} close` archives the plan. \
                `{pace} add \"title\"` extends it."
            )
        }
        (None, None) => match loaded.plan.phases.iter().find(|phase| is_hollow(phase)) {
            Some(phase) => {
                format!("Phase {0} is marked complete but has open tasks: run `{pace} start {0}`.", phase.id)
            }
            None if order::fault(&loaded.plan).is_some() => {
                format!("Run `{pace} next` to see why no phase can start.")
            }
            None if let Some((phase, readiness)) =
                txn.readiness(loaded).find(|(_, one)| one.is_spoken_for()) =>
            {
                when_spoken_for(txn, &phase.id, &readiness)
            }
            None => format!(
                "No phase can start: `{pace} add \"title\"` adds one, and `{pace} check-complete` shows what is wrong."
            ),
        },
    }
}

fn is_hollow(phase: &Phase) -> bool {
    phase.status == Status::Complete && phase.open_tasks().next().is_some()
}
