//! Where the tests as they stood come from: which files differ, and what they held.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::rc::Rc;

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use pace_core::Result;
use pace_core::commands::Baseline;
use pace_core::kinds::{Classifier, FileKind, TreeFacts};
use pace_core::project::io::FileProbe;
use pace_core::project::tree::{FileMode, TreeIo, Version};
use pace_core::standard::{ACCEPTED, Accepted, Difference, Touched, Trees, content_of};
use pace_core::txn::kinds::CurrentTree;
use pace_core::verdict::approval::Policy;

use super::passed::PassedChanges;
use crate::txn::open_project::OpenProject;

/// What is installed is no change, even where the project forgot to ignore it. What a runner loads by its name is
/// one, even where it is ignored.
const IGNORE_RULES: [&str; 9] = [
    "node_modules",
    ".planning",
    "**/.pace/local",
    ".venv",
    "site-packages",
    "__pycache__",
    "!conftest.py",
    "!sitecustomize.py",
    "!pytest.ini",
];

/// What the tests are held to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Since {
    /// What the branch began with, and what a person has changed since.
    Work(Baseline),
    /// Where the branch left its base, whoever has changed the tests since.
    Base,
    /// This commit, whoever has changed the tests since.
    Commit(String),
}

/// By file, what it held; `None` if it did not exist.
type Contents = BTreeMap<Utf8PathBuf, Option<Vec<u8>>>;

/// How a tree differs from the one that the standard is taken from.
pub(super) struct Comparison<'a> {
    opened: &'a OpenProject,
    pub differences: Vec<Difference>,
    accepted: Vec<Accepted>,
}

impl<'a> Comparison<'a> {
    pub fn of(opened: &'a OpenProject, since: &Since, passed: &mut PassedChanges) -> Result<Self> {
        let old = match since {
            Since::Work(baseline) => before_work(opened, baseline, passed),
            Since::Base => {
                start(opened).map(|(commit, _)| at_commit(opened, &commit)).transpose()?.unwrap_or_default()
            }
            Since::Commit(commit) => at_commit(opened, commit)?,
        };
        let difference = |(path, old): (Utf8PathBuf, Option<Vec<u8>>)| {
            let new = content(opened, &path);
            let old = old.map(|old| with_line_endings_of(new.as_deref().unwrap_or_default(), old));
            (old != new).then_some(Difference { path, old, new })
        };
        let differences = old.into_iter().filter_map(difference).collect();
        let mut comparison = Self { opened, differences, accepted: Vec::new() };
        comparison.accepted = comparison.records(matches!(since, Since::Work(_)));
        Ok(comparison)
    }

    /// The changes to this standard that were accepted, oldest first. A branch's own records are those that it added.
    /// Work has no such list, so it takes what was recorded about the very files that it began with.
    fn records(&self, is_for_work: bool) -> Vec<Accepted> {
        let (opened, mut records) = (self.opened, Vec::new());
        let names = if self.differences.is_empty() {
            Vec::new()
        } else {
            opened.names(&opened.project.root.join(ACCEPTED))
        };
        for path in names.into_iter().map(|name| Utf8Path::new(ACCEPTED).join(name)) {
            let is_added = self.find(&path).is_some_and(|file| file.old.is_none());
            let text = (is_added || is_for_work).then(|| self.current().text(&path)).flatten();
            let Some(mut record) = text.and_then(|text| serde_json::from_str::<Accepted>(&text).ok()) else {
                continue;
            };
            record.files.retain(|change| {
                is_added || self.find(change.path.as_ref()).is_some_and(|file| change.is_about(file))
            });
            records.extend(
                (record.approved || !Policy::of(&opened.project, &opened.config).approval).then_some(record),
            );
        }
        records.sort_by_key(|record| record.ts);
        records
    }

    /// How the standard is touched, where `command` is a check, and whether the old tests have to run for that.
    pub fn touched(&self, command: &str) -> Result<(Touched, bool)> {
        let (opened, before) = (self.opened, Before(self));
        let kinds = Classifier::new(&opened.config, before).with_check(command);
        let now = |path: &Utf8Path| self.current().text(path);
        let listed: OnceCell<Result<Rc<[Utf8PathBuf]>>> = OnceCell::new();
        let list =
            || Ok(opened.tree().files()?.into_iter().filter_map(|file| file.try_into().ok()).collect());
        let files = || listed.get_or_init(list).clone().unwrap_or_default();
        let trees = Trees { kinds: &kinds, before: &|path| before.text(path), now: &now, files: &files };
        let touched = Touched::of(&self.differences, &trees, &self.accepted);
        let needs_run = touched.needs_run(&trees);
        listed.get().and_then(|listed| listed.as_ref().err().cloned()).map_or(Ok((touched, needs_run)), Err)
    }

    fn current(&self) -> CurrentTree<'a> {
        CurrentTree { io: self.opened, project: &self.opened.project }
    }

    fn find(&self, path: &Utf8Path) -> Option<&Difference> {
        self.differences
            .binary_search_by(|file| file.path.as_path().cmp(path))
            .ok()
            .map(|at| &self.differences[at])
    }
}

/// The tree that the standard is taken from.
#[derive(Clone, Copy)]
struct Before<'c, 'a>(&'c Comparison<'a>);

impl TreeFacts for Before<'_, '_> {
    fn text(&self, path: &Utf8Path) -> Option<String> {
        match self.0.find(path) {
            Some(file) => String::from_utf8(file.old.clone()?).ok(),
            None => self.0.current().text(path),
        }
    }

    fn is_planning(&self, path: &Utf8Path) -> bool {
        self.0.current().is_planning(path)
    }
}

fn content(opened: &OpenProject, path: &Utf8Path) -> Option<Vec<u8>> {
    let file = opened.project.root.join(path);
    match file.read_link() {
        Ok(target) => Some(content_of(true, target.into_os_string().into_encoded_bytes())),
        Err(_) => file.is_file().then(|| fs::read(file).ok()).flatten(),
    }
}

/// The commit where the branch left its base or else the last one, and whether it is the former.
fn start(opened: &OpenProject) -> Option<(String, bool)> {
    let checkout = opened.checkout().filter(|checkout| checkout.is_usable())?;
    let base = checkout.base(&opened.config.base).ok().flatten();
    base.map(|base| (base.commit, true)).or_else(|| Some((checkout.head()?, false)))
}

/// The files that agents have changed, each as it was before that. Git is asked only for what the baseline lacks.
fn before_work(opened: &OpenProject, baseline: &Baseline, passed: &mut PassedChanges) -> Contents {
    let mut old = baseline.files.clone();
    // No baseline sees a file that is ignored as soon as it is written.
    let hides_files = old.keys().any(|path| path.ends_with(".gitignore"));
    if baseline.is_whole && passed.is_empty() && !hides_files {
        return old;
    }
    // A repository that git cannot read is as good as none.
    let found = start(opened).and_then(|(commit, is_base)| Some((at_commit(opened, &commit).ok()?, is_base)));
    let (in_git, is_base) = found.unwrap_or_default();
    passed.retain(|path| is_base && (in_git.contains_key(path) || old.contains_key(path)));
    for (path, committed) in in_git {
        let is_held = match old.get(&path) {
            known if !baseline.is_whole => is_base || known.is_none(),
            None if hides_files
                && committed.is_none()
                && opened.is_ignored(&opened.project.root.join(&path)) =>
            {
                true
            }
            known => {
                let start = known.cloned().unwrap_or_else(|| content(opened, &path));
                passed.holds_to_base(&path, start.as_deref(), committed.as_deref(), baseline.plan.as_deref())
            }
        };
        if is_held {
            old.insert(path, committed);
        }
    }
    old
}

/// The files that may differ from `commit`, each with what it held there.
fn at_commit(opened: &OpenProject, commit: &str) -> Result<Contents> {
    let Some(checkout) = opened.checkout() else { return Ok(BTreeMap::new()) };
    let mut suspects = checkout.suspects(commit, &opened.project.root, &IGNORE_RULES)?;
    let kinds = Classifier::new(&opened.config, CurrentTree { io: opened, project: &opened.project });
    // No part of a large file belongs to the standard, unless all of it does.
    let is_small =
        |path: &Utf8Path| opened.project.root.join(path).metadata().map_or(true, |it| it.len() < 4 << 20);
    suspects.retain(|path, _| match kinds.quick_kind(path) {
        FileKind::Planning => path.starts_with(ACCEPTED),
        kind => kind == FileKind::Test || is_small(path),
    });
    let ids: Vec<_> = suspects.values().flatten().map(ToString::to_string).collect();
    let mut stored = checkout.contents(&ids.iter().map(String::as_str).collect::<Vec<_>>())?.into_iter();
    let mut content = |old: Version| Some(content_of(old.mode == FileMode::Link, stored.next()?));
    Ok(suspects.into_iter().map(|(path, old)| (path, old.and_then(&mut content))).collect())
}

/// `old` as git would check it out beside `new`, which may have CRLF where the repository has LF.
fn with_line_endings_of(new: &[u8], old: Vec<u8>) -> Vec<u8> {
    let has_crlf = new.contains_str("\r\n") && new.find_iter("\n").all(|at| new[..at].ends_with(b"\r"));
    if has_crlf && !old.contains(&b'\r') && !old.contains(&0) { old.replace("\n", "\r\n") } else { old }
}
