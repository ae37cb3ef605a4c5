//! What a report says, and in what order.

use std::collections::{BTreeMap, HashMap};

use super::document::{Block, Document, Line, Span, Tone, code, label, text, time};
use super::{PhaseChange, PhaseReport, PlanReport, Report, concerns};
use crate::base::frame::first_of;
use crate::base::text::{counted, quoted};
use crate::decisions::Decision;
use crate::plan::{Status, Task, Verdict};
use crate::project::loaded_plan::named;
use crate::records::ledger::Record;
use crate::records::proof::{Approval, Evidence, Proof};
use crate::verdict::CheckState;
use crate::verdict::branch::{BranchCheck, ChangedFile, FixReport, Lines, WorkId};

pub(super) fn title(report: &Report) -> String {
    report
        .account
        .base
        .as_ref()
        .map_or_else(|| report.title.clone(), |base| format!("This branch since {base}"))
}

/// Everything below the title, with at most `most` items in a list.
pub(super) fn blocks(report: &Report, most: usize) -> Vec<Block> {
    let (mut document, account) = (Document { blocks: Vec::new(), most }, &report.account);
    let plain = |title: &str| Block::Section(Tone::Plain, title.into());
    document.paragraph(standing(report));
    if !only_lacks_a_run(report) {
        document.under(Block::Section(Tone::Bad, "What is left".into()), |part| {
            part.list(&report.reasons, |reason| {
                reason
                    .file
                    .iter()
                    .filter(|_| account.base.is_some())
                    .map(code)
                    .chain([text(&reason.message)])
                    .collect()
            });
        });
    }
    document.under(Block::Section(Tone::Doubtful, "Needs a look".into()), |part| concerns::add(part, report));
    document.under(plain("Checks run"), |part| part.table(&["Check", "Result"], &account.checks, check));
    let mut sizes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in &account.files {
        file.work
            .iter()
            .for_each(|work| sizes.entry((work.plan.as_deref(), work.id.as_str())).or_default().push(file));
    }
    let files_of = |plan, id| sizes.get(&(plan, id)).map_or(&[][..], Vec::as_slice);
    document.each(&report.plans, |document, plan| {
        let phases = report.phases.iter().filter(|phase| phase.plan == plan.id);
        let (own, others): (Vec<_>, Vec<_>) = phases.partition(|phase| phase.on_branch);
        document.blocks.push(plain(&if account.base.is_some() {
            format!("Plan: {}", plan.title)
        } else {
            "Phases".into()
        }));
        document.paragraph(plan_line(plan));
        document.table(&["Phase", "Status", "Change", "Check", "Agent"], own.iter().copied(), |one| {
            phase(one, files_of(Some(&plan.id), &one.phase.id))
        });
        document.list(own.iter().flat_map(|one| &one.phase.tasks), task);
        if !others.is_empty() {
            let names = others
                .iter()
                .map(|one| format!("{} ({})", named(&one.phase), status_words(one.phase.status)));
            document.paragraph(vec![text(format!(
                "Not part of this branch: {}.",
                first_of(names, 5, "phases").join(", ")
            ))]);
        }
    });
    document.under(plain("Fixes"), |part| {
        part.table(&["Fix", "Change", "When"], &account.fixes, |one| fix(one, files_of(None, &one.id)));
    });
    let names = work_names(report);
    document.under(plain("Files changed by that work"), |part| {
        part.table(
            &["File", "Kind", "Lines", "Work"],
            account.files.iter().filter(|file| !file.work.is_empty()),
            |file| {
                let work = first_of(file.work.iter().map(&names), 3, "of them").join(", ");
                vec![vec![code(&file.path)], vec![text(file.kind.to_string())], size(file), vec![text(work)]]
            },
        );
    });
    document.under(plain("Specs, plans and decision records changed"), |part| {
        part.list(&account.planning_files, |path| vec![code(path)]);
    });
    document.under(plain("Approvals"), |part| approvals(part, &report.timeline));
    document.under(plain("Decisions"), |part| part.list(&report.decisions, decision));
    document.blocks
}

/// Whether all that speaks against it is that its checks last passed on another tree.
fn only_lacks_a_run(report: &Report) -> bool {
    let stale = report.phases.iter().filter(|phase| phase.evidence == Some(CheckState::Stale)).count();
    report.account.base.is_some() && stale > 0 && stale == report.reasons.len()
}

/// The verdict, and how much work there is.
fn standing(report: &Report) -> Line {
    let account = &report.account;
    let own = || report.phases.iter().filter(|phase| phase.on_branch);
    let is_unjudged = account.base.is_some() && own().next().is_none() && account.checks.is_empty();
    let verdict = match report.verdict {
        Verdict::Complete if report.plans.iter().any(|plan| plan.abandoned) => {
            label(Tone::Doubtful, "Passes, with a plan given up")
        }
        Verdict::Complete if is_unjudged => label(Tone::Plain, "No phase to judge"),
        Verdict::Complete => label(Tone::Good, "Complete"),
        _ if only_lacks_a_run(report) => label(Tone::Doubtful, "Finished, but not checked on this tree"),
        _ if account.base.is_some() => label(Tone::Bad, "Incomplete"),
        _ if report.closed => label(Tone::Bad, "Closed unfinished"),
        Verdict::Incomplete => label(Tone::Doubtful, "Incomplete"),
        Verdict::NoPhases => label(Tone::Plain, "Nothing to judge"),
    };
    let complete = own().filter(|one| one.phase.status == Status::Complete).count();
    let (fixes, unplanned) = (account.fixes.len(), account.unplanned().count());
    let facts = [
        own().next().map(|_| format!("{complete} of {} complete", counted(own().count(), "phase"))),
        (fixes > 0).then(|| format!("{fixes} {}", if fixes == 1 { "fix" } else { "fixes" })),
        Some(total(&account.files.iter().collect::<Vec<_>>())),
        (unplanned > 0).then(|| format!("{unplanned} unplanned")),
        (account.base.is_some() && account.checks.is_empty())
            .then(|| "no check was run for this report".into()),
    ];
    [verdict].into_iter().chain(facts.into_iter().flatten().map(|fact| text(format!("· {fact}")))).collect()
}

/// Names each piece of the work in `report`.
pub(super) fn work_names(report: &Report) -> impl Fn(&WorkId) -> String {
    let phases =
        report.phases.iter().map(|one| ((Some(one.plan.as_str()), one.phase.id.as_str()), named(&one.phase)));
    let fixes = report
        .account
        .fixes
        .iter()
        .map(|fix| ((None, fix.id.as_str()), format!("the fix {}", quoted(&fix.title))));
    let names: HashMap<_, _> = phases.chain(fixes).collect();
    move |work| {
        names
            .get(&(work.plan.as_deref(), work.id.as_str()))
            .cloned()
            .unwrap_or_else(|| format!("phase {}", work.id))
    }
}

pub(super) fn size(file: &ChangedFile) -> Line {
    file.lines.iter().map(|lines| text(lines.to_string())).collect()
}

fn total(files: &[&ChangedFile]) -> String {
    let add =
        |sum: Lines, one: Lines| Lines { added: sum.added + one.added, removed: sum.removed + one.removed };
    let lines = files.iter().filter_map(|file| file.lines).reduce(add);
    counted(files.len(), "file") + &lines.map(|lines| format!(", {lines}")).unwrap_or_default()
}

/// The size of one piece of work. The lines of a file are the whole branch's, so they say nothing where it is shared.
fn own_total(files: &[&ChangedFile]) -> String {
    if files.iter().all(|file| file.work.len() < 2) { total(files) } else { counted(files.len(), "file") }
}

fn plan_line(plan: &PlanReport) -> Line {
    let state = match plan {
        PlanReport { abandoned: true, .. } => Some(label(Tone::Bad, "given up")),
        PlanReport { closed: true, .. } => Some(label(Tone::Plain, "closed")),
        _ => None,
    };
    plan.goal
        .iter()
        .map(|goal| text(format!("Goal: {goal} ·")))
        .chain([code(&plan.id)])
        .chain(state)
        .collect()
}

pub(super) fn tone_of(status: Status) -> Tone {
    match status {
        Status::Complete => Tone::Good,
        Status::InProgress | Status::Skipped | Status::Unknown => Tone::Doubtful,
        Status::Blocked => Tone::Bad,
        Status::Pending => Tone::Plain,
    }
}

fn status_words(status: Status) -> String {
    status.as_str().replace('_', " ")
}

fn phase(report: &PhaseReport, files: &[&ChangedFile]) -> Vec<Line> {
    let PhaseReport { phase, approved, check, evidence, last_run, agents, change, .. } = report;
    let mut status = vec![label(tone_of(phase.status), status_words(phase.status))];
    status.extend((*approved == Some(false)).then(|| label(Tone::Bad, "not approved")));
    status.extend(phase.note.iter().filter(|_| phase.status == Status::Blocked).map(text));
    let change = match change {
        PhaseChange::Present => vec![text(own_total(files))],
        PhaseChange::Reverted => vec![label(Tone::Doubtful, "reverted")],
        PhaseChange::Nothing => vec![label(Tone::Doubtful, "changed nothing")],
        PhaseChange::Unknown if phase.status == Status::Complete => vec![text("none recorded")],
        PhaseChange::Unknown => Vec::new(),
    };
    let result = match (evidence, last_run) {
        (Some(CheckState::Fresh), _) => Some(label(Tone::Good, "passed")),
        (Some(CheckState::Stale), _) => Some(label(Tone::Doubtful, "passed on an earlier tree")),
        (Some(CheckState::Unchecked), _) => Some(label(Tone::Doubtful, "unchecked")),
        (Some(CheckState::NotRun), _) => Some(label(Tone::Bad, "not run")),
        (Some(CheckState::Failed), _) => Some(label(Tone::Bad, "failed")),
        (None, Some(run)) if !run.passed() => Some(label(Tone::Bad, "failed")),
        (None, _) => None,
    };
    let run = last_run.as_ref().filter(|_| result.is_some() && *evidence != Some(CheckState::Unchecked));
    let check =
        [check.as_ref().map_or_else(|| text("none"), code)].into_iter().chain(result).chain(run.map(figures));
    let agents = agents.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
    vec![
        vec![text(format!("{}: {}", phase.id, phase.title))],
        status,
        change,
        check.collect(),
        vec![text(agents)],
    ]
}

/// How many tests a run had, and how long it took.
fn figures(run: &Evidence) -> Span {
    let tests = run.tests.map(|counts| format!("tests: {counts}; ")).unwrap_or_default();
    Span::Aside(format!("{tests}{:.1} s", run.millis as f64 / 1000.0))
}

fn task(task: &Task) -> Line {
    let state = match task.status {
        Status::Complete => label(Tone::Plain, "✓"),
        Status::Pending => label(Tone::Doubtful, "open"),
        status => label(tone_of(status), status_words(status)),
    };
    vec![state, text(format!("{} {}", task.id, task.text))]
}

fn check(check: &BranchCheck) -> Vec<Line> {
    let verdict = if check.passed { label(Tone::Good, "passed") } else { label(Tone::Bad, "failed") };
    let how = (check.result != "passed").then(|| text(&check.result));
    vec![
        vec![code(&check.evidence.command)],
        [verdict].into_iter().chain(how).chain([figures(&check.evidence)]).collect(),
    ]
}

fn fix(fix: &FixReport, files: &[&ChangedFile]) -> Vec<Line> {
    let change = match (fix.reverted, files) {
        (true, _) => label(Tone::Doubtful, "reverted"),
        (_, []) => label(Tone::Doubtful, "changed nothing"),
        _ => text(own_total(files)),
    };
    vec![vec![text(&fix.title)], vec![change], vec![text(time(fix.at))]]
}

/// One row for each time that a person said yes.
fn approvals(document: &mut Document, timeline: &[Record]) {
    let approvals = timeline.iter().filter_map(|record| match &record.entry.proof {
        Some(Proof::Approval(approval)) => Some((record, approval)),
        _ => None,
    });
    let approvals: Vec<_> = approvals.collect();
    let occasions = approvals
        .chunk_by(|(a, first), (b, second)| (a.ts, first.by, &first.who) == (b.ts, second.by, &second.who));
    document.table(&["Approved", "By", "When"], occasions, |occasion: &[(&Record, &Approval)]| {
        let (record, approval) = occasion[0];
        let what =
            first_of(occasion.iter().map(|(record, _)| record.entry.summary.clone()), 8, "items").join("; ");
        [what, approval.giver(), time(record.ts)].map(|cell| vec![text(cell)]).into()
    });
}

fn decision(decision: &Decision) -> Line {
    let mut line: Line = (!decision.is_row()).then(|| code(&decision.id)).into_iter().collect();
    line.push(text(&decision.statement));
    let retired = decision.retired.clone().unwrap_or_default();
    for (name, words) in
        [("Why:", &decision.reasoning), ("Action:", &decision.action), ("Retired:", &retired)]
    {
        line.extend((!words.is_empty()).then(|| text(format!("— {name} {words}"))));
    }
    line
}
