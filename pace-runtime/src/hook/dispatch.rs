//! Finds the projects that an event concerns, and asks the engine in each.

use std::collections::BTreeSet;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::Result;
use pace_core::event::{Delivery, Event, EventKind, HostTraits, Outcome, Ruling, Start};
use pace_core::hooks::{self, ProjectEvent, Write};
use pace_core::layouts;
use pace_core::layouts::signs::{self, Growth};
use pace_core::project::caller::{Actor, Caller};
use pace_core::project::paths::LOCAL;
use pace_core::project::root::{Activation, ProjectRoot};
use pace_core::shell::{Analysis, PaceCall};

use crate::hook::targets;
use crate::store::local;
use crate::store::locate::{RealFs, locate, locate_pinned};
use crate::store::plan_cache::PlanCache;
use crate::sys::{env, files};
use crate::txn;
use crate::txn::open_project::OpenProject;

/// How long a hook waits for the lock. Hosts time hooks out after some seconds.
const PATIENCE: Duration = Duration::from_secs(3);

/// One event on its way through the projects that it concerns.
pub(crate) struct Dispatch<'a> {
    pub event: &'a Event,
    /// The folders that the session has open. Each hears of what is not a tool call.
    pub roots: &'a [Utf8PathBuf],
    pub host: HostTraits,
    pub delivery: Option<Delivery>,
    pub plan: Option<String>,
    pub agent: Option<String>,
}

/// What an event does in one project.
struct ProjectPart<'a> {
    site: ProjectRoot,
    writes: Vec<Write<'a>>,
    commands: Vec<PaceCall>,
}

impl ProjectPart<'_> {
    fn new(site: ProjectRoot) -> Self {
        Self { site, writes: Vec::new(), commands: Vec::new() }
    }
}

/// What an event does in each project that it concerns.
struct Parts<'a> {
    /// In the project around its own directory.
    own: ProjectPart<'a>,
    others: Vec<ProjectPart<'a>>,
    /// The directory last asked about, and its place among the others. A call's files tend to lie together.
    last: (Utf8PathBuf, Option<usize>),
}

impl<'a> Parts<'a> {
    /// The part of the project around `dir`. What lies in none goes to the event's own.
    fn around(&mut self, dir: &Utf8Path) -> &mut ProjectPart<'a> {
        if self.last.0 != dir {
            let is_other =
                |site: &ProjectRoot| site.activation != Activation::Absent && site.root != self.own.site.root;
            let site = (dir != self.own.site.root).then(|| locate(dir)).filter(is_other);
            let index = site.map(|site| {
                self.others.iter().position(|part| part.site.root == site.root).unwrap_or_else(|| {
                    self.others.push(ProjectPart::new(site));
                    self.others.len() - 1
                })
            });
            self.last = (dir.into(), index);
        }
        self.last.1.map_or(&mut self.own, |index| &mut self.others[index])
    }
}

impl Dispatch<'_> {
    pub fn answer(&self) -> Result<Outcome> {
        let cwd = files::resolve(&self.event.cwd);
        let pin = env::plan_root().or_else(|error| if env::is_disabled() { Ok(None) } else { Err(error) })?;
        let own = locate_pinned(&cwd, pin.as_deref());
        let tool = match &self.event.kind {
            EventKind::BeforeTool { tool, .. } | EventKind::AfterTool { tool, .. } => Some(tool),
            EventKind::SessionStarted { source: Start::Fresh }
                if own.activation == Activation::Absent && self.roots.len() < 2 =>
            {
                let notice = signs::signal(&own, &RealFs).as_ref().map(hooks::suggestion);
                return Ok(Outcome { notice, ..Outcome::default() });
            }
            _ => None,
        };
        let shell = targets::analysis(&cwd, tool);
        let mut parts =
            Parts { last: (own.root.clone(), None), own: ProjectPart::new(own), others: Vec::new() };
        for write in targets::writes(&cwd, tool, shell.as_ref()) {
            // The vault may lie within another project, and the artifacts in it are still this one's.
            let own = &parts.own.site;
            let is_vaulted = own.is_live()
                && !write.path.starts_with(&own.root)
                && layouts::keeps_outside(&RealFs, own, &write.path);
            match is_vaulted {
                true => parts.own.writes.push(write),
                false => parts.around(write.path.parent().unwrap_or(&write.path)).writes.push(write),
            }
        }
        for call in shell.iter().flat_map(|shell| PaceCall::all(&shell.calls)) {
            let dir = files::resolve(&call.dir);
            parts.around(&dir).commands.push(call.in_dir(dir));
        }
        // A script answers for what it changes where it runs.
        let scripts = shell.iter().filter(|shell| shell.opaque).flat_map(|shell| &shell.calls);
        for dir in scripts.map(|call| &call.dir).filter(|dir| **dir != cwd).collect::<BTreeSet<_>>() {
            parts.around(&files::resolve(dir));
        }
        for root in self.roots.iter().skip(1).filter(|_| tool.is_none()) {
            parts.around(&files::resolve(root));
        }

        let ProjectPart { site, writes, .. } = &mut parts.own;
        if site.activation == Activation::Absent && matches!(self.event.kind, EventKind::BeforeTool { .. }) {
            match signs::growth(site, &RealFs, writes.iter().map(|write| write.path.as_path())) {
                Some(Growth::NeedsPlan) => site.activation = Activation::Enforced,
                Some(Growth::Small) if parts.others.is_empty() => {
                    return Ok(Outcome { context: Some(hooks::GROWING.into()), ..Outcome::default() });
                }
                _ => {}
            }
        }
        self.ask_each(parts, shell.as_ref())
    }

    /// Asks each project in turn, until one refuses.
    fn ask_each(&self, parts: Parts, shell: Option<&Analysis>) -> Result<Outcome> {
        let Parts { own, others: mut parts, .. } = parts;
        let home = own.site.clone();
        let others = parts.iter().map(|part| part.site.root.clone()).collect();
        let mut answer = Outcome::default();
        // A stop that its own project permits ends the turn for every checkout, so the others go first.
        for twin in self.twins_to_judge(&home) {
            answer =
                answer.and(self.ask(ProjectPart::new(twin), None, Relation::Twin { from_worktree: None })?.0);
            if answer.ruling != Ruling::Pass {
                return Ok(answer);
            }
        }
        let (own_answer, mut worked_in) = self.ask(own, shell, Relation::Own(others))?;
        answer = answer.and(own_answer);
        worked_in.retain(|root| parts.iter().all(|part| part.site.root != *root));
        parts.extend(self.listeners(&home, worked_in).map(ProjectPart::new));
        for part in parts {
            if answer.ruling != Ruling::Pass {
                break;
            }
            let from_worktree =
                (home.main_checkout.as_ref() == Some(&part.site.root)).then(|| home.root.clone());
            let is_twin = from_worktree.is_some() || local::dir(&part.site) == local::dir(&home);
            answer = answer.and(
                self.ask(
                    part,
                    shell,
                    if is_twin { Relation::Twin { from_worktree } } else { Relation::Other },
                )?
                .0,
            );
        }
        Ok(answer)
    }

    /// At a stop, the other checkouts of `home` in which the session has worked during this turn.
    fn twins_to_judge(&self, home: &ProjectRoot) -> Vec<ProjectRoot> {
        if !matches!(self.event.kind, EventKind::Stop { .. }) {
            return Vec::new();
        }
        let roots = local::session(home, &self.event.session).turn.checkouts;
        let is_twin = |site: &ProjectRoot| site.root != home.root && local::dir(site) == local::dir(home);
        roots.iter().map(|root| locate(root)).filter(is_twin).collect()
    }

    /// Whether the event names no files, and concerns every project that the session has worked in.
    fn is_heard_everywhere(&self) -> bool {
        matches!(
            self.event.kind,
            EventKind::Prompt { .. } | EventKind::Stop { .. } | EventKind::SessionEnded { .. }
        )
    }

    /// The other projects that hear of such an event: those that the session has
    /// worked in, and those that it left for one nested in them.
    fn listeners(&self, home: &ProjectRoot, mut roots: Roots) -> impl Iterator<Item = ProjectRoot> {
        let session = &self.event.session;
        let above = home.root.ancestors().skip(1).filter(|_| self.is_heard_everywhere());
        roots.extend(above.filter(|dir| local::knows_session(&dir.join(LOCAL), session)).map(Into::into));
        roots.into_iter().map(|root| locate(&root)).filter(move |site| {
            let state = local::dir(site);
            // State that came with a repository could name any project.
            state != local::dir(home) && local::knows_session(&state, session)
        })
    }

    /// One project's answer, and the others that it knows the session to have worked in.
    fn ask(
        &self,
        part: ProjectPart,
        shell: Option<&Analysis>,
        relation: Relation,
    ) -> Result<(Outcome, Roots)> {
        let ProjectPart { site, writes, commands } = part;
        if !site.is_live() {
            return Ok(Default::default());
        }
        let Self { event, host, .. } = *self;
        let caller = Caller {
            actor: Actor::Agent(host.approval),
            session: Some(event.session.clone()),
            plan: self.plan.clone().filter(|_| relation != Relation::Other),
            agent: self.agent.clone(),
        };
        let delivery = self.delivery.filter(|_| !matches!(relation, Relation::Twin { .. }));
        let remote = !matches!(relation, Relation::Own(_));
        let from_worktree = match &relation {
            Relation::Twin { from_worktree } => from_worktree.as_deref(),
            _ => None,
        };
        let project_event = ProjectEvent {
            sent: event,
            host,
            delivery,
            shell,
            writes,
            commands,
            remote,
            is_twin: matches!(relation, Relation::Twin { .. }),
            from_worktree,
            redelivered: false,
        };
        let mut opened = OpenProject::open(site, true)?;
        opened.plan_cache = PlanCache::at(&event.kind);
        let answer = txn::write(&opened, &caller, PATIENCE, |txn| {
            if let Relation::Own(others) = &relation {
                txn.session.elsewhere.extend(others.iter().cloned());
            }
            let outcome = hooks::decide(txn, project_event.clone())?;
            Ok((
                outcome,
                if self.is_heard_everywhere() { txn.session.elsewhere.clone() } else { Roots::new() },
            ))
        });
        // A full disk or a held lock keeps pace from writing, which is no reason to let through what it would refuse.
        let answer = answer.or_else(|error| {
            opened.writable = false;
            let is_call = matches!(event.kind, EventKind::BeforeTool { .. });
            let decided =
                is_call.then(|| txn::read(&opened, &caller, |txn| hooks::decide(txn, project_event)));
            let refusal =
                decided.and_then(Result::ok).filter(|outcome| matches!(outcome.ruling, Ruling::Deny { .. }));
            refusal.map(|outcome| (outcome, Roots::new())).ok_or(error)
        })?;
        if self.delivery.is_some() {
            local::touch(&local::heard_file(&opened.project, host.name));
            // A loop learns from this that its own agent's host calls pace.
            self.agent.iter().for_each(|name| local::touch(&local::agent_heard_file(&opened.project, name)));
        }
        Ok(answer)
    }
}

type Roots = BTreeSet<Utf8PathBuf>;

/// What a project is to an event.
#[derive(PartialEq, Eq)]
enum Relation {
    /// The one around its directory. It remembers these others that the event concerns.
    Own(Roots),
    /// Another worktree of that one. They share their state, where a second visit would look like a redelivery.
    Twin {
        /// The event's own worktree, if this is its main checkout.
        from_worktree: Option<Utf8PathBuf>,
    },
    Other,
}
