//! Sessions starting and ending, and turns beginning.

use super::{Incident, consent};
use crate::board::Question;
use crate::event::{CompactionSignal, HostTraits, Start};
use crate::recap::opening;
use crate::scene::{Caller, Scene};
use crate::session::{Told, Turn};
use crate::site::Activation;
use crate::text::excerpt;
use crate::{Result, brief, ops};

pub(super) fn started(scene: &mut Scene, source: Start) -> Result<()> {
    match source {
        Start::Fresh => scene.session.fresh = true,
        Start::Cleared => scene.session.plan = scene.board.handover.take().or(scene.session.plan.take()),
        // Hosts that restart after compaction are not asked to report its beginning.
        Start::Compacted if scene.audience.is_empty() => opening::take_snapshot(scene),
        Start::Resumed | Start::Compacted => {}
    }
    if source != Start::Compacted {
        scene.note_progress();
    }
    open_context(scene)
}

pub(super) fn subagent_started(scene: &mut Scene) {
    if scene.open_work().is_some() || scene.own_fix().is_some() {
        brief::tell(scene);
    }
}

pub(super) fn compacting(scene: &mut Scene, host: HostTraits) -> Result<()> {
    if scene.audience.is_empty() {
        opening::take_snapshot(scene);
    }
    if host.compaction == CompactionSignal::Before { open_context(scene) } else { Ok(()) }
}

/// Gives an empty context all that it needs to carry on.
fn open_context(scene: &mut Scene) -> Result<()> {
    *scene.told() = Told::default();
    if scene.audience.is_empty() {
        return opening::tell(scene);
    }
    brief::tell(scene);
    Ok(())
}

pub(super) fn prompted(scene: &mut Scene, incident: &Incident, text: &str, automatic: bool) -> Result<()> {
    if incident.event.subagent.is_some() {
        subagent_started(scene);
        return Ok(());
    }
    let holds = &mut scene.session.turn.holds;
    let echo = std::mem::take(&mut holds.echo_due) && incident.host.echoes_holds
        || holds.total > 0 && text.contains("[pace: ");
    if echo {
        return Ok(());
    }
    if !automatic {
        begin_turn(scene, incident, text)?;
    }
    if incident.host.compaction == CompactionSignal::None {
        brief::forget(scene);
    }
    brief::tell(scene);
    scene.tell_unread();
    if automatic { Ok(()) } else { scene.recall_for_prompt(text) }
}

fn begin_turn(scene: &mut Scene, incident: &Incident, text: &str) -> Result<()> {
    scene.session.turn = Turn::default();
    crate::pwf::gate::reset(scene);
    scene.session.proposal = None;
    consent::declined(scene);
    scene.session.calls.clear();
    let (session, now) = (scene.session_id(), scene.now);
    let is_reply = !text.starts_with(crate::rounds::OPENING);
    for claim in scene.board.claims.iter_mut().filter(|claim| is_reply && !claim.lease.excludes(session, now))
    {
        claim.question = claim.question.and(Some(Question::Answered));
    }
    scene.note_progress();
    consent::by_reply(scene, incident, text)?;
    if let Some(title) = quick_fix(text).filter(|_| scene.site.activation == Activation::Enforced) {
        ops::fix(scene, &title)?;
    }
    Ok(())
}

/// The title of the fix that a prompt asks for by its opening words.
fn quick_fix(prompt: &str) -> Option<String> {
    const OPENINGS: [&str; 4] = ["quick fix", "quick-fix", "quickfix", "ignore pm"];
    let prompt = prompt.trim_start();
    let opening = OPENINGS
        .iter()
        .find(|opening| prompt.get(..opening.len()).is_some_and(|s| s.eq_ignore_ascii_case(opening)))?;
    let rest = Some(&prompt[opening.len()..])
        .filter(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))?;
    let title = rest.trim_start_matches(|c: char| !c.is_alphanumeric()).lines().next();
    Some(excerpt(title.unwrap_or("Quick fix"), 120))
}

pub(super) fn ended(scene: &mut Scene, session: &str, cleared: bool) -> Result<()> {
    if cleared {
        consent::keep_proposal(scene)?;
        scene.board.handover = scene.session.plan.clone();
    } else if let Some(index) = scene.own_fix() {
        ops::close_fix(scene, index, "unchecked");
    }
    // Whoever started the session under a name may start another, so the name keeps its claims.
    let heir = scene.caller.agent.as_deref().map(Caller::session_of);
    scene.board.leases(session).for_each(|lease| lease.holder = None);
    let named = scene.board.claims.iter_mut().filter(|claim| heir.is_some() && claim.is_with(scene.caller));
    named.for_each(|claim| claim.lease.holder.clone_from(&heir));
    Ok(())
}
