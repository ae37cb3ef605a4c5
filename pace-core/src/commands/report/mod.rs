//! `pace report`: what a reviewer needs to know of a branch, or of one plan.

mod concerns;
mod document;
mod html;
mod markdown;
mod phases;
mod sections;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::phases::{PhaseChange, PhaseReport};
use super::branch::{Branch, BranchWork, Changed, changed_files, recorded_files};
use crate::Result;
use crate::base::markdown::Outline;
use crate::base::text::quoted;
use crate::decisions::{self, Decision};
use crate::kinds::FileKind;
use crate::plan::{Status, Verdict};
use crate::project::loaded_plan::{LoadedPlan, named};
use crate::project::location::Role;
use crate::records::findings;
use crate::records::ledger::{self, LET_GO, PROOF_AGENT, Record};
use crate::records::proof::Proof;
use crate::standard::Difference;
use crate::txn::Txn;
use crate::verdict::branch::{Account, WorkId};
use crate::verdict::{CheckState, Judgement, Unmet};

/// How many changed test files are searched for new skips.
const MOST_SEARCHED: usize = 1000;

/// An account of a branch, or of one plan.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report {
    /// The id of its first plan; empty if it has none.
    pub plan: String,
    /// That plan's title.
    pub title: String,
    /// That plan's goal.
    pub goal: Option<String>,
    /// That plan has been closed.
    pub closed: bool,
    /// The verdict.
    pub verdict: Verdict,
    /// What keeps that from being complete.
    pub reasons: Vec<Unmet>,
    /// Whatever was skipped, unchecked, given up, reverted or let go unfinished.
    pub caveats: Vec<String>,
    /// The plans.
    pub plans: Vec<PlanReport>,
    /// Their phases.
    pub phases: Vec<PhaseReport>,
    /// The files, fixes, settings and tests.
    #[serde(flatten)]
    pub account: Account,
    /// The decisions made during the work.
    pub decisions: Vec<Decision>,
    /// The findings that are still open.
    pub open_findings: Vec<String>,
    /// The events, approvals among them, oldest first.
    pub timeline: Vec<Record>,
}

/// One plan in a report.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PlanReport {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Its goal.
    pub goal: Option<String>,
    /// It has been closed.
    pub closed: bool,
    /// It was closed unfinished.
    pub abandoned: bool,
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
    /// Markdown that is safe to print in the log of a GitHub job.
    Github,
}

impl Report {
    /// The report on `loaded` alone, given the events of its ledger.
    pub fn of_plan(txn: &Txn, loaded: &LoadedPlan, timeline: Vec<Record>) -> Result<Self> {
        let (file, id) = (loaded.location.file(Role::Plan), &loaded.location.id);
        let (recorded, kinds) = (recorded_files(txn, loaded, &timeline), txn.classifier());
        let mut changed = BTreeMap::new();
        for (phase, path) in
            recorded.iter().flat_map(|(phase, files)| files.iter().map(move |path| (phase, path)))
        {
            let unowned = || Changed { kind: kinds.kind(path.as_str().into()), work: Vec::new() };
            changed
                .entry(path.clone())
                .or_insert_with(unowned)
                .work
                .push(WorkId { plan: Some(id.clone()), id: phase.clone() });
        }
        let account = Account { files: changed_files(changed, &[loaded]), ..Account::default() };
        let judgement = txn.judging(loaded, &file).judge(&|| txn.io.fingerprint())?;
        let mut report = Self::new(txn, Judgement { branch: Some(account), ..judgement });
        // A closed plan is shown as at its last check.
        let tree_then = timeline.iter().rev().find_map(|record| match &record.entry.proof {
            Some(Proof::Evidence(run)) if loaded.is_closed() => run.tree.clone(),
            _ => None,
        });
        let tree = || tree_then.clone().map_or_else(|| txn.io.fingerprint(), Ok);
        let source =
            phases::Source { loaded, events: &timeline, recorded: &recorded, tree: &tree, has: &|_| true };
        report.add_plan(txn, &source)?;
        report.decisions = super::decide::why(txn, "", usize::MAX)?.decisions;
        report.decisions.retain(|decision| decision.work.split(',').next() == Some(id));
        Ok(Self { timeline, ..report })
    }

    /// The report on the `work` of `branch`, whose verdict is `judgement`.
    pub fn of_branch(txn: &Txn, branch: &Branch, work: &BranchWork, judgement: Judgement) -> Result<Self> {
        let mut report = Self::new(txn, judgement);
        for plan in &work.plans {
            let (loaded, has) = (&plan.case.loaded, |id: &str| plan.has(id));
            let tree = || txn.io.fingerprint();
            report.add_plan(
                txn,
                &phases::Source {
                    loaded,
                    events: &plan.events,
                    recorded: &plan.files,
                    tree: &tree,
                    has: &has,
                },
            )?;
            // A phase may have been approved before the branch began.
            let proofs = txn.io.read(&loaded.location.ledger(PROOF_AGENT))?.unwrap_or_default();
            let first = plan.events.iter().find(|record| record.entry.agent == PROOF_AGENT);
            let earlier = ledger::lines::<Record>(&proofs).take_while(|record| Some(record) != first);
            let is_approval = |record: &Record| {
                matches!(record.entry.proof, Some(Proof::Approval(_))) && has(&record.entry.phase)
            };
            report.timeline.extend(earlier.filter(is_approval).chain(plan.events.iter().cloned()));
            let source = loaded.location.file(Role::Plan);
            let before = decisions::rows("", &branch.text_at_base(&source)?);
            let rows = decisions::rows(txn.project.shown(&source).as_str(), &loaded.text.content);
            report.decisions.extend(
                rows.into_iter().filter(|row| before.iter().all(|old| old.statement != row.statement)),
            );
        }
        report.timeline.sort_by_key(|record| record.ts);
        let tests = report.account.files.iter().filter(|file| file.kind == FileKind::Test);
        let tests: Vec<_> = tests.map(|file| txn.project.root.join(&file.path)).take(MOST_SEARCHED).collect();
        for (path, old) in tests.iter().zip(branch.earlier.files(&tests)?) {
            let new = txn.io.read(path).unwrap_or_default();
            let file = Difference { path: txn.project.shown(path).into(), old, new };
            report.caveats.extend(
                file.gains_marker().then(|| format!("{} has a new marker that may skip tests", file.path)),
            );
        }
        for fix in &report.account.fixes {
            let name = quoted(&fix.title);
            report
                .caveats
                .extend(fix.unchecked.as_ref().map(|why| format!("Did not check the fix {name}: {why}")));
            report.caveats.extend(
                fix.reverted
                    .then(|| format!("The fix {name} was reverted: its change is gone from the diff")),
            );
        }
        for file in branch.changed_in(&txn.project.root.join(decisions::DIR)) {
            let text = txn
                .io
                .read_text(file)
                .ok()
                .flatten()
                .filter(|_| file.file_name().is_some_and(decisions::is_file_name));
            report.decisions.extend(
                text.and_then(|text| Decision::parse(txn.project.shown(file).as_str(), &text.content).ok()),
            );
        }
        Ok(report)
    }

    fn new(txn: &Txn, judgement: Judgement) -> Self {
        let caveat = match (txn.policy().enforced, txn.policy().approval) {
            (false, _) => Some("The rules are off, so the verdict rests on the text of the plans alone."),
            (true, false) => Some("Approval is off."),
            (true, true) => None,
        };
        let (plan, title, goal, closed, plans, phases, decisions, open_findings, timeline) =
            Default::default();
        Self {
            verdict: judgement.verdict,
            reasons: judgement.reasons,
            caveats: caveat.into_iter().map(Into::into).collect(),
            account: judgement.branch.unwrap_or_default(),
            plan,
            title,
            goal,
            closed,
            plans,
            phases,
            decisions,
            open_findings,
            timeline,
        }
    }

    fn add_plan(&mut self, txn: &Txn, source: &phases::Source) -> Result<()> {
        let loaded = source.loaded;
        let closing = loaded.proofs.closing.as_ref().filter(|_| loaded.is_closed());
        let plan = PlanReport {
            id: loaded.location.id.clone(),
            title: loaded.title().into(),
            goal: loaded.plan.goal.clone(),
            closed: loaded.is_closed(),
            abandoned: closing.is_some_and(|closing| closing.verdict != Verdict::Complete),
        };
        if self.plans.is_empty() {
            PlanReport { id: self.plan, title: self.title, goal: self.goal, closed: self.closed, .. } =
                plan.clone();
        }
        let phases = source.phases(txn, &self.account)?;
        self.caveats.extend(
            plan.abandoned.then(|| format!("The plan {} was given up unfinished", quoted(&plan.title))),
        );
        self.caveats.extend(caveats(txn, source, &phases));
        self.open_findings.extend(findings::open(&Outline::parse(&txn.findings_of(loaded)?.content)));
        self.phases.extend(phases);
        self.plans.push(plan);
        Ok(())
    }

    /// The same, of a project that lies at `prefix` within another. That ends in `/`, or is empty.
    pub fn nested(mut self, prefix: &str) -> Self {
        let ids = self
            .plans
            .iter_mut()
            .map(|plan| &mut plan.id)
            .chain(self.phases.iter_mut().map(|phase| &mut phase.plan));
        ids.for_each(|id| id.insert_str(0, prefix));
        self.reasons.iter_mut().for_each(|reason| reason.nest(prefix));
        self.account.nest(prefix);
        self
    }

    /// The report on two projects together.
    pub fn and(mut self, mut other: Self) -> Self {
        if self.plans.is_empty() {
            (self.plan, self.title, self.goal, self.closed) =
                (other.plan, other.title, other.goal, other.closed);
        }
        self.verdict = if self.verdict == other.verdict { self.verdict } else { Verdict::Incomplete };
        other.caveats.retain(|caveat| !self.caveats.contains(caveat));
        self.reasons.extend(other.reasons);
        self.caveats.extend(other.caveats);
        self.plans.extend(other.plans);
        self.phases.extend(other.phases);
        self.decisions.extend(other.decisions);
        self.open_findings.extend(other.open_findings);
        self.timeline.extend(other.timeline);
        self.timeline.sort_by_key(|record| record.ts);
        Self { account: self.account.and(other.account), ..self }
    }

    /// Whether it is on a branch that has done nothing.
    pub fn is_empty(&self) -> bool {
        let Account { files, planning_files, fixes, settings, .. } = &self.account;
        self.plans.is_empty()
            && self.reasons.is_empty()
            && files.is_empty()
            && planning_files.is_empty()
            && fixes.is_empty()
            && settings.is_empty()
    }

    /// The report as a document.
    pub fn render(&self, format: ReportFormat) -> String {
        match format {
            ReportFormat::Markdown => markdown::render(self),
            ReportFormat::Html => html::render(self),
            // GitHub's runner takes this for the start of a command, anywhere in a line.
            ReportFormat::Github => markdown::render(self).replace("##[", "##\u{200b}["),
        }
    }
}

fn caveats(txn: &Txn, source: &phases::Source, phases: &[PhaseReport]) -> Vec<String> {
    let (loaded, mut caveats) = (source.loaded, Vec::new());
    for PhaseReport { phase, evidence, change, .. } in phases.iter().filter(|phase| phase.on_branch) {
        let excuse = loaded.proofs.unchecked(&loaded.hashes(phase).scope);
        let left_out = match (phase.status, evidence) {
            (Status::Skipped, _) => Some(("Skipped", phase.note.as_deref())),
            (_, Some(CheckState::Unchecked)) => Some(("Did not check", excuse.or(Some("it has no check")))),
            (_, Some(CheckState::NotRun | CheckState::Stale | CheckState::Failed)) => {
                excuse.map(|why| ("Did not check", Some(why)))
            }
            _ => None,
        };
        let because = |why: Option<&str>| why.map(|why| format!(": {why}")).unwrap_or_default();
        caveats.extend(left_out.map(|(what, why)| format!("{what} {}{}", named(phase), because(why))));
        caveats.extend(match change {
            PhaseChange::Reverted => {
                Some(format!("The change of {} was reverted: it is gone from the diff", named(phase)))
            }
            PhaseChange::Nothing if phase.status == Status::Complete => {
                Some(format!("Completed {}, which changed nothing", named(phase)))
            }
            _ => None,
        });
        let skipped = phase.tasks.iter().filter(|task| task.status == Status::Skipped);
        caveats.extend(skipped.map(|task| format!("Skipped task {} {}", task.id, quoted(&task.text))));
    }
    if phases.is_empty() && txn.policy().check.is_none() {
        caveats.push("The plan has no check.".into());
    }
    let skipped = loaded.plan.tasks.iter().filter(|task| task.status == Status::Skipped);
    caveats.extend(skipped.map(|task| format!("Skipped task {} {}", task.id, quoted(&task.text))));
    for Record { entry, ts, .. } in source.events {
        let is_removal = matches!(&entry.proof, Some(Proof::Approval(given)) if given.matter == crate::records::proof::ApprovalKind::Removal);
        if is_removal || [LET_GO, ledger::PHASE_PARKED].contains(&entry.event.as_str()) {
            caveats.push(format!("{} ({})", entry.summary, document::time(*ts)));
        }
    }
    caveats
}
