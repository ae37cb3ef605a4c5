use super::{Finding, Rule};
use crate::Result;
use crate::active::Active;
use crate::config::Level;
use crate::engine::Incident;
use crate::scene::Scene;

pub(crate) static RULE: Rule = Rule {
    name: "stale-journal",
    summary: "much has been read or changed and nothing written down",
    page: "What is only in the agent's context is lost with it. When its reads, searches and edits reach the \
        journal_limit setting with no note, decision or ticked task, and no edit of the journal or the \
        findings, it is told once in the phase to write something down. A fix has no journal.",
    standard: Level::Warn,
    strict: Level::Warn,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    if incident.main_agents_call().is_none()
        || scene.session.pulse.unnoted < scene.config.journal_limit.max(1)
    {
        return Ok(None);
    }
    let steps = std::mem::take(&mut scene.session.pulse.unnoted);
    let next = "Run `pace note \"what you did\"` or `pace note --finding \"what you learned\"`.";
    let in_phase = matches!(scene.active(), Active::Phase(_)) && scene.may_edit();
    Ok(in_phase.then(|| Finding::new(format!("Nothing is written down of the last {steps} steps."), next)))
}
