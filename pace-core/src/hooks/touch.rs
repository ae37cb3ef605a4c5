//! Noting what a tool call may change, and looking at the tree at the few moments when that is needed.

use camino::Utf8Path;
use jiff::SignedDuration;

use super::ProjectEvent;
use super::tools::call_mark;
use crate::Result;
use crate::base::text::hash32;
use crate::config::{Level, RuleId};
use crate::kinds::{Exempt, TreeFacts};
use crate::project::io::Node;
use crate::project::root::Activation;
use crate::project::tree::{Before, GitMark};
use crate::shell::{Analysis, Call, Discard, Loss};
use crate::state::touches::{Owner, Span, Touches, Wait};
use crate::txn::active::Active;
use crate::txn::kinds::CurrentTree;
use crate::txn::{Txn, budget};

/// A call that names more files than this is treated as a command whose writes cannot be seen.
const MOST_NAMED_AT_ONCE: usize = 64;
/// Past this many files and commands, a look is quicker than carrying them through every hook.
const MOST_WAITING: usize = 200;
/// How long a command that is never heard to end answers for what changes.
const LONGEST_COMMAND: SignedDuration = SignedDuration::from_hours(2);

/// Takes the look that the rules will need for this event, if they need one.
pub(super) fn prepare(txn: &mut Txn, event: &ProjectEvent) -> Result<()> {
    if event.is_stop(txn) {
        let turn = &txn.session.turn;
        // What a held stop objected to may have been undone since, by git or by the person.
        let is_due = turn.has_unseen_writes
            || txn.has_touches()
            || turn.is_partial
            || !txn.changed_this_turn().is_empty();
        if is_due {
            txn.look()?;
            crate::commands::take_up::for_change(txn)?;
        }
    } else if nears_budget(txn, event) {
        txn.look()?;
    }
    Ok(())
}

/// Whether the call's edits may take the fix in hand past its budget, which only a look can tell for sure.
pub(super) fn nears_budget(txn: &Txn, event: &ProjectEvent) -> bool {
    event.coming_edits().is_some()
        && txn.config.level(RuleId::FixTooLarge) != Level::Off
        && matches!(txn.active(), Active::Fix(index) if budget::may_be_exceeded(txn, index, &event.edit_changes()))
}

/// Notes what a call is about to change. `has_run` is for a call that pace heard of only afterwards.
pub(super) fn begin(txn: &mut Txn, event: &ProjectEvent, has_run: bool) -> Result<()> {
    if txn.project.activation != Activation::Enforced {
        return Ok(());
    }
    let takes_commits = |call: &Call| call.is_git_with("merge cherry-pick rebase pull");
    if txn.session.turn.passed.is_empty()
        && event.shell.is_some_and(|shell| shell.calls.iter().any(takes_commits))
    {
        let (here, turn) = (&txn.project.root, &mut txn.session.turn);
        turn.merged_unchecked.extend(turn.checkouts.iter().filter(|root| *root != here).cloned());
    }
    let exempt = exemption(txn, event);
    if exempt.is_none() && event.edits().is_empty() {
        return Ok(());
    }
    let is_file = |path: &&Utf8Path| match txn.io.node(&txn.project.root.join(path)) {
        Some(node) => node != Node::Dir,
        None => !path.as_str().contains('*'),
    };
    let (mut files, unnamed): (Vec<_>, Vec<_>) = event.edits().into_iter().partition(is_file);
    // The look that ends a piece of work in mid-command would use up the names of the files that come after it.
    let outlasts_work = event.edits_after(|call| call.command.facts().ends_work);
    let is_vague = !unnamed.is_empty()
        || event.shell.is_some_and(|shell| shell.copies_directory)
        || files.len() > MOST_NAMED_AT_ONCE
        || outlasts_work;
    files.retain(|_| !is_vague);
    // Work takes over what belongs to nobody as it opens.
    let owner = if event.has_later_edits() && !outlasts_work { txn.nobody() } else { txn.owner() };
    let has_changes = || txn.book().pages.iter().any(|page| page.ending.is_none() && !page.files.is_empty());
    let exempt = match exempt {
        None | Some(Exempt::Git | Exempt::Formatter | Exempt::Packages) if is_vague => Some(Exempt::Nothing),
        Some(Exempt::Git) if undoes_part_of_pass(txn, event) => Some(Exempt::Nothing),
        // With nothing of the agent's to tell them from, these changes may as well be a person's.
        Some(Exempt::Git) if !txn.has_touches() && !has_changes() => None,
        Some(Exempt::Packages) if matches!(owner, Owner::Nobody(_)) => None,
        exempt => exempt.filter(|_| !has_run),
    };
    if exempt.is_none() && files.is_empty() {
        return Ok(());
    }
    // A formatter or git overwrites the times that tell which files the agent's commands changed.
    let hides_writes = exempt.is_some_and(|exempt| exempt != Exempt::Nothing) && txn.has_touches();
    let is_crowded =
        txn.shared.touches.iter().map(|one| one.files.len() + one.spans.len()).sum::<usize>() > MOST_WAITING;
    if !txn.has_looked && (exempt.is_some() && !txn.has_baseline() || hides_writes || is_crowded) {
        txn.look()?;
    }
    let (io, now, call) = (txn.io, txn.now, call_mark(event));
    let wait = Wait::By(hash32(&txn.subagent));
    let is_file_tool = event.shell.is_none() && !has_run;
    let (touches, mut first_named) = (own_touches(txn, owner), Vec::new());
    for &path in &files {
        if !touches.files.contains_key(path) {
            first_named.push(path.to_owned());
            // An earlier command may have changed the file already.
            let before =
                if has_run || !touches.spans.is_empty() { Before::AsLastSeen } else { io.keep(path)? };
            touches.files.insert(path.into(), before);
        }
        touches.named_at = now;
    }
    if let Some(exempt) = exempt {
        let unstashes = event.shell.is_some_and(|shell| shell.calls.iter().any(Call::unstashes));
        let git =
            GitMark { log_end: io.git_log_end(), stash: unstashes.then(|| io.newest_stash()).flatten() };
        touches.spans.push(Span {
            call,
            from: now,
            until: None,
            exempt,
            git,
            expires: now + LONGEST_COMMAND,
            wait,
        });
    }
    // The stop may come from another checkout. A subagent's own worktree is not its lead's to answer for.
    if event.is_twin || txn.subagent.is_empty() {
        let root = txn.project.root.clone();
        txn.session.turn.checkouts.insert(root);
    }
    let unwritten = &mut txn.session.turn.unwritten;
    match is_file_tool {
        true => unwritten.extend(first_named),
        false => unwritten.retain(|path| !files.contains(&path.as_path())),
    }
    (txn.session.turn.wrote, txn.session.turn.has_unseen_writes) = (true, true);
    Ok(())
}

/// A command that has ended ran a script in a worktree which it had only just made, so all that differs there is its doing.
pub(super) fn cover_new_checkout(txn: &mut Txn, event: &ProjectEvent) {
    let root = txn.project.root.clone();
    let makes_worktree =
        |shell: &Analysis| shell.opaque && shell.calls.iter().any(|call| call.is_git_with("worktree"));
    if event.is_twin && event.shell.is_some_and(makes_worktree) && txn.session.turn.checkouts.insert(root) {
        let (from, now) = (txn.session.turn.began.unwrap_or(txn.now), txn.now);
        let (call, git) = (call_mark(event), GitMark::default());
        let span = Span {
            call,
            from,
            until: Some(now),
            exempt: Exempt::Nothing,
            git,
            expires: now,
            wait: Wait::Background,
        };
        own_touches(txn, txn.owner()).spans.push(span);
        txn.session.turn.wrote = true;
    }
}

/// Whether the call has git restore some files after a check has passed with them, which leaves a tree that none has seen.
fn undoes_part_of_pass(txn: &Txn, event: &ProjectEvent) -> bool {
    let names_file = |discard: &Discard| {
        matches!(discard.loss, Loss::Changes { .. })
            && discard.paths.iter().any(|path| path != "." && txn.io.node(&discard.dir.join(path)).is_some())
    };
    // As `git reset --hard` does to a change that also added a file.
    let takes_only_some = |discard: &Discard| {
        let lost = match discard.loss {
            Loss::Changes { .. } | Loss::Untracked { .. } => txn.io.lost_by(discard),
            _ => return false,
        };
        let is_lost = |path: &Utf8Path| lost.iter().any(|lost| txn.project.root.join(path).starts_with(lost));
        let open = txn.changed_this_turn().into_iter().flat_map(|(_, files)| files).map(|file| file.path);
        let (mut own, kinds): (Vec<_>, _) =
            (open.chain(txn.session.worked_on.iter().flatten().cloned()).collect(), txn.classifier());
        own.retain(|path| kinds.kind(path).needs_check());
        own.iter().any(|path| is_lost(path)) && !own.iter().all(|path| is_lost(path))
    };
    let discards = event.shell.iter().flat_map(|shell| &shell.discards);
    !txn.session.turn.passed.is_empty()
        && discards.into_iter().any(|it| names_file(it) || takes_only_some(it))
}

/// Which of the unseen changes of the call's command are not the agent's edits; `None` if it makes none.
fn exemption(txn: &Txn, event: &ProjectEvent) -> Option<Exempt> {
    let (command, dir) = event.command_in(&txn.project.root)?;
    let tree = CurrentTree { io: txn.io, project: txn.project };
    Exempt::of(command, event.shell?, &dir, &|path| tree.text(path))
}

fn own_touches<'t>(txn: &'t mut Txn, owner: Owner) -> &'t mut Touches {
    let (session, worktree, now) = (txn.session_id().unwrap_or_default(), txn.worktree(), txn.now);
    let all = &mut txn.shared.touches;
    let found = all.iter().position(|one| one.is_of(Some(session), worktree) && one.owner == owner);
    let index = found.unwrap_or_else(|| {
        let (files, spans) = Default::default();
        all.push(Touches {
            session: session.into(),
            owner,
            worktree: worktree.map(Into::into),
            files,
            named_at: now,
            spans,
        });
        all.len() - 1
    });
    &mut all[index]
}
