//! The text of a decision file: a heading that states it, then labelled fields.

use std::fmt::Write;

use camino::Utf8Path;

use super::{Decision, FILE_LIMIT, canonical_id};
use crate::base::text::{lines, merge_marker, newline_of, one_line, quoted, split_list};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Statement,
    Reasoning,
    Action,
    Corrected,
    Paths,
    Supersedes,
    Work,
    Date,
    Retired,
    Status,
}

impl Field {
    fn named(label: &str) -> Option<Self> {
        Some(match label.trim_matches(['*', '_', ' ', ':', '：']).to_lowercase().as_str() {
            "decision" | "statement" | "title" | "决定" | "决策" | "決定" => Self::Statement,
            "reasoning" | "reason" | "why" | "rationale" | "理由" | "原因" => Self::Reasoning,
            "action" | "做法" | "行动" | "対応" => Self::Action,
            "corrected" | "correction" => Self::Corrected,
            "paths" | "path" | "files" | "路径" => Self::Paths,
            "supersedes" | "replaces" | "取代" => Self::Supersedes,
            "work" => Self::Work,
            "date" | "日期" | "日付" => Self::Date,
            "retired" | "superseded by" => Self::Retired,
            "status" | "状态" => Self::Status,
            _ => return None,
        })
    }
}

/// A file's lines, each under the field that it belongs to.
struct Fields<'a>(Vec<(Field, &'a str)>);

impl<'a> Fields<'a> {
    /// A field is `Label: text`, with or without a bullet and emphasis, or a section with the label as its
    /// heading. The first heading or paragraph is the statement, and other prose is reasoning.
    fn read(text: &'a str) -> Self {
        let mut found = Vec::new();
        let (mut section, mut open) = (None, None);
        let (mut fenced, mut commented, mut bulleted) = (false, false, false);
        let (mut front_matter, mut stated) = (false, false);
        for (number, raw) in lines(text.trim_start()).enumerate() {
            let line = raw.trim();
            let fence = line.starts_with("```") || line.starts_with("~~~");
            fenced ^= fence;
            if fence || fenced || commented || line.starts_with("<!--") {
                commented = !fenced && (commented || line.starts_with("<!--")) && !line.contains("-->");
                continue;
            }
            if line.chars().all(|c| "-=*".contains(c)) {
                front_matter = if line == "---" { number == 0 } else { front_matter };
                open = None;
                continue;
            }
            stated |= matches!(found.last(), Some((Field::Statement, _)));
            let prose = if stated { Field::Reasoning } else { Field::Statement };
            if let Some((marks, title)) =
                line.split_once(char::is_whitespace).filter(|(marks, _)| marks.bytes().all(|b| b == b'#'))
            {
                section = Field::named(title)
                    .filter(|field| stated || marks.len() > 1 || *field == Field::Statement);
                open = None;
                if section.is_none() && !stated {
                    found.push((prose, title));
                }
                continue;
            }
            let item = line
                .strip_prefix(['-', '*', '+', '>'])
                .and_then(|rest| rest.strip_prefix(char::is_whitespace))
                .unwrap_or(line);
            let labelled = item.split_once([':', '：']).and_then(|(label, value)| {
                let closing = if label.matches("**").count() == 1 { value.strip_prefix("**") } else { None };
                Some((Field::named(label)?, closing.unwrap_or(value)))
            });
            // A field runs on over wrapped and indented lines, but a bullet beside its own ends it.
            let beside = item != line && !raw.starts_with([' ', '\t', '>']);
            let runs_on = open.filter(|_| !(beside && bulleted));
            // Other tools' keys, and what is listed under them.
            if front_matter && labelled.is_none() && (runs_on.is_none() || raw == item) {
                open = None;
                continue;
            }
            bulleted = if labelled.is_some() { beside } else { bulleted };
            let (field, value) = labelled.unwrap_or((runs_on.or(section).unwrap_or(prose), item));
            open = Some(field);
            found.push((field, value));
        }
        Self(found)
    }

    fn lines(&self, wanted: Field) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(field, _)| *field == wanted).map(|(_, line)| *line)
    }

    fn text(&self, field: Field) -> String {
        one_line(&self.lines(field).collect::<Vec<_>>().join(" "))
    }

    /// The code spans of each line, or else its parts between commas.
    fn list(&self, field: Field) -> Vec<String> {
        let items = |line: &'a str| -> Vec<&str> {
            if line.contains('`') {
                return line.split('`').skip(1).step_by(2).collect();
            }
            let line = line.trim();
            let line = line.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(line);
            split_list(line).map(|item| item.trim_matches(['"', '\''])).collect()
        };
        self.lines(field).flat_map(items).map(one_line).filter(|item| !item.is_empty()).collect()
    }

    /// Why it no longer holds. Decision records from elsewhere say so in their status.
    fn retired(&self) -> Option<String> {
        const ENDED: [&str; 7] =
            ["retired", "superseded", "deprecated", "rejected", "obsolete", "废弃", "已废弃"];
        let denies =
            |reason: &String| ["", "no", "false"].iter().any(|word| reason.eq_ignore_ascii_case(word));
        let ends = |status: &String| ENDED.iter().any(|word| status.to_lowercase().starts_with(word));
        let stated = self.lines(Field::Retired).map(one_line).find(|reason| !denies(reason));
        stated.or_else(|| Some(self.text(Field::Status)).filter(ends))
    }

    fn supersedes(&self) -> Vec<String> {
        self.list(Field::Supersedes)
            .iter()
            .map(|id| canonical_id(id.strip_suffix(".md").unwrap_or(id)))
            .collect()
    }
}

impl Decision {
    /// Reads `text`, the content of the file at `source`.
    pub fn parse(source: &str, text: &str) -> Result<Self> {
        let invalid = |cause: String, hint| Err(Error::invalid(cause, hint).in_file(source));
        if text.len() > FILE_LIMIT {
            return invalid(
                format!("it is over {} KB", FILE_LIMIT / 1024),
                "Keep a decision to a few sentences.",
            );
        }
        if let Some(line) = merge_marker(text) {
            return invalid(format!("line {line} is a merge marker"), "Finish the merge in that file.");
        }
        let fields = Fields::read(text);
        let decision = Self {
            id: canonical_id(Utf8Path::new(source).file_stem().unwrap_or_default()),
            statement: fields.text(Field::Statement),
            reasoning: fields.text(Field::Reasoning),
            action: fields.text(Field::Action),
            corrections: fields
                .lines(Field::Corrected)
                .map(one_line)
                .filter(|line| !line.is_empty())
                .collect(),
            paths: fields.list(Field::Paths),
            supersedes: fields.supersedes(),
            work: fields.text(Field::Work),
            date: fields.text(Field::Date).get(..10).and_then(|day| day.parse().ok()),
            retired: fields.retired(),
            source: source.into(),
        };
        if decision.statement.is_empty() {
            return invalid("it states no decision".into(), "Begin the file with `# What was decided`.");
        }
        let wrong =
            |path: &String| Some(format!("in {}, {}", quoted(path), fast_glob::validate(path).err()?));
        if let Some(cause) = decision.paths.iter().find_map(wrong) {
            return invalid(one_line(&cause), "Correct the pattern.");
        }
        Ok(decision)
    }

    /// The ids that `text` supersedes, even if the rest of it cannot be read.
    pub(crate) fn superseded_by(text: &str) -> Vec<String> {
        Fields::read(text).supersedes()
    }

    /// The content of its file.
    pub fn markdown(&self) -> String {
        let spans =
            |items: &[String]| items.iter().map(|item| format!("`{item}`")).collect::<Vec<_>>().join(", ");
        let fields = [
            ("Reasoning", self.reasoning.clone()),
            ("Action", self.action.clone()),
            ("Paths", spans(&self.paths)),
            ("Supersedes", spans(&self.supersedes)),
            ("Work", self.work.clone()),
            ("Date", self.date.map(|date| date.to_string()).unwrap_or_default()),
            ("Retired", self.retired.clone().unwrap_or_default()),
        ];
        let mut text = format!("# {}\n\n", self.statement);
        for (label, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
            _ = writeln!(text, "- **{label}:** {value}");
        }
        self.corrections.iter().for_each(|correction| _ = writeln!(text, "- **Corrected:** {correction}"));
        text
    }
}

/// `text`, the content of the file at `source`, with one more field at its end.
pub(crate) fn with_field(source: &str, text: &str, label: &str, value: &str) -> Result<String> {
    let newline = newline_of(text);
    let gap = if text.ends_with('\n') { "" } else { newline };
    let longer = format!("{text}{gap}- **{label}:** {}{newline}", one_line(value));
    if Decision::parse(source, &longer)? == Decision::parse(source, text)? {
        return Err(Error::invalid(
            "it ends inside a comment or a code block",
            "Close that, then try again.",
        ));
    }
    Ok(longer)
}
