//! `pace status` in words.

use pace_core::base::text::{counted, excerpt, one_line};
use pace_core::commands::overview::{Overview, PhaseView, PlanView};
use pace_core::plan::{Status, Task, Verdict};
use pace_core::project::root::Activation;
use pace_core::verdict::CheckState;

use crate::output::{BAD, BOLD, BUSY, DIM, GOOD, next, paint, word};

pub const TURNED_OFF: &str = "pace is turned off, by .pace/disabled or a variable.";
pub const RULES_OFF: &str = "The rules are off here; `pace init` turns them on.";

pub fn text(overview: &Overview) -> String {
    let mut lines = Vec::new();
    match overview.activation {
        Activation::Absent => lines.push("pace is not set up here.".into()),
        Activation::Advice => lines.push(paint(DIM, RULES_OFF)),
        Activation::Disabled => lines.push(paint(BUSY, TURNED_OFF)),
        Activation::Enforced if overview.fix.is_none() && overview.plan.is_none() => {
            lines.push("No work is active.".into())
        }
        Activation::Enforced => {}
    }
    lines.extend(overview.paused_until.map(|until| paint(BUSY, paused(until))));
    if let Some(fix) = &overview.fix {
        let spend =
            format!("{}, {}", counted(fix.spend.files.len(), "file"), counted(fix.spend.edits, "edit"));
        lines.push(format!("{} {} ({spend})", paint(BOLD, "Fix:"), one_line(&fix.title)));
    }
    lines.extend(overview.plan.iter().flat_map(plan));
    lines.extend(
        (!overview.unmerged.is_empty())
            .then(|| paint(BOLD, "Finished in other worktrees, and not merged here:")),
    );
    let unmerged =
        pace_core::base::frame::first_of(overview.unmerged.iter().map(ToString::to_string), 10, "of them");
    lines.extend(unmerged.iter().map(|work| format!("  {work}")));
    lines.extend(overview.stage.map(|stage| format!("{} {stage:?}", paint(BOLD, "Stage:"))));
    lines.extend(overview.notices.iter().map(|notice| paint(BUSY, notice)));
    lines.push(next(&overview.next));
    lines.join("\n")
}

/// What is said of a pause, here and in the terminal UI.
pub fn paused(until: jiff::Timestamp) -> String {
    pace_core::commands::pause::notice(until.duration_since(jiff::Timestamp::now()))
}

fn plan(plan: &PlanView) -> Vec<String> {
    let source = paint(DIM, format!("{} ({})", one_line(plan.file.as_str()), plan.why));
    let mut lines = vec![format!("{}  {source}", paint(BOLD, one_line(&plan.title)))];
    lines.extend(
        plan.goal
            .iter()
            .filter(|goal| **goal != plan.title)
            .map(|goal| format!("Goal: {}", excerpt(goal, 400))),
    );
    lines.push(String::new());
    for view in &plan.phases {
        lines.push(phase(view));
        let in_hand = matches!(view.phase.status, Status::InProgress | Status::Blocked);
        let shown =
            |task: &&Task| in_hand || view.phase.status == Status::Complete && !task.status.is_settled();
        lines.extend(view.phase.tasks.iter().filter(shown).map(|task| format!("    {}", task_line(task))));
    }
    lines.extend(plan.tasks.iter().map(task_line));
    lines.push(String::new());
    // With work left, the list above is the reason.
    let settled = plan.statuses().all(Status::is_settled);
    let count =
        format!("{} {} complete.", progress(plan), if plan.phases.is_empty() { "tasks" } else { "phases" });
    let closed = if plan.closed { " It is closed." } else { "" };
    lines.push(match plan.verdict {
        Verdict::NoPhases => format!("The plan has no phases.{closed}"),
        Verdict::Complete => format!("{count} {}{closed}", paint(GOOD, "The plan is complete.")),
        Verdict::Incomplete if settled => format!("{count}{closed} {}", paint(BUSY, "Still missing:")),
        Verdict::Incomplete => format!("{count}{closed}"),
    });
    lines.extend(plan.reasons.iter().filter(|_| settled).take(5).map(|reason| format!("  {reason}")));
    let unlisted = plan.awaiting.iter().filter(|item| item.phase.is_empty());
    lines.extend(unlisted.map(|item| format!("Waits for approval: {}", item.headline())));
    lines
}

fn phase(view: &PhaseView) -> String {
    let phase = &view.phase;
    let mut notes = Vec::new();
    if !matches!(phase.status, Status::Complete | Status::Pending) {
        let why = phase.note.as_ref().map(|note| format!(": {}", excerpt(note, 200))).unwrap_or_default();
        notes.push(format!("{}{why}", word(phase.status)));
    }
    notes.extend(
        view.holder_name
            .iter()
            .filter(|_| phase.status == Status::InProgress)
            .map(|name| format!("with {}", one_line(name))),
    );
    notes.extend((view.approved == Some(false)).then(|| paint(BUSY, "not approved")));
    notes.extend(view.evidence.map(|standing| match standing {
        CheckState::Fresh => paint(GOOD, evidence(standing)),
        CheckState::Unchecked | CheckState::Stale => paint(BUSY, evidence(standing)),
        CheckState::Failed | CheckState::NotRun => paint(BAD, evidence(standing)),
    }));
    let notes = if notes.is_empty() { String::new() } else { format!("  ({})", notes.join(", ")) };
    format!("{} {} {}{notes}", mark(phase.status), phase.id, one_line(&phase.title))
}

fn task_line(task: &Task) -> String {
    format!("{} {} {}", mark(task.status), task.id, excerpt(&task.text, 200))
}

fn mark(status: Status) -> String {
    match status {
        Status::Pending => "[ ]".into(),
        Status::InProgress => paint(BUSY, "[/]"),
        Status::Complete => paint(GOOD, "[x]"),
        Status::Blocked => paint(BAD, "[!]"),
        Status::Skipped => paint(DIM, "[-]"),
        Status::Unknown => "[?]".into(),
    }
}

fn progress(plan: &PlanView) -> String {
    let (complete, total) = plan.progress();
    format!("{complete}/{total}")
}

/// What stands behind a complete phase, here and in the terminal UI.
pub fn evidence(standing: CheckState) -> &'static str {
    match standing {
        CheckState::Fresh => "check passed",
        CheckState::Stale => "check stale",
        CheckState::Failed => "check failed",
        CheckState::NotRun => "check not run",
        CheckState::Unchecked => "unchecked",
    }
}

/// The status on one line; nothing where pace has no part.
pub fn line(overview: &Overview) -> String {
    let state = match (overview.activation, &overview.fix, &overview.plan) {
        (Activation::Absent, ..) => return String::new(),
        (Activation::Disabled, ..) => "off".into(),
        _ if overview.paused_until.is_some() => "paused".into(),
        (_, Some(fix), _) => format!("fix: {}", excerpt(&fix.title, 50)),
        (_, None, None) => "no active work".into(),
        (_, None, Some(plan)) => {
            let in_hand = plan
                .phases
                .iter()
                .find(|view| matches!(view.phase.status, Status::InProgress | Status::Blocked));
            let detail = match in_hand.map(|view| &view.phase) {
                _ if !plan.awaiting.is_empty() => " · awaits approval".into(),
                Some(phase) if phase.status == Status::Blocked => format!(" · phase {} blocked", phase.id),
                Some(phase) => format!(" · {} {}", phase.id, excerpt(&phase.title, 40)),
                None if plan.verdict == Verdict::Complete => " · complete".into(),
                None => String::new(),
            };
            format!("{} {}{detail}", excerpt(&plan.title, 40), progress(plan))
        }
    };
    format!("pace: {state}")
}
