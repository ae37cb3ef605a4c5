//! From pulldown-cmark's events to an [`Outline`].

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem, memrchr};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::{Block, Kind, Outline, indent_of};

pub(crate) const MERGE: &str = "a merge conflict is unresolved; keep one side and delete the markers";
const FENCE: &str = "this code fence is never closed and hides part of the plan; close it";
const COMMENT: &str = "this comment is never closed and hides part of the plan; close it with -->";

pub(super) fn scan(source: &str) -> Outline<'_> {
    let body = body_start(source);
    let masked = mask(source, body);
    let blocks = Vec::with_capacity(memchr_iter(b'\n', masked.as_bytes()).count() + 1);
    let outline = Outline { source, blocks, end: source.len(), closed: false, damage: Vec::new() };
    let mut scanner = Scanner { outline, masked: &masked, body, line: 1, counted: 0, read: 0, table: 0 };
    let mut fences = Vec::new();
    let mut kind = Kind::Line;
    for (event, range) in Parser::new(&masked[body..]).into_offset_iter() {
        let range = range.start + body..range.end + body;
        let text = &source[range.clone()];
        match event {
            Event::Start(Tag::Item) => kind = Kind::Item,
            Event::Start(Tag::Heading { level, .. }) if is_heading(text) => kind = Kind::Heading(level as u8),
            Event::End(TagEnd::Item | TagEnd::Heading(_)) => kind = Kind::Line,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                if fence_is_open(text, &language) {
                    scanner.damage(range.start, FENCE);
                }
                scanner.read = range.end;
                fences.push(range);
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => scanner.indented_tasks(range),
            // The marker holds even as the end of a comment that lacks its own.
            Event::Start(Tag::HtmlBlock)
                if let Some(marker) = text.lines().last().filter(|line| says(line, "archive")) =>
            {
                scanner.comment(range.clone());
                scanner.outline.end = scanner.line_start(super::offset_in(source, marker));
                scanner.outline.closed |= source[range.end..].lines().any(|line| says(line, "pwf:closed"));
                break;
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => scanner.comment(range),
            Event::Text(_) | Event::Code(_) => scanner.text(range, &mut kind),
            _ => {}
        }
    }
    scanner.merge_marker(&fences);
    link(&mut scanner.outline.blocks);
    scanner.outline
}

struct Scanner<'a, 'm> {
    outline: Outline<'a>,
    masked: &'m str,
    body: usize,
    /// The number of the line that holds the offset `counted`.
    line: usize,
    counted: usize,
    /// Text before this offset is already in a block, or hidden.
    read: usize,
    /// The line on which a table would go on.
    table: usize,
}

impl Scanner<'_, '_> {
    fn line_at(&mut self, offset: usize) -> usize {
        if offset > self.counted {
            self.line += memchr_iter(b'\n', &self.masked.as_bytes()[self.counted..offset]).count();
            self.counted = offset;
        }
        self.line
    }

    fn line_start(&self, offset: usize) -> usize {
        memrchr(b'\n', &self.masked.as_bytes()[..offset]).map_or(self.body, |at| at + 1)
    }

    fn line_end(&self, offset: usize) -> usize {
        memchr(b'\n', &self.masked.as_bytes()[offset..]).map_or(self.masked.len(), |at| offset + at)
    }

    fn damage(&mut self, offset: usize, cause: &'static str) {
        let line = self.line_at(offset);
        self.outline.damage.push((line, cause));
    }

    /// Makes a block of each line that `range` is the first to touch.
    fn text(&mut self, range: Range<usize>, kind: &mut Kind) {
        while self.read < range.end {
            self.push(range.start.max(self.read), std::mem::replace(kind, Kind::Line));
        }
    }

    fn push(&mut self, offset: usize, mut kind: Kind) {
        let (start, end, line) = (self.line_start(offset), self.line_end(offset), self.line_at(offset));
        self.read = end + 1;
        let Outline { source, blocks, .. } = &mut self.outline;
        let mut text = source[offset..end].trim();
        match kind {
            Kind::Heading(_) => {
                text = text.trim_end_matches('#').strip_suffix(' ').map_or(text, str::trim_end)
            }
            Kind::Line if text.bytes().all(|byte| b"|-: ".contains(&byte)) && text.contains("--") => {
                if let Some(header) =
                    blocks.last_mut().filter(|last| last.line + 1 == line && text.contains('|'))
                {
                    if matches!(header.kind, Kind::Line | Kind::Row) {
                        header.kind = Kind::Header;
                    }
                    self.table = line + 1;
                }
                return;
            }
            Kind::Line if text.starts_with('|') || (self.table == line && text.contains('|')) => {
                kind = Kind::Row;
                self.table = line + 1;
            }
            _ => {}
        }
        if !text.is_empty() {
            let is_numbered = kind == Kind::Item && source[start..offset].trim_end().ends_with(['.', ')']);
            blocks.push(Block {
                kind,
                text,
                is_numbered,
                line,
                start,
                indent: indent_of(&source[start..]),
                next: 0,
            });
        }
    }

    /// A checklist that is indented too far is code to Markdown, but is still work to whoever wrote it.
    fn indented_tasks(&mut self, range: Range<usize>) {
        let source = self.outline.source;
        for line in source[range.clone()].lines() {
            if let Some(item) =
                line.trim_start().strip_prefix(['-', '*', '+']).filter(|item| item.starts_with(" ["))
            {
                self.push(super::offset_in(source, item), Kind::Item);
            }
        }
        self.read = self.read.max(range.end);
    }

    fn comment(&mut self, range: Range<usize>) {
        let source = self.outline.source;
        let text = &source[range.clone()];
        self.outline.closed |= says(text, "pwf:closed");
        // A comment that lacks its own end runs to the end of the next one.
        let inside = text.trim_start().get(4..).unwrap_or_default();
        let unclosed = inside.rsplit_once("<!--").map(|(first, _)| first);
        if unclosed.or((!text.contains("-->")).then_some(inside)).is_some_and(hides_work) {
            self.damage(range.start, COMMENT);
        }
        if let Some(block) = self.outline.blocks.last_mut() {
            let start = super::offset_in(source, block.text);
            let end = start + block.text.len();
            if (start..end).contains(&range.start) && range.end >= end {
                block.text = source[start..range.start].trim_end();
            }
        }
    }

    fn merge_marker(&mut self, fences: &[Range<usize>]) {
        let live = &self.outline.source.as_bytes()[..self.outline.end];
        let is_marker = |&at: &usize| {
            let fenced =
                fences.get(fences.partition_point(|fence| fence.end <= at)).is_some_and(|f| f.contains(&at));
            !fenced && (at == self.body || at > 0 && live[at - 1] == b'\n')
        };
        let first = ["<<<<<<< ", ">>>>>>> "]
            .iter()
            .find_map(|marker| memmem::find_iter(live, marker).find(is_marker));
        if let Some(at) = first {
            self.outline.damage.push((crate::base::text::line_at(self.masked, at), MERGE));
        }
    }
}

/// Where the text starts, after a byte order mark and front matter.
fn body_start(source: &str) -> usize {
    let text = source.trim_start_matches('\u{feff}');
    let mut lines = text.split_inclusive('\n');
    let is_rule = |line: &str| line.trim_end() == "---";
    let closing = lines
        .next()
        .filter(|line| is_rule(line))
        .and_then(|_| lines.find(|line| is_rule(line) || is_work(line)))
        .filter(|line| is_rule(line));
    source.len() - closing.map_or(text, |line| super::after(text, line)).len()
}

/// A copy with the same offsets and no inline markup other than code and comments.
///
/// Only the block structure is wanted. Without links and emphasis the parser is much faster, and a tag such as
/// `<details>` or a line such as `[x]: done` cannot swallow the text after it.
fn mask(source: &str, body: usize) -> String {
    let bytes = source.as_bytes();
    let mut masked = bytes.to_vec();
    for byte in &mut masked {
        // Without branches, so that the loop is vectorised.
        let is_markup = (b'['..=b']').contains(byte) | (*byte == b'_') | (*byte == b'&');
        *byte = if is_markup { b'x' } else { *byte };
    }
    for at in memchr::memchr3_iter(b'*', b'<', b'\r', bytes) {
        let previous = if at > body { bytes[at - 1] } else { b'\n' };
        let next = &bytes[at + 1..];
        masked[at] = match bytes[at] {
            b'\r' if next.starts_with(b"\n") => b'\r',
            b'\r' => b'\n',
            b'*' if previous.is_ascii_whitespace() && next.first().is_some_and(u8::is_ascii_whitespace) => {
                b'*'
            }
            b'<' if previous != b'\\' && next.starts_with(b"!--") => b'<',
            _ => b'x',
        };
    }
    // Editors and keyboards slip a no-break space in after a marker, where Markdown wants a plain one.
    for at in memchr_iter(0xa0, bytes) {
        if let [.., marker @ (b'#' | b'-' | b'*' | b'+' | b'.' | b')'), 0xc2] = bytes[..at] {
            masked[at - 2..=at].copy_from_slice(&[marker, b' ', b' ']);
        }
    }
    String::from_utf8(masked).expect("only whole characters were replaced, by ASCII")
}

/// Text with `---` straight under it is meant as a paragraph and a rule, though Markdown makes it a heading.
fn is_heading(text: &str) -> bool {
    text.lines().nth(1).is_none_or(|underline| underline.trim() != "---" && text.lines().count() == 2)
}

/// Whether `comment` holds just `words`, in any case and spacing.
fn says(comment: &str, words: &str) -> bool {
    let inside = comment.trim().strip_prefix("<!--").and_then(|rest| rest.strip_suffix("-->"));
    inside.is_some_and(|text| {
        text.bytes().filter(|b| *b != b' ').map(|b| b.to_ascii_lowercase()).eq(words.bytes())
    })
}

fn is_work(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("##") && line.trim_start_matches('#').starts_with(' ')
        || line.starts_with(['-', '*', '+', '1']) && line.contains(" [ ]")
        || line.contains("**Status")
}

fn hides_work(text: &str) -> bool {
    text.lines().any(is_work)
}

/// Whether a fence runs over plan text to the end of the file, or to the end of the next fence.
fn fence_is_open(block: &str, language: &str) -> bool {
    let mut lines = block.lines().map(|line| line.trim_matches([' ', '\t', '>']));
    let opening = lines.next().unwrap_or_default();
    let fence = &opening[..opening.bytes().take_while(|byte| b"`~".contains(byte)).count()];
    let mut hidden = false;
    for line in lines {
        match line.strip_prefix(fence).map(|rest| rest.trim_start_matches(['`', '~'])) {
            Some("") => return false,
            Some(_) if hidden && !matches!(language, "markdown" | "md") => return true,
            _ => hidden |= is_work(line),
        }
    }
    hidden
}

/// Sets each block's `next`, from the last to the first so that whole sections can be stepped over.
fn link(blocks: &mut [Block]) {
    for index in (0..blocks.len()).rev() {
        let Block { kind, indent, .. } = blocks[index];
        let holds = |inner: &&Block| match (kind, inner.kind) {
            (Kind::Heading(outer), Kind::Heading(level)) => level > outer,
            (Kind::Heading(_), _) => true,
            (Kind::Item, Kind::Heading(_)) => false,
            (Kind::Item, _) => inner.indent > indent,
            _ => false,
        };
        let mut next = index + 1;
        while let Some(inner) = blocks.get(next).filter(holds) {
            next = inner.next;
        }
        blocks[index].next = next;
    }
}
