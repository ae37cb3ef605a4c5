//! What became of each phase of a plan.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;

use crate::Result;
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::LoadedPlan;
use crate::records::ledger::{PHASE_COMPLETE, PHASE_START, Record};
use crate::records::proof::Evidence;
use crate::txn::Txn;
use crate::verdict::branch::Account;
use crate::verdict::{CheckState, Fingerprint};

/// What became of one phase.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PhaseReport {
    /// What the plan says.
    #[serde(flatten)]
    pub phase: Phase,
    /// The plan's id.
    pub plan: String,
    /// It is part of the branch's work. In a report on one plan, every phase is.
    pub on_branch: bool,
    /// Whether a person has agreed to it as it stands; `None` where approval is off.
    pub approved: Option<bool>,
    /// The check that applies to it.
    pub check: Option<String>,
    /// What stands behind it, once it is complete. In a report on a closed plan, as at the last check.
    pub evidence: Option<CheckState>,
    /// The latest run of its check: for the phase itself, until it is complete.
    pub last_run: Option<Evidence>,
    /// What became of its change.
    pub change: PhaseChange,
    /// The tasks that it has gained since it was approved.
    pub added_tasks: Vec<String>,
    /// The tasks that were approved, and are gone.
    pub dropped_tasks: Vec<String>,
    /// The patterns that its `Files` have gained since it was approved. `**` if the line is gone.
    pub widened_files: Vec<String>,
    /// The agents that worked on it.
    pub agents: BTreeSet<String>,
    /// When it was first started.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Time>"))]
    pub started: Option<Timestamp>,
    /// When something last happened in it.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Time>"))]
    pub latest: Option<Timestamp>,
}

/// What became of a phase's change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PhaseChange {
    /// The report's files have it.
    Present,
    /// It changed files, and none of them differs any more.
    Reverted,
    /// pace completed it with no file changed.
    Nothing,
    /// No change is recorded: it is not finished, or was ticked off by hand.
    Unknown,
}

/// One plan, with what is known of the work on it.
pub(super) struct Source<'a> {
    pub loaded: &'a LoadedPlan,
    pub events: &'a [Record],
    /// By phase, the files that it changed.
    pub recorded: &'a BTreeMap<String, BTreeSet<String>>,
    /// The tree that its evidence is held against.
    pub tree: Fingerprint<'a>,
    /// Whether the phase with this id is part of the work.
    pub has: &'a dyn Fn(&str) -> bool,
}

impl Source<'_> {
    pub fn phases(&self, txn: &Txn, account: &Account) -> Result<Vec<PhaseReport>> {
        let (loaded, policy, plan) = (self.loaded, txn.policy(), &self.loaded.location.id);
        let mut events: HashMap<_, Vec<_>> = HashMap::new();
        for record in self.events.iter().filter(|record| record.entry.proof.is_none()) {
            events.entry(record.entry.phase.as_str()).or_default().push(record);
        }
        let work = account.files.iter().flat_map(|file| &file.work);
        let present: HashSet<_> =
            work.filter(|work| work.plan.as_ref() == Some(plan)).map(|work| &work.id).collect();
        let report = |phase: &Phase| {
            let (checks, on_branch) = (policy.checks_for(loaded, phase), (self.has)(&phase.id));
            let is_complete = phase.status == Status::Complete;
            let runs = checks.first().map_or(&[][..], |check| loaded.proofs.runs(check));
            let events = events.get(phase.id.as_str()).map_or(&[][..], Vec::as_slice);
            let is_begun =
                |record: &&&Record| [PHASE_START, PHASE_COMPLETE].contains(&record.entry.event.as_str());
            let worked: Vec<_> = events.iter().skip_while(|record| !is_begun(record)).collect();
            let change = match self.recorded.get(&phase.id) {
                _ if present.contains(&phase.id) => PhaseChange::Present,
                Some(files) if !files.is_empty() => PhaseChange::Reverted,
                _ if events.iter().any(|record| record.entry.event == PHASE_COMPLETE) => PhaseChange::Nothing,
                _ => PhaseChange::Unknown,
            };
            let (added_tasks, dropped_tasks) = loaded.tasks_since_approval(phase);
            let agreed = loaded.approved_files(phase);
            let widened_files = match (agreed, &phase.files[..]) {
                ([], _) => Vec::new(),
                (_, []) => vec!["**".into()],
                (_, now) => now
                    .iter()
                    .filter(|pattern| !crate::base::pattern::in_patterns(agreed, pattern.as_str().into()))
                    .cloned()
                    .collect(),
            };
            Ok(PhaseReport {
                phase: phase.clone(),
                plan: plan.clone(),
                on_branch,
                approved: policy.approval.then(|| policy.open_matters(loaded, phase).next().is_none()),
                check: (!checks.is_empty()).then(|| checks.join(" && ")),
                evidence: (is_complete && on_branch)
                    .then(|| CheckState::of_phase(loaded, phase, policy, self.tree))
                    .transpose()?,
                last_run: runs
                    .iter()
                    .rfind(|(id, _)| is_complete || *id == phase.id)
                    .map(|(_, run)| run.clone()),
                change,
                added_tasks,
                dropped_tasks,
                widened_files,
                agents: worked.iter().map(|record| record.agent().into()).collect(),
                started: worked.first().map(|record| record.ts),
                latest: worked.last().map(|record| record.ts),
            })
        };
        loaded.plan.phases.iter().map(report).collect()
    }
}
