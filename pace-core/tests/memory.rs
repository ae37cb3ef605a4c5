//! A project that lives in memory, with a clock that the test sets.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::{SignedDuration, Timestamp};
use pace_core::Result;
use pace_core::base::text::{Text, digest};
use pace_core::config::Config;
use pace_core::decisions::recall::{Answer, Lookup};
use pace_core::event::{ApprovalChannel, Change, Event, EventKind, HostTraits, Outcome, Tool};
use pace_core::hooks::{self, ProjectEvent, Write};
use pace_core::plan::Plan;
use pace_core::project::caller::{Actor, Caller};
use pace_core::project::changes::Effect;
use pace_core::project::io::{Dispute, FileProbe, HostFacts, Node, ProjectIo, Repository, SettingsKind};
use pace_core::project::loaded_plan::LoadedPlan;
use pace_core::project::location::PlanLocation;
use pace_core::project::root::{Activation, ProjectRoot};
use pace_core::project::tree::{Before, FileMode, GitMark, Merge, TreeDifference, TreeIo, Version};
use pace_core::records::ledger::{Record, Summary};
use pace_core::shell::{self, Discard};
use pace_core::state::session::Session;
use pace_core::state::shared::SharedState;
use pace_core::txn::Txn;

const ROOT: &str = "/project";

type Snapshot = BTreeMap<Utf8PathBuf, Version>;

pub struct Memory {
    project: ProjectRoot,
    config: Config,
    now: Cell<Timestamp>,
    files: RefCell<BTreeMap<Utf8PathBuf, Vec<u8>>>,
    /// When each of the project's own files was last written or removed.
    times: RefCell<BTreeMap<Utf8PathBuf, Timestamp>>,
    contents: RefCell<BTreeMap<Version, Vec<u8>>>,
    tree: RefCell<Snapshot>,
    latest_look: RefCell<Option<Snapshot>>,
    saved_look: RefCell<Option<Snapshot>>,
    book: RefCell<Vec<u8>>,
    shared: RefCell<SharedState>,
    sessions: RefCell<BTreeMap<String, Session>>,
    /// How many times the tree has been walked.
    pub looks: Cell<usize>,
}

impl Memory {
    /// A project with the rules on, and these settings.
    pub fn new(settings: &str) -> Self {
        Self {
            project: ProjectRoot { root: ROOT.into(), main_checkout: None, activation: Activation::Enforced },
            config: Config::layered(&[("config.toml".into(), settings)]).unwrap(),
            now: Cell::new("2030-01-01T09:00:00.5Z".parse().unwrap()),
            files: RefCell::default(),
            times: RefCell::default(),
            contents: RefCell::default(),
            tree: RefCell::default(),
            latest_look: RefCell::default(),
            saved_look: RefCell::default(),
            book: RefCell::default(),
            shared: RefCell::default(),
            sessions: RefCell::default(),
            looks: Cell::default(),
        }
    }

    pub fn wait(&self, seconds: i64) {
        self.now.set(self.now.get() + SignedDuration::from_secs(seconds));
    }

    /// Saves a file of the project's, a second after whatever came before.
    pub fn save(&self, path: &str, text: &str) {
        self.wait(1);
        let version = Version::parse(FileMode::Plain, &digest([text]).repeat(3)).unwrap();
        self.files.borrow_mut().insert(self.project.root.join(path), text.into());
        self.contents.borrow_mut().insert(version, text.into());
        self.tree.borrow_mut().insert(path.into(), version);
        self.times.borrow_mut().insert(path.into(), self.now.get());
        self.wait(1);
    }

    /// Makes one decision for `session`, and carries it out unless it fails.
    pub fn decide<T>(&self, session: &str, decide: impl FnOnce(&mut Txn) -> Result<T>) -> Result<T> {
        let actor = Actor::Agent(ApprovalChannel::Harness);
        let caller = Caller { actor, session: Some(session.into()), ..Caller::default() };
        let mut txn = Txn::new(self, &self.project, &self.config, &caller, self.now.get());
        txn.shared = self.shared.borrow().clone();
        txn.session = self.sessions.borrow().get(session).cloned().unwrap_or_default();
        self.latest_look.take();
        txn.stay_alive();
        let answer = decide(&mut txn)?;
        txn.final_effects().drain(..).for_each(|effect| self.carry_out(effect));
        self.shared.replace(txn.shared);
        self.sessions.borrow_mut().insert(session.into(), txn.session);
        Ok(answer)
    }

    /// What the hooks say to an event of `session`.
    pub fn hear(&self, session: &str, kind: EventKind) -> Outcome {
        let sent = Event { session: session.into(), subagent: None, cwd: ROOT.into(), kind };
        let (files, analysis) = match &sent.kind {
            EventKind::BeforeTool { tool, .. } | EventKind::AfterTool { tool, .. } => match tool {
                Tool::Write { files } => (files.as_slice(), None),
                Tool::Shell { command, .. } => (&[][..], Some(shell::analyze(command, &sent.cwd, None))),
                _ => Default::default(),
            },
            _ => Default::default(),
        };
        let files = files.iter().chain(analysis.iter().flat_map(|analysis| &analysis.writes));
        let event = ProjectEvent {
            sent: &sent,
            host: HostTraits::HARNESS,
            delivery: None,
            shell: analysis.as_ref(),
            writes: files
                .map(|file| Write::new(file.path.clone(), file.path.clone(), &file.change))
                .collect(),
            commands: Vec::new(),
            remote: false,
            is_twin: false,
            from_worktree: None,
            redelivered: false,
        };
        self.decide(session, |txn| hooks::decide(txn, event)).unwrap()
    }

    pub fn path(&self, path: &str) -> Utf8PathBuf {
        self.project.root.join(path)
    }

    fn carry_out(&self, effect: Effect) {
        let mut files = self.files.borrow_mut();
        match effect {
            Effect::Write { path, bytes } => drop(files.insert(path, bytes)),
            Effect::Remove(path) => drop(files.remove(&path)),
            Effect::Move { from, to } => {
                let moved =
                    |path: Utf8PathBuf| path.strip_prefix(&from).map_or(path.clone(), |rest| to.join(rest));
                *files = std::mem::take(&mut *files)
                    .into_iter()
                    .map(|(path, bytes)| (moved(path), bytes))
                    .collect();
            }
            Effect::Record { location, entry, at } => {
                let ledger = files.entry(location.ledger(&entry.agent)).or_default();
                let tick = ledger.len() as u64;
                serde_json::to_writer(&mut *ledger, &Record { tick, ts: at, by: None, entry: *entry })
                    .unwrap();
                ledger.push(b'\n');
            }
            Effect::KeepLook(book) => {
                self.book.replace(book);
                self.saved_look.replace(self.latest_look.take().or(self.saved_look.take()));
            }
            Effect::Trust(_) | Effect::Log(_) | Effect::Stage(_) => {}
        }
    }
}

impl FileProbe for Memory {
    fn node(&self, path: &Utf8Path) -> Option<Node> {
        let files = self.files.borrow();
        let holds_files = files.keys().any(|file| file.starts_with(path));
        files.get(path).map(|_| Node::File).or(holds_files.then_some(Node::Dir))
    }

    fn names(&self, dir: &Utf8Path) -> Vec<String> {
        let name = |file: &Utf8PathBuf| Some(file.strip_prefix(dir).ok()?.iter().next()?.to_owned());
        self.files.borrow().keys().filter_map(name).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn repository(&self, _: &Utf8Path) -> Option<Repository> {
        None
    }

    fn peek(&self, path: &Utf8Path) -> Option<String> {
        Some(self.read_text(path).ok()??.content)
    }

    fn vault(&self) -> Option<Utf8PathBuf> {
        None
    }

    fn is_eager(&self) -> bool {
        false
    }

    fn variable(&self, _: &str) -> Option<String> {
        None
    }
}

/// There is no host, so no file is a host's.
impl HostFacts for Memory {
    fn settings_kind(&self, _: &Utf8Path) -> Option<SettingsKind> {
        None
    }

    fn switches_hooks_off(&self, _: &Utf8Path, _: &Change) -> bool {
        false
    }

    fn hooks_are_off(&self, _: &Utf8Path) -> bool {
        false
    }

    fn sends_prompt(&self, _: &str, _: &[String]) -> bool {
        false
    }

    fn is_shell_variable(&self, _: &str) -> bool {
        false
    }
}

/// There is no git.
impl TreeIo for Memory {
    fn fingerprint(&self) -> Result<String> {
        Ok(digest([format!("{:?}", self.tree.borrow()).as_str()]))
    }

    fn look(&self) -> Result<Option<Vec<TreeDifference>>> {
        self.looks.set(self.looks.get() + 1);
        let (tree, times) = (self.tree.borrow(), self.times.borrow());
        let earlier = self.latest_look.replace(Some(tree.clone())).or(self.saved_look.borrow().clone());
        let differences = |earlier: Snapshot| {
            let all = times.iter().map(|(path, time)| TreeDifference {
                path: path.clone(),
                before: earlier.get(path).copied(),
                after: tree.get(path).copied(),
                times: vec![*time],
                is_staged: false,
            });
            all.filter(|found| found.before != found.after).collect()
        };
        Ok(earlier.map(differences))
    }

    fn uncommitted(&self) -> Result<Vec<TreeDifference>> {
        Ok(Vec::new())
    }

    fn version(&self, path: &Utf8Path) -> Option<Version> {
        self.latest_look.borrow().as_ref()?.get(path).copied()
    }

    fn keep(&self, path: &Utf8Path) -> Result<Before> {
        Ok(self.tree.borrow().get(path).map_or(Before::Absent, |version| Before::Kept(*version)))
    }

    fn contents(&self, wanted: &[(&Utf8Path, Version)]) -> Vec<Option<Vec<u8>>> {
        wanted.iter().map(|(_, version)| self.contents.borrow().get(version).cloned()).collect()
    }

    fn change_book(&self) -> Vec<u8> {
        self.book.borrow().clone()
    }

    fn is_ignored(&self, _: &Utf8Path) -> bool {
        false
    }

    fn merge(&self) -> Option<&Merge> {
        None
    }

    fn lost_by(&self, _: &Discard) -> Vec<Utf8PathBuf> {
        Vec::new()
    }

    fn put_away_since(&self, _: Timestamp) -> BTreeMap<Utf8PathBuf, Option<Version>> {
        BTreeMap::new()
    }

    fn git_log_end(&self) -> u64 {
        0
    }

    fn newest_stash(&self) -> Option<String> {
        None
    }

    fn brought_since(&self, _: &GitMark) -> BTreeMap<Utf8PathBuf, Option<Version>> {
        BTreeMap::new()
    }

    fn committed_since(&self, _: &GitMark) -> std::collections::BTreeSet<Utf8PathBuf> {
        Default::default()
    }

    fn git_stamp(&self) -> u64 {
        0
    }
}

impl ProjectIo for Memory {
    fn read(&self, path: &Utf8Path) -> Result<Option<Vec<u8>>> {
        Ok(self.files.borrow().get(path).cloned())
    }

    fn date(&self, now: Timestamp) -> jiff::civil::Date {
        jiff::tz::Offset::UTC.to_datetime(now).date()
    }

    fn read_users(&self, _: &Utf8Path) -> Result<Option<Text>> {
        Ok(None)
    }

    fn is_committed(&self, _: &[Utf8PathBuf]) -> bool {
        false
    }

    fn linked_worktrees(&self) -> Vec<Utf8PathBuf> {
        Vec::new()
    }

    fn agent_name(&self, session: &str) -> String {
        session.into()
    }

    fn branch(&self) -> Option<String> {
        None
    }

    fn user_dir(&self) -> Option<Utf8PathBuf> {
        None
    }

    fn run_summary(&self, _: &LoadedPlan) -> Result<Summary> {
        Err(pace_core::Error::invalid("ledgers are not summed up in memory", "Test this in a scenario."))
    }

    fn decisions(&self, _: Lookup, _: usize) -> Result<Answer> {
        Ok(Answer::default())
    }

    fn disputes(&self) -> Vec<Dispute> {
        Vec::new()
    }

    fn person(&self) -> Option<String> {
        None
    }

    fn parse_plan(&self, _: &PlanLocation, text: &str) -> std::sync::Arc<Plan> {
        Plan::parse(text).into()
    }
}
