//! What a rule is, and what it finds.

use serde::Serialize;

use crate::Result;
use crate::config::{Level, RuleId};
use crate::hooks::ProjectEvent;
use crate::txn::Txn;

/// Looks at an event. It changes nothing: what follows from a violation is the engine's to do.
type Look = fn(&Txn, &ProjectEvent) -> Result<Option<Violation>>;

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
    /// How the settings know it.
    #[serde(skip)]
    pub id: RuleId,
    #[serde(skip)]
    pub(crate) check: Look,
}

impl Rule {
    /// The rule `id`, still without its summary and page.
    pub(super) const fn new(id: RuleId, check: Look) -> Self {
        let (standard, strict) = id.levels();
        Self { name: id.name(), summary: "", page: "", standard, strict, id, check }
    }
}

/// What a rule found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Violation {
    /// What is wrong, as a sentence.
    pub cause: String,
    /// What to do about it.
    pub next: String,
    /// What makes it the same warning as an earlier one. Without it, the phase does.
    pub occasion: Option<String>,
    /// Which of the rule's warnings it is, where each is to be given once.
    pub variety: u32,
    /// `next` holds the doctrines that the session had not read.
    pub carries_doctrines: bool,
    /// How often it may hold a stop.
    pub hold: Hold,
}

/// How often a violation may hold a stop.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Hold {
    /// Until holding brings no progress.
    #[default]
    WhileItHelps,
    /// Once in a turn, unless the project is strict.
    Once,
    /// This once more, by the count of a gated plan or a loop.
    Gated,
    /// Not again: the gate has let go.
    Spent,
}

impl Violation {
    pub fn new(cause: impl Into<String>, next: impl Into<String>) -> Self {
        Self { cause: cause.into(), next: next.into(), ..Self::default() }
    }

    pub fn once_for(self, occasion: impl Into<String>) -> Self {
        Self { occasion: Some(occasion.into()), ..self }
    }

    pub fn holding(self, hold: Hold) -> Self {
        Self { hold, ..self }
    }
}
