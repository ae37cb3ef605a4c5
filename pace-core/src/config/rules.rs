//! The rules as the settings know them: by name, with a default level for each strictness.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Level;
use crate::base::text::quoted;
use crate::{Error, Result};

macro_rules! rules {
    ($($id:ident $name:literal $standard:ident $strict:ident,)*) => {
        /// One of the rules.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum RuleId {
            $(#[doc = concat!("`", $name, "`")] $id,)*
        }

        impl RuleId {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$id),*];

            /// Its name in messages and settings.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$id => $name,)* }
            }

            /// Its levels under `standard` and under `strict`.
            pub const fn levels(self) -> (Level, Level) {
                match self { $(Self::$id => (Level::$standard, Level::$strict),)* }
            }
        }
    };
}

rules! {
    Protected "protected" Deny Deny,
    WrongPlace "wrong-place" Deny Deny,
    Overwrite "overwrite" Deny Deny,
    NoActiveWork "no-active-work" Deny Deny,
    Unapproved "unapproved" Deny Deny,
    FixTooLarge "fix-too-large" Deny Deny,
    OutsideScope "outside-scope" Warn Deny,
    UnreadDoctrine "unread-doctrine" Deny Deny,
    Weakened "weakened" Deny Deny,
    Unfinished "unfinished" Deny Deny,
    Unverified "unverified" Deny Deny,
    UntrackedChange "untracked-change" Deny Deny,
    Regressed "regressed" Warn Warn,
    TodoDrift "todo-drift" Warn Warn,
    OpenFindings "open-findings" Warn Warn,
    RepeatedFailure "repeated-failure" Warn Warn,
    HeavyExploration "heavy-exploration" Warn Warn,
    StaleJournal "stale-journal" Warn Warn,
    Unarchived "unarchived" Warn Warn,
}

impl RuleId {
    /// The rule with this name.
    pub fn named(name: &str) -> Result<Self> {
        let unknown =
            || Error::not_found(format!("no rule is named {}", quoted(name)), "`pace explain` lists them.");
        Self::ALL.iter().copied().find(|rule| rule.name() == name).ok_or_else(unknown)
    }
}

impl Serialize for RuleId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for RuleId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::named(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
