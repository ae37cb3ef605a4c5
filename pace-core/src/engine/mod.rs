//! From an event to an answer: tries the rules, and keeps the session's books.

mod consent;
mod dialog;
mod incident;
mod lifecycle;
mod stop;
mod tools;

use jiff::SignedDuration;

pub use incident::{Delivery, Incident, PaceCall, Write};

use crate::Result;
use crate::config::Level;
use crate::context::{BUDGET, fit};
use crate::event::{EventKind, Outcome, Ruling};
use crate::log::LogKind;
use crate::rules::{ADVICE, Finding, RULES, Rule};
use crate::scene::Scene;
use crate::site::{Activation, Signal};
use crate::text::{inert, mark, shell_word};

/// Answers one event in a project where pace gives advice or enforces its rules.
pub fn decide(scene: &mut Scene, mut incident: Incident) -> Result<Outcome> {
    let event = incident.event;
    scene.audience = event.subagent.clone().unwrap_or_default();
    incident.redelivered = is_redelivery(scene, &incident);
    // A refusal has to be given each time. Anything else was answered by the first delivery.
    if incident.redelivered && !matches!(event.kind, EventKind::BeforeTool { .. }) {
        return Ok(Outcome::default());
    }
    incident.place_writes(scene);

    scene.observe(&incident);
    if incident.may_lead_to_plan_edit() {
        scene.take_over();
    }

    let mut outcome = Outcome::default();
    try_rules(scene, &incident, &mut outcome)?;
    if outcome.ruling == Ruling::Pass {
        stop::gate(scene, &incident, &mut outcome)?;
    }
    if outcome.ruling == Ruling::Pass {
        match &event.kind {
            EventKind::SessionStarted { source } => lifecycle::started(scene, *source)?,
            EventKind::Prompt { text, automatic } => lifecycle::prompted(scene, &incident, text, *automatic)?,
            EventKind::ApproveCommand => outcome.notice = Some(consent::by_command(scene)?),
            EventKind::BeforeTool { .. } => outcome.ruling = tools::before(scene, &incident)?,
            EventKind::AfterTool { tool, result, .. } => tools::after(scene, &incident, tool, *result)?,
            EventKind::Stop { cause, .. } => {
                outcome.notice = outcome.notice.or_else(|| consent::reminder(scene, &incident));
                stop::permitted(scene, &incident, *cause);
            }
            EventKind::SubagentStarted => lifecycle::subagent_started(scene),
            EventKind::Compacting => lifecycle::compacting(scene, incident.host)?,
            EventKind::SessionEnded { cleared } => lifecycle::ended(scene, &event.session, *cleared)?,
            EventKind::ConfigChanged { .. } => {}
        }
    }
    if reaches_model(&incident) && outcome.ruling == Ruling::Pass {
        outcome.context = scene.collect_mail();
    }
    if let Ruling::Deny { reason, .. } = &mut outcome.ruling {
        let opens_work = |call: &PaceCall| ["fix", "start", "upgrade"].contains(&call.command.as_str());
        if incident.coming_edits().is_some() && incident.commands.iter().any(opens_work) {
            reason.push_str(" None of this command ran: run its pace part first, as a command of its own.");
        }
        if incident.remote {
            *reason =
                reason.replace("`pace ", &format!("`pace -C {} ", shell_word(scene.site.root.as_str())));
        }
        *reason = fit(std::mem::take(reason), BUDGET);
    }
    Ok(outcome)
}

/// The one line that a directory without pace earns at session start.
pub fn suggestion(signal: &Signal) -> String {
    let (seen, command) = match signal {
        Signal::OutsidePlan(path) => (format!("There is a plan at {}", inert(path.as_str(), 200)), "init"),
        Signal::PmStore => ("There is a pm store here".into(), "init --migrate"),
        Signal::CodeFiles => ("There is code here".into(), "init"),
    };
    format!("pace: {seen}, and pace is not set up. `pace {command}` turns it on.")
}

/// What an agent is told of a first or second code file, under `activation = "eager"`.
pub const GROWING: &str = "[pace] From its third code file on, this project's edits need a plan or a fix. If the work \
    will get that far, run `pace new \"title\" --phase \"first step\"` now.";

fn try_rules(scene: &mut Scene, incident: &Incident, outcome: &mut Outcome) -> Result<()> {
    let enforced = scene.site.activation == Activation::Enforced;
    for rule in if enforced { RULES } else { ADVICE } {
        let level = scene.config.level(rule);
        if level == Level::Off {
            continue;
        }
        let Some(finding) = (rule.check)(scene, incident)? else { continue };
        let kind = &incident.event.kind;
        let refusal = match (level, kind) {
            (Level::Deny, EventKind::BeforeTool { .. } | EventKind::ConfigChanged { .. }) => LogKind::Refused,
            (Level::Deny, EventKind::Stop { repeated, .. }) if stop::admit_hold(scene, rule, *repeated) => {
                LogKind::Held
            }
            (Level::Deny, EventKind::Stop { .. }) => {
                stop::let_go(scene, rule, &finding.cause, outcome);
                return Ok(());
            }
            _ => {
                warn(scene, incident, rule, &finding, outcome);
                continue;
            }
        };
        scene.log(refusal, Some(rule.name), &finding.cause);
        outcome.ruling = Ruling::Deny { rule: rule.name.into(), reason: worded(rule, &finding) };
        break;
    }
    Ok(())
}

fn warn(scene: &mut Scene, incident: &Incident, rule: &Rule, finding: &Finding, outcome: &mut Outcome) {
    let occasion = finding.occasion.clone().unwrap_or_else(|| match scene.active_in_plan() {
        crate::active::Active::Phase(focus) => format!("{} {}", focus.work.place.id, focus.phase().id),
        _ => String::new(),
    });
    if scene.is_news(rule.name, &occasion) {
        scene.log(LogKind::Warned, Some(rule.name), &finding.cause);
        scene.say(worded(rule, finding));
        // The model will not hear of it until the next prompt, so the person is told now.
        if matches!(incident.event.kind, EventKind::Stop { .. }) {
            outcome.notice.get_or_insert_with(|| format!("pace ({}): {}", rule.name, finding.cause));
        }
    }
}

fn worded(rule: &Rule, finding: &Finding) -> String {
    format!("[pace: {}] {} {}", rule.name, finding.cause, finding.next)
}

fn reaches_model(incident: &Incident) -> bool {
    match incident.event.kind {
        EventKind::SessionStarted { .. }
        | EventKind::SubagentStarted
        | EventKind::ApproveCommand
        | EventKind::AfterTool { .. } => true,
        EventKind::Prompt { .. } => incident.host.context_on_prompt,
        EventKind::BeforeTool { .. } => incident.host.context_before_tool,
        _ => false,
    }
}

/// Whether the event has come before, as it does when a host has pace both as a plugin and in its settings.
fn is_redelivery(scene: &mut Scene, incident: &Incident) -> bool {
    const WINDOW: SignedDuration = SignedDuration::from_secs(2);
    let Some(delivery) = incident.delivery else { return false };
    let previous = scene.session.last.replace((delivery, scene.now));
    let twin = previous.filter(|(last, at)| {
        last.payload == delivery.payload && scene.now.duration_since(*at).abs() < WINDOW
    });
    match &incident.event.kind {
        EventKind::BeforeTool { .. } => scene.session.calls.contains(&tools::call_mark(incident)),
        EventKind::AfterTool { call: Some(_), .. } => {
            !tools::remember(scene, mark(delivery.payload.to_le_bytes()))
        }
        // Two held stops can be alike to the byte; then only the route tells.
        EventKind::Stop { repeated: true, .. } if !incident.host.distinct_stops => {
            let twice = twin.is_some_and(|(last, _)| last.by_plugin != delivery.by_plugin);
            scene.session.last.take_if(|_| twice);
            twice
        }
        _ => twin.is_some(),
    }
}
