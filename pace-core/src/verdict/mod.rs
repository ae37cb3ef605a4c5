//! check-complete: one verdict from a plan's text, approvals and evidence.

pub mod approval;
pub mod branch;
pub(crate) mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Serialize, Serializer};

use crate::Result;
use crate::base::text::{one_line, quoted, shell_word};
use crate::plan::{Phase, Status, Verdict};
use crate::project::loaded_plan::{LoadedPlan, named};
use crate::project::location::PlanLocation;
use crate::records::proof::{ApprovalKind, Closing, Proofs};
use crate::standard::is_negated;
use crate::verdict::approval::Policy;

/// The fingerprint of the tree, worked out only if there is evidence to compare with it.
pub type Fingerprint<'a> = &'a dyn Fn() -> Result<String>;

/// What stands behind a complete phase.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Standing"))]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    /// Its check has passed on this tree.
    Fresh,
    /// Its check last passed on another tree.
    Stale,
    /// Its check ran and has not passed on this tree.
    Failed,
    /// Its check has never run.
    NotRun,
    /// It has no check, or was excused from it.
    Unchecked,
}

impl CheckState {
    /// How `command` stands with the tree as it is.
    pub(crate) fn of_check(proofs: &Proofs, command: &str, tree: Fingerprint) -> Result<Self> {
        let runs = proofs.runs(command);
        let Some((_, last)) = runs.last() else { return Ok(CheckState::NotRun) };
        // It shows that a test fails before the code is written, which cannot stay true.
        if is_negated(command) {
            return Ok(if last.passed() { CheckState::Fresh } else { CheckState::Failed });
        }

        let tree = tree()?;
        // On one tree the later run speaks: a check that passed once and then failed has not passed.
        Ok(match runs.iter().rfind(|(_, run)| run.is_for(&tree)) {
            Some((_, run)) if run.passed() => CheckState::Fresh,
            None if last.passed() => CheckState::Stale,
            _ => CheckState::Failed,
        })
    }

    /// How `phase` stands with the tree as it is.
    pub(crate) fn of_phase(
        loaded: &LoadedPlan,
        phase: &Phase,
        policy: Policy,
        tree: Fingerprint,
    ) -> Result<Self> {
        let mut standing = CheckState::Unchecked;
        for check in policy.checks_for(loaded, phase) {
            standing = Self::of_check(&loaded.proofs, check, tree)?;
            if standing != CheckState::Fresh {
                return Ok(if policy.waives_check(loaded, phase) { CheckState::Unchecked } else { standing });
            }
        }
        Ok(standing)
    }

    /// Whether nothing more has to run.
    pub(crate) fn suffices(self) -> bool {
        matches!(self, CheckState::Fresh | CheckState::Unchecked)
    }
}

impl fmt::Display for CheckState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            CheckState::Fresh => "passed",
            CheckState::Stale => "last passed before the latest changes",
            CheckState::Failed => "failed",
            CheckState::NotRun => "has not run",
            CheckState::Unchecked => "unchecked",
        })
    }
}

/// The error of a phase whose `Verify` line cannot be run. No other check may stand in for it.
pub(crate) fn unclear_check(phase: &Phase) -> Option<crate::Error> {
    let cause =
        format!("it is not clear what the Verify of {} on line {} runs", named(phase), phase.unclear_verify?);
    Some(crate::Error::invalid(
        cause,
        "Leave only commands there, each in backticks, that pass by exiting with 0.",
    ))
}

/// The answer of check-complete.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Judgement {
    /// The verdict.
    pub verdict: Verdict,
    /// How many phases were judged.
    pub total: usize,
    /// How many of them are complete.
    pub complete: usize,
    /// Each of them.
    pub phases: Vec<JudgedPhase>,
    /// What keeps the verdict from being complete.
    pub reasons: Vec<Unmet>,
    /// The rest of what was judged, where that was a branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<branch::Account>,
    /// The status of each task that was judged in place of phases.
    #[serde(skip)]
    pub checklist: Vec<Status>,
}

/// One phase in a judgement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct JudgedPhase {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Its status.
    pub status: Status,
    /// Its line in the plan file.
    pub line: usize,
    /// The plan that it is in, for a project's plans.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub plan: String,
    /// What stands behind it, where it is complete and checks count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<CheckState>,
}

/// What is missing, and where. In JSON it is one string, `file:line: message`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unmet {
    /// The plan file, where there is one.
    pub file: Option<Utf8PathBuf>,
    /// The line in it.
    pub line: Option<usize>,
    /// What is missing.
    pub message: String,
}

impl Unmet {
    /// Puts `prefix` before its file, or names the project there if it has none. Its commands are to run there.
    pub(crate) fn nest(&mut self, prefix: &str) {
        let file = format!("{prefix}{}", self.file.take().unwrap_or_default());
        self.file = (!file.is_empty()).then(|| file.into());
        prefix.strip_suffix('/').into_iter().for_each(|dir| self.add_option("-C", dir));
    }

    /// Gives an option to each command of pace's that it names.
    pub(crate) fn add_option(&mut self, name: &str, value: &str) {
        let aimed = |(at, part): (usize, &str)| match part.strip_prefix("pace ").filter(|_| at % 2 == 1) {
            Some(command) => format!("pace {command} {name} {}", shell_word(value)),
            None => part.into(),
        };
        self.message = self.message.split('`').enumerate().map(aimed).collect::<Vec<_>>().join("`");
    }
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_ref().map(|file| one_line(file.as_str())), self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&one_line(&self.message))
    }
}

#[cfg(feature = "schema")]
crate::base::schema::string_schema!(Unmet, {});

impl Serialize for Unmet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Judgement {
    /// Judges any Markdown plan by its text alone. `file` is the name that reasons give it.
    pub fn of_text(text: &str, file: Option<&Utf8Path>) -> Result<Self> {
        Self::of_document(&crate::plan::Document::of_text(text), file)
    }

    /// [`of_text`](Self::of_text), for a plan whose tool may be known from its path.
    pub fn of_document(document: &crate::plan::Document, file: Option<&Utf8Path>) -> Result<Self> {
        let location = PlanLocation { id: String::new(), ..PlanLocation::root("".into()) };
        let loaded = LoadedPlan::of_plan(location, Default::default(), document.plan(), Proofs::default());
        Judge { loaded: &loaded, file, policy: Policy::TEXT_ONLY, only: None }.judge(&|| Ok(String::new()))
    }

    /// The judgement of no phases, which is complete unless there are `reasons`.
    pub fn of_reasons(reasons: Vec<Unmet>) -> Self {
        let verdict = if reasons.is_empty() { Verdict::Complete } else { Verdict::Incomplete };
        Self {
            verdict,
            total: 0,
            complete: 0,
            phases: Vec::new(),
            reasons,
            branch: None,
            checklist: Vec::new(),
        }
    }

    /// The judgement of a project with no plan.
    pub fn of_no_plan() -> Self {
        let reason = Unmet { file: None, line: None, message: "there is no open plan".into() };
        Self { verdict: Verdict::NoPhases, ..Self::of_reasons(vec![reason]) }
    }

    /// The judgement of a plan with nothing in it, which has to be named when it is one of several.
    pub fn of_empty_plan(file: &Utf8Path) -> Self {
        let reason =
            Unmet { file: Some(file.into()), line: None, message: "it has no phases or tasks".into() };
        Self { verdict: Verdict::NoPhases, ..Self::of_reasons(vec![reason]) }
    }

    /// The judgement of two plans together, which is complete only if both are.
    pub fn and(mut self, other: Self) -> Self {
        if self.verdict != other.verdict {
            self.verdict = Verdict::Incomplete;
        }
        self.total += other.total;
        self.complete += other.complete;
        self.phases.extend(other.phases);
        self.reasons.extend(other.reasons);
        self.checklist.extend(other.checklist);
        self.branch = self.branch.into_iter().chain(other.branch).reduce(branch::Account::and);
        self
    }

    /// The same, of a project that lies at `prefix` within another. That ends in `/`, or is empty.
    pub fn nested(mut self, prefix: &str) -> Self {
        self.phases.iter_mut().for_each(|phase| phase.plan.insert_str(0, prefix));
        self.reasons.iter_mut().for_each(|reason| reason.nest(prefix));
        self.branch.iter_mut().for_each(|account| account.nest(prefix));
        self
    }
}

/// A plan to judge.
pub struct PlanToJudge {
    /// The plan.
    pub loaded: LoadedPlan,
    /// The ids of the phases that count, if not all do.
    pub only: Option<BTreeSet<String>>,
}

impl PlanToJudge {
    /// Puts it on trial. Reasons call its file `file`.
    pub fn judging<'a>(&'a self, file: Option<&'a Utf8Path>, policy: Policy<'a>) -> Judge<'a> {
        Judge { loaded: &self.loaded, file, policy, only: self.only.as_ref() }
    }
}

/// One plan, about to be judged.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    /// The plan.
    pub loaded: &'a LoadedPlan,
    /// The name that reasons give its file.
    pub file: Option<&'a Utf8Path>,
    /// What the project asks of it.
    pub policy: Policy<'a>,
    /// The ids of the phases that count, if not all do.
    pub only: Option<&'a BTreeSet<String>>,
}

impl<'a> Judge<'a> {
    /// The phases on trial.
    fn phases(&self) -> Vec<&'a Phase> {
        let counts = |phase: &&Phase| self.only.is_none_or(|ids| ids.contains(&phase.id));
        self.loaded.plan.phases.iter().filter(counts).collect()
    }

    /// How the plan was closed, where that bears on the verdict.
    fn closing(&self) -> Option<&'a Closing> {
        self.loaded.proofs.closing.as_ref().filter(|_| self.loaded.is_closed() && self.only.is_none())
    }

    /// The verdict that a closed plan keeps.
    fn kept_verdict(&self) -> Option<Verdict> {
        let (loaded, closing) = (self.loaded, self.closing()?);
        // A merge or an edit may have put work into it since, or taken approved work out.
        let has_changed = || {
            loaded.plan.judge().0 == Verdict::Incomplete
                || closing.phases.as_ref().is_some_and(|judged| !loaded.phase_marks().is_subset(judged))
                || !approval::vanished(loaded).is_empty()
        };
        Some(closing.verdict)
            .filter(|&verdict| verdict != Verdict::Complete || !self.policy.runs_checks && !has_changed())
    }

    /// Each distinct check that the verdict needs and that may be run, with the ids of its phases.
    pub fn checks(&self) -> BTreeMap<&'a str, Vec<&'a str>> {
        let (loaded, policy) = (self.loaded, self.policy);
        let mut checks: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if self.kept_verdict().is_some() {
            return checks;
        }
        if let Some(check) = self.checklists_check() {
            checks.entry(check).or_default();
        }
        for phase in self.phases().into_iter().filter(|phase| phase.status == Status::Complete) {
            let due = policy.allows(loaded, phase)
                && loaded.proofs.unchecked(&loaded.hashes(phase).scope).is_none();
            let is_settled = |check: &&str| is_negated(check) && approval::has_passed(loaded, phase, check);
            let own = policy.checks_for(loaded, phase).into_iter().filter(|check| !is_settled(check));
            for check in own.filter(|_| due && !policy.waives_check_if_asked(loaded, phase)) {
                checks.entry(check).or_default().push(phase.id.as_str());
            }
        }
        checks
    }

    /// The project's check, where it has to stand behind a finished plan that has no phases.
    fn checklists_check(&self) -> Option<&'a str> {
        self.policy.check.filter(|_| self.loaded.plan.phases.is_empty() && self.loaded.plan.is_finished())
    }

    /// Gives the verdict.
    pub fn judge(&self, tree: Fingerprint) -> Result<Judgement> {
        let phases = self.phases();
        let (mut verdict, mut reasons) = self.by_text(&phases);
        let kept = self.kept_verdict();
        let counts = self.policy.enforced && kept.is_none();
        let mut judged = Vec::new();
        for phase in phases {
            let evidence = (counts && phase.status == Status::Complete)
                .then(|| CheckState::of_phase(self.loaded, phase, self.policy, tree))
                .transpose()?;
            if counts && phase.status.is_settled() {
                reasons.extend(self.unproven(phase, evidence).map(|message| (Some(phase.line), message)));
            }
            let (id, title, plan) = (phase.id.clone(), phase.title.clone(), self.loaded.location.id.clone());
            judged.push(JudgedPhase { id, title, status: phase.status, line: phase.line, plan, evidence });
        }
        if counts {
            reasons.extend(self.unproven_as_a_whole(tree)?.into_iter().map(|message| (None, message)));
        }
        match kept {
            Some(Verdict::Complete) => (verdict, reasons) = (Verdict::Complete, Vec::new()),
            Some(_) => {
                verdict = Verdict::Incomplete;
                reasons.insert(0, (None, "the plan was abandoned".into()));
            }
            None if verdict == Verdict::Complete && !reasons.is_empty() => verdict = Verdict::Incomplete,
            None => {}
        }
        // No command that the other reasons name works on a closed plan.
        if kept.is_none()
            && !self.policy.runs_checks
            && verdict == Verdict::Incomplete
            && self.closing().is_some()
        {
            let reopen = format!("`pace add \"title\" --plan {}`", shell_word(&self.loaded.location.id));
            let reason =
                format!("the plan has changed since it was closed; undo that, or reopen it with {reopen}");
            reasons.insert(0, (None, reason));
        }
        let file = self.file.map(Utf8Path::to_owned);
        Ok(Judgement {
            verdict,
            total: judged.len(),
            complete: judged.iter().filter(|phase| phase.status == Status::Complete).count(),
            phases: judged,
            branch: None,
            checklist: self
                .loaded
                .plan
                .tasks
                .iter()
                .filter(|_| self.only.is_none())
                .map(|task| task.status)
                .collect(),
            reasons: reasons
                .into_iter()
                .map(|(line, message)| Unmet { file: file.clone(), line, message })
                .collect(),
        })
    }

    fn by_text(&self, phases: &[&Phase]) -> (Verdict, Vec<(Option<usize>, String)>) {
        let plan = &self.loaded.plan;
        let (verdict, reasons) = match self.only {
            None => plan.judge(),
            Some(_) => {
                let unfinished = phases.iter().filter_map(|phase| phase.unfinished());
                (Verdict::Complete, plan.damage.iter().cloned().chain(unfinished).collect())
            }
        };
        let reasons = reasons.into_iter().map(|reason| (reason.line, reason.message)).collect();
        // An emptied plan is not "nothing to judge" if phases of it were approved.
        let emptied = verdict == Verdict::NoPhases
            && self.policy.enforced
            && !approval::vanished(self.loaded).is_empty();
        (if emptied { Verdict::Incomplete } else { verdict }, reasons)
    }

    fn unproven(&self, phase: &Phase, evidence: Option<CheckState>) -> Option<String> {
        let open =
            self.policy.approval.then(|| self.policy.open_matters(self.loaded, phase).next()).flatten();
        let name = named(phase);
        match (open.map(|item| item.matter), evidence) {
            (Some(ApprovalKind::Skip), _) => {
                Some(format!("skipping {name} is not approved; run `pace approve`"))
            }
            (Some(ApprovalKind::Scope), _) => {
                Some(format!("{name} is not approved as it stands; run `pace approve`"))
            }
            (_, None) => None,
            _ if phase.unclear_verify.is_some() => {
                unclear_check(phase).map(|error| format!("{error}. {}", error.hint))
            }
            (_, Some(standing)) if standing.suffices() => None,
            (Some(_), _) => Some(format!("leaving {name} unchecked is not approved; run `pace approve`")),
            (None, Some(CheckState::Failed)) if let Some(objection) = self.objection(phase) => Some(format!(
                "the check of {name} passed, but {objection}; repair the code or, if that was meant, run \
                `pace verify --tests-changed \"reason\"`"
            )),
            (None, Some(standing)) if self.policy.runs_checks => {
                Some(format!("the check of {name} {standing}"))
            }
            // A closed plan takes no new evidence.
            (None, Some(standing)) if self.loaded.is_closed() => {
                Some(format!("the check of {name} {standing}; with `--run`, it is judged on this tree"))
            }
            (None, Some(standing)) => Some(format!("the check of {name} {standing}; run `pace verify`")),
        }
    }

    /// What the tests as they stood had against the last run of a check of `phase`.
    fn objection(&self, phase: &Phase) -> Option<String> {
        let last = |check| self.loaded.proofs.runs(check).last().filter(|(_, run)| !run.passed());
        self.policy
            .checks_for(self.loaded, phase)
            .into_iter()
            .filter_map(last)
            .find_map(|(_, run)| run.objection())
    }

    fn unproven_as_a_whole(&self, tree: Fingerprint) -> Result<Vec<String>> {
        let vanished = approval::vanished(self.loaded).into_iter().map(|item| {
            format!("the approved phase {} is gone; put it back, or run `pace approve`", quoted(&item.title))
        });
        let mut reasons: Vec<_> = vanished.collect();
        if let Some(check) = self.checklists_check() {
            let standing = CheckState::of_check(&self.loaded.proofs, check, tree)?;
            reasons.extend(
                (!standing.suffices()).then(|| format!("the project's check {standing}; run `pace verify`")),
            );
        }
        Ok(reasons)
    }
}
