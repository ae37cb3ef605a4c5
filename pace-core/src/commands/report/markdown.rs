//! A report as GitHub's Markdown.

use super::Report;
use super::document::{Block, Span, Tone};
use super::sections::{blocks, title};
use crate::base::text::one_line;

/// The most items in a list. The body of a pull request holds 65,536 characters.
const MOST_ITEMS: usize = 50;

pub(super) fn render(report: &Report) -> String {
    let parts = blocks(report, MOST_ITEMS).into_iter().map(|part| block(&part));
    [format!("## {}", escape(&title(report)))].into_iter().chain(parts).collect::<Vec<_>>().join("\n\n")
        + "\n"
}

fn block(block: &Block) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let lines: Vec<_> = match block {
        Block::Section(_, title) => vec![format!("### {}", escape(title))],
        Block::Heading(title) => vec![format!("#### {}", escape(title))],
        Block::Paragraph(spans) => vec![opening(spans)],
        Block::List(items) => items.iter().map(|item| format!("- {}", opening(item))).collect(),
        Block::Table(head, rows) => {
            let rule = row(head.iter().map(|_| "---".into()).collect());
            let head = row(head.iter().map(ToString::to_string).collect());
            let rows = rows.iter().map(|cells| row(cells.iter().map(|cell| line(cell)).collect()));
            [head, rule].into_iter().chain(rows).collect()
        }
        // Every line begins with a sign, so none can close the fence.
        Block::Diff(lines) => {
            ["```diff".into()].into_iter().chain(lines.iter().cloned()).chain(["```".into()]).collect()
        }
    };
    lines.join("\n")
}

/// A [`line`] that opens a block, where it must not read as the mark of a list or as a rule.
fn opening(spans: &[Span]) -> String {
    let mut line = line(spans);
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let marks: &[char] = if digits == 0 { &['-', '+', '='] } else { &['.', ')'] };
    if line[digits..].starts_with(marks) {
        line.insert(digits, '\\');
    }
    line
}

fn line(spans: &[Span]) -> String {
    let span = |span: &Span| match span {
        Span::Text(text) | Span::Label(Tone::Plain, text) => escape(text),
        Span::Aside(text) => format!("({})", escape(text)),
        Span::Label(_, text) => format!("**{}**", escape(text)),
        // These would end a code span or its table cell, and nothing can be escaped inside one.
        Span::Code(code) if code.is_empty() || code.contains(['`', '|']) => {
            format!("<code>{}</code>", escape(code))
        }
        Span::Code(code) => format!("`{code}`"),
    };
    spans.iter().map(span).collect::<Vec<_>>().join(" ")
}

fn escape(text: &str) -> String {
    let text = one_line(text);
    let escaped =
        text.chars().flat_map(|c| r"\`*_[]<>|&~#$".contains(c).then_some('\\').into_iter().chain([c]));
    escaped.collect()
}
