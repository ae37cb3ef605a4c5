//! A copy of the project in which the old tests can run, without a write to the working tree.
//!
//! The project's own files are copied. What is installed is linked, in such a way that the project's own packages
//! resolve to the copy.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use pace_core::project::paths::LOCAL;
use pace_core::standard::LINK_TO;
use pace_core::{Error, ErrorKind};

use super::cargo;
use crate::git::Checkout;
use crate::sys::process::Undertaker;
use crate::sys::threads::in_parallel;

const PREFIX: &str = "pace-old-tests-";
/// An ignored directory with more files or bytes than this is not copied.
const MOST_FILES: usize = 3000;
const MOST_BYTES: u64 = 128 << 20;
/// What a directory holds if it is a cache, or a build that knows the working tree by its path.
const CACHE_MARKS: [&str; 3] = ["CACHEDIR.TAG", "CMakeCache.txt", "meson-private"];
const CACHES: [&str; 11] = [
    ".git",
    "__pycache__",
    ".tox",
    ".nox",
    ".gradle",
    ".cache",
    ".vite",
    ".vite-temp",
    ".turbo",
    ".nx",
    ".nyc_output",
];
/// Directories that a build writes to, so that they are never linked.
const OUTPUTS: [&str; 11] =
    ["build", "dist", "out", "target", "obj", "bin", "_build", ".build", ".next", "coverage", "tmp"];

/// The copy. It is removed when this is dropped, or else when the process dies.
pub(super) struct Copy {
    /// The project's root in the copy.
    pub root: Utf8PathBuf,
    /// The variables that make programs use the copy.
    pub env: Vec<(OsString, OsString)>,
    /// The top of the checkout that was copied, and its place in the copy.
    tops: (Utf8PathBuf, Utf8PathBuf),
    _lock: File,
    dir: tempfile::TempDir,
    _undertaker: Undertaker,
}

pub(super) fn failed(cause: io::Error) -> Error {
    let cause = format!("cannot copy the project to run its old tests: {cause}");
    Error::new(ErrorKind::Io, cause, "Make room in the temporary directory, or set TMPDIR to another one.")
}

impl Copy {
    /// Copies the project at `root`, whose own files are `files`.
    pub fn of(root: &Utf8Path, files: &[PathBuf], checkout: Option<&Checkout>) -> io::Result<Self> {
        remove_abandoned();
        let dir = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        let scratch = Utf8PathBuf::try_from(dunce::canonicalize(dir.path())?).map_err(io::Error::other)?;
        let undertaker = Undertaker::removing(scratch.as_ref());
        let lock = File::create(scratch.join("lock"))?;
        lock.lock()?;
        let top = checkout.map_or(root, |checkout| &checkout.top);
        let new_top = scratch.join("tree").join(top.file_name().unwrap_or("project"));
        let new_root = new_top.join(root.strip_prefix(top).unwrap_or("".into())).components().collect();
        let tops = (top.to_owned(), new_top);
        let mut copy =
            Self { root: new_root, env: Vec::new(), tops, _lock: lock, dir, _undertaker: undertaker };
        copy.fill(root.as_ref(), files)?;
        if let Some(checkout) = checkout {
            copy.surround(root)?;
            checkout.lend_history(&copy.tops.1)?;
        }
        copy.env = copy.variables(root, files)?;
        Ok(copy)
    }

    /// `text`, with the copy in place of the working tree wherever that is named by its whole path.
    pub fn redirected(&self, text: &str) -> String {
        let mut parts = text.split(self.tops.0.as_str());
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            let is_other = part.starts_with(|c: char| c.is_alphanumeric() || "-_.".contains(c));
            format!("{text}{}{part}", if is_other { &self.tops.0 } else { &self.tops.1 })
        })
    }

    /// Makes the copy's file at `path` hold `content`, or removes it.
    pub fn set(&self, path: &Utf8Path, content: Option<&[u8]>) -> io::Result<()> {
        let file = self.root.join(path);
        // A link on the way may lead to the working tree.
        for dir in path.ancestors().skip(1).collect::<Vec<_>>().iter().rev().map(|dir| self.root.join(dir)) {
            if dir.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                fs::remove_file(dir)?;
            }
        }
        let found = file.symlink_metadata().ok();
        match &found {
            Some(found) if found.is_dir() => fs::remove_dir_all(&file)?,
            Some(_) => fs::remove_file(&file)?,
            None => {}
        }
        let Some(content) = content else {
            // An empty directory may still be taken for a package or a case.
            let mut dirs = file.ancestors().skip(1).take_while(|dir| *dir != self.root);
            let _ = dirs.try_for_each(fs::remove_dir);
            return Ok(());
        };
        fs::create_dir_all(file.with_file_name(""))?;
        if let Some(target) = content.strip_prefix(LINK_TO) {
            return link(&target.to_path_lossy(), file.as_ref());
        }
        fs::write(&file, content)?;
        match found.filter(|found| found.is_file()) {
            Some(found) => fs::set_permissions(file, found.permissions()),
            #[cfg(unix)]
            None if content.starts_with(b"#!") => {
                fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            }
            None => Ok(()),
        }
    }

    fn fill(&self, root: &Path, files: &[PathBuf]) -> io::Result<()> {
        let to = |path: &Path| self.root.as_std_path().join(path);
        let dirs: BTreeSet<_> =
            files.iter().flat_map(|file| file.ancestors().skip(1)).chain([Path::new("")]).collect();
        dirs.iter().try_for_each(|dir| fs::create_dir_all(to(dir)))?;
        let own: BTreeSet<_> = files.iter().map(PathBuf::as_path).chain(dirs.iter().copied()).collect();
        for dir in &dirs {
            for entry in fs::read_dir(root.join(dir))? {
                let path = dir.join(entry?.file_name());
                if !own.contains(path.as_path()) {
                    self.carry_ignored(&root.join(&path), &to(&path))?;
                }
            }
        }
        // These are now newer than anything that was built from them, so a build tool builds that again.
        let copy = |file: &PathBuf| match root.join(file).symlink_metadata()? {
            found if found.is_file() => copy_file(&root.join(file), &to(file), None),
            found if found.is_symlink() => self.relink(&root.join(file), &to(file)),
            _ => Ok(()),
        };
        in_parallel(files.iter().collect(), copy).into_iter().collect()
    }

    /// Gives a project within a larger repository its neighbours, which it may depend on by their paths.
    fn surround(&self, root: &Utf8Path) -> io::Result<()> {
        let inner = root.ancestors().take_while(|dir| *dir != self.tops.0).zip(self.root.ancestors());
        for (own, new) in inner {
            for entry in fs::read_dir(own.with_file_name(""))? {
                let (from, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
                let to = new.as_std_path().with_file_name(&name);
                let is_built = OUTPUTS.iter().chain(&CACHES).any(|built| name == *built);
                if from == own.as_std_path() || is_built {
                } else if from.is_dir() && name != "node_modules" {
                    link(&from, &to)?;
                } else {
                    self.carry_ignored(&from, &to)?;
                }
            }
        }
        Ok(())
    }

    /// Carries over something that git ignores, which the tests may need all the same.
    fn carry_ignored(&self, from: &Path, to: &Path) -> io::Result<()> {
        let Ok(found) = from.symlink_metadata() else { return Ok(()) };
        let is_named = |names: &[&str]| names.iter().any(|name| from.ends_with(name));
        let holds = |names: &[&str]| found.is_dir() && names.iter().any(|name| from.join(name).exists());
        if from.ends_with("node_modules") && from.is_dir() {
            self.link_packages(from, to)
        } else if found.is_symlink() {
            self.relink(from, to)
        } else if holds(&["pyvenv.cfg", "conda-meta"]) {
            link(from, to)
        } else if is_named(&CACHES) || holds(&CACHE_MARKS) || holds(&[".git"]) {
            Ok(())
        } else if fits(from, &mut (MOST_FILES, MOST_BYTES)) {
            self.copy_whole(from, to, &found)
        } else if is_named(&OUTPUTS)
            || from.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        {
            Ok(())
        } else {
            link(from, to)
        }
    }

    fn copy_whole(&self, from: &Path, to: &Path, found: &fs::Metadata) -> io::Result<()> {
        if !found.is_dir() {
            return if found.is_file() { copy_file(from, to, Some(found)) } else { Ok(()) };
        }
        fs::create_dir(to)?;
        let entries = fs::read_dir(from).into_iter().flatten().flatten();
        let mut entries = entries.filter(|entry| !entry.path().ends_with(LOCAL));
        entries.try_for_each(|entry| self.carry_ignored(&entry.path(), &to.join(entry.file_name())))
    }

    /// Links each installed package. The links to a workspace's own packages come to lead to the copy's.
    fn link_packages(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let (from, to) = (entry.path(), to.join(&name));
            match name.to_str().unwrap_or_default() {
                _ if kind.is_symlink() => self.relink(&from, &to)?,
                _ if kind.is_file() => copy_file(&from, &to, Some(&entry.metadata()?))?,
                name if name.starts_with('@') || name == ".bin" => self.link_packages(&from, &to)?,
                name if CACHES.contains(&name) || name == ".tmp" => {}
                _ => link(&from, &to)?,
            }
        }
        Ok(())
    }

    /// Makes `to` a link like `from`, to the copy's own file where that one leads into the working tree.
    fn relink(&self, from: &Path, to: &Path) -> io::Result<()> {
        let target = fs::read_link(from)?;
        let Ok(real) = dunce::canonicalize(from) else { return link(&target, to) };
        let copied = real.strip_prefix(&self.tops.0).map(|within| self.tops.1.as_std_path().join(within));
        link_as(copied.as_ref().unwrap_or(&real), to, real.is_dir())
    }

    fn variables(&self, root: &Utf8Path, files: &[PathBuf]) -> io::Result<Vec<(OsString, OsString)>> {
        let inherited = std::env::vars_os().filter_map(|(name, value)| {
            let value = value.into_string().ok().filter(|value| value.contains(self.tops.0.as_str()))?;
            Some((name, self.redirected(&value).into()))
        });
        let mut env: Vec<(OsString, OsString)> = inherited.collect();
        // Python loads this as it starts, and it leads an editable install to the copy.
        let startup = self.dir.path().join("python");
        fs::create_dir(&startup)?;
        fs::write(startup.join("sitecustomize.py"), include_str!("sitecustomize.py"))?;
        let rest = self.redirected(&std::env::var("PYTHONPATH").unwrap_or_default());
        let rest = std::env::split_paths(&rest).filter(|_| !rest.is_empty());
        let search = std::env::join_paths([startup].into_iter().chain(rest)).map_err(io::Error::other)?;
        env.push(("PYTHONPATH".into(), search));
        let fixed = [
            ("PACE_WORKING_TREE", self.tops.0.as_str()),
            ("PACE_COPY", self.tops.1.as_str()),
            ("PYTHONDONTWRITEBYTECODE", "1"),
            // These would install the copy into the environment that it shares with the working tree.
            ("UV_NO_SYNC", "1"),
            ("npm_config_verify_deps_before_run", "false"),
            ("pnpm_config_verify_deps_before_run", "false"),
        ];
        env.extend(fixed.map(|(name, value)| (name.into(), value.into())));
        if let Some(dir) = cargo::workspace(root, &self.tops.0, files) {
            let target = Utf8PathBuf::from(self.redirected(dir.as_str())).join("target");
            cargo::lend_dependencies(&dir, &target);
            env.extend(
                ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
                    .map(|name| (name.into(), target.as_os_str().into())),
            );
        }
        Ok(env)
    }
}

/// Copies a file, with the time in `keeping` if that is given, and else the present one.
pub(super) fn copy_file(from: &Path, to: &Path, keeping: Option<&fs::Metadata>) -> io::Result<()> {
    let mut source = match File::open(from) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) => {
            return Ok(());
        }
        source => source?,
    };
    let mut file = File::create_new(to)?;
    io::copy(&mut source, &mut file)?;
    keeping.map(|found| file.set_modified(found.modified()?)).transpose()?;
    file.set_permissions(source.metadata()?.permissions())
}

/// Whether what is at `path` is within `room`, a number of files and of bytes, which it uses up.
fn fits(path: &Path, room: &mut (usize, u64)) -> bool {
    let Ok(found) = path.symlink_metadata() else { return true };
    let Some(left) = room.0.checked_sub(1).zip(room.1.checked_sub(found.len())) else { return false };
    *room = left;
    let entries = found.is_dir().then(|| fs::read_dir(path).ok()).flatten().into_iter().flatten().flatten();
    entries.filter(|entry| !entry.path().ends_with(LOCAL)).all(|entry| fits(&entry.path(), room))
}

fn link(target: &Path, at: &Path) -> io::Result<()> {
    link_as(target, at, cfg!(windows) && target.is_dir())
}

#[cfg(unix)]
fn link_as(target: &Path, at: &Path, _is_dir: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

/// Most users of Windows may make no links. Without them the new tests fail in the copy too, and that is seen.
#[cfg(windows)]
fn link_as(target: &Path, at: &Path, is_dir: bool) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let _ = if is_dir { symlink_dir(target, at) } else { symlink_file(target, at) };
    Ok(())
}

/// Removes the copies that outlived their process, as after a power cut.
fn remove_abandoned() {
    let entries = fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())) {
        // A copy has its lock before it has its tree.
        let has_begun = entry.file_type().is_ok_and(|it| it.is_dir()) && entry.path().join("tree").exists();
        if has_begun && File::open(entry.path().join("lock")).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
