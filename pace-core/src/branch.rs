//! What a branch has done to the plans since its base, which is all that `check-complete --since` judges.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;
use crate::layout::{Layout, Place, Role, ledger_agent};
use crate::ledger::{self, Entry, PROOF_AGENT};
use crate::plan::{Phase, Status, Verdict};
use crate::proof::Proofs;
use crate::scene::Scene;
use crate::text::Text;
use crate::verdict::{Case, Shortfall};
use crate::work::{Work, named};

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
    pub fn cases(&self, scene: &Scene) -> Result<(Vec<Case>, Vec<Shortfall>)> {
        let is_wanted = |place: &Place| scene.caller.plan.as_ref().is_none_or(|id| *id == place.id);
        let selected = scene.caller.plan.as_ref().map(|id| scene.plans().named(id)).transpose()?;
        let (mut cases, mut accounted) = (Vec::new(), HashSet::new());
        let bases: Vec<_> =
            self.open_at_base(scene).map(|place| self.at_base(&place)).collect::<Result<_>>()?;
        let plans = scene.plans();
        let own = plans.open().chain(plans.closed()).filter(|_| selected.is_none());
        for place in selected.clone().into_iter().chain(own).filter(|place| self.touches(place)) {
            let mut work = Work::load(scene.world, place)?;
            let then = self.place_at_base(scene, &work, &bases)?;
            let abandoned = work.is_closed()
                && work.proofs.closing.as_ref().is_some_and(|closing| closing.verdict != Verdict::Complete);
            // Only what was put away unfinished is lost. A plan's own verdict names the approved phases that it lacks.
            let is_put_away = |phase: &&Phase| work.is_closed() && !abandoned && !phase.status.is_settled();
            let put_away: HashSet<_> =
                work.plan.phases.iter().filter(is_put_away).map(|phase| work.hashes(phase).subject).collect();
            let present = work.plan.phases.iter().map(|phase| work.hashes(phase).subject);
            let kept =
                present.chain(work.proofs.approved.keys().cloned()).filter(|one| !put_away.contains(one));
            accounted.extend(kept.map(|subject| (then.dir.clone(), subject)));
            if !abandoned {
                let moved = self.moved(scene, &mut work, &then)?;
                cases.push(Case { work, only: Some(moved) });
            }
        }
        let mut lost = Vec::new();
        for base in bases.iter().filter(|base| is_wanted(&base.place) && scene.policy().approval) {
            let is_lost = |phase: &&Phase| {
                let subject = base.hashes(phase).subject;
                !phase.status.is_settled()
                    && base.proofs.approved.contains_key(&subject)
                    && !accounted.contains(&(base.place.dir.clone(), subject))
            };
            lost.extend(base.plan.phases.iter().find(is_lost).map(|phase| Shortfall {
                file: Some(scene.site.shown(&base.place.file(Role::Plan)).into()),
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

    /// The changed files in the directory of `place`.
    fn changed_in<'s>(&'s self, place: &'s Place) -> impl Iterator<Item = &'s Utf8PathBuf> {
        let below = self.changed.range(place.dir.clone()..).take_while(|file| file.starts_with(&place.dir));
        below.filter(|file| file.parent() == Some(&place.dir))
    }

    fn changed_ledgers<'s>(&'s self, place: &'s Place) -> impl Iterator<Item = &'s Utf8PathBuf> {
        self.changed_in(place).filter(|file| file.file_name().and_then(ledger_agent).is_some())
    }

    fn touches(&self, place: &Place) -> bool {
        place.plan_files().any(|file| self.changed.contains(&file))
            || self.changed_ledgers(place).next().is_some()
    }

    /// The places where an open plan may have been whose text has changed or gone.
    fn open_at_base<'s>(&'s self, scene: &'s Scene) -> impl Iterator<Item = Place> + 's {
        let root = &scene.site.root;
        let ids: BTreeSet<_> = self.changed.iter().filter_map(|file| file.parent()?.file_name()).collect();
        let artifacts =
            Place { id: crate::artifacts::PLAN_ID.into(), layout: Layout::Artifacts, ..Place::root(root) };
        let places = ids.into_iter().map(|id| Place::named(root, id)).chain([Place::root(root), artifacts]);
        places.filter(|place| place.plan_files().any(|file| self.changed.contains(&file)))
    }

    fn text_at_base(&self, file: &Utf8Path) -> Result<String> {
        Ok(Text::decode(&(self.file_at_base)(file)?.unwrap_or_default()).unwrap_or_default().content)
    }

    fn at_base(&self, place: &Place) -> Result<Work> {
        let proofs = Proofs::new((self.file_at_base)(&place.ledger(PROOF_AGENT))?.unwrap_or_default());
        Ok(Work::of_plan(
            place.clone(),
            Text::default(),
            place.parse(|file| self.text_at_base(file))?,
            proofs,
        ))
    }

    /// Where `work` was. Closing and reopening move a plan; one that was renamed is known by its approvals.
    fn place_at_base(&self, scene: &Scene, work: &Work, bases: &[Work]) -> Result<Place> {
        let (root, place) = (&scene.site.root, &work.place);
        if !place.plan_files().any(|file| self.changed.contains(&file)) {
            return Ok(place.clone());
        }
        for then in [place.clone(), Place::named(root, &place.id), Place::archived(root, &place.id)] {
            let file = then.file(Role::Plan);
            if (then == *place || self.changed.contains(&file)) && (self.file_at_base)(&file)?.is_some() {
                return Ok(then);
            }
        }
        let is_forerunner = |base: &&Work| {
            let approved = &base.proofs.approved;
            scene.world.node(&base.place.file(Role::Plan)).is_none()
                && !approved.is_empty()
                && approved.keys().all(|subject| work.proofs.approved.contains_key(subject))
        };
        Ok(bases.iter().find(is_forerunner).map_or(place, |base| &base.place).clone())
    }

    /// The ids of the phases that the branch started or completed. Those that it put away too are added to `work`.
    fn moved(&self, scene: &Scene, work: &mut Work, then: &Place) -> Result<BTreeSet<String>> {
        let mut base = then.parse(|file| self.text_at_base(file))?.phases;
        base.extend(then.shelved(|file| self.text_at_base(file))?);
        let mut shelved =
            work.place.shelved(|file| Ok(scene.read_text(file)?.unwrap_or_default().content))?;
        // What another tool put away, pace can no longer put to a person.
        shelved.retain(|phase| phase.status == Status::Complete && scene.policy().allows(work, phase));
        work.plan.phases.extend(shelved);

        // A phase that was reopened and completed again may read as it did; then only the ledger tells.
        let mut completions = BTreeMap::new();
        for file in self.changed_ledgers(&work.place) {
            let before = (self.file_at_base)(&then.dir.join(file.file_name().unwrap_or_default()))?;
            for (bytes, step) in [(scene.world.read(file)?, 1), (before, -1)] {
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
        let begun = work.plan.phases.iter().filter(|phase| phase.status != Status::Pending);
        Ok(begun.filter(has_moved).map(|phase| phase.id.clone()).collect())
    }
}

/// What tells that a phase has moved. Going on with one that was begun neither starts nor completes it.
fn state(phase: &Phase) -> (&str, &str, Status, Option<Outcome<'_>>) {
    let done = (phase.verify.as_deref(), phase.tasks.len(), phase.open_tasks().count());
    (&phase.id, &phase.title, phase.status, phase.status.is_settled().then_some(done))
}

/// A settled phase's check, and how many tasks it has in all and open.
type Outcome<'a> = (Option<&'a str>, usize, usize);
