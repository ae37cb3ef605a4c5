//! Counting what an agent does, for the rules that nudge.

use super::project_event::ProjectEvent;
use crate::base::text::{excerpt, hash32, one_line};
use crate::briefing::doctrine;
use crate::event::{EventKind, Tool, ToolResult};
use crate::project::location::Role;
use crate::project::paths::PathKind;
use crate::shell::{Analysis, Doctrines};
use crate::state::activity::{Activity, Failure};
use crate::txn::Txn;
use crate::txn::active::Active;

const MOST_FAILURES: usize = 6;

/// Counts a call that has run, before the rules look at it.
pub(crate) fn observe(txn: &mut Txn, event: &ProjectEvent) {
    let EventKind::AfterTool { tool, result, .. } = &event.sent.kind else { return };
    let (is_main, config) = (event.sent.subagent.is_none(), txn.config);
    let fix = txn.own_fix().map(|index| &txn.shared.fixes[index].title);
    let work = hash32(format!("{:?}{:?}{fix:?}", txn.session.plan, txn.session.phase));
    let activity = &mut txn.session.activity;
    if activity.work != work {
        *activity = Activity { work, todos: std::mem::take(&mut activity.todos), ..Activity::default() };
    }
    if let Tool::Shell { command, .. } = tool {
        observe_command(txn, hash32(one_line(command)), event, *result);
    }
    if *result != ToolResult::Succeeded {
        return;
    }
    let writes = |role| event.writes.iter().any(|write| write.kind == Some(PathKind::Planning(role)));
    if let Some(loaded) = writes(Role::Journal).then(|| txn.open_plan()).flatten() {
        txn.journal_written(&loaded.location.id);
    }
    if !is_main {
        return;
    }
    let activity = &mut txn.session.activity;
    // The rules have seen a count that reached its limit, so it starts again.
    if activity.explored >= config.explore_limit {
        activity.explored = 0;
    }
    if activity.unnoted >= config.journal_limit {
        activity.unnoted = 0;
    }
    match tool {
        Tool::Read => activity.explored += 1,
        Tool::Search => activity.explored += 2,
        Tool::Todos { items, whole_list } => activity.follow(items, *whole_list),
        _ => {}
    }
    activity.unnoted += u32::from(matches!(tool, Tool::Read | Tool::Search) || !event.edits().is_empty());
    let records = event.commands.iter().any(|call| call.command.facts().records);
    if records || writes(Role::Findings) {
        activity.unnoted = 0;
    }
    // These print doctrines, but in a shell that knows no session they cannot note that they did.
    for call in &event.commands {
        match call.command.facts().doctrines {
            Doctrines::PrintsNamed => {
                call.operands().for_each(|name| _ = doctrine::has_now_read(txn, &name.to_lowercase()))
            }
            Doctrines::PrintsRequired => drop(doctrine::take_unread(txn)),
            Doctrines::Due => doctrine::tell_unread(txn),
            Doctrines::Unaffected => {}
        }
    }
}

fn observe_command(txn: &mut Txn, command: u32, event: &ProjectEvent, result: ToolResult) {
    if result == ToolResult::Succeeded {
        let unjournaled = txn.shared.claims.iter_mut().map(|claim| &mut claim.unjournaled.failing);
        unjournaled
            .chain([&mut txn.session.activity.failing])
            .for_each(|failing| failing.retain(|old| old.command != command));
    } else if result == ToolResult::Failed && event.sent.subagent.is_none() {
        let label = label(event.shell);
        tally(&mut txn.session.activity.failing, command, &label);
        if let Active::Phase(focus) = txn.active() {
            let claim =
                txn.shared.claim_mut(&focus.loaded.location.id, &focus.phase().id, txn.session_id(), txn.now);
            tally(&mut claim.unjournaled.failing, command, &label);
        }
    }
}

/// The programs of a command and the plain words after them. Options and values may be secrets, and are not kept.
fn label(shell: Option<&Analysis>) -> String {
    let is_plain = |word: &&String| {
        !word.starts_with('-')
            && word.len() <= 32
            && word.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c))
    };
    let calls = shell
        .iter()
        .flat_map(|shell| &shell.calls)
        .filter(|call| !["cd", "echo", "export"].contains(&&*call.program));
    let worded = calls.take(2).map(|call| {
        let words = std::iter::once(&call.program).chain(call.args.iter().take_while(is_plain).take(2));
        words.map(String::as_str).collect::<Vec<_>>().join(" ")
    });
    excerpt(&worded.collect::<Vec<_>>().join("; "), 80)
}

fn tally(failing: &mut Vec<Failure>, command: u32, label: &str) {
    let before = failing
        .extract_if(.., |failure| failure.command == command)
        .next()
        .map_or(0, |failure| failure.times);
    failing.drain(..failing.len().saturating_sub(MOST_FAILURES - 1));
    failing.push(Failure { command, label: label.into(), times: before + 1 });
}
