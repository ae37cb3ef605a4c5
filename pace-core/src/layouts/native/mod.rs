//! pace's own layout: a plan, a journal and a findings file, in a directory of their own or in the root.

use camino::{Utf8Path, Utf8PathBuf};
use jiff::civil::Date;

use crate::Result;
use crate::layouts::{Begun, Edit, NewPlan, PlanLayout};

use super::controls::{self, attestation};
use super::layout::Found;
use super::resolve::Plans;
use crate::base::text::with_lines;
use crate::plan::{self, Plan, Status, edit};
use crate::project::changes::{Changes, Effect};
use crate::project::io::{FileProbe, ProjectIo};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::{Layout, PlanLocation, Role};
use crate::project::paths::{PLANS, POINTER, ROOT_PLAN, is_plan_id, ledger_agent, slug};
use crate::project::root::{ProjectRoot, holds_plan, plan_ids};
use crate::records::journal::{self, TestRow};
use crate::records::ledger::PROOF_AGENT;
use crate::records::proof::Proofs;

/// How planning-with-files marks a plan as closed.
const CLOSED_MARKER: &str = "<!-- pwf: closed -->";

pub(crate) struct PlanFiles;

impl PlanLayout for PlanFiles {
    fn layouts(&self) -> &'static [&'static Layout] {
        &[&Layout::NAMED, &Layout::ROOT]
    }

    fn open<'a>(&self, files: &'a dyn FileProbe, project: &'a ProjectRoot) -> Found<'a> {
        let named =
            plan_ids(files, &project.root.join(PLANS)).map(|id| PlanLocation::named(&project.root, &id));
        Box::new(
            named
                .chain([PlanLocation::root(&project.root)])
                .filter(move |location| holds_plan(files, location)),
        )
    }

    fn open_named(&self, files: &dyn FileProbe, project: &ProjectRoot, id: &str) -> Option<PlanLocation> {
        let named = is_plan_id(id).then(|| PlanLocation::named(&project.root, id));
        let in_root = (id == ROOT_PLAN).then(|| PlanLocation::root(&project.root));
        named.into_iter().chain(in_root).find(|location| holds_plan(files, location))
    }

    fn stated_by(&self, root: &Utf8Path, file: &Utf8Path) -> Option<PlanLocation> {
        let named = PlanLocation::named(root, file.parent()?.file_name().unwrap_or_default());
        [named, PlanLocation::root(root)].into_iter().find(|location| location.file(Role::Plan) == file)
    }

    fn parse(&self, _: &Layout, texts: &[String]) -> Plan {
        Plan::parse(&texts[0])
    }

    fn load(&self, io: &dyn ProjectIo, location: PlanLocation) -> Result<LoadedPlan> {
        let text = io.read_text(&location.file(Role::Plan))?.unwrap_or_default();
        let proofs = Proofs::new(io.read(&location.ledger(PROOF_AGENT))?.unwrap_or_default());
        let plan = io.parse_plan(&location, &text.content);
        Ok(LoadedPlan::of_plan(location, text, plan, proofs))
    }

    fn begin(&self, changes: &mut Changes, new: &NewPlan) -> Result<Begun> {
        let location = PlanLocation::named(
            &changes.project.root,
            &unused_id(changes, changes.io.date(changes.now), &new.title),
        );
        let text = plan::render(new.template, &new.title, new.goal.as_deref(), &new.phases);
        let loaded = LoadedPlan::new(location, text.into(), Proofs::default());
        write_new(changes, &loaded, journal::TEMPLATE, new.template.findings())?;
        Ok(Begun { loaded, phase: None })
    }

    fn source_file(&self, _: &Changes, begun: &Begun) -> Utf8PathBuf {
        begun.loaded.location.dir.join("source.md")
    }

    fn revise(&self, changes: &mut Changes, loaded: &mut LoadedPlan, change: Edit) -> Result<String> {
        attestation::across(changes, loaded, change, |changes, loaded| {
            let file = loaded.location.file(Role::Plan);
            let (text, id) = edited(&loaded.text.content, change)
                .map_err(|error| error.in_file(changes.project.shown(&file)))?;
            let before = earliest_open(loaded);
            loaded.rewrite(text);
            // Only work on the earliest open phase moves the pointers. Of two branches on different phases at
            // most one has that, so they never both rewrite those lines, and they merge.
            if before.is_none() || before != earliest_open(loaded) {
                loaded.rewrite(edit::refresh_pointers(&loaded.text.content));
            }
            changes.edit(file, |_| Ok(loaded.text.content.clone()))?;
            Ok(id)
        })
    }

    fn journal(&self, changes: &mut Changes, loaded: &LoadedPlan, entry: &journal::Entry) -> Result<()> {
        let date = changes.io.date(changes.now);
        changes.edit(loaded.location.file(Role::Journal), |text| Ok(journal::record(text, date, entry)))
    }

    fn journal_test(&self, changes: &mut Changes, loaded: &LoadedPlan, row: &TestRow) -> Result<()> {
        changes.edit(loaded.location.file(Role::Journal), |text| Ok(journal::record_test(text, row)))
    }

    fn archive(&self, changes: &mut Changes, loaded: &mut LoadedPlan) -> Result<String> {
        let (from, today) = (loaded.location.clone(), changes.io.date(changes.now));
        let id = if from.layout == &Layout::NAMED {
            from.id.clone()
        } else {
            unused_id(changes, today, loaded.title())
        };
        let checkout = changes
            .project
            .checkouts()
            .find(|root| from.dir.starts_with(root))
            .unwrap_or(&changes.project.root);
        loaded.location = PlanLocation::archived(checkout, &id);
        relocate(changes, &from, &loaded.location);
        // The pointer is how a closed plan's verdict is found, and a root plan had no need of one.
        if from.layout == &Layout::ROOT
            && (Plans { io: changes.io, project: changes.project }).pointer().is_none()
        {
            housekeeping(changes)?;
            point_at(changes, &id);
        }
        Ok(format!("in {}", changes.project.shown(&loaded.location.dir)))
    }
}

/// `text` after `change`, and the id of what that added.
fn edited(text: &str, change: Edit) -> Result<(String, String)> {
    let text = match change {
        Edit::Phase { id, status, note } => edit::set_status(text, id, status, note)?,
        Edit::Task { id, status, .. } => edit::set_task(text, id, status)?,
        Edit::TickOpenTasks { phase } => edit::tick_open_tasks(text, phase)?,
        Edit::MarkLines(lines) => edit::mark_lines(text, lines)?,
        Edit::Pointers => edit::refresh_pointers(text),
        Edit::AddPhase(phase) => return edit::add_phase(&text.replace(CLOSED_MARKER, ""), phase),
        Edit::AddTask { phase, text: task } => return edit::add_task(text, phase, task),
    };
    Ok((text, String::new()))
}

/// The first phase that is not settled, and how far it has got.
fn earliest_open(loaded: &LoadedPlan) -> Option<(String, Status, Option<String>, Vec<Status>)> {
    let phase = loaded.plan.phases.iter().find(|phase| !phase.status.is_settled())?;
    Some((
        phase.id.clone(),
        phase.status,
        phase.note.clone(),
        phase.tasks.iter().map(|task| task.status).collect(),
    ))
}

/// An id of `date` and `title` that no plan has, or is about to have.
pub(crate) fn unused_id(changes: &Changes, date: Date, title: &str) -> String {
    let (root, stem) = (&changes.project.root, format!("{date}-{}", slug(title)));
    let is_taken = |id: &str| {
        [PlanLocation::named(root, id), PlanLocation::archived(root, id)].iter().any(|location| {
            changes.io.node(&location.dir).is_some()
                || changes.read_text(&location.file(Role::Plan)).is_ok_and(|text| text.is_some())
        })
    };
    let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    candidates.find(|id| !is_taken(id)).unwrap_or_default()
}

pub(crate) fn relocate(changes: &mut Changes, from: &PlanLocation, to: &PlanLocation) {
    let moved = |from: &Utf8Path, to: &Utf8Path| Effect::Move { from: from.into(), to: to.into() };
    if from.layout == &Layout::NAMED {
        return changes.effects.push(moved(&from.dir, &to.dir));
    }
    let mut files: Vec<_> = changes
        .io
        .names(&from.dir)
        .into_iter()
        .filter(|name| ledger_agent(name).is_some() || controls::CONTROLS[1..].contains(&name.as_str()))
        .map(|name| from.dir.join(name))
        .collect();
    files.extend([
        from.ledger(PROOF_AGENT),
        from.ledger(crate::records::ledger::MAIN_AGENT),
        from.file(Role::Journal),
    ]);
    files.extend(Some(from.file(Role::Findings)).filter(|file| changes.io.node(file).is_some()));
    files.sort();
    files.dedup();
    // The plan goes last: until it does, the command can be run again.
    files.push(from.file(Role::Plan));
    changes
        .effects
        .extend(files.iter().map(|file| moved(file, &to.dir.join(file.file_name().unwrap_or_default()))));
}

/// Asks for the files of a new plan to be written.
pub(crate) fn write_new(
    changes: &mut Changes,
    loaded: &LoadedPlan,
    journal: &str,
    findings: Option<&str>,
) -> Result<()> {
    housekeeping(changes)?;
    if let Some(findings) = findings {
        changes.write(loaded.location.file(Role::Findings), findings);
    }
    changes.write(loaded.location.file(Role::Journal), journal);
    // A directory is a plan once it has this file, so it comes after the others.
    changes.write(loaded.location.file(Role::Plan), loaded.text.content.clone());
    Ok(())
}

/// Has git merge ledgers, journals and findings by union, and leave out what is this checkout's alone; and has a
/// reviewer's diff fold what only pace writes.
pub fn housekeeping(changes: &mut Changes) -> Result<()> {
    const WANTED: [(&str, &[&str]); 2] = [
        (
            ".gitattributes",
            &[
                "ledger-*.jsonl merge=union",
                "progress.md merge=union",
                "findings.md merge=union",
                "ledger-*.jsonl linguist-generated",
                "progress.md linguist-generated",
                ".git* linguist-generated",
            ],
        ),
        (".gitignore", &[".active_plan", ".stop_blocks", ".gate_last_ledger"]),
    ];
    for (name, lines) in WANTED {
        changes.edit(changes.project.root.join(PLANS).join(name), |text| Ok(with_lines(text, lines)))?;
    }
    Ok(())
}

/// Makes the plan `id` this checkout's.
pub(crate) fn point_at(changes: &mut Changes, id: &str) {
    changes.write(changes.project.root.join(POINTER), format!("{id}\n"));
}
