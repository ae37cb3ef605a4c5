//! A read-only hash table in a file. A look-up is two small reads, and checks what it read.
//!
//! The layout is a header (format, number of buckets), a slot for each bucket (offset, length), then the buckets.
//! A bucket is a checksum and its entries (key, length, value). Numbers are little-endian.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Changes with the layout, the terms or the weights, so that an older cache is rebuilt.
const FORMAT: &str = concat!("pace recall 7 ", env!("CARGO_PKG_VERSION"));
const HEADER: usize = 16;
const SLOT: usize = 8;
const CHECKSUM: usize = 8;
const ENTRIES_PER_BUCKET: usize = 8;

/// Keys below this have a bucket each, for large values that other look-ups should not have to read.
pub(super) const BULK_KEYS: u64 = 2;

/// Bytes that can be read in pieces: a file, or memory.
pub trait Stored {
    /// Exactly `length` bytes from `offset`, or `None`.
    fn read(&self, offset: usize, length: usize) -> Option<Vec<u8>>;
}

impl Stored for Vec<u8> {
    fn read(&self, offset: usize, length: usize) -> Option<Vec<u8>> {
        Some(self.get(offset..offset.checked_add(length)?)?.to_vec())
    }
}

/// The cache is not as it was written, and must be rebuilt from the files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Damaged;

/// Unlike the standard hash, this is the same in every build.
pub(super) fn hash(seed: u64, bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(bytes, seed)
}

/// The key of `name` among things of one `kind`.
pub(super) fn key(kind: &str, name: &str) -> u64 {
    hash(hash(0, kind.as_bytes()), name.as_bytes())
}

/// Rises with the key, so that sorted keys fill the buckets in order.
fn bucket_of(key: u64, buckets: u64) -> usize {
    let spread = (u128::from(key) * u128::from(buckets - BULK_KEYS)) >> u64::BITS;
    (key.min(BULK_KEYS) + spread as u64) as usize
}

/// A table in the making. A large one has a million small pieces, so they share one buffer.
#[derive(Default)]
pub(super) struct Builder {
    bytes: Vec<u8>,
    /// The key of each piece, and where in `bytes` it starts and ends.
    pieces: Vec<(u64, u32, u32)>,
}

impl Builder {
    /// Adds `bytes` to the end of the value of `key`.
    pub fn append(&mut self, key: u64, bytes: &[u8]) {
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(bytes);
        self.pieces.push((key, start, self.bytes.len() as u32));
    }

    /// Gives `key`, which has no value yet, this one.
    pub fn put(&mut self, key: u64, value: &impl Serialize) {
        self.append(key, &serde_json::to_vec(value).expect("plain data serialises"));
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.pieces.sort_unstable();
        let mut entries = self.pieces.chunk_by(|a, b| a.0 == b.0).peekable();
        let keys = entries.clone().count();
        let count = BULK_KEYS + 1 + (keys / ENTRIES_PER_BUCKET) as u64;
        let mut file = [hash(count, FORMAT.as_bytes()).to_le_bytes(), count.to_le_bytes()].concat();
        file.resize(HEADER + SLOT * count as usize, 0);
        for number in 0..count as usize {
            let offset = file.len();
            file.extend([0; CHECKSUM]);
            while let Some(entry) = entries.next_if(|entry| bucket_of(entry[0].0, count) == number) {
                file.extend(entry[0].0.to_le_bytes());
                file.extend(entry.iter().map(|(_, start, end)| end - start).sum::<u32>().to_le_bytes());
                for (_, start, end) in entry {
                    file.extend_from_slice(&self.bytes[*start as usize..*end as usize]);
                }
            }
            let checksum = hash(number as u64, &file[offset + CHECKSUM..]);
            file[offset..][..CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
            let slot = [offset, file.len() - offset].map(|number| (number as u32).to_le_bytes());
            file[HEADER + SLOT * number..][..SLOT].copy_from_slice(slot.as_flattened());
        }
        file
    }
}

pub(super) struct Table {
    bytes: Rc<dyn Stored>,
    buckets: u64,
}

/// Takes `N` bytes off the front.
fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Damaged> {
    let (first, rest) = bytes.split_first_chunk().ok_or(Damaged)?;
    *bytes = rest;
    Ok(*first)
}

impl Table {
    pub fn open(bytes: Rc<dyn Stored>) -> Result<Self, Damaged> {
        let mut header = &bytes.read(0, HEADER).ok_or(Damaged)?[..];
        let format = u64::from_le_bytes(take(&mut header)?);
        let buckets = u64::from_le_bytes(take(&mut header)?);
        let sound = format == hash(buckets, FORMAT.as_bytes())
            && (BULK_KEYS + 1..=u32::MAX.into()).contains(&buckets);
        sound.then_some(Self { bytes, buckets }).ok_or(Damaged)
    }

    /// The value of `key`; empty if there is none.
    pub fn bytes(&self, key: u64) -> Result<Vec<u8>, Damaged> {
        let number = bucket_of(key, self.buckets);
        let mut slot = &self.bytes.read(HEADER + SLOT * number, SLOT).ok_or(Damaged)?[..];
        let offset = u32::from_le_bytes(take(&mut slot)?) as usize;
        let length = u32::from_le_bytes(take(&mut slot)?) as usize;
        let mut bucket = &self.bytes.read(offset, length).ok_or(Damaged)?[..];
        if u64::from_le_bytes(take(&mut bucket)?) != hash(number as u64, bucket) {
            return Err(Damaged);
        }
        while !bucket.is_empty() {
            let found = u64::from_le_bytes(take(&mut bucket)?);
            let length = u32::from_le_bytes(take(&mut bucket)?) as usize;
            let value = bucket.split_off(..length).ok_or(Damaged)?;
            if found == key {
                return Ok(value.to_vec());
            }
        }
        Ok(Vec::new())
    }

    /// The value that was [`Builder::put`] under `key`.
    pub fn get<T: DeserializeOwned>(&self, key: u64) -> Result<Option<T>, Damaged> {
        let bytes = self.bytes(key)?;
        (!bytes.is_empty()).then(|| serde_json::from_slice(&bytes).map_err(|_| Damaged)).transpose()
    }
}
