use super::{Hold, Rule, Violation};
use crate::Result;
use crate::config::RuleId;
use crate::hooks::ProjectEvent;
use crate::txn::Txn;

pub(crate) static RULE: Rule = Rule {
    summary: "the check passes, but the tests as they stood do not",
    page: "A check proves less once a test is skipped, deleted or bent. So when a check passes and the change \
        touched the tests or what runs them, pace runs it once more in a copy of the project: the new code, with \
        the tests as they were where the branch began. If that passes, nothing is said. If it fails, the work \
        stays open, and a stop is held once.\n\n\
        Repair the code. If the behaviour was meant to change, `pace done --tests-changed \"reason\"` and \
        `pace approve` show the user the failing tests and the changed lines. At `warn` the work completes and \
        the failure is recorded; at `off` there is no second run.",
    ..Rule::new(RuleId::Weakened, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let Some(objection) = txn.session.turn.weakened.as_ref().filter(|_| event.may_be_held(txn)) else {
        return Ok(None);
    };
    let pace = txn.pace();
    let next = format!(
        "Repair the code so that they pass as they stood and run `{pace} done`, or tell the user that the work is not done."
    );
    Ok(Some(Violation::new(format!("The check passed, but {objection}."), next).holding(Hold::Once)))
}
