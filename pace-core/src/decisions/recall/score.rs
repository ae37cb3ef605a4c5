//! BM25, scaled so that a score means the same in any collection: 1.0 is one telling word, shared with the
//! statement of one decision and no other.

use std::collections::BTreeMap;

// Unlike `f32::ln`, this is the same on every system, and has no shared library to load.
use libm::logf;

use super::table::key;
use super::terms::{Kind, Term, terms};
use super::words::{has_loose_character, is_common};
use crate::decisions::Decision;

/// What a match on an everyday word is worth.
const COMMON: f32 = 0.25;
/// What it adds that two words also stand side by side.
const PHRASE: f32 = 0.5;
/// What a word in the reasoning or the action is worth, against one in the statement.
const ASIDE: f32 = 0.8;
/// BM25's `k1`: how soon repeats stop counting.
const SATURATION: f32 = 1.2;
/// Decisions with more terms than this are marked down. A fixed length keeps each one's weights its own.
const USUAL_TERMS: f32 = 60.0;
/// Imagined decisions that share no word, so that rarity is steady when there are only a few real ones.
const UNSEEN: f32 = 50.0;
/// A stored weight counts in steps of one over this.
const STEPS: f32 = 100.0;
/// A long prompt is read this many bytes from each end, where the request stands around what was pasted.
const PROMPT_END: usize = 1000;

/// The key of each term of `decision`, and how strongly the decision is about it.
pub(super) fn weights(decision: &Decision) -> impl Iterator<Item = (u64, u8)> {
    let name = if decision.is_row() { "" } else { &decision.id };
    let fields = [
        (name, ASIDE / 2.0),
        (&decision.statement, 1.0),
        (&decision.reasoning, ASIDE),
        (&decision.action, ASIDE),
    ];
    let mut counts = BTreeMap::<u64, f32>::new();
    for (text, worth) in fields {
        for term in terms(text) {
            *counts.entry(key("term", &term.text)).or_default() += worth;
        }
    }
    let damping = SATURATION * (0.5 + 0.5 * counts.len() as f32 / USUAL_TERMS).clamp(1.0, 2.0);
    counts.into_iter().map(move |(key, n)| (key, (STEPS * n * (SATURATION + 1.0) / (n + damping)) as u8))
}

/// The terms of a prompt or a search, each with what a match on it is worth.
pub(super) struct Query {
    pub terms: BTreeMap<u64, f32>,
    /// How many telling words there are. Each is one more chance of a match by accident.
    breadth: f32,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let head = text.floor_char_boundary(PROMPT_END);
        let tail = text.floor_char_boundary(text.len().saturating_sub(PROMPT_END));
        let found =
            if tail <= head { terms(text) } else { [terms(&text[..head]), terms(&text[tail..])].concat() };
        let mut query = Self { terms: BTreeMap::new(), breadth: 0.0 };
        for (at, term) in found.iter().enumerate() {
            let worth = worth(&found, at);
            let known = query.terms.entry(key("term", &term.text)).or_default();
            if *known == 0.0 {
                query.breadth += match term.kind {
                    Kind::Phrase => 0.0,
                    // About every other pair is a word.
                    Kind::Pair { .. } => worth / 2.0,
                    _ => worth,
                };
            }
            *known = known.max(worth);
        }
        query
    }

    /// The score from which one of `total` decisions is worth the agent's attention unasked.
    pub fn threshold(&self, total: usize) -> f32 {
        let chances = self.breadth.max(1.0) * (total as f32 / 100.0).max(1.0);
        0.75 + 0.1 * logf(chances)
    }
}

fn worth(terms: &[Term], at: usize) -> f32 {
    let Term { text, kind } = &terms[at];
    let telling = |telling: bool| if telling { 1.0 } else { COMMON };
    match kind {
        Kind::Word => telling(!is_common(text)),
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
    worth * idf(holders as f32) / idf(1.0) / STEPS
}
