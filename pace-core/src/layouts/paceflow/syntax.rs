//! The small forms that all the artifacts share: ids, marks and fields.

use std::ops::Range;

use super::words::Phrase;
use crate::base::markdown::{Block, Kind, Outline};
use crate::base::text::merge_marker;
use crate::plan::Status;
use crate::{Error, Result};

pub(super) const ARCHIVE: &str = "<!-- ARCHIVE -->";
pub(super) const CHANGE: &str = "CHG-";
pub(super) const HOTFIX: &str = "HOTFIX-";

pub(super) type Splice = (Range<usize>, String);

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// What follows an id, without the punctuation between them.
fn after_id(rest: &str) -> &str {
    rest.trim_start_matches(['*', ']', '`']).trim_start_matches([':', '：', ' ', '\u{3000}', '\t'])
}

/// The change id that `text` starts with, and the rest.
pub(super) fn change_id(text: &str) -> Option<(String, &str)> {
    let text = text.trim_start_matches(['*', '[', '`', ' ']);
    let starts = |kind: &&str| text.get(..kind.len()).is_some_and(|start| start.eq_ignore_ascii_case(kind));
    let dated = &text[[CHANGE, HOTFIX].into_iter().find(starts)?.len()..];
    let number = dated.get(8..).filter(|_| digits(dated) == 8)?.strip_prefix('-')?;
    let end = text.len() - number.len() + Some(digits(number)).filter(|&count| count > 0)?;
    Some((text[..end].to_ascii_uppercase(), after_id(&text[end..])))
}

/// Every change id in `text`.
pub(super) fn change_ids(text: &str) -> impl Iterator<Item = String> {
    let starts = text.match_indices(CHANGE).chain(text.match_indices(HOTFIX));
    starts.filter_map(|(at, _)| Some(change_id(&text[at..])?.0))
}

/// What puts changes in the order of their making.
pub(super) fn age(id: &str) -> &str {
    id.split_once('-').map_or("", |(_, dated)| dated)
}

/// The number of the `T-NNN` that `text` starts with, and the rest.
pub(super) fn task_number(text: &str) -> Option<(u32, &str)> {
    let number = text.trim_start_matches(['*', '`']).strip_prefix(['T', 't'])?.strip_prefix('-')?;
    let (number, rest) = number.split_at(digits(number));
    Some((number.parse().ok()?, after_id(rest)))
}

/// Every task number in `text`.
pub(super) fn task_numbers(text: &str) -> impl Iterator<Item = u32> {
    let starts = text
        .match_indices("T-")
        .filter(|(at, _)| !text[..*at].ends_with(|c: char| c.is_ascii_alphanumeric()));
    starts.filter_map(|(at, _)| Some(task_number(&text[at..])?.0))
}

pub(super) fn task_id(number: u32) -> String {
    format!("T-{number:03}")
}

/// The checkbox that `text` starts with, what it says, and the rest.
pub(super) fn read_checkbox(text: &str) -> Option<(&str, Status, &str)> {
    let (inside, rest) = text.strip_prefix('[')?.split_once(']')?;
    let mark = &text[..text.len() - rest.len()];
    let all = [Status::Pending, Status::InProgress, Status::Complete, Status::Blocked, Status::Skipped];
    let known = all.into_iter().find(|status| status.checkbox().eq_ignore_ascii_case(mark));
    let is_box = inside.chars().count() <= 1 && !rest.starts_with('(');
    is_box.then(|| (mark, known.unwrap_or(Status::Unknown), rest.trim_start()))
}

/// The value in `text`, if it is the field `**name**: value`. It is a slice of `text`, even when empty.
pub(super) fn field(text: &str, name: Phrase) -> Option<&str> {
    let label = text.trim_start_matches(['*', '>', ' ']);
    let rest = name.iter().find_map(|name| label.strip_prefix(name))?;
    let value = rest.trim_start_matches('*').strip_prefix([':', '：'])?;
    Some(value.strip_prefix("**").unwrap_or(value).trim_start())
}

pub(super) fn is_heading(block: &Block) -> bool {
    matches!(block.kind, Kind::Heading(_))
}

/// An artifact that is fit to be changed.
pub(super) fn whole(text: &str) -> Result<Outline<'_>> {
    let outline = Outline::parse(text);
    let archived = merge_marker(&text[outline.end..]).map(|line| {
        (
            crate::base::text::line_at(text, outline.end) + line - 1,
            "a merge conflict is unresolved below the archive line",
        )
    });
    match outline.damage.first().copied().or(archived) {
        Some((line, cause)) => {
            Err(Error::invalid(format!("line {line}: {cause}"), "Repair the file at that line."))
        }
        None => Ok(outline),
    }
}

/// Where the lead of the section called `name` ends, or else the active zone.
pub(super) fn end_of_lead(outline: &Outline, name: Phrase) -> usize {
    let heading = outline.heading(name);
    outline.end_before(heading.map_or(outline.blocks.len(), |at| at + 1 + outline.lead(at).len()))
}

/// The whole line that starts at `start`, with its ending.
pub(super) fn line_at(text: &str, start: usize) -> Range<usize> {
    let end = text[start..].find(['\n', '\r']).map_or(text.len(), |at| start + at + 1);
    start..end + usize::from(text[..end].ends_with('\r') && text[end..].starts_with('\n'))
}
