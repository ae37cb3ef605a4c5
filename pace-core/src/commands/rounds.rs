//! `pace loop`: what each round is told, and when to stop.

use std::collections::HashSet;
use std::time::Duration;

use serde::Serialize;

use crate::Result;
use crate::base::text::{counted, escape_for_model, hash32};
use crate::commands::overview::Overview;
use crate::commands::{Queue, Queued};
use crate::plan::Verdict;
use crate::project::location::Role;
use crate::txn::Txn;
use crate::txn::queue::Readiness;

/// What a host's own loop sends at each tick.
pub const TICK: &str = include_str!("../../../templates/loop.md");
/// How a loop's prompts begin, so that they are not taken for a person's answer to a question.
pub(crate) const OPENING: &str = "pace loop:";

/// Why a loop ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    /// The plan's verdict is complete.
    Complete,
    /// The plan has nothing to judge.
    NoPhases,
    /// Round after round changed nothing.
    Stalled,
    /// All that is left waits for a person or a merge.
    NothingReady,
    /// It ran as many rounds as it may.
    RoundLimit,
    /// It ran as long as it may.
    TimeLimit,
    /// The agent ended with an error.
    AgentFailed,
    /// It was asked to stop.
    Interrupted,
}

impl Halt {
    /// What a person does next. `overview` gives how the project stands, where that matters.
    pub fn next_step(self, overview: impl FnOnce() -> Result<Overview>) -> Result<String> {
        Ok(match self {
            Self::Complete => "`pace report` describes the work, and `pace close` archives the plan.".into(),
            Self::NothingReady => "`pace next` shows what each phase waits for.".into(),
            Self::NoPhases => overview()?.next,
            Self::Stalled => "Read the agent's output above and `pace log`, then run the loop again.".into(),
            _ => "Run the loop again to carry on.".into(),
        })
    }
}

/// How much a loop has used, or may use.
#[derive(Debug, Clone, Copy)]
pub struct Used {
    /// Its rounds.
    pub rounds: u32,
    /// Its latest rounds in a row with no progress.
    pub idle_rounds: u32,
    /// Its time.
    pub time: Duration,
}

/// Why a loop that has `used` so much of its `most` is to end, if it is, and the same in words.
pub fn reason_to_halt(
    overview: &Overview,
    queue: &Queue,
    verdict: Verdict,
    (used, most): (Used, Used),
    is_cancelled: bool,
) -> Option<(Halt, String)> {
    let is_stuck = queue.ready.is_empty() && worth_waiting_for(queue).is_none();
    let needs_person = overview.plan.as_ref().is_some_and(|plan| plan.closed || !plan.awaiting.is_empty());
    Some(match verdict {
        Verdict::Complete => (Halt::Complete, "The plan is complete.".into()),
        Verdict::NoPhases => (Halt::NoPhases, "The plan has no phases.".into()),
        _ if is_cancelled => (Halt::Interrupted, "The loop was interrupted.".into()),
        _ if used.time >= most.time => (Halt::TimeLimit, "The time is up.".into()),
        _ if is_stuck && let Some(first) = queue.waiting.first() => {
            (Halt::NothingReady, format!("Nothing is ready (phase {}: {}).", first.id, first.detail))
        }
        _ if is_stuck && needs_person => (Halt::NothingReady, "What is left needs a person.".into()),
        _ if used.idle_rounds >= most.idle_rounds => {
            (Halt::Stalled, format!("Nothing changed in {}.", counted(used.idle_rounds as usize, "round")))
        }
        _ if used.rounds >= most.rounds => (Halt::RoundLimit, "The last round has run.".into()),
        _ => return None,
    })
}

/// The prompt of a round on `phase`, or on whatever else keeps the plan from being complete. It holds none of
/// the plan's words, since it may end up on a command line.
pub fn prompt(txn: &Txn, phase: Option<&str>) -> Result<String> {
    let file = txn.required_plan()?.location.file(Role::Plan);
    let file = escape_for_model(txn.project.shown(&file).as_str(), 400);
    let step = match phase {
        Some(id) => format!(
            "Phase {id} is yours, and is already started. Do its open tasks, then run `pace done {id}`, which runs \
            its check."
        ),
        None => {
            "No phase is left to start, but the plan is not complete. Run `pace check-complete` to see why, \
            and repair that: `pace start ID` reopens a phase, and `pace done ID` runs its check."
                .into()
        }
    };
    Ok(format!(
        "{OPENING} carry on with the plan in {file}. Read it, and run `pace recap` to see what earlier rounds \
        did. {step} Nobody is watching, and the next round will remember nothing of this one: write down what it \
        should know with `pace note \"text\"`, and if you need the user, run `pace block \"question\"` and stop.\n"
    ))
}

/// The phase to wait for when none is ready: one that another agent is doing in this very checkout.
pub fn worth_waiting_for(queue: &Queue) -> Option<&Queued> {
    queue.waiting.iter().find(|queued| matches!(queued.readiness, Readiness::Held { checkout: None, .. }))
}

/// A mark of how far the work has got: what is settled in the plan, and the content of the tree. Notes are no
/// progress, and nor is starting a phase.
pub fn progress(txn: &Txn) -> Result<u32> {
    let plan = &txn.required_plan()?.plan;
    let phases = plan.phases.iter().map(|phase| phase.status);
    let statuses = phases.chain(plan.all_tasks().map(|task| task.status));
    let put_down: Vec<_> = statuses.map(crate::txn::queue::is_put_down).collect();
    Ok(hash32(format!("{put_down:?} {}", txn.io.fingerprint()?)))
}

/// Counts the rounds in a row that led nowhere new. Going back to an earlier state is no progress.
#[derive(Debug, Default)]
pub struct Stall {
    seen: HashSet<u32>,
    rounds: u32,
}

impl Stall {
    /// Notes the state that a round began or ended in, and gives the count.
    pub fn after(&mut self, progress: u32) -> u32 {
        self.rounds = if self.seen.insert(progress) { 0 } else { self.rounds + 1 };
        self.rounds
    }
}
