//! The commands that change a project, each a decision on a [`Txn`].

mod approve;
pub mod branch;
mod claims;
pub mod decide;
mod finish;
mod fixes;
pub mod import;
pub mod manifest;
pub mod notes;
pub mod overview;
mod phases;
mod plans;
pub mod report;
pub mod roster;
pub mod rounds;
pub mod skills;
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
pub(crate) use plans::{create_from, point_at, record_closing};

use crate::base::text::{excerpt, one_line};
use crate::layouts::Edit;
use crate::plan::Status;
use crate::project::loaded_plan::LoadedPlan;
use crate::records::journal;
use crate::records::ledger::Entry;
use crate::state::session::Seen;
use crate::txn::Txn;
use crate::txn::guide::next_step;
use crate::{Error, Result};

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
    fn new(txn: &mut Txn, plan: Option<&str>, id: Option<&str>, message: impl Into<String>) -> Self {
        Self {
            plan: plan.map(Into::into),
            id: id.map(Into::into),
            message: message.into(),
            next: next_step(txn),
            doctrine: None,
        }
    }
}

/// `text` on one line. It must say something, and fit on a line.
pub(crate) fn required_line(text: &str, what: &str) -> Result<String> {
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

impl Txn<'_> {
    /// Makes `edit` in the plan, and asks for it to be saved. Gives the id of what it added, if anything.
    pub(crate) fn revise(&mut self, loaded: &mut LoadedPlan, edit: Edit) -> Result<String> {
        loaded.format().revise(self, loaded, edit)
    }

    /// Gives a phase a new status in the plan, the ledger and the journal.
    fn move_phase(
        &mut self,
        loaded: &mut LoadedPlan,
        id: &str,
        status: Status,
        note: Option<&str>,
        action: &str,
    ) -> Result<()> {
        self.revise(loaded, Edit::Phase { id, status, note })?;
        self.announce(loaded, loaded.phase(id)?, self.worktree_of(loaded));
        let ended = self.shared.claim(&loaded.location.id, id).filter(|_| status != Status::InProgress);
        let files = ended.map(|claim| claim.spend.names()).unwrap_or_default();
        if let Some(seen) = self.session.seen.as_mut().filter(|seen| seen.plan == loaded.location.id) {
            let mark = Seen::mark(loaded.phase(id)?);
            if status == Status::Complete {
                seen.complete.insert(mark)
            } else {
                seen.complete.remove(&mark)
            };
        }
        let event = match status {
            Status::Complete => crate::records::ledger::PHASE_COMPLETE,
            Status::Blocked => "phase_blocked",
            Status::Skipped => "phase_skipped",
            Status::Pending => "phase_parked",
            _ => "phase_start",
        };
        self.record_event(loaded, id, event, action, files)?;
        if status != Status::InProgress {
            self.shared.release(&loaded.location.id, id);
        }
        Ok(())
    }

    /// Writes one event to the ledger, and to the journal under its phase.
    fn record_event(
        &mut self,
        loaded: &mut LoadedPlan,
        phase: &str,
        event: &str,
        action: &str,
        files: Vec<String>,
    ) -> Result<()> {
        // Whoever goes on with a plan no longer asks to give it up.
        self.shared.abandon.take_if(|(plan, _)| *plan == loaded.location.id);
        self.journal(loaded, phase, action, &files)?;
        let summary = excerpt(action, crate::records::ledger::SUMMARY_LIMIT);
        let agent = self.ledger_agent(loaded, phase);
        self.record(
            loaded,
            Entry { agent, phase: phase.into(), event: event.into(), summary, files, proof: None },
        );
        Ok(())
    }

    pub(crate) fn journal(
        &mut self,
        loaded: &LoadedPlan,
        phase: &str,
        action: &str,
        files: &[String],
    ) -> Result<()> {
        self.journal_written(&loaded.location.id);
        // What is done to a phase before it starts is planning, and gives it no start time.
        let phase = loaded.plan.phase(phase).filter(|phase| phase.status != Status::Pending);
        let entry = journal::Entry { phase, action, files, at: self.now };
        loaded.format().journal(self, loaded, &entry)
    }

    /// [`receipt`](Self::receipt), for a step that leads to edits.
    fn receipt_with_doctrine(&mut self, loaded: LoadedPlan, id: Option<&str>, message: String) -> Receipt {
        Receipt { doctrine: self.unread_for_receipt(), ..self.receipt(loaded, id, message) }
    }

    /// Keeps `loaded` as the caller's plan, and says what was done to it.
    fn receipt(&mut self, mut loaded: LoadedPlan, id: Option<&str>, message: impl Into<String>) -> Receipt {
        loaded.format().show_proofs(self, &mut loaded);
        let loaded = self.adopt(loaded);
        Receipt::new(self, Some(&loaded.location.id), id, message)
    }
}
