//! `pace recap`: the questions that an agent has after losing its context, answered from the files.

pub(crate) mod opening;
mod spec;

use serde::Serialize;

use crate::base::frame::first_of;
use crate::base::markdown::{self, Kind, Outline};
use crate::base::text::counted;
use crate::briefing::brief::{heading, of_phase};
use crate::decisions::Decision;
use crate::plan::Status;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::{PlanLocation, Role};
use crate::records::{errors, findings};
use crate::state::activity::Failure;
use crate::state::shared::Ended;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::guide::next_step;
use crate::{Result, layouts};

/// The most lines of one sort in an answer.
const MOST: usize = 5;

/// The answers, each as short lines.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Recap {
    /// What is the goal?
    pub goal: Vec<String>,
    /// Where am I?
    pub position: Vec<String>,
    /// Where am I going? Blocked and skipped phases are here too.
    pub ahead: Vec<String>,
    /// What have I learned? Open findings, corrections, findings, errors and the standing decisions.
    pub learned: Vec<String>,
    /// What have I done? The latest first.
    pub done: Vec<String>,
    /// The files changed and the commands failing since the journal was last written.
    pub unrecorded: Vec<String>,
    /// What is next?
    pub next: String,
}

impl Recap {
    /// Each question before the last, with its answer.
    pub fn answers(&self) -> [(&'static str, &[String]); 6] {
        [
            ("What is the goal?", &self.goal),
            ("Where am I?", &self.position),
            ("Where am I going?", &self.ahead),
            ("What have I learned?", &self.learned),
            ("What have I done?", &self.done),
            ("What has happened since the journal was written?", &self.unrecorded),
        ]
    }
}

/// Where the caller's work stands, and how it got there.
pub fn recap(txn: &Txn) -> Result<Recap> {
    let mut recap = Recap { next: next_step(txn), ..Recap::default() };
    if let Active::Fix(index) = txn.active() {
        let fix = &txn.shared.fixes[index];
        recap.position.push(format!("Fix: {}", fix.title));
        recap.unrecorded.extend(changed(fix.spend.names()));
        recap.unrecorded.extend(txn.session.activity.failing.iter().map(failing));
    }
    if let Some((loaded, _)) = txn.chosen()? {
        of_plan(txn, &loaded, &mut recap);
    }
    recap.done.extend(latest_work(txn));
    let decisions = super::remind::standing(txn, &[], Decision::line)?;
    recap
        .learned
        .extend(decisions.decisions.iter().map(Decision::line).map(|line| format!("Decision {line}")));
    recap.learned.extend(
        (decisions.left_out > 0).then(|| format!("({} more decisions left out)", decisions.left_out)),
    );
    recap.learned.extend(first_of(decisions.problems.into_iter(), MOST, "unreadable decisions"));
    Ok(recap)
}

/// The fixes and phases that ended last in this checkout, the latest first, apart from those of a plan under way.
fn latest_work(txn: &Txn) -> Vec<String> {
    let under_way = txn.open_plan().filter(|loaded| !loaded.plan.is_finished());
    let mut here: Vec<_> =
        txn.shared.ended.iter().rev().filter(|ended| ended.checkout == txn.project.root).collect();
    here.retain(|ended| {
        under_way.as_ref().is_none_or(|loaded| ended.plan.as_ref() != Some(&loaded.location.id))
    });
    let branch = here.first().and_then(|_| txn.io.branch());
    // A branch that was made after the work, to commit it on, has none of its own.
    if here.iter().any(|ended| ended.branch == branch) {
        here.retain(|ended| ended.branch == branch);
    }
    let line = |ended: &&Ended| match ended.branch.as_ref().filter(|_| ended.branch != branch) {
        Some(other) => format!("{} (on branch {other})", ended.summary),
        None => ended.summary.clone(),
    };
    here.iter().take(3).map(line).collect()
}

fn of_plan(txn: &Txn, loaded: &LoadedPlan, recap: &mut Recap) {
    let plan = &loaded.plan;
    let phase = match txn.active_in_plan() {
        Active::Phase(focus) => plan.phase(&focus.phase().id),
        _ => plan.current(),
    };
    recap.goal.push(crate::base::text::excerpt(plan.goal.as_deref().unwrap_or(loaded.title()), 400));
    let complete = plan.phases.iter().filter(|phase| phase.status == Status::Complete).count();
    recap.position.push(format!(
        "Plan {}: {complete}/{} phases complete",
        loaded.location.id,
        plan.phases.len()
    ));
    recap.position.extend(txn.damage(loaded).map(|error| error.message));
    recap.position.extend(phase.map(of_phase).unwrap_or_default());
    recap.position.extend(
        plan.next_step.iter().map(|step| crate::base::text::excerpt(&format!("Next step: {step}"), 300)),
    );

    let others = plan.phases.iter().filter(|other| {
        other.status != Status::Complete && phase.is_none_or(|phase| phase.line != other.line)
    });
    let (set_aside, waiting): (Vec<_>, Vec<_>) =
        others.partition(|other| matches!(other.status, Status::Blocked | Status::Skipped));
    let tasks = plan.tasks.iter().filter(|task| !task.status.is_settled());
    recap.ahead.extend(first_of(
        tasks.map(|task| format!("[ ] {} {}", task.id, task.text)),
        MOST,
        "open tasks",
    ));
    recap.ahead.extend(first_of(waiting.into_iter().map(heading), MOST, "phases"));
    recap.ahead.extend(first_of(set_aside.into_iter().map(heading), MOST, "blocked or skipped"));

    // A file that cannot be read is named where its lines would be.
    let read = |role, lines: &mut Vec<String>| {
        let text = txn.read_text(&loaded.location.file(role)).unwrap_or_else(|error| {
            lines.push(error.message);
            None
        });
        text.unwrap_or_default().content
    };
    let (noted, journal) = (read(Role::Findings, &mut recap.learned), read(Role::Journal, &mut recap.done));
    let (noted, journal) = (Outline::parse(&noted), Outline::parse(&journal));
    recap.learned.extend(pressing(&noted, MOST));
    recap.learned.extend(latest(findings::items(&noted, &findings::LEARNED), MOST, "findings"));
    let logged = errors::logged(&journal).into_iter().map(|(error, resolution)| match resolution.as_str() {
        "" => format!("Error: {error}"),
        _ => format!("Error: {error} → {resolution}"),
    });
    recap.learned.extend(latest(logged.collect(), 2, "errors"));
    recap.done.extend(latest(actions(&journal, &loaded.location), MOST, "entries"));
    recap.unrecorded.extend(unjournaled(txn, loaded));
}

fn latest(lines: Vec<String>, most: usize, what: &str) -> Vec<String> {
    first_of(lines.into_iter().rev(), most, what)
}

/// What a findings file has that must not be forgotten: open problems and the user's corrections.
fn pressing(noted: &Outline, most: usize) -> Vec<String> {
    let corrections = findings::corrections(noted).into_iter().map(|text| format!("Correction: {text}"));
    [latest(findings::open(noted), most, "open findings"), latest(corrections.collect(), most, "corrections")]
        .concat()
}

/// The journal's items that tell of something done, oldest first: not its labels, nor the files listed under one.
fn actions(journal: &Outline, location: &PlanLocation) -> Vec<String> {
    let (mut actions, mut resume, mut days) = (Vec::new(), 0, 0);
    for (index, block) in journal.blocks.iter().enumerate() {
        // Some layouts have the newest day at the top.
        days += usize::from(layouts::of(location).opens_earlier_day(block));
        if block.kind != Kind::Item {
            continue;
        }
        let label = block.text.trim_matches('*');
        if label.starts_with("Files ") && label.ends_with(':') {
            resume = block.next;
        }
        let is_field = block.text.contains(":**")
            || block.indent == 0 && label.ends_with([':', '：'])
            || label.is_empty();
        if index >= resume && !is_field {
            actions.push((std::cmp::Reverse(days), markdown::unescape(block.text)));
        }
    }
    actions.sort_by_key(|(day, _)| *day);
    actions.into_iter().map(|(_, action)| action).collect()
}

fn changed(files: Vec<String>) -> Option<String> {
    let names = first_of(files.iter().cloned(), 6, "files").join(", ");
    (!files.is_empty()).then(|| format!("Changed {}: {names}", counted(files.len(), "file")))
}

fn failing(failure: &Failure) -> String {
    format!("Failed {}: {}", counted(failure.times as usize, "time"), failure.label)
}

/// What has happened in `loaded`, in any session, since its journal was last written.
fn unjournaled(txn: &Txn, loaded: &LoadedPlan) -> Vec<String> {
    let unjournaled = || {
        txn.shared
            .claims
            .iter()
            .filter(|claim| claim.plan == loaded.location.id)
            .map(|claim| &claim.unjournaled)
    };
    let files: std::collections::BTreeSet<_> =
        unjournaled().flat_map(|unjournaled| unjournaled.changed.names()).collect();
    let failures = latest(
        unjournaled().flat_map(|unjournaled| &unjournaled.failing).map(failing).collect(),
        3,
        "failing commands",
    );
    changed(files.into_iter().collect()).into_iter().chain(failures).collect()
}
