//! Setting the scene for a decision, and carrying out what it asks for.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use camino::Utf8Path;
use jiff::Timestamp;
use pace_core::Result;
use pace_core::board::Board;
use pace_core::layout::POINTER;
use pace_core::scene::{Caller, Effect, Scene};
use pace_core::world::Directory;

use crate::batch::Batch;
use crate::disk::Disk;
use crate::files::{TEMPORARY, failed};
use crate::ledger;
use crate::local::{Local, Stored};

/// Decides on the project as it is, and changes nothing.
pub(crate) fn read<T>(
    disk: &Disk,
    caller: &Caller,
    decide: impl FnOnce(&mut Scene) -> Result<T>,
) -> Result<T> {
    // The lock is let go at once: what follows may take as long as a walk of the tree.
    let local = Local::shared(&disk.site)?;
    let caller = identified(caller, &local)?;
    let (mut scene, ..) = stage(disk, &caller, &local)?;
    drop(local);
    decide(&mut scene)
}

/// Decides under the project's lock, then makes the changes. If the decision fails, or the disk is full, nothing is
/// written.
pub(crate) fn write<T>(
    disk: &Disk,
    caller: &Caller,
    patience: Duration,
    decide: impl FnOnce(&mut Scene) -> Result<T>,
) -> Result<T> {
    let local = Local::exclusive(&disk.site, patience)?;
    let caller = identified(caller, &local)?;
    let (mut scene, board, session) = stage(disk, &caller, &local)?;
    scene.stay_alive();
    let answer = decide(&mut scene)?;
    let mut batch = prepare(disk, &local, std::mem::take(&mut scene.effects))?;
    board.save(&scene.board)?;
    session.map(|stored| stored.save(&scene.session)).transpose()?;
    batch.commit()?;

    Ok(answer)
}

/// An agent whose shell has no session id is the session that the hooks saw begin a pace command.
fn identified<'a>(caller: &'a Caller, local: &Local) -> Result<Cow<'a, Caller>> {
    if !caller.is_anonymous_agent() {
        return Ok(Cow::Borrowed(caller));
    }
    let (_, board) = Stored::load::<Board>(local.board_file())?;
    Ok(Cow::Owned(Caller { session: board.runner(Timestamp::now()).map(Into::into), ..caller.clone() }))
}

fn stage<'a>(
    disk: &'a Disk,
    caller: &'a Caller,
    local: &Local,
) -> Result<(Scene<'a>, Stored, Option<Stored>)> {
    let mut scene = Scene::new(disk, &disk.site, &disk.config, caller, Timestamp::now());
    let (board, mut session);
    (board, scene.board) = Stored::load(local.board_file())?;
    session = None;
    if let Some(id) = &caller.session {
        let (stored, state) = Stored::load(local.session_file(id))?;
        (session, scene.session) = (Some(stored), state);
    }
    Ok((scene, board, session))
}

fn prepare(disk: &Disk, local: &Local, effects: Vec<Effect>) -> Result<Batch> {
    let (mut batch, mut swept) = (Batch::default(), BTreeSet::new());
    let mut effects = effects.into_iter().peekable();
    while let Some(effect) = effects.next() {
        match effect {
            Effect::Write { path, bytes } => {
                let dir = disk.confine(path.parent().unwrap_or(&path))?;
                // A linked pointer is replaced, so that choosing a plan here never changes another checkout's choice.
                let target = if path.ends_with(POINTER) {
                    dir.join(path.file_name().unwrap_or_default())
                } else {
                    disk.confine(&path)?
                };
                if swept.insert(target.with_file_name("")) {
                    remove_leftovers(disk, target.parent().unwrap_or(&dir))?;
                }
                batch.write(&target, &bytes)?;
            }
            Effect::Move { from, to } => {
                disk.confine(to.parent().unwrap_or(&to))?;
                batch.rename(&from, &to)?;
            }
            Effect::Remove(path) => batch.remove(&path),
            Effect::Record { place, entry, at } => {
                let mut entries = vec![(*entry, at)];
                let alike =
                    |next: &Effect| matches!(next, Effect::Record { place: other, .. } if *other == place);
                while let Some(Effect::Record { entry, at, .. }) = effects.next_if(alike) {
                    entries.push((*entry, at));
                }
                ledger::append(disk, &mut batch, &place, entries)?;
            }
            Effect::Log(entry) => local.log(&entry)?,
        }
    }
    Ok(batch)
}

/// Under the lock, any temporary file in `dir` was left by a writer that was killed.
fn remove_leftovers(disk: &Disk, dir: &Utf8Path) -> Result<()> {
    let mut left =
        disk.names(dir).into_iter().filter(|name| name.starts_with(TEMPORARY)).map(|name| dir.join(name));
    left.try_for_each(|file| fs::remove_file(&file).map_err(failed("remove", &file)))
}
