use super::{Finding, Rule};
use crate::Result;
use crate::active::Active;
use crate::config::Level;
use crate::engine::Incident;
use crate::scene::Scene;
use crate::text::counted;

pub(crate) static RULE: Rule = Rule {
    name: "fix-too-large",
    summary: "the fix's budget is spent",
    page: "A fix needs no plan and no approval because it is small: by default 3 files and 9 edits (the \
        settings fix_files and fix_edits). Lock files are free, and all the fixes of one turn share one \
        budget. `pace upgrade` turns the fix into a plan and keeps what it has done.",
    standard: Level::Deny,
    strict: Level::Deny,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    let Some(paths) = incident.coming_edits() else { return Ok(None) };
    let Active::Fix(index) = scene.active() else { return Ok(None) };
    let (own, turn) = (&scene.board.fixes[index].spend, &scene.session.turn.fix_spend);
    let mut spend = own.clone();
    spend.files.extend(turn.files.iter().cloned());
    spend.edits = own.edits.max(turn.edits);
    if !incident.redelivered {
        spend.add(&paths);
    }
    let (files, edits) = (scene.config.fix_files, scene.config.fix_edits);
    Ok((spend.files.len() > files || spend.edits > edits).then(|| {
        let (used, allowed) = match spend.files.len() > files {
            true => (counted(spend.files.len(), "file"), files),
            false => (counted(spend.edits, "edit"), edits),
        };
        Finding::new(
            format!("This would make {used}, and a fix may have {allowed}."),
            "Run `pace upgrade` to turn it into a plan.",
        )
    }))
}
