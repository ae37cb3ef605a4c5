//! The few settings of git's that decide which files count, and how (see git-config).
//!
//! A hook reads these on a file's first edit, where starting git would double its time.

use std::env;
use std::path::{Path, PathBuf};

use gix_glob::wildmatch::Mode;

use super::{Checkout, read_text};

/// How many includes are followed from one file of settings, at all depths together. Files may include themselves.
const MOST_INCLUDES: usize = 100;

/// The settings of the sections `core` and `extensions`, by their names in lower case. The last one holds.
#[derive(Default)]
pub struct Settings(Vec<(String, String)>);

impl Settings {
    pub fn of(checkout: &Checkout) -> Self {
        let variable = |name| env::var_os(name).map(PathBuf::from);
        let system = variable("GIT_CONFIG_SYSTEM").unwrap_or_else(|| match variable("ProgramFiles") {
            Some(programs) => programs.join("Git/etc/gitconfig"),
            None => "/etc/gitconfig".into(),
        });
        let user = match variable("GIT_CONFIG_GLOBAL") {
            Some(file) => [Some(file), None],
            None => [user_file("config"), in_home("~/.gitconfig")],
        };
        let mut settings = Self::default();
        for file in [system]
            .into_iter()
            .chain(user.into_iter().flatten())
            .chain([checkout.common_dir.join("config").into()])
        {
            settings.read(&file, checkout, &mut { MOST_INCLUDES });
        }
        if settings.flag("extensions.worktreeconfig") == Some(true) {
            settings
                .read(checkout.git_dir.join("config.worktree").as_ref(), checkout, &mut { MOST_INCLUDES });
        }
        settings
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        let is_off =
            |value: &str| ["false", "no", "off", "0", ""].iter().any(|off| value.eq_ignore_ascii_case(off));
        self.value(name).map(|value| !is_off(value))
    }

    /// The file that the setting `name` gives, or else the user's file called `default`.
    pub fn file(&self, name: &str, default: &str) -> Option<PathBuf> {
        self.value(name).map_or_else(|| user_file(default), in_home)
    }

    fn read(&mut self, file: &Path, checkout: &Checkout, includes_left: &mut usize) {
        for (section, subsection, key, value) in entries(&read_text(file)) {
            let is = |name: &str| section.eq_ignore_ascii_case(name);
            if (is("core") || is("extensions")) && subsection.is_empty() {
                self.0.push((format!("{section}.{key}").to_ascii_lowercase(), value));
            } else if key.eq_ignore_ascii_case("path")
                && *includes_left > 0
                && (is("include") || is("includeif") && applies(subsection, file, checkout))
                && let Some(included) = in_home(&value)
            {
                *includes_left -= 1;
                self.read(&file.with_file_name("").join(included), checkout, includes_left);
            }
        }
    }
}

/// The section, subsection, key and value of each line that sets something.
fn entries(text: &str) -> impl Iterator<Item = (&str, &str, &str, String)> {
    let (mut section, mut subsection) = ("", "");
    text.trim_start_matches('\u{feff}').lines().filter_map(move |line| {
        let mut line = line.trim();
        if let Some(header) = line.strip_prefix('[') {
            let quoted =
                || header.split_once('"').and_then(|(name, rest)| Some((name, rest.split_once("\"]")?)));
            let plain = || header.split_once(']').map(|(name, rest)| (name, ("", rest)));
            (section, (subsection, line)) =
                quoted().filter(|(name, _)| !name.contains(']')).or_else(plain)?;
        }
        let (key, value) = line.split_once('=').unwrap_or((line, "true"));
        let value = match value.trim().strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => value.split(['#', ';']).next().map(str::trim),
        };
        Some((section.trim(), subsection, key.trim(), value?.replace(r"\\", r"\")))
    })
}

/// Whether the `condition` of an `includeIf` in `file` holds for `checkout`.
fn applies(condition: &str, file: &Path, checkout: &Checkout) -> bool {
    let matches = |pattern: &str, text: &str, case: Mode| {
        let pattern = if pattern.ends_with('/') { format!("{pattern}**") } else { pattern.into() };
        gix_glob::wildmatch(pattern.as_str().into(), text.into(), Mode::NO_MATCH_SLASH_LITERAL | case)
    };
    match condition.split_once(':') {
        Some((kind @ ("gitdir" | "gitdir/i"), pattern)) => {
            let whole = match pattern.strip_prefix("./") {
                Some(below) => file.with_file_name(below),
                None => in_home(pattern).unwrap_or_default(),
            };
            let anywhere = if whole.has_root() { "" } else { "**/" };
            let slashed = |path: &str| path.replace(std::path::MAIN_SEPARATOR, "/");
            let case = if kind == "gitdir" { Mode::empty() } else { Mode::IGNORE_CASE };
            matches(
                &slashed(&format!("{anywhere}{}", whole.display())),
                &slashed(checkout.git_dir.as_str()),
                case,
            )
        }
        Some(("onbranch", pattern)) => (read_text(checkout.git_dir.join("HEAD")).trim())
            .strip_prefix("ref: refs/heads/")
            .is_some_and(|branch| matches(pattern, branch, Mode::empty())),
        Some(("hasconfig", test)) => test.strip_prefix("remote.*.url:").is_some_and(|pattern| {
            entries(&read_text(checkout.common_dir.join("config"))).any(|(section, _, key, url)| {
                (section, key) == ("remote", "url") && matches(pattern, &url, Mode::empty())
            })
        }),
        _ => false,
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
