//! Putting the test-related parts of an old file into its new text.

use std::ops::Range;

use crate::base::markdown::splice;

/// Whole lines of a file that belong to the standard.
pub(super) struct Part {
    /// What tells it from the file's other parts, and finds it in another version.
    pub key: String,
    pub range: Range<usize>,
}

/// `new` with the parts that `find` sees in `old` in place of those that it sees in `new`. A part that `new`
/// lacks goes at the offset `end` or, if it is indented, after the line that it followed.
pub(super) fn swap(old: &str, new: &str, end: usize, find: impl Fn(&str) -> Vec<Part>) -> String {
    let (mut theirs, mut changes) = (find(new), Vec::new());
    for part in find(old) {
        let text = &old[part.range.clone()];
        let place = match theirs.iter().position(|other| other.key == part.key) {
            Some(index) => theirs.remove(index).range,
            None => {
                let is_nested = text.starts_with([' ', '\t']);
                let at = is_nested
                    .then(|| after_same_line(&old[..part.range.start], new))
                    .flatten()
                    .unwrap_or(end);
                at..at
            }
        };
        let lead = if place.start == 0 || new[..place.start].ends_with('\n') { "" } else { "\n" };
        let tail =
            if text.ends_with('\n') || place.end == new.len() && !place.is_empty() { "" } else { "\n" };
        changes.push((place, format!("{lead}{text}{tail}")));
    }
    changes.extend(theirs.into_iter().map(|part| (part.range, String::new())));
    changes.sort_by_key(|(range, _)| range.end);
    splice(new, changes)
}

/// The end in `new` of the last line of `before` that `new` has once.
fn after_same_line(before: &str, new: &str) -> Option<usize> {
    /// Further back than this, a line says little about the place.
    const MOST_LINES: usize = 50;
    let mut lines = before.split_inclusive('\n').rev().take(MOST_LINES);
    lines.find_map(|line| new.find(line).filter(|&at| new.rfind(line) == Some(at)).map(|at| at + line.len()))
}
