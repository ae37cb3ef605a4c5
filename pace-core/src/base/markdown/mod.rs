//! The structure of a Markdown file as a flat list of its visible lines, and small edits that keep every other byte.

mod front_matter;
mod scan;

use std::ops::Range;

pub(crate) use front_matter::{FrontMatter, Malformed, flat};
pub(crate) use scan::MERGE;

use crate::base::text::{newline_of, one_line};

/// What a visible line is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A heading of this level.
    Heading(u8),
    /// The first line of a list item.
    Item,
    /// A line of a paragraph.
    Line,
    /// The first row of a table.
    Header,
    /// Any other row of a table.
    Row,
}

/// One visible line.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Block<'a> {
    /// What it is.
    pub kind: Kind,
    /// Its source, without the heading or list marker and without a comment at its end.
    pub text: &'a str,
    /// Whether it is an item of a numbered list.
    pub is_numbered: bool,
    /// Its number, from 1.
    pub line: usize,
    /// The offset at which the line starts.
    pub start: usize,
    /// How many columns it is indented by.
    pub indent: usize,
    /// The index of the first block that is not part of this heading's section or nested in this item.
    pub next: usize,
}

impl Block<'_> {
    /// Whether it is a heading of any level.
    pub fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }
}

/// A file without its front matter, code, comments and archive.
#[derive(Debug)]
pub(crate) struct Outline<'a> {
    /// The whole file.
    pub source: &'a str,
    /// The visible lines, in order.
    pub blocks: Vec<Block<'a>>,
    /// The offset of the `<!-- ARCHIVE -->` line, or else the file's length.
    pub end: usize,
    /// Whether the file holds the comment `<!-- pwf: closed -->`.
    pub closed: bool,
    /// The lines that make the structure untrustworthy, each with the cause.
    pub damage: Vec<(usize, &'static str)>,
}

impl<'a> Outline<'a> {
    /// Reads `source`. Any text is an outline.
    pub fn parse(source: &'a str) -> Self {
        scan::scan(source)
    }

    /// The index of the first heading whose text is one of `names`, in any ASCII letter case.
    pub fn heading(&self, names: &[&str]) -> Option<usize> {
        self.blocks.iter().position(|block| {
            matches!(block.kind, Kind::Heading(_))
                && names.iter().any(|name| name.eq_ignore_ascii_case(block.text))
        })
    }

    /// The blocks under the heading at `index`, with its subsections.
    pub(crate) fn section(&self, index: usize) -> &[Block<'a>] {
        &self.blocks[index + 1..self.blocks[index].next]
    }

    /// The blocks under the heading at `index`, up to its first subheading.
    pub fn lead(&self, index: usize) -> &[Block<'a>] {
        let below = &self.blocks[index + 1..];
        &below[..below.iter().take_while(|block| !matches!(block.kind, Kind::Heading(_))).count()]
    }

    /// Where the text before the block at `index` ends, leaving out blank lines and a closing `---`.
    pub(crate) fn end_before(&self, index: usize) -> usize {
        let text = self.source[..self.blocks.get(index).map_or(self.end, |block| block.start)].trim_end();
        let is_rule = |rest: &&str| rest.trim_end_matches('\r').ends_with('\n');
        let text = text.strip_suffix("\n---").filter(is_rule).map_or(text, str::trim_end);
        if text.is_empty() { 0 } else { self.line_end(text.len()).min(self.end) }
    }

    /// Where `block` ends, with all that is indented under it.
    pub(crate) fn end_of(&self, block: &Block) -> usize {
        let mut end = self.line_end(block.start);
        let mut at = end;
        for line in self.source[end..self.end.max(end)].split_inclusive('\n') {
            if !line.trim().is_empty() {
                if indent_of(line) <= block.indent {
                    break;
                }
                end = self.line_end(at);
            }
            at += line.len();
        }
        end
    }

    /// Where the line of `block` ends, or the line under it if that is a heading's underline or a header's rule.
    pub(crate) fn head_end(&self, block: &Block) -> usize {
        let end = self.line_end(block.start);
        let is_underlined = matches!(block.kind, Kind::Heading(_))
            && !before(&self.source[block.start..], block.text).contains('#');
        let next = end + if self.source[end..].starts_with("\r\n") { 2 } else { 1 };
        if is_underlined || block.kind == Kind::Header {
            self.line_end(next.min(self.source.len()))
        } else {
            end
        }
    }

    /// The offset of the line ending at or after `offset`.
    pub(crate) fn line_end(&self, offset: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.source.as_bytes()[offset..])
            .map_or(self.source.len(), |n| offset + n)
    }

    /// Where `part`, a slice of the source, lies in it.
    pub(crate) fn range_of(&self, part: &str) -> Range<usize> {
        let start = offset_in(self.source, part);
        start..start + part.len()
    }

    /// The block that holds `part`, a slice of some block's text.
    pub(crate) fn block_of(&self, part: &str) -> &Block<'a> {
        let offset = offset_in(self.source, part);
        &self.blocks[self.blocks.partition_point(|block| block.start <= offset).saturating_sub(1)]
    }

    /// The source with `lines`, separated by `\n`, on new lines after `offset`, which is the end of a line.
    pub fn insert(&self, offset: usize, lines: &str) -> String {
        splice(self.source, vec![self.insertion(offset, lines)])
    }

    /// The change that [`Self::insert`] makes, for [`splice`].
    pub(crate) fn insertion(&self, offset: usize, lines: &str) -> (Range<usize>, String) {
        let text = if offset == 0 { format!("{}\n", lines.trim_start()) } else { format!("\n{lines}") };
        (offset..offset, text.replace('\n', newline_of(self.source)))
    }
}

/// `source` with `item` as the last list item under the first heading in `names`, which is added if it is missing.
pub fn append_item(source: &str, names: &[&str], item: &str) -> String {
    let item = list_item(item, "");
    append(source, names, &[Kind::Item], &item, &item)
}

/// The run of backticks or tildes that opens `line`, if it is long enough to be a fence.
fn fence_of(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| ['`', '~'].contains(mark))?;
    let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !rest.contains('`')).then_some(fence)
}

/// Whether `text` has a fenced code block.
pub(crate) fn has_code_block(text: &str) -> bool {
    text.lines().any(|line| fence_of(line).is_some())
}

/// `text` as a list item at `margin`. Its prose goes on one line, and each fenced code block keeps its lines.
pub(crate) fn list_item(text: &str, margin: &str) -> String {
    let mut rest = text.lines();
    let mut item = format!("{margin}-");
    loop {
        let mut opening = None;
        let prose = rest.by_ref().take_while(|line| {
            opening = fence_of(line).map(|fence| (fence, *line));
            opening.is_none()
        });
        let prose = escape(&prose.collect::<Vec<_>>().join(" "));
        match (item.contains('\n'), prose.is_empty()) {
            (false, true) if opening.is_some() => item += " Code:",
            (false, _) => item += &format!(" {prose}"),
            (true, true) => {}
            // The arrow keeps words such as `# Title` from starting a block of their own.
            (true, false) => item += &format!("\n{margin}  → {}", prose.trim_start_matches("→ ")),
        }
        let Some((fence, first)) = opening else { return item };
        let closes =
            |line: &&str| fence_of(line).is_some_and(|end| end.starts_with(fence) && end == line.trim());
        let code: Vec<_> = rest.by_ref().take_while(|line| !closes(line)).collect();
        for line in [first.trim()].into_iter().chain(code).chain([fence]) {
            let line = line.replace(|c: char| c.is_control() && c != '\t', "");
            item += format!("\n{margin}  {line}").trim_end_matches(' ');
        }
    }
}

/// `source` with a last row in the table under the first heading in `names`. A missing heading or table is added.
pub fn append_row(source: &str, names: &[&str], header: &[&str], cells: &[&str]) -> String {
    let row = table_row(cells.iter().map(|cell| escape(cell)));
    let rule = table_row(header.iter().map(|_| "---"));
    let table = format!("{}\n{rule}\n{row}", table_row(header));
    append(source, names, &[Kind::Header, Kind::Row], &row, &table)
}

/// Puts `line` after the section's last block of one of `kinds`, or `first` at its end if it has none.
fn append(source: &str, names: &[&str], kinds: &[Kind], line: &str, first: &str) -> String {
    let outline = Outline::parse(source);
    let Some(heading) = outline.heading(names) else {
        let name = names.first().copied().unwrap_or_default();
        return outline.insert(outline.end_before(outline.blocks.len()), &format!("\n## {name}\n\n{first}"));
    };
    let lead = outline.lead(heading);
    let last = lead.iter().rev().filter(|block| kinds.contains(&block.kind)).min_by_key(|block| block.indent);
    match last {
        Some(header) if header.kind == Kind::Header => outline.insert(outline.head_end(header), line),
        Some(block) => outline.insert(outline.end_of(block), line),
        None => outline.insert(outline.end_before(heading + 1 + lead.len()), &format!("\n{first}")),
    }
}

/// The trimmed cells of a table row.
pub(crate) fn cells(row: &str) -> impl Iterator<Item = &str> {
    let row = row.strip_prefix('|').unwrap_or(row);
    let mut previous = ' ';
    let is_border = move |c| std::mem::replace(&mut previous, c) != '\\' && c == '|';
    // An empty cell is placed after its first space, where a value would be written.
    row.split_terminator(is_border).map(|cell| match cell.trim() {
        "" => &cell[cell.ceil_char_boundary(1)..][..0],
        text => text,
    })
}

/// A table row of `cells`.
pub(crate) fn table_row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    cells.into_iter().fold("|".into(), |row, cell| format!("{row} {} |", cell.as_ref().replace('|', "\\|")))
}

/// `text` on one line, and unable to open a comment.
pub(crate) fn escape(text: &str) -> String {
    one_line(text).replace("<\\", "<\\\\").replace("<!--", "<\\!--")
}

/// Undoes [`escape`].
pub(crate) fn unescape(text: &str) -> String {
    if text.contains('\\') { text.replace("<\\", "<") } else { text.to_owned() }
}

/// `source` with each range replaced. A change that overlaps an earlier one is left out.
pub(crate) fn splice(source: &str, mut changes: Vec<(Range<usize>, String)>) -> String {
    changes.sort_by_key(|(range, _)| range.start);
    let mut result = String::with_capacity(source.len() + 64);
    let mut copied = 0;
    for (range, text) in changes {
        if range.start >= copied {
            result.extend([&source[copied..range.start], &text]);
            copied = range.end;
        }
    }
    result + &source[copied..]
}

/// Where `part`, a slice of `whole`, starts.
pub(crate) fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// The start of `whole`, up to its slice `part`.
pub(crate) fn before<'a>(whole: &'a str, part: &str) -> &'a str {
    &whole[..offset_in(whole, part)]
}

/// The rest of `whole`, after its slice `part`.
pub(crate) fn after<'a>(whole: &'a str, part: &str) -> &'a str {
    &whole[offset_in(whole, part) + part.len()..]
}

fn indent_of(line: &str) -> usize {
    line.bytes().take_while(|byte| b" \t>".contains(byte)).map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
}
