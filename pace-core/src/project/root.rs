//! Where a project is, and how far pace acts there.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::location::{PlanLocation, Role};
use super::paths::{is_plan_id, vault_name};
use crate::project::io::{FileProbe, Node};
use crate::project::paths::PLANS;

/// How far pace acts in a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    /// No sign of pace or of a plan: it refuses nothing and creates nothing.
    Absent,
    /// There are plans but nobody turned the rules on: it gives context only.
    Advice,
    /// The rules are on.
    Enforced,
    /// Turned off.
    Disabled,
}

/// A project.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectRoot {
    /// Where checks run, and what evidence covers.
    pub root: Utf8PathBuf,
    /// The same directory in the main checkout, when `root` is in a linked worktree.
    pub main_checkout: Option<Utf8PathBuf>,
    /// How far pace acts here.
    pub activation: Activation,
}

impl ProjectRoot {
    /// The error for a command that needs a project, where there is none.
    pub fn absence(&self) -> crate::Error {
        let cause = format!("there is no pace project or plan at or above {}", self.root);
        crate::Error::not_found(cause, "Go to the project, or run `pace init` in its root.")
    }

    /// Its name in a vault: that of its main checkout's directory.
    pub(crate) fn name(&self) -> String {
        vault_name(self.main_checkout.as_ref().unwrap_or(&self.root).file_name().unwrap_or_default())
    }

    /// Whether pace does anything here.
    pub fn is_live(&self) -> bool {
        matches!(self.activation, Activation::Advice | Activation::Enforced)
    }

    /// The root, then its twin in the main checkout if there is one.
    pub fn checkouts(&self) -> impl Iterator<Item = &Utf8Path> {
        std::iter::once(self.root.as_path()).chain(self.main_checkout.as_deref())
    }

    /// Whether local state is shared with the other worktrees, as it is unless a sandbox prevented that.
    pub fn is_shared(&self, files: &dyn FileProbe) -> bool {
        self.main_checkout.is_none() || files.node(&self.root.join(crate::project::paths::LOCAL)).is_none()
    }

    /// `path` as messages show it: from the root, where it lies below it.
    pub fn shown<'a>(&self, path: &'a Utf8Path) -> &'a Utf8Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// Whether a plan lies in the root itself.
    pub fn has_root_plan(&self, files: &dyn FileProbe) -> bool {
        holds_plan(files, &PlanLocation::root(&self.root))
    }
}

/// Whether a plan is at `location`. A linked directory never counts, since it may lead out of the project.
pub(crate) fn holds_plan(files: &dyn FileProbe, location: &PlanLocation) -> bool {
    let own_dirs = location.dir.ancestors().take_while(|dir| dir.iter().any(|part| part == PLANS));
    files.node(&location.file(Role::Plan)).is_some()
        && own_dirs.into_iter().all(|dir| files.node(dir) == Some(Node::Dir))
}

/// The ids that the entries of `dir` could be, the newest first.
pub(crate) fn plan_ids(files: &dyn FileProbe, dir: &Utf8Path) -> impl Iterator<Item = String> + use<> {
    let mut ids = files.names(dir);
    ids.retain(|id| is_plan_id(id));
    ids.sort_unstable();
    ids.into_iter().rev()
}
