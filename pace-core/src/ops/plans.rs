//! Making, choosing and closing plans.

use camino::Utf8Path;
use serde::Deserialize;

use super::{Receipt, worded};
use crate::approval::Request;
use crate::layout::{Layout, PLANS, POINTER, Place, Role, ledger_agent, slug};
use crate::ledger::{Entry, PROOF_AGENT};
use crate::plan::import::Draft;
use crate::plan::{self, NewPhase, Template, Verdict};
use crate::proof::{Channel, Closing, Proof, Proofs};
use crate::scene::{Actor, Effect, Scene};
use crate::text::{counted, newline_of, one_line};
use crate::work::Work;
use crate::{Error, Result, journal};

/// How planning-with-files marks a plan as closed.
pub(super) const CLOSED_MARKER: &str = "<!-- pwf: closed -->";

/// A plan to make.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NewPlan {
    /// Its title.
    pub title: String,
    /// What it is for.
    pub goal: Option<String>,
    /// Its phases. With none, it gets the template's.
    pub phases: Vec<NewPhase>,
    /// The form that it takes.
    pub template: Template,
}

/// Makes a plan, and makes it the caller's and the checkout's.
pub fn create(scene: &mut Scene, new: &NewPlan) -> Result<Receipt> {
    let work = lay_out(scene, new)?;
    let file = work.place.file(Role::Plan);
    let message =
        format!("Created {} with {}.", scene.site.shown(&file), counted(work.plan.phases.len(), "phase"));
    Ok(scene.embark(work, None, message))
}

/// Makes a plan of an outside one, whose full text `source` is kept beside it.
pub fn create_from(scene: &mut Scene, draft: Draft, source: &str) -> Result<Receipt> {
    let receipt = create(
        scene,
        &NewPlan { title: draft.title, goal: draft.goal, phases: draft.phases, ..NewPlan::default() },
    )?;
    let file = scene.work()?.place.dir.join("source.md");
    scene.write(file, source);
    Ok(receipt)
}

pub(super) fn lay_out(scene: &mut Scene, new: &NewPlan) -> Result<Work> {
    let title = worded(&new.title, "title")?;
    new.phases.iter().try_for_each(|phase| worded(&phase.title, "phase title").map(drop))?;
    let place = Place::named(&scene.site.root, &unused_id(scene, &title));
    let text = plan::render(new.template, &title, new.goal.as_deref(), &new.phases);
    let mut work = Work::new(place, text.into(), Proofs::default());
    housekeeping(scene)?;
    scene.write(work.place.file(Role::Findings), new.template.findings());
    scene.write(work.place.file(Role::Journal), journal::TEMPLATE);
    // A directory is a plan once it has this file, so it comes after the others.
    scene.write(work.place.file(Role::Plan), work.text.content.clone());
    scene.chronicle(&mut work, "", "plan_created", &format!("Created the plan: {title}"), Vec::new())?;
    point_at(scene, &work.place.id);
    Ok(work)
}

fn unused_id(scene: &Scene, title: &str) -> String {
    let (root, stem) = (&scene.site.root, format!("{}-{}", scene.world.date(scene.now), slug(title)));
    let is_taken = |id: &str| {
        [Place::named(root, id), Place::archived(root, id)]
            .iter()
            .any(|place| scene.world.node(&place.dir).is_some())
    };
    let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    candidates.find(|id| !is_taken(id)).unwrap_or_default()
}

/// Has git merge ledgers, journals and findings by union, and leave the pointer out.
pub fn housekeeping(scene: &mut Scene) -> Result<()> {
    const WANTED: [(&str, &[&str]); 2] = [
        (
            ".gitattributes",
            &["ledger-*.jsonl merge=union", "progress.md merge=union", "findings.md merge=union"],
        ),
        (".gitignore", &[".active_plan"]),
    ];
    for (name, lines) in WANTED {
        scene.edit(scene.site.root.join(PLANS).join(name), |text| {
            let newline = newline_of(text);
            let missing = lines.iter().filter(|&&line| !text.lines().any(|present| present.trim() == line));
            let added: String = missing.map(|line| format!("{line}{newline}")).collect();
            let gap = if text.is_empty() || text.ends_with('\n') || added.is_empty() { "" } else { newline };
            Ok(format!("{text}{gap}{added}"))
        })?;
    }
    Ok(())
}

fn point_at(scene: &mut Scene, id: &str) {
    scene.write(scene.site.root.join(POINTER), format!("{id}\n"));
}

/// Makes the plan `id` the caller's and the checkout's.
pub fn switch_to(scene: &mut Scene, id: &str) -> Result<Receipt> {
    scene.adopt(Work::load(scene.world, scene.plans().named(id)?)?);
    let work = scene.draft()?;
    point_at(scene, id);
    scene.session.fresh = false;
    scene.note_progress();
    Ok(scene.conclude(work, None, format!("Now on plan {id}.")))
}

/// Archives the caller's plan. One that is not complete needs `abandon`, with a reason that may be empty.
pub fn close(scene: &mut Scene, abandon: Option<&str>) -> Result<Receipt> {
    let mut work = scene.draft()?;
    let (id, file) = (work.place.id.clone(), work.place.file(Role::Plan));
    let judgement = scene.trial(&work, &file).judge(&|| scene.world.fingerprint())?;
    if judgement.verdict == Verdict::Complete {
        return archive(scene, work, Verdict::Complete);
    }
    let Some(reason) = abandon.map(one_line) else {
        let why = judgement.reasons.first().map(|reason| format!(": {reason}")).unwrap_or_default();
        let hint = "Finish it, or run `pace close --abandon` to give it up.";
        return Err(Error::refused(format!("plan {id} is not complete{why}"), hint));
    };
    if !scene.policy().approval {
        return archive(scene, work, Verdict::Incomplete);
    }
    if scene.caller.actor == Actor::Person {
        let request = Request::of(&work, scene.policy(), Some(&reason));
        super::grant_in(scene, &mut work, &request, Channel::Terminal)?;
        return archive(scene, work, Verdict::Incomplete);
    }
    scene.board.abandon = Some((id.clone(), reason));
    let message = format!("Plan {id} stays open until the user agrees to give it up.");
    Ok(Receipt { next: "Run `pace approve` to ask them.".into(), ..scene.conclude(work, None, message) })
}

pub(super) fn archive(scene: &mut Scene, mut work: Work, verdict: Verdict) -> Result<Receipt> {
    let how = if verdict == Verdict::Complete { "complete" } else { "abandoned" };
    let summary = format!("Closed the plan as {how}");
    scene.chronicle(&mut work, "", "plan_closed", &summary, Vec::new())?;
    let proof = Some(Proof::Closed(Closing { verdict }));
    scene.record(
        &mut work,
        Entry { agent: PROOF_AGENT.into(), event: "verdict".into(), summary, proof, ..Entry::default() },
    );
    let from = work.place.clone();
    let id = if from.layout == Layout::Named { from.id.clone() } else { unused_id(scene, work.title()) };
    let checkout = scene.site.checkouts().find(|root| from.dir.starts_with(root)).unwrap_or(&scene.site.root);
    work.place = Place::archived(checkout, &id);
    relocate(scene, &from, &work.place);
    scene.board.claims.retain(|claim| claim.plan != from.id);
    scene.board.abandon.take_if(|(plan, _)| *plan == from.id);
    scene.board.pending.take_if(|pending| pending.plan == from.id);
    let message =
        format!("Closed plan {} as {how}; it is now in {}.", from.id, scene.site.shown(&work.place.dir));
    Ok(scene.conclude(work, None, message))
}

/// Brings a closed plan back.
pub(super) fn reopen(scene: &mut Scene, work: &mut Work) {
    if work.place.archived {
        let open = Place::named(&scene.site.root, &work.place.id);
        relocate(scene, &work.place, &open);
        work.place = open;
    }
    point_at(scene, &work.place.id);
}

fn relocate(scene: &mut Scene, from: &Place, to: &Place) {
    let moved = |from: &Utf8Path, to: &Utf8Path| Effect::Move { from: from.into(), to: to.into() };
    if from.layout == Layout::Named {
        return scene.effects.push(moved(&from.dir, &to.dir));
    }
    let mut files: Vec<_> = scene
        .world
        .names(&from.dir)
        .into_iter()
        .filter(|name| ledger_agent(name).is_some())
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
