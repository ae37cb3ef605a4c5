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

use camino::Utf8PathBuf;

use find::location_for_new;
pub(crate) use find::{activation, is_later_version, misplaced, owner_mark};
pub use find::{find, holds_file};
pub(crate) use markers::count as count_markers;
pub(crate) use walkthrough::is_dated;
pub use words::Language;

use crate::Result;
use crate::base::text::excerpt;
use crate::commands::NewPlan;
use crate::layouts::{Begun, Edit, PlanLayout};
use crate::plan::{NewPhase, Phase, Plan};
use crate::project::io::ProjectIo;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::paths::{PACE, PlanLocation};
use crate::records::journal::{self, TestRow};
use crate::txn::Txn;

/// The id of the plan that a project's artifacts make.
pub const PLAN_ID: &str = "artifacts";
pub(crate) const TASKS: &str = "task.md";
pub(crate) const INDEX: &str = "implementation_plan.md";
pub(crate) const WALKTHROUGH: &str = "walkthrough.md";
pub(crate) const FINDINGS: &str = "findings.md";
pub(crate) const SPEC: &str = "spec.md";

pub(crate) struct Artifacts;

impl PlanLayout for Artifacts {
    fn plan_files(&self) -> &'static [&'static str] {
        &[TASKS, INDEX]
    }

    fn parse(&self, texts: &[String]) -> Plan {
        read::parse(&texts[0], &texts[1])
    }

    fn archived_phases(&self, texts: &[String]) -> Vec<Phase> {
        let whole: Vec<_> = texts.iter().map(|text| text.replace(syntax::ARCHIVE, "")).collect();
        let (current, mut all) = (self.parse(texts), self.parse(&whole).phases);
        all.retain(|phase| current.phase(&phase.id).is_none());
        all
    }

    fn load(&self, io: &dyn ProjectIo, location: PlanLocation) -> Result<LoadedPlan> {
        read::load(io, location)
    }

    /// All of `new` becomes one change, whose tasks are its phases.
    fn begin(&self, txn: &mut Txn, new: &NewPlan) -> Result<Begun> {
        let mut loaded = read::load(txn.io, location_for_new(txn.io, txn.project))?;
        txn.damage(&loaded).map_or(Ok(()), Err)?;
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
        let id = edit::add_change(txn, &mut loaded, &change, new.goal.as_deref())?;
        Ok(Begun { loaded, phase: Some(id) })
    }

    fn source_file(&self, txn: &Txn, begun: &Begun) -> Utf8PathBuf {
        txn.project.root.join(PACE).join(format!("sources/{}.md", begun.phase.as_deref().unwrap_or(PLAN_ID)))
    }

    fn revise(&self, txn: &mut Txn, loaded: &mut LoadedPlan, edit: Edit) -> Result<String> {
        edit::revise(txn, loaded, edit)
    }

    fn journal(&self, txn: &mut Txn, loaded: &LoadedPlan, entry: &journal::Entry) -> Result<()> {
        walkthrough::record(txn, loaded, entry)
    }

    fn journal_test(&self, txn: &mut Txn, loaded: &LoadedPlan, row: &TestRow) -> Result<()> {
        let action = format!("Checked with `{}`: {}", excerpt(&row.evidence.command, 200), row.result);
        let phase = row.phases.last().and_then(|id| loaded.plan.phase(id));
        walkthrough::record(txn, loaded, &journal::Entry { phase, action: &action, files: &[], at: txn.now })
    }

    fn show_proofs(&self, txn: &mut Txn, loaded: &mut LoadedPlan) {
        markers::show(txn, loaded);
    }

    fn archive(&self, txn: &mut Txn, loaded: &mut LoadedPlan) -> Result<String> {
        let all: Vec<_> = loaded.plan.phases.iter().map(|phase| phase.id.clone()).collect();
        close::lower(txn, loaded, &all)
    }

    fn archivable(&self, loaded: &LoadedPlan) -> Vec<String> {
        close::settled(loaded)
    }

    fn archive_phases(&self, txn: &mut Txn, loaded: &mut LoadedPlan, phases: &[String]) -> Result<String> {
        close::lower(txn, loaded, phases)
    }

    fn has_lasting_ids(&self) -> bool {
        true
    }
}
