//! Holding a stop, within bounds, and ending a turn.

use camino::Utf8PathBuf;

use super::Incident;
use crate::config::{Level, Strictness};
use crate::event::{Outcome, Ruling, StopCause};
use crate::layout::is_lock_file;
use crate::log::LogKind;
use crate::plan::{Phase, Status};
use crate::pwf::gate::{self, Passage, Patience};
use crate::rules::{FIX_TOO_LARGE, Rule, UNFINISHED};
use crate::scene::Scene;
use crate::session::{Script, Seen, Turn};
use crate::site::Activation;
use crate::text::mark;
use crate::work::Work;
use crate::{Result, brief, ops};

/// Holds in a row with no progress, after which pace lets go.
const MOST_STALLED: u32 = 3;
/// Holds in one turn, progress or not. Some hosts have no limit of their own.
const MOST_HOLDS: u32 = 20;

/// Counts a hold by `rule`, unless that would pass a bound.
pub(super) fn admit_hold(scene: &mut Scene, rule: &Rule, repeated: bool) -> bool {
    let has_stalled = scene.has_stalled();
    let once = [UNFINISHED.name, FIX_TOO_LARGE.name].contains(&rule.name)
        && scene.config.strictness != Strictness::Strict;
    let holds = &mut scene.session.turn.holds;
    // The host remembers a hold that pace does not: the count was not saved, so it bounds nothing.
    let uncounted = repeated && holds.total == 0;
    if uncounted || has_stalled || holds.total >= MOST_HOLDS || once && holds.rules.contains(rule.name) {
        return false;
    }
    holds.rules.insert(rule.name.into());
    holds.count();
    true
}

/// Puts the stop to the gate, which holds whether or not the rules are on.
pub(super) fn gate(scene: &mut Scene, incident: &Incident, outcome: &mut Outcome) -> Result<()> {
    let turn = &scene.session.turn;
    // Of a session that pace has never seen, it cannot tell. In a loop there is nobody to talk to.
    let only_talked = !scene.config.gated
        && scene.session.seen.is_some()
        && turn.edits == 0
        && !turn.phase_work
        && !turn.touched_plan;
    if only_talked || !incident.may_be_held(scene) || scene.config.level(&UNFINISHED) != Level::Deny {
        return Ok(());
    }
    let is_paces = scene.config.gated || scene.site.activation == Activation::Enforced;
    let patience = if is_paces { Patience::ThreeHolds } else { Patience::OneHold };
    match gate::approach(scene, patience)? {
        Passage::Open => {}
        Passage::Block { reason } => {
            scene.log(LogKind::Held, Some(UNFINISHED.name), &reason);
            scene.session.turn.holds.count();
            let reason = format!("[pace: {}] {reason}", UNFINISHED.name);
            outcome.ruling = Ruling::Deny { rule: UNFINISHED.name.into(), reason };
        }
        Passage::Release { reason } => {
            let_go(scene, &UNFINISHED, &format!("The gate let go: {reason}."), outcome)
        }
    }
    Ok(())
}

/// Lets a stop through that `rule` would hold, and sees that the person and the next turn hear of it.
pub(super) fn let_go(scene: &mut Scene, rule: &Rule, cause: &str, outcome: &mut Outcome) {
    scene.log(LogKind::LetGo, Some(rule.name), cause);
    scene.record_let_go(cause);
    scene.say(format!("[pace] The last turn ended unfinished. {cause}"));
    outcome.notice = Some(format!("pace: the agent stopped with work unfinished. {cause}"));
}

/// The agent may stop.
pub(super) fn permitted(scene: &mut Scene, incident: &Incident, cause: StopCause) {
    if cause == StopCause::Waiting || incident.event.subagent.is_some() {
        return;
    }
    if let Some(index) = scene.own_fix() {
        ops::close_fix(scene, index, "unchecked");
    }
    if scene.session.turn.touched_plan || scene.session.turn.edits > 0 {
        brief::assume_known(scene);
    }
    scene.note_progress();
    let fix_spend = std::mem::take(&mut scene.session.turn.fix_spend);
    scene.session.turn = Turn { fix_spend, ..Turn::default() };
    scene.session.asked = None;
    let session = scene.session_id();
    scene.board.running.retain(|(_, lease)| !lease.is_with(session));
    scene.session.told.retain(|audience, _| audience.is_empty());
}

impl Scene<'_> {
    /// Whether so many holds in a row have brought no progress that pace lets go.
    pub(crate) fn has_stalled(&mut self) -> bool {
        let plan = self.open_work().map(|work| mark(&work.text.content));
        let progress = mark(format!("{plan:?} {}", self.session.turn.edits));
        let holds = &mut self.session.turn.holds;
        if holds.progress != progress {
            (holds.progress, holds.stalled) = (progress, 0);
        }
        holds.stalled >= MOST_STALLED
    }

    /// The files that changed while those of this turn's scripts ran that `count`.
    pub(crate) fn scripted(&self, count: impl Fn(&Script) -> bool) -> Result<Vec<Utf8PathBuf>> {
        let scripts = self.session.turn.scripts.iter().filter(|script| count(script));
        let spans: Vec<_> = scripts.map(|script| (script.from, script.until.unwrap_or(self.now))).collect();
        let mut changed = if spans.is_empty() { Vec::new() } else { self.world.changed_during(&spans)? };
        changed.retain(|path| !is_lock_file(path));
        Ok(changed)
    }

    /// The phases that became complete in this turn by the agent's own hand, not by `pace done` or git.
    pub(crate) fn marked_by_hand<'w>(&self, work: &'w Work) -> Vec<&'w Phase> {
        let turn = &self.session.turn;
        let seen = self.session.seen.as_ref().filter(|seen| seen.plan == work.place.id);
        if !turn.touched_plan || turn.moved_git || seen.is_none() && self.session.seen.is_some() {
            return Vec::new();
        }
        let is_new = |phase: &&Phase| seen.is_none_or(|seen| !seen.complete.contains(&Seen::mark(phase)));
        work.plan.phases.iter().filter(|phase| phase.status == Status::Complete).filter(is_new).collect()
    }
}
