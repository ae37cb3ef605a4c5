//! Keeping what a plan says about itself true.

use super::label::Rank;
use super::pointers::{Slot, named_phase, status_in};
use super::reading::{self, Reading};
use super::{Plan, Status, literal};
use crate::base::markdown::splice;

const FINISHED: &str = "All phases complete";
const NOTHING_LEFT: &str = "Nothing is left to do.";
const VERBS: [&str; 3] = ["Start", "Finish", "Unblock"];

/// `source` with its Current Phase, Next Step and overall status made true, where it has them.
pub fn refresh_pointers(source: &str) -> String {
    let reading = Reading::of(source);
    let Reading { outline, plan, pointers, .. } = &reading;
    if !plan.damage.is_empty() || plan.phases.is_empty() && plan.tasks.is_empty() {
        return source.into();
    }
    let mut changes = Vec::new();
    for (slot, text) in [(pointers.current, current_phase(&reading)), (pointers.next, next_step(&reading))] {
        match slot.zip(text) {
            Some((Slot::Text(old), new)) => changes.push((outline.range_of(old), new)),
            Some((Slot::Under(heading), new)) => {
                let gap = if outline.lead(heading).is_empty() { "" } else { "\n" };
                changes.push(
                    outline.insertion(outline.head_end(&outline.blocks[heading]), &format!("{new}{gap}")),
                );
            }
            None => {}
        }
    }
    let status = if plan.work_is_done() { Status::Complete } else { Status::InProgress };
    // Only the last statement reopens: earlier ones may belong to earlier rounds of work.
    let statements = pointers.statements.iter().rev().take(if status.is_settled() { usize::MAX } else { 1 });
    for claim in statements.filter(|claim| claim.status.is_settled() != status.is_settled()) {
        let mut range = outline.range_of(claim.span);
        if claim.word.ends_with(|c: char| c.is_ascii_digit()) && !claim.tail.contains('*') {
            // All of "3/5 phases done" is the status.
            range.end = outline.range_of(claim.tail).end;
        }
        changes.push((range, claim.restated(status)));
    }
    let refreshed = splice(source, changes);
    let work = |plan: &Plan| (plan.phases.len(), plan.all_tasks().count(), plan.work_is_done());
    if refreshed == source || work(&Plan::parse(&refreshed)) == work(plan) {
        refreshed
    } else {
        source.into()
    }
}

/// What Current Phase should say, unless it is true already.
fn current_phase(reading: &Reading) -> Option<String> {
    let Reading { plan, pointers, listings, .. } = reading;
    let old = pointers.current_text();
    let said = old.and_then(status_in).map(|claim| claim.status);
    let Some(phase) = plan.current() else {
        let is_true = plan.phases.is_empty() || said.is_some_and(Status::is_settled);
        return (!is_true).then(|| FINISHED.into());
    };
    if old.and_then(named_phase).is_some_and(|id| id == phase.id)
        && said.is_none_or(|said| said == phase.status)
    {
        return None;
    }
    let copies = &listings[plan.phases.iter().position(|other| other.id == phase.id)?];
    let label = copies[0].entry.label.as_ref().filter(|label| label.rank != Rank::Number);
    let name = label.map_or_else(|| format!("Phase {}", phase.id), |label| label.with_id(&phase.id));
    // Pointing at a phase that states no status would start it.
    Some(if reading::status(copies, true) == phase.status { name } else { name + " (not started)" })
}

/// What Next Step should say, unless what it says is as good.
fn next_step(reading: &Reading) -> Option<String> {
    let plan = &reading.plan;
    let old = plan.next_step.as_deref();
    let phase = plan.current();
    let task = match phase {
        Some(phase) => phase.open_tasks().next().filter(|_| phase.status != Status::Blocked),
        None => plan
            .phases
            .iter()
            .filter(|phase| phase.status == Status::Complete)
            .flat_map(|phase| &phase.tasks)
            .chain(&plan.tasks)
            .find(|task| !task.status.is_settled()),
    };
    let new = match (task.filter(|task| !task.text.is_empty()), phase) {
        (Some(task), _) => task.text.clone(),
        (None, None) => NOTHING_LEFT.into(),
        (None, Some(phase)) => {
            let is_ours = |old: &str| {
                old == NOTHING_LEFT
                    || VERBS
                        .iter()
                        .any(|verb| old.strip_prefix(verb).is_some_and(|rest| rest.starts_with(" phase ")))
                    || plan.all_tasks().any(|task| task.text == old)
            };
            let still_holds = |old: &str| !is_ours(old) && named_phase(old).is_none_or(|id| id == phase.id);
            let [start, finish, unblock] = VERBS;
            let (verb, what) = match phase.status {
                Status::Blocked => (unblock, phase.note.as_ref().unwrap_or(&phase.title)),
                _ if phase.tasks.is_empty() && old.is_some_and(still_holds) => return None,
                Status::InProgress => (finish, &phase.title),
                _ => (start, &phase.title),
            };
            format!("{verb} phase {}: {what}", phase.id).trim_end_matches([':', ' ']).into()
        }
    };
    (old != Some(&new)).then(|| literal::paragraph(&new))
}
