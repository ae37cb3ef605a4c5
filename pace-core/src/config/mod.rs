//! The settings in `.pace/config.toml` and in the user's own config file.

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item, Value};

use crate::base::text::{line_at, newline_of, one_line, quoted};
use crate::briefing::doctrine::{Inquiry, Planning};
use crate::hooks::rules::{Rule, RuleName};
use crate::layouts::paceflow::Language;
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
    /// The level of every rule at once.
    pub strictness: Strictness,
    /// Whether work waits for a person's approval.
    pub approval: Switch,
    /// How many files a fix may change.
    pub fix_files: usize,
    /// How many edits a fix may make.
    pub fix_edits: usize,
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
    pub rules: BTreeMap<RuleName, Level>,
    /// A stop is held while any phase is left. Only the environment sets this, as `pace loop` does.
    #[serde(skip)]
    pub gated: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            verify: String::new(),
            verify_timeout: 600,
            verify_ignore: Vec::new(),
            checks: BTreeMap::new(),
            paths: PathPatterns::default(),
            strictness: Strictness::Standard,
            approval: Switch::On,
            fix_files: 3,
            fix_edits: 9,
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

/// A level for all rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Strictness {
    /// Nothing is refused.
    Advise,
    /// The default.
    Standard,
    /// Scope and untracked changes are refused too, and fixes need their check.
    Strict,
}

/// Where new work is written, in a project that has no artifacts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum NewLayout {
    /// A directory for each plan, under `.planning/`.
    Plans,
    /// PACEflow's five artifacts.
    Artifacts,
}

/// What turns the rules on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Eagerness {
    /// `pace init`, or PACEflow's artifacts.
    Explicit,
    /// Also a dated plan under `docs/`, a pm store, or three code files.
    Eager,
}

/// On or off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    /// On.
    On,
    /// Off.
    Off,
}

/// What a rule does when it applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Nothing.
    Off,
    /// Tells the agent, once.
    Warn,
    /// Refuses the tool call or holds the stop.
    Deny,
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
            broken(&format!("line {line}: {}", error.message()))
        })?;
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

    /// The level of `rule`.
    pub fn level(&self, rule: &Rule) -> Level {
        self.rules.get(&RuleName(rule.name)).copied().unwrap_or(match self.strictness {
            Strictness::Advise => rule.standard.min(Level::Warn),
            Strictness::Standard => rule.standard,
            Strictness::Strict => rule.strict,
        })
    }
}

fn broken(cause: &str) -> Error {
    Error::invalid(one_line(cause), "Correct it in that file; `pace settings --help` lists the settings.")
}

/// The words that the setting `key` takes, if it takes one of a few. Its type names them in refusing another.
pub fn choices(key: &str) -> Vec<String> {
    let refusal = with_setting("", key, "?").err().map(|error| error.message).unwrap_or_default();
    let listed = refusal.split_once(": it takes ").map_or("", |(_, listed)| listed);
    listed.split('`').skip(1).step_by(2).map(Into::into).collect()
}

/// Whether the config file `text` sets `key`.
pub(crate) fn has_setting(text: &str, key: &str) -> bool {
    text.parse::<DocumentMut>().is_ok_and(|document| document.contains_key(key))
}

/// The config file `text` with `key` set to `value`, keeping its comments and line endings.
pub fn with_setting(text: &str, key: &str, value: &str) -> Result<String> {
    Config::parse(text)?;
    let original: DocumentMut = text.parse().unwrap_or_default();
    let list = crate::base::text::split_list(value).collect();
    // The settings' own types decide how the word is read.
    let readings = [Some(Value::from(value)), value.parse().ok(), Some(Value::Array(list))];
    let mut first_error = None;
    for reading in readings.into_iter().flatten() {
        let mut document = original.clone();
        let slot = match key.split_once('.').filter(|(table, _)| ["rules", "paths", "checks"].contains(table))
        {
            Some((table, name)) => &mut document.entry(table).or_insert(toml_edit::table())[name],
            None => &mut document[key],
        };
        let decor = slot.as_value().map(|old| old.decor().clone()).unwrap_or_default();
        *slot = Item::Value(reading);
        slot.as_value_mut().into_iter().for_each(|new| *new.decor_mut() = decor.clone());
        let edited = document.to_string().replace("\r\n", "\n");
        match toml_edit::de::from_str::<Config>(&edited) {
            Ok(_) => return Ok(edited.replace('\n', newline_of(text))),
            Err(error) => first_error.get_or_insert(one_line(error.message())),
        };
    }
    let error = first_error.unwrap_or_default();
    let why = match error.rsplit_once(", expected ") {
        _ if error.starts_with("unknown field") => "there is no such setting".into(),
        Some((_, "usize" | "u32" | "u64")) => "it takes a whole number".into(),
        Some((_, expected)) => format!("it takes {expected}"),
        None => error,
    };
    let cause = format!("cannot set {} to {}: {why}", quoted(key), quoted(value));
    Err(Error::usage(cause, "`pace settings` shows every setting."))
}

/// Whether any of `patterns` covers `path`.
pub fn in_patterns(patterns: &[String], path: &Utf8Path) -> bool {
    patterns.iter().any(|pattern| covers(pattern, path.as_str()))
}

/// Reads a path pattern as people write it: a directory covers what is in it, a bare name or `*.md` matches at
/// any depth, and a path such as `app/[id]/page.tsx` also means itself.
pub(crate) fn covers(pattern: &str, path: &str) -> bool {
    /// Braces are tried one choice at a time, so a pattern with more than this is taken as plain text.
    const MOST_CHOICES: usize = 10_000;
    let (given, pattern) = (pattern, bare(pattern));
    let stem = pattern.trim_end_matches("/**");
    if Utf8Path::new(path).starts_with(stem) {
        return !given.is_empty();
    }
    let choices = pattern.split('{').map(|group| group.split(',').count()).fold(1, usize::saturating_mul);
    let matches = |glob: &str| match pattern.contains('/') {
        true => Utf8Path::new(path).ancestors().any(|part| fast_glob::glob_match(glob, part.as_str())),
        false => Utf8Path::new(path).iter().any(|name| fast_glob::glob_match(glob, name)),
    };
    let glob = if pattern.starts_with('!') { format!("\\{pattern}") } else { pattern.to_owned() };
    choices <= MOST_CHOICES && (matches(&glob) || glob.contains('[') && matches(&glob.replace('[', "\\[")))
}

pub(crate) fn bare(pattern: &str) -> &str {
    pattern.trim_start_matches("./").trim_matches('/')
}
