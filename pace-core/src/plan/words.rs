//! Finding the words of a list in text, in any letter case, with no allocation and nothing to set up at run time.

const CAPACITY: usize = 224;

/// Lower-case words and phrases, separated by `|` and by line breaks. A space also matches `_` and `-`.
pub(super) struct Words {
    list: &'static str,
    count: usize,
    /// The last byte of each word's first character, which tells most words apart in any script.
    keys: [u8; CAPACITY],
    /// Each word's start and end in the list, and its line.
    spans: [(u16, u16, u8); CAPACITY],
    /// For each key, the second bytes of its words, as one bit for each letter.
    follows: [u32; 192],
}

/// A word at the start of some text.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    /// The text after the word.
    pub rest: &'a str,
    /// The line of the list that holds the word, from 0.
    pub line: usize,
}

impl Words {
    pub const fn new(list: &'static str) -> Self {
        let mut words =
            Self { list, count: 0, keys: [0; CAPACITY], spans: [(0, 0, 0); CAPACITY], follows: [0; 192] };
        let bytes = list.as_bytes();
        let (mut at, mut line) = (0, 0);
        while at < bytes.len() {
            let start = at;
            if matches!(bytes[at], b' ' | b'|' | b'\n' | b'\r') {
                line += (bytes[at] == b'\n') as u8;
                at += 1;
                continue;
            }
            while at < bytes.len() && !matches!(bytes[at], b'|' | b'\n' | b'\r') {
                at += 1;
            }
            words.keys[words.count] = bytes[start + bytes[start].leading_ones().saturating_sub(1) as usize];
            words.follows[words.keys[words.count] as usize] |= 1 << (bytes[start + 1] & 31);
            words.spans[words.count] = (start as u16, at as u16, line);
            words.count += 1;
        }
        words
    }

    /// The longest word that `text` starts with; of equals, the first in the list.
    pub fn find<'a>(&self, text: &'a str) -> Option<Found<'a>> {
        let key = lower(text.chars().next()?).encode_utf8(&mut [0; 4]).bytes().next_back()?;
        // Most text fails here, on its first byte or two.
        let second = text
            .as_bytes()
            .get(1)
            .filter(|_| text.as_bytes()[0].is_ascii())
            .filter(|byte| byte.is_ascii_alphabetic());
        let letter = second.map_or(u32::MAX, |byte| 1 << (*byte & 31));
        if self.follows[usize::from(key)] & letter == 0 {
            return None;
        }
        memchr::memchr_iter(key, &self.keys[..self.count])
            .filter_map(|index| {
                let (start, end, line) = self.spans[index];
                Some(Found { rest: strip(text, &self.list[start.into()..end.into()])?, line: line.into() })
            })
            .min_by_key(|found| found.rest.len())
    }

    /// `text` after the word that it starts with.
    pub fn strip<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.find(text).map(|found| found.rest)
    }

    /// Whether `text` starts with one of the words.
    pub fn starts(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    /// Whether `text` is one of the words.
    pub fn is(&self, text: &str) -> bool {
        self.strip(text) == Some("")
    }

    /// Whether `text` ends with one of the words.
    pub fn ends(&self, text: &str) -> bool {
        word_starts(text).any(|rest| self.is(rest))
    }

    /// Whether one of the words is anywhere in `text`.
    pub fn within(&self, text: &str) -> bool {
        word_starts(text).any(|rest| self.starts(rest))
    }

    /// The first word on a line of the list.
    pub fn first_on(&self, line: usize) -> Option<&'static str> {
        self.list.lines().nth(line)?.trim().split('|').next()
    }
}

/// `text` from each place where a word may start.
pub(super) fn word_starts(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    text.char_indices()
        .filter(move |&(_, c)| !is_spaced_letter(std::mem::replace(&mut previous, c)) && c.is_alphabetic())
        .map(|(at, _)| &text[at..])
}

/// Whether `c` is a letter of a script that puts spaces between words, unlike Chinese and Japanese.
pub(super) fn is_spaced_letter(c: char) -> bool {
    c < '\u{2e80}' && c.is_alphabetic()
}

fn lower(c: char) -> char {
    if c.is_ascii() { c.to_ascii_lowercase() } else { c.to_lowercase().next().unwrap_or(c) }
}

fn strip<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let mut chars = text.chars();
    for wanted in word.chars() {
        let mut c = chars.next()?;
        if c == '\\' {
            c = chars.next()?;
        }
        if lower(c) != wanted && !(wanted == ' ' && matches!(c, '_' | '-' | '\u{a0}')) {
            return None;
        }
    }
    let rest = chars.as_str();
    let joined = rest.strip_prefix('_').unwrap_or(rest).starts_with(is_spaced_letter);
    (!(joined && word.ends_with(is_spaced_letter))).then_some(rest)
}
