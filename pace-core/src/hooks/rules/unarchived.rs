use super::{Rule, Violation, listed};
use crate::Result;
use crate::config::Level;
use crate::event::EventKind;
use crate::hooks::ProjectEvent;
use crate::txn::Txn;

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

fn check(txn: &mut Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let ran_pace = event.main_agents_call().is_some() && !event.commands.is_empty();
    if !ran_pace && !matches!(event.sent.kind, EventKind::Prompt { .. }) {
        return Ok(None);
    }
    let Some(loaded) = txn.open_plan() else { return Ok(None) };
    let mut finished = loaded.format().archivable(&loaded);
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
