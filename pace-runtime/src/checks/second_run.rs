//! Running the tests as they stood against the new code.

use std::cell::OnceCell;
use std::time::Duration;

use camino::Utf8Path;
use pace_core::Result;
use pace_core::kinds::Reach;
use pace_core::standard::counts::{Counts, Hollow};
use pace_core::standard::{Difference, Touched, is_negated, without_side_steps};
use serde::{Deserialize, Serialize};

use super::copy::{self, Copy};
use super::execute::{Executed, Setting, execute};
use super::leaks::Watch;
use crate::sys::process::{Ending, Watcher};
use crate::txn::open_project::OpenProject;

/// What came of one command on the standard.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Trial {
    Passed,
    /// The standard has no test that the command runs.
    Empty,
    /// The old tests fail where the new ones pass.
    Failed {
        failing: Vec<String>,
        tail: String,
    },
    /// The run shows nothing, for this reason.
    Doubtful(String),
}

/// The second run of the checks on one tree.
pub(super) struct SecondRun<'a> {
    pub opened: &'a OpenProject,
    pub touched: &'a Touched,
    pub log: Option<&'a Utf8Path>,
    pub copy: OnceCell<Copy>,
}

impl SecondRun<'_> {
    /// The commands that answer for the standard once `command` has passed: itself, and the project's checks for
    /// the touched files where it may not run those.
    pub fn commands<'c>(&'c self, command: &'c str) -> Vec<&'c str> {
        let (config, touched) = (&self.opened.config, self.touched);
        let projects = config.checks_for(touched.files.iter().map(|file| file.path.as_path()));
        if config.all_checks().any(|check| check == command) {
            let own = (touched.changes_harness() && !projects.contains(&command)).then_some(command);
            return own.into_iter().chain(projects).collect();
        }
        let is_for_new_tests = touched.named_by(command).next().is_some() && !projects.is_empty()
            || touched.has_test_named_by(command)
            || is_negated(command);
        let own = (!is_for_new_tests).then_some(command);
        let is_enough = own.is_some() && touched.is_covered_by(command);
        own.into_iter().chain(projects.into_iter().filter(|_| !is_enough)).collect()
    }

    /// Runs `command` on the standard. `has_passed` if it is known to pass in the working tree.
    pub fn trial(&self, command: &str, has_passed: bool, watcher: &mut dyn Watcher) -> Result<Trial> {
        let root = &self.opened.project.root;
        let Some(command) = without_side_steps(command, self.touched.changes_harness()) else {
            return Ok(Trial::Empty);
        };
        if Reach::of([command.as_str()], &|path| std::fs::read_to_string(root.join(path)).ok()).installs() {
            return Ok(Trial::Doubtful(
                "the check installs packages, which would change the project's environment".into(),
            ));
        }
        watcher.note("Some tests have changed, so the tests also run as they stood before, in a copy.");
        let kept: Vec<_> = self.touched.named_by(&command).collect();
        let files = || self.touched.files.iter().filter(|file| !kept.contains(&file.path.as_path()));
        let copy = self.copy()?;
        let set = |version: fn(&Difference) -> &Option<Vec<u8>>| {
            // A file may have taken the place of a directory, so what goes is taken away first.
            let (gone, present): (Vec<_>, Vec<_>) = files().partition(|file| version(file).is_none());
            let mut all = gone.into_iter().chain(present);
            all.try_for_each(|file| copy.set(&file.path, version(file).as_deref())).map_err(copy::failed)
        };

        set(|file| &file.old)?;
        let watch = Watch::on(files().map(|file| root.join(&file.path)));
        let old = self.execute(&command, self.log, watcher)?;
        let Counts { passed, failed, skipped } = old.tally.counts.unwrap_or_default();
        // Without the new tests, less of the new code is covered.
        let lacks_only_coverage =
            old.tally.lacks_coverage && passed > 0 && failed == 0 && !self.touched.changes_harness();
        if old.passed() || lacks_only_coverage {
            return Ok(match watch.saw_a_read() {
                true => Trial::Doubtful("the run in the copy read tests from the working tree".into()),
                false => {
                    watcher.note("The tests as they stood pass too.");
                    Trial::Passed
                }
            });
        }
        if old.hollow == Some(Hollow::NoTests) || old.tally.counts.is_some() && passed + failed + skipped == 0
        {
            return Ok(Trial::Empty);
        }

        watcher.note("They fail. To be sure that the copy is not the cause, the new tests run there too.");
        set(|file| &file.new)?;
        let new = self.execute(&command, None, watcher)?;
        let (failing, tail) = (old.tally.failing, old.run.tail.replace(copy.root.as_str(), root.as_str()));
        let fails_no_more =
            !failing.is_empty() && failing.iter().all(|name| new.tally.failing.contains(name));
        Ok(match old.run.ending {
            Ending::TimedOut if failing.is_empty() => {
                Trial::Doubtful("they did not finish within `verify_timeout`".into())
            }
            _ if new.passed() => Trial::Failed { failing, tail },
            // The project's check may be failing for reasons that this work has no part in.
            _ if !has_passed && passed > 0 && fails_no_more => Trial::Passed,
            _ => Trial::Doubtful("the new tests fail in a copy of the project too".into()),
        })
    }

    fn copy(&self) -> Result<&Copy> {
        if let Some(copy) = self.copy.get() {
            return Ok(copy);
        }
        let (opened, files) = (self.opened, self.opened.tree().files()?);
        let copy = Copy::of(&opened.project.root, &files, opened.checkout()).map_err(copy::failed)?;
        Ok(self.copy.get_or_init(|| copy))
    }

    fn execute(&self, command: &str, log: Option<&Utf8Path>, watcher: &mut dyn Watcher) -> Result<Executed> {
        let (copy, limit) = (self.copy()?, Duration::from_secs(self.opened.config.verify_timeout));
        let executed = execute(
            &copy.redirected(command),
            Setting { dir: &copy.root, env: &copy.env, limit, log },
            watcher,
        )?;
        match executed.run.ending {
            Ending::Cancelled => Err(super::interrupted()),
            _ if !executed.passed() && executed.run.tail.contains("No space left on device") => {
                Err(copy::failed(std::io::ErrorKind::StorageFull.into()))
            }
            _ => Ok(executed),
        }
    }
}
