//! Which hosts are in use, which have pace's hooks, and restoring hooks that have gone missing.

use camino::{Utf8Path, Utf8PathBuf};
use pace_adapter::Host;
use pace_core::project::io::FileProbe;
use pace_core::{Error, Result};
use serde_json::Value;

use super::program::which;
use super::receipt::Receipt;
use super::{Changes, Installer, Options, Scope};
use crate::git::Checkout;
use crate::hosts::settings::{self, pace_handlers, plugin_enabled};
use crate::hosts::{self, HOSTS};
use crate::store::locate::RealFs;
use crate::sys::files;

impl Installer<'_> {
    /// The hosts that this project shows signs of, or whose programs are on PATH.
    pub fn hosts_in_use(&self) -> Vec<&'static str> {
        let search = self.search_path();
        let profiles = HOSTS.iter().rev().map(|host| host.profile()).filter(|profile| {
            profile
                .setup
                .signs
                .iter()
                .chain([&profile.setup.home])
                .any(|sign| self.site.root.join(sign).exists())
                || profile.programs.iter().any(|program| which(program, &search).is_some())
        });
        profiles.map(|profile| profile.traits.name).collect()
    }

    /// Whether `host` is on PATH, or has made its folder in the user's home.
    pub(crate) fn is_on_this_machine(&self, host: &dyn Host) -> bool {
        let search = self.search_path();
        self.host_home(host).exists()
            || host.profile().programs.iter().any(|name| which(name, &search).is_some())
    }

    /// Whether any host has pace's hooks for this project.
    pub fn has_hooks(&self) -> bool {
        HOSTS.into_iter().rev().any(|host| self.is_hooked_anywhere(host))
    }

    /// Whether no host has hooks here, and nobody has installed or removed any: a fresh clone.
    pub fn is_untouched(&self) -> bool {
        !self.receipt_file(Scope::Personal).exists() && !self.has_hooks()
    }

    /// The hosts that have an install at `level`, or had one that was never removed.
    pub fn hosts_installed(&self, level: Scope) -> Vec<&'static str> {
        let receipt = self.receipt(level);
        let installed = HOSTS.into_iter().rev().filter(|host| match level {
            Scope::User => {
                receipt.hosts.contains_key(host.profile().traits.name) || self.is_hooked(*host, level)
            }
            _ => self.project_scope(*host, &receipt).is_some(),
        });
        installed.map(|host| host.profile().traits.name).collect()
    }

    /// Whether `host` should be calling pace in this project.
    pub(crate) fn is_expected(&self, host: &dyn Host) -> bool {
        self.recorded_scope(host).is_some() || self.is_hooked_anywhere(host)
    }

    fn is_hooked_anywhere(&self, host: &dyn Host) -> bool {
        Scope::ALL.into_iter().any(|scope| self.is_hooked(host, scope)) || self.has_plugin(host)
    }

    pub(super) fn is_hooked(&self, host: &dyn Host, scope: Scope) -> bool {
        let settings = self.settings(host, &self.hooks_file(host, scope));
        settings.is_ok_and(|settings| !pace_handlers(&settings).is_empty())
    }

    /// Restores each install of this checkout whose hooks have gone missing.
    pub fn heal(&self) -> Vec<Result<Changes>> {
        let recorded = self.receipt(Scope::Personal).hosts.into_iter();
        // Committed hooks come and go with the branch.
        let personal = recorded
            .filter(|(_, scope)| *scope == Scope::Personal)
            .filter_map(|(name, _)| hosts::named(&name).ok());
        let lost = personal.filter(|host| {
            let settings = self.settings(*host, &self.hooks_file(*host, Scope::Personal));
            settings.is_ok_and(|settings| !missing_events(*host, &settings).is_empty())
                && !self.has_plugin(*host)
                && self.hooked_at(*host).all(|scope| scope == Scope::Personal)
        });
        // Nobody asked for this, and the receipt and a link may both have come with the project.
        let stays_inside = |name: &&str| {
            let files = self
                .install(name, Options { dry_run: true, ..Options::default() })
                .map(|changes| changes.files);
            files.iter().flatten().all(|file| files::resolve(&file.path).starts_with(self.top()))
        };
        let names = lost.map(|host| host.profile().traits.name).filter(stays_inside);
        names.map(|name| self.install(name, Options::default())).collect()
    }

    /// The scope at which this checkout installed for `host`.
    fn recorded_scope(&self, host: &dyn Host) -> Option<Scope> {
        self.receipt(Scope::Personal).hosts.get(host.profile().traits.name).copied()
    }

    /// The scope at which this project has an install for `host`.
    pub(super) fn project_scope(&self, host: &dyn Host, receipt: &Receipt) -> Option<Scope> {
        let found = self.hooked_at(host).find(|scope| *scope != Scope::User);
        let recorded = receipt.hosts.get(host.profile().traits.name).copied();
        if found == Some(Scope::Shared) { found } else { recorded.or(found) }
    }

    /// The scopes whose files call pace.
    pub(crate) fn hooked_at(&self, host: &dyn Host) -> impl Iterator<Item = Scope> {
        let setup = &host.profile().setup;
        let committed = move || {
            self.recorded_scope(host) == Some(Scope::Shared)
                || self.is_tracked(&self.hooks_file(host, Scope::Shared))
        };
        Scope::ALL.into_iter().filter(move |scope| {
            let one_file = setup.personal_file == setup.shared_file && *scope != Scope::User;
            self.is_hooked(host, *scope) && (!one_file || committed() == (*scope == Scope::Shared))
        })
    }

    /// Whether pace's plugin is installed, and the most local settings that mention it turn it on.
    pub(crate) fn has_plugin(&self, host: &dyn Host) -> bool {
        let Some(list) = host.profile().setup.plugin_file else { return false };
        let files = Scope::ALL.map(|scope| self.hooks_file(host, scope));
        files.iter().find_map(|file| plugin_enabled(&self.settings(host, file).ok()?)) == Some(true)
            && self
                .settings(host, &self.host_home(host).join(list))
                .is_ok_and(|list| plugin_enabled(&list).is_some())
    }

    /// The content of one of the host's settings files, which need not exist.
    pub(crate) fn settings(&self, host: &dyn Host, file: &Utf8Path) -> Result<Value> {
        let text = files::read_text(file)?.unwrap_or_default();
        let mark = if text.encode("").is_empty() { "" } else { "\u{feff}" };
        settings::parse(host, file, &format!("{mark}{}", text.content))
    }

    /// Refuses to write through a link that came with the repository and leads out of it.
    pub(super) fn require_no_planted_link(&self, path: &Utf8Path) -> Result<()> {
        let root = &self.site.root;
        let mut links = path.ancestors().take_while(|dir| dir != root).filter(|dir| dir.is_symlink());
        match links.find(|link| !files::resolve(link).starts_with(self.top()) && self.is_tracked(link)) {
            None => Ok(()),
            Some(link) => {
                let cause = "is a link that git tracks, and it leads out of the repository";
                Err(Error::refused(cause, "Remove the link, or use `--scope user`.").in_file(link))
            }
        }
    }

    /// Whether `program` is in the repository, and is not the one that is running.
    pub(crate) fn may_have_come_with_project(&self, program: &Utf8Path) -> bool {
        let real = files::resolve(program);
        real.starts_with(self.top()) && real != files::resolve(&self.program)
    }

    fn top(&self) -> Utf8PathBuf {
        RealFs.repository(&self.site.root).map_or_else(|| self.site.root.clone(), |repository| repository.top)
    }

    pub(super) fn is_tracked(&self, file: &Utf8Path) -> bool {
        Checkout::containing(&self.site.root).is_some_and(|checkout| checkout.tracks(file))
    }
}

/// The events of `host` for which `settings` does not call pace.
pub(crate) fn missing_events(host: &dyn Host, settings: &Value) -> Vec<&'static str> {
    let handlers = pace_handlers(settings);
    let events = host.profile().setup.events.iter().copied();
    events.filter(|event| handlers.iter().all(|handler| handler.event != *event)).collect()
}
