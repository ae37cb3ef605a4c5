//! Edits that change only the bytes they must, in the form that the plan is written in.
//!
//! Each parses its own result. One that would not read back as asked, or would change any other phase, is an error.

use std::ops::Range;

pub use super::add::{add_phase, add_task};
use super::claim::{Form, NOTE, StatusMark};
use super::reading::Reading;
pub use super::refresh::refresh_pointers;
use super::survey::Listing;
use super::{Phase, Plan, Status, Task, literal};
use crate::base::markdown::{Block, Kind, escape, splice};
use crate::base::text::{excerpt, one_line};
use crate::{Error, Result};

pub(super) type Change = (Range<usize>, String);

/// `source` with a phase's status changed everywhere it is stated, and `note` after it.
///
/// With no `note`, an old one stays, unless it was the reason for a block or a skip or would contradict the status.
pub fn set_status(source: &str, phase_id: &str, status: Status, note: Option<&str>) -> Result<String> {
    let reading = Reading::for_edit(source)?;
    let index = reading.phase_index(phase_id)?;
    let (old, copies) = (&reading.plan.phases[index], &reading.listings[index]);
    let note = note.map(one_line).filter(|note| !note.is_empty());
    let has_claims = copies.iter().any(|listing| listing.claims().next().is_some());
    let was_reason = matches!(old.status, Status::Blocked | Status::Skipped) && old.status != status;
    // From the smallest change to the largest: whether to drop old notes, and whether to add a status line.
    let ways = [(false, false), (true, false), (false, true), (true, true)];
    let ways = ways.into_iter().filter(|&(drops, adds)| (drops || !was_reason) && (adds || has_claims));
    let mut results = ways.map(|(drops, adds)| {
        let tail = note.as_deref().map(|note| written_note(status, note));
        let mut changes = Vec::new();
        for listing in copies {
            for claim in listing.claims() {
                let tail = match &tail {
                    Some(tail) if claim.form == Form::Value && listing.kind == Kind::Row => {
                        Some(tail.replace('|', "\\|"))
                    }
                    Some(tail) if claim.form == Form::Value => Some(tail.clone()),
                    _ => drops.then(String::new),
                };
                reading.restate(claim, status, tail, &mut changes);
            }
        }
        if adds {
            changes.push(
                reading.add_line(&copies[0], &format!("- **Status:** {status}{}", tail.unwrap_or_default())),
            );
        }
        splice(source, changes)
    });
    let reads_back = |result: &String| {
        let new = Plan::parse(result);
        let has_note = |phase: &Phase| note.is_none() || phase.note == note;
        keeps(&reading.plan, &new, Some(index))
            && new.phases.len() == reading.plan.phases.len()
            && new.phases.get(index).is_some_and(|phase| {
                phase.status == status && has_note(phase) && statuses(&phase.tasks).eq(statuses(&old.tasks))
            })
    };
    results.find(reads_back).ok_or_else(|| unwritable(old.line, &format!("mark phase {} {status}", old.id)))
}

/// `source` with one task's mark changed.
pub fn set_task(source: &str, task_id: &str, status: Status) -> Result<String> {
    let reading = Reading::for_edit(source)?;
    let Some(task) = reading.plan.task(task_id) else {
        let cause = format!("the plan has no task {}", excerpt(task_id, 40));
        return Err(Error::not_found(cause, "Run `pace status` to see the tasks."));
    };
    reading.mark_tasks(status, |other| other.line == task.line)
}

/// `source` with every open task of a phase ticked. The id of a flat checklist is the empty string.
pub fn tick_open_tasks(source: &str, phase_id: &str) -> Result<String> {
    let reading = Reading::for_edit(source)?;
    let tasks = match reading.is_checklist(phase_id) {
        true => &reading.plan.tasks,
        false => &reading.plan.phases[reading.phase_index(phase_id)?].tasks,
    };
    let open: std::collections::BTreeSet<_> =
        tasks.iter().filter(|task| !task.status.is_settled()).map(|task| task.line).collect();
    reading.mark_tasks(Status::Complete, |task| open.contains(&task.line))
}

/// `source`, a plan that pace has just written, with the phases and tasks on `lines` given these statuses.
pub(crate) fn mark_lines(source: &str, lines: &std::collections::BTreeMap<usize, Status>) -> Result<String> {
    let reading = Reading::for_edit(source)?;
    let phases = reading.plan.phases.iter().zip(&reading.listings);
    let of_phases = phases.filter_map(|(phase, copies)| Some((phase.line, copies[0].claims().next()?)));
    let of_tasks = reading.tasks().filter_map(|(task, item)| Some((task.line, item.claims[0].as_ref()?)));
    let mut changes = Vec::new();
    for (line, claim) in of_phases.chain(of_tasks) {
        lines.get(&line).into_iter().for_each(|&status| reading.restate(claim, status, None, &mut changes));
    }
    Ok(splice(source, changes))
}

impl<'a> Reading<'a> {
    pub(super) fn for_edit(source: &'a str) -> Result<Self> {
        let reading = Self::of(source);
        match reading.plan.damage.first() {
            Some(damage) => {
                Err(Error::invalid(damage.to_string(), "Repair the plan, then run the command again."))
            }
            None => Ok(reading),
        }
    }

    pub(super) fn is_checklist(&self, phase_id: &str) -> bool {
        phase_id.is_empty() && self.plan.phases.is_empty()
    }

    pub(super) fn phase_index(&self, id: &str) -> Result<usize> {
        self.plan.phases.iter().position(|phase| phase.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
            Error::not_found(
                format!("the plan has no phase {}", excerpt(id, 40)),
                "Run `pace status` to see the phases.",
            )
        })
    }

    /// Adds a list item to a phase: after its own tasks, or else straight under its name.
    pub(super) fn add_line(&self, listing: &Listing, line: &str) -> Change {
        let outline = &self.outline;
        let name = &outline.blocks[listing.blocks.start];
        let own = outline.lead(listing.blocks.start).len() + listing.blocks.start + 1;
        let tasks = listing.body.items.iter().filter(|item| item.block < own && !item.is_nested);
        let last = tasks.map(|item| &outline.blocks[item.block]).rfind(|block| block.kind == Kind::Item);
        let (end, indent) = match (last, listing.kind) {
            (Some(task), _) => (outline.end_of(task), self.margin(task).to_owned()),
            (None, Kind::Item) => (outline.line_end(name.start), self.nested_margin(name)),
            (None, _) => (outline.head_end(name), String::new()),
        };
        // Text straight after a list item would become part of it.
        let follows = outline.blocks.get(listing.blocks.start + 1).filter(|next| next.line == name.line + 1);
        let runs_on =
            last.is_none() && listing.is_heading() && follows.is_some_and(|next| next.kind != Kind::Item);
        outline.insertion(end, &format!("{indent}{line}{}", if runs_on { "\n" } else { "" }))
    }

    /// What a block's line starts with, before any list marker.
    pub(super) fn margin(&self, block: &Block) -> &'a str {
        let line = &self.outline.source[block.start..];
        crate::base::markdown::before(line, line.trim_start_matches([' ', '\t', '>']))
    }

    /// The margin of what is nested in a list item.
    pub(super) fn nested_margin(&self, item: &Block) -> String {
        let margin = self.margin(item);
        let marker = self.outline.range_of(item.text).start - item.start - margin.len();
        format!("{margin}{}", " ".repeat(marker))
    }

    /// Makes `claim` say `status`, with `tail` in place of what follows it.
    fn restate(&self, claim: &StatusMark, status: Status, tail: Option<String>, changes: &mut Vec<Change>) {
        let is_unread = claim.form == Form::Value && claim.span.is_empty();
        if claim.status != status || claim.is_pointer() || is_unread {
            let span = self.outline.range_of(claim.span);
            let space =
                if self.outline.source[..span.start].ends_with(['*', ':']) && is_unread { " " } else { "" };
            let dash = if is_unread && tail.is_none() && !claim.is_blank() { " — " } else { "" };
            changes.push((span, format!("{space}{}{dash}", claim.restated(status))));
        }
        if let Some(tail) = tail.or_else(|| claim.is_blank().then(String::new)) {
            changes.push((self.outline.range_of(claim.tail), tail));
        }
    }

    fn mark_tasks(&self, status: Status, is_chosen: impl Fn(&Task) -> bool) -> Result<String> {
        let mut results = [None, Some(String::new())].into_iter().map(|tail| {
            let mut changes = Vec::new();
            for (_, item) in self.tasks().filter(|(task, _)| is_chosen(task)) {
                item.claims
                    .iter()
                    .flatten()
                    .for_each(|claim| self.restate(claim, status, tail.clone(), &mut changes));
            }
            splice(self.outline.source, changes)
        });
        let wanted = || self.plan.all_tasks().map(|task| if is_chosen(task) { status } else { task.status });
        let reads_back = |result: &String| {
            let new = Plan::parse(result);
            new.phases.len() == self.plan.phases.len() && statuses(new.all_tasks()).eq(wanted())
        };
        results.find(reads_back).ok_or_else(|| {
            let line = self.plan.all_tasks().find(|task| is_chosen(task)).map_or(1, |task| task.line);
            unwritable(line, &format!("mark this task {status}"))
        })
    }
}

/// `note` as it follows `status`, in a way that leaves the status as it is.
fn written_note(status: Status, note: &str) -> String {
    let plain = format!(" — {}", escape(note));
    let value = format!("{status}{plain}");
    let claim = StatusMark::value(&value);
    if claim.status == status && claim.note() == escape(note) && !note.starts_with(NOTE) {
        return plain;
    }
    format!(" — {NOTE}{}", literal::write(note, |_| false))
}

fn statuses<'t>(tasks: impl IntoIterator<Item = &'t Task>) -> impl Iterator<Item = Status> {
    tasks.into_iter().map(|task| task.status)
}

/// Whether `new` starts with the phases of `old`, with the same scope and, but for the `edited` one, the same state.
pub(super) fn keeps(old: &Plan, new: &Plan, edited: Option<usize>) -> bool {
    let same_scope = |a: &Phase, b: &Phase| {
        (&a.id, &a.title, &a.files, &a.verify) == (&b.id, &b.title, &b.files, &b.verify)
    };
    let same_state = |a: &Phase, b: &Phase| a.status == b.status && statuses(&a.tasks).eq(statuses(&b.tasks));
    new.damage.is_empty()
        && new.phases.len() >= old.phases.len()
        && (old.phases.iter().zip(&new.phases).enumerate())
            .all(|(index, (a, b))| same_scope(a, b) && (edited == Some(index) || same_state(a, b)))
}

pub(super) fn unwritable(line: usize, what: &str) -> Error {
    let cause = format!("line {line}: cannot {what} in the form that the plan is written in");
    Error::invalid(cause, "Make that change in the plan file by hand.")
}
