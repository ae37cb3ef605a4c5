//! How far the work has got since the session last looked.

use super::Txn;
use crate::base::text::hash32;
use crate::layouts;
use crate::layouts::controls::attestation;
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::LoadedPlan;
use crate::state::session::Seen;

/// Holds in a row with no progress, after which pace lets go.
const MOST_STALLED: u32 = 3;

impl Txn<'_> {
    /// Remembers how far the plan has got, to notice later what was lost or claimed.
    pub(crate) fn note_progress(&mut self) {
        match self.open_plan() {
            Some(loaded) if !loaded.plan.damage.is_empty() => {}
            Some(loaded) => self.session.seen = Some(Seen::of(&loaded, self.io.git_stamp())),
            // Another checkout may still have an earlier copy of a plan that was closed here.
            None => self.session.seen = self.session.seen.take().map(|_| Seen::default()),
        }
    }

    /// Whether each of the project's checks has passed since the turn last changed anything.
    pub(crate) fn has_passed_all(&self) -> bool {
        self.config.all_checks().all(|check| self.session.turn.passed.contains(&self.mark_here(check)))
    }

    fn progress_mark(&self) -> u32 {
        let plan = self.open_plan().map(|loaded| hash32(&loaded.text.content));
        hash32(format!("{plan:?} {}", self.session.turn.edits))
    }

    /// Whether so many holds in a row have brought no progress that pace lets go.
    pub(crate) fn has_stalled(&self) -> bool {
        let holds = &self.session.turn.holds;
        holds.stalled >= MOST_STALLED && holds.progress == self.progress_mark()
    }

    /// Counts one more held stop.
    pub(crate) fn count_hold(&mut self) {
        let progress = self.progress_mark();
        let holds = &mut self.session.turn.holds;
        holds.stalled = if holds.progress == progress { holds.stalled + 1 } else { 1 };
        (holds.total, holds.progress, holds.echo_due) = (holds.total + 1, progress, true);
    }

    /// Records what can be believed only until an agent has had the chance to edit the plan.
    pub(crate) fn take_over(&mut self) {
        let Ok(chosen) = self.chosen() else { return };
        let emptied = || layouts::load(self.io, self.plans().standing()?).ok().map(Into::into);
        let Some(loaded) = chosen.map(|(loaded, _)| loaded).or_else(emptied) else { return };
        attestation::secure(self, &loaded);
        self.record_inherited(&loaded);
    }

    /// The phases that became complete in this turn by the agent's own hand, not by `pace done` or git.
    pub(crate) fn marked_by_hand<'w>(&self, loaded: &'w LoadedPlan) -> Vec<&'w Phase> {
        let turn = &self.session.turn;
        let seen = self.session.seen.as_ref().filter(|seen| seen.plan == loaded.location.id);
        if !turn.touched_plan || turn.moved_git || seen.is_none() && self.session.seen.is_some() {
            return Vec::new();
        }
        let is_new = |phase: &&Phase| seen.is_none_or(|seen| !seen.complete.contains(&Seen::mark(phase)));
        loaded.plan.phases.iter().filter(|phase| phase.status == Status::Complete).filter(is_new).collect()
    }
}
