//! PACEflow's five artifacts as a layout: one standing plan, in which a change is a phase.
//!
//! A change's status is its mark in the index of `implementation_plan.md`. Its tasks, fields and markers are under its
//! heading in `task.md`.

mod close;
mod edit;
mod find;
mod handover;
mod index;
mod markers;
mod read;
mod syntax;
mod tasks;
mod walkthrough;
mod words;

use camino::{Utf8Path, Utf8PathBuf};

use find::location_for_new;

use super::layout::{Found, Objection, PathTest};
use crate::Result;
use crate::base::markdown::Block;
use crate::base::text::excerpt;
use crate::config::NewLayout;
use crate::event::Change;
use crate::layouts::{Begun, Edit, NewPlan, PlanLayout};
use crate::plan::{NewPhase, Phase, Plan};
use crate::project::changes::Changes;
use crate::project::io::{FileProbe, ProjectIo};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::{Layout, PlanLocation};
use crate::project::paths::{PACE, PLANS, PathKind};
use crate::project::root::{Activation, ProjectRoot};
use crate::records::journal::{self, TestRow};

/// The id of the plan that a project's artifacts make.
const PLAN_ID: &str = "artifacts";
const TASKS: &str = "task.md";
const INDEX: &str = "implementation_plan.md";
const WALKTHROUGH: &str = "walkthrough.md";
const FINDINGS: &str = "findings.md";
const SPEC: &str = "spec.md";

const LAYOUT: Layout = Layout {
    name: "artifacts",
    plan_files: &[TASKS, INDEX],
    journal: WALKTHROUGH,
    findings: FINDINGS,
    has_lasting_ids: true,
    closes_by_mark: false,
    dialect: None,
};

pub(crate) struct Artifacts;

impl PlanLayout for Artifacts {
    fn layouts(&self) -> &'static [&'static Layout] {
        &[&LAYOUT]
    }

    fn open<'a>(&self, files: &'a dyn FileProbe, project: &'a ProjectRoot) -> Found<'a> {
        Box::new(find::usable(files, project).into_iter())
    }

    fn open_named(&self, files: &dyn FileProbe, project: &ProjectRoot, id: &str) -> Option<PlanLocation> {
        (id == PLAN_ID).then(|| find::usable(files, project))?
    }

    fn stated_by(&self, root: &Utf8Path, file: &Utf8Path) -> Option<PlanLocation> {
        Some(find::location(root.into())).filter(|location| location.plan_files().any(|own| own == file))
    }

    fn standing_plan(&self, files: &dyn FileProbe, project: &ProjectRoot) -> Option<PlanLocation> {
        find::find(files, project)
    }

    fn activation(&self, files: &dyn FileProbe, project: &ProjectRoot) -> Activation {
        find::activation(files, project)
    }

    fn path_kind(&self, files: &dyn FileProbe, project: &ProjectRoot, path: &Utf8Path) -> Option<PathKind> {
        let kind = find::kind_of(path.file_name()?).filter(|_| !path.iter().any(|part| part == PLANS))?;
        (path.parent()? == find::find(files, project)?.dir).then_some(kind)
    }

    fn bookkeeping(&self, files: &dyn FileProbe, project: &ProjectRoot) -> Option<PathTest> {
        let dir = project.shown(&find::find(files, project)?.dir).to_owned();
        Some(Box::new(move |path| {
            let path = Utf8Path::new(path);
            path.parent() == Some(&dir) && path.file_name().and_then(find::kind_of).is_some()
        }))
    }

    fn keeps_outside(&self, files: &dyn FileProbe, project: &ProjectRoot, path: &Utf8Path) -> bool {
        find::holds_file(files, project, path)
    }

    fn misplaced(&self, changes: &Changes, path: &Utf8Path) -> Option<Utf8PathBuf> {
        find::misplaced(changes.io, changes.project, path)
    }

    fn objects_to(&self, changes: &Changes, path: &Utf8Path, change: &Change) -> Option<Objection> {
        markers::would_forge(changes, path, change).then_some(Objection {
            what: "would gain an APPROVED or VERIFIED line, which only pace writes",
            next: "Leave the line out: `pace approve` asks the user, and `pace done` runs the check.",
        })
    }

    fn takes_new_work(&self, changes: &Changes) -> bool {
        let found = find::find(changes.io, changes.project);
        found.map_or(changes.config.layout == NewLayout::Artifacts, |location| {
            !find::is_later_version(changes.io, &location)
        })
    }

    fn before_commit(&self, changes: &mut Changes) {
        handover::claim_vault(changes);
        handover::keep_visible(changes);
    }

    fn spec_file(&self, location: &PlanLocation) -> Option<Utf8PathBuf> {
        Some(location.dir.join(SPEC))
    }

    fn opens_earlier_day(&self, block: &Block) -> bool {
        walkthrough::is_dated(block)
    }

    fn parse(&self, _: &Layout, texts: &[String]) -> Plan {
        read::parse(&texts[0], &texts[1])
    }

    fn archived_phases(&self, texts: &[String]) -> Vec<Phase> {
        let whole: Vec<_> = texts.iter().map(|text| text.replace(syntax::ARCHIVE, "")).collect();
        let (current, mut all) = (self.parse(&LAYOUT, texts), self.parse(&LAYOUT, &whole).phases);
        all.retain(|phase| current.phase(&phase.id).is_none());
        all
    }

    fn load(&self, io: &dyn ProjectIo, location: PlanLocation) -> Result<LoadedPlan> {
        read::load(io, location)
    }

    /// All of `new` becomes one change, whose tasks are its phases.
    fn begin(&self, changes: &mut Changes, new: &NewPlan) -> Result<Begun> {
        let mut loaded = read::load(changes.io, location_for_new(changes.io, changes.project))?;
        changes.damage(&loaded).map_or(Ok(()), Err)?;
        let mut checks: Vec<_> = new.phases.iter().filter_map(|phase| phase.verify.as_deref()).collect();
        checks.dedup();
        let change = NewPhase {
            title: new.title.clone(),
            tasks: match &new.phases[..] {
                [only] if only.title == new.title => only.tasks.clone(),
                phases => phases.iter().map(|phase| phase.title.clone()).collect(),
            },
            files: new.phases.iter().flat_map(|phase| phase.files.clone()).collect(),
            verify: (!checks.is_empty()).then(|| checks.join(" && ")),
            depends_on: Vec::new(),
        };
        let id = edit::add_change(changes, &mut loaded, &change, new.goal.as_deref())?;
        Ok(Begun { loaded, phase: Some(id) })
    }

    fn source_file(&self, changes: &Changes, begun: &Begun) -> Utf8PathBuf {
        changes
            .project
            .root
            .join(PACE)
            .join(format!("sources/{}.md", begun.phase.as_deref().unwrap_or(PLAN_ID)))
    }

    fn revise(&self, changes: &mut Changes, loaded: &mut LoadedPlan, edit: Edit) -> Result<String> {
        edit::revise(changes, loaded, edit)
    }

    fn journal(&self, changes: &mut Changes, loaded: &LoadedPlan, entry: &journal::Entry) -> Result<()> {
        walkthrough::record(changes, loaded, entry)
    }

    fn journal_test(&self, changes: &mut Changes, loaded: &LoadedPlan, row: &TestRow) -> Result<()> {
        let action = format!("Checked with `{}`: {}", excerpt(&row.evidence.command, 200), row.result);
        let phase = row.phases.last().and_then(|id| loaded.plan.phase(id));
        walkthrough::record(
            changes,
            loaded,
            &journal::Entry { phase, action: &action, files: &[], at: changes.now },
        )
    }

    fn show_proofs(&self, changes: &mut Changes, loaded: &mut LoadedPlan) {
        markers::show(changes, loaded);
    }

    fn archive(&self, changes: &mut Changes, loaded: &mut LoadedPlan) -> Result<String> {
        let all: Vec<_> = loaded.plan.phases.iter().map(|phase| phase.id.clone()).collect();
        close::lower(changes, loaded, &all)
    }

    fn archivable(&self, loaded: &LoadedPlan) -> Vec<String> {
        close::settled(loaded)
    }

    fn archive_phases(
        &self,
        changes: &mut Changes,
        loaded: &mut LoadedPlan,
        phases: &[String],
    ) -> Result<String> {
        close::lower(changes, loaded, phases)
    }
}
