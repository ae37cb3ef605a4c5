//! The files that differ between a commit and the working tree.

use std::collections::BTreeMap;
use std::fs;

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use pace_core::Result;

use super::Checkout;

/// By path, the files that differ, each with the name of the content that it had. `None` if it had none.
pub type Diff = BTreeMap<Utf8PathBuf, Option<String>>;

/// What is not committed.
pub struct Uncommitted {
    against_head: Diff,
    /// Those that are changed both in the index and after it, and so may be as they were.
    twice: Vec<Utf8PathBuf>,
}

/// The name of a file's content, from git's mode and object name for it. A submodule has none.
fn content_name(mode: &str, id: &str) -> Option<String> {
    (mode.starts_with("10") || mode.starts_with("12")).then(|| id.into())
}

impl Checkout {
    /// The files under `dir` that were staged, edited or created since the last commit.
    pub fn not_committed(&self, dir: &Utf8Path) -> Result<Uncommitted> {
        self.status(&[dir.into()])
    }

    pub(super) fn status(&self, paths: &[Utf8PathBuf]) -> Result<Uncommitted> {
        // Unlike `git diff`, this leaves the index file alone.
        let mut status = self.git(&[
            "status",
            "--porcelain=v2",
            "-z",
            "-uall",
            "--no-renames",
            "--ignore-submodules=dirty",
        ]);
        status.arg("--").args(paths.iter().filter_map(|path| self.pathspec(path)));
        self.disable_filters(&mut status)?;
        let mut found = Uncommitted { against_head: Diff::new(), twice: Vec::new() };
        for entry in self.stdout(status)?.to_str_lossy().split_terminator('\0') {
            let fields = |count| entry.splitn(count, ' ').collect::<Vec<_>>();
            let (path, old, is_twice) = match entry.as_bytes()[0] {
                b'1' if let [_, state, _, mode, _, _, id, _, path] = fields(9)[..] => {
                    (path, content_name(mode, id), !state.contains('.'))
                }
                b'u' if let [_, _, _, _, mode, _, _, _, id, _, path] = fields(11)[..] => {
                    (path, content_name(mode, id), true)
                }
                b'?' => (entry[2..].trim_end_matches('/'), None, false),
                _ => continue,
            };
            let path = self.top.join(path);
            if is_twice || found.against_head.contains_key(&path) {
                found.twice.push(path.clone());
            }
            found.against_head.entry(path).or_insert(old);
        }
        Ok(found)
    }

    /// Whether none of `paths` was staged, edited or created since the last commit.
    pub(crate) fn has_committed(&self, paths: &[Utf8PathBuf]) -> bool {
        self.status(paths).is_ok_and(|found| found.against_head.is_empty())
    }

    /// The files under `dir` that differ between two commits. With no `from`, every file of `to`.
    pub fn between(&self, from: Option<&str>, to: &str, dir: &Utf8Path) -> Result<Diff> {
        let Some(dir) = self.pathspec(dir) else { return Ok(Diff::new()) };
        let Some(from) = from else {
            let names = self.stdout(self.reading(&["ls-tree", "-r", "-z", "--name-only", to, "--", &dir]))?;
            return Ok(names
                .to_str_lossy()
                .split_terminator('\0')
                .map(|name| (self.top.join(name), None))
                .collect());
        };
        let mut git = self.reading(&["diff-tree", "-r", "-z", "--raw", "--no-renames"]);
        // To count lines, git fetches in one request all the old content that a partial clone lacks.
        git.args(self.is_partial().then_some("--shortstat")).args([from, to, "--", &dir]);
        let listed = self.stdout(git).map_err(|error| match self.is_partial() {
            true => pace_core::Error {
                hint: "This is a partial clone: run `git fetch --refetch --no-filter`.".into(),
                ..error
            },
            false => error,
        })?;
        let listed = listed.to_str_lossy();
        let mut parts = listed.split('\0');
        let entry = || {
            let mut fields = parts.next()?.strip_prefix(':')?.split(' ');
            Some((self.top.join(parts.next()?), content_name(fields.next()?, fields.nth(1)?)))
        };
        Ok(std::iter::from_fn(entry).collect())
    }

    /// How the working tree differs from the commit from which `committed` leads to HEAD.
    pub fn net(&self, mut committed: Diff, uncommitted: &Uncommitted) -> Result<Diff> {
        let mut doubtful = uncommitted.twice.clone();
        for (path, old) in &uncommitted.against_head {
            match committed.contains_key(path) {
                true => doubtful.push(path.clone()),
                false => drop(committed.insert(path.clone(), old.clone())),
            }
        }
        self.drop_restored(&mut committed, doubtful)?;
        Ok(committed)
    }

    /// Takes out of `diff` those of `paths` that are as it says they were.
    pub(crate) fn drop_restored(&self, diff: &mut Diff, mut paths: Vec<Utf8PathBuf>) -> Result<()> {
        /// A larger file is taken to differ, unread.
        const MOST_BYTES: u64 = 4 << 20;
        paths.retain(|path| {
            path.symlink_metadata().map_or(true, |file| file.is_file() && file.len() <= MOST_BYTES)
        });
        let names: Vec<_> = paths.iter().map(|path| diff.get(path).cloned().flatten()).collect();
        let mut contents =
            self.contents(&names.iter().flatten().map(String::as_str).collect::<Vec<_>>())?.into_iter();
        for (path, name) in paths.iter().zip(&names) {
            if name.as_ref().and_then(|_| contents.next()) == fs::read(path).ok() {
                diff.remove(path);
            }
        }
        Ok(())
    }
}
