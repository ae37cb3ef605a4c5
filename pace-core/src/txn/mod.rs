//! Everything that one command or event is decided on, and the changes that it asks for.

pub(crate) mod active;
pub(crate) mod budget;
mod disputes;
mod fix_record;
pub mod guide;
pub(crate) mod implied;
pub mod kinds;
mod look;
pub mod net_change;
pub mod outbox;
mod person;
mod progress;
pub(crate) mod queue;
pub(crate) mod receipt;
mod recording;

use std::cell::OnceCell;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use camino::Utf8Path;
use jiff::Timestamp;

use crate::base::text::shell_word;
use crate::config::Config;
use crate::layouts::resolve::{Plans, Why};
use crate::project::caller::Caller;
use crate::project::changes::{Changes, Effect};
use crate::project::io::ProjectIo;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::root::{Activation, ProjectRoot};
use crate::records::proof::Channel;
use crate::state::book::ChangeBook;
use crate::state::session::{DialogStage, Session};
use crate::state::shared::SharedState;
use crate::verdict::Judge;
use crate::verdict::approval::{Policy, Request};
use crate::{Error, Result, layouts};

/// A plan, and why it was chosen.
pub type Chosen = (Rc<LoadedPlan>, Why);

/// One decision in the making: the changes to the project's files, and the local state that goes with them.
pub struct Txn<'a> {
    changes: Changes<'a>,
    /// The caller's session; a blank one that is not kept if it has none.
    pub session: Session,
    /// What all sessions share.
    pub shared: SharedState,
    /// Whose context is spoken to: a subagent's id, or `""` for the main agent.
    pub subagent: String,
    /// The caller's shell is in another project, so commands for this one need `-C`.
    pub(crate) is_remote: bool,
    /// It answers a host's event, and not a command.
    pub(crate) is_for_event: bool,
    /// The tree has been looked at in this decision.
    pub(crate) has_looked: bool,
    /// It only tries commands out, so it goes by the last look at the tree and takes none of its own.
    pub(crate) is_rehearsal: bool,
    book: OnceCell<ChangeBook>,
    is_book_changed: bool,
    chosen: OnceCell<Result<Option<Chosen>>>,
}

impl<'a> Deref for Txn<'a> {
    type Target = Changes<'a>;

    fn deref(&self) -> &Changes<'a> {
        &self.changes
    }
}

impl DerefMut for Txn<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.changes
    }
}

impl<'a> Txn<'a> {
    /// A decision with a blank session and no shared state.
    pub fn new(
        io: &'a dyn ProjectIo,
        project: &'a ProjectRoot,
        config: &'a Config,
        caller: &'a Caller,
        now: Timestamp,
    ) -> Self {
        let (effects, written) = Default::default();
        let changes = Changes { io, project, config, caller, now, effects, written };
        let (session, shared, subagent, is_remote, has_looked, book, is_book_changed, chosen) =
            Default::default();
        Self {
            changes,
            session,
            shared,
            subagent,
            is_remote,
            has_looked,
            is_for_event: false,
            is_rehearsal: false,
            book,
            is_book_changed,
            chosen,
        }
    }

    /// A copy to try commands on. Nothing that is done to it is ever saved.
    pub(crate) fn rehearsal(&self) -> Self {
        let mut copy = Self::new(self.io, self.project, self.config, self.caller, self.now);
        (copy.session, copy.shared, copy.chosen) =
            (self.session.clone(), self.shared.clone(), self.chosen.clone());
        (copy.subagent, copy.is_remote) = (self.subagent.clone(), self.is_remote);
        (copy.effects, copy.written) = (self.effects.clone(), self.written.clone());
        (copy.book, copy.is_for_event, copy.is_rehearsal) = (self.book.clone(), self.is_for_event, true);
        copy
    }

    /// Has this rehearsal go by a look at the tree that `real` takes now, since what a look finds must be kept.
    pub(crate) fn look_through(&mut self, real: &mut Self) -> Result<()> {
        if !real.has_looked {
            real.look()?;
        }
        (self.book, self.has_looked) = (real.book.clone(), true);
        Ok(())
    }

    /// All the changes to make, with those that the layouts add at the end.
    pub fn final_effects(&mut self) -> &mut Vec<Effect> {
        layouts::before_commit(self);
        if std::mem::take(&mut self.is_book_changed) {
            let book = serde_json::to_vec(self.book()).expect("the book's keys are strings");
            self.effects.push(Effect::KeepLook(book));
        }
        &mut self.effects
    }

    /// How the caller's shell has to spell `pace` to act on this project.
    pub(crate) fn pace(&self) -> String {
        match self.is_remote {
            true => format!("pace -C {}", shell_word(self.project.root.as_str())),
            false => "pace".into(),
        }
    }

    /// What the project asks of its plans.
    pub fn policy(&self) -> Policy<'a> {
        Policy::of(self.project, self.config)
    }

    /// The project's plans.
    pub fn plans(&self) -> Plans<'a> {
        Plans { io: self.io, project: self.project }
    }

    /// The caller's plan and why it was chosen. It is read once.
    pub fn chosen(&self) -> Result<Option<Chosen>> {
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
            Some(location) => Ok(Some((Rc::new(layouts::load(plans.io, location)?), Why::Session))),
            None => Ok(plans
                .choose(selector, bound)?
                .map(|(loaded, why)| (Rc::new(self.with_coming_yes(loaded)), why))),
        };
        self.chosen.get_or_init(choose).clone()
    }

    /// `loaded`, as approved by the dialog behind the command that is running, so that `pace approve && … && pace done`
    /// works. Only the hook after that command records the yes, so if none comes, the work is still unapproved.
    fn with_coming_yes(&self, mut loaded: LoadedPlan) -> LoadedPlan {
        let dialog = self
            .session
            .asked
            .as_ref()
            .filter(|dialog| dialog.stage == DialogStage::Ran && !self.is_for_event);
        let request = dialog
            .map(|dialog| &dialog.request)
            .filter(|it| it.plan == loaded.location.id && it.is_only_scope());
        for item in request.iter().flat_map(|request| &request.items) {
            let entry = item.granted(&loaded, Channel::Dialog, None);
            loaded.proofs.extend(entry.proof.map(|proof| (entry.phase, proof)));
        }
        loaded
    }

    /// The caller's plan, if it has one that is open and can be read.
    pub(crate) fn open_plan(&self) -> Option<Rc<LoadedPlan>> {
        self.chosen().ok().flatten().map(|(loaded, _)| loaded).filter(|loaded| !loaded.is_closed())
    }

    /// The caller's plan, open or closed.
    pub fn required_plan(&self) -> Result<Rc<LoadedPlan>> {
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
            .or_else(|| self.plans().standing())
            .map(|location| layouts::load(self.io, location))
            .transpose()
    }

    /// A copy of the caller's plan to change, which must be open and whole.
    pub fn plan_for_edit(&self) -> Result<LoadedPlan> {
        let loaded = self.required_plan()?;
        if loaded.is_closed() {
            let reopen =
                format!("Adding a phase reopens it: `pace add \"title\" --plan {}`.", loaded.location.id);
            return Err(Error::refused(format!("plan {} is closed", loaded.location.id), reopen));
        }
        self.damage(&loaded).map_or_else(|| Ok(LoadedPlan::clone(&loaded)), Err)
    }

    /// What `pace approve` puts to a person: what the work waits for, or else changes to pace's own files.
    pub fn request_to_approve(&self, id: Option<&str>) -> Result<Request> {
        match self.request_for_work(id) {
            Ok(request) if !request.items.is_empty() && self.policy().approval => Ok(request),
            nothing => self.disputed_request().map_or(nothing, Ok),
        }
    }

    /// What `pace approve` puts to a person: changed tests first, and else what waits in the plan `id` or the caller's.
    fn request_for_work(&self, id: Option<&str>) -> Result<Request> {
        let is_agents = matches!(self.caller.actor, crate::project::caller::Actor::Agent(_));
        let is_anothers =
            |session: &Option<String>| is_agents && session.is_some() && *session != self.caller.session;
        match (self.shared.changed_tests.as_ref().filter(|asked| !is_anothers(&asked.session)), id) {
            (Some(asked), _) => Ok(asked.request()),
            (None, Some(id)) => {
                self.request_to_show(&crate::layouts::load(self.io, self.plans().named(id)?)?)
            }
            (None, None) => self.request_to_show(&*self.required_plan()?),
        }
    }

    /// What waits for a person in `loaded`.
    pub fn pending_request(&self, loaded: &LoadedPlan) -> Result<Request> {
        self.damage(loaded).map_or(Ok(()), Err)?;
        let abandon = self.shared.abandon.as_ref().filter(|(plan, _)| *plan == loaded.location.id);
        let mut request = Request::of(loaded, self.policy(), abandon.map(|(_, reason)| reason.as_str()));
        request.items.retain(|_| !loaded.is_closed());
        Ok(request)
    }

    /// Makes `loaded` the caller's plan from here on.
    pub(crate) fn adopt(&mut self, loaded: LoadedPlan) -> Rc<LoadedPlan> {
        self.bind(&loaded.location.id);
        let loaded = Rc::new(loaded);
        self.chosen = OnceCell::from(Ok(Some((loaded.clone(), Why::Session))));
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
}
