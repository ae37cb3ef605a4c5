use super::{Rule, Violation};
use crate::Result;
use crate::base::frame::listed;
use crate::base::text::counted;
use crate::config::RuleId;
use crate::event::EventKind;
use crate::hooks::ProjectEvent;
use crate::project::location::Role;
use crate::state::session::Seen;
use crate::txn::Txn;

pub(crate) static RULE: Rule = Rule {
    summary: "completed work has vanished from the plan",
    page: "When two writers each save the whole plan, the later one erases the other's progress. pace \
        compares the plan with what the session last saw, and says when complete phases or ticked tasks \
        have gone. A checkout, pull or stash does not count, nor does reopening a phase with `pace start`.",
    ..Rule::new(RuleId::Regressed, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    if !matches!(event.sent.kind, EventKind::Prompt { .. } | EventKind::Stop { .. })
        || txn.session.turn.moved_git
    {
        return Ok(None);
    }
    let Some(loaded) = txn.open_plan().filter(|loaded| loaded.plan.damage.is_empty()) else {
        return Ok(None);
    };
    let Some(before) = txn.session.seen.as_ref().filter(|seen| seen.plan == loaded.location.id) else {
        return Ok(None);
    };
    let mut now = Seen::of(&loaded, before.git);
    let reopened = txn.shared.claims.iter().filter(|claim| claim.plan == loaded.location.id);
    now.complete.extend(reopened.filter_map(|claim| loaded.plan.phase(&claim.phase)).map(Seen::mark));
    // Counting, not matching, lets a complete phase be retitled.
    let phases = before.complete.len().saturating_sub(now.complete.len());
    let tasks = before.ticked.saturating_sub(now.ticked);
    if phases + tasks == 0
        || before.git != txn.io.git_stamp()
        || crate::layouts::controls::guard_is_off(txn, &loaded)
    {
        return Ok(None);
    }
    let file = listed(&[txn.project.shown(&loaded.location.file(Role::Plan))]);
    let cause = format!(
        "{file} has lost {} and {}.",
        counted(phases, "complete phase"),
        counted(tasks, "ticked task")
    );
    let next = "Unless that was meant, compare it with `git diff` and the journal, and put them back.";
    Ok(Some(Violation::new(cause, next).once_for(format!("{before:?}"))))
}
