//! A Markdown plan, such as one of Superpowers'.

use std::collections::BTreeMap;
use std::mem::take;

use camino::{Utf8Path, Utf8PathBuf};

use super::{ImportedPlan, Importer, design};
use crate::base::text::{counted, digest, with_lines};
use crate::decisions::Decision;
use crate::layouts::Edit;
use crate::layouts::signs::dated_plans;
use crate::plan::import::{Draft, Progress, from_document, from_markdown};
use crate::plan::{Document, Plan, Status};
use crate::project::loaded_plan::LoadedPlan;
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

/// What to call the plan at `file` if it has no title. Many tools give every plan the same file name.
fn fallback_title(file: &Utf8Path) -> &str {
    let stem = file.file_stem().unwrap_or_default();
    let is_generic = ["tasks", "plan", "todo"].iter().any(|name| stem.eq_ignore_ascii_case(name));
    file.parent()
        .and_then(Utf8Path::file_name)
        .filter(|_| is_generic)
        .unwrap_or(stem.trim_end_matches(".plan"))
}

/// The status of each line of `loaded` that had one in its source. Where the phases became the tasks of one `change`,
/// that is the phases' alone.
fn carried(
    loaded: &LoadedPlan,
    change: Option<&str>,
    progress: &[Progress],
) -> Result<BTreeMap<usize, Status>> {
    let of_phases = progress.iter().map(|phase| phase.status);
    let of_tasks = progress.iter().flat_map(|phase| phase.tasks.iter().copied());
    let lines: Vec<_> = match change.map(|id| loaded.phase(id)).transpose()? {
        Some(change) if progress.len() == 1 && change.tasks.len() == progress[0].tasks.len() => {
            change.tasks.iter().map(|task| task.line).zip(of_tasks).collect()
        }
        Some(change) => change.tasks.iter().map(|task| task.line).zip(of_phases).collect(),
        None => {
            let phases = loaded.plan.phases.iter().map(|phase| phase.line).zip(of_phases);
            phases.chain(loaded.plan.all_tasks().map(|task| task.line).zip(of_tasks)).collect()
        }
    };
    Ok(lines.into_iter().filter(|(_, status)| *status != Status::Pending).collect())
}

/// What to say where `plan` has less than its source had.
fn shortfalls(plan: &ImportedPlan, progress: &[Progress], left_out: &[usize]) -> Vec<String> {
    let marks = || progress.iter().flat_map(|phase| &phase.tasks);
    let (tasks, done) = (marks().count(), marks().filter(|status| **status == Status::Complete).count());
    let fewer = (plan.tasks < tasks || plan.done < done).then(|| {
        let (had, has) = (counted(tasks, "task"), plan.tasks);
        format!(
            "The source has {had}, {done} done, and the plan has {has}, {} done. Its text is kept whole.",
            plan.done
        )
    });
    let hidden = left_out.first().map(|first| {
        let lines = counted(left_out.len(), "line");
        format!("Left out {lines} with a box, from line {first}: each is empty, or in code, a comment or the archive.")
    });
    fewer.into_iter().chain(hidden).collect()
}

impl Importer<'_, '_> {
    pub(super) fn document(&mut self, file: &Utf8Path, spec: Option<&Utf8Path>) -> Result<()> {
        let is_note = file.as_str().ends_with(design::ENDING);
        if !is_note {
            self.plan(file)?;
        }
        let found = || if is_note { Some(file.to_owned()) } else { design::note_of(self.txn.io, file) };
        spec.map(Utf8Path::to_owned).or_else(found).map_or(Ok(()), |note| self.note(&note))
    }

    /// A plan that is in no file, and so is known by all of its text.
    pub(super) fn text(&mut self, text: &str, spec: Option<&Utf8Path>) -> Result<()> {
        let draft = from_markdown(text, "Imported plan")?;
        if self.is_new("plan", &digest([text])) {
            self.create(draft, text)?;
        }
        spec.map_or(Ok(()), |note| self.note(note))
    }

    fn note(&mut self, note: &Utf8Path) -> Result<()> {
        let work = self.haul.plans.first().map(|plan| plan.id.clone()).unwrap_or_default();
        let date = note.file_name().and_then(|name| name.get(..10)?.parse().ok());
        let decisions = design::decisions(&self.read(note)?);
        decisions
            .into_iter()
            .try_for_each(|decision| self.decision(Decision { work: work.clone(), date, ..decision }))
    }

    /// Notes that the plan at `file` has been bridged, if it is one of those under `docs/`.
    pub(super) fn mark_bridged(&mut self, file: &Utf8Path) -> Result<()> {
        let root = &self.txn.project.root;
        let name =
            file.file_name().filter(|_| self.is_dated(file) && !is_bridged(self.txn, file)).map(String::from);
        self.txn.edit(root.join(BRIDGED), |list| Ok(with_lines(list, name.as_slice())))
    }

    fn is_dated(&self, file: &Utf8Path) -> bool {
        dated_plans(self.txn.io, &self.txn.project.root).iter().any(|plan| file.ends_with(plan))
    }

    fn plan(&mut self, file: &Utf8Path) -> Result<()> {
        let (text, shown) = (self.read(file)?, self.txn.project.shown(file));
        let document = Document::of_file(&text, file, |beside| self.read_if_there(beside).ok()?);
        let draft = from_document(&document, fallback_title(file)).map_err(|error| error.in_file(shown))?;
        if self.is_dated(file) && is_bridged(self.txn, file) || self.came_by_name(file, &draft, &text) {
            self.haul.known += 1;
        } else if self.is_new("plan", &digest([&*shown.as_str().replace('\\', "/"), &draft.title])) {
            self.create(draft, &text)?;
            self.mark_bridged(file)?;
            let feature = crate::layouts::stated_by(&self.txn.project.root, file).filter(|location| {
                location.kept_at.is_some() && self.txn.plans().named(&location.id).is_ok()
            });
            self.haul.remarks.extend(feature.map(|feature| {
                format!(
                    "This is a copy. To work on that file in place instead, run `pace use {}`.",
                    feature.id
                )
            }));
        }
        Ok(())
    }

    /// Whether the record has `file` by its name and title, as release 0.1.0 wrote it. Other files share those, so
    /// the plan that was made must have the same text too.
    fn came_by_name(&self, file: &Utf8Path, draft: &Draft, text: &str) -> bool {
        let (name, top) = (file.file_name().unwrap_or_default(), Plan::parse(text).title);
        let titles = [top.as_deref(), file.file_stem(), Some(&draft.title)];
        let is_recorded = |title: &str| self.known.contains(&format!("plan {}", digest([name, title])));
        let plans = self.txn.plans();
        let mut kept = plans.open().chain(plans.closed()).map(|plan| plan.dir.join("source.md"));
        titles.into_iter().flatten().any(is_recorded)
            && kept.any(|source| self.read_if_there(&source).is_ok_and(|kept| kept.as_deref() == Some(text)))
    }

    fn create(&mut self, mut draft: Draft, text: &str) -> Result<()> {
        let (title, progress, left_out) =
            (draft.title.clone(), take(&mut draft.progress), take(&mut draft.left_out));
        let change = commands::create_from(self.txn, draft, text)?.id;
        let mut loaded = self.txn.plan_for_edit()?;
        let lines = carried(&loaded, change.as_deref(), &progress)?;
        self.txn.revise(&mut loaded, Edit::MarkLines(&lines))?;
        let phases =
            loaded.plan.phases.iter().filter(|phase| change.as_ref().is_none_or(|id| *id == phase.id));
        let plan = ImportedPlan::of(change.as_ref().unwrap_or(&loaded.location.id), &title, phases, false);
        self.haul.remarks.extend(shortfalls(&plan, &progress, &left_out));
        self.haul.plans.push(plan);
        self.lead = Some((loaded.location.id.clone(), change));
        self.txn.adopt(loaded);
        Ok(())
    }
}
