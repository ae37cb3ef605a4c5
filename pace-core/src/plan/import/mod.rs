//! A new plan from one that was written for something else: a host's plan mode, an issue, or another tool.
//!
//! Every box of the source becomes a task. Those that no phase holds make phases of their own.

mod sections;
mod steps;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::body::{Body, listed_under};
use super::claim::StatusMark;
use super::commands::{joined, keep_first};
use super::dialect::has_task_id;
use super::field::{Field, Key};
use super::label::Rank;
use super::topic::puts_off;
use super::{Dialect, Document, NewPhase, Phase, Plan, Status, Task, entry};
use crate::base::markdown::{Block, Kind, Outline};
use crate::base::text::one_line;
use crate::{Error, Result};

/// A list of files for the whole plan is repeated in each phase, up to this many paths in all.
const MOST_REPEATED_PATHS: usize = 10_000;

/// A plan that is ready for [`render`](super::render).
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Draft {
    /// The top heading, or the title to fall back on.
    pub title: String,
    /// The stated goal, or else how the text introduces itself.
    pub goal: Option<String>,
    /// At least one phase.
    pub phases: Vec<NewPhase>,
    /// For each phase, how far it had come.
    pub progress: Vec<Progress>,
    /// The lines that look like boxes and became nothing, being empty or in code, a comment or the archive.
    pub left_out: Vec<usize>,
}

/// How far a phase had come in its source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Progress {
    /// Complete, skipped or else pending: nobody is at work on a plan that has just been imported.
    pub status: Status,
    /// The status of each of its tasks.
    pub tasks: Vec<Status>,
}

/// Makes phases of any Markdown plan. Text with no steps becomes one phase.
pub fn from_markdown(text: &str, fallback_title: &str) -> Result<Draft> {
    crate::base::text::within_limit(text)?;
    from_document(&Document::of_text(text), fallback_title)
}

/// [`from_markdown`], for a plan whose tool may be known from its path.
pub fn from_document(document: &Document, fallback_title: &str) -> Result<Draft> {
    let plan = document.plan();
    if let Some(damage) = plan.damage.first() {
        return Err(Error::invalid(damage.to_string(), "Repair the file, then import it again."));
    }
    let outline = Outline::parse(&document.text);
    let blocks = &outline.blocks[..];
    if blocks.is_empty() && plan.phases.is_empty() && plan.tasks.is_empty() {
        return Err(Error::invalid(
            "there is no plan in the text",
            "Import a Markdown file with headings or a list.",
        ));
    }
    let title = plan.title.clone().filter(|title| !title.is_empty()).unwrap_or_else(|| fallback_title.into());
    let mut drafter = Drafter { blocks, parts: Vec::new(), taken: vec![false; blocks.len()] };
    match document.dialect {
        // A Backlog.md task comes first, and then its criteria.
        Some(Dialect::Backlog) => drafter.one_phase(
            plan.tasks.get(1..).unwrap_or_default(),
            plan.tasks.first().map(|task| task.status),
            &title,
        ),
        Some(dialect) if !plan.phases.is_empty() => {
            plan.phases.iter().for_each(|phase| drafter.known_phase(phase, dialect));
        }
        // Its other sections are prose that every such plan has.
        Some(Dialect::ExecPlan) if !plan.tasks.is_empty() => drafter.one_phase(&plan.tasks, None, &title),
        _ => drafter.guessed_phases(&plan),
    }
    let Drafter { taken, .. } = &drafter;
    let is_free = |at: usize| !taken[at];
    let (files, checks) = (sections::files(blocks, &is_free), sections::checks(&outline, &is_free));
    let criteria = if document.dialect.is_none() { sections::criteria(blocks, &is_free) } else { Vec::new() };
    drafter.rest(&title, &criteria, &plan.loose_ends.iter().filter_map(|reason| reason.line).collect());
    let mut parts = drafter.parts;
    share_out(&mut parts, &files, &checks);
    Ok(Draft {
        left_out: left_out(&outline, &drafter.taken),
        goal: plan.goal.or_else(|| steps::introduction(blocks)),
        progress: parts.iter().map(Part::progress).collect(),
        phases: renumbered(parts),
        title,
    })
}

/// A phase in the making.
#[derive(Default)]
struct Part {
    /// The id that the source gives it.
    id: String,
    phase: NewPhase,
    /// The status that the source gives it, if that is known.
    status: Option<Status>,
    marks: Vec<Status>,
}

impl Part {
    fn titled(title: String) -> Self {
        Self { phase: NewPhase { title, ..NewPhase::default() }, ..Self::default() }
    }

    fn add(&mut self, text: &str, status: Status) {
        if !one_line(text).is_empty() {
            self.phase.tasks.push(text.into());
            self.marks.push(if status == Status::Unknown { Status::Pending } else { status });
        }
    }

    fn progress(&self) -> Progress {
        let is_settled = self.marks.iter().all(|mark| mark.is_settled());
        let status = match self.status {
            Some(Status::Skipped) => Status::Skipped,
            Some(Status::Complete) if is_settled => Status::Complete,
            None if is_settled && self.marks.contains(&Status::Complete) => Status::Complete,
            _ => Status::Pending,
        };
        Progress { status, tasks: self.marks.clone() }
    }
}

struct Drafter<'b, 'a> {
    blocks: &'b [Block<'a>],
    parts: Vec<Part>,
    /// For each block, whether it is in a part.
    taken: Vec<bool>,
}

impl Drafter<'_, '_> {
    fn block_at(&self, line: usize) -> Option<usize> {
        self.blocks.binary_search_by_key(&line, |block| block.line).ok()
    }

    /// Adds the task that the block at `at` is, with the lines that it is wrapped over.
    fn add_block(&mut self, part: &mut Part, at: usize, status: Option<Status>) {
        let block = &self.blocks[at];
        let (mark, text) = match StatusMark::checkbox(block.text) {
            _ if block.kind == Kind::Row => steps::row_task(block),
            Some((claim, rest)) if steps::read(block).rank() != Some(Rank::Step) => {
                (Some(claim), rest.trim().into())
            }
            _ => (entry::mark(block.text).map(|(claim, _)| claim), steps::text_of(block)),
        };
        let mut text: String = text;
        if block.kind == Kind::Item {
            let below = self.blocks[at + 1..block.next].iter().zip(block.line + 1..);
            let wrapped = below.take_while(|(next, line)| {
                next.kind == Kind::Line && next.line == *line && StatusMark::checkbox(next.text).is_none()
            });
            wrapped.for_each(|(next, _)| text.extend([" ", next.text]));
        }
        if let Some(optional) = text.trim_start_matches('\\').strip_prefix("* ") {
            text = format!("{optional} (optional)");
        }
        part.add(&text, status.or(mark.map(|claim| claim.status)).unwrap_or(Status::Pending));
        self.taken[at] = !text.is_empty();
    }

    fn add_task(&mut self, part: &mut Part, task: &Task) {
        match self.block_at(task.line).filter(|&at| self.blocks[at].kind != Kind::Row) {
            Some(at) => self.add_block(part, at, Some(task.status)),
            None => part.add(&task.text, task.status),
        }
    }

    fn one_phase(&mut self, tasks: &[Task], status: Option<Status>, title: &str) {
        let mut part = Part { status, ..Part::titled(title.into()) };
        tasks.iter().for_each(|task| self.add_task(&mut part, task));
        self.parts.push(part);
    }

    /// A phase as its own tool understands it.
    fn known_phase(&mut self, phase: &Phase, dialect: Dialect) {
        let Phase { id, title, files, verify, depends_on, .. } = phase.clone();
        let new = NewPhase { title, tasks: Vec::new(), files, verify, depends_on };
        let mut part = Part { id, phase: new, status: Some(phase.status), marks: Vec::new() };
        let name =
            self.block_at(phase.line).filter(|_| !matches!(dialect, Dialect::Cursor | Dialect::GsdPlan));
        let own_box = name.and_then(|at| Some((at, StatusMark::checkbox(self.blocks[at].text)?.0)));
        // What is both a group and a task stays both.
        match (name, own_box) {
            (None, _) => part.add(&phase.title, phase.status),
            (_, Some(_)) if dialect == Dialect::ExecPlan => {}
            (_, Some((at, claim))) => {
                let is_plain = claim.status == Status::Complete
                    || claim.status == Status::Pending && phase.status != Status::Skipped;
                self.add_block(&mut part, at, Some(if is_plain { claim.status } else { phase.status }));
            }
            _ => {}
        }
        phase.tasks.iter().for_each(|task| self.add_task(&mut part, task));
        if let Some(at) = name.filter(|&at| self.blocks[at].is_heading() && dialect != Dialect::ExecPlan) {
            let is_list = matches!(dialect, Dialect::SpecKit | Dialect::OpenSpec | Dialect::Kiro);
            if phase.tasks.is_empty()
                && (dialect == Dialect::Superpowers || is_list && !phase.status.is_settled())
            {
                let status = (phase.status == Status::Complete).then_some(Status::Complete);
                self.unmarked_tasks(at, is_list)
                    .into_iter()
                    .for_each(|task| self.add_block(&mut part, task, status));
            }
            self.take_prose(at);
        }
        self.parts.push(part);
    }

    /// Marks all but the boxes under the block at `index` as taken.
    fn take_prose(&mut self, index: usize) {
        for at in index..self.blocks[index].next {
            self.taken[at] |= StatusMark::checkbox(self.blocks[at].text).is_none();
        }
    }

    /// The phases of text in no known form.
    fn guessed_phases(&mut self, plan: &Plan) {
        let blocks = self.blocks;
        let read: BTreeMap<_, _> =
            plan.phases.iter().filter_map(|phase| Some((self.block_at(phase.line)?, phase))).collect();
        // Phases that are list items or rows win over the sections that hold them.
        let found = match !read.is_empty() && read.keys().all(|&at| !blocks[at].is_heading()) {
            true => read.keys().copied().collect(),
            false => steps::find(blocks, !sections::criteria(blocks, &|_| true).is_empty()),
        };
        for (number, &at) in found.iter().enumerate() {
            let known = read.get(&at);
            // A line that stands for a heading owns what follows it.
            let limit = found.get(number + 1).copied().unwrap_or(blocks.len());
            let end = match blocks[at].kind {
                Kind::Line => (at + 1..limit).find(|&next| blocks[next].is_heading()).unwrap_or(limit),
                _ => blocks[at].next,
            };
            let Body { items, files, verify, depends_on, .. } = Body::read(blocks, at + 1..end);
            let verify = verify.command();
            let title = match known.filter(|_| blocks[at].kind == Kind::Row) {
                Some(row) => row.title.clone(),
                None => steps::text_of(&blocks[at]),
            };
            let own_mark = entry::mark(blocks[at].text).map(|(claim, _)| claim.status);
            let mut part = Part {
                id: steps::read(&blocks[at]).id().into(),
                phase: NewPhase { title, tasks: Vec::new(), files, verify, depends_on },
                status: known.map(|phase| phase.status).or(own_mark),
                marks: Vec::new(),
            };
            let marked: BTreeMap<_, _> = items
                .iter()
                .filter(|item| !item.is_doubtful || blocks[item.block].kind == Kind::Row)
                .map(|item| (item.block, item))
                .collect();
            let mut tasks = self.unmarked_tasks(at, false);
            if !marked.is_empty() {
                let is_plain_step = |&task: &usize| {
                    let is_step = !matches!(blocks[task].kind, Kind::Item | Kind::Row)
                        && steps::read(&blocks[task]).label.is_some();
                    is_step && marked.range(task..blocks[task].next).next().is_none()
                };
                tasks.retain(is_plain_step);
                tasks.extend(marked.keys());
                tasks.sort_unstable();
            }
            for task in tasks {
                match marked.get(&task) {
                    Some(row) if blocks[task].kind == Kind::Row => part.add(row.text, row.status()),
                    item => self.add_block(&mut part, task, item.map(|item| item.status())),
                }
            }
            self.take_prose(at);
            self.taken[at] = true;
            self.parts.push(part);
        }
    }

    /// What can serve as the tasks under the block at `index` where there are no boxes: subheadings, steps or points.
    /// In a task list, subheadings only group the points, and every row is one.
    fn unmarked_tasks(&self, index: usize, is_list: bool) -> Vec<usize> {
        let (blocks, inside) = (self.blocks, index + 1..self.blocks[index].next);
        let heads_files = |&at: &usize| {
            Field::read(blocks[at].text)
                .is_some_and(|field| field.key == Key::Files && field.value.is_empty())
        };
        let listed = |at: usize| at + 1..=at + listed_under(&blocks[at..inside.end]).len();
        let listed_files: BTreeSet<_> = inside.clone().filter(heads_files).flat_map(listed).collect();
        let is_part = |at: usize| blocks[at].is_heading() && !steps::names_work(blocks[at].text);
        let is_step =
            |at: usize| blocks[at].kind == Kind::Line && steps::read(&blocks[at]).rank() == Some(Rank::Step);
        let is_point = |at: usize| {
            blocks[at].kind == Kind::Item
                && Field::read(blocks[at].text).is_none()
                && !listed_files.contains(&at)
                || blocks[at].kind == Kind::Row && (is_list || steps::is_numbered_row(&blocks[at]))
        };
        let is_entry = |at: usize| {
            is_list
                && (is_point(at)
                    || has_task_id(blocks[at].text)
                    || steps::read(&blocks[at]).rank() == Some(Rank::Step))
        };
        let ways: [&dyn Fn(usize) -> bool; 4] = [&is_entry, &is_part, &is_step, &is_point];
        let mut found = ways.iter().map(|way| steps::outermost(blocks, inside.clone(), way));
        found.find(|tasks| !tasks.is_empty()).unwrap_or_default()
    }

    /// Makes a phase of each section's boxes and `criteria` that no phase holds. With no phases, the text is one.
    /// No heading puts off the lines that the source counts as `owed`.
    fn rest(&mut self, title: &str, criteria: &[usize], owed: &BTreeSet<usize>) {
        let blocks = self.blocks;
        let is_whole = self.parts.is_empty();
        let mut tasks: BTreeSet<_> = (0..blocks.len())
            .filter(|&at| blocks[at].kind != Kind::Row && StatusMark::checkbox(blocks[at].text).is_some())
            .collect();
        tasks.extend(criteria);
        if is_whole && tasks.is_empty() {
            tasks.extend(steps::outermost(blocks, 0..blocks.len(), |at| blocks[at].kind == Kind::Item));
        }
        let (mut heading, mut open) = (None, is_whole.then(|| Part::titled(title.into())));
        for (at, block) in blocks.iter().enumerate() {
            if block.is_heading() {
                self.parts.extend(open.take_if(|_| !is_whole));
                heading = Some(block).filter(|block| block.kind != Kind::Heading(1));
            }
            if tasks.contains(&at) && !self.taken[at] {
                let put_off = heading
                    .filter(|heading| puts_off(heading.text) && !owed.contains(&block.line))
                    .map(|_| Status::Skipped);
                let is_ticked =
                    entry::mark(block.text).is_some_and(|(mark, _)| mark.status == Status::Complete);
                let mut part = open.take().unwrap_or_else(|| Part {
                    status: put_off,
                    ..Part::titled(heading.map_or_else(|| "Other tasks".into(), steps::text_of))
                });
                part.status = part.status.and(put_off);
                self.add_block(&mut part, at, put_off.filter(|_| is_whole && !is_ticked));
                open = Some(part);
            }
        }
        self.parts.extend(open);
    }
}

/// Gives the plan's own `files` to the phases that name none, and its `checks` to the last one that is to be done.
fn share_out(parts: &mut [Part], files: &[String], checks: &[String]) {
    let repeats = files.len() * parts.len() <= MOST_REPEATED_PATHS;
    for part in parts.iter_mut().filter(|part| repeats && part.phase.files.is_empty()) {
        part.phase.files = files.into();
    }
    let named: BTreeSet<_> = parts.iter().flat_map(|part| &part.phase.files).collect();
    let others: Vec<_> = files.iter().filter(|file| !named.contains(file)).cloned().collect();
    let Some(last) = parts.iter_mut().rfind(|part| part.status != Some(Status::Skipped)) else { return };
    last.phase.files.extend(others);
    last.phase.verify = joined(last.phase.verify.take().into_iter().chain(checks.iter().cloned()).collect());
}

/// The phases, which are numbered afresh, with their dependencies to match.
fn renumbered(parts: Vec<Part>) -> Vec<NewPhase> {
    let numbers: BTreeMap<_, _> =
        parts.iter().enumerate().rev().map(|(at, part)| (part.id.clone(), at + 1)).collect();
    let finish = |(Part { mut phase, .. }, own): (Part, usize)| {
        let needed =
            phase.depends_on.iter().filter_map(|id| numbers.get(id)).filter(|&&number| number != own);
        phase.depends_on = needed.map(usize::to_string).collect();
        keep_first(&mut phase.files);
        if one_line(&phase.title).is_empty() {
            phase.title = "Untitled".into();
        }
        phase
    };
    parts.into_iter().zip(1..).map(finish).collect()
}

/// The lines that look like boxes and are in no part. They are found without the parser, as a check on it.
fn left_out(outline: &Outline, taken: &[bool]) -> Vec<usize> {
    let used: BTreeSet<_> =
        outline.blocks.iter().zip(taken).filter(|(_, taken)| **taken).map(|(block, _)| block.line).collect();
    let is_box = |line: &str| {
        let item = line
            .trim_start_matches(|c: char| c.is_ascii_digit() || " \t>".contains(c))
            .strip_prefix(['-', '*', '+', '.', ')']);
        item.is_some_and(|item| {
            item.trim_start().starts_with('[') && StatusMark::checkbox(item.trim_start()).is_some()
        })
    };
    outline
        .source
        .lines()
        .zip(1..)
        .filter(|(line, number)| is_box(line) && !used.contains(number))
        .map(|(_, number)| number)
        .collect()
}
