//! Signs of planned work in a directory where pace is not on.

use camino::{Utf8Path, Utf8PathBuf};

use crate::project::io::FileProbe;
use crate::project::root::ProjectRoot;

/// Where the pm tool keeps its plans.
pub const PM_STORE: &str = ".pm/data.json";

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

/// Under `activation = "eager"`, what writing the files `written` means for a project that pace is not yet on in.
pub fn growth<'a>(
    project: &ProjectRoot,
    files: &dyn FileProbe,
    written: impl Iterator<Item = &'a Utf8Path>,
) -> Option<Growth> {
    let is_new_code = |file: &&Utf8Path| {
        file.parent() == Some(&project.root) && is_code(file.as_str()) && files.node(file).is_none()
    };
    let new = Some(written.filter(is_new_code).count()).filter(|&new| new > 0 && files.is_eager())?;
    Some(if new + code_files(project, files) >= CODE_FILES { Growth::NeedsPlan } else { Growth::Small })
}

fn code_files(project: &ProjectRoot, files: &dyn FileProbe) -> usize {
    files.names(&project.root).iter().filter(|name| is_code(name)).count()
}

/// What suggests that a directory without pace has planned work in it.
pub fn signal(project: &ProjectRoot, files: &dyn FileProbe) -> Option<Signal> {
    let store = files.node(&project.root.join(PM_STORE)).map(|_| Signal::PmStore);
    (store.or_else(|| dated_plans(files, &project.root).into_iter().next().map(Signal::OutsidePlan)))
        .or_else(|| (code_files(project, files) >= CODE_FILES).then_some(Signal::CodeFiles))
}
