//! The shell that is being followed: its directory and variables, and what it has done so far.
//!
//! Arguments, variables and output are strings in which a control character stands for each unknown part.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use brush_parser::ast;
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::grammar::Script;
use super::{Analysis, Call, Look};
use crate::event::{Change, FileWrite, Splice};

/// Any text at all. A path that starts with it may lie anywhere.
pub const UNKNOWN: &str = "\0";
/// Some relative path, such as one that `find` prints.
pub const SOME_FILE: &str = "\u{1}";
/// Either of those.
pub const HOLES: [char; 2] = ['\0', '\u{1}'];
/// Ends a line of a listing, which names the files but is not the very text printed.
pub const ROUGHLY: &str = "\u{3}";
/// Stands between the elements of an array.
pub const BREAK: &str = "\u{2}";

/// How deep commands may run each other, through blocks, functions, wrappers and `sh -c`.
const MAX_DEPTH: usize = 48;
/// The bytes of text that following a command may make, beyond eight times its own length.
const FUEL: usize = 32 << 20;

/// What a subshell takes a copy of.
#[derive(Clone)]
pub struct Scope {
    /// Absolute, unless it starts with [`UNKNOWN`].
    pub dir: Rc<str>,
    pub pushed_dirs: Vec<Rc<str>>,
    pub variables: BTreeMap<Rc<str>, Rc<str>>,
    /// `$1` and on, where they are known.
    pub positional: Option<Rc<[String]>>,
}

pub struct Shell<'a> {
    pub scope: Scope,
    pub functions: BTreeMap<String, Rc<(Rc<Script>, ast::FunctionBody)>>,
    /// Directories that the command itself makes.
    pub made_dirs: BTreeSet<Utf8PathBuf>,
    pub found: Analysis,
    /// It ran something other than a look or a filter.
    pub acted: bool,
    /// How many pace calls it has made.
    pub pace_calls: usize,
    /// How many it had made before the first that may have been passed over.
    pub sure_calls: usize,
    cwd: &'a Utf8Path,
    depth: usize,
    fuel: usize,
}

impl<'a> Shell<'a> {
    pub fn new(cwd: &'a Utf8Path, home: Option<&Utf8Path>, length: usize) -> Self {
        let variables = home.map(|home| ("HOME".into(), home.as_str().into())).into_iter().collect();
        Self {
            scope: Scope { dir: cwd.as_str().into(), pushed_dirs: Vec::new(), variables, positional: None },
            functions: BTreeMap::new(),
            made_dirs: BTreeSet::new(),
            found: Analysis::default(),
            acted: false,
            pace_calls: 0,
            sure_calls: usize::MAX,
            cwd,
            depth: 0,
            fuel: length.saturating_mul(8).saturating_add(FUEL),
        }
    }

    pub fn finish(self) -> Analysis {
        let mut found = self.found;
        found.assigned.sort();
        found.assigned.dedup();
        let mut unnamed: Vec<_> = found.unnamed_writes.into_iter().zip(found.unnamed_stages).collect();
        unnamed.sort();
        unnamed.dedup();
        (found.unnamed_writes, found.unnamed_stages) = unnamed.into_iter().unzip();
        if self.acted || found.opaque || !found.writes.is_empty() || !found.unnamed_writes.is_empty() {
            found.looks = None;
        }
        found
    }

    /// Pays for work. Once that fails, nothing more is followed.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(bytes);
        self.found.opaque |= self.fuel == 0;
        self.fuel > 0
    }

    /// Runs a step that may recurse, within the limits, and gives its output.
    pub fn deeper(&mut self, stdin: &str, step: impl FnOnce(&mut Self) -> String) -> String {
        // Each command of a block may go through the same input again.
        if !self.descend(256 + stdin.len() / 4) {
            return UNKNOWN.into();
        }
        let output = step(self);
        self.ascend();
        output
    }

    /// Pays `cost` to go one level deeper, if the limits allow that. [`ascend`](Self::ascend) must then follow.
    pub fn descend(&mut self, cost: usize) -> bool {
        let allowed = self.depth < MAX_DEPTH && self.spend(cost);
        self.depth += usize::from(allowed);
        self.found.opaque |= !allowed;
        allowed
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Runs a step whose `cd` and variables do not outlast it.
    pub fn subshell(&mut self, step: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.saved_scope();
        let output = step(self);
        self.scope = outer;
        output
    }

    /// Runs a step that the shell may pass over, so that nothing after it can count on its pace calls.
    pub fn branch(&mut self, step: impl FnOnce(&mut Self) -> String) -> String {
        let before = self.pace_calls;
        let output = step(self);
        self.doubt_since(before);
        output
    }

    /// The pace calls after the first `sure` may not have run.
    pub fn doubt_since(&mut self, sure: usize) {
        if self.pace_calls > sure {
            self.sure_calls = self.sure_calls.min(sure);
        }
    }

    fn stage(&self) -> usize {
        self.pace_calls.min(self.sure_calls)
    }

    pub fn saved_scope(&mut self) -> Scope {
        self.spend(32 * (self.scope.variables.len() + self.scope.pushed_dirs.len()));
        self.scope.clone()
    }

    /// Notes that something may write unseen, and gives its output.
    pub fn opaque(&mut self) -> String {
        self.found.opaque = true;
        UNKNOWN.into()
    }

    pub fn look(&mut self, look: Look) {
        self.found.looks = self.found.looks.max(Some(look));
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.found.assigned.push(shown(name));
        self.scope.variables.insert(name.into(), value.into());
    }

    pub fn change_dir(&mut self, to: &str) {
        let to = self.absolute(to).into_string();
        let from = std::mem::replace(&mut self.scope.dir, to.into());
        self.scope.variables.insert("OLDPWD".into(), from);
    }

    pub fn record_call(&mut self, program: &str, args: &[String]) {
        let dir = known_directory(Utf8Path::new(&*self.scope.dir)).unwrap_or(self.cwd).to_owned();
        self.spend(if program == "pace" { weight(&dir) } else { dir.as_str().len() });
        self.found.calls.push(Call {
            program: shown(program),
            args: args.iter().map(|arg| shown(arg)).collect(),
            is_literal: args.iter().all(|arg| !arg.contains(HOLES)),
            dir,
            stage: self.stage(),
        });
        self.pace_calls += usize::from(program == "pace");
    }

    /// `path` from the current directory, without `.` and `..`.
    pub fn absolute(&mut self, path: &str) -> Utf8PathBuf {
        if path.starts_with(UNKNOWN) || !self.spend(self.scope.dir.len() + path.len()) {
            return UNKNOWN.into();
        }
        let mut absolute = Utf8PathBuf::new();
        let mut path = path.replace(ROUGHLY, "");
        // Git Bash spells `C:/dir` as `/c/dir`.
        if let [b'/', drive, b'/', ..] = *path.as_bytes()
            && cfg!(windows)
            && drive.is_ascii_alphabetic()
        {
            path.replace_range(..2, &format!("{}:", char::from(drive.to_ascii_uppercase())));
        }
        for component in Utf8Path::new(&*self.scope.dir).join(path).components() {
            match component {
                Utf8Component::ParentDir if absolute.as_str().ends_with(UNKNOWN) => {}
                Utf8Component::ParentDir => _ = absolute.pop(),
                _ => absolute.push(component),
            }
        }
        absolute
    }

    /// Records a write as exactly as its path is known: by name, by pattern, by directory or not at all.
    pub fn write(&mut self, path: &str, change: Change) {
        if is_device(path) {
            return;
        }
        let path = self.absolute(path);
        self.spend(weight(&path));
        let name = path.file_name().unwrap_or("");
        let is_pattern = !name.trim_matches(HOLES).is_empty() && !path.parent().is_some_and(has_holes);
        match known_directory(&path) {
            None => self.found.opaque = true,
            Some(dir) if dir != path && !is_pattern => {
                self.found.unnamed_stages.push(self.stage());
                self.found.unnamed_writes.push(dir.to_owned())
            }
            Some(_) => {
                self.found.write_stages.push(self.stage());
                self.found.writes.push(FileWrite { path: path.as_str().replace(HOLES, "*").into(), change })
            }
        }
    }

    /// Records that `text` replaces the file's content, or is added to it.
    pub fn write_text(&mut self, path: &str, text: &str, append: bool) {
        let text = if self.spend(text.len()) && !text.contains(ROUGHLY) { text } else { UNKNOWN };
        let change = if !append {
            Change::Replace { content: (!text.contains(HOLES)).then(|| text.to_owned()) }
        } else if text.trim_matches(HOLES).is_empty() {
            Change::Edit { splices: Vec::new() }
        } else {
            Change::Edit { splices: vec![Splice { old: String::new(), new: shown(text) }] }
        };
        self.write(path, change);
    }

    /// Records a write to files of unknown names in `dir`.
    pub fn write_under(&mut self, dir: &str) {
        self.write(&format!("{dir}/{SOME_FILE}"), Change::Unknown);
    }
}

/// `text` with an ellipsis for each unknown part.
pub fn shown(text: &str) -> String {
    text.replace(HOLES, "…").replace(ROUGHLY, "")
}

/// Whether writing to `path` leaves no file.
pub fn is_device(path: &str) -> bool {
    path.is_empty() || path.eq_ignore_ascii_case("nul") || path.starts_with("/dev/")
}

/// What it will cost to find `path` on disk, where each directory above it is looked at.
fn weight(path: &Utf8Path) -> usize {
    path.as_str().len().saturating_mul(path.as_str().matches('/').count())
}

fn has_holes(path: &Utf8Path) -> bool {
    path.as_str().contains(HOLES)
}

/// The longest start of `path` with nothing unknown in it.
fn known_directory(path: &Utf8Path) -> Option<&Utf8Path> {
    let Some(hole) = path.as_str().find(HOLES) else { return Some(path) };
    Utf8Path::new(&path.as_str()[..=hole]).parent().filter(|dir| !dir.as_str().is_empty())
}
