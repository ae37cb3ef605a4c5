//! What a section is about, by its heading.

use super::claim::{is_icon, is_separator};
use super::label::{Label, Rank};
use super::vocabulary::{
    ASIDE, CHORES, CURRENT_PHASE, DEFERRED, FOLLOW_UPS, GOAL, LATER, LEFT, NEXT_STEP, NEXT_STEPS, PHASES,
    REMAINING, REST, STATUS, WORK,
};
use super::words::{is_spaced_letter, word_starts};
use crate::base::markdown::after;
use crate::base::text::among;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    /// What comes before the first section.
    Preamble,
    Goal,
    NextStep,
    CurrentPhase,
    Status,
    Phases,
    /// Steps, tasks, milestones.
    Work,
    /// Work that is left, whether or not it has boxes.
    Remaining,
    /// Notes, decisions, criteria, future work: nothing in it is owed.
    Aside,
    Other,
}

impl Topic {
    pub fn of(heading: &str) -> Self {
        let name = name_of(heading);
        let named = [
            (Self::Goal, &GOAL),
            (Self::NextStep, &NEXT_STEP),
            (Self::CurrentPhase, &CURRENT_PHASE),
            (Self::Status, &STATUS),
            (Self::Other, &NEXT_STEPS),
        ];
        if let Some((topic, _)) = named.iter().find(|(_, words)| words.is(name)) {
            return if PHASES.is(name) { Self::Phases } else { *topic };
        }
        let is_later = LATER.within(heading);
        if (is_left(name) || REST.starts(name)) && !is_later && !PHASES.ends(name) {
            return Self::Remaining;
        }
        if ASIDE.ends(name) || is_later {
            return Self::Aside;
        }
        let listed = [(Self::Phases, &PHASES), (Self::Work, &WORK)];
        listed
            .iter()
            .find(|(_, words)| words.starts(name) || words.ends(name))
            .map_or(Self::Other, |found| found.0)
    }

    /// Whether a section says where the plan stands, rather than being part of it.
    pub fn is_about_the_plan(self) -> bool {
        matches!(self, Self::Goal | Self::NextStep | Self::CurrentPhase | Self::Status)
    }
}

/// Whether `name` calls what follows it the work that is left: "TODO", "Remaining steps", but not "Todo list view".
pub(super) fn is_left(name: &str) -> bool {
    let rest =
        [&LEFT, &REMAINING].into_iter().filter_map(|words| words.strip(name)).min_by_key(|rest| rest.len());
    rest.map(str::trim_start).is_some_and(|rest| {
        let is_remark = ["before ", "- ", "– "].iter().any(|start| rest.starts_with(start));
        rest.is_empty() || is_remark || CHORES.ends(rest) || PHASES.is(rest)
    })
}

/// What a list of work that is put off may be called.
const LISTS: &str = "work tasks items ideas steps features enhancements improvements considerations extensions extras \
    follow-ups phases milestones versions releases for now this pr and or /";

/// Whether a heading does nothing but put its section off: "Future work", "Polish (optional)", but not "Future dates".
pub(super) fn puts_off(heading: &str) -> bool {
    let remark = heading.split_once(['(', '（']).and_then(|(_, remark)| LATER.strip(remark));
    let is_all = |rest: &str| LATER.is(rest.trim()) || rest.split_whitespace().all(|word| among(LISTS, word));
    remark.is_some_and(names_nothing_else) || LATER.strip(name_of(heading)).is_some_and(is_all)
}

/// Whether a heading puts off even the tasks that have an id, which "Follow-ups" and "Deferred revenue" do not.
pub(super) fn defers(heading: &str) -> bool {
    word_starts(heading).filter_map(|words| DEFERRED.strip(words)).any(names_nothing_else)
        || puts_off(heading) && !FOLLOW_UPS.within(heading)
}

/// Whether `rest`, which follows a word such as "deferred", leaves that word to speak of the work and not of some thing.
fn names_nothing_else(rest: &str) -> bool {
    let next = rest.trim_start().split(|c: char| !is_spaced_letter(c) && c != '-').next().unwrap_or_default();
    next.trim_matches('-').is_empty()
        || among(LISTS, next)
        || among("to until till from by in if after post v but", next)
        || LATER.starts(next)
}

/// A heading without its number, decoration, translation, or remark: "Goal" in `## 1. 🎯 Goal (v2)`.
pub(super) fn name_of(heading: &str) -> &str {
    let is_decoration = |c| is_separator(c) || is_icon(c) || matches!(c, '*' | '_' | '.' | ')');
    let text = heading.trim_start_matches(is_decoration);
    let number = Label::read(text).filter(|label| label.rank == Rank::Number);
    let text = number.map_or(text, |label| after(text, label.text));
    text.split([':', '：', '(', '（', '/', '—']).next().unwrap_or(text).trim_matches(is_decoration)
}
