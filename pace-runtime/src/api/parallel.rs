//! Claims, for agents that work side by side.

use std::time::{Duration, Instant};

use jiff::SignedDuration;
use pace_core::Result;
use pace_core::commands::roster::{self, Holding};
use pace_core::commands::{self, Queue};

use crate::Project;
use crate::sys::process::Watcher;

impl Project {
    /// What other worktrees have finished, and this checkout does not have yet.
    pub fn unmerged(&self) -> Result<Vec<pace_core::commands::roster::UnmergedWork>> {
        self.read(|txn| Ok(pace_core::commands::roster::unmerged(txn, &txn.io.linked_worktrees())))
    }

    /// The phases that are ready, and what the others wait for.
    pub fn next(&self) -> Result<Queue> {
        self.read(|txn| commands::queue(txn))
    }

    /// Starts the first phase that is ready, and holds it for this agent or session. The hold ends once its
    /// owner has been quiet for `lease`, by default 30 minutes.
    pub fn claim(&self, lease: Option<SignedDuration>) -> Result<Queue> {
        self.write(|txn| commands::claim(txn, lease))
    }

    /// Which agent is on which fix or phase, in all plans and worktrees.
    pub fn roster(&self) -> Result<Vec<Holding>> {
        self.read(|txn| Ok(roster::roster(txn)))
    }

    /// Lets go of this agent's or session's claims, and gives the ids of their phases.
    pub fn release(&self) -> Result<Vec<String>> {
        self.write(|txn| Ok(commands::release(txn)))
    }
}

/// Keeps the caller's claims alive while a check or an agent runs, and passes everything on to a watcher.
pub(super) struct Keeper<'a> {
    project: &'a Project,
    watcher: &'a mut dyn Watcher,
    renewed: Instant,
}

impl<'a> Keeper<'a> {
    pub fn new(project: &'a Project, watcher: &'a mut dyn Watcher) -> Self {
        Self { project, watcher, renewed: Instant::now() }
    }
}

impl Watcher for Keeper<'_> {
    fn started(&mut self, command: &str) {
        self.watcher.started(command);
    }

    fn output(&mut self, bytes: &[u8]) {
        self.watcher.output(bytes);
    }

    fn note(&mut self, text: &str) {
        self.watcher.note(text);
    }

    fn cancelled(&mut self) -> bool {
        const HEARTBEAT: Duration = Duration::from_secs(1);
        if self.project.caller.session.is_some() && self.renewed.elapsed() > HEARTBEAT {
            // Any write renews them. One that fails is tried again.
            let _ = self.project.write(|_| Ok(()));
            self.renewed = Instant::now();
        }
        self.watcher.cancelled()
    }
}
