//! Adding phases and tasks, in the plan's own style.

use serde::{Deserialize, Serialize};

use super::claim::Form;
use super::edit::{Change, keeps, unwritable};
use super::entry::write_title;
use super::label::Rank;
use super::reading::Reading;
use super::survey::Listing;
use super::topic::Topic;
use super::{Phase, Plan, Status, body, literal};
use crate::base::markdown::{self, Block, Kind, after, before, splice};
use crate::base::text::one_line;
use crate::{Error, Result};

const STATUS_KEY: &str = "- **Status:** ";

/// A phase that is yet to be written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct NewPhase {
    /// What the phase is called.
    pub title: String,
    /// Its tasks, all open.
    #[serde(default)]
    pub tasks: Vec<String>,
    /// Globs for the files that it may change.
    #[serde(default)]
    pub files: Vec<String>,
    /// The command that checks it.
    pub verify: Option<String>,
    /// The ids of the phases that come first.
    #[serde(default)]
    pub depends_on: Vec<String>,
}

impl NewPhase {
    /// The phase as a section in pace's own form.
    pub(super) fn section(&self, id: &str) -> String {
        let heading = format!("### Phase {id}: {}", write_title(&self.title, true));
        self.under(heading, "", Some(STATUS_KEY))
    }

    /// `name`, and below it the tasks and fields. `status_key` is what a status line starts with, if it has one.
    fn under(&self, name: String, margin: &str, status_key: Option<&str>) -> String {
        let field = |key: &str, values: Vec<String>| {
            (!values.is_empty()).then(|| format!("- **{key}:** {}", values.join(", ")))
        };
        let code = |values: &[String]| filled(values).map(literal::code_span).collect();
        let lines = filled(&self.tasks)
            .map(task_line)
            .chain(status_key.map(|key| format!("{key}{}", Status::Pending)));
        lines
            .chain(field("Files", code(&self.files)))
            .chain(field("Verify", code(self.verify.as_slice())))
            .chain(field("Depends on", filled(&self.depends_on).map(markdown::escape).collect()))
            .fold(name, |text, line| text + "\n" + margin + &line)
    }

    fn is_read_as(&self, phase: &Phase) -> bool {
        phase.status == Status::Pending
            && phase.title == one_line(&self.title)
            && phase.tasks.iter().map(|task| task.text.clone()).eq(filled(&self.tasks).map(one_line))
            && phase.verify.is_some() == (filled(self.verify.as_slice()).count() == 1)
    }
}

/// `source` with a pending phase after its last one, and that phase's id.
pub fn add_phase(source: &str, phase: &NewPhase) -> Result<(String, String)> {
    require_text(&phase.title, "a phase needs a title")?;
    let reading = Reading::for_edit(source)?;
    let old = &reading.plan;
    for id in filled(&phase.depends_on) {
        reading.phase_index(id)?;
    }
    let id = next_id(old);
    let result = splice(
        source,
        match reading.listings.last() {
            Some(copies) => reading.phase_like(&copies[0], &id, phase),
            None => vec![reading.first_phase(&phase.section(&id))],
        },
    );
    let new = Plan::parse(&result);
    match new.phases.get(old.phases.len()..) {
        Some([added]) if phase.is_read_as(added) && keeps(old, &new, None) => Ok((result, added.id.clone())),
        _ => Err(unwritable(old.phases.last().map_or(1, |last| last.line), "add a phase")),
    }
}

/// `source` with an open task after a phase's last one, and that task's id. A stated status stays as it is.
///
/// The id of a flat checklist is the empty string.
pub fn add_task(source: &str, phase_id: &str, text: &str) -> Result<(String, String)> {
    require_text(text, "a task needs some text")?;
    let reading = Reading::for_edit(source)?;
    let outline = &reading.outline;
    let index = (!reading.is_checklist(phase_id)).then(|| reading.phase_index(phase_id)).transpose()?;
    let copies = index.map_or(&[][..], |index| &reading.listings[index]);
    let items = copies.iter().flat_map(|listing| &listing.body.items).chain(&reading.items);
    let last = items.filter(|item| !item.is_nested).map(|item| &outline.blocks[item.block]).next_back();
    let line = task_line(text);
    let change = match (last, copies.first()) {
        (Some(task), _) if task.kind == Kind::Item => {
            outline.insertion(outline.end_of(task), &format!("{}{}", reading.next_marker(task), &line[2..]))
        }
        (_, Some(row)) if row.kind == Kind::Row => {
            let phase = &reading.plan.phases[index.unwrap_or(0)];
            let details =
                NewPhase { title: phase.title.clone(), tasks: vec![text.into()], ..NewPhase::default() };
            reading.details(row, &phase.id, &details)
        }
        (None, Some(listing)) => reading.add_line(listing, &line),
        (_, listing) => {
            let end = listing.map_or(outline.blocks.len(), |listing| listing.blocks.end);
            outline.insertion(outline.end_before(end), &format!("\n{line}"))
        }
    };
    let result = splice(source, vec![change]);
    let (old, new) = (&reading.plan, Plan::parse(&result));
    let tasks = index.and_then(|index| new.phases.get(index)).map_or(&new.tasks, |phase| &phase.tasks);
    let grew = keeps(old, &new, index) && new.all_tasks().count() == old.all_tasks().count() + 1;
    match tasks.iter().rfind(|task| grew && task.text == one_line(text) && task.status == Status::Pending) {
        Some(task) => Ok((result, task.id.to_string())),
        None => Err(unwritable(index.map_or(1, |index| old.phases[index].line), "add a task")),
    }
}

impl Reading<'_> {
    /// Puts `section` at the end of the Phases section, or else of the plan.
    fn first_phase(&self, section: &str) -> Change {
        let blocks = &self.outline.blocks;
        let phases = blocks
            .iter()
            .find(|block| block.kind == Kind::Heading(2) && Topic::of(block.text) == Topic::Phases);
        let heading = if phases.is_some() { "" } else { "\n## Phases\n" };
        let end = self.outline.end_before(phases.map_or(blocks.len(), |block| block.next));
        self.outline.insertion(end, &format!("{heading}\n{section}"))
    }

    /// Writes `phase` after `last`, the way `last` is written.
    fn phase_like(&self, last: &Listing, id: &str, phase: &NewPhase) -> Vec<Change> {
        let outline = &self.outline;
        let block = &outline.blocks[last.blocks.start];
        let label = last.entry.label.as_ref();
        let title = write_title(&phase.title, label.is_some());
        let mut name = label.map_or_else(
            || title.clone(),
            |label| format!("{}{}{title}", label.with_id(id), separator(block, last)),
        );
        if last.kind == Kind::Row {
            return self.row_like(last, id, &name, phase);
        }
        let status_line = last.body.claims.first().map(|claim| {
            let line = outline.block_of(claim.span);
            let key = &outline.source[line.start..outline.range_of(claim.span).start];
            let is_plain = super::field::status_value(line.text).is_some_and(|value| {
                value.as_ptr() == claim.span.as_ptr() && after(line.text, value).is_empty()
            });
            if is_plain && !matches!(line.kind, Kind::Heading(_)) { key.trim_start() } else { STATUS_KEY }
        });
        let is_leading = |span: &str| {
            outline.range_of(span).start
                < outline.range_of(label.map_or(last.entry.title, |label| label.text)).start
        };
        let claim = last.entry.claims.first().filter(|claim| claim.tail.is_empty());
        if let Some(claim) = claim {
            let pending = claim.restated(Status::Pending);
            name = match before(block.text, claim.span).chars().next_back() {
                Some('[') if is_leading(claim.span) => format!("[{pending}] {name}"),
                _ if is_leading(claim.span) && claim.form == Form::Emoji => format!("{pending} {name}"),
                Some('[') => format!("{name} [{pending}]"),
                Some('(') => format!("{name} ({pending})"),
                Some('`') => format!("{name} `{pending}`"),
                _ if claim.form == Form::Emoji => format!("{name} {pending}"),
                _ => format!("{name} — {}", pending.replace(['*', '`'], "")),
            };
        }
        let status_line = status_line.or(claim.is_none().then_some(STATUS_KEY));
        let (end, text) = match last.kind {
            Kind::Item => {
                let end =
                    outline.end_of(block).max(outline.line_end(outline.blocks[last.blocks.end - 1].start));
                let marker = self.next_marker(block);
                let margin = marker.replace(|c: char| !c.is_whitespace() && c != '>', " ");
                (end, phase.under(marker + &name, &margin, status_line))
            }
            kind => {
                let name = match kind {
                    Kind::Heading(level) => format!("\n{} {name}", "#".repeat(level.into())),
                    _ => format!("\n**{name}**"),
                };
                (outline.end_before(last.blocks.end), phase.under(name, "", status_line))
            }
        };
        vec![outline.insertion(end, &text)]
    }

    fn row_like(&self, last: &Listing, id: &str, name: &str, phase: &NewPhase) -> Vec<Change> {
        let row = &self.outline.blocks[last.blocks.start];
        let holds = |cell: &str, part: &str| {
            let (cell, part) = (self.outline.range_of(cell), self.outline.range_of(part));
            cell.start <= part.start && part.end <= cell.end
        };
        let label = last.entry.label.as_ref();
        let cell =
            |cell: &str| match (label.filter(|label| holds(cell, label.text)), holds(cell, last.entry.title))
            {
                (Some(_), true) => name.into(),
                (Some(label), false) => label.with_id(id),
                (None, true) => write_title(&phase.title, false),
                (None, false) => {
                    let claim = last.body.claims.iter().find(|claim| holds(cell, claim.span));
                    claim.map_or_else(String::new, |claim| match claim.form {
                        Form::Box => "[ ]".into(),
                        _ => claim.restated(Status::Pending).replace(['*', '`'], ""),
                    })
                }
            };
        let new_row = markdown::table_row(markdown::cells(row.text).map(cell));
        let mut changes = vec![self.outline.insertion(self.outline.line_end(row.start), &new_row)];
        if *phase != (NewPhase { title: phase.title.clone(), ..NewPhase::default() }) {
            changes.push(self.details(last, id, phase));
        }
        changes
    }

    /// A section after a table of phases, for the tasks and fields that a row cannot hold.
    fn details(&self, row: &Listing, id: &str, phase: &NewPhase) -> Change {
        let end = row.blocks.end + self.outline.lead(row.blocks.start).len();
        let id = id.split('@').next().unwrap_or(id);
        let heading = format!("\n### Phase {id}: {}", write_title(&phase.title, true));
        self.outline.insertion(self.outline.end_before(end), &phase.under(heading, "", None))
    }

    /// The margin and list marker of the item that follows `item`.
    fn next_marker(&self, item: &Block) -> String {
        let margin = self.margin(item);
        let marker =
            self.outline.source[item.start + margin.len()..self.outline.range_of(item.text).start].trim();
        let sign = marker.trim_start_matches(|c: char| c.is_ascii_digit());
        let number =
            before(marker, sign).parse::<u64>().map_or(String::new(), |number| (number + 1).to_string());
        format!("{margin}{number}{} ", sign.chars().next().unwrap_or('-'))
    }
}

/// What stands between a label and a title in the style of `listing`.
fn separator(block: &Block, listing: &Listing) -> &'static str {
    let rest = listing.entry.label.as_ref().map_or("", |label| after(block.text, label.text));
    let usual = if listing.entry.rank() == Some(Rank::Number) { ". " } else { ": " };
    ["：", " — ", " – ", " - ", ". ", ": "]
        .into_iter()
        .find(|separator| rest.starts_with(separator))
        .unwrap_or(usual)
}

/// The next letter after a lettered phase, else the next whole number.
fn next_id(plan: &Plan) -> String {
    if let Some(&[letter @ b'A'..=b'Y']) = plan.phases.last().map(|phase| phase.id.as_bytes()) {
        let next = char::from(letter + 1).to_string();
        if plan.phase(&next).is_none() && letter != b'I' && letter != b'V' {
            return next;
        }
    }
    let number = |phase: &Phase| phase.id.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok();
    (plan.phases.iter().filter_map(number).max().unwrap_or(plan.phases.len()) + 1).to_string()
}

fn task_line(text: &str) -> String {
    format!("- [ ] {}", literal::write(text, |text| !body::is_struck(text)))
}

fn filled(texts: &[String]) -> impl Iterator<Item = &str> {
    texts.iter().map(String::as_str).filter(|text| !one_line(text).is_empty())
}

fn require_text(text: &str, cause: &str) -> Result<()> {
    if one_line(text).is_empty() {
        Err(Error::usage(cause, "Say what is to be done, in quotes."))
    } else {
        Ok(())
    }
}
