//! The commands that change a project, each a decision on a [`Scene`].

mod approve;
mod claims;
mod finish;
mod fixes;
mod phases;
mod plan_files;
mod plans;
mod sweep;

use serde::Serialize;

pub use approve::{Asked, ask, grant, request};
pub use claims::{Queue, Queued, claim, queue, release};
pub use finish::{Check, Finish, done, due_before, record_evidence, standing_checks};
pub use fixes::{fix, upgrade};
pub use phases::{add_phase, add_task, block, skip, start};
pub use plans::{NewPlan, close, create, housekeeping, switch_to};
pub use sweep::{Swept, Tidying, sweep_board, sweep_plan};

pub(crate) use approve::grant_in;
use approve::grant_own;
pub(crate) use fixes::close_fix;
pub(crate) use phases::resume;
pub(crate) use plan_files::{PlanFiles, unused_id};
pub(crate) use plans::{create_from, point_at, record_closing};

use crate::format::Edit;
use crate::guide::next_step;
use crate::ledger::Entry;
use crate::plan::Status;
use crate::scene::Scene;
use crate::session::Seen;
use crate::text::{excerpt, one_line};
use crate::work::Work;
use crate::{Error, Result, journal};

/// What a command did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Receipt {
    /// The plan concerned; `None` for a fix.
    pub plan: Option<String>,
    /// The phase or task concerned.
    pub id: Option<String>,
    /// What happened.
    pub message: String,
    /// What to do next.
    pub next: String,
    /// The required doctrines that the agent has not had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doctrine: Option<String>,
}

impl Receipt {
    fn new(scene: &mut Scene, plan: Option<&str>, id: Option<&str>, message: impl Into<String>) -> Self {
        Self {
            plan: plan.map(Into::into),
            id: id.map(Into::into),
            message: message.into(),
            next: next_step(scene),
            doctrine: None,
        }
    }
}

/// `text` on one line. It must say something, and fit on a line.
pub(crate) fn worded(text: &str, what: &str) -> Result<String> {
    const MOST_CHARACTERS: usize = 2000;
    let line = one_line(text);
    match line.chars().count() {
        0 => Err(Error::usage(format!("the {what} is empty"), format!("Give a {what} in quotes."))),
        1..=MOST_CHARACTERS => Ok(line),
        length => Err(Error::usage(
            format!("the {what} has {length} characters"),
            format!("Keep it within {MOST_CHARACTERS}."),
        )),
    }
}

impl Scene<'_> {
    /// Makes `edit` in the plan, and asks for it to be saved. Gives the id of what it added, if anything.
    pub(crate) fn revise(&mut self, work: &mut Work, edit: Edit) -> Result<String> {
        work.format().revise(self, work, edit)
    }

    /// Gives a phase a new status in the plan, the ledger and the journal.
    fn move_phase(
        &mut self,
        work: &mut Work,
        id: &str,
        status: Status,
        note: Option<&str>,
        action: &str,
    ) -> Result<()> {
        self.revise(work, Edit::Phase { id, status, note })?;
        self.announce(work, work.phase(id)?, self.worktree_of(work));
        let ended = self.board.claim(&work.place.id, id).filter(|_| status != Status::InProgress);
        let files = ended.map(|claim| claim.spend.names()).unwrap_or_default();
        if let Some(seen) = self.session.seen.as_mut().filter(|seen| seen.plan == work.place.id) {
            let mark = Seen::mark(work.phase(id)?);
            if status == Status::Complete {
                seen.complete.insert(mark)
            } else {
                seen.complete.remove(&mark)
            };
        }
        let event = match status {
            Status::Complete => crate::ledger::PHASE_COMPLETE,
            Status::Blocked => "phase_blocked",
            Status::Skipped => "phase_skipped",
            Status::Pending => "phase_parked",
            _ => "phase_start",
        };
        self.chronicle(work, id, event, action, files)?;
        if status != Status::InProgress {
            self.board.release(&work.place.id, id);
        }
        Ok(())
    }

    /// Writes one event to the ledger, and to the journal under its phase.
    fn chronicle(
        &mut self,
        work: &mut Work,
        phase: &str,
        event: &str,
        action: &str,
        files: Vec<String>,
    ) -> Result<()> {
        // Whoever goes on with a plan no longer asks to give it up.
        self.board.abandon.take_if(|(plan, _)| *plan == work.place.id);
        self.journal(work, phase, action, &files)?;
        let summary = excerpt(action, crate::ledger::SUMMARY_LIMIT);
        let agent = self.ledger_agent(work, phase);
        self.record(
            work,
            Entry { agent, phase: phase.into(), event: event.into(), summary, files, proof: None },
        );
        Ok(())
    }

    pub(crate) fn journal(&mut self, work: &Work, phase: &str, action: &str, files: &[String]) -> Result<()> {
        self.journal_written(&work.place.id);
        // What is done to a phase before it starts is planning, and gives it no start time.
        let phase = work.plan.phase(phase).filter(|phase| phase.status != Status::Pending);
        let entry = journal::Entry { phase, action, files, at: self.now };
        work.format().journal(self, work, &entry)
    }

    /// [`conclude`](Self::conclude), for a step that leads to edits.
    fn embark(&mut self, work: Work, id: Option<&str>, message: String) -> Receipt {
        Receipt { doctrine: self.unread_for_receipt(), ..self.conclude(work, id, message) }
    }

    /// Keeps `work` as the caller's plan, and says what was done to it.
    fn conclude(&mut self, mut work: Work, id: Option<&str>, message: impl Into<String>) -> Receipt {
        work.format().show_proofs(self, &mut work);
        let work = self.adopt(work);
        Receipt::new(self, Some(&work.place.id), id, message)
    }
}
