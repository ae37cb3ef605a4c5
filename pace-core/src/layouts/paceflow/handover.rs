//! Taking a project over from the tool that had it before, at the first sign of work and no sooner.

use camino::Utf8Path;

use crate::base::text::with_lines;
use crate::layouts::native::attestation;
use crate::layouts::paceflow;
use crate::project::loaded_plan::{ADOPTED, LoadedPlan};
use crate::project::paths::{LOCAL, PACE};
use crate::txn::{Effect, Txn};

impl Txn<'_> {
    /// Records what can be believed only until an agent has had the chance to edit the plan.
    pub(crate) fn take_over(&mut self) {
        let Ok(chosen) = self.chosen() else { return };
        let emptied = || LoadedPlan::load(self.io, self.plans().artifacts()?).ok().map(Into::into);
        let Some(loaded) = chosen.map(|(loaded, _)| loaded).or_else(emptied) else { return };
        attestation::secure(self, &loaded);
        self.record_inherited(&loaded);
    }

    /// Asks for what `loaded` has inherited to be written to its ledger, once.
    pub(crate) fn record_inherited(&mut self, loaded: &LoadedPlan) {
        let is_asked =
            |effect: &Effect| matches!(effect, Effect::Record { entry, .. } if entry.event == ADOPTED);
        if loaded.inherited.is_empty() || self.effects.iter().any(is_asked) {
            return;
        }
        if let Some((file, owner)) = paceflow::owner_mark(self.io, self.project, &loaded.location) {
            self.write(file, owner);
        }
        let record = |entry| Effect::Record {
            location: loaded.location.clone(),
            entry: Box::new(entry),
            at: self.now,
        };
        self.effects.extend(loaded.inherited.iter().cloned().map(record));
    }

    /// PACEflow has git ignore all of `.pace`. Before `file` is written there, lets git see what a team shares.
    pub(crate) fn keep_visible(&mut self, file: &Utf8Path) {
        const SHARED: [&str; 11] = [
            "!/.gitignore",
            "!/config.toml",
            "!/spec.md",
            "!/imported",
            "!/synced-plans",
            "!/decisions/",
            "!/decisions/**",
            "!/doctrines/",
            "!/doctrines/**",
            "!/sources/",
            "!/sources/**",
        ];
        let root = &self.project.root;
        if !file.starts_with(root.join(PACE))
            || file.starts_with(root.join(LOCAL))
            || file.ends_with(".gitignore")
        {
            return;
        }
        let ignore = root.join(PACE).join(".gitignore");
        let Ok(Some(old)) = self.read_text(&ignore) else { return };
        let new = with_lines(&old.content, &SHARED);
        if old.content.lines().any(|line| line.trim() == "*") && new != old.content {
            self.write(ignore, old.encode(&new));
        }
    }
}
