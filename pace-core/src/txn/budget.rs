//! How much a fix has changed, against what it may.

use std::collections::BTreeSet;
use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};

use super::Txn;
use crate::base::frame::listed;
use crate::base::lines::lines_changed;
use crate::base::pattern::in_patterns;
use crate::base::text::counted;
use crate::config::{Level, RuleId};
use crate::event::Change;
use crate::project::caller::Actor;
use crate::project::loaded_plan::named;
use crate::project::tree::Version;
use crate::state::book::{FileHistory, Page};
use crate::state::touches::Owner;
use crate::{Error, Result};

/// A write that has not been made yet: the file, from the project's root, and what becomes of it.
pub(crate) type Coming<'a> = (&'a Utf8Path, &'a Change);

/// How much of a fix's change counts against its budget.
#[derive(Debug, Default)]
pub(crate) struct Size {
    pub files: BTreeSet<Utf8PathBuf>,
    pub lines: usize,
    /// The files whose lines could not be counted.
    pub unread: Vec<Utf8PathBuf>,
}

/// The size of the fix `id` as of the last look, once the `coming` writes are made.
pub(crate) fn size(txn: &Txn, id: u32, coming: &[Coming]) -> Size {
    let blank = Page::new(Owner::Fix(id));
    let page = txn.book().page(&blank.owner).unwrap_or(&blank);
    let kinds = txn.kinds_before(page);
    let counts = |path: &Utf8Path| kinds.kind(path).spends_budget();
    let is_coming = |path: &Utf8Path| coming.iter().any(|(written, _)| *written == path);
    let mut edited: Vec<_> = page
        .files
        .iter()
        .filter(|(path, history)| history.is_edited() && !is_coming(path) && counts(path))
        .collect();
    // A file that was only moved counts once, and none of its lines do.
    let ids = |version: fn(&FileHistory) -> Option<Version>| -> BTreeSet<_> {
        edited.iter().filter_map(|(_, history)| Some(version(history)?.id)).collect()
    };
    let (removed, added) = (
        ids(|one| one.before.filter(|_| one.after.is_none())),
        ids(|one| one.after.filter(|_| one.before.is_none())),
    );
    edited.retain(|(_, one)| !(one.after.is_none() && one.before.is_some_and(|old| added.contains(&old.id))));
    let mut size =
        Size { files: edited.iter().map(|(path, _)| (*path).clone()).collect(), ..Size::default() };
    edited
        .retain(|(_, one)| !(one.before.is_none() && one.after.is_some_and(|new| removed.contains(&new.id))));
    // Past the budget in files, the lines no longer matter, and may be those of a whole tree.
    edited.truncate(txn.config.fix_files.saturating_add(1));
    let lines = |from: fn(&FileHistory) -> Option<Version>| {
        txn.compare(edited.iter().map(|(path, one)| (path.as_path(), (from(one), one.after))), lines_changed)
    };
    let own =
        edited.iter().any(|(_, one)| one.counted_from != one.before).then(|| lines(|one| one.counted_from));
    for (index, ((path, history), net)) in edited.iter().zip(lines(|one| one.before)).enumerate() {
        let own = own.as_ref().and_then(|own| Some(own[index]? + history.carried.unwrap_or(0)));
        // With the old content lost, any line of the new may be the agent's.
        let whole =
            || txn.compare([(path.as_path(), (None, history.after))].into_iter(), lines_changed).pop()?;
        match net.into_iter().chain(own).min().or_else(whole) {
            Some(lines) => size.lines += lines,
            None => size.unread.push((*path).clone()),
        }
    }
    for &(path, change) in coming.iter().filter(|(path, _)| counts(path)) {
        let history = page.files.get(path).cloned().unwrap_or_else(|| FileHistory::new(txn.io.version(path)));
        if let Some(lines) = lines_after(txn, path, &history, change) {
            size.files.insert(path.into());
            size.lines += lines;
        }
    }
    size
}

/// The lines that the fix will have changed in one file after `change`; `None` if the file will be as it was.
fn lines_after(txn: &Txn, path: &Utf8Path, history: &FileHistory, change: &Change) -> Option<usize> {
    // The lines of a file that goes are counted afterwards, since it may only be moving.
    if *change == Change::Delete {
        return history.before.map(|_| 0);
    }
    let now = current_text(txn, path);
    let written = change.applied_to(&now);
    let since = |version: Option<Version>| {
        let old = version.map_or(Some(Vec::new()), |version| txn.io.contents(&[(path, version)]).pop()?)?;
        Some(lines_changed(&old, written.as_ref().unwrap_or(&now).as_bytes()))
    };
    let net = since(history.before);
    let own = (history.counted_from != history.before)
        .then(|| Some(since(history.counted_from)? + history.carried.unwrap_or(0)));
    let is_put_back = net == Some(0) && written.is_some() && history.before.is_some() && history.differs();
    (!is_put_back).then(|| net.into_iter().chain(own.flatten()).min().unwrap_or(0))
}

fn current_text(txn: &Txn, path: &Utf8Path) -> String {
    txn.io.read_text(&txn.project.root.join(path)).ok().flatten().unwrap_or_default().content
}

/// At most how many lines the `coming` writes change in files that count. This is quick enough for every edit.
pub(crate) fn lines_at_most(txn: &Txn, coming: &[Coming]) -> usize {
    let kinds = txn.classifier();
    let lines = |&(path, change): &Coming| {
        let lines = match change {
            Change::Edit { splices } => {
                splices.iter().map(|one| lines_changed(one.old.as_bytes(), one.new.as_bytes())).sum()
            }
            Change::Replace { content: Some(content) } => {
                lines_changed(current_text(txn, path).as_bytes(), content.as_bytes())
            }
            _ => 0,
        };
        if lines > 0 && kinds.quick_kind(path).spends_budget() { lines } else { 0 }
    };
    coming.iter().map(lines).sum()
}

/// Whether the `coming` writes could take the fix at `index` past its budget. Only a look at the tree can tell for sure.
pub(crate) fn may_be_exceeded(txn: &Txn, index: usize, coming: &[Coming]) -> bool {
    let (own, earlier, config) = (&txn.shared.fixes[index].spend, &txn.session.turn.fix_spend, txn.config);
    let files: BTreeSet<_> = own
        .files
        .union(&earlier.files)
        .map(Utf8PathBuf::as_path)
        .chain(coming.iter().map(|(path, _)| *path))
        .collect();
    let kinds = txn.classifier();
    let counts = |path: &Utf8Path| kinds.quick_kind(path).spends_budget();
    let has_too_many =
        files.len() > config.fix_files && files.iter().filter(|path| counts(path)).count() > config.fix_files;
    (has_too_many || own.lines + earlier.lines + lines_at_most(txn, coming) > config.fix_lines)
        && coming.iter().any(|(path, _)| counts(path))
}

/// How far past its budget a fix is, together with the other fixes of the turn.
#[derive(Debug)]
pub(crate) struct Excess {
    /// "file" or "line".
    pub unit: &'static str,
    pub used: usize,
    pub allowed: usize,
    size: Size,
}

impl Excess {
    /// That of the fix at `index` as of the last look, once the `coming` writes are made.
    pub fn of(txn: &Txn, index: usize, coming: &[Coming]) -> Option<Self> {
        let (mut size, earlier) =
            (size(txn, txn.shared.fixes[index].id, coming), &txn.session.turn.fix_spend);
        size.files.extend(earlier.files.iter().cloned());
        size.lines += earlier.lines;
        let measures =
            [("file", size.files.len(), txn.config.fix_files), ("line", size.lines, txn.config.fix_lines)];
        let (unit, used, allowed) = measures.into_iter().find(|(_, used, allowed)| used > allowed)?;
        Some(Self { unit, used, allowed, size })
    }
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = listed(&self.size.files.iter().collect::<Vec<_>>());
        write!(
            f,
            "fix has changed {} ({files}), and may have {}",
            counted(self.used, self.unit),
            self.allowed
        )
    }
}

/// What to do about a fix that is too large.
pub(crate) fn upgrade_hint(txn: &Txn) -> String {
    let pace = txn.pace();
    match txn.is_rehearsal {
        // The fix is not open yet, so there is nothing to upgrade.
        true => format!("Make a plan for it: `{pace} new \"title\" --task \"step\" && {pace} approve`."),
        false => {
            format!("Run `{pace} upgrade` to turn it into a plan, and end that call with `{pace} approve`.")
        }
    }
}

/// The first of `paths` that a phase of the session's own plan names while it awaits approval, and that phase.
pub(crate) fn awaiting_approval<'p>(
    txn: &Txn,
    paths: impl Iterator<Item = &'p Utf8Path> + Clone,
) -> Option<(&'p Utf8Path, String)> {
    let (policy, own) = (txn.policy(), txn.session.plan.as_ref()?);
    let loaded = txn.open_plan().filter(|loaded| policy.approval && loaded.location.id == *own)?;
    loaded.plan.phases.iter().filter(|phase| !phase.status.is_settled()).find_map(|phase| {
        let path = paths.clone().find(|path| in_patterns(&phase.files, path))?;
        (!policy.is_granted(&loaded, phase)).then(|| (path, named(phase)))
    })
}

/// Refuses to let an agent finish the fix at `index` if its change is more than a fix may make.
pub(crate) fn require_small(txn: &Txn, index: usize) -> Result<()> {
    if txn.caller.actor == Actor::Person {
        return Ok(());
    }
    let excess = (txn.config.level(RuleId::FixTooLarge) == Level::Deny).then(|| Excess::of(txn, index, &[]));
    if let Some(excess) = excess.flatten() {
        return Err(Error::refused(format!("the {excess}"), upgrade_hint(txn)));
    }
    let files =
        txn.book().page(&Owner::Fix(txn.shared.fixes[index].id)).into_iter().flat_map(|page| &page.files);
    let edited = files.filter(|(_, history)| history.is_edited()).map(|(path, _)| path.as_path());
    let Some((path, phase)) = awaiting_approval(txn, edited) else { return Ok(()) };
    Err(Error::refused(
        format!(
            "the fix has changed {}, which belongs to {phase}, and the user has not approved that",
            listed(&[path])
        ),
        "Run `pace approve` to ask them, or undo that change.",
    ))
}
