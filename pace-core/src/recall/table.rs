//! A read-only hash table in a file. A look-up is two small reads, and checks what it read.
//!
//! The layout is a header (format, number of buckets), a slot for each bucket (offset, length), then the buckets.
//! A bucket is a checksum and its entries (key, length, value). Numbers are little-endian.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Changes with the layout, the terms or the weights, so that an older cache is rebuilt.
const FORMAT: &str = concat!("pace recall 1 ", env!("CARGO_PKG_VERSION"));
const HEADER: usize = 16;
const SLOT: usize = 8;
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

/// A quick multiply-and-fold hash. Unlike the standard one, it is the same in every build.
pub(super) fn hash(seed: u64, bytes: &[u8]) -> u64 {
    let mix = |state: u64, word: u64| {
        let product = (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        product ^ (product >> 32)
    };
    let (words, rest) = bytes.as_chunks::<8>();
    let state = words
        .iter()
        .fold(mix(!seed, bytes.len() as u64), |state, word| mix(state, u64::from_le_bytes(*word)));
    rest.iter().fold(state, |state, byte| mix(state, u64::from(*byte)))
}

/// The key of `name` among things of one `kind`.
pub(super) fn key(kind: &str, name: &str) -> u64 {
    hash(hash(0, kind.as_bytes()), name.as_bytes())
}

fn bucket_of(key: u64, buckets: u64) -> usize {
    (if key < BULK_KEYS { key } else { BULK_KEYS + key % (buckets - BULK_KEYS) }) as usize
}

#[derive(Default)]
pub(super) struct Builder(BTreeMap<u64, Vec<u8>>);

impl Builder {
    pub fn append(&mut self, key: u64, bytes: &[u8]) {
        self.0.entry(key).or_default().extend_from_slice(bytes);
    }

    pub fn put(&mut self, key: u64, value: &impl Serialize) {
        self.0.insert(key, serde_json::to_vec(value).expect("plain data serialises"));
    }

    pub fn finish(self) -> Vec<u8> {
        let mut buckets = vec![Vec::new(); BULK_KEYS as usize + 1 + self.0.len() / ENTRIES_PER_BUCKET];
        let count = buckets.len() as u64;
        for (key, value) in self.0 {
            let bucket = &mut buckets[bucket_of(key, count)];
            bucket.extend(key.to_le_bytes());
            bucket.extend((value.len() as u32).to_le_bytes());
            bucket.extend(value);
        }
        let mut file = [hash(count, FORMAT.as_bytes()).to_le_bytes(), count.to_le_bytes()].concat();
        let mut offset = HEADER + SLOT * buckets.len();
        for bucket in &buckets {
            let length = size_of::<u64>() + bucket.len();
            file.extend((offset as u32).to_le_bytes());
            file.extend((length as u32).to_le_bytes());
            offset += length;
        }
        for (number, bucket) in buckets.iter().enumerate() {
            file.extend(hash(number as u64, bucket).to_le_bytes());
            file.extend(bucket);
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
