//! The start of a phase's name: `Phase 2`, `Step B`, `第三阶段`, `1단계`, `4.`

use std::borrow::Cow;

use super::vocabulary::{NUMBER, PHASE, STEP};
use super::words::is_spaced_letter;
use crate::base::markdown::before;

/// How surely a label names a phase.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Rank {
    /// A word for "phase".
    Phase,
    /// Step, Task, Milestone and the like.
    Step,
    /// A bare number or code.
    Number,
}

#[derive(Debug, Clone)]
pub(super) struct Label<'a> {
    pub rank: Rank,
    /// In ASCII digits where it is a number, and empty for `Phase: Title`.
    pub id: Cow<'a, str>,
    /// The source of the whole label.
    pub text: &'a str,
    /// The source of the id.
    pub id_text: &'a str,
}

impl<'a> Label<'a> {
    /// The label that `text` starts with.
    pub fn read(text: &'a str) -> Option<Self> {
        Self::word_first(text).or_else(|| Self::number_first(text))
    }

    /// This label with another id.
    pub fn with_id(&self, id: &str) -> String {
        match self.id_text {
            "" => format!("{} {id}", self.text),
            old => format!("{}{id}{}", before(self.text, old), crate::base::markdown::after(self.text, old)),
        }
    }

    fn word_first(text: &'a str) -> Option<Self> {
        let (rank, after_word) = unit(text)?;
        let start = after_word.trim_start_matches([' ', '\u{a0}', '\u{3000}', '#', '-', '_', '№']);
        match id(start) {
            Some((id, rest)) => {
                Some(Self { rank, id, text: before(text, rest), id_text: before(start, rest) })
            }
            None => (rank == Rank::Phase && after_word.starts_with([':', '：'])).then(|| Self {
                rank,
                id: "".into(),
                text: before(text, after_word),
                id_text: &after_word[..0],
            }),
        }
    }

    fn number_first(text: &'a str) -> Option<Self> {
        let start = text.strip_prefix(['第', '제']).map_or(text, str::trim_start);
        let (id, rest) = id(start)?;
        let id_text = before(start, rest);
        // "3 Phase Plan" counts phases, and "V3 阶段" is a list of them.
        let is_ordinal = |rest: &str| {
            start.len() < text.len()
                || !id_text.starts_with(|c: char| c.is_ascii_uppercase() && id_text.len() <= 2)
                    && (!rest.trim_start().starts_with(char::is_alphanumeric)
                        || before(text, rest).ends_with("단계"))
        };
        if let Some((rank, rest)) = unit(rest.trim_start()).filter(|(_, rest)| is_ordinal(rest)) {
            return Some(Self { rank, id, text: before(text, rest), id_text });
        }
        let has_digit = id_text.contains(|c: char| c.is_ascii_digit());
        let starts_title =
            rest.starts_with(' ') && (id.contains('.') || !rest.trim_start().starts_with(char::is_lowercase));
        let is_set_off = rest.starts_with(['.', ')', ':', '：', '、', '）'])
            || has_digit && (rest.is_empty() || starts_title);
        (is_set_off && start.len() == text.len() && !id.contains('-')).then_some(Self {
            rank: Rank::Number,
            id,
            text: id_text,
            id_text,
        })
    }
}

/// The word for a unit of work that `text` starts with, and the text after it.
pub(super) fn unit(text: &str) -> Option<(Rank, &str)> {
    PHASE.strip(text).map(|rest| (Rank::Phase, rest)).or_else(|| Some((Rank::Step, STEP.strip(text)?)))
}

/// The id that `text` starts with (`2`, `4.5`, `0A`, `B1`, `IV`, `1-3`, `two`, `三`), and the text after it.
pub(super) fn id(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let bytes = text.as_bytes();
    let continues = |at: usize| match (bytes[at], bytes.get(at + 1)) {
        (b'.', Some(next)) => {
            let starts_word =
                next.is_ascii_alphabetic() && bytes.get(at + 2).is_some_and(u8::is_ascii_alphabetic);
            at > 0 && next.is_ascii_alphanumeric() && !starts_word
        }
        (b'-' | b'@', Some(next)) => at > 0 && next.is_ascii_digit(),
        (byte, _) => byte.is_ascii_alphanumeric(),
    };
    let (code, rest) = text.split_at((0..bytes.len().min(16)).take_while(|&at| continues(at)).count());
    let longest = |class: fn(&char) -> bool| code.split(|c| !class(&c)).map(str::len).max().unwrap_or(0);
    let is_code = match (longest(char::is_ascii_digit), longest(char::is_ascii_alphabetic)) {
        (0, 0) => false,
        (0, 1) => code.starts_with(char::is_uppercase) || rest.starts_with([':', '：']),
        (0, _) => code.bytes().all(|byte| b"IVX".contains(&byte)),
        (digits, letters) => {
            digits <= 3 && letters <= 2 || digits <= 6 && letters == 0 && !code.contains('-')
        }
    };
    if is_code && !rest.starts_with(is_spaced_letter) {
        return Some((code.into(), rest));
    }
    let spelled = NUMBER.find(text).map(|found| (found.line.to_string(), found.rest));
    spelled.or_else(|| numeral(text)).map(|(id, rest)| (id.into(), rest))
}

/// A number in Chinese numerals, or in full-width or Arabic-Indic digits.
fn numeral(text: &str) -> Option<(String, &str)> {
    const DIGITS: [&str; 4] = ["零一二三四五六七八九", "０１２３４５６７８９", "٠١٢٣٤٥٦٧٨٩", "⓪①②③④⑤⑥⑦⑧⑨"];
    let digit = |c| DIGITS.iter().find_map(|digits| digits.chars().position(|digit| digit == c));
    let rest = text[..text.floor_char_boundary(24)]
        .trim_start_matches(|c: char| !c.is_ascii() && (digit(c).is_some() || c == '十' || c == '点'));
    let numeral = before(text, rest).trim_end_matches('点');
    let mut id = String::new();
    for (at, c) in numeral.char_indices() {
        match (c, at == 0, at + c.len_utf8() == numeral.len()) {
            ('点', ..) => id.push('.'),
            ('十', first, last) => id.extend(first.then_some('1').into_iter().chain(last.then_some('0'))),
            _ => id.push_str(&digit(c)?.to_string()),
        }
    }
    (!id.is_empty()).then(|| (id, &text[numeral.len()..]))
}
