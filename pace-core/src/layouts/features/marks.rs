//! What a box cannot show: that work is started, blocked, skipped or closed. Each change is a line of JSON, so that
//! branches merge by union, and the last line about a phase or task holds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::text::{digest, newline_of};
use crate::plan::{Phase, Plan, Status, Task};

/// One line. Phases and tasks are known by their words, since the tools renumber them.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Mark {
    #[serde(skip_serializing_if = "String::is_empty")]
    id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    phase: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    /// Every box was already ticked, so ticks do not end this status.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reopened: bool,
    /// The [`seal`] of the plan that was closed. Any change to its work opens it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    closed: Option<String>,
    /// The last archived change of the same name when these records began. They are not about that one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

impl Mark {
    pub fn of_phase(phase: &Phase, status: Status, note: Option<&str>, is_ticked: bool) -> Self {
        let (id, phase, note) = (phase.id.clone(), phase.title.clone(), note.map(Into::into));
        Self {
            id,
            phase,
            status: Some(status),
            note,
            reopened: is_ticked && status != Status::Complete,
            ..Self::default()
        }
    }

    pub fn of_task(phase: Option<&Phase>, task: &Task, status: Status) -> Self {
        let phase = phase.map(|phase| phase.title.clone()).unwrap_or_default();
        Self {
            id: task.id.to_string(),
            phase,
            task: Some(task.text.clone()),
            status: Some(status),
            ..Self::default()
        }
    }

    pub fn following(namesake: String) -> Self {
        Self { after: Some(namesake), ..Self::default() }
    }

    pub fn closing(plan: &Plan) -> Self {
        Self { closed: Some(seal(plan)), ..Self::default() }
    }
}

/// The marks in `text`. A line that cannot be read says nothing, and the boxes decide.
pub(super) fn read(text: &str) -> Vec<Mark> {
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// `text` with `mark` as its last line.
pub(super) fn with(text: &str, mark: &Mark) -> String {
    let (line, newline) = (serde_json::to_string(mark).expect("plain data serialises"), newline_of(text));
    format!("{text}{}{line}{newline}", if text.is_empty() || text.ends_with('\n') { "" } else { newline })
}

/// The last mark of each phase of `plan`. Where titles repeat, the id tells them apart.
fn of_phases<'m>(plan: &Plan, marks: &'m [Mark]) -> Vec<Option<&'m Mark>> {
    let mut uses = BTreeMap::<_, usize>::new();
    plan.phases.iter().for_each(|phase| *uses.entry(&*phase.title).or_default() += 1);
    let repeats = |title: &str| uses.get(title).is_some_and(|&count| count > 1);
    let own = marks.iter().filter(|mark| mark.task.is_none() && mark.status.is_some());
    let last: BTreeMap<_, _> =
        own.map(|mark| ((&*mark.phase, repeats(&mark.phase).then_some(&*mark.id)), mark)).collect();
    plan.phases
        .iter()
        .map(|phase| last.get(&(&*phase.title, repeats(&phase.title).then_some(&*phase.id))).copied())
        .collect()
}

/// `plan`, as its boxes have it, with what `marks` add. No mark makes up for an open box.
pub(super) fn laid_over(mut plan: Plan, marks: &[Mark]) -> Plan {
    if marks.is_empty() {
        return plan;
    }
    let of_tasks: BTreeMap<_, _> =
        marks.iter().filter_map(|mark| Some(((&*mark.phase, mark.task.as_deref()?), mark.status?))).collect();
    let last = of_phases(&plan, marks);
    for (phase, mark) in plan.phases.iter_mut().zip(last) {
        for task in phase.tasks.iter_mut().filter(|task| task.status != Status::Complete) {
            let marked =
                of_tasks.get(&(&*phase.title, &*task.text)).filter(|status| **status != Status::Complete);
            task.status = marked.copied().unwrap_or(task.status);
        }
        let Some((mark, status)) = mark.and_then(|mark| Some((mark, mark.status?))) else { continue };
        let holds = match status {
            // A group that is itself an open box has no tasks either, but is pending.
            Status::Complete => {
                phase.open_tasks().next().is_none()
                    && !(phase.tasks.is_empty() && phase.status == Status::Pending)
            }
            _ => mark.reopened || phase.status != Status::Complete,
        };
        if holds {
            (phase.status, phase.note) = (status, mark.note.clone());
        }
    }
    plan.closed = marks.iter().any(|mark| mark.closed.as_ref().is_some_and(|closed| *closed == seal(&plan)));
    plan
}

/// Whether pace itself completed each phase of `plan`.
pub(super) fn complete_all(plan: &Plan, marks: &[Mark]) -> bool {
    of_phases(plan, marks).iter().all(|mark| mark.is_some_and(|mark| mark.status == Some(Status::Complete)))
}

fn seal(plan: &Plan) -> String {
    let phases = plan.phases.iter().flat_map(|phase| [&*phase.title, phase.status.as_str()]);
    digest(phases.chain(plan.all_tasks().map(|task| task.status.as_str())))
}
