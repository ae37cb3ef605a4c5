//! Keeping count of what a session's tools do.

use std::hash::BuildHasher;

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::{ProjectEvent, consent, endings, git_moves, touch};
use crate::base::text::slashed;
use crate::briefing::{remind, vault};
use crate::event::{Change, EventKind, Ruling, Tool, ToolResult};
use crate::plan::Status;
use crate::project::location::Role;
use crate::project::paths::PathKind;
use crate::state::shared::Lease;
use crate::txn::active::Active;
use crate::txn::{Txn, budget, guide};
use crate::{Result, commands};

/// A call that no rule refuses is about to run.
pub(super) fn before(txn: &mut Txn, event: &ProjectEvent) -> Result<Ruling> {
    let ruling = consent::ask(txn, event)?;
    txn.session.turn.holds.echo_due = false;
    let moving = event.commands.iter().filter(|call| call.command.facts().moves_work);
    txn.session.hints_to_skip = moving.count().saturating_sub(1);
    txn.session.proposal = match &event.sent.kind {
        EventKind::BeforeTool { tool: Tool::ProposePlan { text, .. }, .. }
            if text.len() <= crate::base::text::SIZE_LIMIT =>
        {
            Some(text.clone())
        }
        _ => None,
    };
    if matches!(ruling, Ruling::Deny { .. }) {
        return Ok(ruling);
    }
    if !event.host.shell_knows_session && !event.commands.is_empty() {
        let (lease, now) = (Lease::new(txn.session_id(), txn.now), txn.now);
        txn.shared.running.retain(|(_, lease)| lease.is_live(now));
        txn.shared.running.push((call_mark(event), lease));
    }
    if event.moves_git() {
        git_moves::before(txn);
    }
    if !event.redelivered {
        before_commit(txn, event)?;
        touch::begin(txn, event, false)?;
    }
    let rewritten = event.coming_writes().filter(|write| matches!(write.change, Change::Replace { .. }));
    vault::tell_format(txn, rewritten.map(|write| write.path.as_path()));
    match event.has_later_edits() {
        // They are charged afterwards, to the work that is then in hand.
        true => {
            txn.session.turn.passed.clear();
            remind::recall_for_edit(txn, &event.edits())?
        }
        false => count(txn, event)?,
    }
    note_in_record(txn, event);
    Ok(ruling)
}

/// Has the record of the caller's fix name what this call changes.
fn note_in_record(txn: &mut Txn, event: &ProjectEvent) {
    let Some(index) = txn.own_fix() else { return };
    let known = txn.shared.fixes[index].record.as_ref().map_or(&[][..], |record| &record.files);
    let names = event.edits().into_iter().map(slashed);
    // A pattern or a directory stands for files whose names are not known yet.
    let is_vague = |name: &String| {
        name.contains('*') || txn.io.node(&txn.project.root.join(name)) == Some(crate::project::io::Node::Dir)
    };
    let (vague, files): (Vec<_>, Vec<_>) = names.filter(|name| !known.contains(name)).partition(is_vague);
    let may_change_more = !vague.is_empty() || event.shell.is_some_and(|shell| shell.opaque);
    if may_change_more || !files.is_empty() {
        txn.foresee_in_record(index, &files, may_change_more);
    }
}

/// Sees that a command which commits takes the records of the session's fixes along.
fn before_commit(txn: &mut Txn, event: &ProjectEvent) -> Result<()> {
    if !event.commits() {
        return Ok(());
    }
    // Where pace has lost the turn's beginning, it goes by what is uncommitted, which is about to be nothing.
    if txn.session.turn.is_partial && !txn.has_baseline() {
        txn.look()?;
    }
    txn.stage_records();
    if let Some(index) = txn.own_fix() {
        txn.catch_up()?;
        txn.settle_record(index, None)?;
    }
    Ok(())
}

/// A call has run.
pub(super) fn after(txn: &mut Txn, event: &ProjectEvent, tool: &Tool, result: ToolResult) -> Result<()> {
    txn.session.hints_to_skip = 0;
    let has_ended = event.shell.is_some() && result != ToolResult::Started;
    // Where the command reached into another checkout, the first to hear of its end has cleared the flag.
    let has_committed = has_ended && (std::mem::take(&mut txn.session.turn.is_committing) || event.commits());
    if has_committed {
        txn.tell_records_left_out(&event.sent.cwd, result);
    }
    match (event.shell, result) {
        (Some(_), ToolResult::Started) => endings::leave_running(txn, event),
        (Some(_), _) => {
            touch::cover_new_checkout(txn, event);
            endings::end_command(txn, event)?;
        }
        (None, _) => {}
    }
    if !event.commands.is_empty() && result != ToolResult::Started {
        let (call, session) = (call_mark(event), txn.session_id());
        txn.shared.running.retain(|(mark, lease)| *mark != call || !lease.is_with(session));
    }
    if event.moves_git() && result != ToolResult::Started {
        git_moves::after(txn, event);
    }
    if result.has_failed() {
        return consent::by_dialog(txn, event, result);
    }
    endings::confirm_edits(txn, event);
    // Usually counted before it ran, but a host may have sent no event then.
    if !event.edits().is_empty()
        && event.commands.is_empty()
        && !txn.session.calls.contains(&call_mark(event))
    {
        touch::begin(txn, event, true)?;
    }
    count(txn, event)?;
    if !has_committed && !event.edits().is_empty() {
        note_in_record(txn, event);
    }
    if !has_call_id(event) {
        let done = call_mark(event);
        txn.session.calls.retain(|&call| call != done);
    }
    match tool {
        Tool::ProposePlan { unattended: true, .. } => consent::keep_proposal(txn),
        Tool::ProposePlan { text, .. } => consent::by_plan_dialog(txn, event, text),
        _ => {
            consent::by_dialog(txn, event, result)?;
            take_up_last_edits(txn, event)
        }
    }
}

/// Opens the work that is implied by edits which came after a command's `pace approve` or `pace done`.
fn take_up_last_edits(txn: &mut Txn, event: &ProjectEvent) -> Result<()> {
    let last = event.commands.iter().rfind(|call| call.command.facts().moves_work);
    if event.edits_after(|call| Some(call) == last)
        && let Some(opened) = commands::take_up::for_change(txn)?
    {
        // The hint that came with the approval is stale before the model has read it.
        let pending_text = &mut txn.told().pending_text;
        pending_text
            .iter_mut()
            .for_each(|text| *text = text.replace(guide::NEXT_EDIT_STARTS, "This edit started"));
        if pending_text.is_empty() {
            txn.say(format!("[pace] {opened}"));
        }
    }
    Ok(())
}

/// Charges a call's edits to the active work, once.
fn count(txn: &mut Txn, event: &ProjectEvent) -> Result<()> {
    let writes_plan = event.writes.iter().any(|write| write.kind == Some(PathKind::Planning(Role::Plan)));
    if writes_plan || !event.commands.is_empty() || event.shell.is_some_and(|shell| shell.opaque) {
        txn.session.turn.touched_plan = true;
        let plan = txn.open_plan().map(|loaded| loaded.location.id.clone());
        if txn.session.seen.as_ref().map(|seen| &seen.plan) != plan.as_ref() {
            txn.note_progress();
        }
    }
    let paths = event.edits();
    // A check that the command ran after its last edit stands.
    let was_checked = !event.is_coming()
        && event.commands.iter().any(|call| call.command.facts().ends_work)
        && !event.edits_after(|call| call.command.facts().ends_work);
    if !paths.is_empty() && !was_checked || event.shell.is_some_and(|shell| shell.opaque) {
        txn.session.turn.passed.clear();
    }
    if paths.is_empty() || !remember(txn, call_mark(event)) {
        return Ok(());
    }
    remind::recall_for_edit(txn, &paths)?;
    let (session, now) = (txn.session_id(), txn.now);
    let take_up = |lease: &mut Lease| {
        if !lease.excludes(session, now) {
            (lease.holder, lease.renewed) = (session.map(Into::into), now);
        }
    };
    txn.session.turn.edits += 1;
    match txn.active() {
        Active::Fix(index) => {
            let lines = budget::lines_at_most(txn, &event.edit_changes());
            let fix = &mut txn.shared.fixes[index];
            take_up(&mut fix.lease);
            fix.spend.add(&paths);
            fix.spend.lines += lines;
            txn.session.turn.fix_spend.edits += 1;
        }
        Active::Phase(focus) => {
            let (plan, phase) = (&focus.loaded.location.id, focus.phase());
            if phase.status == Status::Blocked {
                commands::resume(txn, &phase.id)?;
            }
            txn.bind(plan);
            txn.session.phase = Some(phase.id.clone());
            txn.session.turn.phase_work = true;
            txn.shared.abandon.take_if(|(abandoned, _)| abandoned == plan);
            let caller = txn.caller;
            let claim = txn.claim_mut(&focus.loaded, &phase.id);
            if !claim.is_with(caller) && !claim.lease.excludes(session, now) {
                claim.agent.clone_from(&caller.agent);
            }
            take_up(&mut claim.lease);
            claim.spend.add(&paths);
            claim.unjournaled.changed.add(&paths);
        }
        _ => {}
    }
    Ok(())
}

fn has_call_id(event: &ProjectEvent) -> bool {
    matches!(
        event.sent.kind,
        EventKind::BeforeTool { call: Some(_), .. } | EventKind::AfterTool { call: Some(_), .. }
    )
}

/// What the events before and after one call have in common.
pub(super) fn call_mark(event: &ProjectEvent) -> u32 {
    let (EventKind::BeforeTool { tool, call } | EventKind::AfterTool { tool, call, .. }) = &event.sent.kind
    else {
        return 0;
    };
    Xxh3DefaultBuilder.hash_one((call, tool)) as u32
}

/// Notes `mark` among the latest, and says whether it is new.
pub(super) fn remember(txn: &mut Txn, mark: u32) -> bool {
    const LATEST: usize = 24;
    let calls = &mut txn.session.calls;
    let new = !calls.contains(&mark);
    if new {
        calls.drain(..calls.len().saturating_sub(LATEST - 1));
        calls.push(mark);
    }
    new
}
