//! Claims, for agents that work side by side.

use jiff::SignedDuration;
use pace_core::Result;
use pace_core::ops::{self, Queue};
use pace_core::roster::{self, Holding};

use crate::Project;

impl Project {
    /// The phases that are ready, and what the others wait for.
    pub fn next(&self) -> Result<Queue> {
        self.read(ops::queue)
    }

    /// Starts the first phase that is ready, and holds it for this agent or session. The hold ends once its
    /// owner has been quiet for `lease`, by default 30 minutes.
    pub fn claim(&self, lease: Option<SignedDuration>) -> Result<Queue> {
        self.write(|scene| ops::claim(scene, lease))
    }

    /// Which agent is on which fix or phase, in all plans and worktrees.
    pub fn roster(&self) -> Result<Vec<Holding>> {
        self.read(|scene| Ok(roster::roster(scene)))
    }

    /// Lets go of this agent's or session's claims, and gives the ids of their phases.
    pub fn release(&self) -> Result<Vec<String>> {
        self.write(|scene| Ok(ops::release(scene)))
    }
}
