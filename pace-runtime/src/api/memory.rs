//! Decisions, doctrines, notes and the recap.

use pace_core::Result;
use pace_core::briefing::doctrine::{self, Doctrine};
use pace_core::briefing::recap::{self, Recap};
use pace_core::briefing::vault::{self, Related};
use pace_core::commands::Receipt;
use pace_core::commands::decide::{self, Decided, NewDecision};
use pace_core::commands::notes::{self, Note};
use pace_core::project::root::Activation;

use crate::Project;

impl Project {
    /// Records a decision, linked to the active work.
    pub fn decide(&self, decision: &NewDecision) -> Result<Decided> {
        self.write(|txn| decide::decide(txn, decision))
    }

    /// Retires the decision `id`, so that it is never recalled again.
    pub fn retire(&self, id: &str, reason: &str) -> Result<Decided> {
        self.write(|txn| decide::retire(txn, id, reason))
    }

    /// Writes a note to its place in the plan's files.
    pub fn note(&self, note: &Note) -> Result<Receipt> {
        self.write(|txn| notes::note(txn, note))
    }

    /// Where the work stands, and how it got there.
    pub fn recap(&self) -> Result<Recap> {
        self.read(|txn| recap::recap(txn))
    }

    /// The doctrine `name`. If there is a session, it counts as having read it.
    pub fn doctrine(&self, name: &str) -> Result<Doctrine> {
        match self.caller.session.is_some() && self.site().activation == Activation::Enforced {
            true => self.write(|txn| doctrine::read(txn, name)),
            false => self.read(|txn| doctrine::read(txn, name)),
        }
    }

    /// Every doctrine, as it applies here.
    pub fn doctrines(&self) -> Result<Vec<Doctrine>> {
        self.read(|txn| Doctrine::all(txn))
    }

    /// The notes on this project in the user's vault.
    pub fn related_notes(&self) -> Result<Related> {
        self.read(|txn| Ok(vault::related(txn)))
    }
}
