use super::{Finding, Rule, listed};
use crate::Result;
use crate::config::Level;
use crate::engine::Incident;
use crate::event::EventKind;
use crate::scene::Scene;

pub(crate) static RULE: Rule = Rule {
    name: "unarchived",
    summary: "a finished change is still above the archive line",
    page: "In a project with PACEflow's artifacts, everything above <!-- ARCHIVE --> counts as current work. \
        `pace close` moves each finished change below that line in every artifact, and leaves open changes \
        where they are. The reminder is given once for the same changes.",
    standard: Level::Warn,
    strict: Level::Warn,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    let ran_pace = incident.main_agents_call().is_some() && !incident.commands.is_empty();
    if !ran_pace && !matches!(incident.event.kind, EventKind::Prompt { .. }) {
        return Ok(None);
    }
    let Some(work) = scene.open_work() else { return Ok(None) };
    let mut finished = work.format().shelvable(&work);
    // An index line by itself is often left behind on purpose.
    finished.retain(|id| work.plan.phase(id).is_some_and(|phase| !phase.tasks.is_empty()));
    Ok((!finished.is_empty()).then(|| {
        Finding::new(
            format!("Finished work is still above the archive line: {}.", listed(&finished)),
            "Run `pace close`.",
        )
        .once_for(finished.join(" "))
    }))
}
