//! Where a project's artifacts are: in the vault, in its root, or in its own `projects/<name>/`.

use camino::{Utf8Path, Utf8PathBuf};

use super::syntax::{ARCHIVE, change_id, change_ids};
use super::words::ACTIVE_TASKS;
use super::{FINDINGS, INDEX, PLAN_ID, SPEC, TASKS, WALKTHROUGH};
use crate::base::text::digest;
use crate::project::io::{FileProbe, Node};
use crate::project::location::{PlanLocation, Role};
use crate::project::paths::{PLANS, PathKind, ledger_agent, vault_name};
use crate::project::root::{Activation, ProjectRoot};

const PROJECTS: &str = "projects";
/// The file in a vault's project directory that says whose it is.
const OWNER: &str = ".pace-project";

/// The checkout that gives the project its name.
fn main_root(project: &ProjectRoot) -> &Utf8Path {
    project.main_checkout.as_deref().unwrap_or(&project.root)
}

/// The project's directory in the vault. One that a namesake on this machine has taken is left to that.
fn in_vault(files: &dyn FileProbe, project: &ProjectRoot) -> Option<Utf8PathBuf> {
    let (projects, root) = (files.vault()?.join(PROJECTS), main_root(project));
    let name = Some(project.name()).filter(|name| !name.is_empty())?;
    let (usual, own) =
        (projects.join(&name), projects.join(format!("{name}-{}", &digest([root.as_str()])[..8])));
    let owner = files.peek(&usual.join(OWNER)).map(|owner| Utf8PathBuf::from(owner.trim()));
    let taken = owner.is_some_and(|owner| owner != root && files.node(&owner).is_some());
    Some(if taken || files.node(&own).is_some() { own } else { usual })
}

fn in_project(project: &ProjectRoot) -> [Utf8PathBuf; 2] {
    [project.root.clone(), project.root.join(PROJECTS).join(project.name())]
}

/// Other tools write a `task.md` and an `implementation_plan.md` too, so the text decides.
pub(super) fn is_artifact(text: &str) -> bool {
    let has_line = |wanted: &str| crate::base::text::lines(text).any(|line| line.trim() == wanted);
    let lists_changes = text.contains("#change") || text.contains("T-0");
    has_line(ARCHIVE)
        || ACTIVE_TASKS[1..].iter().any(|heading| has_line(&format!("## {heading}")))
            && text.contains("焦点变更")
        || lists_changes && change_ids(text).next().is_some()
}

fn are_in(files: &dyn FileProbe, dir: &Utf8Path) -> bool {
    [TASKS, INDEX].iter().any(|name| files.peek(&dir.join(name)).is_some_and(|text| is_artifact(&text)))
}

/// Whether artifacts in `dir` would be taken for the project's.
pub(super) fn could_be_in(files: &dyn FileProbe, project: &ProjectRoot, dir: &Utf8Path) -> bool {
    in_project(project).iter().any(|own| own == dir) || in_vault(files, project).as_deref() == Some(dir)
}

/// The project's artifacts, unless pace cannot read them and has plans of its own there.
pub(super) fn usable(files: &dyn FileProbe, project: &ProjectRoot) -> Option<PlanLocation> {
    let has_plans = || files.node(&project.root.join(PLANS)).is_some();
    find(files, project).filter(|location| !(is_later_version(files, location) && has_plans()))
}

pub(super) fn location(dir: Utf8PathBuf) -> PlanLocation {
    PlanLocation { id: PLAN_ID.into(), dir, layout: &super::LAYOUT, archived: false, kept_at: None }
}

/// The project's artifacts, if it has any.
pub(super) fn find(files: &dyn FileProbe, project: &ProjectRoot) -> Option<PlanLocation> {
    // A linked directory may lead out of the project.
    let is_own = |dir: &Utf8PathBuf| {
        dir.ancestors().take_while(|dir| *dir != project.root).all(|dir| files.node(dir) == Some(Node::Dir))
    };
    let vaulted = in_vault(files, project).filter(|dir| are_in(files, dir));
    vaulted
        .or_else(|| in_project(project).into_iter().find(|dir| is_own(dir) && are_in(files, dir)))
        .map(location)
}

/// Where the project's artifacts are, or would go.
pub(super) fn location_for_new(files: &dyn FileProbe, project: &ProjectRoot) -> PlanLocation {
    find(files, project)
        .unwrap_or_else(|| location(in_vault(files, project).unwrap_or_else(|| project.root.clone())))
}

/// PACEflow 6 moved the changes to a directory. A project may have a `changes/` for its release notes too.
pub(super) fn is_later_version(files: &dyn FileProbe, location: &PlanLocation) -> bool {
    let dir = location.dir.join("changes");
    let is_later =
        |name: &String| change_id(name).is_some() || ["findings", "corrections"].contains(&name.as_str());
    let names = (files.node(&dir) == Some(Node::Dir)).then(|| files.names(&dir));
    names.is_some_and(|names| names.iter().any(is_later) || names.iter().all(|name| name.starts_with('.')))
}

/// How far pace acts at `project` for its artifacts. The directory in which another project keeps them is no project.
pub(super) fn activation(files: &dyn FileProbe, project: &ProjectRoot) -> Activation {
    let keeper = project.root.parent().filter(|dir| dir.ends_with(PROJECTS)).and_then(Utf8Path::parent);
    let is_store = keeper.is_some_and(|keeper| {
        keeper.file_name().map(vault_name).as_deref() == project.root.file_name()
            || files.vault().as_deref() == Some(keeper)
    });
    match find(files, project).filter(|_| !is_store) {
        None => Activation::Absent,
        Some(location) if is_later_version(files, &location) => Activation::Advice,
        Some(_) => Activation::Enforced,
    }
}

/// The file and text that claim the vault's directory for this project, if `location` is that and unclaimed.
pub(super) fn owner_mark(
    files: &dyn FileProbe,
    project: &ProjectRoot,
    location: &PlanLocation,
) -> Option<(Utf8PathBuf, String)> {
    let file = location.dir.join(OWNER);
    let unclaimed = in_vault(files, project).as_ref() == Some(&location.dir) && files.node(&file).is_none();
    unclaimed.then(|| (file, format!("{}\n", main_root(project))))
}

/// Whether `path` lies in the project's own directory in the vault.
pub(super) fn holds_file(files: &dyn FileProbe, project: &ProjectRoot, path: &Utf8Path) -> bool {
    in_vault(files, project).is_some_and(|dir| path.starts_with(dir))
}

/// Where the artifact really is, if `path` is one of the other places in which it could have been.
pub(super) fn misplaced(
    files: &dyn FileProbe,
    project: &ProjectRoot,
    path: &Utf8Path,
) -> Option<Utf8PathBuf> {
    let (dir, name) = (path.parent()?, path.file_name()?);
    kind_of(name).filter(|kind| *kind != PathKind::Control)?;
    let could_be = could_be_in(files, project, dir);
    let is_anothers = name == FINDINGS && dir == project.root && project.has_root_plan(files);
    let location = (could_be && !is_anothers).then(|| find(files, project))??;
    (location.dir != dir).then(|| location.dir.join(name))
}

/// What a file of this name is, when it lies among artifacts.
pub(super) fn kind_of(name: &str) -> Option<PathKind> {
    Some(match name.to_ascii_lowercase().as_str() {
        TASKS | INDEX => PathKind::Planning(Role::Plan),
        WALKTHROUGH => PathKind::Planning(Role::Journal),
        FINDINGS => PathKind::Planning(Role::Findings),
        SPEC => PathKind::Notes,
        name if name == OWNER || ledger_agent(name).is_some() => PathKind::Control,
        _ => return None,
    })
}
