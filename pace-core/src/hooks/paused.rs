//! What the hooks do while a person has paused pace.

use super::{ProjectEvent, endings, lifecycle};
use crate::Result;
use crate::commands::pause;
use crate::event::{EventKind, Outcome, Start};
use crate::txn::Txn;

const PAUSE: &str = "pause";
/// The context began during the pause, and so has been told nothing else.
const MISSED_START: &str = "missed start";

/// The answer to `event` if pace is paused. Otherwise an agent that knew of a pause is told that it is over.
pub(super) fn answer(txn: &mut Txn, event: &ProjectEvent) -> Result<Option<Outcome>> {
    let Some(left) = txn.pause().map(|pause| pause.until.duration_since(txn.now)) else {
        pause::end(txn, "The pause ran out");
        if txn.was_told(PAUSE) {
            txn.told().known.remove(PAUSE);
            if txn.was_told(MISSED_START) {
                lifecycle::started(txn, Start::Resumed)?;
            }
            txn.say("[pace] The pause is over: edits need open work again.");
        }
        return Ok(None);
    };
    let mut notice = None;
    match event.sent.kind {
        EventKind::SessionStarted { source } => {
            txn.session.fresh |= source == Start::Fresh;
            txn.is_news(MISSED_START, "");
            notice = Some(pause::notice(left));
        }
        // A command from before the pause must not seem to be running through it.
        EventKind::AfterTool { .. } => endings::end_command(txn, event)?,
        _ => {}
    }
    let is_news = super::reaches_model(event) && txn.is_news(PAUSE, "") || notice.is_some();
    let context = is_news.then(|| "[pace] The user has paused pace: work without it for now.".into());
    Ok(Some(Outcome { context, notice, ..Outcome::default() }))
}
