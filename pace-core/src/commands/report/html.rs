//! A report as one page, which loads nothing and runs nothing.

use super::document::{Block, Span, Tone, time};
use super::sections::{blocks, title, tone_of};
use super::{LET_GO, PhaseReport, Report};
use crate::base::text::one_line;
use crate::records::ledger::{self, Record};
use crate::records::proof::Proof;

const STYLE: &str = include_str!("../../../../templates/report.css");

/// The most items in a list, and events in the timeline.
const MOST_ITEMS: usize = 500;

pub(super) fn render(report: &Report) -> String {
    let title = escape(&title(report));
    let body: String = blocks(report, MOST_ITEMS).iter().map(block).collect();
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
        <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
        <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
        <title>{title}</title>\n<style>\n{STYLE}</style>\n<main>\n<section>\n<h1>{title}</h1>\n\
        {body}{}</section>\n</main>\n</html>\n",
        timeline(report),
    )
}

fn block(block: &Block) -> String {
    match block {
        Block::Section(tone, title) => {
            let marked = if *tone == Tone::Plain {
                String::new()
            } else {
                format!(" class=\"marked {}\"", class(*tone))
            };
            format!("</section>\n<section{marked}>\n<h2>{}</h2>\n", escape(title))
        }
        Block::Heading(title) => format!("<h3>{}</h3>\n", escape(title)),
        Block::Paragraph(spans) => format!("<p>{}</p>\n", line(spans)),
        Block::List(items) => {
            let items: String = items.iter().map(|item| format!("<li>{}</li>\n", line(item))).collect();
            format!("<ul>\n{items}</ul>\n")
        }
        Block::Table(head, rows) => {
            let head: String = head.iter().map(|name| format!("<th>{name}</th>")).collect();
            let cells =
                |row: &Vec<Vec<Span>>| row.iter().map(|cell| format!("<td>{}</td>", line(cell))).collect();
            let rows: String =
                rows.iter().map(cells).map(|cells: String| format!("<tr>{cells}</tr>\n")).collect();
            format!("<div class=wide><table>\n<tr>{head}</tr>\n{rows}</table></div>\n")
        }
        Block::Diff(lines) => {
            let row = |line: &String| {
                let tone = match line.as_bytes().first() {
                    Some(b'+') => Tone::Good,
                    Some(b'-') => Tone::Bad,
                    _ => Tone::Plain,
                };
                format!("<span class={}>{}</span>", class(tone), escape(line))
            };
            format!("<pre>{}</pre>\n", lines.iter().map(row).collect::<String>())
        }
    }
}

/// A bar for each phase that was started, then every event.
fn timeline(report: &Report) -> String {
    let times = || report.timeline.iter().map(|record| record.ts);
    let Some((first, last)) = times().min().zip(times().max()) else { return String::new() };
    let whole = last.duration_since(first).as_secs_f64().max(1.0);
    let bar = |one: &PhaseReport| {
        let (started, latest) = one.started.zip(one.latest)?;
        let length = latest.duration_since(started);
        let (left, width) =
            (started.duration_since(first).as_secs_f64() / whole, length.as_secs_f64() / whole);
        Some(format!(
            "<span>{}</span><div class=track><div class=\"bar {}\" style=\"left:{:.1}%;width:{:.1}%\"></div></div>\
            <span class=quiet>{length:#}</span>\n",
            escape(&format!("{}: {}", one.phase.id, one.phase.title)),
            class(tone_of(one.phase.status)),
            left * 100.0,
            width * 100.0,
        ))
    };
    let bars: String = report.phases.iter().filter_map(bar).collect();
    let earlier = report.timeline.len().saturating_sub(MOST_ITEMS);
    let events: String = report.timeline[earlier..].iter().map(event).collect();
    let which = if earlier == 0 {
        "Every event".into()
    } else {
        format!("The latest events; {earlier} earlier ones are left out")
    };
    format!(
        "</section>\n<section>\n<h2>Timeline</h2>\n<p class=quiet>{} to {}</p>\n<div class=chart>\n{bars}</div>\n\
        <details><summary>{which}</summary>\n<ol class=events>\n{events}</ol></details>\n",
        time(first),
        time(last),
    )
}

fn event(record: &Record) -> String {
    let entry = &record.entry;
    let (tone, verb) = match (&entry.proof, entry.event.as_str()) {
        (Some(Proof::Evidence(run)), _) => (if run.passed() { Tone::Good } else { Tone::Bad }, "Ran "),
        (Some(Proof::Approval(_)), _) => (Tone::Plain, "Approved: "),
        (Some(Proof::Unchecked { .. }), _) => (Tone::Doubtful, "Left out the check: "),
        (Some(Proof::Closed(_)), _) => return String::new(),
        (_, ledger::PHASE_COMPLETE) => (Tone::Good, ""),
        (_, ledger::PHASE_BLOCKED | "error" | LET_GO) => (Tone::Bad, ""),
        (_, ledger::PHASE_SKIPPED | ledger::PHASE_PARKED) => (Tone::Doubtful, ""),
        _ => (Tone::Plain, ""),
    };
    let who = match &entry.proof {
        Some(Proof::Approval(approval)) => approval.who.as_deref().unwrap_or("someone"),
        _ => record.agent(),
    };
    let phase = if entry.phase.is_empty() { String::new() } else { format!(", phase {}", entry.phase) };
    format!(
        "<li class={}><time datetime=\"{}\">{}</time><span>{verb}{} <span class=quiet>{}</span></span></li>\n",
        class(tone),
        record.ts,
        record.ts.strftime("%b %-d %R"),
        escape(&entry.summary),
        escape(&format!("· {who}{phase}")),
    )
}

fn line(spans: &[Span]) -> String {
    let span = |span: &Span| match span {
        Span::Text(text) => escape(text),
        Span::Aside(text) => format!("<div class=quiet>{}</div>", escape(text)),
        Span::Code(code) => format!("<code>{}</code>", escape(code)),
        Span::Label(tone, text) => format!("<span class=\"label {}\">{}</span>", class(*tone), escape(text)),
    };
    spans.iter().map(span).collect::<Vec<_>>().join(" ")
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "good",
        Tone::Doubtful => "doubtful",
        Tone::Bad => "bad",
        Tone::Plain => "plain",
    }
}

/// `text` as the content of an element. No attribute ever holds a user's text.
fn escape(text: &str) -> String {
    one_line(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
