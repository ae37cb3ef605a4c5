//! Holding a stop, within bounds, and ending a turn.

use camino::Utf8PathBuf;

use super::ProjectEvent;
use crate::base::text::hash32;
use crate::briefing::brief;
use crate::config::{Level, Strictness};
use crate::event::{Outcome, Ruling, StopCause};
use crate::hooks::gate::{self, GateAnswer, Patience};
use crate::hooks::rules::{FIX_TOO_LARGE, Rule, UNFINISHED};
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::paths::is_lock_file;
use crate::project::root::Activation;
use crate::records::log::LogKind;
use crate::state::session::{Script, Seen, Turn};
use crate::txn::Txn;
use crate::{Result, commands};

/// Holds in a row with no progress, after which pace lets go.
const MOST_STALLED: u32 = 3;
/// Holds in one turn, progress or not. Some hosts have no limit of their own.
const MOST_HOLDS: u32 = 20;

/// Counts a hold by `rule`, unless that would pass a bound.
pub(super) fn admit_hold(txn: &mut Txn, rule: &Rule, repeated: bool) -> bool {
    let has_stalled = txn.has_stalled();
    let once = [UNFINISHED.name, FIX_TOO_LARGE.name].contains(&rule.name)
        && txn.config.strictness != Strictness::Strict;
    let holds = &mut txn.session.turn.holds;
    // The host remembers a hold that pace does not: the count was not saved, so it bounds nothing.
    let uncounted = repeated && holds.total == 0;
    if uncounted || has_stalled || holds.total >= MOST_HOLDS || once && holds.rules.contains(rule.name) {
        return false;
    }
    holds.rules.insert(rule.name.into());
    holds.count();
    true
}

/// Puts the stop to the gate, which holds whether or not the rules are on.
pub(super) fn gate(txn: &mut Txn, event: &ProjectEvent, outcome: &mut Outcome) -> Result<()> {
    let turn = &txn.session.turn;
    // Of a session that pace has never seen, it cannot tell. In a loop there is nobody to talk to.
    let only_talked = !txn.config.gated
        && txn.session.seen.is_some()
        && turn.edits == 0
        && !turn.phase_work
        && !turn.touched_plan;
    if only_talked || !event.may_be_held(txn) || txn.config.level(&UNFINISHED) != Level::Deny {
        return Ok(());
    }
    let is_paces = txn.config.gated || txn.project.activation == Activation::Enforced;
    let patience = if is_paces { Patience::ThreeHolds } else { Patience::OneHold };
    match gate::approach(txn, patience)? {
        GateAnswer::Open => {}
        GateAnswer::Block { reason } => {
            txn.log(LogKind::Held, Some(UNFINISHED.name), &reason);
            txn.session.turn.holds.count();
            let reason = format!("[pace: {}] {reason}", UNFINISHED.name);
            outcome.ruling = Ruling::Deny { rule: UNFINISHED.name.into(), reason };
        }
        GateAnswer::Release { reason } => {
            let_go(txn, &UNFINISHED, &format!("The gate let go: {reason}."), outcome)
        }
    }
    Ok(())
}

/// Lets a stop through that `rule` would hold, and sees that the person and the next turn hear of it.
pub(super) fn let_go(txn: &mut Txn, rule: &Rule, cause: &str, outcome: &mut Outcome) {
    txn.log(LogKind::LetGo, Some(rule.name), cause);
    txn.record_let_go(cause);
    txn.say(format!("[pace] The last turn ended unfinished. {cause}"));
    outcome.notice = Some(format!("pace: the agent stopped with work unfinished. {cause}"));
}

/// The agent may stop.
pub(super) fn permitted(txn: &mut Txn, event: &ProjectEvent, cause: StopCause) {
    if cause == StopCause::Waiting || event.sent.subagent.is_some() {
        return;
    }
    if let Some(index) = txn.own_fix() {
        commands::close_fix(txn, index, "unchecked");
    }
    if txn.session.turn.touched_plan || txn.session.turn.edits > 0 {
        brief::assume_known(txn);
    }
    txn.note_progress();
    let fix_spend = std::mem::take(&mut txn.session.turn.fix_spend);
    txn.session.turn = Turn { fix_spend, ..Turn::default() };
    txn.session.asked = None;
    let session = txn.session_id();
    txn.shared.running.retain(|(_, lease)| !lease.is_with(session));
    txn.session.told.retain(|subagent, _| subagent.is_empty());
}

impl Txn<'_> {
    /// Whether so many holds in a row have brought no progress that pace lets go.
    pub(crate) fn has_stalled(&mut self) -> bool {
        let plan = self.open_plan().map(|loaded| hash32(&loaded.text.content));
        let progress = hash32(format!("{plan:?} {}", self.session.turn.edits));
        let holds = &mut self.session.turn.holds;
        if holds.progress != progress {
            (holds.progress, holds.stalled) = (progress, 0);
        }
        holds.stalled >= MOST_STALLED
    }

    /// The files that changed while those of this turn's scripts ran that `count`.
    pub(crate) fn scripted(&self, count: impl Fn(&Script) -> bool) -> Result<Vec<Utf8PathBuf>> {
        let scripts = self.session.turn.scripts.iter().filter(|script| count(script));
        let spans: Vec<_> = scripts.map(|script| (script.from, script.until.unwrap_or(self.now))).collect();
        let mut changed = if spans.is_empty() { Vec::new() } else { self.io.changed_during(&spans)? };
        changed.retain(|path| !is_lock_file(path));
        Ok(changed)
    }

    /// The phases that became complete in this turn by the agent's own hand, not by `pace done` or git.
    pub(crate) fn marked_by_hand<'w>(&self, loaded: &'w LoadedPlan) -> Vec<&'w Phase> {
        let turn = &self.session.turn;
        let seen = self.session.seen.as_ref().filter(|seen| seen.plan == loaded.location.id);
        if !turn.touched_plan || turn.moved_git || seen.is_none() && self.session.seen.is_some() {
            return Vec::new();
        }
        let is_new = |phase: &&Phase| seen.is_none_or(|seen| !seen.complete.contains(&Seen::mark(phase)));
        loaded.plan.phases.iter().filter(|phase| phase.status == Status::Complete).filter(is_new).collect()
    }
}
