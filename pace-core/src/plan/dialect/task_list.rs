//! The `tasks.md` of spec-kit, OpenSpec and Kiro: groups of boxes, where the boxes alone say how far the work is.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Dialect;
use super::groups::{self, headings, is_box, is_boxed};
use crate::base::markdown::{Block, Kind, Outline, before, splice};
use crate::plan::claim::{StatusMark, is_icon};
use crate::plan::entry::Entry;
use crate::plan::label::Rank;
use crate::plan::survey::Listing;
use crate::plan::topic::{Topic, defers, name_of};
use crate::plan::vocabulary::{ALREADY, FINAL_PHASE, NOTHING, PENDING, SKIPPED, TASK_LIST};
use crate::plan::{Plan, Status, literal, loose, prose};

/// Whose list `text` is, by how it numbers its tasks. A file called `tasks.md` needs less to go by.
pub(super) fn dialect_of(text: &str, is_list: bool) -> Option<Dialect> {
    let items = || text.lines().filter_map(|line| line.trim_start().strip_prefix("- "));
    let ids =
        || items().filter_map(|item| written_id(starless(StatusMark::checkbox(item)?.1).1)).map(|(id, _)| id);
    let cites_requirements =
        || items().any(|item| item.starts_with("_Requirements:") || item.starts_with("_需求"));
    let is_group = |line: &str| line.strip_prefix("## ").is_some_and(|name| written_id(name).is_some());
    let first = ids().next()?;
    if first.starts_with('T') {
        (is_list || first == "T001").then_some(Dialect::SpecKit)
    } else if cites_requirements() {
        Some(Dialect::Kiro)
    } else if first.contains('.') {
        (text.lines().any(is_group) && (is_list || text.trim_start().starts_with("## ")))
            .then_some(Dialect::OpenSpec)
    } else {
        is_list.then_some(Dialect::Kiro)
    }
}

pub(super) fn read(outline: &Outline, dialect: Dialect) -> Option<Plan> {
    let blocks = &outline.blocks[..];
    let ranges = ranges(blocks, dialect)?;
    let mut listings: Vec<_> = ranges.into_iter().map(|range| vec![groups::listing(blocks, range)]).collect();
    let overruled: Vec<_> =
        listings.iter_mut().map(|copies| go_by_boxes(blocks, &mut copies[0], dialect)).collect();
    let mut plan = groups::assemble(outline, &mut listings);
    for ((phase, copies), overruled) in plan.phases.iter_mut().zip(&listings).zip(overruled) {
        if phase.status == Status::Unknown && asks_for_nothing(&blocks[copies[0].blocks.clone()]) {
            phase.status = Status::Skipped;
        }
        let overruled = overruled.filter(|_| phase.status == Status::Complete);
        plan.conflicts
            .extend(overruled.map(|claim| groups::reason(outline.block_of(claim.span), loose::UNFINISHED)));
    }
    plan.title = plan.title.as_deref().and_then(own_title);
    if dialect == Dialect::SpecKit {
        super::dependencies::read(blocks, &mut plan.phases);
    }
    take_written_ids(&mut plan);
    let ids: BTreeSet<_> = plan.all_tasks().map(|task| task.id.to_string()).collect();
    for group in listings.iter().flatten().filter(|group| group.body.items.iter().any(is_boxed)) {
        let unboxed =
            group.blocks.clone().skip(1).filter(|&at| is_unboxed_task(&blocks[at..blocks[at].next], &ids));
        plan.loose_ends.extend(
            unboxed.map(|at| {
                groups::reason(&blocks[at], "is a task with no box that pace can read; give it one")
            }),
        );
    }
    // OpenSpec counts every box, wherever it is. For the others, an id makes a task of a box among notes.
    groups::note_loose_ends(outline, &mut plan, |heading, block| {
        dialect != Dialect::OpenSpec && (id_of(block).is_none() || defers(heading))
    });
    Some(plan)
}

/// `plan` with a flat checklist as its one phase, since work is approved, started and checked by the phase.
pub(super) fn with_a_phase(mut plan: Plan) -> Plan {
    let Some(first) = plan.tasks.first().filter(|_| plan.phases.is_empty()) else { return plan };
    let status = match () {
        _ if plan.tasks.iter().all(|task| task.status.is_settled()) => Status::Complete,
        _ if plan.tasks.iter().all(|task| task.status == Status::Pending) => Status::Pending,
        _ => Status::InProgress,
    };
    let mut phase = groups::bare_phase("1".into(), "Tasks".into(), status, first.line);
    phase.tasks = std::mem::take(&mut plan.tasks);
    phase.tasks.iter_mut().for_each(|task| task.id.insert_str(0, "1."));
    plan.phases.push(phase);
    take_written_ids(&mut plan);
    plan
}

/// Whether the first of `blocks`, which the others are under, is numbered as a task but has no box of any meaning.
/// `ids` are those of the tasks that have one.
fn is_unboxed_task(blocks: &[Block], ids: &BTreeSet<String>) -> bool {
    let text = blocks[0].text;
    let odd_box =
        text.strip_prefix('[').and_then(|rest| rest.split_once("] ")).filter(|(mark, _)| mark.len() <= 4);
    let id =
        written_id(odd_box.map_or(text.trim_start_matches(|c| is_icon(c) || c == ' '), |(_, rest)| rest));
    let is_task = |(id, _): (&str, &str)| {
        (odd_box.is_some() || id.starts_with('T') && !id.contains('-')) && !ids.contains(id)
    };
    let is_done = || Entry::read(text, true).claims.iter().any(|claim| claim.status.is_settled());
    blocks[0].kind != Kind::Line && id.is_some_and(is_task) && !blocks.iter().any(is_box) && !is_done()
}

/// `source` with the box on each of `lines` ticked or cleared.
pub(crate) fn with_boxes(source: &str, lines: &BTreeMap<usize, bool>) -> String {
    let outline = Outline::parse(source);
    let change = |block: &Block| {
        let is_ticked = *lines.get(&block.line)?;
        let text = if block.kind == Kind::Row { &block.text[block.text.find('[')?..] } else { block.text };
        let (claim, _) = StatusMark::checkbox(text)?;
        let mark = if is_ticked { "x" } else { " " };
        (is_ticked != (claim.status == Status::Complete)).then(|| (outline.range_of(claim.span), mark.into()))
    };
    splice(source, outline.blocks.iter().filter_map(change).collect())
}

/// The blocks of each group, by the first way of grouping that the file uses. `None` if its work is in no such form.
fn ranges(blocks: &[Block], dialect: Dialect) -> Option<Vec<Range<usize>>> {
    blocks.iter().find(|block| is_box(block))?;
    let has_boxes = |at: usize| blocks[at..blocks[at].next].iter().any(is_box);
    let entry = |at: usize| Entry::read(blocks[at].text, true);
    let is_phase =
        |at: usize| entry(at).rank() == Some(Rank::Phase) || FINAL_PHASE.starts(name_of(blocks[at].text));
    let is_labelled = |at: usize| entry(at).label.is_some();
    let labelled = |wanted: &dyn Fn(usize) -> bool| {
        let mut found = headings(blocks, wanted);
        let worked: Vec<_> = found.iter().copied().filter(|&at| has_boxes(at)).collect();
        let ids: BTreeSet<_> = worked.iter().map(|&at| entry(at).id().to_owned()).collect();
        // Sections on order and strategy name the phases again, with no boxes.
        let kind = worked.first().map(|&at| blocks[at].kind);
        found.retain(|&at| has_boxes(at) || Some(blocks[at].kind) == kind && !ids.contains(entry(at).id()));
        found
    };
    let plain = || {
        // Boxes with no id, beside tasks that have one, are a checklist on the list itself.
        let has_ids = dialect == Dialect::SpecKit && blocks.iter().any(|block| id_of(block).is_some());
        let is_work = |at: usize| {
            let mut lead = blocks[at + 1..blocks[at].next].iter().take_while(|block| !block.is_heading());
            lead.any(|block| is_box(block) && (!has_ids || id_of(block).is_some()))
                && (dialect == Dialect::OpenSpec
                    || Topic::of(blocks[at].text) != Topic::Aside
                    || has_ids && !defers(blocks[at].text))
        };
        Some(headings(blocks, is_work)).filter(|found| found.len() > usize::from(dialect == Dialect::Kiro))
    };
    let ways: [&dyn Fn(usize) -> bool; 2] =
        if dialect == Dialect::OpenSpec { [&is_labelled, &is_phase] } else { [&is_phase, &is_labelled] };
    let found = match ways.into_iter().map(labelled).find(|found| !found.is_empty()) {
        // The phases keep their progress in some other way than boxes.
        None if dialect == Dialect::SpecKit
            && !headings(blocks, is_phase).is_empty()
            && blocks.iter().all(|block| id_of(block).is_none()) =>
        {
            return None;
        }
        found => found.or_else(plain),
    };
    match found {
        Some(found) => Some(found.into_iter().map(|at| at..blocks[at].next).collect()),
        None => (dialect == Dialect::Kiro).then(|| parents(blocks)),
    }
}

/// The id that is written after the box of `block`.
fn id_of<'a>(block: &Block<'a>) -> Option<&'a str> {
    written_id(starless(StatusMark::checkbox(block.text)?.1).1).map(|(id, _)| id)
}

/// Each outermost box, with the boxes that are nested in it or numbered as its parts.
fn parents(blocks: &[Block]) -> Vec<Range<usize>> {
    let id = |at: usize| id_of(&blocks[at]);
    let (mut found, mut at) = (Vec::<Range<usize>>::new(), 0);
    while at < blocks.len() {
        if !is_box(&blocks[at]) {
            at += 1;
            continue;
        }
        let is_part_of = |parent: &&mut Range<usize>| {
            id(at)
                .zip(id(parent.start))
                .and_then(|(own, outer)| own.strip_prefix(outer))
                .is_some_and(|rest| rest.starts_with('.'))
        };
        match found.last_mut().filter(is_part_of) {
            Some(parent) => parent.end = blocks[at].next,
            None => found.push(at..blocks[at].next),
        }
        at = blocks[at].next;
    }
    found
}

/// Leaves `listing` only its boxes, if it has any, with the meanings that the tool gives their marks. Gives a status
/// line that called it unfinished.
fn go_by_boxes<'a>(
    blocks: &[Block<'a>],
    listing: &mut Listing<'a>,
    dialect: Dialect,
) -> Option<StatusMark<'a>> {
    let own_box = StatusMark::checkbox(blocks[listing.blocks.start].text);
    if own_box.is_none() && !listing.body.items.iter().any(is_boxed) {
        return None;
    }
    let meant = |claim: StatusMark<'a>, is_optional: bool| match claim.status {
        Status::Skipped if dialect == Dialect::Kiro => StatusMark { status: Status::InProgress, ..claim },
        Status::Skipped if dialect == Dialect::OpenSpec => StatusMark { status: Status::Pending, ..claim },
        Status::Pending if is_optional => StatusMark { status: Status::Skipped, ..claim },
        _ => claim,
    };
    // Where the optional task that the box at hand is a part of ends.
    let mut optional_end = 0;
    listing.entry.claims.clear();
    if let Some((claim, rest)) = own_box {
        let (is_optional, text) = starless(rest);
        optional_end = if is_optional { listing.blocks.end } else { 0 };
        let title = written_id(text).map_or(text, |(_, title)| title);
        listing.entry = Entry::read(text, true).named(title);
        listing.entry.claims = vec![meant(claim, is_optional)];
    }
    listing.body.items.retain(is_boxed);
    for item in &mut listing.body.items {
        let rest = StatusMark::checkbox(blocks[item.block].text).map_or(item.text, |(_, rest)| rest);
        let (is_optional, text) = starless(rest);
        optional_end = optional_end.max(if is_optional { blocks[item.block].next } else { 0 });
        item.claims = [item.claims[0].map(|claim| meant(claim, item.block < optional_end)), None];
        item.text = text;
    }
    (listing.body.has_gaps, listing.body.is_dated) = (false, false);
    listing.body.claims.drain(..).find(|claim| claim.is_open() && claim.status != Status::Unknown)
}

/// Whether the text after a box starts with the star of an optional task, and the text without it.
fn starless(rest: &str) -> (bool, &str) {
    let after = rest.trim_start().trim_start_matches('\\').strip_prefix('*');
    match after.filter(|after| after.starts_with(' ')) {
        Some(text) => (true, text.trim_start()),
        None => {
            let text = rest.trim_start();
            (
                written_id(text)
                    .is_some_and(|(id, _)| text.strip_prefix(id).is_some_and(|rest| rest.starts_with("* "))),
                text,
            )
        }
    }
}

/// The id that a task starts with (`T012`, `2.`, `2.1`), and the text after it.
fn written_id(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = text.split_once(char::is_whitespace)?;
    let id = word.trim_start_matches(['*', '[']).trim_end_matches(['.', ':', '*', ']']);
    let digits = id.strip_prefix('T').unwrap_or(id);
    let is_id = digits.starts_with(|c: char| c.is_ascii_digit())
        && id.len() <= 16
        && id.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
        && (id.starts_with('T') || word.contains('.'));
    is_id.then(|| (id, rest.trim_start()))
}

/// Whether `text` starts with an id such as `T012`.
pub(crate) fn has_task_id(text: &str) -> bool {
    written_id(text).is_some_and(|(id, _)| id.starts_with('T'))
}

/// Whether a group with no boxes says that it has no work, as in "Nothing to set up". A list or a table may be its tasks.
fn asks_for_nothing(blocks: &[Block]) -> bool {
    let denies_work = |clause: &str| {
        let clause = clause.trim_matches(|c: char| !c.is_alphanumeric());
        NOTHING.starts(clause) || SKIPPED.starts(clause) || SKIPPED.ends(clause) || ALREADY.within(clause)
    };
    let mut clauses =
        blocks[1..].iter().flat_map(|block| block.text.split(['.', '。', ':', '：', ';', '—', '–', '(']));
    clauses.any(|clause| clause.split(" - ").any(denies_work))
        && blocks[1..].iter().all(|block| {
            let text = block.text.trim_start_matches(['*', '_', '(', '[']);
            let is_listed = block.kind == Kind::Row || block.kind == Kind::Item && prose::is_open(block.text);
            !is_listed
                && !block.is_heading()
                && !block.is_numbered
                && written_id(block.text).is_none()
                && !PENDING.starts(text)
        })
}

/// The feature's name in a title, which is often no more than "Tasks".
fn own_title(title: &str) -> Option<String> {
    match TASK_LIST.strip(title).map(str::trim_start) {
        Some("") => None,
        Some(rest) => {
            Some(rest.strip_prefix([':', '：', '-', '—', '–']).map_or(title, str::trim_start).into())
        }
        None => Some(title.into()),
    }
}

/// Gives each task the id that the file gives it, which is how the tool and its agent speak of it. Kiro numbers
/// tasks as it numbers the phases around them, so where both are `2`, they become `T2` and `P2`.
fn take_written_ids(plan: &mut Plan) {
    let mut uses: BTreeMap<String, usize> =
        plan.phases.iter().map(|phase| (phase.id.to_lowercase(), 1)).collect();
    let numbers: BTreeSet<_> = plan.phases.iter().map(|phase| phase.id.clone()).collect();
    let mut shared = BTreeSet::new();
    let mut tasks: Vec<_> = plan.phases.iter_mut().flat_map(|phase| &mut phase.tasks).collect();
    tasks.sort_by_cached_key(|task| written_id(&task.text).is_none());
    for task in tasks {
        let mut id = task.id.to_string();
        if let Some((written, rest)) = written_id(&task.text) {
            let number = numbers.get(written).filter(|number| !number.starts_with('T'));
            shared.extend(number);
            let is_taken = number.is_some() || !written.contains(['.', 'T']) && uses.contains_key(written);
            let opens_bold = before(&task.text, rest).matches("**").count() == 1;
            id = if is_taken { format!("T{written}") } else { written.into() };
            task.text = literal::read(&if opens_bold { rest.replacen("**", "", 1) } else { rest.into() });
        }
        let count = uses.entry(id.to_lowercase()).or_default();
        *count += 1;
        task.id = if *count == 1 { id } else { format!("{id}@{count}") }.into();
    }
    for phase in &mut plan.phases {
        let ids = phase.depends_on.iter_mut().chain([&mut phase.id]);
        ids.filter(|id| shared.contains(&**id)).for_each(|id| id.insert(0, 'P'));
    }
}
