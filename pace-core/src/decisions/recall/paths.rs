//! Files path patterns under the part of them that is literal, so that a path finds its few candidates.

use super::table::key;
use crate::base::pattern::bare;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// The key under which `pattern` is filed.
pub(super) fn anchor(pattern: &str) -> u64 {
    let pattern = bare(pattern);
    if !pattern.contains('/') && !pattern.contains(WILDCARDS) {
        return key("name", pattern);
    }
    let literal =
        pattern.find(WILDCARDS).map_or(pattern, |at| &pattern[..pattern[..at].rfind('/').unwrap_or(0)]);
    key("place", literal)
}

/// The keys under which a pattern that covers `path` may be filed, the most exact first.
pub(super) fn anchors(path: &str) -> Vec<u64> {
    let places = std::iter::successors(Some(path), |place| place.rsplit_once('/').map(|(parent, _)| parent));
    let keys =
        places.zip(path.rsplit('/')).flat_map(|(place, name)| [key("place", place), key("name", name)]);
    keys.chain([key("place", "")]).collect()
}
