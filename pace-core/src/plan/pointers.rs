//! What a plan says about itself outside its phases: goal, current phase, next step and overall status.

use std::borrow::Cow;

use super::claim::{Form, StatusMark, deciding};
use super::entry::{self, Entry};
use super::field::{Field, Key};
use super::gap::Gap;
use super::label::{self, Label, Rank};
use super::topic::Topic;
use super::vocabulary::HERE;
use super::words::word_starts;
use super::{Status, literal};
use crate::base::markdown::{Block, Kind, Outline};

/// Where a pointer is written.
#[derive(Debug, Clone, Copy)]
pub(super) enum Slot<'a> {
    Text(&'a str),
    /// A section with nothing to replace, by the index of its heading.
    Under(usize),
}

#[derive(Debug, Default)]
pub(super) struct Pointers<'a> {
    pub goal: Option<String>,
    pub current: Option<Slot<'a>>,
    pub next: Option<Slot<'a>>,
    /// The first item of a Next Step section that is a list, which is read but never replaced.
    listed_next: Option<&'a str>,
    /// A line such as "Currently in Phase 3" in a Status section.
    here: Option<&'a str>,
    /// Statuses of the whole plan.
    pub statements: Vec<StatusMark<'a>>,
}

impl<'a> Pointers<'a> {
    pub fn read(outline: &Outline<'a>, gaps: &[Gap]) -> Self {
        let mut pointers = Self::default();
        for gap in gaps.iter().filter(|gap| gap.topic != Topic::Aside) {
            let blocks = &outline.blocks[gap.blocks.clone()];
            if let [heading @ Block { kind: Kind::Heading(_), .. }, below @ ..] = blocks {
                pointers.section(outline, gap, heading, below);
            }
            for block in blocks.iter().filter(|block| !matches!(block.kind, Kind::Header | Kind::Row)) {
                pointers.line(block, gap.topic);
            }
        }
        pointers
    }

    fn section(&mut self, outline: &Outline<'a>, gap: &Gap, heading: &Block<'a>, below: &[Block<'a>]) {
        if Field::read(heading.text).is_some_and(|field| !field.value.is_empty()) {
            return;
        }
        let is_text = |block: &&Block| {
            matches!(block.kind, Kind::Line | Kind::Item) && Field::read(block.text).is_none()
        };
        let first = below.first().filter(is_text);
        let under = Slot::Under(gap.blocks.start);
        match gap.topic {
            Topic::Goal if self.goal.is_none() => {
                self.goal = text_of(below.iter().filter(is_text).map(|block| block.text));
            }
            Topic::CurrentPhase if self.current.is_none() => {
                let lines = || {
                    below.iter().filter(is_text).filter(|block| StatusMark::checkbox(block.text).is_none())
                };
                let pointer = lines().find(|block| named_phase(block.text).is_some()).or(lines().next());
                self.current = Some(pointer.map_or(under, |block| Slot::Text(block.text)));
            }
            Topic::NextStep if self.next.is_none() => {
                let is_list = |block: &Block| {
                    block.kind == Kind::Item && (below.len() > 1 || entry::mark(block.text).is_some())
                };
                self.listed_next = first.filter(|block| is_list(block)).map(|block| block.text);
                self.next = Some(first.filter(|block| !is_list(block)).map_or(under, |first| {
                    let lines = below.iter().zip(first.line..).skip(1);
                    let more = lines.take_while(|(block, line)| {
                        block.kind == Kind::Line && block.line == *line && is_text(block)
                    });
                    let last = more.last().map_or(first, |(block, _)| block);
                    Slot::Text(
                        &outline.source[outline.range_of(first.text).start..outline.range_of(last.text).end],
                    )
                }));
            }
            Topic::Status => first.into_iter().for_each(|block| self.statement(block.text)),
            _ => {}
        }
    }

    fn line(&mut self, block: &Block<'a>, topic: Topic) {
        let is_near_top = topic == Topic::Preamble || topic.is_about_the_plan();
        match Field::read(block.text).filter(|field| !field.value.is_empty()) {
            Some(Field { key: Key::Status, value }) if is_near_top => self.statement(value),
            Some(Field { key: Key::Goal, value }) if self.goal.is_none() => self.goal = text_of([value]),
            Some(Field { key: Key::CurrentPhase, value }) if !matches!(self.current, Some(Slot::Text(_))) => {
                self.current = Some(Slot::Text(value));
            }
            Some(Field { key: Key::NextStep, value }) if is_near_top => {
                _ = self.next.get_or_insert(Slot::Text(value))
            }
            _ => {}
        }
    }

    fn statement(&mut self, text: &'a str) {
        if word_starts(text).next().is_some_and(|words| HERE.starts(words)) && named_phase(text).is_some() {
            self.here = Some(text);
        } else {
            // "Done: the parser" heads a list, and "Phase 1 complete" says nothing of the rest.
            let is_whole = |claim: &StatusMark| StatusMark::read(text).is_some() && claim.form == Form::Word;
            let claim = status_in(text).filter(|claim| !claim.tail.starts_with([':', '：']));
            self.statements.extend(claim.filter(|claim| !claim.status.is_settled() || is_whole(claim)));
        }
    }

    pub fn next_step(&self) -> Option<String> {
        match self.next? {
            Slot::Text(text) => text_of(text.lines().map(str::trim)),
            Slot::Under(_) => {
                text_of(self.listed_next.map(|text| entry::mark(text).map_or(text, |(_, rest)| rest.trim())))
            }
        }
    }

    pub fn current_text(&self) -> Option<&'a str> {
        match self.current? {
            Slot::Text(text) => Some(text),
            Slot::Under(_) => None,
        }
    }

    /// The text that points at a phase as being under way, and that phase's id.
    pub fn started_phase(&self) -> Option<(&'a str, Cow<'a, str>)> {
        let text = self.current_text().or(self.here)?;
        let is_under_way = status_in(text).is_none_or(|claim| claim.status == Status::InProgress);
        Some((text, named_phase(text).filter(|_| is_under_way)?))
    }
}

/// The id of the first phase that `text` names, or that it is.
pub(super) fn named_phase(text: &str) -> Option<Cow<'_, str>> {
    let plain = text.trim_start_matches(['*', '`', ' ']);
    let mut labels = std::iter::once(plain).chain(word_starts(text)).filter_map(Label::read);
    let label = labels.find(|label| label.rank != Rank::Number && !label.id.is_empty());
    let bare = || {
        label::id(plain)
            .filter(|(id, rest)| id.starts_with(char::is_numeric) && !rest.starts_with(['/', '%']))
    };
    label.map(|label| label.id).or_else(|| bare().map(|(id, _)| id))
}

/// The status that `text` starts with, or that it gives to the phase that it names.
pub(super) fn status_in(text: &str) -> Option<StatusMark<'_>> {
    StatusMark::read(text)
        .or_else(|| deciding(&Some(Entry::read(text, false)).filter(Entry::is_named)?.claims).copied())
}

/// `lines` as one text, without a template's `[placeholders]`.
fn text_of<'a>(lines: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let is_placeholder = |line: &&str| line.starts_with('[') && line.find(']') == Some(line.len() - 1);
    let lines: Vec<_> = lines.into_iter().filter(|line| !is_placeholder(line)).collect();
    Some(literal::read(&lines.join(" "))).filter(|text| !text.is_empty())
}
