//! What `status` and `list` report.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::base::text::counted;
use crate::layouts::resolve::Why;
use crate::plan::{Phase, Status, Verdict};
use crate::project::io::ProjectIo;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::{PlanLocation, Role};
use crate::project::root::Activation;
use crate::state::shared::Fix;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::guide::next_step;
use crate::verdict::approval::Item;
use crate::verdict::{CheckState, Unmet};
use crate::{Result, layouts};

/// Where the caller's work stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Overview {
    /// The project's root.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Path"))]
    pub root: Utf8PathBuf,
    /// How far pace acts there.
    pub activation: Activation,
    /// When the pause ends, if a person has paused pace here.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Time>"))]
    pub paused_until: Option<jiff::Timestamp>,
    /// The stage that the work is in; `None` when there is none to do.
    pub stage: Option<Stage>,
    /// The caller's open fix.
    pub fix: Option<Fix>,
    /// The caller's plan.
    pub plan: Option<PlanView>,
    /// What else changes how the rules apply: a merge that is under way, or settings that wait for a person.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schemars(default))]
    pub notices: Vec<String>,
    /// What other worktrees have finished, and this checkout does not have yet.
    pub unmerged: Vec<super::roster::UnmergedWork>,
    /// What to do next.
    pub next: String,
}

/// The two stages of a piece of work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Stage {
    /// Reading, asking and planning, with no changes to the code.
    Discovery,
    /// Doing what was agreed.
    Execution,
}

fn stage(txn: &Txn) -> Option<Stage> {
    if txn.may_edit() {
        return Some(Stage::Execution);
    }
    let (loaded, policy) = (txn.open_plan().filter(|loaded| !loaded.plan.is_finished())?, txn.policy());
    // Where nobody approves, it is starting that ends discovery.
    let begun = policy.approval || loaded.plan.phases.iter().any(|phase| phase.status != Status::Pending);
    let agreed = begun && loaded.plan.current().is_some_and(|phase| policy.allows(&loaded, phase));
    Some(if agreed { Stage::Execution } else { Stage::Discovery })
}

/// One plan in full.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PlanView {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Its goal.
    pub goal: Option<String>,
    /// Its plan file, from the project's root.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Path"))]
    pub file: Utf8PathBuf,
    /// Why it was chosen.
    pub why: Why,
    /// It has been closed.
    pub closed: bool,
    /// Its verdict.
    pub verdict: Verdict,
    /// What keeps that from being complete.
    pub reasons: Vec<Unmet>,
    /// Its phases.
    pub phases: Vec<PhaseView>,
    /// Its tasks, if it has no phases.
    pub tasks: Vec<crate::plan::Task>,
    /// What waits for a person.
    pub awaiting: Vec<Item>,
}

impl PlanView {
    /// The status of each phase, or of each task if it is a flat checklist.
    pub fn statuses(&self) -> impl Iterator<Item = Status> {
        let tasks = self.tasks.iter().filter(|_| self.phases.is_empty());
        self.phases.iter().map(|view| view.phase.status).chain(tasks.map(|task| task.status))
    }

    /// How many of those are complete, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.statuses().filter(|status| *status == Status::Complete).count(), self.statuses().count())
    }
}

/// One phase, with what the ledger and the board know of it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PhaseView {
    /// What the plan says.
    #[serde(flatten)]
    pub phase: Phase,
    /// Whether a person has agreed to it as it stands; `None` where approval is off.
    pub approved: Option<bool>,
    /// What stands behind it, once it is complete.
    pub evidence: Option<CheckState>,
    /// The live agent that holds it, by its name or else its session.
    pub holder: Option<String>,
    /// That agent, as a person is shown it.
    pub holder_name: Option<String>,
}

/// One plan in a list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PlanLine {
    /// Its id.
    pub id: String,
    /// Its title, or why it cannot be read.
    pub title: String,
    /// It is the caller's.
    pub active: bool,
    /// It has been closed.
    pub closed: bool,
    /// Its complete phases.
    pub complete: usize,
    /// Its phases in progress.
    pub in_progress: usize,
    /// All its phases.
    pub total: usize,
}

/// Where the caller's work stands.
pub fn overview(txn: &Txn) -> Result<Overview> {
    let plan = txn.chosen()?.map(|(loaded, why)| view(txn, &loaded, why)).transpose()?;
    let fix = match txn.active() {
        Active::Fix(index) => Some(txn.shared.fixes[index].clone()),
        _ => None,
    };
    let unproven = |plan: &PlanView| {
        let settled = plan.phases.iter().all(|view| view.phase.status.is_settled());
        let lacks = |view: &PhaseView| view.evidence.is_some_and(|standing| !standing.suffices());
        settled && plan.awaiting.is_empty() && plan.phases.iter().any(lacks)
    };
    let is_due = fix.is_none() && plan.as_ref().is_some_and(unproven);
    let next = if is_due { "Run `pace verify`.".into() } else { next_step(txn) };
    let merge = txn.io.merge().filter(|_| txn.policy().enforced).map(|merge| {
        let files = counted(merge.files.len(), "file");
        format!(
            "A {} is under way, so the {files} that it touches may be edited with no work open.",
            merge.command
        )
    });
    Ok(Overview {
        notices: merge.into_iter().chain(txn.disputes_in_words()).collect(),
        stage: stage(txn),
        root: txn.project.root.clone(),
        activation: txn.project.activation,
        paused_until: txn.pause().map(|pause| pause.until),
        fix,
        plan,
        unmerged: super::roster::unmerged(txn, &txn.io.linked_worktrees()),
        next,
    })
}

fn view(txn: &Txn, loaded: &LoadedPlan, why: Why) -> Result<PlanView> {
    let (file, policy) = (loaded.location.file(Role::Plan), txn.policy());
    let judgement = txn.judging(loaded, &file).judge(&|| txn.io.fingerprint())?;
    let phases = loaded.plan.phases.iter().zip(&judgement.phases).map(|(phase, judged)| {
        let claim = txn.shared.claim(&loaded.location.id, &phase.id);
        let held = claim.filter(|claim| claim.lease.holder.is_some() && claim.lease.is_live(txn.now));
        PhaseView {
            phase: phase.clone(),
            approved: policy.approval.then(|| policy.open_matters(loaded, phase).next().is_none()),
            evidence: judged.evidence,
            holder: held.and_then(|claim| claim.holder()).map(Into::into),
            holder_name: held.and_then(|claim| txn.name_on(claim)),
        }
    });
    let request = txn.pending_request(loaded).ok().filter(|_| policy.approval);
    Ok(PlanView {
        id: loaded.location.id.clone(),
        title: loaded.title().into(),
        goal: loaded.plan.goal.clone(),
        file: txn.project.shown(&file).into(),
        why,
        closed: loaded.is_closed(),
        verdict: judgement.verdict,
        phases: phases.collect(),
        reasons: judgement.reasons,
        tasks: loaded.plan.tasks.clone(),
        awaiting: request.map(|request| request.items).unwrap_or_default(),
    })
}

impl PlanLine {
    /// The line for the plan at `location`, which is not the caller's.
    pub fn of(io: &dyn ProjectIo, location: PlanLocation) -> Self {
        match layouts::load_without_ledger(io, location.clone()) {
            Ok(loaded) => Self::new(&loaded, false),
            Err(error) => {
                let blank = LoadedPlan::new(location, Default::default(), Default::default());
                Self { title: format!("({error})"), ..Self::new(&blank, false) }
            }
        }
    }

    /// The line for `loaded`, which is the caller's if `active`.
    pub fn new(loaded: &LoadedPlan, active: bool) -> Self {
        let count = |status| loaded.plan.phases.iter().filter(|phase| phase.status == status).count();
        Self {
            id: loaded.location.id.clone(),
            title: loaded.title().into(),
            active,
            closed: loaded.is_closed(),
            complete: count(Status::Complete),
            in_progress: count(Status::InProgress),
            total: loaded.plan.phases.len(),
        }
    }
}
