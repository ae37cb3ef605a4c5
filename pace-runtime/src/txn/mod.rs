//! Setting the scene for a decision, and carrying out what it asks for.

pub(crate) mod open_project;
mod tree_io;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;

use std::time::Duration;

use camino::Utf8Path;
use jiff::Timestamp;
use pace_core::Result;
use pace_core::project::caller::{Actor, Caller};
use pace_core::project::changes::Effect;
use pace_core::project::io::FileProbe;
use pace_core::project::paths::{CONFIG, POINTER};
use pace_core::project::root::Activation;
use pace_core::records::ledger::PROOF_AGENT;
use pace_core::state::shared::SharedState;
use pace_core::txn::Txn;

use crate::store::ledger;
use crate::store::local::{Local, Stored, json_line};
use crate::store::trusted::{self, Guarded, OwnWrite};
use crate::sys::batch::{Batch, after_move};
use crate::sys::files::{TEMPORARY, failed};
use crate::txn::open_project::OpenProject;

/// Decides on the project as it is, and changes nothing.
pub(crate) fn read<T>(
    opened: &OpenProject,
    caller: &Caller,
    decide: impl FnOnce(&mut Txn) -> Result<T>,
) -> Result<T> {
    // The lock is let go at once: what follows may take as long as a walk of the tree.
    let local = Local::shared(&opened.project)?;
    let caller = identified(caller, &local)?;
    let (mut txn, ..) = stage(opened, &caller, &local)?;
    drop(local);
    decide(&mut txn)
}

/// Decides under the project's lock, then makes the changes. If the decision fails, or the disk is full, nothing is
/// written.
pub(crate) fn write<T>(
    opened: &OpenProject,
    caller: &Caller,
    patience: Duration,
    decide: impl FnOnce(&mut Txn) -> Result<T>,
) -> Result<T> {
    let local = Local::exclusive(&opened.project, patience)?;
    let caller = identified(caller, &local)?;
    let (mut txn, shared, session) = stage(opened, &caller, &local)?;
    txn.stay_alive();
    let answer = decide(&mut txn)?;
    let effects = std::mem::take(txn.final_effects());
    let to_stage = effects.iter().filter_map(|effect| match effect {
        Effect::Stage(file) if !crate::tree::is_ignored(&opened.project.root, file) => Some(file.clone()),
        _ => None,
    });
    let to_stage: Vec<_> = to_stage.collect();
    let name = || txn.session_id().filter(|_| caller.actor != Actor::Person).map(|id| txn.session.name(id));
    let (mut batch, own_writes) = prepare(opened, &local, effects, &name)?;
    shared.save(&txn.shared)?;
    session.map(|stored| stored.save(&txn.session)).transpose()?;
    batch.commit()?;
    if let Some(checkout) = (!to_stage.is_empty()).then(|| opened.checkout()).flatten() {
        checkout.stage(&to_stage);
    }
    // Settings that a program writes are judged by when they were written: the program may be an agent's script.
    let counts = |write: &&OwnWrite| caller.actor == Actor::Person || !write.path.ends_with(CONFIG);
    for write in
        own_writes.iter().filter(counts).filter(|_| opened.project.activation == Activation::Enforced)
    {
        write.made(&opened.project);
    }
    Ok(answer)
}

/// An agent whose shell has no session id is the session that the hooks saw begin a pace command.
fn identified<'a>(caller: &'a Caller, local: &Local) -> Result<Cow<'a, Caller>> {
    if !caller.is_anonymous_agent() {
        return Ok(Cow::Borrowed(caller));
    }
    let (_, shared) = Stored::load::<SharedState>(local.board_file())?;
    Ok(Cow::Owned(Caller { session: shared.runner(Timestamp::now()).map(Into::into), ..caller.clone() }))
}

fn stage<'a>(
    opened: &'a OpenProject,
    caller: &'a Caller,
    local: &Local,
) -> Result<(Txn<'a>, Stored, Option<Stored>)> {
    opened.forget_look();
    let mut txn = Txn::new(opened, &opened.project, &opened.config, caller, Timestamp::now());
    let (shared, mut session);
    (shared, txn.shared) = Stored::load(local.board_file())?;
    session = None;
    if let Some(id) = &caller.session {
        let (stored, state) = Stored::load(local.session_file(id))?;
        (session, txn.session) = (Some(stored), state);
    }
    Ok((txn, shared, session))
}

fn prepare(
    opened: &OpenProject,
    local: &Local,
    effects: Vec<Effect>,
    agent_name: &dyn Fn() -> Option<String>,
) -> Result<(Batch, Vec<OwnWrite>)> {
    let (mut batch, mut swept, mut own_writes) = (Batch::default(), BTreeSet::new(), Vec::<OwnWrite>::new());
    let mut effects = effects.into_iter().peekable();
    while let Some(effect) = effects.next() {
        match effect {
            Effect::Write { path, bytes } => {
                let dir = opened.files().confine(path.parent().unwrap_or(&path))?;
                // A linked pointer is replaced, so that choosing a plan here never changes another checkout's choice.
                let target = if path.ends_with(POINTER) {
                    dir.join(path.file_name().unwrap_or_default())
                } else {
                    opened.files().confine(&path)?
                };
                if swept.insert(target.with_file_name("")) {
                    remove_leftovers(opened, target.parent().unwrap_or(&dir))?;
                }
                batch.write(&target, &bytes)?;
                if Guarded::covers(&path) {
                    own_writes.push(Guarded::new(&opened.project, &path).about_to_write(|_| bytes));
                }
            }
            Effect::Move { from, to } => {
                opened.files().confine(to.parent().unwrap_or(&to))?;
                for write in own_writes.iter_mut() {
                    if let Some(moved) = after_move(&write.path, &from, &to) {
                        write.path = moved;
                    }
                }
                batch.rename(&from, &to)?;
            }
            Effect::Remove(path) => batch.remove(&path),
            // This follows once the files are in place.
            Effect::Stage(_) => {}
            Effect::Record { location, entry, at } => {
                let mut entries = vec![(*entry, at)];
                let alike = |next: &Effect| matches!(next, Effect::Record { location: other, .. } if *other == location);
                while let Some(Effect::Record { entry, at, .. }) = effects.next_if(alike) {
                    entries.push((*entry, at));
                }
                let file = location.ledger(PROOF_AGENT);
                let has_proofs = entries.iter().any(|(entry, _)| entry.agent == PROOF_AGENT);
                if has_proofs && own_writes.iter().all(|write| write.path != file) {
                    own_writes.push(Guarded::new(&opened.project, &file).about_to_write(|old| old));
                }
                let records = ledger::append(opened.files(), &mut batch, &location, entries, agent_name())?;
                let lines = records
                    .iter()
                    .filter(|record| record.entry.agent == PROOF_AGENT)
                    .flat_map(json_line)
                    .collect::<Vec<_>>();
                own_writes
                    .iter_mut()
                    .filter(|write| write.path == file)
                    .for_each(|write| write.append(&lines));
            }
            Effect::Trust(path) => trusted::accept(&opened.project, &path)?,
            Effect::KeepLook(book) => opened.keep_look(&book)?,
            // The log is for people to read later, and nothing waits on it.
            Effect::Log(entry) => drop(local.log(&entry)),
        }
    }
    Ok((batch, own_writes))
}

/// Under the lock, any temporary file in `dir` was left by a writer that was killed.
fn remove_leftovers(opened: &OpenProject, dir: &Utf8Path) -> Result<()> {
    let mut left =
        opened.names(dir).into_iter().filter(|name| name.starts_with(TEMPORARY)).map(|name| dir.join(name));
    left.try_for_each(|file| fs::remove_file(&file).map_err(failed("remove", &file)))
}
