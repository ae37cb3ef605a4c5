//! `pace log` and `pace why`.

use std::collections::HashMap;

use camino::Utf8Path;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use pace_core::base::text::{counted, quoted, slashed};
use pace_core::commands::decide;
use pace_core::commands::history::log::{self, Totals};
use pace_core::commands::history::why::{LineFacts, Subject, Trace};
use pace_core::decisions::past::LineCommit;
use pace_core::decisions::recall::Answer;
use pace_core::layouts::resolve::Plans;
use pace_core::project::location::PlanLocation;
use pace_core::project::root::ProjectRoot;
use pace_core::records::fixes::FixRecord;
use pace_core::records::ledger;
use pace_core::records::log::LogEntry;
use pace_core::{Error, Result};

use crate::git::history::Blame;
use crate::store::history::{in_fixes, in_plans};
use crate::store::local::{self, Local};
use crate::sys::files;
use crate::sys::threads::side_by_side;
use crate::txn::open_project::OpenProject;
use crate::{Project, git, tree, txn};

impl Project {
    /// The latest `count` of what has happened in all plans and fixes and in the local log, oldest first, and the totals
    /// of all of it. `since` is a date, `today`, `yesterday`, or a time ago such as `3d`.
    pub fn log(&self, count: usize, since: Option<&str>) -> Result<(Vec<LogEntry>, Totals)> {
        let since = since.map_or(Ok(Timestamp::MIN), moment)?;
        // The log is where one looks when the settings are broken.
        let opened = OpenProject::unconfigured(self.site(), false);
        let mut plans = all_plans(&opened);
        plans.reverse();
        let mut tracked =
            in_plans(&opened.project, plans, |plan, lines| log::of_plan(&plan.id, lines, since))?;
        let fix = |_: &str, text: &[u8]| {
            ledger::lines::<FixRecord>(text).next().filter(|fix| fix.ts >= since && !fix.files.is_empty())
        };
        tracked.extend(in_fixes(&opened.project.root, fix).iter().map(log::of_fix));
        let mut local = self.local_log(usize::MAX)?;
        local.retain(|entry| entry.ts >= since);
        let mut all = log::merged(tracked, local);
        let totals = Totals::of(&all);
        Ok((all.split_off(all.len().saturating_sub(count)), totals))
    }

    /// The latest refusals, holds, warnings, fixes and failures in this clone, at most `count`, oldest first.
    pub fn local_log(&self, count: usize) -> Result<Vec<LogEntry>> {
        let (site, mut names) = (self.site(), HashMap::new());
        let mut entries = Local::shared(&site)?.read_log()?;
        let mut entries = entries.split_off(entries.len().saturating_sub(count));
        for entry in &mut entries {
            entry.agent = entry
                .session
                .clone()
                .map(|id| names.entry(id).or_insert_with_key(|id| local::agent_name(&site, id)).clone());
        }
        Ok(entries)
    }

    /// The decisions that match `words` or concern them as a path; the newest for no words. For a path, or `path:line`,
    /// also the work that changed it. Gives the best ten of each, or the best `limit`.
    pub fn why(&self, words: &str, limit: Option<usize>) -> Result<Answer> {
        // Where there is local state, the index of decisions is kept in it for the next question.
        let (opened, limit) = (self.opened(local::dir(&self.site()).is_dir())?, limit.unwrap_or(10));
        let (project, root) = (&opened.project, &opened.project.root);
        let (file, line) =
            match words.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<usize>().ok()?))) {
                Some((file, line)) if !root.join(words).exists() => (file, Some(line)),
                _ => (words, None),
            };
        let found = [&self.dir, root]
            .map(|dir| files::normalize(&dir.join(file)))
            .into_iter()
            .find(|path| path.exists() && path != root);
        // A bare word that happens to name a directory is a search.
        let found = found.filter(|path| path.starts_with(root) && (file.contains('/') || !path.is_dir()));
        let asked = found.as_ref().map_or(words.into(), |path| from_root(project, path));
        txn::read(&opened, &self.caller, |txn| {
            if !decide::is_path(txn, &asked) && found.is_none() {
                return decide::why(txn, &asked, limit);
            }
            let (answer, traced) = side_by_side(
                || decide::why(txn, &asked, limit),
                || trace(&opened, &asked, found.as_deref().zip(line)),
            );
            let (subject, traces, facts) = traced?;
            Ok(Answer { past: Some(subject.past(txn, traces, facts, limit)?), ..answer? })
        })
    }
}

/// What all plans and fixes have recorded of the file `name`, and what git knows of its `line` if one is given.
fn trace(
    opened: &OpenProject,
    name: &str,
    line: Option<(&Utf8Path, usize)>,
) -> Result<(Subject, Vec<Trace>, Option<LineFacts>)> {
    let project = &opened.project;
    let (plans, blame) =
        side_by_side(|| all_plans(opened), || line.map(|(path, line)| blame(opened, path, line)).transpose());
    let blame = blame?;
    let old_name = blame.as_ref().map(|blame| from_root(project, &blame.path));
    let subject = Subject::named([name.into()].into_iter().chain(old_name));
    let mut traces = in_plans(project, plans, |plan, lines| subject.in_plan(plan, lines))?;
    traces.extend(in_fixes(&project.root, |id, text| subject.in_fix(id, text)));
    let facts =
        blame.zip(line).map(|(blame, (_, line))| line_facts(opened, blame, line, &traces)).transpose()?;
    Ok((subject, traces, facts))
}

fn all_plans(opened: &OpenProject) -> Vec<PlanLocation> {
    let plans = Plans { io: opened, project: &opened.project };
    plans.open().chain(plans.closed()).collect()
}

fn from_root(project: &ProjectRoot, path: &Utf8Path) -> String {
    slashed(project.shown(path))
}

/// The commit that last changed `line` of the file at `path`.
fn blame(opened: &OpenProject, path: &Utf8Path, line: usize) -> Result<Blame> {
    let name = from_root(&opened.project, path);
    let length = files::read_text(path)?.unwrap_or_default().content.lines().count();
    if !(1..=length).contains(&line) {
        return Err(Error::usage(
            format!("{name} has {}", counted(length, "line")),
            "Name one of them, or leave the line out.",
        ));
    }
    let outside = || Error::usage("only git knows who changed a line", "Leave the line out.");
    opened
        .checkout()
        .ok_or_else(outside)?
        .blame(path, line, |version| tree::has_id(&git::read_bytes(path), version))
}

/// What git knows of `line`, and of the records that `traces` are in.
fn line_facts(opened: &OpenProject, blame: Blame, line: usize, traces: &[Trace]) -> Result<LineFacts> {
    let is_wanted = |file: &Utf8Path| traces.iter().any(|trace| trace.may_be_in(file));
    let recorded_with = match opened.checkout().filter(|_| !traces.is_empty()) {
        Some(checkout) => checkout.added_records(blame.commit.as_deref(), &opened.project.root, is_wanted)?,
        None => Vec::new(),
    };
    let commit =
        blame.commit.map(|id| LineCommit { id, author: blame.author, at: blame.at, subject: blame.subject });
    Ok(LineFacts { line, commit, recorded_with })
}

/// The time that `words` name, by the local clock.
fn moment(words: &str) -> Result<Timestamp> {
    let (zone, lower) = (TimeZone::system(), words.trim().to_lowercase());
    let now = Timestamp::now().to_zoned_datetime(zone.clone());
    let local = match lower.as_str() {
        "today" => now.start_of_day(),
        "yesterday" => now.yesterday().and_then(|day| day.start_of_day()),
        _ if let Ok(exact) = lower.parse::<Timestamp>() => return Ok(exact),
        _ if let Ok(date) = lower.parse::<DateTime>() => date.to_zoned_datetime(zone),
        _ => lower.parse::<Span>().and_then(|span| now.checked_sub(span.abs())),
    };
    local.map(|time| time.timestamp()).map_err(|_| {
        Error::usage(
            format!("{} is no time that pace knows", quoted(words)),
            "Give a date such as 2027-01-31, today, yesterday, or a time ago such as 3d, 12h or 2w.",
        )
    })
}
