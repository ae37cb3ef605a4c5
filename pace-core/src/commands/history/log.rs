//! One timeline of a project's plans, fixes and refusals, and its totals.

use std::borrow::Cow;
use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::frame::listed;
use crate::base::text::excerpt;
use crate::config::RuleId;
use crate::records::fixes::{FixRecord, UNNAMED};
use crate::records::ledger::{self, LET_GO, MAIN_AGENT, PHASE_COMPLETE, PROOF_AGENT};
use crate::records::log::{CLOSED, LogEntry, LogKind};
use crate::records::proof::Evidence;
use crate::standard::Outcome;

/// How much has happened.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "LogTotals"))]
pub struct Totals {
    /// The entries of the log.
    pub entries: usize,
    /// The times that a phase was completed.
    pub phases_done: usize,
    /// The fixes that changed something.
    pub fixes_done: usize,
    /// The runs of a check that failed.
    pub checks_failed: usize,
    /// The times that changed tests hid a failure of the old ones, and nobody went on to accept that.
    pub cheats_stopped: usize,
    /// The tool calls that were refused and the stops that were held.
    pub refusals: usize,
}

/// As much of a ledger's line as the log needs, since there may be very many.
#[derive(Deserialize)]
struct Line<'a> {
    #[serde(default)]
    tick: u64,
    ts: Timestamp,
    #[serde(default, borrow)]
    agent: Cow<'a, str>,
    by: Option<String>,
    #[serde(borrow)]
    event: Cow<'a, str>,
    #[serde(default, borrow)]
    summary: Cow<'a, str>,
    proof: Option<Run>,
}

#[derive(Deserialize)]
struct Run {
    evidence: Option<Box<Evidence>>,
}

/// The entries that the `milestones` of the plan `id` make, from `since` on.
pub fn of_plan(id: &str, milestones: &[u8], since: Timestamp) -> Vec<LogEntry> {
    let mut entries: Vec<LogEntry> = Vec::new();
    let mut lines: Vec<Line> = ledger::lines(milestones).filter(|line: &Line| line.ts >= since).collect();
    lines.sort_by_key(|line| (line.ts, line.tick));
    for line in lines {
        let run = line.proof.and_then(|proof| proof.evidence);
        let old_tests = run.as_ref().and_then(|run| run.old_tests.as_ref()).map(|old| old.outcome);
        let (kind, rule) = match (&*line.event, &run, old_tests) {
            (.., Some(Outcome::Weakened)) => (LogKind::Refused, Some(RuleId::Weakened)),
            (.., Some(Outcome::Accepted)) => (LogKind::Approved, Some(RuleId::Weakened)),
            (_, Some(run), _) if !run.passed() => (LogKind::Failed, None),
            (PHASE_COMPLETE, ..) => (LogKind::Done, None),
            ("approval", ..) => (LogKind::Approved, None),
            (LET_GO, ..) => (LogKind::LetGo, None),
            (
                ledger::PHASE_START | ledger::PHASE_BLOCKED | ledger::PHASE_SKIPPED | ledger::PHASE_PARKED,
                ..,
            ) => (LogKind::Phase, None),
            (ledger::PLAN_CREATED | ledger::PLAN_CLOSED, ..) => (LogKind::Plan, None),
            _ => continue,
        };
        // One yes approves many phases.
        let same_yes = entries
            .last_mut()
            .filter(|last| line.event == "approval" && (last.kind, last.ts) == (kind, line.ts));
        if let Some(last) = same_yes {
            if last.message.len() < 400 {
                last.message = excerpt(&format!("{}; {}", last.message, line.summary), 410);
            }
            continue;
        }
        let agent = line.by.or(Some(line.agent.into())
            .filter(|name: &String| ![MAIN_AGENT, PROOF_AGENT].contains(&name.as_str())));
        let (message, rule) = (line.summary.into(), rule.map(|rule| rule.name().into()));
        entries.push(LogEntry {
            ts: line.ts,
            session: None,
            agent,
            plan: Some(id.into()),
            kind,
            rule,
            message,
        });
    }
    entries
}

/// The entry that a fix's record makes.
pub fn of_fix(record: &FixRecord) -> LogEntry {
    let files = record.title.as_ref().map(|_| format!(" ({})", listed(&record.files))).unwrap_or_default();
    let has_failed = record.unchecked.as_deref() == Some(crate::records::fixes::CHECK_FAILED);
    let kind = if has_failed { LogKind::Failed } else { LogKind::Done };
    let message = format!("Fix: {}{files}", record.name());
    LogEntry { ts: record.ts, session: None, agent: None, plan: None, kind, rule: None, message }
}

/// The `tracked` entries and those of the `local` log in one timeline, with what both have only once.
pub fn merged(mut tracked: Vec<LogEntry>, local: Vec<LogEntry>) -> Vec<LogEntry> {
    let mark = |entry: &LogEntry| (entry.ts.as_second(), entry.kind, entry.rule.is_some());
    let mut known = HashSet::new();
    for entry in local.iter().filter(|entry| entry.kind == LogKind::LetGo || is_about_tests(entry)) {
        // The ledger does not name the rule behind a stop.
        known.insert((entry.ts.as_second(), entry.kind, entry.kind != LogKind::LetGo));
    }
    tracked.retain(|entry| !known.contains(&mark(entry)));
    let (mut fixes, plans): (Vec<_>, Vec<_>) = tracked.into_iter().partition(|entry| entry.plan.is_none());
    date_by_closing(&mut fixes, &local);
    // A ledger has whole seconds, so within one its entries come first.
    let mut all: Vec<_> = plans.into_iter().chain(local).chain(fixes).collect();
    all.sort_by_key(|entry| entry.ts.as_second());
    all
}

/// Moves each of `fixes` to the time when the `local` log has it closed, since a record only says when it began.
fn date_by_closing(fixes: &mut [LogEntry], local: &[LogEntry]) {
    /// How many other fixes may close in between.
    const MOST_OVERLAPPING: usize = 8;
    let closings: Vec<_> = local
        .iter()
        .filter(|entry| entry.kind == LogKind::Fix && entry.message.starts_with(CLOSED))
        .collect();
    for fix in fixes {
        let name = fix.message.split_once(": ").map_or("", |(_, name)| name);
        let first_file = name.strip_prefix("Change ").and_then(|files| files.split([',', ' ']).next());
        let title = first_file.map_or_else(
            || format!(": {}", name.split(" (").next().unwrap_or(name)),
            |file| format!(": {UNNAMED} ({file}"),
        );
        let later = &closings[closings.partition_point(|entry| entry.ts.as_second() < fix.ts.as_second())..];
        let own = later
            .iter()
            .take(MOST_OVERLAPPING)
            .find(|entry| entry.message.contains(&title) || entry.message.ends_with(name));
        fix.ts = own.map_or(fix.ts, |entry| entry.ts);
    }
}

fn is_about_tests(entry: &LogEntry) -> bool {
    entry.rule.as_deref() == Some(RuleId::Weakened.name())
}

impl Totals {
    /// The totals of `entries`, which are oldest first.
    pub fn of(entries: &[LogEntry]) -> Self {
        let (mut totals, mut is_disputed) = (Self { entries: entries.len(), ..Self::default() }, false);
        for entry in entries {
            match entry.kind {
                // Trying again is the same attempt, until the work ends.
                LogKind::Refused if is_about_tests(entry) => {
                    totals.cheats_stopped += usize::from(!std::mem::replace(&mut is_disputed, true))
                }
                LogKind::Approved if is_about_tests(entry) => {
                    totals.cheats_stopped -= usize::from(std::mem::take(&mut is_disputed))
                }
                LogKind::Refused | LogKind::Held => totals.refusals += 1,
                LogKind::Failed => totals.checks_failed += 1,
                LogKind::Done if entry.plan.is_some() => {
                    (totals.phases_done, is_disputed) = (totals.phases_done + 1, false)
                }
                LogKind::Done => totals.fixes_done += 1,
                LogKind::Fix if entry.message.starts_with(CLOSED) => is_disputed = false,
                _ => {}
            }
        }
        totals
    }
}
