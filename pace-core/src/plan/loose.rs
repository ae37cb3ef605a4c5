//! What speaks against a plan whose phases are all finished. It is looked for only then.
//!
//! The survey may have missed a phase, or a second round of work, in a form that it does not know. So any open mark
//! that it left behind keeps the plan from being complete, and so does `prose` that says that work is left. Each reason
//! names its line.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::body::Item;
use super::claim::StatusMark;
use super::entry::{Entry, names_phase};
use super::field::{Field, Key};
use super::gap::Gap;
use super::label::{Label, Rank};
use super::pointers::{Pointers, status_in};
use super::survey::{Listing, Survey};
use super::topic::{Topic, name_of};
use super::vocabulary::{ASIDE, BACKGROUND, LATER, NEXT_STEPS, PHASE};
use super::{Plan, Reason, Status, prose};
use crate::base::markdown::{Block, Kind, Outline, cells};
use crate::base::text::excerpt;

pub(super) const MISSING: &str =
    "names a phase that has no status anywhere; give it one, or remove that line";
pub(super) const UNFINISHED: &str = "says that the plan is unfinished; update or remove that line";
const LEFT: &str = "says that work is left; do it and remove that line, or move it under `## Future work`";
pub(super) const STRAY: &str = "is open, outside every phase; tick it or remove it";

pub(super) fn loose_ends(
    outline: &Outline,
    survey: &Survey,
    listings: &[Vec<Listing>],
    pointers: &Pointers,
    plan: &Plan,
) -> Vec<Reason> {
    let is_complete = |claim: &StatusMark| claim.status == Status::Complete;
    let current = pointers.current_text().and_then(status_in);
    let heeds_hints = !pointers.statements.iter().any(is_complete);
    let mut search = Search {
        blocks: &outline.blocks,
        known: plan.phases.iter().map(|phase| stem(&phase.id)).collect(),
        heeds_hints,
        heeds_next_steps: heeds_hints && !current.as_ref().is_some_and(is_complete),
        reasons: Vec::new(),
    };
    for claim in pointers.statements.iter().chain(&current).filter(|claim| claim.is_open()) {
        search.report(outline.block_of(claim.span), UNFINISHED);
    }
    if let Some((text, id)) = pointers.started_phase().filter(|_| !plan.phases.is_empty())
        && plan.phase(&id).is_none()
        && !id.contains('-')
    {
        search.report(outline.block_of(text), MISSING);
    }
    let complete = plan.phases.iter().zip(listings).filter(|(phase, _)| phase.status == Status::Complete);
    complete.flat_map(|(_, copies)| copies).for_each(|listing| search.phase(listing));
    let mut heading = "";
    for gap in &survey.gaps {
        let first = &outline.blocks[gap.blocks.start];
        heading = if matches!(first.kind, Kind::Heading(_)) { first.text } else { heading };
        search.gap(gap, heading);
        // Phases that were only guessed may be a log of what is done, beside a longer list of all the steps.
        let lists_work = matches!(gap.topic, Topic::Phases | Topic::Work);
        if heeds_hints && survey.is_lenient && lists_work && !plan.phases.is_empty() {
            let blocks = outline.blocks[gap.blocks.clone()].iter();
            let mut steps = blocks.filter(|block| block.is_numbered && block.indent == 0);
            if let Some(step) = steps.nth(plan.phases.len()) {
                search.report(step, "is a step with no status; give it one, or remove that line");
            }
        }
    }
    let mut reasons = search.reasons;
    reasons.sort_by_key(|reason| reason.line);
    reasons.dedup_by_key(|reason| reason.line);
    reasons
}

struct Search<'s, 'a> {
    blocks: &'s [Block<'a>],
    /// The [`stem`] of each phase's id.
    known: BTreeSet<&'s str>,
    /// A plan that calls itself complete overrules a hint, but not an open task.
    heeds_hints: bool,
    /// Next steps are the weakest hint, and a Current Phase of "complete" is enough to overrule them.
    heeds_next_steps: bool,
    reasons: Vec<Reason>,
}

impl Search<'_, '_> {
    fn report(&mut self, block: &Block, what: &str) {
        self.reasons.push(Reason::at(block.line, format!("\"{}\" {what}", excerpt(block.text, 80))));
    }

    fn is_missing(&self, id: &str) -> bool {
        !self.known.is_empty() && !self.known.contains(stem(id))
    }

    /// Looks under a complete phase.
    fn phase(&mut self, listing: &Listing) {
        if !self.heeds_hints {
            return;
        }
        // The plain lines of a phase describe it, and a status of its own speaks for them.
        let is_stated = listing.is_stated();
        let mut tasks = listing.body.items.iter().peekable();
        for index in listing.blocks.clone().skip(1) {
            let block = &self.blocks[index];
            if let Some(task) = tasks.next_if(|task| task.block == index) {
                if !is_stated && task.status() == Status::Complete && prose::is_partial(task.text) {
                    self.report(block, "is ticked, but says that it is only partly done");
                }
            } else if block.kind == Kind::Line && mention(block).is_some_and(|id| self.is_missing(&id)) {
                self.report(block, MISSING);
            } else if !is_stated && block.kind == Kind::Item && prose::ends_open(block, None) {
                self.report(block, LEFT);
            } else {
                self.phases_in(block, false);
                self.words(index, None);
            }
        }
    }

    /// Looks in a part of the section under `heading` that is outside every phase.
    fn gap(&mut self, gap: &Gap, heading: &str) {
        let (blocks, topic) = (&self.blocks[gap.blocks.clone()], gap.topic);
        let items = gap.items(self.blocks);
        // A heading may only sound like an aside, as "Follow-up: chat history" does.
        let is_aside = topic == Topic::Aside && (ASIDE.is(name_of(heading)) || !is_under_way(blocks, &items));
        if is_aside {
            let are_notes = self.heeds_hints && ASIDE.is(name_of(heading)) && !LATER.within(heading);
            return blocks.iter().filter(|_| are_notes).for_each(|block| self.phases_in(block, false));
        }
        for item in items.iter().filter(|item| !item.status().is_settled()) {
            let is_hint =
                item.status() == Status::Pending || item.claims.iter().flatten().any(prose::is_plainly_open);
            if gap.is_task(item) || self.heeds_hints && is_hint {
                self.report(&Block { text: item.text, ..self.blocks[item.block] }, STRAY);
            }
        }
        if !self.heeds_hints && topic != Topic::Aside {
            return;
        }
        let is_background = topic == Topic::Goal || BACKGROUND.is(name_of(heading));
        let is_ahead = topic == Topic::NextStep || NEXT_STEPS.is(name_of(heading));
        let mut tasks = items.iter().peekable();
        for (index, block) in gap.blocks.clone().zip(blocks) {
            let is_task = tasks.next_if(|task| task.block == index).is_some();
            let is_missing = || match block.kind {
                Kind::Heading(_) => topic == Topic::Other && items.is_empty() && is_unnumbered_phase(block),
                _ => !topic.is_about_the_plan() && mention(block).is_some_and(|id| self.is_missing(&id)),
            };
            if is_marked_open(block, topic) {
                self.report(block, LEFT);
            } else if is_missing() {
                self.report(block, MISSING);
            } else if !is_task && topic != Topic::Goal {
                self.phases_in(block, is_ahead && self.heeds_next_steps);
                if !is_background {
                    self.words(index, Some(topic));
                }
            }
        }
    }

    /// Reads the block at `index` as prose.
    fn words(&mut self, index: usize, topic: Option<Topic>) {
        let block = &self.blocks[index];
        let says_so = prose::says_undone(block, topic) || topic.is_some() && prose::counts_a_part(block);
        let building = || prose::building_under(self.blocks, index).filter(|_| self.heeds_next_steps);
        let left = prose::left_under(self.blocks, index).or_else(building);
        if let Some(left) = left.or(Some(block).filter(|_| says_so)) {
            self.report(left, LEFT);
        }
    }

    /// Reports a sentence that speaks of a phase which the plan does not list.
    fn phases_in(&mut self, block: &Block, is_ahead: bool) {
        let is_sentence = matches!(block.kind, Kind::Line | Kind::Item);
        if is_sentence && prose::open_phases(block.text, is_ahead).iter().any(|id| self.is_missing(id)) {
            self.report(block, MISSING);
        }
    }
}

/// Whether a section shows that work on it has begun: something is in progress, or one of its phases is complete.
fn is_under_way(blocks: &[Block], items: &[Item]) -> bool {
    let has_begun = |item: &Item| match item.status() {
        Status::InProgress => !item.is_doubtful,
        Status::Complete => names_phase(item.text),
        _ => false,
    };
    items.iter().any(has_begun) || blocks.iter().filter_map(stated).any(|status| status == Status::InProgress)
}

/// The status that a status line gives.
fn stated(block: &Block) -> Option<Status> {
    let field =
        Field::read(block.text).filter(|field| field.key == Key::Status && block.kind != Kind::Row)?;
    StatusMark::read(field.value).map(|claim| claim.status)
}

/// Whether a line outside every phase has a status, though no box, that leaves it open.
fn is_marked_open(block: &Block, topic: Topic) -> bool {
    match (block.kind, topic) {
        _ if let Some(status) = stated(block) => !status.is_settled(),
        (_, Topic::Goal | Topic::NextStep) => false,
        (Kind::Heading(_), Topic::Remaining | Topic::Preamble | Topic::CurrentPhase | Topic::Status) => false,
        (Kind::Heading(_) | Kind::Item, _) | (Kind::Line, Topic::CurrentPhase) => {
            prose::ends_open(block, Some(topic))
        }
        _ => false,
    }
}

/// Whether a heading starts as `Final phase: Deploy` does.
fn is_unnumbered_phase(heading: &Block) -> bool {
    let name = heading.text.split_once(':').map(|(name, _)| name_of(name));
    name.is_some_and(|name| name.is_ascii() && PHASE.ends(name))
        && Entry::read(heading.text, true).claims.is_empty()
}

/// The id in a list item, row or bold line that starts as `Phase 3: Deploy` does.
fn mention<'a>(block: &Block<'a>) -> Option<Cow<'a, str>> {
    let text = match block.kind {
        Kind::Row => cells(block.text).next()?,
        Kind::Item => block.text,
        Kind::Line if block.text.starts_with('*') => block.text,
        _ => return None,
    };
    let label = Label::read(text.trim_start_matches('*'))
        .filter(|label| label.rank == Rank::Phase && !label.id.is_empty())?;
    Entry::read(text, true).is_set_off.then_some(label.id)
}

/// The number that an id starts with: a phase 2 is there as long as its part 2a or 2.1 is.
fn stem(id: &str) -> &str {
    id.split(|c: char| !c.is_ascii_digit()).next().filter(|stem| !stem.is_empty()).unwrap_or(id)
}
