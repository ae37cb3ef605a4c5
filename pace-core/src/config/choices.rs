//! The settings that take one of a few words.

use serde::{Deserialize, Serialize};

/// The language of new artifacts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Language {
    /// English.
    #[default]
    En,
    /// Chinese.
    Zh,
}

impl Language {
    /// Its own of the `forms` of a phrase, which are in the order of the languages.
    pub(crate) fn say(self, forms: &[&'static str]) -> &'static str {
        forms[self as usize]
    }
}

/// Which work is planned first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Planning {
    /// Only what outgrows a fix.
    None,
    /// Larger work.
    Medium,
    /// Every change.
    All,
}

/// How much the agent asks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Inquiry {
    /// Nothing.
    None,
    /// What would change the plan.
    Medium,
    /// Until the user is satisfied.
    Thorough,
}

/// A level for all rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Strictness {
    /// Nothing is refused.
    Advise,
    /// The default.
    Standard,
    /// Edits outside a phase's files are refused too, and no fix may leave out its check.
    Strict,
}

/// Where new work is written, in a project that has no artifacts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum NewLayout {
    /// A directory for each plan, under `.planning/`.
    Plans,
    /// Five standing files in the project's root or the vault.
    Artifacts,
}

/// What turns the rules on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Eagerness {
    /// `pace init`, or a project's artifacts.
    Explicit,
    /// Also a dated plan under `docs/`, a pm store, or three code files.
    Eager,
}

/// What a branch's verdict makes of a file that no fix or phase changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Unplanned {
    /// It is named, and passes.
    List,
    /// The branch fails.
    Fail,
}

/// Whether a feature is in use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    /// It applies.
    On,
    /// It does not apply.
    Off,
}

/// What a rule does when it applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Nothing.
    Off,
    /// Tells the agent, once.
    Warn,
    /// Refuses the tool call or holds the stop.
    Deny,
}
