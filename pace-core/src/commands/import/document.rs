//! A Markdown plan, such as one of Superpowers'.

use camino::{Utf8Path, Utf8PathBuf};

use super::{ImportedPlan, Importer, design};
use crate::base::markdown::{Kind, Outline};
use crate::base::text::{digest, with_lines};
use crate::decisions::Decision;
use crate::layouts::Edit;
use crate::plan::NewPhase;
use crate::plan::import::from_markdown;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::root::dated_plans;
use crate::txn::Txn;
use crate::{Result, commands};

/// PACEflow's list of the plans under `docs/` that have been bridged.
const BRIDGED: &str = ".pace/synced-plans";

fn is_bridged(txn: &Txn, file: &Utf8Path) -> bool {
    let list = txn.read_text(&txn.project.root.join(BRIDGED)).ok().flatten().unwrap_or_default().content;
    list.lines().any(|line| Some(line.trim()) == file.file_name())
}

/// The newest plan under `docs/` that has not been imported, from the project's root.
pub(crate) fn unbridged(txn: &Txn) -> Option<Utf8PathBuf> {
    dated_plans(txn.io, &txn.project.root).into_iter().find(|plan| !is_bridged(txn, plan))
}

/// For each of `phases`, which of its tasks are ticked in `source`.
fn ticks(source: &str, phases: &[NewPhase]) -> Vec<Vec<bool>> {
    let blocks = Outline::parse(source).blocks;
    let mut rest = &blocks[..];
    let mut pass = |text: &str| {
        let at = rest.iter().position(|block| block.text.contains(text))?;
        let block = rest[at];
        rest = &rest[at + 1..];
        Some(
            block.kind == Kind::Item
                && block.text.get(..3).is_some_and(|mark| mark.eq_ignore_ascii_case("[x]")),
        )
    };
    phases.iter().map(|phase| phase.tasks.iter().map(|task| pass(task) == Some(true)).collect()).collect()
}

impl Importer<'_, '_> {
    pub(super) fn document(&mut self, file: &Utf8Path, spec: Option<&Utf8Path>) -> Result<()> {
        let is_note = file.as_str().ends_with(design::ENDING);
        if !is_note {
            self.plan(file)?;
        }
        let found = || if is_note { Some(file.to_owned()) } else { design::note_of(self.txn.io, file) };
        let Some(note) = spec.map(Utf8Path::to_owned).or_else(found) else { return Ok(()) };
        let work = self.haul.plans.first().map(|plan| plan.id.clone()).unwrap_or_default();
        let date = note.file_name().and_then(|name| name.get(..10)?.parse().ok());
        let decisions = design::decisions(&self.read(&note)?);
        decisions
            .into_iter()
            .try_for_each(|decision| self.decision(Decision { work: work.clone(), date, ..decision }))
    }

    /// Notes that the plan at `file` has been bridged, if it is one of those under `docs/`.
    pub(super) fn mark_bridged(&mut self, file: &Utf8Path) -> Result<()> {
        let root = &self.txn.project.root;
        let is_listed =
            dated_plans(self.txn.io, root).iter().any(|plan| plan.file_name() == file.file_name());
        let name = file.file_name().filter(|_| is_listed && !is_bridged(self.txn, file)).map(String::from);
        self.txn.edit(root.join(BRIDGED), |list| Ok(with_lines(list, name.as_slice())))
    }

    fn plan(&mut self, file: &Utf8Path) -> Result<()> {
        let (text, shown) = (self.read(file)?, self.txn.project.shown(file));
        let draft = from_markdown(&text, file.file_stem().unwrap_or_default())
            .map_err(|error| error.in_file(shown))?;
        if is_bridged(self.txn, file) {
            self.haul.known += 1;
            return Ok(());
        }
        if !self.is_new("plan", &digest([file.file_name().unwrap_or_default(), &draft.title])) {
            return Ok(());
        }
        let (title, ticks) = (draft.title.clone(), ticks(&text, &draft.phases));
        let change = commands::create_from(self.txn, draft, &text)?.id;
        let mut loaded = self.txn.plan_for_edit()?;
        self.carry_over(&mut loaded, change.as_deref(), &ticks)?;
        let phases =
            loaded.plan.phases.iter().filter(|phase| change.as_ref().is_none_or(|id| *id == phase.id));
        self.haul.plans.push(ImportedPlan::of(
            change.as_ref().unwrap_or(&loaded.location.id),
            &title,
            phases,
            false,
        ));
        self.lead = Some((loaded.location.id.clone(), change));
        self.txn.adopt(loaded);
        self.mark_bridged(file)
    }

    /// Ticks what the source had ticked. Where its phases became the tasks of one `change`, those that are wholly done.
    fn carry_over(
        &mut self,
        loaded: &mut LoadedPlan,
        change: Option<&str>,
        ticks: &[Vec<bool>],
    ) -> Result<()> {
        let (tasks, done): (Vec<_>, Vec<_>) = match change {
            Some(id) => {
                let done = ticks.iter().map(|steps| !steps.is_empty() && !steps.contains(&false));
                (loaded.phase(id)?.tasks.iter().collect(), done.collect())
            }
            None => (loaded.plan.all_tasks().collect(), ticks.concat()),
        };
        let lines = tasks.iter().zip(done).filter(|(_, done)| *done).map(|(task, _)| task.line).collect();
        self.txn.revise(loaded, Edit::TickLines(&lines)).map(drop)
    }
}
