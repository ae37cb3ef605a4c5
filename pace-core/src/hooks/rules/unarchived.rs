use super::{Rule, Violation};
use crate::base::frame::listed;
use crate::config::RuleId;
use crate::event::EventKind;
use crate::hooks::ProjectEvent;
use crate::txn::Txn;
use crate::{Result, layouts};

pub(crate) static RULE: Rule = Rule {
    summary: "a finished change is still above the archive line",
    page: "In a project with artifacts, everything above <!-- ARCHIVE --> counts as current work. \
        `pace close` moves each finished change below that line in every artifact, and leaves open changes \
        where they are. The reminder is given once for the same changes.",
    ..Rule::new(RuleId::Unarchived, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let ran_pace = event.main_agents_call().is_some() && !event.commands.is_empty();
    if !ran_pace && !matches!(event.sent.kind, EventKind::Prompt { .. }) {
        return Ok(None);
    }
    let Some(loaded) = txn.open_plan() else { return Ok(None) };
    let mut finished = layouts::of(&loaded.location).archivable(&loaded);
    // An index line by itself is often left behind on purpose.
    finished.retain(|id| loaded.plan.phase(id).is_some_and(|phase| !phase.tasks.is_empty()));
    Ok((!finished.is_empty()).then(|| {
        Violation::new(
            format!("Finished work is still above the archive line: {}.", listed(&finished)),
            "Run `pace close`.",
        )
        .once_for(finished.join(" "))
    }))
}
