//! The version of every file at one moment. Git's index names most of them, so only the rest are read.

use std::fs;

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::Result;
use pace_core::project::tree::{FileMode, TreeDifference, Version};
use sha1::Digest;

use super::cache::Stamp;
use super::dir::Dir;
use super::walk::{self, Entry};
use super::{MAX_TEXT_BYTES, Tree, content, with_lf};
use crate::git::index::short_id;
use crate::sys::threads::in_parallel;

/// The files of a tree, sorted by path.
#[derive(Default)]
pub struct Snapshot {
    /// When the walk began.
    pub taken: Timestamp,
    files: Vec<File>,
}

struct File {
    path: Vec<u8>,
    version: Version,
    /// Git's index has this version, so git can give its content.
    is_staged: bool,
    /// What the file system said of it. This is saved only for files that git does not have.
    stamp: Stamp,
}

impl Tree<'_> {
    /// The files as they are now. `earlier` saves reading again those that git does not have and that are unchanged.
    pub fn snapshot(&self, earlier: &Snapshot) -> Result<Snapshot> {
        let taken = Timestamp::now();
        let listing = walk::walk(&self.root, &self.skip)?;
        let file = |entry: &Entry| {
            let tracked = entry.tracked();
            let unchanged = || {
                let old = earlier.get(entry.path()).filter(|old| old.stamp == entry.stamp)?;
                entry.stamp.changed_before(earlier.taken).then_some(old.version.id)
            };
            let id =
                (tracked.filter(|tracked| entry.stamp.is_as(tracked)).map(|tracked| short_id(tracked.id)))
                    .or_else(unchanged)
                    .unwrap_or_else(|| read(&self.on_disk(entry.path()), entry).0);
            let is_staged = tracked.is_some_and(|tracked| short_id(tracked.id) == id);
            File {
                path: entry.path().into(),
                version: Version { mode: entry.mode(), id },
                is_staged,
                stamp: entry.stamp,
            }
        };
        let batches = in_parallel(listing.entries.chunks(256).collect(), |batch| {
            batch.iter().map(file).collect::<Vec<_>>()
        });
        let absent = listing.absent.iter().map(|file| File {
            path: file.path.clone(),
            version: file.version,
            is_staged: true,
            stamp: Stamp::default(),
        });
        let mut files: Vec<_> = batches.into_iter().flatten().chain(absent).collect();
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(Snapshot { taken, files })
    }

    /// The files as git's last commit has them; `None` without git.
    pub fn committed(&self) -> Option<Snapshot> {
        let checkout = Dir::root(&self.root, Some(&self.root)).repository.checkout()?.clone();
        let below: Vec<_> = self.root.strip_prefix(&checkout.top).ok()?.iter().collect();
        let file = |(path, version)| File { path, version, is_staged: true, stamp: Stamp::default() };
        let mut files: Vec<_> =
            checkout.files_in(&format!("HEAD:{}", below.join("/"))).into_iter().map(file).collect();
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Some(Snapshot { files, ..Snapshot::default() })
    }

    /// What differs between two snapshots, the later of which is the tree as it is.
    pub fn differences(&self, old: &Snapshot, new: &Snapshot) -> Vec<TreeDifference> {
        let (mut earlier, mut gone, mut differences) = (old.files.iter().peekable(), Vec::new(), Vec::new());
        for file in &new.files {
            gone.extend(std::iter::from_fn(|| earlier.next_if(|old| old.path < file.path)));
            let before = earlier.next_if(|old| old.path == file.path).map(|old| old.version);
            if before != Some(file.version) {
                let mut times = file.stamp.times();
                // A file that came with its directory is older than its arrival.
                if before.is_none() && file.stamp.changed_before(old.taken) {
                    let dirs = file.path.find_iter("/").map(|end| self.on_disk(&file.path[..end]));
                    times.extend(
                        dirs.filter_map(|dir| dir.metadata().ok()).flat_map(|dir| Stamp::of(&dir).times()),
                    );
                }
                differences.push(TreeDifference {
                    path: shown(&file.path),
                    before,
                    after: Some(file.version),
                    times,
                    is_staged: file.is_staged,
                });
            }
        }
        let root = std::cell::LazyCell::new(|| Dir::root(&self.root, Some(&self.root)));
        let is_tracked = |path: &[u8]| root.tracks(&[&root.path, path].concat(), false).unwrap_or(true);
        for file in gone.into_iter().chain(earlier).filter(|file| !(self.skip)(&file.path.to_str_lossy())) {
            let on_disk = self.on_disk(&file.path);
            let nearest = on_disk.ancestors().find_map(|path| Some((path, path.symlink_metadata().ok()?)));
            // One that is still there has only come to be ignored.
            if let Some((_, found)) = nearest.filter(|(path, found)| *path != on_disk || found.is_dir()) {
                let (path, times) = (shown(&file.path), Stamp::of(&found).times());
                differences.push(TreeDifference {
                    path,
                    before: Some(file.version),
                    after: None,
                    times,
                    is_staged: file.is_staged && !is_tracked(&file.path),
                });
            }
        }
        differences
    }
}

fn shown(path: &[u8]) -> Utf8PathBuf {
    path.to_str_lossy().as_ref().into()
}

/// The id that git gives the file's content, and the content. One that is too large or cannot be read is known by
/// its size and times, so that a change to it still shows.
fn read(path: &std::path::Path, entry: &Entry) -> ([u8; 20], Option<Vec<u8>>) {
    let id = |bytes: &[u8]| match entry.dir.repository.has_long_ids() {
        true => blob_id::<sha2::Sha256>(bytes),
        false => blob_id::<sha1::Sha1>(bytes),
    };
    let Some(bytes) = (entry.stamp.size <= MAX_TEXT_BYTES).then(|| content(path, entry).ok()).flatten()
    else {
        return (id(&entry.stamp.to_bytes()), None);
    };
    let exact = id(&bytes);
    // Git leaves a file alone that was committed with CRLF.
    let converts = |_: &Vec<u8>| {
        entry.dir.converts_line_endings(&entry.full_path)
            && entry.tracked().is_none_or(|tracked| short_id(tracked.id) != exact)
    };
    (with_lf(&bytes).filter(converts).map_or(exact, |text| id(&text)), Some(bytes))
}

fn blob_id<D: Digest>(content: &[u8]) -> [u8; 20] {
    short_id(&D::new().chain_update(format!("blob {}\0", content.len())).chain_update(content).finalize())
}

/// The version and content of the one file at `path` below `root`, without a walk.
pub fn read_version(root: &Utf8Path, path: &Utf8Path) -> Option<(Version, Option<Vec<u8>>)> {
    let on_disk = root.join(path);
    let found = fs::symlink_metadata(&on_disk).ok().filter(|found| found.is_file() || found.is_symlink())?;
    let dir = Dir::holding(root, &on_disk)?;
    let full_path = [&dir.path, path.file_name()?.as_bytes()].concat();
    let entry = Entry::new(dir, full_path, Some(&found));
    let (id, bytes) = read(on_disk.as_ref(), &entry);
    Some((Version { mode: entry.mode(), id }, bytes))
}

impl Snapshot {
    fn get(&self, path: &[u8]) -> Option<&File> {
        Some(&self.files[self.files.binary_search_by(|file| file.path[..].cmp(path)).ok()?])
    }

    /// The version of the file at `path` from the root.
    pub fn version(&self, path: &Utf8Path) -> Option<Version> {
        Some(self.get(path.iter().collect::<Vec<_>>().join("/").as_bytes())?.version)
    }

    /// The files that are small enough to copy, and that neither git nor `earlier` has as they are, the smallest first.
    pub fn only_on_disk(&self, earlier: &Self) -> Vec<(Utf8PathBuf, Version)> {
        let is_new =
            |file: &&File| earlier.get(&file.path).is_none_or(|old| old.version.id != file.version.id);
        let mut files: Vec<_> = self
            .files
            .iter()
            .filter(|file| !file.is_staged && file.stamp.size <= MAX_TEXT_BYTES)
            .filter(is_new)
            .collect();
        files.sort_by_key(|file| file.stamp.size);
        files.into_iter().map(|file| (shown(&file.path), file.version)).collect()
    }

    /// The id of every file's content.
    pub fn ids(&self) -> impl Iterator<Item = [u8; 20]> {
        self.files.iter().map(|file| file.version.id)
    }

    /// Whether the file that `found` describes has not changed since `time`.
    pub fn is_older(found: &fs::Metadata, time: Timestamp) -> bool {
        Stamp::of(found).changed_before(time)
    }

    /// The files, for saving. The time is not among them, so the same tree gives the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.files.len() * 64);
        for File { path, version, is_staged, stamp } in &self.files {
            bytes.extend([version.mode as u8, (*is_staged).into()].iter().chain(&version.id));
            if !is_staged {
                bytes.extend(stamp.to_bytes());
            }
            bytes.extend(path.iter().chain(&[0]));
        }
        bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// The snapshot that gave `bytes`, unless they are damaged.
    pub fn from_bytes(bytes: &[u8], taken: Timestamp) -> Option<Self> {
        let (mut rest, _) = bytes
            .split_last_chunk()
            .filter(|(body, sum)| xxhash_rust::xxh3::xxh3_64(body).to_le_bytes() == **sum)?;
        let mut files = Vec::with_capacity(rest.len() / 48);
        while let Some(&[mode, is_staged]) = rest.split_off(..2) {
            let version = Version { mode: FileMode::of_letter(mode)?, id: short_id(rest.split_off(..20)?) };
            let stamp = if is_staged == 0 {
                Stamp::from_bytes(rest.split_off(..32)?.first_chunk()?)
            } else {
                Stamp::default()
            };
            let path = rest.split_off(..memchr::memchr(0, rest)? + 1)?.split_last()?.1.into();
            files.push(File { path, version, is_staged: is_staged != 0, stamp });
        }
        Some(Self { taken, files })
    }
}

/// Whether `bytes` are exactly the content of `version`, in a repository with the usual ids.
pub fn has_id(bytes: &[u8], version: Version) -> bool {
    blob_id::<sha1::Sha1>(bytes) == version.id
}
