//! Judging a shell command as it will unfold.
//!
//! In `pace fix "x" && sed -i …` the edit has work to belong to only once the first part has run. So the command's pace
//! calls are rehearsed on a copy of the transaction, whose effects are thrown away.

use super::{ProjectEvent, Write, dialog};
use crate::base::text::split_list;
use crate::commands::decide::{self, NewDecision};
use crate::commands::{self, Finish, NewPlan};
use crate::event::{ApprovalChannel, EventKind};
use crate::layouts;
use crate::plan::{NewPhase, Template};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::Role;
use crate::project::paths::PathKind;
use crate::records::proof::Channel;
use crate::shell::{PaceCall, Subcommand};
use crate::txn::Txn;

/// Some of a command's edits, and the project as it will stand when they are made.
pub(super) struct LaterEdits<'t, 'e> {
    pub txn: Txn<'t>,
    pub event: ProjectEvent<'e>,
}

/// The edits of `event` that come after a change of work, with the state that each will meet. They are marked as
/// [`Write::is_later`]. There are none if the command cannot be followed that far.
pub(super) fn later_edits<'t, 'e>(txn: &Txn<'t>, event: &mut ProjectEvent<'e>) -> Vec<LaterEdits<'t, 'e>> {
    if !matches!(event.sent.kind, EventKind::BeforeTool { .. }) {
        return Vec::new();
    }
    // Each edit goes with the last call before it that changes the work in hand.
    let turning_points: Vec<_> = event
        .commands
        .iter()
        .filter(|call| call.command.facts().moves_work)
        .map(|call| call.position + 1)
        .collect();
    let scene_of = |write: &Write| {
        write.edit.as_ref().and(turning_points.iter().copied().rfind(|&point| point <= write.stage))
    };
    let stages: std::collections::BTreeSet<_> = event.writes.iter().filter_map(scene_of).collect();
    let scene = |&stage: &usize| {
        let writes = event.writes.iter().filter(|write| scene_of(write) == Some(stage)).cloned().collect();
        let txn = rehearse(txn, event, stage)?;
        Some(LaterEdits { txn, event: ProjectEvent { writes, commands: Vec::new(), ..*event } })
    };
    let Some(scenes) = stages.iter().map(scene).collect::<Option<Vec<_>>>() else { return Vec::new() };
    // A call such as `pace add` may leave the same work in hand.
    if scenes.iter().all(|scene| scene.txn.owner() == txn.owner()) && txn.may_edit() {
        return Vec::new();
    }
    event.writes.iter_mut().filter(|write| scene_of(write).is_some()).for_each(|write| write.is_later = true);
    scenes
}

/// The project once the command's first `stage` pace calls have run, along with its edits of the plan up to the next.
/// `None` if that cannot be known.
pub(super) fn rehearse<'t>(txn: &Txn<'t>, event: &ProjectEvent, stage: usize) -> Option<Txn<'t>> {
    /// A hook has to stay quick, and nobody types more.
    const MOST_CALLS: usize = 100;
    if stage > MOST_CALLS {
        return None;
    }
    let mut txn = txn.rehearsal();
    for position in 0..=stage {
        let is_due =
            |write: &&Write| write.stage == position && write.kind == Some(PathKind::Planning(Role::Plan));
        event.writes.iter().filter(is_due).try_for_each(|write| edit_plan(&mut txn, write))?;
        if let Some(call) = event.commands.iter().find(|call| call.position == position && position < stage) {
            let edits = event
                .writes
                .iter()
                .filter(|write| write.stage == position)
                .filter_map(|write| write.edit.as_deref());
            commands::take_up::for_edit(&mut txn, &edits.collect::<Vec<_>>()).ok()?;
            play(&mut txn, call, event.host.approval)?;
        }
    }
    Some(txn)
}

fn edit_plan(txn: &mut Txn, write: &Write) -> Option<()> {
    let old = txn.open_plan()?;
    old.location.plan_files().find(|file| *file == write.path)?;
    let text = write.change.applied_to(&txn.read_text(&write.path).ok()??.content)?;
    txn.write(write.path.clone(), text);
    let read = |file: &camino::Utf8Path| Ok(txn.read_text(file)?.unwrap_or_default().content);
    let (plan, text) =
        (layouts::parse(&old.location, read).ok()?, read(&old.location.file(Role::Plan)).ok()?);
    txn.adopt(LoadedPlan::of_plan(old.location.clone(), text.into(), plan, old.proofs.clone()));
    Some(())
}

/// Does to `txn` what `call` will do if it succeeds. `None` if it will fail, or if pace cannot tell.
fn play(txn: &mut Txn, call: &PaceCall, channel: ApprovalChannel) -> Option<()> {
    if call.command == Subcommand::Decide {
        // It only adds to what a person is shown.
        return decision(call).map(|new| drop(decide::decide(txn, &new))).or(Some(()));
    }
    if !call.command.facts().moves_work {
        return Some(());
    }
    let is_for = |id: &String| txn.open_plan().is_some_and(|loaded| loaded.location.id == *id);
    if !call.dir.starts_with(&txn.project.root)
        || call.agent.is_some() && call.agent != txn.caller.agent
        || !call.plan.iter().all(is_for)
    {
        return None;
    }
    let owned = |value: &str| value.to_owned();
    let outcome = match call.command {
        // No rule reads a fix's title, so the shell may fill it in.
        Subcommand::Fix => {
            let operands: Vec<_> = call.operands().collect();

            let ([title], false) = (&operands[..], call.has_own_option()) else { return None };
            commands::fix(txn, title)
        }
        Subcommand::Upgrade => commands::upgrade(txn, call.parsed(0..=1, &[], &[])?.operand(0)),
        Subcommand::Start => commands::start(txn, call.parsed(0..=1, &[], &[])?.operand(0)),
        Subcommand::Use => commands::switch_to(txn, call.parsed(1..=1, &[], &[])?.operand(0)?),
        Subcommand::New => commands::create(txn, &new_plan(call)?),
        Subcommand::Add => {
            let given = call.parsed(1..=1, &[], &["to", "task", "files", "verify", "depends-on"])?;
            let list = |name| given.values(name).flat_map(split_list).map(owned).collect();
            let phase = NewPhase {
                title: given.operand(0)?.into(),
                tasks: given.values("task").map(owned).collect(),
                files: list("files"),
                verify: given.value("verify").map(owned),
                depends_on: list("depends-on"),
            };
            match given.value("to") {
                Some(id) => commands::add_task(txn, id, &phase.title),
                None => commands::add_phase(txn, &phase),
            }
        }
        Subcommand::Skip => {
            let given = call.parsed(1..=2, &[], &[])?;
            commands::skip(txn, given.operand(0)?, given.operand(1).unwrap_or("no reason given"))
        }
        Subcommand::Close => {
            commands::close(txn, call.parsed(0..=0, &["abandon"], &["abandon"])?.value("abandon"))
        }
        Subcommand::Done => {
            let given = call.parsed(0..=1, &["all"], &["note", "unchecked"])?;
            let finish = Finish {
                id: given.operand(0).map(owned),
                all: given.value("all").is_some(),
                unchecked: given.value("unchecked").map(owned),
                ..Finish::default()
            };
            // If the check fails, the work stays open and answers for what follows.
            commands::due_before(txn, &finish).and_then(|due| commands::done(txn, &finish, &due))
        }
        // Behind a dialog, none of the command runs without a yes. Elsewhere the answer comes in a later turn.
        Subcommand::Approve if channel == ApprovalChannel::Dialog && txn.policy().approval => {
            let mut request = txn.request_to_approve(None).ok()?;
            dialog::fitted(&mut request);
            if !request.is_only_scope() {
                return None;
            }
            let mut loaded = txn.plan_for_edit().ok()?;
            commands::grant_in(txn, &mut loaded, &request, Channel::Dialog)
                .map(|()| txn.receipt(loaded, None, ""))
        }
        Subcommand::Approve => return Some(()),
        _ => return None,
    };
    outcome.ok().map(drop)
}

fn new_plan(call: &PaceCall) -> Option<NewPlan> {
    let given = call.parsed(1..=1, &[], &["goal", "phase", "task", "files", "verify", "template"])?;
    let template = match given.value("template").map(str::to_lowercase).as_deref() {
        None | Some("default") => Template::Default,
        Some("analytics") => Template::Analytics,
        Some("empty") => Template::Empty,
        Some(_) => return None,
    };
    let (title, goal) = (given.operand(0)?, given.value("goal").map(Into::into));
    let phases = commands::phases_from(title, given.options.iter().copied());
    Some(NewPlan { title: title.into(), goal, phases, template, ..NewPlan::default() })
}

fn decision(call: &PaceCall) -> Option<NewDecision> {
    let given = call.parsed(2..=2, &[], &["reasoning", "action", "paths", "supersedes"])?;
    let (id, statement) = (given.operand(0)?.into(), given.operand(1)?.into());
    let supersedes = given.values("supersedes").map(Into::into).collect();
    Some(NewDecision { id, statement, supersedes, ..NewDecision::default() })
}
