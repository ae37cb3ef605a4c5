//! Taking a project over from PACEflow, at the first sign of work and no sooner.

use super::{LAYOUT, find};
use crate::base::text::with_lines;
use crate::project::changes::{Changes, Effect};
use crate::project::loaded_plan::ADOPTED;
use crate::project::paths::PACE;

/// Claims the vault's directory for this project, once pace has taken over the artifacts in it.
pub(super) fn claim_vault(changes: &mut Changes) {
    let mark = changes.effects.iter().find_map(|effect| match effect {
        Effect::Record { location, entry, .. } if entry.event == ADOPTED && *location.layout == LAYOUT => {
            find::owner_mark(changes.io, changes.project, location)
        }
        _ => None,
    });
    if let Some((file, owner)) = mark {
        changes.write(file, owner);
    }
}

/// PACEflow has git ignore all of `.pace`. When a file is written there, lets git see what a team shares.
pub(super) fn keep_visible(changes: &mut Changes) {
    const FILES: [&str; 5] = [".gitignore", "config.toml", "spec.md", "imported", "synced-plans"];
    const DIRS: [&str; 6] =
        ["decisions", "doctrines", "sources", "fixes", "changed-settings", "changed-tests"];
    let dir = changes.project.root.join(PACE);
    if !changes
        .effects
        .iter()
        .any(|effect| matches!(effect, Effect::Write { path, .. } if path.starts_with(&dir)))
    {
        return;
    }
    let ignore = dir.join(".gitignore");
    let Ok(Some(old)) = changes.read_text(&ignore) else { return };
    let dirs = DIRS.iter().flat_map(|dir| [format!("!/{dir}/"), format!("!/{dir}/**")]);
    let shared: Vec<_> = FILES.iter().map(|file| format!("!/{file}")).chain(dirs).collect();
    let new = with_lines(&old.content, &shared);
    if old.content.lines().any(|line| line.trim() == "*") && new != old.content {
        changes.write(ignore, old.encode(&new));
    }
}
