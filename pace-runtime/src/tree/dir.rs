//! Which entries of a directory count. The walk and the question about one path both go through here.
//!
//! Paths are bytes with `/` between the names, from the top of the checkout that holds the root.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use gix_glob::Pattern;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;
use pace_core::Result;

use crate::git::attributes::Conversion;

use crate::git::repository::Repository;
use crate::git::{Checkout, read_found};

/// What tools leave behind. It never counts, even if it was committed by mistake.
const LITTER: [&str; 9] = [
    ".git",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".DS_Store",
    ".coverage",
    ".eslintcache",
];
/// Ignored in every project, unless its own rules say otherwise.
const DEFAULT_RULES: &[u8] =
    b"node_modules\n.venv\n.tox/\n.nox/\n.gradle/\n.next/\n.nyc_output/\n*.egg-info/\n*.pyc\n*.tsbuildinfo\n\
    coverage.xml\ncoverage.out\nlcov.info\nhtmlcov/\n";
/// A directory that holds one of these is a cache, a build directory or a virtual environment.
const MARKERS: [&str; 4] = ["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg", "conda-meta"];

/// A directory, with the rules that hold in it.
pub struct Dir {
    pub on_disk: PathBuf,
    /// Empty, or with a final `/`.
    pub path: Vec<u8>,
    /// The length of the project root's `path`.
    pub root: usize,
    pub repository: Arc<Repository>,
    /// The directory above, within the same repository.
    parent: Option<Arc<Dir>>,
    rules: Vec<Pattern>,
    /// The one path that will be asked about, if so. Rules that cannot match it or its parents are left out.
    sought: Option<Arc<str>>,
    /// Only tracked files count here.
    ignored: bool,
    /// The lines of its `.gitattributes` that bear on line endings.
    conversions: OnceLock<Vec<(Pattern, Conversion)>>,
}

/// Whether the fingerprint leaves out `path`, which need not exist. A directory must hold no tracked file.
pub fn is_ignored(root: &Utf8Path, path: &Utf8Path) -> bool {
    OnePath::of(root, path).is_ignored()
}

/// One path of a project, with the rules that bear on it. They take long to read, and can answer several questions.
pub struct OnePath {
    /// The absolute path.
    pub path: Utf8PathBuf,
    /// Its name, if it lies below the project's root.
    pub(super) name: Option<String>,
    /// Its directory; `None` if that is no part of the project.
    pub(super) parent: Option<Arc<Dir>>,
}

impl OnePath {
    pub fn of(root: &Utf8Path, path: &Utf8Path) -> Self {
        let relative = path.strip_prefix(root).ok();
        let parent = relative.and_then(Utf8Path::parent).and_then(|dir| {
            dir.iter().try_fold(Dir::root(root, Some(path)), |dir, name| dir.enter_unlisted(name))
        });
        Self { path: path.into(), name: relative.and_then(Utf8Path::file_name).map(Into::into), parent }
    }

    /// See [`is_ignored`].
    pub fn is_ignored(&self) -> bool {
        let Some(name) = &self.name else { return false };
        let Some(parent) = self.parent.as_ref().filter(|_| !is_litter(name.as_bytes())) else { return true };
        let child = [&parent.path, name.as_bytes()].concat();
        let ignored = match self.path.symlink_metadata().map(|file| file.is_dir()) {
            Ok(false) => parent.ignores(&child, false),
            Ok(true) => parent.enter_unlisted(name).is_none_or(|dir| dir.ignored),
            Err(_) => parent.ignores(&child, false) || parent.ignores(&child, true),
        };
        ignored
            && (parent.repository.surely_lacks(&child)
                || parent.tracks(&child, true).is_ok_and(|tracked| !tracked))
    }
}

/// Whether a file or directory of this name never counts.
pub fn is_litter(name: &[u8]) -> bool {
    LITTER.iter().any(|litter| litter.as_bytes() == name)
}

impl Dir {
    /// The project's root, under the rules of the directories above it.
    pub fn root(root: &Utf8Path, sought: Option<&Utf8Path>) -> Arc<Self> {
        let top_at = |top: &Utf8Path, repository| {
            let sought = sought.map(|path| path.strip_prefix(top).unwrap_or(path).as_str().into());
            Self::top(top.into(), Vec::new(), 0, repository, sought).with_own_rules(|_| true)
        };
        let alone = |repository| top_at(root, repository);
        let Some(checkout) = Checkout::containing(root) else {
            return Arc::new(alone(Repository::default()));
        };
        let top = checkout.top.clone();
        let repository = Repository::open(checkout, 0);
        let mut dir = top_at(&top, repository);
        for name in root.strip_prefix(&top).into_iter().flatten() {
            dir = Arc::new(dir).below(name.as_bytes()).with_own_rules(|_| true);
            dir.root = dir.path.len();
        }
        // A project that an outer checkout ignores, such as one of dotfiles, would otherwise have no files.
        Arc::new(if dir.ignored { alone(Repository::default()) } else { dir })
    }

    /// The directory `name` in this one. Call [`Self::look_inside`] before asking about its entries.
    pub fn below(self: &Arc<Self>, name: &[u8]) -> Self {
        let path = [&self.path, name, b"/"].concat();
        Self {
            on_disk: self.on_disk.join(name.to_path_lossy()),
            ignored: self.ignores(&path[..path.len() - 1], true),
            path,
            root: self.root,
            repository: Arc::clone(&self.repository),
            parent: Some(Arc::clone(self)),
            rules: Vec::new(),
            sought: self.sought.clone(),
            conversions: OnceLock::new(),
        }
    }

    /// Takes in what the directory's own entries say about it. A linked worktree is no part of the project.
    pub fn look_inside(mut self, holds: impl Fn(&str) -> bool) -> Option<Self> {
        self.ignored |= MARKERS.iter().any(|marker| holds(marker));
        match Utf8Path::from_path(&self.on_disk).filter(|_| holds(".git")).and_then(Checkout::at) {
            Some(checkout) if checkout.is_linked() => return None,
            Some(checkout) if !self.ignored || self.is_submodule() => {
                let repository = Repository::open(checkout, self.path.len());
                self = Self::top(self.on_disk, self.path, self.root, repository, self.sought);
            }
            _ => {}
        }
        Some(self.with_own_rules(holds))
    }

    /// Whether the rules hide `path`, an entry of this directory, if it is not tracked.
    pub fn ignores(&self, path: &[u8], is_dir: bool) -> bool {
        let last_match = |dir: &Self| {
            let matches = matcher(&path[dir.path.len()..], is_dir, self.case());
            dir.rules.iter().rfind(|rule| matches(rule)).map(|rule| !rule.is_negative())
        };
        self.ignored
            || self.lineage().filter(|dir| !dir.rules.is_empty()).find_map(last_match).unwrap_or(false)
    }

    /// The place in git's index of the file at `path`.
    pub fn in_index(&self, path: &[u8]) -> Result<Option<u32>> {
        Ok(self.repository.index()?.position(&path[self.repository.prefix..]))
    }

    /// Whether git tracks `path`, or anything under it if it may be a directory.
    pub fn tracks(&self, path: &[u8], may_be_dir: bool) -> Result<bool> {
        let (index, path) = (self.repository.index()?, &path[self.repository.prefix..]);
        Ok(index.position(path).is_some()
            || may_be_dir && index.starting_with(&[path, b"/"].concat()).any(|one| !one.is_absent))
    }

    /// Whether git takes CRLF and LF in the file at `path` for the same, so that a clone may have either.
    pub fn converts_line_endings(&self, path: &[u8]) -> bool {
        let Some(autocrlf) = self.repository.autocrlf() else { return false };
        let outside = self.repository.attributes();
        let in_tree = self.lineage().map(|dir| {
            (
                dir.path.len(),
                dir.conversions.get_or_init(|| outside.macros.rules(&dir.read(".gitattributes"))),
            )
        });
        let top = self.repository.prefix;
        let files = [(top, &outside.strongest)].into_iter().chain(in_tree).chain([(top, &outside.weakest)]);
        let matching = files.flat_map(|(start, rules)| {
            let matches = matcher(&path[start..], false, self.case());
            rules.iter().rev().filter(move |(pattern, _)| matches(pattern))
        });
        matching
            .fold(Conversion::default(), |stronger, (_, conversion)| stronger.or(*conversion))
            .converts(autocrlf)
    }

    fn case(&self) -> Case {
        if self.repository.ignores_case() { Case::Fold } else { Case::Sensitive }
    }

    fn top(
        on_disk: PathBuf,
        path: Vec<u8>,
        root: usize,
        repository: Repository,
        sought: Option<Arc<str>>,
    ) -> Self {
        // Rules are left out by their letters, which says nothing where case is ignored.
        let (excludes, sought) = (repository.excludes(), sought.filter(|_| !repository.ignores_case()));
        let files = [DEFAULT_RULES].into_iter().chain(excludes.iter().map(Vec::as_slice));
        let rules = files.flat_map(|file| rules(file, sought.as_deref())).collect();
        let repository = Arc::new(repository);
        Self {
            on_disk,
            path,
            root,
            repository,
            parent: None,
            rules,
            sought,
            ignored: false,
            conversions: OnceLock::new(),
        }
    }

    fn with_own_rules(mut self, holds: impl Fn(&str) -> bool) -> Self {
        if !self.ignored && holds(".gitignore") {
            self.rules.extend(rules(&self.read(".gitignore"), self.sought.as_deref()));
        }
        self
    }

    /// One of the directory's files of rules. Git does not follow a link in its place.
    fn read(&self, name: &str) -> Vec<u8> {
        let path = self.on_disk.join(name);
        read_found(&path, path.symlink_metadata())
    }

    fn enter_unlisted(self: &Arc<Self>, name: &str) -> Option<Arc<Self>> {
        let dir = (!is_litter(name.as_bytes())).then(|| self.below(name.as_bytes()))?;
        let on_disk = dir.on_disk.clone();
        dir.look_inside(|name| on_disk.join(name).symlink_metadata().is_ok()).map(Arc::new)
    }

    fn is_submodule(&self) -> bool {
        self.tracks(&self.path[..self.path.len() - 1], false).unwrap_or(true)
    }

    fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |dir| dir.parent.as_deref())
    }
}

/// Git's own matching needs no compiling, unlike a glob set.
fn matcher(path: &[u8], is_dir: bool, case: Case) -> impl Fn(&Pattern) -> bool {
    let name = path.rfind_byte(b'/').map(|slash| slash + 1);
    move |pattern| {
        pattern.matches_repo_relative_path(
            path.as_bstr(),
            name,
            Some(is_dir),
            case,
            Mode::NO_MATCH_SLASH_LITERAL,
        )
    }
}

/// Whether the lines of `file` end in CR alone. Git takes all of it for one rule, which matches nothing.
pub fn has_bare_returns(file: &[u8]) -> bool {
    !file.trim_ascii_end().contains(&b'\n') && file.trim_ascii_end().contains(&b'\r')
}

fn rules(file: &[u8], sought: Option<&str>) -> Vec<Pattern> {
    if has_bare_returns(file) {
        return rules(&file.replace("\r", "\n"), sought);
    }
    let parse = |text: &[u8]| gix_ignore::parse(text, false).map(|(pattern, ..)| pattern).collect();
    let Some(path) = sought else { return parse(file) };
    let mut in_path = [false; 256];
    path.bytes().for_each(|byte| in_path[usize::from(byte)] = true);
    // Whatever a rule matches holds the rule's first letters, unless they are in brackets.
    let may_match = |line: &&[u8]| {
        let start = line.iter().position(|&byte| byte.is_ascii_alphanumeric() || byte == b'[').unwrap_or(0);
        let length = line[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let letters = &line[start..start + length];
        letters.iter().all(|&letter| in_path[usize::from(letter)]) && path.as_bytes().contains_str(letters)
    };
    parse(&bstr::concat(file.lines_with_terminator().filter(may_match)))
}
