//! Opening a fix, closing it, and turning it into a plan.

use super::Receipt;
use super::plans::lay_out;
use crate::base::text::{counted, quoted, required_line};
use crate::layouts::{Begun, NewPlan};
use crate::plan::NewPhase;
use crate::records::log::LogKind;
use crate::state::session::EditTally;
use crate::state::shared::{Fix, Lease};
use crate::txn::Txn;
use crate::{Error, Result};

/// Opens a fix, in place of any that the caller has open.
pub fn fix(txn: &mut Txn, title: &str) -> Result<Receipt> {
    let title = required_line(title, "title")?;
    // Renaming an open fix must not renew its budget.
    let spend = txn.own_fix().map(|index| close_fix(txn, index, "unchecked").spend).unwrap_or_default();
    let now = txn.now;
    txn.shared
        .fixes
        .retain(|fix| now.duration_since(fix.lease.renewed).abs() < jiff::SignedDuration::from_hours(24));
    txn.log(LogKind::Fix, None, &format!("Opened: {title}"));
    let message = format!(
        "Opened the fix {}, for up to {} and {}.",
        quoted(&title),
        counted(txn.config.fix_files, "file"),
        counted(txn.config.fix_edits, "edit")
    );
    let lease = Lease::new(txn.session_id(), now);
    txn.shared.fixes.push(Fix { title, lease, spend });
    Ok(Receipt::new(txn, None, None, message))
}

/// Closes the fix at `index`, and logs `how`.
pub(crate) fn close_fix(txn: &mut Txn, index: usize, how: &str) -> Fix {
    let fix = txn.shared.fixes.remove(index);
    txn.session.turn.closed_fix = true;
    txn.session.turn.cover_scripts();
    let files = if fix.spend.files.is_empty() {
        String::new()
    } else {
        format!(" ({})", fix.spend.names().join(", "))
    };
    txn.log(LogKind::Fix, None, &format!("Closed {how}: {}{files}", fix.title));
    fix
}

/// Turns the caller's fix into a plan whose first phase is in progress, with what the fix has changed.
pub fn upgrade(txn: &mut Txn, title: Option<&str>) -> Result<Receipt> {
    let none = || {
        Error::not_found("no fix is open", "Begin a plan with `pace new \"title\" --phase \"first step\"`.")
    };
    let index = txn.own_fix().or_else(|| txn.stray_fix()).ok_or_else(none)?;
    let Fix { title: phase, mut spend, .. } = close_fix(txn, index, "by upgrade");
    spend.files.extend(txn.session.turn.fix_spend.files.iter().cloned());
    let phases = vec![NewPhase { title: phase.clone(), ..NewPhase::default() }];
    let Begun { mut loaded, phase } =
        lay_out(txn, &NewPlan { title: title.unwrap_or(&phase).into(), phases, ..NewPlan::default() })?;
    let id = phase.unwrap_or_else(|| "1".into());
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
