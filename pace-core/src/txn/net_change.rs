//! The net change of each piece of work, as of the last look at the tree, and what becomes of it when the work ends.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::Txn;
use super::active::Active;
use super::kinds::CurrentTree;
use crate::Result;
use crate::base::text::{Text, hash32, slashed};
use crate::kinds::{Classifier, FileKind, TreeFacts};
use crate::project::root::Activation;
use crate::project::tree::Version;
use crate::state::book::{Basis, ChangeBook, Ending, FileHistory, Page};
use crate::state::touches::{Owner, Touches};

/// What is said when git has to stand in for a baseline.
pub(crate) const LOST_BASELINE: &str = "There is no record of how the tree stood when this phase began, so every uncommitted change counts as its own.";

/// One file that a piece of work has changed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NetFileChange {
    /// The file, from the project's root.
    pub path: Utf8PathBuf,
    /// What it is for, by the tree as it was before the work.
    pub kind: FileKind,
    /// What it was; `None` if it is new.
    pub before: Option<Version>,
    /// What it is; `None` if it is gone.
    pub after: Option<Version>,
}

/// The tree without what one page has changed.
struct TreeBefore<'a> {
    now: CurrentTree<'a>,
    page: &'a Page,
}

impl TreeFacts for TreeBefore<'_> {
    fn text(&self, path: &Utf8Path) -> Option<String> {
        let Some(history) = self.page.files.get(path) else { return self.now.text(path) };
        let bytes = self.now.io.contents(&[(path, history.before?)]).pop()??;
        Some(Text::decode(&bytes).ok()?.content)
    }

    fn is_planning(&self, path: &Utf8Path) -> bool {
        self.now.is_planning(path)
    }
}

impl<'a> Txn<'a> {
    /// The linked worktree that the project is in; `None` for the main checkout.
    pub(crate) fn worktree(&self) -> Option<&'a Utf8Path> {
        let project = self.project;
        project.main_checkout.as_ref().map(|_| project.root.as_path())
    }

    /// This checkout's book of changes. One that cannot be read is empty, and pace falls back on git.
    pub fn book(&self) -> &ChangeBook {
        self.book.get_or_init(|| serde_json::from_slice(&self.io.change_book()).unwrap_or_default())
    }

    pub(crate) fn book_mut(&mut self) -> &mut ChangeBook {
        self.book();
        self.is_book_changed = true;
        self.book.get_mut().expect("it was just read")
    }

    /// The work that a change made now would belong to.
    pub fn owner(&self) -> Owner {
        match self.active() {
            Active::Fix(index) => Owner::Fix(self.shared.fixes[index].id),
            Active::Phase(focus) if self.policy().allows(&focus.loaded, focus.phase()) => focus.owner(),
            _ => self.nobody(),
        }
    }

    /// The owner of what the caller changes with no work open.
    pub(crate) fn nobody(&self) -> Owner {
        Owner::Nobody(self.session_id().unwrap_or_default().into())
    }

    /// Gives the kinds of files by the settings and attributes from before the change on `page`.
    pub(crate) fn kinds_before<'p>(&'p self, page: &'p Page) -> Classifier<'p> {
        Classifier::new(
            self.config,
            TreeBefore { now: CurrentTree { io: self.io, project: self.project }, page },
        )
    }

    fn files_of(&self, page: &Page, wanted: impl Fn(&FileHistory) -> bool) -> Vec<NetFileChange> {
        let kinds = self.kinds_before(page);
        let changed = page.files.iter().filter(|(_, history)| history.differs() && wanted(history));
        let change = |(path, history): (&Utf8PathBuf, &FileHistory)| NetFileChange {
            path: path.clone(),
            kind: kinds.kind(path),
            before: history.before,
            after: history.after,
        };
        changed.map(change).collect()
    }

    /// The net change of `owner`.
    pub fn change_of(&self, owner: &Owner) -> Vec<NetFileChange> {
        self.book().page(owner).map(|page| self.files_of(page, |_| true)).unwrap_or_default()
    }

    /// The paths of that change, as a ledger lists them.
    pub(crate) fn changed_names(&self, owner: &Owner) -> Vec<String> {
        let files = self.book().page(owner).into_iter().flat_map(|page| &page.files);
        files.filter(|(_, history)| history.differs()).map(|(path, _)| slashed(path)).collect()
    }

    /// Every file changed by work that has not passed its check, as it was before the earliest of that work.
    pub fn unpassed_change(&self) -> Vec<NetFileChange> {
        let mut files = BTreeMap::<Utf8PathBuf, NetFileChange>::new();
        for change in self.book().pages.iter().flat_map(|page| self.files_of(page, |_| true)) {
            files
                .entry(change.path.clone())
                .and_modify(|earlier| earlier.after = change.after)
                .or_insert(change);
        }
        files.into_values().filter(|change| change.before != change.after).collect()
    }

    /// Each piece of work whose files the caller has changed in this turn, with those of the files that are more
    /// than prose.
    pub(crate) fn changed_this_turn(&self) -> Vec<(&Page, Vec<NetFileChange>)> {
        let turn = &self.session.turn;
        if !turn.wrote && !turn.is_partial {
            return Vec::new();
        }
        let is_new = |history: &FileHistory| self.is_of_this_turn(history);
        let mut pages: Vec<_> =
            self.book().pages.iter().map(|page| (page, self.files_of(page, is_new))).collect();
        pages.iter_mut().for_each(|(_, files)| files.retain(|file| file.kind.needs_check()));
        pages.retain(|(_, files)| !files.is_empty());
        pages
    }

    /// The files, more than prose, whose unchecked edits by the caller in this turn now lie in a stash or on another
    /// branch. Each has what it will need to be known again when git brings it back.
    pub(crate) fn put_away_this_turn(&self) -> BTreeMap<Utf8PathBuf, FileHistory> {
        let mut files = BTreeMap::new();
        for page in self.session.turn.wrote.then(|| &self.book().pages).into_iter().flatten() {
            let kinds = self.kinds_before(page);
            let is_gone = |(path, history): &(&Utf8PathBuf, &FileHistory)| {
                !history.differs() && self.is_of_this_turn(history) && kinds.kind(path).needs_check()
            };
            files.extend(
                page.files.iter().filter(is_gone).map(|(path, history)| (path.clone(), history.clone())),
            );
        }
        // Only git can tell them from edits that were undone.
        let began = self.session.turn.began.filter(|_| !files.is_empty());
        let held = began.map(|began| self.io.put_away_since(began)).unwrap_or_default();
        files.retain(|path, history| {
            (history.put_away, history.carried) =
                (held.get(path).copied().flatten(), history.carried.or(Some(0)));
            held.contains_key(path)
        });
        files
    }

    fn is_of_this_turn(&self, history: &FileHistory) -> bool {
        let session = self.session_id().map(hash32);
        history.changed.is_some_and(|(by, at)| Some(by) == session && Some(at) >= self.session.turn.began)
    }

    /// What `measure` says of each pair of versions of a file, in which a missing file is empty. `None` where a
    /// content was not kept.
    pub(crate) fn compare<'p, T>(
        &self,
        pairs: impl Iterator<Item = (&'p Utf8Path, (Option<Version>, Option<Version>))>,
        measure: impl Fn(&[u8], &[u8]) -> T,
    ) -> Vec<Option<T>> {
        /// How many files are held in memory at once.
        const BATCH: usize = 256;
        let (pairs, mut results) = (pairs.collect::<Vec<_>>(), Vec::new());
        for batch in pairs.chunks(BATCH) {
            let differing = batch.iter().filter(|(_, (old, new))| old != new);
            let wanted: Vec<_> = differing
                .flat_map(|(path, (old, new))| old.iter().chain(new).map(|version| (*path, *version)))
                .collect();
            let mut contents =
                if wanted.is_empty() { Vec::new() } else { self.io.contents(&wanted) }.into_iter();
            for (_, (old, new)) in batch {
                let mut read = |version: &Option<Version>| {
                    if version.is_some() && old != new { contents.next()? } else { Some(Vec::new()) }
                };
                results.push(read(old).zip(read(new)).map(|(old, new)| measure(&old, &new)));
            }
        }
        results
    }

    /// Begins the change of `owner`. What the caller has changed in this turn with no work open becomes part of it.
    pub(crate) fn begin_change(&mut self, owner: &Owner) -> Result<()> {
        if self.is_watched() {
            let (nobody, session, here) = (self.nobody(), self.session_id(), self.worktree());
            let is_running =
                |one: &Touches| one.is_of(session, here) && one.spans.iter().any(|span| span.until.is_none());
            // In `pace fix "title" && ./script`, the rest of the command works for the new owner.
            if self.shared.touches.iter().any(|one| is_running(one) && one.owner != nobody) {
                self.look()?;
                let running = self.shared.touches.iter_mut().filter(|one| is_running(one));
                running.for_each(|one| one.owner = owner.clone());
            }
            let inherits =
                self.session.turn.wrote && (self.has_touches() || self.book().page(&nobody).is_some());
            self.hand_over(&nobody, owner);
            if inherits && matches!(owner, Owner::Fix(_)) {
                self.look()?;
            }
        } else if self.project.activation == Activation::Enforced {
            self.look()?;
            if self.book().page(owner).is_none() {
                self.book_mut().page_mut(owner).basis = Basis::Unwatched;
            }
        }
        Ok(())
    }

    /// Makes all that `from` has changed part of the change of `to`.
    pub(crate) fn hand_over(&mut self, from: &Owner, to: &Owner) {
        self.shared
            .touches
            .iter_mut()
            .filter(|one| one.owner == *from)
            .for_each(|one| one.owner = to.clone());
        let may_have_page = self.session.turn.wrote || !matches!(from, Owner::Nobody(_));
        if may_have_page && self.book().page(from).is_some() {
            self.book_mut().hand_over(from, to);
        }
    }

    /// The work of `owner` has passed its check. So has whatever ended unchecked before it, being in the same tree.
    pub(crate) fn pass_change(&mut self, owner: &Owner) {
        self.disown_commands(owner);
        if !self.book().pages.is_empty() {
            // The check has not seen what lay in a stash.
            let files = self.book().page(owner).into_iter().flat_map(|page| page.files.clone());
            let (aside, nobody): (Vec<_>, _) =
                (files.filter(|(_, history)| history.is_set_aside()).collect(), self.nobody());
            let book = self.book_mut();
            book.pages.retain(|page| page.owner != *owner && page.ending.is_none());
            if !aside.is_empty() {
                book.page_mut(&nobody).files.extend(aside);
            }
        }
    }

    /// The work that `is_ending` picks takes no more changes, and has not passed its check.
    pub(crate) fn end_change(&mut self, ending: Ending, is_ending: impl Fn(&Owner) -> bool) {
        if self.book().pages.iter().any(|page| page.ending.is_none() && is_ending(&page.owner)) {
            self.book_mut()
                .open_pages()
                .filter(|page| is_ending(&page.owner))
                .for_each(|page| page.ending = Some(ending));
        }
    }

    /// What a command that is still running changes from now on is no longer the work of `owner`.
    pub(crate) fn disown_commands(&mut self, owner: &Owner) {
        let (here, session) = (self.worktree(), self.session_id());
        // What the caller did for it in another checkout is no part of what was checked here.
        let is_near =
            |one: &Touches| one.worktree.as_deref() == here || Some(one.session.as_str()) == session;
        for one in self.shared.touches.iter_mut().filter(|one| one.owner == *owner && is_near(one)) {
            one.owner = Owner::Nobody(one.session.clone());
        }
    }
}
