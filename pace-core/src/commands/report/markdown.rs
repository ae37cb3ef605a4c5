//! A report as GitHub's Markdown.

use super::Report;
use super::sections::{Body, Span, Tone, sections, standing};
use crate::base::text::one_line;

pub(super) fn render(report: &Report) -> String {
    let mut blocks = vec![format!("## {}", escape(&report.title))];
    blocks.extend(report.goal.iter().map(|goal| format!("**Goal:** {}", escape(goal))));
    blocks.push(line(&standing(report)));
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    for (title, body) in sections(report) {
        let lines: Vec<_> = match body {
            Body::List(items) => items.iter().map(|item| format!("- {}", line(item))).collect(),
            Body::Table(head, rows) => {
                let rule = row(head.iter().map(|_| "---".into()).collect());
                let head = row(head.iter().map(ToString::to_string).collect());
                let rows = rows.iter().map(|cells| row(cells.iter().map(|cell| line(cell)).collect()));
                [head, rule].into_iter().chain(rows).collect()
            }
        };
        blocks.extend([format!("### {title}"), lines.join("\n")]);
    }
    blocks.join("\n\n") + "\n"
}

fn line(spans: &[Span]) -> String {
    let span = |span: &Span| match span {
        Span::Text(text) | Span::Label(Tone::Plain, text) => escape(text),
        Span::Label(_, text) => format!("**{}**", escape(text)),
        // These would end a code span or its table cell, and nothing can be escaped inside one.
        Span::Code(code) if code.contains(['`', '|']) => format!("<code>{}</code>", escape(code)),
        Span::Code(code) => format!("`{}`", one_line(code)),
    };
    spans.iter().map(span).collect::<Vec<_>>().join(" ")
}

fn escape(text: &str) -> String {
    let text = one_line(text);
    let escaped =
        text.chars().flat_map(|c| r"\`*_[]<>|&~#$".contains(c).then_some('\\').into_iter().chain([c]));
    escaped.collect()
}
