//! Where features are, and which of them are open. A project keeps its old features for ever, often with a box or two
//! left empty, so a feature is an open plan only when something singles it out.

use std::collections::BTreeSet;

use camino::Utf8Path;
use serde::Deserialize;

use super::{Features, KIRO, MARKS, OPENSPEC, SPEC_KIT, TASKS};
use crate::base::text::digest;
use crate::layouts::PlanLayout;
use crate::layouts::other_tools::{self, Tool};
use crate::project::io::{FileProbe, Node};
use crate::project::location::{Layout, PlanLocation, Role};
use crate::project::paths::is_plan_id;
use crate::project::root::plan_ids;

/// Where pace keeps its own files for each feature.
pub const FEATURES: &str = ".planning/.features";
const OPENSPEC_ARCHIVE: &str = "openspec/changes/archive";
/// With more features than this, hooks go by what was found last time.
const FEW: usize = 4;
/// The search for unfinished features that pace has not taken up ends at this many: one is chosen, and more are named.
const MOST_WAITING: usize = 4;

/// Where one tool keeps its features.
struct Home {
    tool: &'static Tool,
    folder: &'static str,
    layout: &'static Layout,
}

static HOMES: [Home; 3] = [
    Home { tool: &other_tools::SPEC_KIT, folder: "specs", layout: &SPEC_KIT },
    Home { tool: &other_tools::OPENSPEC, folder: "openspec/changes", layout: &OPENSPEC },
    Home { tool: &other_tools::KIRO, folder: ".kiro/specs", layout: &KIRO },
];

impl Home {
    fn feature(&self, root: &Utf8Path, id: &str) -> PlanLocation {
        location(root, &root.join(self.folder).join(id), id, self.layout)
    }
}

fn location(root: &Utf8Path, folder: &Utf8Path, id: &str, layout: &'static Layout) -> PlanLocation {
    let dir = root.join(FEATURES).join(id);
    PlanLocation { id: id.into(), dir, layout, archived: false, kept_at: Some(folder.join(TASKS)) }
}

/// The feature whose folder `file` would be in, going by its path alone.
pub(crate) fn holding(root: &Utf8Path, file: &Utf8Path) -> Option<PlanLocation> {
    let path = file.strip_prefix(root).ok()?;
    let below =
        |home: &str| path.strip_prefix(home).ok()?.parent()?.iter().next().filter(|name| is_plan_id(name));
    if let Some(name) = below(OPENSPEC_ARCHIVE) {
        return Some(location(root, &root.join(OPENSPEC_ARCHIVE).join(name), undated(name), &OPENSPEC));
    }
    HOMES.iter().find_map(|home| Some(home.feature(root, below(home.folder)?)))
}

/// The name that a change had before it was archived.
fn undated(name: &str) -> &str {
    let is_dated = name.get(..10).is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok());
    name.get(11..).filter(|rest| is_dated && is_plan_id(rest)).unwrap_or(name)
}

/// The folders of the archived changes that had the name of the one at `location`, oldest first.
pub(super) fn archived_namesakes(files: &dyn FileProbe, location: &PlanLocation) -> Vec<String> {
    let mut changes =
        location.kept_at.iter().filter(|_| location.layout == &OPENSPEC).flat_map(|file| file.ancestors());
    let archive = changes.find(|dir| dir.ends_with("openspec/changes")).map(|dir| dir.join("archive"));
    let mut names = archive.map(|dir| files.names(&dir)).unwrap_or_default();
    names.retain(|name| name.ends_with(&location.id) && undated(name) == location.id);
    names.sort();
    names
}

/// Whether OpenSpec has archived it.
pub(crate) fn is_archived(location: &PlanLocation) -> bool {
    location
        .kept_at
        .iter()
        .any(|file| file.ancestors().nth(2).is_some_and(|dir| dir.ends_with(OPENSPEC_ARCHIVE)))
}

/// Whether the project uses the tool that `location` would belong to.
pub(super) fn is_in_use(files: &dyn FileProbe, root: &Utf8Path, location: &PlanLocation) -> bool {
    HOMES.iter().any(|home| home.layout == location.layout && home.tool.is_used(files, root))
}

/// Whether pace has kept anything for the plan at `location`.
pub fn is_taken_up(files: &dyn FileProbe, location: &PlanLocation) -> bool {
    files.node(&location.dir).is_some()
}

fn exists(files: &dyn FileProbe, location: &PlanLocation) -> bool {
    files.node(&location.file(Role::Plan)) == Some(Node::File)
}

/// The feature with this id, old or not. One that pace has taken up is followed into OpenSpec's archive.
pub(super) fn named(files: &dyn FileProbe, root: &Utf8Path, id: &str) -> Option<PlanLocation> {
    let mut found = HOMES.iter().filter(|_| is_plan_id(id)).map(|home| home.feature(root, id));
    found.find(|location| exists(files, location) && is_in_use(files, root, location)).or_else(|| {
        let archive = root.join(OPENSPEC_ARCHIVE);
        (is_plan_id(id) && files.node(&root.join(FEATURES).join(id)).is_some()).then_some(())?;
        let name = plan_ids(files, &archive).find(|name| name.ends_with(id) && undated(name) == id)?;
        Some(location(root, &archive.join(name), id, &OPENSPEC)).filter(|location| exists(files, location))
    })
}

/// The feature that spec-kit works on: by its variable, its `feature.json` or, in older versions, the branch's name.
pub(crate) fn pointed_at(files: &dyn FileProbe, root: &Utf8Path) -> Option<PlanLocation> {
    #[derive(Deserialize)]
    struct Pointer {
        feature_directory: String,
    }
    other_tools::SPEC_KIT.is_used(files, root).then_some(())?;
    let saved = || {
        let text = files.peek(&root.join(".specify/feature.json"))?;
        Some(serde_json::from_str::<Pointer>(text.trim_start_matches('\u{feff}')).ok()?.feature_directory)
    };
    let branch = || files.peek(&root.join(".git/HEAD"));
    let folder = files.variable("SPECIFY_FEATURE_DIRECTORY").or_else(saved).or_else(branch)?;
    let id =
        folder.trim().trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().filter(|id| is_plan_id(id))?;
    Some(location(root, &root.join("specs").join(id), id, &SPEC_KIT))
        .filter(|location| exists(files, location))
}

/// Whether the feature has work left, and has not been closed.
pub(crate) fn is_unfinished(files: &dyn FileProbe, location: &PlanLocation) -> bool {
    has_work_left(files, location, is_taken_up(files, location))
}

fn has_work_left(files: &dyn FileProbe, location: &PlanLocation, is_taken_up: bool) -> bool {
    let tasks = files.peek(&location.file(Role::Plan)).unwrap_or_default();
    // Most old features are told from their bytes alone.
    let is_open = |(at, _): (usize, &str)| {
        tasks.as_bytes().get(at + 1..at + 3).is_some_and(|rest| rest[1] == b']' && !b"xXP".contains(&rest[0]))
            && !tasks[at + 3..].starts_with("* ")
    };
    if !is_taken_up && !tasks.match_indices('[').any(is_open) {
        return false;
    }
    let marks = is_taken_up.then(|| files.peek(&location.dir.join(MARKS))).flatten().unwrap_or_default();
    let plan = Features.parse(location.layout, &[tasks, marks]);
    !plan.closed && plan.phases.iter().any(|phase| phase.unfinished().is_some())
}

/// The unfinished features, the last by name first: those that pace has taken up, and some of the others.
fn unfinished(files: &dyn FileProbe, root: &Utf8Path) -> [Vec<PlanLocation>; 2] {
    let in_use = HOMES.iter().filter(|home| files.node(&root.join(home.tool.first_sign())).is_some());
    let listed = |home: &'static Home| plan_ids(files, &root.join(home.folder)).map(move |id| (home, id));
    let all: Vec<_> = in_use.flat_map(listed).filter(|(_, id)| id != "archive").collect();
    if all.is_empty() {
        return Default::default();
    }
    let taken: BTreeSet<_> = plan_ids(files, &root.join(FEATURES)).collect();
    // The positions in `all` of those that are unfinished.
    let search = || {
        let (mut found, mut waiting) = (Vec::new(), 0);
        for (at, (home, id)) in all.iter().enumerate() {
            let is_taken = taken.contains(id);
            if (is_taken || waiting < MOST_WAITING) && has_work_left(files, &home.feature(root, id), is_taken)
            {
                waiting += usize::from(!is_taken);
                found.push(at.to_string());
            }
        }
        found.join(" ")
    };
    let key = || digest(all.iter().map(|(_, id)| id).chain(&taken).map(String::as_str));
    let found = if all.len() <= FEW { search() } else { files.remembered("features", &key(), &search) };
    let found = found.split(' ').filter_map(|at| all.get(at.parse::<usize>().ok()?));
    let (taken_up, others) =
        found.map(|(home, id)| home.feature(root, id)).partition(|feature| taken.contains(&feature.id));
    [taken_up, others]
}

/// The open plans: the feature that its tool points at, those that pace has taken up, or else the only unfinished one.
/// Finished work counts only where pace has taken it up and it is the tool's current feature, or pace's only one.
pub(super) fn open(files: &dyn FileProbe, root: &Utf8Path) -> Vec<PlanLocation> {
    let [mut open, waiting] = unfinished(files, root);
    match pointed_at(files, root) {
        Some(pointed) if is_taken_up(files, &pointed) || has_work_left(files, &pointed, false) => {
            open.retain(|other| *other != pointed);
            open.insert(0, pointed);
        }
        Some(_) => {}
        None if open.is_empty() && waiting.len() == 1 => return waiting,
        None => {}
    }
    if open.is_empty()
        && let [only] =
            &files.names(&root.join(FEATURES)).into_iter().filter(|id| is_plan_id(id)).collect::<Vec<_>>()[..]
    {
        open.extend(named(files, root, only).filter(|location| !is_archived(location)));
    }
    open
}

/// The features that pace took up and that are no longer open plans.
pub(super) fn closed(files: &dyn FileProbe, root: &Utf8Path) -> Vec<PlanLocation> {
    let open = open(files, root);
    let others = plan_ids(files, &root.join(FEATURES)).filter(|id| open.iter().all(|open| open.id != *id));
    others.filter_map(|id| named(files, root, &id)).collect()
}

/// The ids of some unfinished features, any of which `pace use` would take up.
pub fn waiting(files: &dyn FileProbe, root: &Utf8Path) -> Vec<String> {
    unfinished(files, root).into_iter().flatten().map(|location| location.id).take(MOST_WAITING).collect()
}
