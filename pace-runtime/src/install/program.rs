//! How a hook names the `pace` program so that the host finds it.

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::base::text::shell_word;

/// The command that needs `pace` on the host's PATH.
pub(crate) const BARE_COMMAND: &str = "pace hook";

/// Files that mark the folder above a `bin` as being on PATH only for a while: an environment, a build.
const TEMPORARY: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/// The program that `name` starts, given the PATH variable `search`.
pub(crate) fn which(name: &str, search: &str) -> Option<Utf8PathBuf> {
    let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ""] } else { &[""] };
    let folders = std::env::split_paths(search).filter_map(|folder| Utf8PathBuf::try_from(folder).ok());
    let candidates =
        folders.flat_map(|folder| suffixes.iter().map(move |suffix| folder.join(format!("{name}{suffix}"))));
    candidates.filter(|file| file.is_absolute()).find(|file| file.is_file())
}

/// Whether a bare `pace` is `program` in any shell that the person is likely to start a host from.
pub(super) fn is_always_on_path(program: &Utf8Path, search: &str) -> bool {
    which("pace", search).is_some_and(|found| {
        let prefix = found.ancestors().nth(2).unwrap_or(&found);
        found.canonicalize().ok() == program.canonicalize().ok()
            && !TEMPORARY.iter().any(|sign| prefix.join(sign).exists())
    })
}

/// The command that calls `program` by its full path.
pub(super) fn full_command(program: &Utf8Path) -> String {
    // Hosts on Windows use PowerShell or Git Bash, and only forward slashes suit both.
    let path = if cfg!(windows) { program.as_str().replace('\\', "/") } else { program.to_string() };
    format!("{} hook", shell_word(&path))
}
