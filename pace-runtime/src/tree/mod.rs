//! The project's files as a whole: which of them count, a fingerprint of their content, and what changed when.

mod cache;
mod changes;
mod dir;
mod walk;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::Result;

use self::cache::{Digests, Record};
pub use self::dir::is_ignored;
use self::walk::Entry;
use crate::sys::threads::in_parallel;

/// A larger file is hashed as it is read, and its line endings are taken as they are.
const MAX_TEXT_BYTES: u64 = 8 << 20;

/// The files under a project's root that are not ignored.
pub struct Tree<'a> {
    root: Utf8PathBuf,
    skip: Box<dyn Fn(&str) -> bool + Sync + 'a>,
    cache: Utf8PathBuf,
}

impl<'a> Tree<'a> {
    /// `skip` leaves out a file or a whole directory, by its path from `root` with `/` between the names.
    /// `cache` is a file that may be deleted at any time.
    pub fn new(root: &Utf8Path, skip: impl Fn(&str) -> bool + Sync + 'a, cache: Utf8PathBuf) -> Self {
        Self { root: root.to_owned(), skip: Box::new(skip), cache }
    }

    /// A hash of every file's path and content. Nothing is written unless `save_cache` is set.
    pub fn fingerprint(&self, save_cache: bool) -> Result<String> {
        let started = Timestamp::now();
        let entries = walk::walk(&self.root, &self.skip)?.entries;
        let saved = cache::load(&self.cache);
        let known = cache::records(&saved);

        let mut earlier = known.iter().peekable();
        let cached = entries.iter().map(|entry| {
            while earlier.next_if(|record| record.path < entry.path()).is_some() {}
            earlier
                .peek()
                .filter(|it| it.path == entry.path() && it.stamp == Some(entry.stamp))
                .map(|it| it.digests)
        });
        let cached: Vec<_> = cached.collect();
        let stale: Vec<_> = entries.iter().zip(&cached).filter(|it| it.1.is_none()).map(|it| it.0).collect();
        let mut fresh = in_parallel(stale, |entry| self.digests(entry)).into_iter();

        let mut records = Vec::with_capacity(entries.len());
        let mut listing = Vec::with_capacity(entries.len() * 64);
        for (entry, cached) in entries.iter().zip(cached) {
            let read = cached.or_else(|| fresh.next().and_then(io::Result::ok));
            // What cannot be read is known by its times, so that a change to it still shows.
            let digests = read.unwrap_or_else(|| Digests::of(&entry.stamp.to_bytes(), false));
            let converted =
                digests.with_lf != digests.exact && entry.dir.converts_line_endings(&entry.full_path);
            listing.extend(entry.path());
            listing.extend([0, entry.is_link.into()]);
            listing.extend(if converted { digests.with_lf } else { digests.exact });
            let stamp = Some(entry.stamp).filter(|stamp| read.is_some() && stamp.changed_before(started));
            records.push(Record { path: entry.path(), stamp, digests });
        }
        if save_cache && records != known {
            // Without its cache the next fingerprint is only slower.
            let _ = cache::save(&self.cache, &records);
        }
        Ok(blake3::hash(&listing).to_hex()[..32].to_owned())
    }

    /// The path of each file, from the root.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let entries = walk::walk(&self.root, &self.skip)?.entries;
        Ok(entries.iter().map(|entry| entry.path().to_path_lossy().into_owned()).collect())
    }

    fn digests(&self, entry: &Entry) -> io::Result<Digests> {
        let path = self.on_disk(entry.path());
        if entry.stamp.size > MAX_TEXT_BYTES {
            return Ok(Digests::of_binary(
                blake3::Hasher::new().update_reader(fs::File::open(path)?)?.finalize(),
            ));
        }
        Ok(Digests::of(&content(&path, entry)?, !entry.is_link))
    }

    fn on_disk(&self, path: &[u8]) -> PathBuf {
        self.root.as_std_path().join(path.to_path_lossy())
    }
}

/// What git would store for a file: its bytes, or where it links to.
fn content(path: &Path, entry: &Entry) -> io::Result<Vec<u8>> {
    if entry.is_link {
        return Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes());
    }
    fs::read(path)
}

/// `bytes` with LF for each CRLF, if it is text that has any.
fn with_lf(bytes: &[u8]) -> Option<Vec<u8>> {
    (bytes.contains_str("\r\n") && memchr::memchr(0, bytes).is_none()).then(|| bytes.replace("\r\n", "\n"))
}
