//! Reading what all of a project's plans and fixes have recorded.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::Result;
use pace_core::base::text::{digest, hash32};
use pace_core::commands::history::is_milestone;
use pace_core::project::location::PlanLocation;
use pace_core::project::paths::ledger_agent;
use pace_core::project::root::ProjectRoot;
use pace_core::records::fixes;

use super::local;
use crate::sys::files::{self, Durability, failed};
use crate::sys::threads::in_parallel;

/// The milestones of a longer ledger are kept in local state.
const LONG_LEDGER: u64 = 4 << 20;
/// How much of a ledger's end, as it was, shows that it has only grown since.
const SEAL_BYTES: u64 = 4096;

/// What `read` makes of each of `plans`, given the lines of its ledgers. Those of a long one are only its milestones.
pub(crate) fn in_plans<T: Send>(
    project: &ProjectRoot,
    plans: Vec<PlanLocation>,
    read: impl Fn(&PlanLocation, &[u8]) -> Vec<T> + Sync,
) -> Result<Vec<T>> {
    let of_plan = |location: PlanLocation| {
        let mut lines = Vec::new();
        for path in plain_files(&location.dir, |name| ledger_agent(name).is_some()) {
            add_lines(project, &path, &mut lines).map_err(failed("read", &path))?;
            lines.push(b'\n');
        }
        Ok(read(&location, &lines))
    };
    Ok(in_parallel(plans, of_plan).into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// What `read` makes of each fix in the checkout at `root`, given its id and its record.
pub(crate) fn in_fixes<T: Send>(root: &Utf8Path, read: impl Fn(&str, &[u8]) -> Option<T> + Sync) -> Vec<T> {
    let of_file = |path: Utf8PathBuf| read(path.file_stem()?, &local::read_own(&path).ok()?);
    in_parallel(plain_files(&root.join(fixes::DIR), |name| name.ends_with(fixes::ENDING)), of_file)
        .into_iter()
        .flatten()
        .collect()
}

/// The files in `dir` whose names are `wanted`, in order. A link may lead anywhere, so none is followed.
pub(crate) fn plain_files(dir: &Utf8Path, wanted: impl Fn(&str) -> bool) -> Vec<Utf8PathBuf> {
    let entries = dir.read_dir_utf8().into_iter().flatten().flatten();
    let plain = entries
        .filter(|entry| wanted(entry.file_name()) && entry.file_type().is_ok_and(|kind| kind.is_file()));
    let mut files: Vec<_> = plain.map(camino::Utf8DirEntry::into_path).collect();
    files.sort_by(|first, second| first.as_str().cmp(second.as_str()));
    files
}

fn add_lines(project: &ProjectRoot, path: &Utf8Path, lines: &mut Vec<u8>) -> io::Result<()> {
    let size = path.metadata()?.len();
    if size <= LONG_LEDGER {
        return files::read_up_to(path.as_ref(), size, u64::MAX).map(|bytes| lines.extend(bytes));
    }
    let mut file = File::open(path)?;
    // The cache's first line says how far the ledger has been read, and what it held there.
    let cache = local::dir(project).join(format!("milestones-{}", digest([path.as_str()])));
    let saved = local::read_own(&cache).unwrap_or_default();
    let (head, known) = saved.split_at(memchr::memchr(b'\n', &saved).map_or(0, |end| end + 1));
    let head = serde_json::from_slice::<(u64, u32)>(head).ok();
    let (start, mut kept) =
        match head.filter(|&(end, hash)| end <= size && seal(&mut file, end).is_ok_and(|now| now == hash)) {
            Some((end, _)) => (end, known.to_vec()),
            None => (0, Vec::new()),
        };
    file.seek(SeekFrom::Start(start))?;
    let (mut reader, mut line, mut end) = (BufReader::with_capacity(1 << 16, &file), Vec::new(), start);
    while reader.by_ref().take(LONG_LEDGER).read_until(b'\n', &mut line)? > 0 {
        end += line.len() as u64;
        kept.extend(if is_milestone(&line) { &line[..] } else { &[] });
        line.clear();
    }
    lines.extend(&kept);
    if end - start > LONG_LEDGER && fs::symlink_metadata(local::dir(project)).is_ok_and(|dir| dir.is_dir()) {
        // Without its cache the next reading is only slower.
        let _ = files::replace(
            &cache,
            &[local::json_line(&(end, seal(&mut file, end)?)), kept].concat(),
            Durability::Cached,
        );
    }
    Ok(())
}

fn seal(file: &mut File, end: u64) -> io::Result<u32> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(end.saturating_sub(SEAL_BYTES)))?;
    file.take(end.min(SEAL_BYTES)).read_to_end(&mut bytes)?;
    Ok(hash32(bytes))
}
