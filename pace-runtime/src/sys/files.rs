//! Reading and writing single files safely.

use std::fs::{self, File};
use std::io::{self, Read, Write};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use pace_core::base::text::{Text, one_line};
use pace_core::project::paths::LOCAL;
use pace_core::{Error, ErrorKind, Result};

/// The largest ledger or state file that pace reads whole.
const RECORD_LIMIT: u64 = 32 << 20;
/// The largest of any other file.
const TEXT_LIMIT: u64 = pace_core::base::text::SIZE_LIMIT as u64;
/// How the files that [`write_atomic`] works in begin.
pub(crate) const TEMPORARY: &str = ".pace-tmp-";

/// Turns a failure to `act` on `path` into pace's error.
pub(crate) fn failed<'a>(act: &'a str, path: &'a Utf8Path) -> impl Fn(io::Error) -> Error + 'a {
    move |error| {
        let hint = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                "Free some space, then try again."
            }
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => "Check its permissions.",
            _ => "Check that path, then try again.",
        };
        Error::new(ErrorKind::Io, format!("cannot {act} {}: {error}", one_line(path.as_str())), hint)
    }
}

/// The size of the ordinary file at `path`; `None` if nothing is there. Opening a pipe would hang.
pub(crate) fn ordinary_size(path: &Utf8Path, metadata: io::Result<fs::Metadata>) -> Result<Option<u64>> {
    match metadata {
        Ok(metadata) if metadata.is_file() => Ok(Some(metadata.len())),
        Ok(_) => {
            Err(Error::invalid("is not an ordinary file", "Move it away, or put the file back.")
                .in_file(path))
        }
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(failed("read", path)(error)),
    }
}

pub(crate) fn read_sized(path: &Utf8Path, size: u64) -> Result<Vec<u8>> {
    let is_own = path.extension() == Some("jsonl") || path.parent().is_some_and(|dir| dir.ends_with(LOCAL));
    let limit = if is_own { RECORD_LIMIT } else { TEXT_LIMIT };
    if size > limit {
        let cause = format!("is {} MiB, and the limit is {} MiB", size.div_ceil(1 << 20), limit >> 20);
        return Err(Error::invalid(cause, "Move its older part to another file.").in_file(path));
    }
    read_up_to(path.as_ref(), size, limit).map_err(failed("read", path))
}

/// At most `limit` bytes of a file that was just seen to have `size`.
pub(crate) fn read_up_to(path: &std::path::Path, size: u64, limit: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?.take(limit), vec![0; size as usize + 1]);
    let length = file.read(&mut bytes)?;
    bytes.truncate(length);
    // Given room for more, a read that ends at the expected size has met the end, so a second one is saved.
    if length as u64 != size {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The text of the file at `path`, following links; `None` if there is none.
pub fn read_text(path: &Utf8Path) -> Result<Option<Text>> {
    let Some(size) = ordinary_size(path, fs::metadata(path))? else { return Ok(None) };
    Text::decode(&read_sized(path, size)?).map(Some).map_err(|error| error.in_file(path))
}

/// Whether a write has to outlast a power cut, which costs milliseconds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    Synced,
    /// A power cut may leave the old file, and a kill leaves the old or the new.
    Atomic,
    /// The file may be lost, though it is never half written.
    Cached,
}

/// Replaces the file at `path`, or the one that it links to, so that a crash leaves the old or the new.
pub fn write_atomic(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    replace(&resolve(path), bytes, Durability::Synced)
}

/// Replaces whatever is at `path`, a link included, keeping a file's permissions.
pub(crate) fn replace(path: &Utf8Path, bytes: &[u8], durability: Durability) -> Result<()> {
    let write = || -> io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let file = beside(path, bytes, durability)?;
        if durability == Durability::Cached {
            // File systems flush a file that is renamed over another.
            drop(fs::remove_file(path));
        }
        file.persist(path).map_err(|error| error.error)
    };
    write().map_err(failed("write", path))
}

/// A temporary file with `bytes`, ready to be renamed to `path`.
pub(crate) fn beside(
    path: &Utf8Path,
    bytes: &[u8],
    durability: Durability,
) -> io::Result<tempfile::TempPath> {
    let dir = path.parent().unwrap_or(path);
    // Made by hand so that it gets the usual permissions, not a temporary file's private ones.
    let mut file = tempfile::Builder::new().prefix(TEMPORARY).make_in(dir, |path| File::create_new(path))?;
    match fs::symlink_metadata(path) {
        Ok(old) if old.is_file() => file.as_file().set_permissions(old.permissions())?,
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        _ => {}
    }
    file.as_file_mut().write_all(bytes)?;
    if durability == Durability::Synced {
        file.as_file().sync_data()?;
    }
    Ok(file.into_temp_path())
}

/// The absolute `path` without `.` and `..`, by its spelling alone.
pub(crate) fn normalize(path: &Utf8Path) -> Utf8PathBuf {
    let mut plain = Utf8PathBuf::new();
    for part in path.components() {
        match part {
            Utf8Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}

/// Whether `path` is `root` or lies below it with no link or `..` on the way. Git's own directory, whose files
/// name programs to run, counts as outside.
pub(crate) fn is_directly_in(root: &Utf8Path, path: &Utf8Path) -> bool {
    let is_plain = |step: &Utf8Path| {
        step.file_name().is_some_and(|name| !name.eq_ignore_ascii_case(".git")) && !step.is_symlink()
    };
    path.strip_prefix(root).is_ok_and(|below| path.ancestors().take(below.components().count()).all(is_plain))
}

/// Where a write to the absolute `path` would land, though it and its directories may not exist yet.
pub(crate) fn resolve(path: &Utf8Path) -> Utf8PathBuf {
    const MOST_LINKS: usize = 8;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let existing = path.ancestors().find_map(|dir| Some((dir, canonical(dir)?)));
        let Some((spelled, real)) = existing else { break };
        let mut rest = path.strip_prefix(spelled).unwrap_or(&path).components();
        let Some(first) = rest.next() else { return real };
        // A link to nothing is still followed by whoever creates a file through it.
        let Ok(target) = real.join(first).read_link_utf8() else {
            return normalize(&real.join(first).join(rest.as_path()));
        };
        path = real.join(target).join(rest.as_path());
    }
    normalize(&path)
}

/// The existing `path`, without links.
pub(crate) fn canonical(path: &Utf8Path) -> Option<Utf8PathBuf> {
    dunce::canonicalize(path).ok()?.try_into().ok()
}

/// The existing directory `dir` as an absolute path without links.
pub(crate) fn real_dir(dir: &std::path::Path) -> Result<Utf8PathBuf> {
    let shown = || one_line(&dir.to_string_lossy());
    let real = dunce::canonicalize(dir).ok().filter(|real| real.is_dir());
    let real =
        real.ok_or_else(|| Error::not_found(format!("{} is not a directory", shown()), "Check the path."))?;
    real.try_into()
        .map_err(|_| Error::invalid(format!("the path of {} is not UTF-8", shown()), "Rename the directory."))
}
