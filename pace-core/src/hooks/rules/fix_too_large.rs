use super::rule::Hold;
use super::{Rule, Violation};
use crate::Result;
use crate::base::text::counted;
use crate::config::RuleId;
use crate::hooks::ProjectEvent;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::budget::{UPGRADE, outgrown};

pub(crate) static RULE: Rule = Rule {
    summary: "the fix's budget is spent",
    page: "A fix needs no plan and no approval because it is small: by default 3 files and 9 edits (the \
        settings fix_files and fix_edits). Lock files are free, and all the fixes of one turn share one \
        budget. What a script or a command on a whole directory changed is counted afterwards, at \
        `pace done` and when the agent stops; what a formatter, build or test changed is not. \
        `pace upgrade` turns the fix into a plan and keeps what it has done.",
    ..Rule::new(RuleId::FixTooLarge, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    if let Some(index) = txn.own_fix().filter(|_| event.may_be_held(txn)) {
        return Ok(outgrown(txn, index)?
            .map(|how| Violation::new(format!("The {how}."), UPGRADE).holding(Hold::Once)));
    }
    let Some(paths) = event.coming_edits() else { return Ok(None) };
    let Active::Fix(index) = txn.active() else { return Ok(None) };
    let (own, turn) = (&txn.shared.fixes[index].spend, &txn.session.turn.fix_spend);
    let mut spend = own.clone();
    spend.files.extend(turn.files.iter().cloned());
    spend.edits = own.edits.max(turn.edits);
    if !event.redelivered {
        spend.add(&paths);
    }
    let (files, edits) = (txn.config.fix_files, txn.config.fix_edits);
    Ok((spend.files.len() > files || spend.edits > edits).then(|| {
        let (used, allowed) = match spend.files.len() > files {
            true => (counted(spend.files.len(), "file"), files),
            false => (counted(spend.edits, "edit"), edits),
        };
        Violation::new(format!("This would make {used}, and a fix may have {allowed}."), UPGRADE)
    }))
}
