//! What the book of changes says about the work that a check is for.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use super::Check;
use crate::kinds::FileKind;
use crate::project::caller::Actor;
use crate::project::tree::FileMode;
use crate::standard::content_of;
use crate::state::book::Basis;
use crate::state::touches::Owner;
use crate::txn::Txn;

/// The tree before the work that has not passed its check.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Baseline {
    /// Each file that such work has changed, with what it held; `None` if it did not exist.
    pub files: BTreeMap<Utf8PathBuf, Option<Vec<u8>>>,
    /// No other file was changed by an agent. Otherwise pace has not seen all of the work, and git has to tell.
    pub is_whole: bool,
    /// The plan of the phase that the check is for.
    pub plan: Option<String>,
}

impl Baseline {
    /// The baseline for `check`, as of the last look at the tree.
    pub fn of(txn: &Txn, check: &Check) -> Self {
        let changes = txn.unpassed_change();
        let wanted: Vec<_> =
            changes.iter().filter_map(|file| Some((file.path.as_path(), file.before?))).collect();
        let mut contents = if wanted.is_empty() { Vec::new() } else { txn.io.contents(&wanted) }.into_iter();
        let (book, is_watched) = (txn.book(), txn.is_watched() && !txn.session.turn.is_partial);
        let was_seen = is_watched || txn.caller.actor == Actor::Person || book.page(&txn.owner()).is_some();
        let is_whole = was_seen && book.pages.iter().all(|page| page.basis != Basis::LastCommit);
        let plan = check.plan.clone().filter(|_| !check.phases.is_empty());
        let mut baseline = Self { files: BTreeMap::new(), is_whole, plan };
        for file in &changes {
            match file.before.map(|old| Some(content_of(old.mode == FileMode::Link, contents.next()??))) {
                Some(None) => {
                    baseline.is_whole &=
                        !matches!(file.kind, FileKind::Test | FileKind::Harness | FileKind::Source)
                }
                old => drop(baseline.files.insert(file.path.clone(), old.flatten())),
            }
        }
        baseline
    }
}

/// The project's checks for the change of `owner`, and for that of any work that ended unchecked before it.
pub(super) fn checks_for_change<'a>(txn: &Txn<'a>, owner: &Owner) -> Vec<&'a str> {
    let (config, book) = (txn.config, txn.book());
    if book.page(owner).is_none() && !txn.is_watched() {
        return config.all_checks().collect();
    }
    let answers_for = |path: &Utf8PathBuf| {
        book.pages
            .iter()
            .any(|page| (page.owner == *owner || page.ending.is_some()) && page.files.contains_key(path))
    };
    let mut changes = txn.unpassed_change();
    changes.retain(|file| answers_for(&file.path));
    let checked = changes
        .iter()
        .filter(|it| it.kind.needs_check() || config.checks_by_pattern(&it.path).next().is_some());
    let checks = config.checks_for(checked.map(|file| file.path.as_path()));
    match config.check() {
        _ if !checks.is_empty() || matches!(owner, Owner::Fix(_)) && !changes.is_empty() => checks,
        Some(check) => vec![check],
        None => config.all_checks().collect(),
    }
}
