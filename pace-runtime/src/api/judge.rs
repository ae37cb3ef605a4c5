//! check-complete: which plans are judged, and on what evidence.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::layout::{Layout, Place, Role};
use pace_core::plan::{Plan, Verdict};
use pace_core::proof::Proof;
use pace_core::resolve::Why;
use pace_core::scene::Scene;
use pace_core::text::Text;
use pace_core::verdict::{Judgement, Shortfall, Trial};
use pace_core::work::Work;
use pace_core::world::World;
use pace_core::{Error, Result, artifacts};
use serde::Deserialize;

use super::checks::run_steady;
use crate::check::Watcher;
use crate::disk::{Bare, Disk};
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

/// A plan to judge, and its text at the base if only what has moved since is to count.
type Case = (Work, Option<Plan>);

impl Project {
    /// Gives the verdict, and writes nothing.
    pub fn check_complete(&self, options: &CheckOptions, watcher: &mut dyn Watcher) -> Result<Judgement> {
        if let Some(file) = &options.file {
            return self.check_file(file, options, watcher);
        }
        let disk = self.disk(false)?;
        transaction::read(&disk, &self.caller, |scene| {
            let cases = match &options.since {
                Some(base) => moved_since(&disk, scene, base)?,
                None => chosen(scene, options.all)?.into_iter().map(|work| (work, None)).collect(),
            };
            let judgement = judge(&disk, scene, cases, options.run, watcher)?;
            Ok(judgement.unwrap_or_else(|| match options.since {
                Some(_) => Judgement::empty(Verdict::Complete, None),
                None => Judgement::empty(Verdict::NoPhases, Some("there is no open plan")),
            }))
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
        let dir = path.parent().unwrap_or(&path);
        let owner = Project { dir: dir.into(), pin: None, ..self.clone() };
        let root = owner.site().root;
        let id = dir.file_name().unwrap_or_default();
        let places = [Place::named(&root, id), Place::archived(&root, id), Place::root(&root)];
        // A vault lies outside the project, so the caller's own artifacts are tried too.
        let artifacts = [&owner, self].into_iter().find_map(|project| {
            let place = artifacts::find(&Bare, &project.site())?;
            place.plan_files().any(|file| file == path).then(|| project.clone().with_plan(&place.id))
        });
        if let Some(owner) = artifacts {
            return owner
                .check_complete(&CheckOptions { file: None, all: false, ..options.clone() }, watcher);
        }
        match places.into_iter().find(|place| place.file(Role::Plan) == path) {
            Some(place)
                if owner.site().activation == pace_core::site::Activation::Enforced || options.run =>
            {
                owner
                    .with_plan(place.id)
                    .check_complete(&CheckOptions { file: None, all: false, ..options.clone() }, watcher)
            }
            _ if options.run || options.since.is_some() => Err(Error::usage(
                format!("{named} is not one of a project's plans"),
                "Leave out --run and --since.",
            )),
            _ => Judgement::of_text(&text.content, Some(&named)),
        }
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

/// The plans, open or closed but not abandoned, that differ from the merge base with `base`.
fn moved_since(disk: &Disk, scene: &mut Scene, base: &str) -> Result<Vec<Case>> {
    let (checkout, root) = (disk.repository_for_since()?, &disk.site.root);
    let commit = checkout.merge_base(base)?;
    let changed: BTreeSet<_> = checkout.changed_since(&commit, root)?.into_iter().collect();
    let places: Vec<_> = match &scene.caller.plan {
        Some(id) => vec![scene.plans().named(id)?],
        None => scene.plans().open().chain(scene.plans().closed()).collect(),
    };
    let mut cases = Vec::new();
    for place in places.into_iter().filter(|place| place.plan_files().any(|file| changed.contains(&file))) {
        let before = place.parse(|file| {
            let mut before = None;
            for then in [&place, &Place::named(root, &place.id), &Place::archived(root, &place.id)] {
                let file = then.dir.join(file.file_name().unwrap_or_default());
                before = before.map_or_else(|| checkout.file_at(&commit, &file), |bytes| Ok(Some(bytes)))?;
            }
            Ok(Text::decode(&before.unwrap_or_default()).unwrap_or_default().content)
        })?;
        let work = Work::load(disk, place)?;
        let abandoned = work.is_closed()
            && work.proofs.closing.is_some_and(|closing| closing.verdict != Verdict::Complete);
        cases.extend((!abandoned).then_some((work, Some(before))));
    }
    Ok(cases)
}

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
        let mut commands = BTreeSet::new();
        for (work, base) in &cases {
            commands.extend(
                Trial { work, file: None, policy, base: base.as_ref() }
                    .checks()
                    .into_keys()
                    .map(String::from),
            );
        }
        let runs = run_all(disk, commands, watcher)?;
        for (work, _) in &mut cases {
            work.proofs.forget_runs();
            work.proofs.extend(runs.iter().map(|run| (String::new(), Proof::Evidence(run.clone()))));
        }
    }
    let judged = cases.iter().map(|(work, base)| {
        let file = work.place.file(Role::Plan);
        Trial { policy, base: base.as_ref(), ..scene.trial(work, &file) }.judge(&|| disk.fingerprint())
    });
    let mut judged = judged.collect::<Result<Vec<_>>>()?;
    // Among several, a plan with nothing in it makes the verdict incomplete, and has to be named.
    for (judgement, (work, _)) in judged.iter_mut().zip(&cases) {
        if judgement.verdict == Verdict::NoPhases && cases.len() > 1 {
            let file = Some(scene.site.shown(&work.place.file(Role::Plan)).into());
            judgement.reasons.push(Shortfall {
                file,
                line: None,
                message: "it has no phases or tasks".into(),
            });
        }
    }
    Ok(judged.into_iter().reduce(Judgement::and))
}

/// Runs each command, and once more those that passed on a tree which a later one changed.
fn run_all(
    disk: &Disk,
    commands: BTreeSet<String>,
    watcher: &mut dyn Watcher,
) -> Result<Vec<pace_core::proof::Evidence>> {
    let mut runs = BTreeMap::new();
    for command in &commands {
        runs.insert(command, run_steady(disk, command, None, watcher)?.evidence);
    }
    let tree = runs.values().next_back().and_then(|last| last.tree.clone());
    for (command, run) in
        runs.iter_mut().filter(|(_, run)| run.passed() && tree.is_some() && run.tree != tree)
    {
        *run = run_steady(disk, command, None, watcher)?.evidence;
    }
    Ok(runs.into_values().collect())
}
