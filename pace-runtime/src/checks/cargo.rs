//! A build directory for the copy that starts with the dependencies already compiled.
//!
//! Sharing the working tree's would let the copy pass with the new tests' binaries, or leave the old tests' there.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};

use super::copy::copy_file;

/// The outermost directory with a `Cargo.toml`, at or above `root` within `top`, or else among `files`.
pub(super) fn workspace(root: &Utf8Path, top: &Utf8Path, files: &[PathBuf]) -> Option<Utf8PathBuf> {
    let above =
        root.ancestors().filter(|dir| dir.starts_with(top) && dir.join("Cargo.toml").is_file()).last();
    let below =
        || files.iter().filter(|file| file.ends_with("Cargo.toml")).min_by_key(|file| file.iter().count());
    above.map(Into::into).or_else(|| Some(root.join(below()?.parent()?.to_str()?)))
}

/// Fills `target` from the build directory of `workspace`. What cannot be lent is compiled.
pub(super) fn lend_dependencies(workspace: &Utf8Path, target: &Utf8Path) {
    let set = ["CARGO_BUILD_BUILD_DIR", "CARGO_TARGET_DIR"].into_iter().find_map(std::env::var_os);
    let built = workspace.as_std_path().join(set.unwrap_or("target".into()));
    let lock = fs::read_to_string(workspace.join("Cargo.lock")).unwrap_or_default();
    // Only a package that comes from elsewhere has a source.
    let packages = lock.split("[[package]]").filter(|package| package.contains("\nsource = "));
    let names: Vec<_> = packages.filter_map(|package| package.split('"').nth(1)).collect();
    for profile in ["debug", "release"] {
        let _ = lend(&built.join(profile), target.join(profile).as_ref(), &names);
    }
}

fn lend(from: &Path, to: &Path, names: &[&str]) -> io::Result<()> {
    let mut hashes = std::collections::BTreeSet::new();
    let units =
        fs::read_dir(from.join(".fingerprint"))?.flatten().filter_map(|it| it.file_name().into_string().ok());
    let units: Vec<_> =
        units.filter(|unit| unit.rsplit_once('-').is_some_and(|it| names.contains(&it.0))).collect();
    for unit in &units {
        hashes.extend(unit.rsplit('-').next());
        let _ = carry(&from.join("build").join(unit), &to.join("build").join(unit));
    }
    fs::create_dir_all(to.join("deps"))?;
    for entry in fs::read_dir(from.join("deps"))?.flatten() {
        let name = entry.file_name();
        let hash = name.to_str().and_then(|name| name.split('.').next()?.rsplit('-').next());
        if hash.is_some_and(|hash| hashes.contains(hash)) {
            carry(&entry.path(), &to.join("deps").join(&name))?;
        }
    }
    // These say that a unit is fresh, so they come last.
    units.iter().try_for_each(|unit| {
        carry(&from.join(".fingerprint").join(unit), &to.join(".fingerprint").join(unit))
    })
}

fn carry(from: &Path, to: &Path) -> io::Result<()> {
    let found = from.symlink_metadata()?;
    if found.is_dir() {
        fs::create_dir_all(to)?;
        return fs::read_dir(from)?
            .flatten()
            .try_for_each(|entry| carry(&entry.path(), &to.join(entry.file_name())));
    }
    // rustc replaces these and never writes into them, so the two directories can share one file.
    let is_shared = from.extension().is_some_and(|ending| ending == "rlib" || ending == "rmeta");
    if !found.is_file() || is_shared && fs::hard_link(from, to).is_ok() {
        return Ok(());
    }
    copy_file(from, to, Some(&found))
}
