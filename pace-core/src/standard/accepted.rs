//! Changes to the standard as a person is shown them, and the tracked record of their yes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::text::digest;
use crate::kinds::is_runner_setting;

/// The directory of the records, from the project's root. Each has a file of its own, so branches never conflict.
pub const ACCEPTED: &str = ".pace/changed-tests";
/// A file's hunks are left out past this many bytes, and it is known by its hash alone.
const MOST_HUNK_BYTES: usize = 64 << 10;

/// Lines of the standard, and what has taken their place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Hunk {
    /// Where it is in the changed file, from 1.
    pub line: usize,
    /// The line before it, by which it is found again.
    pub after: String,
    /// The old lines.
    pub removed: Vec<String>,
    /// The new lines.
    pub added: Vec<String>,
}

/// How one file of the standard was changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ChangedTestFile"))]
pub struct FileChange {
    /// Its path from the project's root.
    pub path: String,
    /// The standard lacks it.
    pub is_new: bool,
    /// A hash of what it held before any change that was accepted; `None` if it did not exist.
    pub origin: Option<String>,
    /// A hash of its new content; `None` if it is gone.
    pub hash: Option<String>,
    /// The changes. A binary or a very large change has none.
    pub hunks: Vec<Hunk>,
}

/// A change to the tests that was meant, although old tests fail under it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ChangedTests"))]
pub struct Accepted {
    /// Why the behaviour changed.
    pub reason: String,
    /// A person agreed. Otherwise approval was off, or it has yet to be asked for.
    pub approved: bool,
    /// The name that git knew that person by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub who: Option<String>,
    /// When it was recorded.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Time"))]
    pub ts: Timestamp,
    /// The old tests that fail, where the runner names them.
    pub failing: Vec<String>,
    /// The files of the standard that changed.
    pub files: Vec<FileChange>,
}

/// A hash of content that is the same whichever line endings a checkout has.
pub(super) fn hash(content: &[u8]) -> String {
    let mut hasher = blake3::Hasher::new();
    for line in content.split(|byte| *byte == b'\n') {
        hasher.update(line.strip_suffix(b"\r").unwrap_or(line)).update(b"\n");
    }
    hasher.finalize().to_hex()[..16].into()
}

/// A hash of `changes` that outlasts changes to the code around them.
pub fn seal(changes: &[FileChange]) -> String {
    let parts = changes.iter().flat_map(|file| {
        let lines = file.hunks.iter().flat_map(|hunk| [&hunk.removed, &hunk.added]);
        let lines = lines.flat_map(|lines| lines.iter().map(String::as_str).chain(["\n"]));
        [file.path.as_str()]
            .into_iter()
            .chain(file.hash.as_deref().filter(|_| file.hunks.is_empty()))
            .chain(lines)
    });
    digest(parts)
}

impl FileChange {
    pub(super) fn between(path: &str, old: Option<&[u8]>, new: Option<&[u8]>) -> Self {
        let texts =
            str::from_utf8(old.unwrap_or_default()).ok().zip(str::from_utf8(new.unwrap_or_default()).ok());
        let mut hunks = texts.map(|(old, new)| hunks(old, new)).unwrap_or_default();
        let size = |hunk: &Hunk| hunk.removed.iter().chain(&hunk.added).map(String::len).sum::<usize>();
        if hunks.iter().map(size).sum::<usize>() > MOST_HUNK_BYTES {
            hunks.clear();
        }
        Self { path: path.into(), is_new: old.is_none(), origin: old.map(hash), hash: new.map(hash), hunks }
    }

    /// Whether it is a change to the very content that `file` differs from.
    pub fn is_about(&self, file: &super::Difference) -> bool {
        self.origin == file.old.as_deref().map(hash)
    }

    /// What the file's `standard` becomes by taking this change in. `current` is the file as it is.
    pub(super) fn applied(&self, standard: Option<Vec<u8>>, current: Option<&[u8]>) -> Option<Vec<u8>> {
        if self.hash == current.map(hash) {
            return current.map(Into::into);
        }
        self.hash.as_ref()?;
        let text = str::from_utf8(standard.as_deref().unwrap_or_default()).ok();
        let Some(text) = text.filter(|_| self.is_new == standard.is_none() && !self.hunks.is_empty()) else {
            return standard;
        };
        let mut lines: Vec<_> = text.lines().collect();
        for hunk in &self.hunks {
            let holds = |at: usize, wanted: &[String]| {
                lines.get(at..at + wanted.len()).is_some_and(|it| it == wanted)
            };
            let follows = |at: usize| at.checked_sub(1).map_or("", |before| lines[before]) == hunk.after;
            let places = (0..=lines.len()).filter(|&at| holds(at, &hunk.removed));
            let places =
                places.filter(|&at| follows(at) || hunk.removed.iter().any(|it| !it.trim().is_empty()));
            let best = places.min_by_key(|&at| (!follows(at), (at + 1).abs_diff(hunk.line)));
            if let Some(at) = best.filter(|&at| !hunk.removed.is_empty() || !holds(at, &hunk.added)) {
                lines.splice(at..at + hunk.removed.len(), hunk.added.iter().map(String::as_str));
            }
        }
        let newline = crate::base::text::newline_of(text);
        let ending = if text.is_empty() || text.ends_with('\n') { newline } else { "" };
        Some((lines.join(newline) + ending).into())
    }

    /// The changes to `files`, for a reader. Beside a change to old tests, a whole new file of tests is only named.
    pub fn lines_of(files: &[Self]) -> impl Iterator<Item = String> {
        let has_cut = files
            .iter()
            .any(|file| file.hash.is_none() || file.hunks.iter().any(|hunk| !hunk.removed.is_empty()));
        files.iter().flat_map(move |file| {
            match has_cut && file.is_new && !is_runner_setting(file.path.as_ref()) {
                true => vec![format!("{}: added", file.path)],
                false => file.lines(),
            }
        })
    }

    /// For each hunk its place, then its lines after `-` and `+`.
    fn lines(&self) -> Vec<String> {
        let path = &self.path;
        match (&self.hash, &self.hunks[..]) {
            (None, _) => return vec![format!("{path}: removed")],
            (_, []) => return vec![format!("{path}: {}", if self.is_new { "added" } else { "changed" })],
            _ => {}
        }
        let mut shown = Vec::new();
        // What takes something away matters most.
        let (cuts, additions): (Vec<_>, Vec<_>) =
            self.hunks.iter().partition(|hunk| !hunk.removed.is_empty());
        for hunk in cuts.into_iter().chain(additions) {
            let signed = [('-', &hunk.removed), ('+', &hunk.added)].into_iter().flat_map(|(sign, lines)| {
                lines
                    .iter()
                    .filter(|line| !line.trim().is_empty())
                    .map(move |line| format!("{sign} {}", line.trim()))
            });
            let signed: Vec<_> = signed.collect();
            shown.extend(
                (!signed.is_empty()).then(|| format!("{path}:{}", hunk.line)).into_iter().chain(signed),
            );
        }
        shown
    }
}

fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let owned = |lines: &[&str]| lines.iter().map(|line| (*line).to_owned()).collect();
    let operations = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
    let changes = operations.iter().filter(|operation| operation.tag() != similar::DiffTag::Equal);
    changes
        .map(|change| Hunk {
            line: change.new_range().start + 1,
            after: change.new_range().start.checked_sub(1).map_or("", |before| new[before]).into(),
            removed: owned(&old[change.old_range()]),
            added: owned(&new[change.new_range()]),
        })
        .collect()
}
