//! What each file of a project is for. Budgets, stops, reports and the run of the old tests all ask here.

mod conventions;
pub(crate) mod makefile;
mod reach;
mod script_losses;
mod tooling;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fmt;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

pub(crate) use self::conventions::{is_code, is_runner_setting, is_test, lists_dependencies};
pub use self::reach::Reach;
pub use self::tooling::Exempt;
use crate::base::pattern::in_patterns;
use crate::config::Config;

/// What a file is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    /// Anything that is none of the others.
    Source,
    /// It decides which tests run and whether they fail: a runner's settings, or a script that the check names.
    Harness,
    /// A test, or its helper, fixture, golden file or snapshot.
    Test,
    /// A README, a changelog or the text of the docs.
    Prose,
    /// A lock file, a binary, or a file marked `linguist-generated`.
    Generated,
    /// A plan, a spec or a decision record.
    Planning,
}

impl FileKind {
    /// Whether a fix or a phase must be open before an agent changes such a file.
    pub fn needs_work(self) -> bool {
        self != Self::Planning
    }

    /// Whether a change to such a file has to pass a check.
    pub fn needs_check(self) -> bool {
        !matches!(self, Self::Prose | Self::Planning)
    }

    /// Whether changing such a file spends a fix's budget.
    pub fn spends_budget(self) -> bool {
        matches!(self, Self::Source | Self::Harness)
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Source => "source",
            Self::Harness => "harness",
            Self::Test => "test",
            Self::Prose => "prose",
            Self::Generated => "generated",
            Self::Planning => "planning",
        })
    }
}

/// What a [`Classifier`] may ask about a tree. Paths are from the project's root.
pub trait TreeFacts {
    /// The text of a file, if it has any.
    fn text(&self, path: &Utf8Path) -> Option<String>;
    /// Whether a layout counts the file among its plans, specs or decision records.
    fn is_planning(&self, path: &Utf8Path) -> bool;
}

/// Gives each path its kind. It reads a file only when the name does not settle the question, and only once.
pub struct Classifier<'a> {
    config: &'a Config,
    tree: Box<dyn TreeFacts + 'a>,
    /// Checks beyond those in the settings.
    checks: Vec<String>,
    reach: OnceCell<Reach>,
    /// By directory, the patterns that set or unset `linguist-generated`.
    attributes: RefCell<BTreeMap<String, Vec<(String, bool)>>>,
}

impl<'a> Classifier<'a> {
    /// A classifier of `tree` under these settings. To judge a change, give it the tree from before the change.
    pub fn new(config: &'a Config, tree: impl TreeFacts + 'a) -> Self {
        let (checks, reach, attributes) = Default::default();
        Self { config, tree: Box::new(tree), checks, reach, attributes }
    }

    /// The same, where `check` is run too, as a phase's `Verify` is.
    pub fn with_check(mut self, check: &str) -> Self {
        self.checks.push(check.into());
        Self { reach: OnceCell::new(), ..self }
    }

    /// The kind of `path`, which is from the project's root.
    pub fn kind(&self, path: &Utf8Path) -> FileKind {
        if let Some(kind) = self.configured(path) {
            return kind;
        }
        match self.by_name(path) {
            kind @ (FileKind::Test | FileKind::Planning) => kind,
            _ if self.reach().compares_with(path) => FileKind::Test,
            FileKind::Source if self.reach().runs(path) => FileKind::Harness,
            kind => kind,
        }
    }

    /// [`kind`](Self::kind) for a hook. It does not follow the check, so what only the check shows to be harness
    /// or a golden file counts as source.
    pub fn quick_kind(&self, path: &Utf8Path) -> FileKind {
        self.configured(path).unwrap_or_else(|| self.by_name(path))
    }

    /// What the checks name.
    pub fn reach(&self) -> &Reach {
        let checks = self.config.all_checks().chain(self.checks.iter().map(String::as_str));
        self.reach.get_or_init(|| Reach::of(checks, &|path| self.tree.text(path)))
    }

    /// The kind that `[paths]` gives.
    pub(crate) fn configured(&self, path: &Utf8Path) -> Option<FileKind> {
        let paths = &self.config.paths;
        let lists = [
            (FileKind::Test, &paths.test),
            (FileKind::Harness, &paths.harness),
            (FileKind::Source, &paths.source),
            (FileKind::Generated, &paths.generated),
            (FileKind::Prose, &paths.prose),
            (FileKind::Planning, &paths.planning),
        ];
        lists.into_iter().find(|(_, patterns)| in_patterns(patterns, path)).map(|(kind, _)| kind)
    }

    fn by_name(&self, path: &Utf8Path) -> FileKind {
        match conventions::kind(path) {
            _ if self.tree.is_planning(path) => FileKind::Planning,
            kind @ (FileKind::Source | FileKind::Prose | FileKind::Generated) => {
                match self.is_generated(path) {
                    Some(true) => FileKind::Generated,
                    Some(false) if kind == FileKind::Generated => FileKind::Source,
                    _ => kind,
                }
            }
            kind => kind,
        }
    }

    /// What `.gitattributes` says. As in git, the nearest file and its last line win.
    fn is_generated(&self, path: &Utf8Path) -> Option<bool> {
        let mut attributes = self.attributes.borrow_mut();
        path.ancestors().skip(1).find_map(|dir| {
            let rules = attributes.entry(dir.as_str().into()).or_insert_with(|| {
                let text = self.tree.text(&dir.join(".gitattributes")).unwrap_or_default();
                crate::base::attributes::lines(text.as_bytes()).filter_map(generated_rule).collect()
            });
            let matches = |pattern: &str| match pattern.contains('/') {
                true => path.strip_prefix(dir).is_ok_and(|within| {
                    fast_glob::glob_match(pattern.trim_start_matches('/'), within.as_str())
                }),
                false => path.file_name().is_some_and(|name| fast_glob::glob_match(pattern, name)),
            };
            rules.iter().rfind(|(pattern, _)| matches(pattern)).map(|(_, is_set)| *is_set)
        })
    }
}

fn generated_rule((pattern, words): (&[u8], &[u8])) -> Option<(String, bool)> {
    let pattern = str::from_utf8(pattern).ok().filter(|pattern| !pattern.starts_with('!'))?;
    let is_set = str::from_utf8(words).ok()?.split_whitespace().rev().find_map(|word| match word {
        "linguist-generated" | "linguist-generated=true" => Some(true),
        "-linguist-generated" | "linguist-generated=false" => Some(false),
        _ => None,
    });
    Some((pattern.into(), is_set?))
}
