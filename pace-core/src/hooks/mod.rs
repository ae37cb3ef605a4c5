//! From an event to an answer: tries the rules, and keeps the session's books.

mod consent;
mod dialog;
mod endings;
pub mod gate;
mod git_moves;
mod lifecycle;
mod observe;
mod other_tools;
mod paused;
mod project_event;
pub mod rules;
mod stop;
mod tools;
mod touch;
mod unfold;

use jiff::SignedDuration;

pub use project_event::{ProjectEvent, Write};

use crate::base::frame::{BUDGET, fit};
use crate::base::text::{escape_for_model, hash32};
use crate::briefing::doctrine;
use crate::config::{Level, RuleId};
use crate::event::{EventKind, Outcome, Ruling};
use crate::hooks::rules::{ADVICE, RULES, Rule, Violation};
use crate::layouts::signs::Signal;
use crate::project::changes::Effect;
use crate::project::paths::SCRATCH;
use crate::project::root::Activation;
use crate::records::log::LogKind;
use crate::shell::{PaceCall, Subcommand};
use crate::txn::Txn;
use crate::{Result, commands};

/// Answers one event in a project where pace gives advice or enforces its rules.
pub fn decide(txn: &mut Txn, mut event: ProjectEvent) -> Result<Outcome> {
    let sent = event.sent;
    txn.subagent = sent.subagent.clone().unwrap_or_default();
    (txn.is_remote, txn.is_for_event) = (event.remote, true);
    event.redelivered = is_redelivery(txn, &event);
    // A refusal has to be given each time. Anything else was answered by the first delivery.
    if event.redelivered && !matches!(sent.kind, EventKind::BeforeTool { .. }) {
        return Ok(Outcome::default());
    }
    if txn.session.turn.began.is_none() {
        let is_opening = matches!(sent.kind, EventKind::SessionStarted { .. } | EventKind::Prompt { .. });
        (txn.session.turn.began, txn.session.turn.is_partial) = (Some(txn.now), !is_opening);
    }
    if txn.session.host.is_empty() {
        txn.session.host = event.host.name.into();
    }
    if let Some(outcome) = paused::answer(txn, &event)? {
        return Ok(outcome);
    }
    event.place_writes(txn);

    observe::observe(txn, &event);
    if event.may_lead_to_plan_edit() {
        txn.take_over();
    }

    let mut outcome = Outcome::default();
    let scenes = unfold::later_edits(txn, &mut event);
    let sooner = event.has_later_edits().then(|| event.before_change_of_work());
    touch::prepare(txn, sooner.as_ref().unwrap_or(&event))?;
    try_rules(txn, sooner.as_ref().unwrap_or(&event), &mut outcome)?;
    for scene in scenes {
        if outcome.ruling == Ruling::Pass {
            try_rules_ahead(txn, scene, &mut outcome)?;
        }
    }

    if outcome.ruling == Ruling::Pass {
        match &sent.kind {
            EventKind::SessionStarted { source } => lifecycle::started(txn, *source)?,
            EventKind::Prompt { text, automatic } => lifecycle::prompted(txn, &event, text, *automatic)?,
            EventKind::ApproveCommand => outcome.notice = Some(consent::by_command(txn)?),
            EventKind::BeforeTool { .. } => outcome.ruling = tools::before(txn, &event)?,
            EventKind::AfterTool { tool, result, .. } => {
                other_tools::after_call(txn, &event)?;
                tools::after(txn, &event, tool, *result)?;
            }
            EventKind::Stop { .. } if event.is_twin => {}
            EventKind::Stop { tasks, .. } => {
                let reminder = consent::reminder(txn, &event);
                txn.session.tasks.clone_from(tasks);
                let notices = [outcome.notice, stop::permitted(txn, &event)?, reminder];
                outcome.notice = notices.into_iter().flatten().reduce(|first, next| first + "\n" + &next);
            }
            EventKind::SubagentStarted => lifecycle::subagent_started(txn),
            EventKind::Compacting => lifecycle::compacting(txn, event.host)?,
            EventKind::SessionEnded { cleared } => lifecycle::ended(txn, &sent.session, *cleared)?,
            EventKind::ConfigChanged { .. } => {}
        }
    }
    tell_of_disputes(txn, &event, &mut outcome);
    if reaches_model(&event) && outcome.ruling == Ruling::Pass {
        consent::pass_on_rejection(txn);
        outcome.context = txn.take_pending_text();
    }
    if let Ruling::Deny { reason, .. } = &mut outcome.ruling {
        let opens_work = |call: &PaceCall| call.command.facts().opens_work;
        if event.has_later_edits() {
            reason.push_str(" None of this command ran, its pace part included.");
        } else if event.coming_edits().is_some() && event.commands.iter().any(opens_work) {
            reason.push_str(" None of this command ran: run its pace part first, as a command of its own.");
        }

        *reason = fit(std::mem::take(reason), BUDGET);
    }
    Ok(outcome)
}

/// The one line that a directory without pace earns at session start.
pub fn suggestion(signal: &Signal) -> String {
    let (seen, command) = match signal {
        Signal::OutsidePlan(path) => {
            (format!("There is a plan at {}", escape_for_model(path.as_str(), 200)), "init")
        }
        Signal::PmStore => ("There is a pm store here".into(), "init --migrate"),
        Signal::CodeFiles => ("There is code here".into(), "init"),
    };
    format!("pace: {seen}, and pace is not set up. `pace {command}` turns it on.")
}

/// What an agent is told of a first or second code file, under `activation = "eager"`.
pub const GROWING: &str = "[pace] From its third code file on, this project's edits need a plan or a fix. If the work \
    will get that far, run `pace new \"title\" --phase \"first step\"` now.";

fn try_rules(txn: &mut Txn, event: &ProjectEvent, outcome: &mut Outcome) -> Result<()> {
    let enforced = txn.project.activation == Activation::Enforced;
    for rule in if enforced { RULES } else { ADVICE } {
        if rule.id == RuleId::NoActiveWork {
            take_up_work(txn, event)?;
        }
        let level = txn.config.level(rule.id);
        if level == Level::Off {
            continue;
        }
        let Some(violation) = (rule.check)(txn, event)? else { continue };
        if violation.carries_doctrines {
            doctrine::take_unread(txn);
        }
        let kind = &event.sent.kind;
        let refusal = match (level, kind) {
            (Level::Deny, EventKind::BeforeTool { .. } | EventKind::ConfigChanged { .. }) => LogKind::Refused,
            (Level::Deny, EventKind::Stop { repeated, .. })
                if stop::admit_hold(txn, rule, violation.hold, *repeated)? =>
            {
                LogKind::Held
            }
            (Level::Deny, EventKind::Stop { .. }) => {
                stop::let_go(txn, rule, &violation.cause, outcome);
                return Ok(());
            }
            _ => {
                warn(txn, event, rule, &violation, outcome);
                continue;
            }
        };
        txn.log(refusal, Some(rule.name), &violation.cause);
        outcome.ruling = Ruling::Deny { rule: rule.name.into(), reason: worded(rule, &violation) };
        break;
    }
    Ok(())
}

/// Tries the rules on edits that come later in a command. Only what is said and logged of them is kept.
fn try_rules_ahead<'t>(
    txn: &mut Txn<'t>,
    scene: unfold::LaterEdits<'t, '_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let unfold::LaterEdits { txn: mut ahead, event } = scene;
    // This work opens in earnest once the command has run, and is announced then.
    commands::take_up::for_edit(&mut ahead, &event.edits())?;
    if touch::nears_budget(&ahead, &event) {
        ahead.look_through(txn)?;
    }
    ahead.session.told = std::mem::take(&mut txn.session.told);
    let rehearsed = ahead.effects.len();
    try_rules(&mut ahead, &event, outcome)?;
    txn.session.told = std::mem::take(&mut ahead.session.told);
    txn.effects.extend(ahead.effects.drain(rehearsed..).filter(|effect| matches!(effect, Effect::Log(_))));
    Ok(())
}

/// Opens the work that the edits of `event` imply, and makes the place for scratch files once it is wanted.
fn take_up_work(txn: &mut Txn, event: &ProjectEvent) -> Result<()> {
    if let Some(paths) = event.coming_edits()
        && let Some(opened) = commands::take_up::for_edit(txn, &paths)?
    {
        if event.commands.iter().all(|call| call.command != Subcommand::Done) {
            txn.say(format!("[pace] {opened}"));
        }
        // The budget of a fix that has just opened was not yet in question.
        touch::prepare(txn, event)?;
    }
    let is_scratch = |write: &Write| txn.project.shown(&write.path).starts_with(SCRATCH);
    if event.coming_writes().any(is_scratch) {
        commands::scratch::make_place(txn);
    }
    Ok(())
}

fn warn(txn: &mut Txn, event: &ProjectEvent, rule: &Rule, violation: &Violation, outcome: &mut Outcome) {
    let occasion = violation.occasion.clone().unwrap_or_else(|| match txn.active_in_plan() {
        crate::txn::active::Active::Phase(focus) => {
            format!("{} {}", focus.loaded.location.id, focus.phase().id)
        }
        _ => String::new(),
    });
    if txn.is_news(&format!("{} {}", rule.name, violation.variety), &occasion) {
        txn.log(LogKind::Warned, Some(rule.name), &violation.cause);
        txn.say(worded(rule, violation));
        // The model will not hear of it until the next prompt, so the person is told now.
        if matches!(event.sent.kind, EventKind::Stop { .. }) {
            outcome.notice.get_or_insert_with(|| format!("pace ({}): {}", rule.name, violation.cause));
        }
    }
}

fn worded(rule: &Rule, violation: &Violation) -> String {
    format!("[pace: {}] {} {}", rule.name, violation.cause, violation.next).trim_end().into()
}

fn reaches_model(event: &ProjectEvent) -> bool {
    match event.sent.kind {
        EventKind::SessionStarted { .. }
        | EventKind::SubagentStarted
        | EventKind::ApproveCommand
        | EventKind::AfterTool { .. } => true,
        EventKind::Prompt { .. } => event.host.context_on_prompt,
        EventKind::BeforeTool { .. } => event.host.context_before_tool,
        _ => false,
    }
}

/// Whether the event has come before, as it does when a host has pace both as a plugin and in its settings.
fn is_redelivery(txn: &mut Txn, event: &ProjectEvent) -> bool {
    const WINDOW: SignedDuration = SignedDuration::from_secs(2);
    let Some(delivery) = event.delivery else { return false };
    let previous = txn.session.last.replace((delivery, txn.now));
    let twin = previous
        .filter(|(last, at)| last.payload == delivery.payload && txn.now.duration_since(*at).abs() < WINDOW);
    match &event.sent.kind {
        EventKind::BeforeTool { .. } => txn.session.calls.contains(&tools::call_mark(event)),
        EventKind::AfterTool { call: Some(_), .. } => {
            !tools::remember(txn, hash32(delivery.payload.to_le_bytes()))
        }
        // Two held stops can be alike to the byte; then only the route tells.
        EventKind::Stop { repeated: true, .. } if !event.host.distinct_stops => {
            let twice = twin.is_some_and(|(last, _)| last.by_plugin != delivery.by_plugin);
            txn.session.last.take_if(|_| twice);
            twice
        }
        _ => twin.is_some(),
    }
}

/// Tells the agent once, and the person at each stop, that a command's change to pace's own files does not count.
fn tell_of_disputes(txn: &mut Txn, event: &ProjectEvent, outcome: &mut Outcome) {
    let is_stop = event.is_stop(txn) && outcome.ruling == Ruling::Pass;
    let ran_script = matches!(event.sent.kind, EventKind::AfterTool { .. })
        && event.shell.is_some_and(|shell| shell.opaque);
    let Some(words) = (is_stop || ran_script).then(|| txn.disputes_in_words()).flatten() else { return };
    if txn.is_news("disputes", &words) {
        txn.log(LogKind::Refused, Some(RuleId::Protected.name()), &words);
        txn.say(format!("[pace: {}] {words}", RuleId::Protected.name()));
    }
    if is_stop {
        outcome.notice =
            Some(outcome.notice.take().map_or(String::new(), |first| first + "\n") + "pace: " + &words);
    }
}
