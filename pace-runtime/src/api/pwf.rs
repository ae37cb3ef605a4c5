//! The jobs of planning-with-files' scripts that have no other counterpart: attesting, its gate, and its selectors.

use camino::Utf8Path;
use pace_core::hooks::gate::{self, GateAnswer, Patience};
use pace_core::layouts::controls::attestation::{self, Attestation};
use pace_core::layouts::resolve::Why;
use pace_core::project::location::PlanLocation;
use pace_core::project::root::Activation;
use pace_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::Project;
use crate::sys::{env, files};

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
                GateAnswer::Block { .. } => self.write(|txn| {
                    let answer = gate::answer(txn, Patience::OneHold)?;
                    if matches!(answer, GateAnswer::Block { .. }) {
                        gate::count_block(txn, Patience::OneHold)?;
                    }
                    Ok(answer)
                }),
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

    /// The same, held to the project at `PWF_PLAN_ROOT` if that is set.
    pub fn pinned(self) -> Result<Self> {
        Ok(Self { pin: env::plan_root()?, ..self })
    }

    /// The same caller, in the project that holds the directory `dir`, such as its `.planning`.
    pub fn within(&self, dir: &Utf8Path) -> Result<Self> {
        Ok(Self { dir: files::real_dir(self.dir.join(dir).as_ref())?, pin: None, ..self.clone() })
    }

    /// The same caller, bound to the plan whose files are in `dir`.
    pub fn at_plan(&self, dir: &Utf8Path) -> Result<Self> {
        let project = self.within(dir)?;
        let is_there = |location: &PlanLocation| location.dir == project.dir;
        let location =
            project.read(|txn| Ok(txn.plans().open().chain(txn.plans().closed()).find(is_there)))?;
        let none =
            || Error::not_found(format!("there is no plan in {dir}"), "`pace list --all` shows the plans.");
        Ok(project.with_plan(location.ok_or_else(none)?.id))
    }
}
