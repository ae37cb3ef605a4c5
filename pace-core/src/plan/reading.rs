//! A plan together with where each part of it is written, which is what edits need.

use std::collections::{BTreeMap, BTreeSet};

use super::body::Item;
use super::claim::{Form, NOTE, StatusMark, deciding};
use super::label::Rank;
use super::loose::loose_ends;
use super::pointers::Pointers;
use super::survey::{Listing, Survey};
use super::topic::Topic;
use super::vocabulary::{ASIDE, PLAN};
use super::{Phase, Plan, Reason, Status, Task, literal};
use crate::base::markdown::{Kind, Outline, unescape};
use crate::base::text::excerpt;

pub(super) struct Reading<'a> {
    pub outline: Outline<'a>,
    pub plan: Plan,
    /// For each phase, the places that list it. The first is the main one.
    pub listings: Vec<Vec<Listing<'a>>>,
    /// The flat checklist.
    pub items: Vec<Item<'a>>,
    pub pointers: Pointers<'a>,
}

impl<'a> Reading<'a> {
    pub fn of(source: &'a str) -> Self {
        let outline = Outline::parse(source);
        let mut survey = Survey::of(&outline.blocks);
        let pointers = Pointers::read(&outline, &survey.gaps);
        let mut plan = Plan {
            title: survey.title.map(|index| title(outline.blocks[index].text)),
            goal: pointers.goal.clone(),
            next_step: pointers.next_step(),
            closed: outline.closed,
            damage: outline.damage.iter().map(|&(line, cause)| Reason::at(line, cause)).collect(),
            ..Plan::default()
        };
        let mut listings = join(std::mem::take(&mut survey.listings));
        let current = pointers.started_phase();
        let ids = ids(&listings);
        plan.phases.reserve(ids.len());
        for (id, copies) in ids.into_iter().zip(&mut listings) {
            let is_current = current.as_ref().is_some_and(|(_, current)| current.eq_ignore_ascii_case(&id));
            plan.conflicts.extend(conflict(&outline, &id, copies));
            plan.phases.push(phase(&outline, id, copies, is_current));
        }
        let mut items = Vec::new();
        if listings.is_empty() {
            for gap in &survey.gaps {
                items.extend(gap.items(&outline.blocks).into_iter().filter(|item| gap.is_task(item)));
            }
            plan.tasks = tasks(&outline, "", &items);
        }
        if plan.work_is_done() {
            plan.loose_ends = loose_ends(&outline, &survey, &listings, &pointers, &plan);
        }
        Self { outline, plan, listings, items, pointers }
    }

    /// Every task with its source, in the order of [`Plan::all_tasks`].
    pub fn tasks(&self) -> impl Iterator<Item = (&Task, &Item<'a>)> {
        let items = self.listings.iter().flatten().flat_map(|listing| &listing.body.items);
        self.plan.all_tasks().zip(items.chain(&self.items))
    }
}

pub(super) fn title(heading: &str) -> String {
    let named =
        PLAN.strip(heading).and_then(|rest| rest.trim_start().strip_prefix([':', '：', '-', '—', '–']));
    literal::read(named.map_or(heading, str::trim_start))
}

/// Groups the listings of each phase, and drops those that only mention one.
fn join(mut listings: Vec<Listing>) -> Vec<Vec<Listing>> {
    let is_mention = |listing: &Listing| listing.topic == Topic::Aside || !listing.entry.is_set_off;
    if listings.iter().any(is_mention) {
        let proper = listings.iter().filter(|listing| !is_mention(listing));
        let proper: BTreeSet<_> = proper.map(|listing| listing.entry.id().to_owned()).collect();
        listings.retain(|listing| {
            let is_aside = listing.topic == Topic::Aside || ASIDE.ends(listing.entry.title);
            let adds_nothing = if is_aside { !listing.is_stated() } else { !listing.has_marks() };
            let is_known =
                proper.contains(listing.entry.id()) || !proper.is_empty() && listing.entry.id().contains('-');
            !(is_mention(listing) && is_known && adds_nothing)
        });
    }
    let mut phases: Vec<Vec<Listing>> = Vec::with_capacity(listings.len());
    let mut latest: BTreeMap<std::borrow::Cow<str>, usize> = BTreeMap::new();
    for listing in listings {
        let label = listing.entry.label.as_ref().filter(|label| !label.id.is_empty());
        let key = label.map_or(listing.entry.title.into(), |label| label.id.clone());
        // A phase that is listed with no id is known by its title.
        let is_known_by_title = !latest.contains_key(&key) && latest.contains_key(listing.entry.title);
        let key = if is_known_by_title && !listing.entry.title.is_empty() {
            listing.entry.title.into()
        } else {
            key
        };
        let index = latest.entry(key).or_insert(phases.len());
        match phases
            .get_mut(*index)
            .filter(|copies| copies.len() < 8 && copies.iter().all(|copy| is_same(copy, &listing)))
        {
            Some(copies) if listing.is_heading() && !copies[0].is_heading() => copies.insert(0, listing),
            Some(copies) => copies.push(listing),
            None => {
                *index = phases.len();
                phases.push(vec![listing]);
            }
        }
    }
    phases
}

/// Whether two listings with one id are the same phase, rather than phases of two rounds of work.
fn is_same(first: &Listing, second: &Listing) -> bool {
    let ranks = [first.entry.rank(), second.entry.rank()];
    if ranks.contains(&Some(Rank::Phase)) && ranks.contains(&Some(Rank::Step)) {
        return false;
    }
    let same_title = first.entry.title.eq_ignore_ascii_case(second.entry.title);
    let same_round = first.round == second.round;
    if std::mem::discriminant(&first.kind) != std::mem::discriminant(&second.kind) {
        return same_round || same_title;
    }
    let untitled = first.entry.title.is_empty() || second.entry.title.is_empty();
    let is_overview = !first.has_marks() && second.has_marks();
    let is_remark = ASIDE.ends(second.entry.title) && !second.has_marks();
    same_round && !first.entry.id().is_empty() && (same_title || untitled || is_overview || is_remark)
}

/// A unique id for each phase. Written ids come first, and a phase with none takes a free number at its position.
pub(super) fn ids(phases: &[Vec<Listing>]) -> Vec<String> {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    let mut ids = vec![String::new(); phases.len()];
    for is_written in [true, false] {
        for (index, copies) in
            phases.iter().enumerate().filter(|(_, copies)| copies[0].entry.id().is_empty() != is_written)
        {
            let id = if is_written {
                copies[0].entry.id().split('@').next().unwrap_or_default().to_owned()
            } else {
                let free =
                    [index + 1, index].into_iter().find(|number| !uses.contains_key(&number.to_string()));
                free.unwrap_or(index + 1).to_string()
            };
            let count = uses.entry(id.to_ascii_lowercase()).or_default();
            *count += 1;
            ids[index] = if *count == 1 { id } else { format!("{id}@{count}") };
        }
    }
    ids
}

fn stated<'c, 'a>(copies: &'c [Listing<'a>]) -> impl Iterator<Item = &'c StatusMark<'a>> {
    copies.iter().flat_map(Listing::claims).filter(|claim| !claim.is_pointer() && !claim.is_blank())
}

pub(super) fn phase(outline: &Outline, id: String, copies: &mut [Listing], is_current: bool) -> Phase {
    let tasks = tasks(outline, &id, copies.iter().flat_map(|listing| &listing.body.items));
    let noted = stated(copies).filter(|claim| claim.form >= Form::Word && !claim.note().is_empty());
    let note = noted.min_by_key(|claim| claim.form != Form::Value).map(|claim| {
        let note = claim.note().strip_prefix(NOTE).map_or_else(|| unescape(claim.note()), literal::read);
        cell_text(outline.block_of(claim.span).kind, note)
    });
    let titled = copies.iter().find(|listing| !listing.entry.title.is_empty());
    Phase {
        id,
        title: titled.map_or_else(String::new, |listing| cell_text(listing.kind, listing.entry.title_text())),
        status: status(copies, is_current),
        line: outline.blocks[copies[0].blocks.start].line,
        tasks,
        note,
        files: copies.iter_mut().flat_map(|listing| listing.body.files.drain(..)).collect(),
        verify: copies.iter_mut().find_map(|listing| listing.body.verify.command_in(outline.source)),
        unclear_verify: copies.iter().find_map(|listing| listing.body.verify.unclear),
        depends_on: copies.iter_mut().flat_map(|listing| listing.body.depends_on.drain(..)).collect(),
    }
}

/// A stated status wins. Without one the tasks decide, and then whether the plan points at the phase.
pub(super) fn status(copies: &[Listing], is_current: bool) -> Status {
    let claim = deciding(stated(copies));
    let says_little = |claim: &StatusMark| {
        claim.status == Status::Unknown || claim.form == Form::Box && claim.status == Status::Pending
    };
    if let Some(claim) = claim.filter(|claim| !says_little(claim)) {
        return claim.status;
    }
    if claim.is_none() && copies.iter().any(|listing| listing.entry.is_struck) {
        return Status::Skipped;
    }
    let items = || copies.iter().flat_map(|listing| &listing.body.items);
    let any =
        |status| items().any(|item| item.status() == status && !(item.is_doubtful && status.is_settled()));
    let is_settled = items().all(|item| item.status().is_settled());
    let is_whole = is_settled && claim.is_none() && !copies.iter().any(|listing| listing.body.has_gaps);
    let is_current = is_current || copies.iter().flat_map(Listing::claims).any(StatusMark::is_pointer);
    match claim.map(|claim| claim.status) {
        None if is_whole && (any(Status::Complete) || copies.iter().any(|copy| copy.body.is_dated)) => {
            Status::Complete
        }
        None if is_whole && any(Status::Skipped) => Status::Skipped,
        _ if any(Status::Blocked) && !any(Status::InProgress) => Status::Blocked,
        Some(Status::Unknown) if is_settled && !is_current => Status::Unknown,
        _ if is_current || any(Status::InProgress) || any(Status::Complete) => Status::InProgress,
        Some(Status::Pending) => Status::Pending,
        _ if is_settled => Status::Unknown,
        _ => Status::Pending,
    }
}

/// The line that keeps a phase open although another settles it, or that cannot be read.
pub(super) fn conflict(outline: &Outline, id: &str, copies: &[Listing]) -> Option<Reason> {
    let open = deciding(stated(copies)).filter(|claim| !claim.status.is_settled())?;
    let line = |claim: &StatusMark| outline.block_of(claim.span).line;
    let message = if open.status == Status::Unknown {
        let value = excerpt(if open.span.is_empty() { open.tail } else { open.span }, 60);
        format!("\"{value}\" is not a status; use pending, in_progress, complete, blocked or skipped")
    } else {
        let settled = stated(copies).find(|claim| claim.status.is_settled())?;
        format!("phase {id} is {} here, but {} on line {}", open.status, settled.status, line(settled))
    };
    Some(Reason::at(line(open), message))
}

fn cell_text(kind: Kind, text: String) -> String {
    if kind == Kind::Row { text.replace("\\|", "|") } else { text }
}

pub(super) fn tasks<'i, 'a: 'i>(
    outline: &Outline,
    phase: &str,
    items: impl IntoIterator<Item = &'i Item<'a>>,
) -> Vec<Task> {
    let (mut outer, mut inner) = (0, 0);
    let dot = if phase.is_empty() { "" } else { "." };
    let task = |item: &Item| {
        (outer, inner) = if item.is_nested { (outer, inner + 1) } else { (outer + 1, 0) };
        let mut id = [phase, dot, &outer.to_string()].concat();
        if inner > 0 {
            id = format!("{id}.{inner}");
        }
        let block = &outline.blocks[item.block];
        let text = cell_text(block.kind, literal::read(item.text));
        Task { id: id.into(), text, status: item.status(), line: block.line }
    };
    items.into_iter().map(task).collect()
}
