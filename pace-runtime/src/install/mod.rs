//! Puts pace's hooks, skills and instructions where a host looks for them, and takes them out again.

mod change;
mod hooks_file;
mod layout;
mod part;
mod predecessors;
mod presence;
pub(crate) mod program;
mod receipt;
mod worktrees;

use camino::{Utf8Path, Utf8PathBuf};
use pace_adapter::Host;
use pace_adapter::setup::BARE_COMMAND;
use pace_core::base::text::{digest, shell_word};
use pace_core::project::root::ProjectRoot;
use pace_core::{Error, Result};
use serde::{Deserialize, Serialize};

pub use change::{Action, FileChange};
use layout::Parts;
pub use predecessors::{Migrated, Predecessor};
pub(crate) use presence::missing_events;
use receipt::Receipt;

use crate::Project;
use crate::hosts::settings::is_pace;
use crate::hosts::{self, Env, HOSTS};
use crate::project::PATIENCE;
use crate::store::local::{self, Local};
use crate::sys::batch::Batch;
use crate::sys::{env, files};

/// Whom an install is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// This checkout, in files that git ignores.
    #[default]
    Personal,
    /// Everyone who clones the project, in files to commit.
    Shared,
    /// All of this user's projects.
    User,
}

impl Scope {
    /// From the most local to the least.
    pub(crate) const ALL: [Self; 3] = [Self::Personal, Self::Shared, Self::User];
}

/// How to install or uninstall.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Whom for. An uninstall takes `Personal` and `Shared` alike as "this project".
    pub scope: Scope,
    /// Replace pace's entries and files even where someone has edited them.
    pub force: bool,
    /// Work out the changes, and make none.
    pub dry_run: bool,
}

/// What an install or uninstall did for one host.
#[derive(Debug, Serialize)]
pub struct Changes {
    /// The host's name, as `--host` takes it.
    pub host: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// The file with its hooks; `None` where the plugin or the user's own settings bring them.
    pub hooks_file: Option<Utf8PathBuf>,
    /// The files that differ afterwards, and those kept because someone edited them.
    pub files: Vec<FileChange>,
    /// What is left for the person to do.
    pub steps: Vec<String>,
}

/// Installs for one project and one user.
pub struct Installer<'a> {
    /// The project.
    pub site: ProjectRoot,
    home: Utf8PathBuf,
    program: Utf8PathBuf,
    env: Env<'a>,
}

impl Project {
    /// The installer for this project, with hooks that call the running program.
    pub fn installer(&self) -> Result<Installer<'static>> {
        let program = std::env::current_exe().ok().and_then(|path| Utf8PathBuf::try_from(path).ok());
        let unknown = || Error::invalid("the path of the pace program is not UTF-8", "Move the program.");
        Installer::new(self.site(), &program.ok_or_else(unknown)?, &env::var)
    }

    /// The installer for taking hooks away, which is not an agent's to do.
    pub fn uninstaller(&self) -> Result<Installer<'static>> {
        self.require_no_agent("remove pace's hooks")?;
        self.installer()
    }
}

impl<'a> Installer<'a> {
    /// For the project at `site`, with hooks that call `program`.
    pub fn new(site: ProjectRoot, program: &Utf8Path, env: Env<'a>) -> Result<Self> {
        let home = ["HOME", "USERPROFILE"].into_iter().filter_map(env).find(|home| !home.is_empty());
        let home =
            home.ok_or_else(|| Error::usage("HOME is not set", "Set it, then run the command again."))?;
        Ok(Self { site, home: home.into(), program: program.into(), env })
    }

    /// The same for a project that `init` is about to make at `root`.
    pub fn at(mut self, root: &Utf8Path) -> Self {
        if self.site.root != root {
            self.site = ProjectRoot { root: root.into(), main_checkout: None, ..self.site };
        }
        self
    }

    /// Installs for the host called `name`. Nothing is written unless every file can be understood.
    pub fn install(&self, name: &str, options: Options) -> Result<Changes> {
        let host = hosts::named(name)?;
        let receipt = self.receipt(options.scope);
        let scope = match options.scope {
            Scope::Personal => self.project_scope(host, &receipt).unwrap_or_default(),
            other => other,
        };
        let file = self.hooks_file(host, scope);
        let command = self.command(host, scope);
        if !is_pace(self.program.as_str()) {
            // Hooks that call it would never be known again as pace's own.
            return Err(Error::usage(
                format!("the program is called {}", self.program),
                "Rename it to `pace`.",
            ));
        }
        if scope == Scope::Personal && command.is_some() && self.is_tracked(&files::resolve(&file)) {
            let cause = "git tracks this file, so hooks in it would reach your teammates";
            let hint = format!(
                "Run `pace init --host {name}` with `--scope user`, or with `--shared` to commit them."
            );
            return Err(Error::refused(cause, hint).in_file(host.profile().setup.personal_file));
        }
        let mut changes = self.reconcile(host, Some(scope), options)?;
        let unreadable = self.settings(host, &file).err();
        changes.steps.extend(unreadable.map(|error| format!("{}. {}", error.message, error.hint)));
        changes.hooks_file = command.map(|_| file);
        if changes.files.iter().any(|change| Some(&change.path) == changes.hooks_file.as_ref()) {
            changes.steps.push(host.profile().setup.trust_step.into());
        }
        Ok(changes)
    }

    /// Removes what [`install`](Self::install) added for the host called `name`.
    pub fn uninstall(&self, name: &str, options: Options) -> Result<Changes> {
        let host = hosts::named(name)?;
        let mut changes = self.reconcile(host, None, options)?;
        if self.has_plugin(host) {
            changes
                .steps
                .push("The plugin is still on. Remove it with `claude plugin uninstall pace@pace`.".into());
        }
        Ok(changes)
    }

    /// What to do if the agent's shell may not find `pace`.
    pub fn path_step(&self) -> Option<String> {
        let folder = shell_word(self.program.parent()?.as_str());
        (!self.is_always_on_path())
            .then(|| format!("The agent runs `pace` too: start it with {folder} on PATH."))
    }

    fn is_always_on_path(&self) -> bool {
        program::is_always_on_path(&self.program, &self.search_path())
    }

    pub(crate) fn search_path(&self) -> String {
        (self.env)("PATH").unwrap_or_default()
    }

    /// What the hooks run; `None` where others would only run a second time.
    fn command(&self, host: &dyn Host, scope: Scope) -> Option<String> {
        let bare = self.is_always_on_path();
        match scope {
            Scope::Shared if host.plugin().is_some() => Some(BARE_COMMAND.into()),
            Scope::Shared => Some(host.shared_command().into()),
            Scope::Personal if self.is_hooked(host, Scope::User) => None,
            _ if !bare => Some(program::full_command(&self.program)),
            _ => (!self.has_plugin(host)).then(|| BARE_COMMAND.into()),
        }
    }

    /// Makes the host's files what they should be at `scope`, or with no install at all.
    fn reconcile(&self, host: &'static dyn Host, scope: Option<Scope>, options: Options) -> Result<Changes> {
        let (profile, receipt_file) = (host.profile(), self.receipt_file(options.scope));
        let writes_receipt = !options.dry_run && (scope.is_some() || receipt_file.exists());
        let _lock =
            writes_receipt.then(|| Local::exclusive(&self.keeper(options.scope), PATIENCE)).transpose()?;
        let recorded = self.receipt(options.scope);
        let mut receipt = recorded.clone();
        receipt.hosts.remove(profile.traits.name);
        receipt.hosts.extend(scope.map(|scope| (profile.traits.name.into(), scope)));
        let wanted = self.wanted(host, scope, &receipt, options.scope);

        let mut files = Vec::new();
        for (path, part) in self.possible(host, options.scope) {
            let key = path
                .strip_prefix(&self.site.root)
                .ok()
                .filter(|_| options.scope != Scope::User)
                .unwrap_or(&path);
            let mut trace = receipt.files.remove(key.as_str());
            files.extend(match wanted.get(&path) {
                Some(part) => FileChange::adding(&path, part, &mut trace, options.force)?,
                // An install leaves alone what it did not put there.
                None if scope.is_some() && trace.is_none() => None,
                None => FileChange::removing(&path, &part, trace.take())?,
            });
            receipt.files.extend(trace.map(|trace| (key.to_string(), trace)));
        }
        if options.scope != Scope::User {
            files.iter().try_for_each(|change| self.require_no_planted_link(&change.path))?;
        }
        if !options.dry_run {
            let mut batch = Batch::default();
            files.iter().try_for_each(|change| change.stage(&mut batch))?;
            if writes_receipt && receipt != recorded {
                batch.write(&receipt_file, &local::json_line(&receipt))?;
            }
            batch.commit()?;
            files.iter().try_for_each(worktrees::make_runnable)?;
            files.iter().for_each(|change| change.prune(&[&self.site.root, &self.home]));
        }
        Ok(Changes {
            host: profile.traits.name,
            title: profile.title,
            hooks_file: None,
            files,
            steps: Vec::new(),
        })
    }

    /// Every part that an install for `host` may have left, in the project or for the user.
    fn possible(&self, host: &'static dyn Host, level: Scope) -> Parts {
        let parts = |scope| self.parts(host, scope, Some(String::new()));
        if level == Scope::User {
            return parts(level);
        }
        let mut possible = parts(Scope::Personal);
        possible.extend(self.ignore_parts(possible.keys()));
        possible.extend(parts(Scope::Shared));
        possible.extend(self.worktree_hook());
        possible
    }

    /// The parts that all hosts need once `changed` is at `scope`. Skills and instructions serve several.
    fn wanted(&self, changed: &dyn Host, scope: Option<Scope>, receipt: &Receipt, level: Scope) -> Parts {
        let (mut personal, mut visible) = (Parts::new(), Parts::new());
        for host in HOSTS {
            let name = host.profile().traits.name;
            let scope = match level {
                _ if name == changed.profile().traits.name => scope,
                Scope::User => receipt.hosts.contains_key(name).then_some(level),
                _ => self.project_scope(host, receipt),
            };
            let Some(scope) = scope else { continue };
            let parts = if scope == Scope::Personal { &mut personal } else { &mut visible };
            parts.extend(self.parts(host, scope, self.command(host, scope)));
        }
        let has_personal = !personal.is_empty();
        personal.extend(self.ignore_parts(personal.keys().filter(|path| !visible.contains_key(*path))));
        personal.extend(self.worktree_hook().filter(|_| has_personal));
        personal.extend(visible);
        personal
    }

    /// Whose local state has the receipt.
    fn keeper(&self, level: Scope) -> ProjectRoot {
        let user_dir = env::user_dir().filter(|_| level == Scope::User);
        user_dir
            .map_or_else(|| self.site.clone(), |root| ProjectRoot { root, main_checkout: None, ..self.site })
    }

    fn receipt_file(&self, level: Scope) -> Utf8PathBuf {
        let keeper = self.keeper(level);
        // Worktrees share their local state, but each has its own hooks files.
        let checkout = keeper.main_checkout.as_ref().map(|_| format!("-{}", digest([keeper.root.as_str()])));
        local::dir(&keeper).join(format!("install{}.json", checkout.unwrap_or_default()))
    }

    /// Like all local state, a receipt that is lost or damaged counts as empty.
    fn receipt(&self, level: Scope) -> Receipt {
        let text = files::read_text(&self.receipt_file(level)).ok().flatten().unwrap_or_default();
        serde_json::from_str(&text.content).unwrap_or_default()
    }
}
