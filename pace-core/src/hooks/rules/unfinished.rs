use super::rule::Hold;
use super::{Rule, Violation};
use crate::Result;
use crate::base::text::{counted, quoted};
use crate::config::{Level, RuleId};
use crate::hooks::ProjectEvent;
use crate::hooks::gate::{self, GateAnswer, Patience};
use crate::project::loaded_plan::named;
use crate::project::root::Activation;
use crate::txn::Txn;
use crate::txn::active::{Active, Focus};

pub(crate) static RULE: Rule = Rule {
    summary: "the agent stops, in a turn that did work, with a phase in progress",
    page: "The agent is asked to finish the phase with `pace done`, or to say what it needs with \
        `pace block \"question\"`; the first edit after your reply unblocks it. Under standard this holds \
        once a turn. Under strict it holds until three holds in a row bring no progress. Then pace lets \
        go and tells you that the work is unfinished.\n\n\
        In a gated plan (`pace new --mode gated`) and under `pace loop` the stop is held while any phase is \
        left, even where the rules are off, until gate_cap holds in a row or three that bring no progress. \
        With the rules off it lets go after one.\n\n\
        A stop is never held while the agent waits for approval or for a background task of this turn, on a blocked \
        phase, after an abort, or in a turn that only talked, which under `pace loop` none does.",
    ..Rule::new(RuleId::Unfinished, check)
};

/// Whether this turn's work was for the phase of `focus`, and not for a fix or beside another session's phase.
fn worked_on(txn: &Txn, focus: &Focus) -> bool {
    let (id, turn) = (&focus.phase().id, &txn.session.turn);
    let claim = txn.shared.claim(&focus.loaded.location.id, id);
    let anothers = claim.is_some_and(|claim| claim.excludes(txn.caller, txn.now));
    if anothers && txn.session.phase.as_ref() != Some(id) {
        return false;
    }
    turn.phase_work || txn.changed_this_turn().iter().any(|(page, _)| page.owner == focus.owner())
}

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let pace = txn.pace();
    if !event.may_be_held(txn) {
        return Ok(None);
    }
    let is_gated = txn.open_plan().is_some_and(|loaded| gate::applies(txn, &loaded));
    if is_gated && let Some(violation) = any_phase_left(txn)? {
        return Ok(Some(violation));
    }
    if txn.project.activation != Activation::Enforced {
        return Ok(None);
    }
    let ways_on = |phase: &crate::plan::Phase| {
        let done = crate::txn::guide::done_command(txn, phase);
        format!("Finish it and run `{done}`, or run `{pace} block \"question\"` if you need the user.")
    };
    if let Active::Phase(focus) = txn.active_in_plan()
        && focus.phase().status == crate::plan::Status::InProgress
        && txn.policy().allows(&focus.loaded, focus.phase())
        && !is_gated
        && worked_on(txn, &focus)
    {
        let phase = focus.phase();
        let tasks = match phase.open_tasks().next() {
            Some(first) => format!(
                ", with {} open, first {}",
                counted(phase.open_tasks().count(), "task"),
                quoted(&first.text)
            ),
            None => String::new(),
        };
        return Ok(Some(
            Violation::new(format!("Work on {} is still in progress{tasks}.", named(phase)), ways_on(phase))
                .holding(Hold::Once),
        ));
    }
    let Some(loaded) = txn.open_plan() else { return Ok(None) };
    Ok(txn.marked_by_hand(&loaded).into_iter().find_map(|phase| {
        let task = phase.open_tasks().next()?;
        let cause = format!(
            "The plan calls {} complete, but task {} {} is open.",
            named(phase),
            task.id,
            quoted(&task.text)
        );
        Some(
            Violation::new(cause, format!("Run `{pace} start {}`. {}", phase.id, ways_on(phase)))
                .holding(Hold::Once),
        )
    }))
}

/// What the gate of a gated plan or a loop says.
fn any_phase_left(txn: &Txn) -> Result<Option<Violation>> {
    let turn = &txn.session.turn;
    // Of a session that pace has never seen, it cannot tell. In a loop there is nobody to talk to.
    let only_talked = !txn.config.gated
        && txn.session.seen.is_some()
        && turn.edits == 0
        && !turn.phase_work
        && !turn.touched_plan;
    if only_talked || txn.config.level(RULE.id) != Level::Deny {
        return Ok(None);
    }
    Ok(match gate::answer(txn, Patience::of_hooks(txn))? {
        GateAnswer::Open => None,
        GateAnswer::Block { reason } => Some(Violation::new(reason, "").holding(Hold::Gated)),
        GateAnswer::Release { reason } => {
            Some(Violation::new(format!("The gate let go: {reason}."), "").holding(Hold::Spent))
        }
    })
}
