use super::rule::Hold;
use super::{Rule, Violation};
use crate::base::frame::listed;
use crate::base::text::shell_word;
use crate::config::RuleId;
use crate::hooks::ProjectEvent;
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::named;
use crate::state::book::Ending;
use crate::state::shared::Question;
use crate::state::touches::Owner;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::verdict::CheckState;
use crate::verdict::approval;
use crate::{Result, layouts};

pub(crate) static RULE: Rule = Rule {
    summary: "the agent stops with a change, or work called complete, whose check has not passed",
    page: "Writing \"complete\" in the plan proves nothing, and nor does any other word. A turn that changed \
        more than prose is held until the fix or phase that owns the change has passed its check, is \
        blocked on a question, or awaits approval. So is one that marked a phase complete whose check \
        never passed, or, in a project with no check of its own, changed the tree of its finished plan.\n\n\
        After three holds in a row with no progress pace lets go, and tells you.",
    ..Rule::new(RuleId::Unverified, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    if !event.is_stop(txn) {
        return Ok(None);
    }
    let (is_waiting, changed) = (!event.may_be_held(txn), txn.changed_this_turn());
    if !is_waiting && let Some(violation) = called_complete(txn, !changed.is_empty())? {
        return Ok(Some(violation));
    }
    for (page, files) in changed {
        let files = listed(&files.iter().map(|file| &file.path).collect::<Vec<_>>());
        let violation = match (&page.owner, page.ending) {
            (Owner::Fix(_), ending) => of_fix(txn, ending, &files),
            (Owner::Phase { plan, id }, None) => of_phase(txn, plan, id, &files, is_waiting)?,
            _ => None,
        };
        // An agent that waits for its person cannot be sent back, but the person has to hear of the change.
        if let Some(violation) = violation {
            return Ok(Some(if is_waiting { violation.holding(Hold::Spent) } else { violation }));
        }
    }
    Ok(None)
}

fn of_fix(txn: &Txn, ending: Option<Ending>, files: &str) -> Option<Violation> {
    let pace = txn.pace();
    match ending {
        _ if txn.has_passed_all() => None,
        Some(Ending::Told) => None,
        Some(Ending::Untold) => Some(
            Violation::new(format!("A fix changed {files}, and was closed without its check."), "")
                .holding(Hold::Spent),
        ),
        None => Some(Violation::new(
            format!("The fix has changed {files}, and has not passed the project's check."),
            format!("Run `{pace} done`, or `{pace} block \"question\"` if you need the user."),
        )),
    }
}

/// What is wrong with stopping now that this turn has changed `files` for a phase, whatever the plan says of it.
fn of_phase(txn: &Txn, plan: &str, id: &str, files: &str, is_waiting: bool) -> Result<Option<Violation>> {
    let loaded = txn.plans().named(plan).and_then(|location| layouts::load(txn.io, location)).ok();
    let Some((loaded, phase)) = loaded.as_ref().and_then(|loaded| Some((loaded, loaded.plan.phase(id)?)))
    else {
        let cause = format!(
            "The change to {files} is unchecked, and phase {id} of plan {plan}, which it was for, is gone."
        );
        return Ok(Some(Violation::new(cause, "Put the phase back, or tell the user.").holding(Hold::Once)));
    };
    let (policy, name) = (txn.policy(), named(phase));
    let is_asking = txn.shared.claim(plan, id).is_some_and(|claim| claim.question == Some(Question::Asked));
    let is_in_hand =
        matches!(txn.active_in_plan(), Active::Phase(focus) if focus.owner() == Owner::phase(plan, id));
    let is_callers = txn.open_plan().is_some_and(|own| own.location.id == plan);
    let (pace, which) =
        (txn.pace(), if is_callers { String::new() } else { format!(" --plan {}", shell_word(plan)) });
    let state = CheckState::of_phase(loaded, phase, policy, &|| txn.io.fingerprint())?;
    if is_asking || loaded.is_closed() || is_good_enough(txn, phase, state) {
        return Ok(None);
    }
    let cause = format!("The change to {files}, made for {name}, has not passed its check.");
    if policy.approval && policy.open_matters(loaded, phase).next().is_some() {
        let is_asked = txn.session.asked.is_some()
            || txn.shared.pending.as_ref().is_some_and(|asked| asked.plan == plan);
        let next = format!("Run `{pace} approve{which}` to ask the user about the phase as it now stands.");
        // A plan that is new waits for the person to read it. One that was approved and then changed may be a way out.
        let hold = if loaded.proofs.approved.is_empty() { Hold::Spent } else { Hold::Once };
        return Ok((!is_asked).then(|| Violation::new(cause, next).holding(hold)));
    }
    let next =
        format!("Run `{pace} done {id}{which}`, or `{pace} block \"question\"{which}` if you need the user.");
    Ok(match phase.status {
        Status::Skipped if policy.approval => None,
        Status::Skipped => Some(Violation::new(cause, "").holding(Hold::Spent)),
        // The rule `unfinished` speaks for this one.
        Status::InProgress if is_in_hand && !is_waiting => None,
        _ => Some(Violation::new(cause, next)),
    })
}

/// Whether nothing has to run. What has changed since this turn's own pass is someone else's edit.
fn is_good_enough(txn: &Txn, phase: &Phase, state: CheckState) -> bool {
    let has_passed = |check: &str| txn.session.turn.passed.contains(&txn.mark_here(check));
    state.suffices() || state == CheckState::Stale && txn.policy().check_for(phase).is_some_and(has_passed)
}

/// A phase that the plan calls complete, and that this turn marked so or has put out of date.
fn called_complete(txn: &Txn, has_changed_files: bool) -> Result<Option<Violation>> {
    let (policy, pace) = (txn.policy(), txn.pace());
    let Some(loaded) = txn.open_plan() else { return Ok(None) };
    let mut suspects = txn.marked_by_hand(&loaded);
    suspects.retain(|phase| {
        policy.check_for(phase).is_some_and(|check| !approval::has_passed(&loaded, phase, check))
    });
    // Later work answers to the project's check. Where there is none, the plan's own checks are all that there is.
    let has_no_check = txn.config.all_checks().next().is_none();
    if has_no_check && txn.own_finished_plan().is_some() && (txn.session.turn.edits > 0 || has_changed_files)
    {
        suspects = loaded.plan.phases.iter().filter(|phase| phase.status == Status::Complete).collect();
    }
    for phase in suspects {
        let standing = CheckState::of_phase(&loaded, phase, policy, &|| txn.io.fingerprint())?;
        if is_good_enough(txn, phase, standing) {
            continue;
        }
        let id = &phase.id;
        let next = match standing {
            _ if policy.approval && policy.open_matters(&loaded, phase).next().is_some() => {
                format!("Run `{pace} approve` to ask the user about it as it now stands.")
            }
            CheckState::Failed => format!(
                "Run `{pace} start {id}`, repair it and run `{pace} done {id}`, or run `{pace} block \"question\"` if you need the user."
            ),
            _ => format!("Run `{pace} verify`, or `{pace} block \"question\"` if you need the user."),
        };
        return Ok(Some(Violation::new(
            format!("The plan calls {} complete, but its check {standing}.", named(phase)),
            next,
        )));
    }
    Ok(None)
}
