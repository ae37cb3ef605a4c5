//! The rules. Each is one module, and one line in [`RULES`].

mod destructive_git;
mod fix_too_large;
mod heavy_exploration;
mod no_active_work;
mod open_findings;
mod outside_scope;
mod overwrite;
mod protected;
mod regressed;
mod repeated_failure;
mod rule;
mod stale_journal;
mod todo_drift;
mod unapproved;
mod unarchived;
mod unfinished;
mod unread_doctrine;
mod untracked_change;
mod unverified;
mod weakened;
mod wrong_place;

pub use rule::Rule;
pub(crate) use rule::{Hold, Violation};

use crate::Result;
use crate::config::RuleId;

/// Every rule, in the order in which they are tried. The first refusal is the answer.
pub static RULES: &[&Rule] = &[
    &protected::RULE,
    &wrong_place::RULE,
    &overwrite::RULE,
    &no_active_work::RULE,
    &unapproved::RULE,
    &fix_too_large::RULE,
    &outside_scope::RULE,
    &unread_doctrine::RULE,
    &weakened::RULE,
    &unfinished::RULE,
    &unverified::RULE,
    &untracked_change::RULE,
    &regressed::RULE,
    &todo_drift::RULE,
    &open_findings::RULE,
    &repeated_failure::RULE,
    &heavy_exploration::RULE,
    &stale_journal::RULE,
    &unarchived::RULE,
];

/// The rules that apply where nobody turned the rules on.
pub(crate) static ADVICE: &[&Rule] = &[&unfinished::RULE, &regressed::RULE];

impl Rule {
    /// The rule with this name.
    pub fn named(name: &str) -> Result<&'static Rule> {
        let id = RuleId::named(name)?;
        Ok(RULES.iter().find(|rule| rule.id == id).expect("every rule is in the list"))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_rule_that_the_settings_know_is_tried() {
        let tried: Vec<_> = super::RULES.iter().map(|rule| rule.id).collect();
        assert_eq!(tried, crate::config::RuleId::ALL);
    }
}
