//! The report on a branch, or on one plan.

use pace_core::Result;
use pace_core::commands::report::Report;
use pace_core::project::io::ProjectIo;
use pace_core::records::ledger::{PROOF_AGENT, Record, lines};

use super::CheckOptions;
use crate::store::ledger;
use crate::{Project, txn};

/// How many of the agents' latest events a report on a plan draws on. Approvals and evidence are never cut.
const MOST_EVENTS: usize = 10_000;

impl Project {
    /// An account of all the work since the branch parted from `since`, or from the base that pace finds. Where there
    /// is none, or a plan is named, it is of that plan or of the one that was last closed here. It runs no check.
    pub fn report(&self, since: Option<&str>) -> Result<Report> {
        let on_branch = |base: &str| {
            let options = CheckOptions { since: Some(base.into()), ..CheckOptions::default() };
            self.review(&options, &mut ()).map(|(_, report)| report)
        };
        if let Some(base) = since {
            return on_branch(base);
        }
        let base = if self.caller.plan.is_none() { self.own_base()? } else { None };
        let Some(base) = base else { return self.report_on_plan() };
        let mut report = on_branch(&base)?;
        // A clone of a checkout takes the branch that was checked out there for the default.
        let other = || crate::git::Checkout::containing(&self.dir)?.default_other_than(&base);
        if let Some(other) = report.is_empty().then(other).flatten() {
            report = on_branch(other).unwrap_or(report);
        }
        Ok(if report.is_empty() { self.report_on_plan().unwrap_or(report) } else { report })
    }

    fn report_on_plan(&self) -> Result<Report> {
        let opened = self.opened(false)?;
        txn::read(&opened, &self.caller, |txn| {
            txn.look_at_open_work()?;
            let loaded = txn.required_plan().or_else(|mut none| {
                none.hint = format!(
                    "For a report on the branch, name its base: `pace report --since origin/main`. {}",
                    none.hint
                );
                txn.last_closed()?.ok_or(none).map(Into::into)
            })?;
            let mut events = ledger::latest(opened.files(), &loaded.location, MOST_EVENTS)?;
            let is_cut = events.len() == MOST_EVENTS;
            events.retain(|record| record.entry.agent != PROOF_AGENT);
            events.extend(lines::<Record>(
                &opened.read(&loaded.location.ledger(PROOF_AGENT))?.unwrap_or_default(),
            ));
            // Ticks repeat across branches, so time comes first.
            events.sort_by_key(|record| (record.ts, record.tick));
            let mut report = Report::of_plan(txn, &loaded, events)?;
            report
                .caveats
                .extend(is_cut.then(|| format!("Only the latest {MOST_EVENTS} events are covered.")));
            Ok(report)
        })
    }
}
