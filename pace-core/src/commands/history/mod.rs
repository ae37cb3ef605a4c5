//! What has been done in a project, across all of its plans and fixes: `pace log` and `pace why PATH`.

pub mod log;
pub mod why;

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// Whether a ledger's `line` may tell of more than a step on the way, or names files. A long ledger is nearly all such steps.
pub fn is_milestone(line: &[u8]) -> bool {
    static EVENT: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\"event\":"));
    static WITH_FILES: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\"files\":[\""));
    let event = EVENT.find(line).map(|at| line[at + EVENT.needle().len()..].trim_ascii_start());
    let is_step = |event: &[u8]| event.starts_with(b"\"progress\"") || event.starts_with(b"\"note\"");
    event.is_some_and(|event| !is_step(event) || WITH_FILES.find(event).is_some())
}
