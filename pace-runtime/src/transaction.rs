//! Setting the scene for a decision, and carrying out what it asks for.

use std::borrow::Cow;
use std::fs;
use std::time::Duration;

use camino::Utf8Path;
use jiff::Timestamp;
use pace_core::Result;
use pace_core::board::Board;
use pace_core::layout::POINTER;
use pace_core::scene::{Caller, Effect, Scene};
use pace_core::world::Directory;

use crate::disk::Disk;
use crate::files::{self, Durability, TEMPORARY, failed};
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

/// Decides under the project's lock, then makes the changes. If the decision fails, nothing is written.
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
    apply(disk, &local, std::mem::take(&mut scene.effects), scene.now)?;
    board.save(&scene.board)?;
    session.map(|stored| stored.save(&scene.session)).transpose()?;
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

fn apply(disk: &Disk, local: &Local, effects: Vec<Effect>, now: Timestamp) -> Result<()> {
    let mut effects = effects.into_iter().peekable();
    while let Some(effect) = effects.next() {
        match effect {
            Effect::Write { path, bytes } => write_file(disk, &path, &bytes)?,
            Effect::Move { from, to } => {
                let dir = disk.confine(to.parent().unwrap_or(&to))?;
                fs::create_dir_all(dir)
                    .and_then(|()| fs::rename(&from, &to))
                    .map_err(failed("move", &from))?;
            }
            Effect::Remove(path) => fs::remove_file(&path).map_err(failed("remove", &path))?,
            Effect::Record { place, entry } => {
                let mut entries = vec![*entry];
                let alike =
                    |next: &Effect| matches!(next, Effect::Record { place: other, .. } if *other == place);
                while let Some(Effect::Record { entry, .. }) = effects.next_if(alike) {
                    entries.push(*entry);
                }
                ledger::append(disk, &place, entries, now)?;
            }
            Effect::Log(entry) => local.log(&entry)?,
        }
    }
    Ok(())
}

fn write_file(disk: &Disk, path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    let dir = disk.confine(path.parent().unwrap_or(path))?;
    // Under the lock, any such file was left by a writer that was killed.
    for left in disk.names(&dir).iter().filter(|name| name.starts_with(TEMPORARY)) {
        fs::remove_file(dir.join(left)).map_err(failed("remove", &dir.join(left)))?;
    }
    // A linked pointer is replaced, so that choosing a plan here never changes another checkout's choice.
    let target = if path.ends_with(POINTER) { path.to_owned() } else { disk.confine(path)? };
    files::replace(&target, bytes, Durability::Synced)
}
