//! The jobs of planning-with-files' scripts that have no other counterpart: attesting, and its gate.

use pace_core::Result;
use pace_core::hooks::gate::{self, GateAnswer, Patience};
use pace_core::layouts::controls::attestation::{self, Attestation};
use pace_core::layouts::resolve::Why;
use pace_core::project::root::Activation;
use serde::{Deserialize, Serialize};

use crate::Project;

/// What to do with a plan's attestation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Attest {
    /// Attest the plan as it stands.
    #[default]
    Lock,
    /// Only look.
    Show,
    /// Remove it.
    Clear,
}

impl Project {
    /// Attests the plan, or shows or clears its attestation. Gives it as it is afterwards.
    pub fn attest(&self, action: Attest) -> Result<Attestation> {
        if action != Attest::Show {
            self.require_no_agent("attest a plan")?;
            self.write(|txn| {
                let loaded = txn.plan_for_edit()?;
                let act = if action == Attest::Lock { attestation::attest } else { attestation::clear };
                act(txn, &loaded);
                Ok(())
            })?;
        }
        self.read(|txn| txn.required_plan().map(|loaded| attestation::show(txn, &loaded)))
    }

    /// Puts a stop to the plan's gate, for a stop hook of your own. One that is `repeated` follows a held stop, and passes.
    pub fn gate(&self, repeated: bool) -> Result<GateAnswer> {
        if matches!(self.site().activation, Activation::Absent | Activation::Disabled) {
            return Ok(GateAnswer::Open);
        }
        match repeated {
            true => self.write(|txn| {
                gate::reset(txn);
                Ok(GateAnswer::Open)
            }),
            // Only a block is counted, so nothing else needs the lock.
            false => match self.read(|txn| gate::answer(txn, Patience::OneHold))? {
                GateAnswer::Block { .. } => self.write(gate::answer_and_count),
                answer => Ok(answer),
            },
        }
    }

    /// Whether several plans are open and nothing chooses between them.
    pub fn is_ambiguous(&self) -> Result<bool> {
        self.read(|txn| {
            Ok(matches!(txn.chosen()?, Some((_, Why::Newest))) && txn.plans().open().nth(1).is_some())
        })
    }
}
