//! A person's word that a plan's text is theirs: the SHA-256 of its bytes, and beside that a hash of its substance.

use camino::Utf8PathBuf;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Mode, NONCE, read};
use crate::Result;
use crate::format::Edit;
use crate::layout::Role;
use crate::plan::Plan;
use crate::scene::{Actor, Effect, Scene};
use crate::text::digest;
use crate::work::Work;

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
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Path"))]
    pub plan: Utf8PathBuf,
    /// The file that holds, or would hold, the hash.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Path"))]
    pub file: Utf8PathBuf,
    /// The hash in that file.
    pub sha256: Option<String>,
    /// The nonce that came with the plan's mode.
    pub nonce: Option<String>,
    /// How the plan stands with it.
    pub state: Attested,
}

fn file(scene: &Scene, work: &Work) -> Utf8PathBuf {
    work.place.dir.join(if work.place.dir == scene.site.root { ROOT } else { NAMED })
}

fn stored(scene: &Scene, work: &Work) -> String {
    read(scene, &file(scene, work)).split_whitespace().collect::<String>().to_ascii_lowercase()
}

fn sha256(work: &Work) -> String {
    Sha256::digest(work.text.encode(&work.text.content)).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The line that ties the substance of `work` to the raw hash `sha256`.
fn seal(work: &Work, sha256: &str) -> String {
    let lines = work.text.content.lines().map(str::trim).filter(|line| !is_pointer(&work.plan, line));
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
    /// How `work` stands.
    pub fn of(scene: &Scene, work: &Work) -> Self {
        match stored(scene, work) {
            stored if stored.is_empty() && scene.world.node(&file(scene, work)).is_none() => Self::No,
            stored if stored == sha256(work) => Self::Exactly,
            stored if read(scene, &work.place.dir.join(SUBSTANCE)) == seal(work, &stored) => {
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

/// Whether the text of `work` has to be kept from a model.
pub(crate) fn is_withheld(scene: &Scene, work: &Work) -> bool {
    Attested::of(scene, work).objection(Mode::of(scene, work)).is_some()
}

/// The attestation of `work`.
pub fn show(scene: &Scene, work: &Work) -> Attestation {
    let filled = |text: String| Some(text).filter(|text| !text.is_empty());
    Attestation {
        plan: work.place.file(Role::Plan),
        file: file(scene, work),
        sha256: filled(stored(scene, work)),
        nonce: filled(read(scene, &work.place.dir.join(NONCE))),
        state: Attested::of(scene, work),
    }
}

fn keep_seal(scene: &mut Scene, work: &Work, sha256: &str) {
    let (file, seal) = (work.place.dir.join(SUBSTANCE), seal(work, sha256));
    if read(scene, &file) != seal {
        scene.write(file, seal + "\n");
    }
}

/// Attests `work` as it stands.
pub fn attest(scene: &mut Scene, work: &Work) {
    let sha256 = sha256(work);
    keep_seal(scene, work, &sha256);
    scene.write(file(scene, work), sha256 + "\n");
}

/// Removes the attestation of `work`.
pub fn clear(scene: &mut Scene, work: &Work) {
    let files = [file(scene, work), work.place.dir.join(SUBSTANCE)];
    scene
        .effects
        .extend(files.into_iter().filter(|file| scene.world.node(file).is_some()).map(Effect::Remove));
}

/// Records the substance of a plan whose bytes are still the attested ones.
pub(crate) fn secure(scene: &mut Scene, work: &Work) {
    if Attested::of(scene, work) == Attested::Exactly {
        keep_seal(scene, work, &sha256(work));
    }
}

/// Makes `edit` with `apply`, and keeps a sound attestation sound unless that adds an agent's words to the work.
pub(crate) fn across<T>(
    scene: &mut Scene,
    work: &mut Work,
    edit: Edit,
    apply: impl FnOnce(&mut Scene, &mut Work) -> Result<T>,
) -> Result<T> {
    let (before, next_step) = (Attested::of(scene, work), work.plan.next_step.clone());
    let result = apply(scene, work)?;
    let adds = matches!(edit, Edit::AddPhase(_) | Edit::AddTask { .. })
        && matches!(scene.caller.actor, Actor::Agent(_));
    // A Next Step that somebody wrote since is no part of the substance, and must not become attested bytes.
    let is_task = |step: &String| work.plan.all_tasks().any(|task| task.text == *step);
    let unvouched = work.plan.next_step == next_step && next_step.as_ref().is_some_and(|step| !is_task(step));
    match before {
        Attested::InSubstance if !adds && unvouched => keep_seal(scene, work, &stored(scene, work)),
        Attested::Exactly | Attested::InSubstance if !adds => attest(scene, work),
        _ => {}
    }
    Ok(result)
}
