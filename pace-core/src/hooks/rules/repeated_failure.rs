use super::{Rule, Violation};
use crate::Result;
use crate::base::text::quoted;
use crate::config::RuleId;
use crate::event::{EventKind, Tool, ToolResult};
use crate::hooks::ProjectEvent;
use crate::records::errors::advice;
use crate::txn::Txn;

pub(crate) static RULE: Rule = Rule {
    summary: "one command fails again and again",
    page: "The second time in a row that the same command fails, the agent is told to change its approach, and \
        the third time to ask you. Each is said once in a phase or fix. A success clears the count, and an \
        interrupted command does not add to it.",
    ..Rule::new(RuleId::RepeatedFailure, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let failed = matches!(
        event.sent.kind,
        EventKind::AfterTool { tool: Tool::Shell { .. }, result: ToolResult::Failed, .. }
    );
    let latest = txn.session.activity.failing.last().filter(|_| failed && event.sent.subagent.is_none());
    let Some(failure) = latest.filter(|failure| matches!(failure.times, 2 | 3)).cloned() else {
        return Ok(None);
    };
    let work = txn.session.activity.work.to_string();
    if !txn.may_edit() {
        return Ok(None);
    }
    let cause =
        format!("The command {} has failed {} times in a row.", quoted(&failure.label), failure.times);
    let violation = Violation::new(cause, advice(failure.times)).once_for(work);
    Ok(Some(Violation { variety: failure.times, ..violation }))
}
