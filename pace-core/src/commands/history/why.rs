//! Which work changed a file, or one line of it.

use std::collections::BTreeMap;

use camino::Utf8Path;
use jiff::Timestamp;

use crate::decisions::past::{LineCommit, Past, PastWork};
use crate::decisions::recall::Lookup;
use crate::project::location::PlanLocation;
use crate::records::fixes::FixRecord;
use crate::records::ledger::{self, PHASE_START, PROOF_AGENT, Record};
use crate::records::proof::{ApprovalKind, Proof};
use crate::txn::Txn;
use crate::{Result, layouts};

/// A file or directory, by each of the names that it has had.
pub struct Subject {
    names: Vec<String>,
}

/// One record of a change to the subject.
pub struct Trace {
    /// The plan; `None` for a fix.
    location: Option<PlanLocation>,
    /// The id of the phase or fix.
    id: String,
    /// A fix's title.
    title: String,
    began: Timestamp,
    /// When a phase's files were recorded. A fix's record does not say when it ended.
    ended: Option<Timestamp>,
    /// The line that says so; empty for work that is under way.
    line: Vec<u8>,
}

/// What git knows of one line.
pub struct LineFacts {
    /// Its number.
    pub line: usize,
    /// The commit that last changed it; `None` if it is not committed.
    pub commit: Option<LineCommit>,
    /// The lines which that commit added to pace's records, or else which are not committed.
    pub recorded_with: Vec<u8>,
}

impl Subject {
    /// The file or directory that has had these paths from the project's root.
    pub fn named(names: impl IntoIterator<Item = String>) -> Self {
        let mut names: Vec<_> = names.into_iter().map(|name| name.trim_end_matches('/').to_owned()).collect();
        names.dedup();
        Self { names }
    }

    fn is_among(&self, files: &[String]) -> bool {
        let is_it = |file: &String, name: &String| {
            file.strip_prefix(name.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        files.iter().any(|file| self.names.iter().any(|name| is_it(file, name)))
    }

    /// The lines of `records` that may name it, found without parsing them.
    fn lines_in<'a>(&self, records: &'a [u8]) -> Vec<&'a [u8]> {
        let opening = |name: &String| serde_json::json!(name).to_string().trim_end_matches('"').to_owned();
        // Another program may have written the name with escapes.
        let escape = self.names.iter().any(|name| !name.is_ascii()).then(|| "\\u".to_owned());
        let needles: Vec<_> = self.names.iter().map(opening).chain(escape).collect();
        let names_it = |text: &[u8]| {
            needles.iter().any(|needle| memchr::memmem::find(text, needle.as_bytes()).is_some())
        };
        if names_it(records) {
            records.split(|&byte| byte == b'\n').filter(|line| names_it(line)).collect()
        } else {
            Vec::new()
        }
    }

    /// Its traces in the `milestones` of the plan at `location`.
    pub fn in_plan(&self, location: &PlanLocation, milestones: &[u8]) -> Vec<Trace> {
        let lines = self.lines_in(milestones);
        let starts: Vec<Record> =
            if lines.is_empty() { Vec::new() } else { ledger::lines_with(milestones, PHASE_START).collect() };
        let trace = |line: &[u8]| {
            let Record { ts, entry, .. } = ledger::lines(line).next()?;
            let began =
                starts.iter().find(|start| start.entry.phase == entry.phase).map_or(ts, |start| start.ts);
            (entry.proof.is_none() && !entry.phase.is_empty() && self.is_among(&entry.files)).then(|| Trace {
                location: Some(location.clone()),
                id: entry.phase,
                title: String::new(),
                began,
                ended: Some(ts),
                line: line.trim_ascii().into(),
            })
        };
        lines.into_iter().filter_map(trace).collect()
    }

    /// Its trace in `text`, the record of the fix `id`.
    pub fn in_fix(&self, id: &str, text: &[u8]) -> Option<Trace> {
        let line = *self.lines_in(text).first()?;
        let record = ledger::lines::<FixRecord>(line).next().filter(|record| self.is_among(&record.files))?;
        Some(Trace {
            location: None,
            id: id.into(),
            title: record.name(),
            began: record.ts,
            ended: None,
            line: line.trim_ascii().into(),
        })
    }

    /// Its past, from all of its `traces`: the latest `limit` pieces of work.
    pub fn past(
        &self,
        txn: &Txn,
        mut traces: Vec<Trace>,
        line: Option<LineFacts>,
        limit: usize,
    ) -> Result<Past> {
        for claim in txn.shared.claims.iter().filter(|claim| {
            claim.worktree.as_deref() == txn.worktree() && self.is_among(&claim.spend.names())
        }) {
            let (id, began) = (claim.phase.clone(), claim.lease.renewed);
            let location = txn.plans().named(&claim.plan).ok();
            traces.extend(location.map(|location| Trace {
                location: Some(location),
                id,
                title: String::new(),
                began,
                ended: Some(txn.now),
                line: Vec::new(),
            }));
        }
        traces.sort_by_key(|trace| std::cmp::Reverse(trace.ended.unwrap_or(trace.began)));
        if let Some(facts) = &line {
            traces = facts.behind(traces);
        }
        let mut seen = std::collections::HashSet::new();
        traces.retain(|trace| {
            seen.insert((trace.location.as_ref().map(|location| location.id.clone()), trace.id.clone()))
        });
        let left_out = traces.split_off(limit.min(traces.len())).len();
        let mut approvals = BTreeMap::new();
        let work = traces.into_iter().map(|trace| trace.told(txn, &mut approvals)).collect::<Result<_>>()?;
        let (line, commit) = line.map_or((None, None), |facts| (Some(facts.line), facts.commit));
        Ok(Past { line, commit, work, left_out })
    }
}

impl LineFacts {
    /// Those of `traces` that can be behind the line: the ones recorded together with it, or else the work that was under
    /// way when it was committed.
    fn behind(&self, traces: Vec<Trace>) -> Vec<Trace> {
        let recorded: std::collections::HashSet<_> =
            self.recorded_with.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).collect();
        let is_with_it = |trace: &Trace| {
            if trace.line.is_empty() { self.commit.is_none() } else { recorded.contains(&trace.line[..]) }
        };
        let (with_it, others): (Vec<_>, Vec<_>) = traces.into_iter().partition(is_with_it);
        let Some(commit) = self.commit.as_ref().filter(|_| with_it.is_empty()) else { return with_it };
        let was_under_way =
            |trace: &Trace| trace.ended.is_some_and(|ended| (trace.began..=ended).contains(&commit.at));
        others.into_iter().filter(was_under_way).collect()
    }
}

type Approvals = BTreeMap<String, (crate::project::loaded_plan::LoadedPlan, Vec<Record>)>;

impl Trace {
    /// Whether `file` may be the record that it is in, or was before its plan was closed.
    pub fn may_be_in(&self, file: &Utf8Path) -> bool {
        match &self.location {
            Some(location) => file.with_file_name("").file_name() == location.dir.file_name(),
            None => file.file_stem() == Some(&self.id),
        }
    }

    /// `plans` keeps each plan that has been read, with its approvals.
    fn told(self, txn: &Txn, plans: &mut Approvals) -> Result<PastWork> {
        let (at, during) = (self.ended.unwrap_or(self.began), |work: &str| {
            txn.io.decisions(Lookup::During(work), 10).map(|found| found.decisions)
        });
        let Some(location) = self.location else {
            return Ok(PastWork {
                decisions: during(&format!("fix: {}", self.title))?,
                id: self.id,
                title: self.title,
                at,
                ..PastWork::default()
            });
        };
        if !plans.contains_key(&location.id) {
            let proofs = txn.io.read(&location.ledger(PROOF_AGENT))?.unwrap_or_default();
            let approvals = ledger::lines_with(&proofs, "\"approval\"").collect();
            plans.insert(location.id.clone(), (layouts::load(txn.io, location.clone())?, approvals));
        }
        let (loaded, approvals) = &plans[&location.id];
        let approval = approvals.iter().rev().find_map(|record| match &record.entry.proof {
            Some(Proof::Approval(given))
                if given.matter == ApprovalKind::Scope && record.entry.phase == self.id =>
            {
                Some((record.ts, given))
            }
            _ => None,
        });
        let title =
            loaded.plan.phase(&self.id).map(|phase| &phase.title).or(approval.map(|(_, given)| &given.title));
        Ok(PastWork {
            title: title.cloned().unwrap_or_default(),
            plan_title: Some(loaded.title().into()),
            goal: loaded.plan.goal.clone(),
            approval: approval.map(|(at, given)| format!("{}, on {}", given.giver(), txn.io.date(at))),
            decisions: [during(&format!("{}, phase {}", location.id, self.id))?, during(&location.id)?]
                .concat(),
            plan: Some(location.id),
            id: self.id,
            at,
        })
    }
}
