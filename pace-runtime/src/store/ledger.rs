//! A plan's ledger files.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::Result;
use pace_core::base::text::one_line;
use pace_core::plan::Status;
use pace_core::project::io::FileProbe;
use pace_core::project::loaded_plan::LoadedPlan;
use pace_core::project::location::PlanLocation;
use pace_core::project::paths::ledger_agent;
use pace_core::records::ledger::{self, Entry, Record, Summary};

use super::locate::RealFs;
use super::project_files::ProjectFiles;
use crate::store::local::json_line;
use crate::sys::batch::Batch;
use crate::sys::files::failed;

/// Each agent's ledger, by the agent's name.
fn ledgers(location: &PlanLocation) -> BTreeMap<String, Utf8PathBuf> {
    let names = RealFs.names(&location.dir);
    names
        .iter()
        .filter_map(|name| ledger_agent(name))
        .map(|agent| (agent.into(), location.ledger(agent)))
        .collect()
}

/// The end of a ledger, from about `least` bytes back and far enough to hold a whole event.
fn tail(project_files: ProjectFiles, path: &Utf8Path, least: u64) -> Result<Vec<u8>> {
    const MOST: u64 = 4 << 20;
    let Some(size) = project_files.size(path)? else { return Ok(Vec::new()) };
    let read = |length: u64| -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::with_capacity(length.min(size) as usize + 1));
        file.seek(SeekFrom::Start(size.saturating_sub(length)))?;
        file.read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = read(least).map_err(failed("read", path))?;
    let whole = size <= least || ledger::lines::<Entry>(&bytes).next_back().is_some();
    if whole { Ok(bytes) } else { read(MOST).map_err(failed("read", path)) }
}

/// Enough to see past the shorter side of most merges, whose ticks are lower.
const TICK_WINDOW: u64 = 4096;

/// Appends `entries`, each of its own time, with rising ticks. The caller holds the project's lock.
pub(crate) fn append(
    project_files: ProjectFiles,
    batch: &mut Batch,
    location: &PlanLocation,
    entries: Vec<(Entry, Timestamp)>,
    by: Option<String>,
) -> Result<Vec<Record>> {
    let (mut tick, mut texts) = (0, BTreeMap::new());
    for (agent, path) in ledgers(location) {
        let tail = tail(project_files, &path, TICK_WINDOW)?;
        tick = tick.max(ledger::highest_tick(&tail));
        // A line that a crash cut off must not swallow the next one.
        let cut_off = tail.last().is_some_and(|&byte| byte != b'\n');
        texts.insert(agent, if cut_off { vec![b'\n'] } else { Vec::new() });
    }
    let number = |((entry, at), step): ((Entry, Timestamp), u64)| Record {
        tick: tick.saturating_add(step),
        ts: Timestamp::from_second(at.as_second()).unwrap_or(at),
        by: by.clone().filter(|_| entry.agent == ledger::MAIN_AGENT),
        entry,
    };
    let records: Vec<_> = entries.into_iter().zip(1..).map(number).collect();
    for record in &records {
        texts.entry(record.entry.agent.clone()).or_default().extend(json_line(record));
    }
    for (agent, text) in texts.iter().filter(|(_, text)| text.len() > 1) {
        batch.append(&location.ledger(agent), text)?;
    }
    Ok(records)
}

/// The latest events of all agents, at most `count`, in the order of their ticks.
pub(crate) fn latest(
    project_files: ProjectFiles,
    location: &PlanLocation,
    count: usize,
) -> Result<Vec<Record>> {
    const LONG_LINE: u64 = 1024;
    let mut records = Vec::new();
    for path in ledgers(location).values() {
        let tail = tail(project_files, path, (count as u64).saturating_mul(LONG_LINE))?;
        let start = records.len();
        records.extend(ledger::lines::<Record>(&tail).rev().take(count));
        records[start..].reverse();
    }
    records.sort_by_key(|record| (record.tick, record.ts));
    Ok(records.split_off(records.len().saturating_sub(count)))
}

/// The state of the run of `loaded`.
pub(crate) fn summary(project_files: ProjectFiles, loaded: &LoadedPlan) -> Result<Summary> {
    let (mut entries, mut agents) = (0, BTreeMap::new());
    for (agent, path) in ledgers(&loaded.location) {
        let tail = tail(project_files, &path, TICK_WINDOW)?;
        if let Some(last) = ledger::lines::<Entry>(&tail).next_back() {
            entries += count_events(&path).map_err(failed("read", &path))?;
            agents.insert(agent, last.event);
        }
    }
    let phases = &loaded.plan.phases;
    let running = phases.iter().find(|phase| phase.status == Status::InProgress);
    Ok(Summary {
        entries,
        complete: phases.iter().filter(|phase| phase.status == Status::Complete).count(),
        total: phases.len(),
        in_progress: running.and_then(|phase| loaded.text.content.lines().nth(phase.line - 1)).map(one_line),
        agents,
    })
}

/// Counts the lines that end as an object does. Parsing a million would take too long.
fn count_events(path: &Utf8Path) -> io::Result<usize> {
    let (mut reader, mut count, mut closed) =
        (BufReader::with_capacity(1 << 16, File::open(path)?), 0, false);
    while let block @ [_, ..] = reader.fill_buf()? {
        let (length, mut start) = (block.len(), 0);
        for end in memchr::memchr2_iter(b'\n', b'\r', block).chain([length]) {
            closed = block[start..end].trim_ascii_end().last().map_or(closed, |last| *last == b'}');
            count += usize::from(end < length && std::mem::take(&mut closed));
            start = end;
        }
        reader.consume(length);
    }
    Ok(count + usize::from(closed))
}
