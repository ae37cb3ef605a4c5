//! The core's questions about the tree, answered from the disk and from git.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::project::tree::{Before, GitMark, Merge, TreeDifference, TreeIo, Version};
use pace_core::shell::Discard;
use pace_core::{Result, layouts};

use super::open_project::OpenProject;
use crate::git::Checkout;
use crate::store::baseline::{Baseline, content_at};
use crate::sys::files;
use crate::tree::{OnePath, Snapshot, Tree};

/// A look at the tree that has not been saved yet.
pub(super) struct Look {
    /// What was saved before it; empty if nothing was.
    saved: Snapshot,
    latest: Snapshot,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl OpenProject {
    fn latest_look(&self) -> MutexGuard<'_, Option<Look>> {
        locked(&self.look)
    }

    /// Puts `question` to the absolute `path`. An edit asks several, and a command may name one file many times.
    fn about<T>(&self, path: &Utf8Path, question: impl FnOnce(&OnePath) -> T) -> T {
        let mut asked = locked(&self.asked);
        asked.take_if(|asked| asked.path != path);
        question(asked.get_or_insert_with(|| OnePath::of(&self.project.root, path)))
    }

    /// Something may have changed the tree since it was walked.
    pub(crate) fn forget_walk(&self) {
        locked(&self.listing).take();
        locked(&self.asked).take();
    }

    /// The project's tree without pace's own files. Unlike evidence, a change also covers `verify_ignore`.
    fn whole_tree(&self) -> Tree<'_> {
        Tree::new(&self.project.root, layouts::bookkeeping(self, &self.project), Utf8PathBuf::new())
    }

    /// Forgets a look that an earlier decision took and did not keep.
    pub(super) fn forget_look(&self) {
        self.latest_look().take();
        self.forget_walk();
    }

    /// Saves `book`, with the look that it is up to date with.
    pub(super) fn keep_look(&self, book: &[u8]) -> Result<()> {
        self.forget_walk();
        let look = self.latest_look().take();
        Baseline::of(&self.project).save(book, look.as_ref().map(|look| (&look.saved, &look.latest)))
    }
}

impl TreeIo for OpenProject {
    fn fingerprint(&self) -> Result<String> {
        let take = || match locked(&self.listing).take().filter(|_| self.config.verify_ignore.is_empty()) {
            Some(listing) => Ok(self.tree().fingerprint_of(&listing, self.writable)),
            None => self.tree().fingerprint(self.writable),
        };
        self.fingerprint.get_or_init(take).clone()
    }

    fn look(&self) -> Result<Option<Vec<TreeDifference>>> {
        let (tree, mut look) = (self.whole_tree(), self.latest_look());
        let (saved, unsaved) = match look.take() {
            Some(look) => (Some(look.saved), Some(look.latest)),
            None => (Baseline::of(&self.project).snapshot(), None),
        };
        let earlier = unsaved.as_ref().or(saved.as_ref());
        self.guard_own_files(earlier.map(|earlier| earlier.taken));
        self.forget_walk();
        let listing = tree.list()?;
        let latest = tree.snapshot(&listing, earlier.unwrap_or(&Snapshot::default()));
        *locked(&self.listing) = Some(listing);
        let differences = earlier.map(|earlier| tree.differences(earlier, &latest));
        *look = Some(Look { saved: saved.unwrap_or_default(), latest });
        Ok(differences)
    }

    fn uncommitted(&self) -> Result<Vec<TreeDifference>> {
        let (tree, look) = (self.whole_tree(), self.latest_look());
        let both = tree.committed().zip(look.as_ref());
        let mut differences =
            both.map(|(committed, look)| tree.differences(&committed, &look.latest)).unwrap_or_default();
        // A commit does not list the files of a submodule or of a repository within it.
        let top = self.checkout().map(|checkout| &checkout.top);
        let is_nested = |path: &Utf8Path| {
            Checkout::containing(&self.project.root.join(path)).map(|own| own.top).as_ref() != top
        };
        differences.retain(|difference| difference.before.is_some() || !is_nested(&difference.path));
        Ok(differences)
    }

    fn version(&self, path: &Utf8Path) -> Option<Version> {
        self.latest_look().as_ref()?.latest.version(path)
    }

    fn keep(&self, path: &Utf8Path) -> Result<Before> {
        let Ok(found) = self.project.root.join(path).symlink_metadata() else { return Ok(Before::Absent) };
        let baseline = Baseline::of(&self.project);
        if baseline.taken().is_some_and(|taken| Snapshot::is_older(&found, taken)) {
            return Ok(Before::AsLastSeen);
        }
        let Some((version, bytes)) = self.about(&self.project.root.join(path), OnePath::read_version) else {
            return Ok(Before::Absent);
        };
        baseline.keep(bytes.filter(|_| self.writable).map(|bytes| (version, bytes)).into_iter())?;
        Ok(Before::Kept(version))
    }

    fn contents(&self, wanted: &[(&Utf8Path, Version)]) -> Vec<Option<Vec<u8>>> {
        let root = &self.project.root;
        let mut found =
            Baseline::of(&self.project).contents().get(wanted.iter().map(|(_, version)| version.id));
        let mut for_git = BTreeMap::<_, (Checkout, Vec<usize>)>::new();
        for (index, (&(path, version), content)) in wanted.iter().zip(&mut found).enumerate() {
            let is_current = self.version(path).is_none_or(|current| current.id == version.id);
            *content = content.take().or_else(|| is_current.then(|| content_at(root, path, version))?);
            if let Some(checkout) =
                content.is_none().then(|| Checkout::containing(&root.join(path))).flatten()
            {
                for_git.entry(checkout.top.clone()).or_insert((checkout, Vec::new())).1.push(index);
            }
        }
        for (checkout, indices) in for_git.into_values() {
            let blobs = checkout.objects(&indices.iter().map(|&index| wanted[index].1).collect::<Vec<_>>());
            indices.into_iter().zip(blobs).for_each(|(index, blob)| found[index] = blob);
        }
        found
    }

    fn change_book(&self) -> Vec<u8> {
        Baseline::of(&self.project).book()
    }

    fn is_ignored(&self, path: &Utf8Path) -> bool {
        self.about(path, OnePath::is_ignored)
    }

    fn merge(&self) -> Option<&Merge> {
        self.merge.get_or_init(|| self.checkout()?.merge(&self.project.root)).as_ref()
    }

    fn lost_by(&self, discard: &Discard) -> Vec<Utf8PathBuf> {
        Checkout::lost_by(discard).iter().map(|path| files::normalize(path)).collect()
    }

    fn put_away_since(&self, time: Timestamp) -> BTreeMap<Utf8PathBuf, Option<Version>> {
        self.checkout().map(|checkout| checkout.put_away_since(time, &self.project.root)).unwrap_or_default()
    }

    fn git_log_end(&self) -> u64 {
        self.checkout().map_or(0, Checkout::log_end)
    }

    fn newest_stash(&self) -> Option<String> {
        self.checkout()?.newest_stash()
    }

    fn brought_since(&self, mark: &GitMark) -> BTreeMap<Utf8PathBuf, Option<Version>> {
        self.checkout().map(|checkout| checkout.brought_since(mark, &self.project.root)).unwrap_or_default()
    }

    fn committed_since(&self, mark: &GitMark) -> BTreeSet<Utf8PathBuf> {
        self.checkout().map(|checkout| checkout.committed_since(mark, &self.project.root)).unwrap_or_default()
    }

    fn git_stamp(&self) -> u64 {
        self.checkout().map_or(0, Checkout::stamp)
    }
}
