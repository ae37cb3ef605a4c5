//! The rules. Each is one module, and one line in [`RULES`].

mod fix_too_large;
mod heavy_exploration;
mod no_active_work;
mod open_findings;
mod outside_scope;
mod overwrite;
mod protected;
mod regressed;
mod repeated_failure;
mod stale_journal;
mod todo_drift;
mod unapproved;
mod unarchived;
mod unfinished;
mod unread_doctrine;
mod untracked_change;
mod unverified;
mod wrong_place;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) use fix_too_large::{RULE as FIX_TOO_LARGE, require_small};
pub(crate) use outside_scope::RULE as OUTSIDE_SCOPE;
pub(crate) use unapproved::RULE as UNAPPROVED;
pub(crate) use unfinished::RULE as UNFINISHED;
pub(crate) use unread_doctrine::RULE as UNREAD_DOCTRINE;

use crate::base::text::{escape_for_model, quoted};
use crate::config::Level;
use crate::hooks::ProjectEvent;
use crate::txn::Txn;
use crate::{Error, Result};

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
pub(crate) static ADVICE: &[&Rule] = &[&regressed::RULE];

/// One thing that pace watches for.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rule {
    /// Its name in messages and settings.
    pub name: &'static str,
    /// When it applies, on one line.
    pub summary: &'static str,
    /// What `pace explain` says of it.
    pub page: &'static str,
    /// Its level under `standard`.
    pub standard: Level,
    /// Its level under `strict`.
    pub strict: Level,
    #[serde(skip)]
    pub(crate) check: fn(&mut Txn, &ProjectEvent) -> Result<Option<Violation>>,
}

impl Rule {
    /// The rule with this name.
    pub fn named(name: &str) -> Result<&'static Rule> {
        let unknown =
            || Error::not_found(format!("no rule is named {}", quoted(name)), "`pace explain` lists them.");
        RULES.iter().copied().find(|rule| rule.name == name).ok_or_else(unknown)
    }
}

/// The name of a rule that exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RuleName(pub &'static str);

impl<'de> Deserialize<'de> for RuleName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rule = Rule::named(&String::deserialize(deserializer)?).map_err(D::Error::custom)?;
        Ok(Self(rule.name))
    }
}

/// What a rule found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Violation {
    /// What is wrong, as a sentence.
    pub cause: String,
    /// What to do about it.
    pub next: String,
    /// What makes it the same warning as an earlier one. Without it, the phase does.
    pub occasion: Option<String>,
}

impl Violation {
    pub fn new(cause: impl Into<String>, next: impl Into<String>) -> Self {
        Self { cause: cause.into(), next: next.into(), occasion: None }
    }

    pub fn once_for(self, occasion: impl Into<String>) -> Self {
        Self { occasion: Some(occasion.into()), ..self }
    }
}

/// The first few of `paths`, for a sentence.
pub fn listed(paths: &[impl AsRef<camino::Utf8Path>]) -> String {
    const MOST: usize = 3;
    let shown = |path: &camino::Utf8Path| {
        if path == "" { "the project".into() } else { escape_for_model(path.as_str(), 120) }
    };
    let names: Vec<_> = paths.iter().take(MOST).map(|path| shown(path.as_ref())).collect();
    match paths.len().saturating_sub(MOST) {
        0 => names.join(", "),
        rest => format!("{} and {rest} more", names.join(", ")),
    }
}
