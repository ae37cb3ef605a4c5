//! The tracked record of a person's yes to changed settings. CI trusts a branch's own settings only with one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::config::SettingChange;

/// The directory of the records, from the project's root. Each has a file of its own, so branches never conflict.
pub const DIR: &str = ".pace/changed-settings";

/// Settings that a person changed or agreed to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SettingsRecord {
    /// When.
    pub ts: Timestamp,
    /// The name that git knew them by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub who: Option<String>,
    /// What they agreed to.
    pub changes: Vec<SettingChange>,
}
