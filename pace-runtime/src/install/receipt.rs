//! What an install did, so that it can be restored when lost and undone to the byte.

use std::collections::BTreeMap;

use pace_core::base::text::digest;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Scope;

/// The installs of one checkout, or of one user.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Receipt {
    pub hosts: BTreeMap<String, Scope>,
    /// Only ever looked up by a path that pace worked out itself.
    pub files: BTreeMap<String, Trace>,
}

/// What cannot be told from a file once pace's part is in it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Trace {
    /// How many of the path's last components pace created: 0 if the file was there, 1 for the file alone.
    pub created: usize,
    /// The digest of a file that is all pace's, as pace last wrote it.
    pub written: Option<String>,
    pub mend: Option<Mend>,
}

/// The way from a file with pace's part taken out back to the file as it was: spacing, an empty list.
/// It holds the difference alone, since settings may have secrets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Mend {
    applies_to: String,
    /// Ranges of characters, and what replaces each.
    splices: Vec<(usize, usize, String)>,
}

impl Mend {
    pub fn between(stripped: &str, original: &str) -> Option<Self> {
        let [from, to] = [stripped, original].map(|text| text.chars().collect::<Vec<_>>());
        let steps = capture_diff_slices(Algorithm::Myers, &from, &to);
        let changes = steps.iter().map(|step| step.as_tag_tuple()).scan(0, |at, (tag, old, new)| {
            let start = *at;
            *at += old.len();
            Some((tag != DiffTag::Equal).then(|| (start, *at, to[new].iter().collect())))
        });
        let splices: Vec<_> = changes.flatten().collect();
        (!splices.is_empty()).then(|| Self { applies_to: digest([stripped]), splices })
    }

    /// The original, unless someone has changed the file since.
    pub fn apply(&self, stripped: &str) -> Option<String> {
        let mut letters: Vec<_> =
            (self.applies_to == digest([stripped])).then(|| stripped.chars().collect())?;
        for (start, end, text) in self.splices.iter().rev() {
            letters.get(*start..*end)?;
            letters.splice(*start..*end, text.chars());
        }
        Some(letters.into_iter().collect())
    }
}
