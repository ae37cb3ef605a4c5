//! Finding, reading and writing each kind of plan. A layout is one folder here, and one line in [`LAYOUTS`].

pub mod controls;
pub mod discover;
mod features;
mod layout;
mod native;
pub mod other_tools;
mod paceflow;
mod path_kinds;
pub mod resolve;
pub mod signs;

use camino::Utf8Path;
use serde::Serialize;

pub(crate) use layout::{Begun, Edit, PlanLayout};
pub use layout::{NewPlan, PathTest};
pub use native::housekeeping;
pub(crate) use native::{point_at, relocate, unused_id, write_new};
pub use path_kinds::{bookkeeping, path_kind};

use crate::Result;
use crate::base::text::Text;
use crate::plan::{Phase, Plan};
use crate::project::changes::Changes;
use crate::project::io::{FileProbe, ProjectIo};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::PlanLocation;
use crate::project::root::ProjectRoot;
use crate::records::proof::Proofs;

/// Every layout. Where plans of several are open, those of an earlier one come first.
pub(crate) static LAYOUTS: &[&dyn PlanLayout] =
    &[&native::PlanFiles, &paceflow::Artifacts, &features::Features];

/// The layout of the plan at `location`.
pub(crate) fn of(location: &PlanLocation) -> &'static dyn PlanLayout {
    let found = LAYOUTS.iter().find(|layout| layout.layouts().contains(&location.layout));
    *found.expect("only the listed layouts make locations")
}

/// The layout that new work takes in this project.
pub(crate) fn for_new_work(changes: &Changes) -> &'static dyn PlanLayout {
    LAYOUTS.iter().copied().find(|layout| layout.takes_new_work(changes)).unwrap_or(&native::PlanFiles)
}

/// Reads the plan at `location`, with what its ledger proves.
pub fn load(io: &dyn ProjectIo, location: PlanLocation) -> Result<LoadedPlan> {
    of(&location).load(io, location)
}

/// Reads only what the plan at `location` says.
pub(crate) fn load_without_ledger(io: &dyn ProjectIo, location: PlanLocation) -> Result<LoadedPlan> {
    let plan = parse(&location, |file| Ok(io.read_text(file)?.unwrap_or_default().content))?;
    Ok(LoadedPlan::of_plan(location, Text::default(), plan, Proofs::default()))
}

fn texts(location: &PlanLocation, read: impl Fn(&Utf8Path) -> Result<String>) -> Result<Vec<String>> {
    location.plan_files().map(|file| read(&file)).collect()
}

/// The plan at `location`, with `read` giving the text of each of its files.
pub(crate) fn parse(location: &PlanLocation, read: impl Fn(&Utf8Path) -> Result<String>) -> Result<Plan> {
    Ok(of(location).parse(location.layout, &texts(location, read)?))
}

/// The phases that those files hold as history.
pub(crate) fn archived_phases(
    location: &PlanLocation,
    read: impl Fn(&Utf8Path) -> Result<String>,
) -> Result<Vec<Phase>> {
    Ok(of(location).archived_phases(&texts(location, read)?))
}

/// The open plan that `file` would state, going by its path alone.
pub fn stated_by(root: &Utf8Path, file: &Utf8Path) -> Option<PlanLocation> {
    LAYOUTS.iter().find_map(|layout| layout.stated_by(root, file))
}

/// The plan of another tool's whose folder `file` would be in, going by its path alone.
pub(crate) fn holding(root: &Utf8Path, file: &Utf8Path) -> Option<PlanLocation> {
    LAYOUTS.iter().find_map(|layout| layout.holding(root, file))
}

/// The ids of some unfinished plans of other tools', any of which `pace use` would take up.
pub(crate) fn waiting(files: &dyn FileProbe, root: &Utf8Path) -> Vec<String> {
    LAYOUTS.iter().flat_map(|layout| layout.waiting(files, root)).collect()
}

/// Whether pace has kept anything for the plan at `location`.
pub fn is_taken_up(files: &dyn FileProbe, location: &PlanLocation) -> bool {
    of(location).is_taken_up(files, location)
}

/// The folders in which pace keeps its own files for other tools' plans.
pub fn records_dirs() -> impl Iterator<Item = &'static str> {
    LAYOUTS.iter().filter_map(|layout| layout.records_dir())
}

/// The names that the main file of a plan may have, pace's own first.
pub fn plan_file_names() -> impl Iterator<Item = &'static str> {
    LAYOUTS.iter().flat_map(|layout| layout.layouts()).map(|layout| layout.plan_files[0])
}

/// The project's plan that stays where it is when all the work in it has ended, if it has one.
pub fn standing_plan(files: &dyn FileProbe, project: &ProjectRoot) -> Option<PlanLocation> {
    LAYOUTS.iter().find_map(|layout| layout.standing_plan(files, project))
}

/// Whether the project's plans are kept at `path`, which is outside it.
pub fn keeps_outside(files: &dyn FileProbe, project: &ProjectRoot, path: &Utf8Path) -> bool {
    LAYOUTS.iter().any(|layout| layout.keeps_outside(files, project, path))
}

/// Lets each layout add what has to go with `changes`.
pub(crate) fn before_commit(changes: &mut Changes) {
    LAYOUTS.iter().for_each(|layout| layout.before_commit(changes));
}

/// A way of laying out a plan's files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct LayoutName(pub &'static str);

#[cfg(feature = "schema")]
impl schemars::JsonSchema for LayoutName {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Layout".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let names: Vec<_> =
            LAYOUTS.iter().flat_map(|layout| layout.layouts()).map(|layout| layout.name).collect();
        schemars::json_schema!({ "description": "A way of laying out a plan's files.", "type": "string", "enum": names })
    }
}
