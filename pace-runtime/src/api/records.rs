//! The ledger, the log, and where a plan is.

use camino::Utf8PathBuf;
use pace_core::Result;
use pace_core::layout::Place;
use pace_core::ledger::{Entry, Record, Summary};
use pace_core::log::LogEntry;
use pace_core::resolve::Why;
use serde::Serialize;

use crate::batch::Batch;
use crate::local::Local;
use crate::plan_cache::PlanCache;
use crate::project::PATIENCE;
use crate::{Project, ledger, transaction};

/// The chosen plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Resolved {
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
    /// Why it was chosen.
    pub why: Why,
}

/// An event that was appended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Appended {
    /// The ledger that it went to.
    #[cfg_attr(feature = "schema", schemars(with = "pace_core::schema::Path"))]
    pub file: Utf8PathBuf,
    /// The event.
    #[serde(flatten)]
    pub record: Record,
}

impl Project {
    /// The plan that commands here act on, if there is one.
    pub fn resolve_plan_dir(&self) -> Result<Option<Resolved>> {
        self.read(|scene| Ok(scene.chosen()?.map(|(work, why)| Resolved { place: work.place.clone(), why })))
    }

    /// Appends an event to the plan's ledger. Approvals and evidence cannot be appended.
    pub fn ledger_append(&self, mut entry: Entry) -> Result<Appended> {
        if entry.agent.is_empty() {
            entry.agent = self.caller.agent.clone().unwrap_or_default();
        }
        let (entry, mut disk) = (entry.admitted()?, self.existing()?);
        disk.plan_cache = PlanCache::Use;
        transaction::write(&disk, &self.caller, PATIENCE, |scene| {
            let work = scene.work()?;
            let file = work.place.ledger(&entry.agent);
            let mut batch = Batch::default();
            let record = ledger::append(&disk, &mut batch, &work.place, vec![(entry, scene.now)])?.remove(0);
            batch.commit()?;
            Ok(Appended { file, record })
        })
    }

    /// The state of the plan's run.
    pub fn ledger_summary(&self) -> Result<Summary> {
        let disk = self.disk(false)?;
        transaction::read(&disk, &self.caller, |scene| ledger::summary(&disk, &*scene.work()?))
    }

    /// The plan's latest events, at most `count`, oldest first.
    pub fn ledger(&self, count: usize) -> Result<Vec<Record>> {
        let disk = self.disk(false)?;
        transaction::read(&disk, &self.caller, |scene| ledger::latest(&disk, &scene.work()?.place, count))
    }

    /// The latest refusals, holds, warnings, fixes and failures, at most `count`, oldest first.
    pub fn log(&self, count: usize) -> Result<Vec<LogEntry>> {
        let mut entries = Local::shared(&self.site())?.read_log()?;
        Ok(entries.split_off(entries.len().saturating_sub(count)))
    }
}
