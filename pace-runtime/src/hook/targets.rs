//! Which files on disk a tool call writes.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use gix_glob::wildmatch::Mode;
use pace_core::event::{Change, Tool};
use pace_core::hooks::Write;
use pace_core::shell::{self, Analysis};

use crate::sys::{env, files};

/// What the command of `tool` does, if it runs one.
pub(crate) fn analysis(cwd: &Utf8Path, tool: Option<&Tool>) -> Option<Analysis> {
    let Tool::Shell { command, dir, syntax } = tool? else { return None };
    let dir = dir.as_ref().map_or_else(|| cwd.to_owned(), |dir| cwd.join(dir));
    let mut analysis = shell::analyze_as(*syntax, command, &dir, env::home().as_deref());
    analysis.resolve_directories(Utf8Path::is_dir);
    Some(analysis)
}

/// Every file that `tool` writes, where it really is.
pub(crate) fn writes<'a>(
    cwd: &Utf8Path,
    tool: Option<&'a Tool>,
    shell: Option<&'a Analysis>,
) -> Vec<Write<'a>> {
    let location = |path: Utf8PathBuf, change: &'a Change, stage: usize| {
        let path = bounded(path);
        // Removing a link removes the link, not what it leads to.
        let real = match (change, path.parent().zip(path.file_name())) {
            (Change::Delete, Some((dir, name))) => files::resolve(dir).join(name),
            _ => files::resolve(&path),
        };
        Write { stage, ..Write::new(real, files::normalize(&path), change) }
    };
    let mut writes = Vec::new();
    if let Some(Tool::Write { files }) = tool {
        writes.extend(files.iter().map(|file| location(cwd.join(&file.path), &file.change, 0)));
    }
    for (file, stage) in shell.iter().flat_map(|shell| shell.writes.iter().zip(&shell.write_stages)) {
        writes.extend(
            expand(&file.path, &file.change).into_iter().map(|path| location(path, &file.change, *stage)),
        );
    }
    writes.extend(
        shell
            .iter()
            .flat_map(|shell| shell.unnamed_writes.iter().zip(&shell.unnamed_stages))
            .map(|(dir, stage)| location(dir.clone(), &Change::Unknown, *stage)),
    );
    writes
}

/// `path`, or its start if it is longer than a system call takes. Placing a path costs the square of its depth.
fn bounded(path: Utf8PathBuf) -> Utf8PathBuf {
    const LONGEST: usize = 4096;
    if path.as_str().len() <= LONGEST {
        return path;
    }
    let plain = files::normalize(&path);
    plain.ancestors().find(|start| start.as_str().len() <= LONGEST).unwrap_or(&plain).into()
}

/// The files that a shell word names. Removing what is not there is no edit.
fn expand(word: &Utf8Path, change: &Change) -> Vec<Utf8PathBuf> {
    /// Where pace's own files are, below the start of a pattern that matches at any depth.
    const OWN_PLACES: [&str; 3] = [".", ".pace", ".planning/*"];
    if word.symlink_metadata().is_ok() {
        return vec![word.into()];
    }
    if word.as_str().contains("**") {
        // A hook never walks the tree, so the pattern stands for its own matches.
        let own = OWN_PLACES.iter().flat_map(|location| matches(&word.as_str().replace("**", location)));
        return own.chain([word.into()]).collect();
    }
    let found = matches(word.as_str());
    if found.is_empty() && *change != Change::Delete { vec![word.into()] } else { found }
}

fn matches(pattern: &str) -> Vec<Utf8PathBuf> {
    const MOST_MATCHES: usize = 200;
    /// How many directories are looked into at each level of a pattern.
    const MOST_SEARCHED: usize = 2000;
    let mut found = vec![Utf8PathBuf::new()];
    for part in Utf8Path::new(pattern).components() {
        let below = |dir: &Utf8PathBuf| match part {
            Utf8Component::Normal(name) => entries_like(dir, name),
            _ => vec![dir.join(part)],
        };
        found = found.iter().flat_map(below).take(MOST_SEARCHED).collect();
    }
    found.truncate(MOST_MATCHES);
    found
}

/// The entries of `dir` that `name` stands for. One that is really called `[id]` is taken at its word.
fn entries_like(dir: &Utf8Path, name: &str) -> Vec<Utf8PathBuf> {
    if dir.join(name).symlink_metadata().is_ok() {
        return vec![dir.join(name)];
    }
    let entries = name.contains(['*', '?', '[']).then(|| dir.read_dir().ok()).flatten();
    let names =
        entries.into_iter().flatten().flatten().map(|it| it.file_name().to_string_lossy().into_owned());
    let fits = |entry: &String| {
        (name.starts_with('.') || !entry.starts_with('.'))
            && gix_glob::wildmatch(name.into(), entry.as_str().into(), Mode::empty())
    };
    let mut paths: Vec<_> = names.filter(fits).map(|entry| dir.join(entry)).collect();
    paths.sort();
    paths
}
