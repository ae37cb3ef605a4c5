//! The ways in which a person's approval reaches pace through a host.

use super::Incident;
use crate::approval::{Assent, Request};
use crate::context::{BUDGET, fit};
use crate::event::{ApprovalChannel, EventKind, Ruling, ToolResult};
use crate::guide::next_step;
use crate::layout::{Role, Zone};
use crate::proof::Channel;
use crate::rules::UNAPPROVED;
use crate::scene::Scene;
use crate::session::Dialog;
use crate::site::Activation;
use crate::text::counted;
use crate::work::Work;
use crate::{Result, ops};

fn call_id<'a>(incident: &Incident<'a>) -> Option<&'a str> {
    match &incident.event.kind {
        EventKind::BeforeTool { call, .. } | EventKind::AfterTool { call, .. } => call.as_deref(),
        _ => None,
    }
}

/// Puts the agent's `pace approve` to the person, where the host has a dialog for that.
pub(super) fn ask(scene: &mut Scene, incident: &Incident) -> Result<Ruling> {
    let position = incident.commands.iter().position(|call| call.command == "approve");
    let Some(position) =
        position.filter(|_| incident.host.approval == ApprovalChannel::Dialog && scene.policy().approval)
    else {
        return Ok(Ruling::Pass);
    };
    if position > 0 || incident.writes.iter().any(|write| write.zone == Some(Zone::Planning(Role::Plan))) {
        let reason = "[pace: unapproved] The user has to see the plan as it will stand. Run the rest first, and \
            then `pace approve` as a command of its own.";
        return Ok(Ruling::Deny { rule: UNAPPROVED.name.into(), reason: reason.into() });
    }
    // These would run before the approval is recorded, and be refused for the lack of it.
    if incident
        .commands
        .iter()
        .any(|call| ["done", "close", "check-complete"].contains(&call.command.as_str()))
    {
        let reason = "[pace: unapproved] The user's yes counts only once this command has ended. Run `pace approve` \
            as a command of its own, and then the rest.";
        return Ok(Ruling::Deny { rule: UNAPPROVED.name.into(), reason: reason.into() });
    }
    let request = match &incident.commands[position].plan {
        Some(id) => request_of(scene, id),
        None => scene.work().and_then(|work| ops::request(scene, &work)),
    };
    // Where there is nothing to show, the command itself says why.
    let Some(mut request) = request.ok().filter(|request| !request.items.is_empty()) else {
        return Ok(Ruling::Pass);
    };
    let reason = super::dialog::fitted(&mut request);
    if request.items.is_empty() {
        let reason = "[pace: unapproved] The first phase that waits is too long for the dialog to show. Shorten its \
            title, Files or Verify, then run `pace approve` again.";
        return Ok(Ruling::Deny { rule: UNAPPROVED.name.into(), reason: reason.into() });
    }
    scene.session.asked = Some(Dialog { call: call_id(incident).map(Into::into), request, ran: false });
    Ok(Ruling::Ask { reason })
}

/// The call that the dialog was about has ended. If it ran at all, the person accepted what the dialog showed.
pub(super) fn by_dialog(scene: &mut Scene, incident: &Incident, result: ToolResult) -> Result<()> {
    let approves = incident.commands.iter().any(|call| call.command == "approve");
    // A host may report a call that was declined as one that failed.
    let surely_ran = !matches!(result, ToolResult::Failed | ToolResult::Cancelled);
    let is_accepted = |dialog: &mut Dialog| {
        approves && dialog.call.as_deref() == call_id(incident) && (surely_ran || dialog.ran)
    };
    match scene.session.asked.take_if(is_accepted) {
        Some(dialog) => grant(scene, &dialog.request, Channel::Dialog),
        None => Ok(()),
    }
}

/// A turn begins. If a dialog is still unanswered the person said no, and giving the plan up is off the table.
pub(super) fn declined(scene: &mut Scene) {
    if let Some(dialog) = scene.session.asked.take() {
        scene.board.abandon.take_if(|(plan, _)| *plan == dialog.request.plan);
    }
}

/// The person typed the host's approve command. Gives what they are told.
pub(super) fn by_command(scene: &mut Scene) -> Result<String> {
    let request = scene.work().and_then(|work| ops::request(scene, &work));
    Ok(match request {
        Ok(request) if request.items.is_empty() => "pace: nothing waits for approval.".into(),
        Ok(request) => {
            grant(scene, &request, Channel::Command)?;
            fit(format!("pace: approved.\n{request}"), BUDGET)
        }
        Err(error) => format!("pace: nothing was approved: {error}. {}", error.hint),
    })
}

/// A prompt has come, which on some hosts answers a pending request.
pub(super) fn by_reply(scene: &mut Scene, incident: &Incident, text: &str) -> Result<()> {
    let session = scene.session_id();
    let pending = scene.board.pending.as_mut().filter(|pending| pending.is_from(session));
    let Some(pending) = pending else { return Ok(()) };
    let overtaken = std::mem::replace(&mut pending.overtaken, true);
    let agrees = Assent::of(text).is_some_and(|assent| assent == Assent::Explicit || !overtaken);
    if !agrees || incident.host.approval != ApprovalChannel::Reply {
        return Ok(());
    }
    let pending = pending.clone();
    match request_of(scene, &pending.plan) {
        Ok(request) if request.seal() == pending.seal => return grant(scene, &request, Channel::Reply),
        _ => scene.say(
            "[pace] Nothing was approved: the plan changed after it was shown. Run `pace approve` again.",
        ),
    }
    scene.board.pending = None;
    Ok(())
}

/// What a yes would approve, in pace's own words, since the agent may have put it otherwise.
pub(super) fn reminder(scene: &Scene, incident: &Incident) -> Option<String> {
    let pending = scene
        .board
        .pending
        .as_ref()
        .filter(|pending| !pending.overtaken && pending.is_from(scene.session_id()))?;
    let request = request_of(scene, &pending.plan).ok().filter(|request| request.seal() == pending.seal)?;
    (incident.host.approval == ApprovalChannel::Reply)
        .then(|| format!("pace: reply \"approve\" to approve this.\n{request}"))
}

fn request_of(scene: &Scene, plan: &str) -> Result<Request> {
    ops::request(scene, &Work::load(scene.world, scene.plans().named(plan)?)?)
}

/// The person accepted the host's plan dialog.
pub(super) fn by_plan_dialog(scene: &mut Scene, incident: &Incident, text: &str) -> Result<()> {
    scene.session.proposal = None;
    if incident.event.subagent.is_some() {
        return Ok(());
    }
    let Some(receipt) = import(scene, text)? else { return Ok(()) };
    let mut work = scene.draft()?;
    let mut request = ops::request(scene, &work)?;
    // Where the plan became one phase among others, the dialog showed only that.
    request.items.retain(|item| receipt.id.as_ref().is_none_or(|id| *id == item.phase));
    ops::grant_in(scene, &mut work, &request, Channel::PlanDialog)?;
    work.format().show_proofs(scene, &mut work);
    let file = work.place.file(Role::Plan);
    scene.adopt(work);
    let next = next_step(scene);
    scene.say(format!("[pace] The accepted plan is now {}, and approved. {next}", scene.site.shown(&file)));
    Ok(())
}

/// The context was cleared from the plan dialog. That fires no event, so the plan is kept unapproved.
pub(super) fn keep_proposal(scene: &mut Scene) -> Result<()> {
    scene.session.proposal.take().map_or(Ok(()), |text| import(scene, &text).map(drop))
}

/// Makes a plan of `text`, if it holds one.
fn import(scene: &mut Scene, text: &str) -> Result<Option<ops::Receipt>> {
    let draft = crate::plan::import::from_markdown(text, "Accepted plan").ok();
    let Some(draft) = draft.filter(|_| scene.site.activation == Activation::Enforced) else {
        return Ok(None);
    };
    ops::create_from(scene, draft, text).map(Some)
}

fn grant(scene: &mut Scene, request: &Request, by: Channel) -> Result<()> {
    let receipt = ops::grant(scene, request, by)?;
    scene.say(format!("[pace] The user approved {}. {}", counted(request.items.len(), "item"), receipt.next));
    crate::brief::assume_known(scene);
    Ok(())
}
