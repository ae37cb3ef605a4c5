//! Phases from a plan that was written for something else: a host's plan mode, Superpowers, or pm's bridge.

use std::ops::Range;

use serde::Serialize;

use super::body::{Body, listed_under};
use super::entry::{self, Entry};
use super::field::{Field, Key};
use super::label::Rank;
use super::topic::{Topic, name_of};
use super::vocabulary::{BACKGROUND, CHANGES, PHASES, WORK};
use super::{NewPhase, Plan};
use crate::base::markdown::{Block, Kind, Outline};
use crate::base::text::excerpt;
use crate::{Error, Result};

/// A goal that is taken from a Context section is cut to this many bytes.
const GOAL_BYTES: usize = 400;

/// A plan that is ready for [`render`](super::render).
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Draft {
    /// The top heading, or the title to fall back on.
    pub title: String,
    /// The stated goal, or else how the text introduces itself.
    pub goal: Option<String>,
    /// At least one phase.
    pub phases: Vec<NewPhase>,
}

/// Makes phases of any Markdown plan. Statuses are not carried over, and text with no steps becomes one phase.
pub fn from_markdown(text: &str, fallback_title: &str) -> Result<Draft> {
    crate::base::text::within_limit(text)?;
    let plan = Plan::parse(text);
    if let Some(damage) = plan.damage.first() {
        return Err(Error::invalid(damage.to_string(), "Repair the file, then import it again."));
    }
    let outline = Outline::parse(text);
    let blocks = &outline.blocks[..];
    if blocks.is_empty() {
        return Err(Error::invalid(
            "there is no plan in the text",
            "Import a Markdown file with headings or a list.",
        ));
    }
    let title = plan.title.filter(|title| !title.is_empty()).unwrap_or_else(|| fallback_title.into());
    let mut steps = steps(blocks);
    // Phases that are list items or rows win over the sections that hold them.
    let is_listed = |line: usize| !is_heading(&blocks[blocks.partition_point(|block| block.line < line)]);
    if plan.phases.iter().all(|phase| is_listed(phase.line)) && !plan.phases.is_empty() {
        steps =
            plan.phases.iter().map(|phase| blocks.partition_point(|block| block.line < phase.line)).collect();
    }
    let ids: Vec<_> = steps.iter().map(|&index| read(&blocks[index]).id().to_owned()).collect();
    let mut phases: Vec<_> = steps.iter().map(|&index| phase(blocks, index)).collect();
    for (phase, known) in phases.iter_mut().zip(&steps) {
        if blocks[*known].kind == Kind::Row {
            let row = plan.phases.get(plan.phases.partition_point(|row| row.line < blocks[*known].line));
            phase.title = row.map_or_else(String::new, |row| row.title.clone());
        }
        // The phases are numbered afresh.
        let renumbered = |id: &String| Some((ids.iter().position(|old| old == id)? + 1).to_string());
        phase.depends_on = phase.depends_on.iter().filter_map(renumbered).collect();
    }
    if phases.is_empty() {
        let items = outermost(blocks, 0..blocks.len(), |index| blocks[index].kind == Kind::Item);
        let tasks = items.into_iter().map(|index| text_of(&blocks[index])).collect();
        phases.push(NewPhase { title: title.clone(), tasks, ..NewPhase::default() });
    }
    Ok(Draft { title, goal: plan.goal.or_else(|| introduction(blocks)), phases })
}

/// The blocks that name phases, by the first of these ways that finds any.
fn steps(blocks: &[Block]) -> Vec<usize> {
    let all = || 0..blocks.len();
    let headings = |range| outermost(blocks, range, |index| is_heading(&blocks[index]));
    let numbered = |range| outermost(blocks, range, |index| blocks[index].is_numbered);
    let ranked = |rank| {
        outermost(blocks, all(), |index| {
            is_heading(&blocks[index]) && read(&blocks[index]).rank() == Some(rank)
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
            outermost(blocks, all(), |index| is_heading(&blocks[index]) && names_work(blocks[index].text));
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
    ways.iter().map(|way| way()).find(|steps| !steps.is_empty()).unwrap_or_default()
}

/// The blocks in `range` that are `wanted` and in no other that is, leaving out the title and background sections.
fn outermost(blocks: &[Block], range: Range<usize>, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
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

fn phase(blocks: &[Block], index: usize) -> NewPhase {
    let inside = index + 1..blocks[index].next;
    let body = Body::read(blocks, inside.clone());
    let mut listed_files = Vec::new();
    for at in inside.clone().filter(|&at| {
        Field::read(blocks[at].text).is_some_and(|field| field.key == Key::Files && field.value.is_empty())
    }) {
        listed_files.extend(at + 1..=at + listed_under(&blocks[at..inside.end]).len());
    }
    let is_step = |at: usize| {
        let block = &blocks[at];
        entry::mark(block.text).is_some()
            || block.kind == Kind::Line && read(block).rank() == Some(Rank::Step)
    };
    let is_point = |at: usize| {
        blocks[at].kind == Kind::Item
            && Field::read(blocks[at].text).is_none()
            && listed_files.binary_search(&at).is_err()
    };
    let is_part = |at: usize| is_heading(&blocks[at]) && !names_work(blocks[at].text);
    let ways: [&dyn Fn(usize) -> bool; 3] = [&is_part, &is_step, &is_point];
    let tasks = ways.iter().map(|way| outermost(blocks, inside.clone(), way)).find(|tasks| !tasks.is_empty());
    let mut files = body.files;
    let mut seen = std::collections::BTreeSet::new();
    files.retain(|path| seen.insert(path.clone()));
    NewPhase {
        title: text_of(&blocks[index]),
        tasks: tasks.unwrap_or_default().into_iter().map(|at| text_of(&blocks[at])).collect(),
        files,
        verify: body.verify,
        depends_on: body.depends_on,
    }
}

/// The first paragraph under the title, or of a section such as Context.
fn introduction(blocks: &[Block]) -> Option<String> {
    let opens = |index: &usize| is_title(blocks, *index) || is_background(blocks, *index);
    let start = (0..blocks.len())
        .filter(opens)
        .take(2)
        .find(|index| blocks.get(index + 1).is_some_and(|block| block.kind == Kind::Line))?;
    let lines = blocks[start + 1..].iter().zip(blocks[start + 1].line..);
    let paragraph = lines.take_while(|(block, line)| block.kind == Kind::Line && block.line == *line);
    Some(excerpt(&paragraph.map(|(block, _)| block.text).collect::<Vec<_>>().join(" "), GOAL_BYTES))
}

fn read<'a>(block: &Block<'a>) -> Entry<'a> {
    Entry::read(block.text, true)
}

fn text_of(block: &Block) -> String {
    let entry = read(block);
    let is_count = entry.rank() == Some(Rank::Number) && !is_heading(block);
    match entry.title_text() {
        title if title.is_empty() || is_count => {
            entry::mark(block.text).map_or(block.text, |(_, rest)| rest.trim()).into()
        }
        title => title.trim_end_matches([':', '：']).into(),
    }
}

fn is_heading(block: &Block) -> bool {
    matches!(block.kind, Kind::Heading(_))
}

/// Whether the block is a heading that the whole text stands under.
fn is_title(blocks: &[Block], index: usize) -> bool {
    let block = &blocks[index];
    let is_top = block.kind == Kind::Heading(1) && !read(block).is_named();
    is_heading(block)
        && (is_top || block.next == blocks.len() && !read(block).is_named())
        && !blocks[..index].iter().rev().any(is_heading)
}

fn is_background(blocks: &[Block], index: usize) -> bool {
    let block = &blocks[index];
    if !is_heading(block)
        || read(block).label.is_some() && (read(block).is_named() || block.kind != Kind::Heading(2))
    {
        return false;
    }
    let topic = Topic::of(block.text);
    let holds_steps =
        || blocks[index + 1..block.next].iter().any(|inner| is_heading(inner) && read(inner).is_named());
    (topic == Topic::Aside || topic.is_about_the_plan() || BACKGROUND.is(name_of(block.text)))
        && !holds_steps()
}

/// Whether a heading only announces the work: Steps, Implementation, Changes.
fn names_work(heading: &str) -> bool {
    [&PHASES, &WORK, &CHANGES].iter().any(|words| words.is(name_of(heading)))
}
