//! Each file's hash from the last fingerprint, with what tells that the file is still the same.

use std::fs::{self, Metadata};

use crate::sys::sealed;
use camino::Utf8Path;
use jiff::Timestamp;
use pace_core::Result;
use pace_core::project::tree::Version;

use crate::git::index::Tracked;
use crate::sys::files::{self, Durability};

/// Keys the checksum, so that another format's file reads as damaged.
const FORMAT: &str = "pace tree cache 1";
/// Room for about two million files.
const LIMIT: u64 = 256 << 20;
const SECOND: i64 = 1_000_000_000;

/// What the file system says of a file. Times are in nanoseconds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stamp {
    pub size: u64,
    inode: u64,
    modified: i64,
    /// On Unix the time of the last change of any kind, which no program can set.
    changed: i64,
}

impl Stamp {
    #[cfg(unix)]
    pub fn of(file: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let nanos = |seconds: i64, nanos| seconds.wrapping_mul(SECOND).wrapping_add(nanos);
        let (modified, changed) =
            (nanos(file.mtime(), file.mtime_nsec()), nanos(file.ctime(), file.ctime_nsec()));
        Self { size: file.len(), inode: file.ino(), modified, changed }
    }

    #[cfg(not(unix))]
    pub fn of(file: &Metadata) -> Self {
        let nanos = |time: std::io::Result<std::time::SystemTime>| {
            time.ok()
                .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
                .map_or(0, |it| it.as_nanos() as i64)
        };
        let (modified, created) = (nanos(file.modified()), nanos(file.created()));
        Self { size: file.len(), inode: created as u64, modified, changed: modified.max(created) }
    }

    /// Whether the last change was so long before `time` that a later one must give another stamp.
    pub fn changed_before(&self, time: Timestamp) -> bool {
        i128::from(self.changed) + 2 * self.tick() < time.as_nanosecond()
    }

    /// When the file was last written, and when it last changed in any way.
    pub fn times(&self) -> Vec<Timestamp> {
        [self.modified, self.changed]
            .into_iter()
            .filter_map(|time| Timestamp::from_nanosecond(time.into()).ok())
            .collect()
    }

    /// Whether the file is surely the one that git hashed for its index.
    pub fn is_as(&self, tracked: &Tracked) -> bool {
        tracked.is_unchanged(self.size, self.modified, self.changed)
    }

    /// Stands in for the stamp of a file that only git has.
    pub fn of_version(version: Version) -> Self {
        Self::from_bytes(blake3::hash(&version.id).as_bytes())
    }

    /// How far the file clock may lag: a tick of the kernel, or two seconds where only whole ones are stored.
    fn tick(&self) -> i128 {
        let kernel = if cfg!(windows) { 16_000_000 } else { 10_000_000 };
        if self.changed % SECOND == 0 { (2 * SECOND).into() } else { kernel }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        [self.size, self.inode, self.modified as u64, self.changed as u64].map(u64::to_le_bytes).concat()
    }

    pub fn from_bytes(bytes: &[u8; 32]) -> Self {
        let number = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        Self { size: number(0), inode: number(1), modified: number(2) as i64, changed: number(3) as i64 }
    }
}

/// Hashes of a file's content.
#[derive(Clone, Copy, PartialEq)]
pub struct Digests {
    pub exact: [u8; 16],
    /// As git stores it where it converts line endings.
    pub with_lf: [u8; 16],
}

impl Digests {
    pub fn of(bytes: &[u8], may_be_text: bool) -> Self {
        let digests = Self::of_binary(blake3::hash(bytes));
        match may_be_text.then(|| super::with_lf(bytes)).flatten() {
            Some(text) => Self { with_lf: Self::of_binary(blake3::hash(&text)).exact, ..digests },
            None => digests,
        }
    }

    pub fn of_binary(hash: blake3::Hash) -> Self {
        let short = hash.as_bytes().as_chunks().0[0];
        Self { exact: short, with_lf: short }
    }
}

/// One file in the cache, which is sorted by path.
#[derive(PartialEq)]
pub struct Record<'a> {
    pub path: &'a [u8],
    /// `None` where the file must be read again.
    pub stamp: Option<Stamp>,
    pub digests: Digests,
}

/// The bytes of the records, or none if the file is missing or damaged.
pub fn load(path: &Utf8Path) -> Vec<u8> {
    let mut bytes = if fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && file.len() <= LIMIT) {
        fs::read(path).unwrap_or_default()
    } else {
        Vec::new()
    };
    bytes.truncate(sealed::open(&[FORMAT], &bytes).map_or(0, <[u8]>::len));
    bytes
}

pub fn records(mut bytes: &[u8]) -> Vec<Record<'_>> {
    let next = || {
        let (stamp, rest) = bytes.split_first_chunk()?;
        let (exact, rest) = rest.split_first_chunk()?;
        let (with_lf, rest) = rest.split_first_chunk()?;
        let end = memchr::memchr(0, rest)?;
        bytes = &rest[end + 1..];
        let stamp = Some(Stamp::from_bytes(stamp)).filter(|stamp| *stamp != Stamp::default());
        Some(Record { path: &rest[..end], stamp, digests: Digests { exact: *exact, with_lf: *with_lf } })
    };
    std::iter::from_fn(next).collect()
}

pub fn save(path: &Utf8Path, records: &[Record]) -> Result<()> {
    let mut bytes = Vec::with_capacity(records.len() * 128);
    for Record { path, stamp, digests } in records {
        for part in [&stamp.unwrap_or_default().to_bytes()[..], &digests.exact, &digests.with_lf, path, &[0]]
        {
            bytes.extend_from_slice(part);
        }
    }
    files::replace(path, &sealed::seal(&[FORMAT], bytes), Durability::Cached)
}
