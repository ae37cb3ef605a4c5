//! How a hook names the `pace` program so that the host finds it.

use camino::{Utf8Path, Utf8PathBuf};
use pace_adapter::plugin::PROGRAM_LINE;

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
            && prefix.file_name() != Some("node_modules")
            && !TEMPORARY.iter().any(|sign| prefix.join(sign).exists())
    })
}

/// The command that calls `program` by its full path.
pub(super) fn full_command(program: &Utf8Path) -> String {
    format!("{} hook", word(program))
}

/// The absolute path `program` as the first word of a command, for sh and PowerShell alike.
///
/// Only forward slashes suit both. PowerShell takes a word that starts with a quote for a string and not a command,
/// so the quotes begin after the path's root.
pub(super) fn word(program: &Utf8Path) -> String {
    let path = if cfg!(windows) { program.as_str().replace('\\', "/") } else { program.to_string() };
    match path.split_once('/') {
        Some((root, rest)) if !rest.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) => {
            // PowerShell also takes a typographic apostrophe for a quote.
            let quoted = |c: char| if "'‘’".contains(c) { format!("'\"{c}\"'") } else { c.to_string() };
            format!("{root}/'{}'", rest.chars().map(quoted).collect::<String>())
        }
        _ => path,
    }
}

/// The plugin `source`, made to start the program of `command`.
pub(super) fn in_plugin(source: &str, command: &str) -> String {
    let program = shlex::split(command).and_then(|words| words.into_iter().next()).unwrap_or("pace".into());
    let line = |program: &str| format!("{PROGRAM_LINE}{}", serde_json::Value::from(program));
    source.replacen(&line("pace"), &line(&program), 1)
}
