//! How two sets of settings differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Config;
use crate::base::text::excerpt;

/// One setting that was changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SettingChange {
    /// Its name, such as `verify` or `rules.weakened`.
    pub key: String,
    /// Its old value as JSON; `None` if it had none.
    pub old: Option<String>,
    /// Its new value, in the same form.
    pub new: Option<String>,
}

impl fmt::Display for SettingChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [old, new] =
            [&self.old, &self.new].map(|value| excerpt(value.as_deref().unwrap_or("unset"), 300));
        write!(f, "{} from {old} to {new}", excerpt(&self.key, 100))
    }
}

impl Config {
    /// The settings that `new` has otherwise.
    pub fn changes_to(&self, new: &Self) -> Vec<SettingChange> {
        let (old, new) = (self.by_key(), new.by_key());
        let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        let change = |key: &String| SettingChange {
            key: key.clone(),
            old: old.get(key).cloned(),
            new: new.get(key).cloned(),
        };
        keys.into_iter().map(change).filter(|change| change.old != change.new).collect()
    }

    /// These settings, with the old value of each of `changes`.
    pub fn without<'c>(&self, changes: impl IntoIterator<Item = &'c SettingChange>) -> Self {
        let mut all = serde_json::json!(self);
        for change in changes {
            let (table, name) = match change.key.split_once('.') {
                Some((table, name)) => (all.get_mut(table), name),
                None => (all.get(&change.key).is_some().then_some(&mut all), change.key.as_str()),
            };
            let Some(table) = table.and_then(Value::as_object_mut) else { continue };
            match change.old.as_ref().and_then(|old| serde_json::from_str(old).ok()) {
                Some(old) => table.insert(name.into(), old),
                None => table.remove(name),
            };
        }
        Self { gated: self.gated, ..serde_json::from_value(all).expect("every value was once a setting's") }
    }

    fn by_key(&self) -> BTreeMap<String, String> {
        let Value::Object(all) = serde_json::json!(self) else { return BTreeMap::new() };
        let entries = all.into_iter().flat_map(|(key, value)| match value {
            Value::Object(table) => {
                table.into_iter().map(|(name, value)| (format!("{key}.{name}"), value)).collect()
            }
            value => vec![(key, value)],
        });
        entries.map(|(key, value)| (key, value.to_string())).collect()
    }
}
