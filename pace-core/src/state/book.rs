//! The book of changes: for each piece of work that has not passed its check, the files that it has changed.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::touches::Owner;
use crate::project::tree::Version;

/// One checkout's book, as of the last look at its tree.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangeBook {
    /// One for each piece of work, the oldest first.
    pub pages: Vec<Page>,
}

/// What one piece of work has changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    /// The work.
    pub owner: Owner,
    /// Each file that it has touched, including those that are back as they were.
    pub files: BTreeMap<Utf8PathBuf, FileHistory>,
    /// How pace knows of them.
    pub basis: Basis,
    /// How the work ended without passing, if it has. The page then takes no more changes.
    pub ending: Option<Ending>,
}

impl Page {
    pub(crate) fn new(owner: Owner) -> Self {
        Self { owner, files: BTreeMap::new(), basis: Basis::Hooks, ending: None }
    }
}

/// How pace knows what a piece of work changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    /// Hooks saw the agent's tools.
    Hooks,
    /// No hook has seen the work, so it owns every difference since it began.
    Unwatched,
    /// Its baseline was lost, so it owns everything that is not committed.
    LastCommit,
}

/// How a piece of work ended without passing its check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// The person has yet to hear of it.
    Untold,
    /// They know, or are being asked a question about it.
    Told,
}

/// What one piece of work has done to one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileHistory {
    /// The file before the work touched it; `None` if it did not exist.
    pub before: Option<Version>,
    /// The file at the last look.
    pub after: Option<Version>,
    /// The file as a formatter or git last left it, or else `before`. The agent's own lines count from here.
    pub counted_from: Option<Version>,
    /// How many lines the agent had changed before that, if it had changed the file at all.
    pub carried: Option<usize>,
    /// The hash of the session that last changed it, and the look that found that.
    pub changed: Option<(u32, Timestamp)>,
    /// The agent's unchecked version, which a turn left in a stash or on another branch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub put_away: Option<Version>,
}

impl FileHistory {
    pub(crate) fn new(before: Option<Version>) -> Self {
        Self { before, after: before, counted_from: before, carried: None, changed: None, put_away: None }
    }

    /// Whether the file differs from what it was, by any hand.
    pub fn differs(&self) -> bool {
        self.before != self.after
    }

    /// Whether git has taken the agent's edit out of the file, and may bring it back.
    pub(crate) fn is_set_aside(&self) -> bool {
        !self.differs() && self.carried.is_some()
    }

    /// Whether some of that difference is the agent's own edit.
    pub(crate) fn is_edited(&self) -> bool {
        self.differs() && (self.carried.is_some() || self.counted_from != self.after)
    }
}

impl ChangeBook {
    /// The page of `owner` that still takes changes.
    pub fn page(&self, owner: &Owner) -> Option<&Page> {
        self.pages.iter().find(|page| page.owner == *owner && page.ending.is_none())
    }

    /// The same, made if there is none.
    pub(crate) fn page_mut(&mut self, owner: &Owner) -> &mut Page {
        let found = self.pages.iter().position(|page| page.owner == *owner && page.ending.is_none());
        let index = found.unwrap_or_else(|| {
            self.pages.push(Page::new(owner.clone()));
            self.pages.len() - 1
        });
        &mut self.pages[index]
    }

    /// The pages that still take changes.
    pub(crate) fn open_pages(&mut self) -> impl Iterator<Item = &mut Page> {
        self.pages.iter_mut().filter(|page| page.ending.is_none())
    }

    /// Makes what `from` has changed part of the change of `to`.
    pub(crate) fn hand_over(&mut self, from: &Owner, to: &Owner) {
        let Some(old) = self.pages.extract_if(.., |page| page.owner == *from && page.ending.is_none()).next()
        else {
            return;
        };
        let page = self.page_mut(to);
        if page.files.is_empty() {
            page.basis = old.basis;
        }
        for (path, history) in old.files {
            let (after, changed) = (history.after, history.changed);
            let own = page.files.entry(path).or_insert(history);
            (own.after, own.changed) = (after, changed.or(own.changed));
        }
    }
}
