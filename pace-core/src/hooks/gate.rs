//! Whether a stop is held while any phase is left: in a gated plan, and under `pace loop`. A gated plan keeps its count
//! in files beside it, so that a stop hook outside pace can carry it on.

use serde::Serialize;

use crate::Result;
use crate::base::text::hash32;
use crate::layouts::controls::{BLOCKS, LAST_LEDGER, Mode, attestation, read};
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::{LoadedPlan, named};
use crate::project::root::Activation;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::guide::ready;

/// What the gate says to a stop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Passage"))]
#[serde(tag = "decision", rename_all = "snake_case")]
pub enum GateAnswer {
    /// The plan is not gated, or nothing is left that the agent could do.
    Open,
    /// The stop is held.
    Block {
        /// What is left, and how to go on.
        reason: String,
    },
    /// Work is left, but holding has reached its cap or brings no progress.
    Release {
        /// Which of the two.
        reason: String,
    },
}

/// How long the gate holds with no progress.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// For a project whose rules are off.
    OneHold,
    /// As every rule holds.
    ThreeHolds,
}

impl Patience {
    /// That of the hooks in this project.
    pub(crate) fn of_hooks(txn: &Txn) -> Self {
        if txn.config.gated || txn.project.activation == Activation::Enforced {
            Self::ThreeHolds
        } else {
            Self::OneHold
        }
    }
}

/// Whether the caller's stops in `loaded` are the gate's to answer.
pub(crate) fn applies(txn: &Txn, loaded: &LoadedPlan) -> bool {
    txn.config.gated || Mode::of(txn, loaded) == Mode::Gated
}

/// The phase that the caller could work on. A plan that nobody has started is a draft, and waits.
fn phase_left<'w>(txn: &Txn, loaded: &'w LoadedPlan) -> Option<&'w Phase> {
    let has = |wanted: fn(Status) -> bool| loaded.plan.phases.iter().any(|phase| wanted(phase.status));
    let phase = match txn.active() {
        Active::Phase(focus) => {
            loaded.plan.phase(&focus.phase().id).filter(|phase| phase.status == Status::InProgress)
        }
        Active::Idle(_) if has(Status::is_settled) && !has(|status| status == Status::Blocked) => {
            ready(txn, loaded).next()
        }
        Active::Taken(_) if txn.caller.agent.is_some() => ready(txn, loaded).next(),
        _ => None,
    };
    phase.filter(|phase| txn.policy().allows(loaded, phase))
}

/// Answers a stop for a hook outside pace, and counts it if it is held.
pub fn answer_and_count(txn: &mut Txn) -> Result<GateAnswer> {
    let answer = answer(txn, Patience::OneHold)?;
    if matches!(answer, GateAnswer::Block { .. }) {
        count_block(txn, Patience::OneHold)?;
    }
    Ok(answer)
}

/// Answers a stop.
pub fn answer(txn: &Txn, patience: Patience) -> Result<GateAnswer> {
    let pace = txn.pace();
    let Some(loaded) = txn.open_plan().filter(|loaded| applies(txn, loaded)) else {
        return Ok(GateAnswer::Open);
    };
    let Some(phase) = phase_left(txn, &loaded) else { return Ok(GateAnswer::Open) };
    let (dir, cap) = (&loaded.location.dir, txn.config.gate_cap);
    let number = |name| read(txn, &dir.join(name)).parse::<usize>().unwrap_or(0);
    // Any other plan may lie in the project's root or in a vault, and gets no new files.
    let has_files = Mode::of(txn, &loaded) == Mode::Gated;
    let blocks = if has_files { number(BLOCKS) } else { txn.session.turn.holds.total as usize };
    if blocks >= cap {
        return Ok(GateAnswer::Release { reason: format!("gate cap reached ({blocks}/{cap})") });
    }
    let summary = txn.io.run_summary(&loaded)?;

    let stalled = match (patience, &txn.shared.gate) {
        (Patience::ThreeHolds, _) => txn.has_stalled(),
        (Patience::OneHold, Some(_)) => txn.shared.gate == Some(progress(txn, &loaded, patience)?),
        // For a block that was counted outside pace, the ledger's count is all there is to go by.
        (Patience::OneHold, None) => summary.entries == number(LAST_LEDGER) && txn.session.turn.edits == 0,
    };
    if blocks > 0 && stalled {
        return Ok(GateAnswer::Release { reason: "no progress since last gate block".into() });
    }

    let (id, status, complete, total) = (&phase.id, phase.status, summary.complete, summary.total);
    let name = if attestation::is_withheld(txn, &loaded) { format!("phase {id}") } else { named(phase) };
    let step = match status {
        Status::InProgress => format!("Finish it and run `{pace} done {id}`"),
        _ if txn.caller.agent.is_some() => format!("Take a phase with `{pace} next --claim`"),
        _ => format!("Run `{pace} start {id}`"),
    };
    Ok(GateAnswer::Block {
        reason: format!(
            "Gated plan incomplete: {name} is {status} ({complete}/{total} complete, gate block {}/{cap}). {step}, or run \
            `{pace} block \"question\"` if you need the user.",
            blocks + 1
        ),
    })
}

/// The plan's id, and a mark that changes when the work moves on.
fn progress(txn: &Txn, loaded: &LoadedPlan, patience: Patience) -> Result<(String, u32)> {
    let tree = if patience == Patience::OneHold { txn.io.fingerprint()? } else { String::new() };
    Ok((loaded.location.id.clone(), hash32(format!("{}{tree}", loaded.text.content))))
}

/// Counts a stop that was held.
pub(super) fn count_block(txn: &mut Txn, patience: Patience) -> Result<()> {
    let loaded = txn.required_plan()?;
    txn.shared.gate = Some(progress(txn, &loaded, patience)?);
    if Mode::of(txn, &loaded) == Mode::Gated {
        let (dir, entries) = (&loaded.location.dir, txn.io.run_summary(&loaded)?.entries);
        let blocks = read(txn, &dir.join(BLOCKS)).parse::<usize>().unwrap_or(0);
        txn.write(dir.join(BLOCKS), format!("{}\n", blocks + 1));
        txn.write(dir.join(LAST_LEDGER), format!("{entries}\n"));
    }
    Ok(())
}

/// Ends a run of held stops: the cap is on blocks in a row, not on the plan's whole life.
pub fn reset(txn: &mut Txn) {
    let location = txn.shared.gate.take().and_then(|(plan, _)| txn.plans().named(&plan).ok());
    let count = location.filter(|location| !location.archived).map(|location| location.dir.join(BLOCKS));
    if let Some(count) = count.filter(|count| txn.io.node(count).is_some()) {
        txn.write(count, "0\n");
    }
}
