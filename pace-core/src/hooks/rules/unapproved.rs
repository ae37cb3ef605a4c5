use super::{Rule, Violation};
use crate::Result;
use crate::base::frame::listed;
use crate::config::{RuleId, Switch};
use crate::hooks::ProjectEvent;
use crate::project::loaded_plan::named;
use crate::txn::active::Active;
use crate::txn::{Txn, budget};

pub(crate) static RULE: Rule = Rule {
    summary: "the phase in progress is not approved",
    page: "A person approves each phase's scope: its title, the plan's goal and the check that will run, \
        and its Files where outside-scope refuses. Ticking, adding tasks and taking notes keep the approval; a new phase or a \
        changed check needs it again, for that phase alone. So do skipping a phase, removing one, \
        completing one unchecked and abandoning the plan.\n\n\
        The agent asks with `pace approve`. The person answers in the host's dialog, with a plain yes on \
        hosts that have none, or with `pace approve` in their own terminal.",
    ..Rule::new(RuleId::Unapproved, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let pace = txn.pace();
    if event.coming_edits().is_none() || txn.config.approval == Switch::Off {
        return Ok(None);
    }
    let next = crate::txn::guide::get_approval(txn);
    let focus = match txn.active() {
        Active::Phase(focus) => focus,
        Active::Fix(_) => {
            return Ok(budget::awaiting_approval(txn, event.edits().iter().copied()).map(|(path, phase)| {
                Violation::new(
                    format!("{} belongs to {phase}, which the user has not approved.", listed(&[path])),
                    next,
                )
            }));
        }
        _ => return Ok(None),
    };
    Ok((!txn.policy().is_granted(&focus.loaded, focus.phase())).then(|| {
        // Old ticks make another tool's feature look under way, though nobody may be working on it.
        let location = &focus.loaded.location;
        let is_guessed = !crate::layouts::is_taken_up(txn.io, location);
        let apart = if is_guessed {
            format!(" If this is not for {}, run `{pace} fix \"title\"`.", location.id)
        } else {
            String::new()
        };
        Violation::new(
            format!("The user has not approved {} as it now stands.", named(focus.phase())),
            next + &apart,
        )
    }))
}
