//! Finding the project around a directory, and whether pace is on there.

use camino::Utf8Path;

use super::signs::signal;
use super::{LAYOUTS, standing_plan};
use crate::project::io::{FileProbe, Node};
use crate::project::location::PlanLocation;
use crate::project::paths::{ARCHIVE, CONFIG, DISABLED, ENABLED, LOCAL, PACE, PLANS};
use crate::project::root::{Activation, ProjectRoot, holds_plan};

/// The nearest project at or above `start`. With none, the place where one would go.
pub fn locate(files: &dyn FileProbe, start: &Utf8Path) -> ProjectRoot {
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
    // Other layouts' files with no `.pace` beside them are looked for last, so that most projects never pay for it. A
    // plan kept outside may be known by a name alone, which a directory within a repository may share by chance.
    let by_layout = || {
        let dirs = start.ancestors().take_while(|dir| top.is_none_or(|top| dir.starts_with(top)));
        dirs.map(|dir| project(dir, Activation::Absent)).find_map(|project| {
            let is_own = top.is_none_or(|top| project.root == top)
                || standing_plan(files, &project)?.dir.starts_with(&project.root);
            let activation = activation(files, &project);
            (is_own && activation != Activation::Absent).then_some(ProjectRoot { activation, ..project })
        })
    };
    loose_plan(&passed).or_else(by_layout).unwrap_or_else(|| {
        let project = project(top.unwrap_or(start), Activation::Absent);
        let is_awake =
            || signal(&project, files).is_some() || files.node(&project.root.join(LOCAL)).is_some();
        if files.is_eager() && is_awake() {
            ProjectRoot { activation: Activation::Enforced, ..project }
        } else {
            project
        }
    })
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
        let by_layout = if has_pace { activation(files, project) } else { Activation::Absent };
        by_layout.max(if has_plans() { Activation::Advice } else { Activation::Absent })
    }
}

fn activation(files: &dyn FileProbe, project: &ProjectRoot) -> Activation {
    LAYOUTS.iter().map(|layout| layout.activation(files, project)).max().unwrap_or(Activation::Absent)
}
