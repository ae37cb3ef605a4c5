//! Whether this release of pace is new enough for a project.

use crate::base::text::quoted;
use crate::{Error, Result};

const THIS: &str = env!("CARGO_PKG_VERSION");

/// Fails unless this release is `least` or later. Empty text asks for none.
pub(super) fn require(least: &str) -> Result<()> {
    match numbers(least) {
        _ if least.is_empty() => Ok(()),
        None => Err(Error::invalid(
            format!("`min_version` is {}, which is no version", quoted(least)),
            format!("Write it as \"{THIS}\"."),
        )),
        Some(wanted) if Some(wanted) > numbers(THIS) => Err(Error::invalid(
            format!("this project needs pace {} or later, and this is {THIS}", least.trim()),
            "Upgrade pace in the way that you installed it.",
        )),
        Some(_) => Ok(()),
    }
}

/// `[0, 2, 0]` from `0.2`, `v0.2.0` or `0.2.0-rc.1`.
fn numbers(version: &str) -> Option<[u32; 3]> {
    let (mut numbers, version) = ([0; 3], version.trim().trim_start_matches('v'));
    for (at, part) in version.split('-').next()?.split('.').enumerate() {
        *numbers.get_mut(at)? = part.parse().ok()?;
    }
    Some(numbers)
}
