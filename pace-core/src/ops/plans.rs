//! Making, choosing and closing plans.

use serde::Deserialize;

use super::plan_files::relocate;
use super::{Receipt, worded};
use crate::approval::Request;
use crate::config::NewLayout;
use crate::format::Begun;
use crate::layout::{Layout, PLANS, POINTER, Place, Role};
use crate::ledger::{Entry, PROOF_AGENT};
use crate::plan::import::Draft;
use crate::plan::{NewPhase, Status, Template, Verdict};
use crate::proof::{Channel, Closing, Proof};
use crate::pwf::{Mode, attestation};
use crate::scene::{Actor, Scene};
use crate::text::{counted, one_line, quoted, with_lines};
use crate::verdict::Standing;
use crate::work::{Work, named};
use crate::{Error, Result, artifacts};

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
    /// How far it runs by itself. The project's own mode is a floor.
    pub mode: Mode,
}

/// Makes a plan, and makes it the caller's and the checkout's.
pub fn create(scene: &mut Scene, new: &NewPlan) -> Result<Receipt> {
    let begun = lay_out(scene, new)?;
    Ok(announce(scene, begun, new))
}

fn announce(scene: &mut Scene, Begun { work, phase }: Begun, new: &NewPlan) -> Receipt {
    let file = work.place.file(Role::Plan);
    let file = scene.site.shown(&file);
    let mut message = match phase.as_ref().and_then(|id| work.plan.phase(id)) {
        Some(phase) => {
            format!("Added {} to {file}, with {}.", named(phase), counted(phase.tasks.len(), "task"))
        }
        None => format!("Created {file} with {}.", counted(work.plan.phases.len(), "phase")),
    };
    let is_bare = |phase: &NewPhase| phase.tasks.is_empty() && phase.verify.is_none();
    if phase.is_none() && new.phases.is_empty() && !work.plan.phases.is_empty() {
        message += " They are the template's: put your own in their place.";
    } else if phase.is_none()
        && new.phases.iter().any(is_bare)
        && matches!(scene.caller.actor, Actor::Agent(_))
    {
        message += " There, a phase takes lines like `- [ ] task` and ``- **Verify:** `command` ``.";
    }
    if new.mode.apply(scene, &work) != Mode::Legacy {
        // A template says nothing yet, and an agent cannot vouch for its own words.
        if new.phases.is_empty() || matches!(scene.caller.actor, Actor::Agent(_)) {
            message += " Its mode needs an attested plan: once it is written, the user runs `pace attest`.";
        } else {
            attestation::attest(scene, &work);
            message += " It is attested as it stands.";
        }
    }
    // Left open, it would go on taking the session's edits.
    if let Some(index) = scene.own_fix() {
        message += &format!(" It takes over from the fix {}.", quoted(&scene.board.fixes[index].title));
        super::close_fix(scene, index, "unchecked");
    }
    scene.embark(work, phase.as_deref(), message)
}

/// Makes a plan of an outside one, whose full text `source` is kept beside it.
pub(crate) fn create_from(scene: &mut Scene, draft: Draft, source: &str) -> Result<Receipt> {
    let new = NewPlan { title: draft.title, goal: draft.goal, phases: draft.phases, ..NewPlan::default() };
    let begun = lay_out(scene, &new)?;
    let file = begun.work.format().source_file(scene, &begun);
    scene.write(file, source);
    Ok(announce(scene, begun, &new))
}

/// The layout that new work takes in this project.
fn layout_for_new(scene: &Scene) -> Layout {
    match artifacts::find(scene.world, scene.site) {
        Some(place) if artifacts::is_later_version(scene.world, &place) => Layout::Named,
        None if scene.config.layout == NewLayout::Plans => Layout::Named,
        _ => Layout::Artifacts,
    }
}

pub(super) fn lay_out(scene: &mut Scene, new: &NewPlan) -> Result<Begun> {
    let title = worded(&new.title, "title")?;
    new.phases.iter().try_for_each(|phase| worded(&phase.title, "phase title").map(drop))?;
    let mut begun =
        layout_for_new(scene).format().begin(scene, &NewPlan { title: title.clone(), ..new.clone() })?;
    let action = format!("Created {}: {title}", begun.phase.as_deref().unwrap_or("the plan"));
    scene.chronicle(&mut begun.work, "", "plan_created", &action, Vec::new())?;
    if begun.phase.is_none() || scene.plans().pointer().is_some() {
        point_at(scene, &begun.work.place.id);
    }
    Ok(begun)
}

/// Has git merge ledgers, journals and findings by union, and leave out what is this checkout's alone.
pub fn housekeeping(scene: &mut Scene) -> Result<()> {
    const WANTED: [(&str, &[&str]); 2] = [
        (
            ".gitattributes",
            &["ledger-*.jsonl merge=union", "progress.md merge=union", "findings.md merge=union"],
        ),
        (".gitignore", &[".active_plan", ".stop_blocks", ".gate_last_ledger"]),
    ];
    for (name, lines) in WANTED {
        scene.edit(scene.site.root.join(PLANS).join(name), |text| Ok(with_lines(text, lines)))?;
    }
    Ok(())
}

pub(crate) fn point_at(scene: &mut Scene, id: &str) {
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
        let finished = finished_phases(scene, &work)?;
        if !finished.is_empty() {
            let message = format!("Closed {}", finished.join(", "));
            scene.chronicle(&mut work, "", "progress", &message, Vec::new())?;
            let place = work.format().shelve(scene, &mut work, &finished)?;
            scene.adopt(work.clone());
            scene.note_progress();
            return Ok(scene.conclude(work, None, format!("{message}, now {place}. The rest stays open.")));
        }
        let why = judgement.reasons.first().map(|reason| format!(": {reason}")).unwrap_or_default();
        let hint = match work.plan.is_finished() {
            true => "See to that, then run `pace close` again.",
            false => "Finish it, or run `pace close --abandon` to give it up.",
        };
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

/// The phases that could be put away by themselves, and that lack no approval and no evidence.
fn finished_phases(scene: &Scene, work: &Work) -> Result<Vec<String>> {
    let (policy, mut finished) = (scene.policy(), Vec::new());
    for id in work.format().shelvable(work) {
        let phase = work.phase(&id)?;
        let is_agreed = !policy.approval || policy.open_matters(work, phase).next().is_none();
        let is_proven =
            || Standing::of_phase(work, phase, policy, &|| scene.world.fingerprint()).map(Standing::suffices);
        if is_agreed && (phase.status == Status::Skipped || is_proven()?) {
            finished.push(id);
        }
    }
    Ok(finished)
}

/// Asks for the verdict that a closed plan keeps to be recorded.
pub(crate) fn record_closing(scene: &mut Scene, work: &mut Work, verdict: Verdict, summary: String) {
    let proof = Some(Proof::Closed(Closing { verdict, phases: Some(work.phase_marks()) }));
    scene.record(
        work,
        Entry { agent: PROOF_AGENT.into(), event: "verdict".into(), summary, proof, ..Entry::default() },
    );
}

pub(super) fn archive(scene: &mut Scene, mut work: Work, verdict: Verdict) -> Result<Receipt> {
    let how = if verdict == Verdict::Complete { "complete" } else { "abandoned" };
    let (id, summary) = (work.place.id.clone(), format!("Closed the plan as {how}"));
    scene.chronicle(&mut work, "", "plan_closed", &summary, Vec::new())?;
    record_closing(scene, &mut work, verdict, summary);
    let place = work.format().archive(scene, &mut work)?;
    scene.board.claims.retain(|claim| claim.plan != id);
    scene.board.abandon.take_if(|(plan, _)| *plan == id);
    scene.board.pending.take_if(|pending| pending.plan == id);
    scene.session.seen.take_if(|seen| seen.plan == id);
    Ok(scene.conclude(work, None, format!("Closed plan {id} as {how}; it is now {place}.")))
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
