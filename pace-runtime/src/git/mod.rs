//! A git checkout. What hooks ask is read from its files; only questions about history run git.

pub(crate) mod attributes;
mod base;
pub(crate) mod comparison;
pub(crate) mod diff;
pub(crate) mod history;
pub(crate) mod index;
mod moves;
mod objects;
mod pending;
pub(crate) mod repository;
mod settings;

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::base::text::excerpt;
use pace_core::{Error, ErrorKind, Result};

use crate::sys::files::{self, canonical};

/// The largest of git's text files that is read.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// A working tree and its git directory.
#[derive(Debug, Clone)]
pub struct Checkout {
    /// The top of the working tree.
    pub top: Utf8PathBuf,
    /// Holds this checkout's HEAD and index.
    pub(crate) git_dir: Utf8PathBuf,
    /// Holds what all worktrees of the repository share.
    pub(crate) common_dir: Utf8PathBuf,
}

impl Checkout {
    /// The nearest checkout at or above `dir`.
    pub fn containing(dir: &Utf8Path) -> Option<Self> {
        dir.ancestors().find_map(Self::at)
    }

    /// The checkout whose top is `top`.
    pub(crate) fn at(top: &Utf8Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let (git_dir, common_dir) = if dot_git.metadata().ok()?.is_dir() {
            // A sandbox may put an empty `.git` in a directory that is no checkout.
            dot_git.join("HEAD").symlink_metadata().ok()?;
            (dot_git.clone(), dot_git)
        } else {
            let git_dir = top.join(read_text(&dot_git).strip_prefix("gitdir:")?.trim());
            let common_dir = match read_text(git_dir.join("commondir")).trim() {
                "" => git_dir.clone(),
                common => git_dir.join(common),
            };
            (git_dir, common_dir)
        };
        Some(Self { top: top.to_owned(), git_dir, common_dir })
    }

    /// Whether `git worktree add` made it.
    pub(crate) fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// The top of the main checkout, if this is a linked worktree of a repository that has one.
    pub fn main_top(&self) -> Option<Utf8PathBuf> {
        let common = self.is_linked().then(|| canonical(&self.common_dir))??;
        // An unpacked archive can name any repository in its `.git` file, so that one has to name it back.
        let entry = common.join("worktrees").join(self.git_dir.file_name()?);
        let named = canonical(entry.join(read_text(entry.join("gitdir")).trim()).parent()?)?;
        let is_mutual = named == self.top || Some(named) == canonical(&self.top);
        common.parent().filter(|_| is_mutual && common.ends_with(".git")).map(Utf8Path::to_owned)
    }

    /// Whether git tracks the file at `path`.
    pub(crate) fn tracks(&self, path: &Utf8Path) -> bool {
        output_of(self.git(&["ls-files", "--error-unmatch", "--", path.as_str()]))
            .is_ok_and(|output| output.status.success())
    }

    /// The branch that HEAD names. A repository in the reftable format does not tell it this way.
    pub fn branch(&self) -> Option<String> {
        let head = read_text(self.git_dir.join("HEAD"));
        head.trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid").map(Into::into)
    }

    /// A number that changes when git moves HEAD (a commit too) or stashes.
    pub fn stamp(&self) -> u64 {
        let head = read_text(self.git_dir.join("HEAD"));
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        hasher.update(head.as_bytes());
        hasher.update(&self.log_end().to_le_bytes());
        hasher.update(
            &self.common_dir.join("logs/refs/stash").metadata().map_or(0, |log| log.len()).to_le_bytes(),
        );
        // A repository in the reftable format has a fixed HEAD and no log files.
        if head.contains("/.invalid") {
            hasher.update(read_text(self.git_dir.join("reftable/tables.list")).as_bytes());
        }
        hasher.digest()
    }

    /// The name that commits here are made under.
    pub fn user_name(&self) -> Option<String> {
        let name = self.stdout(self.git(&["config", "user.name"])).ok()?;
        Some(excerpt(&String::from_utf8_lossy(&name), 100)).filter(|name| !name.is_empty())
    }

    fn pathspec(&self, path: &Utf8Path) -> Option<String> {
        let parts: Vec<_> = path.strip_prefix(&self.top).ok()?.iter().collect();
        Some(if parts.is_empty() { ".".into() } else { parts.join("/") })
    }

    /// A git command that writes nothing, fetches nothing and starts none of the repository's programs.
    fn git(&self, args: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.top).args(["--literal-pathspecs", "--no-optional-locks"]);
        git.args(["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"]).args(args);
        // Git sets these for its own hooks, relative to another directory.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            git.env_remove(variable);
        }
        git.env("GIT_ALLOW_PROTOCOL", "none").stdin(Stdio::null());
        git
    }

    /// Git passes a file through its filter program to compare it.
    fn disable_filters(&self, git: &mut Command) -> Result<()> {
        let keys =
            output_of(self.git(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."]))?.stdout;
        let inherited = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok());
        for (index, key) in
            (inherited.unwrap_or(0usize)..).zip(keys.split(|byte| *byte == 0).filter(|key| !key.is_empty()))
        {
            git.env(format!("GIT_CONFIG_KEY_{index}"), bstr::ByteSlice::to_os_str_lossy(key));
            git.env(format!("GIT_CONFIG_VALUE_{index}"), "").env("GIT_CONFIG_COUNT", (index + 1).to_string());
        }
        Ok(())
    }

    fn stdout(&self, git: Command) -> Result<Vec<u8>> {
        let output = output_of(git)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let cause =
            format!("git failed in {}: {}", self.top, excerpt(&String::from_utf8_lossy(&output.stderr), 300));
        Err(Error::new(
            ErrorKind::Io,
            cause,
            "Make sure that `git status` works there, in a clone with all its objects.",
        ))
    }
}

fn output_of(mut git: Command) -> Result<Output> {
    git.output().map_err(|cause| {
        Error::new(ErrorKind::Io, format!("cannot run git: {cause}"), "Install git, or put it on PATH.")
    })
}

/// The bytes of one of git's own files. As for git, one that cannot be read is empty; so is a FIFO or a device.
pub(crate) fn read_bytes(path: impl AsRef<Path>) -> Vec<u8> {
    read_found(path.as_ref(), fs::metadata(&path))
}

/// [`read_bytes`] of the file that `found` describes.
pub(crate) fn read_found(path: &Path, found: io::Result<fs::Metadata>) -> Vec<u8> {
    let plain = found.ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES);
    plain.and_then(|file| files::read_up_to(path, file.len(), MAX_FILE_BYTES).ok()).unwrap_or_default()
}

/// [`read_bytes`] as text.
pub(crate) fn read_text(path: impl AsRef<Path>) -> String {
    String::from_utf8_lossy(&read_bytes(path)).into_owned()
}
