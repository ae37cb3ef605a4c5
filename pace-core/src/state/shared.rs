//! What the sessions in one repository share: open fixes, who holds which phase, and what waits for a person.

use camino::{Utf8Path, Utf8PathBuf};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use super::changed_tests::ChangedTests;
use super::touches::{Span, Touches};
use crate::kinds::Exempt;
use crate::plan::Status;
use crate::project::caller::Caller;
use crate::state::activity::Unjournaled;
use crate::state::session::EditTally;

/// How long work stays with a session that shows no activity.
pub(crate) const LEASE: SignedDuration = SignedDuration::from_mins(30);

/// The shared local state.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SharedState {
    /// The open fixes, oldest first.
    pub fixes: Vec<Fix>,
    /// The phases that have been started.
    pub claims: Vec<Claim>,
    /// What linked worktrees have done that the main checkout's plans do not show yet.
    pub unmerged: Vec<Unmerged>,
    /// The calls that are running pace in a shell that knows no session: the mark of each, and whose it is.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub running: Vec<(u32, Lease)>,
    /// What agents' tools have done since the last look at each checkout.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub touches: Vec<Touches>,
    /// An approval that has been asked for.
    pub pending: Option<Pending>,
    /// A change to the tests that waits for a person's yes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed_tests: Option<Box<ChangedTests>>,
    /// The session whose request was approved last, until it starts a phase or ends its turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_for: Option<String>,
    /// A person's no, until the plan is put to them again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejection: Option<Rejection>,
    /// The latest fixes and phases to have ended, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ended: Vec<Ended>,
    /// The checkouts in which a person has paused pace.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pauses: Vec<Pause>,
    /// The id of a plan that an agent wants to give up, and its reason.
    pub abandon: Option<(String, String)>,
    /// The plan of a session that was just cleared, for the session that follows it.
    pub plan_after_clear: Option<String>,
    /// The gated plan whose stop was last held, and the mark of its progress then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<(String, u32)>,
}

/// Who has a piece of work, and since when they have been quiet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Lease {
    /// The session; `None` until one takes it up.
    pub holder: Option<String>,
    /// The holder's last activity.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Time"))]
    pub renewed: Timestamp,
    /// How long it outlasts that, if not half an hour.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub term: Option<SignedDuration>,
}

impl Lease {
    /// A lease of the usual length.
    pub fn new(holder: Option<&str>, renewed: Timestamp) -> Self {
        Self { holder: holder.map(Into::into), renewed, term: None }
    }

    /// Whether `session` holds it.
    pub(crate) fn is_with(&self, session: Option<&str>) -> bool {
        self.holder.as_deref() == session
    }

    /// Whether it has been renewed lately. A clock set back ends it too, or it could last for years.
    pub fn is_live(&self, now: Timestamp) -> bool {
        now.duration_since(self.renewed).abs() < self.term.unwrap_or(LEASE)
    }

    /// Whether a live session other than `session` holds it.
    pub fn excludes(&self, session: Option<&str>, now: Timestamp) -> bool {
        self.holder.is_some() && !self.is_with(session) && self.is_live(now)
    }
}

/// Small work, with no plan files and a budget.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fix {
    /// Tells it from other fixes, whatever its title.
    #[serde(default)]
    pub id: u32,
    /// What it is for.
    pub title: String,
    /// Whose it is.
    pub lease: Lease,
    /// What it has changed.
    pub spend: EditTally,
    /// Its tracked record, as that was last written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record: Option<crate::records::fixes::FixRecord>,
}

/// A started phase.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// The plan's id.
    pub plan: String,
    /// The phase's id.
    pub phase: String,
    /// Whose it is.
    pub lease: Lease,
    /// What has been changed for it.
    pub spend: EditTally,
    /// What has happened since the journal was last written.
    #[serde(default)]
    pub unjournaled: Unjournaled,
    /// Pace saw it start, and so knows what it has changed since.
    #[serde(default)]
    pub has_baseline: bool,
    /// Where the agent blocked it with a question, how that stands.
    pub question: Option<Question>,
    /// The name that it was claimed under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The linked worktree whose copy of the plan has it started; `None` for the main checkout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worktree: Option<Utf8PathBuf>,
}

impl Claim {
    /// The name of the agent that it was last with, or else its session.
    pub fn holder(&self) -> Option<&str> {
        self.agent.as_deref().or(self.lease.holder.as_deref())
    }

    /// Whether it is the caller's. Subagents share a session, so a name counts before that.
    pub(crate) fn is_with(&self, caller: &Caller) -> bool {
        match &caller.agent {
            Some(_) => self.agent == caller.agent,
            None => caller.session.is_some() && self.lease.holder == caller.session,
        }
    }

    /// Whether a live agent other than the caller holds it.
    pub fn excludes(&self, caller: &Caller, now: Timestamp) -> bool {
        self.lease.holder.is_some() && !self.is_with(caller) && self.lease.is_live(now)
    }
}

/// A phase that a linked worktree has completed, skipped or blocked in its own copy of a plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unmerged {
    /// The plan's id.
    pub plan: String,
    /// The hash that names the phase, whatever its number.
    pub subject: String,
    /// Its status there.
    pub status: Status,
    /// The worktree.
    pub worktree: Utf8PathBuf,
}

/// A question that blocks a phase.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// The person has not written since.
    Asked,
    /// They have, so the next edit unblocks the phase.
    Answered,
}

/// A request for approval that a reply can answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pending {
    /// The plan's id.
    pub plan: String,
    /// The seal of what was shown.
    pub seal: String,
    /// The session that asked, where its shell could tell.
    pub session: Option<String>,
    /// The person has since said something else, so a bare "yes" may be about that.
    pub overtaken: bool,
}

/// A fix or phase that has ended, for the contexts that come after it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ended {
    /// What it was, how it ended and what it changed.
    pub summary: String,
    /// The id of its plan.
    pub plan: Option<String>,
    /// The project's root in the checkout where it was done.
    pub checkout: Utf8PathBuf,
    /// The branch that was checked out.
    pub branch: Option<String>,
}

/// A person's no to a request for approval.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rejection {
    /// The plan's id; empty if the no was to changed tests or settings.
    pub plan: String,
    /// What they want changed; it may be empty.
    pub comment: String,
}

/// A time during which pace's hooks let everything pass in one checkout.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    /// The project's root there.
    pub checkout: Utf8PathBuf,
    /// When it began.
    pub from: Timestamp,
    /// When it ends.
    pub until: Timestamp,
}

impl Pending {
    /// Whether `session` may be the one that asked.
    pub(crate) fn is_from(&self, session: Option<&str>) -> bool {
        self.session.is_none() || self.session.as_deref() == session
    }
}

impl SharedState {
    /// The claim on a phase.
    pub fn claim(&self, plan: &str, phase: &str) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.plan == plan && claim.phase == phase)
    }

    /// The claim on a phase, made for `session` if there is none.
    pub(crate) fn claim_mut(
        &mut self,
        plan: &str,
        phase: &str,
        session: Option<&str>,
        now: Timestamp,
    ) -> &mut Claim {
        let index = self.claims.iter().position(|claim| claim.plan == plan && claim.phase == phase);
        let index = index.unwrap_or_else(|| {
            let (plan, phase, lease) = (plan.into(), phase.into(), Lease::new(session, now));
            let (spend, unjournaled, has_baseline, question, agent, worktree) = Default::default();
            self.claims.push(Claim {
                plan,
                phase,
                lease,
                spend,
                unjournaled,
                has_baseline,
                question,
                agent,
                worktree,
            });
            self.claims.len() - 1
        });
        &mut self.claims[index]
    }

    /// Whether a fix or phase that `session` holds has changed `file`.
    pub(crate) fn has_changed(&self, session: Option<&str>, file: &Utf8Path) -> bool {
        let fixes = self.fixes.iter().map(|fix| (&fix.lease, &fix.spend));
        let mut held = fixes.chain(self.claims.iter().map(|claim| (&claim.lease, &claim.spend)));
        held.any(|(lease, spend)| lease.is_with(session) && spend.files.contains(file))
    }

    /// The command of an agent's, if any, that may have written a file in `worktree` at one of these times.
    pub fn command_at(&self, worktree: Option<&Utf8Path>, times: &[Timestamp]) -> Option<Span> {
        let spans =
            self.touches.iter().filter(|one| one.worktree.as_deref() == worktree).flat_map(|one| &one.spans);
        let mut during =
            spans.filter(|span| span.exempt != Exempt::Git && times.iter().any(|time| span.covers(*time)));
        during.next().cloned()
    }

    /// Ends the claim on a phase.
    pub fn release(&mut self, plan: &str, phase: &str) {
        self.claims.retain(|claim| claim.plan != plan || claim.phase != phase);
    }

    /// The session that a command with none of its own is running for, if only one can be.
    pub fn runner(&self, now: Timestamp) -> Option<&str> {
        let mut live = self.running.iter().map(|(_, lease)| lease).filter(|lease| lease.is_live(now));
        let session = live.next()?.holder.as_deref();
        session.filter(|_| live.all(|lease| lease.is_with(session)))
    }

    /// The leases of `session`.
    pub(crate) fn leases(&mut self, session: &str) -> impl Iterator<Item = &mut Lease> {
        let fixes = self.fixes.iter_mut().map(|fix| &mut fix.lease);
        fixes
            .chain(self.claims.iter_mut().map(|claim| &mut claim.lease))
            .filter(move |lease| lease.is_with(Some(session)))
    }

    /// Notes that `session` is alive, though only thirty times in a lease, so that most events write nothing.
    pub(crate) fn renew(&mut self, session: &str, now: Timestamp) {
        for lease in self.leases(session) {
            if now.duration_since(lease.renewed).abs() > lease.term.unwrap_or(LEASE) / 30 {
                lease.renewed = now;
            }
        }
    }
}
