//! Which files an install consists of.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use pace_adapter::Host;
use pace_core::commands::skills::{SKILLS, Skill};

use super::part::Part;
use super::{Installer, Scope, program};
use crate::hosts::HOSTS;

const SECTION_MARKERS: [&str; 2] = ["<!-- pace: begin -->", "<!-- pace: end -->"];
const IGNORE_MARKERS: [&str; 2] = ["# pace: begin", "# pace: end"];

/// pace's part of each file, by absolute path.
pub(super) type Parts = BTreeMap<Utf8PathBuf, Part>;

impl Installer<'_> {
    /// The host's folder in the user's home directory.
    pub(crate) fn host_home(&self, host: &dyn Host) -> Utf8PathBuf {
        let setup = &host.profile().setup;
        let moved = setup.home_variable.and_then(self.env).filter(|folder| !folder.is_empty());
        moved.map_or_else(|| self.home.join(setup.home), Into::into)
    }

    /// The file that holds the host's hooks at `scope`.
    pub(crate) fn hooks_file(&self, host: &dyn Host, scope: Scope) -> Utf8PathBuf {
        let setup = &host.profile().setup;
        match scope {
            Scope::Personal => self.site.root.join(setup.personal_file),
            Scope::Shared => self.site.root.join(setup.shared_file),
            Scope::User => self.host_home(host).join(setup.user_file),
        }
    }

    /// Everything that `host` gets at `scope`. With no `command`, all but the permissions come from elsewhere.
    pub(super) fn parts(&self, host: &'static dyn Host, scope: Scope, command: Option<String>) -> Parts {
        let setup = &host.profile().setup;
        let complete = command.is_some();
        let hooks = match host.plugin() {
            Some(source) => Part::Whole(program::in_plugin(&source.concat(), &command.unwrap_or_default())),
            None => Part::Settings { host, command, shared: scope == Scope::Shared },
        };
        let mut parts = Parts::from([(self.hooks_file(host, scope), hooks)]);
        if !complete {
            parts.retain(|_, _| host.permission("status").is_some());
            return parts;
        }
        let folder = match scope {
            Scope::User if setup.skills_home == setup.home => self.host_home(host),
            Scope::User => self.home.join(setup.skills_home),
            _ => self.site.root.join(setup.skills_home),
        };
        parts.extend(
            setup.commands.iter().map(|(path, text)| (folder.join(path), Part::Whole((*text).into()))),
        );
        let skill_file = |skill: &Skill| folder.join("skills").join(skill.name).join("SKILL.md");
        parts.extend(SKILLS.iter().map(|skill| (skill_file(skill), Part::Whole(skill.markdown.into()))));
        // A worktree gets that file from git, and could not be removed with a change in it.
        let is_worktrees_own = scope == Scope::Personal && self.site.main_checkout.is_some();
        if setup.needs_instructions && scope != Scope::User && !is_worktrees_own {
            let body = include_str!("agents-section.md").into();
            parts.insert(self.site.root.join("AGENTS.md"), Part::Block { markers: SECTION_MARKERS, body });
        }
        parts
    }

    /// The ignore files that keep `paths`, and themselves, out of git: one in each of the hosts' folders.
    pub(super) fn ignore_parts<'p>(&self, paths: impl Iterator<Item = &'p Utf8PathBuf>) -> Parts {
        let mut folders: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for path in paths.filter_map(|path| path.strip_prefix(&self.site.root).ok()) {
            let goes_deeper =
                |host: &&dyn Host| host.writes_ignore_file() && path == host.profile().setup.personal_file;
            let names: Vec<_> = path.iter().collect();
            let (folder, rest) =
                names.split_at(if HOSTS.iter().any(goes_deeper) { names.len() - 1 } else { 1 });
            if !rest.is_empty() {
                folders
                    .entry(Utf8PathBuf::from_iter(folder))
                    .or_default()
                    .insert(format!("/{}\n", rest.join("/")));
            }
        }
        let part = |lines: BTreeSet<String>| Part::Block {
            markers: IGNORE_MARKERS,
            body: format!("/.gitignore\n{}", String::from_iter(lines)),
        };
        folders
            .into_iter()
            .map(|(folder, lines)| (self.site.root.join(folder).join(".gitignore"), part(lines)))
            .collect()
    }
}
