//! Other tools' plans. Each tool has its own idea of what a phase is and where progress is kept, so a file is first
//! recognised, by its path or its content, and then read by that tool's rules.

mod backlog;
mod cursor;
mod dependencies;
mod exec_plan;
mod groups;
mod gsd;
mod superpowers;
mod task_list;

use std::borrow::Cow;

use camino::{Utf8Path, Utf8PathBuf};

pub(super) use task_list::has_task_id;
pub(crate) use task_list::with_boxes;

use super::{Plan, Reason};
use crate::base::markdown::{FrontMatter, Malformed, Outline};

/// The form in which another tool writes its plans.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// spec-kit's `tasks.md`.
    SpecKit,
    /// OpenSpec's `tasks.md`.
    OpenSpec,
    /// Kiro's `tasks.md`.
    Kiro,
    /// A Superpowers plan.
    Superpowers,
    /// A Cursor plan.
    Cursor,
    /// GSD's `ROADMAP.md`.
    GsdRoadmap,
    /// One of GSD's `PLAN.md` files.
    GsdPlan,
    /// A Codex ExecPlan.
    ExecPlan,
    /// A Backlog.md task.
    Backlog,
}

impl Dialect {
    /// The dialect of the file at `path`, which may be empty. The path decides where the content cannot.
    fn of(path: &Utf8Path, text: &str) -> Option<Self> {
        let name = path.file_name().unwrap_or_default().to_ascii_lowercase();
        let under = |dir: &str| path.iter().any(|part| part == dir);
        let front = FrontMatter::of(text);
        let has = |key| front.is_some_and(|front| front.has(key));
        let is_list = name == "tasks.md";
        Some(match () {
            _ if name == "task_plan.md" => return None,
            _ if is_list && under(".kiro") => Self::Kiro,
            _ if is_list && under("openspec") => Self::OpenSpec,
            _ if has("todos") || front.is_some() && name.ends_with(".plan.md") => Self::Cursor,
            _ if has("status")
                && (under("backlog") || under(".backlog") || has("id") && has("created_date")) =>
            {
                Self::Backlog
            }
            _ if gsd::has_tasks(text)
                || under(".planning") && (has("wave") || name.ends_with("-plan.md")) =>
            {
                Self::GsdPlan
            }
            _ if name.ends_with("roadmap.md") && under(".planning") || gsd::is_roadmap(text) => {
                Self::GsdRoadmap
            }
            _ if exec_plan::is_one(text) => Self::ExecPlan,
            _ if under("superpowers") && under("plans") || superpowers::is_one(text) => Self::Superpowers,
            _ => {
                return task_list::dialect_of(text, is_list)
                    .or((is_list && under("specs")).then_some(Self::SpecKit));
            }
        })
    }

    /// Reads a task list that is to be worked on where it lies.
    pub fn parse(self, text: &str) -> Plan {
        task_list::with_a_phase(self.parse_with(text, None))
    }

    /// `progress` is the text of the file in which the tool keeps the plan's progress, if that exists.
    fn parse_with(self, text: &str, progress: Option<&str>) -> Plan {
        let outline = Outline::parse(text);
        let plan = match self {
            Self::SpecKit | Self::OpenSpec | Self::Kiro => task_list::read(&outline, self),
            Self::Superpowers => superpowers::read(&outline, progress),
            Self::Cursor => cursor::read(&outline),
            Self::GsdRoadmap => gsd::read_roadmap(&outline),
            Self::GsdPlan => Some(gsd::read_plan(text, progress)),
            Self::ExecPlan => exec_plan::read(&outline),
            Self::Backlog => backlog::read(&outline),
        };
        // A file that has nothing in the tool's form may still be a plan.
        plan.unwrap_or_else(|| Plan::parse(text))
    }

    fn progress_file(self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        match self {
            Self::Superpowers => superpowers::progress_file(path),
            Self::GsdPlan => gsd::summary_file(path),
            _ => None,
        }
    }
}

/// A Markdown plan from anywhere, with what is known of the tool that wrote it.
#[derive(Debug)]
pub struct Document<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) dialect: Option<Dialect>,
    progress: Option<String>,
}

impl<'a> Document<'a> {
    /// Text that is in no file.
    pub fn of_text(text: &'a str) -> Self {
        Self::of_file(text, Utf8Path::new(""), |_| None)
    }

    /// The `text` of the file at `path`. `read` gives the text of another file, as some tools keep progress apart.
    pub fn of_file(text: &'a str, path: &Utf8Path, read: impl FnOnce(&Utf8Path) -> Option<String>) -> Self {
        let dialect = Dialect::of(path, text);
        let progress = dialect.and_then(|dialect| read(&dialect.progress_file(path)?));
        let text = match dialect {
            Some(Dialect::Superpowers) => superpowers::without_inner_fences(text),
            Some(Dialect::ExecPlan) => exec_plan::unfenced(text),
            _ => text.into(),
        };
        Self { text, dialect, progress }
    }

    /// What it says.
    pub fn plan(&self) -> Plan {
        match self.dialect {
            Some(dialect) => dialect.parse_with(&self.text, self.progress.as_deref()),
            None => Plan::parse(&self.text),
        }
    }
}

impl From<Malformed> for Plan {
    fn from(Malformed { line, cause }: Malformed) -> Self {
        Self { damage: vec![Reason::at(line, format!("{cause}; correct it"))], ..Self::default() }
    }
}
