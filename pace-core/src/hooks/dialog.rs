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

/// How much of a phase's tasks is shown.
#[derive(Clone, Copy)]
struct Detail {
    tasks: usize,
    bytes_each: usize,
}

/// From the fullest to the barest. Tasks bind nobody, so they give way before a phase is left for another dialog.
const DETAILS: [Detail; 5] = [
    Detail { tasks: usize::MAX, bytes_each: MOST_CHARACTERS },
    Detail { tasks: usize::MAX, bytes_each: 120 },
    Detail { tasks: usize::MAX, bytes_each: 60 },
    Detail { tasks: 8, bytes_each: 60 },
    Detail { tasks: 3, bytes_each: 60 },
];

/// The headline of `item`, its tasks if it has any, and its terms.
fn parts(item: &Item, detail: Detail) -> Vec<String> {
    let all = item.shown_tasks();
    let mut tasks: Vec<_> =
        all.iter().take(detail.tasks).map(|task| excerpt(task, detail.bytes_each)).collect();
    tasks.extend(
        (all.len() > tasks.len()).then(|| format!("and {} more in the plan", all.len() - tasks.len())),
    );
    let tasks = (!tasks.is_empty()).then(|| format!("tasks: {}", tasks.join("; ")));
    let terms = Some(item.terms().collect::<Vec<_>>().join(" | ")).filter(|terms| !terms.is_empty());
    [item.headline()].into_iter().chain(tasks).chain(terms).collect()
}

fn fits(text: &str) -> bool {
    text.lines().count() <= MOST_LINES && length(text) <= MOST_CHARACTERS
}

/// The dialog's text. Items that do not fit are taken out of `request`, and wait for the next dialog.
pub(super) fn fitted(request: &mut Request) -> String {
    let full = format!("{QUESTION}\n{request}");
    if fits(&full) {
        return full;
    }
    let goal = request.goal.iter().map(|goal| format!("Goal: {}", excerpt(goal, 600)));
    let head: Vec<_> = [QUESTION.into(), excerpt(&request.heading(), 240)].into_iter().chain(goal).collect();
    let decided = (!request.decisions.is_empty())
        .then(|| format!("Decided: {}", excerpt(&request.decisions.join(" • "), 300)));
    let around = |body: Vec<String>, left: usize| {
        let left = (left > 0).then(|| format!("Not part of this: {left} more, to be asked later."));
        head.iter().cloned().chain(body).chain(decided.clone()).chain(left).collect::<Vec<_>>().join("\n")
    };
    let indented = request.items.iter().map(|item| format!("  {}", parts(item, DETAILS[0]).join("\n    ")));
    let text = around(indented.collect(), 0);
    if fits(&text) {
        return text;
    }
    let room = MOST_CHARACTERS - RESERVE - length(&around(Vec::new(), 0));
    let fitting = |detail| {
        let mut used = 0;
        let bullets = request.items.iter().map(|item| format!("• {}", parts(item, detail).join(" | ")));
        let has_room = |bullet: &String| {
            used += length(bullet) + 1;
            used <= room
        };
        bullets.take_while(has_room).collect::<Vec<_>>()
    };
    let whole = DETAILS.into_iter().map(fitting).find(|bullets| bullets.len() == request.items.len());
    let bullets = whole.unwrap_or_else(|| fitting(DETAILS[DETAILS.len() - 1]));
    let left = request.items.split_off(bullets.len()).len();
    // The limit is on line breaks, and long lines wrap.
    let rows = MOST_LINES - around(Vec::new(), left).lines().count();
    around(bullets.chunks(bullets.len().div_ceil(rows).max(1)).map(|row| row.join(" ")).collect(), left)
}
