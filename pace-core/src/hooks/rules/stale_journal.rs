use super::{Rule, Violation};
use crate::Result;
use crate::config::RuleId;
use crate::hooks::ProjectEvent;
use crate::txn::Txn;
use crate::txn::active::Active;

pub(crate) static RULE: Rule = Rule {
    summary: "much has been read or changed and nothing written down",
    page: "What is only in the agent's context is lost with it. When its reads, searches and edits reach the \
        journal_limit setting with no note, decision or ticked task, and no edit of the journal or the \
        findings, it is told once in the phase to write something down. A fix has no journal.",
    ..Rule::new(RuleId::StaleJournal, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    if event.main_agents_call().is_none() || txn.session.activity.unnoted < txn.config.journal_limit.max(1) {
        return Ok(None);
    }
    let steps = txn.session.activity.unnoted;
    let next = "Along with your next command, run `pace note \"what you did\"` or `pace note --finding \"what you learned\"`.";
    let in_phase = matches!(txn.active(), Active::Phase(_)) && txn.may_edit();
    Ok(in_phase.then(|| Violation::new(format!("Nothing is written down of the last {steps} steps."), next)))
}
