use super::{Rule, Violation};
use crate::Result;
use crate::base::frame::listed;
use crate::base::text::{escape_for_model, shell_word};
use crate::config::RuleId;
use crate::hooks::ProjectEvent;
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::paths::SCRATCH;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::guide::{how_to_begin, next_step, ready};

pub(crate) static RULE: Rule = Rule {
    summary: "a project file is written with no phase in progress and no fix",
    page: "Every edit belongs to a piece of work, whether an edit tool or the shell makes it. Small work is \
        one command away: `pace fix \"title\"`, or a prompt that begins with \"quick fix\". Larger work gets \
        a plan: `pace new`, then `pace approve`. The command and the edit may be one call.\n\n\
        Some work opens by itself. In the turn of an approval or a `pace done`, an edit starts the next phase. \
        Once a session's work has ended, an edit to the same files, or to tests or prose, opens a follow-up fix. \
        At the level warn, any edit opens a fix.\n\n\
        Reading, building, testing, editing the plan, and writing to .pace/scratch/, to ignored files or outside \
        the project are never refused. Nor are the files of a merge or rebase that is under way.",
    ..Rule::new(RuleId::NoActiveWork, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let pace = txn.pace();
    let Some(paths) = event.coming_edits() else { return Ok(None) };
    let (cause, next) = match txn.active() {
        Active::Fix(_) | Active::Phase(_) => return Ok(None),
        Active::Damaged(error) => {
            (format!("the plan cannot be used: {}", escape_for_model(&error.message, 400)), error.hint)
        }
        Active::Idle(loaded) if let Some(id) = to_reopen(txn, &loaded) => (
            format!("phase {id} is marked complete, and its check failed"),
            format!("To repair it, run `{pace} start {id}`."),
        ),
        Active::Idle(loaded) if loaded.plan.is_finished() => {
            let plans = txn.plans();
            let later = plans
                .pointer()
                .filter(|id| *id != loaded.location.id && plans.open_in(&txn.project.root, id).is_some());
            let switch = later
                .map(|id| format!(" If it is for plan {id}, run `{pace} use {id}`."))
                .unwrap_or_default();
            ("the plan is finished".into(), how_to_begin(txn) + &switch)
        }
        // A fix is no way round a plan that waits for its person.
        Active::Idle(loaded)
            if txn.session.plan.as_ref() == Some(&loaded.location.id)
                && ready(txn, &loaded).next().is_some_and(|phase| !txn.policy().allows(&loaded, phase)) =>
        {
            (format!("plan {} is not approved", loaded.location.id), next_step(txn))
        }
        Active::Idle(loaded) => (
            format!("no phase of plan {} is in progress", loaded.location.id),
            format!("{} For a small change outside the plan, run `{pace} fix \"title\"`.", next_step(txn)),
        ),
        Active::Taken(_) => ("this session has no work of its own".into(), next_step(txn)),
        Active::Nothing => ("no work is active".into(), next_step(txn)),
    };
    let next = match crate::commands::import::unbridged(txn)
        .filter(|_| txn.open_plan().is_none_or(|loaded| loaded.plan.is_finished()))
    {
        Some(plan) => {
            let plan = escape_for_model(&shell_word(plan.as_str()), 300);
            format!("If it is for the plan in {plan}, run `{pace} import {plan}`. Otherwise: {next}")
        }
        None => next,
    };
    let is_new = paths.iter().any(|path| txn.io.node(&txn.project.root.join(path)).is_none());
    let next =
        if is_new { format!("{next} A scratch file needs no work: put it in {SCRATCH}/.") } else { next };
    Ok(Some(Violation::new(format!("This would change {}, but {cause}.", listed(&paths)), next)))
}

/// The complete phase of the session's plan that a failed `pace verify` said to reopen.
fn to_reopen(txn: &Txn, loaded: &LoadedPlan) -> Option<String> {
    txn.session.plan.as_ref().filter(|id| **id == loaded.location.id)?;
    let has_failed = |phase: &&Phase| {
        let mut last = txn
            .policy()
            .checks_for(loaded, phase)
            .into_iter()
            .filter_map(|check| loaded.proofs.runs(check).last());
        last.any(|(id, run)| *id == phase.id && !run.passed())
    };
    let mut complete = loaded.plan.phases.iter().filter(|phase| phase.status == Status::Complete);
    complete.rfind(has_failed).map(|phase| phase.id.clone())
}
