//! Finds the projects that an event concerns, and asks the engine in each.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::engine::{self, Delivery, Incident, PaceCall, Write};
use pace_core::event::{Event, EventKind, HostTraits, Outcome, Ruling, Start};
use pace_core::layout::LOCAL;
use pace_core::scene::{Actor, Caller};
use pace_core::shell::Analysis;
use pace_core::site::{Activation, Growth, Site};
use pace_core::{Result, artifacts};

use crate::disk::Disk;
use crate::locate::{Bare, locate, locate_pinned};
use crate::plan_cache::PlanCache;
use crate::{env, files, local, targets, transaction};

/// How long a hook waits for the lock. Hosts time hooks out after some seconds.
const PATIENCE: Duration = Duration::from_secs(3);

/// One event on its way through the projects that it concerns.
pub(crate) struct Visit<'a> {
    pub event: &'a Event,
    pub host: HostTraits,
    pub delivery: Option<Delivery>,
    pub plan: Option<String>,
    pub agent: Option<String>,
}

/// What an event does in one project.
struct Share<'a> {
    site: Site,
    writes: Vec<Write<'a>>,
    commands: Vec<PaceCall>,
}

impl Share<'_> {
    fn new(site: Site) -> Self {
        Self { site, writes: Vec::new(), commands: Vec::new() }
    }
}

/// The shares of one event. The first is that of the project around its own directory.
struct Shares<'a> {
    all: Vec<Share<'a>>,
    /// The directory last asked about, and its share. A call's files tend to lie together.
    last: (Utf8PathBuf, usize),
}

impl<'a> Shares<'a> {
    /// The share of the project around `dir`. What lies in none goes to the first.
    fn around(&mut self, dir: &Utf8Path) -> &mut Share<'a> {
        if self.last.0 != dir {
            let site = (dir != self.all[0].site.root).then(|| locate(dir));
            let index = site.filter(|site| site.activation != Activation::Absent).map_or(0, |site| {
                self.all.iter().position(|share| share.site.root == site.root).unwrap_or_else(|| {
                    self.all.push(Share::new(site));
                    self.all.len() - 1
                })
            });
            self.last = (dir.into(), index);
        }
        &mut self.all[self.last.1]
    }
}

impl Visit<'_> {
    pub fn answer(&self) -> Result<Outcome> {
        let cwd = files::resolve(&self.event.cwd);
        let pin = env::plan_root().or_else(|error| if env::is_disabled() { Ok(None) } else { Err(error) })?;
        let own = locate_pinned(&cwd, pin.as_deref());
        let tool = match &self.event.kind {
            EventKind::BeforeTool { tool, .. } | EventKind::AfterTool { tool, .. } => Some(tool),
            EventKind::SessionStarted { source: Start::Fresh } if own.activation == Activation::Absent => {
                let notice = own.signal(&Bare).as_ref().map(engine::suggestion);
                return Ok(Outcome { notice, ..Outcome::default() });
            }
            _ => None,
        };
        let shell = targets::analysis(&cwd, tool);
        let mut shares = Shares { last: (own.root.clone(), 0), all: vec![Share::new(own)] };
        for write in targets::writes(&cwd, tool, shell.as_ref()) {
            // The vault may lie within another project, and the artifacts in it are still this one's.
            let own = &shares.all[0].site;
            let is_vaulted = own.is_live()
                && !write.path.starts_with(&own.root)
                && artifacts::holds_file(&Bare, own, &write.path);
            match is_vaulted {
                true => shares.all[0].writes.push(write),
                false => shares.around(write.path.parent().unwrap_or(&write.path)).writes.push(write),
            }
        }
        for call in shell.iter().flat_map(|shell| &shell.calls).filter_map(PaceCall::of) {
            shares.around(&files::resolve(&call.dir)).commands.push(call);
        }
        let mut shares = shares.all;
        let Share { site, writes, .. } = &mut shares[0];
        if site.activation == Activation::Absent && matches!(self.event.kind, EventKind::BeforeTool { .. }) {
            match site.growth(&Bare, writes.iter().map(|write| write.path.as_path())) {
                Some(Growth::NeedsPlan) => site.activation = Activation::Enforced,
                Some(Growth::Small) if shares.len() == 1 => {
                    return Ok(Outcome { context: Some(engine::GROWING.into()), ..Outcome::default() });
                }
                _ => {}
            }
        }
        self.go_round(shares.into(), shell.as_ref())
    }

    /// Asks each project in turn, until one refuses.
    fn go_round(&self, mut shares: VecDeque<Share>, shell: Option<&Analysis>) -> Result<Outcome> {
        let Some(own) = shares.pop_front() else { return Ok(Outcome::default()) };
        let home = own.site.clone();
        let others = shares.iter().map(|share| share.site.root.clone()).collect();
        let (mut answer, worked_in) = self.ask(own, shell, Standing::Own(others))?;
        shares.extend(self.listeners(&home, worked_in).map(Share::new));
        for share in shares {
            if answer.ruling != Ruling::Pass {
                break;
            }
            let is_twin = local::dir(&share.site) == local::dir(&home);
            answer =
                answer.and(self.ask(share, shell, if is_twin { Standing::Twin } else { Standing::Other })?.0);
        }
        Ok(answer)
    }

    /// The other projects that hear of a prompt or a stop, which names no files: those that the session has
    /// worked in, and those that it left for one nested in them.
    fn listeners(&self, home: &Site, mut roots: Roots) -> impl Iterator<Item = Site> {
        let session = &self.event.session;
        match self.event.kind {
            EventKind::Prompt { .. } | EventKind::Stop { .. } | EventKind::SessionEnded { .. } => {
                let above = home.root.ancestors().skip(1);
                roots.extend(
                    above.filter(|dir| local::knows_session(&dir.join(LOCAL), session)).map(Into::into),
                );
            }
            _ => roots.clear(),
        }
        roots.into_iter().map(|root| locate(&root)).filter(move |site| {
            let state = local::dir(site);
            // State that came with a repository could name any project.
            state != local::dir(home) && local::knows_session(&state, session)
        })
    }

    /// One project's answer, and the others that it knows the session to have worked in.
    fn ask(&self, share: Share, shell: Option<&Analysis>, standing: Standing) -> Result<(Outcome, Roots)> {
        let Share { site, writes, commands } = share;
        if !site.is_live() {
            return Ok(Default::default());
        }
        let Self { event, host, .. } = *self;
        let caller = Caller {
            actor: Actor::Agent(host.approval),
            session: Some(event.session.clone()),
            plan: self.plan.clone().filter(|_| standing != Standing::Other),
            agent: self.agent.clone(),
        };
        let delivery = self.delivery.filter(|_| standing != Standing::Twin);
        let remote = !matches!(standing, Standing::Own(_));
        let incident =
            Incident { event, host, delivery, shell, writes, commands, remote, redelivered: false };
        let mut disk = Disk::open(site, true)?;
        disk.plan_cache = PlanCache::at(&event.kind);
        let answer = transaction::write(&disk, &caller, PATIENCE, |scene| {
            if let Standing::Own(others) = standing {
                scene.session.elsewhere.extend(others);
            }
            Ok((engine::decide(scene, incident)?, scene.session.elsewhere.clone()))
        })?;
        if self.delivery.is_some() {
            local::touch(&local::heard_file(&disk.site, host.name));
        }
        Ok(answer)
    }
}

type Roots = BTreeSet<Utf8PathBuf>;

/// What a project is to an event.
#[derive(PartialEq, Eq)]
enum Standing {
    /// The one around its directory. It remembers these others that the event concerns.
    Own(Roots),
    /// Another worktree of that one. They share their state, where a second visit would look like a redelivery.
    Twin,
    Other,
}
