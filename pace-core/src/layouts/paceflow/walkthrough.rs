//! `walkthrough.md`: a table of recent work, and under it a section for each change and day, newest first.

use super::syntax;
use super::words::{self, PLANNING, RECENT_WORK, TIME, language_of};
use crate::Result;
use crate::base::markdown::{Block, Kind, escape, splice, table_row};
use crate::base::text::newline_of;
use crate::project::changes::Changes;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::Role;
use crate::records::journal::Entry;

/// Whether `block` is the heading of a day's section.
pub(crate) fn is_dated(block: &Block) -> bool {
    syntax::is_heading(block)
        && block.text.get(..10).is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok())
}

pub(super) fn record(changes: &mut Changes, loaded: &LoadedPlan, entry: &Entry) -> Result<()> {
    words::create_missing(changes, &mut loaded.clone())?;
    let (language, date) = (language_of(changes, loaded), changes.io.date(changes.now).to_string());
    let title = entry.phase.map_or(language.say(PLANNING).into(), |phase| escape(&phase.title));
    let owner = entry.phase.map(|phase| format!("{}: ", phase.id)).unwrap_or_default();
    let files: String = entry.files.iter().map(|file| format!("\n  - {}", escape(file))).collect();
    let (heading, item) = (format!("{date} {title}"), format!("- {owner}{}{files}", escape(entry.action)));
    changes.edit(loaded.location.file(Role::Journal), |text| {
        let outline = syntax::whole(text)?;
        let blocks = &outline.blocks;
        if let Some(at) = outline.heading(&[&heading]) {
            return Ok(outline.insert(outline.end_before(blocks[at].next), &item));
        }
        let section = format!("\n## {heading}\n\n> **{}**: {:.0}\n\n{item}", language.say(TIME), entry.at);
        let newest = blocks.iter().position(is_dated).unwrap_or(blocks.len());
        let table = outline.heading(RECENT_WORK).map(|at| outline.lead(at)).unwrap_or_default();
        let row =
            table.iter().find(|block| block.kind == Kind::Header).zip(entry.phase).map(|(header, phase)| {
                let rule = (outline.line_end(header.start) + newline_of(text).len()).min(text.len());
                outline.insertion(outline.line_end(rule), &table_row([&date, &title, &phase.id]))
            });
        Ok(splice(
            text,
            row.into_iter().chain([outline.insertion(outline.end_before(newest), &section)]).collect(),
        ))
    })
}
