//! The report on a plan.

use pace_core::Result;
use pace_core::layout::Zone;
use pace_core::ledger::{PROOF_AGENT, Record, lines};
use pace_core::report::Report;
use pace_core::world::World;

use crate::disk::Disk;
use crate::{Project, ledger, transaction};

/// How many of the agents' latest events a report draws on. Approvals and evidence are never cut.
const MOST_EVENTS: usize = 10_000;

impl Project {
    /// An account of the plan, or of the one that was last closed here. With `since`, its files include all
    /// that differ from the merge base with that revision, whoever changed them.
    pub fn report(&self, since: Option<&str>) -> Result<Report> {
        let disk = self.disk(false)?;
        let changed = since.map_or(Ok(Vec::new()), |base| changed_since(&disk, base))?;
        transaction::read(&disk, &self.caller, |scene| {
            let work = scene.work().or_else(|none| scene.last_closed()?.ok_or(none).map(Into::into))?;
            let mut events = ledger::latest(&disk, &work.place, MOST_EVENTS)?;
            let is_cut = events.len() == MOST_EVENTS;
            events.retain(|record| record.entry.agent != PROOF_AGENT);
            events.extend(lines::<Record>(&disk.read(&work.place.ledger(PROOF_AGENT))?.unwrap_or_default()));
            // Ticks repeat across branches, so time comes first.
            events.sort_by_key(|record| (record.ts, record.tick));
            let mut report = Report::of(scene, &work, events, changed)?;
            report
                .caveats
                .extend(is_cut.then(|| format!("Only the latest {MOST_EVENTS} events are covered.")));
            Ok(report)
        })
    }
}

fn changed_since(disk: &Disk, base: &str) -> Result<Vec<String>> {
    let (checkout, root_has_plan) = (disk.repository_for_since()?, disk.site.has_root_plan(disk));
    let changed = checkout.changed_since(&checkout.merge_base(base)?, &disk.site.root)?;
    let names = changed.iter().map(|path| disk.site.shown(path).iter().collect::<Vec<_>>().join("/"));
    Ok(names.filter(|path| !Zone::is_bookkeeping(path, root_has_plan)).collect())
}
