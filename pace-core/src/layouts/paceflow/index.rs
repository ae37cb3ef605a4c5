//! `implementation_plan.md`: one index line and one detail for each change.

use std::collections::BTreeMap;

use super::syntax::{self, Splice, change_id, is_heading};
use crate::base::markdown::{self, Block, Kind, Outline};
use crate::plan::Status;

const TASKS_FIELD: &str = "[tasks::";
/// The marks of the older form of the index.
const EMOJI: [(&str, Status); 6] = [
    ("✅", Status::Complete),
    ("❌", Status::Skipped),
    ("🔄", Status::InProgress),
    ("📋", Status::Pending),
    ("⏸", Status::Blocked),
    ("⏳", Status::Pending),
];

/// A change's line in the index.
pub(super) struct Line<'a> {
    pub id: String,
    pub title: &'a str,
    pub status: Status,
    pub block: Block<'a>,
    /// The text that states its status.
    mark: &'a str,
    /// The value of its `[tasks:: …]` field.
    tasks: Option<&'a str>,
}

/// A change's section.
pub(super) struct Detail<'a> {
    pub id: String,
    pub title: &'a str,
    pub heading: usize,
}

pub(super) struct Index<'a> {
    pub outline: Outline<'a>,
    pub lines: Vec<Line<'a>>,
    pub details: Vec<Detail<'a>>,
    /// By id, the places of a change's lines and of its details.
    locations: BTreeMap<String, [Vec<usize>; 2]>,
}

impl<'a> Index<'a> {
    pub fn of(outline: Outline<'a>) -> Self {
        let (mut lines, mut details, mut detail_end) = (Vec::<Line>::new(), Vec::new(), 0);
        for (at, block) in outline.blocks.iter().enumerate() {
            if let Some((id, title)) = change_id(block.text).filter(|_| is_heading(block)) {
                details.push(Detail { id, title, heading: at });
                detail_end = block.next;
            } else if at >= detail_end || block.text.contains("#change") {
                lines.extend(Line::read(block));
            }
        }
        let mut locations = BTreeMap::<_, [Vec<_>; 2]>::new();
        lines
            .iter()
            .zip(0..)
            .for_each(|(line, at)| locations.entry(line.id.clone()).or_default()[0].push(at));
        details
            .iter()
            .zip(0..)
            .for_each(|(one, at)| locations.entry(one.id.clone()).or_default()[1].push(at));
        Self { outline, lines, details, locations }
    }

    /// A merge may leave a change listed twice.
    pub fn lines_of(&self, id: &str) -> impl Iterator<Item = &Line<'a>> + use<'_, 'a> {
        self.locations.get(id).into_iter().flat_map(|[lines, _]| lines).map(|at| &self.lines[*at])
    }

    pub fn line(&self, id: &str) -> Option<&Line<'a>> {
        self.lines_of(id).next()
    }

    pub fn detail(&self, id: &str) -> Option<&Detail<'a>> {
        self.locations.get(id)?[1].first().map(|at| &self.details[*at])
    }

    /// The value of a field in the detail of change `id`.
    pub fn field(&self, id: &str, name: super::words::Phrase) -> Option<&'a str> {
        self.outline
            .section(self.detail(id)?.heading)
            .iter()
            .find_map(|block| syntax::field(block.text, name))
    }
}

fn emoji_in(text: &str) -> Option<(&str, Status)> {
    let found = EMOJI.iter().filter_map(|(emoji, status)| Some((text.find(emoji)?, emoji.len(), *status)));
    found.min_by_key(|(at, ..)| *at).map(|(at, length, status)| (&text[at..at + length], status))
}

impl<'a> Line<'a> {
    fn read(block: &Block<'a>) -> Option<Self> {
        let text = block.text;
        let (id, title, mark, status) = match block.kind {
            Kind::Item => {
                let (mark, status, rest) = syntax::read_checkbox(text).or_else(|| {
                    let (mark, status) = emoji_in(text)?;
                    Some((mark, status, text.strip_prefix(mark).unwrap_or(text)))
                })?;
                let (id, rest) = change_id(rest)?;
                let ends = [" #change", TASKS_FIELD]
                    .into_iter()
                    .chain(EMOJI.map(|(emoji, _)| emoji).into_iter().filter(|emoji| *emoji == mark));
                (
                    id,
                    rest[..ends.filter_map(|end| rest.find(end)).min().unwrap_or(rest.len())].trim(),
                    mark,
                    status,
                )
            }
            Kind::Row => {
                let cells = || markdown::cells(text);
                let (id, _) = cells().find_map(change_id)?;
                let status_of = |cell| {
                    syntax::read_checkbox(cell).map(|read| read.1).or(emoji_in(cell).map(|read| read.1))
                };
                let (mark, status) = cells().find_map(|cell| Some((cell, status_of(cell)?)))?;
                let is_title = |cell: &&str| {
                    *cell != mark && change_id(cell).is_none() && cell.contains(char::is_alphabetic)
                };
                (id, cells().find(is_title).unwrap_or_default(), mark, status)
            }
            _ => return None,
        };
        let tasks = text.split_once(TASKS_FIELD).and_then(|(_, rest)| Some(rest.split_once(']')?.0));
        Some(Self { id, title, status, block: *block, mark, tasks })
    }

    /// The runs of task numbers that it names, as first and last.
    pub fn task_runs(&self) -> impl Iterator<Item = (u32, u32)> {
        self.tasks.unwrap_or_default().split([',', '，']).filter_map(|run| {
            let mut numbers = syntax::task_numbers(run);
            let first = numbers.next()?;
            Some((first, numbers.last().unwrap_or(first)))
        })
    }

    pub fn restated(&self, outline: &Outline, status: Status) -> Splice {
        let emoji = EMOJI.iter().find(|(_, own)| *own == status).filter(|_| !self.mark.starts_with('['));
        (outline.range_of(self.mark), emoji.map_or(status.checkbox(), |(emoji, _)| emoji).into())
    }

    /// The change that has it name the task `number` too.
    pub fn with_task(&self, outline: &Outline, number: u32) -> Option<Splice> {
        let mut runs: Vec<_> = self.task_runs().collect();
        match runs.last_mut() {
            Some((_, last)) if last.saturating_add(1) == number => *last = number,
            _ => runs.push((number, number)),
        }
        let end = outline.range_of(self.block.text).end;
        match self.tasks {
            Some(old) => Some((outline.range_of(old), format!(" {}", written_runs(&runs)))),
            None => (self.block.kind == Kind::Item).then(|| (end..end, tasks_field(&runs))),
        }
    }
}

fn written_runs(runs: &[(u32, u32)]) -> String {
    let run = |&(first, last): &(u32, u32)| format!("{}~{}", syntax::task_id(first), syntax::task_id(last));
    runs.iter().map(run).collect::<Vec<_>>().join(", ")
}

/// The end of an index line that names these tasks.
pub(super) fn tasks_field(runs: &[(u32, u32)]) -> String {
    if runs.is_empty() { String::new() } else { format!(" {TASKS_FIELD} {}]", written_runs(runs)) }
}
