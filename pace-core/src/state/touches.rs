//! What agents' tools have done since pace last looked at the tree. The next look tells from this whose each
//! difference is.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::kinds::Exempt;
use crate::project::tree::{Before, GitMark};

/// The piece of work that a change belongs to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Owner {
    /// The fix with this id.
    Fix(u32),
    /// A phase.
    Phase {
        /// The id of its plan.
        plan: String,
        /// Its own id.
        id: String,
    },
    /// None: the session with this id made the change with no work open.
    Nobody(String),
}

impl Owner {
    /// The phase `id` of the plan `plan`.
    pub fn phase(plan: &str, id: &str) -> Self {
        Self::Phase { plan: plan.into(), id: id.into() }
    }
}

/// What one session's tools have done for one piece of work in one checkout.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Touches {
    /// The session.
    pub session: String,
    /// The work.
    pub owner: Owner,
    /// The linked worktree; `None` for the main checkout.
    pub worktree: Option<Utf8PathBuf>,
    /// The files that its calls named, each with how it stood before the first.
    pub files: BTreeMap<Utf8PathBuf, Before>,
    /// When it last named one.
    pub named_at: Timestamp,
    /// The commands whose writes could not be seen coming.
    pub spans: Vec<Span>,
}

/// The time during which a command ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The hash of its call.
    pub call: u32,
    /// When it began.
    pub from: Timestamp,
    /// When it ended, if it has.
    pub until: Option<Timestamp>,
    /// Which of its changes are not the agent's own edits.
    pub exempt: Exempt,
    /// How far git's logs went when it began.
    pub git: GitMark,
    /// When it is taken to have ended if pace never hears so, as after its host was killed.
    pub expires: Timestamp,
    /// Whether its agent waits for it to end.
    pub wait: Wait,
}

/// How an agent waits for one of its commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wait {
    /// The agent or subagent with this hash waits for the result.
    By(u32),
    /// It went on at this time without the result, so the command was most likely declined.
    GivenUp(Timestamp),
    /// The command runs in the background.
    Background,
}

impl Span {
    /// Whether the command may still be running at `time`.
    pub(crate) fn may_run_at(&self, time: Timestamp) -> bool {
        time <= self.until.unwrap_or(self.expires)
    }

    /// Whether a file with this time may have been written while the command ran.
    pub fn covers(&self, time: Timestamp) -> bool {
        // A file's time lags by up to a tick of the kernel's clock, or two seconds where only whole ones are kept.
        let lag = if time.subsec_nanosecond() == 0 {
            2000
        } else if cfg!(windows) {
            16
        } else {
            10
        };
        time.duration_since(self.from) >= SignedDuration::from_millis(-lag)
            && self.may_run_at(time)
            && !matches!((self.until, self.wait), (None, Wait::GivenUp(at)) if at < time)
    }
}

impl Touches {
    /// Whether they are those of `session` in `worktree`.
    pub(crate) fn is_of(&self, session: Option<&str>, worktree: Option<&Utf8Path>) -> bool {
        Some(self.session.as_str()) == session && self.worktree.as_deref() == worktree
    }

    /// Whether a look at the tree would learn nothing from them.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.spans.is_empty()
    }
}
