//! Everything that one command or event is decided on, and the changes that it asks for.

pub(crate) mod active;
pub mod guide;
pub mod kinds;
pub mod outbox;
pub(crate) mod queue;

use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use crate::base::text::{Text, excerpt};
use crate::config::Config;
use crate::event::ApprovalChannel;
use crate::layouts::resolve::{Plans, Why};
use crate::project::io::ProjectIo;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::paths::{PlanLocation, Role};
use crate::project::root::{Activation, ProjectRoot};
use crate::records::ledger::Entry;
use crate::records::log::{LogEntry, LogKind};
use crate::state::session::Session;
use crate::state::shared::SharedState;
use crate::verdict::Judge;
use crate::verdict::approval::Policy;
use crate::{Error, Result};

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
        crate::commands::required_line(name, "name for the agent")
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

/// A change for the runtime to make. They are made in order, and only if the whole decision succeeds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    /// Replace or create a file.
    Write {
        /// The file.
        path: Utf8PathBuf,
        /// All of its content.
        bytes: Vec<u8>,
    },
    /// Rename a file or directory.
    Move {
        /// Its path.
        from: Utf8PathBuf,
        /// Its new path.
        to: Utf8PathBuf,
    },
    /// Delete a file.
    Remove(Utf8PathBuf),
    /// Append to a plan's ledger.
    Record {
        /// The plan.
        location: PlanLocation,
        /// The event.
        entry: Box<Entry>,
        /// When it happened.
        at: Timestamp,
    },
    /// Append to the local log.
    Log(LogEntry),
}

/// A plan, and why it was chosen.
pub type Chosen = (Rc<LoadedPlan>, Why);

/// One decision in the making.
pub struct Txn<'a> {
    /// The project's files and tree.
    pub io: &'a dyn ProjectIo,
    /// The project.
    pub project: &'a ProjectRoot,
    /// Its settings.
    pub config: &'a Config,
    /// Who acts.
    pub caller: &'a Caller,
    /// The time.
    pub now: Timestamp,
    /// The caller's session; a blank one that is not kept if it has none.
    pub session: Session,
    /// What all sessions share.
    pub shared: SharedState,
    /// The changes asked for so far.
    pub effects: Vec<Effect>,
    /// Whose context is spoken to: a subagent's id, or `""` for the main agent.
    pub subagent: String,
    chosen: Option<Result<Option<Chosen>>>,
}

impl<'a> Txn<'a> {
    /// A scene with a blank session and board.
    pub fn new(
        io: &'a dyn ProjectIo,
        project: &'a ProjectRoot,
        config: &'a Config,
        caller: &'a Caller,
        now: Timestamp,
    ) -> Self {
        let (session, shared, effects, subagent) = Default::default();
        Self { io, project, config, caller, now, session, shared, effects, subagent, chosen: None }
    }

    /// The caller's session id.
    pub fn session_id(&self) -> Option<&'a str> {
        self.caller.session.as_deref()
    }

    /// The project's plans.
    pub fn plans(&self) -> Plans<'a> {
        Plans { io: self.io, project: self.project }
    }

    /// What the project asks of its plans.
    pub fn policy(&self) -> Policy<'a> {
        Policy::of(self.project, self.config)
    }

    /// The caller's plan and why it was chosen. It is read once.
    pub fn chosen(&mut self) -> Result<Option<Chosen>> {
        let (plans, selector, bound) =
            (self.plans(), self.caller.plan.as_deref(), self.session.plan.as_deref());
        // A subagent's worktree has the plan as it was last committed; its lead's is the live one.
        let leads = self
            .project
            .main_checkout
            .as_ref()
            .zip(bound)
            .filter(|_| !self.subagent.is_empty() && selector.is_none());
        let choose = || match leads.and_then(|(home, id)| plans.open_in(home, id)) {
            Some(location) => Ok(Some((Rc::new(LoadedPlan::load(plans.io, location)?), Why::Session))),
            None => Ok(plans.choose(selector, bound)?.map(|(loaded, why)| (Rc::new(loaded), why))),
        };
        self.chosen.get_or_insert_with(choose).clone()
    }

    /// The caller's plan, if it has one that is open and can be read.
    pub(crate) fn open_plan(&mut self) -> Option<Rc<LoadedPlan>> {
        self.chosen().ok().flatten().map(|(loaded, _)| loaded).filter(|loaded| !loaded.is_closed())
    }

    /// The caller's plan, open or closed.
    pub fn required_plan(&mut self) -> Result<Rc<LoadedPlan>> {
        let project = self.project;
        let none = || match project.activation {
            Activation::Absent => project.absence(),
            _ => Error::not_found(
                "there is no open plan",
                "Begin one with `pace new \"title\" --phase \"first step\"`.",
            ),
        };
        Ok(self.chosen()?.ok_or_else(none)?.0)
    }

    /// The plan that the caller was last on, for when none is open.
    pub fn last_closed(&self) -> Result<Option<LoadedPlan>> {
        let last = self.session.plan.clone().or_else(|| self.plans().pointer());
        last.and_then(|id| self.plans().named(&id).ok())
            .or_else(|| self.plans().artifacts())
            .map(|location| LoadedPlan::load(self.io, location))
            .transpose()
    }

    /// A copy of the caller's plan to change, which must be open and whole.
    pub fn plan_for_edit(&mut self) -> Result<LoadedPlan> {
        let loaded = self.required_plan()?;
        if loaded.is_closed() {
            let reopen =
                format!("Adding a phase reopens it: `pace add \"title\" --plan {}`.", loaded.location.id);
            return Err(Error::refused(format!("plan {} is closed", loaded.location.id), reopen));
        }
        self.damage(&loaded).map_or_else(|| Ok(LoadedPlan::clone(&loaded)), Err)
    }

    /// Why the text of `loaded` cannot be trusted, if it cannot.
    pub fn damage(&self, loaded: &LoadedPlan) -> Option<Error> {
        let error = Error::invalid(loaded.plan.damage.first()?.to_string(), "Repair the plan at that line.");
        Some(error.in_file(self.project.shown(&loaded.location.file(Role::Plan))))
    }

    /// Makes `loaded` the caller's plan from here on.
    pub(crate) fn adopt(&mut self, loaded: LoadedPlan) -> Rc<LoadedPlan> {
        self.bind(&loaded.location.id);
        let loaded = Rc::new(loaded);
        self.chosen = Some(Ok(Some((loaded.clone(), Why::Session))));
        loaded
    }

    /// Binds the session to a plan.
    pub(crate) fn bind(&mut self, plan: &str) {
        if self.session.plan.as_deref() != Some(plan) {
            self.session.plan = Some(plan.into());
            self.session.phase = None;
        }
    }

    /// `loaded` on trial under this project's policy. Reasons call its file `file`.
    pub fn judging<'b>(&self, loaded: &'b LoadedPlan, file: &'b Utf8Path) -> Judge<'b>
    where
        'a: 'b,
    {
        Judge { loaded, file: Some(self.project.shown(file)), policy: self.policy(), only: None }
    }

    /// A file's text, as it will be once the effects so far are carried out.
    pub fn read_text(&self, file: &Utf8Path) -> Result<Option<Text>> {
        let pending = self.effects.iter().rev().find_map(|effect| match effect {
            Effect::Write { path, bytes } if path.as_std_path() == file.as_std_path() => Some(bytes),
            _ => None,
        });
        pending.map_or_else(|| self.io.read_text(file), |bytes| Text::decode(bytes).map(Some))
    }

    /// Asks for a file to be written, in place of any earlier request for it.
    pub fn write(&mut self, file: Utf8PathBuf, bytes: impl Into<Vec<u8>>) {
        self.keep_visible(&file);
        self.effects.retain(|effect| !matches!(effect, Effect::Write { path, .. } if path.as_std_path() == file.as_std_path()));
        self.effects.push(Effect::Write { path: file, bytes: bytes.into() });
    }

    /// Asks for a file to be changed by `edit`, keeping its encoding. A missing file reads as empty.
    pub fn edit(&mut self, file: Utf8PathBuf, edit: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let old = self.read_text(&file)?.unwrap_or_default();
        let new = edit(&old.content).map_err(|error| error.in_file(self.project.shown(&file)))?;
        if new != old.content {
            self.write(file, old.encode(&new));
        }
        Ok(())
    }

    /// Asks for an event to be appended to the ledger of `loaded`.
    pub fn record(&mut self, loaded: &mut LoadedPlan, entry: Entry) {
        self.record_inherited(loaded);
        loaded.proofs.extend(entry.proof.clone().map(|proof| (entry.phase.clone(), proof)));
        self.effects.push(Effect::Record {
            location: loaded.location.clone(),
            entry: Box::new(entry),
            at: self.now,
        });
    }

    /// Asks for a line in the local log.
    pub fn log(&mut self, kind: LogKind, rule: Option<&str>, message: &str) {
        let (session, rule) = (self.caller.session.clone(), rule.map(Into::into));
        self.effects.push(Effect::Log(LogEntry {
            ts: self.now,
            session,
            kind,
            rule,
            message: excerpt(message, 400),
        }));
    }
}
