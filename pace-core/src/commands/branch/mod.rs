//! What a branch has done since its base: the subject of `check-complete --since` and `report --since`.

mod files;
mod plans;
pub mod settings;
mod verdict;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;

pub(crate) use files::{Changed, changed_files, recorded_files};
use plans::BranchPlan;
pub use verdict::Running;

use crate::Result;
use crate::base::text::Text;
use crate::project::io::ProjectIo;
use crate::records::fixes::{self, FixRecord};
use crate::standard::{ACCEPTED, Accepted};
use crate::txn::Txn;
use crate::verdict::Unmet;
use crate::verdict::branch::{Account, ChangedExpectation, Consent, FixReport, WorkId};

/// What a checkout held in an earlier commit.
pub trait Earlier {
    /// What a file held, if it was there.
    fn file(&self, path: &Utf8Path) -> Result<Option<Vec<u8>>>;
    /// The same for many files, which is quicker than asking for each.
    fn files(&self, paths: &[Utf8PathBuf]) -> Result<Vec<Option<Vec<u8>>>>;
    /// What a file holds in the base as that is now, which may be later than where the branch left it.
    fn latest(&self, path: &Utf8Path) -> Option<Vec<u8>>;
    /// Each renaming of a file since then, oldest first.
    fn renames(&self) -> Vec<(Utf8PathBuf, Utf8PathBuf)>;
    /// The lines of the ledger at `now` that the one at `then` did not have.
    fn appended(&self, now: &Utf8Path, then: &Utf8Path) -> Result<Vec<u8>>;
    /// The files of the commits since then that changed the one at `path`.
    fn committed_with(&self, path: &Utf8Path) -> Result<Vec<Utf8PathBuf>>;
}

/// One project in a checkout, compared with an earlier commit.
pub struct Branch<'a> {
    /// What that commit is called.
    pub base: &'a str,
    /// The files that differ, deleted ones included.
    pub changed: BTreeSet<Utf8PathBuf>,
    /// What they held.
    pub earlier: &'a dyn Earlier,
}

/// All the work on a branch.
pub struct BranchWork {
    /// The plans that it changed.
    pub(crate) plans: Vec<BranchPlan>,
    /// The approved work that it made disappear.
    lost: Vec<Unmet>,
    /// Its files, fixes and the rest.
    pub account: Account,
}

impl Branch<'_> {
    /// The work on it. What it took from one of `others`, by a merge or a revert, is none of its own.
    pub fn work(&self, txn: &Txn, others: &[Branch]) -> Result<BranchWork> {
        let (mut changed, planning_files) = self.project_files(txn);
        let mut account = Account { base: Some(self.base.into()), planning_files, ..Account::default() };
        let (mut plans, mut lost) = self.plans(txn)?;
        let (mut owners, renames) = (Vec::new(), OnceCell::new());
        // Work keeps a file of its own that was given another name afterwards.
        let follow = |files: &mut BTreeSet<String>| {
            let is_gone = |file: &String| txn.io.node(&txn.project.root.join(file)).is_none();
            if files.iter().any(is_gone) {
                for (old, new) in renames.get_or_init(|| self.earlier.renames()) {
                    let was_own = files.get(&files::name(txn, old)).is_some_and(is_gone);
                    files.extend(was_own.then(|| files::name(txn, new)));
                }
            }
        };
        plans.iter_mut().flat_map(|plan| plan.files.values_mut()).for_each(follow);
        for plan in &plans {
            let id = |phase: &String| WorkId {
                plan: Some(plan.case.loaded.location.id.clone()),
                id: phase.clone(),
            };
            owners.extend(plan.files.iter().map(|(phase, files)| (id(phase), files.clone())));
        }
        for (file, record) in
            self.records::<FixRecord>(txn.io, &txn.project.root.join(fixes::DIR), &mut account.problems)
        {
            let mut files: BTreeSet<_> = record.files.iter().cloned().collect();
            if record.partial {
                let others = self.earlier.committed_with(file)?;
                files.extend(
                    others
                        .iter()
                        .map(|file| files::name(txn, file))
                        .filter(|name| changed.contains_key(name)),
                );
            }
            follow(&mut files);
            let is_present = files.iter().any(|file| changed.contains_key(file));
            let (id, names): (String, Vec<_>) =
                (file.file_stem().unwrap_or_default().into(), files.iter().cloned().collect());
            account.fixes.push(FixReport {
                id: id.clone(),
                title: record.title.unwrap_or_else(|| fixes::named_by(&names)),
                at: record.ts,
                reverted: !is_present && !files.is_empty() && self.earlier.file(file)?.is_none(),
                unchecked: record.unchecked,
            });
            owners.push((WorkId { plan: None, id }, files));
        }
        account.fixes.sort_by_key(|fix| fix.at);
        for (work, files) in owners {
            for file in files {
                changed.get_mut(&file).into_iter().for_each(|file| file.work.push(work.clone()));
            }
        }
        for plan in &mut plans {
            plan.take_in_worked_phases(&mut changed);
        }
        for other in others {
            let (also, also_lost) = other.plans(txn)?;
            lost.retain(|one| also_lost.iter().any(|other| other.file == one.file));
            plans.iter_mut().for_each(|plan| plan.keep_those_in(&also));
        }
        account.files =
            changed_files(changed, &plans.iter().map(|plan| &plan.case.loaded).collect::<Vec<_>>());
        for (file, change) in
            self.records::<Accepted>(txn.io, &txn.project.root.join(ACCEPTED), &mut account.problems)
        {
            let consent = match (change.approved, txn.policy().approval) {
                (true, _) => Consent::Recorded,
                (_, false) => Consent::NotNeeded,
                _ => Consent::Missing,
            };
            let still_differs =
                change.files.iter().any(|file| self.changed.contains(&txn.project.root.join(&file.path)));
            if still_differs && self.earlier.file(file)?.is_none() {
                account.changed_tests.push(ChangedExpectation { change, consent });
            }
        }
        account.changed_tests.sort_by_key(|tests| tests.change.ts);
        if let Some(id) = &txn.caller.plan {
            let selected = txn.plans().named(id)?;
            plans.retain(|plan| plan.case.loaded.location == selected);
        }
        Ok(BranchWork { plans, lost, account })
    }

    /// The changed files directly in `dir`.
    pub(crate) fn changed_in<'s>(
        &'s self,
        dir: &Utf8Path,
    ) -> impl Iterator<Item = &'s Utf8PathBuf> + use<'s> {
        let (dir, again) = (dir.to_owned(), dir.to_owned());
        let below = self.changed.range(dir.clone()..).take_while(move |file| file.starts_with(&dir));
        below.filter(move |file| file.parent() == Some(&again))
    }

    /// The records in `dir` that the branch wrote, each a file of JSON. One that cannot be read is named in `problems`.
    fn records<T: DeserializeOwned>(
        &self,
        io: &dyn ProjectIo,
        dir: &Utf8Path,
        problems: &mut Vec<String>,
    ) -> Vec<(&Utf8PathBuf, T)> {
        let files = self.changed_in(dir).filter(|file| matches!(file.extension(), Some("json" | "jsonl")));
        let mut read = |file: &Utf8Path| match io
            .read_text(file)
            .map(|text| text.map(|text| serde_json::from_str(&text.content)))
        {
            Ok(None) => None,
            Ok(Some(Ok(record))) => Some(record),
            _ => {
                let name = file.strip_prefix(dir.ancestors().nth(2)?).ok()?;
                problems.push(format!("{name} cannot be read, and counts for nothing"));
                None
            }
        };
        files.filter_map(|file| Some((file, read(file)?))).collect()
    }

    pub(crate) fn text_at_base(&self, file: &Utf8Path) -> Result<String> {
        Ok(Text::decode(&self.earlier.file(file)?.unwrap_or_default()).unwrap_or_default().content)
    }
}
