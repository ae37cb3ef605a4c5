//! Brings decisions back to a context that does not have them.

use camino::Utf8Path;

use crate::Result;
use crate::base::frame::{data, first_of};
use crate::base::text::excerpt;
use crate::decisions::Decision;
use crate::decisions::recall::{Answer, InHand, Lookup};
use crate::layouts::controls::attestation;
use crate::project::location::Role;
use crate::txn::Txn;
use crate::txn::active::Active;

/// How the topics of decisions begin, among what a context has been told.
const TOPIC: &str = "d:";
const MOST_FOR_PROMPT: usize = 3;
const MOST_FOR_EDIT: usize = 5;
/// A call that writes more files than this is looked up by its first.
const MOST_PATHS: usize = 16;
/// How many of the files in hand help to judge a prompt.
const MOST_IN_HAND: usize = 3;

impl Decision {
    /// It on one short line, with room for each of its parts.
    pub fn line(&self) -> String {
        let mut line = excerpt(&format!("{}: {}", self.id, self.statement), 230);
        for (label, text) in [("why", &self.reasoning), ("do", &self.action)] {
            if !text.is_empty() {
                line += &format!(" ({label}: {})", excerpt(text, 120));
            }
        }
        line
    }
}

/// Notes that the context has `decision` as it now reads, and says whether that is new.
pub(crate) fn learns(txn: &mut Txn, decision: &Decision) -> bool {
    let Decision { id, statement, reasoning, action, .. } = decision;
    txn.is_news(&format!("{TOPIC}{id}"), &format!("{statement}\n{reasoning}\n{action}"))
}

/// The ids of the decisions that the context has had.
pub(crate) fn decisions_told(txn: &mut Txn) -> Vec<String> {
    txn.told().known.keys().filter_map(|topic| topic.strip_prefix(TOPIC)).map(String::from).collect()
}

/// Looks for hand edits, and names the files that cannot be read.
pub(crate) fn rescan_decisions(txn: &mut Txn) -> Result<()> {
    let answer = txn.io.decisions(Lookup::Nothing, 0)?;
    remind(txn, answer, "");
    Ok(())
}

pub(crate) fn recall_for_prompt(txn: &mut Txn, prompt: &str) -> Result<()> {
    let answer = match txn.active_in_plan() {
        Active::Phase(focus) => {
            let phase = focus.phase();
            let claim = txn.shared.claim(&focus.loaded.location.id, &phase.id);
            let changed = claim
                .into_iter()
                .flat_map(|claim| &claim.unjournaled.changed.files)
                .map(|file| file.to_string());
            let files: Vec<_> = changed.chain(phase.files.iter().cloned()).take(MOST_IN_HAND).collect();
            txn.io.decisions(
                Lookup::PromptDuring(prompt, InHand { title: &phase.title, files: &files }),
                MOST_FOR_PROMPT,
            )?
        }
        _ => txn.io.decisions(Lookup::Prompt(prompt), MOST_FOR_PROMPT)?,
    };
    remind(txn, answer, "`pace why WORDS`");
    Ok(())
}

pub(crate) fn recall_for_edit(txn: &mut Txn, paths: &[&Utf8Path]) -> Result<()> {
    let slashed = |path: &&Utf8Path| path.as_str().replace(std::path::MAIN_SEPARATOR, "/");
    let paths: Vec<_> = paths.iter().take(MOST_PATHS).map(slashed).collect();
    let answer = txn.io.decisions(Lookup::Paths(&paths), MOST_FOR_EDIT)?;
    remind(txn, answer, "`pace why PATH`");
    Ok(())
}

fn remind(txn: &mut Txn, mut answer: Answer, search: &str) {
    // A row of the plan is the plan's text.
    if answer.decisions.iter().any(Decision::is_row)
        && let Some(loaded) = txn.open_plan().filter(|loaded| attestation::is_withheld(txn, loaded))
    {
        let file = loaded.location.file(Role::Plan);
        answer.decisions.retain(|decision| txn.project.root.join(&decision.source) != file);
    }
    let new: Vec<_> =
        answer.decisions.iter().filter(|decision| learns(txn, decision)).map(Decision::line).collect();
    if !new.is_empty() {
        let more = (answer.left_out > 0).then(|| format!("\n{} more left out: {search}.", answer.left_out));
        let lead = "[pace] Decided earlier; raise any conflict with the user:";
        txn.say(format!("{lead}\n{}{}", data(new), more.unwrap_or_default()));
    }
    let problems = first_of(answer.problems.into_iter(), 3, "files");
    if !problems.is_empty() && txn.subagent.is_empty() && txn.is_news("unread decisions", &problems.concat())
    {
        txn.say(format!("[pace] These decisions cannot be read:\n{}", data(problems)));
    }
}
