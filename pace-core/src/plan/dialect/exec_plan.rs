//! Codex ExecPlans. Only the Progress section says how far the work is; the milestones are narrative.

use std::collections::BTreeMap;

use super::groups::{self, headings, is_boxed};
use crate::base::markdown::{Block, Outline};
use crate::plan::body::{Body, Item};
use crate::plan::label::Label;
use crate::plan::topic::name_of;
use crate::plan::vocabulary::MILESTONE;
use crate::plan::words::word_starts;
use crate::plan::{Plan, Status, field, prose, reading};

const PROGRESS: &str = "progress";
/// The other sections that the convention asks for.
const SECTIONS: [&str; 8] = [
    "purpose /",
    "surprises",
    "decision log",
    "outcomes",
    "context and orientation",
    "plan of work",
    "concrete steps",
    "idempotence",
];

pub(super) fn is_one(text: &str) -> bool {
    let names: Vec<_> = (text.lines().filter(|line| line.starts_with('#')))
        .map(|line| line.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase())
        .collect();
    let has = |section: &&str| names.iter().any(|name| name.starts_with(section));
    has(&PROGRESS) && SECTIONS.into_iter().filter(has).count() >= 2
}

pub(super) fn read(outline: &Outline) -> Option<Plan> {
    let blocks = &outline.blocks[..];
    let sections = headings(blocks, |at| name_of(blocks[at].text).to_lowercase().starts_with(PROGRESS));
    let mut entries: Vec<_> =
        sections.iter().flat_map(|&at| Body::read(blocks, at + 1..blocks[at].next).items).collect();
    entries.retain(is_boxed);
    entries.first()?;
    for entry in
        entries.iter_mut().filter(|entry| entry.status() == Status::Complete && is_part_done(entry.text))
    {
        entry.claims[0].iter_mut().for_each(|claim| claim.status = Status::InProgress);
    }

    let mut milestones = BTreeMap::new();
    let mut listings = Vec::new();
    let described = headings(blocks, |at| milestone_of(blocks[at].text).is_some());
    let listed =
        || entries.iter().map(|entry| entry.block).filter(|&at| milestone_of(undated(&blocks[at])).is_some());
    for at in if described.is_empty() { listed().collect() } else { described } {
        let name = undated(&blocks[at]);
        milestones.entry(milestone_of(name)?).or_insert_with(|| {
            let mut listing = groups::listing(blocks, at..at + 1);
            listing.entry = crate::plan::entry::Entry::read(name, true);
            listing.entry.claims.clear();
            listings.push(vec![listing]);
            listings.len() - 1
        });
    }

    // An entry belongs to the milestone that it names first, or else to the one whose heading or entry it is under.
    let (mut others, mut around) = (Vec::<Item>::new(), None::<(usize, Vec<usize>)>);
    let (mut furthest, mut ends_on_milestone) = (0, false);
    let mut entries = entries.into_iter().peekable();
    for at in sections.iter().flat_map(|&at| at..blocks[at].next) {
        let mut named: Vec<_> =
            mentioned(blocks[at].text).iter().filter_map(|id| milestones.get(id).copied()).collect();
        around = around
            .filter(|(end, _)| at < *end)
            .or_else(|| (!named.is_empty()).then(|| (blocks[at].next, named.clone())));
        let Some(entry) = entries.next_if(|entry| entry.block == at) else { continue };
        named = around.as_ref().map_or(named, |(_, outer)| outer.clone());
        ends_on_milestone = !named.is_empty();
        furthest = named.iter().copied().fold(furthest, usize::max);
        match named.first() {
            Some(&first) => listings[first][0].body.items.push(entry),
            None => others.push(entry),
        }
    }
    let mut plan = groups::assemble(outline, &mut listings);
    plan.tasks = reading::tasks(outline, "0", &others);
    let is_all_done = plan.all_tasks().all(|task| task.status.is_settled());
    let is_begun = plan.all_tasks().any(|task| task.status != Status::Pending);
    for (at, phase) in plan.phases.iter_mut().enumerate().filter(|(_, phase)| phase.tasks.is_empty()) {
        // Progress that stops at one milestone says nothing good of those after it.
        let is_ahead = ends_on_milestone && at > furthest;
        phase.status = match () {
            _ if is_ahead || !is_begun => Status::Pending,
            _ if is_all_done => Status::Complete,
            _ => Status::Unknown,
        };
    }
    Some(plan)
}

/// Whether an entry is as "(completed: X; remaining: Y)" is.
fn is_part_done(text: &str) -> bool {
    let lower = text.to_lowercase();
    let left = ["; remaining:", "(remaining:", ", remaining:"].iter().find_map(|mark| lower.split_once(mark));
    prose::is_partial(text)
        || left.is_some_and(|(_, rest)| prose::is_open(rest.split(')').next().unwrap_or(rest)))
}

/// A block's text without the box and the time that an entry starts with.
fn undated<'a>(block: &Block<'a>) -> &'a str {
    let text = crate::plan::claim::StatusMark::checkbox(block.text)
        .map_or(block.text, |(_, rest)| rest.trim_start());
    text.strip_prefix('(').and_then(|rest| rest.split_once(')')).map_or(text, |(_, rest)| rest.trim_start())
}

/// The id of the milestone that `text` starts by naming.
fn milestone_of(text: &str) -> Option<String> {
    let label = Label::read(text.trim_start_matches('*')).filter(|label| !label.id.is_empty())?;
    let short = label.text.strip_prefix('M').filter(|digits| digits.parse::<u8>().is_ok());
    short.or(MILESTONE.starts(label.text).then_some(&label.id)).map(String::from)
}

/// The ids in the first mention of milestones in `text`, such as "Milestones 2-4".
fn mentioned(text: &str) -> Vec<String> {
    let ids = |words: &str| match MILESTONE.strip(words) {
        Some(rest) => field::phase_ids(rest),
        None => milestone_of(words).into_iter().collect(),
    };
    word_starts(text).map(ids).find(|ids| !ids.is_empty()).unwrap_or_default()
}
