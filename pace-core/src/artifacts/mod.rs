//! PACEflow's five artifacts as a layout: one standing plan, in which a change is a phase.
//!
//! A change's status is its mark in the index of `implementation_plan.md`. Its tasks, fields and markers are under its
//! heading in `task.md`.

mod close;
mod edit;
mod find;
mod index;
mod markers;
mod read;
mod syntax;
mod tasks;
mod walkthrough;
mod words;

use camino::Utf8PathBuf;

use find::place_for_new;
pub(crate) use find::{activation, is_later_version, misplaced, owner_mark};
pub use find::{find, holds_file};
pub(crate) use markers::count as count_markers;
pub(crate) use walkthrough::is_dated;
pub use words::Language;

use crate::Result;
use crate::format::{Begun, Edit, Format};
use crate::journal::{self, TestRow};
use crate::layout::{PACE, Place};
use crate::ops::NewPlan;
use crate::plan::{NewPhase, Phase, Plan};
use crate::scene::Scene;
use crate::text::excerpt;
use crate::work::Work;
use crate::world::World;

/// The id of the plan that a project's artifacts make.
pub const PLAN_ID: &str = "artifacts";
pub(crate) const TASKS: &str = "task.md";
pub(crate) const INDEX: &str = "implementation_plan.md";
pub(crate) const WALKTHROUGH: &str = "walkthrough.md";
pub(crate) const FINDINGS: &str = "findings.md";
pub(crate) const SPEC: &str = "spec.md";

pub(crate) struct Artifacts;

impl Format for Artifacts {
    fn plan_files(&self) -> &'static [&'static str] {
        &[TASKS, INDEX]
    }

    fn parse(&self, texts: &[String]) -> Plan {
        read::parse(&texts[0], &texts[1])
    }

    fn shelved(&self, texts: &[String]) -> Vec<Phase> {
        let whole: Vec<_> = texts.iter().map(|text| text.replace(syntax::ARCHIVE, "")).collect();
        let (current, mut all) = (self.parse(texts), self.parse(&whole).phases);
        all.retain(|phase| current.phase(&phase.id).is_none());
        all
    }

    fn load(&self, world: &dyn World, place: Place) -> Result<Work> {
        read::load(world, place)
    }

    /// All of `new` becomes one change, whose tasks are its phases.
    fn begin(&self, scene: &mut Scene, new: &NewPlan) -> Result<Begun> {
        let mut work = read::load(scene.world, place_for_new(scene.world, scene.site))?;
        scene.damage(&work).map_or(Ok(()), Err)?;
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
        let id = edit::add_change(scene, &mut work, &change, new.goal.as_deref())?;
        Ok(Begun { work, phase: Some(id) })
    }

    fn source_file(&self, scene: &Scene, begun: &Begun) -> Utf8PathBuf {
        scene.site.root.join(PACE).join(format!("sources/{}.md", begun.phase.as_deref().unwrap_or(PLAN_ID)))
    }

    fn revise(&self, scene: &mut Scene, work: &mut Work, edit: Edit) -> Result<String> {
        edit::revise(scene, work, edit)
    }

    fn journal(&self, scene: &mut Scene, work: &Work, entry: &journal::Entry) -> Result<()> {
        walkthrough::record(scene, work, entry)
    }

    fn journal_test(&self, scene: &mut Scene, work: &Work, row: &TestRow) -> Result<()> {
        let action = format!("Checked with `{}`: {}", excerpt(&row.evidence.command, 200), row.result);
        let phase = row.phases.last().and_then(|id| work.plan.phase(id));
        walkthrough::record(
            scene,
            work,
            &journal::Entry { phase, action: &action, files: &[], at: scene.now },
        )
    }

    fn show_proofs(&self, scene: &mut Scene, work: &mut Work) {
        markers::show(scene, work);
    }

    fn archive(&self, scene: &mut Scene, work: &mut Work) -> Result<String> {
        let all: Vec<_> = work.plan.phases.iter().map(|phase| phase.id.clone()).collect();
        close::lower(scene, work, &all)
    }

    fn shelvable(&self, work: &Work) -> Vec<String> {
        close::settled(work)
    }

    fn shelve(&self, scene: &mut Scene, work: &mut Work, phases: &[String]) -> Result<String> {
        close::lower(scene, work, phases)
    }

    fn has_lasting_ids(&self) -> bool {
        true
    }
}
