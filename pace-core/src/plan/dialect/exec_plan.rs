//! Codex ExecPlans. Only the Progress section says how far the work is; the milestones are narrative.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::groups::{self, headings, is_box, is_boxed};
use crate::base::markdown::{Block, Outline, after, before};
use crate::plan::body::{Body, Item};
use crate::plan::label::Label;
use crate::plan::topic::{is_left, name_of};
use crate::plan::vocabulary::{BEGAN, COMPLETE, MILESTONE, STUDIED, THE_PLAN};
use crate::plan::words::word_starts;
use crate::plan::{Plan, Reason, Status, field, prose, reading};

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

/// `text` without the one fence that the convention has an agent put around the whole plan. Lines keep their numbers.
pub(super) fn unfenced(text: &str) -> Cow<'_, str> {
    let fenced = text
        .trim_start_matches('\u{feff}')
        .trim()
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    match fenced.and_then(|fenced| fenced.split_once('\n')) {
        Some((_, inside)) => {
            ("\n".repeat(before(text, inside).lines().count()) + inside.trim_end_matches('`')).into()
        }
        None => text.into(),
    }
}

pub(super) fn read(outline: &Outline) -> Option<Plan> {
    let blocks = &outline.blocks[..];
    let sections = headings(blocks, |at| name_of(blocks[at].text).to_lowercase().starts_with(PROGRESS));
    let entries: Vec<_> =
        sections.iter().flat_map(|&at| entries_of(blocks, at + 1..blocks[at].next)).collect();
    entries.iter().find(|entry| is_boxed(entry))?;
    let worked = entries.iter().filter(|entry| !is_planning(undated(&blocks[entry.block]))).count();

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
    let mut furthest = None;
    let mut entries = entries.into_iter().peekable();
    for at in sections.iter().flat_map(|&at| at..blocks[at].next) {
        let mut named: Vec<_> =
            mentioned(blocks[at].text).iter().filter_map(|id| milestones.get(id).copied()).collect();
        around = around
            .filter(|(end, _)| at < *end)
            .or_else(|| (!named.is_empty()).then(|| (blocks[at].next, named.clone())));
        let Some(entry) = entries.next_if(|entry| entry.block == at) else { continue };
        named = around.as_ref().map_or(named, |(_, outer)| outer.clone());
        furthest = furthest.max(named.iter().copied().max());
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
        // Progress says nothing of the milestones after the furthest that it names. If it names none, it speaks for
        // them all once it has an entry of work for each.
        let is_reached = furthest.map_or(worked >= milestones.len(), |furthest| at <= furthest);
        phase.status = match () {
            _ if !is_begun || !is_reached && furthest.is_some() => Status::Pending,
            _ if is_all_done && is_reached => Status::Complete,
            _ => Status::Unknown,
        };
        if is_all_done && !is_reached {
            let message = format!("Progress does not name milestone {}; add an entry for it", phase.id);
            plan.conflicts.push(Reason::at(phase.line, message));
        }
    }
    if worked == 0 && plan.phases.is_empty() {
        let message = "Progress records only planning; add an entry for each step of the work";
        plan.loose_ends.push(Reason::at(blocks[sections[0]].line, message));
    }
    Some(plan)
}

/// The boxes in `section`, and the lines with no box that say what remains.
fn entries_of<'a>(blocks: &[Block<'a>], section: Range<usize>) -> Vec<Item<'a>> {
    let mut entries = Body::read(blocks, section.clone()).items;
    entries.retain(is_boxed);
    let last = entries.last().map(|entry| entry.block);
    for entry in entries.iter_mut().filter(|entry| entry.status() == Status::Complete) {
        let only_begins = last == Some(entry.block)
            && BEGAN.starts(undated(&blocks[entry.block]))
            && !COMPLETE.within(entry.text);
        if only_begins || prose::is_partial(entry.text) || tells_what_remains(entry.text) {
            entry.claims[0].iter_mut().for_each(|claim| claim.status = Status::InProgress);
        }
    }
    for at in section.filter(|&at| !is_box(&blocks[at])) {
        let own = tells_what_remains(undated(&blocks[at])).then_some(&blocks[at]);
        if let Some(left) = own.or_else(|| prose::left_under(blocks, at)) {
            let block = blocks.partition_point(|block| block.line < left.line);
            entries.push(Item {
                block,
                text: left.text,
                claims: [None; 2],
                is_nested: false,
                is_doubtful: false,
            });
        }
    }
    entries.sort_by_key(|entry| entry.block);
    entries.dedup_by_key(|entry| entry.block);
    entries
}

/// Whether `text` has a clause as in "(completed: X; remaining: Y)" or "Done. Still to do: Y".
fn tells_what_remains(text: &str) -> bool {
    let mut heads = text
        .split(['.', ';', ',', '(', ')', '—', '–'])
        .flat_map(|part| part.split(" - "))
        .filter_map(|clause| clause.split_once(':'));
    heads
        .find(|(head, _)| is_left(name_of(head)))
        .is_some_and(|(head, _)| after(text, head)[1..].split(')').next().is_some_and(prose::is_open))
}

/// Whether an entry is about making the plan, and not about carrying it out.
fn is_planning(text: &str) -> bool {
    THE_PLAN.within(text) || STUDIED.starts(text)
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
