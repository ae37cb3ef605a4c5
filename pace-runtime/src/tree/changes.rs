//! Which files changed at given times, told from the file system's own clock.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use bstr::ByteSlice;
use camino::Utf8PathBuf;
use jiff::Timestamp;
use pace_core::Result;
use sha1::Digest;

use super::cache::{self, Stamp};
use super::dir::is_litter;
use super::walk::{self, Entry, Listing};
use super::{MAX_TEXT_BYTES, Tree, content, is_ignored, with_lf};

impl Tree<'_> {
    /// The files created, last changed or removed within any of `windows`, from the root and sorted, less those
    /// that equal git's index. A removal shows only for a file in the index or in the last saved fingerprint.
    pub fn changed_during(&self, windows: &[(Timestamp, Timestamp)]) -> Result<Vec<Utf8PathBuf>> {
        if windows.is_empty() {
            return Ok(Vec::new());
        }
        let in_window = |stamp: Stamp| windows.iter().any(|window| stamp.changed_within(*window));
        let listing = walk::walk(&self.root, &self.skip)?;
        let written =
            listing.entries.iter().filter(|entry| in_window(entry.stamp) && !self.equals_index(entry));
        let mut changed: BTreeSet<_> = written.map(|entry| entry.path().to_vec()).collect();

        // A removal leaves no time but that of the nearest directory that is left.
        let mut emptied = BTreeMap::new();
        for path in self.missing(&listing)? {
            let on_disk = self.on_disk(&path);
            let Some(dir) = on_disk.ancestors().find(|dir| dir.symlink_metadata().is_ok()) else { continue };
            let lost_a_file =
                || dir.metadata().is_ok_and(|it| in_window(Stamp::of(&it)) && !self.gained_litter(dir, &it));
            if dir != on_disk && *emptied.entry(dir.to_owned()).or_insert_with(lost_a_file) {
                changed.insert(path);
            }
        }
        Ok(changed.iter().map(|path| path.to_str_lossy().as_ref().into()).collect())
    }

    /// Files that were known to count, and that the walk did not find.
    fn missing(&self, listing: &Listing) -> Result<Vec<Vec<u8>>> {
        let mut missing = Vec::new();
        let mut consider = |path: &[u8]| {
            let mut ends = path.find_iter("/").chain([path.len()]);
            if listing.entries.binary_search_by(|entry| entry.path().cmp(path)).is_err()
                && !path.split_str("/").any(|name| is_litter(name) || matches!(name, b"" | b".."))
                && !ends.any(|end| (self.skip)(&path[..end].to_str_lossy()))
            {
                missing.push(path.to_vec());
            }
        };
        cache::records(&cache::load(&self.cache)).iter().for_each(|record| consider(record.path));
        for dir in
            listing.dirs.iter().filter(|dir| [dir.root, dir.repository.prefix].contains(&dir.path.len()))
        {
            let (top, within) = dir.path.split_at(dir.repository.prefix);
            dir.repository
                .index()?
                .under(within)
                .for_each(|path| consider(&[top, path].concat()[dir.root..]));
        }
        Ok(missing)
    }

    /// Whether the last change to `dir` was the birth of something ignored, such as a test run's cache.
    fn gained_litter(&self, dir: &std::path::Path, metadata: &fs::Metadata) -> bool {
        /// The file clock may tick between making an entry and stamping its directory.
        const TICK_MILLIS: u128 = 10;
        let born_then = |child: &fs::DirEntry| {
            let (born, changed) =
                (child.metadata().and_then(|it| it.created()).ok()?, metadata.modified().ok()?);
            Some(changed.duration_since(born).unwrap_or_default().as_millis() <= TICK_MILLIS)
        };
        let newest =
            fs::read_dir(dir).into_iter().flatten().flatten().filter(|child| born_then(child) == Some(true));
        let mut paths = newest.filter_map(|child| Utf8PathBuf::from_path_buf(child.path()).ok());
        paths.any(|path| is_ignored(&self.root, &path))
    }

    fn equals_index(&self, entry: &Entry) -> bool {
        let repository = &entry.dir.repository;
        let Some(id) =
            repository.index().ok().and_then(|index| index.id(&entry.full_path[repository.prefix..]))
        else {
            return false;
        };
        let is_blob = |bytes: &[u8]| match id.len() {
            20 => blob_id::<sha1::Sha1>(bytes) == id,
            _ => blob_id::<sha2::Sha256>(bytes) == id,
        };
        let converted =
            |bytes: &[u8]| with_lf(bytes).filter(|_| entry.dir.converts_line_endings(&entry.full_path));
        entry.stamp.size <= MAX_TEXT_BYTES
            && content(&self.on_disk(entry.path()), entry)
                .is_ok_and(|bytes| is_blob(&bytes) || converted(&bytes).is_some_and(|text| is_blob(&text)))
    }
}

fn blob_id<D: Digest>(content: &[u8]) -> Vec<u8> {
    D::new().chain_update(format!("blob {}\0", content.len())).chain_update(content).finalize().to_vec()
}
