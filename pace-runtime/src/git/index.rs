//! The paths and object ids in git's index, versions 2 to 4 (see gitformat-index).

use std::fs;
use std::io::{self, Read};
use std::ops::Range;

use camino::Utf8Path;
use pace_core::project::tree::{FileMode, Version};

/// The times, inode, mode, owner and size that start an entry.
const STAT_BYTES: usize = 40;
const WINDOW_BYTES: usize = 64 << 10;
const EXTENDED: u16 = 0x4000;
const SKIP_WORKTREE: u16 = 0x4000;

/// The files that a checkout tracks, sorted by path.
#[derive(Default)]
pub struct Index {
    /// The index's files, each followed by the paths that it does not spell out.
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    id_bytes: usize,
    /// When it was written, in nanoseconds.
    written: i128,
}

struct Entry {
    /// Where its times, mode and id begin.
    start: u32,
    path: Range<u32>,
    /// A sparse checkout leaves it out on purpose.
    absent: bool,
}

/// What the index says of one path.
#[derive(Clone, Copy)]
pub struct Tracked<'a> {
    pub path: &'a [u8],
    pub id: &'a [u8],
    /// A sparse checkout leaves it out on purpose.
    pub is_absent: bool,
    stat: &'a [u8],
    index_written: i128,
}

impl Tracked<'_> {
    fn field(&self, place: usize) -> u32 {
        u32::from_be_bytes(self.stat.as_chunks().0[place])
    }

    /// Git's mode for it, such as `0o100644`.
    pub fn mode(&self) -> u32 {
        self.field(6)
    }

    /// Whether a file of this size and these times, in nanoseconds, is surely the one that git hashed.
    pub fn is_unchanged(&self, size: u64, modified: i64, changed: i64) -> bool {
        let time = |place| i64::from(self.field(place)) * 1_000_000_000 + i64::from(self.field(place + 1));
        // What was written in the same tick as the index may have been written again since.
        size == u64::from(self.field(9))
            && modified == time(2)
            && (cfg!(windows) || changed == time(0))
            && i128::from(changed) < self.index_written
    }
}

/// The sort of file that git's `mode` stands for; `None` for a directory or a submodule.
pub fn file_mode(mode: u32) -> Option<FileMode> {
    match mode >> 12 {
        0o10 => Some(if mode & 0o100 == 0 { FileMode::Plain } else { FileMode::Executable }),
        0o12 => Some(FileMode::Link),
        _ => None,
    }
}

/// The version that git prints as this `mode` and `id`; `None` for a directory, a submodule or no file.
pub fn version(mode: &str, id: &str) -> Option<Version> {
    Version::parse(file_mode(u32::from_str_radix(mode, 8).ok()?)?, id)
}

impl Index {
    /// The index in `git_dir`, empty if there is none yet, or `None` if it cannot be understood.
    pub fn read(git_dir: &Utf8Path, id_bytes: usize) -> Option<Self> {
        let mut index = Self { id_bytes, ..Self::default() };
        let read = |name: &str| {
            Some(git_dir.join(name)).filter(|path| path.is_file()).and_then(|path| fs::read(path).ok())
        };
        if !git_dir.join("index").exists() {
            return Some(index);
        }
        let written = git_dir.join("index").metadata().and_then(|found| found.modified()).ok()?;
        index.written = jiff::Timestamp::try_from(written).ok()?.as_nanosecond();
        let extensions = index.add(read("index")?)?;
        // A split index keeps most entries in a second file. Those dropped since then are taken as tracked still.
        if let Some(link) = index.bytes[extensions].strip_prefix(b"link") {
            let id = link.get(4..4 + id_bytes)?;
            if id.iter().any(|byte| *byte != 0) {
                let hex: String = id.iter().map(|byte| format!("{byte:02x}")).collect();
                index.add(read(&format!("sharedindex.{hex}"))?)?;
            }
            let mut entries = std::mem::take(&mut index.entries);
            entries.retain(|entry| !entry.path.is_empty());
            entries.sort_by_key(|entry| index.path(entry));
            index.entries = entries;
        }
        Some(index)
    }

    /// Adds the entries of an index file, and gives the place of the extensions that follow them.
    fn add(&mut self, mut file: Vec<u8>) -> Option<Range<usize>> {
        let (version, rest) = file.strip_prefix(b"DIRC")?.split_first_chunk()?;
        let (count, mut rest) = rest.split_first_chunk()?;
        let version = Some(u32::from_be_bytes(*version)).filter(|version| (2..=4).contains(version))?;
        let (file_end, mut spelled, mut previous) = (self.bytes.len() + file.len(), Vec::new(), 0..0);
        let narrow = |offset: usize| u32::try_from(offset).ok();
        for _ in 0..u32::from_be_bytes(*count) {
            let entry = rest;
            rest = entry.get(STAT_BYTES + self.id_bytes..)?;
            let absent = flags(&mut rest)? & EXTENDED != 0 && flags(&mut rest)? & SKIP_WORKTREE != 0;
            let dropped = if version == 4 { varint(&mut rest)? } else { 0 };
            let (end, head) = (memchr::memchr(0, rest)?, entry.len() - rest.len());
            let (path, length) = if version == 4 {
                // Each path is given as a change to the end of the one before it.
                let (kept, start) =
                    (previous.len().checked_sub(dropped).filter(|kept| *kept <= 4096)?, spelled.len());
                spelled.extend_from_within(previous.start..previous.start + kept);
                spelled.extend_from_slice(&rest[..end]);
                previous = start..spelled.len();
                (file_end + start..file_end + spelled.len(), head + end + 1)
            } else {
                let start = file_end - rest.len();
                (start..start + end, (head + end + 1).next_multiple_of(8))
            };
            let (start, path) = (narrow(file_end - entry.len())?, narrow(path.start)?..narrow(path.end)?);
            self.entries.push(Entry { start, path, absent });
            rest = entry.get(length..)?;
        }
        let extensions = file_end - rest.len()..file_end;
        file.splice(..0, self.bytes.drain(..));
        file.extend(spelled);
        self.bytes = file;
        Some(extensions)
    }

    /// The place among the entries of the file or submodule at `path`.
    pub fn position(&self, path: &[u8]) -> Option<u32> {
        let rest = self.from(path);
        rest.first()
            .filter(|entry| self.path(entry) == path)
            .map(|_| (self.entries.len() - rest.len()) as u32)
    }

    /// The entry at a [`position`](Self::position).
    pub fn at(&self, position: u32) -> Tracked<'_> {
        self.tracked(&self.entries[position as usize])
    }

    /// Every entry whose path starts with `prefix`.
    pub fn starting_with<'a>(&'a self, prefix: &'a [u8]) -> impl Iterator<Item = Tracked<'a>> {
        self.from(prefix)
            .iter()
            .map(|entry| self.tracked(entry))
            .take_while(move |one| one.path.starts_with(prefix))
    }

    fn tracked(&self, entry: &Entry) -> Tracked<'_> {
        let (stat, id) =
            self.bytes[entry.start as usize..][..STAT_BYTES + self.id_bytes].split_at(STAT_BYTES);
        Tracked { path: self.path(entry), id, is_absent: entry.absent, stat, index_written: self.written }
    }

    fn from(&self, path: &[u8]) -> &[Entry] {
        &self.entries[self.entries.partition_point(|entry| self.path(entry) < path)..]
    }

    fn path(&self, entry: &Entry) -> &[u8] {
        &self.bytes[entry.path.start as usize..entry.path.end as usize]
    }
}

/// Whether the index surely has no path that contains `text`. On a large one this is far quicker than reading it.
pub fn lacks(git_dir: &Utf8Path, text: &[u8]) -> io::Result<bool> {
    let is_split = fs::read_dir(git_dir)?
        .flatten()
        .any(|file| file.file_name().as_encoded_bytes().starts_with(b"sharedindex"));
    let path = git_dir.join("index");
    if is_split || !path.is_file() {
        return Ok(false);
    }
    let (mut file, mut window) = (fs::File::open(path)?, Vec::with_capacity(WINDOW_BYTES + text.len()));
    (&mut file).take(8).read_to_end(&mut window)?;
    // Version 4 does not spell paths out.
    if !matches!(window[..], [.., 2 | 3]) {
        return Ok(false);
    }
    while (&mut file).take(WINDOW_BYTES as u64).read_to_end(&mut window)? > 0 {
        if memchr::memmem::find(&window, text).is_some() {
            return Ok(false);
        }
        window.drain(..window.len().saturating_sub(text.len()));
    }
    Ok(true)
}

fn flags(bytes: &mut &[u8]) -> Option<u16> {
    let (flags, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u16::from_be_bytes(*flags))
}

/// Git's offset encoding: seven bits a byte, with one added at each step.
fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0usize;
    loop {
        let byte = *bytes.split_off_first()?;
        value |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(128)?;
    }
}

/// As much of an object's id as pace keeps.
pub fn short_id(id: &[u8]) -> [u8; 20] {
    id.first_chunk().copied().unwrap_or_default()
}
