//! Where a branch began, and how the working tree differs from a commit.

use std::collections::BTreeMap;
use std::io::{Seek, Write};

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use pace_core::project::tree::Version;
use pace_core::{Error, ErrorKind, Result};

use super::index::version;
use super::{Checkout, objects, read_text};
use crate::sys::files::failed;

/// The branches that work usually starts from, most likely first.
const DEFAULT_BRANCHES: [&str; 7] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/remotes/upstream/HEAD",
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/trunk",
];

/// The branch that this one started from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Base {
    /// Its name, as in `origin/main`.
    pub name: String,
    /// The commit where the two parted.
    pub commit: String,
}

impl Checkout {
    /// The base that `setting` names or, if that is empty, the nearest of the upstream and the default branch.
    pub fn base(&self, setting: &str) -> Result<Option<Base>> {
        if !setting.is_empty() {
            return self.merge_base(setting).map(|commit| Some(Base { name: setting.into(), commit }));
        }
        let head = read_text(self.git_dir.join("HEAD"));
        let own = head.trim().strip_prefix("ref: ").unwrap_or("HEAD");
        let mut list = self.git(&["for-each-ref", "--format=%(refname) %(symref) %(upstream)", own]);
        list.args(DEFAULT_BRANCHES);
        let listed = String::from_utf8_lossy(&self.stdout(list)?).into_owned();
        let refs: Vec<Vec<_>> = listed.lines().map(|line| line.split(' ').collect()).collect();
        let field = |name: &str, at: usize| refs.iter().find(|it| it[0] == name)?.get(at).copied();
        // What a branch has pushed under its own name is the branch, and not its base.
        let is_own_copy = |name: &&str| name.ends_with(own.trim_start_matches("refs/heads"));
        let upstream = field(own, 2).filter(|name| !name.is_empty() && !is_own_copy(name));
        let defaults = DEFAULT_BRANCHES.into_iter().filter(|name| *name != own);
        let defaults = defaults
            .filter_map(|name| field(name, 1).map(|target| if target.is_empty() { name } else { target }));
        let mut names: Vec<_> = upstream.into_iter().chain(defaults).collect();
        names.dedup();
        // Given several, git finds the nearest commit that any of them has. An upstream may have been deleted.
        let nearest = |names: &[&str]| self.line(&[&["merge-base", "HEAD"], names].concat());
        let found = (0..names.len().min(2))
            .find_map(|skipped| Some((nearest(&names[skipped..])?, &names[skipped..])));
        let Some((commit, names)) = found else { return Ok(None) };
        let holds = |name: &&&str| {
            names.len() == 1 || self.line(&["merge-base", "--is-ancestor", &commit, name]).is_some()
        };
        let name = names.iter().find(holds).unwrap_or(&names[0]);
        let name = name.trim_start_matches("refs/remotes/").trim_start_matches("refs/heads/").into();
        Ok(Some(Base { name, commit }))
    }

    /// Whether git can be asked at all. It would wait for ever on a pipe in the place of one of its files.
    pub(crate) fn is_usable(&self) -> bool {
        let own = ["config", "info/exclude"].map(|name| self.common_dir.join(name));
        let rules = [".gitignore", ".gitattributes"].map(|name| self.top.join(name));
        let mut files =
            own.into_iter().chain(rules).chain(["HEAD", "index"].map(|name| self.git_dir.join(name)));
        files.all(|file| file.metadata().map_or(true, |found| found.is_file()))
    }

    /// The commit that is checked out, once there is one.
    pub fn head(&self) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--quiet", "HEAD"])
    }

    /// The last of this branch's commits that is surely older than `time`.
    pub(crate) fn head_at(&self, time: jiff::Timestamp) -> Option<String> {
        let before = format!("--before=@{}", time.as_second() - 1);
        self.line(&["rev-list", "-1", &before, "HEAD"]).filter(|commit| !commit.is_empty())
    }

    /// The one line that git prints, if it succeeds.
    pub(super) fn line(&self, args: &[&str]) -> Option<String> {
        self.stdout(self.git(args)).ok().map(|output| output.trim().to_str_lossy().into())
    }

    /// The files under `dir` that may differ from `commit`, by their paths from `dir`, each with its
    /// version in that commit. Git's marks that hide a file's changes are not heeded. `rules` are ignore rules that
    /// come before the project's own.
    pub(crate) fn suspects(
        &self,
        commit: &str,
        dir: &Utf8Path,
        rules: &[&str],
    ) -> Result<BTreeMap<Utf8PathBuf, Option<Version>>> {
        let git = |args: &[&str]| {
            let mut git = self.git(&["-C", dir.as_str()]);
            git.args(args);
            git
        };
        let mut diff =
            git(&["diff-index", "-z", "--no-renames", "--relative", "--ignore-submodules", commit]);
        self.disable_filters(&mut diff)?;
        let mut list = git(&["ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard"]);
        list.args(rules.iter().map(|rule| format!("--exclude={rule}")));
        let (diff, list) = (self.stdout(diff)?, self.stdout(list)?);

        let mut found = BTreeMap::new();
        for entry in list.to_str_lossy().split('\0') {
            match entry.split_at_checked(2) {
                Some(("? ", path)) => drop(found.insert(path.into(), None)),
                Some(("h " | "S " | "s ", entry)) => {
                    let Some((stage, path)) = entry.split_once('\t') else { continue };
                    // A sparse checkout leaves files out in the same way.
                    let version = stage.split_once(' ').and_then(|(mode, id)| version(mode, id));
                    if version.is_some() && dir.join(path).exists() {
                        found.insert(path.into(), version);
                    }
                }
                _ => {}
            }
        }
        let diff = diff.to_str_lossy();
        for entry in diff.split_terminator('\0').collect::<Vec<_>>().chunks_exact(2) {
            match entry[0].split(' ').collect::<Vec<_>>()[..] {
                [":000000", ..] => found.insert(entry[1].into(), None),
                [mode, _, id, ..] if let Some(old) = version(&mode[1..], id) => {
                    found.insert(entry[1].into(), Some(old))
                }
                _ => None,
            };
        }
        Ok(found)
    }

    /// Makes `top` a checkout of the same commit that borrows this one's objects, for tests that ask git.
    pub(crate) fn lend_history(&self, top: &Utf8Path) -> std::io::Result<()> {
        let (Some(head), lent) = (self.head(), top.join(".git")) else { return Ok(()) };
        ["refs", "objects/info"].iter().try_for_each(|dir| std::fs::create_dir_all(lent.join(dir)))?;
        let tags = self
            .line(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"])
            .unwrap_or_default();
        let files = [
            ("HEAD", head),
            ("objects/info/alternates", self.common_dir.join("objects").into()),
            ("packed-refs", tags),
            ("shallow", read_text(self.common_dir.join("shallow")).trim().into()),
        ];
        for (name, text) in files.into_iter().filter(|(_, text)| !text.is_empty()) {
            std::fs::write(lent.join(name), text + "\n")?;
        }
        let index = self.git_dir.join("index");
        index.exists().then(|| std::fs::copy(index, lent.join("index"))).transpose().map(drop)
    }

    /// The content of each of these objects.
    pub(crate) fn contents(&self, ids: &[&str]) -> Result<Vec<Vec<u8>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let unreadable = |cause: String| {
            let hint =
                "Fetch the whole repository: `git fetch --refetch --no-filter`, or clone it with no filter.";
            Error::new(ErrorKind::Io, format!("cannot read the old files from git: {cause}"), hint)
        };
        let requests = tempfile::tempfile().and_then(|mut file| {
            writeln!(file, "{}", ids.join("\n"))?;
            file.rewind().map(|()| file)
        });
        let mut git = self.reading(&["cat-file", "--batch"]);
        git.stdin(requests.map_err(failed("write", "a temporary file".into()))?);
        let output = self.stdout(git).map_err(|error| unreadable(error.message))?;
        let required =
            |(id, content): (_, Option<_>)| content.ok_or_else(|| unreadable(format!("{id} is missing")));
        ids.iter().zip(objects::answers(&output)).map(required).collect()
    }
}
