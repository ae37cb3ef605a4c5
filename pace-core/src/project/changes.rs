//! The changes to a project that one decision asks for. The runtime makes them afterwards.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use super::caller::Caller;
use super::io::ProjectIo;
use super::loaded_plan::{ADOPTED, LoadedPlan};
use super::location::{PlanLocation, Role};
use super::root::ProjectRoot;
use crate::base::text::{Text, excerpt};
use crate::config::Config;
use crate::records::ledger::Entry;
use crate::records::log::{LogEntry, LogKind};
use crate::{Error, Result};

/// A change for the runtime to make. They are made in order, and only if the whole decision succeeds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    /// Replace or create a file.
    Write {
        /// Its absolute path.
        path: Utf8PathBuf,
        /// All of its content.
        bytes: Vec<u8>,
    },
    /// Rename a file or directory.
    Move {
        /// Its path.
        from: Utf8PathBuf,
        /// Its new path.
        to: Utf8PathBuf,
    },
    /// Put one of pace's own files, or its removal, in git's index.
    Stage(Utf8PathBuf),
    /// Delete a file.
    Remove(Utf8PathBuf),
    /// Append to a plan's ledger.
    Record {
        /// The plan.
        location: PlanLocation,
        /// The event.
        entry: Box<Entry>,
        /// When it happened.
        at: Timestamp,
    },
    /// Let one of pace's own files count as it now is.
    Trust(Utf8PathBuf),
    /// Remember the look at the tree that was just taken, and with it this book of changes.
    KeepLook(Vec<u8>),
    /// Append to the local log.
    Log(LogEntry),
}

/// A project as it will be once the changes asked for so far are made.
pub struct Changes<'a> {
    /// The project's files and tree.
    pub io: &'a dyn ProjectIo,
    /// Where the project is.
    pub project: &'a ProjectRoot,
    /// Its settings.
    pub config: &'a Config,
    /// Who acts.
    pub caller: &'a Caller,
    /// The time of the decision.
    pub now: Timestamp,
    /// The changes asked for so far.
    pub effects: Vec<Effect>,
    /// The files that `effects` may write, so that an import of thousands need not search them for each.
    pub(crate) written: BTreeSet<Utf8PathBuf>,
}

impl<'a> Changes<'a> {
    /// Why the text of `loaded` cannot be trusted, if it cannot.
    pub fn damage(&self, loaded: &LoadedPlan) -> Option<Error> {
        let damage = loaded.plan.damage.first()?;
        let hint = match damage.line {
            Some(_) => "Repair the plan at that line.",
            None => "Give the plan's folder a name that no earlier plan has had.",
        };
        let error = Error::invalid(damage.to_string(), hint);
        Some(error.in_file(self.project.shown(&loaded.location.file(Role::Plan))))
    }

    /// A file's text, as it will be once the effects so far are carried out.
    pub fn read_text(&self, file: &Utf8Path) -> Result<Option<Text>> {
        let effects = if self.written.contains(file) { &self.effects[..] } else { &[] };
        let pending = effects.iter().find_map(|effect| match effect {
            Effect::Write { path, bytes } if path == file => Some(bytes),
            _ => None,
        });
        pending.map_or_else(|| self.io.read_text(file), |bytes| Text::decode(bytes).map(Some))
    }

    /// Asks for a file to be written, in place of any earlier request for it.
    pub fn write(&mut self, file: Utf8PathBuf, bytes: impl Into<Vec<u8>>) {
        if !self.written.insert(file.clone()) {
            self.effects.retain(|effect| !matches!(effect, Effect::Write { path, .. } if *path == file));
        }
        self.effects.push(Effect::Write { path: file, bytes: bytes.into() });
    }

    /// Asks for a file to be changed by `edit`, keeping its encoding. A missing file reads as empty.
    pub fn edit(&mut self, file: Utf8PathBuf, edit: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let old = self.read_text(&file)?.unwrap_or_default();
        let new = edit(&old.content).map_err(|error| error.in_file(self.project.shown(&file)))?;
        if new != old.content {
            self.write(file, old.encode(&new));
        }
        Ok(())
    }

    /// Asks for an event to be appended to the ledger of `loaded`.
    pub fn record(&mut self, loaded: &mut LoadedPlan, entry: Entry) {
        self.record_inherited(loaded);
        loaded.proofs.extend(entry.proof.clone().map(|proof| (entry.phase.clone(), proof)));
        self.effects.push(Effect::Record {
            location: loaded.location.clone(),
            entry: Box::new(entry),
            at: self.now,
        });
    }

    /// Asks for a line in the local log.
    pub fn log(&mut self, kind: LogKind, rule: Option<&str>, message: &str) {
        let (session, rule) = (self.caller.session.clone(), rule.map(Into::into));
        self.effects.push(Effect::Log(LogEntry {
            ts: self.now,
            session,
            agent: None,
            plan: None,
            kind,
            rule,
            message: excerpt(message, 400),
        }));
    }

    /// The caller's session id.
    pub fn session_id(&self) -> Option<&'a str> {
        self.caller.session.as_deref()
    }

    /// Asks for what `loaded` has inherited to be written to its ledger, once.
    pub(crate) fn record_inherited(&mut self, loaded: &LoadedPlan) {
        let is_asked =
            |effect: &Effect| matches!(effect, Effect::Record { entry, .. } if entry.event == ADOPTED);
        if loaded.inherited.is_empty() || self.effects.iter().any(is_asked) {
            return;
        }
        let record = |entry| Effect::Record {
            location: loaded.location.clone(),
            entry: Box::new(entry),
            at: self.now,
        };
        self.effects.extend(loaded.inherited.iter().cloned().map(record));
    }

    /// The findings file of `loaded`; empty if there is none.
    pub(crate) fn findings_of(&self, loaded: &LoadedPlan) -> Result<Text> {
        Ok(self.read_text(&loaded.location.file(Role::Findings))?.unwrap_or_default())
    }
}
