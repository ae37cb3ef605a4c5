//! Naming each file's content as git would, and comparing two snapshots. Git's index names most files, so only the
//! rest are read.

use std::fs;

use bstr::ByteSlice;
use jiff::Timestamp;
use pace_core::base::text::slashed;
use pace_core::project::tree::{TreeDifference, Version};
use sha1::Digest;

use super::cache::Stamp;
use super::dir::{Dir, OnePath};
use super::snapshot::{File, Snapshot};
use super::walk::{Entry, Listing};
use super::{MAX_TEXT_BYTES, Tree, content, with_lf};
use crate::git::index::short_id;
use crate::sys::threads::in_parallel;

/// How many files a thread takes at a time.
const BATCH: usize = 192;

impl Tree<'_> {
    /// The files that a walk of this tree found. `earlier` saves reading again those that git does not have and that
    /// are unchanged.
    pub fn snapshot(&self, listing: &Listing, earlier: &Snapshot) -> Snapshot {
        let id_of = |entry: &Entry| {
            let in_index = entry.tracked().filter(|tracked| entry.stamp.is_as(tracked));
            let unchanged = || {
                let old = earlier.get(entry.path()).filter(|old| old.unstaged == Some(entry.stamp))?;
                entry.stamp.changed_before(earlier.taken).then_some(old.version.id)
            };
            (in_index.map(|tracked| short_id(tracked.id)).or_else(unchanged))
                .unwrap_or_else(|| read(&self.on_disk(entry.path()), entry).0)
        };
        let ids = listing.entries.chunks(64 * BATCH).flat_map(|part| {
            in_parallel(part.chunks(BATCH).collect(), |batch| batch.iter().map(id_of).collect::<Vec<_>>())
        });
        let present = listing.entries.iter().zip(ids.flatten()).map(|(entry, id)| {
            let is_staged = entry.tracked().is_some_and(|tracked| short_id(tracked.id) == id);
            let version = Version { mode: entry.mode(), id };
            File { path: entry.path(), version, unstaged: (!is_staged).then_some(entry.stamp) }
        });
        if listing.absent.is_empty() {
            return Snapshot::of(present, listing.started);
        }
        let absent = listing.absent.iter().map(|file| (&file.path[..], file.version));
        sorted(present.chain(absent.map(staged)).collect(), listing.started)
    }

    /// The files as git's last commit has them; `None` without git.
    pub fn committed(&self) -> Option<Snapshot> {
        let checkout = Dir::root(&self.root, Some(&self.root)).repository.checkout()?.clone();
        let below = slashed(self.root.strip_prefix(&checkout.top).ok()?);
        let files = checkout.files_in(&format!("HEAD:{below}"));
        let files = files.iter().map(|(path, version)| staged((path, *version)));
        Some(sorted(files.collect(), Timestamp::default()))
    }

    /// What differs between two snapshots, the later of which is the tree as it is.
    pub fn differences(&self, old: &Snapshot, new: &Snapshot) -> Vec<TreeDifference> {
        let (mut earlier, mut gone, mut differences) = (old.files().peekable(), Vec::new(), Vec::new());
        for file in new.files() {
            gone.extend(std::iter::from_fn(|| earlier.next_if(|old| old.path < file.path)));
            let before = earlier.next_if(|old| old.path == file.path).map(|old| old.version);
            if before != Some(file.version) {
                differences.push(TreeDifference {
                    path: file.shown(),
                    before,
                    after: Some(file.version),
                    times: self.times_of_change(file.path, before.is_none(), old.taken),
                    is_staged: file.unstaged.is_none(),
                });
            }
        }
        let root = std::cell::LazyCell::new(|| Dir::root(&self.root, Some(&self.root)));
        let is_tracked = |path: &[u8]| root.tracks(&[&root.path, path].concat(), false).unwrap_or(true);
        for file in gone.into_iter().chain(earlier).filter(|file| !(self.skip)(&file.path.to_str_lossy())) {
            let on_disk = self.on_disk(file.path);
            let nearest = on_disk.ancestors().find_map(|path| Some((path, path.symlink_metadata().ok()?)));
            // One that is still there has only come to be ignored.
            if let Some((_, found)) = nearest.filter(|(path, found)| *path != on_disk || found.is_dir()) {
                differences.push(TreeDifference {
                    path: file.shown(),
                    before: Some(file.version),
                    after: None,
                    times: Stamp::of(&found).times(),
                    is_staged: file.unstaged.is_none() && !is_tracked(file.path),
                });
            }
        }
        differences
    }

    /// When the file at `path` may have become what it is, which was after `since`.
    fn times_of_change(&self, path: &[u8], is_new: bool, since: Timestamp) -> Vec<Timestamp> {
        let Ok(found) = self.on_disk(path).symlink_metadata() else { return Vec::new() };
        let mut times = Stamp::of(&found).times();
        // Saving a file in place overwrites its other times, and leaves the time at which a script made it.
        let created = found.created().ok().and_then(|time| Timestamp::try_from(time).ok());
        times.extend(created.filter(|created| *created > since));
        // A file that came with its directory is older than its arrival.
        if is_new && Snapshot::is_older(&found, since) {
            let dirs = path.find_iter("/").filter_map(|end| self.on_disk(&path[..end]).metadata().ok());
            times.extend(dirs.flat_map(|dir| Stamp::of(&dir).times()));
        }
        times
    }
}

fn staged((path, version): (&[u8], Version)) -> File<'_> {
    File { path, version, unstaged: None }
}

fn sorted(mut files: Vec<File>, taken: Timestamp) -> Snapshot {
    files.sort_by_key(|file| file.path);
    Snapshot::of(files.into_iter(), taken)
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

impl OnePath {
    /// The version and content of the file, without a walk.
    pub fn read_version(&self) -> Option<(Version, Option<Vec<u8>>)> {
        let found =
            fs::symlink_metadata(&self.path).ok().filter(|found| found.is_file() || found.is_symlink())?;
        let dir = self.parent.clone()?;
        let full_path = [&dir.path, self.name.as_ref()?.as_bytes()].concat();
        let entry = Entry::new(dir, full_path, Some(&found));
        let (id, bytes) = read(self.path.as_ref(), &entry);
        Some((Version { mode: entry.mode(), id }, bytes))
    }
}

/// Whether `bytes` are exactly the content of `version`, in a repository with the usual ids.
pub fn has_id(bytes: &[u8], version: Version) -> bool {
    blob_id::<sha1::Sha1>(bytes) == version.id
}
