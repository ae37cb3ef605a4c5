use super::{Finding, Rule, listed};
use crate::Result;
use crate::active::Active;
use crate::config::Level;
use crate::engine::Incident;
use crate::guide::{BEGIN, next_step};
use crate::scene::Scene;
use crate::text::{inert, shell_word};

pub(crate) static RULE: Rule = Rule {
    name: "no-active-work",
    summary: "a project file is written with no phase in progress and no fix",
    page: "Every edit belongs to a piece of work, whether an edit tool or the shell makes it. Small work is \
        one command away: `pace fix \"title\"`, or a prompt that begins with \"quick fix\". Larger work gets \
        a plan: `pace new`, `pace approve`, `pace start`.\n\n\
        Reading, building, testing, editing the plan, and writing to ignored files or outside the project \
        are never refused. Nor is anything during a merge or rebase.",
    standard: Level::Deny,
    strict: Level::Deny,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    let Some(paths) = incident.coming_edits() else { return Ok(None) };
    let (cause, next) = match scene.active() {
        Active::Fix(_) | Active::Phase(_) => return Ok(None),
        Active::Damaged(error) => {
            (format!("the plan cannot be used: {}", inert(&error.message, 400)), error.hint)
        }
        Active::Idle(work) if work.plan.is_finished() => {
            let plans = scene.plans();
            let later = plans
                .pointer()
                .filter(|id| *id != work.place.id && plans.open_in(&scene.site.root, id).is_some());
            let switch =
                later.map(|id| format!(" If it is for plan {id}, run `pace use {id}`.")).unwrap_or_default();
            ("the plan is finished".into(), format!("{BEGIN}{switch}"))
        }
        Active::Idle(work) => (
            format!("no phase of plan {} is in progress", work.place.id),
            format!("{} For a small change outside the plan, run `pace fix \"title\"`.", next_step(scene)),
        ),
        Active::Taken(_) => ("this session has no work of its own".into(), next_step(scene)),
        Active::Nothing => ("no work is active".into(), next_step(scene)),
    };
    let next = match crate::import::unbridged(scene)
        .filter(|_| scene.open_work().is_none_or(|work| work.plan.is_finished()))
    {
        Some(plan) => {
            let plan = inert(&shell_word(plan.as_str()), 300);
            format!("If it is for the plan in {plan}, run `pace import {plan}`. Otherwise: {next}")
        }
        None => next,
    };
    Ok(Some(Finding::new(format!("This would change {}, but {cause}.", listed(&paths)), next)))
}
