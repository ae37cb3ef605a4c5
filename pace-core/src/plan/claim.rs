//! A status as it is written in one place: a box, an emoji, a word, or several of them together.

use super::Status;
use super::vocabulary::{
    BLOCKED, COMPLETE, CONDITION, EXTENT, HEDGE, HERE, IN_PROGRESS, LANGUAGES, LINK, NEGATION, NOTHING,
    PARTLY, PENDING, REMAINING, SKIPPED, WHOLLY,
};
use super::words::{Found, Words, word_starts};
use crate::base::markdown::before;

/// What a note starts with when it would otherwise change the meaning of the status before it.
pub(super) const NOTE: &str = "note: ";

static STATUS_WORDS: [(Status, &Words); 5] = [
    (Status::Complete, &COMPLETE),
    (Status::InProgress, &IN_PROGRESS),
    (Status::Pending, &PENDING),
    (Status::Blocked, &BLOCKED),
    (Status::Skipped, &SKIPPED),
];

/// Each status with its box marks and its emoji. The first of each is the one that pace writes.
const SIGNS: [(Status, &str, &str); 6] = [
    (Status::Pending, " ", "⬜☐🔲□◻⏳⌛⏸❌✗✘"),
    (Status::Complete, "xX✓✔✅√", "✅✓✔☑"),
    (Status::InProgress, "/~>.*→o◐", "🔄🚧"),
    (Status::Blocked, "!", "⛔🚫🛑"),
    (Status::Skipped, "-", "⏭"),
    (Status::Unknown, "?", ""),
];

/// How a status is written, from the least to the most deliberate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Emoji,
    Box,
    Word,
    /// The value of a status line or a status cell.
    Value,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct StatusMark<'a> {
    pub status: Status,
    pub form: Form,
    /// The word with the emoji beside it, or the inside of the box.
    pub span: &'a str,
    /// The part of `span` that is words. It may be empty.
    pub word: &'a str,
    /// The source that follows, as far as it belongs to this status.
    pub tail: &'a str,
}

impl<'a> StatusMark<'a> {
    /// The box at the start of `text`, bare or as `` `[ ]` ``, `**[ ]**`, `\[ \]` or `-[ ]`, and the text after it.
    pub fn checkbox(text: &'a str) -> Option<(Self, &'a str)> {
        let start = text.trim_start_matches(['`', '*', '\\', '-']);
        let inside = start.strip_prefix('[')?;
        let close = inside.bytes().take(8).position(|byte| byte == b']')?;
        let (span, rest) = (inside[..close].trim_end_matches('\\'), &inside[close + 1..]);
        let rest = rest.strip_prefix(before(text, start).trim_matches(['\\', '-']))?;
        // `[]` is code.
        if span.is_empty() && text.starts_with('`') {
            return None;
        }
        let mut marks = span.chars().filter(|c| !c.is_whitespace() && *c != '\u{fe0f}');
        let mark = marks.next().unwrap_or(' ');
        let status = SIGNS.iter().find(|(_, marks, _)| marks.contains(mark))?.0;
        let is_link = rest.starts_with('(') && mark != ' ';
        (marks.next().is_none() && !is_link)
            .then(|| (Self { status, form: Form::Box, span, word: span, tail: &rest[..0] }, rest))
    }

    /// The status emoji at the start of `text`, and the text after it.
    pub fn emoji(text: &'a str) -> Option<(Self, &'a str)> {
        let first = text.chars().next()?;
        let status = emoji_status(first)?;
        let rest = text[first.len_utf8()..].trim_start_matches('\u{fe0f}');
        let end = &rest[..0];
        Some((Self { status, form: Form::Emoji, span: before(text, rest), word: end, tail: end }, rest))
    }

    /// The status that `text` starts with.
    pub fn read(text: &'a str) -> Option<Self> {
        let head = text.trim_start_matches(is_wrapper);
        let words = head.trim_start_matches(|c| is_wrapper(c) || is_icon(c));
        let icons = before(head, words).trim_end_matches(is_wrapper);
        let (form, mut status, word, mut rest) = match phrase(words) {
            Some((status, rest)) => (Form::Word, status, before(words, rest), rest),
            None => {
                let rest = &head[icons.len()..];
                (Form::Emoji, icons.chars().find_map(emoji_status)?, &rest[..0], rest)
            }
        };
        if let Some((_, after)) = Self::emoji(rest.trim_start_matches(|c| c == ' ' || is_closer(c))) {
            rest = after;
        }
        let span = before(head, rest);
        // A closer belongs to the status only when something before the status opened it.
        let opened = before(text, words).chars().filter(|&c| c != ' ' && is_wrapper(c)).count();
        let tail = &rest[rest.chars().take(opened).take_while(|&c| is_closer(c)).map(char::len_utf8).sum()..];
        if status == Status::Complete {
            status = span.chars().filter_map(emoji_status).find(|sign| !sign.is_settled()).unwrap_or(status);
        }
        if status == Status::Complete && (span.contains('⚠') || takes_back(tail, form)) {
            status = Status::InProgress;
        }
        let choice = tail.trim_start().strip_prefix(['/', '|', '→']).filter(|_| status.is_settled());
        let other =
            |text: &str| phrase(text.trim_start_matches(|c: char| !c.is_alphanumeric())).map(|found| found.0);
        choice.and_then(other).is_none_or(Status::is_settled).then_some(Self {
            status,
            form,
            span,
            word,
            tail,
        })
    }

    /// The value of a status line or cell. One that cannot be read is unknown, and all of it is the tail.
    pub fn value(text: &'a str) -> Self {
        if let Some((checkbox, _)) = Self::checkbox(text) {
            return checkbox;
        }
        let unread = Self {
            status: Status::Unknown,
            form: Form::Value,
            span: &text[..0],
            word: &text[..0],
            tail: text,
        };
        Self::read(text).map_or(unread, |claim| Self { form: Form::Value, ..claim })
    }

    /// The status that `text` starts with, unless its words go on as a title would: "Complete the form".
    pub fn apart(text: &'a str) -> Option<Self> {
        Self::read(text).filter(|claim| {
            let tail = claim.tail.trim_start_matches(is_wrapper_or_closer);
            let after_digits = tail.trim_start_matches(|c: char| c.is_ascii_digit());
            let is_bare_count = claim.word.ends_with(|c: char| c == '%' || c.is_ascii_digit());
            let goes_on = if after_digits.len() < tail.len() {
                !after_digits.starts_with(['-', '/', '.', '年', '%'])
            } else {
                tail.starts_with(|c: char| c.is_alphabetic() || "&+/\"'".contains(c))
            };
            let is_set_off = claim.tail.trim_start().starts_with(['(', '（', '[']);
            let has_emoji = claim.span.chars().any(|c| emoji_status(c).is_some());
            // "Done in #12" and "Done and tested" are statuses, and "Complete in-app purchases" is not.
            let is_dated = |rest: &str| rest.starts_with(' ') && rest.contains(|c: char| c.is_ascii_digit());
            let is_linked = match claim.status {
                Status::Complete => {
                    let is_joined = tail.starts_with("and ") && !claim.word.eq_ignore_ascii_case("complete");
                    is_joined || EXTENT.starts(tail) || LINK.strip(tail).is_some_and(is_dated)
                }
                _ => LINK.starts(tail),
            };
            has_emoji || !is_bare_count && (!goes_on || is_set_off || is_linked || HEDGE.starts(tail))
        })
    }

    /// Whether this says nothing: an empty value, or a dash.
    pub fn is_blank(&self) -> bool {
        self.form == Form::Value && self.span.is_empty() && self.tail.chars().all(is_separator)
    }

    /// Whether this says that work is left.
    pub fn is_open(&self) -> bool {
        !self.status.is_settled() && !self.is_pointer()
    }

    /// Whether this only says "you are here".
    pub fn is_pointer(&self) -> bool {
        self.form == Form::Word && self.status == Status::InProgress && HERE.is(self.word)
    }

    /// The text after the status, without the punctuation that sets it off.
    pub fn note(&self) -> &'a str {
        let note = self.tail.trim_start_matches(is_separator).trim_end();
        let inside = note.strip_prefix(['(', '（']).and_then(|rest| rest.strip_suffix([')', '）']));
        inside.filter(|inside| !inside.contains([')', '）'])).unwrap_or(note)
    }

    /// What `span` becomes to say `status` in the same style.
    pub fn restated(&self, status: Status) -> String {
        let (_, marks, emoji) = SIGNS.iter().find(|signs| signs.0 == status).unwrap_or(&SIGNS[0]);
        if self.form == Form::Box {
            return marks.chars().take(1).collect();
        }
        if self.span.is_empty() {
            return status.to_string();
        }
        let swap = |text: &str| {
            let mut previous = ' ';
            let starts_run = |&c: &char| !(is_icon(std::mem::replace(&mut previous, c)) && is_icon(c));
            let swapped = |c| if is_icon(c) { emoji.chars().next() } else { Some(c) };
            text.chars().filter(starts_run).filter_map(swapped).collect::<String>()
        };
        let word = if self.word.is_empty() { String::new() } else { spelled_like(self.word, status) };
        swap(before(self.span, self.word)) + &word + &swap(crate::base::markdown::after(self.span, self.word))
    }
}

/// The claim that decides among several: one that leaves work open beats any that settles it.
pub(super) fn deciding<'c, 'a>(
    claims: impl IntoIterator<Item = &'c StatusMark<'a>>,
) -> Option<&'c StatusMark<'a>> {
    claims.into_iter().filter(|claim| !claim.is_blank()).min_by_key(|claim| {
        let says_less = (claim.status == Status::Unknown, std::cmp::Reverse(claim.form));
        (claim.status.is_settled(), says_less, claim.status == Status::Pending)
    })
}

/// The word for `status` in the language and letter case of `old`.
fn spelled_like(old: &str, status: Status) -> String {
    let language = word_starts(old).find_map(status_word).map_or(0, |(_, found)| found.line);
    let words =
        STATUS_WORDS.iter().find(|words| words.0 == status).filter(|_| (1..LANGUAGES).contains(&language));
    let word = words.and_then(|words| words.1.first_on(language)).unwrap_or(status.as_str());
    if !old.contains(char::is_uppercase) {
        return word.into();
    }
    let word = if old.contains('_') { word.into() } else { word.replace('_', " ") };
    let capitals = if old.contains(char::is_lowercase) { word.ceil_char_boundary(1) } else { word.len() };
    word[..capitals].to_uppercase() + &word[capitals..]
}

fn status_word(text: &str) -> Option<(Status, Found<'_>)> {
    let found = STATUS_WORDS.iter().filter_map(|(status, words)| Some((*status, words.find(text)?)));
    // Chinese and Japanese have no spaces to end a word, and 完成度 or 完了していない must not settle anything.
    // Only 已, "already", is sure whatever follows.
    let runs_on = |rest: &str| rest.starts_with(char::is_alphabetic) && !text.starts_with('已');
    found
        .min_by_key(|(_, found)| found.rest.len())
        .filter(|(status, found)| !(status.is_settled() && runs_on(found.rest)))
        .filter(|(_, found)| {
            !found
                .rest
                .strip_prefix('-')
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()))
        })
}

/// A status word with what qualifies it: "not done", "mostly complete", "2 of 5 complete", "80%".
fn phrase(text: &str) -> Option<(Status, &str)> {
    let word = |text| {
        status_word(str::trim_start_matches(text, [' ', '-', '_']))
            .map(|(status, found)| (status, found.rest))
    };
    if let Some((whole, rest)) = count(text) {
        return match (whole, word(rest)) {
            (true, Some(found)) => Some(found),
            (true, None) => before(text, rest).ends_with('%').then_some((Status::Complete, rest)),
            (false, found) => {
                let status = if text.starts_with('0') { Status::Pending } else { Status::InProgress };
                Some((status, found.map_or(rest, |found| found.1)))
            }
        };
    }
    let partly = |rest| (Status::InProgress, word(rest).map_or(rest, |found| found.1));
    (status_word(text).map(|(status, found)| (status, found.rest)))
        .or_else(|| PARTLY.strip(text).map(partly))
        .or_else(|| Some((Status::Pending, word(NEGATION.strip(text)?)?.1)))
        .or_else(|| word(WHOLLY.strip(text)?))
}

/// "3/5", "3 of 5" or "60%": whether it is the whole, and the text after it.
fn count(text: &str) -> Option<(bool, &str)> {
    fn number(text: &str) -> Option<(u32, &str)> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        Some((before(text, rest).parse().ok()?, rest))
    }
    let (part, rest) = number(text.strip_prefix('~').unwrap_or(text))?;
    let (whole, rest) = match rest.strip_prefix('%') {
        Some(rest) => (100, rest),
        None => number(rest.strip_prefix('/').or_else(|| rest.strip_prefix(" of "))?)?,
    };
    let is_date = rest.starts_with('/') || part > 0 && text.starts_with('0') || whole > 1900;
    (!is_date && part <= whole).then_some((part == whole && part > 0, rest))
}

/// Whether the text after a "complete" says that it is not: "complete, except…", "done (3/5)", "✅ ready to start".
fn takes_back(tail: &str, form: Form) -> bool {
    let tail = tail.split_once(NOTE).map_or(tail, |(before, _)| before);
    let is_part = |text| {
        let stands_alone = |rest: &str| rest.is_empty() || rest.starts_with(is_closer);
        count(text)
            .is_some_and(|(whole, rest)| !whole && (stands_alone(rest) || COMPLETE.starts(rest.trim_start())))
    };
    let is_todo = |text| REMAINING.strip(text).is_some_and(|rest| rest.starts_with([':', '：']));
    let doubts = |text| {
        (HEDGE.starts(text) || PARTLY.starts(text) || is_part(text) || is_todo(text)) && !SKIPPED.starts(text)
    };
    // As in "done, docs pending", but not "done, nothing pending".
    let ends_open = |clause: &str| {
        let is_last = |text| {
            phrase(text)
                .is_some_and(|(status, rest)| !status.is_settled() && !rest.contains(char::is_alphanumeric))
        };
        !NOTHING.within(clause) && word_starts(clause).any(|text| HEDGE.starts(text) && is_last(text))
    };
    let is_choice = tail.trim_start().starts_with(['/', '|', '→']);
    let clauses = tail.split([',', ';', '，', '；']).skip(is_choice.into());
    let is_open = |text| phrase(text).is_some_and(|(status, _)| !status.is_settled());
    tail.starts_with(['?', '？'])
        || CONDITION.starts(tail.trim_start())
        || clauses
            .map(|clause| clause.trim_start_matches(|c: char| !c.is_alphanumeric()))
            .any(|clause| doubts(clause) || ends_open(clause))
        || form == Form::Emoji && word_starts(tail).any(is_open)
}

fn emoji_status(c: char) -> Option<Status> {
    is_icon(c).then(|| SIGNS.iter().find(|(_, _, emoji)| emoji.contains(c)))?.map(|signs| signs.0)
}

/// Whether `c` is an emoji or a like symbol, or part of one.
pub(super) fn is_icon(c: char) -> bool {
    matches!(c, '\u{200d}' | '\u{20e3}' | '\u{2300}'..='\u{23ff}' | '\u{25a0}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}')
        || matches!(c, '\u{fe0f}' | '\u{1f000}'..='\u{1faff}')
}

/// Whether `c` is a space, or punctuation that sets one part of a line off from the next.
pub(super) fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ':' | '：' | '-' | '–' | '—' | '|' | '·' | ',' | '，' | '、' | '→')
}

fn is_wrapper(c: char) -> bool {
    c.is_whitespace() || matches!(c, '*' | '_' | '`' | '[' | '(' | '（' | '【')
}

fn is_closer(c: char) -> bool {
    matches!(c, '*' | '_' | '`' | ']' | ')' | '）' | '】')
}

fn is_wrapper_or_closer(c: char) -> bool {
    is_wrapper(c) || is_closer(c)
}
