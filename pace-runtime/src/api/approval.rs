//! Asking for approval, and giving it.

use pace_core::commands::{self, Asked, Receipt};
use pace_core::project::caller::Actor;
use pace_core::records::proof::Channel;
use pace_core::verdict::approval::Request;
use pace_core::{Error, Result};

use crate::Project;
use crate::project::caller_from_env;
use crate::store::local;

impl Project {
    /// What waits for a person's approval.
    pub fn pending_approval(&self) -> Result<Request> {
        self.read(|txn| txn.request_to_approve(None))
    }

    /// Asks for approval, as an agent does. This records none.
    pub fn request_approval(&self) -> Result<Asked> {
        self.write(commands::ask)
    }

    /// Records that a person, having seen `request`, agreed to it. Only code that has asked them may call this.
    pub fn approve(&self, request: &Request) -> Result<Receipt> {
        self.require_no_agent("approve")?;
        let by = if self.caller.actor == Actor::Person { Channel::Terminal } else { Channel::Harness };
        self.write(|txn| commands::grant(txn, request, by))
    }

    /// Records a person's no to what waits for approval. The agent is given `comment`, which may be empty.
    pub fn reject(&self, comment: &str) -> Result<Receipt> {
        self.require_no_agent("reject a plan")?;
        self.write(|txn| commands::reject(txn, comment))
    }

    /// Has the hooks let everything pass in this checkout for `time`, or for an hour.
    pub fn pause(&self, time: Option<jiff::SignedDuration>) -> Result<Receipt> {
        self.require_no_agent("pause pace")?;
        self.write(|txn| commands::pause::pause(txn, time))
    }

    /// When the pause ends, if there is one in this checkout.
    pub fn paused_until(&self) -> Result<Option<jiff::Timestamp>> {
        self.read(|txn| Ok(txn.pause().map(|pause| pause.until)))
    }

    /// Ends a pause.
    pub fn resume(&self) -> Result<Receipt> {
        self.require_no_agent("end a pause")?;
        self.write(commands::pause::resume)
    }

    /// Refuses in the shell of an agent that this project's hooks are watching.
    pub(crate) fn require_no_agent(&self, act: &str) -> Result<()> {
        let shell = caller_from_env();
        let watched = shell.session.is_none_or(|id| local::knows_session(&local::dir(&self.site()), &id));
        if matches!(shell.actor, Actor::Agent(_)) && watched {
            let cause = format!("only a person can {act}, and this is an agent's shell");
            return Err(Error::refused(cause, "Ask the user to do it in their own terminal."));
        }
        Ok(())
    }
}
