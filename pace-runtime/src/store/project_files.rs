//! Reading a project's files without following a link out of it.

use std::fs;
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::layouts::{self, discover};
use pace_core::project::root::ProjectRoot;
use pace_core::{Error, Result};

use super::locate::RealFs;
use crate::sys::files;

/// The files of one project.
#[derive(Clone, Copy)]
pub(crate) struct ProjectFiles<'a> {
    pub project: &'a ProjectRoot,
    /// Caches may be brought up to date.
    pub writable: bool,
    /// The directory last found to lie in the project. A decision reads several files of one plan.
    pub held: &'a Mutex<Utf8PathBuf>,
}

impl ProjectFiles<'_> {
    /// The bytes of the file at `path`; `None` if it does not exist.
    pub fn read(&self, path: &Utf8Path) -> Result<Option<Vec<u8>>> {
        self.size(path)?.map(|size| files::read_sized(path, size)).transpose()
    }

    /// Where `path` really is. A repository may hold links to anywhere, so that must be in the project.
    pub fn confine(&self, path: &Utf8Path) -> Result<Utf8PathBuf> {
        let real = files::resolve(path);
        if self.project.checkouts().any(|root| files::is_directly_in(root, &real))
            || layouts::keeps_outside(&RealFs, self.project, &real)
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
            let site = discover::locate(&RealFs, dir);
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
}
