//! pm's `data.json`.

use jiff::Timestamp;
use serde::Deserialize;

use crate::base::text::{merge_marker, one_line, quoted};
use crate::{Error, Result};

/// The latest release whose store is known, as major and minor version.
const LATEST: (u64, u64) = (0, 5);

#[derive(Deserialize)]
pub(super) struct Store {
    pub features: Vec<Feature>,
    #[serde(default)]
    pub issues: Vec<Item>,
    #[serde(default)]
    pub log: Vec<Event>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Feature {
    #[serde(flatten)]
    pub item: Item,
    #[serde(default)]
    pub phases: Vec<Phase>,
    pub plan_source: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Phase {
    pub title: String,
    #[serde(default)]
    pub tasks: Vec<Item>,
}

/// A feature, a task or an issue.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Item {
    pub id: String,
    pub title: String,
    pub status: State,
    pub description: Option<String>,
    pub note: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// A number for a task, a word for an issue.
    pub priority: Option<serde_json::Value>,
    #[serde(default)]
    pub files: Vec<String>,
    #[serde(default)]
    pub decisions: Vec<Choice>,
    pub created_at: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum State {
    #[serde(alias = "draft", alias = "planned", alias = "triage", alias = "backlog", alias = "todo")]
    Pending,
    InProgress,
    Done,
    Error,
    Review,
}

#[derive(Deserialize)]
pub(super) struct Choice {
    pub decision: String,
    pub reasoning: Option<String>,
    pub action: Option<String>,
    pub at: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Event {
    pub action: String,
    pub at: Timestamp,
    pub note: Option<String>,
    #[serde(default)]
    pub files: Vec<String>,
    task_id: Option<String>,
    task_title: Option<String>,
    issue_id: Option<String>,
    issue_title: Option<String>,
    feature_id: Option<String>,
    feature_title: Option<String>,
}

impl Event {
    /// The id of the task, issue or feature that it is about.
    pub fn subject(&self) -> &str {
        [&self.task_id, &self.issue_id, &self.feature_id]
            .into_iter()
            .find_map(Option::as_deref)
            .unwrap_or_default()
    }

    /// What happened, on one line.
    pub fn summary(&self) -> String {
        let title =
            [&self.task_title, &self.issue_title, &self.feature_title].into_iter().find_map(Option::as_deref);
        let note = self.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        one_line(&format!("{}: {}{note}", self.action, title.unwrap_or(self.subject())))
    }
}

/// Reads one of pm's JSON files.
pub(super) fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| match merge_marker(text) {
        Some(line) => {
            Error::invalid(format!("line {line} is a merge marker"), "Finish the merge, then import again.")
        }
        None if error.is_eof() => Error::invalid(
            format!("the file is cut off at line {}", error.line()),
            "Restore it from git or a backup.",
        ),
        None => Error::invalid(one_line(&error.to_string()), "Correct the file, then import again."),
    })
}

impl Store {
    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Versioned {
            pm_version: Option<String>,
        }
        if let Some(version) = parse::<Versioned>(text)?.pm_version {
            let mut numbers = version.split('.').map(|number| number.parse::<u64>().ok());
            if numbers.next().flatten().zip(numbers.next().flatten()).is_none_or(|release| release > LATEST) {
                let cause = format!(
                    "the store is from pm {}, and pace reads those up to {}.{}",
                    quoted(&version),
                    LATEST.0,
                    LATEST.1
                );
                return Err(Error::invalid(cause, "Install a newer pace."));
            }
        }
        parse(text)
    }
}
