//! BM25, scaled so that a score means the same in any collection: 1.0 is one telling word, shared with the
//! statement of one decision and no other.

use std::collections::BTreeMap;

// Unlike `f32::ln`, this is the same on every system, and has no shared library to load.
use libm::logf;

use super::table::key;
use super::terms::{Kind, Term, terms};
use super::words::{has_loose_character, is_broad, is_common};
use crate::decisions::Decision;

/// What a match on an everyday word is worth.
const COMMON: f32 = 0.4;
/// What a match on a word such as "backend" or "policy" is worth among `MANY` decisions or more. Among fewer it is
/// less likely to be an accident, and is worth more.
const BROAD: f32 = 0.7;
const MANY: f32 = 25.0;
/// What it adds that two words also stand side by side.
const PHRASE: f32 = 0.5;
/// What a word of the id is worth, against one in the statement.
const NAME: f32 = 0.4;
/// What a word in the reasoning or the action is worth, against one in the statement.
const ASIDE: f32 = 0.8;
/// A statement of fewer words than this is more about each of them: by `TERSE` for each that it lacks.
const USUAL_STATEMENT: f32 = 5.0;
const TERSE: f32 = 0.075;
/// Beside long reasons, a statement of more telling words than this is less about each: by `WORDY` for each one more.
const USUAL_TELLING: f32 = 3.0;
const WORDY: f32 = 0.08;
/// Reasons of more words than this mention much in passing, so each word counts for less in proportion.
const USUAL_REASONS: f32 = 10.0;
/// How far that can lower a word of the statement, and any other.
const LEAST_STATED: f32 = 0.77;
const LEAST_ASIDE: f32 = 0.35;
/// Past this many bytes of the reasoning, a word is found by a search but brings nothing up unasked.
const REASONING_HEAD: usize = 400;
/// BM25's `k1`: how soon repeats stop counting.
const SATURATION: f32 = 1.2;
/// Imagined decisions that share no word, so that rarity is steady when there are only a few real ones.
const UNSEEN: f32 = 50.0;
/// A stored weight counts in steps of one over this.
const STEPS: f32 = 100.0;
/// A long prompt is read this many bytes from each end, where the request stands around what was pasted.
const PROMPT_END: usize = 1000;

/// The key of each term of `decision`, and how strongly the decision is about it. No other decision bears on that.
pub(super) fn weights(decision: &Decision) -> impl Iterator<Item = (u64, u8)> {
    let name = if decision.has_own_file() { &*decision.id } else { "" };
    let (head, tail) = decision.reasoning.split_at(decision.reasoning.floor_char_boundary(REASONING_HEAD));
    let (stated, reasons) = (
        terms(decision.subject()),
        [terms(head), terms(&decision.action), terms(&decision.corrections.join(" "))].concat(),
    );
    let words = |terms: &[Term]| terms.iter().map(|term| share_of_word(&term.kind)).sum::<f32>();
    let terse = 1.0 + TERSE * (USUAL_STATEMENT - words(&stated)).max(0.0);
    let focus = USUAL_REASONS / words(&reasons).max(USUAL_REASONS);
    let telling =
        stated.iter().filter(|term| term.kind == Kind::Word && !is_common(&term.text)).count() as f32;
    let diluted = if focus < 1.0 { 1.0 + WORDY * (telling - USUAL_TELLING).max(0.0) } else { 1.0 };
    let fields = [
        (terms(name), NAME, focus.max(LEAST_ASIDE)),
        (stated, terse, focus.max(LEAST_STATED) / diluted),
        (reasons, ASIDE, focus.max(LEAST_ASIDE)),
        (terms(tail), 0.0, focus),
    ];
    let mut counts = BTreeMap::<u64, (f32, f32)>::new();
    for (terms, worth, own_share) in fields {
        for term in terms {
            let (count, share) = counts.entry(key("term", &term.text)).or_default();
            (*count, *share) = (*count + worth, share.max(own_share));
        }
    }
    let weight =
        |n: f32, share: f32| (STEPS * share * n * (SATURATION + 1.0) / (n + SATURATION)).max(1.0) as u8;
    counts.into_iter().map(move |(key, (n, share))| (key, weight(n, share)))
}

/// How much of a word a term of this kind stands for.
fn share_of_word(kind: &Kind) -> f32 {
    match kind {
        Kind::Phrase => 0.0,
        // About every other pair is a word.
        Kind::Pair { .. } | Kind::Gram { .. } => 0.5,
        Kind::Word | Kind::Compound | Kind::Single => 1.0,
    }
}

/// The terms of a prompt or a search, each with what a match on it is worth.
pub(super) struct Query {
    pub terms: BTreeMap<u64, f32>,
    /// How many telling words there are. Each is one more chance of a match by accident.
    breadth: f32,
}

impl Query {
    /// The query that `text` is, to be put to `total` decisions.
    pub fn new(text: &str, total: usize) -> Self {
        let broad = 1.0 - (1.0 - BROAD) * (total as f32 / MANY).min(1.0);
        let head = text.floor_char_boundary(PROMPT_END);
        let tail = text.floor_char_boundary(text.len().saturating_sub(PROMPT_END));
        let found =
            if tail <= head { terms(text) } else { [terms(&text[..head]), terms(&text[tail..])].concat() };
        let mut query = Self { terms: BTreeMap::new(), breadth: 0.0 };
        for (at, term) in found.iter().enumerate() {
            let worth = worth(&found, at, broad);
            let known = query.terms.entry(key("term", &term.text)).or_default();
            if *known == 0.0 {
                query.breadth += worth * share_of_word(&term.kind);
            }
            *known = known.max(worth);
        }
        query
    }

    /// The score from which one of `total` decisions is worth the agent's attention unasked.
    pub fn threshold(&self, total: usize) -> f32 {
        let by_chance = 0.12 * logf(self.breadth.max(1.0)) + 0.1 * logf((total as f32 / 100.0).max(1.0));
        // A prompt that is one broad word has no other subject.
        let has_subject = self.terms.values().any(|&worth| worth >= BROAD);
        (0.735 + by_chance) * if has_subject { self.breadth.clamp(BROAD, 1.0) } else { 1.0 }
    }
}

fn worth(terms: &[Term], at: usize, broad: f32) -> f32 {
    let Term { text, kind } = &terms[at];
    let telling = |telling: bool| if telling { 1.0 } else { COMMON };
    match kind {
        Kind::Word | Kind::Compound if is_broad(text) => broad,
        Kind::Word => telling(!is_common(text)),
        // Its parts have counted already.
        Kind::Compound => telling(!is_common(text)).min(PHRASE),
        Kind::Phrase => PHRASE,
        Kind::Single => COMMON,
        Kind::Pair { overlaps } => {
            // A pair that takes a character from a known word straddles two words.
            let before = overlaps.then(|| &terms[at - 1]);
            let after = terms.get(at + 1).filter(|next| next.kind == Kind::Pair { overlaps: true });
            let plain =
                [before, Some(&terms[at]), after].into_iter().flatten().any(|pair| is_common(&pair.text));
            telling(!plain && !has_loose_character(text))
        }
        Kind::Gram { run } => telling(!is_common(run)) / (run.chars().count() as f32 - 2.0).clamp(1.0, 3.0),
    }
}

/// What one step of stored weight scores, for a term of this `worth` that `holders` of `total` decisions have.
pub(super) fn per_step(worth: f32, holders: usize, total: usize) -> f32 {
    let idf = |holders: f32| logf((total as f32 + UNSEEN + 1.0) / (holders + 0.5));
    // Squared, because the words that several decisions share are those that the whole project uses.
    let rarity = idf(holders as f32) / idf(1.0);
    worth * rarity * rarity / STEPS
}
