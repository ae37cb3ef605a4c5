//! The settings in `.pace/config.toml` and in the user's own config file.

mod changes;
mod choices;
mod edit;
mod release;
mod rules;

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

pub use changes::SettingChange;
pub use choices::{Eagerness, Inquiry, Language, Level, NewLayout, Planning, Strictness, Switch, Unplanned};
pub(crate) use edit::has_setting;
pub use edit::{choices, with_setting};
pub use rules::RuleId;

use crate::base::text::{line_at, one_line};
use crate::{Error, Result};

/// The version of the file formats that this release writes.
pub(crate) const FORMAT_VERSION: u32 = 1;

/// A new project's config file.
pub const TEMPLATE: &str = include_str!("../../../templates/config.toml");

/// Every setting, with its default where no file gives it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The version of the project's file formats.
    pub version: u32,
    /// The oldest release of pace that the project works with, such as "0.2". Empty for any.
    pub min_version: String,
    /// The check for phases that have none of their own, and for fixes. Empty for none.
    pub verify: String,
    /// How many seconds one check may take.
    pub verify_timeout: u64,
    /// Globs of files whose changes do not void evidence.
    pub verify_ignore: Vec<String>,
    /// Checks for parts of the project, by a pattern of their paths. `verify` is for the rest.
    pub checks: BTreeMap<String, String>,
    /// The kinds of files that the conventions get wrong.
    pub paths: PathPatterns,
    /// Folders of decision records, besides the usual ones. A file may give one folder as plain text.
    #[serde(deserialize_with = "one_or_more")]
    pub decisions: Vec<String>,
    /// The level of every rule at once.
    pub strictness: Strictness,
    /// Whether work waits for a person's approval.
    pub approval: Switch,
    /// How many files a fix may change.
    pub fix_files: usize,
    /// How many lines a fix may change.
    pub fix_lines: usize,
    /// How many edits a fix may make, if that is limited too.
    pub fix_edits: Option<usize>,
    /// The branch that others start from. Empty for the nearest of the upstream and the default branch.
    pub base: String,
    /// What a branch's verdict makes of a file that no fix or phase changed.
    pub unplanned: Unplanned,
    /// Which work is planned first.
    pub planning: Planning,
    /// How much the agent asks before it plans.
    pub questions: Inquiry,
    /// How much it asks after the user has answered.
    pub followup: Inquiry,
    /// The reads plus twice the searches at which the agent is told to delegate.
    pub explore_limit: u32,
    /// The reads, searches and edits after which it is told to write something down.
    pub journal_limit: u32,
    /// An Obsidian vault. Empty for none. Only the user's own config decides it.
    pub vault: String,
    /// How many stops in a row the gate of a gated plan may hold.
    pub gate_cap: usize,
    /// Where new work is written.
    pub layout: NewLayout,
    /// The language of new artifacts.
    pub language: Language,
    /// What turns the rules on. Only the user's own config decides it.
    pub activation: Eagerness,
    /// The levels of single rules, over `strictness`.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, Level>"))]
    pub rules: BTreeMap<RuleId, Level>,
    /// A stop is held while any phase is left. Only the environment sets this, as `pace loop` does.
    #[serde(skip)]
    pub gated: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            min_version: String::new(),
            verify: String::new(),
            verify_timeout: 600,
            verify_ignore: Vec::new(),
            checks: BTreeMap::new(),
            paths: PathPatterns::default(),
            decisions: Vec::new(),
            strictness: Strictness::Standard,
            approval: Switch::On,
            fix_files: 3,
            fix_lines: 150,
            fix_edits: None,
            base: String::new(),
            unplanned: Unplanned::List,
            planning: Planning::Medium,
            questions: Inquiry::Medium,
            followup: Inquiry::Medium,
            explore_limit: 20,
            journal_limit: 25,
            vault: String::new(),
            gate_cap: 20,
            layout: NewLayout::Plans,
            language: Language::En,
            activation: Eagerness::Explicit,
            rules: BTreeMap::new(),
            gated: false,
        }
    }
}

/// For each kind of file, patterns of the paths that have it whatever their names suggest.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct PathPatterns {
    /// The product.
    pub source: Vec<String>,
    /// What decides which tests run and whether they fail.
    pub harness: Vec<String>,
    /// Tests, and their helpers and data. These win over the other patterns.
    pub test: Vec<String>,
    /// Text for people.
    pub prose: Vec<String>,
    /// What a program writes.
    pub generated: Vec<String>,
    /// Plans, specs and decision records.
    pub planning: Vec<String>,
}

impl Config {
    /// The settings from these files, each given as its path and text. Later files win.
    pub fn layered(files: &[(&Utf8Path, &str)]) -> Result<Self> {
        let mut config = Self::default();
        for (path, text) in files {
            config = Self::parse(text).map_err(|error| error.in_file(path))?;
        }
        if files.len() < 2 {
            return Ok(config);
        }
        let mut merged = DocumentMut::new();
        for document in files.iter().filter_map(|(_, text)| text.parse::<DocumentMut>().ok()) {
            for (key, item) in document.iter() {
                match item.as_table_like() {
                    Some(table) => table.iter().for_each(|(name, item)| merged[key][name] = item.clone()),
                    None => merged[key] = item.clone(),
                }
            }
        }
        toml_edit::de::from_document(merged).map_err(|error| broken(error.message()))
    }

    fn parse(text: &str) -> Result<Self> {
        let config: Self = toml_edit::de::from_str(text).map_err(|error| {
            let line = line_at(text, error.span().map_or(0, |span| span.start));
            // A setting that a later release added is no mistake in the file.
            let document = text.parse::<DocumentMut>().unwrap_or_default();
            let too_old = document.get("min_version").and_then(|it| release::require(it.as_str()?).err());
            too_old.unwrap_or_else(|| broken(&format!("line {line}: {}", error.message())))
        })?;
        release::require(&config.min_version)?;
        if config.version > FORMAT_VERSION {
            let cause = format!("format version {} is newer than this pace knows", config.version);
            return Err(Error::invalid(cause, "Install a newer pace."));
        }
        Ok(config)
    }

    /// The project's own check, if it has one.
    pub fn check(&self) -> Option<&str> {
        Some(self.verify.trim()).filter(|command| !command.is_empty())
    }

    /// Every check that the settings name.
    pub fn all_checks(&self) -> impl Iterator<Item = &str> {
        let by_path =
            self.checks.values().map(|command| command.trim()).filter(|command| !command.is_empty());
        self.check().into_iter().chain(by_path)
    }

    /// The distinct checks for a change to `paths`: each whose pattern it touches, and `verify` for the rest.
    pub fn checks_for<'p>(&self, paths: impl IntoIterator<Item = &'p Utf8Path>) -> Vec<&str> {
        let mut checks = Vec::new();
        for path in paths {
            let own: Vec<_> = self.checks_by_pattern(path).collect();
            let rest = self.check().filter(|_| own.is_empty());
            for check in own.into_iter().chain(rest) {
                if !check.is_empty() && !checks.contains(&check) {
                    checks.push(check);
                }
            }
        }
        checks
    }

    /// The entries of `[checks]` whose patterns cover `path`. An empty one says that it needs no check.
    pub(crate) fn checks_by_pattern(&self, path: &Utf8Path) -> impl Iterator<Item = &str> {
        let own = self
            .checks
            .iter()
            .filter(move |(pattern, _)| crate::base::pattern::covers(pattern, path.as_str()));
        own.map(|(_, command)| command.trim())
    }

    /// The level of `rule`.
    pub fn level(&self, rule: RuleId) -> Level {
        let (standard, strict) = rule.levels();
        self.rules.get(&rule).copied().unwrap_or(match self.strictness {
            Strictness::Advise => standard.min(Level::Warn),
            Strictness::Standard => standard,
            Strictness::Strict => strict,
        })
    }
}

fn one_or_more<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a folder, or a list of folders")]
    enum Folders {
        One(String),
        More(Vec<String>),
    }
    Ok(match Folders::deserialize(deserializer)? {
        Folders::One(folder) => vec![folder],
        Folders::More(folders) => folders,
    })
}

fn broken(cause: &str) -> Error {
    Error::invalid(one_line(cause), "Correct it in that file; `pace settings --help` lists the settings.")
}
