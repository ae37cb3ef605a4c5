use super::{Rule, Violation};
use crate::Result;
use crate::config::RuleId;
use crate::hooks::ProjectEvent;
use crate::txn::Txn;

pub(crate) static RULE: Rule = Rule {
    summary: "the main agent reads and searches a great deal",
    page: "Everything that the main agent reads stays in its context. When its reads plus twice its searches \
        reach the explore_limit setting within one phase or fix, it is told once to hand such work to a \
        subagent. What subagents read does not count.",
    ..Rule::new(RuleId::HeavyExploration, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let activity = &txn.session.activity;
    if event.main_agents_call().is_none() || activity.explored < txn.config.explore_limit.max(1) {
        return Ok(None);
    }

    let next = "Hand further exploring to a subagent, and keep only its answer.";
    let violation =
        Violation::new("You have read and searched a lot.", next).once_for(activity.work.to_string());
    Ok(txn.may_edit().then_some(violation))
}
