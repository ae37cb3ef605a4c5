//! Just enough of a lexer to find where statements begin and end, whatever strings and comments hold.

use std::ops::Range;

use camino::Utf8Path;

use crate::base::text::among;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Rust,
    Python,
    /// JavaScript, Go, Groovy and others with braces and C's comments.
    Braces,
}

impl Syntax {
    pub fn of(path: &Utf8Path) -> Option<Self> {
        match path.extension()? {
            "rs" => Some(Self::Rust),
            "py" => Some(Self::Python),
            ending => among("js jsx mjs cjs ts tsx mts cts go gradle kts", ending).then_some(Self::Braces),
        }
    }
}

/// A word, a string or one sign.
#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    /// How many brackets are open around it. A bracket is outside its own pair.
    pub depth: usize,
    /// Its indentation, if it is the first on its line.
    pub indent: Option<usize>,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The tokens of `source`, without comments. Rust's `//!` stays, since it belongs to no item.
pub(super) fn tokens(source: &str, syntax: Syntax) -> Vec<Token<'_>> {
    let (mut found, mut at, mut depth): (Vec<Token>, _, usize) = (Vec::new(), 0, 0);
    let mut line_start = Some(0);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        if first.is_whitespace() || first == '\u{feff}' {
            at += first.len_utf8();
            line_start = if first == '\n' || first == '\u{feff}' { Some(at) } else { line_start };
            continue;
        }
        let comment = comment(rest, syntax);
        if let Some(length) = comment.filter(|_| syntax != Syntax::Rust || !rest.starts_with("//!")) {
            at += length;
            continue;
        }
        let previous = found.last().map_or("(", |token| token.text);
        let length =
            comment.or_else(|| string(rest, syntax, previous)).unwrap_or_else(|| match is_word(first) {
                true => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                false => first.len_utf8(),
            });
        let text = &rest[..length];
        depth = depth.saturating_sub(matches!(text, ")" | "]" | "}").into());
        found.push(Token { text, start: at, depth, indent: line_start.take().map(|start| at - start) });
        depth += usize::from(matches!(text, "(" | "[" | "{"));
        at += length;
    }
    found
}

fn comment(text: &str, syntax: Syntax) -> Option<usize> {
    let line = || text.find('\n').unwrap_or(text.len());
    match syntax {
        Syntax::Python => text.starts_with('#').then(line),
        _ if text.starts_with("/*") => Some(text[2..].find("*/").map_or(text.len(), |at| at + 4)),
        _ => text.starts_with("//").then(line),
    }
}

/// The length of the string, character or regular expression that `text` starts with.
fn string(text: &str, syntax: Syntax, previous: &str) -> Option<usize> {
    let on_one_line = |length: &usize| !text[..*length].contains('\n');
    match (syntax, text.as_bytes()) {
        (Syntax::Rust, [b'r', ..] | [b'b' | b'c', b'r', ..]) => {
            let after = text.split_once('r')?.1;
            let body = after.trim_start_matches('#').strip_prefix('"')?;
            let closing = format!("\"{}", &after[..after.len() - body.len() - 1]);
            Some(text.len() - body.len() + body.find(&closing)? + closing.len())
        }
        // Otherwise it is a lifetime.
        (Syntax::Rust, [b'\'', next, ..]) => {
            (*next == b'\\' || text.chars().nth(2) == Some('\'')).then(|| closed(text, 1))?
        }
        (Syntax::Rust, [b'"', ..]) | (Syntax::Braces, [b'`', ..]) => closed(text, 1),
        (_, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => closed(text, 3),
        (_, [b'"' | b'\'', ..]) => closed(text, 1).filter(on_one_line),
        (Syntax::Braces, [b'/', ..]) if among("( , = : [ ! & | ? > return", previous) => {
            closed(text, 1).filter(on_one_line)
        }
        _ => None,
    }
}

/// The length of `text` up to the next unescaped copy of its first `quote` bytes.
fn closed(text: &str, quote: usize) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), quote);
    while !bytes.get(at..)?.starts_with(&bytes[..quote]) {
        at += if bytes.get(at) == Some(&b'\\') { 2 } else { 1 };
    }
    Some(at + quote)
}

/// `tokens` with a space between them, which is the same however the source is laid out.
pub(super) fn spelled(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text).collect::<Vec<_>>().join(" ")
}

/// The outermost statements among `tokens`, where a statement starts a line at the first one's indentation.
/// A decorator belongs to what follows it.
pub(super) fn statements<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let Some(first) = tokens.first() else { return Vec::new() };
    let (mut found, mut start, mut is_decorator) = (Vec::new(), 0, first.text == "@");
    for (index, token) in tokens.iter().enumerate().skip(1) {
        let begins = token.depth == first.depth
            && token.indent.is_some_and(|indent| indent <= first.indent.unwrap_or(0))
            && !among(") ] } . else elif except finally", token.text);
        if begins && !std::mem::replace(&mut is_decorator, token.text == "@") {
            found.push(&tokens[std::mem::replace(&mut start, index)..index]);
        }
    }
    found.push(&tokens[start..]);
    found
}

/// The whole lines that `tokens` lie on.
pub(super) fn lines_of(source: &str, tokens: &[Token]) -> Range<usize> {
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return 0..0 };
    whole_lines(source, first.start..last.end())
}

/// `range`, widened to whole lines.
pub(super) fn whole_lines(source: &str, range: Range<usize>) -> Range<usize> {
    let start = source[..range.start].rfind('\n').map_or(0, |at| at + 1);
    start..source[range.end..].find('\n').map_or(source.len(), |at| range.end + at + 1)
}
