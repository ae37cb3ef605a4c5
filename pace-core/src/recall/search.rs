//! The questions that the index answers. No answer depends on which part holds a decision.

use std::collections::BTreeMap;

use super::score::{Query, per_step};
use super::segment::precedence;
use super::{Damaged, Index, Source, paths};
use crate::decision::Decision;

/// Unasked, a decision must score this share of the best one's.
const SHARE_OF_BEST: f32 = 0.55;

/// The best of the decisions that answer a question.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hits {
    /// The best first.
    pub decisions: Vec<Decision>,
    /// How many more there are.
    pub left_out: usize,
    /// The files of `decisions`, as they were when indexed.
    pub sources: Vec<Source>,
}

/// For each part of the index, decisions by number with their scores.
type Scores = Vec<Vec<(u32, f32)>>;

impl Index {
    /// The decisions that bear on `prompt` clearly enough to be shown unasked.
    pub fn recall(&self, prompt: &str, limit: usize) -> Result<Hits, Damaged> {
        if self.total() == 0 {
            return Ok(Hits::default());
        }
        let query = Query::new(prompt);
        let scores = self.scores(&query)?;
        let best = scores.iter().flatten().copied().fold(0.0, f32::max);
        self.best(at_least(&scores, query.threshold(self.total()).max(best * SHARE_OF_BEST)), limit)
    }

    /// The decisions that share anything with `words`, contain them, or concern them as a path; all for none.
    pub fn search(&self, words: &str, limit: usize) -> Result<Hits, Damaged> {
        let words = words.trim();
        let mut scores = self.scores(&Query::new(words))?;
        let lower = words.to_lowercase();
        let by_path =
            if words.is_empty() { Vec::new() } else { self.path_scores(words.trim_start_matches("./"))? };
        for (at, (part, scores)) in self.parts.iter().zip(&mut scores).enumerate() {
            let containing =
                part.whose_text(|text| text.contains(&lower))?.into_iter().map(|number| (number, 1.0));
            for (number, score) in containing.chain(by_path.get(at).into_iter().flatten().copied()) {
                scores[number as usize] += score;
            }
        }
        self.best(at_least(&scores, f32::MIN_POSITIVE), limit)
    }

    /// The decisions whose paths cover `path`, the most exact first.
    pub fn concerning(&self, path: &str, limit: usize) -> Result<Hits, Damaged> {
        self.best(self.path_scores(path)?, limit)
    }

    /// The decision in force that has this id.
    pub fn named(&self, id: &str) -> Result<Hits, Damaged> {
        let has_id = |text: &str| text.strip_prefix(id).is_some_and(|rest| rest.starts_with('\t'));
        let found = self
            .parts
            .iter()
            .map(|part| Ok(part.whose_text(has_id)?.into_iter().map(|n| (n, 1.0)).collect()));
        self.best(found.collect::<Result<_, _>>()?, 1)
    }

    fn path_scores(&self, path: &str) -> Result<Scores, Damaged> {
        let anchors = paths::anchors(path);
        let of_part = |part: &super::segment::Segment| {
            let mut scores = BTreeMap::new();
            for (exactness, anchor) in (1u16..).zip(anchors.iter().rev().take(u8::MAX.into())) {
                scores.extend(
                    part.covering(*anchor, path)?.into_iter().map(|number| (number, f32::from(exactness))),
                );
            }
            Ok(scores.into_iter().collect())
        };
        self.parts.iter().map(of_part).collect()
    }

    /// For each part, the score of every decision.
    fn scores(&self, query: &Query) -> Result<Vec<Vec<f32>>, Damaged> {
        let mut scores: Vec<_> = self.parts.iter().map(|part| vec![0.0; part.live.len()]).collect();
        for (term, worth) in &query.terms {
            let holders: Vec<_> =
                self.parts.iter().map(|part| part.holders(*term)).collect::<Result<_, _>>()?;
            let step = per_step(*worth, holders.iter().map(Vec::len).sum(), self.total());
            for (scores, holders) in scores.iter_mut().zip(holders) {
                for (number, weight) in holders {
                    scores[number as usize] += step * f32::from(weight);
                }
            }
        }
        Ok(scores)
    }

    fn best(&self, scores: Scores, limit: usize) -> Result<Hits, Damaged> {
        let count: usize = scores.iter().map(Vec::len).sum();
        let mut found = Vec::new();
        for (part, mut scores) in self.parts.iter().zip(scores) {
            if scores.len() > limit {
                scores.select_nth_unstable_by(limit, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
                scores.truncate(limit);
            }
            for (number, score) in scores {
                found.push((score, part.record(number)?));
            }
        }
        found.sort_by(|(a, (first, _)), (b, (second, _))| {
            b.total_cmp(a).then_with(|| precedence(first).cmp(&precedence(second)))
        });
        found.truncate(limit);
        let sources = found
            .iter()
            .map(|(_, (decision, stamp))| Source { path: decision.source.clone(), stamp: *stamp });
        Ok(Hits {
            left_out: count - found.len(),
            sources: sources.collect(),
            decisions: found.into_iter().map(|(_, (decision, _))| decision).collect(),
        })
    }
}

fn at_least(scores: &[Vec<f32>], floor: f32) -> Scores {
    let of_part =
        |scores: &Vec<f32>| (0..).zip(scores.iter().copied()).filter(|(_, score)| *score >= floor).collect();
    scores.iter().map(of_part).collect()
}
