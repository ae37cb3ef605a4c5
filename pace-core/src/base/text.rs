//! Text on its way in from files and out to terminals, shells and models.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::{Error, Result};

/// The most bytes in a plan or any other text file. Parsing Markdown can take a hundred times its size in memory.
pub const SIZE_LIMIT: usize = 4 << 20;

/// The decoded content of a file, which remembers enough to be saved as it was.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text {
    /// The characters, with LF and CRLF as they were.
    pub content: String,
    bom: Option<&'static Encoding>,
    /// Every line of the file ends in a lone CR, which `content` has as LF.
    lone_cr: bool,
}

impl Text {
    /// Decodes UTF-8, or UTF-16 with a byte order mark.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let bom = Encoding::for_bom(bytes);
        let (encoding, start) = bom.unwrap_or((UTF_8, 0));
        let (content, malformed) = encoding.decode_without_bom_handling(&bytes[start..]);
        if malformed || content.contains('\0') {
            let line = line_at(&content, content.find(['\u{fffd}', '\0']).unwrap_or(0));
            let cause = format!("line {line} is not {} text", encoding.name());
            return Err(Error::invalid(cause, "Save the file as UTF-8."));
        }
        Ok(Self::new(content.into_owned(), bom.map(|(encoding, _)| encoding)))
    }

    /// [`decode`](Self::decode), without copying plain UTF-8.
    pub(crate) fn decode_owned(bytes: Vec<u8>) -> Result<Self> {
        match String::from_utf8(bytes) {
            Ok(text) if !text.starts_with('\u{feff}') && !text.contains('\0') => Ok(Self::new(text, None)),
            Ok(text) => Self::decode(text.as_bytes()),
            Err(error) => Self::decode(error.as_bytes()),
        }
    }

    fn new(content: String, bom: Option<&'static Encoding>) -> Self {
        let lone_cr = !content.contains('\n') && content.contains('\r');
        Self { content: if lone_cr { content.replace('\r', "\n") } else { content }, bom, lone_cr }
    }

    /// The bytes of `content` in this file's encoding.
    pub fn encode(&self, content: &str) -> Vec<u8> {
        let content = if self.lone_cr { &content.replace('\n', "\r") } else { content };
        let units = || "\u{feff}".encode_utf16().chain(content.encode_utf16());
        match self.bom {
            None => content.into(),
            Some(bom) if bom == UTF_16LE => units().flat_map(u16::to_le_bytes).collect(),
            Some(bom) if bom == UTF_16BE => units().flat_map(u16::to_be_bytes).collect(),
            Some(_) => format!("\u{feff}{content}").into(),
        }
    }
}

impl From<String> for Text {
    fn from(content: String) -> Self {
        Self { content, ..Self::default() }
    }
}

/// Refuses `text` if it is past [`SIZE_LIMIT`].
pub(crate) fn within_limit(text: &str) -> Result<()> {
    if text.len() <= SIZE_LIMIT {
        return Ok(());
    }
    let cause = format!(
        "the text is {} MiB, and the limit is {} MiB",
        text.len().div_ceil(1 << 20),
        SIZE_LIMIT >> 20
    );
    Err(Error::invalid(cause, "Keep the bulk of it in another file."))
}

/// The first line, counted from 1, that opens or closes a merge conflict.
pub(crate) fn merge_marker(text: &str) -> Option<usize> {
    lines(text).position(|line| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ")).map(|at| at + 1)
}

/// The line ending that new lines in `text` should have.
pub fn newline_of(text: &str) -> &'static str {
    match text.find('\n') {
        Some(end) if text[..end].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// The lines of `text`, whichever line ending it has.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// `text` with those of `lines` at its end that it does not have yet.
pub(crate) fn with_lines(text: &str, lines: &[impl AsRef<str>]) -> String {
    let (newline, present) =
        (newline_of(text), text.lines().map(str::trim).collect::<std::collections::HashSet<_>>());
    let missing = lines.iter().map(AsRef::as_ref).filter(|line| !present.contains(line));
    let added: String = missing.map(|line| format!("{line}{newline}")).collect();
    let gap = if text.is_empty() || text.ends_with('\n') || added.is_empty() { "" } else { newline };
    format!("{text}{gap}{added}")
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}

/// `text` on one line, without the characters that steer a terminal or reorder what it shows.
pub fn one_line(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let words = text.split(|c: char| c.is_whitespace() || steers(c)).filter(|word| !word.is_empty());
    let mut line = String::with_capacity(text.len());
    words.for_each(|word| line.extend([word, " "]));
    line.pop();
    line
}

/// [`one_line`], cut to at most `bytes` with an ellipsis where it was longer.
pub fn excerpt(text: &str, bytes: usize) -> String {
    let mut line = one_line(text);
    if line.len() > bytes {
        line.truncate(line.floor_char_boundary(bytes.saturating_sub('…'.len_utf8())));
        line.push('…');
    }
    line
}

/// `word` as one argument of a command that a message suggests.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(Cow::Borrowed("''"))
}

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A short, stable name for the sequence `parts`.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut bytes = Vec::with_capacity(128);
    for part in parts {
        bytes.extend_from_slice(part.as_bytes());
        bytes.push(0xff);
    }
    let [a, b, c, d, e, f, g, h, ..] = *blake3::hash(&bytes).as_bytes();
    format!("{:016x}", u64::from_be_bytes([a, b, c, d, e, f, g, h]))
}

/// `text` on one line, unable to open a tag or to pose as pace in front of a model.
pub fn escape_for_model(text: &str, bytes: usize) -> String {
    excerpt(&text.replace('<', "&lt;").replace("[pace", "[ pace"), bytes)
}

/// Somebody's words inside one of pace's sentences.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escape_for_model(&text.replace(['"', '`'], "'"), 120))
}

/// A small stand-in for `text`, to notice in local state that it has changed.
pub fn hash32(text: impl AsRef<[u8]>) -> u32 {
    xxhash_rust::xxh3::xxh3_64(text.as_ref()) as u32
}

/// The items of a list written with commas. A comma inside `{a,b}` belongs to its pattern.
pub fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth <= 0 && matches!(c, ',' | '，' | '、')
    };
    list.split(separates).map(str::trim).filter(|item| !item.is_empty())
}

/// `text` on one line. It must say something, and fit on a line.
pub(crate) fn required_line(text: &str, what: &str) -> Result<String> {
    const MOST_CHARACTERS: usize = 2000;
    let line = one_line(text);
    match line.chars().count() {
        0 => Err(Error::usage(format!("the {what} is empty"), format!("Give a {what} in quotes."))),
        1..=MOST_CHARACTERS => Ok(line),
        length => Err(Error::usage(
            format!("the {what} has {length} characters"),
            format!("Keep it within {MOST_CHARACTERS}."),
        )),
    }
}

/// The words of `text` in lower case, without the markup and punctuation that a formatter may rewrite.
pub(crate) fn plain_words(text: &str) -> String {
    let lower: String =
        if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() };
    let words = lower.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    let plain = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if plain.is_empty() { lower } else { plain }
}

/// `path` as ledgers, patterns and git spell it, with `/` between its names.
pub fn slashed(path: &camino::Utf8Path) -> String {
    path.as_str().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether `word` is one of the words in `list`, which has a space between them.
pub(crate) fn among(list: &str, word: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}
