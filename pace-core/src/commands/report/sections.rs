//! What a report says, whatever its format. Text stays plain here, and each format escapes it.

use jiff::Timestamp;

use super::{ChangedFile, PhaseReport, Report};
use crate::decisions::Decision;
use crate::plan::{Status, Verdict};
use crate::records::proof::{Channel, Proof};
use crate::verdict::CheckState;

/// A run of text.
pub(super) enum Span {
    Text(String),
    Code(String),
    Label(Tone, String),
}

/// What a label means to a reviewer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tone {
    Good,
    Doubtful,
    Bad,
    Plain,
}

pub(super) type Line = Vec<Span>;

pub(super) enum Body {
    List(Vec<Line>),
    Table(&'static [&'static str], Vec<Vec<Line>>),
}

fn text(text: impl Into<String>) -> Line {
    vec![Span::Text(text.into())]
}

fn label(tone: Tone, text: impl Into<String>) -> Line {
    vec![Span::Label(tone, text.into())]
}

/// A report is read in other time zones than the one that it was written in.
pub(super) fn time(at: Timestamp) -> String {
    at.strftime("%F %R UTC").to_string()
}

/// The verdict, and how far the plan has got.
pub(super) fn standing(report: &Report) -> Line {
    let mut line = match (report.verdict, report.closed) {
        (Verdict::Complete, _) => label(Tone::Good, "Complete"),
        (_, true) => label(Tone::Bad, "Closed unfinished"),
        (Verdict::Incomplete, _) => label(Tone::Doubtful, "Incomplete"),
        (Verdict::NoPhases, _) => label(Tone::Plain, "Nothing to judge"),
    };
    let complete = report.phases.iter().filter(|one| one.phase.status == Status::Complete).count();
    if !report.phases.is_empty() {
        line.extend(text(format!("· {complete} of {} phases complete", report.phases.len())));
    }
    line.extend([Span::Text("· plan".into()), Span::Code(report.plan.clone())]);
    line
}

/// The sections that have something to say, with what a reviewer must not miss first.
pub(super) fn sections(report: &Report) -> impl Iterator<Item = (&'static str, Body)> {
    let list = |items: &[String]| Body::List(items.iter().map(text).collect());
    let mut files: Vec<_> = report.files.iter().collect();
    files.sort_by_key(|file| file.in_scope != Some(false));
    let all = [
        ("What is left", Body::List(report.reasons.iter().map(|reason| text(&reason.message)).collect())),
        ("Skipped, unchecked or let go", list(&report.caveats)),
        ("Open findings", list(&report.open_findings)),
        (
            "Phases",
            Body::Table(
                &["Phase", "Status", "Check", "Result", "Agent"],
                report.phases.iter().map(phase).collect(),
            ),
        ),
        ("Approvals", Body::Table(&["Approved", "By", "When"], approvals(report))),
        ("Files changed", Body::Table(&["File", "Phase", "Scope"], files.into_iter().map(file).collect())),
        ("Decisions", Body::List(report.decisions.iter().map(decision).collect())),
    ];
    all.into_iter().filter(|(_, body)| match body {
        Body::List(items) => !items.is_empty(),
        Body::Table(_, rows) => !rows.is_empty(),
    })
}

pub(super) fn tone_of(status: Status) -> Tone {
    match status {
        Status::Complete => Tone::Good,
        Status::InProgress | Status::Skipped | Status::Unknown => Tone::Doubtful,
        Status::Blocked => Tone::Bad,
        Status::Pending => Tone::Plain,
    }
}

fn phase(report: &PhaseReport) -> Vec<Line> {
    let PhaseReport { phase, approved, check, evidence, last_run, agents, .. } = report;
    let mut status = label(tone_of(phase.status), phase.status.as_str().replace('_', " "));
    status.extend((*approved == Some(false)).then(|| Span::Label(Tone::Bad, "not approved".into())));
    let ticked = phase.tasks.iter().filter(|task| task.status == Status::Complete).count();
    status.extend(
        (ticked < phase.tasks.len()).then(|| Span::Text(format!("{ticked}/{} tasks", phase.tasks.len()))),
    );
    status.extend(phase.note.iter().filter(|_| phase.status == Status::Blocked).flat_map(text));
    let mut result = match (evidence, last_run) {
        (Some(CheckState::Fresh), _) => label(Tone::Good, "passed"),
        (Some(CheckState::Stale), _) => label(Tone::Doubtful, "stale"),
        (Some(CheckState::Unchecked), _) => label(Tone::Doubtful, "unchecked"),
        (Some(CheckState::NotRun), _) => label(Tone::Bad, "not run"),
        (Some(CheckState::Failed), _) => label(Tone::Bad, "failed"),
        (None, Some(run)) if !run.passed() => label(Tone::Bad, "failed"),
        (None, _) => Vec::new(),
    };
    if let Some(run) =
        last_run.as_ref().filter(|_| !result.is_empty() && *evidence != Some(CheckState::Unchecked))
    {
        let exit = run.exit.map_or("no exit code".into(), |code| format!("exit {code}"));
        result.extend(text(format!("{exit}, {:.1} s", run.millis as f64 / 1000.0)));
    }
    let check = check.as_ref().map_or_else(|| text("none"), |check| vec![Span::Code(check.clone())]);
    let agents = agents.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
    vec![text(format!("{}: {}", phase.id, phase.title)), status, check, result, text(agents)]
}

/// One row for each time that a person said yes.
fn approvals(report: &Report) -> Vec<Vec<Line>> {
    let approvals = report.timeline.iter().filter_map(|record| match &record.entry.proof {
        Some(Proof::Approval(approval)) => Some((record, approval)),
        _ => None,
    });
    let approvals: Vec<_> = approvals.collect();
    let occasions = approvals
        .chunk_by(|(a, first), (b, second)| (a.ts, first.by, &first.who) == (b.ts, second.by, &second.who));
    let row = |occasion: &[(&crate::records::ledger::Record, &crate::records::proof::Approval)]| {
        let (record, approval) = occasion[0];
        let how = match approval.by {
            Channel::Terminal => "at a terminal",
            Channel::Dialog => "in the host's dialog",
            Channel::Command => "by the host's approve command",
            Channel::PlanDialog => "in the host's plan dialog",
            Channel::Reply => "by a reply to the agent",
            Channel::Harness => "through a harness",
            Channel::Marker => "by a marker from before pace",
        };
        let what: Vec<_> = occasion.iter().map(|(record, _)| record.entry.summary.as_str()).collect();
        let who = approval.who.as_deref().unwrap_or("Someone");
        vec![text(what.join("; ")), text(format!("{who}, {how}")), text(time(record.ts))]
    };
    occasions.map(row).collect()
}

fn file(file: &ChangedFile) -> Vec<Line> {
    let scope = match file.in_scope {
        Some(true) => text("inside"),
        Some(false) => label(Tone::Bad, "outside"),
        None => text("none set"),
    };
    let phases = if file.phases.is_empty() { "unknown".into() } else { file.phases.join(", ") };
    vec![vec![Span::Code(file.path.clone())], text(phases), scope]
}

fn decision(decision: &Decision) -> Line {
    let mut line: Line = (!decision.is_row()).then(|| Span::Code(decision.id.clone())).into_iter().collect();
    line.extend(text(&decision.statement));
    for (name, words) in [("Why:", &decision.reasoning), ("Action:", &decision.action)] {
        line.extend((!words.is_empty()).then(|| Span::Text(format!("— {name} {words}"))));
    }
    line
}
