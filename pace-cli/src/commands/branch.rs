//! The verdict on a branch in words and as annotations, and a person's yes to what it changed.

use std::collections::BTreeMap;
use std::io::Write;

use camino::Utf8Path;
use pace_core::base::frame::first_of;
use pace_core::base::text::{counted, excerpt, one_line, quoted};
use pace_core::commands::report::{Report, ReportFormat};
use pace_core::plan::Verdict;
use pace_core::project::caller::Actor;
use pace_core::verdict::Judgement;
use pace_core::verdict::branch::{Account, ChangedFile, ChangedSetting, Consent};
use pace_core::{Error, Result};
use pace_runtime::Project;

use super::verdict::{Annotation, annotations, unchecked};
use crate::output::{BAD, BUSY, Exit, GOOD, Out, paint, remark};
use crate::watch::Console;

/// How many of a list are shown.
const MOST: usize = 20;

/// The last line: the verdict, and what it rests on.
fn conclusion(judgement: &Judgement, account: &Account) -> String {
    let count = format!("{}/{}", judgement.complete, judgement.total);
    if judgement.verdict != Verdict::Complete {
        let reasons = counted(judgement.reasons.len(), "reason");
        return paint(
            BAD,
            match judgement.complete < judgement.total {
                true => format!(
                    "Task in progress ({count} phases complete): the branch fails, for {reasons} above"
                ),
                false => format!("The branch fails, for {reasons} above"),
            },
        );
    }
    let (checks, unplanned) = (account.checks.len(), account.unplanned().count());
    let ran =
        if checks == 0 { "no check was run".into() } else { format!("{} passed", counted(checks, "check")) };
    let unplanned =
        if unplanned == 0 { String::new() } else { format!("; {}", counted(unplanned, "unplanned file")) };
    match (judgement.total, checks) {
        (0, 0) => paint(BUSY, format!("Nothing was judged: the branch has no phase, and {ran}{unplanned}")),
        (0, _) => paint(GOOD, format!("The branch passes: it has no phase, and {ran}{unplanned}")),
        _ => paint(GOOD, format!("ALL PHASES COMPLETE ({count}): the branch passes; {ran}{unplanned}")),
    }
}

fn paths<'a>(files: impl IntoIterator<Item = &'a ChangedFile>) -> String {
    first_of(files.into_iter().map(|file| file.path.clone()), MOST, "files").join(", ")
}

/// A line for each piece of work, with its files.
fn ownership(judgement: &Judgement, account: &Account) -> Vec<String> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in &account.files {
        file.work.iter().for_each(|work| files.entry(work).or_default().push(file));
    }
    let titles = judgement.phases.iter().map(|phase| ((Some(&phase.plan), &phase.id), &phase.title));
    let titles: BTreeMap<_, _> =
        titles.chain(account.fixes.iter().map(|fix| ((None, &fix.id), &fix.title))).collect();
    let lines = files.into_iter().map(|(work, files)| {
        let title = titles
            .get(&(work.plan.as_ref(), &work.id))
            .map(|title| format!(" {}", quoted(title)))
            .unwrap_or_default();
        let name = work
            .plan
            .as_ref()
            .map_or(format!("fix{title}"), |plan| format!("phase {}{title} of {plan}", work.id));
        format!("{name}: {}", paths(files))
    });
    let lines: Vec<_> = lines.collect();
    let more =
        (lines.len() > MOST).then(|| format!("({} more fixes and phases left out)", lines.len() - MOST));
    lines.into_iter().take(MOST).chain(more).collect()
}

fn setting(setting: &ChangedSetting, account: &Account) -> String {
    let base = pace_core::base::text::shell_word(account.base.as_deref().unwrap_or_default());
    match setting.approved {
        true => {
            format!("{} changed the setting {}", setting.who.as_deref().unwrap_or("a person"), setting.change)
        }
        false => format!(
            "the branch changes the setting {}, and is judged by the old one until a person runs `pace approve --since {base}`",
            setting.change
        ),
    }
}

/// What a reviewer should know, though it fails nothing.
fn warnings(judgement: &Judgement, account: &Account) -> Vec<Annotation> {
    let note = |file: Option<&String>, line, message| Annotation {
        level: "warning",
        file: file.map(Into::into),
        line,
        message,
    };
    let mut notes = Vec::new();
    for tests in account.changed_tests.iter().filter(|tests| tests.consent != Consent::Missing) {
        let file = tests.change.files.iter().find(|file| !file.is_new).or(tests.change.files.first());
        let failing = first_of(tests.change.failing.iter().cloned(), 5, "tests").join(", ");
        let failing = if failing.is_empty() { failing } else { format!(" ({failing})") };
        let message =
            format!("the tests changed so that old ones fail{failing}; {}", excerpt(&tests.standing(), 600));
        notes.push(note(
            file.map(|file| &file.path),
            file.and_then(|file| file.hunks.first()).map(|hunk| hunk.line),
            message,
        ));
    }
    notes.extend(account.settings.iter().map(|one| note(Some(&one.file), None, setting(one, account))));
    for (name, files) in [
        ("unplanned", paths(account.unplanned())),
        ("outside the approved Files", paths(account.outside_scope())),
    ] {
        notes.extend((!files.is_empty()).then(|| note(None, None, format!("{name}: {files}"))));
    }
    let excused = account.fixes.iter().filter(|fix| fix.unchecked.is_some());
    let rest =
        unchecked(judgement).chain(excused.map(|fix| format!("the fix {} is unchecked", quoted(&fix.title))));
    notes.extend(rest.chain(account.problems.iter().cloned()).map(|message| note(None, None, message)));
    notes
}

pub fn text(judgement: &Judgement, account: &Account) -> String {
    let warnings = warnings(judgement, account).into_iter().map(|note| paint(BUSY, one_line(&note.message)));
    let reasons = judgement.reasons.iter().take(5 * MOST).map(ToString::to_string);
    let more = judgement
        .reasons
        .len()
        .checked_sub(5 * MOST + 1)
        .map(|rest| format!("({} more reasons left out)", rest + 1));
    let owned = ownership(judgement, account).into_iter().map(|line| one_line(&line));
    let details: String =
        owned.chain(warnings).chain(reasons).chain(more).map(|line| format!("  {line}\n")).collect();
    details + &conclusion(judgement, account)
}

/// `prefix` leads from the repository to the project.
pub fn github(judgement: &Judgement, account: &Account, prefix: &Utf8Path) -> String {
    let errors = judgement.reasons.iter().map(Annotation::error);
    annotations(warnings(judgement, account).into_iter().chain(errors), prefix)
        + &conclusion(judgement, account)
}

/// The file of this GitHub job's summary, if pace runs in one.
pub fn job_summary() -> Option<std::ffi::OsString> {
    std::env::var_os("GITHUB_STEP_SUMMARY").filter(|file| !file.is_empty())
}

/// Adds `report` to the job's summary. The verdict does not depend on that, so a failure is only told.
pub fn summarise(report: &Report) {
    let Some(path) = job_summary() else { return };
    let file = std::fs::File::options().append(true).create(true).open(path);
    if let Err(cause) = file.and_then(|mut file| writeln!(file, "{}", report.render(ReportFormat::Markdown)))
    {
        remark(&format!("{} cannot write the job's summary: {cause}", paint(BUSY, "warning:")));
    }
}

/// `pace approve --since`. With `yes`, the person is not asked.
pub fn approve(project: &Project, since: &str, reason: Option<&str>, yes: bool, out: Out) -> Result<Exit> {
    if project.actor() != Actor::Person {
        let cause = "only a person can approve a branch's settings and tests";
        return Err(Error::refused(cause, "Ask the user to run this command in their own terminal."));
    }
    let request = project.pending_on_branch(since, &mut Console::new(project))?;
    let lines = request.lines();
    if lines.is_empty() {
        return Ok(out.show(&request, |_| "No setting or test on this branch waits for approval.".into()));
    }
    remark(&lines.join("\n"));
    match yes || pace_core::verdict::approval::Assent::of(&super::approve::answer()?).is_some() {
        true => Ok(out.receipt(&project.approve_branch(&request, reason)?)),
        false => Err(Error::refused("nothing was approved", "Undo those changes, or run the command again.")),
    }
}
