//! The next step, in the words that every refusal, receipt and brief uses.

use crate::base::text::escape_for_model;
use crate::plan::{Phase, Status, order};
use crate::project::caller::Actor;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::root::Activation;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::queue::Readiness;

/// How the hint for a phase that starts itself begins.
pub(crate) const NEXT_EDIT_STARTS: &str = "Your next edit starts";

/// What an agent is told of a finished plan.
pub(crate) const NOTHING_DUE: &str = "Nothing more is due for this plan.";

/// How to begin when there is no work.
pub(crate) fn how_to_begin(txn: &Txn) -> String {
    let pace = txn.pace();
    let begin = format!(
        "Run `{pace} fix \"title\"` for a small change, or \
    `{pace} new \"title\" --task \"step\"` for larger work."
    );
    match crate::layouts::waiting(txn.io, &txn.project.root).join(", ") {
        ids if ids.is_empty() => begin,
        ids => format!("For an unfinished feature, such as {ids}, run `{pace} use NAME`. Otherwise: {begin}"),
    }
}

/// How the caller gets what waits in its plan approved.
pub(crate) fn get_approval(txn: &Txn) -> String {
    let pace = txn.pace();
    match (txn.caller.actor, txn.rejection()) {
        (Actor::Person, _) => format!("Run `{pace} approve`."),
        (_, Some(rejection)) if rejection.comment.is_empty() => {
            "The user did not approve the plan. Ask them what they want changed.".into()
        }
        (_, Some(rejection)) => format!(
            "The user did not approve the plan, and said: \"{}\" Change it as they want, then run `{pace} approve`.",
            escape_for_model(&rejection.comment, 2000)
        ),
        (_, None) => format!("Run `{pace} approve` to ask the user."),
    }
}

/// The command that completes `phase`.
pub(crate) fn done_command(txn: &Txn, phase: &Phase) -> String {
    let all = if phase.open_tasks().next().is_some() { " --all" } else { "" };
    format!("{} done {}{all}", txn.pace(), phase.id)
}

fn how_to_finish(txn: &Txn, phase: &Phase) -> String {
    let (id, done) = (&phase.id, done_command(txn, phase));
    match phase.tasks.is_empty() || phase.open_tasks().next().is_some() {
        true => format!("Work on phase {id}, then run `{done}`."),
        false => format!("Every task of phase {id} is ticked: run `{done}`."),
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
            how_to_finish(txn, focus.phase())
        }
        Active::Phase(_) => get_approval(txn),
        Active::Taken(_) if txn.caller.agent.is_some() => {
            format!("Run `{pace} next --claim` to take a phase.")
        }
        Active::Taken(focus) if txn.caller.actor == Actor::Person => {
            format!("An agent is on phase {}.", focus.phase().id)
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
        (_, Some(phase)) if !policy.allows(loaded, phase) => {
            format!("Phase {} is blocked: wait for the user's answer. {}", phase.id, get_approval(txn))
        }
        (_, Some(phase)) => {
            format!(
                "Phase {0} is blocked: wait for the user's answer. Once it is settled, run `{pace} start {0}`.",
                phase.id
            )
        }
        (Some(phase), None) if txn.starts_itself(loaded).is_some() => {
            format!("{NEXT_EDIT_STARTS} phase {}. Finish it with `{}`.", phase.id, done_command(txn, phase))
        }
        (Some(phase), None) if policy.allows(loaded, phase) => format!("Run `{pace} start {}`.", phase.id),
        (Some(_), None) => get_approval(txn),
        (None, None) if unapproved() => get_approval(txn),
        (None, None) if loaded.plan.is_finished() => match is_person {
            true => format!("Every phase is done. `{pace} close` archives the plan."),
            false => NOTHING_DUE.into(),
        },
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
            // `pace add` does not write to another tool's list.
            None if loaded.location.kept_at.is_some() => format!(
                "No phase can start: `{pace} check-complete` shows what is wrong. To work on a task that is outside every phase, give it a phase heading."
            ),
            None => format!(
                "No phase can start: `{pace} add \"title\"` adds one, and `{pace} check-complete` shows what is wrong."
            ),
        },
    }
}

fn is_hollow(phase: &Phase) -> bool {
    phase.status == Status::Complete && phase.open_tasks().next().is_some()
}
