//! Tidying a project.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::{SignedDuration, Timestamp};
use pace_core::base::text::counted;
use pace_core::commands::{self, Swept, Tidying};
use pace_core::project::io::FileProbe;
use pace_core::project::location::{PlanLocation, Role};
use pace_core::txn::Txn;
use pace_core::{Result, layouts};
use serde::Deserialize;

use crate::project::PATIENCE;
use crate::store::baseline::{self, Baseline};
use crate::store::local;
use crate::sys::files::failed;
use crate::txn::open_project::OpenProject;
use crate::{Project, txn};

/// How long an unused session, check log or cache is kept.
const KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);
/// How the names of those files begin.
const PERISHABLE: [&str; 3] = ["session-", "check-", "tree-"];

/// How to sweep.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SweepOptions {
    /// Take all work for idle.
    pub force: bool,
    /// Say what would be done, and change nothing.
    pub dry_run: bool,
}

impl Project {
    /// Parks idle work, frees dead claims, archives complete plans and drops old local state. It marks
    /// nothing done. Bound to a plan, it parks and archives only that.
    pub fn sweep(&self, options: SweepOptions) -> Result<Vec<Swept>> {
        let SweepOptions { force, dry_run } = options;
        if force && !dry_run {
            self.require_no_agent("park work that is not idle")?;
        }
        let mut opened = self.existing()?;
        opened.writable = !dry_run;
        // The slow part, with the fingerprint that `opened` then keeps, is done before any hook has to wait.
        let (mut swept, due) = txn::read(&opened, &self.caller, |txn| {
            let (mut swept, mut due) = (Vec::new(), Vec::new());
            for location in self.plans_to_sweep(txn)? {
                match sweep_plan(txn, &location, force) {
                    Ok(done) if dry_run || done.iter().all(|one| one.action == Tidying::Left) => {
                        swept.extend(done)
                    }
                    Ok(_) => due.push(location),
                    Err(error) => swept.push(Swept::new(Tidying::Left, Some(&location.id), error.message)),
                }
                txn.effects.clear();
            }
            swept.extend(dry_run.then(|| commands::sweep_shared(txn, force)).into_iter().flatten());
            Ok((swept, due))
        })?;
        for location in due {
            swept.extend(txn::write(&opened, &self.caller, PATIENCE, |txn| {
                sweep_plan(txn, &location, force)
            })?);
        }
        if dry_run {
            swept.extend(drop_old_state(&opened, |_| Ok(()))?);
            return Ok(swept);
        }
        txn::write(&opened, &self.caller, PATIENCE, |txn| {
            swept.extend(commands::sweep_shared(txn, force));
            swept.extend(drop_old_state(&opened, |file| {
                fs::remove_file(file).map_err(failed("remove", file))
            })?);
            let in_use = |dir: &Utf8Path| {
                txn.shared
                    .touches
                    .iter()
                    .any(|one| dir == Baseline::dir_of(txn.project, one.worktree.as_deref()))
            };
            swept.extend(drop_old_baselines(&opened, in_use)?);
            Ok(swept)
        })
    }

    fn plans_to_sweep(&self, txn: &Txn) -> Result<Vec<PlanLocation>> {
        Ok(match &self.caller.plan {
            Some(id) => vec![txn.plans().named(id)?],
            None => txn.plans().open().collect(),
        })
    }
}

fn sweep_plan(txn: &mut Txn, location: &PlanLocation, force: bool) -> Result<Vec<Swept>> {
    let loaded = layouts::load(txn.io, location.clone())?;
    if loaded.is_closed() {
        return Ok(Vec::new());
    }
    let written = Role::ALL.into_iter().filter_map(|role| modified(&location.file(role))).max();
    commands::sweep_plan(txn, loaded, written.unwrap_or(txn.now), force)
}

fn modified(file: &Utf8Path) -> Option<Timestamp> {
    fs::symlink_metadata(file).ok().filter(fs::Metadata::is_file)?.modified().ok()?.try_into().ok()
}

fn drop_old_state(opened: &OpenProject, remove: impl Fn(&Utf8Path) -> Result<()>) -> Result<Option<Swept>> {
    let (dir, now) = (local::dir(&opened.project), Timestamp::now());
    let names =
        opened.names(&dir).into_iter().filter(|name| PERISHABLE.iter().any(|start| name.starts_with(start)));
    let is_old = |file: &_| modified(file).is_some_and(|time| now.duration_since(time) > KEPT);
    let old: Vec<_> = names.map(|name| dir.join(name)).filter(|file| is_old(file.as_path())).collect();
    old.iter().try_for_each(|file| remove(file))?;
    let subject = format!("{} of local state, unused for a week", counted(old.len(), "file"));
    Ok((!old.is_empty()).then(|| Swept::new(Tidying::Dropped, None, subject)))
}

/// Drops the copies of files that nothing refers to any more, and the baselines of checkouts that are not in use.
fn drop_old_baselines(opened: &OpenProject, in_use: impl Fn(&Utf8Path) -> bool) -> Result<Option<Swept>> {
    let (dir, own) = (local::dir(&opened.project), Baseline::of(&opened.project));
    let dirs = opened
        .names(&dir)
        .into_iter()
        .filter(|name| name.starts_with(baseline::PREFIX))
        .map(|name| dir.join(name));
    let is_old = |dir: &Utf8PathBuf| {
        modified(&dir.join("snapshot")).is_some_and(|time| Timestamp::now().duration_since(time) > KEPT)
    };
    let old: Vec<_> = dirs.filter(is_old).filter(|dir| !in_use(dir)).collect();
    old.iter().try_for_each(|dir| fs::remove_dir_all(dir).map_err(failed("remove", dir)))?;
    // A copy made for an edit is not in the book until the next look.
    if !in_use(own.dir()) {
        own.tidy()?;
    }
    let subject = format!("{}, unused for a week", counted(old.len(), "baseline"));
    Ok((!old.is_empty()).then(|| Swept::new(Tidying::Dropped, None, subject)))
}
