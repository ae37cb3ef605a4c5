//! One walk over a file's sections that finds every place where a phase is listed, and what lies outside them.

use std::ops::Range;

use super::body::Body;
use super::claim::{Form, StatusMark, is_icon};
use super::entry::{Entry, names_phase};
use super::field::{Field, status_value};
use super::gap::Gap;
use super::label::Rank;
use super::table::Columns;
use super::topic::{Topic, name_of};
use super::vocabulary::{BACKGROUND, SUMMARY, TOTAL};
use crate::base::markdown::{Block, Kind};

/// One place that lists a phase: a section, a list item, a table row, or a line in place of a heading.
#[derive(Debug, Clone)]
pub(super) struct Listing<'a> {
    pub kind: Kind,
    /// The blocks that it takes up. The first names it.
    pub blocks: Range<usize>,
    pub entry: Entry<'a>,
    pub body: Body<'a>,
    /// The topic of the section that it stands in.
    pub topic: Topic,
    /// How many top headings and further goals come before it. Each may start another plan.
    pub round: usize,
}

impl<'a> Listing<'a> {
    pub fn claims(&self) -> impl Iterator<Item = &StatusMark<'a>> {
        self.entry.claims.iter().chain(&self.body.claims)
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }

    /// Plain headings are no siblings of labelled ones: "Context" does not follow from "1. Setup".
    fn sibling_kind(&self) -> (Kind, bool) {
        (self.kind, self.is_heading() && self.entry.label.is_none())
    }

    pub fn is_stated(&self) -> bool {
        self.claims().any(|claim| !claim.is_blank())
    }

    pub fn has_marks(&self) -> bool {
        self.is_stated() || self.body.has_marks()
    }
}

/// How much it takes for something to count as a phase.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Confidence {
    /// It counts.
    Sure,
    /// It counts, and so do its siblings that lack a mark: finished phases must not hide unmarked ones.
    Marked,
    /// It is marked, but nothing else makes it a phase, so it counts only with another like it.
    Alike,
    /// It counts if a sibling of its kind is marked.
    Follows,
}

pub(super) struct Survey<'s, 'a> {
    blocks: &'s [Block<'a>],
    /// Whether to settle for things that only look like phases, the file having no better.
    pub is_lenient: bool,
    /// Whether a lenient survey has a flat checklist to fall back on.
    has_boxes: bool,
    /// Whether a lenient survey has only status lines nested in items to go by, so that numbered items are steps.
    tracks_items: bool,
    round: usize,
    has_goal: bool,
    pub title: Option<usize>,
    pub listings: Vec<Listing<'a>>,
    /// In file order. A heading is always the first block of its gap.
    pub gaps: Vec<Gap>,
}

impl<'s, 'a> Survey<'s, 'a> {
    pub fn of(blocks: &'s [Block<'a>]) -> Self {
        let walk = |is_lenient| {
            let has_boxes =
                is_lenient && blocks.iter().any(|block| StatusMark::checkbox(block.text).is_some());
            let mut survey = Self {
                blocks,
                is_lenient,
                has_boxes,
                tracks_items: is_lenient
                    && !has_boxes
                    && blocks.iter().any(|block| block.indent > 0 && status_value(block.text).is_some()),
                round: 0,
                has_goal: false,
                title: title(blocks),
                listings: Vec::new(),
                gaps: Vec::new(),
            };
            survey.section(0..blocks.len(), Topic::Preamble);
            survey
        };
        Some(walk(false)).filter(|survey| !survey.listings.is_empty()).unwrap_or_else(|| walk(true))
    }

    fn section(&mut self, range: Range<usize>, topic: Topic) {
        let mut children = Vec::new();
        let mut columns = None;
        // Where the box that the block at hand is nested in ends.
        let mut box_end = 0;
        let mut index = range.start;
        while index < range.end {
            let block = &self.blocks[index];
            if block.kind == Kind::Header {
                columns = Columns::read(block.text);
            }
            let found = match block.kind {
                Kind::Heading(_) => self.heading(index, topic),
                Kind::Item => self.item(index, range.end, topic, index < box_end),
                Kind::Line => self.line(index, range.end, topic),
                Kind::Row => columns.and_then(|columns| self.row(index, columns, topic)),
                Kind::Header => None,
            };
            if StatusMark::checkbox(block.text).is_some() {
                box_end = box_end.max(block.next);
            }
            // Phases may be nested in a plain item, so only a heading's section is stepped over.
            let end = if matches!(block.kind, Kind::Heading(_)) { block.next } else { index + 1 };
            let end = found.as_ref().map_or(end, |(_, listing)| listing.blocks.end);
            children.push((index..end, found));
            index = end;
        }
        let mut kinds: Vec<((Kind, bool), usize)> = Vec::new();
        for (standing, listing) in children.iter().flat_map(|child| &child.1) {
            let weight = match standing {
                Confidence::Marked => 2,
                Confidence::Alike => 1,
                Confidence::Sure | Confidence::Follows => continue,
            };
            match kinds.iter_mut().find(|(kind, _)| *kind == listing.sibling_kind()) {
                Some((_, total)) => *total += weight,
                None => kinds.push((listing.sibling_kind(), weight)),
            }
        }
        let is_backed = |listing: &Listing| {
            kinds.iter().any(|&(kind, total)| kind == listing.sibling_kind() && total >= 2)
        };
        for (blocks, found) in children {
            match found {
                Some((standing, listing)) if standing == Confidence::Sure || is_backed(&listing) => {
                    self.listings.push(Listing { round: self.round, ..listing });
                }
                _ => self.pass_over(blocks, topic),
            }
        }
    }

    fn pass_over(&mut self, blocks: Range<usize>, outer: Topic) {
        let block = &self.blocks[blocks.start];
        let Kind::Heading(level) = block.kind else {
            match self.gaps.last_mut().filter(|gap| gap.blocks.end == blocks.start) {
                Some(gap) => gap.blocks.end = blocks.end,
                None => self.gaps.push(Gap { blocks, topic: outer }),
            }
            return;
        };
        self.round += usize::from(level == 1);
        let topic = match Topic::of(block.text) {
            _ if self.title == Some(blocks.start) => Topic::Preamble,
            Topic::Other | Topic::Work | Topic::Aside if level == 1 && block.text.contains([':', '：']) => {
                Topic::Preamble
            }
            Topic::Other | Topic::Work if outer == Topic::Aside => outer,
            topic => topic,
        };
        self.round += usize::from(topic == Topic::Goal && std::mem::replace(&mut self.has_goal, true));
        self.gaps.push(Gap { blocks: blocks.start..blocks.start + 1, topic });
        self.section(blocks.start + 1..blocks.end, topic);
    }

    fn listing(&self, blocks: Range<usize>, entry: Entry<'a>, topic: Topic) -> Listing<'a> {
        let body = Body::read(self.blocks, blocks.start + 1..blocks.end);
        Listing { kind: self.blocks[blocks.start].kind, blocks, entry, body, topic, round: 0 }
    }

    fn heading(&self, index: usize, topic: Topic) -> Option<(Confidence, Listing<'a>)> {
        let block = &self.blocks[index];
        if self.title == Some(index) {
            return None;
        }
        let entry = Entry::read(block.text, true);
        let mut inside = index + 1..block.next;
        if entry.rank() == Some(Rank::Phase) {
            // A deeper heading is a phase of its own, unless it is numbered as a part of this one.
            let is_part = |inner: &Entry| {
                inner.id().strip_prefix(entry.id()).is_some_and(|rest| !rest.starts_with(char::is_numeric))
            };
            let is_own = |inner: Entry| inner.is_set_off && !is_part(&inner);
            let end = inside.find(|&at| {
                matches!(self.blocks[at].kind, Kind::Heading(_)) && self.phase_at(at).is_some_and(is_own)
            });
            return Some((Confidence::Sure, self.listing(index..end.unwrap_or(block.next), entry, topic)));
        }
        // Among the phases, "P1 Goal" is one of them.
        let is_counted = entry.is_named() || topic == Topic::Phases && entry.label.is_some();
        let own_topic = if is_counted { Topic::Other } else { Topic::of(block.text) };
        let may_be_phase =
            entry.is_named() || topic == Topic::Phases || self.is_lenient && block.kind != Kind::Heading(1);
        let is_section = own_topic.is_about_the_plan() || own_topic == Topic::Phases;
        if !may_be_phase || is_section || topic == Topic::Aside {
            return None;
        }
        let is_listed = |at: usize| {
            self.phase_at(at).is_some_and(|inner| {
                matches!(self.blocks[at].kind, Kind::Heading(_))
                    || inner.is_set_off && !inner.claims.is_empty()
            })
        };
        if inside.any(is_listed) {
            return None;
        }
        let listing = self.listing(index..block.next, entry, topic);
        let has_subheadings =
            || self.blocks[index + 1..block.next].iter().any(|b| matches!(b.kind, Kind::Heading(_)));
        let standing = match listing.entry.rank() {
            Some(Rank::Step) if listing.has_marks() => Confidence::Marked,
            Some(Rank::Step) if self.is_lenient => Confidence::Sure,
            Some(Rank::Step) => Confidence::Follows,
            _ if own_topic == Topic::Aside && listing.body.claims.is_empty() => return None,
            _ if topic == Topic::Phases && listing.has_marks() => Confidence::Marked,
            None if SUMMARY.is(name_of(block.text)) => return None,
            _ if topic == Topic::Phases && self.is_lenient => Confidence::Sure,
            Some(_) if listing.is_stated() => Confidence::Marked,
            Some(_) => Confidence::Follows,
            None if topic == Topic::Phases => Confidence::Follows,
            None if listing.entry.title.is_empty() || BACKGROUND.is(name_of(block.text)) => return None,
            None if has_subheadings() && (own_topic == Topic::Work || listing.body.claims.len() != 1) => {
                return None;
            }
            None if topic == Topic::Work && listing.is_stated() => Confidence::Marked,
            None if topic == Topic::Work => Confidence::Follows,
            None if own_topic != Topic::Other => return None,
            None if listing.claims().any(|claim| claim.span.as_ptr() > listing.entry.title.as_ptr()) => {
                Confidence::Alike
            }
            None => Confidence::Follows,
        };
        Some((standing, listing))
    }

    fn item(
        &self,
        index: usize,
        limit: usize,
        topic: Topic,
        is_in_box: bool,
    ) -> Option<(Confidence, Listing<'a>)> {
        let block = &self.blocks[index];
        let needs_label = is_in_box || !self.is_lenient && topic != Topic::Phases;
        if matches!(topic, Topic::Aside | Topic::Goal | Topic::NextStep | Topic::CurrentPhase)
            || needs_label && !names_phase(block.text)
            || Field::read(block.text).is_some_and(|_| !block.text.contains('|'))
        {
            return None;
        }
        let entry = Entry::read(block.text, false);
        let entry = if topic == Topic::Phases { entry.or_led_by_status(block.text) } else { entry };
        let is_boxed = StatusMark::checkbox(block.text).is_some();
        let is_bracketed = !is_boxed && block.text.starts_with('[') && !entry.claims.is_empty();
        let is_labelled = entry.rank() == Some(Rank::Phase)
            && !entry.id().is_empty()
            && (entry.is_set_off || entry.title.is_empty());
        let is_step = entry.rank() == Some(Rank::Step) && entry.is_set_off;
        let is_tracked = block.is_numbered && self.tracks_items;
        let counts = match topic {
            _ if is_labelled => true,
            _ if is_in_box => false,
            Topic::Phases => {
                is_boxed || has_tag(block.text) || block.is_numbered || self.is_lenient || entry.is_named()
            }
            Topic::Work => self.is_lenient && !is_boxed,
            Topic::Status if self.is_lenient && !self.has_boxes => !entry.title.is_empty(),
            _ => self.is_lenient && !is_boxed && (is_bracketed || is_step || is_tracked),
        };
        if !counts {
            return None;
        }
        // Fields that are not indented under the item are still its own.
        let end = (block.next..limit).find(|&at| {
            self.blocks[at].line > self.blocks[at - 1].line + 1 || Field::read(self.blocks[at].text).is_none()
        });
        let listing = self.listing(index..end.unwrap_or(limit), entry, topic);
        let standing = match topic {
            // One `Name: status` may be the state of anything.
            Topic::Status if listing.is_stated() && !(is_labelled || is_bracketed || is_step) => {
                Confidence::Alike
            }
            _ if listing.is_stated() => Confidence::Marked,
            _ if listing.has_marks() && (is_labelled || topic == Topic::Phases) => Confidence::Marked,
            Topic::Phases if is_labelled && self.is_lenient => Confidence::Sure,
            _ => Confidence::Follows,
        };
        Some((standing, listing))
    }

    /// A line such as `**Phase 2: Bake**`, which owns what follows it as a heading would.
    fn line(&self, index: usize, limit: usize, topic: Topic) -> Option<(Confidence, Listing<'a>)> {
        let names = |at: usize| {
            let block = &self.blocks[at];
            let entry =
                (block.kind == Kind::Line).then(|| Entry::read(block.text, block.text.starts_with('*')))?;
            let is_unit = entry.rank() == Some(Rank::Phase) || self.is_lenient && entry.is_named();
            (is_unit && entry.is_set_off && !entry.id().is_empty()).then_some(entry)
        };
        let entry = names(index).filter(|_| topic != Topic::Aside && !topic.is_about_the_plan())?;
        let is_prose =
            topic != Topic::Phases && entry.claims.is_empty() && !self.blocks[index].text.starts_with('*');
        if is_prose {
            return None;
        }
        let ends = |&at: &usize| match self.blocks[at].kind {
            Kind::Heading(_) => true,
            Kind::Item => self.phase_at(at).is_some_and(|entry| entry.is_set_off),
            _ => names(at).is_some(),
        };
        let listing = self.listing(index..(index + 1..limit).find(ends).unwrap_or(limit), entry, topic);
        let standing = match topic {
            _ if listing.has_marks() => Confidence::Marked,
            Topic::Phases if self.is_lenient => Confidence::Sure,
            _ => Confidence::Follows,
        };
        Some((standing, listing))
    }

    fn row(&self, index: usize, columns: Columns, topic: Topic) -> Option<(Confidence, Listing<'a>)> {
        // A table of phases among the results may be all that a report has.
        let is_last_resort = self.is_lenient && !self.has_boxes && columns.unit == Some(Rank::Phase);
        let row = columns.row(self.blocks[index].text).filter(|_| topic != Topic::Aside || is_last_resort)?;
        if row.entry.label.is_none() && TOTAL.is(name_of(row.entry.title)) {
            return None;
        }
        let is_phase = row.entry.rank() == Some(Rank::Phase) && row.entry.is_set_off
            || columns.unit == Some(Rank::Phase) && (row.entry.label.is_some() || !row.claim.is_blank())
            || topic == Topic::Phases && (self.is_lenient || columns.unit.is_none());
        if !is_phase {
            return None;
        }
        let is_read = row.claim.form == Form::Box || !row.claim.span.is_empty();
        let mut listing = self.listing(index..index + 1, row.entry, topic);
        listing.body.claims.push(row.claim);
        Some((if is_read { Confidence::Marked } else { Confidence::Follows }, listing))
    }

    /// The entry at `index`, if it is labelled as a phase.
    fn phase_at(&self, index: usize) -> Option<Entry<'a>> {
        let block = &self.blocks[index];
        names_phase(block.text).then(|| Entry::read(block.text, matches!(block.kind, Kind::Heading(_))))
    }
}

/// Whether `text` starts as a status would, with an icon or with brackets that are no link, whatever they say.
fn has_tag(text: &str) -> bool {
    text.starts_with(is_icon)
        || text.starts_with('[') && text.split_once(']').is_some_and(|(_, rest)| rest.starts_with(' '))
}

/// The first heading, if it is a top one, and not merely the first of several phases.
fn title(blocks: &[Block]) -> Option<usize> {
    let first = blocks.iter().position(|block| matches!(block.kind, Kind::Heading(_)))?;
    let is_phase = |block: &Block| block.kind == Kind::Heading(1) && Entry::read(block.text, true).is_named();
    let is_first_of_many = is_phase(&blocks[first]) && blocks[first + 1..].iter().any(is_phase);
    (blocks[first].kind == Kind::Heading(1) && !is_first_of_many).then_some(first)
}
