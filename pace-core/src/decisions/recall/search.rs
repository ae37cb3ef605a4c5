//! The questions that the index answers. No answer depends on which part holds a decision.

use serde::Serialize;

use super::score::{Query, per_step};
use super::segment::{Segment, precedence};
use super::{Damaged, Index, Source, paths};
use crate::decisions::Decision;

/// Unasked, a decision must score this share of the best one's.
const SHARE_OF_BEST: f32 = 0.35;
/// What a match with the work in hand adds to one with the prompt. It can at most double that.
const SHARE_OF_WORK: f32 = 0.6;

/// What to look for. An index need only be roughly current for a prompt or paths, which hooks ask about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lookup<'a> {
    /// The decisions that bear on a prompt clearly enough to be shown unasked.
    Prompt(&'a str),
    /// The same, where work is in hand: it backs a weak match with the prompt, and brings up what bears on it.
    PromptDuring(&'a str, InHand<'a>),
    /// Those whose patterns cover any of these paths, the most exact first.
    Paths(&'a [String]),
    /// Those that share anything with the words, contain them, or concern them as a path; all for no words.
    Words(&'a str),
    /// Those made during this work, as a decision names it.
    During(&'a str),
    /// The one with this id.
    Id(&'a str),
    /// No decisions, only the problems.
    Nothing,
}

/// What is known of the work that a prompt arrives in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct InHand<'a> {
    /// The title of the phase or fix.
    pub title: &'a str,
    /// Some of the files that it has changed or names.
    pub files: &'a [String],
}

/// The best of the decisions in force that were looked for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Answer {
    /// The best first.
    pub decisions: Vec<Decision>,
    /// How many more there are.
    pub left_out: usize,
    /// For each file that cannot be read, its name, the cause and the cure.
    pub problems: Vec<String>,
    /// What the file is for, where the question was a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<crate::kinds::FileKind>,
    /// The work that changed it, where the question was a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub past: Option<crate::decisions::past::Past>,
    /// The files of `decisions`, as they were when indexed.
    #[serde(skip)]
    pub sources: Vec<Source>,
}

/// For each part of the index, decisions by number with their scores.
type Scores = Vec<Vec<(u32, f32)>>;

impl Index {
    /// The best `limit` of what `lookup` asks for.
    pub fn answer(&self, lookup: Lookup, limit: usize) -> Result<Answer, Damaged> {
        let scores = match lookup {
            _ if self.total() == 0 => Vec::new(),
            Lookup::Prompt(prompt) => self.bearing_on(prompt, None)?,
            Lookup::PromptDuring(prompt, work) => self.bearing_on(prompt, Some(work))?,
            Lookup::Paths(paths) => self.covering(paths)?,
            Lookup::Words(words) => self.matching(words.trim())?,
            Lookup::Id(id) => self.having(|text| text.split('\t').next() == Some(id))?,
            Lookup::During(work) => {
                self.parts.iter().map(|part| part.made_during(work)).collect::<Result<_, _>>()?
            }
            Lookup::Nothing => Vec::new(),
        };
        self.best(scores, limit)
    }

    fn bearing_on(&self, prompt: &str, work: Option<InHand>) -> Result<Scores, Damaged> {
        // In these scores, 1 is the bar.
        let against_bar = |text: &str| {
            let query = Query::new(text, self.total());
            let (mut scores, bar) = (self.scores(&query)?, query.threshold(self.total()));
            scores.iter_mut().flatten().for_each(|score| *score /= bar);
            Ok(scores)
        };
        let mut scores = against_bar(prompt)?;
        if let Some(InHand { title, files }) = work {
            let by_title = against_bar(title)?;
            // Files only back what the prompt matches, so most prompts need not look them up.
            let files = if scores.iter().flatten().any(|&score| score >= 0.5) { files } else { &[] };
            let mut by_files = against_bar(&files.join(", "))?;
            for (scores, covering) in by_files.iter_mut().zip(self.covering(files)?) {
                covering.into_iter().for_each(|(number, _)| scores[number as usize] += 1.0);
            }
            let backing = by_title.iter().flatten().zip(by_files.iter().flatten());
            for (score, (by_title, by_files)) in scores.iter_mut().flatten().zip(backing) {
                // What the prompt asks about comes before what only the work does.
                let alone = if *by_title >= 1.0 { 2.0 - 1.0 / by_title } else { 0.0 };
                *score = alone.max(*score + score.min(SHARE_OF_WORK * (by_title + by_files)));
            }
        }
        let best = scores.iter().flatten().copied().fold(0.0, f32::max);
        Ok(at_least(&scores, (best * SHARE_OF_BEST).max(1.0)))
    }

    fn matching(&self, words: &str) -> Result<Scores, Damaged> {
        let (mut scores, lower) = (self.scores(&Query::new(words, self.total()))?, words.to_lowercase());
        let path =
            (!words.is_empty() && !words.contains(' ')).then(|| words.trim_start_matches("./").to_owned());
        for bonus in [self.having(|text| text.contains(&lower))?, self.covering(path.as_slice())?] {
            for (scores, bonus) in scores.iter_mut().zip(bonus) {
                bonus.into_iter().for_each(|(number, score)| scores[number as usize] += score);
            }
        }
        Ok(at_least(&scores, f32::MIN_POSITIVE))
    }

    fn having(&self, passes: impl Fn(&str) -> bool) -> Result<Scores, Damaged> {
        let of_part =
            |part: &Segment| Ok(part.whose_text(&passes)?.into_iter().map(|number| (number, 1.0)).collect());
        self.parts.iter().map(of_part).collect()
    }

    fn covering(&self, paths: &[String]) -> Result<Scores, Damaged> {
        let of_part = |part: &Segment| {
            let mut scores = Vec::new();
            for path in paths {
                for (exactness, anchor) in paths::anchors(path).into_iter().rev().enumerate() {
                    scores.extend(
                        part.covering(anchor, path)?
                            .into_iter()
                            .map(|number| (number, 1.0 + exactness as f32)),
                    );
                }
            }
            scores.sort_by(|a: &(u32, f32), b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            scores.dedup_by_key(|(number, _)| *number);
            Ok(scores)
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

    fn best(&self, scores: Scores, limit: usize) -> Result<Answer, Damaged> {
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
        Ok(Answer {
            past: None,
            kind: None,
            problems: self.problems()?,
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
