//! The version of every file at one moment, kept in the form in which it is saved.

use std::fs;

use crate::sys::sealed;
use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::base::text::slashed;
use pace_core::project::tree::{FileMode, Version};

use super::MAX_TEXT_BYTES;
use super::cache::Stamp;
use crate::git::index::short_id;

/// The files of a tree, sorted by path.
#[derive(Default)]
pub struct Snapshot {
    /// When the walk began.
    pub taken: Timestamp,
    /// A record for each file, and then a checksum. The time is not among them, so the same tree gives the same bytes.
    bytes: Vec<u8>,
    /// Where each record begins.
    starts: Vec<u32>,
}

/// One file of a snapshot.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub path: &'a [u8],
    pub version: Version,
    /// What the file system said of it; `None` if git's index has this version, so that git can give its content.
    pub unstaged: Option<Stamp>,
}

impl<'a> File<'a> {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend([self.version.mode as u8, self.unstaged.is_none().into()]);
        bytes.extend(self.version.id);
        bytes.extend(self.unstaged.into_iter().flat_map(Stamp::to_bytes));
        bytes.extend(self.path);
        bytes.push(0);
    }

    /// Takes one record from the start of `bytes`.
    fn read(bytes: &mut &'a [u8]) -> Option<Self> {
        let &[mode, is_staged] = bytes.split_off(..2)? else { return None };
        let version = Version { mode: FileMode::of_letter(mode)?, id: short_id(bytes.split_off(..20)?) };
        let unstaged = match is_staged {
            0 => Some(Stamp::from_bytes(bytes.split_off(..32)?.first_chunk()?)),
            _ => None,
        };
        let path = bytes.split_off(..memchr::memchr(0, bytes)? + 1)?.split_last()?.1;
        Some(Self { path, version, unstaged })
    }

    /// Its path as the core spells it.
    pub fn shown(&self) -> Utf8PathBuf {
        self.path.to_str_lossy().as_ref().into()
    }
}

impl Snapshot {
    /// The snapshot of `files`, which are sorted by path.
    pub(super) fn of<'a>(files: impl Iterator<Item = File<'a>>, taken: Timestamp) -> Self {
        let (mut bytes, mut starts) = (Vec::new(), Vec::new());
        for file in files {
            starts.push(bytes.len() as u32);
            file.write(&mut bytes);
        }
        Self { taken, bytes: sealed::seal(&[], bytes), starts }
    }

    /// The snapshot that was saved as `bytes`, unless they are damaged.
    pub fn from_bytes(bytes: Vec<u8>, taken: Timestamp) -> Option<Self> {
        let body = sealed::open(&[], &bytes)?;
        let (mut rest, mut starts) = (body, Vec::new());
        while !rest.is_empty() {
            starts.push((body.len() - rest.len()) as u32);
            File::read(&mut rest)?;
        }
        Some(Self { taken, bytes, starts })
    }

    /// What is saved of it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn at(&self, start: u32) -> File<'_> {
        File::read(&mut &self.bytes[start as usize..]).expect("each record was read or written whole")
    }

    pub(super) fn files(&self) -> impl Iterator<Item = File<'_>> {
        self.starts.iter().map(|start| self.at(*start))
    }

    pub(super) fn get(&self, path: &[u8]) -> Option<File<'_>> {
        let found = self.starts.binary_search_by(|start| self.at(*start).path.cmp(path)).ok()?;
        Some(self.at(self.starts[found]))
    }

    /// The version of the file at `path` from the root.
    pub fn version(&self, path: &Utf8Path) -> Option<Version> {
        Some(self.get(slashed(path).as_bytes())?.version)
    }

    /// The files that are small enough to copy, and that neither git nor `earlier` has as they are, the smallest first.
    pub fn only_on_disk(&self, earlier: &Self) -> Vec<(Utf8PathBuf, Version)> {
        let is_new = |file: &File| earlier.get(file.path).is_none_or(|old| old.version.id != file.version.id);
        let is_small = |file: &File| file.unstaged.is_some_and(|stamp| stamp.size <= MAX_TEXT_BYTES);
        let mut files: Vec<_> = self.files().filter(is_small).filter(is_new).collect();
        files.sort_by_key(|file| file.unstaged.map(|stamp| stamp.size));
        files.into_iter().map(|file| (file.shown(), file.version)).collect()
    }

    /// The id of every file's content.
    pub fn ids(&self) -> impl Iterator<Item = [u8; 20]> {
        self.files().map(|file| file.version.id)
    }

    /// Whether the file that `found` describes has not changed since `time`.
    pub fn is_older(found: &fs::Metadata, time: Timestamp) -> bool {
        Stamp::of(found).changed_before(time)
    }
}
