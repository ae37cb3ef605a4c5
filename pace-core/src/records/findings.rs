//! The findings file: what was learned, which problems are open, and what the user corrected.

use crate::base::markdown::{self, Block, Kind, Outline};
use crate::base::text::quoted;
use crate::{Error, Result};

/// How the file begins. It is made only once there is a finding.
pub(crate) const TITLE: &str = "# Findings & Decisions\n";
pub(crate) const LEARNED: [&str; 4] = ["Research Findings", "Findings", "研究发现", "研究發現"];
pub(crate) const CORRECTIONS: [&str; 2] = ["Corrections", "Corrections 记录"];
const PROBLEMS: [&str; 2] = ["Problems and Limits", "未解决问题"];

/// Editors and agents write the warning sign both with and without the selector that colours it.
const WARNING: char = '⚠';
const SELECTOR: char = '\u{fe0f}';

/// How a problem stands.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Mark {
    Open,
    Limit,
    Resolved,
}

impl Mark {
    fn sign(self) -> &'static str {
        match self {
            Mark::Open => "⚠️",
            Mark::Limit => "🔒",
            Mark::Resolved => "✅",
        }
    }
}

/// `findings` with `item` in the section named by `headings`.
pub(crate) fn add(findings: &str, headings: &[&str], item: &str) -> String {
    markdown::append_item(if findings.trim().is_empty() { TITLE } else { findings }, headings, item)
}

pub(crate) fn add_marked(findings: &str, mark: Mark, item: &str) -> String {
    add(findings, &PROBLEMS, &format!("{}\n{item}", mark.sign()))
}

/// The warning sign that leaves `block` open. The first sign on a line decides, and a legend has all three.
fn open_sign<'a>(block: &Block<'a>) -> Option<&'a str> {
    let prose = block.text.split('`').step_by(2);
    let mut signs =
        prose.flat_map(|part| part.match_indices([WARNING, '🔒', '✅']).map(move |(at, _)| &part[at..]));
    let after = signs.next()?.strip_prefix(WARNING)?;
    let is_legend = block.text.contains('🔒') && block.text.contains('✅');
    let start = markdown::before(block.text, after).len() - WARNING.len_utf8();
    (!is_legend)
        .then(|| &block.text[start..markdown::before(block.text, after.trim_start_matches(SELECTOR)).len()])
}

/// The findings that are still open.
pub(crate) fn open(outline: &Outline) -> Vec<String> {
    outline
        .blocks
        .iter()
        .filter(|block| open_sign(block).is_some())
        .map(|block| markdown::unescape(block.text))
        .collect()
}

/// The user's corrections. PACEflow writes each as a section, of which the title and the right way are kept.
pub(crate) fn corrections(outline: &Outline) -> Vec<String> {
    const FIELDS: [&str; 4] = ["**错误行为**", "**触发场景**", "**根本原因**", "[knowledge::"];
    let section = outline.heading(&CORRECTIONS).map(|index| outline.section(index));
    let mut found = Vec::<String>::new();
    for block in section
        .unwrap_or_default()
        .iter()
        .filter(|block| !FIELDS.iter().any(|field| block.text.starts_with(field)))
    {
        let text = markdown::unescape(block.text);
        match (block.kind, text.strip_prefix("**正确做法**").zip(found.last_mut())) {
            (_, Some((right, last))) => {
                *last += &format!(" → {}", right.trim_start_matches([':', '：', ' ']))
            }
            (Kind::Heading(_), _) => {
                found.extend(text.strip_prefix("Correction:").map(|title| title.trim().into()))
            }
            (Kind::Item, _) if !text.is_empty() => found.push(text),
            _ => {}
        }
    }
    found
}

/// The items of the section named by `headings`.
pub(crate) fn items(outline: &Outline, headings: &[&str]) -> Vec<String> {
    let section = outline.heading(headings).map(|index| outline.section(index));
    let items =
        section.unwrap_or_default().iter().filter(|block| block.kind == Kind::Item && !block.text.is_empty());
    items.map(|block| markdown::unescape(block.text)).collect()
}

/// `findings` with `mark` on the open finding that has `words`; `None` if none has.
pub(crate) fn settle(
    findings: &str,
    words: &str,
    mark: Mark,
    resolution: Option<&str>,
) -> Result<Option<String>> {
    let outline = Outline::parse(findings);
    let plain = |text: &str| markdown::unescape(text).replace([WARNING, SELECTOR], "").trim().to_lowercase();
    let wanted = plain(words);
    let open = outline.blocks.iter().filter_map(|block| Some((block, open_sign(block)?)));
    let mut matching: Vec<_> = open.filter(|(block, _)| plain(block.text).contains(&wanted)).collect();
    if matching.iter().any(|(block, _)| plain(block.text) == wanted) {
        matching.retain(|(block, _)| plain(block.text) == wanted);
    } else if matching.len() > 1 {
        let cause = format!("{} open findings have the words {}", matching.len(), quoted(words));
        return Err(Error::usage(cause, "Give more of its words; `pace recap` lists the open ones."));
    }
    let mut changes = Vec::new();
    for (block, sign) in &matching {
        changes.push((outline.range_of(sign), mark.sign().to_owned()));
        let end = outline.range_of(block.text.trim_end_matches(['|', ' '])).end;
        let outcome = resolution.map(|text| format!(" → {}", markdown::escape(text)));
        changes.extend(
            outcome.map(|text| {
                (end..end, if block.kind == Kind::Row { text.replace('|', "\\|") } else { text })
            }),
        );
    }
    Ok((!matching.is_empty()).then(|| markdown::splice(findings, changes)))
}
