use super::{Finding, Rule, listed};
use crate::config::Level;
use crate::engine::Incident;
use crate::event::Change;
use crate::scene::Scene;
use crate::text::inert;
use crate::{Result, artifacts};

pub(crate) static RULE: Rule = Rule {
    name: "wrong-place",
    summary: "an artifact is written somewhere other than where the project keeps it",
    page: "A project with PACEflow's artifacts keeps them in one place: its root, its own projects/<name>/, or \
        the vault. A second task.md in another of those places would split the plan in two, so the write is \
        refused, and the refusal gives the right path.",
    standard: Level::Deny,
    strict: Level::Deny,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    Ok(incident.coming_writes().filter(|write| *write.change != Change::Delete).find_map(|write| {
        let right = artifacts::misplaced(scene.world, scene.site, &write.path)?;
        Some(Finding::new(
            format!("This project does not keep {} there.", listed(&[scene.site.shown(&write.path)])),
            format!("Read and edit {} instead.", inert(right.as_str(), 400)),
        ))
    }))
}
