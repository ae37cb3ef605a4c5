//! The classifier of a project's own files.

use camino::Utf8Path;

use super::Txn;
use crate::kinds::{Classifier, TreeFacts};
use crate::layouts;
use crate::project::io::ProjectIo;
use crate::project::paths::PathKind;
use crate::project::root::ProjectRoot;

/// A project's tree as it is now.
pub struct CurrentTree<'a> {
    /// Its files.
    pub io: &'a dyn ProjectIo,
    /// Where it is.
    pub project: &'a ProjectRoot,
}

impl TreeFacts for CurrentTree<'_> {
    fn text(&self, path: &Utf8Path) -> Option<String> {
        Some(self.io.read_text(&self.project.root.join(path)).ok()??.content)
    }

    fn is_planning(&self, path: &Utf8Path) -> bool {
        layouts::path_kind(self.io, self.project, &self.project.root.join(path))
            .is_some_and(|kind| kind != PathKind::Project)
    }
}

impl<'a> Txn<'a> {
    /// Gives the kinds of the project's files as they are now.
    pub fn classifier(&self) -> Classifier<'a> {
        Classifier::new(self.config, CurrentTree { io: self.io, project: self.project })
    }
}
