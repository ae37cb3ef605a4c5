//! What lies between the phases.

use std::ops::Range;

use super::body::{Body, Item};
use super::claim::{StatusMark, is_separator};
use super::topic::Topic;
use crate::base::markdown::{Block, Kind};

/// A run of blocks outside every phase.
#[derive(Debug, Clone)]
pub(super) struct Gap {
    pub blocks: Range<usize>,
    pub topic: Topic,
}

impl Gap {
    /// Its boxes and other marked items, without those of a legend.
    pub fn items<'a>(&self, blocks: &[Block<'a>]) -> Vec<Item<'a>> {
        let start =
            self.blocks.start + usize::from(matches!(blocks[self.blocks.start].kind, Kind::Heading(_)));
        let mut items = Body::read(blocks, start..self.blocks.end).items;
        let explains = |item: &Item| {
            let meaning = StatusMark::apart(item.text.trim_start_matches(|c| is_separator(c) || c == '='));
            meaning.is_some_and(|meaning| meaning.status == item.status())
        };
        if items.len() > 1 && items.iter().all(explains) {
            items.clear();
        }
        items
    }

    /// Whether one of its items is work. A doubtful one is only in a section of work.
    pub fn is_task(&self, item: &Item) -> bool {
        !item.is_doubtful || matches!(self.topic, Topic::Work | Topic::Remaining)
    }
}
