//! Tidying a project.

use std::fs;

use camino::Utf8Path;
use jiff::{SignedDuration, Timestamp};
use pace_core::Result;
use pace_core::layout::{Place, Role};
use pace_core::ops::{self, Swept, Tidying};
use pace_core::scene::Scene;
use pace_core::text::counted;
use pace_core::work::Work;
use pace_core::world::Directory;
use serde::Deserialize;

use crate::disk::Disk;
use crate::files::failed;
use crate::project::PATIENCE;
use crate::{Project, local, transaction};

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
        let mut disk = self.existing()?;
        disk.writable = !dry_run;
        // The slow part, with the fingerprint that `disk` then keeps, is done before any hook has to wait.
        let (mut swept, due) = transaction::read(&disk, &self.caller, |scene| {
            let (mut swept, mut due) = (Vec::new(), Vec::new());
            for place in self.places_to_sweep(scene)? {
                match sweep_plan(scene, &place, force) {
                    Ok(done) if dry_run || done.iter().all(|one| one.action == Tidying::Left) => {
                        swept.extend(done)
                    }
                    Ok(_) => due.push(place),
                    Err(error) => swept.push(Swept::new(Tidying::Left, Some(&place.id), error.message)),
                }
                scene.effects.clear();
            }
            swept.extend(dry_run.then(|| ops::sweep_board(scene, force)).into_iter().flatten());
            Ok((swept, due))
        })?;
        for place in due {
            swept.extend(transaction::write(&disk, &self.caller, PATIENCE, |scene| {
                sweep_plan(scene, &place, force)
            })?);
        }
        if dry_run {
            swept.extend(drop_old_state(&disk, |_| Ok(()))?);
            return Ok(swept);
        }
        transaction::write(&disk, &self.caller, PATIENCE, |scene| {
            swept.extend(ops::sweep_board(scene, force));
            swept
                .extend(drop_old_state(&disk, |file| fs::remove_file(file).map_err(failed("remove", file)))?);
            Ok(swept)
        })
    }

    fn places_to_sweep(&self, scene: &Scene) -> Result<Vec<Place>> {
        Ok(match &self.caller.plan {
            Some(id) => vec![scene.plans().named(id)?],
            None => scene.plans().open().collect(),
        })
    }
}

fn sweep_plan(scene: &mut Scene, place: &Place, force: bool) -> Result<Vec<Swept>> {
    let work = Work::load(scene.world, place.clone())?;
    if work.is_closed() {
        return Ok(Vec::new());
    }
    let written = Role::ALL.into_iter().filter_map(|role| modified(&place.file(role))).max();
    ops::sweep_plan(scene, work, written.unwrap_or(scene.now), force)
}

fn modified(file: &Utf8Path) -> Option<Timestamp> {
    fs::symlink_metadata(file).ok().filter(fs::Metadata::is_file)?.modified().ok()?.try_into().ok()
}

fn drop_old_state(disk: &Disk, remove: impl Fn(&Utf8Path) -> Result<()>) -> Result<Option<Swept>> {
    let (dir, now) = (local::dir(&disk.site), Timestamp::now());
    let names =
        disk.names(&dir).into_iter().filter(|name| PERISHABLE.iter().any(|start| name.starts_with(start)));
    let is_old = |file: &_| modified(file).is_some_and(|time| now.duration_since(time) > KEPT);
    let old: Vec<_> = names.map(|name| dir.join(name)).filter(|file| is_old(file.as_path())).collect();
    old.iter().try_for_each(|file| remove(file))?;
    let subject = format!("{} of local state, unused for a week", counted(old.len(), "file"));
    Ok((!old.is_empty()).then(|| Swept::new(Tidying::Dropped, None, subject)))
}
