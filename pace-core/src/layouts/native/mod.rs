//! pace's own layout: a plan, a journal and a findings file, in a directory of their own or in the root.

pub mod attestation;
pub mod mode;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::civil::Date;

use crate::Result;
use crate::commands::{NewPlan, housekeeping};
use crate::layouts::{Begun, Edit, PlanLayout};

use crate::plan::{self, Plan, Status, edit};
use crate::project::io::ProjectIo;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::paths::{Layout, PlanLocation, Role, ledger_agent, slug};
use crate::records::journal::{self, TestRow};
use crate::records::ledger::PROOF_AGENT;
use crate::records::proof::Proofs;
use crate::txn::{Effect, Txn};

/// How planning-with-files marks a plan as closed.
const CLOSED_MARKER: &str = "<!-- pwf: closed -->";

pub(crate) struct PlanFiles;

impl PlanLayout for PlanFiles {
    fn plan_files(&self) -> &'static [&'static str] {
        &["task_plan.md"]
    }

    fn parse(&self, texts: &[String]) -> Plan {
        Plan::parse(&texts[0])
    }

    fn load(&self, io: &dyn ProjectIo, location: PlanLocation) -> Result<LoadedPlan> {
        let text = io.read_text(&location.file(Role::Plan))?.unwrap_or_default();
        let proofs = Proofs::new(io.read(&location.ledger(PROOF_AGENT))?.unwrap_or_default());
        let plan = io.parse_plan(&location, &text.content);
        Ok(LoadedPlan::of_plan(location, text, plan, proofs))
    }

    fn begin(&self, txn: &mut Txn, new: &NewPlan) -> Result<Begun> {
        let location =
            PlanLocation::named(&txn.project.root, &unused_id(txn, txn.io.date(txn.now), &new.title));
        let text = plan::render(new.template, &new.title, new.goal.as_deref(), &new.phases);
        let loaded = LoadedPlan::new(location, text.into(), Proofs::default());
        Self::write(txn, &loaded, journal::TEMPLATE, new.template.findings())?;
        Ok(Begun { loaded, phase: None })
    }

    fn source_file(&self, _: &Txn, begun: &Begun) -> Utf8PathBuf {
        begun.loaded.location.dir.join("source.md")
    }

    fn revise(&self, txn: &mut Txn, loaded: &mut LoadedPlan, change: Edit) -> Result<String> {
        attestation::across(txn, loaded, change, |txn, loaded| {
            let file = loaded.location.file(Role::Plan);
            let (text, id) = edited(&loaded.text.content, change)
                .map_err(|error| error.in_file(txn.project.shown(&file)))?;
            let before = earliest_open(loaded);
            loaded.rewrite(text);
            // Only work on the earliest open phase moves the pointers. Of two branches on different phases at
            // most one has that, so they never both rewrite those lines, and they merge.
            if before.is_none() || before != earliest_open(loaded) {
                loaded.rewrite(edit::refresh_pointers(&loaded.text.content));
            }
            txn.edit(file, |_| Ok(loaded.text.content.clone()))?;
            Ok(id)
        })
    }

    fn journal(&self, txn: &mut Txn, loaded: &LoadedPlan, entry: &journal::Entry) -> Result<()> {
        let date = txn.io.date(txn.now);
        txn.edit(loaded.location.file(Role::Journal), |text| Ok(journal::record(text, date, entry)))
    }

    fn journal_test(&self, txn: &mut Txn, loaded: &LoadedPlan, row: &TestRow) -> Result<()> {
        txn.edit(loaded.location.file(Role::Journal), |text| Ok(journal::record_test(text, row)))
    }

    fn archive(&self, txn: &mut Txn, loaded: &mut LoadedPlan) -> Result<String> {
        let (from, today) = (loaded.location.clone(), txn.io.date(txn.now));
        let id = if from.layout == Layout::Named {
            from.id.clone()
        } else {
            unused_id(txn, today, loaded.title())
        };
        let checkout =
            txn.project.checkouts().find(|root| from.dir.starts_with(root)).unwrap_or(&txn.project.root);
        loaded.location = PlanLocation::archived(checkout, &id);
        relocate(txn, &from, &loaded.location);
        // The pointer is how a closed plan's verdict is found, and a root plan had no need of one.
        if from.layout == Layout::Root && txn.plans().pointer().is_none() {
            housekeeping(txn)?;
            crate::commands::point_at(txn, &id);
        }
        Ok(format!("in {}", txn.project.shown(&loaded.location.dir)))
    }
}

impl PlanFiles {
    /// Asks for the three files of a new plan to be written.
    pub(crate) fn write(txn: &mut Txn, loaded: &LoadedPlan, journal: &str, findings: &str) -> Result<()> {
        housekeeping(txn)?;
        txn.write(loaded.location.file(Role::Findings), findings);
        txn.write(loaded.location.file(Role::Journal), journal);
        // A directory is a plan once it has this file, so it comes after the others.
        txn.write(loaded.location.file(Role::Plan), loaded.text.content.clone());
        Ok(())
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
pub(crate) fn unused_id(txn: &Txn, date: Date, title: &str) -> String {
    let (root, stem) = (&txn.project.root, format!("{date}-{}", slug(title)));
    let is_taken = |id: &str| {
        [PlanLocation::named(root, id), PlanLocation::archived(root, id)].iter().any(|location| {
            txn.io.node(&location.dir).is_some()
                || txn.read_text(&location.file(Role::Plan)).is_ok_and(|text| text.is_some())
        })
    };
    let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    candidates.find(|id| !is_taken(id)).unwrap_or_default()
}

pub(crate) fn relocate(txn: &mut Txn, from: &PlanLocation, to: &PlanLocation) {
    let moved = |from: &Utf8Path, to: &Utf8Path| Effect::Move { from: from.into(), to: to.into() };
    if from.layout == Layout::Named {
        return txn.effects.push(moved(&from.dir, &to.dir));
    }
    let mut files: Vec<_> = txn
        .io
        .names(&from.dir)
        .into_iter()
        .filter(|name| ledger_agent(name).is_some() || mode::CONTROLS[1..].contains(&name.as_str()))
        .map(|name| from.dir.join(name))
        .collect();
    files.extend([
        from.ledger(PROOF_AGENT),
        from.ledger(crate::records::ledger::MAIN_AGENT),
        from.file(Role::Journal),
    ]);
    files.extend(Some(from.file(Role::Findings)).filter(|file| txn.io.node(file).is_some()));
    files.sort();
    files.dedup();
    // The plan goes last: until it does, the command can be run again.
    files.push(from.file(Role::Plan));
    txn.effects
        .extend(files.iter().map(|file| moved(file, &to.dir.join(file.file_name().unwrap_or_default()))));
}
