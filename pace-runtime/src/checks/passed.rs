//! Which files earlier work on a branch changed, and passed with.
//!
//! Such a file differs from the branch's base although no open work has touched it. Without this record it would be
//! taken for a person's, and a test could be removed by one fix and broken by the next.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::standard::Difference;
use serde::{Deserialize, Serialize};

/// By file, the versions of it that agents' work passed with.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PassedChanges(BTreeMap<Utf8PathBuf, Vec<Passed>>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Passed {
    /// The hash of what the work left.
    left: u64,
    /// The hash of the file before any agent changed it.
    origin: u64,
    /// The plan whose later phases are held to this version, since it took nothing from the tests.
    stands_in: Option<String>,
}

/// A hash that is the same for either line ending.
fn hash(content: Option<&[u8]>) -> u64 {
    let plain = |content: &[u8]| xxhash_rust::xxh3::xxh3_64(&bstr::ByteSlice::replace(content, "\r\n", "\n"));
    content.map_or(0, plain)
}

impl PassedChanges {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn find(&self, path: &Utf8Path, content: Option<&[u8]>) -> Option<&Passed> {
        let versions = self.0.get(path)?;
        let left = hash(content);
        versions.iter().rfind(|passed| passed.left == left)
    }

    /// Whether the file is still held to `at_base`, although work in `plan` began with it as `start`.
    pub fn holds_to_base(
        &self,
        path: &Utf8Path,
        start: Option<&[u8]>,
        at_base: Option<&[u8]>,
        plan: Option<&str>,
    ) -> bool {
        let is_taken_in = |passed: &Passed| plan.is_some() && passed.stands_in.as_deref() == plan;
        self.find(path, start).is_some_and(|passed| passed.origin == hash(at_base) && !is_taken_in(passed))
    }

    /// Whether `change` is only a new file, and earlier work has passed with it as it is.
    pub fn has_passed_as_new(&self, change: &Difference) -> bool {
        change.old.is_none() && self.find(&change.path, change.new.as_deref()).is_some()
    }

    /// Notes that work passed with this `change` to a file. `stands_in` is its plan, if that takes the change in.
    pub fn add(&mut self, change: &Difference, stands_in: Option<&str>) {
        /// Work may pass several times before it ends, and the version that it began with has to outlast those.
        const MOST_VERSIONS: usize = 8;
        let (old, left) = (change.old.as_deref(), hash(change.new.as_deref()));
        let origin = self.find(&change.path, old).map_or(hash(old), |earlier| earlier.origin);
        let versions = self.0.entry(change.path.clone()).or_default();
        versions.retain(|passed| passed.left != left);
        versions.push(Passed { left, origin, stands_in: stands_in.map(Into::into) });
        versions.drain(..versions.len().saturating_sub(MOST_VERSIONS));
    }

    /// Forgets the files that no longer differ from the base.
    pub fn retain(&mut self, differs: impl Fn(&Utf8Path) -> bool) {
        self.0.retain(|path, _| differs(path));
    }
}
