//! `done` and `verify`: which checks must run, and what their results allow.

use std::rc::Rc;

use serde::Deserialize;

use super::baseline::checks_for_change;
use super::claims::require_unclaimed;
use super::fixes::end_fix;
use super::phases::{Target, require_dependencies};
use super::{Receipt, grant_own};
use crate::base::frame::first_of;
use crate::base::text::{one_line, quoted, required_line};
use crate::config::Strictness;
use crate::layouts::Edit;
use crate::plan::{Phase, Status};
use crate::project::caller::Actor;
use crate::project::loaded_plan::{LoadedPlan, PhaseHashes, named};
use crate::project::location::Role;
use crate::records::ledger::{Entry, PROOF_AGENT};
use crate::records::proof::{ApprovalKind, Proof};
use crate::state::book::{Basis, Ending};
use crate::state::touches::Owner;
use crate::txn::active::Active;
use crate::txn::budget::require_small;
use crate::txn::{Txn, guide};
use crate::verdict::{CheckState, unclear_check};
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
    /// The tests as they stood fail because the behaviour was meant to change, for this reason.
    pub tests_changed: Option<String>,
}

impl Finish {
    fn excuse(&self) -> Result<Option<String>> {
        self.unchecked.as_deref().map(|reason| required_line(reason, "reason")).transpose()
    }

    /// The note, as the end of a sentence.
    fn note_in_words(&self) -> String {
        self.note.as_deref().map(|note| format!(": {}", one_line(note))).unwrap_or_default()
    }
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
            let next = Some(guide::next_step(txn)).filter(|next| next != guide::NOTHING_DUE);
            return Err(Error::refused(
                "no fix or phase is in hand",
                next.unwrap_or_else(|| guide::how_to_begin(txn)),
            ));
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
    unclear_check(phase).map_or(Ok(()), Err)?;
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
        format!("If all are done, run `pace done {} --all`. `pace done {first}` ticks one.", phase.id),
    ))
}

/// Whether `finish` is about any fix, phase or task.
pub fn has_subject(txn: &mut Txn, finish: &Finish) -> Result<bool> {
    super::take_up::for_change(txn)?;
    Ok(finish.id.is_some() || matches!(txn.active(), Active::Fix(_) | Active::Phase(_) | Active::Damaged(_)))
}

/// Brings the change of the work that `finish` is about up to date. Ticking a task needs no look at the tree.
pub fn measure_change(txn: &mut Txn, finish: &Finish) -> Result<()> {
    super::take_up::for_change(txn)?;
    if finish.id.is_none() {
        super::take_up::for_test_run(txn)?;
    }
    match subject(txn, finish)? {
        Subject::InPlan(_, Target::Task { .. }) => Ok(()),
        _ if txn.has_looked => Ok(()),
        _ => txn.look(),
    }
}

/// The checks that must pass before `finish` can be carried out.
pub fn due_before(txn: &Txn, finish: &Finish) -> Result<Vec<Check>> {
    let own = |commands: Vec<&str>| commands.into_iter().map(String::from).collect::<Vec<_>>();
    let (commands, plan, phases) = match subject(txn, finish)? {
        Subject::Fix(index) => {
            require_small(txn, index)?;
            // The same run renews a finished plan's evidence, so that the stop does not ask for another.
            let shares_check =
                |loaded: &Rc<LoadedPlan>| loaded.plan.phases.iter().any(|phase| phase.verify.is_none());
            let plan = txn.own_finished_plan().filter(shares_check).map(|loaded| loaded.location.id.clone());
            (own(checks_for_change(txn, &Owner::Fix(txn.shared.fixes[index].id))), plan, Vec::new())
        }
        Subject::InPlan(loaded, Target::Phase(id)) => {
            let commands = match &loaded.phase(&id)?.verify {
                Some(check) => vec![check.clone()],
                None => own(checks_for_change(txn, &Owner::phase(&loaded.location.id, &id))),
            };
            (commands, Some(loaded.location.id), vec![id])
        }
        Subject::InPlan(_, Target::Task { .. }) => return Ok(Vec::new()),
    };
    let check = |command| Check { command, plan: plan.clone(), phases: phases.clone(), passed_on: None };
    Ok(commands.into_iter().filter(|_| finish.unchecked.is_none()).map(check).collect())
}

/// Completes a fix, phase or task. `passed` has the checks that were due, which have just passed.
pub fn done(txn: &mut Txn, finish: &Finish, passed: &[Check]) -> Result<Receipt> {
    if !due_before(txn, finish)?.iter().all(|due| passed.contains(due)) {
        return Err(Error::refused("the plan changed while its check ran", "Run the command again."));
    }
    // The change was measured before the check ran, and only a command that is still running can add to it.
    txn.has_looked |= !txn.has_touches();
    let (excuse, note) = (finish.excuse()?, finish.note_in_words());
    let how = if passed.is_empty() { "unchecked" } else { "with its check passing" };
    let (loaded, id) = match subject(txn, finish)? {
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
            if excuse.is_some() {
                txn.catch_up()?;
                txn.settle_record(index, excuse.clone())?;
            }
            let needs_none =
                passed.is_empty() && excuse.is_none() && txn.config.all_checks().next().is_some();
            let how = if needs_none { "with nothing to check" } else { how };
            let ending =
                excuse.map(|_| if txn.caller.actor == Actor::Person { Ending::Told } else { Ending::Untold });
            let fix = end_fix(txn, index, &format!("{how}{note}"), ending)?;
            let receipt =
                Receipt::new(txn, None, None, format!("Closed the fix {} {how}.", quoted(&fix.title)));
            return Ok(if txn.open_plan().is_some_and(|loaded| !loaded.plan.is_finished()) {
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
    let is_idle =
        passed.is_empty() && (excuse.is_none() || txn.policy().checks_for(&loaded, phase).is_empty());
    if phase.status == Status::Complete && phase.open_tasks().next().is_none() && is_idle {
        return Err(Error::refused(
            format!("{} is already complete", named(phase)),
            crate::txn::guide::next_step(txn),
        ));
    }
    complete_phase(txn, loaded, &id, how, finish)
}

/// Whether the phase `id` is still to be completed by a pass of `check`.
pub(super) fn is_still_due(txn: &Txn, loaded: &LoadedPlan, id: &str, check: &str) -> bool {
    let policy = txn.policy();
    let is_due =
        |phase: &Phase| policy.allows(loaded, phase) && policy.checks_for(loaded, phase).contains(&check);
    !loaded.is_closed() && loaded.plan.phase(id).is_some_and(is_due)
}

/// Marks the phase `id` complete. `how` says what stands behind that.
pub(super) fn complete_phase(
    txn: &mut Txn,
    mut loaded: LoadedPlan,
    id: &str,
    how: &str,
    finish: &Finish,
) -> Result<Receipt> {
    let (id, note) = (id.to_owned(), finish.note_in_words());
    let phase = loaded.phase(&id)?;
    let message = format!("Completed {} {how}", named(phase));
    let PhaseHashes { subject, scope, .. } = loaded.hashes(phase);
    let excuse = finish.excuse()?.filter(|_| !txn.policy().checks_for(&loaded, phase).is_empty());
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
    let owner = Owner::phase(&loaded.location.id, &id);
    let message = match txn.book().page(&owner).map(|page| page.basis) {
        Some(Basis::LastCommit) => format!(
            "{message}, counting every uncommitted change as its own, since there is no record of its start"
        ),
        _ => message,
    };
    if excuse.is_none() {
        txn.pass_change(&owner);
    }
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
    // A change that only OpenSpec's archive has closed keeps no verdict, and so still rests on its checks.
    let archived = || {
        let last = txn.last_closed().ok()??;
        (last.location.kept_at.is_some() && last.proofs.closing.is_none()).then(|| last.into())
    };
    let open = txn.chosen()?.map(|(loaded, _)| loaded).filter(|loaded| !loaded.is_closed());
    let Some(loaded) = open.or_else(archived) else {
        return Ok(txn.config.all_checks().map(Check::of).collect());
    };
    let file = loaded.location.file(Role::Plan);
    let mut checks = txn.judging(&loaded, &file).checks();
    // A phase that was marked complete by hand may have changed more since its checks were chosen.
    for phase in loaded.plan.phases.iter().filter(|it| it.status == Status::Complete && it.verify.is_none()) {
        let owner = Owner::phase(&loaded.location.id, &phase.id);
        if txn.book().page(&owner).is_some() && checks.values().any(|ids| ids.contains(&phase.id.as_str())) {
            for check in checks_for_change(txn, &owner) {
                checks.entry(check).or_insert_with(|| vec![&phase.id]);
            }
        }
    }
    match &active {
        Active::Fix(_) => {
            for check in checks_for_change(txn, &txn.owner()) {
                checks.entry(check).or_default();
            }
        }
        Active::Phase(focus) if policy.allows(&loaded, focus.phase()) => {
            for check in policy.checks_for(&loaded, focus.phase()) {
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
