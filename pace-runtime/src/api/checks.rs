//! Running checks, and tying their results to the tree.

use pace_core::Result;
use pace_core::commands::{self, Baseline, Check, CheckRun, Finish, Receipt, changed_tests, run_stale};
use pace_core::plan::Verdict;
use pace_core::verdict::Judgement;
use serde::Serialize;

use super::parallel::Keeper;
use crate::Project;
use crate::checks::{Runner, Since};
use crate::sys::process::Watcher;

/// What came of `done` or `verify`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Completion {
    /// Every check that ran passed.
    pub passed: bool,
    /// Only changed tests are in the way, and they wait for a person's approval.
    pub waiting: bool,
    /// What happened.
    #[serde(flatten)]
    pub receipt: Receipt,
    /// The checks that ran.
    pub checks: Vec<CheckRun>,
    /// The plan's verdict, once no phase is left.
    pub judgement: Option<Judgement>,
}

impl Project {
    /// Runs the check of a fix or phase, and completes it only if that passes. After a plan's last phase,
    /// runs its other stale checks too.
    pub fn done(&self, finish: &Finish, watcher: &mut dyn Watcher) -> Result<Completion> {
        let reason = finish.tests_changed.as_deref();
        if let Some(reason) = reason
            && !self.write(|txn| commands::has_subject(txn, finish))?
        {
            return self.verify_changed_tests(reason, watcher);
        }
        let (due, tree) = self.write(|txn| {
            commands::measure_change(txn, finish)?;
            let due = commands::due_before(txn, finish)?;
            // The walk that has just measured the change gives this for next to nothing.
            let tree = (!due.is_empty()).then(|| txn.io.fingerprint()).transpose()?;
            Ok((due, tree))
        })?;
        // Whatever happens to the pointer meanwhile, the result goes to the plan that the check was for.
        let plan = due.first().and_then(|check| check.plan.clone()).filter(|_| finish.id.is_some());
        let project = plan.map_or_else(|| self.clone(), |plan| self.clone().with_plan(plan));
        let runs =
            run_stale(due.clone(), tree, |check, tree| project.measure(check, tree, false, reason, watcher))?;
        if let Some(refusal) = project.refusal(&runs, reason, Some(finish))? {
            return Ok(refusal);
        }
        let mut checks: Vec<_> = runs.into_iter().map(|(_, run)| run).collect();
        let receipt = project.write(|txn| commands::done(txn, finish, &due))?;
        let finished =
            receipt.plan.is_some() && project.read(|txn| Ok(txn.required_plan()?.plan.is_finished()))?;
        if !finished {
            return Ok(Completion { passed: true, waiting: false, receipt, checks, judgement: None });
        }
        let rest = project.verify(watcher)?;
        checks.extend(rest.checks);
        let receipt = match rest.passed {
            true => receipt,
            false => {
                Receipt { message: format!("{} {}", receipt.message, rest.receipt.message), ..rest.receipt }
            }
        };
        Ok(Completion { receipt, checks, ..rest })
    }

    /// Runs each distinct check that has not passed on this tree: those of the complete phases, and that
    /// of the work in hand.
    pub fn verify(&self, watcher: &mut dyn Watcher) -> Result<Completion> {
        self.run_standing(None, watcher)
    }

    /// As [`verify`](Self::verify), where the tests as they stood fail on purpose, for `reason`. They are taken from
    /// where the branch began, as in CI, whoever has changed them since.
    pub fn verify_changed_tests(&self, reason: &str, watcher: &mut dyn Watcher) -> Result<Completion> {
        self.run_standing(Some(reason), watcher)
    }

    fn run_standing(&self, reason: Option<&str>, watcher: &mut dyn Watcher) -> Result<Completion> {
        let mut due = self.write(|txn| txn.look().and_then(|()| commands::standing_checks(txn)))?;
        due.iter_mut().filter(|_| reason.is_some()).for_each(|check| check.passed_on = None);
        let runs =
            run_stale(due, None, |check, tree| self.measure(check, tree, reason.is_some(), reason, watcher))?;
        let refusal = self.refusal(&runs, reason, None)?;
        let checks: Vec<_> = runs.into_iter().map(|(_, run)| run).collect();
        let overview = self.status()?;
        let finished = overview
            .plan
            .as_ref()
            .filter(|plan| plan.phases.iter().all(|view| view.phase.status.is_settled()));
        let judgement = finished
            .map(|plan| self.clone().with_plan(&plan.id).check_complete(&Default::default(), &mut ()))
            .transpose()?;
        let message = match (checks.is_empty(), judgement.as_ref().map(|judgement| judgement.verdict)) {
            (true, Some(Verdict::Complete)) => "No check is stale.",
            (true, _) => "No check is due.",
            (false, _) => "Every check passed.",
        };
        let plan = overview.plan.map(|plan| plan.id);
        let success =
            Receipt { plan, id: None, message: message.into(), next: overview.next, doctrine: None };
        Ok(match refusal {
            Some(refusal) => Completion { judgement, ..refusal },
            None => Completion { passed: true, waiting: false, receipt: success, checks, judgement },
        })
    }

    /// Runs `check` with no lock held, and records the result. `reason` is why old tests may fail.
    fn measure(
        &self,
        check: &Check,
        tree: Option<String>,
        is_for_branch: bool,
        reason: Option<&str>,
        watcher: &mut dyn Watcher,
    ) -> Result<CheckRun> {
        let baseline = self.write(|txn| {
            commands::manifest::keep_formatters_out(txn)?;
            Ok(Baseline::of(txn, check))
        })?;
        let since = match is_for_branch && self.existing()?.checkout().is_some() {
            true => Since::Base,
            false => Since::Work(baseline),
        };
        let opened = self.existing()?;
        let run =
            Runner::resuming(&opened, since).run(&check.command, tree, &mut Keeper::new(self, watcher))?;
        self.write(|txn| {
            let run = match reason {
                Some(reason) => changed_tests::declare(txn, run, reason)?,
                None => run,
            };
            commands::record_run(txn, check, &run).map(|()| run)
        })
    }

    /// What is said if any of `runs` did not pass. Changed tests that have a `reason` are left for a person.
    fn refusal(
        &self,
        runs: &[(Check, CheckRun)],
        reason: Option<&str>,
        finish: Option<&Finish>,
    ) -> Result<Option<Completion>> {
        let failed = || runs.iter().filter(|(_, run)| !run.passed);
        let Some((check, run)) = failed().min_by_key(|(_, run)| run.is_weakened()) else { return Ok(None) };
        let reason = reason.filter(|_| run.is_weakened());
        let receipt = match reason {
            Some(reason) => {
                let finish = finish.filter(|_| failed().count() == 1);
                self.write(|txn| Ok(changed_tests::request(txn, check, run, reason, finish)))?
            }
            None => run.failure(check, finish, self.caller.actor),
        };
        let checks = runs.iter().map(|(_, run)| run.clone()).collect();
        Ok(Some(Completion { passed: false, waiting: reason.is_some(), receipt, checks, judgement: None }))
    }
}
