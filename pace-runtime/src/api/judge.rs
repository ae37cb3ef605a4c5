//! check-complete: which plans are judged, and on what evidence.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::branch::Branch;
use pace_core::layout::{Layout, Place, Role};
use pace_core::ops::Check;
use pace_core::plan::Verdict;
use pace_core::resolve::Why;
use pace_core::scene::Scene;
use pace_core::site::Activation;
use pace_core::verdict::{Case, Judgement};
use pace_core::work::Work;
use pace_core::world::World;
use pace_core::{Error, Result, artifacts};
use serde::Deserialize;

use super::checks::{run_stale, run_steady};
use crate::check::Watcher;
use crate::disk::Disk;
use crate::locate::Bare;
use crate::{Project, files, transaction};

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
    /// Judge only the phases started or completed since the merge base with this revision.
    pub since: Option<String>,
}

impl Project {
    /// Gives the verdict, and writes nothing.
    pub fn check_complete(&self, options: &CheckOptions, watcher: &mut dyn Watcher) -> Result<Judgement> {
        if let Some(file) = &options.file {
            return self.check_file(file, options, watcher);
        }
        let disk = self.disk(false)?;
        transaction::read(&disk, &self.caller, |scene| {
            let Some(base) = &options.since else {
                let cases = chosen(scene, options.all)?.into_iter().map(|work| Case { work, only: None });
                let judgement = judge(&disk, scene, cases.collect(), options.run, watcher)?;
                return Ok(judgement.unwrap_or_else(Judgement::of_no_plan));
            };
            let checkout = disk.repository_for_since()?;
            let commit = checkout.merge_base(base)?;
            let changed = checkout.changed_since(&commit, &disk.site.root)?.into_iter().collect();
            let (cases, lost) =
                Branch { changed, file_at_base: &|file| checkout.file_at(&commit, file) }.cases(scene)?;
            let judgement = judge(&disk, scene, cases, options.run, watcher)?;
            Ok(judgement.into_iter().fold(Judgement::of_reasons(lost), Judgement::and))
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
            file.join(Layout::Named.file_name(Role::Plan))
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
            None => Judgement::of_text(&text.content, Some(&named)),
        }
    }

    /// This project on the plan that `file` states, if that is one of its own and its text is not all that counts.
    fn at_plan_file(&self, file: &Utf8Path, always: bool) -> Option<Project> {
        let site = self.site();
        let (root, id) = (&site.root, file.parent()?.file_name().unwrap_or_default());
        let own = [Place::named(root, id), Place::archived(root, id), Place::root(root)];
        let own = own.into_iter().filter(|_| always || site.activation == Activation::Enforced);
        let mut places = own.chain(artifacts::find(&Bare, &site));
        places
            .find(|place| place.plan_files().any(|own| own == file))
            .map(|place| self.clone().with_plan(place.id))
    }
}

/// The plans to judge. With nothing to choose by, that is all of them: a verdict never rests on a guess.
fn chosen(scene: &mut Scene, all: bool) -> Result<Vec<Work>> {
    let plans = scene.plans();
    match scene.chosen()? {
        Some((work, why)) if why != Why::Newest && !all => Ok(vec![std::rc::Rc::unwrap_or_clone(work)]),
        Some(_) => {
            let works: Result<Vec<_>> = plans.open().map(|place| Work::load(scene.world, place)).collect();
            Ok(works?.into_iter().filter(|work| !work.is_closed()).collect())
        }
        None => Ok(scene.last_closed()?.into_iter().collect()),
    }
}

/// The judgement of `cases` together, if there are any.
fn judge(
    disk: &Disk,
    scene: &Scene,
    mut cases: Vec<Case>,
    run: bool,
    watcher: &mut dyn Watcher,
) -> Result<Option<Judgement>> {
    let mut policy = scene.policy();
    if run {
        // Asking for the checks to be run makes them count, even where the rules are off.
        policy.enforced = true;
        let due = cases.iter().flat_map(|case| case.trial(None, policy).checks().into_keys());
        let checks = due.collect::<BTreeSet<_>>().into_iter().map(Check::of).collect();
        let runs = run_stale(checks, |check| run_steady(disk, &check.command, None, watcher))?;
        for case in &mut cases {
            case.work.proofs.replace_runs(runs.iter().map(|(_, run)| run.evidence.clone()));
        }
    }
    let mut judged = Vec::new();
    for case in &cases {
        let file = case.work.place.file(Role::Plan);
        let file = scene.site.shown(&file);
        let judgement = case.trial(Some(file), policy).judge(&|| disk.fingerprint())?;
        let is_empty = judgement.verdict == Verdict::NoPhases && cases.len() > 1;
        judged.push(if is_empty { Judgement::of_empty_plan(file) } else { judgement });
    }
    Ok(judged.into_iter().reduce(Judgement::and))
}
