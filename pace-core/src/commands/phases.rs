//! Adding, starting, blocking and skipping phases and tasks.

use super::claims::{misordered, require_unclaimed};
use super::fixes::end_fix;
use super::{Receipt, grant_own};
use crate::base::text::{quoted, required_line};
use crate::layouts::Edit;
use crate::plan::order::{self, unmet_dependency};
use crate::plan::{NewPhase, Phase, Status};
use crate::project::caller::Actor;
use crate::project::loaded_plan::{LoadedPlan, named};
use crate::records::ledger;
use crate::records::proof::ApprovalKind;
use crate::state::book::Ending;
use crate::state::session::DialogStage;
use crate::state::shared::{Lease, Question};
use crate::state::touches::Owner;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::guide::{get_approval, ready, when_spoken_for};
use crate::txn::queue::Readiness;
use crate::{Error, Result};

/// What an id names. `4.5` can be a phase as well as a task.
pub(super) enum Target {
    Phase(String),
    Task { phase: Option<String>, task: String },
}

impl Target {
    pub(super) fn of(loaded: &LoadedPlan, id: &str) -> Result<Self> {
        if let Some((phase, task)) = loaded.plan.phase(id).zip(loaded.plan.task(id)) {
            let cause = format!(
                "{} names both the task on line {} and the phase on line {}",
                quoted(id),
                task.line,
                phase.line
            );
            return Err(Error::usage(
                cause,
                "Give that phase another number in the plan; it keeps its approval.",
            ));
        }
        if let Some(task) = loaded.plan.task(id) {
            let owner =
                loaded.plan.phases.iter().find(|phase| phase.tasks.iter().any(|own| own.id == task.id));
            return Ok(Target::Task {
                phase: owner.map(|phase| phase.id.clone()),
                task: task.id.to_string(),
            });
        }
        Ok(Target::Phase(loaded.phase(id)?.id.clone()))
    }
}

/// Adds a phase at the end, which reopens a finished or closed plan.
pub fn add_phase(txn: &mut Txn, phase: &NewPhase) -> Result<Receipt> {
    let phase = NewPhase { title: required_line(&phase.title, "title")?, ..phase.clone() };
    let mut loaded = LoadedPlan::clone(&*txn.required_plan()?);
    txn.damage(&loaded).map_or(Ok(()), Err)?;
    phase.depends_on.iter().try_for_each(|id| loaded.phase(id).map(drop))?;
    let was_closed = loaded.is_closed();
    // A closed plan is edited where it lies, and moved afterwards.
    let id = txn.revise(&mut loaded, Edit::AddPhase(&phase))?;
    txn.record_event(
        &mut loaded,
        &id,
        ledger::PHASE_ADDED,
        &format!("Added phase {id}: {}", phase.title),
        Vec::new(),
    )?;
    if was_closed {
        super::plans::reopen(txn, &mut loaded);
    }
    let message = format!("Added {}.", named(loaded.phase(&id)?));
    Ok(txn.receipt(loaded, Some(&id), message))
}

/// Adds a task to a phase.
pub fn add_task(txn: &mut Txn, phase: &str, text: &str) -> Result<Receipt> {
    let (mut loaded, text) = (txn.plan_for_edit()?, required_line(text, "task")?);
    let (phase, status) = loaded.phase(phase).map(|phase| (phase.id.clone(), phase.status))?;
    let id = txn.revise(&mut loaded, Edit::AddTask { phase: &phase, text: &text })?;
    txn.record_event(&mut loaded, &phase, "progress", &format!("Added task {id}: {text}"), Vec::new())?;
    if status == Status::Complete {
        begin(txn, &mut loaded, &phase)?;
    }
    Ok(txn.receipt(loaded, Some(&id), format!("Added task {id}.")))
}

/// Starts a phase or a task: the one named, or else the one in hand or next ready.
pub fn start(txn: &mut Txn, id: Option<&str>) -> Result<Receipt> {
    let mut loaded = txn.plan_for_edit()?;
    let id = match id {
        Some(id) => id.to_owned(),
        None => next_to_start(txn, &loaded)?,
    };
    let phase = match Target::of(&loaded, &id)? {
        Target::Phase(phase) => phase,
        Target::Task { phase: None, .. } => {
            return Err(Error::refused(
                "the plan has no phases to start",
                "Add one with `pace add \"title\"`.",
            ));
        }
        Target::Task { phase: Some(phase), task } => {
            txn.revise(&mut loaded, Edit::Task { id: &task, status: Status::InProgress, note: None })?;
            phase
        }
    };
    let waits = awaits_approval(txn, &loaded, loaded.phase(&phase)?);
    if waits && matches!(txn.caller.actor, Actor::Agent(_)) {
        let cause = format!("{} is not approved", named(loaded.phase(&phase)?));
        return Err(Error::refused(cause, get_approval(txn)));
    }
    let verb = begin(txn, &mut loaded, &phase)?;
    let message = format!(
        "{verb} {}{}.",
        named(loaded.phase(&phase)?),
        if waits { ", which is not approved" } else { "" }
    );
    Ok(super::receipt_with_doctrine(txn, loaded, Some(&id), message))
}

/// Whether starting `phase` would lead to nothing but a refused edit.
fn awaits_approval(txn: &Txn, loaded: &LoadedPlan, phase: &Phase) -> bool {
    // In `pace approve && pace start`, the person's yes is recorded only as the call ends.
    let accepted = txn
        .session
        .asked
        .iter()
        .filter(|dialog| dialog.stage == DialogStage::Ran)
        .flat_map(|dialog| &dialog.request.items);
    let is_accepted = accepted.into_iter().any(|item| item.hashes[2] == loaded.hashes(phase).reach);
    // A phase that was set aside has to be reopened before it can be put to the person.
    phase.status != Status::Skipped && !is_accepted && !txn.policy().allows(loaded, phase)
}

fn next_to_start(txn: &Txn, loaded: &LoadedPlan) -> Result<String> {
    let in_hand = match txn.active_in_plan() {
        Active::Phase(focus) => return Ok(focus.phase().id.clone()),
        Active::Taken(focus) if txn.caller.agent.is_none() => Some(focus.phase().id.clone()),
        _ => None,
    };
    let blocked = loaded.plan.phases.iter().find(|phase| phase.status == Status::Blocked);
    let next = ready(txn, loaded).next().or(blocked).map(|phase| phase.id.clone());
    in_hand.or(next).ok_or_else(|| {
        Error::refused("no phase is ready to start", "`pace next` shows why; `pace add \"title\"` adds one.")
    })
}

/// Puts a phase in progress and in the caller's hands. Gives the verb for what that came to.
pub(super) fn begin(txn: &mut Txn, loaded: &mut LoadedPlan, id: &str) -> Result<&'static str> {
    let phase = loaded.phase(id)?;
    require_unclaimed(txn, loaded, phase)?;
    require_dependencies(txn, loaded, phase)?;
    let verb = match phase.status {
        Status::InProgress => "Took up",
        Status::Blocked => "Resumed",
        Status::Complete | Status::Skipped => "Reopened",
        Status::Pending | Status::Unknown => "Started",
    };
    let (caller, now) = (txn.caller, txn.now);
    let claim = txn.claim_mut(loaded, id);
    if !claim.is_with(caller) {
        (claim.agent, claim.lease) = (caller.agent.clone(), Lease::new(caller.session.as_deref(), now));
    }
    (claim.lease.renewed, claim.question) = (now, None);
    claim.has_baseline |= phase.status != Status::InProgress;
    if phase.status != Status::InProgress {
        txn.move_phase(loaded, id, Status::InProgress, None, &format!("{verb} phase {id}"))?;
    }
    let owner = Owner::phase(&loaded.location.id, id);
    super::fixes::give_way(txn, &owner)?;
    txn.shared.abandon.take_if(|(plan, _)| *plan == loaded.location.id);
    txn.bind(&loaded.location.id);
    txn.session.phase = Some(id.into());
    txn.session.turn.phase_work = true;
    txn.forget_go_ahead();
    txn.begin_change(&owner)?;
    Ok(verb)
}

pub(super) fn require_dependencies(txn: &Txn, loaded: &LoadedPlan, phase: &Phase) -> Result<()> {
    let Some(needed) = unmet_dependency(&loaded.plan, phase) else { return Ok(()) };
    if let Some(fault) = order::fault_from(&loaded.plan, std::iter::once(phase)) {
        return Err(misordered(txn, loaded, &fault));
    }
    let needed = loaded.phase(needed)?;
    let spoken_for =
        |(other, readiness): &(&Phase, Readiness)| other.id == needed.id && readiness.is_spoken_for();
    Err(Error::refused(
        format!("phase {} depends on phase {}, which is {}", phase.id, needed.id, needed.status),
        match txn.readiness(loaded).find(spoken_for) {
            Some((_, readiness)) => when_spoken_for(txn, &needed.id, &readiness),
            None => format!("Finish that first: `pace start {}`.", needed.id),
        },
    ))
}

/// Puts a phase in the caller's hands with no command: one whose question has been answered, or the next in turn.
pub(crate) fn resume(txn: &mut Txn, id: &str) -> Result<()> {
    let mut loaded = txn.plan_for_edit()?;
    begin(txn, &mut loaded, id)?;
    txn.adopt(loaded);
    Ok(())
}

/// Blocks a phase on a question for the person. A fix does not outlast the turn, so it is closed.
pub fn block(txn: &mut Txn, question: &str, id: Option<&str>) -> Result<Receipt> {
    let question = required_line(question, "question")?;
    if let Some(index) = txn.own_fix().filter(|_| id.is_none()) {
        end_fix(
            txn,
            index,
            &format!("unchecked, on the question {}", quoted(&question)),
            Some(Ending::Told),
        )?;
        let next = match txn.caller.actor {
            Actor::Person => "",
            _ => "Put the question to the user and stop. After their reply, run `pace fix \"title\"`.",
        };
        return Ok(Receipt {
            next: next.into(),
            ..Receipt::new(txn, None, None, "Closed the fix unchecked.")
        });
    }
    let mut loaded = txn.plan_for_edit()?;
    let id = match (id, txn.active_in_plan()) {
        (Some(id), _) => loaded.phase(id)?.id.clone(),
        (None, Active::Phase(focus)) => focus.phase().id.clone(),
        (None, _) => {
            let none = || {
                let is_person = txn.caller.actor == Actor::Person;
                let hint =
                    if is_person { "`pace add \"title\"` adds one." } else { "Ask the user, and stop." };
                Error::refused("the plan has no phase to block", hint)
            };
            loaded.plan.current().or(loaded.plan.phases.last()).ok_or_else(none)?.id.clone()
        }
    };
    require_unclaimed(txn, &loaded, loaded.phase(&id)?)?;
    let agent =
        txn.caller.agent.clone().or_else(|| txn.shared.claim(&loaded.location.id, &id)?.agent.clone());
    txn.move_phase(
        &mut loaded,
        &id,
        Status::Blocked,
        Some(&question),
        &format!("Blocked phase {id}: {question}"),
    )?;
    // What a person blocks stays blocked, whatever they say to the agent next.
    if txn.caller.actor != Actor::Person {
        let claim = txn.claim_mut(&loaded, &id);
        (claim.question, claim.agent) = (Some(Question::Asked), agent);
    }
    let message = format!("Blocked {}.", named(loaded.phase(&id)?));
    let receipt = txn.receipt(loaded, Some(&id), message);
    Ok(match txn.caller.actor {
        Actor::Person => Receipt { next: format!("`pace start {id}` resumes it."), ..receipt },
        _ => Receipt {
            next: "Put the question to the user and stop. Your first edit after their reply resumes it."
                .into(),
            ..receipt
        },
    })
}

/// Sets a phase or task aside. For a phase, that counts once a person has agreed.
pub fn skip(txn: &mut Txn, id: &str, reason: &str) -> Result<Receipt> {
    let (mut loaded, reason) = (txn.plan_for_edit()?, required_line(reason, "reason")?);
    let phase = match Target::of(&loaded, id)? {
        Target::Phase(phase) => phase,
        Target::Task { phase, task } => {
            txn.revise(&mut loaded, Edit::Task { id: &task, status: Status::Skipped, note: Some(&reason) })?;
            let action = format!("Skipped task {task}: {reason}");
            txn.record_event(&mut loaded, &phase.unwrap_or_default(), "progress", &action, Vec::new())?;
            return Ok(txn.receipt(loaded, Some(id), format!("Skipped task {task}.")));
        }
    };
    require_unclaimed(txn, &loaded, loaded.phase(&phase)?)?;
    txn.move_phase(
        &mut loaded,
        &phase,
        Status::Skipped,
        Some(&reason),
        &format!("Skipped phase {phase}: {reason}"),
    )?;
    let message = format!("Skipped {}", named(loaded.phase(&phase)?));
    grant_own(txn, loaded, &phase, ApprovalKind::Skip, &message)
}
