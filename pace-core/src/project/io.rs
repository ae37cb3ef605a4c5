//! What the core may ask about the outside. It only asks: changes leave as [`Effect`](super::changes::Effect)s.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use super::location::PlanLocation;
use super::tree::TreeIo;
use crate::Result;
use crate::base::text::Text;
use crate::decisions::recall::{Answer, Lookup};
use crate::plan::Plan;

/// What a path names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Node {
    /// An ordinary file.
    File,
    /// A directory.
    Dir,
    /// A symbolic link, which is not followed.
    Link,
    /// A pipe, socket or device.
    Special,
}

/// The git checkout around a directory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repository {
    /// Its top directory.
    pub top: Utf8PathBuf,
    /// The top of the main checkout, when this one is a linked worktree.
    pub main: Option<Utf8PathBuf>,
}

/// The shape of the file system, which is all that finding a project takes.
pub trait FileProbe {
    /// What is at `path`, if anything.
    fn node(&self, path: &Utf8Path) -> Option<Node>;
    /// The names in `dir`, in no order; none if it cannot be listed.
    fn names(&self, dir: &Utf8Path) -> Vec<String>;
    /// The checkout that holds `dir`.
    fn repository(&self, dir: &Utf8Path) -> Option<Repository>;
    /// As much of the file at `path` as reads as text, to tell what sort of file it is.
    fn peek(&self, path: &Utf8Path) -> Option<String>;
    /// The user's Obsidian vault, with links followed. A repository's settings never choose it.
    fn vault(&self) -> Option<Utf8PathBuf>;
    /// Whether the user wants the rules on wherever there are signs of planned work.
    fn is_eager(&self) -> bool;
    /// A variable of the environment, if it is set and not empty.
    fn variable(&self, name: &str) -> Option<String>;

    /// The project's `decisions` setting, once its settings have been read.
    fn decisions_setting(&self) -> &[String] {
        &[]
    }

    /// What `search` gives. A hook may be given what it gave last time under this `name`, if `key` was the same.
    fn remembered(&self, _name: &str, _key: &str, search: &dyn Fn() -> String) -> String {
        search()
    }
}

/// What the agents' hosts are like.
pub trait HostFacts {
    /// Whether `path` holds pace's settings for this user, or a host's hook settings.
    fn settings_kind(&self, path: &Utf8Path) -> Option<SettingsKind>;

    /// Whether this change to a host's settings file would stop pace's hooks.
    fn switches_hooks_off(&self, path: &Utf8Path, change: &crate::event::Change) -> bool;

    /// Whether a host's settings file, as it now stands, keeps pace's hooks from running.
    fn hooks_are_off(&self, path: &Utf8Path) -> bool;

    /// Whether this command sends a prompt to an agent's own session.
    fn sends_prompt(&self, program: &str, args: &[String]) -> bool;

    /// Whether a host marks its agent's shell with this variable.
    fn is_shell_variable(&self, name: &str) -> bool;
}

/// One project's files and tree. Costly answers are worked out only when a rule asks.
pub trait ProjectIo: FileProbe + HostFacts + TreeIo {
    /// The bytes of one of the project's files; `None` if it does not exist.
    fn read(&self, path: &Utf8Path) -> Result<Option<Vec<u8>>>;
    /// The date at `now` where the user is. Looking up the time zone is slow.
    fn date(&self, now: Timestamp) -> jiff::civil::Date;
    /// The text of a file of the user's own, which may lie anywhere.
    fn read_users(&self, path: &Utf8Path) -> Result<Option<Text>>;
    /// The directory of the user's own settings and doctrines.
    fn user_dir(&self) -> Option<Utf8PathBuf>;
    /// The state of the run of `loaded`, from all of its ledgers.
    fn run_summary(
        &self,
        loaded: &crate::project::loaded_plan::LoadedPlan,
    ) -> Result<crate::records::ledger::Summary>;
    /// The best `limit` of the decisions that `lookup` asks for.
    fn decisions(&self, lookup: Lookup, limit: usize) -> Result<Answer>;
    /// Those of pace's own files that an agent's command changed, and that no person has accepted as they are.
    fn disputes(&self) -> Vec<Dispute>;

    /// Whether git's last commit has each of `paths` as it is. Finding out is slow.
    fn is_committed(&self, paths: &[Utf8PathBuf]) -> bool;
    /// The project's root in each of the repository's linked worktrees.
    fn linked_worktrees(&self) -> Vec<Utf8PathBuf>;
    /// The name by which a person can tell the agent of `session`.
    fn agent_name(&self, session: &str) -> String;
    /// The name that git has for the person here. Finding out is slow.
    fn person(&self) -> Option<String>;
    /// The name of the branch that is checked out, if one is.
    fn branch(&self) -> Option<String>;

    /// What `text` says, the main file of the plan at `location`. The answer may be remembered.
    fn parse_plan(&self, location: &PlanLocation, text: &str) -> Arc<Plan>;

    /// [`read`](Self::read), decoded.
    fn read_text(&self, path: &Utf8Path) -> Result<Option<Text>> {
        let decode = |bytes: Vec<u8>| Text::decode_owned(bytes).map_err(|error| error.in_file(path));
        self.read(path)?.map(decode).transpose()
    }
}

/// Whose settings a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SettingsKind {
    /// The user's own pace configuration.
    User,
    /// A host's, where pace's hooks are registered.
    Host,
}

/// A change to pace's settings, its off switch or a ledger of approvals that does not count until a person accepts it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dispute {
    /// The file.
    pub path: Utf8PathBuf,
    /// The text that pace goes by meanwhile; `None` if the file did not exist.
    pub trusted: Option<String>,
    /// Its text now; `None` if it is gone.
    pub changed: Option<String>,
}
