//! Finding the project around a directory.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::base::text::Text;
use pace_core::config::{Config, Eagerness};
use pace_core::layouts::discover;
use pace_core::project::io::{FileProbe, Node, Repository};
use pace_core::project::root::{Activation, ProjectRoot};

use crate::git::Checkout;
use crate::sys::{env, files};

/// The file system, before any project is known.
pub(crate) struct RealFs;

impl FileProbe for RealFs {
    fn node(&self, path: &Utf8Path) -> Option<Node> {
        Some(match fs::symlink_metadata(path).ok()?.file_type() {
            kind if kind.is_file() => Node::File,
            kind if kind.is_dir() => Node::Dir,
            kind if kind.is_symlink() => Node::Link,
            _ => Node::Special,
        })
    }

    fn names(&self, dir: &Utf8Path) -> Vec<String> {
        let entries = fs::read_dir(dir).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn repository(&self, dir: &Utf8Path) -> Option<Repository> {
        Checkout::containing(dir).map(|checkout| Repository { main: checkout.main_top(), top: checkout.top })
    }

    fn peek(&self, path: &Utf8Path) -> Option<String> {
        // No project is known yet, so a link may lead no further than its own directory.
        if path.is_symlink() && !files::is_directly_in(&files::resolve(path.parent()?), &files::resolve(path))
        {
            return None;
        }
        let size = files::ordinary_size(path, fs::metadata(path)).ok()??;
        let bytes = files::read_sized(path, size).ok()?;
        Some(
            Text::decode(&bytes).map_or_else(|_| String::from_utf8_lossy(&bytes).into(), |text| text.content),
        )
    }

    fn vault(&self) -> Option<Utf8PathBuf> {
        let set = env::var("PACE_VAULT_PATH").or_else(|| Some(users_config()?.vault))?;
        let path = match set.trim().strip_prefix("~/") {
            Some(rest) => env::home()?.join(rest),
            None => camino::absolute_utf8(set.trim()).ok()?,
        };
        Some(files::resolve(&path))
    }

    fn variable(&self, name: &str) -> Option<String> {
        env::var(name)
    }

    fn is_eager(&self) -> bool {
        users_config().is_some_and(|config| config.activation == Eagerness::Eager)
    }
}

/// The user's own settings. If they are broken, opening any project says so.
pub(crate) fn users_config() -> Option<Config> {
    let path = env::user_config()?;
    Config::layered(&[(&path, &files::read_text(&path).ok()??.content)]).ok()
}

/// The project at `pin` and never one around it, or else the one around `dir`.
pub(crate) fn locate_pinned(dir: &Utf8Path, pin: Option<&Utf8Path>) -> ProjectRoot {
    let site = locate(pin.unwrap_or(dir));
    match pin.filter(|pin| *pin != site.root && site.activation != Activation::Disabled) {
        Some(pin) => {
            let site = ProjectRoot { root: pin.into(), main_checkout: None, activation: Activation::Absent };
            if site.has_root_plan(&RealFs) {
                ProjectRoot { activation: Activation::Advice, ..site }
            } else {
                site
            }
        }
        None => site,
    }
}

/// The project around the real directory `dir`.
pub(crate) fn locate(dir: &Utf8Path) -> ProjectRoot {
    let mut site = discover::locate(&RealFs, dir);
    if env::is_disabled() {
        site.activation = Activation::Disabled;
    } else if super::trusted::was_turned_off(&site) {
        site.activation = Activation::Enforced;
    }
    site
}
