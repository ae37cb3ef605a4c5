use super::{Finding, Rule, listed};
use crate::Result;
use crate::config::Level;
use crate::engine::Incident;
use crate::event::EventKind;
use crate::layout::Role;
use crate::scene::Scene;
use crate::session::Seen;
use crate::text::counted;

pub(crate) static RULE: Rule = Rule {
    name: "regressed",
    summary: "completed work has vanished from the plan",
    page: "When two writers each save the whole plan, the later one erases the other's progress. pace \
        compares the plan with what the session last saw, and says when complete phases or ticked tasks \
        have gone. A checkout, pull or stash does not count, nor does reopening a phase with `pace start`.",
    standard: Level::Warn,
    strict: Level::Warn,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    if !matches!(incident.event.kind, EventKind::Prompt { .. } | EventKind::Stop { .. })
        || scene.session.turn.moved_git
    {
        return Ok(None);
    }
    let Some(work) = scene.open_work().filter(|work| work.plan.damage.is_empty()) else { return Ok(None) };
    let Some(before) = scene.session.seen.as_ref().filter(|seen| seen.plan == work.place.id) else {
        return Ok(None);
    };
    let mut now = Seen::of(&work, before.git);
    let reopened = scene.board.claims.iter().filter(|claim| claim.plan == work.place.id);
    now.complete.extend(reopened.filter_map(|claim| work.plan.phase(&claim.phase)).map(Seen::mark));
    // Counting, not matching, lets a complete phase be retitled.
    let phases = before.complete.len().saturating_sub(now.complete.len());
    let tasks = before.ticked.saturating_sub(now.ticked);
    if phases + tasks == 0 || before.git != scene.world.git_stamp() || crate::pwf::guard_is_off(scene, &work)
    {
        return Ok(None);
    }
    let file = listed(&[scene.site.shown(&work.place.file(Role::Plan))]);
    let cause = format!(
        "{file} has lost {} and {}.",
        counted(phases, "complete phase"),
        counted(tasks, "ticked task")
    );
    let next = "Unless that was meant, compare it with `git diff` and the journal, and put them back.";
    Ok(Some(Finding::new(cause, next).once_for(format!("{before:?}"))))
}
