//! Making, choosing and closing plans.

use super::Receipt;
use crate::base::text::{counted, one_line, quoted, required_line};
use crate::layouts::controls::{Mode, attestation};
use crate::layouts::{self, Begun, NewPlan, point_at, relocate};
use crate::plan::import::Draft;
use crate::plan::{NewPhase, Status, Verdict};
use crate::project::caller::Actor;
use crate::project::loaded_plan::{LoadedPlan, named};
use crate::project::location::{PlanLocation, Role};
use crate::records::ledger::{self, Entry, PROOF_AGENT};
use crate::records::proof::{Channel, Closing, Proof};
use crate::state::book::Ending;
use crate::state::touches::Owner;
use crate::txn::Txn;
use crate::verdict::CheckState;
use crate::verdict::approval::Request;
use crate::{Error, Result};

/// Makes a plan, and makes it the caller's and the checkout's.
pub fn create(txn: &mut Txn, new: &NewPlan) -> Result<Receipt> {
    let begun = lay_out(txn, new)?;
    announce(txn, begun, new)
}

/// The phases that the options of `pace new` describe, given by name and in the order typed. `task`, `files` and
/// `verify` belong to the `phase` before them, and with no `phase` at all to one that has the plan's `title`.
pub fn phases_from<'a>(title: &str, options: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<NewPhase> {
    const PHASE_OPTIONS: [&str; 4] = ["phase", "task", "files", "verify"];
    let (mut phases, mut is_titled) = (Vec::<NewPhase>::new(), false);
    for (option, value) in options.into_iter().filter(|(option, _)| PHASE_OPTIONS.contains(option)) {
        if phases.is_empty() || option == "phase" && is_titled {
            phases.push(NewPhase { title: title.into(), ..NewPhase::default() });
        }
        let phase = phases.last_mut().expect("one was just added");
        match option {
            "phase" => (phase.title, is_titled) = (value.into(), true),
            "task" => phase.tasks.push(value.into()),
            "files" => phase.files.extend(crate::base::text::split_list(value).map(String::from)),
            _ => phase.verify = Some(value.into()),
        }
    }
    phases
}

fn announce(txn: &mut Txn, Begun { loaded, phase }: Begun, new: &NewPlan) -> Result<Receipt> {
    let file = loaded.location.file(Role::Plan);
    let file = txn.project.shown(&file);
    let mut message = match phase.as_ref().and_then(|id| loaded.plan.phase(id)) {
        Some(phase) => {
            format!("Added {} to {file}, with {}.", named(phase), counted(phase.tasks.len(), "task"))
        }
        None => format!("Created {file} with {}.", counted(loaded.plan.phases.len(), "phase")),
    };
    let is_bare = |phase: &NewPhase| phase.tasks.is_empty() && phase.verify.is_none();
    if phase.is_none() && new.phases.is_empty() && !loaded.plan.phases.is_empty() {
        message += " They are the template's: put your own in their place.";
    } else if phase.is_none()
        && new.phases.iter().any(is_bare)
        && matches!(txn.caller.actor, Actor::Agent(_))
        && txn.session.hints_to_skip == 0
    {
        message += " There, a phase takes lines like `- [ ] task` and ``- **Verify:** `command` ``.";
    }
    if new.mode.apply(txn, &loaded) != Mode::Legacy {
        // A template says nothing yet, and an agent cannot vouch for its own words.
        if new.phases.is_empty() || matches!(txn.caller.actor, Actor::Agent(_)) {
            message += " Its mode needs an attested plan: once it is written, a person runs `pace attest`.";
        } else {
            attestation::attest(txn, &loaded);
            message += " It is attested as it stands.";
        }
    }
    // Left open, it would go on taking the session's edits.
    let heir = txn.nobody();
    if let Some(fix) = super::fixes::give_way(txn, &heir)? {
        message += &format!(" It takes over from the fix {}.", quoted(&fix.title));
    }
    Ok(super::receipt_with_doctrine(txn, loaded, phase.as_deref(), message))
}

/// Makes a plan of an outside one, whose full text `source` is kept beside it.
pub(crate) fn create_from(txn: &mut Txn, draft: Draft, source: &str) -> Result<Receipt> {
    let new = NewPlan { title: draft.title, goal: draft.goal, phases: draft.phases, ..NewPlan::default() };
    let begun = lay_out(txn, &new)?;
    let file = layouts::of(&begun.loaded.location).source_file(txn, &begun);
    txn.write(file, source);
    announce(txn, begun, &new)
}

pub(super) fn lay_out(txn: &mut Txn, new: &NewPlan) -> Result<Begun> {
    let title = required_line(&new.title, "title")?;
    new.phases.iter().try_for_each(|phase| required_line(&phase.title, "phase title").map(drop))?;
    new.phases
        .iter()
        .flat_map(|phase| &phase.tasks)
        .try_for_each(|task| required_line(task, "task").map(drop))?;
    let mut begun =
        layouts::for_new_work(txn).begin(txn, &NewPlan { title: title.clone(), ..new.clone() })?;
    let action = format!("Created {}: {title}", begun.phase.as_deref().unwrap_or("the plan"));
    txn.record_event(&mut begun.loaded, "", ledger::PLAN_CREATED, &action, Vec::new())?;
    if begun.phase.is_none() || txn.plans().pointer().is_some() {
        point_at(txn, &begun.loaded.location.id);
    }
    Ok(begun)
}

/// Makes the plan `id` the caller's and the checkout's.
pub fn switch_to(txn: &mut Txn, id: &str) -> Result<Receipt> {
    txn.adopt(layouts::load(txn.io, txn.plans().named(id)?)?);
    let loaded = txn.plan_for_edit()?;
    point_at(txn, id);
    txn.session.fresh = false;
    txn.note_progress();
    Ok(txn.receipt(loaded, None, format!("Now on plan {id}.")))
}

/// Archives the caller's plan. One that is not complete needs `abandon`, with a reason that may be empty.
pub fn close(txn: &mut Txn, abandon: Option<&str>) -> Result<Receipt> {
    let mut loaded = txn.plan_for_edit()?;
    let (id, file) = (loaded.location.id.clone(), loaded.location.file(Role::Plan));
    let judgement = txn.judging(&loaded, &file).judge(&|| txn.io.fingerprint())?;
    if judgement.verdict == Verdict::Complete {
        return archive(txn, loaded, Verdict::Complete);
    }
    let Some(reason) = abandon.map(one_line) else {
        let finished = finished_phases(txn, &loaded)?;
        if !finished.is_empty() {
            let message = format!("Closed {}", finished.join(", "));
            txn.record_event(&mut loaded, "", "progress", &message, Vec::new())?;
            let location = layouts::of(&loaded.location).archive_phases(txn, &mut loaded, &finished)?;
            txn.adopt(loaded.clone());
            txn.note_progress();
            return Ok(txn.receipt(loaded, None, format!("{message}, now {location}. The rest stays open.")));
        }
        let why = judgement.reasons.first().map(|reason| format!(": {reason}")).unwrap_or_default();
        let hint = match loaded.plan.is_finished() {
            true => "See to that, then run `pace close` again.",
            false => "Finish it, or run `pace close --abandon` to give it up.",
        };
        return Err(Error::refused(format!("plan {id} is not complete{why}"), hint));
    };
    if !txn.policy().approval {
        return archive(txn, loaded, Verdict::Incomplete);
    }
    if txn.caller.actor == Actor::Person {
        let request = Request::of(&loaded, txn.policy(), Some(&reason));
        super::grant_in(txn, &mut loaded, &request, Channel::Terminal)?;
        return archive(txn, loaded, Verdict::Incomplete);
    }
    txn.shared.abandon = Some((id.clone(), reason));
    let message = format!("Plan {id} stays open until the user agrees to give it up.");
    Ok(Receipt { next: "Run `pace approve` to ask them.".into(), ..txn.receipt(loaded, None, message) })
}

/// The phases that could be put away by themselves, and that lack no approval and no evidence.
fn finished_phases(txn: &Txn, loaded: &LoadedPlan) -> Result<Vec<String>> {
    let (policy, mut finished) = (txn.policy(), Vec::new());
    for id in layouts::of(&loaded.location).archivable(loaded) {
        let phase = loaded.phase(&id)?;
        let is_agreed = !policy.approval || policy.open_matters(loaded, phase).next().is_none();
        let is_proven = || {
            CheckState::of_phase(loaded, phase, policy, &|| txn.io.fingerprint()).map(CheckState::suffices)
        };
        if is_agreed && (phase.status == Status::Skipped || is_proven()?) {
            finished.push(id);
        }
    }
    Ok(finished)
}

/// Asks for the verdict that a closed plan keeps to be recorded.
pub(crate) fn record_closing(txn: &mut Txn, loaded: &mut LoadedPlan, verdict: Verdict, summary: String) {
    let proof = Some(Proof::Closed(Closing { verdict, phases: Some(loaded.phase_marks()) }));
    txn.record(
        loaded,
        Entry { agent: PROOF_AGENT.into(), event: "verdict".into(), summary, proof, ..Entry::default() },
    );
}

pub(super) fn archive(txn: &mut Txn, mut loaded: LoadedPlan, verdict: Verdict) -> Result<Receipt> {
    let how = if verdict == Verdict::Complete { "complete" } else { "abandoned" };
    let (id, summary) = (loaded.location.id.clone(), format!("Closed the plan as {how}"));
    txn.record_event(&mut loaded, "", ledger::PLAN_CLOSED, &summary, Vec::new())?;
    record_closing(txn, &mut loaded, verdict, summary);
    let location = layouts::of(&loaded.location).archive(txn, &mut loaded)?;
    txn.shared.claims.retain(|claim| claim.plan != id);
    if txn.has_touches() {
        txn.look()?;
    }
    txn.end_change(Ending::Told, |owner| matches!(owner, Owner::Phase { plan, .. } if *plan == id));
    txn.shared.abandon.take_if(|(plan, _)| *plan == id);
    txn.shared.pending.take_if(|pending| pending.plan == id);
    txn.session.seen.take_if(|seen| seen.plan == id);
    Ok(txn.receipt(loaded, None, format!("Closed plan {id} as {how}; it is now {location}.")))
}

/// Brings a closed plan back.
pub(super) fn reopen(txn: &mut Txn, loaded: &mut LoadedPlan) {
    if loaded.location.archived {
        let open = PlanLocation::named(&txn.project.root, &loaded.location.id);
        relocate(txn, &loaded.location, &open);
        loaded.location = open;
    }
    point_at(txn, &loaded.location.id);
}
