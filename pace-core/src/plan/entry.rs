//! The line that names a phase, taken apart into label, title and statuses.

use super::claim::{Form, StatusMark, is_icon, is_separator};
use super::label::{Label, Rank};
use super::literal::{self, CLOSE, OPEN};
use crate::base::markdown::{after, before};

/// A status is looked for within this many bytes of where it could start, which keeps long lines linear.
const REACH: usize = 240;

#[derive(Debug, Clone)]
pub(super) struct Entry<'a> {
    pub label: Option<Label<'a>>,
    /// The source of the title.
    pub title: &'a str,
    pub claims: Vec<StatusMark<'a>>,
    /// Whether the label is set off from the title, as in `Phase 2: Bake` but not `Phase 2 notes`.
    pub is_set_off: bool,
    /// Whether it is struck through.
    pub is_struck: bool,
    /// Whether bold that opened before the label closes inside the title.
    is_bold: bool,
}

impl<'a> Entry<'a> {
    pub fn read(text: &'a str, is_heading: bool) -> Self {
        let mut claims = Vec::new();
        let (start, label) = labelled(text, &mut claims);
        let opening = before(text, start);
        let (mut rest, mut is_set_off) = (start, true);
        if let Some(label) = &label {
            let after_label = after(start, label.text);
            is_set_off = !after_label.trim_start().starts_with(char::is_alphanumeric);
            rest = after_label.trim_start_matches(['*', '`', '_']).trim_start_matches(['.', ')', '）']);
            rest =
                leading(rest.trim_start_matches(is_separator), &mut claims).trim_start_matches(is_separator);
        }
        // "Phase 5: Done" is a status in a list of statuses, and a title anywhere else.
        let may_be_status = label.as_ref().is_some_and(|label| {
            let after_colon = before(after(start, label.text), rest).contains([':', '：']);
            !(after_colon && (is_heading || !claims.is_empty())) || is_capitals(rest)
        });
        let lead = before(text, rest);
        let is_bold = lead.contains('*') && lead.matches("**").count() % 2 == 1;
        let title = trailing(rest, may_be_status, &mut claims);
        Self {
            label,
            title,
            claims,
            is_set_off,
            is_struck: opening.contains("~~") || lead.ends_with("~~"),
            is_bold,
        }
    }

    /// This entry, or if it has no status, the one that `text` is when read as "Done: Bake".
    pub fn or_led_by_status(self, text: &'a str) -> Self {
        let is_set_off = |claim: &StatusMark| {
            claim.tail.starts_with([':', '：'])
                || claim.tail.starts_with(' ') && claim.tail.trim_start().starts_with(is_separator)
        };
        match self.claims.is_empty().then(|| StatusMark::read(near(text))).flatten().filter(is_set_off) {
            Some(claim) => {
                let claim = StatusMark { tail: &claim.tail[..0], ..claim };
                let rest = after(text, claim.tail).trim_start_matches(is_separator);
                Self { claims: vec![claim], ..Self::read(rest, false) }
            }
            None => self,
        }
    }

    /// This entry's label with the title of `other`.
    pub fn titled(self, other: Self) -> Self {
        Self { title: other.title, is_bold: other.is_bold, ..self }
    }

    /// This entry with `title`, a slice of its line, taken as it stands.
    pub fn named(self, title: &'a str) -> Self {
        Self { title, ..self }
    }

    pub fn rank(&self) -> Option<Rank> {
        self.label.as_ref().map(|label| label.rank)
    }

    pub fn id(&self) -> &str {
        self.label.as_ref().map_or("", |label| &label.id)
    }

    /// Whether it has a label with a word in it.
    pub fn is_named(&self) -> bool {
        matches!(self.rank(), Some(Rank::Phase | Rank::Step))
    }

    /// The title as text.
    pub fn title_text(&self) -> String {
        let mut title = std::borrow::Cow::from(self.title);
        for (mark, is_open) in [("**", self.is_bold), ("~~", self.is_struck)] {
            let inside = title.strip_suffix(mark).filter(|_| title.starts_with(OPEN));
            if is_open {
                let bare = inside.map_or_else(|| title.replacen(mark, "", 1), String::from);
                title = bare.trim_end_matches(is_separator).to_owned().into();
            }
        }
        literal::read(&title)
    }
}

/// `title` as it is written after a label, or in place of one.
pub(super) fn write_title(title: &str, is_labelled: bool) -> String {
    literal::write(title, |title| {
        let line = if is_labelled { format!("Phase 1: {title}") } else { title.into() };
        let entry = Entry::read(&line, false);
        entry.claims.is_empty() && entry.title == title && !title.ends_with(['#', '\\'])
    })
}

/// Whether `text` is labelled as a phase, which is much quicker to learn than all of its entry.
pub(super) fn names_phase(text: &str) -> bool {
    labelled(text, &mut Vec::new()).1.is_some_and(|label| label.rank == Rank::Phase)
}

/// Reads the statuses before the label, and returns the text from there on with the label that it starts with.
fn labelled<'a>(text: &'a str, claims: &mut Vec<StatusMark<'a>>) -> (&'a str, Option<Label<'a>>) {
    let mut start = leading(text, claims);
    let mut label = Label::read(start);
    if let Some(number) = label.as_ref().filter(|label| label.rank == Rank::Number) {
        // In "2. Phase 1: Bake" the first number only counts sections.
        let mut more = Vec::new();
        let rest = leading(after(start, number.text).trim_start_matches(['.', ')', '、']), &mut more);
        if let Some(named) = Label::read(rest).filter(|label| label.rank != Rank::Number) {
            (start, label) = (rest, Some(named));
            claims.append(&mut more);
        }
    }
    (start, label)
}

/// Reads the statuses that `text` starts with, and returns what follows them and any decoration.
fn leading<'a>(mut text: &'a str, claims: &mut Vec<StatusMark<'a>>) -> &'a str {
    loop {
        text = text.trim_start();
        let rest = if let Some((claim, rest)) = mark(text) {
            claims.push(claim);
            Some(rest)
        } else {
            let code = text
                .strip_prefix('`')
                .filter(|rest| Label::read(rest).is_some_and(|l| l.rank != Rank::Number));
            code.or_else(|| text.strip_prefix(is_icon))
                .or_else(|| ["**", "~~", "__"].iter().find_map(|mark| text.strip_prefix(mark)))
        };
        match rest {
            Some(rest) if claims.len() < 8 => text = rest,
            _ => return text,
        }
    }
}

/// The status that all of `text` is, when an icon leads it: "📋 Planned", "☐ not started (needs a key)".
fn whole_status(text: &str) -> Option<StatusMark<'_>> {
    let claim = (text.len() <= REACH && text.starts_with(is_icon)).then(|| StatusMark::read(text))??;
    let remark = claim.tail.trim_start();
    let is_whole = remark.is_empty() || remark.starts_with(['(', '（']) && remark.ends_with([')', '）']);
    (claim.form == Form::Word && is_whole).then_some(claim)
}

/// The box, emoji or bracketed status that `text` starts with, and the text after it.
pub(super) fn mark(text: &str) -> Option<(StatusMark<'_>, &str)> {
    let whole = || whole_status(text).map(|claim| (claim, after(text, claim.tail)));
    let brackets = || bracketed(text).filter(|(claim, rest)| claim.tail.is_empty() && !rest.starts_with('('));
    let emoji = || {
        let alone = StatusMark::emoji(text)?;
        // With a status word beside it, as in "✅ DONE: Bake", the two are one status.
        let both = StatusMark::read(near(text))
            .filter(|claim| claim.form == Form::Word && claim.tail.trim_start().starts_with(is_separator));
        Some(both.map_or(alone, |claim| {
            (StatusMark { tail: &claim.tail[..0], ..claim }, after(text, &claim.tail[..0]))
        }))
    };
    StatusMark::checkbox(text).or_else(brackets).or_else(whole).or_else(emoji)
}

/// The status in the brackets, backticks or bold that `text` starts with, and the text after them.
fn bracketed(text: &str) -> Option<(StatusMark<'_>, &str)> {
    const PAIRS: [(&str, &str); 7] =
        [("[", "]"), ("(", ")"), ("（", "）"), ("【", "】"), ("`", "`"), ("**", "**"), ("*", "*")];
    let (open, close) = PAIRS.iter().find(|(open, _)| text.starts_with(open))?;
    let (inside, _) = near(&text[open.len()..]).split_once(close)?;
    let claim = StatusMark::apart(super::field::status_value(inside).unwrap_or(inside))?;
    Some((claim, &after(text, inside)[close.len()..]))
}

/// Reads the statuses that end `text`, and returns the title before them.
fn trailing<'a>(text: &'a str, may_be_status: bool, claims: &mut Vec<StatusMark<'a>>) -> &'a str {
    let quoted =
        if text.starts_with(OPEN) { text.rfind(CLOSE).map_or(0, |at| at + CLOSE.len_utf8()) } else { 0 };
    // Capitals stand out as a status only among other letters, and only where no box gives one.
    let may_shout = claims.is_empty() && (text.contains(char::is_lowercase) || !text.is_ascii());
    let (mut title, mut at) = (None, quoted);
    let (mut previous, mut is_set_off) = (' ', may_be_status && quoted == 0);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        if c.is_ascii_lowercase() && !is_set_off {
            at += rest.bytes().take_while(u8::is_ascii_lowercase).count();
            previous = c;
            continue;
        }
        let plain =
            |text| StatusMark::apart(text).map(|claim| (claim, &rest[before(rest, claim.tail).len()..]));
        let found = if matches!(c, '[' | '(' | '（' | '【' | '`' | '*') {
            let checkbox =
                || StatusMark::checkbox(rest).filter(|(_, rest)| previous == ' ' && rest.is_empty());
            let ends = |(_, rest): &(StatusMark, &str)| !rest.trim_start().starts_with(char::is_alphanumeric);
            bracketed(rest)
                .filter(|_| !(c.is_ascii() && previous.is_ascii_alphanumeric()))
                .filter(ends)
                .or_else(checkbox)
                .or_else(|| super::field::status_value(near(rest)).filter(|_| c == '*').and_then(plain))
        } else if is_icon(c) {
            plain(near(rest))
        } else if c.is_alphanumeric() && is_set_off {
            plain(super::field::status_value(near(rest)).unwrap_or(near(rest)))
        } else if previous == ' ' && may_shout && at > 0 && is_capitals(rest) && !rest.starts_with("TODO") {
            plain(near(rest)).filter(|(claim, rest)| {
                is_capitals(claim.word) && !rest.trim_start().starts_with(char::is_alphabetic)
            })
        } else if previous == ' ' && at > 0 && c > '\u{2e80}' {
            // Chinese needs no spaces, so one sets a status off. Two characters, as in 完成, may still be a verb.
            plain(near(rest)).filter(|(claim, rest)| rest.is_empty() && claim.word.chars().count() > 2)
        } else {
            None
        };
        if let Some((claim, rest)) = found {
            title.get_or_insert(&text[..at]);
            claims.push(claim);
            (at, is_set_off) = (text.len() - rest.len(), false);
            continue;
        }
        let code = (c == '`').then(|| literal::split_code(near(rest))).flatten();
        at += code.map_or(c.len_utf8(), |(_, after)| before(rest, after).len());
        let is_in_word = c == '-' && previous.is_alphanumeric();
        is_set_off = if c.is_whitespace() {
            is_set_off
        } else {
            is_separator(c) && !is_in_word && !",，、→".contains(c) || c == '。' || rest.starts_with(". ")
        };
        previous = c;
    }
    title.map_or(text, |title| title.trim_end_matches(is_separator))
}

/// Whether `text` starts with a word in capitals.
fn is_capitals(text: &str) -> bool {
    text.chars().take(2).filter(|c| c.is_uppercase()).count() == 2
}

fn near(text: &str) -> &str {
    &text[..text.floor_char_boundary(REACH)]
}
