//! Opening a fix, closing it, and turning it into a plan.

use camino::Utf8PathBuf;

use super::Receipt;
use super::plans::lay_out;
use crate::base::frame::listed;
use crate::base::text::{counted, hash32, quoted, required_line};
use crate::layouts::{Begun, NewPlan};
use crate::plan::NewPhase;
use crate::records::log::{CLOSED, LogKind};
use crate::state::book::Ending;
use crate::state::session::EditTally;
use crate::state::shared::{Fix, Lease};
use crate::state::touches::Owner;
use crate::txn::{Txn, budget};
use crate::{Error, Result};

/// Opens a fix, in place of any that the caller has open.
pub fn fix(txn: &mut Txn, title: &str) -> Result<Receipt> {
    let title = required_line(title, "title")?;
    // Renaming an open fix must not renew its budget.
    let renamed = txn.own_fix().map(|index| close_fix(txn, index, "unchecked"));
    let now = txn.now;
    let (id, spend, record) = renamed.map_or_else(
        || (hash32(format!("{now} {:?}", txn.session_id())), EditTally::default(), None),
        |fix| (fix.id, fix.spend, fix.record),
    );
    txn.shared
        .fixes
        .retain(|fix| now.duration_since(fix.lease.renewed).abs() < jiff::SignedDuration::from_hours(24));
    txn.log(LogKind::Fix, None, &format!("Opened: {title}"));
    let message = format!(
        "Opened the fix {}, for up to {} and {} of source.",
        quoted(&title),
        counted(txn.config.fix_files, "file"),
        counted(txn.config.fix_lines, "line")
    );
    let lease = Lease::new(txn.session_id(), now);
    txn.shared.fixes.push(Fix { id, title, lease, spend, record });
    txn.begin_change(&Owner::Fix(id))?;
    // No hook comes between this and a commit in the same command.
    txn.foresee_in_record(txn.shared.fixes.len() - 1, &[], txn.session.turn.is_committing);
    Ok(Receipt::new(txn, None, None, message))
}

/// Closes the fix at `index`, and logs `how`.
pub(crate) fn close_fix(txn: &mut Txn, index: usize, how: &str) -> Fix {
    let fix = txn.shared.fixes.remove(index);

    let files = if fix.spend.files.is_empty() {
        String::new()
    } else {
        format!(" ({})", fix.spend.names().join(", "))
    };
    txn.log(LogKind::Fix, None, &format!("{CLOSED} {how}: {}{files}", fix.title));
    fix
}

/// Counts the fix at `index`, which is closing, against the budget of any later fix in this turn. Gives its size.
fn charge_to_turn(txn: &mut Txn, index: usize) -> Result<budget::Size> {
    txn.catch_up()?;
    let size = budget::size(txn, txn.shared.fixes[index].id, &[]);
    let spent = &mut txn.session.turn.fix_spend;
    spent.include(size.files.iter().map(Utf8PathBuf::as_path));
    spent.lines += size.lines;
    Ok(size)
}

/// Closes the fix at `index` for good, and logs `how`. `ending` is for one that has not passed its check.
pub(crate) fn end_fix(txn: &mut Txn, index: usize, how: &str, ending: Option<Ending>) -> Result<Fix> {
    let (owner, size) = (Owner::Fix(txn.shared.fixes[index].id), charge_to_turn(txn, index)?);
    let paths: Vec<_> = txn.changed_names(&owner).iter().map(Into::into).collect();
    let what = match txn.shared.fixes[index].title.as_str() {
        crate::records::fixes::UNNAMED => format!("Closed a quick fix {how}"),
        title => format!("Closed the fix {} {how}", quoted(title)),
    };
    txn.remember_ended(None, &what, &paths);
    txn.settle_record(index, None)?;
    txn.disown_commands(&owner);
    match ending {
        Some(ending) => txn.end_change(ending, |one| *one == owner),
        None => txn.pass_change(&owner),
    }
    let unread = (!size.unread.is_empty())
        .then(|| format!(", with the lines of {} too large or unreadable to count", listed(&size.unread)));
    Ok(close_fix(txn, index, &format!("{how}{}", unread.unwrap_or_default())))
}

/// Closes the caller's fix, if one is open, and leaves what it changed to `heir`.
pub(crate) fn give_way(txn: &mut Txn, heir: &Owner) -> Result<Option<Fix>> {
    let Some(index) = txn.own_fix() else { return Ok(None) };
    charge_to_turn(txn, index)?;
    txn.drop_record(index);
    let fix = close_fix(txn, index, "unchecked");
    txn.hand_over(&Owner::Fix(fix.id), heir);
    Ok(Some(fix))
}

/// Turns the caller's fix into a plan whose first phase is in progress, with what the fix has changed.
pub fn upgrade(txn: &mut Txn, title: Option<&str>) -> Result<Receipt> {
    let none = || {
        Error::not_found("no fix is open", "Begin a plan with `pace new \"title\" --phase \"first step\"`.")
    };
    let index = txn.own_fix().or_else(|| txn.stray_fix()).ok_or_else(none)?;
    charge_to_turn(txn, index)?;
    let phase = txn.tracked_title(index);
    txn.drop_record(index);
    let Fix { id: fix, mut spend, .. } = close_fix(txn, index, "by upgrade");
    spend.files.extend(txn.session.turn.fix_spend.files.iter().cloned());
    let phases = vec![NewPhase { title: phase.clone(), ..NewPhase::default() }];
    let Begun { mut loaded, phase } =
        lay_out(txn, &NewPlan { title: title.unwrap_or(&phase).into(), phases, ..NewPlan::default() })?;
    let id = phase.unwrap_or_else(|| "1".into());
    txn.hand_over(&Owner::Fix(fix), &Owner::phase(&loaded.location.id, &id));
    super::phases::begin(txn, &mut loaded, &id)?;
    txn.record_event(&mut loaded, &id, "progress", &history(&spend), spend.names())?;
    let message = format!(
        "The fix is now phase {id} of plan {}; `pace add \"title\"` adds more phases.",
        loaded.location.id
    );
    Ok(super::receipt_with_doctrine(txn, loaded, Some(&id), message))
}

fn history(spend: &EditTally) -> String {
    format!("Began as a fix: {} in {}", counted(spend.edits, "edit"), counted(spend.files.len(), "file"))
}
