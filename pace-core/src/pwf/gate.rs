//! The gate that holds a stop while any phase is left: in a gated plan, and under `pace loop`. A gated plan's count is
//! in planning-with-files' own files, so either tool can carry it on.

use serde::Serialize;

use super::{Mode, attestation, read};
use crate::Result;
use crate::active::Active;
use crate::guide::ready;
use crate::plan::{Phase, Status};
use crate::scene::Scene;
use crate::text::mark;
use crate::work::{Work, named};

pub(super) const BLOCKS: &str = ".stop_blocks";
pub(super) const LAST_LEDGER: &str = ".gate_last_ledger";

/// What the gate says to a stop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "decision", rename_all = "snake_case")]
pub enum Passage {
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
    /// As planning-with-files does.
    OneHold,
    /// As pace's rules do.
    ThreeHolds,
}

/// Whether the caller's stops in `work` are the gate's to answer.
pub(crate) fn applies(scene: &Scene, work: &Work) -> bool {
    scene.config.gated || Mode::of(scene, work) == Mode::Gated
}

/// The phase that the caller could work on. A plan that nobody has started is a draft, and waits.
fn phase_left<'w>(scene: &mut Scene, work: &'w Work) -> Option<&'w Phase> {
    let has = |wanted: fn(Status) -> bool| work.plan.phases.iter().any(|phase| wanted(phase.status));
    let phase = match scene.active() {
        Active::Phase(focus) => {
            work.plan.phase(&focus.phase().id).filter(|phase| phase.status == Status::InProgress)
        }
        Active::Idle(_) if has(Status::is_settled) && !has(|status| status == Status::Blocked) => {
            ready(scene, work).next()
        }
        Active::Taken(_) if scene.caller.agent.is_some() => ready(scene, work).next(),
        _ => None,
    };
    phase.filter(|phase| scene.policy().allows(work, phase))
}

/// Answers a stop, and counts it if it is held.
pub fn approach(scene: &mut Scene, patience: Patience) -> Result<Passage> {
    let Some(work) = scene.open_work().filter(|work| applies(scene, work)) else {
        return Ok(Passage::Open);
    };
    let Some(phase) = phase_left(scene, &work) else { return Ok(Passage::Open) };
    let (dir, cap) = (&work.place.dir, scene.config.gate_cap);
    let number = |name| read(scene, &dir.join(name)).parse::<usize>().unwrap_or(0);
    // Any other plan may lie in the project's root or in a vault, and gets no new files.
    let has_files = Mode::of(scene, &work) == Mode::Gated;
    let blocks = if has_files { number(BLOCKS) } else { scene.session.turn.holds.total as usize };
    if blocks >= cap {
        return Ok(Passage::Release { reason: format!("gate cap reached ({blocks}/{cap})") });
    }
    let summary = scene.world.run_summary(&work)?;
    let tree = if patience == Patience::OneHold { scene.world.fingerprint()? } else { String::new() };
    let progress = Some((work.place.id.clone(), mark(format!("{}{tree}", work.text.content))));
    let stalled = match (patience, &scene.board.gate) {
        (Patience::ThreeHolds, _) => scene.has_stalled(),
        (Patience::OneHold, Some(_)) => scene.board.gate == progress,
        // For a block that planning-with-files counted, its ledger count is all there is to go by.
        (Patience::OneHold, None) => summary.entries == number(LAST_LEDGER) && scene.session.turn.edits == 0,
    };
    if blocks > 0 && stalled {
        return Ok(Passage::Release { reason: "no progress since last gate block".into() });
    }
    scene.board.gate = progress;
    if has_files {
        scene.write(dir.join(BLOCKS), format!("{}\n", blocks + 1));
        scene.write(dir.join(LAST_LEDGER), format!("{}\n", summary.entries));
    }
    let (id, status, complete, total) = (&phase.id, phase.status, summary.complete, summary.total);
    let name = if attestation::is_withheld(scene, &work) { format!("phase {id}") } else { named(phase) };
    let step = match status {
        Status::InProgress => format!("Finish it and run `pace done {id}`"),
        _ if scene.caller.agent.is_some() => "Take a phase with `pace next --claim`".into(),
        _ => format!("Run `pace start {id}`"),
    };
    Ok(Passage::Block {
        reason: format!(
            "Gated plan incomplete: {name} is {status} ({complete}/{total} complete, gate block {}/{cap}). {step}, or run \
            `pace block \"question\"` if you need the user.",
            blocks + 1
        ),
    })
}

/// Ends a run of held stops: the cap is on blocks in a row, not on the plan's whole life.
pub fn reset(scene: &mut Scene) {
    let place = scene.board.gate.take().and_then(|(plan, _)| scene.plans().named(&plan).ok());
    let count = place.filter(|place| !place.archived).map(|place| place.dir.join(BLOCKS));
    if let Some(count) = count.filter(|count| scene.world.node(count).is_some()) {
        scene.write(count, "0\n");
    }
}
