use super::{Rule, Violation};
use crate::Result;
use crate::base::markdown::Outline;
use crate::base::text::{counted, quoted};
use crate::config::RuleId;
use crate::event::EventKind;
use crate::hooks::ProjectEvent;
use crate::records::findings;
use crate::shell::Subcommand;
use crate::txn::Txn;
use crate::txn::active::Active;

pub(crate) static RULE: Rule = Rule {
    summary: "a phase ends with findings still marked ⚠️",
    page: "In the findings file, ⚠️ marks a problem that is not solved, 🔒 a known limit and ✅ a problem that is \
        solved. When the agent runs `pace done` on a phase, or stops after marking one complete by hand, pace \
        counts the ⚠️ above the archive marker. `pace note --resolved WORDS` and `pace note --limit WORDS` \
        settle one.",
    ..Rule::new(RuleId::OpenFindings, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let Some(phase) = ending(txn, event) else { return Ok(None) };
    let Some(loaded) = txn.open_plan() else { return Ok(None) };
    // An unreadable findings file is named at session start, and is no reason to drop the other rules.
    let open = findings::open(&Outline::parse(&txn.findings_of(&loaded).unwrap_or_default().content));
    Ok(open.first().map(|first| {
        let cause = format!(
            "Phase {phase} is ending with {}, first {}.",
            counted(open.len(), "open finding"),
            quoted(first)
        );
        let next =
            "Settle each with `pace note --resolved WORDS` or `pace note --limit WORDS`, or tell the user.";
        Violation::new(cause, next).once_for(format!("{} {phase}", loaded.location.id))
    }))
}

/// The id of the phase that the main agent is ending.
fn ending(txn: &Txn, event: &ProjectEvent) -> Option<String> {
    if event.is_stop(txn) {
        let loaded = txn.open_plan()?;
        return Some(txn.marked_by_hand(&loaded).first()?.id.clone());
    }
    let coming = matches!(event.sent.kind, EventKind::BeforeTool { .. }) && event.sent.subagent.is_none();
    // A note earlier in the same command line may be settling them.
    let calls = event.commands.iter().take_while(|call| coming && call.command != Subcommand::Note);
    calls.filter(|call| call.command == Subcommand::Done).find_map(|call| {
        let loaded = txn.open_plan()?;
        let named =
            call.operands().find(|id| loaded.plan.phase(id).is_some() || loaded.plan.task(id).is_some());
        match (named, txn.active()) {
            (Some(id), _) => Some(loaded.plan.phase(id)?.id.clone()),
            (None, Active::Phase(focus)) => Some(focus.phase().id.clone()),
            (None, _) => None,
        }
    })
}
