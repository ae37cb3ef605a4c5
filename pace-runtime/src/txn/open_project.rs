//! One project's files and tree, answering the core's questions.

use std::fs;
use std::sync::{Mutex, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::base::text::{Text, digest};
use pace_core::config::{Config, Eagerness, Switch, in_patterns};
use pace_core::decisions::recall::{Answer, Lookup};
use pace_core::event::Change;
use pace_core::layouts::paceflow;
use pace_core::plan::Plan;
use pace_core::project::io::{FileProbe, Node, ProjectIo, Repository, SettingsKind};
use pace_core::project::paths::{CONFIG, PathKind, PlanLocation};
use pace_core::project::root::ProjectRoot;
use pace_core::{Error, Result};

use crate::git::Checkout;
use crate::hosts;
use crate::store::local;
use crate::store::locate::{RealFs, users_config};
use crate::store::plan_cache::PlanCache;
use crate::sys::{env, files};
use crate::tree::{self, Tree};

/// One project's files, for the span of one decision.
pub(crate) struct OpenProject {
    pub project: ProjectRoot,
    pub config: Config,
    /// Caches may be brought up to date. Commands that only read leave even those alone.
    pub writable: bool,
    pub plan_cache: PlanCache,

    checkout: OnceLock<Option<Checkout>>,
    git_is_busy: OnceLock<bool>,
    /// The directory last found to lie in the project. A decision reads several files of one plan.
    held: Mutex<Utf8PathBuf>,
    fingerprint: OnceLock<Result<String>>,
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
            git_is_busy: OnceLock::new(),
            held: Mutex::default(),
            fingerprint: OnceLock::new(),
        }
    }

    pub fn checkout(&self) -> Option<&Checkout> {
        self.checkout.get_or_init(|| Checkout::containing(&self.project.root)).as_ref()
    }

    /// The checkout, for a command that compares it with an earlier revision.
    pub fn repository_for_since(&self) -> Result<&Checkout> {
        let outside =
            || Error::usage("--since needs a git repository", "Run it in a checkout, or leave out --since.");
        self.checkout().ok_or_else(outside)
    }

    /// Where `path` really is. A repository may hold links to anywhere, so that must be in the project.
    pub fn confine(&self, path: &Utf8Path) -> Result<Utf8PathBuf> {
        let real = files::resolve(path);
        if self.project.checkouts().any(|root| files::is_directly_in(root, &real))
            || paceflow::holds_file(self, &self.project, &real)
        {
            return Ok(real);
        }
        let error = Error::invalid("is a link out of the project", "Put the file itself in its place.");
        Err(error.in_file(self.project.shown(path)))
    }

    /// The size of the ordinary file at `path`, which links may lead to within the project.
    pub fn size(&self, path: &Utf8Path) -> Result<Option<u64>> {
        let metadata = match fs::symlink_metadata(path) {
            Ok(found) if found.is_symlink() || !self.holds(path.parent().unwrap_or(path)) => {
                fs::metadata(self.confine(path)?)
            }
            other => other,
        };
        files::ordinary_size(self.project.shown(path), metadata)
    }

    /// Whether `dir` lies in a checkout of the project, with no link on the way.
    fn holds(&self, dir: &Utf8Path) -> bool {
        let main = self.project.main_checkout.as_ref().unwrap_or(&self.project.root);
        let is_in_other_worktree = || {
            let site = ProjectRoot::locate(&RealFs, dir);
            site.main_checkout.as_ref() == Some(main) && files::is_directly_in(&site.root, dir)
        };
        if self.held.lock().is_ok_and(|held| *held == dir) {
            return true;
        }
        let holds =
            self.project.checkouts().any(|root| files::is_directly_in(root, dir)) || is_in_other_worktree();
        if let Some(mut held) = self.held.lock().ok().filter(|_| holds) {
            *held = dir.into();
        }
        holds
    }

    /// The project's tree, without pace's own files and those that the settings leave out.
    pub fn tree(&self) -> Tree<'_> {
        let (ignored, root_has_plan) = (&self.config.verify_ignore, self.project.has_root_plan(self));
        let artifacts =
            paceflow::find(self, &self.project).map(|location| self.project.shown(&location.dir).to_owned());
        let is_artifact = move |path: &str| {
            let is_in = |dir: &Utf8PathBuf| Utf8Path::new(path).parent() == Some(dir);
            artifacts.as_ref().is_some_and(is_in)
                && path.rsplit('/').next().and_then(PathKind::among_artifacts).is_some()
        };
        let skip = move |path: &str| {
            PathKind::is_bookkeeping(path, root_has_plan)
                || is_artifact(path)
                || in_patterns(ignored, path.into())
        };
        let cache = local::dir(&self.project).join(format!("tree-{}", digest([self.project.root.as_str()])));
        Tree::new(&self.project.root, skip, cache)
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
}

impl ProjectIo for OpenProject {
    fn read(&self, path: &Utf8Path) -> Result<Option<Vec<u8>>> {
        self.size(path)?.map(|size| files::read_sized(path, size)).transpose()
    }

    fn parse_plan(&self, location: &PlanLocation, text: &str) -> Plan {
        self.plan_cache.parse(&self.project, location, text)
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
        crate::store::ledger::summary(self, loaded)
    }

    fn decisions(&self, lookup: Lookup, limit: usize) -> Result<Answer> {
        crate::store::decision_index::look_up(self, lookup, limit)
    }

    fn fingerprint(&self) -> Result<String> {
        self.fingerprint.get_or_init(|| self.tree().fingerprint(self.writable)).clone()
    }

    fn changed_during(&self, spans: &[(Timestamp, Timestamp)]) -> Result<Vec<Utf8PathBuf>> {
        self.tree().changed_during(spans)
    }

    fn is_ignored(&self, path: &Utf8Path) -> bool {
        tree::is_ignored(&self.project.root, path)
    }

    fn person(&self) -> Option<String> {
        self.checkout()?.user_name()
    }

    fn git_is_busy(&self) -> bool {
        *self.git_is_busy.get_or_init(|| self.checkout().is_some_and(Checkout::is_busy))
    }

    fn git_stamp(&self) -> u64 {
        self.checkout().map_or(0, Checkout::stamp)
    }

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
            let hidden = path.file_name().is_some_and(|name| name.starts_with('.') || name == "hooks");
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
