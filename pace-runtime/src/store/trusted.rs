//! The settings, the off switch and the ledgers and records of approvals as a person or pace itself last left them.
//!
//! Gates refuse the writes to these files that they can see, and a script's they cannot. So pace keeps a copy of each,
//! named by its hash, and when a file no longer matches, asks whether it changed while an agent's command ran. If it
//! did, pace goes by the copy until a person accepts the change or the file is put back.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::Result;
use pace_core::base::text::{Text, digest};
use pace_core::config::Config;
use pace_core::kinds::Exempt;
use pace_core::project::io::{Dispute, FileProbe};
use pace_core::project::paths::{CONFIG, DISABLED, LOCAL, PACE, ledger_agent};
use pace_core::project::root::{Activation, ProjectRoot};
use pace_core::records::ledger::{self, Entry, PROOF_AGENT};
use pace_core::records::settings;
use pace_core::standard::ACCEPTED;
use pace_core::state::shared::SharedState;
use pace_core::state::touches::Span;

use super::local::{self, Stored};
use super::locate::RealFs;
use crate::git::Checkout;
use crate::sys::files::{self, Durability};
use crate::tree;

/// The directories of the records of a person's yes to changed tests and settings.
pub(crate) const RECORDS: [&str; 2] = [ACCEPTED, settings::DIR];
/// The name of the copy of a file that does not exist.
const ABSENT: &str = "absent";

/// One of those files.
pub(crate) struct Guarded<'a> {
    project: &'a ProjectRoot,
    path: &'a Utf8Path,
    local: Utf8PathBuf,
    key: String,
}

/// What one of those files counts as once pace has written it.
pub(crate) struct OwnWrite {
    pub path: Utf8PathBuf,
    content: Vec<u8>,
    is_disputed: bool,
}

impl OwnWrite {
    /// The write also adds `lines`.
    pub fn append(&mut self, lines: &[u8]) {
        self.content.extend(self.content.last().filter(|last| **last != b'\n').map(|_| b'\n'));
        self.content.extend(lines);
    }

    /// The write has been made. A dispute about the rest of the file stays open.
    pub fn made(&self, project: &ProjectRoot) {
        let guarded = Guarded::new(project, &self.path);
        // Without the copy, the worst that follows is a needless question.
        let _ = match self.is_disputed {
            true => guarded.replace_copy(Some(&self.content)).and_then(|()| guarded.mark()),
            false => guarded.trust(Some(&self.content)),
        };
    }
}

impl<'a> Guarded<'a> {
    pub fn new(project: &'a ProjectRoot, path: &'a Utf8Path) -> Self {
        // A ledger stays the same file when its plan moves to the archive or back.
        let place = path.iter().filter(|name| *name != ".archive");
        // Each making of the switch is a new act, though the file is always empty.
        let made =
            if path.ends_with(DISABLED) { format!("{:?}", tree::times(path).first()) } else { String::new() };
        Self { project, path, local: local::dir(project), key: digest(place.chain([made.as_str()])) }
    }

    /// Whether pace guards the file at `path`.
    pub fn covers(path: &Utf8Path) -> bool {
        path.file_name().and_then(ledger_agent) == Some(PROOF_AGENT)
            || path.ends_with(CONFIG)
            || is_record(path)
    }

    fn copies(&self) -> Utf8PathBuf {
        self.local.join("trusted").join(&self.key)
    }

    fn copy_of(&self, content: Option<&[u8]>) -> Utf8PathBuf {
        self.copies().join(
            content.map_or(ABSENT.into(), |bytes| format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))),
        )
    }

    fn marker(&self) -> Utf8PathBuf {
        self.local.join("disputed").join(&self.key)
    }

    /// What counts as the file's content, given what it holds. `may_copy` lets a person's change become the copy.
    pub fn content(&self, current: Option<Vec<u8>>, may_copy: bool) -> Option<Vec<u8>> {
        if RealFs.node(&self.copy_of(current.as_deref())).is_some() {
            return current;
        }
        match self.disputed(current.as_deref()) {
            Some(trusted) => trusted,
            None => {
                // Without the copy, git's last commit stands in for it.
                let _ = (may_copy && current.is_some()).then(|| self.trust(current.as_deref()));
                current
            }
        }
    }

    /// The content to go by in place of `current`, if an agent's command made that.
    fn disputed(&self, current: Option<&[u8]>) -> Option<Option<Vec<u8>>> {
        let is_marked = RealFs.node(&self.marker()).is_some();
        let mut began = None;
        if !is_marked {
            let (_, shared) = Stored::load::<SharedState>(self.local.join(local::SHARED)).ok()?;
            let worktree = self.project.main_checkout.as_ref().map(|_| self.project.root.as_path());
            let command = shared.command_at(worktree, &tree::times(self.path))?;
            if self.came_by_git(&command, current) {
                return None;
            }
            began = Some(command.from);
        }
        let copy = self.last_copy();
        let trusted = copy.clone().unwrap_or_else(|| self.committed(began));
        if self.means_the_same(trusted.as_deref(), current) {
            return None;
        }
        // The command's times are soon forgotten, and the next commit may have the change. If this fails, the times are
        // asked about again for as long as they last.
        let _ = copy.is_none().then(|| self.replace_copy(trusted.as_deref()));
        let _ = (!is_marked).then(|| self.mark());
        Some(trusted)
    }

    /// Whether `command` had git bring `content`, from the commit that is checked out or one that is being merged.
    fn came_by_git(&self, command: &Span, content: Option<&[u8]>) -> bool {
        let root = &self.project.root;
        let Some((checkout, name)) = Checkout::containing(root).zip(self.path.strip_prefix(root).ok()) else {
            return false;
        };
        let was_moved = match command.exempt {
            Exempt::Staged { may_edit } => {
                !may_edit || !checkout.committed_since(&command.git, root).contains(name)
            }
            _ => checkout.brought_since(&command.git, root).contains_key(name),
        };
        let mut commits = ["HEAD".into()].into_iter().chain(checkout.being_merged());
        was_moved
            && commits.any(|commit| checkout.file_at(&commit, self.path).ok().flatten().as_deref() == content)
    }

    /// Whether two contents differ only as a formatter would make them.
    fn means_the_same(&self, old: Option<&[u8]>, new: Option<&[u8]>) -> bool {
        let Some((old, new)) = old.zip(new) else { return old == new };
        let settings = |bytes| Config::layered(&[(self.path, &Text::decode(bytes).ok()?.content)]).ok();
        let json = |bytes| serde_json::from_str::<serde_json::Value>(&Text::decode(bytes).ok()?.content).ok();
        match self.path.extension() {
            Some("toml") => settings(old).is_some_and(|old| Some(old) == settings(new)),
            _ if is_record(self.path) => json(old).is_some_and(|old| Some(old) == json(new)),
            _ => ledger::lines::<Entry>(old).eq(ledger::lines::<Entry>(new)),
        }
    }

    fn last_copy(&self) -> Option<Option<Vec<u8>>> {
        let copies = RealFs
            .names(&self.copies())
            .into_iter()
            .filter(|name| !name.starts_with('.'))
            .map(|name| self.copies().join(name));
        let last = copies.max_by_key(|copy| tree::times(copy))?;
        (!last.ends_with(ABSENT)).then(|| local::read_own(&last)).transpose().ok()
    }

    /// The file in the last commit from `before` a command began, since the command may have made commits too.
    fn committed(&self, before: Option<Timestamp>) -> Option<Vec<u8>> {
        let checkout = Checkout::containing(&self.project.root)?;
        let commit = before.map_or(Some("HEAD".into()), |time| checkout.head_at(time))?;
        checkout.file_at(&commit, self.path).ok()?
    }

    /// Makes `content` the one that counts.
    pub fn trust(&self, content: Option<&[u8]>) -> Result<()> {
        self.replace_copy(content)?;
        let _ = fs::remove_file(self.marker());
        Ok(())
    }

    /// Notes a write of pace's own, before it is made. `change` makes the same of the content that counts.
    pub fn about_to_write(&self, change: impl FnOnce(Vec<u8>) -> Vec<u8>) -> OwnWrite {
        let current = read(self.path);
        let trusted = self.content(current.clone(), false);
        OwnWrite {
            path: self.path.into(),
            is_disputed: trusted != current,
            content: change(trusted.unwrap_or_default()),
        }
    }

    fn mark(&self) -> Result<()> {
        self.save(&self.marker(), self.path.as_str().as_bytes())
    }

    fn replace_copy(&self, content: Option<&[u8]>) -> Result<()> {
        let (copy, dir) = (self.copy_of(content), self.copies());
        self.save(&copy, content.unwrap_or_default())?;
        let outdated =
            RealFs.names(&dir).into_iter().map(|name| dir.join(name)).filter(|other| *other != copy);
        outdated.for_each(|other| drop(fs::remove_file(other)));
        Ok(())
    }

    fn save(&self, file: &Utf8Path, bytes: &[u8]) -> Result<()> {
        local::require_directories(
            &file.ancestors().skip(1).take(4).filter(|dir| dir.as_str().contains(PACE)).collect::<Vec<_>>(),
        )?;
        files::replace(file, bytes, Durability::Atomic)
    }
}

fn is_record(path: &Utf8Path) -> bool {
    path.parent().is_some_and(|dir| RECORDS.iter().any(|records| dir.ends_with(records)))
}

fn read(path: &Utf8Path) -> Option<Vec<u8>> {
    // Whatever is in the switch's place turns pace off.
    if path.ends_with(DISABLED) {
        return RealFs.node(path).map(|_| Vec::new());
    }
    let size = files::ordinary_size(path, fs::metadata(path)).ok()??;
    files::read_sized(path, size).ok()
}

/// Every change in `project` that waits for a person.
pub(crate) fn disputes(project: &ProjectRoot) -> Vec<Dispute> {
    let dir = local::dir(project).join("disputed");
    let mut markers = RealFs.names(&dir);
    markers.sort();
    let text = |bytes: Option<Vec<u8>>| bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let dispute = |name: String| {
        let path = Utf8PathBuf::from(text(local::read_own(&dir.join(&name)).ok())?);
        let (guarded, current) = (Guarded::new(project, &path), read(&path));
        let is_own =
            guarded.key == name && project.checkouts().any(|root| files::is_directly_in(root, &path));
        let trusted = is_own.then(|| guarded.content(current.clone(), false))?;
        if trusted == current {
            // It has been put back, and a person's next edit of it is their own.
            let _ = fs::remove_file(guarded.marker());
            return None;
        }
        Some(Dispute { trusted: text(trusted), changed: text(current), path })
    };
    markers.into_iter().filter_map(dispute).collect()
}

/// Lets the file at `path` count as it now is.
pub(crate) fn accept(project: &ProjectRoot, path: &Utf8Path) -> Result<()> {
    Guarded::new(project, path).trust(read(path).as_deref())
}

/// Whether `project` is off, or has no settings, only by the doing of an agent's command.
pub(crate) fn was_turned_off(project: &ProjectRoot) -> bool {
    let (switch, settings) = (project.root.join(DISABLED), project.root.join(CONFIG));
    match project.activation {
        Activation::Enforced => false,
        Activation::Disabled => {
            RealFs.node(&switch).is_some()
                && Guarded::new(project, &switch).content(Some(Vec::new()), false).is_none()
        }
        Activation::Advice | Activation::Absent => {
            RealFs.node(&project.root.join(LOCAL)).is_some()
                && Guarded::new(project, &settings).content(None, false).is_some()
        }
    }
}
