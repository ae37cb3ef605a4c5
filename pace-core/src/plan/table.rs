//! Tables with a status column, whose rows are phases or tasks.

use super::claim::StatusMark;
use super::entry::Entry;
use super::label::{self, Rank};
use super::topic::name_of;
use super::vocabulary::{COMPLETE, PROGRESS, STATUS, WORK};
use crate::base::markdown::cells;

/// What a table's header says about its columns.
#[derive(Debug, Clone, Copy)]
pub(super) struct Columns {
    pub status: usize,
    /// What the first two columns call a row, if they say.
    pub unit: Option<Rank>,
}

/// One row: what it names, and its status cell.
pub(super) struct Row<'a> {
    pub entry: Entry<'a>,
    pub claim: StatusMark<'a>,
}

impl Columns {
    /// The columns of a table that has statuses.
    pub fn read(header: &str) -> Option<Self> {
        let names = || cells(header).map(name_of);
        let status = names()
            .position(|name| STATUS.is(name))
            .or_else(|| names().position(|name| PROGRESS.is(name) || COMPLETE.is(name)))?;
        let unit = |name| label::unit(name).map(|(rank, _)| rank).or(WORK.is(name).then_some(Rank::Step));
        Some(Self {
            status,
            unit: names()
                .enumerate()
                .filter(|(at, _)| *at != status)
                .take(2)
                .find_map(|(_, name)| unit(name)),
        })
    }

    pub fn row<'a>(&self, text: &'a str) -> Option<Row<'a>> {
        let mut others = cells(text).enumerate().filter(|(at, _)| *at != self.status).map(|(_, cell)| cell);
        let mut first = others.next()?;
        if self.unit.is_some() && is_date(first) {
            first = others.next()?;
        }
        let mut entry = Entry::read(first, true);
        let is_code = label::id(first).is_some_and(|(_, rest)| rest.is_empty());
        if let Some(second) = others.next().filter(|_| entry.title.is_empty() || is_code) {
            let named = Entry::read(second, true);
            if named.is_named() && !entry.is_named() {
                entry = named;
            } else {
                entry = entry.titled(named);
            }
        }
        // A row that is too short has no status, and no cell to write one in.
        let claim = StatusMark::value(cells(text).nth(self.status).unwrap_or(&text[text.len()..]));
        (entry.label.is_some() || !entry.title.is_empty()).then_some(Row { entry, claim })
    }
}

/// Whether `text` starts as the rows of a log do, with `2027-01-02`.
pub(super) fn is_date(text: &str) -> bool {
    text.split_once(['-', '/']).is_some_and(|(year, _)| year.len() == 4 && year.parse::<u16>().is_ok())
}
