//! From a host's payload to its reply, whatever goes wrong on the way.

mod dispatch;
mod targets;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use camino::Utf8Path;
use jiff::Timestamp;
use pace_core::base::text::{excerpt, hash32};
use pace_core::event::{Delivery, Event, EventKind, HostTraits, Outcome};
use pace_core::records::log::{LogEntry, LogKind};
use pace_core::{Error, ErrorKind, Result};

use crate::Project;
use crate::hook::dispatch::Dispatch;
use crate::hosts::{self, Undelivered};
use crate::store::local::Local;
use crate::store::locate::locate;
use crate::sys::{env, files};

/// The largest payload. A host's limit on one tool call is far lower.
pub const PAYLOAD_LIMIT: usize = 256 << 20;

/// Answers a host's raw payload with the text that the host expects. It never fails: when pace cannot do its
/// job, the agent goes on, the person is told, and the log has the cause.
pub fn hook(payload: &[u8], host: Option<&str>) -> String {
    if env::is_in_harness() { String::new() } else { answer_payload(payload, host, None) }
}

fn answer_payload(payload: &[u8], host: Option<&str>, project: Option<&Project>) -> String {
    let received = if payload.len() <= PAYLOAD_LIMIT {
        guarded(|| hosts::receive(payload, host, &env::var))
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
    let arrival = Delivery { payload: hash32(payload), by_plugin: env::var("CLAUDE_PLUGIN_ROOT").is_some() };
    let event = &*project.map_or(Cow::Borrowed(event), |project| project.rebase(event));
    let plan = project.map_or_else(|| env::var("PLAN_ID"), |project| project.caller.plan.clone());
    let agent = project.map_or_else(env::agent, |project| project.caller.agent.clone());
    let dispatch = Dispatch {
        event,
        roots: &delivery.roots,
        host: delivery.traits,
        delivery: Some(arrival),
        plan,
        agent,
    };
    match guarded(|| dispatch.answer()) {
        Ok(outcome) => delivery.reply(&outcome),
        Err(error) => {
            let is_news = log_failure(&event.cwd, Some(&event.session), &error);
            // A broken file stays broken, so the person hears of it once, and again when a turn ends unchecked.
            let is_due =
                is_news || matches!(event.kind, EventKind::Stop { .. } | EventKind::SessionStarted { .. });
            delivery.reply(&if is_due { Undelivered::from(error).outcome() } else { Outcome::default() })
        }
    }
}

/// Turns a panic in `loaded` into an error.
fn guarded<T, E: From<Error>>(loaded: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let crashed =
        || Error::new(ErrorKind::Io, "pace crashed", "Please report this, with the output of `pace log`.");
    catch_unwind(AssertUnwindSafe(loaded)).unwrap_or_else(|_| Err(crashed().into()))
}

fn give_up(error: Error) -> String {
    if let Ok(dir) = files::real_dir(".".as_ref()) {
        log_failure(&dir, None, &error);
    }
    Undelivered::from(error).reply()
}

/// Logs `error`, unless it is about a broken file and `session` has met it before. Says whether it was new.
fn log_failure(dir: &Utf8Path, session: Option<&str>, error: &Error) -> bool {
    let site = locate(&files::resolve(dir));
    // The disk may be the very trouble, and the person is then told in any case.
    let Some(local) = site.is_live().then(|| Local::exclusive(&site, Duration::ZERO).ok()).flatten() else {
        return true;
    };
    let (session, message) = (session.map(String::from), excerpt(&error.message, 400));
    let is_same = |earlier: &LogEntry| earlier.session == session && earlier.message == message;
    if error.kind == ErrorKind::Invalid && local.read_log().is_ok_and(|log| log.iter().any(is_same)) {
        return false;
    }
    let (ts, kind) = (Timestamp::now(), LogKind::Error);
    let _ = local.log(&LogEntry { ts, session, agent: None, plan: None, kind, rule: None, message });
    true
}

impl Project {
    /// Answers an event from a harness of your own. A relative `cwd` starts from this project's directory.
    pub fn handle(&self, event: &Event) -> Result<Outcome> {
        let event = &*self.rebase(event);
        Dispatch {
            event,
            roots: &[],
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
