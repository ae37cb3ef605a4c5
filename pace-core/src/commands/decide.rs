//! `decide` and `why`.

use serde::Serialize;

use crate::base::text::{quoted, required_line, shell_word, split_list};
use crate::briefing::remind;
use crate::decisions::recall::{Answer, Lookup};
use crate::decisions::{Decision, canonical_id, file, file_of};
use crate::project::io::Node;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::{Error, Result};

/// A decision to record.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NewDecision {
    /// Any short label.
    pub id: String,
    /// What was decided.
    pub statement: String,
    /// Why.
    pub reasoning: String,
    /// What to do because of it.
    pub action: String,
    /// Patterns of the paths that it concerns, from the project's root. Each may be a list with commas.
    pub paths: Vec<String>,
    /// The ids of the decisions that it replaces.
    pub supersedes: Vec<String>,
}

/// What `decide` did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Decided {
    /// The decision as it now stands.
    pub decision: Decision,
    /// What happened.
    pub message: String,
}

fn in_force(txn: &Txn, id: &str) -> Result<Option<Decision>> {
    Ok(txn.io.decisions(Lookup::Id(id), 1)?.decisions.pop())
}

fn has_file(txn: &Txn, source: &str) -> bool {
    txn.io.node(&txn.project.root.join(source)).is_some()
}

fn unknown(id: &str) -> Error {
    Error::not_found(format!("no decision in force is named {}", quoted(id)), "`pace why` lists them.")
}

/// Records a decision, linked to the caller's work. Recording the same one again changes nothing.
pub fn decide(txn: &mut Txn, new: &NewDecision) -> Result<Decided> {
    let items = |lists: &[String]| {
        lists.iter().flat_map(|list| split_list(list)).map(String::from).collect::<Vec<_>>()
    };
    let from_root = |path: &String| txn.project.shown(path.as_str().into()).to_string();
    let mut decision = Decision {
        id: new.id.clone(),
        statement: required_line(&new.statement, "decision")?,
        reasoning: new.reasoning.clone(),
        action: new.action.clone(),
        paths: items(&new.paths).iter().map(from_root).collect(),
        supersedes: items(&new.supersedes),
        date: Some(txn.io.date(txn.now)),
        ..Decision::default()
    };
    decision.work = match txn.active() {
        Active::Fix(index) => format!("fix: {}", txn.shared.fixes[index].title),
        Active::Phase(focus) => format!("{}, phase {}", focus.loaded.location.id, focus.phase().id),
        Active::Idle(loaded) => loaded.location.id.clone(),
        _ => String::new(),
    };
    let decision = decision.admitted()?;
    let id = &decision.id;
    match in_force(txn, id)? {
        Some(old) if old == (Decision { work: old.work.clone(), date: old.date, ..decision.clone() }) => {
            return Ok(Decided { message: format!("Decision {id} was already recorded."), decision: old });
        }
        Some(old) => {
            let replace =
                format!("To replace it, run `pace decide NEW-ID \"text\" --supersedes {}`.", shell_word(id));
            return Err(Error::refused(format!("decision {id} exists: {}", quoted(&old.statement)), replace));
        }
        None if has_file(txn, &decision.source) => {
            return Err(Error::refused(format!("{} exists", decision.source), "Choose another id."));
        }
        None => {}
    }
    for old in &decision.supersedes {
        if !has_file(txn, &file_of(old)) && in_force(txn, old)?.is_none() {
            return Err(unknown(old));
        }
    }
    let file = txn.project.root.join(&decision.source);
    txn.write(file, decision.markdown());
    remind::learns(txn, &decision);
    Ok(Decided { message: format!("Recorded decision {id}."), decision })
}

/// Retires a decision. Its file stays, and says why.
pub fn retire(txn: &mut Txn, id: &str, reason: &str) -> Result<Decided> {
    let mut decision = in_force(txn, &canonical_id(id))?.ok_or_else(|| unknown(id))?;
    let reason = format!("{}: {}", txn.io.date(txn.now), required_line(reason, "reason")?);
    decision.retired = Some(reason.clone());
    if !decision.has_own_file() {
        // A plan is history, and a record is the team's to edit. A file under the same id speaks for either.
        decision.source = file_of(&decision.id);
        let file = txn.project.root.join(&decision.source);
        txn.write(file, decision.markdown());
    } else {
        let path = txn.project.root.join(&decision.source);
        txn.edit(path, |text| file::retired(&decision.source, text, &reason))?;
    }
    Ok(Decided { message: format!("Retired decision {}.", decision.id), decision })
}

/// The best `limit` of the decisions that match `words` or concern them as a path; the newest for no words.
pub fn why(txn: &Txn, words: &str, limit: usize) -> Result<Answer> {
    let asked = txn.project.shown(words.into());
    let looks_like_path = !words.contains(' ') && (words.contains('/') || asked.extension().is_some());
    let is_path = looks_like_path || txn.io.node(&txn.project.root.join(asked)) == Some(Node::File);
    let kind = is_path.then(|| txn.classifier().kind(asked.strip_prefix(".").unwrap_or(asked)));
    Ok(Answer { kind, ..txn.io.decisions(Lookup::Words(asked.as_str()), limit)? })
}
