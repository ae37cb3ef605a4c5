//! What is kept of the last look at one checkout's tree: a snapshot, the book of changes, and copies of old content.

use std::collections::HashSet;
use std::fs::{self, File};
use std::time::UNIX_EPOCH;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::Result;
use pace_core::base::text::digest;
use pace_core::project::root::ProjectRoot;
use pace_core::project::tree::Version;
use pace_core::state::book::ChangeBook;

use super::contents::Contents;
use super::local;
use crate::sys::files::{self, Durability, failed};
use crate::tree::{MAX_TEXT_BYTES, OnePath, Snapshot, has_id};

/// How the name of each checkout's directory in local state begins.
pub(crate) const PREFIX: &str = "baseline-";
/// Room for a snapshot of about four million files.
const LIMIT: u64 = 256 << 20;
/// Past this many packs or bytes, the copies that nothing refers to are dropped without waiting for a sweep.
const TIDY_AT: (usize, u64) = (64, 512 << 20);

pub(crate) struct Baseline<'a> {
    root: &'a Utf8Path,
    dir: Utf8PathBuf,
}

impl<'a> Baseline<'a> {
    pub fn of(project: &'a ProjectRoot) -> Self {
        Self { root: &project.root, dir: Self::dir_of(project, Some(&project.root)) }
    }

    /// The directory for one of the project's linked worktrees, or for its main checkout.
    pub fn dir_of(project: &ProjectRoot, worktree: Option<&Utf8Path>) -> Utf8PathBuf {
        let root = worktree.or(project.main_checkout.as_deref()).unwrap_or(&project.root);
        local::dir(project).join(format!("{PREFIX}{}", digest([root.as_str()])))
    }

    pub fn dir(&self) -> &Utf8Path {
        &self.dir
    }

    pub fn contents(&self) -> Contents {
        Contents { file: self.dir.join("copies") }
    }

    /// When the last look began, which is the time that its file is given.
    pub fn taken(&self) -> Option<Timestamp> {
        self.found("snapshot")?.modified().ok()?.try_into().ok()
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        Snapshot::from_bytes(self.read("snapshot")?, self.taken()?)
    }

    pub fn book(&self) -> Vec<u8> {
        self.read("book.json").unwrap_or_default()
    }

    fn found(&self, name: &str) -> Option<fs::Metadata> {
        fs::symlink_metadata(self.dir.join(name)).ok().filter(|found| found.is_file() && found.len() <= LIMIT)
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.found(name).and_then(|_| fs::read(self.dir.join(name)).ok())
    }

    /// Keeps copies of these versions of files.
    pub fn keep(&self, files: impl Iterator<Item = (Version, Vec<u8>)>) -> Result<()> {
        local::require_directories(&[&self.dir])?;
        self.contents().add(files.map(|(version, bytes)| (version.id, bytes)))
    }

    /// Saves `book`, and the snapshot if there is a new one, with the one that it follows. The snapshot goes last:
    /// if that is not reached, the next look finds the same differences again.
    pub fn save(&self, book: &[u8], look: Option<(&Snapshot, &Snapshot)>) -> Result<()> {
        local::require_directories(&[&self.dir])?;
        if let Some((earlier, latest)) = look {
            let read = |(path, version): (Utf8PathBuf, Version)| {
                Some((version, content_at(self.root, &path, version)?))
            };
            self.keep(latest.only_on_disk(earlier).into_iter().filter_map(read))?;
        }
        if book != self.book() {
            files::replace(&self.dir.join("book.json"), book, Durability::Atomic)?;
        }
        let Some((earlier, latest)) = look else { return Ok(()) };
        let file = self.dir.join("snapshot");
        if earlier.as_bytes() != latest.as_bytes() {
            files::replace(&file, latest.as_bytes(), Durability::Atomic)?;
        }
        let taken = UNIX_EPOCH + latest.taken.as_duration().unsigned_abs();
        let dated = File::options().write(true).open(&file).and_then(|file| file.set_modified(taken));
        dated.map_err(failed("write", &file))?;
        let (packs, bytes) = self.contents().size();
        if packs > TIDY_AT.0 || bytes > TIDY_AT.1 { self.tidy() } else { Ok(()) }
    }

    /// Drops the copies that neither the snapshot nor the book refers to. The caller holds the lock.
    pub fn tidy(&self) -> Result<()> {
        let book: ChangeBook = serde_json::from_slice(&self.book()).unwrap_or_default();
        let histories = book.pages.iter().flat_map(|page| page.files.values());
        let in_book =
            histories.flat_map(|history| [history.before, history.counted_from, history.after]).flatten();
        let mut wanted: HashSet<_> = in_book.map(|version| version.id).collect();
        wanted.extend(self.snapshot().iter().flat_map(Snapshot::ids));
        self.contents().keep_only(&wanted)
    }
}

/// The content of the file at `path` below `root`, if it is at `version`.
pub(crate) fn content_at(root: &Utf8Path, path: &Utf8Path, version: Version) -> Option<Vec<u8>> {
    // Most files are stored as they are, which saves reading git's settings for each.
    let file = root.join(path);
    let is_small =
        fs::symlink_metadata(&file).is_ok_and(|found| found.is_file() && found.len() <= MAX_TEXT_BYTES);
    let exact = is_small.then(|| fs::read(&file).ok()).flatten().filter(|bytes| has_id(bytes, version));
    exact.or_else(|| OnePath::of(root, &file).read_version().filter(|(found, _)| found.id == version.id)?.1)
}
