//! Asking for approval, and recording it.

use serde::Serialize;

use super::Receipt;
use crate::Result;
use crate::approval::Request;
use crate::board::Pending;
use crate::event::ApprovalChannel;
use crate::guide::next_step;
use crate::plan::Verdict;
use crate::proof::{Channel, Matter};
use crate::scene::{Actor, Scene};
use crate::text::counted;
use crate::work::Work;

/// What waits for a person in `work`.
pub fn request(scene: &Scene, work: &Work) -> Result<Request> {
    scene.damage(work).map_or(Ok(()), Err)?;
    let abandon = scene.board.abandon.as_ref().filter(|(plan, _)| *plan == work.place.id);
    let mut request = Request::of(work, scene.policy(), abandon.map(|(_, reason)| reason.as_str()));
    request.items.retain(|_| !work.is_closed());
    Ok(request)
}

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
pub fn ask(scene: &mut Scene) -> Result<Asked> {
    let work = scene.work()?;
    let mut request = request(scene, &work)?;
    request.items.retain(|_| scene.policy().approval);
    if request.items.is_empty() {
        return Ok(Asked { request, waiting: false, next: next_step(scene) });
    }
    // A dialog shows only as many items as fit.
    let shows_it = |shown: &Request| shown.plan == request.plan && request.items.starts_with(&shown.items);
    if let Some(dialog) = scene.session.asked.as_mut().filter(|dialog| shows_it(&dialog.request)) {
        dialog.ran = true;
        let next = "The host's dialog put this to the user, and pace records their yes as this command ends.";
        return Ok(Asked { request: dialog.request.clone(), waiting: false, next: next.into() });
    }
    let (plan, session) = (request.plan.clone(), scene.caller.session.clone());
    scene.board.pending = Some(Pending { plan, seal: request.seal(), session, overtaken: false });
    let next = match scene.caller.actor {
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
pub fn grant(scene: &mut Scene, request: &Request, by: Channel) -> Result<Receipt> {
    let mut work = Work::load(scene.world, scene.plans().named(&request.plan)?)?;
    grant_in(scene, &mut work, request, by)?;
    if request.items.iter().any(|item| item.matter == Matter::Abandon) && !work.is_closed() {
        return super::plans::archive(scene, work, Verdict::Incomplete);
    }
    Ok(scene.conclude(work, None, format!("Approved {}.", counted(request.items.len(), "item"))))
}

pub(crate) fn grant_in(scene: &mut Scene, work: &mut Work, request: &Request, by: Channel) -> Result<()> {
    // A harness asks its own users, who need not be the checkout's.
    let who = (by != Channel::Harness).then(|| scene.world.person()).flatten();
    for item in &request.items {
        let entry = item.granted(work, by, who.clone());
        scene.record(work, entry);
    }
    scene.board.pending.take_if(|pending| pending.plan == request.plan);
    let headlines: Vec<_> = request.items.iter().take(12).map(|item| item.headline()).collect();
    let rest = if request.items.len() > headlines.len() { "; …" } else { "" };
    scene.journal(work, "", &format!("Approved: {}{rest}", headlines.join("; ")), &[])
}

/// Ends a command that raised `matter` for a phase. A person's own command carries their approval of it.
pub(super) fn grant_own(
    scene: &mut Scene,
    mut work: Work,
    phase: &str,
    matter: Matter,
    done: &str,
) -> Result<Receipt> {
    let mut request = request(scene, &work)?;
    request.items.retain(|item| item.phase == phase && item.matter == matter && scene.policy().approval);
    if request.items.is_empty() {
        return Ok(scene.conclude(work, Some(phase), format!("{done}.")));
    }
    if scene.caller.actor == Actor::Person {
        grant_in(scene, &mut work, &request, Channel::Terminal)?;
        return Ok(scene.conclude(work, Some(phase), format!("{done}.")));
    }
    let receipt = scene.conclude(work, Some(phase), format!("{done}, which counts once the user agrees."));
    Ok(Receipt { next: "Run `pace approve` to ask them.".into(), ..receipt })
}
