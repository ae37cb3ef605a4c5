//! The handle through which every front end works.

use std::path::Path;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::event::ApprovalChannel;
use pace_core::layouts::resolve::Plans;
use pace_core::project::caller::{Actor, Caller};
use pace_core::project::location::PlanLocation;
use pace_core::project::root::{Activation, ProjectRoot};
use pace_core::txn::Txn;
use pace_core::{Error, Result, layouts};

use crate::hosts;
use crate::store::locate::locate_pinned;
use crate::sys::{env, files};
use crate::txn;
use crate::txn::open_project::OpenProject;

/// How long a command waits for another to finish.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

/// A project, as seen from one directory by one caller. Every call reads the
/// files afresh, so it can be cloned, shared between threads and kept for as long as is convenient.
#[derive(Debug, Clone)]
pub struct Project {
    pub(crate) dir: Utf8PathBuf,
    pub(crate) caller: Caller,
    /// The root that it is held to, wherever it was opened from.
    pub(crate) pin: Option<Utf8PathBuf>,
}

impl Project {
    /// The project at or above `dir`, which need not be set up yet. The session and the plan are taken from
    /// the host's variables, `PACE_SESSION`, `PACE_AGENT` and `PLAN_ID`.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { dir: files::real_dir(dir.as_ref())?, caller: caller_from_env(), pin: None })
    }

    /// As [`open`](Self::open), for a program that embeds pace and may name the plan and the agent's session.
    pub fn embedded(dir: impl AsRef<Path>, plan: Option<String>, session: Option<String>) -> Result<Self> {
        let mut project = Self::open(dir)?;
        project.caller.plan = plan.or(project.caller.plan);
        if session.is_some() {
            project.caller.session = session;
            project.caller.actor = Actor::Agent(ApprovalChannel::Harness);
        }
        Ok(project)
    }

    /// The same, bound to the plan `id`. If that names nothing, calls fail; they never take another plan.
    pub fn with_plan(mut self, id: impl Into<String>) -> Self {
        self.caller.plan = Some(id.into());
        self
    }

    /// The same, working under `name`, which owns its claims and chooses its ledger.
    pub fn with_agent(mut self, name: &str) -> Result<Self> {
        let name = Caller::name(name)?;
        if self.caller.session == self.caller.agent.as_deref().map(Caller::session_of) {
            self.caller.session = Some(Caller::session_of(&name));
        }
        self.caller.agent = Some(name);
        Ok(self)
    }

    /// The same, run from a terminal: by a person, unless this is an agent's shell.
    pub fn at_terminal(mut self) -> Self {
        if self.caller.actor == Actor::Script {
            self.caller.actor = Actor::Person;
        }
        self
    }

    /// The same, held to the project at `PWF_PLAN_ROOT` if that is set.
    pub fn pinned(self) -> Result<Self> {
        Ok(Self { pin: env::plan_root()?, ..self })
    }

    /// The same caller, in the project that holds the directory `dir`, such as its `.planning`.
    pub fn within(&self, dir: &Utf8Path) -> Result<Self> {
        Ok(Self { dir: files::real_dir(self.dir.join(dir).as_ref())?, pin: None, ..self.clone() })
    }

    /// The same caller, bound to the plan whose files are in `dir`.
    pub fn at_plan(&self, dir: &Utf8Path) -> Result<Self> {
        let project = self.within(dir)?;
        let is_there = |location: &PlanLocation| location.dir == project.dir;
        let location =
            project.read(|txn| Ok(txn.plans().open().chain(txn.plans().closed()).find(is_there)))?;
        let none =
            || Error::not_found(format!("there is no plan in {dir}"), "`pace list --all` shows the plans.");
        Ok(project.with_plan(location.ok_or_else(none)?.id))
    }

    /// Who is taken to be acting.
    pub fn actor(&self) -> Actor {
        self.caller.actor
    }

    /// The directory that it was opened from.
    pub fn dir(&self) -> &Utf8Path {
        &self.dir
    }

    /// The project's root, and how far pace acts there.
    pub fn site(&self) -> ProjectRoot {
        locate_pinned(&self.dir, self.pin.as_deref())
    }

    /// The way from the top of the git repository to the project's root.
    pub fn root_in_repository(&self) -> Utf8PathBuf {
        let root = self.site().root;
        let top = crate::git::Checkout::containing(&root).map(|checkout| checkout.top);
        top.and_then(|top| root.strip_prefix(top).ok().map(Into::into)).unwrap_or_default()
    }

    pub(crate) fn opened(&self, writable: bool) -> Result<OpenProject> {
        OpenProject::open(self.site(), writable)
    }

    /// Decides on the project as it is, and changes nothing.
    pub(crate) fn read<T>(&self, decide: impl FnOnce(&mut Txn) -> Result<T>) -> Result<T> {
        txn::read(&self.opened(false)?, &self.caller, decide)
    }

    /// Decides under the lock and makes the changes. A directory without pace is left untouched.
    pub(crate) fn write<T>(&self, decide: impl FnOnce(&mut Txn) -> Result<T>) -> Result<T> {
        txn::write(&self.existing()?, &self.caller, PATIENCE, decide)
    }

    /// As [`write`](Self::write), for what may be the first thing that pace makes in a directory.
    pub(crate) fn create<T>(&self, decide: impl Fn(&mut Txn) -> Result<T>) -> Result<T> {
        let opened = self.opened(true)?;
        if opened.project.activation == Activation::Absent || is_untouched(&opened) {
            txn::read(&opened, &self.caller, &decide)?;
        }
        txn::write(&opened, &self.caller, PATIENCE, decide)
    }

    /// The project's files, for writing, if there is a project.
    pub(crate) fn existing(&self) -> Result<OpenProject> {
        let opened = self.opened(true)?;
        if opened.project.activation == Activation::Absent {
            return Err(opened.project.absence());
        }
        self.require_sound_standing_plan(&opened)?;
        Ok(opened)
    }

    /// Another tool's plan that cannot be read gets its message before pace has made so much as its lock beside it.
    pub(crate) fn require_sound_standing_plan(&self, opened: &OpenProject) -> Result<()> {
        let plans = Plans { io: opened, project: &opened.project };
        let Some(location) = is_untouched(opened).then(|| plans.standing()).flatten() else { return Ok(()) };
        txn::read(opened, &self.caller, |txn| {
            txn.damage(&layouts::load(opened, location)?).map_or(Ok(()), Err)
        })
    }
}

fn is_untouched(opened: &OpenProject) -> bool {
    !crate::store::local::dir(&opened.project).exists()
}

/// Who runs this process, as far as its variables tell.
pub(crate) fn caller_from_env() -> Caller {
    let (shell, named) = (hosts::shell_session(&env::var), env::var("PACE_SESSION"));
    let actor = match (&shell, &named) {
        (Some(shell), _) => Actor::Agent(shell.traits.approval),
        (None, Some(_)) => Actor::Agent(ApprovalChannel::Harness),
        (None, None) => Actor::Script,
    };
    let agent = env::agent();
    let session = named.or(shell.and_then(|shell| shell.session));
    let session = session.or_else(|| agent.as_deref().map(Caller::session_of));
    Caller { actor, session, plan: env::var("PLAN_ID"), agent }
}
