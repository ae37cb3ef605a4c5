//! How much a fix has changed, against what it may.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::Txn;
use crate::base::frame::listed;
use crate::base::text::counted;
use crate::config::{Level, RuleId};
use crate::project::caller::Actor;
use crate::state::session::Charge;
use crate::{Error, Result};

pub(crate) const UPGRADE: &str = "Run `pace upgrade` to turn it into a plan.";

/// Refuses to let an agent finish the fix at `index` once its commands have taken it past its budget.
pub(crate) fn require_small(txn: &Txn, index: usize) -> Result<()> {
    let binds = txn.config.level(RuleId::FixTooLarge) == Level::Deny && txn.caller.actor != Actor::Person;
    let how = binds.then(|| outgrown(txn, index)).transpose()?.flatten();
    how.map_or(Ok(()), |how| Err(Error::refused(format!("the {how}"), UPGRADE)))
}

/// How far the fix at `index` is past its budget, by files that no call named. This walks the tree if a script ran.
pub(crate) fn outgrown(txn: &Txn, index: usize) -> Result<Option<String>> {
    let changed =
        |charge| txn.scripted(|script| script.charge == charge && (script.for_fix || !script.covered));
    let named = || txn.shared.fixes[index].spend.files.union(&txn.session.turn.fix_spend.files);
    let is_pattern = |path: &Utf8Path| path.as_str().contains('*');
    let is_named = |file: &Utf8PathBuf| {
        named()
            .filter_map(|path| path.ancestors().find(|dir| !is_pattern(dir)))
            .any(|dir| file.starts_with(dir))
    };
    let mut files: BTreeSet<_> = changed(Charge::Named)?.into_iter().filter(is_named).collect();
    files.extend(changed(Charge::All)?);
    // Other sessions go on editing while a script runs.
    let session = txn.session_id();
    let fixes = txn.shared.fixes.iter().map(|fix| (&fix.lease, &fix.spend));
    let all_loaded = fixes.chain(txn.shared.claims.iter().map(|claim| (&claim.lease, &claim.spend)));
    for (_, spend) in all_loaded.filter(|(lease, _)| lease.excludes(session, txn.now)) {
        files.retain(|file| !spend.files.contains(file));
    }
    if files.is_empty() {
        return Ok(None);
    }
    // A directory or a pattern that a call named stands for the files just found.
    let is_more = |path: &&Utf8PathBuf| !is_pattern(path) && !files.iter().any(|file| file.starts_with(path));
    let more: Vec<_> = named().filter(is_more).cloned().collect();
    let files: Vec<_> = files.into_iter().chain(more).collect();
    let most = txn.config.fix_files;
    Ok((files.len() > most).then(|| {
        format!("fix has changed {} ({}), and may have {most}", counted(files.len(), "file"), listed(&files))
    }))
}
