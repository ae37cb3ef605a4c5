//! Where a project's artifacts are: in the vault, in its root, or in its own `projects/<name>/`.

use camino::{Utf8Path, Utf8PathBuf};

use super::syntax::{ARCHIVE, change_id, change_ids};
use super::words::ACTIVE_TASKS;
use super::{FINDINGS, INDEX, PLAN_ID, SPEC, TASKS, WALKTHROUGH};
use crate::layout::{Layout, Place, Role, Zone, ledger_agent};
use crate::site::{Activation, Site};
use crate::text::digest;
use crate::vault::{own_name, project_name};
use crate::world::{Directory, Node};

const PROJECTS: &str = "projects";
/// The file in a vault's project directory that says whose it is.
const OWNER: &str = ".pace-project";

/// The checkout that gives the project its name.
fn main_root(site: &Site) -> &Utf8Path {
    site.home.as_deref().unwrap_or(&site.root)
}

/// The project's directory in the vault. One that a namesake on this machine has taken is left to that.
fn in_vault(disk: &dyn Directory, site: &Site) -> Option<Utf8PathBuf> {
    let (projects, root) = (disk.vault()?.join(PROJECTS), main_root(site));
    let name = Some(own_name(site)).filter(|name| !name.is_empty())?;
    let (usual, own) =
        (projects.join(&name), projects.join(format!("{name}-{}", &digest([root.as_str()])[..8])));
    let owner = disk.peek(&usual.join(OWNER)).map(|owner| Utf8PathBuf::from(owner.trim()));
    let taken = owner.is_some_and(|owner| owner != root && disk.node(&owner).is_some());
    Some(if taken || disk.node(&own).is_some() { own } else { usual })
}

fn in_project(site: &Site) -> [Utf8PathBuf; 2] {
    [site.root.clone(), site.root.join(PROJECTS).join(own_name(site))]
}

/// Other tools write a `task.md` and an `implementation_plan.md` too, so the text decides.
fn are_in(disk: &dyn Directory, dir: &Utf8Path) -> bool {
    let is_ours = |text: String| {
        let has_line = |wanted: &str| crate::text::lines(&text).any(|line| line.trim() == wanted);
        let lists_changes = text.contains("#change") || text.contains("T-0");
        has_line(ARCHIVE)
            || ACTIVE_TASKS[1..].iter().any(|heading| has_line(&format!("## {heading}")))
                && text.contains("焦点变更")
            || lists_changes && change_ids(&text).next().is_some()
    };
    [TASKS, INDEX].iter().any(|name| disk.peek(&dir.join(name)).is_some_and(is_ours))
}

fn place(dir: Utf8PathBuf) -> Place {
    Place { id: PLAN_ID.into(), dir, layout: Layout::Artifacts, archived: false }
}

/// The project's artifacts, if it has any.
pub fn find(disk: &dyn Directory, site: &Site) -> Option<Place> {
    // A linked directory may lead out of the project.
    let is_own = |dir: &Utf8PathBuf| {
        dir.ancestors().take_while(|dir| *dir != site.root).all(|dir| disk.node(dir) == Some(Node::Dir))
    };
    let vaulted = in_vault(disk, site).filter(|dir| are_in(disk, dir));
    vaulted.or_else(|| in_project(site).into_iter().find(|dir| is_own(dir) && are_in(disk, dir))).map(place)
}

/// Where the project's artifacts are, or would go.
pub(super) fn place_for_new(disk: &dyn Directory, site: &Site) -> Place {
    find(disk, site).unwrap_or_else(|| place(in_vault(disk, site).unwrap_or_else(|| site.root.clone())))
}

/// PACEflow 6 moved the changes to a directory. A project may have a `changes/` for its release notes too.
pub(crate) fn is_later_version(disk: &dyn Directory, place: &Place) -> bool {
    let dir = place.dir.join("changes");
    let is_later =
        |name: &String| change_id(name).is_some() || ["findings", "corrections"].contains(&name.as_str());
    let names = (disk.node(&dir) == Some(Node::Dir)).then(|| disk.names(&dir));
    names.is_some_and(|names| names.iter().any(is_later) || names.iter().all(|name| name.starts_with('.')))
}

/// How far pace acts at `site` for its artifacts. The directory in which another project keeps them is no project.
pub(crate) fn activation(disk: &dyn Directory, site: &Site) -> Activation {
    let keeper = site.root.parent().filter(|dir| dir.ends_with(PROJECTS)).and_then(Utf8Path::parent);
    let is_store = keeper.is_some_and(|keeper| {
        keeper.file_name().map(project_name).as_deref() == site.root.file_name()
            || disk.vault().as_deref() == Some(keeper)
    });
    match find(disk, site).filter(|_| !is_store) {
        None => Activation::Absent,
        Some(place) if is_later_version(disk, &place) => Activation::Advice,
        Some(_) => Activation::Enforced,
    }
}

/// The file and text that claim the vault's directory for this project, if `place` is that and unclaimed.
pub(crate) fn owner_mark(disk: &dyn Directory, site: &Site, place: &Place) -> Option<(Utf8PathBuf, String)> {
    let file = place.dir.join(OWNER);
    let unclaimed = in_vault(disk, site).as_ref() == Some(&place.dir) && disk.node(&file).is_none();
    unclaimed.then(|| (file, format!("{}\n", main_root(site))))
}

/// Whether `path` lies in the project's own directory in the vault.
pub fn holds_file(disk: &dyn Directory, site: &Site, path: &Utf8Path) -> bool {
    in_vault(disk, site).is_some_and(|dir| path.starts_with(dir))
}

impl Zone {
    /// What a file of this name is, when it lies among artifacts.
    pub fn among_artifacts(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            TASKS | INDEX => Zone::Planning(Role::Plan),
            WALKTHROUGH => Zone::Planning(Role::Journal),
            FINDINGS => Zone::Planning(Role::Findings),
            SPEC => Zone::Notes,
            name if name == OWNER || ledger_agent(name).is_some() => Zone::Control,
            _ => return None,
        })
    }
}

/// Where the artifact really is, if `path` is one of the other places in which it could have been.
pub(crate) fn misplaced(disk: &dyn Directory, site: &Site, path: &Utf8Path) -> Option<Utf8PathBuf> {
    let (dir, name) = (path.parent()?, path.file_name()?);
    Zone::among_artifacts(name).filter(|zone| *zone != Zone::Control)?;
    let could_be =
        in_project(site).iter().any(|own| own == dir) || in_vault(disk, site).as_deref() == Some(dir);
    let is_anothers = name == FINDINGS && dir == site.root && site.has_root_plan(disk);
    let place = (could_be && !is_anothers).then(|| find(disk, site))??;
    (place.dir != dir).then(|| place.dir.join(name))
}
