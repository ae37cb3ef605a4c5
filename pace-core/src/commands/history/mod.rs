//! What has been done in a project, across all of its plans and fixes: `pace log` and `pace why PATH`.

pub mod log;
pub mod why;

use memchr::memmem;

/// Whether a ledger's `line` may tell of more than a step on the way. A long ledger is nearly all such steps.
pub fn is_milestone(line: &[u8]) -> bool {
    let event = memmem::find(line, b"\"event\":").map(|at| line[at + 8..].trim_ascii_start());
    event.is_some_and(|event| !event.starts_with(b"\"progress\"") && !event.starts_with(b"\"note\""))
}
