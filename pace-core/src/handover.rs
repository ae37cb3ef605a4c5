//! Taking a project over from the tool that had it before, at the first sign of work and no sooner.

use camino::Utf8Path;

use crate::artifacts;
use crate::layout::{LOCAL, PACE};
use crate::pwf::attestation;
use crate::scene::{Effect, Scene};
use crate::text::with_lines;
use crate::work::{ADOPTED, Work};

impl Scene<'_> {
    /// Records what can be believed only until an agent has had the chance to edit the plan.
    pub(crate) fn take_over(&mut self) {
        let Ok(chosen) = self.chosen() else { return };
        let emptied = || Work::load(self.world, self.plans().artifacts()?).ok().map(Into::into);
        let Some(work) = chosen.map(|(work, _)| work).or_else(emptied) else { return };
        attestation::secure(self, &work);
        self.record_inherited(&work);
    }

    /// Asks for what `work` has inherited to be written to its ledger, once.
    pub(crate) fn record_inherited(&mut self, work: &Work) {
        let is_asked =
            |effect: &Effect| matches!(effect, Effect::Record { entry, .. } if entry.event == ADOPTED);
        if work.inherited.is_empty() || self.effects.iter().any(is_asked) {
            return;
        }
        if let Some((file, owner)) = artifacts::owner_mark(self.world, self.site, &work.place) {
            self.write(file, owner);
        }
        let record =
            |entry| Effect::Record { place: work.place.clone(), entry: Box::new(entry), at: self.now };
        self.effects.extend(work.inherited.iter().cloned().map(record));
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
        let root = &self.site.root;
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
