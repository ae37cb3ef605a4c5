//! `task.md`: tasks, under the heading of their change.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::index::Index;
use super::syntax::{self, change_id, is_heading};
use super::words::LEGEND;
use crate::base::markdown::{Block, Kind, Outline};
use crate::plan::Status;

/// The id of the phase that holds the tasks which belong to no change.
pub(super) const LOOSE: &str = "TASKS";

/// A change's heading.
pub(super) struct Group<'a> {
    pub id: String,
    pub title: &'a str,
    pub heading: usize,
}

pub(super) struct Item<'a> {
    /// The id of its change.
    pub owner: String,
    pub number: Option<u32>,
    pub text: &'a str,
    pub mark: &'a str,
    pub status: Status,
    pub is_nested: bool,
    pub is_grouped: bool,
    pub block: Block<'a>,
}

pub(super) struct TaskFile<'a> {
    pub outline: Outline<'a>,
    pub groups: Vec<Group<'a>>,
    pub items: Vec<Item<'a>>,
    /// By id, the place of a change's first group.
    locations: BTreeMap<String, usize>,
}

impl<'a> TaskFile<'a> {
    /// A task under no change's heading belongs to the change that names its number in `index`.
    pub fn of(outline: Outline<'a>, index: &Index) -> Self {
        let (mut groups, mut items) = (Vec::<Group>::new(), Vec::<Item>::new());
        let legend = outline.heading(LEGEND).map_or(0..0, |at| at..outline.blocks[at].next);
        let mut parent_end = 0;
        let runs = LazyCell::new(|| {
            let runs = index
                .lines
                .iter()
                .flat_map(|line| line.task_runs().map(|(first, last)| (first..=last, line.id.as_str())));
            runs.collect::<Vec<_>>()
        });
        for (at, block) in outline.blocks.iter().enumerate().filter(|(at, _)| !legend.contains(at)) {
            if let Some((id, title)) = change_id(block.text).filter(|_| is_heading(block)) {
                groups.push(Group { id, title, heading: at });
            }
            let boxed = syntax::read_checkbox(block.text).filter(|_| block.kind == Kind::Item);
            let Some((mark, status, rest)) = boxed else { continue };
            let numbered = syntax::task_number(rest);
            let (number, text) =
                (numbered.map(|(number, _)| number), numbered.map_or(rest, |(_, text)| text));
            let group = groups.last().filter(|group| at < outline.blocks[group.heading].next);
            let parent = items.last().filter(|_| at < parent_end);
            let listing = || {
                number
                    .and_then(|number| runs.iter().find(|(run, _)| run.contains(&number)))
                    .map(|(_, id)| *id)
            };
            let owner = parent.map(|parent| parent.owner.as_str()).or(group.map(|group| group.id.as_str()));
            let (owner, is_nested) = (owner.or_else(listing).unwrap_or(LOOSE).to_owned(), parent.is_some());
            parent_end = parent_end.max(block.next);
            items.push(Item {
                owner,
                number,
                text,
                mark,
                status,
                is_nested,
                is_grouped: group.is_some(),
                block: *block,
            });
        }
        let locations = groups.iter().enumerate().rev().map(|(at, group)| (group.id.clone(), at)).collect();
        Self { outline, groups, items, locations }
    }

    pub fn group(&self, id: &str) -> Option<&Group<'a>> {
        self.locations.get(id).map(|at| &self.groups[*at])
    }

    /// The lines under a group's heading.
    pub fn body(&self, group: &Group) -> &[Block<'a>] {
        self.outline.section(group.heading)
    }

    pub fn items_of<'s>(&'s self, id: &'s str) -> impl DoubleEndedIterator<Item = &'s Item<'a>> {
        self.items.iter().filter(move |item| item.owner == id)
    }
}
