//! Parsed plans, kept for hooks, `list` and `ledger append`, which would otherwise spend much of their time parsing
//! the same text again. `status` and `check-complete` always read the text itself.

use std::sync::{Arc, Mutex, PoisonError};

use pace_core::base::text::hash32;
use pace_core::event::EventKind;
use pace_core::plan::Plan;
use pace_core::project::location::PlanLocation;

use super::project_files::ProjectFiles;
use crate::store::local;
use crate::sys::sealed;

/// Plans share this many files, so that none ever needs clearing away.
const SLOTS: u32 = 16;

/// What one release has parsed is of no use to another.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The plan that this process last took from the cache, by its key. A program that embeds pace asks for the same one
/// at every event.
static LATEST: Mutex<Option<(String, Arc<Plan>)>> = Mutex::new(None);

/// What a decision does with the cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PlanCache {
    Bypass,
    Use,

    /// Writes without reading, so that what another build of pace parsed does not outlast a session.
    Renew,
}

impl PlanCache {
    /// For the hook of this event.
    pub fn at(event: &EventKind) -> Self {
        if matches!(event, EventKind::SessionStarted { .. }) { Self::Renew } else { Self::Use }
    }

    /// What `search` gives, or gave last time with the same `key`. Only hooks take the old answer.
    pub fn remembered(
        self,
        files: ProjectFiles,
        name: &str,
        key: &str,
        search: &dyn Fn() -> String,
    ) -> String {
        let file =
            local::dir(files.project).join(format!("{name}-{}", hash32(files.project.root.as_str()) % SLOTS));
        let saved = local::read_own(&file).unwrap_or_default();
        if let Some(body) =
            sealed::open(&[RELEASE, key], &saved).filter(|_| self == Self::Use && files.writable)
        {
            return String::from_utf8_lossy(body).into();
        }
        let found = search();
        let bytes = sealed::seal(&[RELEASE, key], found.clone().into());
        if files.writable && bytes != saved {
            let _ = local::overwrite(&file, &bytes);
        }
        found
    }

    /// The plan at `location`, whose text is `text`.
    pub fn parse(self, files: ProjectFiles, location: &PlanLocation, text: &str) -> Arc<Plan> {
        if self == Self::Bypass {
            return location.layout.parse(text).into();
        }
        let key = format!("{} {:x}", location.dir, xxhash_rust::xxh3::xxh3_128(text.as_bytes()));
        let latest = || LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, plan)) = latest().as_ref().filter(|(known, _)| *known == key && self == Self::Use) {
            return Arc::clone(plan);
        }
        let plan = Arc::new(self.parse_saved(files, location, text, &key));
        *latest() = Some((key, Arc::clone(&plan)));
        plan
    }

    /// The same by way of the file in local state, whose content holds for `key` alone.
    fn parse_saved(self, files: ProjectFiles, location: &PlanLocation, text: &str, key: &str) -> Plan {
        let file = local::dir(files.project).join(format!("plan-{}", hash32(location.dir.as_str()) % SLOTS));
        let saved = local::read_own(&file).unwrap_or_default();
        if let Some(body) = sealed::open(&[RELEASE, key], &saved).filter(|_| self != Self::Renew)
            && let Ok(plan) = borsh::from_slice(body)
        {
            return plan;
        }
        let plan = location.layout.parse(text);
        if files.writable
            && let Ok(body) = borsh::to_vec(&plan)
        {
            let bytes = sealed::seal(&[RELEASE, key], body);
            if bytes != saved {
                // A write that fails or is cut short breaks the seal, and costs only time.
                let _ = local::overwrite(&file, &bytes);
            }
        }
        plan
    }
}
