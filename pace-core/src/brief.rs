//! Where the work stands, for a model that has just started or has not seen the latest change.

use crate::active::Active;
use crate::context::data;
use crate::guide::next_step;
use crate::layout::Role;
use crate::plan::{Phase, Status};
use crate::pwf::Mode;
use crate::pwf::attestation::Attested;
use crate::scene::Scene;
use crate::site::Activation;
use crate::text::{excerpt, inert};
use crate::work::Work;

const GOAL: &str = "goal";
const STATE: &str = "state";
const LEDGER: &str = "ledger";
const MOST_AGENTS: usize = 20;
const MOST_TASKS: usize = 6;
const MOST_SET_ASIDE: usize = 3;
const ITEM_BYTES: usize = 160;

/// Tells the context where the work stands, leaving out what it already knows.
pub fn tell(scene: &mut Scene) {
    if let Some(brief) = news(scene) {
        scene.say(brief);
    }
}

/// The block that stands in for the journal in the autonomous modes, if the context has not had it as it is.
fn run_ledger(scene: &mut Scene, work: &Work) -> Option<String> {
    let mut summary = scene.world.run_summary(work).ok()?;
    summary.in_progress = summary.in_progress.map(|heading| inert(&heading, 2 * ITEM_BYTES));
    let agents =
        summary.agents.iter().take(MOST_AGENTS).map(|(agent, event)| (inert(agent, 60), inert(event, 30)));
    summary.agents = agents.collect();
    Some(summary.to_string()).filter(|block| scene.is_news(LEDGER, block))
}

/// Notes that the context knows where the work stands, as it does after changing it itself.
pub fn assume_known(scene: &mut Scene) {
    news(scene);
}

/// Has the next brief given in full.
pub fn forget(scene: &mut Scene) {
    scene.told().known.retain(|topic, _| ![GOAL, STATE, LEDGER].contains(&topic.as_str()));
}

fn news(scene: &mut Scene) -> Option<String> {
    let enforced = scene.site.activation == Activation::Enforced;
    let active = scene.active();
    let work = match &active {
        Active::Phase(focus) | Active::Taken(focus) => Some(&focus.work),
        Active::Idle(work) => Some(work),
        _ => None,
    };
    let (attested, mode) =
        work.map_or((Attested::No, Mode::Legacy), |work| (Attested::of(scene, work), Mode::of(scene, work)));
    if let Some((work, objection)) = work.zip(attested.objection(mode)) {
        let unreadable = crate::pwf::unreadable_mode(scene, work)
            .map(|error| format!(" ({})", inert(&error.message, 300)));
        let notice = format!(
            "[pace] {} Its text is withheld, because {objection}{}. Ask the user to read it and run `pace attest`.",
            headline(scene, work),
            unreadable.unwrap_or_default(),
        );
        scene.told().known.remove(GOAL);
        return scene.is_news(STATE, &notice).then_some(notice);
    }
    let ledger = work.filter(|_| mode != Mode::Legacy).and_then(|work| run_ledger(scene, work));
    let of_plan = |work, phase| of_plan(scene, work, phase, attested);
    let (headline, goal, state) = match &active {
        Active::Fix(index) => {
            ("A fix is open.".into(), None, vec![format!("Fix: {}", scene.board.fixes[*index].title)])
        }
        Active::Phase(focus) | Active::Taken(focus) => of_plan(&focus.work, Some(focus.phase())),
        Active::Idle(work) => of_plan(work, work.plan.current()),
        Active::Damaged(error) => {
            (format!("The plan cannot be used: {}.", inert(&error.message, 400)), None, Vec::new())
        }
        Active::Nothing if enforced => ("No work is active, and edits need some.".into(), None, Vec::new()),
        Active::Nothing => return None,
    };
    // Where nobody turned the rules on, pace states facts and gives no orders. Nor does it order a subagent.
    let next = (enforced && scene.audience.is_empty()).then(|| next_step(scene));
    let goal = goal.filter(|goal| scene.is_news(GOAL, goal));
    let changed = scene.is_news(STATE, &format!("{headline}{state:?}{next:?}"));
    if !changed && goal.is_none() {
        return ledger;
    }
    let lines: Vec<_> = goal.into_iter().chain(state.into_iter().filter(|_| changed)).collect();
    let parts = [Some(format!("[pace] {headline}")), (!lines.is_empty()).then(|| data(lines)), ledger, next];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

fn headline(scene: &Scene, work: &Work) -> String {
    let (phases, file) = (&work.plan.phases, work.place.file(Role::Plan));
    let complete = phases.iter().filter(|phase| phase.status == Status::Complete).count();
    format!(
        "Plan {}: {complete}/{} phases complete.",
        inert(scene.site.shown(&file).as_str(), 300),
        phases.len()
    )
}

fn of_plan(
    scene: &Scene,
    work: &Work,
    phase: Option<&Phase>,
    attested: Attested,
) -> (String, Option<String>, Vec<String>) {
    let (plan, headline) = (&work.plan, headline(scene, work));
    if plan.is_finished() {
        return (headline, None, Vec::new());
    }
    let goal = format!("Goal: {}", plan.goal.as_deref().unwrap_or(work.title()));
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

/// The first `most` of `lines`, and a line that counts the rest.
pub fn first_of(mut lines: impl Iterator<Item = String>, most: usize, what: &str) -> Vec<String> {
    let mut first: Vec<_> = lines.by_ref().take(most).map(|line| excerpt(&line, ITEM_BYTES)).collect();
    first.extend(
        Some(lines.count()).filter(|&rest| rest > 0).map(|rest| format!("({rest} more {what} left out)")),
    );
    first
}
