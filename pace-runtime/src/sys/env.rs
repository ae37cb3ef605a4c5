//! What pace takes from its process's environment.

use camino::Utf8PathBuf;
use pace_core::base::text::quoted;
use pace_core::config::{Config, Level, RuleId};
use pace_core::project::caller::Caller;
use pace_core::{Error, Result};

/// A variable that is set and not empty.
pub(crate) fn var(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether the environment turns pace off.
pub(crate) fn is_disabled() -> bool {
    ["PACE_DISABLED", "PLANNING_DISABLED"].iter().any(|name| var(name).is_some_and(|value| value != "0"))
}

/// Whether a harness runs this host and hands pace its events, so that the host's own hooks must rest.
pub(crate) fn is_in_harness() -> bool {
    var("PACE_HARNESS").is_some()
}

/// Whether the environment says that nobody is there to approve.
pub(crate) fn is_unattended() -> bool {
    var("PACE_APPROVAL").is_some_and(|value| value.eq_ignore_ascii_case("off"))
}

/// Lets planning-with-files' variables override the settings that they stand for.
pub(crate) fn apply_pwf_variables(config: &mut Config) {
    config.gate_cap = var("PWF_GATE_CAP").and_then(|cap| cap.parse().ok()).unwrap_or(config.gate_cap);
    if var("PWF_PLAN_GUARD").is_some_and(|guard| guard == "0") {
        config.rules.insert(RuleId::Regressed, Level::Off);
    }
}

/// The project that `PWF_PLAN_ROOT` binds to. A bad value is an error, and never another project.
pub(crate) fn plan_root() -> Result<Option<Utf8PathBuf>> {
    let real = |root: String| {
        let dir = std::path::Path::new(&root);
        crate::sys::files::real_dir(dir).ok().filter(|_| dir.is_absolute()).ok_or_else(|| {
            let cause =
                format!("PWF_PLAN_ROOT is {}, which is not the absolute path of a directory", quoted(&root));
            Error::not_found(cause, "Set it to the project's root.")
        })
    };
    var("PWF_PLAN_ROOT").map(real).transpose()
}

pub(crate) fn home() -> Option<Utf8PathBuf> {
    std::env::home_dir()?.try_into().ok()
}

/// The directory of the user's own settings and doctrines.
pub(crate) fn user_dir() -> Option<Utf8PathBuf> {
    let configured = var("XDG_CONFIG_HOME").or_else(|| var("APPDATA").filter(|_| cfg!(windows)));
    Some(configured.map(Utf8PathBuf::from).or_else(|| Some(home()?.join(".config")))?.join("pace"))
}

pub(crate) fn user_config() -> Option<Utf8PathBuf> {
    Some(user_dir()?.join("config.toml"))
}

/// The name that this process works under.
pub(crate) fn agent() -> Option<String> {
    Caller::name(&var("PACE_AGENT")?).ok()
}
