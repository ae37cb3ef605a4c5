//! Copies of files that git does not have, kept so that a later change to them can be measured.
//!
//! They share one file, since making a file for each would be the slowest part of an edit's hook. It begins with the
//! offset at which its last whole pack ends, which is written last, so a write that is cut short loses nothing. A pack
//! is some contents, then the id and length of each, then their count.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use camino::Utf8PathBuf;
use pace_core::Result;

use crate::git::index::short_id;
use crate::sys::files::{self, failed};

/// The most that one pack holds. What does not fit is not kept.
const PACK_LIMIT: u64 = 256 << 20;
const HEADER_BYTES: u64 = 8;
const ENTRY_BYTES: usize = 24;

type Id = [u8; 20];

/// The copies of one checkout. Whoever writes to them holds the lock.
pub struct Contents {
    pub file: Utf8PathBuf,
}

/// Where one copy is.
#[derive(Clone, Copy)]
struct Slot {
    offset: u64,
    length: u32,
}

impl Contents {
    /// Keeps these contents, in the order given, for as long as there is room.
    pub fn add(&self, contents: impl Iterator<Item = (Id, Vec<u8>)>) -> Result<()> {
        let mut contents = contents.peekable();
        if contents.peek().is_none() {
            return Ok(());
        }
        let exists = files::ordinary_size(&self.file, fs::symlink_metadata(&self.file))?.is_some();
        let write = || {
            let mut options = File::options();
            // These files were never committed, so they are for their owner's eyes alone.
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            if !exists {
                fs::create_dir_all(self.file.with_file_name(""))?;
            }
            append(&options.read(true).write(true).create(true).open(&self.file)?, contents)
        };
        write().map_err(failed("keep copies of the changed files in", &self.file))
    }

    /// The content with each of these ids, where it was kept.
    pub fn get(&self, ids: impl Iterator<Item = Id>) -> Vec<Option<Vec<u8>>> {
        let file = self.open();
        let slots: HashMap<_, _> = file.iter().flat_map(packs).flatten().collect();
        ids.map(|id| read(file.as_ref()?, *slots.get(&id)?)).collect()
    }

    /// How many packs there are, and their size together.
    pub fn size(&self) -> (usize, u64) {
        self.open().map_or((0, 0), |file| (packs(&file).count(), end_of(&file)))
    }

    /// Drops every copy but the `wanted` ones.
    pub fn keep_only(&self, wanted: &HashSet<Id>) -> Result<()> {
        let Some(old) = self.open() else { return Ok(()) };
        let slots: HashMap<_, _> = packs(&old).flatten().filter(|(id, _)| wanted.contains(id)).collect();
        let mut kept: Vec<_> = slots.into_iter().collect();
        kept.sort_by_key(|(id, slot)| (slot.length, *id));
        let new = Self { file: self.file.with_extension("new") };
        // A writer that was killed may have left one.
        let _ = fs::remove_file(&new.file);
        new.add(kept.into_iter().filter_map(|(id, slot)| Some((id, read(&old, slot)?))))?;
        drop(old);
        let replaced =
            if new.file.exists() { fs::rename(&new.file, &self.file) } else { fs::remove_file(&self.file) };
        replaced.map_err(failed("replace", &self.file))
    }

    fn open(&self) -> Option<File> {
        fs::symlink_metadata(&self.file).ok().filter(|found| found.is_file())?;
        File::open(&self.file).ok()
    }
}

/// Adds a pack to `file`. If that fails, the file is left as it was.
fn append(mut file: &File, contents: impl Iterator<Item = (Id, Vec<u8>)>) -> io::Result<()> {
    let start = end_of(file);
    file.seek(SeekFrom::Start(start))?;
    let written = write_pack(BufWriter::new(file), contents).and_then(|end| {
        file.rewind()?;
        file.write_all(&end.to_le_bytes())
    });
    written.inspect_err(|_| drop(file.set_len(start)))
}

/// Gives the offset at which the pack ends.
fn write_pack(mut pack: BufWriter<&File>, contents: impl Iterator<Item = (Id, Vec<u8>)>) -> io::Result<u64> {
    let (mut table, mut size) = (Vec::new(), 0);
    for (id, bytes) in contents {
        size += bytes.len() as u64;
        if size > PACK_LIMIT {
            break;
        }
        pack.write_all(&bytes)?;
        table.extend(id.into_iter().chain((bytes.len() as u32).to_le_bytes()));
    }
    pack.write_all(&table)?;
    pack.write_all(&((table.len() / ENTRY_BYTES) as u32).to_le_bytes())?;
    pack.flush()?;
    pack.stream_position()
}

/// Where the last whole pack of `file` ends. A file that is shorter than it says has none.
fn end_of(file: &File) -> u64 {
    let stated =
        read_at(file, 0, HEADER_BYTES).and_then(|bytes| Some(u64::from_le_bytes(*bytes.first_chunk()?)));
    let length = file.metadata().map_or(0, |found| found.len());
    stated.filter(|end| (HEADER_BYTES..=length).contains(end)).unwrap_or(HEADER_BYTES)
}

/// The copies in each pack of `file`, the last pack first.
fn packs(file: &File) -> impl Iterator<Item = Vec<(Id, Slot)>> {
    let mut end = end_of(file);
    std::iter::from_fn(move || {
        end = end.checked_sub(4).filter(|end| *end >= HEADER_BYTES)?;
        let length =
            u64::from(u32::from_le_bytes(*read_at(file, end, 4)?.first_chunk()?)) * ENTRY_BYTES as u64;
        end = end.checked_sub(length)?;
        let table = read_at(file, end, length)?;
        let slot = |entry: &[u8; ENTRY_BYTES]| {
            let length = u32::from_le_bytes(entry.as_chunks().0[5]);
            end = end.checked_sub(length.into())?;
            Some((short_id(entry), Slot { offset: end, length }))
        };
        table.as_chunks().0.iter().rev().map(slot).collect()
    })
}

fn read(file: &File, slot: Slot) -> Option<Vec<u8>> {
    read_at(file, slot.offset, slot.length.into())
}

fn read_at(mut file: &File, offset: u64, length: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset)).ok()?;
    (file.take(length).read_to_end(&mut bytes).ok()? as u64 == length).then_some(bytes)
}
