//! pace's own layout: a plan, a journal and a findings file, in a directory of their own or in the root.

use camino::{Utf8Path, Utf8PathBuf};
use jiff::civil::Date;

use super::{NewPlan, housekeeping};
use crate::Result;
use crate::format::{Begun, Edit, Format};
use crate::journal::{self, TestRow};
use crate::layout::{Layout, Place, Role, ledger_agent, slug};
use crate::ledger::PROOF_AGENT;
use crate::plan::{self, Plan, Status, edit};
use crate::proof::Proofs;
use crate::pwf::{self, attestation};
use crate::scene::{Effect, Scene};
use crate::work::Work;
use crate::world::World;

/// How planning-with-files marks a plan as closed.
const CLOSED_MARKER: &str = "<!-- pwf: closed -->";

pub(crate) struct PlanFiles;

impl Format for PlanFiles {
    fn plan_files(&self) -> &'static [&'static str] {
        &["task_plan.md"]
    }

    fn parse(&self, texts: &[String]) -> Plan {
        Plan::parse(&texts[0])
    }

    fn load(&self, world: &dyn World, place: Place) -> Result<Work> {
        let text = world.read_text(&place.file(Role::Plan))?.unwrap_or_default();
        let proofs = Proofs::new(world.read(&place.ledger(PROOF_AGENT))?.unwrap_or_default());
        let plan = world.parse_plan(&place, &text.content);
        Ok(Work::of_plan(place, text, plan, proofs))
    }

    fn begin(&self, scene: &mut Scene, new: &NewPlan) -> Result<Begun> {
        let place =
            Place::named(&scene.site.root, &unused_id(scene, scene.world.date(scene.now), &new.title));
        let text = plan::render(new.template, &new.title, new.goal.as_deref(), &new.phases);
        let work = Work::new(place, text.into(), Proofs::default());
        Self::write(scene, &work, journal::TEMPLATE, new.template.findings())?;
        Ok(Begun { work, phase: None })
    }

    fn source_file(&self, _: &Scene, begun: &Begun) -> Utf8PathBuf {
        begun.work.place.dir.join("source.md")
    }

    fn revise(&self, scene: &mut Scene, work: &mut Work, change: Edit) -> Result<String> {
        attestation::across(scene, work, change, |scene, work| {
            let file = work.place.file(Role::Plan);
            let (text, id) =
                edited(&work.text.content, change).map_err(|error| error.in_file(scene.site.shown(&file)))?;
            let before = earliest_open(work);
            work.rewrite(text);
            // Only work on the earliest open phase moves the pointers. Of two branches on different phases at
            // most one has that, so they never both rewrite those lines, and they merge.
            if before.is_none() || before != earliest_open(work) {
                work.rewrite(edit::refresh_pointers(&work.text.content));
            }
            scene.edit(file, |_| Ok(work.text.content.clone()))?;
            Ok(id)
        })
    }

    fn journal(&self, scene: &mut Scene, work: &Work, entry: &journal::Entry) -> Result<()> {
        let date = scene.world.date(scene.now);
        scene.edit(work.place.file(Role::Journal), |text| Ok(journal::record(text, date, entry)))
    }

    fn journal_test(&self, scene: &mut Scene, work: &Work, row: &TestRow) -> Result<()> {
        scene.edit(work.place.file(Role::Journal), |text| Ok(journal::record_test(text, row)))
    }

    fn archive(&self, scene: &mut Scene, work: &mut Work) -> Result<String> {
        let (from, today) = (work.place.clone(), scene.world.date(scene.now));
        let id = if from.layout == Layout::Named {
            from.id.clone()
        } else {
            unused_id(scene, today, work.title())
        };
        let checkout =
            scene.site.checkouts().find(|root| from.dir.starts_with(root)).unwrap_or(&scene.site.root);
        work.place = Place::archived(checkout, &id);
        relocate(scene, &from, &work.place);
        // The pointer is how a closed plan's verdict is found, and a root plan had no need of one.
        if from.layout == Layout::Root && scene.plans().pointer().is_none() {
            housekeeping(scene)?;
            super::point_at(scene, &id);
        }
        Ok(format!("in {}", scene.site.shown(&work.place.dir)))
    }
}

impl PlanFiles {
    /// Asks for the three files of a new plan to be written.
    pub(crate) fn write(scene: &mut Scene, work: &Work, journal: &str, findings: &str) -> Result<()> {
        housekeeping(scene)?;
        scene.write(work.place.file(Role::Findings), findings);
        scene.write(work.place.file(Role::Journal), journal);
        // A directory is a plan once it has this file, so it comes after the others.
        scene.write(work.place.file(Role::Plan), work.text.content.clone());
        Ok(())
    }
}

/// `text` after `change`, and the id of what that added.
fn edited(text: &str, change: Edit) -> Result<(String, String)> {
    let text = match change {
        Edit::Phase { id, status, note } => edit::set_status(text, id, status, note)?,
        Edit::Task { id, status, .. } => edit::set_task(text, id, status)?,
        Edit::TickOpenTasks { phase } => edit::tick_open_tasks(text, phase)?,
        Edit::TickLines(lines) => edit::tick_lines(text, lines)?,
        Edit::Pointers => edit::refresh_pointers(text),
        Edit::AddPhase(phase) => return edit::add_phase(&text.replace(CLOSED_MARKER, ""), phase),
        Edit::AddTask { phase, text: task } => return edit::add_task(text, phase, task),
    };
    Ok((text, String::new()))
}

/// The first phase that is not settled, and how far it has got.
fn earliest_open(work: &Work) -> Option<(String, Status, Option<String>, Vec<Status>)> {
    let phase = work.plan.phases.iter().find(|phase| !phase.status.is_settled())?;
    Some((
        phase.id.clone(),
        phase.status,
        phase.note.clone(),
        phase.tasks.iter().map(|task| task.status).collect(),
    ))
}

/// An id of `date` and `title` that no plan has, or is about to have.
pub(crate) fn unused_id(scene: &Scene, date: Date, title: &str) -> String {
    let (root, stem) = (&scene.site.root, format!("{date}-{}", slug(title)));
    let is_taken = |id: &str| {
        [Place::named(root, id), Place::archived(root, id)].iter().any(|place| {
            scene.world.node(&place.dir).is_some()
                || scene.read_text(&place.file(Role::Plan)).is_ok_and(|text| text.is_some())
        })
    };
    let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    candidates.find(|id| !is_taken(id)).unwrap_or_default()
}

pub(super) fn relocate(scene: &mut Scene, from: &Place, to: &Place) {
    let moved = |from: &Utf8Path, to: &Utf8Path| Effect::Move { from: from.into(), to: to.into() };
    if from.layout == Layout::Named {
        return scene.effects.push(moved(&from.dir, &to.dir));
    }
    let mut files: Vec<_> = scene
        .world
        .names(&from.dir)
        .into_iter()
        .filter(|name| ledger_agent(name).is_some() || pwf::CONTROLS[1..].contains(&name.as_str()))
        .map(|name| from.dir.join(name))
        .collect();
    files.extend([
        from.ledger(PROOF_AGENT),
        from.ledger(crate::ledger::MAIN_AGENT),
        from.file(Role::Journal),
    ]);
    files.extend(Some(from.file(Role::Findings)).filter(|file| scene.world.node(file).is_some()));
    files.sort();
    files.dedup();
    // The plan goes last: until it does, the command can be run again.
    files.push(from.file(Role::Plan));
    scene
        .effects
        .extend(files.iter().map(|file| moved(file, &to.dir.join(file.file_name().unwrap_or_default()))));
}
