//! The ways in which a person's approval reaches pace through a host.

use super::ProjectEvent;
use crate::base::frame::{BUDGET, data, first_of, fit};
use crate::base::text::counted;
use crate::config::RuleId;
use crate::event::{ApprovalChannel, EventKind, Ruling, ToolResult};
use crate::plan::Status;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::Role;
use crate::project::root::Activation;
use crate::records::proof::{ApprovalKind, Channel};
use crate::shell::{PaceCall, Subcommand};
use crate::state::session::{Dialog, DialogStage};
use crate::txn::Txn;
use crate::txn::guide::{get_approval, next_step};
use crate::verdict::approval::{Assent, Item, Request};
use crate::{Result, commands, layouts};

fn call_id<'a>(event: &ProjectEvent<'a>) -> Option<&'a str> {
    match &event.sent.kind {
        EventKind::BeforeTool { call, .. } | EventKind::AfterTool { call, .. } => call.as_deref(),
        _ => None,
    }
}

/// Puts the agent's `pace approve` to the person, where the host has a dialog for that.
pub(super) fn ask(txn: &mut Txn, event: &ProjectEvent) -> Result<Ruling> {
    // A host says nothing of a declined call, and whatever runs `pace approve` later must not pass for it.
    let is_passed_over = |dialog: &&mut Dialog| {
        event.shell.is_some()
            && dialog.subagent == txn.subagent
            && (dialog.call.is_none() || dialog.call.as_deref() != call_id(event))
    };
    if let Some(dialog) = txn.session.asked.as_mut().filter(is_passed_over) {
        dialog.stage = DialogStage::Declined;
    }
    let mut asking = event.commands.iter().filter(|call| call.command == Subcommand::Approve);
    let has_dialog = event.host.approval == ApprovalChannel::Dialog && txn.policy().approval;
    let Some(call) = asking.next().filter(|_| has_dialog) else { return Ok(Ruling::Pass) };
    let refuse = |reason: &str| {
        Ok(Ruling::Deny {
            rule: RuleId::Unapproved.name().into(),
            reason: format!("[pace: unapproved] {reason}"),
        })
    };
    if let Some(said) = txn.unheard_rejection() {
        return refuse(&said);
    }
    let later = || event.commands.iter().filter(|later| later.position > call.position);
    let is_relied_on = later().any(|later| later.command.facts().rests_on_approval);
    let too_soon = "The user's yes counts only once this command has ended. End it at `pace approve`, and run the rest \
        as a command of its own.";
    // Closing moves the ledger in which the yes has yet to be recorded.
    if later().any(|later| matches!(later.command, Subcommand::Approve | Subcommand::Close)) {
        return refuse(too_soon);
    }
    // What these have to show is known only once the check has run, and refusing would cost that run.
    if event
        .commands
        .iter()
        .any(|other| other.position < call.position && other.has_option("--tests-changed"))
    {
        if is_relied_on {
            return refuse(too_soon);
        }
        note_dialog(txn, event, Request::default());
        return Ok(Ruling::Pass);
    }
    // The dialog names what the fix has changed, and a rehearsal takes no look of its own.
    if event.commands.iter().any(|other| other.command == Subcommand::Upgrade) {
        txn.catch_up()?;
    }
    let may_be_passed_over = |other: &PaceCall| {
        other.command.facts().moves_work && (call.stage..call.position).contains(&other.position)
    };
    let is_certain = !event.commands.iter().any(may_be_passed_over);
    let Some(ahead) = is_certain.then(|| super::unfold::rehearse(txn, event, call.position)).flatten() else {
        return refuse(
            "The user has to see the plan as it will stand. Run the rest first, and then `pace approve` as a \
            command of its own.",
        );
    };
    let named =
        call.plan.as_deref().filter(|id| ahead.open_plan().is_none_or(|loaded| loaded.location.id != *id));
    let request = ahead.request_to_approve(named);
    // Where there is nothing to show, the command itself says why.
    let Ok(mut request) = request else { return Ok(Ruling::Pass) };
    if !request.is_only_scope() && is_relied_on {
        return refuse(too_soon);
    }
    let mut ruling = Ruling::Pass;
    if !request.items.is_empty() {
        ruling = Ruling::Ask { reason: super::dialog::fitted(&mut request) };
        if request.items.is_empty() {
            return refuse(
                "The first phase that waits is too long for the dialog to show. Shorten its title, Files or Verify, \
                then run `pace approve` again.",
            );
        }
        txn.settle_rejection(&request.plan);
    }
    note_dialog(txn, event, request);
    Ok(ruling)
}

fn note_dialog(txn: &mut Txn, event: &ProjectEvent, request: Request) {
    let (call, subagent) = (call_id(event).map(Into::into), txn.subagent.clone());
    txn.session.asked = Some(Dialog { call, request, subagent, stage: DialogStage::Shown });
}

/// The call that the dialog was about has ended. If it ran at all, the person accepted what the dialog showed.
pub(super) fn by_dialog(txn: &mut Txn, event: &ProjectEvent, result: ToolResult) -> Result<()> {
    let approves = event.commands.iter().any(|call| call.command == Subcommand::Approve);
    // A host may report a call that was declined as one that failed.
    let surely_ran = !result.has_failed();
    let is_accepted = |dialog: &mut Dialog| {
        approves
            && dialog.call.as_deref() == call_id(event)
            && (surely_ran || dialog.stage == DialogStage::Ran)
    };
    match txn.session.asked.take_if(is_accepted) {
        // The part of the command that was to make the plan may have failed.
        Some(Dialog { request, .. })
            if !request.items.is_empty()
                && (request.plan.is_empty() || txn.plans().named(&request.plan).is_ok()) =>
        {
            grant(txn, &request, Channel::Dialog)?;
            if event.commits() {
                txn.say("[pace] The approval was recorded after this command's commit, so commit `.planning` and `.pace` once more.");
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// A turn begins. If a dialog is still unanswered the person said no, and giving the plan up is off the table.
pub(super) fn declined(txn: &mut Txn) {
    if let Some(dialog) = txn.session.asked.take() {
        txn.shared.abandon.take_if(|(plan, _)| *plan == dialog.request.plan);
        txn.shared.changed_tests.take_if(|_| dialog.request.plan.is_empty());
    }
}

/// Gives the agent a no that the person said at their terminal, unless its brief has just done so.
pub(super) fn pass_on_rejection(txn: &mut Txn) {
    if let Some(said) = txn.unheard_rejection()
        && !txn.told().pending_text.iter().any(|text| text.contains(&said))
    {
        txn.say(format!("[pace] {said}"));
    }
}

/// The person typed the host's approve command. Gives what they are told.
pub(super) fn by_command(txn: &mut Txn) -> Result<String> {
    let request = txn.request_to_approve(None);
    Ok(match request {
        Ok(request) if request.items.is_empty() => "pace: nothing waits for approval.".into(),
        Ok(request) => {
            grant(txn, &request, Channel::Command)?;
            fit(format!("pace: approved.\n{request}"), BUDGET)
        }
        Err(error) => format!("pace: nothing was approved: {error}. {}", error.hint),
    })
}

/// A prompt has come, which on some hosts answers a pending request.
pub(super) fn by_reply(txn: &mut Txn, event: &ProjectEvent, text: &str) -> Result<()> {
    let session = txn.session_id();
    let pending = txn.shared.pending.as_mut().filter(|pending| pending.is_from(session));
    let Some(pending) = pending else { return Ok(()) };
    let overtaken = std::mem::replace(&mut pending.overtaken, true);
    let agrees = Assent::of(text).is_some_and(|assent| assent == Assent::Explicit || !overtaken);
    if !agrees || event.host.approval != ApprovalChannel::Reply {
        return Ok(());
    }
    let pending = pending.clone();
    match request_of(txn, &pending.plan) {
        Ok(request) if request.seal() == pending.seal => return grant(txn, &request, Channel::Reply),
        _ => txn.say(
            "[pace] Nothing was approved: the plan changed after it was shown. Run `pace approve` again.",
        ),
    }
    txn.shared.pending = None;
    Ok(())
}

/// What a yes would approve, in pace's own words, since the agent may have put it otherwise.
pub(super) fn reminder(txn: &Txn, event: &ProjectEvent) -> Option<String> {
    let pending = txn
        .shared
        .pending
        .as_ref()
        .filter(|pending| !pending.overtaken && pending.is_from(txn.session_id()))?;
    let request = request_of(txn, &pending.plan).ok().filter(|request| request.seal() == pending.seal)?;
    (event.host.approval == ApprovalChannel::Reply)
        .then(|| format!("pace: reply \"approve\" to approve this.\n{request}"))
}

fn request_of(txn: &Txn, plan: &str) -> Result<Request> {
    txn.request_to_approve(Some(plan))
}

/// The person accepted the host's plan dialog.
pub(super) fn by_plan_dialog(txn: &mut Txn, event: &ProjectEvent, text: &str) -> Result<()> {
    txn.session.proposal = None;
    if event.sent.subagent.is_some() {
        return Ok(());
    }
    let Some(receipt) = import(txn, text)? else { return Ok(()) };
    let mut loaded = txn.plan_for_edit()?;
    let mut request = txn.pending_request(&loaded)?;
    // Where the plan became one phase among others, the dialog showed only that.
    request.items.retain(|item| receipt.id.as_ref().is_none_or(|id| *id == item.phase));
    commands::grant_in(txn, &mut loaded, &request, Channel::PlanDialog)?;
    layouts::of(&loaded.location).show_proofs(txn, &mut loaded);
    let file = loaded.location.file(Role::Plan);
    txn.adopt(loaded);
    let next = next_step(txn);
    txn.say(format!("[pace] The accepted plan is now {}, and approved. {next}", txn.project.shown(&file)));
    crate::briefing::doctrine::tell_unread(txn);
    Ok(())
}

/// The context was cleared from the plan dialog. That fires no event, so the plan is kept unapproved.
pub(super) fn keep_proposal(txn: &mut Txn) -> Result<()> {
    txn.session.proposal.take().map_or(Ok(()), |text| import(txn, &text).map(drop))
}

/// Makes a plan of `text`, if it holds one.
fn import(txn: &mut Txn, text: &str) -> Result<Option<commands::Receipt>> {
    let draft = crate::plan::import::from_markdown(text, "Accepted plan").ok();
    let Some(draft) = draft.filter(|_| txn.project.activation == Activation::Enforced) else {
        return Ok(None);
    };
    commands::create_from(txn, draft, text).map(Some)
}

fn grant(txn: &mut Txn, request: &Request, by: Channel) -> Result<()> {
    let receipt = commands::grant(txn, request, by)?;
    if request.plan.is_empty() {
        txn.say(format!("[pace] The user agreed. {} {}", receipt.message, receipt.next).trim_end());
        return Ok(());
    }
    let approved = format!("[pace] The user approved {}", counted(request.items.len(), "item"));
    let (waiting, tasks) = txn
        .open_plan()
        .filter(|loaded| loaded.location.id == request.plan)
        .map(|loaded| differences(txn, &loaded, request))
        .unwrap_or_default();
    let mut text = if waiting.is_empty() && tasks.is_empty() {
        approved + "."
    } else {
        approved + ", as they were shown."
    };
    if !tasks.is_empty() {
        text += &format!(" The tasks now differ from that, which needs no new approval:\n{}\n", data(tasks));
    }
    text += &match waiting.is_empty() {
        true => format!(" {}", receipt.next),
        false => format!(
            " They did not see this, so it is not approved:\n{}\n{}",
            data(waiting),
            get_approval(txn)
        ),
    };
    txn.say(text.replace("\n ", "\n"));
    crate::briefing::doctrine::tell_unread(txn);
    crate::briefing::brief::assume_known(txn);
    Ok(())
}

/// How `loaded` differs from what the person was `shown`: what still waits for them, and the tasks that changed.
fn differences(txn: &Txn, loaded: &LoadedPlan, shown: &Request) -> (Vec<String>, Vec<String>) {
    const MOST: usize = 5;
    let waiting = txn.pending_request(loaded).map(|request| request.items).unwrap_or_default();
    let line =
        |item: &Item| [item.headline()].into_iter().chain(item.terms()).collect::<Vec<_>>().join(" | ");
    let mut lines: Vec<_> = waiting.iter().take(MOST).map(line).collect();
    lines.extend((waiting.len() > MOST).then(|| format!("({} more left out)", waiting.len() - MOST)));
    let mut tasks = Vec::new();
    for item in shown.items.iter().filter(|item| item.matter == ApprovalKind::Scope) {
        let Some(phase) = loaded.plan.phase(&item.phase).filter(|phase| phase.title == item.title) else {
            continue;
        };
        let now: Vec<_> =
            phase.tasks.iter().filter(|task| task.status != Status::Skipped).map(|task| &task.text).collect();
        let added = now.iter().filter(|task| !item.tasks.contains(task)).map(|task| ("added", *task));
        let dropped = item.tasks.iter().filter(|task| !now.contains(task)).map(|task| ("dropped", task));
        tasks.extend(added.chain(dropped).map(|(how, task)| format!("Phase {}, {how}: {task}", phase.id)));
    }
    (lines, first_of(tasks.into_iter(), MOST, "tasks"))
}
