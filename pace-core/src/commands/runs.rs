//! A run of a check: what is kept of it, and what is said when it has not passed.

use camino::Utf8PathBuf;
use serde::Serialize;

use super::{Check, Receipt};
use crate::Result;
use crate::base::frame::{first_of, listed};
use crate::base::text::{escape_for_model, excerpt};
use crate::config::RuleId;
use crate::layouts::{self, Edit};
use crate::plan::Status;
use crate::project::caller::Actor;
use crate::records::journal;
use crate::records::ledger::{Entry, PROOF_AGENT};
use crate::records::log::LogKind;
use crate::records::proof::{Evidence, Proof};
use crate::standard::counts::Hollow;
use crate::standard::{FileChange, OldTests, Outcome};
use crate::state::touches::Owner;
use crate::txn::Txn;

/// One check, run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckRun {
    /// What is recorded of it.
    #[serde(flatten)]
    pub evidence: Evidence,
    /// Whether it passed, on a tree that held still, and the tests as they stood did too.
    pub passed: bool,
    /// How it ended, in words.
    pub result: String,
    /// The end of its output, or that of the old tests where they failed.
    pub tail: String,
    /// The file with that output, in local state.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Path>"))]
    pub log: Option<Utf8PathBuf>,
    /// How the tests were changed, where the old ones do not hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schemars(default))]
    pub changes: Vec<FileChange>,
    /// It was ended at the time limit.
    #[serde(skip)]
    pub timed_out: bool,
}

impl CheckRun {
    /// A run that ended as `result` says, before any look at the old tests.
    pub fn of(evidence: Evidence, result: String, tail: String, log: Option<Utf8PathBuf>) -> Self {
        Self { passed: evidence.passed(), evidence, result, tail, log, changes: Vec::new(), timed_out: false }
    }

    /// The same run, with what came of the tests as they stood.
    pub fn with_old_tests(mut self, old: OldTests) -> Self {
        self.evidence.old_tests = Some(old);
        self.passed = self.evidence.passed();
        self.result =
            self.evidence.objection().map_or("passed".into(), |objection| format!("passed, but {objection}"));
        self
    }

    /// Whether the check passed, and only the tests as they stood are in the way.
    pub fn is_weakened(&self) -> bool {
        self.evidence.old_tests.as_ref().is_some_and(|old| old.outcome == Outcome::Weakened)
    }

    /// The same run, now that the change to the tests is accepted for `reason`.
    pub fn accepted(self, reason: &str) -> Self {
        match self.evidence.old_tests.clone().filter(|_| self.is_weakened()) {
            Some(old) => self.with_old_tests(OldTests {
                outcome: Outcome::Accepted,
                reason: Some(reason.into()),
                ..old
            }),
            None => self,
        }
    }

    /// The hunks that changed the tests, for whoever has to decide what to do about them.
    pub fn shown_changes(&self) -> Vec<String> {
        const MOST_LINES: usize = 30;
        let lines = FileChange::lines_of(&self.changes).map(|line| excerpt(&line, 160));
        first_of(lines, MOST_LINES, "lines")
    }

    /// What is said of this run of `check`, which did not pass. With no `finish`, its phase may be marked complete.
    pub fn failure(&self, check: &Check, finish: Option<&super::Finish>, reader: Actor) -> Receipt {
        let (id, reopen) = (check.phases.last(), finish.is_none());
        let all = if finish.is_some_and(|finish| finish.all) { " --all" } else { "" };
        let done = id.map_or(if reopen { "pace verify" } else { "pace done" }.into(), |id| {
            format!("pace done {id}{all}")
        });
        let start = id.filter(|_| reopen).map(|id| format!("Run `pace start {id}`. ")).unwrap_or_default();
        let next = match (self.evidence.exit, self.evidence.hollow) {
            _ if self.is_weakened() && reader == Actor::Person => format!(
                "{start}Repair the code and run `{done}`. If the behaviour is meant to change, run \
                `{done} --tests-changed \"reason\"`."
            ),
            _ if self.is_weakened() => format!(
                "{start}Repair the code so that the tests pass as they stood, and put them back; then run `{done}`. \
                Only if the user asked for this behaviour to change, run `{done} --tests-changed \"reason\"`, and \
                then `pace approve` in a call of its own, which shows them these lines."
            ),
            (_, Some(Hollow::NoTests)) => {
                format!("{start}Write a test that this check runs, then run `{done}`.")
            }
            (Some(0), None) => {
                format!(
                    "If those files are the check's own output, add them to .gitignore. Then run `{done}`."
                )
            }
            _ if self.timed_out => format!(
                "A runner in watch mode never ends, nor does a test that waits for input: rule those out, then run \
                `{done}`. If the check needs longer, a person can raise `verify_timeout`."
            ),
            _ if reader == Actor::Person => format!("{start}Repair the cause, then run `{done}`."),
            _ if id.is_none() => {
                format!(
                    "Repair the cause, then run `{done}`. If it was failing before this work, tell the user."
                )
            }
            _ => format!(
                "{start}Repair the cause, then run `{done}`. If it was failing before this work, `{done} --unchecked \"reason\"` puts that to the user."
            ),
        };
        let rule = if self.is_weakened() { "[pace: weakened] " } else { "" };
        let stays = if reopen { "" } else { ", so the work stays open" };
        let message = format!("{rule}The check `{}` {}{stays}.", excerpt(&check.command, 200), self.result);
        Receipt { plan: check.plan.clone(), id: id.cloned(), message, next, doctrine: None }
    }
}

/// Keeps a run of `check`: in its plan's ledger and journal, and in the log if the old tests objected.
pub fn record_run(txn: &mut Txn, check: &Check, run: &CheckRun) -> Result<()> {
    let session = txn.caller.session.clone();
    txn.shared.changed_tests.take_if(|asked| asked.session == session);
    txn.session.turn.weakened = run.evidence.objection().filter(|_| run.is_weakened());
    if let Some(old) = run
        .evidence
        .old_tests
        .as_ref()
        .filter(|old| matches!(old.outcome, Outcome::Weakened | Outcome::Warned))
    {
        let kind = if run.is_weakened() { LogKind::Refused } else { LogKind::Warned };
        let message =
            format!("{} changed, and the check {}", listed(&old.files), escape_for_model(&run.result, 300));
        txn.log(kind, Some(RuleId::Weakened.name()), &message);
    } else if !run.passed && check.plan.is_none() {
        txn.log(LogKind::Failed, None, &format!("{}: {}", excerpt(&check.command, 200), run.result));
    }
    if let Some(index) = txn.own_fix() {
        txn.note_check_in_record(index, run.passed);
    }
    record_evidence(txn, check, &run.evidence, &run.result)
}

/// Writes `evidence` of `check` to its plan's ledger and journal. `result` says how it ended, in words.
fn record_evidence(txn: &mut Txn, check: &Check, evidence: &Evidence, result: &str) -> Result<()> {
    // A later look must not take what came before this run for a change since.
    if txn.has_touches() {
        txn.look()?;
    }
    let mark = txn.mark_here(&check.command);
    txn.session.turn.passed.remove(&mark);
    txn.session.turn.passed.extend(evidence.passed().then_some(mark));
    let Some(plan) = &check.plan else { return Ok(()) };
    let mut loaded = layouts::load(txn.io, txn.plans().named(plan)?)?;
    let is_complete =
        |id: &&String| loaded.plan.phase(id).is_some_and(|phase| phase.status == Status::Complete);
    let passed: Vec<_> = check.phases.iter().filter(is_complete).filter(|_| evidence.passed()).collect();
    for id in passed {
        // `pace done --unchecked` has listed its files already.
        if loaded.proofs.unchecked(&loaded.hashes(loaded.phase(id)?).scope).is_none() {
            txn.record_files(&mut loaded, id)?;
        }
        txn.pass_change(&Owner::phase(plan, id));
    }
    // After a merge, the last phases may have been completed where nothing knew that they were the last.
    if evidence.passed()
        && !loaded.is_closed()
        && loaded.plan.phases.iter().all(|phase| phase.status.is_settled())
    {
        txn.revise(&mut loaded, Edit::Pointers)?;
    }
    write_evidence(txn, &mut loaded, check, evidence, result)
}

pub(super) fn write_evidence(
    txn: &mut Txn,
    loaded: &mut crate::project::loaded_plan::LoadedPlan,
    check: &Check,
    evidence: &Evidence,
    result: &str,
) -> Result<()> {
    let counts = evidence.tests.map(|counts| format!(" (tests: {counts})")).unwrap_or_default();
    let result = &format!("{result}{counts}");
    let row = journal::TestRow { phases: &check.phases, evidence, result };
    layouts::of(&loaded.location).journal_test(txn, loaded, &row)?;
    let entry = Entry {
        agent: PROOF_AGENT.into(),
        phase: check.phases.last().cloned().unwrap_or_default(),
        event: "evidence".into(),
        summary: format!("{}: {result}", excerpt(&check.command, 200)),
        files: Vec::new(),
        proof: Some(Proof::Evidence(evidence.clone())),
    };
    txn.record(loaded, entry);
    layouts::of(&loaded.location).show_proofs(txn, loaded);
    Ok(())
}

/// Has `run` run each of `checks` that has not passed on the tree as it is. One that changes the tree, as a formatter
/// does, voids the passes before it, so those get a second round. `run` is given the tree's fingerprint where that is
/// known, which for the first is `known`.
pub fn run_stale(
    mut checks: Vec<Check>,
    mut known: Option<String>,
    mut run: impl FnMut(&Check, Option<String>) -> Result<CheckRun>,
) -> Result<Vec<(Check, CheckRun)>> {
    let (mut tree, mut runs) = (checks.iter().find_map(|check| check.passed_on.clone()), Vec::new());
    for is_first_round in [true, false] {
        for check in &mut checks {
            let is_due = if check.passed_on.is_some() { check.passed_on != tree } else { is_first_round };
            if is_due {
                let ran = run(check, known.take())?;
                known = ran.evidence.tree.clone().filter(|_| ran.evidence.old_tests.is_none());
                check.passed_on = ran.evidence.tree.clone().filter(|_| ran.passed);
                tree = ran.evidence.tree.clone().or(tree);
                runs.push((check.clone(), ran));
            }
        }
    }
    Ok(runs)
}
