//! The journal's Error Log.

use jiff::Timestamp;

use crate::base::markdown::{self, Block, Kind, Outline};

const HEADINGS: [&str; 5] = ["Error Log", "Errors", "Errors Encountered", "错误日志", "錯誤日誌"];
const COLUMNS: [&str; 4] = ["Timestamp", "Error", "Attempt", "Resolution"];

/// Which of [`COLUMNS`] each column of the log is, and the log's rows. Older logs have fewer columns.
fn table<'a>(outline: &Outline<'a>) -> (&'static [usize], Vec<Block<'a>>) {
    let lead = outline.heading(&HEADINGS).map(|index| outline.lead(index)).unwrap_or_default();
    let header = lead.iter().find(|block| block.kind == Kind::Header);
    let columns: &[usize] = match header.map(|header| markdown::cells(header.text).count()) {
        Some(0..=2) => &[1, 3],
        Some(3) => &[1, 2, 3],
        _ => &[0, 1, 2, 3],
    };
    (columns, lead.iter().filter(|block| block.kind == Kind::Row).copied().collect())
}

/// Each logged error and what was done about it, oldest first.
pub(crate) fn logged(outline: &Outline) -> Vec<(String, String)> {
    let (columns, rows) = table(outline);
    let cell = |row: &Block, wanted| {
        let found = columns.iter().zip(markdown::cells(row.text)).find(|(column, _)| **column == wanted);
        found.map(|(_, cell)| markdown::unescape(&cell.replace("\\|", "|"))).unwrap_or_default()
    };
    rows.iter().map(|row| (cell(row, 1), cell(row, 3))).filter(|(error, _)| !error.is_empty()).collect()
}

/// How often `error` is in the log already.
pub(crate) fn attempts(journal: &str, error: &str) -> u32 {
    let error = error.to_lowercase();
    logged(&Outline::parse(journal)).iter().filter(|(logged, _)| logged.to_lowercase() == error).count()
        as u32
}

/// `journal` with one more row in the log.
pub(crate) fn record(journal: &str, at: Timestamp, error: &str, attempt: u32, resolution: &str) -> String {
    let journal = if journal.trim().is_empty() { crate::records::journal::TEMPLATE } else { journal };
    let values = [&format!("{at:.0}"), error, &attempt.to_string(), resolution];
    let cells: Vec<_> = table(&Outline::parse(journal)).0.iter().map(|column| values[*column]).collect();
    markdown::append_row(journal, &HEADINGS, &COLUMNS, &cells)
}

/// What to do after this many failures at one thing.
pub(crate) fn advice(failures: u32) -> &'static str {
    match failures {
        0 | 1 => "",
        2 => "Change your approach before you try again.",
        _ => "Stop trying, and ask the user: say what you tried and what happened.",
    }
}
