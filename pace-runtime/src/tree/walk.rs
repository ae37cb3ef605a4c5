//! Lists the files that count, many directories at a time.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::sync::Arc;

use bstr::ByteSlice;
use camino::Utf8Path;
use jiff::Timestamp;
use pace_core::project::tree::{FileMode, Version};
use pace_core::{Error, ErrorKind, Result};

use super::cache::Stamp;
use super::dir::{Dir, is_litter};
use crate::git::index::{Tracked, file_mode, short_id};
use crate::sys::threads::in_parallel;

/// How many directories are listed before their files are gathered, which bounds what is held twice.
const MOST_AT_ONCE: usize = 256;

pub type Skip<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// A file, a symbolic link, or a directory that cannot be listed.
pub struct Entry {
    pub dir: Arc<Dir>,
    /// As [`Dir`] spells paths.
    pub full_path: Box<[u8]>,
    pub stamp: Stamp,
    /// The sort of file that it is on disk.
    pub on_disk: FileMode,
    /// Its place in git's index.
    in_index: Option<u32>,
}

impl Entry {
    pub fn new(dir: Arc<Dir>, full_path: Vec<u8>, found: Option<&Metadata>) -> Self {
        #[cfg(unix)]
        let is_executable = |found: &Metadata| std::os::unix::fs::MetadataExt::mode(found) & 0o100 != 0;
        #[cfg(not(unix))]
        let is_executable = |_: &Metadata| false;
        let on_disk = match found {
            Some(found) if found.is_symlink() => FileMode::Link,
            Some(found) if found.is_file() && is_executable(found) => FileMode::Executable,
            _ => FileMode::Plain,
        };
        let (stamp, in_index) = (found.map(Stamp::of).unwrap_or_default(), None);
        Self { dir, full_path: full_path.into(), stamp, on_disk, in_index }
    }

    /// What git's index says of it.
    pub fn tracked(&self) -> Option<Tracked<'_>> {
        let position = self.in_index.or_else(|| self.dir.in_index(&self.full_path).ok()?)?;
        Some(self.dir.repository.index().ok()?.at(position))
    }

    /// The sort of file that git would store.
    pub fn mode(&self) -> FileMode {
        self.dir.repository.mode(self.on_disk, || file_mode(self.tracked()?.mode()))
    }

    /// The path from the project's root.
    pub fn path(&self) -> &[u8] {
        &self.full_path[self.dir.root..]
    }
}

/// A file that a sparse checkout leaves out.
pub struct Absent {
    /// From the project's root.
    pub path: Vec<u8>,
    pub version: Version,
    /// A directory of its repository.
    pub dir: Arc<Dir>,
}

/// What one walk found.
#[derive(Default)]
pub struct Listing {
    /// When the walk began.
    pub(super) started: Timestamp,
    pub(super) absent: Vec<Absent>,
    /// Sorted by path.
    pub(super) entries: Vec<Entry>,
    /// The directories that were entered.
    dirs: Vec<Arc<Dir>>,
    below: Vec<Dir>,
}

pub fn walk(root: &Utf8Path, skip: Skip) -> Result<Listing> {
    let unreadable = |cause| {
        Error::new(ErrorKind::Io, format!("cannot list {root}: {cause}"), "Make the directory readable.")
    };
    let started = Timestamp::now();
    let mut all = list(Dir::root(root, None), read(root.as_ref()).map_err(unreadable)?, skip)?;
    while !all.below.is_empty() {
        let dirs = all.below.split_off(all.below.len().saturating_sub(MOST_AT_ONCE));
        for listing in in_parallel(dirs, |dir| enter(dir, skip)) {
            let listing = listing?;
            all.entries.extend(listing.entries);
            all.dirs.extend(listing.dirs);
            all.below.extend(listing.below);
        }
    }
    all.entries.sort_unstable_by(|a, b| a.full_path.cmp(&b.full_path));
    Ok(Listing { started, absent: absent(&all, skip)?, ..all })
}

/// The files that a sparse checkout leaves out. A clone has them, so they count as the index has them.
fn absent(listing: &Listing, skip: Skip) -> Result<Vec<Absent>> {
    let mut absent = Vec::new();
    for dir in listing.dirs.iter().filter(|dir| [dir.root, dir.repository.prefix].contains(&dir.path.len())) {
        let Some(checkout) = dir.repository.checkout() else { continue };
        let (top, within) = dir.path.split_at(dir.repository.prefix);
        for tracked in dir.repository.index()?.starting_with(within).filter(|tracked| tracked.is_absent) {
            let version = |mode| Version { mode, id: short_id(tracked.id) };
            let files = match file_mode(tracked.mode()) {
                Some(mode) => vec![(Vec::new(), version(mode))],
                // A sparse index has one entry for a whole directory.
                None if tracked.path.ends_with(b"/") => {
                    checkout.files_in(&version(FileMode::Plain).to_string())
                }
                None => Vec::new(),
            };
            for (below, version) in files {
                let full_path = [top, tracked.path, &below].concat();
                let path = &full_path[dir.root..];
                let is_left_out = path.split_str("/").any(is_litter)
                    || path.find_iter("/").chain([path.len()]).any(|end| skip(&path[..end].to_str_lossy()));
                if !is_left_out
                    && listing.entries.binary_search_by(|entry| entry.full_path[..].cmp(&full_path)).is_err()
                {
                    absent.push(Absent { path: path.into(), version, dir: Arc::clone(dir) });
                }
            }
        }
    }
    Ok(absent)
}

fn read(dir: &std::path::Path) -> io::Result<Vec<(Vec<u8>, DirEntry)>> {
    fs::read_dir(dir)?
        .map(|entry| entry.map(|entry| (entry.file_name().into_encoded_bytes(), entry)))
        .collect()
}

fn enter(dir: Dir, skip: Skip) -> Result<Listing> {
    let Ok(children) = read(&dir.on_disk) else {
        let (found, path) = (dir.on_disk.symlink_metadata(), dir.path.clone());
        let entry = found.map(|found| Entry::new(Arc::new(dir), path, Some(&found)));
        return Ok(Listing { entries: entry.into_iter().collect(), ..Listing::default() });
    };
    match dir.look_inside(|wanted| children.iter().any(|(name, _)| name == wanted.as_bytes())) {
        Some(dir) => list(Arc::new(dir), children, skip),
        None => Ok(Listing::default()),
    }
}

fn list(dir: Arc<Dir>, mut children: Vec<(Vec<u8>, DirEntry)>, skip: Skip) -> Result<Listing> {
    let mut listing = Listing { entries: Vec::with_capacity(children.len()), ..Listing::default() };
    children.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    for (name, child) in children {
        // Git too passes over FIFOs, sockets and devices.
        let Some(kind) = child.file_type().ok().filter(|it| it.is_dir() || it.is_file() || it.is_symlink())
        else {
            continue;
        };
        let path = [&dir.path[..], &name].concat();
        if is_litter(&name) || skip(&path[dir.root..].to_str_lossy()) {
            continue;
        }
        let in_index = dir.in_index(&path)?;
        if in_index.is_none() && !dir.tracks(&path, kind.is_dir())? && dir.ignores(&path, kind.is_dir()) {
            continue;
        }
        if kind.is_dir() {
            listing.below.push(dir.below(&name));
            continue;
        }
        match child.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            found => listing
                .entries
                .push(Entry { in_index, ..Entry::new(Arc::clone(&dir), path, found.ok().as_ref()) }),
        }
    }
    listing.dirs.push(dir);
    Ok(listing)
}
