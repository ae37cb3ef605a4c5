//! Which blocks of a plan written as prose name its steps.

use std::ops::Range;

use super::sections::lists_files;
use crate::base::markdown::{Block, Kind, cells};
use crate::base::text::excerpt;
use crate::plan::claim::StatusMark;
use crate::plan::entry::{self, Entry};
use crate::plan::label::{self, Rank};
use crate::plan::table::is_date;
use crate::plan::topic::{Topic, name_of};
use crate::plan::vocabulary::{BACKGROUND, CHANGES, PHASES, WORK};

/// A goal that is taken from a Context section is cut to this many bytes.
const GOAL_BYTES: usize = 400;

/// The blocks that name phases, by the first of these ways that finds any. An issue's sections only describe, so
/// text that `has_criteria` needs to announce its steps.
pub(super) fn find(blocks: &[Block], has_criteria: bool) -> Vec<usize> {
    let all = || 0..blocks.len();
    let headings = |range| outermost(blocks, range, |index| blocks[index].is_heading());
    let numbered = |range| outermost(blocks, range, |index| blocks[index].is_numbered);
    let ranked = |rank| {
        outermost(blocks, all(), |index| {
            blocks[index].is_heading() && read(&blocks[index]).rank() == Some(rank)
        })
    };
    let in_sections = || {
        // In pm's form the tasks are numbered within plain sections, which are the phases.
        let steps = ranked(Rank::Step);
        if steps.iter().any(|&index| read(&blocks[index]).id().contains('.')) {
            headings(all())
        } else {
            steps
        }
    };
    let announced = || {
        let sections =
            outermost(blocks, all(), |index| blocks[index].is_heading() && names_work(blocks[index].text));
        let inside = |index: usize| {
            let range = index + 1..blocks[index].next;
            Some(headings(range.clone())).filter(|found| !found.is_empty()).unwrap_or_else(|| numbered(range))
        };
        sections.into_iter().flat_map(inside).collect()
    };
    let ways: [&dyn Fn() -> Vec<usize>; 6] = [
        &|| ranked(Rank::Phase),
        &in_sections,
        &announced,
        &|| ranked(Rank::Number),
        &|| headings(all()),
        &|| numbered(all()),
    ];
    ways[..if has_criteria { 4 } else { 6 }]
        .iter()
        .map(|way| way())
        .find(|steps| !steps.is_empty())
        .unwrap_or_default()
}

/// The blocks in `range` that are `wanted` and in no other that is, leaving out the title and background sections.
pub(super) fn outermost(blocks: &[Block], range: Range<usize>, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut found = Vec::new();
    let mut index = range.start;
    while index < range.end {
        let block = &blocks[index];
        index = if is_title(blocks, index) {
            index + 1
        } else if is_background(blocks, index) {
            block.next
        } else if wanted(index) {
            found.push(index);
            block.next
        } else {
            index + 1
        };
    }
    found
}

/// The first paragraph under the title, or of a section such as Context.
pub(super) fn introduction(blocks: &[Block]) -> Option<String> {
    let opens = |index: &usize| is_title(blocks, *index) || is_background(blocks, *index);
    let start = (0..blocks.len())
        .filter(opens)
        .take(2)
        .find(|index| blocks.get(index + 1).is_some_and(|block| block.kind == Kind::Line))?;
    let lines = blocks[start + 1..].iter().zip(blocks[start + 1].line..);
    let paragraph = lines.take_while(|(block, line)| block.kind == Kind::Line && block.line == *line);
    Some(excerpt(&paragraph.map(|(block, _)| block.text).collect::<Vec<_>>().join(" "), GOAL_BYTES))
}

pub(super) fn read<'a>(block: &Block<'a>) -> Entry<'a> {
    Entry::read(block.text, true)
}

/// Whether a row starts with a cell that holds only an id, such as `1.1` or `T002`.
pub(super) fn is_numbered_row(row: &Block) -> bool {
    let first = cells(row.text).next().unwrap_or_default().trim_matches(['*', '`']);
    first.contains(char::is_numeric)
        && !is_date(first)
        && label::id(first).is_some_and(|(_, rest)| rest.is_empty())
}

/// The box in a row, and the cells that say what its task is.
pub(super) fn row_task<'a>(row: &Block<'a>) -> (Option<StatusMark<'a>>, String) {
    let told = cells(row.text).skip(usize::from(is_numbered_row(row)));
    let told = told.map(|cell| StatusMark::checkbox(cell).map_or(cell, |(_, rest)| rest.trim()));
    let text = told.filter(|cell| cell.contains(char::is_alphanumeric)).collect::<Vec<_>>().join(" — ");
    (cells(row.text).find_map(StatusMark::checkbox).map(|(mark, _)| mark), text)
}

pub(super) fn text_of(block: &Block) -> String {
    let entry = read(block);
    let is_count = entry.rank() == Some(Rank::Number) && !block.is_heading();
    match entry.title_text() {
        title if title.is_empty() || is_count => {
            entry::mark(block.text).map_or(block.text, |(_, rest)| rest.trim()).into()
        }
        title => title.trim_end_matches([':', '：']).into(),
    }
}

/// Whether the block is a heading that the whole text stands under.
fn is_title(blocks: &[Block], index: usize) -> bool {
    let block = &blocks[index];
    let is_top = block.kind == Kind::Heading(1) && !read(block).is_named();
    block.is_heading()
        && (is_top || block.next == blocks.len() && !read(block).is_named())
        && !blocks[..index].iter().rev().any(Block::is_heading)
}

fn is_background(blocks: &[Block], index: usize) -> bool {
    let block = &blocks[index];
    if !block.is_heading()
        || read(block).label.is_some() && (read(block).is_named() || block.kind != Kind::Heading(2))
    {
        return false;
    }
    let topic = Topic::of(block.text);
    let holds_steps =
        || blocks[index + 1..block.next].iter().any(|inner| inner.is_heading() && read(inner).is_named());
    let is_list = block.kind == Kind::Heading(2) && lists_files(block.text);
    (topic == Topic::Aside || topic.is_about_the_plan() || BACKGROUND.is(name_of(block.text)) || is_list)
        && !holds_steps()
}

/// Whether a heading only announces the work: Steps, Implementation, Changes.
pub(super) fn names_work(heading: &str) -> bool {
    [&PHASES, &WORK, &CHANGES].iter().any(|words| words.is(name_of(heading)))
}
