//! The report on a plan.

use pace_core::commands::report::Report;
use pace_core::project::io::ProjectIo;
use pace_core::records::ledger::{PROOF_AGENT, Record, lines};
use pace_core::{Result, layouts};

use crate::store::ledger;
use crate::txn::open_project::OpenProject;
use crate::{Project, txn};

/// How many of the agents' latest events a report draws on. Approvals and evidence are never cut.
const MOST_EVENTS: usize = 10_000;

impl Project {
    /// An account of the plan, or of the one that was last closed here. With `since`, its files include all
    /// that differ from the merge base with that revision, whoever changed them.
    pub fn report(&self, since: Option<&str>) -> Result<Report> {
        let opened = self.opened(false)?;
        let changed = since.map_or(Ok(Vec::new()), |base| changed_since(&opened, base))?;
        txn::read(&opened, &self.caller, |txn| {
            let loaded =
                txn.required_plan().or_else(|none| txn.last_closed()?.ok_or(none).map(Into::into))?;
            let mut events = ledger::latest(opened.files(), &loaded.location, MOST_EVENTS)?;
            let is_cut = events.len() == MOST_EVENTS;
            events.retain(|record| record.entry.agent != PROOF_AGENT);
            events.extend(lines::<Record>(
                &opened.read(&loaded.location.ledger(PROOF_AGENT))?.unwrap_or_default(),
            ));
            // Ticks repeat across branches, so time comes first.
            events.sort_by_key(|record| (record.ts, record.tick));
            let mut report = Report::of(txn, &loaded, events, changed)?;
            report
                .caveats
                .extend(is_cut.then(|| format!("Only the latest {MOST_EVENTS} events are covered.")));
            Ok(report)
        })
    }
}

fn changed_since(opened: &OpenProject, base: &str) -> Result<Vec<String>> {
    let (checkout, is_bookkeeping) =
        (opened.repository_for_since()?, layouts::bookkeeping(opened, &opened.project));
    let changed = checkout.changed_since(&checkout.merge_base(base)?, &opened.project.root)?;
    let names = changed.iter().map(|path| opened.project.shown(path).iter().collect::<Vec<_>>().join("/"));
    Ok(names.filter(|path| !is_bookkeeping(path)).collect())
}
