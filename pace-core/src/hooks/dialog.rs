//! A request for approval, worded so that the host's dialog shows all of it.

use crate::base::text::excerpt;
use crate::verdict::approval::{Item, Request};

/// Claude Code cuts a hook's question off past either of these, and the person would approve the rest unseen.
const MOST_LINES: usize = 10;
const MOST_CHARACTERS: usize = 2000;
/// Room for the line that says how much is left for another time.
const RESERVE: usize = 60;
const QUESTION: &str = "pace: do you approve this?";

fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The dialog's text. Items that do not fit are taken out of `request`, and wait for the next dialog.
pub(super) fn fitted(request: &mut Request) -> String {
    let full = format!("{QUESTION}\n{request}");
    if full.lines().count() <= MOST_LINES && length(&full) <= MOST_CHARACTERS {
        return full;
    }
    let goal = request.goal.iter().map(|goal| format!("Goal: {}", excerpt(goal, 300)));
    let mut lines: Vec<_> = [QUESTION.into(), format!("Plan: {}", excerpt(&request.title, 120))]
        .into_iter()
        .chain(goal)
        .collect();
    let mut used = length(&lines.join("\n")) + RESERVE;
    let bullet = |item: &Item| format!("• {}", item.lines().collect::<Vec<_>>().join(" | "));
    let fits = |bullet: &String| {
        used += length(bullet) + 1;
        used <= MOST_CHARACTERS
    };
    let bullets: Vec<_> = request.items.iter().map(bullet).take_while(fits).collect();
    let left = request.items.split_off(bullets.len()).len();
    // The limit is on line breaks, and long lines wrap.
    let room = MOST_LINES - lines.len() - usize::from(left > 0);
    lines.extend(bullets.chunks(bullets.len().div_ceil(room).max(1)).map(|row| row.join(" ")));
    lines.extend((left > 0).then(|| format!("Not part of this: {left} more, to be asked later.")));
    lines.join("\n")
}
