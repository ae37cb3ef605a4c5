//! The decisions of some files, encoded as one table: their text, and lists of them by term and by path.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use borsh::{BorshDeserialize, BorshSerialize};

use super::table::{Builder, Damaged, Stored, Table, key};
use super::{Source, paths, score};
use crate::Result;
use crate::base::pattern::covers;
use crate::decisions::record::Record;
use crate::decisions::{self, Decision, Holder};

const CATALOGUE: u64 = 0;
const FULL_TEXT: u64 = 1;
/// A decision's number shares four bytes with a weight.
pub(super) const MOST_DECISIONS: usize = 1 << 24;

/// What one file gave.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Filed {
    pub source: Source,
    /// The number and id of each decision.
    pub decisions: Vec<(u32, String)>,
    /// The ids and names that it supersedes or retires.
    pub hides: Vec<String>,
    /// The names by which other records may supersede it, if it is a record.
    pub names: Vec<String>,
    /// Why it could not be read.
    pub problem: Option<String>,
}

/// A decision, and the stamp that its file had when it was read.
pub(super) type Stamped = (Decision, u64);

/// Orders equally good decisions: files before rows, then the newest first.
pub(super) fn precedence(decision: &Decision) -> impl Ord + use<> {
    (decision.is_row(), Reverse(decision.date), decision.id.clone(), decision.source.clone())
}

fn record_key(number: u32) -> u64 {
    key("record", &number.to_string())
}

fn read_file(source: &Source, text: Result<String>) -> (Filed, Vec<Decision>) {
    let mut filed = Filed {
        source: source.clone(),
        decisions: Vec::new(),
        hides: Vec::new(),
        names: Vec::new(),
        problem: None,
    };
    let found = text.and_then(|text| {
        match Holder::of(&source.path) {
            Holder::Plan => return Ok(decisions::rows(&source.path, &text)),
            Holder::Record => {
                let record = Record::parse(&source.path, &text)?;
                (filed.hides, filed.names) = (record.supersedes, record.names);
                return Ok(record.decision.into_iter().collect());
            }
            Holder::Own => {}
        }
        let mut decision = Decision::parse(&source.path, &text).inspect_err(|_| {
            filed.hides = Decision::superseded_by(&text);
        })?;
        decision.supersedes.retain(|id| *id != decision.id);
        filed.hides.clone_from(&decision.supersedes);
        filed.hides.extend(decision.retired.as_ref().map(|_| decision.id.clone()));
        Ok(vec![decision])
    });
    filed.problem = found.as_ref().err().map(|error| format!("{}. {}", error.message, error.hint));
    (filed, found.unwrap_or_default())
}

/// Reads `sources` into a table that is not yet finished. Decisions are numbered by [`precedence`].
pub(super) fn encode(sources: &[&Source], read: &dyn Fn(&str) -> Result<String>) -> (Builder, Vec<Filed>) {
    let (mut catalogue, mut decisions) = (Vec::new(), Vec::new());
    for (file, source) in sources.iter().enumerate() {
        let (filed, found) = read_file(source, read(&source.path));
        catalogue.push(filed);
        decisions.extend(found.into_iter().map(|decision| (decision, file)));
    }
    decisions.sort_by_cached_key(|(decision, _)| precedence(decision));

    let mut table = Builder::default();
    let mut patterns = BTreeMap::<u64, BTreeMap<&str, Vec<u32>>>::new();
    for (number, (decision, file)) in (0u32..).zip(&decisions) {
        catalogue[*file].decisions.push((number, decision.id.clone()));
        table.put(record_key(number), &(decision, sources[*file].stamp));
        for (term, weight) in score::weights(decision) {
            table.append(term, &(number << 8 | u32::from(weight)).to_le_bytes());
        }
        for pattern in &decision.paths {
            patterns.entry(paths::anchor(pattern)).or_default().entry(pattern).or_default().push(number);
        }
        if !decision.work.is_empty() {
            table.append(key("work", &decision.work), &(number << 8).to_le_bytes());
        }
        let Decision { id, statement, reasoning, action, .. } = decision;
        table.append(
            FULL_TEXT,
            format!("{id}\t{statement}\t{reasoning}\t{action}\n").to_lowercase().as_bytes(),
        );
    }
    for (anchor, filed) in patterns {
        table.put(anchor, &filed.into_iter().collect::<Vec<_>>());
    }
    table.append(CATALOGUE, &borsh::to_vec(&catalogue).expect("plain data serialises"));
    (table, catalogue)
}

pub(super) struct Segment {
    pub table: Table,
    /// For each decision, whether it still counts.
    pub live: Vec<bool>,
}

impl Segment {
    /// A segment whose decisions are yet to be marked as live.
    pub fn open(bytes: Rc<dyn Stored>) -> Result<Self, Damaged> {
        Ok(Self { table: Table::open(bytes)?, live: Vec::new() })
    }

    fn is_live(&self, number: u32) -> bool {
        self.live.get(number as usize) == Some(&true)
    }

    pub fn catalogue(&self) -> Result<Vec<Filed>, Damaged> {
        borsh::from_slice(&self.table.bytes(CATALOGUE)?).map_err(|_| Damaged)
    }

    pub fn record(&self, number: u32) -> Result<Stamped, Damaged> {
        self.table.get(record_key(number))?.ok_or(Damaged)
    }

    /// The decisions that have `term`, each with its weight there.
    pub fn holders(&self, term: u64) -> Result<Vec<(u32, u8)>, Damaged> {
        let bytes = self.table.bytes(term)?;
        let packed = bytes.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes));
        let mut holders: Vec<_> = packed.map(|packed| (packed >> 8, packed as u8)).collect();
        holders.retain(|(number, _)| self.is_live(*number));
        Ok(holders)
    }

    /// The decisions made during `work`, all with the same score.
    pub fn made_during(&self, work: &str) -> Result<Vec<(u32, f32)>, Damaged> {
        Ok(self.holders(key("work", work))?.into_iter().map(|(number, _)| (number, 1.0)).collect())
    }

    /// The decisions with a pattern under `anchor` that covers `path`.
    pub fn covering(&self, anchor: u64, path: &str) -> Result<Vec<u32>, Damaged> {
        let filed: Vec<(String, Vec<u32>)> = self.table.get(anchor)?.unwrap_or_default();
        let matching = filed.into_iter().filter(|(pattern, _)| covers(pattern, path));
        Ok(matching.flat_map(|(_, numbers)| numbers).filter(|number| self.is_live(*number)).collect())
    }

    /// The decisions whose line of lower-case text (id, statement, reasoning, action, between tabs) passes.
    pub fn whose_text(&self, passes: impl Fn(&str) -> bool) -> Result<Vec<u32>, Damaged> {
        let text = String::from_utf8(self.table.bytes(FULL_TEXT)?).map_err(|_| Damaged)?;
        let lines = (0..).zip(text.lines());
        Ok(lines
            .filter(|(number, line)| self.is_live(*number) && passes(line))
            .map(|(number, _)| number)
            .collect())
    }
}
