//! check-complete: which plans are judged, and on what evidence.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::runs::run_stale;
use super::{Check, CheckRun};
use crate::layouts::resolve::Why;
use crate::plan::Verdict;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::Role;
use crate::txn::Txn;
use crate::verdict::{Judgement, PlanToJudge};
use crate::{Result, layouts};

/// The verdict on the caller's plan, or on `all` that are open. With `run`, that runs their checks, as it does for
/// [`run_stale`], and no recorded result is trusted.
pub fn judge_plans(
    txn: &Txn,
    all: bool,
    run: Option<impl FnMut(&Check, Option<String>) -> Result<CheckRun>>,
) -> Result<Judgement> {
    let mut cases: Vec<_> =
        chosen(txn, all)?.into_iter().map(|loaded| PlanToJudge { loaded, only: None }).collect();
    let mut policy = txn.policy();
    if let Some(run) = run {
        // Asking for the checks to be run makes them count, even where the rules are off.
        (policy.enforced, policy.runs_checks) = (true, true);
        let due = cases.iter().flat_map(|case| case.judging(None, policy).checks().into_keys());
        let checks = due.collect::<BTreeSet<_>>().into_iter().map(Check::of).collect();
        let runs = run_stale(checks, None, run)?;
        for case in &mut cases {
            case.loaded.proofs.replace_runs(runs.iter().map(|(_, run)| run.evidence.clone()));
        }
    }
    let mut judged = Vec::new();
    for case in &cases {
        let file = case.loaded.location.file(Role::Plan);
        let file = txn.project.shown(&file);
        let judgement = case.judging(Some(file), policy).judge(&|| txn.io.fingerprint())?;
        let is_empty = judgement.verdict == Verdict::NoPhases && cases.len() > 1;
        judged.push(if is_empty { Judgement::of_empty_plan(file) } else { judgement });
    }
    Ok(judged.into_iter().reduce(Judgement::and).unwrap_or_else(Judgement::of_no_plan))
}

/// The plans to judge. With nothing to choose by, that is all of them: a verdict never rests on a guess.
fn chosen(txn: &Txn, all: bool) -> Result<Vec<LoadedPlan>> {
    match txn.chosen()? {
        Some((loaded, why)) if why != Why::Newest && !all => Ok(vec![Rc::unwrap_or_clone(loaded)]),
        Some(_) => {
            let all_loaded: Result<Vec<_>> =
                txn.plans().open().map(|location| layouts::load(txn.io, location)).collect();
            Ok(all_loaded?.into_iter().filter(|loaded| !loaded.is_closed()).collect())
        }
        None => Ok(txn.last_closed()?.into_iter().collect()),
    }
}
