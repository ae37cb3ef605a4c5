//! The journal: what was done, by date and phase, and what the checks said.

use jiff::Timestamp;
use jiff::civil::Date;

use crate::base::markdown::{self, Block, Kind, Outline, escape};
use crate::base::text::excerpt;
use crate::plan::Phase;
use crate::records::proof::Evidence;

/// A new journal.
pub const TEMPLATE: &str = "# Progress Log\n";

const SESSION: &str = "Session: ";
const STATUS: &str = "**Status:**";
const ACTIONS: &str = "Actions taken:";
const FILES: &str = "Files created/modified:";
const TESTS: [&str; 2] = ["Test Results", "测试结果"];
const TEST_COLUMNS: [&str; 5] = ["Test", "Input", "Expected", "Actual", "Status"];

/// One thing that was done.
#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    /// The phase as it now stands; `None` for the plan as a whole.
    pub phase: Option<&'a Phase>,
    /// What was done.
    pub action: &'a str,
    /// The files that changed.
    pub files: &'a [String],
    /// When.
    pub at: Timestamp,
}

impl Entry<'_> {
    fn heading(&self) -> String {
        self.phase.map_or("Plan".into(), |phase| escape(&format!("Phase {}: {}", phase.id, phase.title)))
    }

    fn block(&self) -> String {
        let status = self.phase.map(|phase| format!("\n- {STATUS} {}", phase.status)).unwrap_or_default();
        let files =
            if self.files.is_empty() { String::new() } else { format!("\n- {FILES}\n{}", items(self.files)) };
        let (heading, action) = (self.heading(), items([self.action]));
        format!("\n### {heading}{status}\n- **Started:** {:.0}\n- {ACTIONS}\n{action}{files}", self.at)
    }
}

fn items(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    texts.into_iter().map(|text| markdown::list_item(text.as_ref(), "  ")).collect::<Vec<_>>().join("\n")
}

/// The journal `text` with `entry` in the session of `date`. Entries in a row for one phase share a block.
pub fn record(text: &str, date: Date, entry: &Entry) -> String {
    let outline = Outline::parse(if text.trim().is_empty() { TEMPLATE } else { text });
    let (blocks, today) = (&outline.blocks, format!("{SESSION}{date}"));
    let latest =
        blocks.iter().rposition(|block| block.kind == Kind::Heading(2) && block.text.starts_with(SESSION));
    let end = latest.map_or(blocks.len(), |index| blocks[index].next);
    let Some(session) = latest.filter(|&index| blocks[index].text == today) else {
        return outline.insert(outline.end_before(end), &format!("\n## {today}\n{}", entry.block()));
    };
    let last = (session..end).rfind(|&index| blocks[index].kind == Kind::Heading(3));
    let continued = last
        .filter(|&index| blocks[index].text == entry.heading())
        .and_then(|index| extend(&outline, outline.lead(index), entry));
    continued.unwrap_or_else(|| outline.insert(outline.end_before(end), &entry.block()))
}

/// Adds `entry` to the `lines` of its phase's block, if they still have the form that pace gave them.
fn extend(outline: &Outline, lines: &[Block], entry: &Entry) -> Option<String> {
    let field =
        |label: &str| lines.iter().find(|line| line.kind == Kind::Item && line.text.starts_with(label));
    let after_actions = outline.end_of(field(ACTIONS)?);
    let mut changes = vec![outline.insertion(after_actions, &items([entry.action]))];
    if let Some((line, phase)) = field(STATUS).zip(entry.phase) {
        changes.push((outline.range_of(line.text), format!("{STATUS} {}", phase.status)));
    }
    let new = items(entry.files.iter().filter(|file| lines.iter().all(|line| line.text != file.as_str())));
    changes.extend((!new.is_empty()).then(|| match field(FILES) {
        Some(files) => outline.insertion(outline.end_of(files), &new),
        None => outline.insertion(after_actions, &format!("- {FILES}\n{new}")),
    }));
    Some(markdown::splice(outline.source, changes))
}

/// One run of a check.
#[derive(Debug, Clone, Copy)]
pub struct TestRow<'a> {
    /// The ids of the phases that it was for.
    pub phases: &'a [String],
    /// The run.
    pub evidence: &'a Evidence,
    /// How it ended, in words.
    pub result: &'a str,
}

/// The journal `text` with `row` in its table of test results, under whatever columns that has.
pub fn record_test(text: &str, row: &TestRow) -> String {
    let outline = Outline::parse(text);
    let header = outline
        .heading(&TESTS)
        .and_then(|index| outline.lead(index).iter().find(|line| line.kind == Kind::Header));
    let width = header.map_or(TEST_COLUMNS.len(), |header| markdown::cells(header.text).count());
    let subject = if row.phases.is_empty() {
        "Project".into()
    } else {
        excerpt(&format!("Phase {}", row.phases.join(", ")), 80)
    };
    let command = format!("`` {} ``", excerpt(&row.evidence.command, 200));
    let command = if row.evidence.command.contains('`') {
        command
    } else {
        format!("`{}`", command.trim_matches(['`', ' ']))
    };
    let actual = format!("{} in {:.1} s", row.result, row.evidence.millis as f64 / 1000.0);
    let status = if row.evidence.passed() { "pass" } else { "fail" };
    let cells = [subject.as_str(), &command, "exit 0", &actual, status];
    markdown::append_row(text, &TESTS, &TEST_COLUMNS, &cells[cells.len().saturating_sub(width)..])
}
