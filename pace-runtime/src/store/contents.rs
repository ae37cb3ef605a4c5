//! Copies of files that git does not have, kept so that a later change to them can be measured.
//!
//! Each write makes one pack, since a file for each copy would take seconds in a project without git. A pack is the
//! contents, then the id and length of each, then their count.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use camino::Utf8PathBuf;
use pace_core::Result;
use pace_core::project::io::{FileProbe, Node};

use super::locate::RealFs;
use crate::git::index::short_id;
use crate::sys::files::{TEMPORARY, failed};

/// The most that one pack holds. What does not fit is not kept.
const PACK_LIMIT: u64 = 256 << 20;
const ENTRY_BYTES: usize = 24;

type Id = [u8; 20];

/// The packs of one checkout.
pub struct Contents {
    pub dir: Utf8PathBuf,
}

/// Where one copy is.
#[derive(Clone, Copy)]
struct Slot {
    pack: usize,
    offset: u64,
    length: u32,
}

impl Contents {
    /// Keeps these contents, in the order given, for as long as there is room. Gives the new pack.
    pub fn add(&self, contents: impl Iterator<Item = (Id, Vec<u8>)>) -> Result<Option<Utf8PathBuf>> {
        let mut contents = contents.peekable();
        if contents.peek().is_none() {
            return Ok(None);
        }
        let write = || -> io::Result<Utf8PathBuf> {
            fs::create_dir_all(&self.dir)?;
            // Only its owner can read a temporary file, which suits copies of files that were never committed.
            let mut pack = BufWriter::new(tempfile::Builder::new().prefix(TEMPORARY).tempfile_in(&self.dir)?);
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
            let path = self.dir.join(format!("{:016x}.pack", xxhash_rust::xxh3::xxh3_64(&table)));
            pack.into_inner()?.persist(&path).map_err(|error| error.error)?;
            Ok(path)
        };
        write().map(Some).map_err(failed("keep copies of the changed files in", &self.dir))
    }

    /// The content with each of these ids, where it was kept.
    pub fn get(&self, ids: impl Iterator<Item = Id>) -> Vec<Option<Vec<u8>>> {
        let (packs, slots) = self.index();
        ids.map(|id| read(&packs, *slots.get(&id)?)).collect()
    }

    /// How many files there are, and their size together.
    pub fn size(&self) -> (usize, u64) {
        let files = self.files();
        (files.len(), files.iter().filter_map(|file| file.metadata().ok()).map(|found| found.len()).sum())
    }

    /// Drops every copy but the `wanted` ones, and whatever a killed writer left. The caller holds the lock.
    pub fn keep_only(&self, wanted: &HashSet<Id>) -> Result<()> {
        let (packs, slots) = self.index();
        let mut kept: Vec<_> = slots.into_iter().filter(|(id, _)| wanted.contains(id)).collect();
        kept.sort_by_key(|(id, slot)| (slot.length, *id));
        let old = self.files();
        let new = self.add(kept.into_iter().filter_map(|(id, slot)| Some((id, read(&packs, slot)?))))?;
        drop(packs);
        let mut outdated = old.iter().filter(|file| Some(*file) != new.as_ref());
        outdated.try_for_each(|file| fs::remove_file(file).map_err(failed("remove", file)))
    }

    fn files(&self) -> Vec<Utf8PathBuf> {
        let names =
            if RealFs.node(&self.dir) == Some(Node::Dir) { RealFs.names(&self.dir) } else { Vec::new() };
        names
            .into_iter()
            .map(|name| self.dir.join(name))
            .filter(|file| RealFs.node(file) == Some(Node::File))
            .collect()
    }

    fn index(&self) -> (Vec<File>, HashMap<Id, Slot>) {
        let files = self.files().into_iter().filter(|file| file.extension() == Some("pack"));
        let (packs, mut slots) =
            (files.filter_map(|file| File::open(file).ok()).collect::<Vec<_>>(), HashMap::new());
        for (pack, file) in packs.iter().enumerate() {
            let mut offset = 0;
            for entry in table(file).unwrap_or_default().as_chunks::<ENTRY_BYTES>().0 {
                let length = u32::from_le_bytes(entry.as_chunks().0[5]);
                slots.insert(short_id(entry), Slot { pack, offset, length });
                offset += u64::from(length);
            }
        }
        (packs, slots)
    }
}

fn table(pack: &File) -> Option<Vec<u8>> {
    let end = pack.metadata().ok()?.len().checked_sub(4)?;
    let length = u64::from(u32::from_le_bytes(*read_at(pack, end, 4)?.first_chunk()?)) * ENTRY_BYTES as u64;
    read_at(pack, end.checked_sub(length)?, length)
}

fn read(packs: &[File], slot: Slot) -> Option<Vec<u8>> {
    read_at(&packs[slot.pack], slot.offset, slot.length.into())
}

fn read_at(mut pack: &File, offset: u64, length: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    pack.seek(SeekFrom::Start(offset)).ok()?;
    (pack.take(length).read_to_end(&mut bytes).ok()? as u64 == length).then_some(bytes)
}
