//! What planning-with-files keeps beside a plan: its mode, its attestation and the count of its stop gate.

use super::attestation;
use crate::hooks::gate;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::base::text::digest;
use crate::project::loaded_plan::LoadedPlan;
use crate::txn::Txn;
use crate::{Error, Result};

const MODE: &str = ".mode";
pub(super) const NONCE: &str = ".nonce";

/// The files beside a plan that set or record how it is gated. The first, in the root, is the whole project's.
pub(crate) const CONTROLS: [&str; 7] = [
    MODE,
    NONCE,
    gate::BLOCKS,
    gate::LAST_LEDGER,
    attestation::NAMED,
    attestation::ROOT,
    attestation::SUBSTANCE,
];

/// How far a plan runs by itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// A person is at hand.
    #[default]
    Legacy,
    /// The plan's text is injected only once attested, and the run ledger stands in for the journal.
    Autonomous,
    /// As autonomous, and the agent's stop is held while a phase is left.
    Gated,
}

/// The content of one of the small files beside a plan; empty if it is missing or is no text.
pub(crate) fn read(txn: &Txn, file: &Utf8Path) -> String {
    txn.read_text(file).ok().flatten().map(|text| text.content.trim().to_owned()).unwrap_or_default()
}

/// The text of the project's `.mode`, which is a floor, and of the plan's.
fn mode_files<'a>(txn: &'a Txn<'a>, loaded: &'a LoadedPlan) -> impl Iterator<Item = Result<String>> + 'a {
    let project = (loaded.location.dir != txn.project.root).then_some(&txn.project.root);
    let read = |dir: &Utf8PathBuf| Ok(txn.read_text(&dir.join(MODE))?.unwrap_or_default().content);
    project.into_iter().chain([&loaded.location.dir]).map(read)
}

/// The words of those files. One that cannot be read never drops a gate.
fn tokens(txn: &Txn, loaded: &LoadedPlan) -> String {
    mode_files(txn, loaded)
        .map(|text| text.map_or("gate".into(), |text| text.to_ascii_lowercase()) + " ")
        .collect()
}

/// Why the mode of `loaded` cannot be read, if it cannot.
pub fn unreadable_mode(txn: &Txn, loaded: &LoadedPlan) -> Option<Error> {
    mode_files(txn, loaded).find_map(Result::err)
}

impl Mode {
    /// The mode of `loaded`.
    pub fn of(txn: &Txn, loaded: &LoadedPlan) -> Self {
        match tokens(txn, loaded) {
            tokens if tokens.contains("gate") => Self::Gated,
            tokens if tokens.contains("autonomous") => Self::Autonomous,
            _ => Self::Legacy,
        }
    }

    /// Gives a new plan this mode, or the project's if that is stricter. Gives the one that it has then.
    pub(crate) fn apply(self, txn: &mut Txn, loaded: &LoadedPlan) -> Self {
        let (mode, dir) = (self.max(Self::of(txn, loaded)), &loaded.location.dir);
        if mode != Self::Legacy {
            txn.write(dir.join(MODE), if mode == Self::Gated { "autonomous gate\n" } else { "autonomous\n" });
            txn.write(dir.join(NONCE), digest([dir.as_str(), &txn.now.to_string()]) + "\n");
            txn.write(dir.join(gate::BLOCKS), "0\n");
        }
        mode
    }
}

/// Whether the mode turns off the warning about lost progress.
pub(crate) fn guard_is_off(txn: &Txn, loaded: &LoadedPlan) -> bool {
    tokens(txn, loaded).contains("plan-guard-off")
}
