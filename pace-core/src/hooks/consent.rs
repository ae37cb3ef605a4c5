//! The ways in which a person's approval reaches pace through a host.

use super::ProjectEvent;
use crate::base::frame::{BUDGET, fit};
use crate::base::text::counted;
use crate::config::RuleId;
use crate::event::{ApprovalChannel, EventKind, Ruling, ToolResult};
use crate::project::location::Role;
use crate::project::paths::PathKind;
use crate::project::root::Activation;
use crate::records::proof::Channel;
use crate::shell::Subcommand;
use crate::state::session::Dialog;
use crate::txn::Txn;
use crate::txn::guide::next_step;
use crate::verdict::approval::{Assent, Request};
use crate::{Result, commands, layouts};

fn call_id<'a>(event: &ProjectEvent<'a>) -> Option<&'a str> {
    match &event.sent.kind {
        EventKind::BeforeTool { call, .. } | EventKind::AfterTool { call, .. } => call.as_deref(),
        _ => None,
    }
}

/// Puts the agent's `pace approve` to the person, where the host has a dialog for that.
pub(super) fn ask(txn: &mut Txn, event: &ProjectEvent) -> Result<Ruling> {
    let position = event.commands.iter().position(|call| call.command == Subcommand::Approve);
    let Some(position) =
        position.filter(|_| event.host.approval == ApprovalChannel::Dialog && txn.policy().approval)
    else {
        return Ok(Ruling::Pass);
    };
    if position > 0 || event.writes.iter().any(|write| write.kind == Some(PathKind::Planning(Role::Plan))) {
        let reason = "[pace: unapproved] The user has to see the plan as it will stand. Run the rest first, and \
            then `pace approve` as a command of its own.";
        return Ok(Ruling::Deny { rule: RuleId::Unapproved.name().into(), reason: reason.into() });
    }
    // These would run before the approval is recorded, and be refused for the lack of it.
    if event.commands.iter().any(|call| call.command.facts().rests_on_approval) {
        let reason = "[pace: unapproved] The user's yes counts only once this command has ended. Run `pace approve` \
            as a command of its own, and then the rest.";
        return Ok(Ruling::Deny { rule: RuleId::Unapproved.name().into(), reason: reason.into() });
    }
    let request = txn.request_to_approve(event.commands[position].plan.as_deref());
    // Where there is nothing to show, the command itself says why.
    let Some(mut request) = request.ok().filter(|request| !request.items.is_empty()) else {
        return Ok(Ruling::Pass);
    };
    let reason = super::dialog::fitted(&mut request);
    if request.items.is_empty() {
        let reason = "[pace: unapproved] The first phase that waits is too long for the dialog to show. Shorten its \
            title, Files or Verify, then run `pace approve` again.";
        return Ok(Ruling::Deny { rule: RuleId::Unapproved.name().into(), reason: reason.into() });
    }
    txn.session.asked = Some(Dialog { call: call_id(event).map(Into::into), request, ran: false });
    Ok(Ruling::Ask { reason })
}

/// The call that the dialog was about has ended. If it ran at all, the person accepted what the dialog showed.
pub(super) fn by_dialog(txn: &mut Txn, event: &ProjectEvent, result: ToolResult) -> Result<()> {
    let approves = event.commands.iter().any(|call| call.command == Subcommand::Approve);
    // A host may report a call that was declined as one that failed.
    let surely_ran = !matches!(result, ToolResult::Failed | ToolResult::Cancelled);
    let is_accepted = |dialog: &mut Dialog| {
        approves && dialog.call.as_deref() == call_id(event) && (surely_ran || dialog.ran)
    };
    match txn.session.asked.take_if(is_accepted) {
        Some(dialog) => grant(txn, &dialog.request, Channel::Dialog),
        None => Ok(()),
    }
}

/// A turn begins. If a dialog is still unanswered the person said no, and giving the plan up is off the table.
pub(super) fn declined(txn: &mut Txn) {
    if let Some(dialog) = txn.session.asked.take() {
        txn.shared.abandon.take_if(|(plan, _)| *plan == dialog.request.plan);
        txn.shared.changed_tests.take_if(|_| dialog.request.plan.is_empty());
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
    txn.say(format!("[pace] The user approved {}. {}", counted(request.items.len(), "item"), receipt.next));
    crate::briefing::brief::assume_known(txn);
    Ok(())
}
