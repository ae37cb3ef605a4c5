//! The features of spec-kit, OpenSpec and Kiro as a layout. Each is a folder with a `tasks.md`, whose groups are phases.
//!
//! Only ticks are ever written to that file. The ledger, the journal and the statuses that a box cannot show are in a
//! folder of pace's own, which is made when pace first has something to keep.

mod find;
mod marks;

use std::collections::BTreeMap;

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

pub(super) use find::{FEATURES, is_archived, is_taken_up, is_unfinished, pointed_at};

use super::layout::Found;
use super::{Begun, Edit, NewPlan, PlanLayout, housekeeping, point_at};
use crate::base::text::with_lines;
use crate::plan::{Dialect, Phase, Plan, Reason, Status, dialect};
use crate::project::changes::{Changes, Effect};
use crate::project::io::{FileProbe, ProjectIo};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::{Layout, PlanLocation, Role};
use crate::project::paths::PathKind;
use crate::project::root::ProjectRoot;
use crate::records::journal::{self, TestRow};
use crate::records::ledger::PROOF_AGENT;
use crate::records::proof::Proofs;
use crate::{Error, Result};
use marks::Mark;

/// The name of a feature's task list.
pub const TASKS: &str = "tasks.md";
const MARKS: &str = "marks.jsonl";

const fn layout(name: &'static str, dialect: Dialect) -> Layout {
    Layout {
        name,
        plan_files: &[TASKS, MARKS],
        dialect: Some(dialect),
        closes_by_mark: false,
        ..Layout::NAMED
    }
}

static SPEC_KIT: Layout = layout("spec_kit", Dialect::SpecKit);
static OPENSPEC: Layout = layout("openspec", Dialect::OpenSpec);
static KIRO: Layout = layout("kiro", Dialect::Kiro);
static ALL: [&Layout; 3] = [&SPEC_KIT, &OPENSPEC, &KIRO];

pub(crate) struct Features;

impl PlanLayout for Features {
    fn layouts(&self) -> &'static [&'static Layout] {
        &ALL
    }

    fn open<'a>(&self, files: &'a dyn FileProbe, project: &'a ProjectRoot) -> Found<'a> {
        Box::new(find::open(files, &project.root).into_iter())
    }

    fn closed<'a>(&self, files: &'a dyn FileProbe, project: &'a ProjectRoot) -> Found<'a> {
        Box::new(find::closed(files, &project.root).into_iter())
    }

    fn open_named(&self, files: &dyn FileProbe, project: &ProjectRoot, id: &str) -> Option<PlanLocation> {
        find::named(files, &project.root, id)
    }

    fn stated_by(&self, root: &Utf8Path, file: &Utf8Path) -> Option<PlanLocation> {
        find::holding(root, file).filter(|location| location.file(Role::Plan) == file)
    }

    fn records_dir(&self) -> Option<&'static str> {
        Some(FEATURES)
    }

    fn holding(&self, root: &Utf8Path, file: &Utf8Path) -> Option<PlanLocation> {
        find::holding(root, file)
    }

    fn waiting(&self, files: &dyn FileProbe, root: &Utf8Path) -> Vec<String> {
        find::waiting(files, root)
    }

    fn is_taken_up(&self, files: &dyn FileProbe, location: &PlanLocation) -> bool {
        is_taken_up(files, location)
    }

    fn is_put_away(&self, location: &PlanLocation) -> bool {
        is_archived(location)
    }

    fn take_up(&self, changes: &mut Changes, location: &PlanLocation, was_chosen: bool) -> Result<bool> {
        let is_due = !is_archived(location) && (was_chosen || is_unfinished(changes.io, location));
        is_due.then(|| make_current(changes, location)).transpose().map(|_| is_due)
    }

    fn path_kind(&self, files: &dyn FileProbe, project: &ProjectRoot, path: &Utf8Path) -> Option<PathKind> {
        if let Ok(own) = path.strip_prefix(project.root.join(FEATURES)) {
            let role = [Role::Journal, Role::Findings]
                .into_iter()
                .find(|&role| path.ends_with(Layout::NAMED.file_name(role)));
            let is_folder = own.iter().count() < 2 && own != ".gitattributes";
            return Some(role.map_or(
                if is_folder { PathKind::Container } else { PathKind::Control },
                PathKind::Planning,
            ));
        }
        let location = path.ends_with(TASKS).then(|| self.stated_by(&project.root, path))??;
        find::is_in_use(files, &project.root, &location).then_some(PathKind::Planning(Role::Plan))
    }

    fn parse(&self, layout: &Layout, texts: &[String]) -> Plan {
        marks::laid_over(layout.parse(&texts[0]), &marks::read(&texts[1]))
    }

    fn load(&self, io: &dyn ProjectIo, location: PlanLocation) -> Result<LoadedPlan> {
        let text = io.read_text(&location.file(Role::Plan))?.unwrap_or_default();
        let marks = marks::read(&io.read_text(&location.dir.join(MARKS))?.unwrap_or_default().content);
        let ledger = io.read(&location.ledger(PROOF_AGENT))?.unwrap_or_default();
        let mut plan = Arc::unwrap_or_clone(io.parse_plan(&location, &text.content));
        // The records belong to the first change of this name that was archived after they began.
        let after = marks.iter().find_map(|mark| mark.after.as_ref());
        let namesakes = if ledger.is_empty() { Vec::new() } else { find::archived_namesakes(io, &location) };
        let owner = namesakes.iter().find(|name| Some(*name) > after);
        if let Some(owner) =
            owner.filter(|owner| !location.file(Role::Plan).with_file_name("").ends_with(owner))
        {
            let message = format!("the approvals under this name are those of the archived change {owner}");
            plan.damage.push(Reason { line: None, message });
            return Ok(LoadedPlan::of_plan(location, text, plan, Proofs::default()));
        }
        let mut loaded =
            LoadedPlan::of_plan(location, text, marks::laid_over(plan, &marks), Proofs::new(ledger));
        // Archiving needs nobody's leave, so it ends only work that pace saw to its end and that no person need rule on.
        let is_checked = |phase: &Phase| loaded.proofs.unchecked(&loaded.hashes(phase).scope).is_none();
        let has_ended = find::is_archived(&loaded.location)
            && loaded.plan.is_finished()
            && marks::complete_all(&loaded.plan, &marks)
            && loaded.plan.phases.iter().all(is_checked);
        Arc::make_mut(&mut loaded.plan).closed |= has_ended;
        Ok(loaded)
    }

    fn begin(&self, _: &mut Changes, _: &NewPlan) -> Result<Begun> {
        Err(Error::refused("pace does not write another tool's features", "Make one with that tool."))
    }

    fn source_file(&self, _: &Changes, begun: &Begun) -> Utf8PathBuf {
        begun.loaded.location.file(Role::Plan)
    }

    fn revise(&self, changes: &mut Changes, loaded: &mut LoadedPlan, edit: Edit) -> Result<String> {
        let file = loaded.location.file(Role::Plan);
        let ticked =
            |phase: &Phase| phase.open_tasks().map(|task| (task.line, true)).collect::<BTreeMap<_, _>>();
        let (boxes, mark) = match edit {
            Edit::Phase { id, status, note } => {
                let phase = loaded.phase(id)?;
                // In Kiro a group is often a box itself. A list with no groups starts on its first task's line.
                let is_own_line = phase.tasks.first().is_none_or(|task| task.line != phase.line);
                let boxes = (status == Status::Complete && is_own_line)
                    .then_some((phase.line, true))
                    .into_iter()
                    .collect();
                let is_ticked = loaded
                    .location
                    .layout
                    .parse(&loaded.text.content)
                    .phase(id)
                    .is_some_and(|own| own.status == Status::Complete);
                (boxes, Some(Mark::of_phase(phase, status, note, is_ticked)))
            }
            Edit::Task { id, status, .. } => {
                let unknown = || {
                    Error::not_found(format!("the plan has no task {id}"), "`pace status` lists the tasks.")
                };
                let task = loaded.plan.task(id).ok_or_else(unknown)?;
                let phase =
                    loaded.plan.phases.iter().find(|phase| phase.tasks.iter().any(|own| own.id == task.id));
                let is_ticked = status == Status::Complete;
                let boxes = (is_ticked || task.status == Status::Complete).then_some((task.line, is_ticked));
                (boxes.into_iter().collect(), (!is_ticked).then(|| Mark::of_task(phase, task, status)))
            }
            Edit::TickOpenTasks { phase } => (ticked(loaded.phase(phase)?), None),
            Edit::Pointers | Edit::MarkLines(_) => return Ok(String::new()),
            Edit::AddPhase(_) | Edit::AddTask { .. } => {
                let file = changes.project.shown(&file);
                return Err(Error::refused(
                    format!("pace only ticks boxes in {file}"),
                    "Add it to that file, in the form that the others have.",
                ));
            }
        };
        loaded.text.content = dialect::with_boxes(&loaded.text.content, &boxes);
        changes.edit(file, |_| Ok(loaded.text.content.clone()))?;
        self.add_mark(changes, loaded, mark)?;
        let tasks = loaded.plan.all_tasks().map(|task| (task.line, task.status));
        let phases = loaded.plan.phases.iter().map(|phase| (phase.line, phase.status));
        let is_phase_edit = matches!(edit, Edit::Phase { .. });
        let mut lines = tasks.chain(phases.filter(|_| is_phase_edit));
        let unticked = lines.find(|(line, status)| boxes.get(line) == Some(&true) && !status.is_settled());
        unticked.map_or(Ok(String::new()), |(line, _)| {
            let error =
                Error::invalid(format!("line {line} has no box to tick"), "Mark it as done in the file.");
            Err(error.in_file(changes.project.shown(&loaded.location.file(Role::Plan))))
        })
    }

    fn journal(&self, changes: &mut Changes, loaded: &LoadedPlan, entry: &journal::Entry) -> Result<()> {
        super::native::PlanFiles.journal(changes, loaded, entry)
    }

    fn journal_test(&self, changes: &mut Changes, loaded: &LoadedPlan, row: &TestRow) -> Result<()> {
        super::native::PlanFiles.journal_test(changes, loaded, row)
    }

    fn archive(&self, changes: &mut Changes, loaded: &mut LoadedPlan) -> Result<String> {
        self.add_mark(changes, loaded, Some(Mark::closing(&loaded.plan)))?;
        let file = loaded.location.file(Role::Plan);
        let is_due = loaded.location.layout == &OPENSPEC && !find::is_archived(&loaded.location);
        let rest = if is_due { ", until OpenSpec archives it" } else { "" };
        Ok(format!("left in {}{rest}", changes.project.shown(file.parent().unwrap_or(&file))))
    }

    fn gives_way(&self, io: &dyn ProjectIo, project: &ProjectRoot, loaded: &LoadedPlan) -> bool {
        let successor = || match is_archived(&loaded.location) {
            true => find::open(io, &project.root).into_iter().next(),
            false => pointed_at(io, &project.root),
        };
        loaded.plan.is_finished()
            && successor().is_some_and(|next| next != loaded.location && is_unfinished(io, &next))
    }

    /// The first record of a feature takes it up.
    fn before_commit(&self, changes: &mut Changes) {
        let is_first = |effect: &Effect| match effect {
            Effect::Record { location, .. }
                if location.kept_at.is_some() && !is_taken_up(changes.io, location) =>
            {
                Some(location.clone())
            }
            _ => None,
        };
        let Some(location) = changes.effects.iter().find_map(is_first) else { return };
        // Without these lines the records are still whole, and only merge less well.
        let _ = changes.edit(changes.project.root.join(FEATURES).join(".gitattributes"), |text| {
            Ok(with_lines(text, &[format!("{MARKS} merge=union linguist-generated")]))
        });
        if let Some(namesake) =
            find::archived_namesakes(changes.io, &location).pop().filter(|_| !is_archived(&location))
        {
            let _ = changes
                .edit(location.dir.join(MARKS), |text| Ok(marks::with(text, &Mark::following(namesake))));
        }
        let _ = make_current(changes, &location);
    }
}

impl Features {
    /// Asks for `mark` to be kept, and reads `loaded` again from its text and all of its marks.
    fn add_mark(&self, changes: &mut Changes, loaded: &mut LoadedPlan, mark: Option<Mark>) -> Result<()> {
        let file = loaded.location.dir.join(MARKS);
        let mut marks = changes.read_text(&file)?.unwrap_or_default().content;
        if let Some(mark) = mark {
            marks = marks::with(&marks, &mark);
            changes.write(file, marks.clone());
        }
        loaded.set_plan(self.parse(loaded.location.layout, &[loaded.text.content.clone(), marks]));
        Ok(())
    }
}

/// Makes a feature this checkout's plan. Where its own tool points at it, that pointer is left to decide.
fn make_current(changes: &mut Changes, location: &PlanLocation) -> Result<()> {
    housekeeping(changes)?;
    let pointer = super::resolve::Plans { io: changes.io, project: changes.project }.pointer();
    let is_pointed_at =
        pointer.is_none() && pointed_at(changes.io, &changes.project.root).as_ref() == Some(location);
    if !is_pointed_at && pointer.as_ref() != Some(&location.id) {
        point_at(changes, &location.id);
    }
    Ok(())
}
