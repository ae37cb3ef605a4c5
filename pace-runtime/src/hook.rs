//! From a host's event to pace's answer: finds the projects concerned, and asks the engine in each.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use camino::Utf8Path;
use jiff::Timestamp;
use pace_core::engine::{self, Delivery, Incident, PaceCall, Write};
use pace_core::event::{Event, EventKind, HostTraits, Outcome, Ruling, Start};
use pace_core::log::{LogEntry, LogKind};
use pace_core::scene::{Actor, Caller};
use pace_core::shell::Analysis;
use pace_core::site::{Activation, Growth, Site};
use pace_core::text::{excerpt, mark};
use pace_core::{Error, ErrorKind, Result, artifacts};

use crate::disk::{self, Bare, Disk};
use crate::hosts::{self, Undelivered};
use crate::local::Local;
use crate::plan_cache::PlanCache;
use crate::{Project, env, files, targets, transaction};

/// The largest payload. A host's limit on one tool call is far lower.
pub const PAYLOAD_LIMIT: usize = 256 << 20;
/// How long a hook waits for the lock. Hosts time hooks out after some seconds.
const PATIENCE: Duration = Duration::from_secs(3);

/// Answers a host's raw payload with the text that the host expects. It never fails: when pace cannot do its
/// job, the agent goes on, the person is told, and the log has the cause.
pub fn hook(payload: &[u8], host: Option<&str>) -> String {
    if env::is_in_harness() { String::new() } else { answer_payload(payload, host, None) }
}

fn answer_payload(payload: &[u8], host: Option<&str>, project: Option<&Project>) -> String {
    let received = if payload.len() <= PAYLOAD_LIMIT {
        hosts::receive(payload, host, &env::var)
    } else {
        let cause = format!("the hook's payload is over {} MiB", PAYLOAD_LIMIT >> 20);
        Err(Error::invalid(cause, "Write the file in parts.").into())
    };
    let delivery = match received {
        Ok(delivery) => delivery,
        _ if env::is_disabled() => return String::new(),
        Err(undelivered) => return give_up(undelivered.error),
    };
    let Some(event) = &delivery.event else { return delivery.reply(&Outcome::default()) };
    let arrival = Delivery { payload: mark(payload), by_plugin: env::var("CLAUDE_PLUGIN_ROOT").is_some() };
    let event = &*project.map_or(Cow::Borrowed(event), |project| project.rebase(event));
    let plan = project.map_or_else(|| env::var("PLAN_ID"), |project| project.caller.plan.clone());
    let agent = project.map_or_else(env::agent, |project| project.caller.agent.clone());
    let visit = Visit { event, host: delivery.traits, delivery: Some(arrival), plan, agent };
    let crashed = |_| {
        Err(Error::new(
            ErrorKind::Invalid,
            "pace crashed",
            "Please report this, with the output of `pace log`.",
        ))
    };
    match catch_unwind(AssertUnwindSafe(|| visit.answer())).unwrap_or_else(crashed) {
        Ok(outcome) => delivery.reply(&outcome),
        Err(error) => {
            log_failure(&event.cwd, Some(&event.session), &error);
            delivery.reply(&Undelivered::from(error).outcome())
        }
    }
}

fn give_up(error: Error) -> String {
    if let Ok(dir) = files::real_dir(".".as_ref()) {
        log_failure(&dir, None, &error);
    }
    Undelivered::from(error).reply()
}

fn log_failure(dir: &Utf8Path, session: Option<&str>, error: &Error) {
    let site = disk::locate(&files::resolve(dir));
    if is_live(&site) {
        let (session, message) = (session.map(Into::into), excerpt(&error.message, 400));
        let entry = LogEntry { ts: Timestamp::now(), session, kind: LogKind::Error, rule: None, message };
        // The disk may be the very trouble, and the person is told in any case.
        let _ = Local::exclusive(&site, Duration::ZERO).and_then(|local| local.log(&entry));
    }
}

fn is_live(site: &Site) -> bool {
    matches!(site.activation, Activation::Advice | Activation::Enforced)
}

impl Project {
    /// Answers an event from a harness of your own. A relative `cwd` starts from this project's directory.
    pub fn handle(&self, event: &Event) -> Result<Outcome> {
        let event = &*self.rebase(event);
        Visit {
            event,
            host: HostTraits::HARNESS,
            delivery: None,
            plan: self.caller.plan.clone(),
            agent: self.caller.agent.clone(),
        }
        .answer()
    }

    /// As [`hook`], with this project's plan, and its directory for a payload that names none.
    pub fn hook(&self, payload: &[u8], host: Option<&str>) -> String {
        answer_payload(payload, host, Some(self))
    }

    fn rebase<'a>(&self, event: &'a Event) -> Cow<'a, Event> {
        match event.cwd.is_relative() {
            true => Cow::Owned(Event { cwd: self.dir.join(&event.cwd), ..event.clone() }),
            false => Cow::Borrowed(event),
        }
    }
}

/// One event on its way through the projects that it concerns.
struct Visit<'a> {
    event: &'a Event,
    host: HostTraits,
    delivery: Option<Delivery>,
    plan: Option<String>,
    agent: Option<String>,
}

/// What an event does in one project.
struct Share<'a> {
    site: Site,
    writes: Vec<Write<'a>>,
    commands: Vec<PaceCall>,
}

impl<'a> Share<'a> {
    fn new(site: Site) -> Self {
        Self { site, writes: Vec::new(), commands: Vec::new() }
    }

    /// The share of the project around `dir`. What lies in none goes to the first, the event's own.
    fn around<'s>(shares: &'s mut Vec<Self>, dir: &Utf8Path) -> &'s mut Self {
        let site = (dir != shares[0].site.root).then(|| disk::locate(dir));
        let index = site.filter(|site| site.activation != Activation::Absent).map_or(0, |site| {
            shares.iter().position(|share| share.site.root == site.root).unwrap_or_else(|| {
                shares.push(Self::new(site));
                shares.len() - 1
            })
        });
        &mut shares[index]
    }
}

impl Visit<'_> {
    fn answer(&self) -> Result<Outcome> {
        let cwd = files::resolve(&self.event.cwd);
        let own = disk::locate_pinned(
            &cwd,
            env::plan_root()
                .or_else(|error| if env::is_disabled() { Ok(None) } else { Err(error) })?
                .as_deref(),
        );
        let tool = match &self.event.kind {
            EventKind::BeforeTool { tool, .. } | EventKind::AfterTool { tool, .. } => Some(tool),
            EventKind::SessionStarted { source: Start::Fresh } if own.activation == Activation::Absent => {
                return Ok(Outcome {
                    notice: own.signal(&Bare).as_ref().map(engine::suggestion),
                    ..Outcome::default()
                });
            }
            _ => None,
        };
        let shell = targets::analysis(&cwd, tool);
        let mut shares = vec![Share::new(own)];
        for write in targets::writes(&cwd, tool, shell.as_ref()) {
            // The vault may lie within another project, and the artifacts in it are still this one's.
            let own = &shares[0].site;
            let is_vaulted = is_live(own)
                && !write.path.starts_with(&own.root)
                && artifacts::holds_file(&Bare, own, &write.path);
            let share = if is_vaulted {
                &mut shares[0]
            } else {
                Share::around(&mut shares, write.path.parent().unwrap_or(&write.path))
            };
            share.writes.push(write);
        }
        for call in shell.iter().flat_map(|shell| &shell.calls).filter_map(PaceCall::of) {
            Share::around(&mut shares, &files::resolve(&call.dir)).commands.push(call);
        }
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
        self.go_round(shares, shell.as_ref())
    }

    /// Asks each project in turn, until one refuses. Those that the session has worked in also hear of its
    /// prompts and stops, which name no files.
    fn go_round(&self, shares: Vec<Share>, shell: Option<&Analysis>) -> Result<Outcome> {
        let others: Vec<_> = shares.iter().skip(1).map(|share| share.site.root.clone()).collect();
        let local_dir = (!others.is_empty()).then(|| crate::local::dir(&shares[0].site));
        let (mut answer, mut queue, mut remote) =
            (Outcome::default(), std::collections::VecDeque::from(shares), false);
        while let Some(Share { site, writes, commands }) =
            queue.pop_front().filter(|_| answer.ruling == Ruling::Pass)
        {
            let first = !std::mem::replace(&mut remote, true);
            if !is_live(&site) {
                continue;
            }
            // Worktrees of one repository share their state, where a second visit would look like a redelivery.
            let twin = !first && local_dir.as_ref() == Some(&crate::local::dir(&site));
            let session = Some(self.event.session.clone());
            let caller = Caller {
                actor: Actor::Agent(self.host.approval),
                session,
                plan: self.plan.clone().filter(|_| first || twin),
                agent: self.agent.clone(),
            };
            let (event, host, delivery) = (self.event, self.host, self.delivery.filter(|_| !twin));
            let incident = Incident {
                event,
                host,
                delivery,
                shell,
                writes,
                commands,
                remote: !first,
                redelivered: false,
            };
            let heard = self.delivery.map(|_| crate::local::heard_file(&site, host.name));
            let mut disk = Disk::open(site, true)?;
            disk.plan_cache = PlanCache::at(&event.kind);
            let outcome = transaction::write(&disk, &caller, PATIENCE, |scene| {
                if first {
                    scene.session.elsewhere.extend(others.iter().cloned());
                    if matches!(
                        event.kind,
                        EventKind::Prompt { .. } | EventKind::Stop { .. } | EventKind::SessionEnded { .. }
                    ) {
                        let sites = scene.session.elsewhere.iter().map(|root| disk::locate(root));
                        let apart = |site: &Site| crate::local::dir(site) != crate::local::dir(scene.site);
                        // State that came with a repository could name any project.
                        let known = |site: &Site| crate::local::knows_session(site, &event.session);
                        queue.extend(sites.filter(apart).filter(known).map(Share::new));
                    }
                }
                engine::decide(scene, incident)
            })?;
            answer = answer.and(outcome);
            heard.inspect(|file| crate::local::touch(file));
        }
        Ok(answer)
    }
}
