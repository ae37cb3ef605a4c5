use super::{Finding, Rule};
use crate::Result;
use crate::config::Level;
use crate::engine::Incident;
use crate::event::{EventKind, Tool, ToolResult};
use crate::notes::errors::advice;
use crate::scene::Scene;
use crate::text::quoted;

pub(crate) static RULE: Rule = Rule {
    name: "repeated-failure",
    summary: "one command fails again and again",
    page: "The second time in a row that the same command fails, the agent is told to change its approach, and \
        the third time to ask you. Each is said once in a phase or fix. A success clears the count, and an \
        interrupted command does not add to it.",
    standard: Level::Warn,
    strict: Level::Warn,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    let failed = matches!(
        incident.event.kind,
        EventKind::AfterTool { tool: Tool::Shell { .. }, result: ToolResult::Failed, .. }
    );
    let latest = scene.session.pulse.failing.last().filter(|_| failed && incident.event.subagent.is_none());
    let Some(failure) = latest.filter(|failure| matches!(failure.times, 2 | 3)).cloned() else {
        return Ok(None);
    };
    let work = scene.session.pulse.work.to_string();
    if !scene.may_edit() || !scene.is_news(&format!("failure {}", failure.times), &work) {
        return Ok(None);
    }
    let cause =
        format!("The command {} has failed {} times in a row.", quoted(&failure.label), failure.times);
    Ok(Some(Finding::new(cause, advice(failure.times)).once_for(format!("{work} {}", failure.times))))
}
