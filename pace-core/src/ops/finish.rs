//! `done` and `verify`: which checks must run, and what their results allow.

use std::rc::Rc;

use serde::Deserialize;

use super::claims::require_unclaimed;
use super::phases::{Target, require_dependencies};
use super::{Receipt, close_fix, grant_own, worded};
use crate::active::Active;
use crate::config::Strictness;
use crate::format::Edit;
use crate::layout::Role;
use crate::ledger::{Entry, PROOF_AGENT};
use crate::plan::{Phase, Status};
use crate::proof::{Evidence, Matter, Proof};
use crate::rules::require_small;
use crate::scene::{Actor, Scene};
use crate::text::{excerpt, mark, one_line, quoted};
use crate::verdict::Standing;
use crate::work::{Hashes, Work, named};
use crate::{Error, Result, journal};

/// What to complete, and how.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Finish {
    /// A phase or task. Without it, the fix or phase in hand.
    pub id: Option<String>,
    /// Tick the phase's open tasks too.
    pub all: bool,
    /// A line for the journal.
    pub note: Option<String>,
    /// Leave out the check, for this reason.
    pub unchecked: Option<String>,
}

/// A command to run, and what it is for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    /// The command.
    pub command: String,
    /// The id of the plan that keeps its result, if one does.
    pub plan: Option<String>,
    /// The ids of the phases that rest on it.
    pub phases: Vec<String>,
    /// The fingerprint of the tree as it is, if the command has passed on that.
    pub passed_on: Option<String>,
}

impl Check {
    /// A command whose result no plan keeps.
    pub fn of(command: &str) -> Self {
        Self { command: command.into(), plan: None, phases: Vec::new(), passed_on: None }
    }
}

enum Subject {
    Fix(usize),
    InPlan(Box<Work>, Target),
}

/// What `finish` is about, once it is sure that nothing but a check stands in the way.
fn subject(scene: &mut Scene, finish: &Finish) -> Result<Subject> {
    let id = match (&finish.id, scene.active()) {
        (Some(id), _) => id.clone(),
        (None, Active::Fix(index)) => return Ok(Subject::Fix(index)),
        (None, Active::Phase(focus)) => focus.phase().id.clone(),
        (None, Active::Damaged(error)) => return Err(error),
        (None, _) => {
            return Err(Error::refused("no fix or phase is in hand", crate::guide::next_step(scene)));
        }
    };
    let work = scene.draft()?;
    let target = Target::of(&work, &id)?;
    if let Target::Phase(id) = &target {
        require_ready(scene, &work, work.phase(id)?, finish)?;
    }
    Ok(Subject::InPlan(Box::new(work), target))
}

fn require_ready(scene: &Scene, work: &Work, phase: &Phase, finish: &Finish) -> Result<()> {
    require_unclaimed(scene, work, phase)?;
    require_dependencies(scene, work, phase)?;
    if !scene.policy().allows(work, phase) {
        // While it is skipped, only the skip would be put to the person.
        let next = match phase.status {
            Status::Skipped => format!("Run `pace start {}`, then `pace approve`.", phase.id),
            _ => "Run `pace approve`.".into(),
        };
        return Err(Error::refused(format!("{} is not approved as it stands", named(phase)), next));
    }
    let open = phase.open_tasks().map(|task| format!("{} {}", task.id, quoted(&task.text)));
    let open = crate::brief::first_of(open, 10, "tasks");
    if open.is_empty() || finish.all {
        return Ok(());
    }
    let first = phase.open_tasks().next().map_or("", |task| &task.id);
    Err(Error::refused(
        format!("{} has open tasks: {}", named(phase), open.join(", ")),
        format!(
            "Do each and tick it (`pace done {first}`). If all are done, run `pace done {} --all`.",
            phase.id
        ),
    ))
}

/// The check that must pass before `finish` can be carried out.
pub fn due_before(scene: &mut Scene, finish: &Finish) -> Result<Option<Check>> {
    let policy = scene.policy();
    let (command, plan, phases) = match subject(scene, finish)? {
        Subject::Fix(index) => {
            require_small(scene, index)?;
            // The same run renews a finished plan's evidence, so that the stop does not ask for another.
            let shares_check = |work: &Rc<Work>| work.plan.phases.iter().any(|phase| phase.verify.is_none());
            let plan = scene.own_finished_work().filter(shares_check).map(|work| work.place.id.clone());
            (policy.check.map(String::from), plan, Vec::new())
        }
        Subject::InPlan(work, Target::Phase(id)) => {
            (policy.check_for(work.phase(&id)?).map(String::from), Some(work.place.id), vec![id])
        }
        Subject::InPlan(_, Target::Task { .. }) => return Ok(None),
    };
    Ok(command.filter(|_| finish.unchecked.is_none()).map(|command| Check {
        command,
        plan,
        phases,
        passed_on: None,
    }))
}

/// Completes a fix, phase or task. `passed` is the check that has just passed, if one was due.
pub fn done(scene: &mut Scene, finish: &Finish, passed: Option<&Check>) -> Result<Receipt> {
    if due_before(scene, finish)?.as_ref() != passed {
        return Err(Error::refused("the plan changed while its check ran", "Run the command again."));
    }
    let excuse = finish.unchecked.as_deref().map(|reason| worded(reason, "reason")).transpose()?;
    let note = finish.note.as_deref().map(|note| format!(": {}", one_line(note))).unwrap_or_default();
    let how = if passed.is_some() { "with its check passing" } else { "unchecked" };
    let (mut work, id) = match subject(scene, finish)? {
        Subject::Fix(_)
            if excuse.is_some()
                && scene.config.strictness == Strictness::Strict
                && scene.caller.actor != Actor::Person =>
        {
            return Err(Error::refused(
                "this project wants a fix to pass its check",
                "Repair it, or tell the user why it fails.",
            ));
        }
        Subject::Fix(index) => {
            let fix = close_fix(scene, index, &format!("{how}{note}"));
            let receipt =
                Receipt::new(scene, None, None, format!("Closed the fix {} {how}.", quoted(&fix.title)));
            return Ok(if scene.open_work().is_some() {
                receipt
            } else {
                Receipt { next: String::new(), ..receipt }
            });
        }
        Subject::InPlan(work, Target::Task { phase, task }) => {
            return tick(scene, *work, &phase.unwrap_or_default(), &task, &note);
        }
        Subject::InPlan(work, Target::Phase(id)) => (*work, id),
    };
    let phase = work.phase(&id)?;
    let message = format!("Completed {} {how}", named(phase));
    let Hashes { subject, scope, .. } = work.hashes(phase);
    let excuse = excuse.filter(|_| scene.policy().check_for(phase).is_some());
    if phase.status == Status::Complete
        && phase.open_tasks().next().is_none()
        && passed.is_none()
        && excuse.is_none()
    {
        return Err(Error::refused(
            format!("{} is already complete", named(phase)),
            crate::guide::next_step(scene),
        ));
    }
    if phase.open_tasks().next().is_some() {
        scene.revise(&mut work, Edit::TickOpenTasks { phase: &id })?;
    }
    let because = excuse.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    scene.move_phase(
        &mut work,
        &id,
        Status::Complete,
        None,
        &format!("Completed phase {id} {how}{because}{note}"),
    )?;
    if let Some(reason) = excuse {
        let revision = work.proofs.next_revision(Matter::Unchecked, &subject, &scope);
        let (summary, proof) = (reason.clone(), Some(Proof::Unchecked { scope, reason, revision }));
        let entry = Entry {
            agent: PROOF_AGENT.into(),
            phase: id.clone(),
            event: "unchecked".into(),
            summary,
            proof,
            files: Vec::new(),
        };
        scene.record(&mut work, entry);
    }
    grant_own(scene, work, &id, Matter::Unchecked, &message)
}

fn tick(scene: &mut Scene, mut work: Work, phase: &str, task: &str, note: &str) -> Result<Receipt> {
    let text = work.plan.task(task).map(|task| task.text.clone()).unwrap_or_default();
    if work.plan.task(task).is_some_and(|task| task.status == Status::Complete) {
        return Err(Error::refused(
            format!("task {task} is already ticked"),
            "`pace status` lists the open ones.",
        ));
    }
    scene.revise(&mut work, Edit::Task { id: task, status: Status::Complete, note: None })?;
    scene.chronicle(
        &mut work,
        phase,
        "progress",
        &format!("Finished task {task}: {text}{note}"),
        Vec::new(),
    )?;
    Ok(scene.conclude(work, Some(task), format!("Ticked task {task} {}.", quoted(&text))))
}

/// Each distinct check that the caller's work rests on.
pub fn standing_checks(scene: &mut Scene) -> Result<Vec<Check>> {
    let (policy, active) = (scene.policy(), scene.active());
    let Some((work, _)) = scene.chosen()?.filter(|(work, _)| !work.is_closed()) else {
        return Ok(policy.check.map(Check::of).into_iter().collect());
    };
    let file = work.place.file(Role::Plan);
    let mut checks = scene.trial(&work, &file).checks();
    match &active {
        Active::Fix(_) => {
            if let Some(check) = policy.check {
                checks.entry(check).or_default();
            }
        }
        Active::Phase(focus) if policy.allows(&work, focus.phase()) => {
            if let Some(check) = policy.check_for(focus.phase()) {
                checks.entry(check).or_default().push(&focus.phase().id);
            }
        }
        _ => {}
    }
    let tree = || scene.world.fingerprint();
    let check = |(command, phases): (&str, Vec<&str>)| {
        let is_fresh = Standing::of_check(&work.proofs, command, &tree)? == Standing::Fresh;
        Ok(Check {
            command: command.into(),
            plan: Some(work.place.id.clone()),
            phases: phases.into_iter().map(Into::into).collect(),
            passed_on: is_fresh.then(tree).transpose()?,
        })
    };
    checks.into_iter().map(check).collect()
}

/// Writes a run of `check` to its plan's ledger and journal. `result` says how it ended, in words.
pub fn record_evidence(scene: &mut Scene, check: &Check, evidence: &Evidence, result: &str) -> Result<()> {
    let Some(plan) = &check.plan else { return Ok(()) };
    scene.session.turn.passed.extend(evidence.passed().then(|| mark(&check.command)));
    let mut work = Work::load(scene.world, scene.plans().named(plan)?)?;
    // After a merge, the last phases may have been completed where nothing knew that they were the last.
    if evidence.passed()
        && !work.is_closed()
        && work.plan.phases.iter().all(|phase| phase.status.is_settled())
    {
        scene.revise(&mut work, Edit::Pointers)?;
    }
    let row = journal::TestRow { phases: &check.phases, evidence, result };
    work.format().journal_test(scene, &work, &row)?;
    let entry = Entry {
        agent: PROOF_AGENT.into(),
        phase: check.phases.last().cloned().unwrap_or_default(),
        event: "evidence".into(),
        summary: format!("{}: {result}", excerpt(&check.command, 200)),
        files: Vec::new(),
        proof: Some(Proof::Evidence(evidence.clone())),
    };
    scene.record(&mut work, entry);
    work.format().show_proofs(scene, &mut work);
    Ok(())
}
