//! A person's word that a plan's text is theirs: the SHA-256 of its bytes, and beside that a hash of its substance.

use camino::Utf8PathBuf;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Mode, NONCE};
use crate::Result;
use crate::base::text::digest;
use crate::layouts::Edit;
use crate::layouts::controls::read;
use crate::plan::Plan;
use crate::project::caller::Actor;
use crate::project::changes::{Changes, Effect};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::Role;

pub(super) const NAMED: &str = ".attestation";
pub(super) const ROOT: &str = ".plan-attestation";
/// Holds the SHA-256 that it goes with, and the hash of the substance.
pub(super) const SUBSTANCE: &str = ".attestation-substance";

/// How a plan stands with its attestation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Attested {
    /// It has none.
    No,
    /// Its bytes are the attested ones.
    Exactly,
    /// Only ticks, statuses and pointers differ.
    InSubstance,
    /// It has changed, or pace cannot tell how it differs.
    Broken,
}

/// A plan's attestation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Attestation {
    /// The plan file.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Path"))]
    pub plan: Utf8PathBuf,
    /// The file that holds, or would hold, the hash.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Path"))]
    pub file: Utf8PathBuf,
    /// The hash in that file.
    pub sha256: Option<String>,
    /// The nonce that came with the plan's mode.
    pub nonce: Option<String>,
    /// How the plan stands with it.
    pub state: Attested,
}

fn file(changes: &Changes, loaded: &LoadedPlan) -> Utf8PathBuf {
    loaded.location.dir.join(if loaded.location.dir == changes.project.root { ROOT } else { NAMED })
}

fn stored(changes: &Changes, loaded: &LoadedPlan) -> String {
    read(changes, &file(changes, loaded)).split_whitespace().collect::<String>().to_ascii_lowercase()
}

fn sha256(loaded: &LoadedPlan) -> String {
    Sha256::digest(loaded.text.encode(&loaded.text.content))
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The line that ties the substance of `loaded` to the raw hash `sha256`.
fn seal(loaded: &LoadedPlan, sha256: &str) -> String {
    let lines = loaded.text.content.lines().map(str::trim).filter(|line| !is_pointer(&loaded.plan, line));
    let lines: Vec<_> = lines.map(without_progress).collect();
    format!("{sha256} {}", digest(lines.iter().map(String::as_str)))
}

/// Whether `line` is blank, or only says where the work stands.
fn is_pointer(plan: &Plan, line: &str) -> bool {
    let names_phase = line.split_once(' ').is_some_and(|(word, id)| {
        word.chars().count() <= 8 && word.chars().all(char::is_alphabetic) && plan.phase(id).is_some()
    });
    line.is_empty() || names_phase || line == "All phases complete" || plan.next_step.as_deref() == Some(line)
}

/// `line` without its tick or its status.
fn without_progress(line: &str) -> String {
    const STATUSES: [&str; 7] =
        ["in_progress", "in progress", "pending", "completed", "complete", "blocked", "skipped"];
    let item = line.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.) ".contains(c));
    if let [b'[', _, b']', ..] = item.as_bytes() {
        return item[3..].into();
    }
    let bare = line.trim_end_matches(['*', '`', ']', ')', ' ', '✅']);
    let stated = STATUSES.iter().find_map(|status| bare.strip_suffix(status));
    let labelled =
        stated.filter(|label| label.trim_end_matches([' ', '*', '`']).ends_with([':', '：', '[', '(']));
    labelled.unwrap_or(line).into()
}

impl Attested {
    /// How `loaded` stands.
    pub fn of(changes: &Changes, loaded: &LoadedPlan) -> Self {
        match stored(changes, loaded) {
            stored if stored.is_empty() && changes.io.node(&file(changes, loaded)).is_none() => Self::No,
            stored if stored == sha256(loaded) => Self::Exactly,
            stored if read(changes, &loaded.location.dir.join(SUBSTANCE)) == seal(loaded, &stored) => {
                Self::InSubstance
            }
            _ => Self::Broken,
        }
    }

    /// Why the plan's text may not be put before a model, if it may not.
    pub(crate) fn objection(self, mode: Mode) -> Option<&'static str> {
        match self {
            Self::Broken => Some("it has changed since the user attested it"),
            Self::No if mode != Mode::Legacy => Some("its mode needs an attested plan"),
            _ => None,
        }
    }
}

/// Whether the text of `loaded` has to be kept from a model.
pub(crate) fn is_withheld(changes: &Changes, loaded: &LoadedPlan) -> bool {
    Attested::of(changes, loaded).objection(Mode::of(changes, loaded)).is_some()
}

/// The attestation of `loaded`.
pub fn show(changes: &Changes, loaded: &LoadedPlan) -> Attestation {
    let filled = |text: String| Some(text).filter(|text| !text.is_empty());
    Attestation {
        plan: loaded.location.file(Role::Plan),
        file: file(changes, loaded),
        sha256: filled(stored(changes, loaded)),
        nonce: filled(read(changes, &loaded.location.dir.join(NONCE))),
        state: Attested::of(changes, loaded),
    }
}

fn keep_seal(changes: &mut Changes, loaded: &LoadedPlan, sha256: &str) {
    let (file, seal) = (loaded.location.dir.join(SUBSTANCE), seal(loaded, sha256));
    if read(changes, &file) != seal {
        changes.write(file, seal + "\n");
    }
}

/// Attests `loaded` as it stands.
pub fn attest(changes: &mut Changes, loaded: &LoadedPlan) {
    let sha256 = sha256(loaded);
    keep_seal(changes, loaded, &sha256);
    changes.write(file(changes, loaded), sha256 + "\n");
}

/// Removes the attestation of `loaded`.
pub fn clear(changes: &mut Changes, loaded: &LoadedPlan) {
    let files = [file(changes, loaded), loaded.location.dir.join(SUBSTANCE)];
    changes
        .effects
        .extend(files.into_iter().filter(|file| changes.io.node(file).is_some()).map(Effect::Remove));
}

/// Records the substance of a plan whose bytes are still the attested ones.
pub(crate) fn secure(changes: &mut Changes, loaded: &LoadedPlan) {
    if Attested::of(changes, loaded) == Attested::Exactly {
        keep_seal(changes, loaded, &sha256(loaded));
    }
}

/// Makes `edit` with `apply`, and keeps a sound attestation sound unless that adds an agent's words to the work.
pub(crate) fn across<T>(
    changes: &mut Changes,
    loaded: &mut LoadedPlan,
    edit: Edit,
    apply: impl FnOnce(&mut Changes, &mut LoadedPlan) -> Result<T>,
) -> Result<T> {
    let (before, next_step) = (Attested::of(changes, loaded), loaded.plan.next_step.clone());
    let result = apply(changes, loaded)?;
    let adds = matches!(edit, Edit::AddPhase(_) | Edit::AddTask { .. })
        && matches!(changes.caller.actor, Actor::Agent(_));
    // A Next Step that somebody wrote since is no part of the substance, and must not become attested bytes.
    let is_task = |step: &String| loaded.plan.all_tasks().any(|task| task.text == *step);
    let unvouched =
        loaded.plan.next_step == next_step && next_step.as_ref().is_some_and(|step| !is_task(step));
    match before {
        Attested::InSubstance if !adds && unvouched => keep_seal(changes, loaded, &stored(changes, loaded)),
        Attested::Exactly | Attested::InSubstance if !adds => attest(changes, loaded),
        _ => {}
    }
    Ok(result)
}
