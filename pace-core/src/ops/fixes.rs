//! Opening a fix, closing it, and turning it into a plan.

use super::plans::{NewPlan, lay_out};
use super::{Receipt, worded};
use crate::board::{Fix, Lease};
use crate::format::Begun;
use crate::log::LogKind;
use crate::plan::NewPhase;
use crate::scene::Scene;
use crate::session::Spend;
use crate::text::{counted, quoted};
use crate::{Error, Result};

/// Opens a fix, in place of any that the caller has open.
pub fn fix(scene: &mut Scene, title: &str) -> Result<Receipt> {
    let title = worded(title, "title")?;
    // Renaming an open fix must not renew its budget.
    let spend = scene.own_fix().map(|index| close_fix(scene, index, "unchecked").spend).unwrap_or_default();
    let now = scene.now;
    scene
        .board
        .fixes
        .retain(|fix| now.duration_since(fix.lease.renewed).abs() < jiff::SignedDuration::from_hours(24));
    scene.log(LogKind::Fix, None, &format!("Opened: {title}"));
    let message = format!(
        "Opened the fix {}, for up to {} and {}.",
        quoted(&title),
        counted(scene.config.fix_files, "file"),
        counted(scene.config.fix_edits, "edit")
    );
    let lease = Lease::new(scene.session_id(), now);
    scene.board.fixes.push(Fix { title, lease, spend });
    Ok(Receipt::new(scene, None, None, message))
}

/// Closes the fix at `index`, and logs `how`.
pub(crate) fn close_fix(scene: &mut Scene, index: usize, how: &str) -> Fix {
    let fix = scene.board.fixes.remove(index);
    scene.session.turn.closed_fix = true;
    scene.session.turn.cover_scripts();
    let files = if fix.spend.files.is_empty() {
        String::new()
    } else {
        format!(" ({})", fix.spend.names().join(", "))
    };
    scene.log(LogKind::Fix, None, &format!("Closed {how}: {}{files}", fix.title));
    fix
}

/// Turns the caller's fix into a plan whose first phase is in progress, with what the fix has changed.
pub fn upgrade(scene: &mut Scene, title: Option<&str>) -> Result<Receipt> {
    let none = || {
        Error::not_found("no fix is open", "Begin a plan with `pace new \"title\" --phase \"first step\"`.")
    };
    let index = scene.own_fix().or_else(|| scene.stray_fix()).ok_or_else(none)?;
    let Fix { title: phase, mut spend, .. } = close_fix(scene, index, "by upgrade");
    spend.files.extend(scene.session.turn.fix_spend.files.iter().cloned());
    let phases = vec![NewPhase { title: phase.clone(), ..NewPhase::default() }];
    let Begun { mut work, phase } =
        lay_out(scene, &NewPlan { title: title.unwrap_or(&phase).into(), phases, ..NewPlan::default() })?;
    let id = phase.unwrap_or_else(|| "1".into());
    super::phases::begin(scene, &mut work, &id)?;
    scene.chronicle(&mut work, &id, "progress", &history(&spend), spend.names())?;
    let message = format!(
        "The fix is now phase {id} of plan {}; `pace add \"title\"` adds more phases.",
        work.place.id
    );
    Ok(scene.embark(work, Some(&id), message))
}

fn history(spend: &Spend) -> String {
    format!("Began as a fix: {} in {}", counted(spend.edits, "edit"), counted(spend.files.len(), "file"))
}
