use super::rule::Hold;
use super::{Rule, Violation};
use crate::Result;
use crate::base::text::counted;
use crate::config::RuleId;
use crate::hooks::ProjectEvent;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::txn::budget::{Excess, upgrade_hint};

pub(crate) static RULE: Rule = Rule {
    summary: "the fix's budget is spent",
    page: "A fix needs no plan and no approval because it is small: by default 3 files and 150 lines (the \
        settings fix_files and fix_lines). What counts is its net change to source and harness files, by \
        any tool or script. Tests, prose and generated files are free, and so are a file that is put back \
        and what a formatter rewrote. All the fixes of one turn share one budget. `pace upgrade` turns the \
        fix into a plan and keeps what it has done.",
    ..Rule::new(RuleId::FixTooLarge, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    if let Some(index) = txn.own_fix().filter(|_| txn.has_looked && event.may_be_held(txn)) {
        let violation =
            |excess| Violation::new(format!("The {excess}."), upgrade_hint(txn)).holding(Hold::Once);
        return Ok(Excess::of(txn, index, &[]).map(violation));
    }
    let Some(Active::Fix(index)) = event.coming_edits().map(|_| txn.active()) else { return Ok(None) };
    let edits = txn.shared.fixes[index].spend.edits.max(txn.session.turn.fix_spend.edits)
        + usize::from(!event.redelivered);
    let too_many_edits =
        txn.config.fix_edits.filter(|&allowed| edits > allowed).map(|allowed| ("edit", edits, allowed));
    // The tree has been looked at only if the budget is near. A write that shrinks the fix is always welcome.
    let grows = |after: &Excess| {
        Excess::of(txn, index, &[]).is_none_or(|now| now.unit == after.unit && now.used < after.used)
    };
    let excess =
        txn.has_looked.then(|| Excess::of(txn, index, &event.edit_changes())).flatten().filter(grows);
    Ok(excess.map(|excess| (excess.unit, excess.used, excess.allowed)).or(too_many_edits).map(
        |(unit, used, allowed)| {
            Violation::new(
                format!("This would make {}, and a fix may have {allowed}.", counted(used, unit)),
                upgrade_hint(txn),
            )
        },
    ))
}
