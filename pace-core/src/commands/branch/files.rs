//! Whose each changed file is, and whether that work was meant to change it.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;

use super::Branch;
use crate::base::text::slashed;

use crate::base::pattern::in_patterns;
use crate::kinds::FileKind;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::paths::{ENABLED, PACE, PLANS};
use crate::records::ledger::Record;
use crate::txn::Txn;
use crate::verdict::branch::{ChangedFile, WorkId};

/// A changed file, and the work that is known to have changed it.
pub(crate) struct Changed {
    pub kind: FileKind,
    pub work: Vec<WorkId>,
}

/// `file` as ledgers name it: from the project's root, with `/` in it.
pub(super) fn name(txn: &Txn, file: &Utf8Path) -> String {
    slashed(txn.project.shown(file))
}

impl Branch<'_> {
    /// By name, the changed files that are the project's own work; and those that plan it, outside pace's folders.
    pub(super) fn project_files(&self, txn: &Txn) -> (BTreeMap<String, Changed>, Vec<String>) {
        let (kinds, mut own, mut planning) = (txn.classifier(), BTreeMap::new(), Vec::new());
        for name in self.changed.iter().map(|file| name(txn, file)) {
            let kind = kinds.kind(name.as_str().into());
            if kind.needs_work() {
                own.insert(name, Changed { kind, work: Vec::new() });
            } else if !name.split('/').any(|part| [PACE, PLANS, ENABLED].contains(&part)) {
                planning.push(name);
            }
        }
        (own, planning)
    }
}

/// By phase, the files that `events` say were changed for `loaded`, and those of its phases that are under way here.
pub(crate) fn recorded_files(
    txn: &Txn,
    loaded: &LoadedPlan,
    events: &[Record],
) -> BTreeMap<String, BTreeSet<String>> {
    let mut files: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    // An approval lists the files that may change, not those that did.
    for entry in events.iter().map(|record| &record.entry).filter(|entry| entry.proof.is_none()) {
        if !entry.phase.is_empty() && !entry.files.is_empty() {
            files.entry(entry.phase.clone()).or_default().extend(entry.files.iter().cloned());
        }
    }
    let here = txn.worktree_of(loaded);
    for claim in txn
        .shared
        .claims
        .iter()
        .filter(|claim| claim.plan == loaded.location.id && claim.worktree.as_deref() == here)
    {
        files
            .entry(claim.phase.clone())
            .or_default()
            .extend(txn.changed_names(&crate::state::touches::Owner::phase(&claim.plan, &claim.phase)));
    }
    files
}

/// Each of `changed`, held against the `Files` of its phases in `plans`.
pub(crate) fn changed_files(changed: BTreeMap<String, Changed>, plans: &[&LoadedPlan]) -> Vec<ChangedFile> {
    let mut scopes = BTreeMap::new();
    for loaded in plans {
        for phase in &loaded.plan.phases {
            scopes.insert((loaded.location.id.as_str(), phase.id.as_str()), loaded.approved_files(phase));
        }
    }
    let file = |(path, Changed { kind, work }): (String, Changed)| {
        let phases = || work.iter().filter_map(|work| Some((work.plan.as_deref()?, work.id.as_str())));
        let bounds = phases().filter_map(|phase| scopes.get(&phase)).filter(|patterns| !patterns.is_empty());
        let covered = bounds.map(|patterns| in_patterns(patterns, path.as_str().into()));
        // A lock file follows from a manifest, and nobody lists it.
        let in_scope =
            covered.reduce(|all, one| all && one).filter(|&inside| inside || kind != FileKind::Generated);
        ChangedFile {
            phases: phases().map(|(_, id)| id.into()).collect(),
            path,
            kind,
            in_scope,
            lines: None,
            work,
        }
    };
    changed.into_iter().map(file).collect()
}
