//! The next step, in the words that every refusal, receipt and brief uses.

use crate::active::Active;
use crate::plan::{Phase, Status};
use crate::queue::Readiness;
use crate::scene::{Actor, Scene};
use crate::site::Activation;
use crate::text::inert;
use crate::work::Work;
use crate::{ops, order};

/// How to begin when there is no work.
pub(crate) const BEGIN: &str = "Run `pace fix \"title\"` for a small change, or \
    `pace new \"title\" --phase \"first step\"` for larger work.";

/// The first phase that `phase` depends on and that is not settled.
pub(crate) fn unmet_dependency<'a>(work: &Work, phase: &'a Phase) -> Option<&'a str> {
    let settled = |id: &str| work.plan.phase(id).is_some_and(|other| other.status.is_settled());
    phase.depends_on.iter().map(String::as_str).find(|id| !settled(id))
}

/// The phases that could be started now, and that no other agent or worktree has taken.
pub fn ready<'w>(scene: &Scene, work: &'w Work) -> impl Iterator<Item = &'w Phase> {
    let is_free = |(phase, readiness): &(&Phase, Readiness)| {
        phase.status != Status::InProgress && (readiness.is_open() || *readiness == Readiness::Unapproved)
    };
    scene.readiness(work).filter(is_free).map(|(phase, _)| phase)
}

/// What to do when all that is left depends on the phase `id`, which someone else has or has had.
pub(crate) fn when_spoken_for(id: &str, readiness: &Readiness) -> String {
    let step = match readiness {
        Readiness::Elsewhere { .. } => "Once that work is merged here, run `pace next`.",
        _ => "Run `pace next` again later.",
    };
    format!("Phase {id} is {}. {step}", inert(&readiness.to_string(), 400))
}

/// What the caller should do next.
pub fn next_step(scene: &mut Scene) -> String {
    match scene.active() {
        Active::Fix(_) => "Make the change, then run `pace done`.".into(),
        Active::Phase(focus) if scene.policy().allows(&focus.work, focus.phase()) => {
            format!("Work on phase {0}, then run `pace done {0}`.", focus.phase().id)
        }
        Active::Phase(_) if scene.caller.actor == Actor::Person => "Run `pace approve`.".into(),
        Active::Phase(_) => "Run `pace approve` to ask the user, and wait for their answer.".into(),
        Active::Taken(_) if scene.caller.agent.is_some() => "Run `pace next --claim` to take a phase.".into(),
        Active::Taken(focus) => format!(
            "Another session is on phase {0}. If the user wants you on it too, run `pace start {0}`. {BEGIN}",
            focus.phase().id
        ),
        Active::Idle(work) => when_idle(scene, &work),
        Active::Damaged(error) => error.hint,
        Active::Nothing if scene.site.activation == Activation::Absent => {
            "Run `pace init` to turn pace on here.".into()
        }
        Active::Nothing => BEGIN.into(),
    }
}

fn when_idle(scene: &Scene, work: &Work) -> String {
    let (policy, is_person) = (scene.policy(), scene.caller.actor == Actor::Person);
    let blocked = work.plan.phases.iter().find(|phase| phase.status == Status::Blocked);
    let unapproved =
        || policy.approval && ops::request(scene, work).is_ok_and(|request| !request.items.is_empty());
    match (ready(scene, work).next(), blocked) {
        _ if work.plan.phases.is_empty() && !work.plan.is_finished() => "Give the plan a phase with `pace add \"title\"`.".into(),
        (_, Some(phase)) if is_person => {
            format!("Phase {0} is blocked: give the agent your answer, or run `pace start {0}`.", phase.id)
        }
        (_, Some(phase)) => {
            format!(
                "Phase {0} is blocked: wait for the user's answer. Once it is settled, run `pace start {0}`.",
                phase.id
            )
        }
        (Some(phase), None) if policy.allows(work, phase) => format!("Run `pace start {}`.", phase.id),
        _ if is_person && unapproved() => "Run `pace approve`.".into(),
        (Some(phase), None) => {
            format!("Run `pace approve` to ask the user; after their yes, run `pace start {}`.", phase.id)
        }
        (None, None) if unapproved() => "Run `pace approve` to ask the user.".into(),
        (None, None) if work.plan.is_finished() => {
            "Every phase is done: `pace verify` runs any check still due, then `pace close` archives the plan. \
                `pace add \"title\"` extends it.".into()
        }
        (None, None) => match work.plan.phases.iter().find(|phase| is_hollow(phase)) {
            Some(phase) => format!("Phase {0} is marked complete but has open tasks: run `pace start {0}`.", phase.id),
            None if order::fault(&work.plan).is_some() => "Run `pace next` to see why no phase can start.".into(),
            None if let Some((phase, readiness)) = scene.readiness(work).find(|(_, one)| one.is_spoken_for()) => {
                when_spoken_for(&phase.id, &readiness)
            }
            None => "No phase can start: `pace add \"title\"` adds one, and `pace check-complete` shows what is wrong.".into(),
        },
    }
}

fn is_hollow(phase: &Phase) -> bool {
    phase.status == Status::Complete && phase.open_tasks().next().is_some()
}
