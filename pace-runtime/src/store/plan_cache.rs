//! Parsed plans, kept for hooks, `list` and `ledger append`, which would otherwise spend much of their time parsing
//! the same text again. `status` and `check-complete` always read the text itself.

use pace_core::base::text::hash32;
use pace_core::event::EventKind;
use pace_core::plan::Plan;
use pace_core::project::location::PlanLocation;

use super::project_files::ProjectFiles;
use crate::store::local;

/// Plans share this many files, so that none ever needs clearing away.
const SLOTS: u32 = 16;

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
        if let Some((body, hash)) = saved.split_last_chunk().filter(|_| self == Self::Use && files.writable)
            && seal(key, body) == *hash
        {
            return String::from_utf8_lossy(body).into();
        }
        let found = search();
        let bytes = [found.as_bytes(), &seal(key, found.as_bytes())].concat();
        if files.writable && bytes != saved {
            let _ = local::overwrite(&file, &bytes);
        }
        found
    }

    /// The plan at `location`, whose text is `text`.
    pub fn parse(self, files: ProjectFiles, location: &PlanLocation, text: &str) -> Plan {
        if self == Self::Bypass {
            return location.layout.parse(text);
        }
        let file = local::dir(files.project).join(format!("plan-{}", hash32(location.dir.as_str()) % SLOTS));
        let saved = local::read_own(&file).unwrap_or_default();
        if let Some((body, hash)) = saved.split_last_chunk().filter(|_| self != Self::Renew)
            && seal(text, body) == *hash
            && let Ok(plan) = borsh::from_slice(body)
        {
            return plan;
        }
        let plan = location.layout.parse(text);
        if files.writable
            && let Ok(mut bytes) = borsh::to_vec(&plan)
        {
            bytes.extend(seal(text, &bytes));
            if bytes != saved {
                // A write that fails or is cut short breaks the seal, and costs only time.
                let _ = local::overwrite(&file, &bytes);
            }
        }
        plan
    }
}

/// Ties the saved `body` to the text and to the release that parsed it.
fn seal(text: &str, body: &[u8]) -> [u8; 8] {
    let parts = [env!("CARGO_PKG_VERSION").as_bytes(), text.as_bytes(), body];
    parts.into_iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part, seed)).to_le_bytes()
}
