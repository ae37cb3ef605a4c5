//! What a command says that it did.

use serde::Serialize;

use super::Txn;
use super::guide::next_step;
use crate::layouts;
use crate::project::loaded_plan::LoadedPlan;

/// What a command did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Receipt {
    /// The plan concerned; `None` for a fix.
    pub plan: Option<String>,
    /// The phase or task concerned.
    pub id: Option<String>,
    /// What happened.
    pub message: String,
    /// What to do next.
    pub next: String,
    /// The required doctrines that the agent has not had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doctrine: Option<String>,
}

impl Receipt {
    pub(crate) fn new(
        txn: &mut Txn,
        plan: Option<&str>,
        id: Option<&str>,
        message: impl Into<String>,
    ) -> Self {
        let is_followed = txn.session.hints_to_skip > 0;
        txn.session.hints_to_skip -= usize::from(is_followed);
        Self {
            plan: plan.map(Into::into),
            id: id.map(Into::into),
            message: message.into(),
            next: if is_followed { String::new() } else { next_step(txn) },
            doctrine: None,
        }
    }
}

impl Txn<'_> {
    /// Keeps `loaded` as the caller's plan, and says what was done to it.
    pub(crate) fn receipt(
        &mut self,
        mut loaded: LoadedPlan,
        id: Option<&str>,
        message: impl Into<String>,
    ) -> Receipt {
        layouts::of(&loaded.location).show_proofs(self, &mut loaded);
        let loaded = self.adopt(loaded);
        Receipt::new(self, Some(&loaded.location.id), id, message)
    }
}
