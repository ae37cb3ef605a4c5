use super::{Finding, Rule};
use crate::Result;
use crate::active::Active;
use crate::config::Level;
use crate::engine::Incident;
use crate::event::EventKind;
use crate::markdown::Outline;
use crate::notes::findings;
use crate::scene::Scene;
use crate::text::{counted, quoted};

pub(crate) static RULE: Rule = Rule {
    name: "open-findings",
    summary: "a phase ends with findings still marked ⚠️",
    page: "In the findings file, ⚠️ marks a problem that is not solved, 🔒 a known limit and ✅ a problem that is \
        solved. When the agent runs `pace done` on a phase, or stops after marking one complete by hand, pace \
        counts the ⚠️ above the archive marker. `pace note --resolved WORDS` and `pace note --limit WORDS` \
        settle one.",
    standard: Level::Warn,
    strict: Level::Warn,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    let Some(phase) = ending(scene, incident) else { return Ok(None) };
    let Some(work) = scene.open_work() else { return Ok(None) };
    // An unreadable findings file is named at session start, and is no reason to drop the other rules.
    let open = findings::open(&Outline::parse(&scene.findings_of(&work).unwrap_or_default().content));
    Ok(open.first().map(|first| {
        let cause = format!(
            "Phase {phase} is ending with {}, first {}.",
            counted(open.len(), "open finding"),
            quoted(first)
        );
        let next =
            "Settle each with `pace note --resolved WORDS` or `pace note --limit WORDS`, or tell the user.";
        Finding::new(cause, next).once_for(format!("{} {phase}", work.place.id))
    }))
}

/// The id of the phase that the main agent is ending.
fn ending(scene: &mut Scene, incident: &Incident) -> Option<String> {
    if incident.is_stop(scene) {
        let work = scene.open_work()?;
        return Some(scene.marked_by_hand(&work).first()?.id.clone());
    }
    let coming =
        matches!(incident.event.kind, EventKind::BeforeTool { .. }) && incident.event.subagent.is_none();
    // A note earlier in the same command line may be settling them.
    let calls = incident.commands.iter().take_while(|call| coming && call.command != "note");
    calls.filter(|call| call.command == "done").find_map(|call| {
        let work = scene.open_work()?;
        let named = call.operands().find(|id| work.plan.phase(id).is_some() || work.plan.task(id).is_some());
        match (named, scene.active()) {
            (Some(id), _) => Some(work.plan.phase(id)?.id.clone()),
            (None, Active::Phase(focus)) => Some(focus.phase().id.clone()),
            (None, _) => None,
        }
    })
}
