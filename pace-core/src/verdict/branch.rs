//! What a verdict or a report says of a change beyond its phases: whose each file is, the fixes, the settings.

use std::collections::HashSet;
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use crate::config::SettingChange;
use crate::kinds::FileKind;
use crate::records::proof::Evidence;
use crate::standard::Accepted;

/// An account of what was changed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Account {
    /// The revision that the branch is compared with; `None` in a report on one plan.
    pub base: Option<String>,
    /// The files that were changed, other than plans and pace's own.
    pub files: Vec<ChangedFile>,
    /// The specs, plans and decision records that were changed outside pace's own folders. They need no work.
    pub planning_files: Vec<String>,
    /// The fixes, oldest first.
    pub fixes: Vec<FixReport>,
    /// The settings that were changed.
    pub settings: Vec<ChangedSetting>,
    /// The changes to the tests under which old ones fail.
    pub changed_tests: Vec<ChangedExpectation>,
    /// The checks that were run for this verdict.
    pub checks: Vec<BranchCheck>,
    /// What could not be read, and was passed over.
    pub problems: Vec<String>,
}

/// One file that was changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChangedFile {
    /// Its path from the project's root.
    pub path: String,
    /// What it is for.
    pub kind: FileKind,
    /// The work that changed it. With none, it is unplanned.
    pub work: Vec<WorkId>,
    /// The ids of the phases among that work.
    pub phases: Vec<String>,
    /// Whether their `Files` cover it, as they were approved; `None` where they name no files.
    pub in_scope: Option<bool>,
    /// The size of the change. Only a report on a branch gives it, and not for a binary or in a very large diff.
    pub lines: Option<Lines>,
}

/// A phase or a fix.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WorkId {
    /// The id of the phase's plan; `None` for a fix.
    pub plan: Option<String>,
    /// The id of the phase or fix.
    pub id: String,
}

/// How many lines a change adds and removes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "LineCounts"))]
pub struct Lines {
    /// Those added.
    pub added: usize,
    /// Those removed.
    pub removed: usize,
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "+{} −{}", self.added, self.removed)
    }
}

/// One fix.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FixReport {
    /// The name of its record.
    pub id: String,
    /// Its title, or else a name made of its files.
    pub title: String,
    /// When it began to change files.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Time"))]
    pub at: Timestamp,
    /// Nothing that it changed differs any more.
    pub reverted: bool,
    /// Why it was closed without its check, if that was asked for.
    pub unchecked: Option<String>,
}

/// One of pace's settings that the branch changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChangedSetting {
    /// The change.
    #[serde(flatten)]
    pub change: SettingChange,
    /// The file of settings.
    pub file: String,
    /// A person's yes is recorded on the branch. Otherwise it is judged by the old value.
    pub approved: bool,
    /// The name that git knew that person by.
    pub who: Option<String>,
}

/// A change to the tests under which old ones fail.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChangedExpectation {
    /// What changed, and why. The reason is empty where none was given.
    #[serde(flatten)]
    pub change: Accepted,
    /// What lets it through.
    pub consent: Consent,
}

/// What lets changed tests through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    /// A person's yes is recorded on the branch.
    Recorded,
    /// `--tests-changed` was given for this run.
    ThisRun,
    /// The settings ask for none.
    NotNeeded,
    /// Nothing does.
    Missing,
}

impl ChangedExpectation {
    /// Who accepted it, and why.
    pub fn standing(&self) -> String {
        let how = match self.consent {
            Consent::Recorded => format!("accepted by {}", self.change.who.as_deref().unwrap_or("a person")),
            Consent::ThisRun => "accepted for this run".into(),
            Consent::NotNeeded => "put to no person".into(),
            Consent::Missing => "not accepted".into(),
        };
        if self.change.reason.is_empty() { how } else { format!("{how}: {}", self.change.reason) }
    }
}

/// One check that was run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BranchCheck {
    /// The run.
    #[serde(flatten)]
    pub evidence: Evidence,
    /// Whether it passed, and the tests as they stood did too.
    pub passed: bool,
    /// How it ended, in words.
    pub result: String,
}

impl Account {
    /// The files that no phase or fix accounts for.
    pub fn unplanned(&self) -> impl Iterator<Item = &ChangedFile> {
        self.files.iter().filter(|file| file.work.is_empty())
    }

    /// The files that lie outside the `Files` of a phase that changed them.
    pub fn outside_scope(&self) -> impl Iterator<Item = &ChangedFile> {
        self.files.iter().filter(|file| file.in_scope == Some(false))
    }

    /// The account of two projects together.
    pub fn and(mut self, other: Self) -> Self {
        // A project that the branch sets up shares its files with the one around it.
        let inner: HashSet<_> = other.files.iter().map(|file| &file.path).collect();
        self.files.retain(|file| !file.work.is_empty() || !inner.contains(&file.path));
        self.files.extend(other.files);
        self.planning_files.extend(other.planning_files);
        self.fixes.extend(other.fixes);
        self.settings.extend(other.settings);
        self.changed_tests.extend(other.changed_tests);
        self.checks.extend(other.checks);
        self.problems.extend(other.problems);
        self
    }

    /// Puts `prefix` before every path and id, for a project that lies there within another.
    pub(crate) fn nest(&mut self, prefix: &str) {
        let work = self.files.iter_mut().flat_map(|file| {
            let ids = file.work.iter_mut().map(|work| work.plan.as_mut().unwrap_or(&mut work.id));
            ids.chain([&mut file.path])
        });
        let tests = self.changed_tests.iter_mut().flat_map(|tests| &mut tests.change.files);
        work.chain(self.fixes.iter_mut().map(|fix| &mut fix.id))
            .chain(self.settings.iter_mut().map(|setting| &mut setting.file))
            .chain(tests.map(|file| &mut file.path))
            .chain(&mut self.planning_files)
            .for_each(|name| name.insert_str(0, prefix));
    }
}
