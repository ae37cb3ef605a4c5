//! What speaks against a plan whose phases are all finished. It is looked for only then.
//!
//! The survey may have missed a phase, or a second round of work, in a form that it does not know. So any open mark
//! that it left behind keeps the plan from being complete, with a reason that names the line.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::body::Item;
use super::claim::{Claim, Form};
use super::entry::{Entry, names_phase};
use super::field::{Field, Key};
use super::label::{Label, Rank};
use super::pointers::{Pointers, status_in};
use super::survey::Survey;
use super::topic::{Topic, name_of};
use super::vocabulary::{ASIDE, NOTHING, REMAINING};
use super::{Plan, Reason, Status};
use crate::markdown::{Block, Kind, Outline, cells};
use crate::text::excerpt;

const MISSING: &str = "names a phase that has no status anywhere";

pub(super) fn loose_ends(
    outline: &Outline,
    survey: &Survey,
    pointers: &Pointers,
    plan: &Plan,
) -> Vec<Reason> {
    let reason = |block: &Block, what: &str| {
        Reason::at(block.line, format!("\"{}\" {what}; update or remove that line", excerpt(block.text, 80)))
    };
    let statements = pointers.statements.iter().copied().chain(pointers.current_text().and_then(status_in));
    let mut reasons: Vec<_> = (statements.filter(is_open))
        .map(|claim| reason(outline.block_of(claim.span), "says that the plan is unfinished"))
        .collect();
    if let Some((text, id)) = pointers.started_phase().filter(|_| !plan.phases.is_empty())
        && plan.phase(&id).is_none()
        && !id.contains('-')
    {
        reasons.push(reason(outline.block_of(text), MISSING));
    }
    // A plan that calls itself complete overrules a hint, but not an open task.
    let heeds_hints = !pointers.statements.iter().any(|claim| claim.status == Status::Complete);
    let known: BTreeSet<_> = plan.phases.iter().map(|phase| stem(&phase.id)).collect();
    let is_missing = |id: Cow<str>| !known.is_empty() && !known.contains(stem(&id));
    // Under headed phases, a bold line may begin one more.
    let in_phase = |index: &usize| survey.gaps.iter().all(|gap| !gap.blocks.contains(index));
    let lines =
        outline.blocks.iter().enumerate().filter(|(_, block)| block.kind == Kind::Line && heeds_hints);
    let unlisted = lines.filter(|(index, block)| mention(block).is_some_and(is_missing) && in_phase(index));
    reasons.extend(unlisted.map(|(_, block)| reason(block, MISSING)));
    for gap in &survey.gaps {
        let blocks = &outline.blocks[gap.blocks.clone()];
        if gap.topic == Topic::Aside && ASIDE.is(name_of(blocks[0].text)) {
            continue;
        }
        let items = gap.items(&outline.blocks);
        // A heading may only sound like an aside, as "Follow-up: chat history" does.
        if gap.topic == Topic::Aside && !is_under_way(blocks, &items) {
            continue;
        }
        for item in items.iter().filter(|item| !item.status().is_settled()) {
            if gap.is_task(item) || heeds_hints && item.status() == Status::Pending {
                let text = excerpt(item.text, 80);
                let message = format!("\"{text}\" is open, outside every phase; tick it or remove it");
                reasons.push(Reason::at(outline.blocks[item.block].line, message));
            }
        }
        // Phases that were only guessed may be a log of what is done, beside a longer list of all the steps.
        if heeds_hints
            && survey.is_lenient
            && !known.is_empty()
            && matches!(gap.topic, Topic::Phases | Topic::Work)
        {
            let mut steps = blocks.iter().filter(|block| block.is_numbered && block.indent == 0);
            reasons.extend(steps.nth(plan.phases.len()).map(|step| reason(step, "is a step with no status")));
        }
        for block in blocks.iter().filter(|_| heeds_hints || gap.topic == Topic::Aside) {
            if hints_at_work(block, gap.topic) {
                reasons.push(reason(block, "is open work outside every phase"));
            } else if !gap.topic.is_about_the_plan() && mention(block).is_some_and(is_missing) {
                reasons.push(reason(block, MISSING));
            }
        }
    }
    reasons.sort_by_key(|reason| reason.line);
    reasons.dedup_by_key(|reason| reason.line);
    reasons
}

fn is_open(claim: &Claim) -> bool {
    !claim.status.is_settled() && !claim.is_pointer()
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
    Claim::read(field.value).map(|claim| claim.status)
}

/// Whether a line that is no task says, in words, that something is still to do.
fn hints_at_work(block: &Block, topic: Topic) -> bool {
    if let Some(status) = stated(block) {
        return !status.is_settled();
    }
    let claims = || Entry::read(block.text, block.kind != Kind::Item).claims;
    let ending = &block.text[block.text.floor_char_boundary(block.text.len().saturating_sub(24))..];
    match (block.kind, topic) {
        (_, Topic::Goal | Topic::NextStep) => false,
        (Kind::Heading(_), Topic::Remaining | Topic::Preamble | Topic::CurrentPhase | Topic::Status) => false,
        (Kind::Heading(_), _) => claims().iter().any(|claim| claim.form == Form::Word && is_open(claim)),
        (Kind::Item, Topic::Remaining) if block.indent == 0 && claims().is_empty() => {
            let words = block.text.trim_start_matches(|c: char| !c.is_alphanumeric());
            let is_struck = block.text.starts_with("~~");
            !(words.is_empty() || is_struck || NOTHING.starts(words) || Field::read(block.text).is_some())
        }
        // Only the plainest words, at the end: "running", "open" and "failed" are as often said of other things.
        (Kind::Item, _) if REMAINING.within(ending) => {
            let claims = claims();
            claims.iter().all(is_open) && claims.iter().any(|claim| REMAINING.is(claim.word))
        }
        _ => false,
    }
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
