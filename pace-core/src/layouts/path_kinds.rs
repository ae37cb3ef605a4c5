//! What each path in a project is to pace.

use camino::Utf8Path;

use super::controls::CONTROLS;
use super::layout::PathTest;
use super::{LAYOUTS, other_tools};
use crate::project::io::FileProbe;
use crate::project::location::{Layout, Role};
use crate::project::paths::{ENABLED, PACE, PLANS, PathKind, is_plan_id, ledger_agent};
use crate::project::root::ProjectRoot;

/// What the absolute `path` is to `project`; `None` if it lies outside.
pub fn path_kind(files: &dyn FileProbe, project: &ProjectRoot, path: &Utf8Path) -> Option<PathKind> {
    let in_layout = LAYOUTS.iter().find_map(|layout| layout.path_kind(files, project, path));
    in_layout.or_else(|| {
        let path = path.strip_prefix(&project.root).ok()?;
        Some(match by_name(path, || project.has_root_plan(files)) {
            PathKind::Project if other_tools::is_planning(files, &project.root, path) => PathKind::Notes,
            kind => kind,
        })
    })
}

/// Tells, by a path from the root with `/` in it, the files of pace and of plans, which evidence does not cover.
pub fn bookkeeping(files: &dyn FileProbe, project: &ProjectRoot) -> PathTest {
    let root_has_plan = project.has_root_plan(files);
    let mut tests: Vec<_> = LAYOUTS.iter().filter_map(|layout| layout.bookkeeping(files, project)).collect();
    tests.push(other_tools::planning_test(files, &project.root));
    Box::new(move |path| is_bookkeeping(path, root_has_plan) || tests.iter().any(|test| test(path)))
}

/// The kind of `path`, which is relative to the project's root. Letter case is ignored, as some
/// file systems ignore it. Names such as `progress.md` are special in the root only beside a plan.
fn by_name(path: &Utf8Path, root_has_plan: impl FnOnce() -> bool) -> PathKind {
    let lower = path.as_str().to_ascii_lowercase();
    let parts: Vec<_> = lower.split(['/', std::path::MAIN_SEPARATOR]).collect();
    let beside_plan = |name: &str| {
        let role = Role::ALL.into_iter().find(|&role| Layout::NAMED.file_name(role) == name);
        let controls = ledger_agent(name).is_some() || CONTROLS.contains(&name);
        role.map(PathKind::Planning).or(controls.then_some(PathKind::Control))
    };
    match parts[..] {
        [""] | [PACE] | [PLANS] => PathKind::Container,
        [".git", ..] => PathKind::Git,
        [PACE, "spec.md"] | [PACE, "decisions", ..] => PathKind::Notes,
        [PACE, "scratch", ".gitignore"] => PathKind::Control,
        [PACE, "scratch", ..] => PathKind::Notes,
        [PLANS, ".gitattributes"] => PathKind::Control,
        [PLANS, ".archive"] | [PLANS, ".archive", _] => PathKind::Container,
        [PLANS, id] if is_plan_id(id) && !id.ends_with(".md") => PathKind::Container,
        [PLANS, .., name] => beside_plan(name).unwrap_or(PathKind::Notes),
        // Deeper down, these would split off a project with rules of its own.
        _ if parts.iter().any(|part| [PACE, ENABLED, PLANS].contains(part)) => PathKind::Control,
        [name] => {
            let kind =
                beside_plan(name).filter(|&kind| kind == PathKind::Planning(Role::Plan) || root_has_plan());
            kind.unwrap_or(PathKind::Project)
        }
        _ => PathKind::Project,
    }
}

/// Whether `path`, relative to the root, is one of pace's own files, which evidence does not cover.
fn is_bookkeeping(path: &str, root_has_plan: bool) -> bool {
    match path.split_once('/') {
        None => by_name(path.into(), || root_has_plan) != PathKind::Project,
        Some(_) => path.split('/').any(|part| part == PACE || part == PLANS),
    }
}
