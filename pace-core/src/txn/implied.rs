//! Work that opens with no command, because what went before leaves no doubt about it.

use camino::{Utf8Path, Utf8PathBuf};

use super::Txn;
use super::active::Active;
use super::guide::ready;
use crate::base::frame::listed;
use crate::base::pattern::covers;
use crate::base::text::excerpt;
use crate::config::{Level, RuleId};
use crate::kinds::FileKind;
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::root::Activation;
use crate::state::shared::Ended;

/// The work that an edit opens.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Implied {
    /// The phase with this id.
    Phase(String),
    /// A fix that goes back to the session's ended work.
    FollowUp,
    /// A fix, because the settings open one for any edit.
    Fix,
}

impl Txn<'_> {
    /// The work that changing `paths` opens, if none is in hand. With no paths, it is what any follow-up would open.
    pub(crate) fn implied_by(&self, paths: &[&Utf8Path]) -> Option<Implied> {
        let loaded = match self.active() {
            _ if self.project.activation != Activation::Enforced => return None,
            Active::Fix(_) | Active::Phase(_) | Active::Damaged(_) => return None,
            Active::Taken(focus) => Some(focus.loaded),
            Active::Idle(loaded) => Some(loaded),
            Active::Nothing => None,
        };
        if let Some(phase) = loaded.as_ref().and_then(|loaded| self.starts_itself(loaded)) {
            return Some(Implied::Phase(phase.id.clone()));
        }
        // A plan that is under way or awaits approval is the session's work, and no fix may stand in for it.
        let is_busy = loaded.is_some_and(|loaded| {
            let waits = || {
                self.policy().approval
                    && self.pending_request(&loaded).is_ok_and(|request| !request.items.is_empty())
            };
            self.session.plan.as_ref() == Some(&loaded.location.id) && (!loaded.plan.is_finished() || waits())
        });
        let goes_back = self.session.worked_on.as_ref().filter(|_| !is_busy).is_some_and(|files| {
            let classifier = self.classifier();
            let is_free = |path| matches!(classifier.quick_kind(path), FileKind::Test | FileKind::Prose);
            // A directory or a pattern, as in `grep -rl old src | xargs sed -i`, goes back to the files that it takes in.
            let takes_in = |path: &Utf8Path, file: &Utf8PathBuf| {
                file.starts_with(path) || path.as_str().contains('*') && covers(path.as_str(), file.as_str())
            };
            paths.iter().all(|path| files.iter().any(|file| takes_in(path, file)) || is_free(path))
        });
        match self.config.level(RuleId::NoActiveWork) {
            Level::Deny | Level::Warn if goes_back => Some(Implied::FollowUp),
            Level::Warn => Some(Implied::Fix),
            _ => None,
        }
    }

    /// The phase of `loaded` that the caller's next edit would start. None is passed over for a later one.
    pub(crate) fn starts_itself<'w>(&self, loaded: &'w LoadedPlan) -> Option<&'w Phase> {
        let is_due = self.session.turn.completed_phase
            || self.shared.approved_for.as_deref().is_some_and(|session| Some(session) == self.session_id());
        let is_blocked = || loaded.plan.phases.iter().any(|phase| phase.status == Status::Blocked);
        let phase = (is_due && !is_blocked()).then(|| ready(self, loaded).next())??;
        self.policy().allows(loaded, phase).then_some(phase)
    }

    /// From here on, a phase starts only when it is told to.
    pub(crate) fn forget_go_ahead(&mut self) {
        let session = self.session_id();
        self.session.turn.completed_phase = false;
        self.shared.approved_for.take_if(|approved| Some(approved.as_str()) == session);
    }

    /// Remembers a piece of work that has ended with `files` changed, for follow-ups and for later contexts.
    pub(crate) fn remember_ended(&mut self, plan: Option<&str>, what: &str, files: &[Utf8PathBuf]) {
        /// The state that holds these is read at every event.
        const MOST_ENDED: usize = 5;
        const MOST_FILES: usize = 60;
        if files.is_empty() {
            return;
        }
        let worked_on = self.session.worked_on.get_or_insert_default();
        if worked_on.len() + files.len() > MOST_FILES {
            worked_on.clear();
        }
        worked_on.extend(files.iter().take(MOST_FILES).cloned());
        let summary = excerpt(&format!("{}: {}", excerpt(what, 160), listed(files)), 300);
        let (checkout, branch) = (self.project.root.clone(), self.io.branch());
        let ended = &mut self.shared.ended;
        ended.push(Ended { summary, plan: plan.map(Into::into), checkout, branch });
        ended.drain(..ended.len().saturating_sub(MOST_ENDED));
    }
}
