//! Lists the files that hold decisions, and keeps their index in step with them.

use std::fs::{self, File, Metadata};
use std::rc::Rc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::base::text::{Text, digest, slashed};
use pace_core::decisions::recall::{Answer, Damaged, Folders, Index, Lookup, Source, Stored};
use pace_core::decisions::record;
use pace_core::layouts::{self, other_tools};
use pace_core::project::io::FileProbe;
use pace_core::project::location::{Layout, PlanLocation, Role};
use pace_core::project::paths::{ARCHIVE, PLANS};
use pace_core::{Error, Result, decisions};

use super::project_files::ProjectFiles;
use crate::store::local;
use crate::sys::files::{self, Durability};
use crate::sys::threads;

/// Up to this many decision files, a hook looks at each one; past it, only at their directory.
const FEW: usize = 32;

/// Answers from the cached index if that is sound and current, and else from the files.
pub(crate) fn look_up(
    project_files: ProjectFiles,
    probe: &dyn FileProbe,
    lookup: Lookup,
    limit: usize,
) -> Result<Answer> {
    let project = project_files.project;
    let index_files =
        DecisionIndexFiles { project_files, stamps: Stamps { root: &project.root, now: SystemTime::now() } };
    let cached =
        index_files.open("recent").and_then(|recent| Index::open(recent, || index_files.open("base")).ok());
    // A hook goes by the folders of records that were found last time, unless a setting names another.
    let is_current = |index: &Index| {
        let known = &index.folders().of_records;
        probe
            .decisions_setting()
            .iter()
            .filter_map(|text| record::folder_named(text))
            .all(|folder| known.contains(&folder))
            && *index.folders() == index_files.folders(known.clone())
            && (index.file_count() > FEW || index.has_files(&index_files.decision_files(known)))
    };
    if let (Lookup::Prompt(_) | Lookup::PromptDuring(..) | Lookup::Paths(_) | Lookup::During(_), Some(index)) =
        (lookup, &cached)
        && is_current(index)
        && let Ok(answer) = index.answer(lookup, limit)
        && answer.sources.iter().all(|source| index_files.stamps.at(&source.path) == source.stamp)
    {
        return Ok(answer);
    }
    let folders = index_files.folders(other_tools::record_folders(probe, &project.root));
    let mut sources = index_files.decision_files(&folders.of_records);
    sources.extend(index_files.plan_files(layouts::standing_plan(probe, project)));
    let from_cache =
        cached.filter(|index| *index.folders() == folders && index.has_sources(&sources)).ok_or(Damaged);
    let updated = |base| index_files.update(base, folders.clone(), &sources)?.answer(lookup, limit);
    (from_cache.and_then(|index| index.answer(lookup, limit)))
        .or_else(|Damaged| updated(index_files.open("base")))
        .or_else(|Damaged| updated(None))
        .map_err(|Damaged| {
            Error::invalid("the decisions are too many to index", "Remove those that are retired.")
        })
}

struct DecisionIndexFiles<'a> {
    project_files: ProjectFiles<'a>,
    stamps: Stamps<'a>,
}

impl DecisionIndexFiles<'_> {
    /// Worktrees share their local state, but not their decisions.
    fn cache(&self, part: &str) -> Utf8PathBuf {
        let site = self.project_files.project;
        let checkout = site.main_checkout.as_ref().map(|_| format!("-{}", digest([site.root.as_str()])));
        local::dir(site).join(format!("recall-{part}{}", checkout.unwrap_or_default()))
    }

    fn open(&self, part: &str) -> Option<Rc<dyn Stored>> {
        /// Enough for the header and the slots of a few hundred decisions, which every look-up reads.
        const START: u64 = 4 << 10;
        let path = self.cache(part);
        let size = files::ordinary_size(&path, fs::symlink_metadata(&path)).ok()??;
        let mut pieces = Pieces { file: File::open(path).ok()?, size, start: Vec::new() };
        pieces.start = pieces.read(0, size.min(START) as usize)?;
        Some(Rc::new(pieces))
    }

    fn update(
        &self,
        base: Option<Rc<dyn Stored>>,
        folders: Folders,
        sources: &[Source],
    ) -> Result<Index, Damaged> {
        let read = |path: &str| {
            let bytes =
                self.project_files.read(&self.project_files.project.root.join(path))?.unwrap_or_default();
            Ok(Text::decode(&bytes).map_err(|error| error.in_file(path))?.content)
        };
        let updated = Index::update(base, folders, sources, &read)?;
        for (part, bytes) in [("base", updated.base), ("recent", Some(updated.recent))] {
            if let Some(bytes) = bytes.filter(|_| self.project_files.writable) {
                // A cache that cannot be saved costs time, and changes no answer.
                let _ = files::replace(&self.cache(part), &bytes, Durability::Cached);
            }
        }
        Ok(updated.index)
    }

    /// The entries of `dir`. A linked directory may lead out of the project, and has none.
    fn entries(&self, dir: &str) -> impl Iterator<Item = (String, fs::DirEntry)> + use<> {
        let dir = self.project_files.project.root.join(dir);
        let own = fs::symlink_metadata(&dir)
            .is_ok_and(|found| found.is_dir() || self.project_files.confine(&dir).is_ok());
        let entries = own.then(|| fs::read_dir(dir).ok()).flatten().into_iter().flatten().flatten();
        entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry)))
    }

    /// pace's own folder of decisions and these folders of records, as they stand.
    fn folders(&self, of_records: Vec<String>) -> Folders {
        let all = of_records.iter().map(String::as_str).chain([decisions::DIR]);
        Folders {
            stamp: Source::stamp_from(&all.map(|dir| self.stamps.at(dir)).collect::<Vec<_>>()),
            of_records,
        }
    }

    /// The files that are one decision each: pace's own, and those in the folders `of_records`.
    fn decision_files(&self, of_records: &[String]) -> Vec<Source> {
        let listed = |dir: &str, is_wanted: fn(&str) -> bool| {
            let files = self.entries(dir).filter(|(name, entry)| {
                is_wanted(name) && entry.file_type().is_ok_and(|kind| dir == decisions::DIR || !kind.is_dir())
            });
            files.map(|(name, entry)| ([dir, &name].join("/"), entry)).collect::<Vec<_>>()
        };
        let mut files = listed(decisions::DIR, decisions::is_file_name);
        files.extend(
            of_records
                .iter()
                .filter(|dir| *dir != decisions::DIR)
                .flat_map(|dir| listed(dir, record::is_file_name)),
        );
        let stamps = self.stamps;
        gather(&files, |(path, entry)| {
            let own = entry.metadata().ok().filter(|found| !found.is_symlink());
            [Source {
                stamp: own.map_or_else(|| stamps.at(path), |found| stamps.of(&found)),
                path: path.clone(),
            }]
        })
    }

    /// The files that may have tables of decisions.
    fn plan_files(&self, standing: Option<PlanLocation>) -> Vec<Source> {
        let is_plan = |(name, entry): &(String, fs::DirEntry)| {
            !name.starts_with('.') && entry.file_type().is_ok_and(|kind| kind.is_dir())
        };
        let below = |dir: &'static str| {
            self.entries(dir).filter(is_plan).map(move |(name, _)| format!("{dir}/{name}/"))
        };
        let dirs: Vec<_> = below(PLANS).chain(below(ARCHIVE)).chain([String::new()]).collect();
        let stamps = self.stamps;
        // These layouts have their plan in another form, and only their findings in this one.
        let standing =
            standing.map(|plan| slashed(self.project_files.project.shown(&plan.file(Role::Findings))));
        let findings =
            layouts::records_dirs().flat_map(below).map(|dir| dir + Layout::NAMED.findings).chain(standing);
        let findings =
            findings.map(|path| Source { stamp: stamps.at(&path), path }).filter(|source| source.stamp != 0);
        let mut sources = gather(&dirs, |dir| {
            let source = |role| {
                let path = format!("{dir}{}", Layout::NAMED.file_name(role));
                Some(Source { stamp: stamps.at(&path), path }).filter(|source| source.stamp != 0)
            };
            let plan = source(Role::Plan);
            let findings = plan.as_ref().and_then(|_| source(Role::Findings));
            plan.into_iter().chain(findings)
        });
        let others: Vec<_> =
            findings.filter(|source| source.path.contains('/') || !sources.contains(source)).collect();
        sources.extend(others);
        sources
    }
}

/// The sources of each of `items`. The time goes on asking the system, so a long list is shared among threads.
fn gather<T: Sync, S: IntoIterator<Item = Source>>(
    items: &[T],
    sources: impl Fn(&T) -> S + Sync,
) -> Vec<Source> {
    const BATCH: usize = 16;
    let of_batch = |batch: &[T]| batch.iter().flat_map(&sources).collect::<Vec<_>>();
    threads::in_parallel(items.chunks(BATCH).collect(), of_batch).into_iter().flatten().collect()
}

/// Gives each state of a file a number of its own.
#[derive(Clone, Copy)]
struct Stamps<'a> {
    root: &'a Utf8Path,
    now: SystemTime,
}

impl Stamps<'_> {
    /// The stamp of what is at `path` from the root; 0 if nothing is.
    fn at(self, path: &str) -> u64 {
        fs::metadata(self.root.join(path)).map_or(0, |found| self.of(&found))
    }

    fn of(self, metadata: &Metadata) -> u64 {
        let nanos = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64;
        let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
        // File times move in ticks, so what changed within the last one could change again unseen. Its stamp is
        // made one that never recurs.
        let tick = Duration::from_millis(if nanos(modified) % 1_000_000_000 == 0 { 2000 } else { 10 });
        let age = self.now.duration_since(modified).unwrap_or_else(|ahead| ahead.duration());
        let unsettled = if age < tick { nanos(self.now) } else { 0 };
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            Source::stamp_from(&[metadata.ino(), metadata.ctime() as u64, metadata.ctime_nsec() as u64])
        };
        #[cfg(not(unix))]
        let identity = metadata.created().map_or(0, nanos);
        Source::stamp_from(&[metadata.len(), nanos(modified), unsettled, identity])
    }
}

/// A file that is read only where it is asked for.
struct Pieces {
    file: File,
    size: u64,
    start: Vec<u8>,
}

impl Stored for Pieces {
    fn read(&self, offset: usize, length: usize) -> Option<Vec<u8>> {
        if let Some(bytes) = Stored::read(&self.start, offset, length) {
            return Some(bytes);
        }
        let mut bytes = (offset as u64 + length as u64 <= self.size).then(|| vec![0; length])?;
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_exact_at(&self.file, &mut bytes, offset as u64);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(&self.file, &mut bytes, offset as u64);
        read.ok().map(|_| bytes)
    }
}
