//! Decision records that a team already keeps (ADRs), in Nygard's form or MADR. They are read where they lie.

use std::collections::BTreeMap;

use serde_json::Value;

use super::status::{self, Said};
use super::{Decision, canonical_id};
use crate::base::markdown::{Block, FrontMatter, Kind, Outline, flat};
use crate::base::text::{excerpt, merge_marker, one_line};
use crate::{Error, Result};

/// The file in which adr-tools names the folder of records.
pub const POINTER: &str = ".adr-dir";
/// The folders in which records are usually kept are those with one of these names...
const NAMES: [&str; 7] = [
    "adr",
    "adrs",
    "decisions",
    "decision-records",
    "architecture-decisions",
    "architecture-decision-records",
    "decision-log",
];
/// ...in one of these places.
pub const PARENTS: [&str; 9] = [
    "",
    "docs",
    "doc",
    "documentation",
    "architecture",
    "docs/architecture",
    "doc/architecture",
    "docs/design",
    "backlog",
];

pub(super) const PROPOSED: &str = "(proposed) ";
pub(super) const REJECTED: &str = "(rejected) ";
pub(super) const PARTLY_SUPERSEDED: &str = "(partly superseded) ";

/// This much of a record's decision is kept.
const DECISION_BYTES: usize = 2000;
const DECISION: [&str; 14] = [
    "decision",
    "decisions",
    "decision outcome",
    "the decision",
    "final decision",
    "entscheidung",
    "décision",
    "decisión",
    "decisão",
    "решение",
    "决策",
    "决定",
    "決定",
    "결정",
];
/// What stands for the decision in a record that has no section of that name.
const OUTCOME: [&str; 7] =
    ["outcome", "resolution", "proposal", "solution", "chosen option", "proposed solution", "summary"];
const STATUS: [&str; 12] = [
    "status",
    "state",
    "links",
    "supersedes",
    "superseded by",
    "statut",
    "estado",
    "статус",
    "状态",
    "狀態",
    "ステータス",
    "상태",
];
/// Words in the name of a section that describes the record itself.
const METADATA: [&str; 3] = ["meta", "information", "properties"];
/// Words in the names of parts that weigh the options, and so speak of those that lost.
const WEIGHING: [&str; 9] = [
    "option",
    "alternative",
    "consequence",
    "pros",
    "cons ",
    "rejected",
    "confirmation",
    "considered",
    "why not",
];

/// Whether `dir`, from the project's root, is a usual folder of records.
pub fn is_usual_folder(dir: &str) -> bool {
    let lower = dir.to_ascii_lowercase();
    let (parent, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
    NAMES.contains(&name) && PARENTS.contains(&parent)
}

/// The folder that a setting or the [`POINTER`] names, unless it is outside the project.
pub fn folder_named(text: &str) -> Option<String> {
    let slashed = text.lines().next()?.trim().replace('\\', "/");
    let parts: Vec<_> = slashed.split('/').filter(|part| !["", "."].contains(part)).collect();
    let is_inside = !slashed.starts_with('/') && !slashed.contains(':') && !parts.contains(&"..");
    (is_inside && !parts.is_empty()).then(|| parts.join("/"))
}

/// Whether a file of this name, in a folder of records, may be one. Templates and indexes lie there too.
pub fn is_file_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let mut words =
        lower.trim_end_matches(".md").split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_plain =
        |word: &str| ["adr", "madr", "decision", "record", "minimal", "bare", "xxxx", "nnnn"].contains(&word);
    let is_furniture = words.clone().any(|word| ["template", "index", "toc"].contains(&word))
        && words.all(|word| is_plain(word) || ["template", "index", "toc"].contains(&word));
    super::is_file_name(name) && !is_furniture
}

/// What one file in a folder of records says.
#[derive(Debug, Default)]
pub(super) struct Record {
    /// Its decision, unless that no longer holds or the file is no record.
    pub decision: Option<Decision>,
    /// The names that other records know it by. Each includes the folder, as numbers repeat between folders.
    pub names: Vec<String>,
    /// The names of the records that it takes the place of.
    pub supersedes: Vec<String>,
}

impl Record {
    /// Reads `text`, the content of the file at `source`.
    pub fn parse(source: &str, text: &str) -> Result<Self> {
        let invalid = |cause: String, hint| Error::invalid(cause, hint).in_file(source);
        if let Some(line) = merge_marker(text) {
            return Err(invalid(format!("line {line} is a merge marker"), "Finish the merge in that file."));
        }
        let front = FrontMatter::of(text);
        let keys: BTreeMap<String, Value> = front
            .map(FrontMatter::read)
            .transpose()
            .map_err(|wrong| invalid(format!("line {}: {}", wrong.line, wrong.cause), "Correct that line."))?
            .unwrap_or_default();
        let keys: BTreeMap<_, _> =
            keys.iter().map(|(key, value)| (key.to_lowercase(), flat(value))).collect();
        let outline = Outline::parse(front.map_or(text, FrontMatter::body));
        let page = Page::of(&outline.blocks);
        let (folder, file) = source.rsplit_once('/').unwrap_or(("", source));
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_lowercase();
        let (number, decided) = (number_in(&stem), page.decision());
        let title =
            page.title.or(keys.get("title").map(String::as_str)).map(|title| plain(without_number(title)));
        let lines = page.standing(&keys);
        if number.is_none() && decided.is_empty() && !lines.iter().any(|line| line.contains("status")) {
            return Ok(Self::default());
        }
        let Some(title) = title
            .filter(|title| !title.is_empty())
            .or_else(|| Some(excerpt(&decided, 120)).filter(|text| !text.is_empty()))
        else {
            return Err(invalid(
                "it has no title and no decision".into(),
                "Begin the file with `# What was decided`.",
            ));
        };

        let name = |stem: &str| {
            format!(
                "{folder}#{}",
                if number_in(stem) == Some(stem) { stem.trim_start_matches('0') } else { stem }
            )
        };
        let names: Vec<_> = number.into_iter().chain([&*stem]).map(name).collect();
        let said: Vec<_> = lines.iter().flat_map(|line| status::said(line)).collect();
        let stated: Vec<_> = lines.iter().filter(|line| line.contains("status")).collect();
        let stated: Vec<_> = stated.iter().flat_map(|line| status::said(line)).collect();
        // A history of statuses ends with the one that holds, whichever way round its dates run.
        let last = |ruling: fn(&str) -> Option<usize>| {
            let history = lines.iter().enumerate().filter(|(_, line)| line.contains("status"));
            history.filter_map(|(at, line)| Some((date_in(line), at, ruling(line)?))).max()
        };
        let is_accepted = match (last(status::acceptance), last(status::rejection)) {
            (Some(yes), Some(no)) if yes.0.is_some() && no.0.is_some() => yes > no,
            (Some(yes), Some(no)) => (yes.1, yes.2) > (no.1, no.2),
            (yes, _) => yes.is_some(),
        };
        let standing = match () {
            _ if (stated.contains(&Said::Rejected) || last(status::rejection).is_some()) && !is_accepted => {
                REJECTED
            }
            _ if stated.contains(&Said::Proposed) && !is_accepted => PROPOSED,
            _ if said.contains(&Said::PartlyEnded) => PARTLY_SUPERSEDED,
            _ => "",
        };
        let replaced =
            said.iter().filter(|_| ![PROPOSED, REJECTED].contains(&standing)).flat_map(|said| match said {
                Said::Supersedes(text) => status::named(text),
                _ => Vec::new(),
            });
        let supersedes = replaced.map(|other| name(&other)).filter(|other| !names.contains(other)).collect();
        let decision = Decision {
            id: number.map_or_else(|| canonical_id(&stem), |number| format!("adr-{number}")),
            statement: format!("{standing}{title}"),
            paths: paths_in(&decided),
            reasoning: excerpt(&decided, DECISION_BYTES),
            date: lines
                .iter()
                .find(|line| line.trim_start_matches(['*', '_', '|', ' ']).starts_with("date"))
                .and_then(|line| date_in(line)),
            source: source.into(),
            ..Decision::default()
        };
        Ok(Self { decision: (!said.contains(&Said::Ended)).then_some(decision), names, supersedes })
    }
}

/// The visible lines of a record.
#[derive(Clone, Copy)]
struct Page<'b, 'a> {
    blocks: &'b [Block<'a>],
    /// The first heading, unless that names a section.
    title: Option<&'a str>,
}

impl<'b, 'a> Page<'b, 'a> {
    fn of(blocks: &'b [Block<'a>]) -> Self {
        let is_section = |heading: &&str| {
            let name = section_name(heading);
            [&DECISION[..], &STATUS, &["context"]].concat().contains(&&*name) && !heading.contains(':')
                || name.starts_with("context and")
        };
        let first = blocks.iter().find(|block| block.is_heading()).map(|block| block.text);
        Self { blocks, title: first.filter(|heading| !is_section(heading)) }
    }

    /// The blocks under the first heading that has one of `names`.
    fn section(self, names: &[&str]) -> Option<&'b [Block<'a>]> {
        let at = self.blocks.iter().position(|block| {
            block.is_heading()
                && names.contains(&&*section_name(block.text))
                && Some(block.text) != self.title
        })?;
        Some(&self.blocks[at..self.blocks[at].next])
    }

    /// The lines that may say how it stands, in lower case: its keys, what is above its first section, the sections
    /// on status, and the fields of one on metadata. A line of the status itself has that word in it.
    fn standing(self, keys: &BTreeMap<String, String>) -> Vec<String> {
        let is_telling = |key: &str| {
            ["status", "state", "date"].contains(&key)
                || key.starts_with("supers")
                || key.starts_with("replace")
        };
        let is_field = |text: &str| {
            let field = text.trim_start_matches('|').split_once([':', '：', '|']);
            field.is_some_and(|(key, _)| is_telling(&section_name(key)))
        };
        let mut lines: Vec<_> = keys
            .iter()
            .filter(|(key, _)| is_telling(key))
            .map(|(key, value)| format!("{}: {value}", key.replace(['-', '_'], " ")))
            .collect();
        let mut label = Some(String::new());
        // Whether the section is one that may hold the record's own fields, and the last line that was taken.
        let (mut has_fields, mut last) = (false, None);
        let first = self.blocks.iter().find(|block| block.is_heading() && Some(block.text) != self.title);
        for block in self.blocks {
            if Some(block.text) == self.title {
                // As in "Use Redis (superseded)", but not "Remove deprecated endpoints".
                lines.extend(
                    block
                        .text
                        .split(['(', '['])
                        .skip(1)
                        .filter_map(|tag| tag.split_once([')', ']']))
                        .filter(|(tag, _)| !tag.contains(' ') || tag.contains(" by "))
                        .map(|(tag, _)| tag.into()),
                );
            } else if block.is_heading() {
                let (name, value) = block.text.split_once([':', '：']).unwrap_or((block.text, ""));
                let name = section_name(name);
                has_fields = METADATA.iter().any(|word| name.contains(word))
                    || first.is_some_and(|first| first.line == block.line)
                        && !name.contains("context")
                        && !DECISION.contains(&&*name)
                        && !WEIGHING.iter().any(|word| name.contains(word));
                label = STATUS.contains(&&*name).then(|| match &*name {
                    "links" => String::new(),
                    "supersedes" | "superseded by" => format!("{name}: "),
                    _ => "status: ".into(),
                });
                lines.extend(
                    label.iter().filter(|_| !value.is_empty()).map(|label| format!("{label}{value}")),
                );
            } else if let Some(label) = &label {
                // What is struck through is an earlier status.
                let text: String = block.text.split("~~").step_by(2).collect();
                let is_wrapped = last.replace(block.line) == Some(block.line - 1)
                    && block.kind == Kind::Line
                    && text.starts_with(char::is_lowercase)
                    && !is_field(&text);
                match lines.last_mut().filter(|_| is_wrapped) {
                    Some(line) => line.extend([" ", &text]),
                    None => lines.push(format!("{label}{text}")),
                }
            } else if has_fields && is_field(block.text) {
                lines.push(block.text.split("~~").step_by(2).collect());
            }
        }
        lines.iter().map(|line| status::chosen(&line.to_lowercase())).collect()
    }

    /// What was decided, on one line, without the parts that weigh other options.
    fn decision(self) -> String {
        let labelled = || {
            let is_label = |block: &Block| {
                block
                    .text
                    .split_once([':', '：'])
                    .is_some_and(|(name, _)| DECISION.contains(&&*section_name(name)))
            };
            let at = self.blocks.iter().position(is_label)?;
            let more = self.blocks[at + 1..]
                .iter()
                .take_while(|block| !block.is_heading() && !block.text.starts_with("**"));
            Some(&self.blocks[at..=at + more.count()])
        };
        let Some(blocks) = self.section(&DECISION).or_else(labelled).or_else(|| self.section(&OUTCOME))
        else {
            return String::new();
        };
        let mut text = blocks[0].text.split_once([':', '：']).map_or("", |(_, rest)| rest).to_owned();
        // The level of the heading whose section is being passed over. A line that stands for one is below them all.
        let mut passed_over = None;
        for block in &blocks[1..] {
            let lower = block.text.to_lowercase();
            let weighs = |name: &str| {
                WEIGHING.iter().any(|word| format!("{name} ").contains(word))
                    && !name.contains("chosen")
                    && !name.contains("selected")
            };
            match block.kind {
                Kind::Heading(level) => {
                    passed_over =
                        passed_over.filter(|&outer| outer < level).or(weighs(&lower).then_some(level))
                }
                Kind::Line if lower.starts_with("**") && passed_over.is_none_or(|level| level == u8::MAX) => {
                    passed_over = lower[2..]
                        .split_once("**")
                        .is_some_and(|(name, _)| weighs(name) && !name.starts_with("option"))
                        .then_some(u8::MAX);
                }
                _ => {}
            }
            if passed_over.is_none() && text.len() < 2 * DECISION_BYTES {
                text.extend([" ", &block.text[..block.text.floor_char_boundary(DECISION_BYTES)]]);
            }
        }
        let text = plain(&text);
        text.strip_prefix("Chosen option:")
            .map_or(&*text, str::trim_start)
            .replace(", because comes out best (see below)", "")
    }
}

/// A heading as the name of a section: in lower case, without number, markup or remark.
fn section_name(heading: &str) -> String {
    let name = heading.split(['(', '（', ':', '：']).next().unwrap_or(heading);
    name.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase()
}

/// The number that a file's name starts with, as in `0012-title` and `adr-12`, unless it is a date.
fn number_in(stem: &str) -> Option<&str> {
    let start = ["adr", "decision"]
        .iter()
        .fold(stem, |stem, word| stem.trim_start_matches(word))
        .trim_start_matches(['-', '_', ' ']);
    let digits = &start[..start.find(|c: char| !c.is_ascii_digit()).unwrap_or(start.len())];
    ((1..=5).contains(&digits.len()) && date_in(start).is_none()).then_some(digits)
}

fn date_in(text: &str) -> Option<jiff::civil::Date> {
    text[text.find(|c: char| c.is_ascii_digit())?..].get(..10)?.parse().ok()
}

/// `title` without the `12.` or `ADR-0012:` before it.
fn without_number(title: &str) -> &str {
    let start = ["ADR", "Adr", "adr", "Decision"]
        .iter()
        .fold(title, |title, word| title.trim_start_matches(word))
        .trim_start_matches([' ', '-', '_', '#', ':']);
    let rest = start.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = rest.len() < start.len() && rest.starts_with([' ', '.', ':', '：', '-', ')']);
    if is_numbered { rest.trim_start_matches([' ', '.', ':', '：', '-', '–', '—', ')']) } else { title }
}

/// `text` on one line, without bold marks and addresses.
fn plain(text: &str) -> String {
    let mut parts = text.split("](");
    let first = parts.next().unwrap_or_default().to_owned();
    let unlinked = parts.fold(first, |mut text, part| {
        let open = text.rfind('[');
        open.into_iter().for_each(|at| _ = text.remove(at));
        text + part.split_once(')').map_or(part, |(_, rest)| rest)
    });
    let bare = unlinked
        .split('`')
        .enumerate()
        .map(|(at, part)| if at % 2 == 0 { part.replace("**", "") } else { part.into() });
    let text = bare.collect::<Vec<_>>().join("`");
    one_line(&text.split(' ').filter(|word| !word.contains("://")).collect::<Vec<_>>().join(" "))
}

/// The files and folders that `text` names in code, so that an edit to them brings the record up.
fn paths_in(text: &str) -> Vec<String> {
    let is_path = |code: &&str| {
        code.trim_end_matches('/').contains('/')
            && !code.starts_with(['/', '*'])
            && code.chars().all(|c| c.is_alphanumeric() || "/._-*".contains(c))
    };
    text.split('`').skip(1).step_by(2).filter(is_path).take(16).map(String::from).collect()
}
