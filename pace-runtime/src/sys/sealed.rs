//! A checksum at the end of a cache file, so that one which is damaged or out of date reads as missing.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// `body` and its checksum, which holds only for the same `key`.
pub(crate) fn seal(key: &[&str], mut body: Vec<u8>) -> Vec<u8> {
    body.extend(checksum(key, &body));
    body
}

/// The body of what [`seal`] gave for `key`, if `bytes` are that.
pub(crate) fn open<'a>(key: &[&str], bytes: &'a [u8]) -> Option<&'a [u8]> {
    bytes.split_last_chunk().filter(|(body, sum)| checksum(key, body) == **sum).map(|(body, _)| body)
}

fn checksum(key: &[&str], body: &[u8]) -> [u8; 8] {
    let parts = key.iter().map(|part| part.as_bytes()).chain([body]);
    parts.fold(0, |seed, part| xxh3_64_with_seed(part, seed)).to_le_bytes()
}
