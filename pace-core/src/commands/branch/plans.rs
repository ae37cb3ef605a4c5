//! What a branch has done to the plans.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use camino::Utf8PathBuf;

use super::{Branch, Changed, recorded_files};
use crate::base::pattern::in_patterns;
use crate::base::text::{self, Text};
use crate::plan::{Phase, Plan, Status, Verdict};
use crate::project::loaded_plan::{LoadedPlan, named};
use crate::project::location::{PlanLocation, Role};
use crate::project::paths::{PathKind, ledger_agent};
use crate::records::ledger::{self, PHASE_COMPLETE, PHASE_START, PROOF_AGENT, Record};
use crate::records::proof::{Proof, Proofs};
use crate::txn::Txn;
use crate::verdict::branch::WorkId;
use crate::verdict::{PlanToJudge, Unmet};
use crate::{Result, layouts};

/// A plan that a branch changed.
pub(crate) struct BranchPlan {
    /// The plan, and the phases of it that are the branch's.
    pub case: PlanToJudge,
    /// It was closed unfinished, so nothing in it is judged.
    pub is_abandoned: bool,
    /// What the branch added to its ledgers, oldest first.
    pub events: Vec<Record>,
    /// By phase, the files that are recorded as changed on the branch.
    pub files: BTreeMap<String, BTreeSet<String>>,
    /// What speaks against it beyond the state of those phases.
    pub unmet: Vec<Unmet>,
    /// Its file, as reasons name it.
    shown: Utf8PathBuf,
}

impl BranchPlan {
    /// Whether the phase `id` is one of the branch's.
    pub fn has(&self, id: &str) -> bool {
        self.case.only.as_ref().is_none_or(|ids| ids.contains(id))
    }

    /// Counts as the branch's each phase that has a change or a failed run on it, whatever its status. A phase that pace
    /// never ended has no record of its files, so it gets those of `changed` that its `Files` cover and nobody owns.
    pub(super) fn take_in_worked_phases(&mut self, changed: &mut BTreeMap<String, Changed>) {
        let mut events: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for record in &self.events {
            events.entry(record.entry.phase.as_str()).or_default().push(&record.entry);
        }
        let (loaded, only) = (&self.case.loaded, self.case.only.get_or_insert_default());
        let has_unowned = changed.values().any(|file| file.work.is_empty());
        for phase in &loaded.plan.phases {
            let (events, files) =
                (events.get(phase.id.as_str()).map_or(&[][..], Vec::as_slice), self.files.get(&phase.id));
            let is_move = |event: &str| ledger::PHASE_MOVES.contains(&event);
            let last_move = events.iter().map(|entry| entry.event.as_str()).rfind(|event| is_move(event));
            let was_ended = last_move.is_some_and(|event| event != PHASE_START);
            let last_run = events.iter().rev().find_map(|entry| match &entry.proof {
                Some(Proof::Evidence(run)) => Some(run),
                _ => None,
            });
            let has_change = files.is_some_and(|files| files.iter().any(|file| changed.contains_key(file)))
                || last_move == Some(PHASE_START) && has_unowned;
            let has_failed = !was_ended && last_run.is_some_and(|run| !run.passed());
            if (has_change || has_failed) && only.insert(phase.id.clone()) && phase.status == Status::Pending
            {
                let what = if has_change { "has a change" } else { "failed its check" };
                let message = format!(
                    "{} {what} on this branch; finish it with `pace start {}`, or undo its change and skip it",
                    named(phase),
                    phase.id
                );
                self.unmet.push(Unmet { file: Some(self.shown.clone()), line: Some(phase.line), message });
            }
            let patterns = loaded.approved_files(phase);
            if only.contains(&phase.id) && !was_ended && !patterns.is_empty() {
                let free = changed.iter_mut().filter(|(path, file)| {
                    file.work.is_empty() && in_patterns(patterns, path.as_str().into())
                });
                free.for_each(|(_, file)| {
                    file.work.push(WorkId { plan: Some(loaded.location.id.clone()), id: phase.id.clone() })
                });
            }
        }
    }

    /// Keeps only what is the branch's against another commit too, where `plans` are those that differ from that.
    pub(super) fn keep_those_in(&mut self, plans: &[Self]) {
        let other = plans.iter().find(|other| other.case.loaded.location == self.case.loaded.location);
        let is_in_both = |id: &str| other.is_some_and(|other| other.has(id));
        self.case.only.iter_mut().for_each(|ids| ids.retain(|id| is_in_both(id)));
        self.unmet.retain(|unmet| other.is_some_and(|other| other.unmet.contains(unmet)));
    }
}

impl Branch<'_> {
    /// The plans that it changed, each with the phases that it moved; and the approved work that it made disappear.
    pub(super) fn plans(&self, txn: &Txn) -> Result<(Vec<BranchPlan>, Vec<Unmet>)> {
        let is_wanted =
            |location: &PlanLocation| txn.caller.plan.as_ref().is_none_or(|id| *id == location.id);
        let (mut found, mut accounted) = (Vec::new(), HashSet::new());
        let bases: Vec<_> =
            self.open_at_base(txn).map(|location| self.at_base(&location)).collect::<Result<_>>()?;
        let plans = txn.plans();
        let mut own: Vec<_> =
            plans.open().chain(plans.closed()).filter(|location| self.touches(location)).collect();
        // Another tool's feature may have been ticked off with pace never having seen it.
        let is_feature = |location: &PlanLocation| {
            location.kept_at.iter().any(|file| txn.io.node(file).is_some())
                && layouts::path_kind(txn.io, txn.project, &location.file(Role::Plan))
                    == Some(PathKind::Planning(Role::Plan))
        };
        let stated = bases.iter().map(|base| &base.location);
        own.extend(
            stated
                .filter(|location| is_feature(location) && !own.contains(location))
                .cloned()
                .collect::<Vec<_>>(),
        );
        for location in own {
            let mut loaded = layouts::load(txn.io, location)?;
            if is_only_tended(txn, &loaded, &bases) {
                continue;
            }
            let then = self.location_at_base(txn, &loaded, &bases)?;
            let abandoned = loaded.is_closed()
                && loaded.proofs.closing.as_ref().is_some_and(|closing| closing.verdict != Verdict::Complete);
            // Only what was put away unfinished is lost. A plan's own verdict names the approved phases that it lacks.
            let is_put_away = |phase: &&Phase| loaded.is_closed() && !abandoned && !phase.status.is_settled();
            let put_away: HashSet<_> = loaded
                .plan
                .phases
                .iter()
                .filter(is_put_away)
                .map(|phase| loaded.hashes(phase).subject)
                .collect();
            let present = loaded.plan.phases.iter().map(|phase| loaded.hashes(phase).subject);
            let kept =
                present.chain(loaded.proofs.approved.keys().cloned()).filter(|one| !put_away.contains(one));
            accounted.extend(kept.map(|subject| (then.dir.clone(), subject)));
            let events = self.events(&loaded.location, &then)?;
            let (mut moved, files) =
                (self.moved(txn, &mut loaded, &then, &events)?, recorded_files(txn, &loaded, &events));
            // To archive a change is to call all of it done.
            if layouts::of(&loaded.location).is_put_away(&loaded.location)
                && self.changed.contains(&loaded.location.file(Role::Plan))
            {
                moved.extend(
                    loaded
                        .plan
                        .phases
                        .iter()
                        .filter(|phase| !phase.status.is_settled())
                        .map(|phase| phase.id.clone()),
                );
            }
            let shown = txn.project.shown(&loaded.location.file(Role::Plan)).to_owned();
            let unmet = self.left_open(&loaded, &then, &shown)?;
            let case = PlanToJudge { loaded, only: Some(moved) };
            found.push(BranchPlan { case, is_abandoned: abandoned, events, files, unmet, shown });
        }
        let mut lost = Vec::new();
        for base in bases.iter().filter(|base| is_wanted(&base.location) && txn.policy().approval) {
            let is_lost = |phase: &&Phase| {
                let subject = base.hashes(phase).subject;
                !phase.status.is_settled()
                    && base.proofs.approved.contains_key(&subject)
                    && !accounted.contains(&(base.location.dir.clone(), subject))
            };
            lost.extend(base.plan.phases.iter().find(is_lost).map(|phase| Unmet {
                file: Some(txn.project.shown(&base.location.file(Role::Plan)).into()),
                line: None,
                message: format!(
                    "the approved {} is unfinished, and has left the open plans; put the plan back, then finish it or \
                    run `pace close --abandon`",
                    named(phase)
                ),
            }));
        }
        found.sort_by_key(|plan| plan.events.first().map(|record| record.ts));
        Ok((found, lost))
    }

    fn changed_ledgers<'s>(&'s self, location: &'s PlanLocation) -> impl Iterator<Item = &'s Utf8PathBuf> {
        self.changed_in(&location.dir).filter(|file| file.file_name().and_then(ledger_agent).is_some())
    }

    fn touches(&self, location: &PlanLocation) -> bool {
        location.plan_files().any(|file| self.changed.contains(&file))
            || self.changed_ledgers(location).next().is_some()
    }

    /// The places where an open plan may have been whose text has changed or gone.
    fn open_at_base<'s>(&'s self, txn: &'s Txn) -> impl Iterator<Item = PlanLocation> + 's {
        let texts = self.changed.iter().filter(|file| file.as_str().ends_with(".md"));
        let stated = texts.filter_map(|file| layouts::stated_by(&txn.project.root, file));
        stated.map(|location| (location.file(Role::Plan), location)).collect::<BTreeMap<_, _>>().into_values()
    }

    /// What the branch added to the ledgers of the plan at `now`, which was at `then`.
    fn events(&self, now: &PlanLocation, then: &PlanLocation) -> Result<Vec<Record>> {
        let mut events = Vec::new();
        for file in self.changed_ledgers(now) {
            let added = self.earlier.appended(file, &then.dir.join(file.file_name().unwrap_or_default()))?;
            events.extend(ledger::lines::<Record>(&added));
        }
        // Ticks repeat across branches, so time comes first.
        events.sort_by_key(|record| (record.ts, record.tick));
        Ok(events)
    }

    /// The open boxes and the like that the branch added outside every phase of `loaded`.
    fn left_open(&self, loaded: &LoadedPlan, then: &PlanLocation, shown: &Utf8PathBuf) -> Result<Vec<Unmet>> {
        let before = self.text_at_base(&then.file(Role::Plan))?;
        let before: HashSet<_> = text::lines(&before).map(str::trim).collect();
        let now: Vec<_> = text::lines(&loaded.text.content).map(str::trim).collect();
        let is_new = |line: usize| now.get(line - 1).is_some_and(|line| !before.contains(line));
        let added = loaded.plan.open_outside_phases().filter(|reason| reason.line.is_some_and(is_new));
        Ok(added
            .map(|reason| Unmet { file: Some(shown.clone()), line: reason.line, message: reason.message })
            .collect())
    }

    fn at_base(&self, location: &PlanLocation) -> Result<LoadedPlan> {
        let proofs = Proofs::new(self.earlier.file(&location.ledger(PROOF_AGENT))?.unwrap_or_default());
        Ok(LoadedPlan::of_plan(
            location.clone(),
            Text::default(),
            layouts::parse(location, |file| self.text_at_base(file))?,
            proofs,
        ))
    }

    /// Where `loaded` was. Closing and reopening move a plan; one that was renamed is known by its approvals.
    fn location_at_base(&self, txn: &Txn, loaded: &LoadedPlan, bases: &[LoadedPlan]) -> Result<PlanLocation> {
        let (root, location) = (&txn.project.root, &loaded.location);
        if !location.plan_files().any(|file| self.changed.contains(&file)) {
            return Ok(location.clone());
        }
        for then in [
            location.clone(),
            PlanLocation::named(root, &location.id),
            PlanLocation::archived(root, &location.id),
        ]
        .into_iter()
        // OpenSpec's archive moves only the task list.
        .chain(bases.iter().map(|base| base.location.clone()).filter(|base| base.dir == location.dir))
        {
            let file = then.file(Role::Plan);
            if (then == *location || self.changed.contains(&file)) && self.earlier.file(&file)?.is_some() {
                return Ok(then);
            }
        }
        let is_forerunner = |base: &&LoadedPlan| {
            let approved = &base.proofs.approved;
            txn.io.node(&base.location.file(Role::Plan)).is_none()
                && !approved.is_empty()
                && approved.keys().all(|subject| loaded.proofs.approved.contains_key(subject))
        };
        Ok(bases.iter().find(is_forerunner).map_or(location, |base| &base.location).clone())
    }

    /// The ids of the phases that the branch started or completed. Those that it put away too are added to `loaded`.
    fn moved(
        &self,
        txn: &Txn,
        loaded: &mut LoadedPlan,
        then: &PlanLocation,
        events: &[Record],
    ) -> Result<BTreeSet<String>> {
        let mut base = layouts::parse(then, |file| self.text_at_base(file))?.phases;
        base.extend(layouts::archived_phases(then, |file| self.text_at_base(file))?);
        let mut archived_phases = layouts::archived_phases(&loaded.location, |file| {
            Ok(txn.read_text(file)?.unwrap_or_default().content)
        })?;
        // What another tool put away, pace can no longer put to a person.
        archived_phases
            .retain(|phase| phase.status == Status::Complete && txn.policy().allows(loaded, phase));
        Arc::make_mut(&mut loaded.plan).phases.extend(archived_phases);

        // A phase that was reopened and completed again may read as it did; then only the ledger tells.
        let completions =
            events.iter().map(|record| &record.entry).filter(|entry| entry.event == PHASE_COMPLETE);
        let completed: HashSet<_> = completions.map(|entry| &entry.phase).collect();
        let unmoved: HashSet<_> = base.iter().map(state).collect();
        let has_moved = |phase: &&Phase| !unmoved.contains(&state(phase)) || completed.contains(&phase.id);
        let begun = loaded.plan.phases.iter().filter(|phase| phase.status != Status::Pending);
        Ok(begun.filter(has_moved).map(|phase| phase.id.clone()).collect())
    }
}

/// Whether `loaded` is another tool's feature that pace never took up, and that the branch only archived, renamed or
/// reworded. `bases` are the plans as they were.
fn is_only_tended(txn: &Txn, loaded: &LoadedPlan, bases: &[LoadedPlan]) -> bool {
    let (location, boxes) = (&loaded.location, |plan: &Plan| {
        let tasks = plan.all_tasks().map(|task| task.status);
        let all: Vec<_> = tasks.chain(plan.phases.iter().map(|phase| phase.status)).collect();
        (all.len(), all.iter().filter(|status| **status != Status::Pending).count())
    });
    let ticks_nothing_new = |base: &LoadedPlan| {
        let (then, now) = (boxes(&base.plan), boxes(&loaded.plan));
        match base.location == *location {
            true => then.0 > 0 && now.1 <= then.1,
            false => then == now && txn.io.node(&base.location.file(Role::Plan)).is_none(),
        }
    };
    !layouts::is_taken_up(txn.io, location)
        && (layouts::of(location).is_put_away(location) || bases.iter().any(ticks_nothing_new))
}

/// What tells that a phase has moved. Going on with one that was begun neither starts nor completes it.
fn state(phase: &Phase) -> (&str, &str, Status, Option<Settled<'_>>) {
    let done = (phase.verify.as_deref(), phase.tasks.len(), phase.open_tasks().count());
    (&phase.id, &phase.title, phase.status, phase.status.is_settled().then_some(done))
}

/// A settled phase's check, and how many tasks it has in all and open.
type Settled<'a> = (Option<&'a str>, usize, usize);
