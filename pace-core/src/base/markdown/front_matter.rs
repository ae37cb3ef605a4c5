//! The YAML between the two `---` lines at the top of a file.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::text::excerpt;

/// Why front matter cannot be read.
#[derive(Debug)]
pub(crate) struct Malformed {
    /// The line of the file, from 1.
    pub line: usize,
    pub cause: String,
}

/// A file's front matter, not yet parsed.
#[derive(Clone, Copy)]
pub(crate) struct FrontMatter<'a> {
    /// The file from its start to the closing line, so that YAML's line numbers are the file's.
    yaml: &'a str,
    /// What follows the closing line, if there is one.
    body: Option<&'a str>,
}

impl<'a> FrontMatter<'a> {
    /// The front matter of `source`. A rule with prose under it is none.
    pub fn of(source: &'a str) -> Option<Self> {
        let source = source.trim_start_matches('\u{feff}');
        let is_rule = |line: &&str| line.trim_end() == "---";
        let mut lines = source.trim_start().split_inclusive('\n');
        lines.next().filter(is_rule)?;
        let first = lines.clone().find(|line| !line.trim().is_empty() && !line.starts_with('#'))?;
        let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "_-\"'".contains(c));
        if !is_rule(&first) && !first.split_once(':').is_some_and(|(key, _)| is_key(key)) {
            return None;
        }
        Some(match lines.find(is_rule) {
            Some(end) => Self { yaml: super::before(source, end), body: Some(super::after(source, end)) },
            None => Self { yaml: source, body: None },
        })
    }

    /// Whether a line starts with this key, which can be told even where the YAML is malformed.
    pub fn has(self, key: &str) -> bool {
        self.yaml.lines().any(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
    }

    /// The text below it.
    pub fn body(self) -> &'a str {
        self.body.unwrap_or_default()
    }

    /// Its keys, as the fields of `T`.
    pub fn read<T: DeserializeOwned + Default>(self) -> Result<T, Malformed> {
        if self.body.is_none() {
            return Err(Malformed { line: 1, cause: "the front matter has no closing `---`".into() });
        }
        let parse = |yaml: &str| serde_saphyr::from_str::<Option<T>>(yaml).map(Option::unwrap_or_default);
        // YAML reserves a leading `@`, but people and Backlog.md write `assignee: @name` unquoted.
        let without_handles = || self.yaml.replace(" @", " ").replace("[@", "[");
        parse(self.yaml).or_else(|_| parse(&without_handles())).map_err(|error| {
            let message = error.without_snippet().to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            Malformed {
                line: error.location().map_or(1, |location| location.line().max(1) as usize),
                cause: format!("the front matter cannot be read as YAML ({})", excerpt(cause, 80)),
            }
        })
    }
}

/// A value of front matter as text, whatever its type. A list is written with commas.
pub(crate) fn flat(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(flat).collect::<Vec<_>>().join(", "),
        // YAML reads `0012` as a number with a point.
        Value::Number(number) if let Some(number) = number.as_f64() => number.to_string(),
        Value::Null | Value::Object(_) => String::new(),
        other => other.to_string(),
    }
}
