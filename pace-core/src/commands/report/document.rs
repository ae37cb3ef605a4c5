//! The parts that a report is made of, whatever its format. Text stays plain here, and each format escapes it.

use jiff::Timestamp;

use crate::base::text::excerpt;

/// The most bytes of one run of text.
const MOST_BYTES: usize = 600;

/// A run of text.
pub(super) enum Span {
    Text(String),
    Code(String),
    Label(Tone, String),
    /// A detail, which a page sets apart.
    Aside(String),
}

/// What a label means to a reviewer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tone {
    Good,
    Doubtful,
    Bad,
    Plain,
}

pub(super) type Line = Vec<Span>;

pub(super) enum Block {
    /// Opens a section, which the tone may mark as one to read.
    Section(Tone, String),
    /// Opens a part of a section.
    Heading(String),
    Paragraph(Line),
    List(Vec<Line>),
    Table(&'static [&'static str], Vec<Vec<Line>>),
    /// Lines that begin with `+`, `-` or `@@`.
    Diff(Vec<String>),
}

pub(super) fn text(text: impl AsRef<str>) -> Span {
    // Messages guard this sign for a model, and each format does so in its own way.
    Span::Text(excerpt(&text.as_ref().replace("&lt;", "<"), MOST_BYTES))
}

pub(super) fn code(code: impl AsRef<str>) -> Span {
    Span::Code(excerpt(code.as_ref(), MOST_BYTES))
}

pub(super) fn label(tone: Tone, text: impl Into<String>) -> Span {
    Span::Label(tone, text.into())
}

/// A report is read in other time zones than the one that it was written in.
pub(super) fn time(at: Timestamp) -> String {
    at.strftime("%F %R UTC").to_string()
}

/// The blocks so far. A list or table that is too long is cut, and says so.
pub(super) struct Document {
    pub blocks: Vec<Block>,
    /// The most items in one list or table.
    pub most: usize,
}

impl Document {
    /// Adds `title` and what `fill` adds, if that is anything.
    pub fn under(&mut self, title: Block, fill: impl FnOnce(&mut Self)) {
        self.blocks.push(title);
        let length = self.blocks.len();
        fill(self);
        self.blocks.truncate(if self.blocks.len() == length { length - 1 } else { usize::MAX });
    }

    pub fn paragraph(&mut self, line: Line) {
        self.blocks.push(Block::Paragraph(line));
    }

    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, line: impl Fn(T) -> Line) {
        self.cut(items, |items| Block::List(items.into_iter().map(line).collect()));
    }

    pub fn table<T>(
        &mut self,
        head: &'static [&'static str],
        rows: impl IntoIterator<Item = T>,
        cells: impl Fn(T) -> Vec<Line>,
    ) {
        self.cut(rows, |rows| Block::Table(head, rows.into_iter().map(cells).collect()));
    }

    pub fn diff(&mut self, lines: impl IntoIterator<Item = String>) {
        self.cut(lines, |lines| Block::Diff(lines.iter().map(|line| excerpt(line, 200)).collect()));
    }

    /// Has `add` add each of `parts`, of which there are fewer than of items since each has lists of its own.
    pub fn each<T>(&mut self, parts: impl IntoIterator<Item = T>, add: impl Fn(&mut Self, T)) {
        let mut parts = parts.into_iter();
        parts.by_ref().take(self.most / 2).for_each(|part| add(self, part));
        self.left_out(parts.count());
    }

    fn cut<T>(&mut self, items: impl IntoIterator<Item = T>, block: impl FnOnce(Vec<T>) -> Block) {
        let mut items = items.into_iter();
        let first: Vec<_> = items.by_ref().take(self.most).collect();
        self.blocks.extend((!first.is_empty()).then(|| block(first)));
        self.left_out(items.count());
    }

    fn left_out(&mut self, count: usize) {
        if count > 0 {
            self.paragraph(vec![
                text(format!("{count} more are left out here;")),
                code("pace report --json"),
                text("has them all."),
            ]);
        }
    }
}
