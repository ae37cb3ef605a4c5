//! `decide` and `why`.

use serde::Serialize;

use crate::base::text::{escape_for_model, quoted, required_line, shell_word, split_list};
use crate::briefing::remind;
use crate::decisions::recall::{Answer, Lookup};
use crate::decisions::{Decision, canonical_id, file, file_of};
use crate::project::io::Node;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::{Error, Result};

/// How many replaced decisions `retire` names.
const MOST_REPLACED: usize = 3;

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
        Active::Fix(index) => format!("fix: {}", txn.tracked_title(index)),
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
    amend(txn, &mut decision, "Retired", &reason)?;
    let mut message = format!("Retired decision {}.", decision.id);
    for id in decision.supersedes.iter().take(MOST_REPLACED) {
        message += &replaced(txn, id)?.unwrap_or_default();
    }
    Ok(Decided { message, decision })
}

/// Saves `decision`, which has just gained the field `label`.
fn amend(txn: &mut Txn, decision: &mut Decision, label: &str, value: &str) -> Result<()> {
    if decision.has_own_file() {
        let path = txn.project.root.join(&decision.source);
        return txn.edit(path, |text| file::with_field(&decision.source, text, label, value));
    }
    // A plan is history, and a record is the team's to edit. A file under the same id speaks for either.
    decision.source = file_of(&decision.id);
    let file = txn.project.root.join(&decision.source);
    txn.write(file, decision.markdown());
    Ok(())
}

/// What is said of the decision `id`, which one that is now retired had replaced; nothing if it was itself retired.
fn replaced(txn: &Txn, id: &str) -> Result<Option<String>> {
    let (pace, source) = (txn.pace(), file_of(id));
    let text = txn.read_text(&txn.project.root.join(&source))?;
    let Some(old) = text.and_then(|text| Decision::parse(&source, &text.content).ok()) else {
        return Ok(Some(format!(
            " It had replaced {id}, which does not come back: `{pace} decide` records it anew."
        )));
    };
    let options = [("reasoning", &old.reasoning), ("action", &old.action), ("paths", &old.paths.join(","))];
    let options: String = (options.iter().filter(|(_, value)| !value.is_empty()))
        .map(|(name, value)| format!(" --{name} {}", shell_word(value)))
        .collect();
    let free = (2..).map(|number| format!("{id}-{number}")).find(|new| !has_file(txn, &file_of(new)));
    let command =
        format!("{pace} decide {} {}{options}", free.unwrap_or_default(), shell_word(&old.statement));
    Ok(old.retired.is_none().then(|| {
        format!(
            " It had replaced {id}, which does not come back by itself. If that holds again, run `{}`.",
            escape_for_model(&command, 1000)
        )
    }))
}

/// Keeps the user's correction `text` with the decision that it names or is plainly about. Gives that one's id.
pub(super) fn correct(txn: &mut Txn, text: &str) -> Result<Option<String>> {
    let words = format!("-{}-", canonical_id(text));
    let mut candidates = txn.io.decisions(Lookup::Words(text), 10)?.decisions.into_iter();
    let named = candidates.find(|decision| words.contains(&format!("-{}-", decision.id)));
    let about = || Ok(txn.io.decisions(Lookup::Prompt(text), 1)?.decisions.pop());
    let Some(mut decision) = named.map_or_else(about, |named| Ok::<_, Error>(Some(named)))? else {
        return Ok(None);
    };
    // A copy of one of the team's own records would hide whatever they later change in it.
    if !decision.has_own_file() && !decision.is_row() {
        return Ok(None);
    }
    if !decision.corrections.iter().any(|old| old == text) {
        decision.corrections.push(text.into());
        amend(txn, &mut decision, "Corrected", text)?;
    }
    remind::learns(txn, &decision);
    Ok(Some(decision.id))
}

/// The best `limit` of the decisions that match `words` or concern them as a path; the newest for no words.
pub fn why(txn: &Txn, words: &str, limit: usize) -> Result<Answer> {
    let asked = txn.project.shown(words.into());
    let kind = is_path(txn, words).then(|| txn.classifier().kind(asked.strip_prefix(".").unwrap_or(asked)));
    Ok(Answer { kind, ..txn.io.decisions(Lookup::Words(asked.as_str()), limit)? })
}

/// Whether `words` name a file, or look as if they did.
pub fn is_path(txn: &Txn, words: &str) -> bool {
    let asked = txn.project.shown(words.into());
    let looks_like_path = !words.contains(' ') && (words.contains('/') || asked.extension().is_some());
    looks_like_path || txn.io.node(&txn.project.root.join(asked)) == Some(Node::File)
}
