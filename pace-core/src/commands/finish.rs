//! `done` and `verify`: which checks must run, and what their results allow.

use std::rc::Rc;

use serde::Deserialize;

use super::claims::require_unclaimed;
use super::phases::{Target, require_dependencies};
use super::{Receipt, close_fix, grant_own};
use crate::base::frame::first_of;
use crate::base::text::{excerpt, hash32, one_line, quoted, required_line};
use crate::config::Strictness;
use crate::layouts::{self, Edit};
use crate::plan::{Phase, Status};
use crate::project::caller::Actor;
use crate::project::loaded_plan::{LoadedPlan, PhaseHashes, named};
use crate::project::location::Role;
use crate::records::journal;
use crate::records::ledger::{Entry, PROOF_AGENT};
use crate::records::proof::{ApprovalKind, Evidence, Proof};
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::budget::require_small;
use crate::verdict::CheckState;
use crate::{Error, Result};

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
    InPlan(Box<LoadedPlan>, Target),
}

/// The phase that the session last worked on, if ticks alone have completed it.
fn ticked_off(txn: &Txn, loaded: &LoadedPlan) -> Option<String> {
    let phase = loaded.plan.phase(txn.session.phase.as_deref()?)?;
    let is_held = txn.shared.claim(&loaded.location.id, &phase.id).is_some();
    (loaded.location.kept_at.is_some() && is_held && phase.status == Status::Complete)
        .then(|| phase.id.clone())
}

/// What `finish` is about, once it is sure that nothing but a check stands in the way.
fn subject(txn: &Txn, finish: &Finish) -> Result<Subject> {
    let id = match (&finish.id, txn.active()) {
        (Some(id), _) => id.clone(),
        (None, Active::Fix(index)) => return Ok(Subject::Fix(index)),
        (None, Active::Phase(focus)) => focus.phase().id.clone(),
        (None, Active::Damaged(error)) => return Err(error),
        // The last tick completes a group of another tool's list, which still needs its check.
        (None, Active::Idle(loaded)) if let Some(id) = ticked_off(txn, &loaded) => id,
        (None, _) => {
            return Err(Error::refused("no fix or phase is in hand", crate::txn::guide::next_step(txn)));
        }
    };
    let loaded = txn.plan_for_edit()?;
    let target = Target::of(&loaded, &id)?;
    if let Target::Phase(id) = &target {
        require_ready(txn, &loaded, loaded.phase(id)?, finish)?;
    }
    Ok(Subject::InPlan(Box::new(loaded), target))
}

fn require_ready(txn: &Txn, loaded: &LoadedPlan, phase: &Phase, finish: &Finish) -> Result<()> {
    require_unclaimed(txn, loaded, phase)?;
    require_dependencies(txn, loaded, phase)?;
    if !txn.policy().allows(loaded, phase) {
        // While it is skipped, only the skip would be put to the person.
        let next = match phase.status {
            Status::Skipped => format!("Run `pace start {}`, then `pace approve`.", phase.id),
            _ => "Run `pace approve`.".into(),
        };
        return Err(Error::refused(format!("{} is not approved as it stands", named(phase)), next));
    }
    let open = phase.open_tasks().map(|task| format!("{} {}", task.id, quoted(&task.text)));
    let open = first_of(open, 10, "tasks");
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
pub fn due_before(txn: &Txn, finish: &Finish) -> Result<Option<Check>> {
    let policy = txn.policy();
    let (command, plan, phases) = match subject(txn, finish)? {
        Subject::Fix(index) => {
            require_small(txn, index)?;
            // The same run renews a finished plan's evidence, so that the stop does not ask for another.
            let shares_check =
                |loaded: &Rc<LoadedPlan>| loaded.plan.phases.iter().any(|phase| phase.verify.is_none());
            let plan = txn.own_finished_plan().filter(shares_check).map(|loaded| loaded.location.id.clone());
            (policy.check.map(String::from), plan, Vec::new())
        }
        Subject::InPlan(loaded, Target::Phase(id)) => {
            (policy.check_for(loaded.phase(&id)?).map(String::from), Some(loaded.location.id), vec![id])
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
pub fn done(txn: &mut Txn, finish: &Finish, passed: Option<&Check>) -> Result<Receipt> {
    if due_before(txn, finish)?.as_ref() != passed {
        return Err(Error::refused("the plan changed while its check ran", "Run the command again."));
    }
    let excuse = finish.unchecked.as_deref().map(|reason| required_line(reason, "reason")).transpose()?;
    let note = finish.note.as_deref().map(|note| format!(": {}", one_line(note))).unwrap_or_default();
    let how = if passed.is_some() { "with its check passing" } else { "unchecked" };
    let (mut loaded, id) = match subject(txn, finish)? {
        Subject::Fix(_)
            if excuse.is_some()
                && txn.config.strictness == Strictness::Strict
                && txn.caller.actor != Actor::Person =>
        {
            return Err(Error::refused(
                "this project wants a fix to pass its check",
                "Repair it, or tell the user why it fails.",
            ));
        }
        Subject::Fix(index) => {
            let fix = close_fix(txn, index, &format!("{how}{note}"));
            let receipt =
                Receipt::new(txn, None, None, format!("Closed the fix {} {how}.", quoted(&fix.title)));
            return Ok(if txn.open_plan().is_some() {
                receipt
            } else {
                Receipt { next: String::new(), ..receipt }
            });
        }
        Subject::InPlan(loaded, Target::Task { phase, task }) => {
            return tick(txn, *loaded, &phase.unwrap_or_default(), &task, &note);
        }
        Subject::InPlan(loaded, Target::Phase(id)) => (*loaded, id),
    };
    let phase = loaded.phase(&id)?;
    let message = format!("Completed {} {how}", named(phase));
    let PhaseHashes { subject, scope, .. } = loaded.hashes(phase);
    let excuse = excuse.filter(|_| txn.policy().check_for(phase).is_some());
    if phase.status == Status::Complete
        && phase.open_tasks().next().is_none()
        && passed.is_none()
        && excuse.is_none()
    {
        return Err(Error::refused(
            format!("{} is already complete", named(phase)),
            crate::txn::guide::next_step(txn),
        ));
    }
    if phase.open_tasks().next().is_some() {
        txn.revise(&mut loaded, Edit::TickOpenTasks { phase: &id })?;
    }
    let because = excuse.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    txn.move_phase(
        &mut loaded,
        &id,
        Status::Complete,
        None,
        &format!("Completed phase {id} {how}{because}{note}"),
    )?;
    if let Some(reason) = excuse {
        let revision = loaded.proofs.next_revision(ApprovalKind::Unchecked, &subject, &scope);
        let (summary, proof) = (reason.clone(), Some(Proof::Unchecked { scope, reason, revision }));
        let entry = Entry {
            agent: PROOF_AGENT.into(),
            phase: id.clone(),
            event: "unchecked".into(),
            summary,
            proof,
            files: Vec::new(),
        };
        txn.record(&mut loaded, entry);
    }
    grant_own(txn, loaded, &id, ApprovalKind::Unchecked, &message)
}

fn tick(txn: &mut Txn, mut loaded: LoadedPlan, phase: &str, task: &str, note: &str) -> Result<Receipt> {
    let text = loaded.plan.task(task).map(|task| task.text.clone()).unwrap_or_default();
    if loaded.plan.task(task).is_some_and(|task| task.status == Status::Complete) {
        return Err(Error::refused(
            format!("task {task} is already ticked"),
            "`pace status` lists the open ones.",
        ));
    }
    txn.revise(&mut loaded, Edit::Task { id: task, status: Status::Complete, note: None })?;
    txn.record_event(
        &mut loaded,
        phase,
        "progress",
        &format!("Finished task {task}: {text}{note}"),
        Vec::new(),
    )?;
    Ok(txn.receipt(loaded, Some(task), format!("Ticked task {task} {}.", quoted(&text))))
}

/// Each distinct check that the caller's work rests on.
pub fn standing_checks(txn: &Txn) -> Result<Vec<Check>> {
    let (policy, active) = (txn.policy(), txn.active());
    let Some((loaded, _)) = txn.chosen()?.filter(|(loaded, _)| !loaded.is_closed()) else {
        return Ok(policy.check.map(Check::of).into_iter().collect());
    };
    let file = loaded.location.file(Role::Plan);
    let mut checks = txn.judging(&loaded, &file).checks();
    match &active {
        Active::Fix(_) => {
            if let Some(check) = policy.check {
                checks.entry(check).or_default();
            }
        }
        Active::Phase(focus) if policy.allows(&loaded, focus.phase()) => {
            if let Some(check) = policy.check_for(focus.phase()) {
                checks.entry(check).or_default().push(&focus.phase().id);
            }
        }
        _ => {}
    }
    let tree = || txn.io.fingerprint();
    let check = |(command, phases): (&str, Vec<&str>)| {
        let is_fresh = CheckState::of_check(&loaded.proofs, command, &tree)? == CheckState::Fresh;
        Ok(Check {
            command: command.into(),
            plan: Some(loaded.location.id.clone()),
            phases: phases.into_iter().map(Into::into).collect(),
            passed_on: is_fresh.then(tree).transpose()?,
        })
    };
    checks.into_iter().map(check).collect()
}

/// Writes a run of `check` to its plan's ledger and journal. `result` says how it ended, in words.
pub fn record_evidence(txn: &mut Txn, check: &Check, evidence: &Evidence, result: &str) -> Result<()> {
    let Some(plan) = &check.plan else { return Ok(()) };
    txn.session.turn.passed.extend(evidence.passed().then(|| hash32(&check.command)));
    let mut loaded = layouts::load(txn.io, txn.plans().named(plan)?)?;
    // After a merge, the last phases may have been completed where nothing knew that they were the last.
    if evidence.passed()
        && !loaded.is_closed()
        && loaded.plan.phases.iter().all(|phase| phase.status.is_settled())
    {
        txn.revise(&mut loaded, Edit::Pointers)?;
    }
    let row = journal::TestRow { phases: &check.phases, evidence, result };
    layouts::of(&loaded.location).journal_test(txn, &loaded, &row)?;
    let entry = Entry {
        agent: PROOF_AGENT.into(),
        phase: check.phases.last().cloned().unwrap_or_default(),
        event: "evidence".into(),
        summary: format!("{}: {result}", excerpt(&check.command, 200)),
        files: Vec::new(),
        proof: Some(Proof::Evidence(evidence.clone())),
    };
    txn.record(&mut loaded, entry);
    layouts::of(&loaded.location).show_proofs(txn, &mut loaded);
    Ok(())
}
