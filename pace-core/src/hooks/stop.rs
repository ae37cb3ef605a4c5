//! Holding a stop, within bounds, and ending a turn.

use super::rules::Hold;
use super::{ProjectEvent, endings};
use crate::base::frame::listed;
use crate::briefing::brief;
use crate::config::Strictness;
use crate::event::Outcome;
use crate::hooks::gate::{self, Patience};
use crate::hooks::rules::Rule;
use crate::records::log::LogKind;
use crate::state::book::Ending;
use crate::state::session::Turn;
use crate::txn::Txn;
use crate::{Result, commands};

/// Holds in one turn, progress or not. Some hosts have no limit of their own.
const MOST_HOLDS: u32 = 20;

/// Counts a hold by `rule`, unless that would pass a bound.
pub(super) fn admit_hold(txn: &mut Txn, rule: &Rule, hold: Hold, repeated: bool) -> Result<bool> {
    let holds = &txn.session.turn.holds;
    // The host remembers a hold that pace does not: the count was not saved, so it bounds nothing.
    let uncounted = repeated && holds.total == 0;
    let is_spent = match hold {
        Hold::Spent => true,
        Hold::Gated => false,
        Hold::Once if txn.config.strictness != Strictness::Strict && holds.rules.contains(rule.name) => true,
        Hold::Once | Hold::WhileItHelps => uncounted || holds.total >= MOST_HOLDS || txn.has_stalled(),
    };
    if is_spent {
        return Ok(false);
    }
    if hold == Hold::Gated {
        let patience = Patience::of_hooks(txn);
        gate::count_block(txn, patience)?;
    }
    txn.session.turn.holds.rules.insert(rule.name.into());
    txn.count_hold();
    Ok(true)
}

/// Lets a stop through that `rule` would hold, and sees that the person and the next turn hear of it.
pub(super) fn let_go(txn: &mut Txn, rule: &Rule, cause: &str, outcome: &mut Outcome) {
    txn.log(LogKind::LetGo, Some(rule.name), cause);
    txn.record_let_go(cause);
    txn.say(format!("[pace] The last turn ended unfinished. {cause}"));
    outcome.notice = Some(format!("pace: the agent stopped with work unfinished. {cause}"));
}

/// The agent may stop. Gives what the person is to be told, if git has put its unchecked edits out of sight.
pub(super) fn permitted(txn: &mut Txn, event: &ProjectEvent) -> Result<Option<String>> {
    if event.sent.subagent.is_some() {
        return Ok(None);
    }
    if event.is_put_off(txn) {
        txn.session.turn.waiting_since = Some(txn.now);
        return Ok(None);
    }
    let put_away = txn.put_away_this_turn();
    let notice = (!put_away.is_empty()).then(|| {
        let files = listed(&put_away.keys().collect::<Vec<_>>());
        format!("pace: the agent's change to {files} is in a stash or on another branch, and was not checked. Run `pace verify` where it is.")
    });
    // A worktree that is still there has had its own say on this stop.
    let turn = &txn.session.turn;
    let removed =
        turn.merged_unchecked.iter().find(|root| turn.passed.is_empty() && txn.io.node(root).is_none());
    let notice = notice.or(removed.map(|root| {
        format!("pace: the agent worked in {}, merged and removed it, and no check has passed since. Run `pace verify`.", listed(&[root]))
    }));
    if let Some(index) = txn.own_fix() {
        let how = if txn.has_passed_all() && !txn.session.turn.passed.is_empty() {
            "with its check passing"
        } else {
            "unchecked"
        };
        let ending = (!txn.has_passed_all()).then_some(Ending::Told);
        commands::end_fix(txn, index, how, ending)?;
    }
    if txn.session.turn.touched_plan || txn.session.turn.edits > 0 {
        brief::assume_known(txn);
    }
    txn.note_progress();
    endings::end_turn(txn, put_away);
    let fix_spend = std::mem::take(&mut txn.session.turn.fix_spend);
    txn.session.turn = Turn { fix_spend, began: Some(txn.now), ..Turn::default() };
    txn.session.asked = None;
    txn.forget_go_ahead();
    let session = txn.session_id();
    txn.shared.running.retain(|(_, lease)| !lease.is_with(session));
    txn.session.told.retain(|subagent, _| subagent.is_empty());
    Ok(notice)
}
