//! Asking for approval, and recording it.

use serde::Serialize;

use super::Receipt;
use crate::base::text::{counted, one_line, required_line};
use crate::config::Config;
use crate::event::ApprovalChannel;
use crate::plan::Verdict;
use crate::project::caller::Actor;
use crate::project::loaded_plan::LoadedPlan;
use crate::records::proof::{ApprovalKind, Channel};
use crate::state::session::DialogStage;
use crate::state::shared::{Pending, Rejection};
use crate::txn::Txn;
use crate::txn::guide::next_step;
use crate::verdict::approval::{Policy, Request};
use crate::{Error, Result, layouts};

/// What came of asking.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Asked {
    /// What was asked.
    #[serde(flatten)]
    pub request: Request,
    /// A person has yet to answer.
    pub waiting: bool,
    /// What to do next.
    pub next: String,
}

/// Asks for approval on behalf of a caller who cannot give it. This records none.
pub fn ask(txn: &mut Txn) -> Result<Asked> {
    let mut request = txn.request_to_approve(None)?;
    request.items.retain(|item| txn.policy().approval || item.matter == ApprovalKind::Settings);
    let session = txn.caller.session.clone();
    if let Some(dialog) = txn.session.asked.as_mut().filter(|dialog| dialog.stage != DialogStage::Declined) {
        if !dialog.request.items.is_empty() && dialog.request.plan == request.plan {
            // What came of it is said once, by the hook that records it.
            dialog.stage = DialogStage::Ran;
            if dialog.request.is_only_scope() {
                txn.shared.approved_for.clone_from(&session);
            }
            let next =
                "The host's dialog put this to the user, and pace records their answer as this command ends.";
            return Ok(Asked { request: dialog.request.clone(), waiting: false, next: next.into() });
        }
        if !request.items.is_empty() {
            let next = "This came about within the same command, so no dialog showed it. Run `pace approve` again, by itself.";
            return Ok(Asked { request, waiting: true, next: next.into() });
        }
    }
    if request.items.is_empty() {
        return Ok(Asked { request, waiting: false, next: next_step(txn) });
    }
    if txn.caller.session.is_some()
        && let Some(said) = txn.unheard_rejection()
    {
        return Err(Error::refused("the user has already answered", said));
    }
    if txn.caller.actor != Actor::Script {
        txn.settle_rejection(&request.plan);
    }
    txn.shared.pending =
        Some(Pending { plan: request.plan.clone(), seal: request.seal(), session, overtaken: false });
    let next = match txn.caller.actor {
        Actor::Agent(ApprovalChannel::Reply) => {
            "Show this to the user, ask them to reply \"approve\", and stop."
        }
        Actor::Agent(_) => {
            "Show this to the user, ask them to run `pace approve` in their own terminal, and stop."
        }
        Actor::Person | Actor::Script => "Only a person can approve: run `pace approve` in a terminal.",
    };
    Ok(Asked { request, waiting: true, next: next.into() })
}

/// Records a person's yes to `request`, exactly as they were shown it.
pub fn grant(txn: &mut Txn, request: &Request, by: Channel) -> Result<Receipt> {
    if request.items.iter().any(|item| item.matter == ApprovalKind::Settings) {
        txn.shared.pending.take_if(|pending| pending.plan == request.plan);
        return match txn.settle_disputes(request).len() {
            0 => Err(Error::refused(
                "the files have changed again since they were shown",
                "Run `pace approve` again.",
            )),
            count => Ok(Receipt::new(
                txn,
                None,
                None,
                format!("Accepted the change to {}.", counted(count, "file")),
            )),
        };
    }
    if request.items.iter().any(|item| item.matter == ApprovalKind::TestsChanged) {
        return super::changed_tests::grant(txn, request, by);
    }
    let mut loaded = layouts::load(txn.io, txn.plans().named(&request.plan)?)?;
    grant_in(txn, &mut loaded, request, by)?;
    if request.items.iter().any(|item| item.matter == ApprovalKind::Abandon) && !loaded.is_closed() {
        return super::plans::archive(txn, loaded, Verdict::Incomplete);
    }
    Ok(txn.receipt(loaded, None, format!("Approved {}.", counted(request.items.len(), "item"))))
}

/// Records a person's no to what waits for approval. The agent is given `comment`, which may be empty.
pub fn reject(txn: &mut Txn, comment: &str) -> Result<Receipt> {
    let request = txn.request_to_approve(None)?;
    if request.items.is_empty() {
        let hint = "To halt work that is approved, run `pace block \"reason\"`.";
        return Err(Error::refused("nothing waits for approval", hint));
    }
    let comment =
        if one_line(comment).is_empty() { String::new() } else { required_line(comment, "comment")? };
    let action = if comment.is_empty() { "Not approved".into() } else { format!("Not approved: {comment}") };
    txn.shared.pending.take_if(|pending| pending.plan == request.plan);
    txn.shared.changed_tests.take_if(|asked| asked.request().items == request.items);
    if !request.plan.is_empty() {
        let mut loaded = txn.plan_for_edit()?;
        txn.record_event(&mut loaded, "", "rejected", &action, Vec::new())?;
    }
    let message = match comment.is_empty() {
        true => "Nothing was approved, and the agent is told so at its next step.",
        false => "Nothing was approved. The agent gets your comment at its next step.",
    };
    txn.shared.rejection = Some(Rejection { plan: request.plan, comment });
    Ok(Receipt { next: String::new(), ..Receipt::new(txn, None, None, message) })
}

pub(crate) fn grant_in(txn: &mut Txn, loaded: &mut LoadedPlan, request: &Request, by: Channel) -> Result<()> {
    // A harness asks its own users, who need not be the checkout's.
    let who = (by != Channel::Harness).then(|| txn.io.person()).flatten();
    for item in &request.items {
        let entry = item.granted(loaded, by, who.clone());
        txn.record(loaded, entry);
    }
    let asked = txn.shared.pending.take_if(|pending| pending.plan == request.plan);
    txn.settle_rejection(&request.plan);
    if request.items.iter().any(|item| item.matter == ApprovalKind::Scope) {
        txn.shared.approved_for = txn.caller.session.clone().or(asked.and_then(|pending| pending.session));
    }
    let headlines: Vec<_> = request.items.iter().take(12).map(|item| item.headline()).collect();
    let rest = if request.items.len() > headlines.len() { "; …" } else { "" };
    txn.journal(loaded, "", &format!("Approved: {}{rest}", headlines.join("; ")), &[])
}

/// Ends a command that raised `matter` for a phase. A person's own command carries their approval of it.
pub(super) fn grant_own(
    txn: &mut Txn,
    mut loaded: LoadedPlan,
    phase: &str,
    matter: ApprovalKind,
    done: &str,
) -> Result<Receipt> {
    let mut request = txn.pending_request(&loaded)?;
    request.items.retain(|item| item.phase == phase && item.matter == matter && txn.policy().approval);
    if request.items.is_empty() {
        return Ok(txn.receipt(loaded, Some(phase), format!("{done}.")));
    }
    if txn.caller.actor == Actor::Person {
        grant_in(txn, &mut loaded, &request, Channel::Terminal)?;
        return Ok(txn.receipt(loaded, Some(phase), format!("{done}.")));
    }
    let receipt = txn.receipt(loaded, Some(phase), format!("{done}, which counts once the user agrees."));
    Ok(Receipt { next: "Run `pace approve` to ask them.".into(), ..receipt })
}

/// The user has changed the settings to `new`. What they had approved stays approved under the check that they chose.
pub fn renew(txn: &mut Txn, new: &Config) -> Result<()> {
    // With a command of an agent's running, the caller may be that command.
    let may_be_agents = txn.shared.command_at(txn.worktree(), &[txn.now]).is_some();
    if may_be_agents && txn.caller.actor != Actor::Person {
        return Ok(());
    }
    let (old, new) = (txn.policy(), Policy::of(txn.project, new));
    for location in txn.plans().open().collect::<Vec<_>>() {
        let Ok(mut loaded) = layouts::load(txn.io, location) else { continue };
        let granted = loaded.plan.phases.iter().filter(|phase| old.is_granted(&loaded, phase));
        let lapsed = granted.flat_map(|phase| new.open_matters(&loaded, phase));
        let items: Vec<_> = lapsed.filter(|item| item.matter == ApprovalKind::Scope).collect();
        for item in items {
            let entry = item.granted(&loaded, Channel::Terminal, txn.io.person());
            txn.record(&mut loaded, entry);
        }
    }
    Ok(())
}
