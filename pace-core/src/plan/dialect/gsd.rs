//! GSD's roadmap, which lists a phase up to three times, and its plans, whose tasks are XML with no status.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::groups::{self, bare_phase, is_box, is_boxed};
use crate::base::markdown::{Block, FrontMatter, Kind, Outline, cells, offset_in};
use crate::base::text::among;
use crate::base::text::{line_at, merge_marker, one_line};
use crate::plan::claim::{Form, StatusMark};
use crate::plan::entry::Entry;
use crate::plan::label::{self, Rank};
use crate::plan::survey::Listing;
use crate::plan::topic::{defers, name_of, puts_off};
use crate::plan::vocabulary::{PHASE, PHASES};
use crate::plan::words::word_starts;
use crate::plan::{Plan, Reason, Status, commands, field, loose};

/// What XML writes for the signs of a command. The ampersand comes last, so that nothing is read twice.
const ENTITIES: [(&str, &str); 5] =
    [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];

pub(super) fn is_roadmap(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("| Phase") && line.contains("| Plans Complete"))
}

pub(super) fn read_roadmap(outline: &Outline) -> Option<Plan> {
    let blocks = &outline.blocks[..];
    let mut phases: Vec<Vec<Listing>> = Vec::new();
    let (mut places, mut ranges) = (BTreeMap::new(), Vec::new());
    let (mut later_end, mut section_end, mut in_table) = (0, 0, false);
    for (at, block) in blocks.iter().enumerate() {
        let is_phase = || Entry::read(block.text, true).rank() == Some(Rank::Phase);
        let listing = match block.kind {
            _ if at < later_end => continue,
            // GSD numbers its parked ideas from 999.1.
            Kind::Heading(_) if is_phase() && Entry::read(block.text, true).id().starts_with("999") => {
                later_end =
                    (at + 1..block.next).find(|&inner| blocks[inner].is_heading()).unwrap_or(block.next);
                continue;
            }
            Kind::Heading(_) if is_phase() => {
                let inner = (at + 1..block.next).find(|&inner| {
                    blocks[inner].is_heading() && crate::plan::entry::names_phase(blocks[inner].text)
                });
                section_end = inner.unwrap_or(block.next);
                let mut listing = groups::listing(blocks, at..section_end);
                listing.body.items.retain(is_boxed);
                listing
            }
            Kind::Heading(2..) if puts_off(block.text) || defers(block.text) => {
                // A phase that is added later lands at the end of the file, which is under the backlog.
                let is_backlog = name_of(block.text).eq_ignore_ascii_case("backlog");
                let added = (at + 1..block.next).find(|&inner| is_backlog && blocks[inner].is_heading());
                later_end = added.unwrap_or(block.next);
                continue;
            }
            Kind::Item if at >= section_end && is_box(block) && is_phase() => {
                let mut listing = groups::listing(blocks, at..block.next);
                listing
                    .entry
                    .claims
                    .retain(|claim| claim.form == Form::Box || claim.status == Status::Skipped);
                listing
            }
            Kind::Header => {
                in_table = cells(block.text).next().is_some_and(|name| PHASE.is(name_of(name)))
                    && crate::plan::table::Columns::read(block.text).is_some();
                continue;
            }
            Kind::Row if in_table => match row(blocks, at) {
                Some(listing) if listing.entry.id().contains('-') => {
                    ranges.push(listing);
                    continue;
                }
                Some(listing) => listing,
                None => continue,
            },
            _ => continue,
        };
        let place = *places.entry(number(listing.entry.id())).or_insert(phases.len());
        match phases.get_mut(place) {
            Some(copies) if listing.is_heading() => copies.insert(0, listing),
            Some(copies) => copies.push(listing),
            None => phases.push(vec![listing]),
        }
    }
    // A roadmap whose milestones have all shipped may have only a row for each.
    let (shipped, open): (Vec<_>, Vec<_>) =
        ranges.into_iter().partition(|range| range.claims().all(|claim| !claim.is_open()));
    let is_empty = phases.is_empty();
    phases.extend(open.into_iter().chain(shipped.into_iter().filter(|_| is_empty)).map(|range| vec![range]));
    phases.first()?;
    let mut plan = groups::assemble(outline, &mut phases);
    let last =
        places.keys().filter_map(|id| id.split('.').next()?.parse::<u32>().ok()).max().unwrap_or(u32::MAX);
    let ahead = blocks.iter().filter(|block| promises_phase_after(block, last));
    plan.loose_ends.extend(ahead.map(|block| groups::reason(block, loose::MISSING)));
    Some(plan)
}

/// `02.1` and `2.1` are one phase.
fn number(id: &str) -> String {
    id.strip_prefix('0').filter(|rest| rest.starts_with(char::is_numeric)).unwrap_or(id).into()
}

/// A row of the Progress table. GSD's own updates shift its cells, so the status is looked for in each.
fn row<'a>(blocks: &[Block<'a>], at: usize) -> Option<Listing<'a>> {
    let mut cells = cells(blocks[at].text);
    let name = cells.next()?.trim_matches('*');
    let mut listing = groups::listing(blocks, at..at + 1);
    listing.entry = Entry::read(name, true);
    if listing.entry.label.is_none() {
        let (id, rest) = label::id(name).filter(|(id, _)| id.starts_with(char::is_numeric))?;
        let text = crate::base::markdown::before(name, rest);
        listing.entry.label = Some(label::Label { rank: Rank::Number, id, text, id_text: text });
    }
    listing.entry.claims.clear();
    let is_status = |cell: &&str| StatusMark::apart(cell).is_some() && !cell.starts_with(char::is_numeric);
    listing.body.claims.extend(cells.find(is_status).map(StatusMark::value));
    Some(listing)
}

/// Whether `block` is an unfinished milestone, such as "🚧 v2.0 - Phases 8-10", with phases past the `last` listed.
fn promises_phase_after(block: &Block, last: u32) -> bool {
    let is_open = block.text.starts_with(['🚧', '📋']);
    let ids = word_starts(block.text)
        .filter(|words| is_open && PHASES.starts(words))
        .take(1)
        .flat_map(field::phase_ids);
    ids.filter_map(|id| id.parse::<u32>().ok()).any(|id| id > last)
}

pub(super) fn has_tasks(text: &str) -> bool {
    text.lines().any(|line| line.trim() == "<tasks>") && elements(text, "task").next().is_some()
}

/// The file whose presence says that the plan at `path` has been carried out.
pub(super) fn summary_file(path: &Utf8Path) -> Option<Utf8PathBuf> {
    Some(path.with_file_name(format!("{}SUMMARY.md", path.file_name()?.strip_suffix("PLAN.md")?)))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    status: Option<String>,
}

/// How far a plan has come by its `summary`, or why that does not say.
fn status_by(summary: Option<&str>) -> Result<Status, String> {
    let summary = summary
        .filter(|summary| !summary.trim().is_empty())
        .ok_or("GSD counts a plan as done once its SUMMARY.md is beside it")?;
    let front = FrontMatter::of(summary).map(FrontMatter::read::<Summary>).transpose().map_err(|wrong| {
        format!("line {} of this plan's SUMMARY.md: {}; correct it", wrong.line, wrong.cause)
    })?;
    let keyed = front.and_then(|front| front.status).map(|status| StatusMark::value(&status).status);
    let mut head = summary.lines().take_while(|line| !line.starts_with("## "));
    let stated =
        head.find_map(|line| StatusMark::read(field::status_value(line).filter(|_| !line.starts_with(' '))?));
    Ok(match summary.contains("Self-Check: FAILED") {
        true => Status::InProgress,
        false => keyed.or(stated.map(|claim| claim.status)).unwrap_or(Status::Complete),
    })
}

pub(super) fn read_plan(text: &str, summary: Option<&str>) -> Plan {
    let summed_up = status_by(summary);
    let status = *summed_up.as_ref().unwrap_or(&Status::Unknown);
    let first = |inside, name| elements(inside, name).next();
    let (mut line, mut counted) = (1, 0);
    let phase = |(task, number): (&str, usize)| {
        line += line_at(&text[counted..], offset_in(text, task) - counted) - 1;
        counted = offset_in(text, task);
        let name = one_line(
            ["name", "what-built", "decision", "action"]
                .iter()
                .find_map(|tag| elements(task, tag).next())
                .unwrap_or("Checkpoint"),
        );
        let title = Entry::read(&name, true);
        let mut phase = bare_phase(
            number.to_string(),
            if title.is_named() { title.title_text() } else { name.clone() },
            status,
            line,
        );
        phase.files = elements(task, "files").flat_map(str::lines).flat_map(files_in).collect();
        let check = elements(task, "automated").chain(elements(task, "verify")).next();
        phase.verify = check
            .map(|check| {
                ENTITIES.iter().fold(check.trim().to_owned(), |text, (name, sign)| text.replace(name, sign))
            })
            .and_then(|check| command_of(&check));
        phase
    };
    // A plan for test-driven work has features in place of tasks.
    let tag = if first(text, "task").is_some() { "task" } else { "feature" };
    let mut plan = Plan {
        goal: first(text, "objective").and_then(|goal| goal.trim().lines().next()).map(one_line),
        phases: elements(text, tag).zip(1..).map(phase).collect(),
        damage: merge_marker(text)
            .map(|line| Reason::at(line, crate::base::markdown::MERGE))
            .into_iter()
            .collect(),
        ..Plan::default()
    };
    if plan.phases.is_empty() {
        plan.phases.push(bare_phase("1".into(), plan.goal.clone().unwrap_or_default(), status, 1));
    }
    plan.conflicts.extend(summed_up.err().map(|cause| Reason::at(1, cause)));
    plan
}

/// The paths in one line of a `files` element. That is a list of files, so a lone word such as `Makefile` is one too.
fn files_in(line: &str) -> Vec<String> {
    let is_name = |entry: &str| {
        !entry.is_empty() && entry.chars().all(char::is_alphabetic) && !among("etc tbd none others", entry)
    };
    let paths = |entry: &str| if is_name(entry) { vec![entry.into()] } else { field::paths(entry) };
    if line.contains('`') {
        field::paths(line)
    } else {
        line.split(',').map(str::trim).flat_map(paths).collect()
    }
}

/// The command that the text of a `verify` element states: in a fence, or with nothing else around it.
fn command_of(text: &str) -> Option<String> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    commands::joined(match text.contains("```") {
        true => commands::checks_in(text),
        false => lines.map(|line| commands::is_check(line).then(|| line.into())).collect::<Option<_>>()?,
    })
}

/// What is inside each element called `name`. These files are not well-formed XML: code stands in them unescaped.
fn elements<'a>(text: &'a str, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let (open, close) = (format!("<{name}"), format!("</{name}>"));
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.split_once(&open)?.1;
            if rest.starts_with(['>', ' ']) {
                let inside = rest.split_once('>')?.1;
                let (inside, after) = inside.split_once(&close).unwrap_or((inside, ""));
                rest = after;
                return Some(inside);
            }
        }
    })
}
