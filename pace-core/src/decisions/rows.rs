//! The rows of the decision tables in plans and findings files.

use super::Decision;
use crate::base::markdown::{self, Kind, Outline};
use crate::base::text::{digest, one_line};

const DECISION: [&str; 9] =
    ["decision", "decisión", "décision", "entscheidung", "决策", "決策", "决定", "決定", "قرار"];
const REASON: [&str; 10] =
    ["rationale", "reason", "why", "justific", "begründung", "理由", "原因", "依据", "根拠", "مبرر"];

/// The tables of `text` above its archive marker, each as rows of cells.
fn tables(text: &str) -> Vec<Vec<Vec<String>>> {
    let plain = |cell: &str| one_line(&markdown::unescape(cell).replace("\\|", "|").replace("**", ""));
    let outline = Outline::parse(text);
    let tables = outline
        .blocks
        .chunk_by(|_, next| next.kind == Kind::Row)
        .filter(|table| table[0].kind == Kind::Header);
    tables
        .map(|table| table.iter().map(|row| markdown::cells(row.text).map(plain).collect()).collect())
        .collect()
}

/// The decisions in the tables of `text`, the content of the file at `source`. A row is named for its words, so
/// that it keeps its id when its plan is closed.
pub(crate) fn rows(source: &str, text: &str) -> Vec<Decision> {
    let plan = source.rsplit('/').nth(1).unwrap_or_default();
    let mut found = Vec::new();
    for table in tables(text) {
        let Some((header, rows)) = table.split_first() else { continue };
        let column = |names: &[&str]| {
            header.iter().position(|title| names.iter().any(|name| title.to_lowercase().contains(name)))
        };
        let Some(stated) = column(&DECISION) else { continue };
        let reason = column(&REASON).filter(|at| *at != stated).unwrap_or(stated + 1);
        for row in rows {
            let cell = |at: usize| row.get(at).filter(|cell| !is_placeholder(cell)).cloned();
            let Some(statement) = cell(stated) else { continue };
            found.push(Decision {
                id: format!("row-{}", &digest([&*statement])[..8]),
                statement,
                reasoning: cell(reason).unwrap_or_default(),
                work: plan.into(),
                date: plan.get(..10).and_then(|day| day.parse().ok()),
                source: source.into(),
                ..Decision::default()
            });
        }
    }
    found
}

fn is_placeholder(cell: &str) -> bool {
    let bracketed = cell.starts_with('[') && cell.find(']') == Some(cell.len() - 1);
    bracketed
        || cell.starts_with("~~")
        || !cell.chars().any(char::is_alphanumeric)
        || ["tbd", "n/a", "none"].contains(&&*cell.to_lowercase())
}
