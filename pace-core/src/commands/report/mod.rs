//! `pace report`: what a reviewer needs to know of a plan, from its text and its ledger.

mod html;
mod markdown;
mod sections;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::markdown::Outline;
use crate::base::pattern::in_patterns;
use crate::base::text::quoted;
use crate::decisions::Decision;
use crate::plan::{Phase, Status, Verdict};
use crate::project::loaded_plan::{LoadedPlan, named};
use crate::project::location::Role;
use crate::project::paths::is_lock_file;
use crate::records::findings;
use crate::records::ledger::{LET_GO, Record};
use crate::records::proof::{Evidence, Proof};
use crate::txn::Txn;
use crate::verdict::{CheckState, Unmet};

/// An account of one plan.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report {
    /// The plan's id.
    pub plan: String,
    /// Its title.
    pub title: String,
    /// Its goal.
    pub goal: Option<String>,
    /// It has been closed.
    pub closed: bool,
    /// Its verdict.
    pub verdict: Verdict,
    /// What keeps that from being complete.
    pub reasons: Vec<Unmet>,
    /// Whatever was skipped, unchecked or let go unfinished.
    pub caveats: Vec<String>,
    /// Its phases.
    pub phases: Vec<PhaseReport>,
    /// The files that were changed.
    pub files: Vec<ChangedFile>,
    /// The decisions made during it.
    pub decisions: Vec<Decision>,
    /// The findings that are still open.
    pub open_findings: Vec<String>,
    /// Its events, approvals among them, oldest first.
    pub timeline: Vec<Record>,
}

/// What became of one phase.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PhaseReport {
    /// What the plan says.
    #[serde(flatten)]
    pub phase: Phase,
    /// Whether a person has agreed to it as it stands; `None` where approval is off.
    pub approved: Option<bool>,
    /// The check that applies to it.
    pub check: Option<String>,
    /// What stands behind it, once it is complete. In a closed plan, as at the last check.
    pub evidence: Option<CheckState>,
    /// The latest run of its check: for the phase itself, until it is complete.
    pub last_run: Option<Evidence>,
    /// The agents that worked on it.
    pub agents: BTreeSet<String>,
    /// When it was first started.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Time>"))]
    pub started: Option<Timestamp>,
    /// When something last happened in it.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Time>"))]
    pub latest: Option<Timestamp>,
}

/// One file that was changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChangedFile {
    /// Its path from the project's root.
    pub path: String,
    /// The ids of the phases that changed it; none if only git knows of the change.
    pub phases: Vec<String>,
    /// Whether their `Files` cover it; `None` where they name no files.
    pub in_scope: Option<bool>,
}

/// The forms that a report is written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ReportFormat {
    /// For a pull request.
    #[default]
    Markdown,
    /// One self-contained page, with a timeline.
    Html,
}

impl Report {
    /// The report on `loaded`, given the events of its ledger and the files that git says have `changed`.
    pub fn of(txn: &Txn, loaded: &LoadedPlan, timeline: Vec<Record>, changed: Vec<String>) -> Result<Self> {
        let (file, id) = (loaded.location.file(Role::Plan), &loaded.location.id);
        let judgement = txn.judging(loaded, &file).judge(&|| txn.io.fingerprint())?;
        let phases = phases(txn, loaded, &timeline)?;
        let findings = txn.read_text(&loaded.location.file(Role::Findings))?.unwrap_or_default();
        let mut decisions = crate::commands::decide::why(txn, "", usize::MAX)?.decisions;
        decisions.retain(|decision| decision.work.split(',').next() == Some(id));
        Ok(Self {
            plan: id.clone(),
            title: loaded.title().into(),
            goal: loaded.plan.goal.clone(),
            closed: loaded.is_closed(),
            verdict: judgement.verdict,
            reasons: judgement.reasons,
            caveats: caveats(txn, loaded, &phases, &timeline),
            files: files(txn, loaded, &timeline, changed),
            open_findings: findings::open(&Outline::parse(&findings.content)),
            phases,
            decisions,
            timeline,
        })
    }

    /// The report as a document.
    pub fn render(&self, format: ReportFormat) -> String {
        match format {
            ReportFormat::Markdown => markdown::render(self),
            ReportFormat::Html => html::render(self),
        }
    }
}

fn phases(txn: &Txn, loaded: &LoadedPlan, timeline: &[Record]) -> Result<Vec<PhaseReport>> {
    let policy = txn.policy();
    let tree_then = timeline.iter().rev().find_map(|record| match &record.entry.proof {
        Some(Proof::Evidence(run)) => run.tree.clone(),
        _ => None,
    });
    let tree = || tree_then.clone().filter(|_| loaded.is_closed()).map_or_else(|| txn.io.fingerprint(), Ok);
    let mut events: HashMap<_, Vec<_>> = HashMap::new();
    for record in timeline.iter().filter(|record| record.entry.proof.is_none()) {
        events.entry(record.entry.phase.as_str()).or_default().push(record);
    }
    let report = |phase: &Phase| {
        let (check, is_complete) = (policy.check_for(phase), phase.status == Status::Complete);
        let runs = check.map_or(&[][..], |check| loaded.proofs.runs(check));
        let events = events.get(phase.id.as_str()).into_iter().flatten();
        let worked: Vec<_> = events.skip_while(|record| record.entry.event != "phase_start").collect();
        Ok(PhaseReport {
            phase: phase.clone(),
            approved: policy.approval.then(|| policy.open_matters(loaded, phase).next().is_none()),
            check: check.map(Into::into),
            evidence: is_complete.then(|| CheckState::of_phase(loaded, phase, policy, &tree)).transpose()?,
            last_run: runs.iter().rfind(|(id, _)| is_complete || *id == phase.id).map(|(_, run)| run.clone()),
            agents: worked.iter().map(|record| record.entry.agent.clone()).collect(),
            started: worked.first().map(|record| record.ts),
            latest: worked.last().map(|record| record.ts),
        })
    };
    loaded.plan.phases.iter().map(report).collect()
}

fn caveats(txn: &Txn, loaded: &LoadedPlan, phases: &[PhaseReport], timeline: &[Record]) -> Vec<String> {
    let (policy, mut caveats) = (txn.policy(), Vec::new());
    match (policy.enforced, policy.approval) {
        (false, _) => {
            caveats.push("The rules are off, so the verdict rests on the plan's text alone.".into())
        }
        (true, false) => caveats.push("Approval is off.".into()),
        (true, true) => {}
    }
    for PhaseReport { phase, evidence, .. } in phases {
        let excuse = loaded.proofs.unchecked(&loaded.hashes(phase).scope);
        let (what, why) = match (phase.status, evidence) {
            (Status::Skipped, _) => ("Skipped", phase.note.as_deref()),
            (_, Some(CheckState::Unchecked)) => ("Did not check", excuse.or(Some("it has no check"))),
            (_, Some(CheckState::NotRun | CheckState::Stale | CheckState::Failed)) if excuse.is_some() => {
                ("Did not check", excuse)
            }
            _ => continue,
        };
        caveats.push(format!(
            "{what} {}{}",
            named(phase),
            why.map(|why| format!(": {why}")).unwrap_or_default()
        ));
    }
    if phases.is_empty() && policy.check.is_none() {
        caveats.push("The plan has no check.".into());
    }
    let skipped = loaded.plan.all_tasks().filter(|task| task.status == Status::Skipped);
    caveats.extend(skipped.map(|task| format!("Skipped task {} {}", task.id, quoted(&task.text))));
    let let_go =
        timeline.iter().filter(|record| [LET_GO, "phase_parked"].contains(&record.entry.event.as_str()));
    caveats.extend(let_go.map(|record| format!("{} ({})", record.entry.summary, sections::time(record.ts))));
    caveats
}

fn files(txn: &Txn, loaded: &LoadedPlan, timeline: &[Record], changed: Vec<String>) -> Vec<ChangedFile> {
    let mut by_path: BTreeMap<_, BTreeSet<&str>> =
        changed.into_iter().map(|path| (path, BTreeSet::new())).collect();
    // An approval lists the files that may change, not those that did.
    let recorded = timeline.iter().map(|record| &record.entry).filter(|entry| entry.proof.is_none());
    let under_way = txn.shared.claims.iter().filter(|claim| claim.plan == loaded.location.id);
    let changes = (recorded.map(|entry| (&entry.phase, entry.files.clone())))
        .chain(under_way.map(|claim| (&claim.phase, claim.spend.names())));
    for (phase, paths) in changes {
        for path in paths {
            by_path.entry(path).or_default().extend(Some(phase.as_str()).filter(|id| !id.is_empty()));
        }
    }
    let file = |(path, ids): (String, BTreeSet<&str>)| {
        let phases =
            loaded.plan.phases.iter().filter(|phase| ids.is_empty() || ids.contains(phase.id.as_str()));
        let (bound, free): (Vec<_>, Vec<_>) = phases.partition(|phase| !phase.files.is_empty());
        let covers = |phase: &&Phase| in_patterns(&phase.files, path.as_str().into());
        let in_scope = match ids.is_empty() {
            _ if bound.is_empty() || is_lock_file(path.as_str().into()) => None,
            false => Some(bound.iter().all(covers)),
            // Any phase may have made the change, and one that names no files may write anywhere.
            true => Some(bound.iter().any(covers)).filter(|&covered| covered || free.is_empty()),
        };
        ChangedFile { phases: ids.into_iter().map(Into::into).collect(), in_scope, path }
    };
    by_path.into_iter().map(file).collect()
}
