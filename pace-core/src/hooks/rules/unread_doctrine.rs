use super::{Rule, Violation};
use crate::Result;
use crate::briefing::doctrine;
use crate::config::RuleId;
use crate::hooks::ProjectEvent;
use crate::txn::Txn;
use crate::txn::active::Active;

pub(crate) static RULE: Rule = Rule {
    summary: "a doctrine that the settings require has not reached this session",
    page: "Before it edits for a plan, the agent must have had the decisions doctrine, and the planning, \
        questions and followup doctrines where their settings are at the top level. The router covers the first unless \
        either is reworded. `pace new` and \
        `pace start` print what is missing, and so does a session's start or a prompt while a phase is under \
        way. The \
        refusal itself carries the doctrines, so the next try passes. A fix needs none, nor does a subagent.",
    ..Rule::new(RuleId::UnreadDoctrine, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    if event.coming_edits().is_none()
        || event.sent.subagent.is_some()
        || !matches!(txn.active(), Active::Phase(_))
    {
        return Ok(None);
    }
    Ok(doctrine::unread(txn).map(|unread| {
        let next = format!("Read it here, then make the edit if you have not.\n{unread}");
        let violation =
            Violation::new("This session has not had a required doctrine.", next).once_for(unread);
        Violation { carries_doctrines: true, ..violation }
    }))
}
