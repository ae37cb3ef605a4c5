//! Brings decisions back to a context that does not have them.

use camino::Utf8Path;

use crate::Result;
use crate::base::frame::{data, first_of};
use crate::base::text::slashed;
use crate::decisions::Decision;
use crate::decisions::recall::{Answer, InHand, Lookup};
use crate::layouts::controls::attestation;
use crate::project::location::Role;
use crate::project::root::Activation;
use crate::txn::Txn;
use crate::txn::active::Active;

/// How the topics of decisions begin, among what a context has been told.
const TOPIC: &str = "d:";
/// The same for those that it was given only because they stand.
const UNASKED: &str = "s:";
const MOST_FOR_PROMPT: usize = 3;
const MOST_FOR_EDIT: usize = 5;
/// A call that writes more files than this is looked up by its first.
const MOST_PATHS: usize = 16;
/// How many of the files in hand help to judge a prompt.
const MOST_IN_HAND: usize = 3;

/// Notes that the context has `decision` as it now reads, and says whether that is new.
pub(crate) fn learns(txn: &mut Txn, decision: &Decision) -> bool {
    let Decision { id, statement, reasoning, action, corrections, .. } = decision;
    txn.is_news(
        &format!("{TOPIC}{id}"),
        &format!("{statement}\n{reasoning}\n{action}{}", corrections.concat()),
    )
}

/// The ids of the decisions that the work has brought up in the context.
pub(crate) fn decisions_told(txn: &mut Txn) -> Vec<String> {
    let known = &txn.told().known;
    let ids = known.keys().filter_map(|topic| topic.strip_prefix(TOPIC));
    ids.filter(|id| !known.contains_key(&format!("{UNASKED}{id}"))).map(String::from).collect()
}

/// The decisions in force, as many as fit at one such `line` each. Those `in_play` come first, then pace's own.
pub(crate) fn standing(txn: &Txn, in_play: &[String], line: fn(&Decision) -> String) -> Result<Answer> {
    const ROOM: usize = 1600;
    /// How many of the newest are considered.
    const NEWEST: usize = 600;
    /// Of a kind that has more than this, a page of the newest would be noise, so only a few are given.
    const MANY: usize = 40;
    const FEW: usize = 3;
    let mut answer = txn.io.decisions(Lookup::Words(""), NEWEST)?;
    let total = answer.decisions.len() + answer.left_out;
    let is_missing = |id: &&String| answer.decisions.iter().all(|decision| decision.id != **id);
    for id in in_play.iter().filter(is_missing).take(FEW).collect::<Vec<_>>() {
        answer.decisions.extend(txn.io.decisions(Lookup::Id(id), 1)?.decisions);
    }
    drop_withheld(txn, &mut answer);
    let (mut chosen, rest): (Vec<_>, Vec<_>) =
        answer.decisions.into_iter().partition(|decision| in_play.contains(&decision.id));
    let (own, others): (Vec<_>, Vec<_>) = rest.into_iter().partition(Decision::has_own_file);
    for mut kind in [own, others] {
        // One with paths comes back by them, so one without has more need of the room.
        kind.sort_by_key(|decision| !decision.paths.is_empty());
        kind.truncate(if kind.len() > MANY { FEW } else { MANY });
        chosen.extend(kind);
    }
    let mut used = 0;
    chosen.retain(|decision| {
        used += line(decision).len() + "| \n".len();
        used <= ROOM
    });
    Ok(Answer { left_out: total.saturating_sub(chosen.len()), decisions: chosen, ..answer })
}

/// Gives an empty context the standing decisions, and names the files that cannot be read. This also finds hand edits.
pub(crate) fn tell_standing(txn: &mut Txn, in_play: &[String]) -> Result<()> {
    let mut answer = standing(txn, in_play, Decision::gist)?;
    // Where nobody turned the rules on, only what was told to pace is offered unasked.
    if txn.project.activation != Activation::Enforced {
        answer.decisions.retain(Decision::has_own_file);
    }
    // The reasons are left for the prompt or the edit that a decision bears on.
    for decision in answer.decisions.iter().filter(|decision| decision.gist() == decision.line()) {
        learns(txn, decision);
        if !in_play.contains(&decision.id) {
            txn.is_news(&format!("{UNASKED}{}", decision.id), "");
        }
    }
    say(txn, answer.decisions.iter().map(Decision::gist).collect(), answer, "`pace why WORDS`");
    Ok(())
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
    let mut seen = std::collections::BTreeSet::new();
    let paths: Vec<_> =
        paths.iter().filter(|path| seen.insert(**path)).take(MOST_PATHS).copied().map(slashed).collect();
    // Most edits closely follow one to the same file, which has just brought up all there is.
    let (turn, minute) = (txn.session.turn.began.map(|at| at.as_nanosecond()), txn.now.as_second() / 60);
    if txn.is_news("edited", &format!("{turn:?} {minute} {}", paths.concat())) {
        let answer = txn.io.decisions(Lookup::Paths(&paths), MOST_FOR_EDIT)?;
        remind(txn, answer, "`pace why PATH`");
    }
    Ok(())
}

/// A row of the plan is the plan's text, and is withheld with it.
fn drop_withheld(txn: &Txn, answer: &mut Answer) {
    if answer.decisions.iter().any(Decision::is_row)
        && let Some(loaded) = txn.open_plan().filter(|loaded| attestation::is_withheld(txn, loaded))
    {
        let file = loaded.location.file(Role::Plan);
        answer.decisions.retain(|decision| txn.project.root.join(&decision.source) != file);
    }
}

fn remind(txn: &mut Txn, mut answer: Answer, search: &str) {
    drop_withheld(txn, &mut answer);
    let new = answer.decisions.iter().filter(|decision| learns(txn, decision)).map(Decision::line).collect();
    say(txn, new, answer, search);
}

fn say(txn: &mut Txn, new: Vec<String>, answer: Answer, search: &str) {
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
