//! Which piece of work a session's edits belong to.

use std::rc::Rc;

use crate::Error;
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::LoadedPlan;
use crate::state::shared::Question;
use crate::state::touches::Owner;
use crate::txn::Txn;

/// What a session is working on, or why it is working on nothing.
#[derive(Debug, Clone)]
pub(crate) enum Active {
    /// The fix at this place on the board.
    Fix(usize),
    /// A phase in progress, or one whose blocking question has been answered.
    Phase(Focus),
    /// A phase is in progress, but another live session holds it.
    Taken(Focus),
    /// There is a plan, and nothing in it is in progress.
    Idle(Rc<LoadedPlan>),
    /// The plan cannot be read or trusted.
    Damaged(Error),
    /// There is no open plan.
    Nothing,
}

/// One phase of a loaded plan.
#[derive(Debug, Clone)]
pub(crate) struct Focus {
    /// The plan.
    pub loaded: Rc<LoadedPlan>,
    index: usize,
}

impl Focus {
    /// The phase, as the owner of a change.
    pub fn owner(&self) -> Owner {
        Owner::phase(&self.loaded.location.id, &self.phase().id)
    }

    /// The phase.
    pub fn phase(&self) -> &Phase {
        &self.loaded.plan.phases[self.index]
    }
}

impl Txn<'_> {
    /// What the caller is working on. A fix comes first, being the later and more particular choice.
    pub(crate) fn active(&self) -> Active {
        if let Some(index) = self.own_fix() {
            return Active::Fix(index);
        }
        match (self.active_in_plan(), self.stray_fix()) {
            // The fix may be this agent's own, and then its `pace done` must not complete the phase.
            (_, Some(index)) if self.caller.is_anonymous_agent() => Active::Fix(index),
            (Active::Phase(focus), _) => Active::Phase(focus),
            (_, Some(index)) => Active::Fix(index),
            (other, None) => other,
        }
    }

    /// Whether there is work that an edit may belong to.
    pub(crate) fn may_edit(&self) -> bool {
        match self.active() {
            Active::Fix(_) => true,
            Active::Phase(focus) => self.policy().allows(&focus.loaded, focus.phase()),
            _ => false,
        }
    }

    /// The finished plan that the session is bound to, whose checks its edits have to keep passing.
    pub(crate) fn own_finished_plan(&self) -> Option<Rc<LoadedPlan>> {
        self.open_plan().filter(|loaded| {
            self.session.plan.as_ref() == Some(&loaded.location.id) && loaded.plan.is_finished()
        })
    }

    /// The caller's own fix, or one opened from a shell that knew no session.
    pub(crate) fn own_fix(&self) -> Option<usize> {
        let fixes = || self.shared.fixes.iter();
        let held =
            fixes().rposition(|fix| fix.lease.holder.is_some() && fix.lease.is_with(self.session_id()));
        held.or_else(|| fixes().rposition(|fix| fix.lease.holder.is_none() && fix.lease.is_live(self.now)))
    }

    /// Another session's fix, for a caller whose host has lost the thread that leads to it.
    pub(crate) fn stray_fix(&self) -> Option<usize> {
        self.shared.fixes.iter().rposition(|fix| !self.session.fresh && fix.lease.is_live(self.now))
    }

    /// What the caller is working on, leaving fixes aside.
    pub(crate) fn active_in_plan(&self) -> Active {
        let loaded = match self.chosen() {
            Ok(Some((loaded, _))) if !loaded.is_closed() => loaded,
            Ok(_) => return Active::Nothing,
            Err(error) => return Active::Damaged(error),
        };
        if let Some(error) = self.damage(&loaded) {
            return Active::Damaged(error);
        }
        let claim = |phase: &Phase| self.shared.claim(&loaded.location.id, &phase.id);
        let is_open = |phase: &Phase| match phase.status {
            Status::InProgress => true,
            Status::Blocked => claim(phase).is_some_and(|claim| claim.question == Some(Question::Answered)),
            _ => false,
        };
        let bound = self.session.plan.as_ref() == Some(&loaded.location.id);
        let is_named = self.caller.agent.is_some();
        let distance = |phase: &Phase| match claim(phase) {
            // A phase that a named agent has taken over is no longer that of whoever had it last.
            Some(claim) if (is_named || claim.agent.is_some()) && claim.excludes(self.caller, self.now) => {
                Distance::Others
            }
            _ if bound && self.session.phase.as_ref() == Some(&phase.id) => Distance::Last,
            Some(claim) if claim.is_with(self.caller) => Distance::Own,
            Some(claim) if claim.excludes(self.caller, self.now) => Distance::Others,
            _ => Distance::Free,
        };
        let open = loaded.plan.phases.iter().enumerate().filter(|(_, phase)| is_open(phase));
        match open.map(|(index, phase)| (distance(phase), index)).min() {
            Some((Distance::Others, index)) if self.session.fresh || is_named => {
                Active::Taken(Focus { loaded, index })
            }
            Some((_, index)) => Active::Phase(Focus { loaded, index }),
            None => Active::Idle(loaded),
        }
    }
}

/// How near an open phase is to a session, nearest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Last,
    Own,
    Free,
    Others,
}
