//! What a shell command will do, as far as its text shows.
//!
//! `lexer` and `grammar` make a script of the text, `walk` and `expand` follow it as a shell would, and
//! `programs` knows what each command does with its arguments. `powershell` does the first four jobs for that shell.

mod discard;
mod expand;
mod grammar;
mod lexer;
mod pace_call;
pub mod patch;
mod pipefail;
mod powershell;
mod programs;
mod state;
mod subcommand;
mod walk;

use camino::{Utf8Path, Utf8PathBuf};

pub use discard::{Destination, Discard, Loss, Stashed};
pub use pace_call::PaceCall;
pub use pipefail::with_patient_pipes;
pub use subcommand::{Doctrines, Facts, Loosens, Subcommand};

use crate::base::text::among;
use crate::event::{FileWrite, Syntax};

/// What a command line does.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Analysis {
    /// The files that it visibly writes, by absolute path. A path may hold glob characters.
    pub writes: Vec<FileWrite>,
    /// Directories under which it visibly writes files whose names cannot be known.
    pub unnamed_writes: Vec<Utf8PathBuf>,
    /// Every simple command, without wrappers such as `env`, `sudo`, `xargs` and `sh -c`.
    pub calls: Vec<Call>,
    /// The variables that it sets, exports or unsets; `*` where it clears them all.
    pub assigned: Vec<String>,
    /// It may write files unseen: it runs a script, build or interpreter, or could not be followed.
    pub opaque: bool,
    /// It has git change the working tree: a pull, checkout, stash, merge and the like.
    pub moves_git: bool,
    /// What its git commands throw away.
    pub discards: Vec<Discard>,
    /// It copies a directory, so a path that it writes may stand for many files.
    pub copies_directory: bool,
    /// It leaves a program running when it ends, as with `&`.
    pub detaches: bool,
    /// It does nothing but read or search.
    pub looks: Option<Look>,
    /// For each of `writes`, how many of the command's pace calls have surely run before it.
    pub write_stages: Vec<usize>,
    /// The same for each of `unnamed_writes`.
    pub unnamed_stages: Vec<usize>,
    /// Indices into `writes`, each with the name that the file takes if that path is a directory.
    landings: Vec<(usize, String)>,
}

impl Analysis {
    /// Settles what only the disk can tell: `cp a b` writes `b`, unless `b` is a directory and it writes `b/a`.
    pub fn resolve_directories(&mut self, is_dir: impl Fn(&Utf8Path) -> bool) {
        for (index, name) in self.landings.drain(..) {
            if let Some(write) = self.writes.get_mut(index).filter(|write| is_dir(&write.path)) {
                write.path.push(name);
            }
        }
    }
}

/// One program that a command line runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    /// Its base name, without `.exe`.
    pub program: String,
    /// Its arguments, unquoted, with `…` for each part that cannot be known.
    pub args: Vec<String>,
    /// No part of its arguments is unknown.
    pub is_literal: bool,
    /// Where it runs, or the nearest directory that can be known.
    pub dir: Utf8PathBuf,
    /// How many of the command's pace calls have surely run before it. The count ends at one that may be passed over.
    pub stage: usize,
}

impl Call {
    /// Whether it is git, with one of these `words` among its arguments.
    pub(crate) fn is_git_with(&self, words: &str) -> bool {
        self.program == "git" && self.args.iter().any(|word| among(words, word))
    }

    /// Whether it has git bring a stash into the tree.
    pub(crate) fn unstashes(&self) -> bool {
        self.is_git_with("stash") && self.is_git_with("pop apply branch")
    }
}

/// How a command looks at the project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// It prints files.
    Read,
    /// It searches or lists them.
    Search,
}

/// Follows `command` as a shell started in `cwd` would, without running anything.
pub fn analyze(command: &str, cwd: &Utf8Path, home: Option<&Utf8Path>) -> Analysis {
    analyze_as(Syntax::Auto, command, cwd, home)
}

/// As [`analyze`], for a shell whose `syntax` may be known.
pub fn analyze_as(syntax: Syntax, command: &str, cwd: &Utf8Path, home: Option<&Utf8Path>) -> Analysis {
    let mut shell = state::Shell::new(cwd, home, command.len());
    match syntax {
        Syntax::Auto => shell.source_either(command, state::UNKNOWN),
        Syntax::PowerShell => shell.source_powershell(command, state::UNKNOWN),
    };
    shell.finish()
}
