use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::{Rule, Violation, listed};
use crate::base::text::counted;
use crate::config::Level;
use crate::hooks::ProjectEvent;
use crate::state::session::Charge;
use crate::txn::active::Active;
use crate::txn::{Actor, Txn};
use crate::{Error, Result};

pub(crate) static RULE: Rule = Rule {
    name: "fix-too-large",
    summary: "the fix's budget is spent",
    page: "A fix needs no plan and no approval because it is small: by default 3 files and 9 edits (the \
        settings fix_files and fix_edits). Lock files are free, and all the fixes of one turn share one \
        budget. What a script or a command on a whole directory changed is counted afterwards, at \
        `pace done` and when the agent stops; what a formatter, build or test changed is not. \
        `pace upgrade` turns the fix into a plan and keeps what it has done.",
    standard: Level::Deny,
    strict: Level::Deny,
    check,
};

const UPGRADE: &str = "Run `pace upgrade` to turn it into a plan.";

fn check(txn: &mut Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    if let Some(index) = txn.own_fix().filter(|_| event.may_be_held(txn)) {
        return Ok(outgrown(txn, index)?.map(|how| Violation::new(format!("The {how}."), UPGRADE)));
    }
    let Some(paths) = event.coming_edits() else { return Ok(None) };
    let Active::Fix(index) = txn.active() else { return Ok(None) };
    let (own, turn) = (&txn.shared.fixes[index].spend, &txn.session.turn.fix_spend);
    let mut spend = own.clone();
    spend.files.extend(turn.files.iter().cloned());
    spend.edits = own.edits.max(turn.edits);
    if !event.redelivered {
        spend.add(&paths);
    }
    let (files, edits) = (txn.config.fix_files, txn.config.fix_edits);
    Ok((spend.files.len() > files || spend.edits > edits).then(|| {
        let (used, allowed) = match spend.files.len() > files {
            true => (counted(spend.files.len(), "file"), files),
            false => (counted(spend.edits, "edit"), edits),
        };
        Violation::new(format!("This would make {used}, and a fix may have {allowed}."), UPGRADE)
    }))
}

/// Refuses to let an agent finish the fix at `index` once its commands have taken it past its budget.
pub(crate) fn require_small(txn: &Txn, index: usize) -> Result<()> {
    let binds = txn.config.level(&RULE) == Level::Deny && txn.caller.actor != Actor::Person;
    let how = binds.then(|| outgrown(txn, index)).transpose()?.flatten();
    how.map_or(Ok(()), |how| Err(Error::refused(format!("the {how}"), UPGRADE)))
}

/// How far the fix at `index` is past its budget, by files that no call named. This walks the tree if a script ran.
fn outgrown(txn: &Txn, index: usize) -> Result<Option<String>> {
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
