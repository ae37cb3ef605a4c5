//! Adding, starting, blocking and skipping phases and tasks.

use super::claims::{misordered, require_unclaimed};
use super::{Receipt, close_fix, grant_own, worded};
use crate::active::Active;
use crate::board::{Lease, Question};
use crate::format::Edit;
use crate::guide::{ready, unmet_dependency, when_spoken_for};
use crate::plan::{NewPhase, Phase, Status};
use crate::proof::Matter;
use crate::queue::Readiness;
use crate::scene::{Actor, Scene};
use crate::text::quoted;
use crate::work::{Work, named};
use crate::{Error, Result, order};

/// What an id names. A phase comes first, since `4.5` can be one.
pub(super) enum Target {
    Phase(String),
    Task { phase: Option<String>, task: String },
}

impl Target {
    pub(super) fn of(work: &Work, id: &str) -> Result<Self> {
        if let (None, Some(task)) = (work.plan.phase(id), work.plan.task(id)) {
            let owner = work.plan.phases.iter().find(|phase| phase.tasks.iter().any(|own| own.id == task.id));
            return Ok(Target::Task {
                phase: owner.map(|phase| phase.id.clone()),
                task: task.id.to_string(),
            });
        }
        Ok(Target::Phase(work.phase(id)?.id.clone()))
    }
}

/// Adds a phase at the end, which reopens a finished or closed plan.
pub fn add_phase(scene: &mut Scene, phase: &NewPhase) -> Result<Receipt> {
    let phase = NewPhase { title: worded(&phase.title, "title")?, ..phase.clone() };
    let mut work = Work::clone(&*scene.work()?);
    scene.damage(&work).map_or(Ok(()), Err)?;
    phase.depends_on.iter().try_for_each(|id| work.phase(id).map(drop))?;
    let was_closed = work.is_closed();
    // A closed plan is edited where it lies, and moved afterwards.
    let id = scene.revise(&mut work, Edit::AddPhase(&phase))?;
    scene.chronicle(
        &mut work,
        &id,
        "phase_added",
        &format!("Added phase {id}: {}", phase.title),
        Vec::new(),
    )?;
    if was_closed {
        super::plans::reopen(scene, &mut work);
    }
    let message = format!("Added {}.", named(work.phase(&id)?));
    Ok(scene.conclude(work, Some(&id), message))
}

/// Adds a task to a phase.
pub fn add_task(scene: &mut Scene, phase: &str, text: &str) -> Result<Receipt> {
    let (mut work, text) = (scene.draft()?, worded(text, "task")?);
    let (phase, status) = work.phase(phase).map(|phase| (phase.id.clone(), phase.status))?;
    let id = scene.revise(&mut work, Edit::AddTask { phase: &phase, text: &text })?;
    scene.chronicle(&mut work, &phase, "progress", &format!("Added task {id}: {text}"), Vec::new())?;
    if status == Status::Complete {
        begin(scene, &mut work, &phase)?;
    }
    Ok(scene.conclude(work, Some(&id), format!("Added task {id}.")))
}

/// Starts a phase or a task: the one named, or else the one in hand or next ready.
pub fn start(scene: &mut Scene, id: Option<&str>) -> Result<Receipt> {
    let mut work = scene.draft()?;
    let id = match id {
        Some(id) => id.to_owned(),
        None => next_to_start(scene, &work)?,
    };
    let phase = match Target::of(&work, &id)? {
        Target::Phase(phase) => phase,
        Target::Task { phase: None, .. } => {
            return Err(Error::refused(
                "the plan has no phases to start",
                "Add one with `pace add \"title\"`.",
            ));
        }
        Target::Task { phase: Some(phase), task } => {
            scene.revise(&mut work, Edit::Task { id: &task, status: Status::InProgress, note: None })?;
            phase
        }
    };
    let verb = begin(scene, &mut work, &phase)?;
    let message = format!("{verb} {}.", named(work.phase(&phase)?));
    Ok(scene.embark(work, Some(&id), message))
}

fn next_to_start(scene: &mut Scene, work: &Work) -> Result<String> {
    let in_hand = match scene.active_in_plan() {
        Active::Phase(focus) => return Ok(focus.phase().id.clone()),
        Active::Taken(focus) if scene.caller.agent.is_none() => Some(focus.phase().id.clone()),
        _ => None,
    };
    let blocked = work.plan.phases.iter().find(|phase| phase.status == Status::Blocked);
    let next = ready(scene, work).next().or(blocked).map(|phase| phase.id.clone());
    in_hand.or(next).ok_or_else(|| {
        Error::refused("no phase is ready to start", "`pace next` shows why; `pace add \"title\"` adds one.")
    })
}

/// Puts a phase in progress and in the caller's hands. Gives the verb for what that came to.
pub(super) fn begin(scene: &mut Scene, work: &mut Work, id: &str) -> Result<&'static str> {
    let phase = work.phase(id)?;
    require_unclaimed(scene, work, phase)?;
    require_dependencies(scene, work, phase)?;
    let verb = match phase.status {
        Status::InProgress => "Took up",
        Status::Blocked => "Resumed",
        Status::Complete | Status::Skipped => "Reopened",
        Status::Pending | Status::Unknown => "Started",
    };
    let (caller, now) = (scene.caller, scene.now);
    let claim = scene.claim_mut(work, id);
    if !claim.is_with(caller) {
        (claim.agent, claim.lease) = (caller.agent.clone(), Lease::new(caller.session.as_deref(), now));
    }
    (claim.lease.renewed, claim.question) = (now, None);
    if phase.status != Status::InProgress {
        scene.move_phase(work, id, Status::InProgress, None, &format!("{verb} phase {id}"))?;
    }
    if let Some(index) = scene.own_fix() {
        close_fix(scene, index, "unchecked");
    }
    scene.board.abandon.take_if(|(plan, _)| *plan == work.place.id);
    scene.bind(&work.place.id);
    scene.session.phase = Some(id.into());
    scene.session.turn.phase_work = true;
    if scene.policy().allows(work, work.phase(id)?) {
        scene.session.turn.cover_scripts();
    }
    Ok(verb)
}

pub(super) fn require_dependencies(scene: &Scene, work: &Work, phase: &Phase) -> Result<()> {
    let Some(needed) = unmet_dependency(work, phase) else { return Ok(()) };
    if let Some(fault) = order::fault_from(&work.plan, std::iter::once(phase)) {
        return Err(misordered(scene, work, &fault));
    }
    let needed = work.phase(needed)?;
    let spoken_for =
        |(other, readiness): &(&Phase, Readiness)| other.id == needed.id && readiness.is_spoken_for();
    Err(Error::refused(
        format!("phase {} depends on phase {}, which is {}", phase.id, needed.id, needed.status),
        match scene.readiness(work).find(spoken_for) {
            Some((_, readiness)) => when_spoken_for(&needed.id, &readiness),
            None => format!("Finish that first: `pace start {}`.", needed.id),
        },
    ))
}

/// Unblocks a phase whose question has been answered.
pub(crate) fn resume(scene: &mut Scene, id: &str) -> Result<()> {
    let mut work = scene.draft()?;
    begin(scene, &mut work, id)?;
    scene.adopt(work);
    Ok(())
}

/// Blocks a phase on a question for the person. A fix does not outlast the turn, so it is closed.
pub fn block(scene: &mut Scene, question: &str, id: Option<&str>) -> Result<Receipt> {
    let question = worded(question, "question")?;
    if let Some(index) = scene.own_fix().filter(|_| id.is_none()) {
        close_fix(scene, index, &format!("unchecked, on the question {}", quoted(&question)));
        let next = "Put the question to the user and stop. After their reply, run `pace fix \"title\"`.";
        return Ok(Receipt {
            next: next.into(),
            ..Receipt::new(scene, None, None, "Closed the fix unchecked.")
        });
    }
    let mut work = scene.draft()?;
    let id = match (id, scene.active_in_plan()) {
        (Some(id), _) => work.phase(id)?.id.clone(),
        (None, Active::Phase(focus)) => focus.phase().id.clone(),
        (None, _) => {
            let none = || Error::refused("the plan has no phase to block", "Ask the user, and stop.");
            work.plan.current().or(work.plan.phases.last()).ok_or_else(none)?.id.clone()
        }
    };
    require_unclaimed(scene, &work, work.phase(&id)?)?;
    let agent = scene.caller.agent.clone().or_else(|| scene.board.claim(&work.place.id, &id)?.agent.clone());
    scene.move_phase(
        &mut work,
        &id,
        Status::Blocked,
        Some(&question),
        &format!("Blocked phase {id}: {question}"),
    )?;
    // What a person blocks stays blocked, whatever they say to the agent next.
    if scene.caller.actor != Actor::Person {
        let claim = scene.claim_mut(&work, &id);
        (claim.question, claim.agent) = (Some(Question::Asked), agent);
    }
    let message = format!("Blocked {}.", named(work.phase(&id)?));
    let receipt = scene.conclude(work, Some(&id), message);
    Ok(match scene.caller.actor {
        Actor::Person => Receipt { next: format!("`pace start {id}` resumes it."), ..receipt },
        _ => Receipt {
            next: "Put the question to the user and stop. Your first edit after their reply resumes it."
                .into(),
            ..receipt
        },
    })
}

/// Sets a phase or task aside. For a phase, that counts once a person has agreed.
pub fn skip(scene: &mut Scene, id: &str, reason: &str) -> Result<Receipt> {
    let (mut work, reason) = (scene.draft()?, worded(reason, "reason")?);
    let phase = match Target::of(&work, id)? {
        Target::Phase(phase) => phase,
        Target::Task { phase, task } => {
            scene
                .revise(&mut work, Edit::Task { id: &task, status: Status::Skipped, note: Some(&reason) })?;
            let action = format!("Skipped task {task}: {reason}");
            scene.chronicle(&mut work, &phase.unwrap_or_default(), "progress", &action, Vec::new())?;
            return Ok(scene.conclude(work, Some(id), format!("Skipped task {task}.")));
        }
    };
    require_unclaimed(scene, &work, work.phase(&phase)?)?;
    scene.move_phase(
        &mut work,
        &phase,
        Status::Skipped,
        Some(&reason),
        &format!("Skipped phase {phase}: {reason}"),
    )?;
    let message = format!("Skipped {}", named(work.phase(&phase)?));
    grant_own(scene, work, &phase, Matter::Skip, &message)
}
