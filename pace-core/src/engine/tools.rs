//! Keeping count of what a session's tools do.

use std::hash::BuildHasher;

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::{Incident, consent};
use crate::Result;
use crate::active::Active;
use crate::board::Lease;
use crate::event::{EventKind, Ruling, Tool, ToolResult};
use crate::layout::{Role, Zone};
use crate::ops;
use crate::plan::Status;
use crate::scene::Scene;
use crate::session::{Charge, Script, Seen};
use crate::shell::Call;

/// A call that no rule refuses is about to run.
pub(super) fn before(scene: &mut Scene, incident: &Incident) -> Result<Ruling> {
    let ruling = consent::ask(scene, incident)?;
    scene.session.turn.holds.echo_due = false;
    scene.session.proposal = match &incident.event.kind {
        EventKind::BeforeTool { tool: Tool::ProposePlan { text }, .. }
            if text.len() <= crate::text::SIZE_LIMIT =>
        {
            Some(text.clone())
        }
        _ => None,
    };
    if matches!(ruling, Ruling::Deny { .. }) {
        return Ok(ruling);
    }
    if !incident.host.shell_knows_session && !incident.commands.is_empty() {
        let (lease, now) = (Lease::new(scene.session_id(), scene.now), scene.now);
        scene.board.running.retain(|(_, lease)| lease.is_live(now));
        scene.board.running.push((call_mark(incident), lease));
    }
    if let Some(shell) = incident.shell {
        scene.session.turn.moved_git |= shell.moves_git;
        // A fix is measured in files, and one path in a command may be a whole directory.
        let charge = if shell.opaque && shell.calls.iter().any(Call::is_script) {
            Charge::All
        } else if !incident.edits().is_empty() && scene.own_fix().is_some() {
            Charge::Named
        } else {
            Charge::Nothing
        };
        if (shell.opaque || charge == Charge::Named) && !shell.moves_git {
            begin_script(scene, call_mark(incident), charge);
        }
    }
    crate::vault::tell_format(scene, incident);
    count(scene, incident)?;
    Ok(ruling)
}

/// A call has run.
pub(super) fn after(scene: &mut Scene, incident: &Incident, tool: &Tool, result: ToolResult) -> Result<()> {
    if incident.shell.is_some() && result != ToolResult::Started {
        let (now, call) = (scene.now, call_mark(incident));
        let running = scene.session.turn.scripts.iter_mut().filter(|script| script.call == call);
        running.for_each(|script| script.until = script.until.or(Some(now)));
    }
    if !incident.commands.is_empty() && result != ToolResult::Started {
        let (call, session) = (call_mark(incident), scene.session_id());
        scene.board.running.retain(|(mark, lease)| *mark != call || !lease.is_with(session));
    }
    // What git brought is no claim of the agent's, but what the agent marks from here on is.
    let moved = incident.shell.is_some_and(|shell| shell.moves_git) && result != ToolResult::Started;
    if moved && !scene.world.git_is_busy() && !matches!(scene.active_in_plan(), Active::Damaged(_)) {
        scene.note_progress();
        scene.session.turn.moved_git = false;
    }
    if matches!(result, ToolResult::Failed | ToolResult::Cancelled) {
        return consent::by_dialog(scene, incident, result);
    }
    // Usually counted before it ran, but a host may have sent no event then.
    count(scene, incident)?;
    if !has_call_id(incident) {
        let done = call_mark(incident);
        scene.session.calls.retain(|&call| call != done);
    }
    match tool {
        Tool::ProposePlan { text } => consent::by_plan_dialog(scene, incident, text),
        _ => consent::by_dialog(scene, incident, result),
    }
}

fn begin_script(scene: &mut Scene, call: u32, charge: Charge) {
    /// Past this, a command is merged into the one before it.
    const MOST_SCRIPTS: usize = 32;
    let for_fix = scene.own_fix().is_some();
    let script = Script { call, from: scene.now, until: None, covered: scene.may_edit(), for_fix, charge };
    let scripts = &mut scene.session.turn.scripts;
    let full = scripts.len() >= MOST_SCRIPTS;
    let kind = |script: &Script| (script.covered, script.for_fix, script.charge);
    match scripts.iter_mut().rfind(|last| full && kind(last) == kind(&script)) {
        Some(last) => *last = Script { from: last.from, ..script },
        None => scripts.push(script),
    }
}

/// Charges a call's edits to the active work, once.
fn count(scene: &mut Scene, incident: &Incident) -> Result<()> {
    let writes_plan = incident.writes.iter().any(|write| write.zone == Some(Zone::Planning(Role::Plan)));
    if writes_plan || !incident.commands.is_empty() || incident.shell.is_some_and(|shell| shell.opaque) {
        scene.session.turn.touched_plan = true;
        let plan = scene.open_work().map(|work| work.place.id.clone());
        if scene.session.seen.as_ref().map(|seen| &seen.plan) != plan.as_ref() {
            scene.note_progress();
        }
    }
    let paths = incident.edits();
    if !paths.is_empty() || incident.shell.is_some_and(|shell| shell.opaque) {
        scene.session.turn.passed.clear();
    }
    if paths.is_empty() || !remember(scene, call_mark(incident)) {
        return Ok(());
    }
    scene.recall_for_edit(&paths)?;
    let (session, now) = (scene.session_id(), scene.now);
    let take_up = |lease: &mut Lease| {
        if !lease.excludes(session, now) {
            (lease.holder, lease.renewed) = (session.map(Into::into), now);
        }
    };
    scene.session.turn.edits += 1;
    match scene.active() {
        Active::Fix(index) => {
            let fix = &mut scene.board.fixes[index];
            take_up(&mut fix.lease);
            fix.spend.add(&paths);
            scene.session.turn.fix_spend.add(&paths);
        }
        Active::Phase(focus) => {
            let (plan, phase) = (&focus.work.place.id, focus.phase());
            if phase.status == Status::Blocked {
                ops::resume(scene, &phase.id)?;
            }
            scene.bind(plan);
            scene.session.phase = Some(phase.id.clone());
            scene.session.turn.phase_work = true;
            scene.board.abandon.take_if(|(abandoned, _)| abandoned == plan);
            let caller = scene.caller;
            let claim = scene.claim_mut(&focus.work, &phase.id);
            if !claim.is_with(caller) && !claim.lease.excludes(session, now) {
                claim.agent.clone_from(&caller.agent);
            }
            take_up(&mut claim.lease);
            claim.spend.add(&paths);
            claim.trail.changed.add(&paths);
        }
        _ => {}
    }
    Ok(())
}

fn has_call_id(incident: &Incident) -> bool {
    matches!(
        incident.event.kind,
        EventKind::BeforeTool { call: Some(_), .. } | EventKind::AfterTool { call: Some(_), .. }
    )
}

/// What the events before and after one call have in common.
pub(super) fn call_mark(incident: &Incident) -> u32 {
    let (EventKind::BeforeTool { tool, call } | EventKind::AfterTool { tool, call, .. }) =
        &incident.event.kind
    else {
        return 0;
    };
    Xxh3DefaultBuilder.hash_one((call, tool)) as u32
}

/// Notes `mark` among the latest, and says whether it is new.
pub(super) fn remember(scene: &mut Scene, mark: u32) -> bool {
    const LATEST: usize = 24;
    let calls = &mut scene.session.calls;
    let new = !calls.contains(&mark);
    if new {
        calls.drain(..calls.len().saturating_sub(LATEST - 1));
        calls.push(mark);
    }
    new
}

impl Scene<'_> {
    /// Remembers how far the plan has got, to notice later what was lost or claimed.
    pub(crate) fn note_progress(&mut self) {
        match self.open_work() {
            Some(work) if !work.plan.damage.is_empty() => {}
            Some(work) => self.session.seen = Some(Seen::of(&work, self.world.git_stamp())),
            // Another checkout may still have an earlier copy of a plan that was closed here.
            None => self.session.seen = self.session.seen.take().map(|_| Seen::default()),
        }
    }
}
