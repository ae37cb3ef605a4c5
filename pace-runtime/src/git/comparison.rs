//! A working tree beside the base of its branch: which files differ, and what they held.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use pace_core::Result;
use pace_core::commands::branch::Earlier;
use pace_core::commands::history::is_milestone;
use pace_core::project::paths::{PACE, PLANS, ledger_agent};
use pace_core::verdict::branch::{ChangedFile, Lines};

use super::Checkout;
use super::diff::Diff;
use crate::sys::files::failed;

/// A longer ledger is taken to have been only added to, so that its old lines need not be read. Of a longer addition,
/// only the milestones are.
const LONG_LEDGER: u64 = 4 << 20;
/// How much of what a branch added to one ledger is read, from its end.
const MOST_APPENDED: u64 = 32 << 20;
/// Lines are counted in a diff of up to this many files, and in a file of up to this size.
const MOST_COUNTED: (usize, u64) = (300, 1 << 20);

/// How a working tree differs from the base.
pub(crate) struct Comparison<'a> {
    checkout: &'a Checkout,
    base: &'a str,
    /// `None` before the repository's first commit.
    commit: Option<String>,
    diff: Diff,
    /// How it differs from the other commits that it takes work from: those being merged, and those before a revert.
    others: Vec<Diff>,
}

impl<'a> Comparison<'a> {
    /// Compares what is under `dir` with where HEAD parted from `base`.
    pub fn of(checkout: &'a Checkout, base: &'a str, dir: &Utf8Path) -> Result<Self> {
        let committed = || match checkout.merge_base(base) {
            Ok(commit) => Ok((checkout.between(Some(&commit), "HEAD", dir)?, Some(commit))),
            Err(_) if checkout.is_before_history(base) => Ok((
                checkout
                    .head()
                    .map(|head| checkout.between(None, &head, dir))
                    .transpose()?
                    .unwrap_or_default(),
                None,
            )),
            Err(error) => Err(error),
        };
        let (committed, uncommitted) = std::thread::scope(|scope| {
            let status = std::thread::Builder::new().spawn_scoped(scope, || checkout.not_committed(dir));
            (
                committed(),
                status
                    .ok()
                    .and_then(|status| status.join().ok())
                    .unwrap_or_else(|| checkout.not_committed(dir)),
            )
        });
        let ((committed, commit), uncommitted) = (committed?, uncommitted?);
        let (mut diff, mut others) = (checkout.net(committed, &uncommitted)?, Vec::new());
        for head in checkout.merging().iter().filter(|_| commit == checkout.head()) {
            others.push(checkout.net(checkout.between(Some(head), "HEAD", dir)?, &uncommitted)?);
        }
        // A ledger only grows, unless git takes a commit back or its plan moves.
        let is_ledger = |path: &Utf8Path| path.file_name().and_then(ledger_agent).is_some();
        let has_shrunk = |(path, old): (&Utf8PathBuf, &Option<String>)| {
            is_ledger(path)
                && old.as_ref().is_some_and(|old| {
                    path.metadata().map_or(true, |now| checkout.size_of(old) > Some(now.len()))
                })
        };
        if let Some(commit) = commit.as_ref().filter(|_| diff.iter().any(has_shrunk)) {
            let (mut before, mut undone) = (diff.clone(), Vec::new());
            for reverted in checkout.reverted_since(commit) {
                let mut files =
                    checkout.between(Some(&format!("{reverted}^")), &reverted, dir).unwrap_or_default();
                files.retain(|path, _| {
                    is_ledger(path)
                        || pace_core::layouts::stated_by(dir, path).is_some()
                        || is_paces(path, PLANS)
                });
                undone.extend(files.keys().cloned());
                before.extend(files);
            }
            checkout.drop_restored(&mut before, undone)?;
            others.push(before);
        }
        diff.retain(|path, _| others.iter().all(|other| other.contains_key(path)));
        Ok(Self { checkout, base, commit, diff, others })
    }

    pub fn old_files(&self) -> Result<OldFiles<'_>> {
        OldFiles::of(self, &self.diff)
    }

    pub fn others(&self) -> Result<Vec<OldFiles<'_>>> {
        self.others.iter().map(|diff| OldFiles::of(self, diff)).collect()
    }
}

fn is_paces(path: &Utf8Path, dir: &str) -> bool {
    path.as_str().contains(dir) && path.iter().any(|name| name == dir)
}

/// The files of an earlier commit.
pub(crate) struct OldFiles<'a> {
    comparison: &'a Comparison<'a>,
    diff: &'a Diff,
    /// By git's name for it, the content that has been read.
    read: RefCell<HashMap<&'a str, Vec<u8>>>,
}

impl<'a> OldFiles<'a> {
    /// Reads pace's own files at once, since each would otherwise take a process.
    fn of(comparison: &'a Comparison<'a>, diff: &'a Diff) -> Result<Self> {
        let old = Self { comparison, diff, read: RefCell::default() };
        let own = diff.keys().filter(|path| is_paces(path, PLANS) || is_paces(path, PACE));
        old.load(own.filter(|path| path.metadata().is_ok_and(|file| file.len() <= LONG_LEDGER)))?;
        Ok(old)
    }

    fn load<'p>(&self, paths: impl Iterator<Item = &'p Utf8PathBuf>) -> Result<()> {
        let names = paths.filter_map(|path| self.diff.get(path)?.as_deref());
        let names: Vec<_> = names.filter(|name| !self.read.borrow().contains_key(name)).collect();
        let contents = self.comparison.checkout.contents(&names)?;
        self.read.borrow_mut().extend(names.into_iter().zip(contents));
        Ok(())
    }

    pub fn commit(&self) -> Option<&str> {
        self.comparison.commit.as_deref()
    }

    /// The files that differ now.
    pub fn changed(&self) -> impl Iterator<Item = &'a Utf8PathBuf> + use<'a> {
        self.diff.keys()
    }

    pub fn existed(&self, path: &Utf8Path) -> bool {
        self.diff.get(path).map_or_else(|| path.exists(), Option::is_some)
    }

    /// Gives each of `files`, whose paths are from `root`, the size of its change.
    pub fn count_lines(&self, root: &Utf8Path, files: &mut [ChangedFile]) -> Result<()> {
        if files.len() > MOST_COUNTED.0 {
            return Ok(());
        }
        let is_plain = |path: &Utf8PathBuf| {
            path.symlink_metadata().map_or(true, |file| file.is_file() && file.len() <= MOST_COUNTED.1)
        };
        let mut counted: Vec<_> = files
            .iter_mut()
            .map(|file| (root.join(&file.path), file))
            .filter(|(path, _)| is_plain(path))
            .collect();
        self.load(counted.iter().map(|(path, _)| path))?;
        for (path, file) in &mut counted {
            let (old, new) = (self.file(path)?.unwrap_or_default(), fs::read(&path).unwrap_or_default());
            file.lines = (!old.contains(&0) && !new.contains(&0)).then(|| lines_between(&old, &new));
        }
        Ok(())
    }
}

fn lines_between(old: &[u8], new: &[u8]) -> Lines {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    // Past the deadline the counts are a little too high, as they are when git gives up on the shortest diff.
    let deadline = Some(Instant::now() + Duration::from_millis(100));
    let steps = similar::capture_diff_slices_deadline(similar::Algorithm::Myers, &old, &new, deadline);
    let kept: usize = steps
        .iter()
        .filter(|step| step.tag() == similar::DiffTag::Equal)
        .map(|step| step.old_range().len())
        .sum();
    Lines { added: new.len() - kept, removed: old.len() - kept }
}

/// The plain file at `path` from byte `start` on, or its end if that is too much. A link is not followed.
fn read_from(path: &Utf8Path, start: u64) -> Result<Option<Vec<u8>>> {
    let Some(size) = path.symlink_metadata().ok().filter(|file| file.is_file()).map(|file| file.len()) else {
        return Ok(None);
    };
    let read = || {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::Start(start.max(size.saturating_sub(MOST_APPENDED))))?;
        file.read_to_end(&mut bytes).map(|_| Some(bytes))
    };
    read().map_err(failed("read", path))
}

impl Earlier for OldFiles<'_> {
    fn file(&self, path: &Utf8Path) -> Result<Option<Vec<u8>>> {
        let Some((path, name)) = self.diff.get_key_value(path) else { return read_from(path, 0) };
        self.load([path].into_iter())?;
        Ok(name.as_ref().and_then(|name| self.read.borrow().get(name.as_str()).cloned()))
    }

    fn files(&self, paths: &[Utf8PathBuf]) -> Result<Vec<Option<Vec<u8>>>> {
        self.load(paths.iter())?;
        paths.iter().map(|path| self.file(path)).collect()
    }

    fn latest(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        self.comparison.checkout.peek_at(self.comparison.base, path)
    }

    fn renames(&self) -> Vec<(Utf8PathBuf, Utf8PathBuf)> {
        self.comparison.checkout.renames_since(self.commit())
    }

    fn appended(&self, now: &Utf8Path, then: &Utf8Path) -> Result<Vec<u8>> {
        if now.metadata().is_ok_and(|file| file.len() > LONG_LEDGER) {
            let name = self.diff.get(then).and_then(Option::as_ref);
            let start = name.and_then(|name| self.comparison.checkout.size_of(name));
            let added = read_from(now, start.unwrap_or(0))?.unwrap_or_default();
            let milestones = || bstr::concat(added.lines_with_terminator().filter(|line| is_milestone(line)));
            return Ok(if added.len() as u64 > LONG_LEDGER { milestones() } else { added });
        }
        let (new, old) = (read_from(now, 0)?.unwrap_or_default(), self.file(then)?.unwrap_or_default());
        Ok(new
            .strip_prefix(&old[..])
            .map_or_else(|| pace_core::records::ledger::lines_beyond(&new, &old), Into::into))
    }

    fn committed_with(&self, path: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
        self.comparison.checkout.committed_with(self.commit(), path)
    }
}
