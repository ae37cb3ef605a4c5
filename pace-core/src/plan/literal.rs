//! Users' text on its way into a plan and back out, so that it is never taken for structure or a status.

use super::claim::StatusMark;
use super::field::Field;
use crate::base::markdown::{escape, unescape};

pub(super) const OPEN: char = '“';
pub(super) const CLOSE: char = '”';

/// Stands for a line break in a command, which a code span cannot hold.
const LINE_BREAK: &str = "␤";

/// `text` as it is written: on one line, and in curly quotes unless `is_safe` accepts it bare.
pub(super) fn write(text: &str, is_safe: impl Fn(&str) -> bool) -> String {
    let text = escape(text);
    if !text.starts_with(OPEN) && is_safe(&text) { text } else { format!("{OPEN}{text}{CLOSE}") }
}

/// `text` as a paragraph of its own.
pub(super) fn paragraph(text: &str) -> String {
    write(text, |text| {
        let plain_start =
            text.starts_with(char::is_alphabetic) || text.starts_with('`') && !text.starts_with("```");
        plain_start && Field::read(text).is_none() && StatusMark::checkbox(text).is_none()
    })
}

/// Undoes [`write`].
pub(super) fn read(text: &str) -> String {
    unescape(text.strip_prefix(OPEN).and_then(|rest| rest.strip_suffix(CLOSE)).unwrap_or(text))
}

/// `code` as one code span, whatever backticks it holds.
pub(super) fn code_span(code: &str) -> String {
    let code = code.trim().replace("\r\n", "\n").replace(['\n', '\r'], LINE_BREAK);
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{pad}{code}{pad}{fence}")
}

/// The inside of the code span that `text` starts with, and the text after it.
pub(super) fn split_code(text: &str) -> Option<(&str, &str)> {
    let ticks = |text: &str| text.bytes().take_while(|byte| *byte == b'`').count();
    let fence = Some(ticks(text)).filter(|count| *count > 0)?;
    let mut at = fence;
    loop {
        at += text[at..].find('`')?;
        let run = ticks(&text[at..]);
        if run == fence {
            return Some((text[fence..at].trim(), &text[at + run..]));
        }
        at += run;
    }
}

/// The command that the inside of a code span stands for.
pub(super) fn command(code: &str) -> String {
    if code.is_ascii() { code.into() } else { code.replace(LINE_BREAK, "\n") }
}
