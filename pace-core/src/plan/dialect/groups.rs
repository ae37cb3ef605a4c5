//! What the dialects share: from groups of blocks to a plan, and the open boxes that no group holds.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::base::markdown::{Block, Kind, Outline};
use crate::base::text::excerpt;
use crate::plan::body::{Body, Item};
use crate::plan::claim::{Form, StatusMark};
use crate::plan::entry::Entry;
use crate::plan::field::{self, Field, Key};
use crate::plan::survey::Listing;
use crate::plan::topic::Topic;
use crate::plan::{Phase, Plan, Reason, Status, literal, loose, reading};

/// The group that takes up `range`, whose first block names it.
pub(super) fn listing<'a>(blocks: &[Block<'a>], range: Range<usize>) -> Listing<'a> {
    let name = &blocks[range.start];
    Listing {
        kind: name.kind,
        entry: Entry::read(name.text, name.is_heading()),
        body: Body::read(blocks, range.start + 1..range.end),
        blocks: range,
        topic: Topic::Phases,
        round: 0,
    }
}

/// A phase that has only a name and a status.
pub(super) fn bare_phase(id: String, title: String, status: Status, line: usize) -> Phase {
    let (tasks, files, depends_on) = Default::default();
    Phase {
        id,
        title,
        status,
        line,
        tasks,
        files,
        verify: None,
        unclear_verify: None,
        depends_on,
        note: None,
    }
}

pub(super) fn is_box(block: &Block) -> bool {
    block.kind != Kind::Row && StatusMark::checkbox(block.text).is_some()
}

pub(super) fn is_boxed(item: &Item) -> bool {
    item.claims[0].is_some_and(|claim| claim.form == Form::Box)
}

/// The headings that are `wanted` and under no other that is, without a title that the whole file stands under.
pub(super) fn headings(blocks: &[Block], wanted: impl Fn(usize) -> bool) -> Vec<usize> {
    let first = blocks.iter().position(Block::is_heading);
    let is_title = |at: usize| {
        Some(at) == first && blocks[at].kind == Kind::Heading(1) && blocks[at].next == blocks.len()
    };
    let (mut found, mut at) = (Vec::new(), 0);
    while at < blocks.len() {
        if blocks[at].is_heading() && !is_title(at) && wanted(at) {
            found.push(at);
            at = blocks[at].next;
        } else {
            at += 1;
        }
    }
    found
}

/// The plan of these phases, each given as the places that list it.
pub(super) fn assemble(outline: &Outline, phases: &mut [Vec<Listing>]) -> Plan {
    let blocks = &outline.blocks;
    let start = phases.first().map_or(blocks.len(), |copies| copies[0].blocks.start);
    let mut fields = blocks[..start].iter().filter_map(|block| Field::read(block.text));
    let mut plan = Plan {
        title: blocks[..start]
            .iter()
            .find(|block| block.kind == Kind::Heading(1))
            .map(|top| reading::title(top.text)),
        goal: fields
            .find(|field| field.key == Key::Goal && !field.value.is_empty())
            .map(|goal| literal::read(goal.value)),
        damage: outline.damage.iter().map(|&(line, cause)| Reason::at(line, cause)).collect(),
        ..Plan::default()
    };
    for (id, copies) in reading::ids(phases).into_iter().zip(phases) {
        plan.conflicts.extend(reading::conflict(outline, &id, copies));
        plan.phases.push(reading::phase(outline, id, copies, false));
    }
    plan
}

/// Notes what speaks against `plan` outside its phases: an open box, or a line above them that calls it unfinished.
/// Given the heading of notes, criteria or future work and a box under it, `spares` says whether that is not owed.
pub(super) fn note_loose_ends(outline: &Outline, plan: &mut Plan, spares: impl Fn(&str, &Block) -> bool) {
    let phases = plan.phases.iter().map(|phase| phase.line);
    let owned: BTreeSet<_> = phases.chain(plan.all_tasks().map(|task| task.line)).collect();
    let first = owned.first().copied().unwrap_or(0);
    let mut asides = Vec::<&Block>::new();
    for (at, block) in outline.blocks.iter().enumerate().filter(|(_, block)| !owned.contains(&block.line)) {
        asides.retain(|aside| at < aside.next);
        if block.is_heading() && at > 0 && Topic::of(block.text) == Topic::Aside {
            asides.push(block);
        }
        let is_open_box = || {
            let is_open = |(claim, rest): (StatusMark, &str)| {
                claim.is_open() && !rest.trim_start_matches('\\').starts_with("* ")
            };
            is_box(block)
                && StatusMark::checkbox(block.text).is_some_and(is_open)
                && !asides.iter().any(|aside| spares(aside.text, block))
        };
        let stated = || field::status_value(block.text).and_then(StatusMark::read);
        if is_open_box() {
            plan.loose_ends.push(reason(block, loose::STRAY));
        } else if block.line < first && stated().is_some_and(|claim| claim.is_open()) {
            plan.loose_ends.push(reason(block, loose::UNFINISHED));
        }
    }
}

pub(super) fn reason(block: &Block, what: &str) -> Reason {
    Reason::at(block.line, format!("\"{}\" {what}", excerpt(block.text, 80)))
}
