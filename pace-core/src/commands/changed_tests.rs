//! `--tests-changed`: saying that old tests fail on purpose, and a person's yes to that.

use super::fixes::end_fix;
use super::runs::{CheckRun, write_evidence};
use super::{Check, Finish, Receipt, finish};
use crate::base::text::{quoted, required_line};
use crate::project::caller::Actor;
use crate::records::log::LogKind;
use crate::records::proof::Channel;
use crate::standard::{ACCEPTED, Accepted, seal};
use crate::state::shared::ChangedTests;
use crate::txn::Txn;
use crate::verdict::approval::Request;
use crate::{Error, Result, layouts};

/// Says that the old tests of `run` fail on purpose. That is enough from a person, or with approval off.
pub fn declare(txn: &mut Txn, run: CheckRun, reason: &str) -> Result<CheckRun> {
    let reason = required_line(reason, "reason")?;
    let is_persons = txn.caller.actor == Actor::Person;
    if !run.is_weakened() || txn.policy().approval && !is_persons {
        return Ok(run);
    }
    let who = is_persons.then(|| txn.io.person()).flatten();
    keep(txn, &Accepted { approved: is_persons, who, ..record(txn, &run, &reason) });
    Ok(run.accepted(&reason))
}

/// Leaves the change that weakened `run` for `pace approve` to put to a person. `finish` is what their yes completes.
pub fn request(
    txn: &mut Txn,
    check: &Check,
    run: &CheckRun,
    reason: &str,
    finish: Option<&Finish>,
) -> Receipt {
    txn.session.turn.weakened = None;
    txn.shared.changed_tests = Some(Box::new(ChangedTests {
        session: txn.caller.session.clone(),
        record: record(txn, run, reason),
        evidence: run.evidence.clone(),
        plan: check.plan.clone(),
        phases: check.phases.clone(),
        fix: txn
            .own_fix()
            .filter(|_| check.phases.is_empty())
            .map(|index| txn.shared.fixes[index].title.clone()),
        completes: finish.is_some(),
        note: finish.and_then(|finish| finish.note.clone()),
    }));
    let message = format!("The check {}. The work stays open until the user agrees to that.", run.result);
    let next = "Run `pace approve` to ask them, and commit in a later call.".into();
    Receipt { plan: check.plan.clone(), id: check.phases.last().cloned(), message, next, doctrine: None }
}

/// The record of the changes that weakened `run`, with nobody's yes as yet.
pub fn record(txn: &Txn, run: &CheckRun, reason: &str) -> Accepted {
    let failing = run.evidence.old_tests.as_ref().map(|old| old.failing.clone()).unwrap_or_default();
    let ts = jiff::Timestamp::from_second(txn.now.as_second()).unwrap_or(txn.now);
    Accepted { reason: reason.into(), approved: false, who: None, ts, failing, files: run.changes.clone() }
}

/// Writes `record` among the project's tracked files, where it becomes part of the standard.
pub fn keep(txn: &mut Txn, record: &Accepted) {
    let file = txn.project.root.join(ACCEPTED).join(format!("{}.json", seal(&record.files)));
    txn.write(file.clone(), serde_json::to_string(record).expect("it has only strings for keys") + "\n");
    txn.offer_to_git(file);
    txn.log(
        LogKind::Approved,
        Some(crate::config::RuleId::Weakened.name()),
        &format!("Tests changed on purpose: {}", record.reason),
    );
}

/// Records a person's yes to the changed tests that `request` showed, and completes the work that waited for it.
pub(super) fn grant(txn: &mut Txn, request: &Request, by: Channel) -> Result<Receipt> {
    let Some(asked) = txn.shared.changed_tests.take_if(|asked| asked.request().items == request.items) else {
        let cause = "the tests have changed again since they were shown";
        return Err(Error::refused(cause, "Run `pace done --tests-changed \"reason\"` again."));
    };
    txn.shared.pending.take_if(|pending| pending.plan == request.plan);
    // A harness asks its own users, who need not be the checkout's.
    let who = (by != Channel::Harness).then(|| txn.io.person()).flatten();
    let ChangedTests { session, record, evidence, plan, phases, fix, completes, note } = *asked;
    keep(txn, &Accepted { approved: true, who, ..record.clone() });

    let check = Check { plan, phases, ..Check::of(&evidence.command) };
    let run = CheckRun::of(evidence, String::new(), String::new(), None).accepted(&record.reason);
    let completes = completes && run.evidence.tree == Some(txn.io.fingerprint()?);
    let approved =
        format!("Approved the changed tests, and recorded that in {ACCEPTED}/ to be committed with them.");
    let how = "with its tests changed on purpose";
    let location = check.plan.as_ref().map(|id| txn.plans().named(id)).transpose()?;
    let mut loaded = location.map(|location| layouts::load(txn.io, location)).transpose()?;
    if let Some(loaded) = &mut loaded {
        write_evidence(txn, loaded, &check, &run.evidence, &run.result)?;
    }
    let is_asker = |index: &usize| {
        let open = &txn.shared.fixes[*index];
        Some(&open.title) == fix.as_ref() && (open.lease.holder.is_none() || open.lease.holder == session)
    };
    let receipt = match (loaded, check.phases.last(), (0..txn.shared.fixes.len()).rfind(is_asker)) {
        (Some(loaded), Some(id), _)
            if completes && finish::is_still_due(txn, &loaded, id, &check.command) =>
        {
            finish::complete_phase(txn, loaded, id, how, &Finish { note, ..Finish::default() })?
        }
        (_, _, Some(index)) if completes => {
            txn.note_check_in_record(index, true);
            let fix = end_fix(txn, index, how, None)?;
            let closed =
                Receipt::new(txn, None, None, format!("Closed the fix {} {how}.", quoted(&fix.title)));
            if txn.open_plan().is_some_and(|loaded| !loaded.plan.is_finished()) {
                closed
            } else {
                Receipt { next: String::new(), ..closed }
            }
        }
        (Some(loaded), ..) => return Ok(txn.receipt(loaded, None, approved)),
        _ => return Ok(Receipt::new(txn, None, None, approved)),
    };
    Ok(Receipt { message: format!("{approved} {}", receipt.message), ..receipt })
}
