//! check-complete: which plans are judged, and on what evidence.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::commands::Check;

use pace_core::layouts::features;
use pace_core::layouts::resolve::Why;
use pace_core::plan::{Document, Verdict};
use pace_core::project::loaded_plan::LoadedPlan;
use pace_core::project::location::{Layout, PlanLocation, Role};
use pace_core::project::root::Activation;
use pace_core::project::tree::TreeIo;
use pace_core::txn::Txn;
use pace_core::verdict::{Judgement, PlanToJudge};
use pace_core::{Error, Result, layouts};
use serde::Deserialize;

use super::checks::run_stale;
use crate::checks::{Runner, Since};
use crate::store::locate::RealFs;
use crate::sys::files;
use crate::sys::process::Watcher;
use crate::txn::open_project::OpenProject;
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
            let cases =
                chosen(txn, options.all)?.into_iter().map(|loaded| PlanToJudge { loaded, only: None });
            let judgement =
                judge(&opened, txn, cases.collect(), options.run.then_some(Since::Base), watcher)?;
            Ok(judgement.unwrap_or_else(Judgement::of_no_plan))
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
            let names = [Layout::NAMED.file_name(Role::Plan), features::TASKS];
            file.join(
                names.into_iter().find(|name| self.dir.join(file).join(name).exists()).unwrap_or(names[0]),
            )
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
                    || site.activation == Activation::Enforced && features::is_taken_up(&RealFs, location))
        });
        let mut locations = own.chain(layouts::standing_plan(&RealFs, &site)).chain(feature);
        locations
            .find(|location| location.plan_files().any(|own| own == file))
            .map(|location| self.clone().with_plan(location.id))
    }
}

/// The plans to judge. With nothing to choose by, that is all of them: a verdict never rests on a guess.
fn chosen(txn: &Txn, all: bool) -> Result<Vec<LoadedPlan>> {
    let plans = txn.plans();
    match txn.chosen()? {
        Some((loaded, why)) if why != Why::Newest && !all => Ok(vec![std::rc::Rc::unwrap_or_clone(loaded)]),
        Some(_) => {
            let all_loaded: Result<Vec<_>> =
                plans.open().map(|location| layouts::load(txn.io, location)).collect();
            Ok(all_loaded?.into_iter().filter(|loaded| !loaded.is_closed()).collect())
        }
        None => Ok(txn.last_closed()?.into_iter().collect()),
    }
}

/// The judgement of `cases` together, if there are any.
fn judge(
    opened: &OpenProject,
    txn: &Txn,
    mut cases: Vec<PlanToJudge>,
    run: Option<Since>,
    watcher: &mut dyn Watcher,
) -> Result<Option<Judgement>> {
    let mut policy = txn.policy();
    if let Some(since) = run {
        // Asking for the checks to be run makes them count, even where the rules are off.
        (policy.enforced, policy.runs_checks) = (true, true);
        let due = cases.iter().flat_map(|case| case.judging(None, policy).checks().into_keys());
        let checks = due.collect::<BTreeSet<_>>().into_iter().map(Check::of).collect();
        let mut runner = Runner::afresh(opened, since);
        let runs = run_stale(checks, None, |check, tree| runner.run(&check.command, tree, watcher))?;
        for case in &mut cases {
            case.loaded.proofs.replace_runs(runs.iter().map(|(_, run)| run.evidence.clone()));
        }
    }
    let mut judged = Vec::new();
    for case in &cases {
        let file = case.loaded.location.file(Role::Plan);
        let file = txn.project.shown(&file);
        let judgement = case.judging(Some(file), policy).judge(&|| opened.fingerprint())?;
        let is_empty = judgement.verdict == Verdict::NoPhases && cases.len() > 1;
        judged.push(if is_empty { Judgement::of_empty_plan(file) } else { judgement });
    }
    Ok(judged.into_iter().reduce(Judgement::and))
}
