//! Where one plan is, and which of its files plays which role.

use camino::{Utf8Path, Utf8PathBuf};

use super::paths::{ARCHIVE, PLANS, ROOT_PLAN};
use crate::plan::{Dialect, Plan};

/// The part that a file plays in a plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Goal, phases and tasks.
    Plan,
    /// What was done, by date.
    Journal,
    /// What was learned.
    Findings,
}

impl Role {
    /// Every role.
    pub const ALL: [Role; 3] = [Role::Plan, Role::Journal, Role::Findings];
}

/// One arrangement of a plan's files. How they are read and written is up to the `layouts` module.
#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    /// Its name in JSON.
    pub name: &'static str,
    /// The names of the files that state the plan, the main one first.
    pub plan_files: &'static [&'static str],
    /// The name of the journal.
    pub journal: &'static str,
    /// The name of the findings file.
    pub findings: &'static str,
    /// A phase keeps its id for good, so approvals can know it by that.
    pub has_lasting_ids: bool,
    /// A plan calls itself closed by a mark that anyone could write.
    pub closes_by_mark: bool,
    /// The form of its main file, where that is another tool's.
    pub dialect: Option<Dialect>,
}

impl Layout {
    /// Three files in a directory of their own under `.planning/`.
    pub const NAMED: Self = Self {
        name: "named",
        plan_files: &["task_plan.md"],
        journal: "progress.md",
        findings: "findings.md",
        has_lasting_ids: false,
        closes_by_mark: true,
        dialect: None,
    };
    /// The same three files in the project's root.
    pub const ROOT: Self = Self { name: "root", ..Self::NAMED };

    /// What `text`, its main file, says.
    pub fn parse(&self, text: &str) -> Plan {
        self.dialect.map_or_else(|| Plan::parse(text), |dialect| dialect.parse(text))
    }

    /// The name of the file that plays `role`.
    pub fn file_name(&self, role: Role) -> &'static str {
        match role {
            Role::Plan => self.plan_files[0],
            Role::Journal => self.journal,
            Role::Findings => self.findings,
        }
    }
}

/// Where one plan is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PlanLocation {
    /// The name by which commands select it.
    pub id: String,
    /// The directory of its files.
    pub dir: Utf8PathBuf,
    /// How they are laid out.
    pub layout: &'static Layout,
    /// It has been closed and moved to the archive.
    pub archived: bool,
    /// Its main file, where another tool keeps that apart from `dir`.
    pub kept_at: Option<Utf8PathBuf>,
}

impl PlanLocation {
    /// An open plan of its own directory in the project at `root`.
    pub fn named(root: &Utf8Path, id: &str) -> Self {
        Self {
            id: id.into(),
            dir: root.join(PLANS).join(id),
            layout: &Layout::NAMED,
            archived: false,
            kept_at: None,
        }
    }

    /// A closed plan in the project at `root`.
    pub fn archived(root: &Utf8Path, id: &str) -> Self {
        Self { dir: root.join(ARCHIVE).join(id), archived: true, ..Self::named(root, id) }
    }

    /// The plan in `root` itself.
    pub fn root(root: &Utf8Path) -> Self {
        Self { id: ROOT_PLAN.into(), dir: root.into(), layout: &Layout::ROOT, archived: false, kept_at: None }
    }

    /// The file that plays `role`.
    pub fn file(&self, role: Role) -> Utf8PathBuf {
        self.kept_at
            .clone()
            .filter(|_| role == Role::Plan)
            .unwrap_or_else(|| self.dir.join(self.layout.file_name(role)))
    }

    /// The files that state the plan.
    pub fn plan_files(&self) -> impl Iterator<Item = Utf8PathBuf> {
        std::iter::once(self.file(Role::Plan))
            .chain(self.layout.plan_files[1..].iter().map(|name| self.dir.join(name)))
    }

    /// The ledger that `agent` appends to.
    pub fn ledger(&self, agent: &str) -> Utf8PathBuf {
        self.dir.join(format!("ledger-{agent}.jsonl"))
    }
}
