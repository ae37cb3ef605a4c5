//! What a repository says about its files beyond the tree itself: its settings and its index.

use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;

use pace_core::{Error, Result};

use super::index::{self, Index};
use crate::git::{Checkout, read_bytes, read_text};

/// The settings that are read.
const KEYS: [&str; 4] = ["core.autocrlf", "core.excludesfile", "extensions.objectformat", "include.path"];

/// The repository that some files belong to, or the lack of one.
#[derive(Default)]
pub struct Repository {
    /// The length of its top's path in the walk, with the final `/`.
    pub prefix: usize,
    checkout: Option<Checkout>,
    /// One of [`KEYS`], and its value; the last one holds.
    settings: Vec<(&'static str, String)>,
    index: OnceLock<Option<Index>>,
}

impl Repository {
    pub fn open(checkout: Checkout, prefix: usize) -> Self {
        let variable = |name| env::var_os(name).map(PathBuf::from);
        let system = variable("GIT_CONFIG_SYSTEM").unwrap_or_else(|| match variable("ProgramFiles") {
            Some(programs) => programs.join("Git/etc/gitconfig"),
            None => "/etc/gitconfig".into(),
        });
        let user = match variable("GIT_CONFIG_GLOBAL") {
            Some(file) => [Some(file), None],
            None => [user_file("config"), in_home("~/.gitconfig")],
        };
        let mut settings = Vec::new();
        for file in [system]
            .into_iter()
            .chain(user.into_iter().flatten())
            .chain([checkout.common_dir.join("config").into()])
        {
            read_settings(file, true, &mut settings);
        }
        Self { prefix, checkout: Some(checkout), settings, index: OnceLock::new() }
    }

    /// The tracked files, read at the first need.
    pub fn index(&self) -> Result<&Index> {
        let id_bytes = if self.setting("extensions.objectformat") == Some("sha256") { 32 } else { 20 };
        let read =
            || self.checkout.as_ref().map_or(Some(Index::default()), |it| Index::read(&it.git_dir, id_bytes));
        self.index.get_or_init(read).as_ref().ok_or_else(|| {
            let dir = self.checkout.as_ref().map_or("", |checkout| checkout.git_dir.as_str());
            Error::invalid(
                format!("git's index in {dir} cannot be read"),
                "Run `git status` there to see why.",
            )
        })
    }

    /// Whether a quick look shows that nothing at or under `path` is tracked.
    pub fn surely_lacks(&self, path: &[u8]) -> bool {
        self.checkout
            .as_ref()
            .is_none_or(|it| index::lacks(&it.git_dir, &path[self.prefix..]).unwrap_or(false))
    }

    /// The user's ignore rules, then the repository's own. What they hide is never committed, so a clone lacks it.
    pub fn excludes(&self) -> Vec<Vec<u8>> {
        let Some(checkout) = &self.checkout else { return Vec::new() };
        let user = self.setting("core.excludesfile").map_or_else(|| user_file("ignore"), in_home);
        user.into_iter().chain([checkout.common_dir.join("info/exclude").into()]).map(read_bytes).collect()
    }

    /// Whether git converts the line endings of files with no attribute; `None` with no repository.
    pub fn autocrlf(&self) -> Option<bool> {
        let value = self.setting("core.autocrlf").map(str::to_ascii_lowercase);
        self.checkout
            .as_ref()
            .map(|_| matches!(value.as_deref(), Some("true" | "yes" | "on" | "1" | "input")))
    }

    fn setting(&self, name: &str) -> Option<&str> {
        self.settings.iter().rfind(|(key, _)| *key == name).map(|(_, value)| value.as_str())
    }
}

/// Reads the plain `key = value` lines of a config file, and of those that it includes outright.
fn read_settings(file: PathBuf, may_include: bool, settings: &mut Vec<(&'static str, String)>) {
    let text = read_text(&file);
    let mut section = "";
    for mut line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            (section, line) = header;
        }
        let Some((key, value)) = line.split_once('=') else { continue };
        let is_named = |name: &&str| {
            name.split_once('.').is_some_and(|(outer, inner)| {
                outer.eq_ignore_ascii_case(section) && inner.eq_ignore_ascii_case(key.trim())
            })
        };
        let Some(key) = KEYS.into_iter().find(is_named) else { continue };
        let value = match value.trim().strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => value.split(['#', ';']).next().map(str::trim),
        };
        let value = value.unwrap_or("").replace(r"\\", r"\");
        match in_home(&value).filter(|_| may_include && key == "include.path") {
            Some(included) => read_settings(file.with_file_name("").join(included), false, settings),
            None => settings.push((key, value)),
        }
    }
}

fn in_home(path: &str) -> Option<PathBuf> {
    match path.strip_prefix("~/") {
        Some(path) => Some(env::home_dir()?.join(path)),
        None => Some(path.into()),
    }
}

fn user_file(name: &str) -> Option<PathBuf> {
    let configured = env::var_os("XDG_CONFIG_HOME").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    Some(configured.or_else(|| in_home("~/.config"))?.join("git").join(name))
}
