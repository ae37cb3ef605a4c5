//! `pace note`: each sort of note goes to its own place in the plan's Markdown.

pub(crate) mod errors;
pub(crate) mod findings;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use findings::Mark;

use crate::active::Active;
use crate::layout::Role;
use crate::ledger::{Entry, SUMMARY_LIMIT};
use crate::log::LogKind;
use crate::markdown::Outline;
use crate::ops::{Receipt, worded};
use crate::scene::Scene;
use crate::text::{excerpt, inert};
use crate::work::Work;
use crate::{Error, Result};

/// The sorts of note.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum NoteKind {
    /// Something that was done.
    #[default]
    Progress,
    /// Something that was learned.
    Finding,
    /// A problem that is not solved: ⚠️.
    Open,
    /// A limit to live with: 🔒. It settles the open finding that has its words, if one does.
    Limit,
    /// A problem that is solved: ✅. It too settles an open finding.
    Resolved,
    /// A failure. The same words again are its next attempt.
    Error,
    /// Something that the user had to put right.
    Correction,
}

/// Something to write down.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Note {
    /// What sort it is.
    pub kind: NoteKind,
    /// What it says.
    pub text: String,
    /// What was done about it, or is to be.
    pub resolution: Option<String>,
}

/// Writes `note` to the caller's plan.
pub fn note(scene: &mut Scene, note: &Note) -> Result<Receipt> {
    let text = worded(&note.text, "note")?;
    let resolution = note.resolution.as_deref().map(|text| worded(text, "resolution")).transpose()?;
    let whole = resolution.as_ref().map_or(text.clone(), |resolution| format!("{text} → {resolution}"));
    let (work, phase) = match scene.active_in_plan() {
        Active::Phase(focus) => (focus.work.clone(), Some(focus.phase().id.clone())),
        Active::Taken(focus) => (focus.work, None),
        Active::Idle(work) => (work, None),
        Active::Damaged(error) => return Err(error),
        Active::Nothing | Active::Fix(_) => return without_plan(scene, &whole),
    };
    let (mut work, id) = (Work::clone(&work), phase.clone().unwrap_or_default());
    let role = if matches!(note.kind, NoteKind::Progress | NoteKind::Error) {
        Role::Journal
    } else {
        Role::Findings
    };
    let file = work.place.file(role);
    let before = visible(scene, &file)?;
    let (mut event, mut files, mut did, mut next) = ("note", Vec::new(), String::from("Noted"), "");
    match note.kind {
        NoteKind::Progress => {
            let claim = scene.board.claim(&work.place.id, &id);
            (event, files) = ("progress", claim.map(|claim| claim.trail.changed.names()).unwrap_or_default());
            scene.journal(&work, &id, &whole, &files)?;
        }
        NoteKind::Error => {
            let (now, mut attempt) = (scene.now, 0);
            scene.edit(file.clone(), |journal| {
                attempt = errors::attempts(journal, &text) + 1;
                Ok(errors::record(journal, now, &text, attempt, resolution.as_deref().unwrap_or_default()))
            })?;
            (event, did, next) = ("error", format!("Noted attempt {attempt}"), errors::advice(attempt));
        }
        NoteKind::Finding => {
            scene.edit(file.clone(), |old| Ok(findings::add(old, &findings::LEARNED, &whole)))?
        }
        NoteKind::Correction => {
            scene.edit(file.clone(), |old| Ok(findings::add(old, &findings::CORRECTIONS, &whole)))?
        }
        NoteKind::Open => {
            scene.edit(file.clone(), |old| Ok(findings::add_marked(old, Mark::Open, &whole)))?
        }
        NoteKind::Limit | NoteKind::Resolved => {
            let mark = if note.kind == NoteKind::Limit { Mark::Limit } else { Mark::Resolved };
            scene.edit(file.clone(), |old| {
                let settled = findings::settle(old, &text, mark, resolution.as_deref())?;
                did = if settled.is_some() {
                    "Settled the open finding"
                } else {
                    "No open finding has those words; noted as new"
                }
                .into();
                Ok(settled.unwrap_or_else(|| findings::add_marked(old, mark, &whole)))
            })?;
        }
    }
    if visible(scene, &file)? == before {
        let cause = "a code block or comment in it never ends, and would hide the note";
        return Err(Error::invalid(cause, "Close that, then try again.").in_file(scene.site.shown(&file)));
    }
    scene.session.pulse.unnoted = 0;
    let (agent, summary) = (scene.ledger_agent(&work, &id), excerpt(&whole, SUMMARY_LIMIT));
    scene.record(&mut work, Entry { agent, phase: id, event: event.into(), summary, files, proof: None });
    let message = format!("{did} in {}.", inert(scene.site.shown(&file).as_str(), 300));
    Ok(Receipt { plan: Some(work.place.id), id: phase, message, next: next.into(), doctrine: None })
}

/// What a reader of `file` will see.
fn visible(scene: &Scene, file: &Utf8Path) -> Result<String> {
    let text = scene.read_text(file)?.unwrap_or_default();
    Ok(Outline::parse(&text.content).blocks.iter().map(|block| block.text).collect())
}

/// A fix has no files of its own, so its notes go to the local log.
fn without_plan(scene: &mut Scene, note: &str) -> Result<Receipt> {
    let lasting = "To keep something for good, run `pace decide ID \"text\"`.";
    if !matches!(scene.active(), Active::Fix(_)) {
        return Err(Error::not_found("there is no open plan to keep the note in", lasting));
    }
    scene.log(LogKind::Fix, None, &format!("Noted: {note}"));
    let message = format!("A fix has no journal, so the note is only in `pace log`. {lasting}");
    Ok(Receipt { plan: None, id: None, message, next: String::new(), doctrine: None })
}
