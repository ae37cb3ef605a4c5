//! Finding the project around a directory, and whether pace is on there.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::layout::{ARCHIVE, CONFIG, DISABLED, ENABLED, PACE, PLANS, Place, Role, Zone};
use crate::world::{Directory, Node};

/// How far pace acts in a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    /// No sign of pace or of a plan: it refuses nothing and creates nothing.
    Absent,
    /// There are plans but nobody turned the rules on: it gives context only.
    Advice,
    /// The rules are on.
    Enforced,
    /// Turned off.
    Disabled,
}

/// A project.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Site {
    /// Where checks run, and what evidence covers.
    pub root: Utf8PathBuf,
    /// The same directory in the main checkout, when `root` is in a linked worktree.
    pub home: Option<Utf8PathBuf>,
    /// How far pace acts here.
    pub activation: Activation,
}

impl Site {
    /// The nearest project at or above `start`. With none, the place where one would go.
    pub fn locate(disk: &dyn Directory, start: &Utf8Path) -> Self {
        let repository = disk.repository(start);
        let top = repository.as_ref().map(|repository| repository.top.as_path());
        let site = |dir: &Utf8Path, activation| {
            let main = repository.as_ref().and_then(|repository| repository.main.as_ref());
            let home = main.zip(top).and_then(|(main, top)| Some(main.join(dir.strip_prefix(top).ok()?)));
            Site { root: dir.into(), home: home.map(|home| home.components().collect()), activation }
        };
        // A stray `task_plan.md` must not split a directory off from the project around it.
        let mut loose_plan = None;
        for dir in start.ancestors().filter(|dir| !dir.iter().any(|part| part == PLANS || part == PACE)) {
            let mut found = site(dir, Activation::Absent);
            let beyond_repository = top.is_some_and(|top| !dir.starts_with(top));
            if beyond_repository && loose_plan.is_some() {
                break;
            }
            found.activation =
                found.checkouts().map(|dir| marked(disk, dir)).max().unwrap_or(Activation::Absent);
            match found.activation {
                Activation::Enforced | Activation::Disabled => return found,
                _ if beyond_repository => {}
                Activation::Advice => return loose_plan.unwrap_or(found),
                Activation::Absent if loose_plan.is_none() && holds_plan(disk, &Place::root(dir)) => {
                    loose_plan = Some(site(dir, Activation::Advice));
                }
                Activation::Absent => {}
            }
        }
        loose_plan.unwrap_or_else(|| site(top.unwrap_or(start), Activation::Absent))
    }

    /// The root, then its twin in the main checkout if there is one.
    pub fn checkouts(&self) -> impl Iterator<Item = &Utf8Path> {
        std::iter::once(self.root.as_path()).chain(self.home.as_deref())
    }

    /// Whether local state is shared with the other worktrees, as it is unless a sandbox prevented that.
    pub fn is_shared(&self, disk: &dyn Directory) -> bool {
        self.home.is_none() || disk.node(&self.root.join(crate::layout::LOCAL)).is_none()
    }

    /// `path` as messages show it: from the root, where it lies below it.
    pub fn shown<'a>(&self, path: &'a Utf8Path) -> &'a Utf8Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// Whether a plan lies in the root itself.
    pub fn has_root_plan(&self, disk: &dyn Directory) -> bool {
        holds_plan(disk, &Place::root(&self.root))
    }

    /// What the absolute `path` is to this project; `None` if it lies outside.
    pub fn zone(&self, disk: &dyn Directory, path: &Utf8Path) -> Option<Zone> {
        Some(Zone::of(path.strip_prefix(&self.root).ok()?, || self.has_root_plan(disk)))
    }

    /// What suggests that a directory without pace has planned work in it.
    pub fn signal(&self, disk: &dyn Directory) -> Option<Signal> {
        let dated = |name: &String| {
            name.ends_with(".md")
                && !name.ends_with("-design.md")
                && name.get(..10).is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok())
        };
        let plan = ["docs/plans", "docs/superpowers/plans"].into_iter().find_map(|dir| {
            let newest = disk.names(&self.root.join(dir)).into_iter().filter(dated).max()?;
            Some(Signal::OutsidePlan(Utf8Path::new(dir).join(newest)))
        });
        let code_files = || disk.names(&self.root).iter().filter(|name| is_code(name)).count();
        plan.or_else(|| disk.node(&self.root.join(".pm/data.json")).map(|_| Signal::PmStore))
            .or_else(|| (code_files() >= 3).then_some(Signal::CodeFiles))
    }
}

/// A hint that pace would be of use.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Signal {
    /// A dated plan under `docs/`, at this path from the root.
    OutsidePlan(Utf8PathBuf),
    /// A store of the pm tool.
    PmStore,
    /// Three or more code files in the root.
    CodeFiles,
}

fn is_code(name: &str) -> bool {
    const ENDINGS: [&str; 20] = [
        "c", "cc", "cpp", "cs", "go", "java", "js", "jsx", "kt", "mjs", "php", "py", "rb", "rs", "scala",
        "svelte", "swift", "ts", "tsx", "vue",
    ];
    Utf8Path::new(name).extension().is_some_and(|ending| ENDINGS.contains(&ending))
}

fn marked(disk: &dyn Directory, dir: &Utf8Path) -> Activation {
    let has = |name| disk.node(&dir.join(name)).is_some();
    let has_pace = has(PACE);
    let has_plans = || {
        let plans = dir.join(PLANS);
        disk.node(&plans) == Some(Node::Dir)
            && (has(ARCHIVE) || disk.names(&plans).iter().any(|id| holds_plan(disk, &Place::named(dir, id))))
    };
    if has_pace && has(DISABLED) {
        Activation::Disabled
    } else if has_pace && has(CONFIG) || has(ENABLED) {
        Activation::Enforced
    } else if has_plans() {
        Activation::Advice
    } else {
        Activation::Absent
    }
}

/// Whether a plan is at `place`. A linked directory never counts, since it may lead out of the project.
pub(crate) fn holds_plan(disk: &dyn Directory, place: &Place) -> bool {
    let own_dirs = place.dir.ancestors().take_while(|dir| dir.iter().any(|part| part == PLANS));
    disk.node(&place.file(Role::Plan)).is_some()
        && own_dirs.into_iter().all(|dir| disk.node(dir) == Some(Node::Dir))
}
