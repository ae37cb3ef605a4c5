//! What stands under a phase: its status lines, tasks and fields.

use std::ops::Range;

use super::Status;
use super::claim::{Form, StatusMark, deciding};
use super::entry::{self, Entry};
use super::field::{self, Field, Key};
use super::table::{Columns, is_date};
use super::topic::Topic;
use super::verify::Stated;
use super::vocabulary::FINISHED_ON;
use crate::base::markdown::{Block, Kind};

/// A task, as it is written.
#[derive(Debug, Clone)]
pub(super) struct Item<'a> {
    /// Its index among the outline's blocks.
    pub block: usize,
    pub text: &'a str,
    /// Its box or other mark, and a status line of its own.
    pub claims: [Option<StatusMark<'a>>; 2],
    pub is_nested: bool,
    /// Whether it may be no task at all, as a ✅ bullet may be a goal. These alone never complete a phase.
    pub is_doubtful: bool,
}

impl<'a> Item<'a> {
    /// The task that a list item, or a line that starts with a box, is.
    fn read(block: &Block<'a>, index: usize) -> Option<Self> {
        let (claim, text) = match block.kind {
            // Bold or code at the start of an item is a key, unless it is a box.
            Kind::Item if !block.text.starts_with(['*', '`']) => entry::mark(block.text)?,
            _ => StatusMark::checkbox(block.text)?,
        };
        let is_doubtful = claim.form != Form::Box && !block.text.starts_with(['[', '【']);
        // These bullets list what not to do.
        if is_doubtful
            && (block.text.starts_with(['❌', '✗', '✘', '🚫', '🛑']) || field::status_value(text).is_some())
        {
            return None;
        }
        Some(Self {
            block: index,
            text: text.trim_start(),
            claims: [Some(claim), None],
            is_nested: false,
            is_doubtful,
        })
    }

    pub fn status(&self) -> Status {
        match deciding(self.claims.iter().flatten()).map_or(Status::Unknown, |claim| claim.status) {
            Status::Pending if is_struck(self.text) => Status::Skipped,
            status => status,
        }
    }
}

/// Whether a task's text is struck through, with at most a remark after it.
pub(super) fn is_struck(text: &str) -> bool {
    let rest =
        text.strip_prefix("~~").and_then(|text| text.split_once("~~")).map(|(_, rest)| rest.trim_start());
    rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || "→`".contains(c)))
}

#[derive(Debug, Clone, Default)]
pub(super) struct Body<'a> {
    /// The phase's own status lines.
    pub claims: Vec<StatusMark<'a>>,
    pub items: Vec<Item<'a>>,
    pub files: Vec<String>,
    pub verify: Stated,
    pub depends_on: Vec<String>,
    /// Whether some numbered part has no mark at all, so that the others cannot speak for the phase.
    pub has_gaps: bool,
    /// Whether it gives the day on which it was completed.
    pub is_dated: bool,
}

impl<'a> Body<'a> {
    pub fn read(blocks: &[Block<'a>], range: Range<usize>) -> Self {
        let mut body = Self::default();
        let mut columns = None;
        // The numbered subheading, and the outermost task, that the block at hand is under.
        let mut part: Option<Item> = None;
        let mut parent: Option<usize> = None;
        for index in range.clone() {
            let block = &blocks[index];
            if let Some(ended) = part.take_if(|part| blocks[part.block].next <= index) {
                body.close(ended);
            }
            parent = parent.filter(|&parent| index < blocks[body.items[parent].block].next);
            match block.kind {
                Kind::Header => columns = Columns::read(block.text),
                Kind::Row => body.items.extend(columns.and_then(|columns| row_item(columns, block, index))),
                Kind::Heading(_) => {
                    columns = None;
                    if Topic::of(block.text) == Topic::Status {
                        let below =
                            blocks[..range.end].get(index + 1).filter(|below| below.kind == Kind::Line);
                        let value = field::status_value(block.text).filter(|value| !value.is_empty());
                        let below = below.map(|below| below.text).filter(|text| Field::read(text).is_none());
                        body.claims.extend(value.or(below).map(StatusMark::value));
                    } else if let Some(outer) = subheading(block, index).and_then(|next| part.replace(next)) {
                        body.close_outer(outer);
                    }
                }
                Kind::Item | Kind::Line => {
                    if let Some(item) = Item::read(block, index) {
                        body.items.push(Item { is_nested: parent.is_some(), ..item });
                        parent.get_or_insert(body.items.len() - 1);
                    } else if let Some(field) = Field::read(block.text) {
                        let owner = parent.and(body.items.len().checked_sub(1));
                        match (field.key, owner.map(|owner| &mut body.items[owner]).or(part.as_mut())) {
                            (Key::Status, Some(item)) => {
                                let claim = StatusMark::value(field.value);
                                item.claims[1] = deciding(item.claims[1].iter().chain([&claim])).copied();
                            }
                            // A task's own check or dependency is not the phase's.
                            (Key::Verify | Key::DependsOn, Some(_)) => {}
                            _ => body.field(field, &blocks[index..range.end]),
                        }
                    } else if part.is_none() && parent.is_none() && dates_completion(block.text) {
                        body.is_dated = true;
                    } else if part.is_none() && (index == range.start || index + 1 == range.end) {
                        body.claims.extend(bare_status(&blocks[index..range.end]));
                    }
                }
            }
        }
        if let Some(part) = part {
            body.close(part);
        }
        body.items.sort_by_key(|item| item.block);
        body
    }

    /// Whether anything in it says how far the work has come.
    pub fn has_marks(&self) -> bool {
        !self.claims.is_empty()
            || self.is_dated
            || self.items.iter().any(|item| !item.is_doubtful || !item.status().is_settled())
    }

    /// Takes a field, which is the first of `blocks`.
    fn field(&mut self, field: Field<'a>, blocks: &[Block<'a>]) {
        match field.key {
            Key::Status => self.claims.push(StatusMark::value(field.value)),
            Key::Files if field.value.is_empty() => {
                self.files.extend(listed_under(blocks).iter().flat_map(|item| field::paths(item.text)));
            }
            Key::Files => self.files.append(&mut field::paths(field.value)),
            Key::Verify => self.verify.read_field(field.value, blocks),
            Key::DependsOn => self.depends_on.append(&mut field::phase_ids(field.value)),
            _ => {}
        }
    }

    /// Ends a numbered subheading, which is a task if it has a status.
    fn close(&mut self, part: Item<'a>) {
        self.has_gaps |= part.claims.iter().all(Option::is_none)
            && self.items.last().is_none_or(|last| last.block < part.block);
        self.close_outer(part);
    }

    fn close_outer(&mut self, part: Item<'a>) {
        if part.claims.iter().any(Option::is_some) {
            self.items.push(part);
        }
    }
}

/// The plain list items that belong to the first of `blocks`, a key with no value on its line.
pub(super) fn listed_under<'b, 'a>(blocks: &'b [Block<'a>]) -> &'b [Block<'a>] {
    let key = &blocks[0];
    let belongs = |item: &&Block| {
        item.kind == Kind::Item
            && (key.kind != Kind::Item || item.indent > key.indent)
            && entry::mark(item.text).is_none()
            && Field::read(item.text).is_none()
    };
    &blocks[1..=blocks[1..].iter().take_while(belongs).count()]
}

/// Whether a line is as `**Completed:** 2027-01-02` is.
fn dates_completion(text: &str) -> bool {
    let rest = FINISHED_ON.strip(text.trim_start_matches('*'));
    let value = rest.and_then(|rest| rest.trim_start_matches('*').strip_prefix([':', '：']));
    value.is_some_and(|value| is_date(value.trim_start_matches(['*', ' '])))
}

/// The status that the first of `blocks` is with no key, as `**Complete**` is, unless it heads a list.
fn bare_status<'a>(blocks: &[Block<'a>]) -> Option<StatusMark<'a>> {
    let claim = (blocks[0].kind == Kind::Line).then(|| StatusMark::apart(blocks[0].text))??;
    let heads_list = claim.tail.is_empty() && blocks.get(1).is_some_and(|next| next.kind == Kind::Item);
    let is_whole = matches!(claim.tail, "" | "." | "。") && claim.form == Form::Word && !claim.is_pointer();
    (is_whole && !heads_list).then_some(StatusMark { tail: &claim.tail[..0], ..claim })
}

fn subheading<'a>(block: &Block<'a>, index: usize) -> Option<Item<'a>> {
    let entry = Entry::read(block.text, true);
    let claim = deciding(&entry.claims).copied();
    (entry.label.is_some() || claim.is_some_and(|claim| !entry.title.is_empty() && claim.form >= Form::Box))
        .then_some(Item {
            block: index,
            text: entry.title,
            claims: [claim, None],
            is_nested: false,
            is_doubtful: false,
        })
}

fn row_item<'a>(columns: Columns, block: &Block<'a>, index: usize) -> Option<Item<'a>> {
    let row = columns.row(block.text)?;
    let is_doubtful = columns.unit.is_none();
    let is_failure = row.claim.span.starts_with(['❌', '✗', '✘']) && row.claim.word.is_empty();
    (!is_doubtful || row.claim.status != Status::Unknown && !is_failure).then_some(Item {
        block: index,
        text: row.entry.title,
        claims: [Some(row.claim), None],
        is_nested: false,
        is_doubtful,
    })
}
