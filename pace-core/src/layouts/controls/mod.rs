//! The small files beside a plan of any layout: its mode, its attestation and the count of its held stops.

pub mod attestation;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::base::text::digest;
use crate::project::changes::Changes;
use crate::project::loaded_plan::LoadedPlan;
use crate::{Error, Result};

/// How many stops in a row have been held.
pub(crate) const BLOCKS: &str = ".stop_blocks";
/// How many events the ledgers had at the last of them.
pub(crate) const LAST_LEDGER: &str = ".gate_last_ledger";
const MODE: &str = ".mode";
const MODE_WORDS: [&str; 5] = ["autonomous", "gate", "gated", "plan-guard-off", "inject-smart"];
const NONCE: &str = ".nonce";

/// The files beside a plan that set or record how it is gated. The first, in the root, is the whole project's.
pub(crate) const CONTROLS: [&str; 7] =
    [MODE, NONCE, BLOCKS, LAST_LEDGER, attestation::NAMED, attestation::ROOT, attestation::SUBSTANCE];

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
pub(crate) fn read(changes: &Changes, file: &Utf8Path) -> String {
    changes.read_text(file).ok().flatten().map(|text| text.content.trim().to_owned()).unwrap_or_default()
}

/// The text of the plan's `.mode`, and of the project's, which is a floor for every plan.
fn mode_files(changes: &Changes, loaded: &LoadedPlan) -> impl Iterator<Item = Result<String>> + use<> {
    let read = |dir: &Utf8Path| {
        Ok(changes.read_text(&dir.join(MODE))?.unwrap_or_default().content.to_ascii_lowercase())
    };
    let (root, dir) = (&changes.project.root, &loaded.location.dir);
    // Other programs keep a `.mode` in a project's root too, so that one counts only if it looks like a plan's.
    let is_for_plans = |text: &Result<String>| match text {
        Ok(text) => words(text).next().is_some_and(|word| MODE_WORDS.contains(&word)),
        Err(_) => changes.io.node(&dir.join(MODE)).is_some(),
    };
    let floor = Some(read(root)).filter(is_for_plans);
    floor.into_iter().chain((dir != root).then(|| read(dir)))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty())
}

/// The words of those files. One that cannot be read never drops a gate.
fn mode_words(changes: &Changes, loaded: &LoadedPlan) -> Vec<String> {
    let texts = mode_files(changes, loaded).map(|text| text.unwrap_or_else(|_| "gate".into()));
    texts.flat_map(|text| words(&text).map(String::from).collect::<Vec<_>>()).collect()
}

/// Why the mode of `loaded` cannot be read, if it cannot.
pub fn unreadable_mode(changes: &Changes, loaded: &LoadedPlan) -> Option<Error> {
    mode_files(changes, loaded).find_map(Result::err)
}

impl Mode {
    /// The mode of `loaded`.
    pub fn of(changes: &Changes, loaded: &LoadedPlan) -> Self {
        let of_word = |word: &String| match word.as_str() {
            "gate" | "gated" => Self::Gated,
            "autonomous" => Self::Autonomous,
            _ => Self::Legacy,
        };
        mode_words(changes, loaded).iter().map(of_word).max().unwrap_or_default()
    }

    /// Gives a new plan this mode, or the project's if that is stricter. Gives the one that it has then.
    pub(crate) fn apply(self, changes: &mut Changes, loaded: &LoadedPlan) -> Self {
        let (mode, dir) = (self.max(Self::of(changes, loaded)), &loaded.location.dir);
        if mode != Self::Legacy {
            changes.write(
                dir.join(MODE),
                if mode == Self::Gated { "autonomous gate\n" } else { "autonomous\n" },
            );
            changes.write(dir.join(NONCE), digest([dir.as_str(), &changes.now.to_string()]) + "\n");
            changes.write(dir.join(BLOCKS), "0\n");
        }
        mode
    }
}

/// Whether the mode turns off the warning about lost progress.
pub(crate) fn guard_is_off(changes: &Changes, loaded: &LoadedPlan) -> bool {
    mode_words(changes, loaded).iter().any(|word| word == "plan-guard-off")
}
