//! The verdict on a branch, and the checks that it takes.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::{BranchPlan, BranchWork};
use crate::Result;
use crate::base::text::{counted, excerpt, shell_word};
use crate::commands::{Check, CheckRun, changed_tests};
use crate::config::Unplanned;
use crate::plan::Verdict;
use crate::project::location::Role;
use crate::records::proof::Proof;
use crate::standard::Outcome;
use crate::txn::Txn;
use crate::verdict::approval::Policy;
use crate::verdict::branch::{BranchCheck, ChangedExpectation, Consent};
use crate::verdict::{CheckState, Judgement, Unmet};

/// Which checks are run for a verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Running {
    /// None: recorded results count.
    Nothing,
    /// Those of its phases that have not passed on the files as they are, which in a git hook are the staged ones.
    ForGitHook,
    /// Those of its phases and the project's own, with no recorded result trusted.
    Everything,
}

impl Running {
    fn policy<'a>(self, txn: &Txn<'a>) -> Policy<'a> {
        let mut policy = txn.policy();
        // Asking for the checks to be run makes them count, even where the rules are off.
        policy.enforced |= self == Self::Everything;
        policy.runs_checks = self != Self::Nothing;
        policy
    }
}

impl BranchWork {
    fn judged(&self) -> impl Iterator<Item = &BranchPlan> {
        self.plans.iter().filter(|plan| !plan.is_abandoned)
    }

    /// The checks to run before [`judge`](Self::judge).
    pub fn due(&mut self, txn: &Txn, running: Running) -> Result<Vec<Check>> {
        let (policy, mut due) = (running.policy(txn), Vec::new());
        if running == Running::Everything {
            let paths = self.account.files.iter().map(|file| &file.path).chain(&self.account.planning_files);
            let by_path = txn.config.checks_for(paths.map(Utf8Path::new));
            due.extend(txn.config.check().into_iter().chain(by_path));
        } else {
            self.share_runs(policy);
        }
        for plan in self.judged().filter(|_| running != Running::Nothing && policy.enforced) {
            for check in plan.case.judging(None, policy).checks().into_keys() {
                let standing =
                    || CheckState::of_check(&plan.case.loaded.proofs, check, &|| txn.io.fingerprint());
                if running == Running::Everything || standing()? != CheckState::Fresh {
                    due.push(check);
                }
            }
        }
        let mut seen = BTreeSet::new();
        Ok(due.into_iter().filter(|check| seen.insert(*check)).map(Check::of).collect())
    }

    /// Lets each plan rest on the last pass of its checks in any other, since a closed plan takes no new evidence.
    fn share_runs(&mut self, policy: Policy) {
        for index in 0..self.plans.len() {
            let (own, mut passes) = (&self.plans[index].case, Vec::new());
            for check in own.judging(None, policy).checks().into_keys() {
                let ran = own.loaded.proofs.runs(check);
                let others = self.plans.iter().filter_map(|plan| plan.case.loaded.proofs.runs(check).last());
                let is_news = |tree: &Option<String>| {
                    ran.last().is_some_and(|(_, run)| run.passed())
                        && ran.iter().all(|(_, run)| run.tree != *tree)
                };
                let news = others.filter(|(_, run)| run.passed() && is_news(&run.tree));
                passes.extend(news.map(|(_, run)| (String::new(), Proof::Evidence(run.clone()))));
            }
            self.plans[index].case.loaded.proofs.extend(passes);
        }
    }

    /// Gives the verdict, after `runs`. `tests_changed` accepts, for this once, that old tests fail.
    pub fn judge(
        &mut self,
        txn: &Txn,
        running: Running,
        runs: Vec<CheckRun>,
        tests_changed: Option<&str>,
    ) -> Result<Judgement> {
        let policy = running.policy(txn);
        let runs = self.take_in(txn, running, runs, tests_changed);
        let mut judgement = Judgement::of_reasons(self.lost.clone());
        let mut of_phases = BTreeSet::new();
        for plan in self.judged() {
            let file = plan.case.loaded.location.file(Role::Plan);
            let judge = plan.case.judging(Some(txn.project.shown(&file)), policy);
            of_phases.extend(judge.checks().into_keys().map(String::from));
            let (mut own, location) = (judge.judge(&|| txn.io.fingerprint())?, &plan.case.loaded.location);
            own.reasons.extend(plan.unmet.iter().cloned());
            // A command does not take a finished feature unless it is named.
            if location.kept_at.is_some() {
                own.reasons.iter_mut().for_each(|reason| reason.add_option("--plan", &location.id));
            }
            judgement = judgement.and(own);
        }
        for run in runs
            .iter()
            .filter(|run| run.is_weakened() || !run.passed && !of_phases.contains(&run.evidence.command))
        {
            judgement.reasons.push(self.failure(run));
        }
        if txn.config.unplanned == Unplanned::Fail && running != Running::ForGitHook {
            let message = "no fix or phase changed this file, and the setting `unplanned` is \"fail\"; undo the change, and make it again under one";
            let unplanned =
                |path: &str| Unmet { file: Some(path.into()), line: None, message: message.into() };
            judgement.reasons.extend(self.account.unplanned().map(|file| unplanned(&file.path)));
        }
        if running == Running::ForGitHook && !judgement.reasons.is_empty() {
            let message = "pre-commit hides what is not staged; if `pace status` disagrees with this, stage the rest of the work and its plan";
            judgement.reasons.push(Unmet { file: None, line: None, message: message.into() });
        }
        judgement.verdict =
            if judgement.reasons.is_empty() { Verdict::Complete } else { Verdict::Incomplete };
        Ok(Judgement { branch: Some(self.account.clone()), ..judgement })
    }

    /// Makes `runs` the evidence of every plan and part of the account. Gives the last run of each check.
    fn take_in(
        &mut self,
        txn: &Txn,
        running: Running,
        mut runs: Vec<CheckRun>,
        tests_changed: Option<&str>,
    ) -> Vec<CheckRun> {
        let mut seen = BTreeSet::new();
        runs.reverse();
        runs.retain(|run| seen.insert(run.evidence.command.clone()));
        runs.reverse();
        for run in &mut runs {
            let consent = match (run.evidence.old_tests.as_ref().map(|old| old.outcome), tests_changed) {
                (Some(Outcome::Weakened), Some(_)) => Consent::ThisRun,
                (Some(Outcome::Weakened), None) => Consent::Missing,
                (Some(Outcome::Warned), _) => Consent::NotNeeded,
                _ => continue,
            };
            let change = changed_tests::record(txn, run, tests_changed.unwrap_or_default());
            if self.account.changed_tests.iter().all(|known| known.change.files != change.files) {
                self.account.changed_tests.push(ChangedExpectation { change, consent });
            }
            if let Some(reason) = tests_changed {
                *run = run.clone().accepted(reason);
            }
        }
        for proofs in self.plans.iter_mut().map(|plan| &mut plan.case.loaded.proofs) {
            let evidence = runs.iter().map(|run| run.evidence.clone());
            match running {
                Running::Everything => proofs.replace_runs(evidence),
                _ => proofs.extend(evidence.map(|run| (String::new(), Proof::Evidence(run)))),
            }
        }
        let check = |run: &CheckRun| BranchCheck {
            evidence: run.evidence.clone(),
            passed: run.passed,
            result: run.result.clone(),
        };
        self.account.checks = runs.iter().map(check).collect();
        runs
    }

    fn failure(&self, run: &CheckRun) -> Unmet {
        let approve =
            format!("pace approve --since {}", shell_word(self.account.base.as_deref().unwrap_or_default()));
        let waiting = self.account.settings.iter().filter(|setting| !setting.approved).count();
        let next = match waiting {
            _ if run.is_weakened() => {
                format!(
                    "; repair the code or, if that was meant, have a person run `{approve}` and commit `.pace`"
                )
            }
            0 => String::new(),
            _ => format!(
                " under the base's settings; for the {} to count, have a person run `{approve}` and commit `.pace`",
                counted(waiting, "changed setting")
            ),
        };
        let file = run.changes.iter().find(|file| !file.is_new).or(run.changes.first());
        Unmet {
            file: file.map(|file| Utf8Path::new(&file.path).into()),
            line: file
                .and_then(|file| file.hunks.first().filter(|_| file.hash.is_some()))
                .map(|hunk| hunk.line),
            message: format!("the check `{}` {}{next}", excerpt(&run.evidence.command, 200), run.result),
        }
    }
}
