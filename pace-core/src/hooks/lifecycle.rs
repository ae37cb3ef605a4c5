//! Sessions starting and ending, and turns beginning.

use super::{ProjectEvent, consent, endings};
use crate::briefing::recap::opening;
use crate::briefing::{brief, doctrine, remind};
use crate::event::{CompactionSignal, HostTraits, Start};
use crate::project::caller::Caller;
use crate::project::root::Activation;
use crate::state::session::{ContextState, Turn};
use crate::state::shared::Question;
use crate::txn::Txn;
use crate::{Result, commands};

pub(super) fn started(txn: &mut Txn, source: Start) -> Result<()> {
    match source {
        Start::Fresh => txn.session.fresh = true,
        Start::Cleared => txn.session.plan = txn.shared.plan_after_clear.take().or(txn.session.plan.take()),
        // Hosts that restart after compaction are not asked to report its beginning.
        Start::Compacted if txn.subagent.is_empty() => opening::take_snapshot(txn),
        Start::Resumed | Start::Compacted => {}
    }
    if source != Start::Compacted {
        txn.note_progress();
    }
    if txn.project.activation == Activation::Enforced {
        commands::scratch::ignore_off_switch_here(txn);
    }
    open_context(txn)
}

pub(super) fn subagent_started(txn: &mut Txn) {
    if txn.open_plan().is_some() || txn.own_fix().is_some() {
        brief::tell(txn);
    }
}

pub(super) fn compacting(txn: &mut Txn, host: HostTraits) -> Result<()> {
    if txn.subagent.is_empty() {
        opening::take_snapshot(txn);
    }
    if host.compaction == CompactionSignal::Before { open_context(txn) } else { Ok(()) }
}

/// Gives an empty context all that it needs to carry on.
fn open_context(txn: &mut Txn) -> Result<()> {
    let in_play = remind::decisions_told(txn);
    *txn.told() = ContextState::default();
    if txn.subagent.is_empty() {
        return opening::tell(txn, &in_play);
    }
    brief::tell(txn);
    Ok(())
}

pub(super) fn prompted(txn: &mut Txn, event: &ProjectEvent, text: &str, automatic: bool) -> Result<()> {
    if event.sent.subagent.is_some() {
        subagent_started(txn);
        return Ok(());
    }
    let holds = &mut txn.session.turn.holds;
    let echo = std::mem::take(&mut holds.echo_due) && event.host.echoes_holds
        || holds.total > 0 && text.contains("[pace: ");
    if echo {
        return Ok(());
    }
    if !automatic {
        begin_turn(txn, event, text)?;
    }
    if event.host.compaction == CompactionSignal::None {
        brief::forget(txn);
    }
    brief::tell(txn);
    doctrine::tell_unread(txn);
    if automatic { Ok(()) } else { remind::recall_for_prompt(txn, text) }
}

fn begin_turn(txn: &mut Txn, event: &ProjectEvent, text: &str) -> Result<()> {
    endings::end_turn(txn, Default::default());
    // A turn that wrote and was never judged, as when it waited for a task, is judged with this one.
    let Turn { began, wrote, has_unseen_writes, checkouts, .. } = std::mem::take(&mut txn.session.turn);
    txn.session.turn = Turn {
        began: began.filter(|_| wrote).or(Some(txn.now)),
        wrote,
        has_unseen_writes,
        checkouts,
        ..Turn::default()
    };
    txn.session.old_tasks = std::mem::take(&mut txn.session.tasks);
    crate::hooks::gate::reset(txn);
    (txn.session.proposal, txn.session.hints_to_skip) = (None, 0);
    consent::declined(txn);
    txn.session.calls.clear();
    let (session, now) = (txn.session_id(), txn.now);
    let is_reply = !text.starts_with(crate::commands::rounds::OPENING);
    for claim in txn.shared.claims.iter_mut().filter(|claim| is_reply && !claim.lease.excludes(session, now))
    {
        claim.question = claim.question.and(Some(Question::Answered));
    }
    txn.note_progress();
    consent::by_reply(txn, event, text)?;
    if asks_for_fix(text) && txn.project.activation == Activation::Enforced {
        commands::fix(txn, crate::records::fixes::UNNAMED)?;
    }
    Ok(())
}

/// Whether a prompt asks for a fix by its opening words. The rest of it is never kept: it may hold a secret.
fn asks_for_fix(prompt: &str) -> bool {
    const OPENINGS: [&str; 4] = ["quick fix", "quick-fix", "quickfix", "ignore pm"];
    let prompt = prompt.trim_start();
    OPENINGS.iter().filter_map(|opening| Some((opening, prompt.split_at_checked(opening.len())?))).any(
        |(opening, (start, rest))| {
            start.eq_ignore_ascii_case(opening) && !rest.starts_with(|c: char| c.is_ascii_alphanumeric())
        },
    )
}

pub(super) fn ended(txn: &mut Txn, session: &str, cleared: bool) -> Result<()> {
    endings::forget_unfinished_calls(txn, true);
    if cleared {
        consent::keep_proposal(txn)?;
        txn.shared.plan_after_clear = txn.session.plan.clone();
    } else if let Some(index) = txn.own_fix() {
        commands::close_fix(txn, index, "unchecked");
    }
    // Whoever started the session under a name may start another, so the name keeps its claims.
    let heir = txn.caller.agent.as_deref().map(Caller::session_of);
    txn.shared.leases(session).for_each(|lease| lease.holder = None);
    let caller = txn.caller;
    let named = txn.shared.claims.iter_mut().filter(|claim| heir.is_some() && claim.is_with(caller));
    named.for_each(|claim| claim.lease.holder.clone_from(&heir));
    Ok(())
}
