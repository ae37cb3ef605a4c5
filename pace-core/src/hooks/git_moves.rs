//! Following the plan while the agent has git move the checkout.

use super::ProjectEvent;
use crate::base::text::hash32;
use crate::briefing::brief;
use crate::project::root::Activation;
use crate::txn::Txn;
use crate::txn::active::Active;

fn plan_as_it_is(txn: &Txn) -> Option<(String, u32)> {
    txn.open_plan().map(|loaded| (loaded.location.id.clone(), hash32(&loaded.text.content)))
}

/// Git is about to move the checkout.
pub(super) fn before(txn: &mut Txn) {
    txn.session.turn.moved_git = true;
    txn.session.turn.plan_before_git = plan_as_it_is(txn);
}

/// Git has moved the checkout. If that took the plan away or back, the agent hears of it at once.
pub(super) fn after(txn: &mut Txn, event: &ProjectEvent) {
    let (before, now) = (txn.session.turn.plan_before_git.take(), plan_as_it_is(txn));
    // A pace command beside git's may have changed the plan, and has said so itself.
    if before != now && event.commands.is_empty() && txn.project.activation == Activation::Enforced {
        let id = |plan: &Option<(String, u32)>| plan.as_ref().map(|(id, _)| id.clone());
        let news = match (id(&before), id(&now)) {
            (Some(old), new) if new.as_ref() != Some(&old) && txn.plans().named(&old).is_err() => {
                format!(
                    "Git took plan {old} out of the tree. It comes back with the stash or branch that has it."
                )
            }
            (old, new) => {
                format!("Git brought in another version of plan {}.", new.or(old).unwrap_or_default())
            }
        };
        txn.say(format!("[pace] {news}"));
        brief::tell(txn);
    }
    // What git brought is no claim of the agent's, but what the agent marks from here on is.
    if !matches!(txn.active_in_plan(), Active::Damaged(_)) {
        txn.note_progress();
        txn.session.turn.moved_git = false;
    }
}
