//! `pause` and `resume`: a person sets the rules aside in one checkout, for a while.

use jiff::SignedDuration;

use super::Receipt;
use crate::base::text::counted;
use crate::project::caller::Actor;
use crate::records::log::LogKind;
use crate::state::shared::Pause;
use crate::txn::Txn;
use crate::{Error, Result};

const USUAL: SignedDuration = SignedDuration::from_hours(1);
const LONGEST: SignedDuration = SignedDuration::from_hours(24);

/// Has the hooks let everything pass for `time`, or for an hour.
pub fn pause(txn: &mut Txn, time: Option<SignedDuration>) -> Result<Receipt> {
    let time = time.unwrap_or(USUAL);
    if !time.is_positive() || time > LONGEST {
        let hint = "Give a time such as 30m. To turn pace off for good, run `pace uninstall`.";
        return Err(Error::usage("a pause lasts more than no time, and at most 24 hours", hint));
    }
    let mut running =
        txn.shared.touches.iter().flat_map(|one| &one.spans).filter(|span| span.until.is_none());
    if txn.caller.actor != Actor::Person && running.any(|span| txn.now.duration_since(span.from) < USUAL) {
        let cause = "an agent's command is running, and this did not come from a terminal";
        return Err(Error::refused(cause, "Only a person can pause pace, at their own terminal."));
    }
    take(txn);
    let (checkout, from) = (txn.project.root.clone(), txn.now);
    txn.shared.pauses.push(Pause { checkout, from, until: from + time });
    let length = in_words(time);
    txn.log(LogKind::Pause, None, &format!("Paused for {length}"));
    let message = format!("Paused for {length}: in this checkout, pace's hooks refuse and record nothing.");
    Ok(Receipt { next: "`pace resume` ends it sooner.".into(), ..Receipt::new(txn, None, None, message) })
}

/// Ends the pause, if there is one.
pub fn resume(txn: &mut Txn) -> Result<Receipt> {
    let message = if txn.pause().is_some() { "Resumed." } else { "pace is not paused." };
    end(txn, "Resumed");
    Ok(Receipt { next: String::new(), ..Receipt::new(txn, None, None, message) })
}

/// Takes away this checkout's pause, current or past, and logs `how` if there was one.
pub(crate) fn end(txn: &mut Txn, how: &str) {
    if take(txn) {
        txn.log(LogKind::Pause, None, how);
    }
}

fn take(txn: &mut Txn) -> bool {
    let root = &txn.project.root;
    txn.shared.pauses.extract_if(.., |pause| pause.checkout == *root).count() > 0
}

/// What a person or an agent is told of a pause that has `left` to run.
pub fn notice(left: SignedDuration) -> String {
    format!("pace is paused for {} more; `pace resume` ends that.", in_words(left))
}

fn in_words(time: SignedDuration) -> String {
    let minutes = (time.as_secs().unsigned_abs() as usize).div_ceil(60);
    match (minutes / 60, minutes % 60) {
        _ if time.as_secs() < 60 => counted(time.as_secs().max(1) as usize, "second"),
        (0, minutes) => counted(minutes, "minute"),
        (hours, 0) => counted(hours, "hour"),
        (hours, minutes) => format!("{} {}", counted(hours, "hour"), counted(minutes, "minute")),
    }
}
