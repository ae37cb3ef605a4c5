//! Who acts.

use crate::Result;
use crate::base::text::required_line;
use crate::event::ApprovalChannel;

/// Who runs a command.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Actor {
    /// A person at their own terminal, whose commands carry their approval.
    Person,
    /// An agent, on a host with this way of asking its person.
    Agent(ApprovalChannel),
    /// A program with nobody at it.
    #[default]
    Script,
}

/// Who acts, and on which plan.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Caller {
    /// What sort of caller it is.
    pub actor: Actor,
    /// Its session, where that is known.
    pub session: Option<String>,
    /// The plan that it insists on.
    pub plan: Option<String>,
    /// The name that it works under, which owns its claims and its ledger.
    pub agent: Option<String>,
}

impl Caller {
    /// `name` as an agent's name. It is kept whole, so that `host:1` and `host1` never share a claim.
    pub fn name(name: &str) -> Result<String> {
        crate::records::ledger::agent_name(name)?;
        required_line(name, "name for the agent")
    }

    /// Whether it is an agent whose shell does not say which session it belongs to.
    pub fn is_anonymous_agent(&self) -> bool {
        self.session.is_none() && matches!(self.actor, Actor::Agent(_))
    }

    /// The session of an agent that has a name and no host.
    pub fn session_of(agent: &str) -> String {
        format!("agent-{agent}")
    }
}
