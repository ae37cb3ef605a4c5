//! Lists the files that count, one level of directories at a time.

use std::fs::{self, DirEntry};
use std::io;
use std::sync::Arc;

use bstr::ByteSlice;
use camino::Utf8Path;
use pace_core::{Error, ErrorKind, Result};

use super::cache::Stamp;
use super::dir::{Dir, is_litter};
use crate::sys::threads::in_parallel;

type Skip<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// A file, a symbolic link, or a directory that cannot be listed.
pub struct Entry {
    pub dir: Arc<Dir>,
    /// As [`Dir`] spells paths.
    pub full_path: Vec<u8>,
    pub stamp: Stamp,
    pub is_link: bool,
}

impl Entry {
    /// The path from the project's root.
    pub fn path(&self) -> &[u8] {
        &self.full_path[self.dir.root..]
    }
}

#[derive(Default)]
pub struct Listing {
    /// Sorted by path.
    pub entries: Vec<Entry>,
    /// The directories that were entered.
    pub dirs: Vec<Arc<Dir>>,
    below: Vec<Dir>,
}

pub fn walk(root: &Utf8Path, skip: Skip) -> Result<Listing> {
    let unreadable = |cause| {
        Error::new(ErrorKind::Io, format!("cannot list {root}: {cause}"), "Make the directory readable.")
    };
    let mut all = list(Dir::root(root, None), read(root.as_ref()).map_err(unreadable)?, skip)?;
    while !all.below.is_empty() {
        for listing in in_parallel(std::mem::take(&mut all.below), |dir| enter(dir, skip)) {
            let listing = listing?;
            all.entries.extend(listing.entries);
            all.dirs.extend(listing.dirs);
            all.below.extend(listing.below);
        }
    }
    // This sort is quick on the sorted runs that the directories gave.
    all.entries.sort_by(|a, b| a.full_path.cmp(&b.full_path));
    Ok(all)
}

fn read(dir: &std::path::Path) -> io::Result<Vec<(Vec<u8>, DirEntry)>> {
    fs::read_dir(dir)?
        .map(|entry| entry.map(|entry| (entry.file_name().into_encoded_bytes(), entry)))
        .collect()
}

fn enter(dir: Dir, skip: Skip) -> Result<Listing> {
    let Ok(children) = read(&dir.on_disk) else {
        let (stamp, dir) = (dir.on_disk.symlink_metadata().map(|it| Stamp::of(&it)), Arc::new(dir));
        let entry = stamp.map(|stamp| Entry { full_path: dir.path.clone(), dir, stamp, is_link: false });
        return Ok(Listing { entries: entry.into_iter().collect(), ..Listing::default() });
    };
    match dir.look_inside(|wanted| children.iter().any(|(name, _)| name == wanted.as_bytes())) {
        Some(dir) => list(Arc::new(dir), children, skip),
        None => Ok(Listing::default()),
    }
}

fn list(dir: Arc<Dir>, mut children: Vec<(Vec<u8>, DirEntry)>, skip: Skip) -> Result<Listing> {
    let mut listing = Listing::default();
    children.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    for (name, child) in children {
        // Git too passes over FIFOs, sockets and devices.
        let Some(kind) = child.file_type().ok().filter(|it| it.is_dir() || it.is_file() || it.is_symlink())
        else {
            continue;
        };
        let path = [&dir.path[..], &name].concat();
        let left_out = is_litter(&name) || skip(&path[dir.root..].to_str_lossy());
        if left_out || !dir.tracks(&path, kind.is_dir())? && dir.ignores(&path, kind.is_dir()) {
            continue;
        }
        if kind.is_dir() {
            listing.below.push(dir.below(&name));
            continue;
        }
        let stamp = match child.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            file => file.map(|file| Stamp::of(&file)).unwrap_or_default(),
        };
        listing.entries.push(Entry {
            dir: Arc::clone(&dir),
            full_path: path,
            stamp,
            is_link: kind.is_symlink(),
        });
    }
    listing.dirs.push(dir);
    Ok(listing)
}
