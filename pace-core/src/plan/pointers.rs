//! What a plan says about itself outside its phases: goal, current phase, next step and overall status.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::claim::{Claim, Form, deciding};
use super::entry::{self, Entry};
use super::field::{Field, Key};
use super::label::{self, Label, Rank};
use super::survey::Gap;
use super::topic::Topic;
use super::vocabulary::{HERE, NOTHING};
use super::words::word_starts;
use super::{Plan, Reason, Status, literal};
use crate::markdown::{Block, Kind, Outline, cells};
use crate::text::excerpt;

const MISSING: &str = "names a phase that has no status anywhere";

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
    pub statements: Vec<Claim<'a>>,
    /// Lines that show open work in a section that is not a phase.
    strays: Vec<&'a str>,
    /// Lines outside the phases that name one as a list of phases would, each with the id.
    mentions: Vec<(&'a str, Cow<'a, str>)>,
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
            if !gap.topic.is_about_the_plan() {
                pointers.mentions.extend(blocks.iter().filter_map(mention));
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
                let lines =
                    || below.iter().filter(is_text).filter(|block| Claim::checkbox(block.text).is_none());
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
            Topic::Remaining | Topic::Preamble => {}
            _ => {
                let entry = Entry::read(heading.text, true);
                let is_open = |claim: &Claim| {
                    claim.form == Form::Word && !claim.status.is_settled() && !claim.is_pointer()
                };
                self.strays.extend(entry.claims.iter().any(is_open).then_some(heading.text));
            }
        }
    }

    fn line(&mut self, block: &Block<'a>, topic: Topic) {
        let is_near_top = topic == Topic::Preamble || topic.is_about_the_plan();
        match Field::read(block.text).filter(|field| !field.value.is_empty()) {
            Some(Field { key: Key::Status, value }) if is_near_top => self.statement(value),
            Some(Field { key: Key::Status, value }) => {
                self.strays.extend(
                    Claim::read(value).filter(|claim| !claim.status.is_settled()).map(|_| block.text),
                );
            }
            Some(Field { key: Key::Goal, value }) if self.goal.is_none() => self.goal = text_of([value]),
            Some(Field { key: Key::CurrentPhase, value }) if !matches!(self.current, Some(Slot::Text(_))) => {
                self.current = Some(Slot::Text(value));
            }
            Some(Field { key: Key::NextStep, value }) if is_near_top => {
                _ = self.next.get_or_insert(Slot::Text(value))
            }
            None if topic == Topic::Remaining && block.kind == Kind::Item && block.indent == 0 => {
                let words = block.text.trim_start_matches(|c: char| !c.is_alphanumeric());
                let is_plain =
                    Entry::read(block.text, false).claims.is_empty() && !block.text.starts_with("~~");
                self.strays
                    .extend((is_plain && !words.is_empty() && !NOTHING.starts(words)).then_some(block.text));
            }
            _ => {}
        }
    }

    fn statement(&mut self, text: &'a str) {
        if word_starts(text).next().is_some_and(|words| HERE.starts(words)) && named_phase(text).is_some() {
            self.here = Some(text);
        } else {
            // "Done: the parser" heads a list, and "Phase 1 complete" says nothing of the rest.
            let is_whole = |claim: &Claim| Claim::read(text).is_some() && claim.form == Form::Word;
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

    /// The id of the phase that the plan points at as being under way.
    pub fn started_phase(&self) -> Option<Cow<'a, str>> {
        let text = self.current_text().or(self.here)?;
        named_phase(text).filter(|_| status_in(text).is_none_or(|claim| claim.status == Status::InProgress))
    }

    /// What speaks against a plan whose phases are all finished.
    pub fn loose_ends(&self, outline: &Outline, plan: &Plan) -> Vec<Reason> {
        let reason = |text: &str, what: &str| {
            let block = outline.block_of(text);
            Reason::at(
                block.line,
                format!("\"{}\" {what}; update or remove that line", excerpt(block.text, 80)),
            )
        };
        let current = self.current_text();
        let statements = self.statements.iter().copied().chain(current.and_then(status_in));
        let open = statements.filter(|claim| !claim.status.is_settled() && !claim.is_pointer());
        let mut reasons: Vec<_> =
            open.map(|claim| reason(claim.span, "says that the plan is unfinished")).collect();
        if !self.statements.iter().any(|claim| claim.status == Status::Complete) {
            reasons.extend(self.strays.iter().map(|text| reason(text, "is open work outside every phase")));
            if !self.mentions.is_empty() && !plan.phases.is_empty() {
                // A phase 2 is there as long as its part 2a or 2.1 is.
                let stem = |id: &str| {
                    id.split(|c: char| !c.is_ascii_digit())
                        .next()
                        .filter(|stem| !stem.is_empty())
                        .unwrap_or(id)
                        .to_owned()
                };
                let known: BTreeSet<_> = plan.phases.iter().map(|phase| stem(&phase.id)).collect();
                let missing = self.mentions.iter().filter(|(_, id)| !known.contains(&stem(id)));
                reasons.extend(missing.map(|(text, _)| reason(text, MISSING)));
            }
        }
        if let Some(text) = current.or(self.here).filter(|_| !plan.phases.is_empty())
            && self.started_phase().is_some_and(|id| plan.phase(&id).is_none() && !id.contains('-'))
        {
            reasons.push(reason(text, MISSING));
        }
        reasons
    }
}

/// The text and id of a list item, row or bold line that starts as `Phase 3: Deploy` does.
fn mention<'a>(block: &Block<'a>) -> Option<(&'a str, Cow<'a, str>)> {
    let text = match block.kind {
        Kind::Row => cells(block.text).next()?,
        Kind::Item => block.text,
        Kind::Line if block.text.starts_with('*') => block.text,
        _ => return None,
    };
    let label = Label::read(text.trim_start_matches('*'))
        .filter(|label| label.rank == Rank::Phase && !label.id.is_empty())?;
    Entry::read(text, true).is_set_off.then_some((text, label.id))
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
pub(super) fn status_in(text: &str) -> Option<Claim<'_>> {
    Claim::read(text)
        .or_else(|| deciding(&Some(Entry::read(text, false)).filter(Entry::is_named)?.claims).copied())
}

/// `lines` as one text, without a template's `[placeholders]`.
fn text_of<'a>(lines: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let is_placeholder = |line: &&str| line.starts_with('[') && line.find(']') == Some(line.len() - 1);
    let lines: Vec<_> = lines.into_iter().filter(|line| !is_placeholder(line)).collect();
    Some(literal::read(&lines.join(" "))).filter(|text| !text.is_empty())
}
