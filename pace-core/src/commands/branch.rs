//! What a branch has done to the plans since its base, which is all that `check-complete --since` judges.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::text::Text;
use crate::plan::{Phase, Status, Verdict};
use crate::project::loaded_plan::{LoadedPlan, named};
use crate::project::location::{PlanLocation, Role};
use crate::project::paths::{PathKind, ledger_agent};
use crate::records::ledger::{self, Entry, PROOF_AGENT};
use crate::records::proof::Proofs;
use crate::txn::Txn;
use crate::verdict::{PlanToJudge, Unmet};
use crate::{Result, layouts};

/// A checkout, compared with an earlier commit.
pub struct Branch<'a> {
    /// The files that differ, deleted ones included.
    pub changed: BTreeSet<Utf8PathBuf>,
    /// What a file held in that commit, if it was there.
    pub file_at_base: &'a dyn Fn(&Utf8Path) -> Result<Option<Vec<u8>>>,
}

impl Branch<'_> {
    /// The plans that it changed and did not abandon, each with the phases that it moved; and the approved work that it
    /// made disappear.
    pub fn cases(&self, txn: &Txn) -> Result<(Vec<PlanToJudge>, Vec<Unmet>)> {
        let is_wanted =
            |location: &PlanLocation| txn.caller.plan.as_ref().is_none_or(|id| *id == location.id);
        let selected = txn.caller.plan.as_ref().map(|id| txn.plans().named(id)).transpose()?;
        let (mut cases, mut accounted) = (Vec::new(), HashSet::new());
        let bases: Vec<_> =
            self.open_at_base(txn).map(|location| self.at_base(&location)).collect::<Result<_>>()?;
        let plans = txn.plans();
        let mut own: Vec<_> = plans.open().chain(plans.closed()).collect();
        // Another tool's feature may have been ticked off with pace never having seen it.
        let stated = self.changed.iter().filter_map(|file| layouts::stated_by(&txn.project.root, file));
        let is_feature = |location: &PlanLocation| {
            let kind = layouts::path_kind(txn.io, txn.project, &location.file(Role::Plan));
            kind == Some(PathKind::Planning(Role::Plan))
                && location.kept_at.iter().any(|file| txn.io.node(file).is_some())
        };
        let unseen: Vec<_> =
            stated.filter(|location| is_feature(location) && !own.contains(location)).collect();
        own.extend(unseen);
        own.retain(|_| selected.is_none());
        for location in selected.clone().into_iter().chain(own).filter(|location| self.touches(location)) {
            let mut loaded = layouts::load(txn.io, location)?;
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
            if !abandoned {
                let moved = self.moved(txn, &mut loaded, &then)?;
                // To archive a change is to call all of it done.
                let is_put_away = layouts::features::is_archived(&loaded.location)
                    && self.changed.contains(&loaded.location.file(Role::Plan));
                let is_whole = is_put_away && layouts::features::is_taken_up(txn.io, &loaded.location);
                let open = loaded.plan.phases.iter().filter(|phase| is_whole && !phase.status.is_settled());
                let only = moved.into_iter().chain(open.map(|phase| phase.id.clone())).collect();
                cases.push(PlanToJudge { loaded, only: Some(only) });
            }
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
        Ok((cases, lost))
    }

    /// The changed files in the directory of `location`.
    fn changed_in<'s>(&'s self, location: &'s PlanLocation) -> impl Iterator<Item = &'s Utf8PathBuf> {
        let below =
            self.changed.range(location.dir.clone()..).take_while(|file| file.starts_with(&location.dir));
        below.filter(|file| file.parent() == Some(&location.dir))
    }

    fn changed_ledgers<'s>(&'s self, location: &'s PlanLocation) -> impl Iterator<Item = &'s Utf8PathBuf> {
        self.changed_in(location).filter(|file| file.file_name().and_then(ledger_agent).is_some())
    }

    fn touches(&self, location: &PlanLocation) -> bool {
        location.plan_files().any(|file| self.changed.contains(&file))
            || self.changed_ledgers(location).next().is_some()
    }

    /// The places where an open plan may have been whose text has changed or gone.
    fn open_at_base<'s>(&'s self, txn: &'s Txn) -> impl Iterator<Item = PlanLocation> + 's {
        let stated = self.changed.iter().filter_map(|file| layouts::stated_by(&txn.project.root, file));
        stated.map(|location| (location.file(Role::Plan), location)).collect::<BTreeMap<_, _>>().into_values()
    }

    fn text_at_base(&self, file: &Utf8Path) -> Result<String> {
        Ok(Text::decode(&(self.file_at_base)(file)?.unwrap_or_default()).unwrap_or_default().content)
    }

    fn at_base(&self, location: &PlanLocation) -> Result<LoadedPlan> {
        let proofs = Proofs::new((self.file_at_base)(&location.ledger(PROOF_AGENT))?.unwrap_or_default());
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
            if (then == *location || self.changed.contains(&file)) && (self.file_at_base)(&file)?.is_some() {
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
    fn moved(&self, txn: &Txn, loaded: &mut LoadedPlan, then: &PlanLocation) -> Result<BTreeSet<String>> {
        let mut base = layouts::parse(then, |file| self.text_at_base(file))?.phases;
        base.extend(layouts::archived_phases(then, |file| self.text_at_base(file))?);
        let mut archived_phases = layouts::archived_phases(&loaded.location, |file| {
            Ok(txn.read_text(file)?.unwrap_or_default().content)
        })?;
        // What another tool put away, pace can no longer put to a person.
        archived_phases
            .retain(|phase| phase.status == Status::Complete && txn.policy().allows(loaded, phase));
        loaded.plan.phases.extend(archived_phases);

        // A phase that was reopened and completed again may read as it did; then only the ledger tells.
        let mut completions = BTreeMap::new();
        for file in self.changed_ledgers(&loaded.location) {
            let before = (self.file_at_base)(&then.dir.join(file.file_name().unwrap_or_default()))?;
            for (bytes, step) in [(txn.io.read(file)?, 1), (before, -1)] {
                let bytes = bytes.unwrap_or_default();
                let entries = ledger::lines_with::<Entry>(&bytes, ledger::PHASE_COMPLETE);
                for entry in entries.filter(|entry| entry.event == ledger::PHASE_COMPLETE) {
                    *completions.entry(entry.phase).or_insert(0) += step;
                }
            }
        }
        let unmoved: HashSet<_> = base.iter().map(state).collect();
        let has_moved = |phase: &&Phase| {
            !unmoved.contains(&state(phase)) || completions.get(&phase.id).is_some_and(|&more| more > 0)
        };
        let begun = loaded.plan.phases.iter().filter(|phase| phase.status != Status::Pending);
        Ok(begun.filter(has_moved).map(|phase| phase.id.clone()).collect())
    }
}

/// What tells that a phase has moved. Going on with one that was begun neither starts nor completes it.
fn state(phase: &Phase) -> (&str, &str, Status, Option<Settled<'_>>) {
    let done = (phase.verify.as_deref(), phase.tasks.len(), phase.open_tasks().count());
    (&phase.id, &phase.title, phase.status, phase.status.is_settled().then_some(done))
}

/// A settled phase's check, and how many tasks it has in all and open.
type Settled<'a> = (Option<&'a str>, usize, usize);
