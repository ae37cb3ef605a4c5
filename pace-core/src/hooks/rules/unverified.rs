use super::{Rule, Violation};
use crate::Result;
use crate::base::text::hash32;
use crate::config::{RuleId, Strictness};
use crate::hooks::ProjectEvent;
use crate::plan::Status;
use crate::project::loaded_plan::named;
use crate::txn::Txn;
use crate::verdict::CheckState;

pub(crate) static RULE: Rule = Rule {
    summary: "the agent stops with work called complete whose check has not passed",
    page: "Writing \"complete\" in the plan proves nothing. The stop is held when this session marked a \
        phase complete whose check never passed, or changed the tree of its finished plan after the last \
        pass. `pace verify` runs each stale check once. Under strict, a fix also needs `pace done`.\n\n\
        After three holds in a row with no progress pace lets go, and tells you.",
    ..Rule::new(RuleId::Unverified, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let pace = txn.pace();
    if !event.may_be_held(txn) {
        return Ok(None);
    }
    let policy = txn.policy();
    let fix_edited = txn.own_fix().is_some_and(|index| txn.shared.fixes[index].spend.edits > 0);
    if fix_edited && txn.config.strictness == Strictness::Strict && policy.check.is_some() {
        return Ok(Some(Violation::new(
            "The fix has not passed the project's check.",
            format!("Run `{pace} done`, or `{pace} block \"question\"` if you need the user."),
        )));
    }
    let Some(loaded) = txn.open_plan() else { return Ok(None) };
    let mut suspects = txn.marked_by_hand(&loaded);
    suspects.retain(|phase| policy.check_for(phase).is_some_and(|check| !loaded.has_passed(phase, check)));
    if txn.own_finished_plan().is_some()
        && (txn.session.turn.edits > 0 || !txn.scripted(|_| true)?.is_empty())
    {
        suspects = loaded.plan.phases.iter().filter(|phase| phase.status == Status::Complete).collect();
    }
    for phase in suspects {
        let standing = CheckState::of_phase(&loaded, phase, policy, &|| txn.io.fingerprint())?;
        // What has changed since this turn's own pass is someone else's edit.
        let passed =
            policy.check_for(phase).is_some_and(|check| txn.session.turn.passed.contains(&hash32(check)));
        if standing.suffices() || standing == CheckState::Stale && passed {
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
