//! The index of all decisions, in two parts so that a change to one file never re-reads ten thousand: a base
//! that is seldom rebuilt, and a small recent part with the files that have changed since.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use super::segment::{self, Filed, Segment};
use super::table::{Damaged, Stored, hash, key};
use crate::Result;
use crate::decisions::Holder;

/// With more changed files than this, the base is rebuilt.
const MOST_RECENT: usize = 64;

/// A file that may hold decisions.
#[derive(Debug, Clone, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Source {
    /// From the project's root, with forward slashes.
    pub path: String,
    /// A number that changes whenever the file does.
    pub stamp: u64,
}

impl Source {
    /// A stamp from the numbers that describe a file. It is never 0.
    pub fn stamp_from(parts: &[u64]) -> u64 {
        parts.iter().fold(0, |stamp, part| hash(stamp, &part.to_le_bytes())).max(1)
    }

    /// Whether it is one decision, in pace's form or as a record, and no plan.
    fn is_decision_file(&self) -> bool {
        Holder::of(&self.path) != Holder::Plan
    }
}

/// One number for a set of files as they stand, in whatever order they were listed.
fn listing<'a>(sources: impl IntoIterator<Item = &'a Source>) -> u64 {
    sources.into_iter().fold(0, |sum, source| sum.wrapping_add(hash(source.stamp, source.path.as_bytes())))
}

/// The folders that decisions were looked for in.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folders {
    /// Those of decision records, from the project's root. They are kept so that a hook need not search for them.
    pub of_records: Vec<String>,
    /// The stamp that they and pace's own had before they were listed. A file that is only edited leaves it as it was.
    pub stamp: u64,
}

/// What the recent part knows of the whole.
#[derive(Serialize, Deserialize)]
struct Head {
    /// The listing of the base that it goes with.
    base: Option<u64>,
    /// For each part, how many decisions it holds, and those that no longer count.
    parts: Vec<(usize, Vec<u32>)>,
    folders: Folders,
    /// How many decision files there were, and their listing.
    files: (usize, u64),
    /// The listing of all sources.
    sources: u64,
}

/// Every decision in force, ready to be searched.
pub struct Index {
    /// The recent part, then the base if there is one.
    pub(super) parts: Vec<Segment>,
    head: Head,
}

/// An index brought up to date, and the bytes to keep for next time.
pub struct Updated {
    /// The index.
    pub index: Index,
    /// The base, if it was rebuilt.
    pub base: Option<Rc<Vec<u8>>>,
    /// The recent part.
    pub recent: Rc<Vec<u8>>,
}

impl Index {
    /// Opens what an earlier [`update`](Self::update) gave. A small project has no base to ask for.
    pub fn open(
        recent: Rc<dyn Stored>,
        base: impl FnOnce() -> Option<Rc<dyn Stored>>,
    ) -> Result<Self, Damaged> {
        let mut parts = vec![Segment::open(recent)?];
        let head: Head = parts[0].table.get(key("head", ""))?.ok_or(Damaged)?;
        if head.base.is_some() {
            parts.push(Segment::open(base().ok_or(Damaged)?)?);
            if parts[1].table.get(key("listing", ""))? != head.base {
                return Err(Damaged);
            }
        }
        if head.parts.iter().any(|(count, _)| *count > segment::MOST_DECISIONS) {
            return Err(Damaged);
        }
        for (part, (count, hidden)) in parts.iter_mut().zip(&head.parts) {
            part.live = vec![true; *count];
            for number in hidden {
                *part.live.get_mut(*number as usize).ok_or(Damaged)? = false;
            }
        }
        Ok(Self { parts, head })
    }

    /// Indexes `sources`, calling `read` only for those that `base` lacks or has out of date.
    pub fn update(
        base: Option<Rc<dyn Stored>>,
        folders: Folders,
        sources: &[Source],
        read: &dyn Fn(&str) -> Result<String>,
    ) -> Result<Updated, Damaged> {
        let catalogue = |base| Segment::open(base).and_then(|segment| segment.catalogue()).ok();
        let (mut base, mut old) =
            base.and_then(|base| Some((Some(base.clone()), catalogue(base)?))).unwrap_or_default();
        let known: HashMap<&str, u64> =
            old.iter().map(|filed| (&*filed.source.path, filed.source.stamp)).collect();
        let mut changed: Vec<_> =
            sources.iter().filter(|new| known.get(&*new.path) != Some(&new.stamp)).collect();
        let gone = old.len().saturating_sub(sources.len() - changed.len());
        let mut rebuilt = None;
        if changed.len().max(gone) > MOST_RECENT {
            // In order, so that every later update finds them sorted.
            let mut all: Vec<_> = sources.iter().collect();
            all.sort_unstable_by_key(|source| &source.path);
            let (mut table, catalogue) = segment::encode(&all, read);
            table.put(key("listing", ""), &listing(sources));
            let bytes = Rc::new(table.finish());
            base = Some(bytes.clone());
            (old, changed, rebuilt) = (catalogue, Vec::new(), Some(bytes));
        }
        let (mut table, recent) = segment::encode(&changed, read);
        let (parts, problems) = settle([&recent, &old], sources);
        let files: Vec<_> = sources.iter().filter(|source| source.is_decision_file()).collect();
        let head = Head {
            base: base.as_ref().map(|_| listing(old.iter().map(|filed| &filed.source))),
            parts,
            folders,
            files: (files.len(), listing(files)),
            sources: listing(sources),
        };
        table.put(key("head", ""), &head);
        table.put(key("problems", ""), &problems);
        let recent = Rc::new(table.finish());
        Ok(Updated { index: Self::open(recent.clone(), || base)?, base: rebuilt, recent })
    }

    /// Whether it was made from exactly these files.
    pub fn has_sources(&self, sources: &[Source]) -> bool {
        self.head.sources == listing(sources)
    }

    /// The folders that it was made from.
    pub fn folders(&self) -> &Folders {
        &self.head.folders
    }

    /// How many decision files it was made from.
    pub fn file_count(&self) -> usize {
        self.head.files.0
    }

    /// Whether those were exactly these.
    pub fn has_files(&self, files: &[Source]) -> bool {
        self.head.files.1 == listing(files)
    }

    /// How many decisions are in force.
    pub(super) fn total(&self) -> usize {
        self.head.parts.iter().map(|(count, hidden)| count.saturating_sub(hidden.len())).sum()
    }

    pub(super) fn problems(&self) -> Result<Vec<String>, Damaged> {
        self.parts[0].table.get(key("problems", ""))?.ok_or(Damaged)
    }
}

/// Works out [`Head::parts`], and the problems of the files that are still as they were read.
fn settle(catalogues: [&[Filed]; 2], sources: &[Source]) -> (Vec<(usize, Vec<u32>)>, Vec<String>) {
    let present: HashSet<_> = sources.iter().map(|source| (&*source.path, source.stamp)).collect();
    let mut parts = vec![(0, Vec::new()); catalogues.len()];
    let mut current = Vec::new();
    for (part, catalogue) in catalogues.into_iter().enumerate() {
        for filed in catalogue {
            parts[part].0 += filed.decisions.len();
            if present.contains(&(&*filed.source.path, filed.source.stamp)) {
                current.push((part, filed));
            } else {
                parts[part].1.extend(filed.decisions.iter().map(|(number, _)| number));
            }
        }
    }
    let hidden: HashSet<_> = current.iter().flat_map(|(_, filed)| &filed.hides).collect();
    // A row that a plan and its findings both have counts once.
    let mut rows_seen = HashSet::new();
    current.sort_by_key(|(_, filed)| &filed.source.path);
    for (part, filed) in &current {
        let is_superseded = filed.names.iter().any(|name| hidden.contains(name));
        for (number, id) in &filed.decisions {
            if is_superseded
                || hidden.contains(id)
                || !filed.source.is_decision_file() && !rows_seen.insert(id)
            {
                parts[*part].1.push(*number);
            }
        }
    }
    (parts, current.iter().filter_map(|(_, filed)| filed.problem.clone()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A cache can come with a repository, checksums and all.
    #[test]
    fn a_sound_cache_that_claims_too_many_decisions_is_damaged() {
        let (mut table, _) = segment::encode(&[], &|_| Ok(String::new()));
        let parts = vec![(usize::MAX / 2, Vec::new())];
        table.put(
            key("head", ""),
            &Head { base: None, parts, folders: Folders::default(), files: (0, 0), sources: 0 },
        );
        assert!(Index::open(Rc::new(table.finish()), || None).is_err());
    }
}
