//! The ledger, and where a plan is.

use camino::Utf8PathBuf;
use pace_core::Result;
use pace_core::layouts::LayoutName;
use pace_core::layouts::resolve::Why;
use pace_core::project::location::PlanLocation;
use pace_core::records::ledger::{Entry, Record, Summary};
use serde::Serialize;

use crate::project::PATIENCE;
use crate::store::ledger;
use crate::store::plan_cache::PlanCache;
use crate::sys::batch::Batch;
use crate::{Project, txn};

/// The chosen plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Resolved {
    /// The name by which commands select it.
    pub id: String,
    /// The directory of its files.
    #[cfg_attr(feature = "schema", schemars(with = "pace_core::base::schema::Path"))]
    pub dir: Utf8PathBuf,
    /// How they are laid out.
    pub layout: LayoutName,
    /// It has been closed and moved to the archive.
    pub archived: bool,
    /// Why it was chosen.
    pub why: Why,
}

/// An event that was appended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Appended {
    /// The ledger that it went to.
    #[cfg_attr(feature = "schema", schemars(with = "pace_core::base::schema::Path"))]
    pub file: Utf8PathBuf,
    /// The event.
    #[serde(flatten)]
    pub record: Record,
}

impl Project {
    /// The plan that commands here act on, if there is one.
    pub fn resolve_plan_dir(&self) -> Result<Option<Resolved>> {
        let Some((loaded, why)) = self.read(|txn| txn.chosen())? else { return Ok(None) };
        let PlanLocation { id, dir, layout, archived, .. } = loaded.location.clone();
        Ok(Some(Resolved { id, dir, layout: LayoutName(layout.name), archived, why }))
    }

    /// Appends an event to the plan's ledger. Approvals and evidence cannot be appended.
    pub fn ledger_append(&self, mut entry: Entry) -> Result<Appended> {
        if entry.agent.is_empty() {
            entry.agent = self.caller.agent.clone().unwrap_or_default();
        }
        let (entry, mut opened) = (entry.admitted()?, self.existing()?);
        opened.plan_cache = PlanCache::Use;
        txn::write(&opened, &self.caller, PATIENCE, |txn| {
            let loaded = txn.required_plan()?;
            let file = loaded.location.ledger(&entry.agent);
            let mut batch = Batch::default();
            let record =
                ledger::append(opened.files(), &mut batch, &loaded.location, vec![(entry, txn.now)], None)?
                    .remove(0);
            batch.commit()?;
            Ok(Appended { file, record })
        })
    }

    /// The state of the plan's run.
    pub fn ledger_summary(&self) -> Result<Summary> {
        let opened = self.opened(false)?;
        txn::read(&opened, &self.caller, |txn| ledger::summary(opened.files(), &*txn.required_plan()?))
    }

    /// The plan's latest events, at most `count`, oldest first.
    pub fn ledger(&self, count: usize) -> Result<Vec<Record>> {
        let opened = self.opened(false)?;
        txn::read(&opened, &self.caller, |txn| {
            ledger::latest(opened.files(), &txn.required_plan()?.location, count)
        })
    }
}
