//! One project's files and tree, answering the core's questions.

use std::sync::{Arc, Mutex, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::base::pattern::in_patterns;
use pace_core::base::text::{Text, digest};
use pace_core::config::{Config, Eagerness, Switch};
use pace_core::decisions::recall::{Answer, Lookup};
use pace_core::event::Change;
use pace_core::plan::Plan;
use pace_core::project::io::{Dispute, FileProbe, HostFacts, Node, ProjectIo, Repository, SettingsKind};
use pace_core::project::location::PlanLocation;
use pace_core::project::paths::{CONFIG, PLANS};
use pace_core::project::root::{Activation, ProjectRoot};
use pace_core::project::tree::Merge;
use pace_core::records::ledger::PROOF_AGENT;
use pace_core::{Result, layouts};

use super::tree_io::Look;
use crate::git::Checkout;
use crate::hosts;
use crate::store::history::plain_files;
use crate::store::local;
use crate::store::locate::{RealFs, users_config};
use crate::store::plan_cache::PlanCache;
use crate::store::project_files::ProjectFiles;
use crate::store::trusted::{self, Guarded};
use crate::sys::{env, files};
use crate::tree::{Listing, OnePath, Snapshot, Tree};

/// One project's files, for the span of one decision.
pub(crate) struct OpenProject {
    pub project: ProjectRoot,
    pub config: Config,
    /// Caches may be brought up to date. Commands that only read leave even those alone.
    pub writable: bool,
    pub plan_cache: PlanCache,

    checkout: OnceLock<Option<Checkout>>,

    pub(super) merge: OnceLock<Option<Merge>>,
    /// The look at the tree that the decision in hand has taken.
    pub(super) look: Mutex<Option<Look>>,
    /// The latest walk of that decision, which its fingerprint can use too.
    pub(super) listing: Mutex<Option<Listing>>,
    /// The path whose ignore rules were last read.
    pub(super) asked: Mutex<Option<OnePath>>,
    held: Mutex<Utf8PathBuf>,
    pub(super) fingerprint: OnceLock<Result<String>>,
    /// The first search of this decision: its name and key, and what it gave.
    searched: OnceLock<([String; 2], String)>,
}

impl OpenProject {
    /// Opens the project at `site` and reads its settings.
    pub fn open(site: ProjectRoot, writable: bool) -> Result<Self> {
        let mut opened = Self::unconfigured(site, writable);
        let user =
            env::user_config().map(|path| files::read_text(&path).map(|text| (path, text))).transpose()?;
        let mut project = None;
        for path in opened.project.checkouts().map(|root| root.join(CONFIG)) {
            if let Some(text) = opened.read_text(&path)? {
                project = Some((path, Some(text)));
                break;
            }
        }
        let layers = user.iter().chain(&project);
        let layers: Vec<_> = layers
            .filter_map(|(path, text)| Some((opened.project.shown(path), text.as_ref()?.content.as_str())))
            .collect();
        opened.config = Config::layered(&layers)?;
        opened.config.gated = env::var("PACE_GATED").is_some_and(|value| value != "0");
        // These two are the user's alone, whatever a repository says.
        if !opened.config.vault.is_empty() || opened.config.activation == Eagerness::Eager {
            let Config { vault, activation, .. } = users_config().unwrap_or_default();
            (opened.config.vault, opened.config.activation) = (vault, activation);
        }
        if env::is_unattended() {
            opened.config.approval = Switch::Off;
        }
        env::apply_pwf_variables(&mut opened.config);
        Ok(opened)
    }

    /// Opens the project at `site` with default settings, for work that must not depend on its own.
    pub fn unconfigured(site: ProjectRoot, writable: bool) -> Self {
        Self {
            project: site,
            config: Config::default(),
            writable,
            plan_cache: PlanCache::Bypass,

            checkout: OnceLock::new(),

            merge: OnceLock::new(),
            look: Mutex::default(),
            listing: Mutex::default(),
            asked: Mutex::default(),
            held: Mutex::default(),
            fingerprint: OnceLock::new(),
            searched: OnceLock::new(),
        }
    }

    pub fn files(&self) -> ProjectFiles<'_> {
        ProjectFiles { project: &self.project, writable: self.writable, held: &self.held }
    }

    pub fn checkout(&self) -> Option<&Checkout> {
        self.checkout.get_or_init(|| Checkout::containing(&self.project.root)).as_ref()
    }

    /// The project's tree, without pace's own files and those that the settings leave out.
    pub fn tree(&self) -> Tree<'_> {
        let is_bookkeeping = layouts::bookkeeping(self, &self.project);
        let skip =
            move |path: &str| is_bookkeeping(path) || in_patterns(&self.config.verify_ignore, path.into());
        let cache = local::dir(&self.project).join(format!("tree-{}", digest([self.project.root.as_str()])));
        Tree::new(&self.project.root, skip, cache)
    }
}

impl OpenProject {
    /// Reads pace's own files, so that there is a copy of each before a command runs, and afterwards a record of any that
    /// it changed. Of the ledgers and records, only those written since `since` are read.
    pub(super) fn guard_own_files(&self, since: Option<Timestamp>) {
        let plans = self.project.root.join(PLANS);
        let ledgers = self
            .names(&plans)
            .into_iter()
            .map(|id| PlanLocation::named(&self.project.root, &id).ledger(PROOF_AGENT));
        let records = trusted::RECORDS.into_iter().map(|dir| self.project.root.join(dir));
        let ledgers = ledgers.chain(records.flat_map(|dir| plain_files(&dir, |_| true)));
        let is_recent = |ledger: &Utf8PathBuf| {
            since.is_some_and(|since| {
                ledger.symlink_metadata().is_ok_and(|found| !Snapshot::is_older(&found, since))
            })
        };
        for file in self.project.checkouts().map(|root| root.join(CONFIG)).chain(ledgers.filter(is_recent)) {
            // One that cannot be read is named by whatever needs it.
            if let Ok(bytes) = self.files().read(&file) {
                Guarded::new(&self.project, &file).content(bytes, self.writable);
            }
        }
    }
}

impl FileProbe for OpenProject {
    fn node(&self, path: &Utf8Path) -> Option<Node> {
        RealFs.node(path)
    }

    fn names(&self, dir: &Utf8Path) -> Vec<String> {
        RealFs.names(dir)
    }

    fn repository(&self, dir: &Utf8Path) -> Option<Repository> {
        RealFs.repository(dir)
    }

    fn peek(&self, path: &Utf8Path) -> Option<String> {
        RealFs.peek(path)
    }

    fn vault(&self) -> Option<Utf8PathBuf> {
        RealFs.vault()
    }

    fn is_eager(&self) -> bool {
        RealFs.is_eager()
    }

    fn variable(&self, name: &str) -> Option<String> {
        RealFs.variable(name)
    }

    fn decisions_setting(&self) -> &[String] {
        &self.config.decisions
    }

    fn remembered(&self, name: &str, key: &str, search: &dyn Fn() -> String) -> String {
        let recalled = || self.plan_cache.remembered(self.files(), name, key, search);
        let (asked, found) = self.searched.get_or_init(|| ([name.into(), key.into()], recalled()));
        if *asked == [name, key] { found.clone() } else { recalled() }
    }
}

impl ProjectIo for OpenProject {
    fn read(&self, path: &Utf8Path) -> Result<Option<Vec<u8>>> {
        let bytes = self.files().read(path)?;
        if self.project.activation != Activation::Enforced || !Guarded::covers(path) {
            return Ok(bytes);
        }
        Ok(Guarded::new(&self.project, path).content(bytes, false))
    }

    fn parse_plan(&self, location: &PlanLocation, text: &str) -> Arc<Plan> {
        self.plan_cache.parse(self.files(), location, text)
    }

    fn date(&self, now: Timestamp) -> jiff::civil::Date {
        now.to_zoned_datetime(jiff::tz::TimeZone::system()).date()
    }

    fn read_users(&self, path: &Utf8Path) -> Result<Option<Text>> {
        files::read_text(path)
    }

    fn user_dir(&self) -> Option<Utf8PathBuf> {
        env::user_dir()
    }

    fn run_summary(
        &self,
        loaded: &pace_core::project::loaded_plan::LoadedPlan,
    ) -> Result<pace_core::records::ledger::Summary> {
        crate::store::ledger::summary(self.files(), loaded)
    }

    fn decisions(&self, lookup: Lookup, limit: usize) -> Result<Answer> {
        crate::store::decision_index::look_up(self.files(), self, lookup, limit)
    }

    fn disputes(&self) -> Vec<Dispute> {
        trusted::disputes(&self.project)
    }

    fn is_committed(&self, paths: &[Utf8PathBuf]) -> bool {
        self.checkout().is_some_and(|checkout| checkout.has_committed(paths))
    }

    fn linked_worktrees(&self) -> Vec<Utf8PathBuf> {
        let Some(checkout) = self.checkout() else { return Vec::new() };
        let below = self.project.root.strip_prefix(&checkout.top).unwrap_or("".into());
        checkout.linked_worktrees().iter().map(|top| top.join(below).components().collect()).collect()
    }

    fn agent_name(&self, session: &str) -> String {
        crate::store::local::agent_name(&self.project, session)
    }

    fn person(&self) -> Option<String> {
        self.checkout()?.user_name()
    }

    fn branch(&self) -> Option<String> {
        self.checkout()?.branch()
    }
}

impl HostFacts for OpenProject {
    fn settings_kind(&self, path: &Utf8Path) -> Option<SettingsKind> {
        let is_users = |dir: Utf8PathBuf| path.starts_with(&dir) || path.starts_with(files::resolve(&dir));
        if hosts::is_settings_file(path) {
            Some(SettingsKind::Host)
        } else {
            (!path.starts_with(&self.project.root) && env::user_dir().is_some_and(is_users))
                .then_some(SettingsKind::User)
        }
    }

    fn switches_hooks_off(&self, path: &Utf8Path, change: &Change) -> bool {
        if *change == Change::Delete && self.node(path) == Some(Node::Dir) {
            let inside =
                |dir: &Utf8Path| self.names(dir).into_iter().map(|name| dir.join(name)).collect::<Vec<_>>();
            let hidden = path.file_name().is_some_and(|name| {
                name.starts_with('.') || ["hooks", "extensions", "plugins"].contains(&name)
            });
            return hidden && inside(path).iter().any(|file| self.switches_hooks_off(file, change));
        }
        if !hosts::is_settings_file(path) {
            return false;
        }
        let before = files::read_text(path).ok().flatten().unwrap_or_default().content;
        match change.applied_to(&before) {
            Some(after) => hosts::switches_hooks_off(path, &before, &after),
            // What cannot be read beforehand could say anything.
            None => true,
        }
    }

    fn hooks_are_off(&self, path: &Utf8Path) -> bool {
        let now = files::read_text(path).ok().flatten();
        now.is_some_and(|text| hosts::switches_hooks_off(path, "{}", &text.content))
    }

    fn sends_prompt(&self, program: &str, args: &[String]) -> bool {
        hosts::sends_prompt(program, args)
    }

    fn is_shell_variable(&self, name: &str) -> bool {
        hosts::shell_variables().any(|known| known == name)
    }
}
