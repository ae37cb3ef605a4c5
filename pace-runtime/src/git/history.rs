//! Questions about a repository's past, which take running git.

use std::process::Command;

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::base::text::{excerpt, shell_word};
use pace_core::project::paths::{PACE, PLANS};
use pace_core::project::tree::{FileMode, Version};
use pace_core::records::ledger::lines_beyond;
use pace_core::{Error, Result};

use pace_core::base::text::slashed;

use super::{Checkout, output_of, read_text};

/// The settings by which a repository would have a fetch start a program of its choice.
const FETCH_PROGRAMS: &str = r"^(core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\..*helper|remote\..*\.(uploadpack|vcs))$";

/// A path that git leaves out.
pub(crate) struct Ignored {
    pub path: String,
    /// The rule and its place, as in `*.jsonl (.gitignore:3)`.
    pub rule: String,
}

/// The commit that last changed a line.
pub(crate) struct Blame {
    /// `None` if the line is not committed.
    pub commit: Option<String>,
    pub author: String,
    pub at: Timestamp,
    pub subject: String,
    /// The file's path in that commit.
    pub path: Utf8PathBuf,
}

impl Checkout {
    /// The commit where HEAD parted from `base`. In a merge, that is where the coming commit will have.
    pub fn merge_base(&self, base: &str) -> Result<String> {
        let mut git = self.git(&["merge-base", "--end-of-options", base, "HEAD"]);
        git.args(self.merging().into_iter().filter(|_| base != "HEAD"));
        let output = output_of(git)?;
        match output.status.success() {
            true => Ok(output.stdout.trim().to_str_lossy().into()),
            false => Err(self
                .stdout(self.git(&["rev-parse", "--git-dir"]))
                .err()
                .unwrap_or_else(|| self.no_base(base))),
        }
    }

    /// Whether `base` stands for the time before the repository's first commit.
    pub(crate) fn is_before_history(&self, base: &str) -> bool {
        // A CI service names it with zeros.
        let is_zeros = base.len() >= 40 && base.bytes().all(|digit| digit == b'0');
        let is_root = || !self.is_shallow() && self.resolve("HEAD^").is_none();
        let is_own_branch =
            || read_text(self.git_dir.join("HEAD")).trim().strip_prefix("ref: refs/heads/") == Some(base);
        match base {
            "HEAD^" | "HEAD~" | "HEAD~1" | "HEAD^1" => self.head().is_some() && is_root(),
            _ if base == "HEAD" || is_own_branch() => {
                self.head().is_none() && self.line(&["rev-parse", "--git-dir"]).is_some()
            }
            _ => is_zeros,
        }
    }

    pub(super) fn resolve(&self, revision: &str) -> Option<String> {
        self.line(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
    }

    fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    /// Why `base` leads to no commit, with the fetch that mends that.
    fn no_base(&self, base: &str) -> Error {
        let (shown, is_known) = (excerpt(base, 100), self.resolve(base).is_some());
        let remotes = self.line(&["remote"]).unwrap_or_default();
        let on_remote =
            base.split_once('/').filter(|(remote, _)| remotes.lines().any(|known| known == *remote));
        // A clone of one branch fetches no other unless it is named.
        let source = on_remote.map_or(String::new(), |(remote, branch)| {
            format!(" {} {}", shell_word(remote), shell_word(&format!("+{branch}:refs/remotes/{base}")))
        });
        let remote_twin = || {
            remotes.lines().map(|remote| format!("{remote}/{base}")).find(|twin| self.resolve(twin).is_some())
        };
        let unknown = format!("git knows no branch or commit `{shown}`");
        match (self.is_shallow(), is_known) {
            (_, false) if let Some(twin) = remote_twin() => {
                Error::not_found(unknown, format!("Name it as {twin}."))
            }
            (true, _) => Error::not_found(
                format!("this shallow clone does not reach back to `{shown}`"),
                format!("Run `git fetch --unshallow{source}`, or set `fetch-depth: 0` in actions/checkout."),
            ),
            (false, false) if on_remote.is_some() => {
                Error::not_found(unknown, format!("Run `git fetch{source}`."))
            }
            (false, false) => {
                Error::not_found(unknown, "Fetch it, or name one that `git branch --all` lists.")
            }
            (false, true) => Error::not_found(
                format!("HEAD and `{shown}` have no commit in common"),
                "Name the branch that this one started from.",
            ),
        }
    }

    /// The commits that are being merged into HEAD.
    pub(crate) fn merging(&self) -> Vec<String> {
        let heads = read_text(self.git_dir.join("MERGE_HEAD"));
        heads.split_whitespace().filter(|id| is_object_name(id)).map(Into::into).collect()
    }

    /// The commits up to `base` that `git revert` has undone since, or is undoing.
    pub(crate) fn reverted_since(&self, base: &str) -> Vec<String> {
        const SAYS: &str = "This reverts commit ";
        let messages = self.line(&["log", "--format=%b", "-F", "--grep", SAYS, &format!("{base}..HEAD")]);
        let messages =
            messages.unwrap_or_default() + "\n" + SAYS + &read_text(self.git_dir.join("REVERT_HEAD"));
        let named =
            messages.split(SAYS).filter_map(|rest| rest.split(|c: char| !c.is_ascii_hexdigit()).next());
        let is_in_base = |id: &&str| self.line(&["merge-base", "--is-ancestor", id, base]).is_some();
        named.filter(|id| is_object_name(id)).filter(is_in_base).map(Into::into).collect()
    }

    /// The files of the commits since `base` that changed `file`.
    pub(crate) fn committed_with(&self, base: Option<&str>, file: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
        let Some(file) = self.pathspec(file).filter(|_| base.is_some() || self.head().is_some()) else {
            return Ok(Vec::new());
        };
        let range = base.map_or("HEAD".into(), |base| format!("{base}..HEAD"));
        let log =
            ["log", "--format=", "-z", "--name-only", "--no-renames", "--full-diff", &range, "--", &file];
        let names = self.stdout(self.reading(&log))?;
        Ok(names.to_str_lossy().split_terminator('\0').map(|name| self.top.join(name)).collect())
    }

    /// Each renaming of a file in the commits since `base`, oldest first, and then those that are staged.
    pub(crate) fn renames_since(&self, base: Option<&str>) -> Vec<(Utf8PathBuf, Utf8PathBuf)> {
        const RENAMES: [&str; 5] =
            ["-z", "--name-status", "--find-renames", "--diff-filter=R", "--no-ext-diff"];
        let range = base.map_or("HEAD".into(), |base| format!("{base}..HEAD"));
        let mut renames = Vec::new();
        for words in [&["log", "--reverse", "--format=", &range][..], &["diff-index", "--cached", "HEAD"]] {
            let listed = self.stdout(self.reading(&[words, &RENAMES].concat())).unwrap_or_default();
            let fields: Vec<_> =
                listed.split_str("\0").map(|field| self.top.join(&*field.to_str_lossy())).collect();
            renames.extend(fields.as_chunks().0.iter().map(|[_, old, new]| (old.clone(), new.clone())));
        }
        renames
    }

    /// The commit that last changed `line` of `file`. `is_on_disk` says whether the file has a version's content.
    pub(crate) fn blame(
        &self,
        file: &Utf8Path,
        line: usize,
        is_on_disk: impl FnOnce(Version) -> bool,
    ) -> Result<Blame> {
        let uncommitted = Blame {
            commit: None,
            author: String::new(),
            at: Timestamp::now(),
            subject: String::new(),
            path: file.into(),
        };
        let in_head = |path: String| {
            Some((self.line(&["rev-parse", "--verify", "--quiet", &format!("HEAD:{path}")])?, path))
        };
        let Some((blob, path)) = self.pathspec(file).and_then(in_head) else { return Ok(uncommitted) };
        let range = format!("-L{line},{line}");
        let mut git =
            self.reading(&["-c", "core.quotePath=false", "blame", "--porcelain", "--no-textconv", &range]);
        // To blame the working tree, git first rebuilds a tree from its whole index.
        match Version::parse(FileMode::Plain, &blob).is_some_and(is_on_disk) {
            true => drop(git.arg("HEAD")),
            false => self.disable_filters(&mut git)?,
        }
        git.args(["--", &path]);
        let output = self.stdout(git)?;
        let output = output.to_str_lossy();
        let field = |name: &str| output.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let Some(commit) = output.split(' ').next().filter(|id| !id.trim_matches('0').is_empty()) else {
            return Ok(uncommitted);
        };
        Ok(Blame {
            commit: Some(commit.into()),
            author: field("author ").into(),
            at: Timestamp::from_second(field("author-time ").parse().unwrap_or(0)).unwrap_or_default(),
            subject: field("summary ").into(),
            path: Some(field("filename "))
                .filter(|name| !name.starts_with('"'))
                .map_or(file.into(), |name| self.top.join(name)),
        })
    }

    /// The size of the object with this name.
    pub(super) fn size_of(&self, name: &str) -> Option<u64> {
        self.line(&["cat-file", "-s", name])?.parse().ok()
    }

    /// The directories in which git tracks a file at `path`.
    pub(crate) fn dirs_with(&self, path: &str) -> Result<Vec<Utf8PathBuf>> {
        let listed = self.stdout(self.git(&[
            "--no-literal-pathspecs",
            "ls-files",
            "-z",
            "--",
            &format!(":(glob)**/{path}"),
        ]))?;
        let listed = listed.to_str_lossy();
        let dirs = listed.split_terminator('\0').filter_map(|file| file.strip_suffix(path));
        Ok(dirs.map(|dir| self.top.join(dir).components().collect()).collect())
    }

    /// The content of the file at `path` in `revision`, if that can be read. It takes one process.
    pub(super) fn peek_at(&self, revision: &str, path: &Utf8Path) -> Option<Vec<u8>> {
        let name = format!("{revision}:{}", slashed(path.strip_prefix(&self.top).ok()?));
        self.stdout(self.reading(&["cat-file", "--end-of-options", "blob", &name])).ok()
    }

    /// The content of the file at `path` in `commit`, if it was there.
    pub fn file_at(&self, commit: &str, path: &Utf8Path) -> Result<Option<Vec<u8>>> {
        let Some(path) = self.pathspec(path) else { return Ok(None) };
        let entry = self.stdout(self.git(&["ls-tree", "-z", "--end-of-options", commit, &path]))?;
        match entry.to_str_lossy().split([' ', '\t']).collect::<Vec<_>>()[..] {
            [_, "blob", id, ..] => self.stdout(self.git(&["cat-file", "blob", id])).map(Some),
            _ => Ok(None),
        }
    }

    /// The lines that `commit` added to the `wanted` ledgers and records of fixes under `dir`; with no commit, those that
    /// are not committed. A line that only moved is none of them.
    pub(crate) fn added_records(
        &self,
        commit: Option<&str>,
        dir: &Utf8Path,
        wanted: impl Fn(&Utf8Path) -> bool,
    ) -> Result<Vec<u8>> {
        /// A longer ledger is a harness's list of steps.
        const LONGEST: u64 = 4 << 20;
        let dirs = [PLANS, PACE].map(|name| dir.join(name));
        let parent = commit.and_then(|commit| self.resolve(&format!("{commit}^")));
        let mut diff = match commit {
            Some(commit) => {
                let each = dirs.iter().map(|dir| self.between(parent.as_deref(), commit, dir));
                each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()
            }
            None => self.net(Default::default(), &self.status(&dirs)?)?,
        };
        diff.retain(|path, _| {
            path.extension() == Some("jsonl")
                && dirs.iter().any(|dir| path.starts_with(dir))
                && wanted(path)
                && path.metadata().map_or(true, |file| file.len() <= LONGEST)
        });
        let old = self.contents(&diff.values().flatten().map(String::as_str).collect::<Vec<_>>())?;
        let new: Vec<_> = match commit {
            Some(commit) => {
                let names = diff.keys().filter_map(|path| Some(format!("{commit}:{}", self.pathspec(path)?)));
                self.objects(&names.collect::<Vec<_>>()).into_iter().flatten().collect()
            }
            None => diff.keys().map(super::read_bytes).collect(),
        };
        Ok(lines_beyond(&new.join(&b'\n'), &old.join(&b'\n')))
    }

    /// Puts these files of pace's own, or their removal, in the index. If git is busy, they are only left unstaged.
    pub(crate) fn stage(&self, files: &[Utf8PathBuf]) {
        let mut git = self.git(&["update-index", "--add", "--remove", "--"]);
        git.args(files.iter().filter_map(|file| self.pathspec(file)));
        let _ = self.disable_filters(&mut git).and_then(|()| output_of(git));
    }

    /// The tops of the repository's linked worktrees.
    pub(crate) fn linked_worktrees(&self) -> Vec<Utf8PathBuf> {
        let entries = self.common_dir.join("worktrees").read_dir_utf8().into_iter().flatten().flatten();
        let tops = entries.filter_map(|entry| {
            crate::sys::files::canonical(
                entry.path().join(read_text(entry.path().join("gitdir")).trim()).parent()?,
            )
        });
        tops.collect()
    }

    /// The default branch on `origin`, unless that is `base`.
    pub(crate) fn default_other_than(&self, base: &str) -> Option<&'static str> {
        ["origin/main", "origin/master"]
            .into_iter()
            .find(|name| self.resolve(name).is_some())
            .filter(|name| *name != base)
    }

    /// Those of `paths`, which are from `dir`, that an ignore rule covers and that git does not track.
    pub(crate) fn ignore_rules(&self, dir: &Utf8Path, paths: &[&Utf8Path]) -> Vec<Ignored> {
        // Git would wait for ever on a pipe in the place of an ignore file.
        let mut rules =
            paths.iter().flat_map(|path| path.ancestors()).map(|above| dir.join(above).join(".gitignore"));
        if !self.is_usable() || rules.any(|file| file.metadata().is_ok_and(|found| !found.is_file())) {
            return Vec::new();
        }
        let mut git =
            self.git(&["--no-literal-pathspecs", "-C", dir.as_str(), "check-ignore", "--verbose", "--"]);
        git.args(paths);
        let output = output_of(git).map(|output| output.stdout).unwrap_or_default();
        let ignored = |line: &str| {
            let (rule, path) = line.split_once('\t')?;
            let [pattern, line, file] = rule.rsplitn(3, ':').collect::<Vec<_>>()[..] else { return None };
            (!pattern.starts_with('!'))
                .then(|| Ignored { path: path.into(), rule: format!("`{pattern}` ({file}:{line})") })
        };
        output.to_str_lossy().lines().filter_map(ignored).collect()
    }

    /// Whether this clone left out objects, which git fetches when they are asked for.
    pub(super) fn is_partial(&self) -> bool {
        read_text(self.common_dir.join("config")).contains("promisor")
    }

    /// A git command that reads old objects. In a partial clone it may fetch them, unless the repository's own settings
    /// name a program for that.
    pub(super) fn reading(&self, args: &[&str]) -> Command {
        let mut git =
            self.git(&["-c", "log.showSignature=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false"]);
        let names_program = || {
            let found = self.line(&["config", "--show-scope", "--name-only", "--get-regexp", FETCH_PROGRAMS]);
            found.is_some_and(|keys| {
                keys.lines().any(|key| key.starts_with("local") || key.starts_with("worktree"))
            })
        };
        if self.is_partial() && !names_program() {
            git.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file").env("GIT_TERMINAL_PROMPT", "0");
        }
        git.args(args);
        git
    }
}

pub(super) fn is_object_name(word: &str) -> bool {
    word.len() >= 40 && word.bytes().all(|digit| digit.is_ascii_hexdigit())
}
