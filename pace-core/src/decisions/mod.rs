//! Decisions: one Markdown file each, so that two branches never conflict over them.

pub(crate) mod file;
pub mod past;
pub mod recall;
pub mod record;
mod rows;
mod status;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(crate) use rows::rows;

use crate::base::text::{excerpt, one_line};
use crate::{Error, Result};

/// The directory of decision files, from the project's root.
pub const DIR: &str = ".pace/decisions";
/// The largest decision file, in bytes.
pub(crate) const FILE_LIMIT: usize = 64 * 1024;
const ID_LIMIT: usize = 60;

/// Something that was settled, and that a later session would otherwise get wrong.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Decision {
    /// Its name, which is also its file's.
    pub id: String,
    /// What was decided.
    pub statement: String,
    /// Why.
    pub reasoning: String,
    /// What to do because of it.
    pub action: String,
    /// What the user has put right about it since.
    #[serde(default)]
    pub corrections: Vec<String>,
    /// Patterns of the paths that it concerns.
    pub paths: Vec<String>,
    /// The ids of the decisions that it replaces.
    pub supersedes: Vec<String>,
    /// The work during which it was made.
    pub work: String,
    /// The day on which it was made.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Date>"))]
    pub date: Option<Date>,
    /// Why it no longer holds, if it does not.
    pub retired: Option<String>,
    /// The file that it is in, from the project's root.
    pub source: String,
}

/// What sort of file holds decisions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Holder {
    /// One of pace's decision files.
    Own,
    /// A plan or its findings, in tables.
    Plan,
    /// A decision record of the team's own.
    Record,
}

impl Holder {
    fn of(path: &str) -> Self {
        match path.rsplit(['/', '\\']).next() {
            _ if path.starts_with(DIR) => Self::Own,
            Some("task_plan.md" | "findings.md") => Self::Plan,
            _ => Self::Record,
        }
    }
}

impl Decision {
    /// Whether it is a row of a table in a plan.
    pub fn is_row(&self) -> bool {
        Holder::of(&self.source) == Holder::Plan
    }

    /// Whether it is in one of pace's decision files, the only kind that pace edits.
    pub fn has_own_file(&self) -> bool {
        Holder::of(&self.source) == Holder::Own
    }

    /// What was decided, and what the user last put right about it.
    pub(crate) fn gist(&self) -> String {
        let line = excerpt(&format!("{}: {}", self.id, self.statement), 230);
        let latest = &self.corrections[self.corrections.len().saturating_sub(2)..];
        if latest.is_empty() {
            line
        } else {
            format!("{line} (corrected: {})", excerpt(&latest.join("; "), 240))
        }
    }

    /// It on one short line, with room for each of its parts.
    pub fn line(&self) -> String {
        let mut line = self.gist();
        for (label, text) in [("why", &self.reasoning), ("do", &self.action)] {
            if !text.is_empty() {
                line += &format!(" ({label}: {})", excerpt(text, 120));
            }
        }
        line
    }

    /// Its statement, without the word on a record's standing.
    fn subject(&self) -> &str {
        let mut words = [record::PROPOSED, record::REJECTED, record::PARTLY_SUPERSEDED].into_iter();
        words.find_map(|word| self.statement.strip_prefix(word)).unwrap_or(&self.statement)
    }

    /// Checks a new decision, and tidies it into what its file will read back as.
    pub fn admitted(self) -> Result<Self> {
        let id = checked_id(&self.id)?;
        let supersedes: Vec<_> = self.supersedes.iter().map(|id| checked_id(id)).collect::<Result<_>>()?;
        let paths = self.paths.iter().map(|path| one_line(&path.replace('`', "").replace('\\', "/")));
        let decision = Self {
            statement: one_line(&self.statement),
            reasoning: one_line(&self.reasoning),
            action: one_line(&self.action),
            work: one_line(&self.work),
            paths: paths.filter(|path| !path.is_empty()).collect(),
            source: file_of(&id),
            id,
            supersedes,
            ..self
        };
        if decision.statement.is_empty() {
            return Err(Error::usage(
                "the decision has no text",
                "Say what was decided: `pace decide ID TEXT`.",
            ));
        }
        if decision.supersedes.contains(&decision.id) {
            return Err(Error::usage("a decision cannot supersede itself", "Give the new one a new id."));
        }
        // Whatever the reader would refuse is refused now, before anything is written.
        Self::parse(&decision.source, &decision.markdown())?;
        Ok(decision)
    }
}

/// The file of the decision `id`, from the project's root.
pub fn file_of(id: &str) -> String {
    format!("{DIR}/{id}.md")
}

/// Whether a file of this name in the directory of decisions is one.
pub fn is_file_name(name: &str) -> bool {
    let markdown = name.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("md"));
    markdown && !name.starts_with('.') && !name.eq_ignore_ascii_case("readme.md")
}

/// The one spelling of an id: the same on file systems that fold case or decompose accents.
pub(crate) fn canonical_id(label: &str) -> String {
    let lower: String = label.to_lowercase().nfc().collect();
    let words = lower.split(|c: char| !(c.is_alphanumeric() || c == '_' || is_combining_mark(c)));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

fn checked_id(label: &str) -> Result<String> {
    let id = canonical_id(label);
    let device =
        |name| id.strip_prefix(name).is_some_and(|rest: &str| matches!(rest.as_bytes(), [b'0'..=b'9']));
    let cause = if id.is_empty() {
        "an id needs a letter or a digit".into()
    } else if id.chars().count() > ID_LIMIT {
        format!("an id has at most {ID_LIMIT} characters")
    } else if ["con", "prn", "aux", "nul", "readme"].contains(&id.as_str()) || device("com") || device("lpt")
    {
        format!("the file name {id}.md is reserved")
    } else {
        return Ok(id);
    };
    Err(Error::usage(cause, "Name the subject in a word or two, such as auth-storage."))
}
