//! `pace note`: each sort of note goes to its own place in the plan's Markdown.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::records::errors;
use crate::records::findings::{self, Mark};

use crate::base::markdown::{self, Outline};
use crate::base::text::{escape_for_model, excerpt, required_line};
use crate::commands::Receipt;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::Role;
use crate::records::ledger::{Entry, SUMMARY_LIMIT};
use crate::records::log::LogKind;
use crate::txn::Txn;
use crate::txn::active::Active;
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
pub fn note(txn: &mut Txn, note: &Note) -> Result<Receipt> {
    let text = required_line(&note.text, "note")?;
    let resolution = note.resolution.as_deref().map(|text| required_line(text, "resolution")).transpose()?;
    let whole = resolution.as_ref().map_or(text.clone(), |resolution| format!("{text} → {resolution}"));
    let corrected =
        if note.kind == NoteKind::Correction { super::decide::correct(txn, &whole)? } else { None };
    let corrected = corrected.map(|id| format!("It is kept with decision {id}, and comes back with it."));
    // Only the files keep a code block's lines. Everywhere else a note is one line.
    let written = match (&resolution, markdown::has_code_block(&note.text)) {
        (_, false) => whole.clone(),
        (None, true) => note.text.clone(),
        (Some(resolution), true) => format!("{}\n→ {resolution}", note.text),
    };
    let (loaded, phase) = match txn.active_in_plan() {
        Active::Phase(focus) => (focus.loaded.clone(), Some(focus.phase().id.clone())),
        Active::Taken(focus) => (focus.loaded, None),
        Active::Idle(loaded) => (loaded, None),
        Active::Damaged(error) => return Err(error),
        Active::Nothing | Active::Fix(_) => {
            let message = corrected.map_or_else(|| without_plan(txn, &whole), Ok)?;
            return Ok(Receipt { plan: None, id: None, message, next: String::new(), doctrine: None });
        }
    };
    let (mut loaded, id) = (LoadedPlan::clone(&loaded), phase.clone().unwrap_or_default());
    let role = if matches!(note.kind, NoteKind::Progress | NoteKind::Error) {
        Role::Journal
    } else {
        Role::Findings
    };
    let file = loaded.location.file(role);
    let before = visible(txn, &file)?;
    let (mut event, mut files, mut did, mut next) = ("note", Vec::new(), String::from("Noted"), "");
    match note.kind {
        NoteKind::Progress => {
            let claim = txn.shared.claim(&loaded.location.id, &id);
            (event, files) =
                ("progress", claim.map(|claim| claim.unjournaled.changed.names()).unwrap_or_default());
            txn.journal(&loaded, &id, &written, &files)?;
        }
        NoteKind::Error => {
            let (now, mut attempt) = (txn.now, 0);
            txn.edit(file.clone(), |journal| {
                attempt = errors::attempts(journal, &text) + 1;
                Ok(errors::record(journal, now, &text, attempt, resolution.as_deref().unwrap_or_default()))
            })?;
            // A table's row cannot hold a code block.
            if written != whole {
                txn.journal(&loaded, &id, &written, &[])?;
            }
            (event, did, next) = ("error", format!("Noted attempt {attempt}"), errors::advice(attempt));
            next = if txn.caller.actor == crate::project::caller::Actor::Person { "" } else { next };
        }
        NoteKind::Finding => {
            txn.edit(file.clone(), |old| Ok(findings::add(old, &findings::LEARNED, &written)))?
        }
        NoteKind::Correction => {
            txn.edit(file.clone(), |old| Ok(findings::add(old, &findings::CORRECTIONS, &written)))?
        }
        NoteKind::Open => {
            txn.edit(file.clone(), |old| Ok(findings::add_marked(old, Mark::Open, &written)))?
        }
        NoteKind::Limit | NoteKind::Resolved => {
            let mark = if note.kind == NoteKind::Limit { Mark::Limit } else { Mark::Resolved };
            txn.edit(file.clone(), |old| {
                let settled = findings::settle(old, &text, mark, resolution.as_deref())?;
                did = if settled.is_some() {
                    "Settled the open finding"
                } else {
                    "No open finding has those words; noted as new"
                }
                .into();
                Ok(settled.unwrap_or_else(|| findings::add_marked(old, mark, &written)))
            })?;
        }
    }
    if visible(txn, &file)? == before {
        let cause = "a code block or comment in it never ends, and would hide the note";
        return Err(Error::invalid(cause, "Close that, then try again.").in_file(txn.project.shown(&file)));
    }
    txn.session.activity.unnoted = 0;
    let (agent, summary) = (txn.ledger_agent(&loaded, &id), excerpt(&whole, SUMMARY_LIMIT));
    txn.record(&mut loaded, Entry { agent, phase: id, event: event.into(), summary, files, proof: None });
    let message = format!("{did} in {}.", escape_for_model(txn.project.shown(&file).as_str(), 300));
    let message = [message].into_iter().chain(corrected).collect::<Vec<_>>().join(" ");
    Ok(Receipt { plan: Some(loaded.location.id), id: phase, message, next: next.into(), doctrine: None })
}

/// What a reader of `file` will see.
fn visible(txn: &Txn, file: &Utf8Path) -> Result<String> {
    let text = txn.read_text(file)?.unwrap_or_default();
    Ok(Outline::parse(&text.content).blocks.iter().map(|block| block.text).collect())
}

/// A fix has no files of its own, so its notes go to the local log.
fn without_plan(txn: &mut Txn, note: &str) -> Result<String> {
    let lasting = "To keep something for good, run `pace decide ID \"text\"`.";
    if !matches!(txn.active(), Active::Fix(_)) {
        return Err(Error::not_found("there is no open plan to keep the note in", lasting));
    }
    txn.log(LogKind::Fix, None, &format!("Noted: {note}"));
    Ok(format!("A fix has no journal, so the note is only in `pace log`. {lasting}"))
}
