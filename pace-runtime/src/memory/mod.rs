//! Decisions, doctrines, notes and the recap.

mod shelf;

use pace_core::Result;
use pace_core::decision::{self, Decided, NewDecision};
use pace_core::doctrine::{self, Doctrine};
use pace_core::notes::{self, Note};
use pace_core::ops::Receipt;
use pace_core::recall::Answer;
use pace_core::recap::{self, Recap};
use pace_core::site::Activation;
use pace_core::vault::{self, Related};

pub(crate) use shelf::look_up;

use crate::Project;

impl Project {
    /// Records a decision, linked to the active work.
    pub fn decide(&self, decision: &NewDecision) -> Result<Decided> {
        self.write(|scene| decision::decide(scene, decision))
    }

    /// Retires the decision `id`, so that it is never recalled again.
    pub fn retire(&self, id: &str, reason: &str) -> Result<Decided> {
        self.write(|scene| decision::retire(scene, id, reason))
    }

    /// The decisions that match `words` or concern them as a path; the newest for no words. Gives the best ten,
    /// or the best `limit`.
    pub fn why(&self, words: &str, limit: Option<usize>) -> Result<Answer> {
        self.read(|scene| decision::why(scene, words, limit.unwrap_or(10)))
    }

    /// Writes a note to its place in the plan's files.
    pub fn note(&self, note: &Note) -> Result<Receipt> {
        self.write(|scene| notes::note(scene, note))
    }

    /// Where the work stands, and how it got there.
    pub fn recap(&self) -> Result<Recap> {
        self.read(recap::recap)
    }

    /// The doctrine `name`. If there is a session, it counts as having read it.
    pub fn doctrine(&self, name: &str) -> Result<Doctrine> {
        match self.caller.session.is_some() && self.site().activation == Activation::Enforced {
            true => self.write(|scene| doctrine::read(scene, name)),
            false => self.read(|scene| doctrine::read(scene, name)),
        }
    }

    /// Every doctrine, as it applies here.
    pub fn doctrines(&self) -> Result<Vec<Doctrine>> {
        self.read(|scene| Doctrine::all(scene))
    }

    /// The notes on this project in the user's vault.
    pub fn related_notes(&self) -> Result<Related> {
        self.read(|scene| Ok(vault::related(scene)))
    }
}
