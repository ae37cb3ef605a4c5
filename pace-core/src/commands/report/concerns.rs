//! What a reviewer must look at, which a report leads with.

use super::document::{Block, Document, Line, Tone, code, label, text};
use super::sections::{size, work_names};
use super::{PhaseReport, Report};
use crate::base::text::quoted;
use crate::kinds::FileKind;
use crate::project::loaded_plan::named;
use crate::standard::FileChange;
use crate::verdict::branch::{ChangedExpectation, ChangedSetting, Consent};

pub(super) fn add(document: &mut Document, report: &Report) {
    let (account, heading) = (&report.account, |title: &str| Block::Heading(title.into()));
    document.under(heading("Changed expectations"), |part| part.each(&account.changed_tests, expectation));
    // A test that was removed while it still passed fails no run, and guards nothing from now on.
    let is_shown = |path: &String| {
        account.changed_tests.iter().flat_map(|tests| &tests.change.files).any(|file| file.path == *path)
    };
    let rewritten = account.files.iter().filter(|file| {
        matches!(file.kind, FileKind::Test | FileKind::Harness)
            && file.lines.is_some_and(|lines| lines.removed > 0)
            && !is_shown(&file.path)
    });
    document.under(heading("Tests and harness with lines changed or removed"), |part| {
        part.list(rewritten, |file| [code(&file.path)].into_iter().chain(size(file)).collect());
    });
    let mut unplanned: Vec<_> = account.unplanned().collect();
    unplanned.sort_by_key(|file| file.kind);
    document.under(heading("Unplanned files, which no fix or phase changed"), |part| {
        part.table(&["File", "Kind", "Lines"], unplanned, |file| {
            vec![vec![code(&file.path)], vec![text(file.kind.to_string())], size(file)]
        });
    });
    let names = work_names(report);
    document.under(heading("Outside the approved scope"), |part| {
        part.list(account.outside_scope(), |file| {
            let phases: Vec<_> = file.work.iter().filter(|work| work.plan.is_some()).map(&names).collect();
            vec![
                code(&file.path),
                text("is outside the"),
                code("Files"),
                text(format!("of {}", phases.join(", "))),
            ]
        });
    });
    document.under(heading("Changed since approval"), |part| {
        part.list(report.phases.iter().flat_map(drift), |line| line);
    });
    document.under(heading("Settings"), |part| part.list(&account.settings, setting));
    document.under(heading("Unchecked, dropped or reverted"), |part| {
        part.list(report.caveats.iter().chain(&account.problems), |caveat| vec![text(caveat)]);
    });
    document.under(heading("Open findings"), |part| {
        part.list(&report.open_findings, |finding| vec![text(finding)])
    });
}

fn expectation(document: &mut Document, tests: &ChangedExpectation) {
    let tone = if tests.consent == Consent::Missing { Tone::Bad } else { Tone::Doubtful };
    document.paragraph(vec![label(tone, "The tests changed"), text(format!("· {}", tests.standing()))]);
    document.list(&tests.change.failing, |name| vec![code(name), text("fails as it stood")]);
    let signed = |line: String| {
        if line.starts_with("+ ") || line.starts_with("- ") { line } else { format!("@@ {line}") }
    };
    document.diff(FileChange::lines_of(&tests.change.files).map(signed));
}

fn drift(report: &PhaseReport) -> impl Iterator<Item = Line> {
    let task = |tone, verb: &'static str, link: &'static str| {
        move |task: &String| {
            vec![
                label(tone, verb),
                text(format!("the task {} {link} {}", quoted(task), named(&report.phase))),
            ]
        }
    };
    let widened = |pattern: &String| {
        vec![
            label(Tone::Doubtful, "Widened"),
            text("the"),
            code("Files"),
            text(format!("of {} with", named(&report.phase))),
            code(pattern),
        ]
    };
    (report.dropped_tasks.iter().map(task(Tone::Bad, "Dropped", "from")))
        .chain(report.widened_files.iter().map(widened))
        .chain(report.added_tasks.iter().map(task(Tone::Doubtful, "Added", "to")))
}

fn setting(setting: &ChangedSetting) -> Line {
    let value = |value: &Option<String>| value.as_ref().map_or_else(|| text("unset"), code);
    let standing = match setting.approved {
        true => {
            label(Tone::Doubtful, format!("approved by {}", setting.who.as_deref().unwrap_or("a person")))
        }
        false => label(Tone::Bad, "not approved, so the old value applies"),
    };
    let change = &setting.change;
    vec![
        code(&change.key),
        text("from"),
        value(&change.old),
        text("to"),
        value(&change.new),
        text("·"),
        standing,
    ]
}
