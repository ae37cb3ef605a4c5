//! One hash of all the files, which a commit and a fresh clone leave as it is.

use std::collections::HashMap;
use std::{fs, io};

use pace_core::Result;
use pace_core::project::tree::FileMode;

use super::cache::{self, Digests, Record, Stamp};
use super::walk::{Absent, Entry, Listing};
use super::{MAX_TEXT_BYTES, Tree, content};
use crate::sys::threads::in_parallel;

/// One file, as the fingerprint counts it.
struct Counted<'a> {
    /// As git spells it.
    path: &'a [u8],
    mode: FileMode,
    digest: [u8; 16],
}

impl Tree<'_> {
    /// A hash of every file's path and content, a full stop, and a hash of which files are executable. Nothing is
    /// written unless `save_cache` is set.
    pub fn fingerprint(&self, save_cache: bool) -> Result<String> {
        Ok(self.fingerprint_of(&self.list()?, save_cache))
    }

    /// The fingerprint of the files that a walk of this tree found.
    pub fn fingerprint_of(&self, listing: &Listing, save_cache: bool) -> String {
        let (entries, saved) = (&listing.entries, cache::load(&self.cache));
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

        let (mut records, mut counted) =
            (Vec::with_capacity(entries.len()), Vec::with_capacity(entries.len()));
        for (entry, cached) in entries.iter().zip(cached) {
            let read = cached.or_else(|| fresh.next().and_then(io::Result::ok));
            // What cannot be read is known by its times, so that a change to it still shows.
            let digests = read.unwrap_or_else(|| Digests::of(&entry.stamp.to_bytes(), false));
            let digest =
                if digests.with_lf != digests.exact && entry.dir.converts_line_endings(&entry.full_path) {
                    digests.with_lf
                } else {
                    digests.exact
                };
            counted.push(Counted { path: entry.path(), mode: entry.mode(), digest });
            let stamp =
                Some(entry.stamp).filter(|stamp| read.is_some() && stamp.changed_before(listing.started));
            records.push(Record { path: entry.path(), stamp, digests });
        }
        spell_as_git(entries, &mut counted);
        for (file, digests) in listing.absent.iter().zip(absent_digests(&listing.absent, &known)) {
            counted.push(Counted { path: &file.path, mode: file.version.mode, digest: digests.exact });
            records.push(Record { path: &file.path, stamp: Some(Stamp::of_version(file.version)), digests });
        }
        counted.sort_by_key(|file| file.path);
        records.sort_by_key(|record| record.path);
        if save_cache && records != known {
            // Without its cache the next fingerprint is only slower.
            let _ = cache::save(&self.cache, &records);
        }
        hash(&counted)
    }

    fn digests(&self, entry: &Entry) -> io::Result<Digests> {
        let path = self.on_disk(entry.path());
        if entry.stamp.size > MAX_TEXT_BYTES {
            return Ok(Digests::of_binary(
                blake3::Hasher::new().update_reader(fs::File::open(path)?)?.finalize(),
            ));
        }
        Ok(Digests::of(&content(&path, entry)?, entry.on_disk != FileMode::Link))
    }
}

/// The first half is all that version 0.1.0 recorded, and must stay as it is for that evidence to count.
fn hash(files: &[Counted]) -> String {
    let (mut contents, mut executables) = (Vec::with_capacity(files.len() * 64), Vec::new());
    for file in files {
        contents.extend(file.path);
        contents.extend([0, (file.mode == FileMode::Link).into()]);
        contents.extend(file.digest);
        if file.mode == FileMode::Executable {
            executables.extend(file.path.iter().chain(&[0]));
        }
    }
    format!("{}.{}", &blake3::hash(&contents).to_hex()[..32], &blake3::hash(&executables).to_hex()[..8])
}

/// Where git ignores letter case, a file renamed from `a` to `A` is still committed as `a`.
fn spell_as_git<'a>(entries: &'a [Entry], counted: &mut [Counted<'a>]) {
    let mut spellings = HashMap::new();
    for (entry, file) in entries.iter().zip(counted) {
        let repository = &entry.dir.repository;
        let Some(index) =
            repository.index().ok().filter(|_| repository.ignores_case() && entry.tracked().is_none())
        else {
            continue;
        };
        let by_lower_case: &HashMap<_, _> = spellings.entry(repository.prefix).or_insert_with(|| {
            index
                .starting_with(b"")
                .map(|tracked| (tracked.path.to_ascii_lowercase(), tracked.path))
                .collect()
        });
        let tracked = by_lower_case.get(&entry.full_path[repository.prefix..].to_ascii_lowercase());
        let from_root = tracked.and_then(|path| path.get(entry.dir.root.checked_sub(repository.prefix)?..));
        let is_free = |path: &&[u8]| entries.binary_search_by(|other| other.path().cmp(path)).is_err();
        file.path = from_root.filter(is_free).unwrap_or(file.path);
    }
}

/// The hashes of files that only git has. One that a partial clone has not fetched is known by its id.
fn absent_digests(files: &[Absent], known: &[Record]) -> Vec<Digests> {
    /// How many are held in memory at once.
    const BATCH: usize = 1000;
    let cached = |file: &Absent| {
        let record = &known[known.binary_search_by_key(&&file.path[..], |record| record.path).ok()?];
        (record.stamp == Some(Stamp::of_version(file.version))).then_some(record.digests)
    };
    let batches = files.chunk_by(|one, next| one.dir.path == next.dir.path).flat_map(|run| run.chunks(BATCH));
    let of_batch = |batch: &[Absent]| {
        let missing: Vec<_> =
            batch.iter().filter(|file| cached(file).is_none()).map(|file| file.version).collect();
        let mut blobs = batch[0]
            .dir
            .repository
            .checkout()
            .map(|git| git.objects(&missing))
            .unwrap_or_default()
            .into_iter();
        let mut read =
            |file: &Absent| Digests::of(&blobs.next().flatten().unwrap_or(file.version.id.into()), false);
        batch.iter().map(|file| cached(file).unwrap_or_else(|| read(file))).collect::<Vec<_>>()
    };
    batches.flat_map(of_batch).collect()
}
