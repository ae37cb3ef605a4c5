use super::{Finding, Rule};
use crate::Result;
use crate::active::Active;
use crate::config::Level;
use crate::engine::Incident;
use crate::scene::Scene;

pub(crate) static RULE: Rule = Rule {
    name: "unread-doctrine",
    summary: "a doctrine that the settings require has not reached this session",
    page: "Before it edits for a plan, the agent must have had the decisions doctrine, and the planning, \
        questions and followup doctrines where their settings are at the top level. `pace new` and \
        `pace start` print what is missing, and so does a session's start or a prompt while a phase is under \
        way. The \
        refusal itself carries the doctrines, so the next try passes. A fix needs none, nor does a subagent.",
    standard: Level::Deny,
    strict: Level::Deny,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    if incident.coming_edits().is_none()
        || incident.event.subagent.is_some()
        || !matches!(scene.active(), Active::Phase(_))
    {
        return Ok(None);
    }
    Ok(scene.take_unread().map(|unread| {
        let next = format!("Read it here, then make the edit if you have not.\n{unread}");
        Finding::new("This session has not had a required doctrine.", next).once_for(unread)
    }))
}
