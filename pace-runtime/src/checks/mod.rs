//! Running a check, holding it to the tests as they stood, and tying its result to the tree.

mod cargo;
mod copy;
pub(crate) mod execute;
mod leaks;
mod passed;
mod second_run;
pub(crate) mod shell;
mod standard;

use std::collections::BTreeMap;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::base::frame::listed;
use pace_core::base::text::digest;
use pace_core::commands::CheckRun;
use pace_core::config::{Level, RuleId};
use pace_core::records::proof::Evidence;
use pace_core::standard::{ACCEPTED, OldTests, Outcome, Touched, seal};
use pace_core::{Error, Result};
use serde::{Deserialize, Serialize};

use self::execute::{Setting, execute};
use self::passed::PassedChanges;
use self::second_run::{SecondRun, Trial};
use self::standard::Comparison;
pub use self::standard::Since;
use crate::store::local;
use crate::sys::files;
use crate::sys::process::{Ending, Watcher};
use crate::tree::Snapshot;
use crate::txn::open_project::OpenProject;

/// How many files and failing tests the evidence names.
const MOST_NAMES: usize = 20;

/// Runs checks in one project.
pub(crate) struct Runner<'a> {
    opened: &'a OpenProject,
    since: Since,
    /// Output and progress are kept in local state.
    keeps_records: bool,
    progress: Progress,
}

/// What has been run on one tree, so that a command which was cut off resumes and a second run is not repeated.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    tree: String,
    /// The checks that passed, and that have yet to get past the old tests.
    passed: BTreeMap<String, Evidence>,
    /// By the seal of the changes and the command, how the old tests did.
    trials: BTreeMap<String, Trial>,
    /// This alone outlasts the tree.
    changes: PassedChanges,
}

fn interrupted() -> Error {
    Error::refused("the check was interrupted", "Run the command again.")
}

impl<'a> Runner<'a> {
    /// A runner for the work in hand, which goes on from where an earlier command got to.
    pub fn resuming(opened: &'a OpenProject, since: Since) -> Self {
        let runner = Self { keeps_records: true, ..Self::afresh(opened, since) };
        let saved = runner.progress_file().and_then(|file| files::read_text(&file).ok()?);
        Self {
            progress: saved.and_then(|text| serde_json::from_str(&text.content).ok()).unwrap_or_default(),
            ..runner
        }
    }

    /// A runner that writes nothing, and trusts no earlier run.
    pub fn afresh(opened: &'a OpenProject, since: Since) -> Self {
        Self { opened, since, keeps_records: false, progress: Progress::default() }
    }

    /// Runs `command` and, if it passes on a tree whose tests were touched, the tests as they stood.
    /// `known` is the tree's fingerprint, if that was taken a moment ago.
    pub fn run(
        &mut self,
        command: &str,
        known: Option<String>,
        watcher: &mut dyn Watcher,
    ) -> Result<CheckRun> {
        self.opened.forget_walk();
        let tree = known.map_or_else(|| self.opened.tree().fingerprint(self.opened.writable), Ok)?;
        let mut run = match self.progress.passed.remove(command).filter(|_| self.progress.tree == tree) {
            Some(evidence) => CheckRun::of(evidence, "passed".into(), String::new(), None),
            None => self.run_steady(command, tree, watcher)?,
        };
        let level = self.opened.config.level(RuleId::Weakened);
        let Some(tree) = run.evidence.tree.clone().filter(|_| run.passed && level != Level::Off) else {
            return Ok(run);
        };
        let earlier = self.progress.changes.clone();
        let comparison = Comparison::of(self.opened, &self.since, &mut self.progress.changes)?;
        let (touched, needs_run) = comparison.touched(command)?;
        // Otherwise one new file of tests would double the check of every later fix on the branch.
        let is_settled =
            !touched.changes_harness() && touched.files.iter().all(|file| earlier.has_passed_as_new(file));
        let needs_run = needs_run && !is_settled;
        let doubt = touched.beyond_running(run.evidence.tests.map_or(0, |counts| counts.skipped));
        if needs_run || doubt.is_some() {
            run = self.hold_to_standard(run, tree, &touched, doubt, watcher)?;
        }
        if let (true, Since::Work(baseline)) = (run.passed, &self.since) {
            for change in comparison.differences.iter().filter(|it| !it.path.starts_with(ACCEPTED)) {
                let plan = baseline.plan.as_deref().filter(|_| !touched.may_weaken_in(&change.path));
                self.progress.changes.add(change, plan);
            }
        }
        if self.progress.changes != earlier {
            self.save();
        }
        Ok(run)
    }

    /// `run`, which passed on `tree`, with what comes of the old tests. `doubt` is why they cannot be run at all.
    fn hold_to_standard(
        &mut self,
        mut run: CheckRun,
        tree: String,
        touched: &Touched,
        doubt: Option<String>,
        watcher: &mut dyn Watcher,
    ) -> Result<CheckRun> {
        let (command, level) = (&run.evidence.command.clone(), self.opened.config.level(RuleId::Weakened));
        if self.progress.tree != tree {
            self.progress =
                Progress { tree, changes: std::mem::take(&mut self.progress.changes), ..Progress::default() };
        }
        self.progress.passed.insert(command.into(), run.evidence.clone());
        self.save();

        let (changes, log) = (touched.changes(), self.log(&["old", command]));
        let seal = seal(&changes);
        let trial = match doubt.clone() {
            Some(doubt) => Trial::Doubtful(doubt),
            None => self.second_run(command, touched, (&seal, log.as_deref()), watcher)?,
        };
        let files = changes.iter().take(MOST_NAMES).map(|file| file.path.clone()).collect();
        let mut old =
            OldTests { outcome: Outcome::Held, seal, files, failing: Vec::new(), doubt: None, reason: None };
        let is_weakened = match trial {
            Trial::Passed => false,
            Trial::Failed { mut failing, tail } => {
                failing.truncate(MOST_NAMES);
                (old.failing, run.tail, run.log) = (failing, tail, log);
                true
            }
            Trial::Empty | Trial::Doubtful(_) => {
                let why =
                    if let Trial::Doubtful(why) = trial { why } else { "the check runs none of them".into() };
                (old.doubt, run.tail, run.log) = (Some(why), String::new(), None);
                doubt.is_some() || touched.may_weaken()
            }
        };
        if is_weakened {
            old.outcome = if level == Level::Deny { Outcome::Weakened } else { Outcome::Warned };
            run.changes = changes;
        }
        if old.outcome != Outcome::Weakened {
            self.progress.passed.remove(command);
            self.save();
        }
        Ok(run.with_old_tests(old))
    }

    /// The worst that comes of the commands that answer for the standard.
    fn second_run(
        &mut self,
        command: &str,
        touched: &Touched,
        (seal, log): (&str, Option<&Utf8Path>),
        watcher: &mut dyn Watcher,
    ) -> Result<Trial> {
        let second = SecondRun { opened: self.opened, touched, log, copy: Default::default() };
        let commands = second.commands(command);
        let is_anothers =
            commands.is_empty() && self.opened.config.all_checks().any(|check| check == command);
        let mut worst = if is_anothers { Trial::Passed } else { Trial::Empty };
        for other in commands {
            let key = format!("{seal} {other}");
            let trial = match self.progress.trials.get(&key) {
                Some(trial) => trial.clone(),
                None => second.trial(other, other == command, watcher)?,
            };
            self.progress.trials.insert(key, trial.clone());
            self.save();
            match trial {
                Trial::Failed { .. } => return Ok(trial),
                Trial::Doubtful(_) => worst = trial,
                Trial::Passed if worst == Trial::Empty => worst = trial,
                _ => {}
            }
        }
        Ok(worst)
    }

    /// Runs `command` on the tree whose fingerprint is `before`. If it passes but changes the tree, as a formatter
    /// does, it gets one more try.
    fn run_steady(&self, command: &str, mut before: String, watcher: &mut dyn Watcher) -> Result<CheckRun> {
        let (opened, log, mut retried) = (self.opened, self.log(&[command]), false);
        let (tree, limit) = (opened.tree(), Duration::from_secs(opened.config.verify_timeout));
        let setting = Setting { dir: &opened.project.root, env: &[], limit, log: log.as_deref() };
        let mut settled = Snapshot::default();
        loop {
            let executed = execute(command, setting, watcher)?;
            let exit = match executed.run.ending {
                Ending::Cancelled => return Err(interrupted()),
                Ending::Exited(code) => Some(code),
                _ => None,
            };
            let after = tree.fingerprint(opened.writable)?;
            let steady = before == after;
            let result = match (executed.hollow, exit, steady) {
                (Some(hollow), ..) => hollow.to_string(),
                (_, Some(0), false) if !std::mem::replace(&mut retried, true) => {
                    (before, settled) = (after, tree.snapshot(&tree.list()?, &settled));
                    continue;
                }
                (_, Some(0), false) => {
                    let changed = tree.differences(&settled, &tree.snapshot(&tree.list()?, &settled));
                    format!(
                        "kept changing {}",
                        listed(&changed.iter().map(|one| &one.path).collect::<Vec<_>>())
                    )
                }
                _ => executed.run.ending.to_string(),
            };
            let evidence = Evidence {
                command: command.into(),
                exit,
                millis: executed.run.duration.as_millis().try_into().unwrap_or(u64::MAX),
                tree: steady.then_some(after),
                tests: executed.tally.counts,
                hollow: executed.hollow,
                old_tests: None,
            };
            let run = CheckRun::of(evidence, result, executed.run.tail, log);
            return Ok(CheckRun { timed_out: executed.run.ending == Ending::TimedOut, ..run });
        }
    }

    fn local_file(&self, name: String) -> Option<Utf8PathBuf> {
        self.keeps_records.then(|| local::dir(&self.opened.project).join(name))
    }

    fn log(&self, key: &[&str]) -> Option<Utf8PathBuf> {
        self.local_file(format!("check-{}.log", digest(key.iter().copied())))
    }

    fn progress_file(&self) -> Option<Utf8PathBuf> {
        self.local_file(format!("old-tests-{}", digest([self.opened.project.root.as_str()])))
    }

    /// Without this record, a run is only repeated.
    fn save(&self) {
        if let Some((file, bytes)) = self.progress_file().zip(serde_json::to_vec(&self.progress).ok()) {
            let _ = files::write_atomic(&file, &bytes);
        }
    }
}
