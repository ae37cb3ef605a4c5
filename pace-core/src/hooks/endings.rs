//! What becomes of the notes on an agent's calls when a call or its turn ends, or never does.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use jiff::SignedDuration;

use super::ProjectEvent;
use super::tools::call_mark;
use crate::Result;
use crate::base::text::hash32;
use crate::kinds::Exempt;
use crate::state::book::{Ending, FileHistory};
use crate::state::touches::{Span, Wait};
use crate::txn::Txn;

/// How long a program left running with `&` answers for what changes. It is most often a server, beside which a
/// person goes on editing.
const DETACHED_FOR: SignedDuration = SignedDuration::from_secs(3);
/// How long an unchecked edit that git holds is watched for.
const AWAITED_FOR: SignedDuration = SignedDuration::from_hours(24);

/// A call has made the edits that it named.
pub(super) fn confirm_edits(txn: &mut Txn, event: &ProjectEvent) {
    event.edits().into_iter().for_each(|path| _ = txn.session.turn.unwritten.remove(path));
    if event.shell.is_none() && !event.edits().is_empty() {
        // An agent that goes on editing without a command's result has had that command declined.
        let (agent, now) = (hash32(&txn.subagent), txn.now);
        own_spans(txn)
            .filter(|span| span.wait == Wait::By(agent))
            .for_each(|span| span.wait = Wait::GivenUp(now));
    }
}

/// The command of a call goes on in the background.
pub(super) fn leave_running(txn: &mut Txn, event: &ProjectEvent) {
    let call = call_mark(event);
    own_spans(txn).filter(|span| span.call == call).for_each(|span| span.wait = Wait::Background);
}

fn own_spans<'t>(txn: &'t mut Txn) -> impl Iterator<Item = &'t mut Span> {
    let session = txn.session_id();
    let own = txn.shared.touches.iter_mut().filter(move |one| Some(one.session.as_str()) == session);
    own.flat_map(|one| &mut one.spans)
}

/// The command of a call has ended.
pub(super) fn end_command(txn: &mut Txn, event: &ProjectEvent) -> Result<()> {
    let (call, now) = (call_mark(event), txn.now);
    let mut was_exempt = false;
    for span in own_spans(txn).filter(|span| span.call == call && span.until.is_none()) {
        span.until =
            Some(if event.shell.is_some_and(|shell| shell.detaches) { now + DETACHED_FOR } else { now });
        was_exempt |= !matches!(span.exempt, Exempt::Nothing | Exempt::Packages);
    }
    // A pace call in the command may have looked at the tree before these edits were made.
    txn.session.turn.has_unseen_writes |= !event.commands.is_empty() && !event.edits().is_empty();
    // The agent's next edits must not be taken for part of what the formatter or git did.
    if was_exempt || event.shell.is_some_and(|shell| shell.moves_git && shell.opaque) {
        txn.look()
    } else {
        Ok(())
    }
}

/// A call that was never heard to end was declined or interrupted, and the edits since are the person's.
/// One that runs in the background is forgotten only if its turn `is_judged`.
pub(super) fn forget_unfinished_calls(txn: &mut Txn, is_judged: bool) {
    let (session, unwritten) = (txn.session_id(), std::mem::take(&mut txn.session.turn.unwritten));
    let (now, paused) = (txn.now, txn.session.turn.waiting_since.unwrap_or(txn.now));
    for one in txn.shared.touches.iter_mut().filter(|one| Some(one.session.as_str()) == session) {
        one.spans.retain(|span| span.until.is_some() || span.wait == Wait::Background && !is_judged);
        // It may be a server, beside which the person went on editing while the agent waited for them.
        let running = one.spans.iter_mut().filter(|span| span.until.is_none());
        let so_far: Vec<_> = running
            .map(|span| Span {
                from: std::mem::replace(&mut span.from, now),
                until: Some(paused),
                ..span.clone()
            })
            .collect();
        one.spans.extend(so_far);
        one.files.retain(|path, _| !unwritten.contains(path));
    }
}

/// The caller's turn is over, and with it the commands that it left running. `put_away` has the edits that git holds.
pub(super) fn end_turn(txn: &mut Txn, put_away: BTreeMap<Utf8PathBuf, FileHistory>) {
    let (session, here, has_looked) = (txn.session_id(), txn.worktree(), txn.has_looked);
    forget_unfinished_calls(txn, has_looked);
    txn.shared.touches.retain(|one| !(has_looked && one.is_of(session, here)));
    if has_looked || !put_away.is_empty() {
        let (nobody, own) = (txn.nobody(), session.map(hash32));
        let is_awaited = |(_, history): &(Utf8PathBuf, FileHistory)| {
            history.is_set_aside()
                && history.changed.is_some_and(|(_, at)| txn.now.duration_since(at) < AWAITED_FOR)
        };
        let earlier = txn.book().page(&nobody).into_iter().flat_map(|page| page.files.clone());
        let mut put_away: BTreeMap<_, _> =
            earlier.chain(put_away).filter(|file| file.1.put_away.is_some() && is_awaited(file)).collect();
        txn.end_change(Ending::Told, |owner| *owner == nobody);
        // A phase still answers for its own. The rest are nobody's if git brings them back.
        for (path, own) in txn.book_mut().open_pages().flat_map(|page| &mut page.files) {
            if let Some(held) = put_away.remove(path) {
                *own = held;
            }
        }
        if !put_away.is_empty() {
            txn.book_mut().page_mut(&nobody).files = put_away;
        }
        // A file that is back as it was is the person's again, unless git is only holding the agent's change.
        let is_undone = |history: &FileHistory| {
            !history.differs() && history.carried.is_none() && history.changed.map(|(by, _)| by) == own
        };
        txn.book_mut().open_pages().for_each(|page| page.files.retain(|_, history| !is_undone(history)));
    }
}
