//! Running checks, and tying their results to the tree.

use std::time::Duration;

use camino::Utf8PathBuf;
use jiff::Timestamp;
use pace_core::base::frame::listed;
use pace_core::base::text::{digest, excerpt};
use pace_core::commands::{self, Check, Finish, Receipt};
use pace_core::plan::Verdict;
use pace_core::records::proof::Evidence;
use pace_core::verdict::Judgement;
use pace_core::{Error, Result};
use serde::Serialize;

use super::parallel::Keeper;
use crate::Project;
use crate::project::PATIENCE;
use crate::store::local::{self, Local};
use crate::sys::process::{self, Ending, Watcher};
use crate::txn::open_project::OpenProject;

/// One check, run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckRun {
    /// What is recorded of it.
    #[serde(flatten)]
    pub evidence: Evidence,
    /// Whether it passed, on a tree that held still.
    pub passed: bool,
    /// How it ended, in words.
    pub result: String,
    /// The end of its output.
    pub tail: String,
    /// The file with its output, in local state.
    #[cfg_attr(feature = "schema", schemars(with = "Option<pace_core::base::schema::Path>"))]
    pub log: Option<Utf8PathBuf>,
}

/// What came of `done` or `verify`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Completion {
    /// Every check that ran passed.
    pub passed: bool,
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
        let due = self.read(|txn| commands::due_before(txn, finish))?;
        // Whatever happens to the pointer meanwhile, the result goes to the plan that the check was for.
        let plan = due.as_ref().and_then(|check| check.plan.clone()).filter(|_| finish.id.is_some());
        let project = plan.map_or_else(|| self.clone(), |plan| self.clone().with_plan(plan));
        let mut checks = Vec::new();
        if let Some(check) = &due {
            checks.push(project.measure(check, watcher)?);
            if let Some(run) = checks.last().filter(|run| !run.passed) {
                return Ok(Completion {
                    passed: false,
                    receipt: failure(check, run, false),
                    checks,
                    judgement: None,
                });
            }
        }
        let receipt = project.write(|txn| commands::done(txn, finish, due.as_ref()))?;
        let finished =
            receipt.plan.is_some() && project.read(|txn| Ok(txn.required_plan()?.plan.is_finished()))?;
        if !finished {
            return Ok(Completion { passed: true, receipt, checks, judgement: None });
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
        let runs = run_stale(self.read(|txn| commands::standing_checks(txn))?, |check| {
            self.measure(check, watcher)
        })?;
        let failed = runs.iter().find(|(_, run)| !run.passed).map(|(check, run)| failure(check, run, true));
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
        Ok(Completion { passed: failed.is_none(), receipt: failed.unwrap_or(success), checks, judgement })
    }

    /// Runs `check` with no lock held, and records the result.
    fn measure(&self, check: &Check, watcher: &mut dyn Watcher) -> Result<CheckRun> {
        let opened = self.existing()?;
        drop(Local::exclusive(&opened.project, PATIENCE)?);
        let log = local::dir(&opened.project).join(format!("check-{}.log", digest([check.command.as_str()])));
        let run = run_steady(&opened, &check.command, Some(log), &mut Keeper::new(self, watcher))?;
        self.write(|txn| commands::record_evidence(txn, check, &run.evidence, &run.result))?;
        Ok(run)
    }
}

/// Has `run` run each of `checks` that has not passed on the tree as it is. One that changes the tree, as a formatter
/// does, voids the passes before it, so those get a second round.
pub(super) fn run_stale(
    mut checks: Vec<Check>,
    mut run: impl FnMut(&Check) -> Result<CheckRun>,
) -> Result<Vec<(Check, CheckRun)>> {
    let (mut tree, mut runs) = (checks.iter().find_map(|check| check.passed_on.clone()), Vec::new());
    for is_first_round in [true, false] {
        for check in &mut checks {
            let is_due = if check.passed_on.is_some() { check.passed_on != tree } else { is_first_round };
            if is_due {
                let ran = run(check)?;
                check.passed_on = ran.evidence.tree.clone().filter(|_| ran.passed);
                tree = ran.evidence.tree.clone().or(tree);
                runs.push((check.clone(), ran));
            }
        }
    }
    Ok(runs)
}

/// Runs `command` between two fingerprints. If it passes but changes the tree, as a formatter does, it gets
/// one more try.
pub(super) fn run_steady(
    opened: &OpenProject,
    command: &str,
    log: Option<Utf8PathBuf>,
    watcher: &mut dyn Watcher,
) -> Result<CheckRun> {
    let (tree, limit) = (opened.tree(), Duration::from_secs(opened.config.verify_timeout));
    let (mut before, mut retried) = (tree.fingerprint(opened.writable)?, false);
    loop {
        let began = Timestamp::now();
        let run = process::run(command, &opened.project.root, limit, log.as_deref(), watcher)?;
        let exit = match run.ending {
            Ending::Cancelled => {
                return Err(Error::refused(
                    "the check was interrupted",
                    "Nothing was recorded; run the command again.",
                ));
            }
            Ending::Exited(code) => Some(code),
            _ => None,
        };
        let after = tree.fingerprint(opened.writable)?;
        let steady = before == after;
        let result = match (exit, steady) {
            (Some(0), true) => "passed".to_owned(),
            (Some(0), false) if !std::mem::replace(&mut retried, true) => {
                before = after;
                continue;
            }
            (Some(0), false) => {
                format!("kept changing {}", listed(&tree.changed_during(&[(began, Timestamp::now())])?))
            }
            _ => run.ending.to_string(),
        };
        let millis = run.duration.as_millis().try_into().unwrap_or(u64::MAX);
        let evidence = Evidence { command: command.into(), exit, millis, tree: steady.then_some(after) };
        return Ok(CheckRun { passed: evidence.passed(), evidence, result, tail: run.tail, log });
    }
}

/// What is said of a check that did not pass. `reopen` if its phase may be marked complete.
fn failure(check: &Check, run: &CheckRun, reopen: bool) -> Receipt {
    let id = check.phases.last();
    let done =
        id.map_or(if reopen { "pace verify" } else { "pace done" }.into(), |id| format!("pace done {id}"));
    let start = id.filter(|_| reopen).map(|id| format!("Run `pace start {id}`. ")).unwrap_or_default();
    let next = match run.evidence.exit {
        Some(0) => {
            format!("If those files are the check's own output, add them to .gitignore. Then run `{done}`.")
        }
        _ if id.is_none() => {
            format!("Repair the cause, then run `{done}`. If it was failing before this work, tell the user.")
        }
        _ => format!(
            "{start}Repair the cause, then run `{done}`. If it was failing before this work, `{done} --unchecked \"reason\"` puts that to the user."
        ),
    };
    let stays = if reopen { "" } else { ", so the work stays open" };
    let message = format!("The check `{}` {}{stays}.", excerpt(&check.command, 200), run.result);
    Receipt { plan: check.plan.clone(), id: id.cloned(), message, next, doctrine: None }
}
