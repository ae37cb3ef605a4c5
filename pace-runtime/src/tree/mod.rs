//! The project's files as a whole: which of them count, a fingerprint of their content, and the version of each.

mod cache;
mod dir;
mod fingerprint;
mod snapshot;
mod versions;
mod walk;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::Result;

pub use self::dir::{OnePath, has_bare_returns, is_ignored};
pub use self::snapshot::Snapshot;
pub use self::versions::has_id;
use self::walk::Entry;
pub use self::walk::Listing;
use pace_core::project::tree::FileMode;

/// A larger file is hashed as it is read, and its line endings are taken as they are.
pub const MAX_TEXT_BYTES: u64 = 8 << 20;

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

    /// Walks the tree.
    pub fn list(&self) -> Result<Listing> {
        walk::walk(&self.root, &self.skip)
    }

    /// The path of each file, from the root.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let entries = self.list()?.entries;
        Ok(entries.iter().map(|entry| entry.path().to_path_lossy().into_owned()).collect())
    }

    fn on_disk(&self, path: &[u8]) -> PathBuf {
        self.root.as_std_path().join(path.to_path_lossy())
    }
}

/// What git would store for a file: its bytes, or where it links to.
fn content(path: &Path, entry: &Entry) -> io::Result<Vec<u8>> {
    if entry.on_disk == FileMode::Link {
        return Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes());
    }
    fs::read(path)
}

/// `bytes` with LF for each CRLF, if it is text that has any.
fn with_lf(bytes: &[u8]) -> Option<Vec<u8>> {
    (bytes.contains_str("\r\n") && memchr::memchr(0, bytes).is_none()).then(|| bytes.replace("\r\n", "\n"))
}

/// When `path` was last written or changed. For one that is gone, the times are those of the nearest directory.
pub fn times(path: &Utf8Path) -> Vec<Timestamp> {
    let found = path.ancestors().find_map(|path| path.symlink_metadata().ok());
    found.map(|found| cache::Stamp::of(&found).times()).unwrap_or_default()
}
