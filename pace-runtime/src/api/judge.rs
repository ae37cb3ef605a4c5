//! check-complete: of the project's plans, of a branch, or of one file.

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::commands::{self, Check};
use pace_core::plan::Document;
use pace_core::project::location::{Layout, PlanLocation, Role};
use pace_core::project::root::Activation;
use pace_core::verdict::Judgement;
use pace_core::{Error, Result, layouts};
use serde::Deserialize;

use crate::checks::{Runner, Since};
use crate::store::locate::RealFs;
use crate::sys::files;
use crate::sys::process::Watcher;
use crate::{Project, txn};

/// How to judge.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckOptions {
    /// Judge this plan file, or the plan in this directory.
    pub file: Option<Utf8PathBuf>,
    /// Run the checks, and trust no recorded result.
    pub run: bool,
    /// Judge every open plan.
    pub all: bool,
    /// Judge the branch: all that differs from the merge base with this revision, or with the one that pace finds if
    /// this is empty.
    pub since: Option<String>,
    /// With `since` and `run`: accept, for this reason and this once, that the tests as they stood fail.
    pub tests_changed: Option<String>,
    /// With `since`: run the checks of its phases that have not passed on the files as they are, as a git hook must.
    pub git_hook: bool,
}

impl Project {
    /// Gives the verdict, and writes nothing.
    pub fn check_complete(&self, options: &CheckOptions, watcher: &mut dyn Watcher) -> Result<Judgement> {
        if let Some(file) = &options.file {
            return self.check_file(file, options, watcher);
        }
        if options.since.is_some() {
            return self.check_branch(options, watcher);
        }
        let opened = self.opened(false)?;
        txn::read(&opened, &self.caller, |txn| {
            let mut runner = Runner::afresh(&opened, Since::Base);
            let mut run = |check: &Check, tree| runner.run(&check.command, tree, watcher);
            commands::judge_plans(txn, options.all, options.run.then_some(&mut run))
        })
    }

    /// One of a project's own plans is judged as that, by whatever path it is named; any other by its text.
    fn check_file(
        &self,
        file: &Utf8Path,
        options: &CheckOptions,
        watcher: &mut dyn Watcher,
    ) -> Result<Judgement> {
        let named = if self.dir.join(file).is_dir() {
            let found = layouts::plan_file_names().find(|name| self.dir.join(file).join(name).exists());
            file.join(found.unwrap_or(Layout::NAMED.file_name(Role::Plan)))
        } else {
            file.into()
        };
        let path = files::resolve(&self.dir.join(&named));
        let missing = || Error::not_found(format!("there is no file {named}"), "Check the path.");
        let text = files::read_text(&path)?.ok_or_else(missing)?;
        let needs_project = options.run || options.since.is_some();
        // A vault lies outside its project, so the caller's own is tried too.
        let around = Project { dir: path.parent().unwrap_or(&path).into(), pin: None, ..self.clone() };
        match [&around, self].into_iter().find_map(|project| project.at_plan_file(&path, needs_project)) {
            Some(owner) => {
                owner.check_complete(&CheckOptions { file: None, all: false, ..options.clone() }, watcher)
            }
            None if needs_project => Err(Error::usage(
                format!("{named} is not one of a project's plans"),
                "Leave out --run and --since.",
            )),
            None => {
                let beside = |file: &Utf8Path| Some(files::read_text(file).ok()??.content);
                Judgement::of_document(&Document::of_file(&text.content, &path, beside), Some(&named))
            }
        }
    }

    /// This project on the plan that `file` states, if that is one of its own and its text is not all that counts.
    fn at_plan_file(&self, file: &Utf8Path, always: bool) -> Option<Project> {
        let site = self.site();
        let (root, id) = (&site.root, file.parent()?.file_name().unwrap_or_default());
        let own = [PlanLocation::named(root, id), PlanLocation::archived(root, id), PlanLocation::root(root)];
        let own = own.into_iter().filter(|_| always || site.activation == Activation::Enforced);
        // A feature that pace has never taken up has no approvals or evidence to look for.
        let feature = layouts::stated_by(root, file).filter(|location| {
            location.kept_at.is_some()
                && (always
                    || site.activation == Activation::Enforced && layouts::is_taken_up(&RealFs, location))
        });
        let mut locations = own.chain(layouts::standing_plan(&RealFs, &site)).chain(feature);
        locations
            .find(|location| location.plan_files().any(|own| own == file))
            .map(|location| self.clone().with_plan(location.id))
    }
}
