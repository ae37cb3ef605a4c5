//! The next step, in the words that every refusal, receipt and brief uses.

use crate::active::Active;
use crate::approval::Request;
use crate::plan::{Phase, Status};
use crate::scene::Scene;
use crate::work::Work;

/// How to begin when there is no work.
pub const BEGIN: &str = "Run `pace fix \"title\"` for a small change, or \
    `pace new \"title\" --phase \"first step\"` for larger work.";

/// The first phase that `phase` depends on and that is not settled.
pub fn unmet_dependency<'a>(work: &Work, phase: &'a Phase) -> Option<&'a str> {
    let settled = |id: &str| work.plan.phase(id).is_some_and(|other| other.status.is_settled());
    phase.depends_on.iter().map(String::as_str).find(|id| !settled(id))
}

/// The phases that could be started now.
pub fn ready(work: &Work) -> impl Iterator<Item = &Phase> {
    let waiting = |phase: &&Phase| matches!(phase.status, Status::Pending | Status::Unknown);
    work.plan.phases.iter().filter(waiting).filter(|phase| unmet_dependency(work, phase).is_none())
}

/// What the caller should do next.
pub fn next_step(scene: &mut Scene) -> String {
    match scene.active() {
        Active::Fix(_) => "Make the change, then run `pace done`.".into(),
        Active::Phase(focus) if scene.policy().allows(&focus.work, focus.phase()) => {
            format!("Work on phase {0}, then run `pace done {0}`.", focus.phase().id)
        }
        Active::Phase(_) => "Run `pace approve` to ask the user, and wait for their answer.".into(),
        Active::Taken(focus) => format!(
            "Another session is on phase {0}. If the user wants you on it too, run `pace start {0}`. {BEGIN}",
            focus.phase().id
        ),
        Active::Idle(work) => when_idle(scene, &work),
        Active::Damaged(error) => error.hint,
        Active::Nothing => BEGIN.into(),
    }
}

fn when_idle(scene: &Scene, work: &Work) -> String {
    let policy = scene.policy();
    let blocked = work.plan.phases.iter().find(|phase| phase.status == Status::Blocked);
    let unapproved = || policy.approval && !Request::of(work, policy, None).items.is_empty();
    match (ready(work).next(), blocked) {
        _ if work.plan.phases.is_empty() => "Give the plan a phase with `pace add \"title\"`.".into(),
        (_, Some(phase)) => {
            format!(
                "Phase {0} is blocked: wait for the user's answer. Once it is settled, run `pace start {0}`.",
                phase.id
            )
        }
        (Some(phase), None) if policy.allows(work, phase) => format!("Run `pace start {}`.", phase.id),
        (Some(phase), None) => {
            format!("Run `pace approve` to ask the user; after their yes, run `pace start {}`.", phase.id)
        }
        (None, None) if unapproved() => "Run `pace approve` to ask the user.".into(),
        (None, None) if work.plan.is_finished() => {
            "The plan is finished: `pace close` archives it, and `pace add \"title\"` extends it.".into()
        }
        (None, None) => match work.plan.phases.iter().find(|phase| is_hollow(phase)) {
            Some(phase) => format!("Phase {0} is marked complete but has open tasks: run `pace start {0}`.", phase.id),
            None => "No phase can start: `pace add \"title\"` adds one, and `pace check-complete` shows what is wrong.".into(),
        },
    }
}

fn is_hollow(phase: &Phase) -> bool {
    phase.status == Status::Complete && phase.open_tasks().next().is_some()
}
