//! Changes to several files that are made together, or not at all.

use std::fs::{self, File};
use std::io::{self, Write};

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::Result;
use tempfile::TempPath;

use crate::sys::files::{self, Durability, failed};

/// Whatever takes space is done first, and undone if the batch is dropped. [`commit`](Self::commit) then has only
/// to rename and remove.
#[derive(Default)]
pub(crate) struct Batch {
    /// Each file with its new content, or none if it is to go.
    staged: Vec<(Utf8PathBuf, Option<TempPath>)>,
    done: Vec<Step>,
}

/// Something to undo.
enum Step {
    MadeDir(Utf8PathBuf),
    /// With the length that the file had, if it was there.
    Appended(Utf8PathBuf, Option<u64>),
    Moved {
        from: Utf8PathBuf,
        to: Utf8PathBuf,
    },
}

impl Batch {
    /// Stages `bytes` to replace whatever is at `path`, a link included.
    pub fn write(&mut self, path: &Utf8Path, bytes: &[u8]) -> Result<()> {
        let file = self.make_parent(path).and_then(|()| files::beside(path, bytes, Durability::Synced));
        self.staged.push((path.into(), Some(file.map_err(failed("write", path))?)));
        Ok(())
    }

    pub fn remove(&mut self, path: &Utf8Path) {
        self.staged.push((path.into(), None));
    }

    pub fn append(&mut self, path: &Utf8Path, bytes: &[u8]) -> Result<()> {
        let length = fs::metadata(path).ok().map(|found| found.len());
        let mut append = || {
            if length.is_none() {
                self.make_parent(path)?;
            }
            let mut file = File::options().append(true).create(true).open(path)?;
            self.done.push(Step::Appended(path.into(), length));
            file.write_all(bytes)
        };
        append().map_err(failed("write", path))
    }

    /// Moves a file or directory, and with it whatever is staged for it.
    pub fn rename(&mut self, from: &Utf8Path, to: &Utf8Path) -> Result<()> {
        self.make_parent(to).and_then(|()| fs::rename(from, to)).map_err(failed("move", from))?;
        self.done.push(Step::Moved { from: from.into(), to: to.into() });
        let moved = |path: &Utf8Path| after_move(path, from, to);
        for (path, file) in &mut self.staged {
            *path = moved(path).unwrap_or_else(|| path.clone());
            if let Some(file) = file
                && let Some(new) = Utf8Path::from_path(file).and_then(moved)
            {
                file.disable_cleanup(true);
                *file = TempPath::try_from_path(new).map_err(failed("move", from))?;
            }
        }
        Ok(())
    }

    /// Puts the staged files in place, in order.
    pub fn commit(&mut self) -> Result<()> {
        for (path, file) in self.staged.drain(..) {
            match file {
                Some(file) => file.persist(&path).map_err(|error| failed("write", &path)(error.error))?,
                None => fs::remove_file(&path).map_err(failed("remove", &path))?,
            }
        }
        self.done.clear();
        Ok(())
    }

    fn make_parent(&mut self, path: &Utf8Path) -> io::Result<()> {
        let missing: Vec<_> = path.ancestors().skip(1).take_while(|dir| !dir.exists()).collect();
        for dir in missing.into_iter().rev() {
            fs::create_dir(dir)?;
            self.done.push(Step::MadeDir(dir.into()));
        }
        Ok(())
    }
}

/// Where `path` is once `from` has moved to `to`; `None` if that leaves it in place.
pub(crate) fn after_move(path: &Utf8Path, from: &Utf8Path, to: &Utf8Path) -> Option<Utf8PathBuf> {
    Some(to.iter().chain(path.strip_prefix(from).ok()?).collect())
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.staged.clear();
        for step in self.done.drain(..).rev() {
            // The failure that led here is the one to report.
            let _ = match step {
                Step::MadeDir(dir) => fs::remove_dir(dir),
                Step::Appended(path, None) => fs::remove_file(path),
                Step::Appended(path, Some(length)) => {
                    File::options().write(true).open(path).and_then(|file| file.set_len(length))
                }
                Step::Moved { from, to } => fs::rename(to, from),
            };
        }
    }
}
