use super::{Finding, Rule};
use crate::Result;
use crate::config::Level;
use crate::engine::Incident;
use crate::scene::Scene;

pub(crate) static RULE: Rule = Rule {
    name: "heavy-exploration",
    summary: "the main agent reads and searches a great deal",
    page: "Everything that the main agent reads stays in its context. When its reads plus twice its searches \
        reach the explore_limit setting within one phase or fix, it is told once to hand such work to a \
        subagent. What subagents read does not count.",
    standard: Level::Warn,
    strict: Level::Warn,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    let pulse = &mut scene.session.pulse;
    if incident.main_agents_call().is_none() || pulse.explored < scene.config.explore_limit.max(1) {
        return Ok(None);
    }
    // Starting again keeps the plan from being read on each later call.
    pulse.explored = 0;
    let next = "Hand further exploring to a subagent, and keep only its answer.";
    let finding = Finding::new("You have read and searched a lot.", next).once_for(pulse.work.to_string());
    Ok(scene.may_edit().then_some(finding))
}
