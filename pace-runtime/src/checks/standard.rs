//! Where the tests as they stood come from: which files differ, and what they held.

use std::collections::BTreeMap;
use std::fs;

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use pace_core::Result;
use pace_core::kinds::{Classifier, FileKind, TreeFacts};
use pace_core::standard::{ACCEPTED, Accepted, Difference, Touched, Trees};
use pace_core::txn::kinds::CurrentTree;
use pace_core::verdict::approval::Policy;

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
    /// What the caller's work began from.
    Work,
    /// Where the branch left its base, whoever has changed the tests since.
    Base,
    /// This commit, whoever has changed the tests since.
    Commit(String),
}

/// How a tree differs from the one that the standard is taken from.
pub(super) struct Comparison<'a> {
    opened: &'a OpenProject,
    pub differences: Vec<Difference>,
    accepted: Vec<Accepted>,
}

impl<'a> Comparison<'a> {
    pub fn of(opened: &'a OpenProject, since: &Since) -> Result<Self> {
        let commit = match (since, opened.checkout().filter(|checkout| checkout.is_usable())) {
            (Since::Commit(commit), _) => Some(commit.clone()),
            (_, Some(checkout)) => checkout
                .base(&opened.config.base)
                .ok()
                .flatten()
                .map(|base| base.commit)
                .or_else(|| checkout.head()),
            (_, None) => None,
        };
        let old = match commit.map(|commit| at_commit(opened, &commit)) {
            // A repository that git cannot read is as good as none.
            Some(Err(_)) if *since == Since::Work => BTreeMap::new(),
            old => old.transpose()?.unwrap_or_default(),
        };
        let root = &opened.project.root;
        let difference = |(path, old): (Utf8PathBuf, Option<Vec<u8>>)| {
            let new = root.join(&path).is_file().then(|| fs::read(root.join(&path)).ok()).flatten();
            let old = old.map(|old| with_line_endings_of(new.as_deref().unwrap_or_default(), old));
            (old != new).then_some(Difference { path, old, new })
        };
        let differences: Vec<_> = old.into_iter().filter_map(difference).collect();
        // A record that the standard's own tree has is about an earlier change.
        let records = differences.iter().filter(|file| file.path.starts_with(ACCEPTED) && file.old.is_none());
        let records = records.filter_map(|file| serde_json::from_slice::<Accepted>(file.new.as_ref()?).ok());
        let mut accepted: Vec<_> = records
            .filter(|record| record.approved || !Policy::of(&opened.project, &opened.config).approval)
            .collect();
        accepted.sort_by_key(|record| record.ts);
        Ok(Self { opened, differences, accepted })
    }

    /// How the standard is touched, where `command` is a check, and whether the old tests have to run for that.
    pub fn touched(&self, command: &str) -> Result<(Touched, bool)> {
        let (opened, before) = (self.opened, Before(self));
        let kinds = Classifier::new(&opened.config, before).with_check(command);
        let now = |path: &Utf8Path| self.current().text(path);
        let trees = Trees { kinds: &kinds, before: &|path| before.text(path), now: &now };
        let touched = Touched::of(&self.differences, &trees, &self.accepted);
        let mut listed = Ok(());
        let needs_run = touched.needs_run(|| {
            let files = opened.tree().files().map_err(|error| listed = Err(error)).unwrap_or_default();
            let stood = files.iter().filter_map(|file| Utf8Path::from_path(file));
            let mut stood = stood.filter(|file| self.find(file).is_none_or(|it| it.old.is_some()));
            stood.any(|file| {
                file.extension() == Some("rs")
                    || matches!(kinds.kind(file), FileKind::Test | FileKind::Harness)
            })
        });
        listed.map(|()| (touched, needs_run))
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

/// The files that may differ from `commit`, each with what it held there.
fn at_commit(opened: &OpenProject, commit: &str) -> Result<BTreeMap<Utf8PathBuf, Option<Vec<u8>>>> {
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
    let ids: Vec<_> = suspects.values().flatten().map(String::as_str).collect();
    let mut contents = checkout.contents(&ids)?.into_iter();
    Ok(suspects.into_iter().map(|(path, id)| (path, id.and_then(|_| contents.next()))).collect())
}

/// `old` as git would check it out beside `new`, which may have CRLF where the repository has LF.
fn with_line_endings_of(new: &[u8], old: Vec<u8>) -> Vec<u8> {
    let has_crlf = new.contains_str("\r\n") && new.find_iter("\n").all(|at| new[..at].ends_with(b"\r"));
    if has_crlf && !old.contains(&b'\r') && !old.contains(&0) { old.replace("\n", "\r\n") } else { old }
}
