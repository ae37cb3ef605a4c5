//! Where the work stands, for a model that has just started or has not seen the latest change.

use crate::base::frame::{ITEM_BYTES, data, first_of};
use crate::base::text::{escape_for_model, excerpt};
use crate::layouts::controls::Mode;
use crate::layouts::controls::attestation::Attested;
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::Role;
use crate::project::root::Activation;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::guide::{NOTHING_DUE, next_step};

const GOAL: &str = "goal";
const STATE: &str = "state";
const LEDGER: &str = "ledger";
const MOST_AGENTS: usize = 20;
const MOST_TASKS: usize = 6;
const MOST_SET_ASIDE: usize = 3;

/// Tells the context where the work stands, leaving out what it already knows.
pub fn tell(txn: &mut Txn) {
    if let Some(brief) = news(txn) {
        txn.say(brief);
    }
}

/// The block that stands in for the journal in the autonomous modes, if the context has not had it as it is.
fn run_ledger(txn: &mut Txn, loaded: &LoadedPlan) -> Option<String> {
    let mut summary = txn.io.run_summary(loaded).ok()?;
    summary.in_progress = summary.in_progress.map(|heading| escape_for_model(&heading, 2 * ITEM_BYTES));
    let agents = summary
        .agents
        .iter()
        .take(MOST_AGENTS)
        .map(|(agent, event)| (escape_for_model(agent, 60), escape_for_model(event, 30)));
    summary.agents = agents.collect();
    Some(summary.to_string()).filter(|block| txn.is_news(LEDGER, block))
}

/// Notes that the context knows where the work stands, as it does after changing it itself.
pub fn assume_known(txn: &mut Txn) {
    news(txn);
}

/// Has the next brief given in full.
pub fn forget(txn: &mut Txn) {
    txn.told().known.retain(|topic, _| ![GOAL, STATE, LEDGER].contains(&topic.as_str()));
}

fn news(txn: &mut Txn) -> Option<String> {
    let enforced = txn.project.activation == Activation::Enforced;
    let active = txn.active();
    let loaded = match &active {
        Active::Phase(focus) | Active::Taken(focus) => Some(&focus.loaded),
        Active::Idle(loaded) => Some(loaded),
        _ => None,
    };
    let (attested, mode) = loaded
        .map_or((Attested::No, Mode::Legacy), |loaded| (Attested::of(txn, loaded), Mode::of(txn, loaded)));
    if let Some((loaded, objection)) = loaded.zip(attested.objection(mode)) {
        let unreadable = crate::layouts::controls::unreadable_mode(txn, loaded)
            .map(|error| format!(" ({})", escape_for_model(&error.message, 300)));
        let notice = format!(
            "[pace] {} Its text is withheld, because {objection}{}. Ask the user to read it and run `pace attest`.",
            headline(txn, loaded),
            unreadable.unwrap_or_default(),
        );
        txn.told().known.remove(GOAL);
        return txn.is_news(STATE, &notice).then_some(notice);
    }
    let ledger = loaded.filter(|_| mode != Mode::Legacy).and_then(|loaded| run_ledger(txn, loaded));
    let of_plan = |loaded, phase| of_plan(txn, loaded, phase, attested);
    let (headline, goal, state) = match &active {
        Active::Fix(index) => {
            ("A fix is open.".into(), None, vec![format!("Fix: {}", txn.shared.fixes[*index].title)])
        }
        Active::Phase(focus) | Active::Taken(focus) => of_plan(&focus.loaded, Some(focus.phase())),
        Active::Idle(loaded) => of_plan(loaded, loaded.plan.current()),
        Active::Damaged(error) => {
            (format!("The plan cannot be used: {}.", escape_for_model(&error.message, 400)), None, Vec::new())
        }
        // The router says how to begin, so this is news only to a context that knew of some work.
        Active::Nothing if enforced && (txn.was_told(STATE) || !txn.was_told(super::doctrine::ROUTER)) => {
            ("No work is active.".into(), None, Vec::new())
        }
        Active::Nothing => return None,
    };
    // Where nobody turned the rules on, pace states facts and gives no orders. Nor does it order a subagent.
    let next =
        (enforced && txn.subagent.is_empty()).then(|| next_step(txn)).filter(|next| next != NOTHING_DUE);
    let goal = goal.filter(|goal| txn.is_news(GOAL, goal));
    let changed = txn.is_news(STATE, &format!("{headline}{state:?}{next:?}"));
    if !changed && goal.is_none() {
        return ledger;
    }
    let lines: Vec<_> = goal.into_iter().chain(state.into_iter().filter(|_| changed)).collect();
    let parts = [Some(format!("[pace] {headline}")), (!lines.is_empty()).then(|| data(lines)), ledger, next];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

fn headline(txn: &Txn, loaded: &LoadedPlan) -> String {
    let (phases, file) = (&loaded.plan.phases, loaded.location.file(Role::Plan));
    let complete = phases.iter().filter(|phase| phase.status == Status::Complete).count();
    format!(
        "Plan {}: {complete}/{} phases complete.",
        escape_for_model(txn.project.shown(&file).as_str(), 300),
        phases.len()
    )
}

fn of_plan(
    txn: &Txn,
    loaded: &LoadedPlan,
    phase: Option<&Phase>,
    attested: Attested,
) -> (String, Option<String>, Vec<String>) {
    let (plan, headline) = (&loaded.plan, headline(txn, loaded));
    if plan.is_finished() {
        return (headline, None, Vec::new());
    }
    let goal = format!("Goal: {}", plan.goal.as_deref().unwrap_or(loaded.title()));
    let mut lines = phase.map(of_phase).unwrap_or_default();
    let is_shown = |step: &&String| {
        // One that only repeats a phase is either shown above or, after a merge, about other work.
        plan.phases.iter().any(|phase| {
            let texts = phase.tasks.iter().map(|task| &task.text).chain([&phase.title]).chain(&phase.note);
            texts.filter(|text| !text.is_empty()).any(|text| step.ends_with(text))
        })
    };
    // An attestation of the substance says nothing of this line.
    let next_step = plan.next_step.iter().filter(|_| attested != Attested::InSubstance);
    lines.extend(next_step.filter(|step| !is_shown(step)).map(|step| format!("Next step: {step}")));
    let set_aside = (plan.phases.iter())
        .filter(|other| matches!(other.status, Status::Blocked | Status::Skipped))
        .filter(|other| phase.is_none_or(|phase| phase.line != other.line));
    lines.extend(first_of(set_aside.map(heading), MOST_SET_ASIDE, "blocked or skipped"));
    (headline, Some(goal), lines)
}

pub fn of_phase(phase: &Phase) -> Vec<String> {
    let tasks = phase.open_tasks().map(|task| format!("[ ] {} {}", task.id, task.text));
    let mut lines = vec![excerpt(&heading(phase), 2 * ITEM_BYTES)];
    lines.extend(first_of(tasks, MOST_TASKS, "open tasks"));
    lines.extend(
        (!phase.files.is_empty()).then(|| excerpt(&format!("Files: {}", phase.files.join(", ")), ITEM_BYTES)),
    );
    lines
}

pub fn heading(phase: &Phase) -> String {
    let note = phase.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
    format!("Phase {}: {} ({}{note})", phase.id, phase.title, phase.status)
}
