//! Finding the project around a directory, and whether pace is on there.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::layouts::paceflow;
use crate::project::io::{FileProbe, Node};
use crate::project::paths::{
    ARCHIVE, CONFIG, DISABLED, ENABLED, LOCAL, PACE, PLANS, PathKind, PlanLocation, Role,
};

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
pub struct ProjectRoot {
    /// Where checks run, and what evidence covers.
    pub root: Utf8PathBuf,
    /// The same directory in the main checkout, when `root` is in a linked worktree.
    pub main_checkout: Option<Utf8PathBuf>,
    /// How far pace acts here.
    pub activation: Activation,
}

impl ProjectRoot {
    /// The error for a command that needs a project, where there is none.
    pub fn absence(&self) -> crate::Error {
        let cause = format!("there is no pace project or plan at or above {}", self.root);
        crate::Error::not_found(cause, "Go to the project, or run `pace init` in its root.")
    }

    /// The nearest project at or above `start`. With none, the place where one would go.
    pub fn locate(files: &dyn FileProbe, start: &Utf8Path) -> Self {
        let repository = files.repository(start);
        let top = repository.as_ref().map(|repository| repository.top.as_path());
        let project = |dir: &Utf8Path, activation| {
            let main = repository.as_ref().and_then(|repository| repository.main.as_ref());
            let home = main.zip(top).and_then(|(main, top)| Some(main.join(dir.strip_prefix(top).ok()?)));
            ProjectRoot {
                root: dir.into(),
                main_checkout: home.map(|home| home.components().collect()),
                activation,
            }
        };
        let is_paces = |dir: &&Utf8Path| matches!(dir.file_name(), Some(PLANS | PACE));
        let first = start.ancestors().filter(is_paces).last().and_then(Utf8Path::parent).unwrap_or(start);
        // A stray `task_plan.md` must not split a directory off from a project around it whose rules are on.
        let loose_plan = |passed: &[&Utf8Path]| {
            let dir = passed.iter().find(|dir| holds_plan(files, &PlanLocation::root(dir)))?;
            Some(project(dir, Activation::Advice))
        };
        let mut passed = Vec::new();
        for dir in first.ancestors() {
            let mut found = project(dir, Activation::Absent);
            let beyond_repository = top.is_some_and(|top| dir.as_str().len() < top.as_str().len());
            if beyond_repository && let Some(loose) = loose_plan(&std::mem::take(&mut passed)) {
                return loose;
            }
            found.activation =
                found.checkouts().map(|dir| marked(files, dir, &found)).max().unwrap_or(Activation::Absent);
            match found.activation {
                Activation::Enforced | Activation::Disabled => return found,
                _ if beyond_repository => {}
                Activation::Advice => return loose_plan(&passed).unwrap_or(found),
                Activation::Absent => passed.push(dir),
            }
        }
        // Artifacts with no `.pace` beside them are looked for last, so that other projects never pay for it. A vault
        // knows a project by its name alone, which a directory within a repository may share by chance.
        let by_artifacts = || {
            let dirs = start.ancestors().take_while(|dir| top.is_none_or(|top| dir.starts_with(top)));
            dirs.map(|dir| project(dir, Activation::Absent)).find_map(|project| {
                let is_own = top.is_none_or(|top| project.root == top)
                    || paceflow::find(files, &project)?.dir.starts_with(&project.root);
                let activation = paceflow::activation(files, &project);
                (is_own && activation != Activation::Absent).then_some(ProjectRoot { activation, ..project })
            })
        };
        loose_plan(&passed).or_else(by_artifacts).unwrap_or_else(|| {
            let project = project(top.unwrap_or(start), Activation::Absent);
            let is_awake =
                || project.signal(files).is_some() || files.node(&project.root.join(LOCAL)).is_some();
            if files.is_eager() && is_awake() {
                ProjectRoot { activation: Activation::Enforced, ..project }
            } else {
                project
            }
        })
    }

    /// Whether pace does anything here.
    pub fn is_live(&self) -> bool {
        matches!(self.activation, Activation::Advice | Activation::Enforced)
    }

    /// Under `activation = "eager"`, what writing the files `written` means for a project that pace is not yet on in.
    pub fn growth<'a>(
        &self,
        files: &dyn FileProbe,
        written: impl Iterator<Item = &'a Utf8Path>,
    ) -> Option<Growth> {
        let is_new_code = |file: &&Utf8Path| {
            file.parent() == Some(&self.root) && is_code(file.as_str()) && files.node(file).is_none()
        };
        let new = Some(written.filter(is_new_code).count()).filter(|&new| new > 0 && files.is_eager())?;
        Some(if new + self.code_files(files) >= CODE_FILES { Growth::NeedsPlan } else { Growth::Small })
    }

    fn code_files(&self, files: &dyn FileProbe) -> usize {
        files.names(&self.root).iter().filter(|name| is_code(name)).count()
    }

    /// The root, then its twin in the main checkout if there is one.
    pub fn checkouts(&self) -> impl Iterator<Item = &Utf8Path> {
        std::iter::once(self.root.as_path()).chain(self.main_checkout.as_deref())
    }

    /// Whether local state is shared with the other worktrees, as it is unless a sandbox prevented that.
    pub fn is_shared(&self, files: &dyn FileProbe) -> bool {
        self.main_checkout.is_none() || files.node(&self.root.join(crate::project::paths::LOCAL)).is_none()
    }

    /// `path` as messages show it: from the root, where it lies below it.
    pub fn shown<'a>(&self, path: &'a Utf8Path) -> &'a Utf8Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// Whether a plan lies in the root itself.
    pub fn has_root_plan(&self, files: &dyn FileProbe) -> bool {
        holds_plan(files, &PlanLocation::root(&self.root))
    }

    /// What the absolute `path` is to this project; `None` if it lies outside.
    pub fn zone(&self, files: &dyn FileProbe, path: &Utf8Path) -> Option<PathKind> {
        let is_artifact = |_: &PathKind| {
            !path.iter().any(|part| part == PLANS)
                && paceflow::find(files, self).is_some_and(|location| path.parent() == Some(&location.dir))
        };
        let artifact = path.file_name().and_then(PathKind::among_artifacts).filter(is_artifact);
        artifact
            .or_else(|| Some(PathKind::of(path.strip_prefix(&self.root).ok()?, || self.has_root_plan(files))))
    }

    /// What suggests that a directory without pace has planned work in it.
    pub fn signal(&self, files: &dyn FileProbe) -> Option<Signal> {
        let store = files.node(&self.root.join(crate::commands::import::PM_STORE)).map(|_| Signal::PmStore);
        (store.or_else(|| dated_plans(files, &self.root).into_iter().next().map(Signal::OutsidePlan)))
            .or_else(|| (self.code_files(files) >= CODE_FILES).then_some(Signal::CodeFiles))
    }
}

/// This many code files in the root are a sign of work that wants a plan.
const CODE_FILES: usize = 3;

/// How far a new code file takes a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Growth {
    /// It still has only one or two.
    Small,
    /// It has enough to turn the rules on.
    NeedsPlan,
}

/// The dated plans under `docs/`, newest first, from `root`.
pub(crate) fn dated_plans(files: &dyn FileProbe, root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let dated = |name: &String| {
        name.ends_with(".md")
            && !name.ends_with("-design.md")
            && name.get(..10).is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok())
    };
    let in_dir = |dir: &'static str| {
        files.names(&root.join(dir)).into_iter().filter(dated).map(move |name| Utf8Path::new(dir).join(name))
    };
    let mut plans: Vec<_> = ["docs/plans", "docs/superpowers/plans"].into_iter().flat_map(in_dir).collect();
    plans.sort_by(|one, other| other.file_name().cmp(&one.file_name()));
    plans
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

fn marked(files: &dyn FileProbe, dir: &Utf8Path, project: &ProjectRoot) -> Activation {
    let has = |name| files.node(&dir.join(name)).is_some();
    let has_pace = has(PACE);
    let has_plans = || {
        let plans = dir.join(PLANS);
        files.node(&plans) == Some(Node::Dir)
            && (has(ARCHIVE)
                || files.names(&plans).iter().any(|id| holds_plan(files, &PlanLocation::named(dir, id))))
    };
    if has_pace && has(DISABLED) {
        Activation::Disabled
    } else if has_pace && has(CONFIG) || has(ENABLED) {
        Activation::Enforced
    } else {
        let by_artifacts = if has_pace { paceflow::activation(files, project) } else { Activation::Absent };
        by_artifacts.max(if has_plans() { Activation::Advice } else { Activation::Absent })
    }
}

/// Whether a plan is at `location`. A linked directory never counts, since it may lead out of the project.
pub(crate) fn holds_plan(files: &dyn FileProbe, location: &PlanLocation) -> bool {
    let own_dirs = location.dir.ancestors().take_while(|dir| dir.iter().any(|part| part == PLANS));
    files.node(&location.file(Role::Plan)).is_some()
        && own_dirs.into_iter().all(|dir| files.node(dir) == Some(Node::Dir))
}
