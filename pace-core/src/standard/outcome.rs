//! What came of running the tests as they stood.

use serde::{Deserialize, Serialize};

/// The second run of a check, on the new code with the standard put back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OldTests {
    /// How it came out.
    pub outcome: Outcome,
    /// A hash of the changes to the standard, which is what a person's yes is given to.
    pub seal: String,
    /// The first of the files that those are in.
    pub files: Vec<String>,
    /// The first of the old tests that fail, where the runner names them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<String>,
    /// Why the run shows nothing, if it does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    /// Why the behaviour was meant to change, where that was said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Whether the tests as they stood still hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "OldTestsOutcome"))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// They pass or, where they could not be run, the change takes nothing from them.
    Held,
    /// They fail or, where they could not be run, the change may weaken them. The work stays open.
    Weakened,
    /// The same, but a person agreed to the change, or approval is off and the reason was recorded.
    Accepted,
    /// The same, but the rule `weakened` only warns.
    Warned,
}
