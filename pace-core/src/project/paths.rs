//! Where pace's files live, and which file plays which role in a plan.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

/// The directory of plans.
pub const PLANS: &str = ".planning";
/// The directory of closed plans.
pub const ARCHIVE: &str = ".planning/.archive";
/// The file that names this checkout's plan.
pub const POINTER: &str = ".planning/.active_plan";
/// The directory of pace's settings and state.
pub const PACE: &str = ".pace";
/// The project's settings.
pub const CONFIG: &str = ".pace/config.toml";
/// The file that turns pace off.
pub(crate) const DISABLED: &str = ".pace/disabled";
/// The file that turns the rules on without any settings.
pub(crate) const ENABLED: &str = ".pace-enabled";
/// State that stays out of git.
pub const LOCAL: &str = ".pace/local";
/// The id of a plan that lies in the project's root.
pub(crate) const ROOT_PLAN: &str = "root";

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

/// A way of laying out a plan's files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Three files in a directory of their own under `.planning/`.
    Named,
    /// The same three files in the project's root.
    Root,
    /// PACEflow's five artifacts.
    Artifacts,
}

impl Layout {
    /// The name of the file that plays `role`.
    pub fn file_name(self, role: Role) -> &'static str {
        match (self, role) {
            (Layout::Artifacts, Role::Plan) => crate::layouts::paceflow::TASKS,
            (Layout::Artifacts, Role::Journal) => crate::layouts::paceflow::WALKTHROUGH,
            (_, Role::Plan) => "task_plan.md",
            (_, Role::Journal) => "progress.md",
            (_, Role::Findings) => "findings.md",
        }
    }
}

/// Where one plan is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Place"))]
pub struct PlanLocation {
    /// The name by which commands select it.
    pub id: String,
    /// The directory of its files.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Path"))]
    pub dir: Utf8PathBuf,
    /// How they are laid out.
    pub layout: Layout,
    /// It has been closed and moved to the archive.
    pub archived: bool,
}

impl PlanLocation {
    /// An open plan of its own directory in the project at `root`.
    pub fn named(root: &Utf8Path, id: &str) -> Self {
        Self { id: id.into(), dir: root.join(PLANS).join(id), layout: Layout::Named, archived: false }
    }

    /// A closed plan in the project at `root`.
    pub fn archived(root: &Utf8Path, id: &str) -> Self {
        Self { dir: root.join(ARCHIVE).join(id), archived: true, ..Self::named(root, id) }
    }

    /// The plan in `root` itself.
    pub fn root(root: &Utf8Path) -> Self {
        Self { id: ROOT_PLAN.into(), dir: root.into(), layout: Layout::Root, archived: false }
    }

    /// The file that plays `role`.
    pub fn file(&self, role: Role) -> Utf8PathBuf {
        self.dir.join(self.layout.file_name(role))
    }

    /// The ledger that `agent` appends to.
    pub fn ledger(&self, agent: &str) -> Utf8PathBuf {
        self.dir.join(format!("ledger-{agent}.jsonl"))
    }
}

/// The agent whose ledger has this file name.
pub fn ledger_agent(file_name: &str) -> Option<&str> {
    file_name.strip_prefix("ledger-")?.strip_suffix(".jsonl")
}

/// Whether `id` can name a plan: one path component that is safe to show and to type.
pub(crate) fn is_plan_id(id: &str) -> bool {
    !id.is_empty() && !id.starts_with(['.', '-']) && id.chars().all(|c| is_word(c) || "._-".contains(c))
}

/// Letters and digits, and the marks that scripts such as Thai and Devanagari spell with.
fn is_word(c: char) -> bool {
    c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c) && c != '\u{fe0f}'
}

/// `title` as part of a file name, in its own script.
pub(crate) fn slug(title: &str) -> String {
    const MOST_CHARACTERS: usize = 40;
    let lower = title.to_lowercase();
    let words: Vec<_> = lower.split(|c| !is_word(c)).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").chars().take(MOST_CHARACTERS).collect();
    if slug.is_empty() { "plan".into() } else { slug.trim_end_matches('-').into() }
}

/// What a path in a project is to pace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathKind {
    /// Settings, state, approvals and evidence: only pace and people write these.
    Control,
    /// A directory that holds such files.
    Container,
    /// A plan, journal or findings file.
    Planning(Role),
    /// Other notes, which an agent may always write.
    Notes,
    /// Git's own directory.
    Git,
    /// The project's own work.
    Project,
}

impl PathKind {
    /// The zone of `path`, which is relative to the project's root. Letter case is ignored, as some
    /// file systems ignore it. Names such as `progress.md` are special in the root only beside a plan.
    pub fn of(path: &Utf8Path, root_has_plan: impl FnOnce() -> bool) -> Self {
        let lower = path.as_str().to_ascii_lowercase();
        let parts: Vec<_> = lower.split(['/', std::path::MAIN_SEPARATOR]).collect();
        let beside_plan = |name: &str| {
            let role = Role::ALL.into_iter().find(|&role| Layout::Named.file_name(role) == name);
            let controls =
                ledger_agent(name).is_some() || crate::layouts::native::mode::CONTROLS.contains(&name);
            role.map(PathKind::Planning).or(controls.then_some(PathKind::Control))
        };
        match parts[..] {
            [""] | [PACE] | [PLANS] => PathKind::Container,
            [".git", ..] => PathKind::Git,
            [PACE, "spec.md"] | [PACE, "decisions", ..] => PathKind::Notes,
            [PLANS, ".gitattributes"] => PathKind::Control,
            [PLANS, ".archive"] | [PLANS, ".archive", _] => PathKind::Container,
            [PLANS, id] if is_plan_id(id) && !id.ends_with(".md") => PathKind::Container,
            [PLANS, .., name] => beside_plan(name).unwrap_or(PathKind::Notes),
            // Deeper down, these would split off a project with rules of its own.
            _ if parts.iter().any(|part| [PACE, ENABLED, PLANS].contains(part)) => PathKind::Control,
            [name] => {
                let zone = beside_plan(name)
                    .filter(|&zone| zone == PathKind::Planning(Role::Plan) || root_has_plan());
                zone.unwrap_or(PathKind::Project)
            }
            ["docs", .., "plans" | "specs", name] if name.ends_with(".md") => PathKind::Notes,
            _ => PathKind::Project,
        }
    }

    /// Whether `path`, relative to the root, is one of pace's own files, which evidence does not cover.
    pub fn is_bookkeeping(path: &str, root_has_plan: bool) -> bool {
        match path.split_once('/') {
            None => PathKind::of(path.into(), || root_has_plan) != PathKind::Project,
            Some(_) => path.split('/').any(|part| part == PACE || part == PLANS),
        }
    }
}

/// Whether a package manager keeps this file, so that a change to it is nobody's edit.
pub(crate) fn is_lock_file(path: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    [".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl"]
        .iter()
        .any(|end| name.ends_with(end))
        || ["go.sum", "go.work.sum", "npm-shrinkwrap.json", "Package.resolved"].contains(&name)
}
