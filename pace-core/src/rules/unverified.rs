use super::{Finding, Rule};
use crate::Result;
use crate::config::{Level, Strictness};
use crate::engine::Incident;
use crate::plan::Status;
use crate::scene::Scene;
use crate::text::mark;
use crate::verdict::Standing;
use crate::work::named;

pub(crate) static RULE: Rule = Rule {
    name: "unverified",
    summary: "the agent stops with work called complete whose check has not passed",
    page: "Writing \"complete\" in the plan proves nothing. The stop is held when this session marked a \
        phase complete whose check never passed, or changed the tree of its finished plan after the last \
        pass. `pace verify` runs each stale check once. Under strict, a fix also needs `pace done`.\n\n\
        After three holds in a row with no progress pace lets go, and tells you.",
    standard: Level::Deny,
    strict: Level::Deny,
    check,
};

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    if !incident.may_be_held(scene) {
        return Ok(None);
    }
    let policy = scene.policy();
    let fix_edited = scene.own_fix().is_some_and(|index| scene.board.fixes[index].spend.edits > 0);
    if fix_edited && scene.config.strictness == Strictness::Strict && policy.check.is_some() {
        return Ok(Some(Finding::new(
            "The fix has not passed the project's check.",
            "Run `pace done`, or `pace block \"question\"` if you need the user.",
        )));
    }
    let Some(work) = scene.open_work() else { return Ok(None) };
    let mut suspects = scene.marked_by_hand(&work);
    suspects.retain(|phase| policy.check_for(phase).is_some_and(|check| !work.has_passed(phase, check)));
    if scene.own_finished_work().is_some()
        && (scene.session.turn.edits > 0 || !scene.scripted(|_| true)?.is_empty())
    {
        suspects = work.plan.phases.iter().filter(|phase| phase.status == Status::Complete).collect();
    }
    for phase in suspects {
        let standing = Standing::of_phase(&work, phase, policy, &|| scene.world.fingerprint())?;
        // What has changed since this turn's own pass is someone else's edit.
        let passed =
            policy.check_for(phase).is_some_and(|check| scene.session.turn.passed.contains(&mark(check)));
        if standing.suffices() || standing == Standing::Stale && passed {
            continue;
        }
        let id = &phase.id;
        let next = match standing {
            _ if policy.approval && policy.open_matters(&work, phase).next().is_some() => {
                "Run `pace approve` to ask the user about it as it now stands.".into()
            }
            Standing::Failed => format!(
                "Run `pace start {id}`, repair it and run `pace done {id}`, or run `pace block \"question\"` if you need the user."
            ),
            _ => "Run `pace verify`, or `pace block \"question\"` if you need the user.".into(),
        };
        return Ok(Some(Finding::new(
            format!("The plan calls {} complete, but its check {standing}.", named(phase)),
            next,
        )));
    }
    Ok(None)
}
