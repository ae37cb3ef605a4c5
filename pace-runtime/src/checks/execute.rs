//! One run of one command, and what its output says about tests.

use std::ffi::OsString;
use std::time::Duration;

use camino::Utf8Path;
use pace_core::base::text::excerpt;
use pace_core::kinds::Reach;
use pace_core::standard::counts::{Hollow, Tally};
use pace_core::{Error, ErrorKind, Result};

use super::shell;
use crate::sys::process::{self, Ending, Run, Watcher};

/// A line of output longer than this is no runner's summary.
const MOST_LINE_BYTES: usize = 4096;

/// How many lines are shown from the first failure on, and from the end, where the end alone does not name it.
const SHOWN_LINES: (usize, usize) = (20, 8);

/// Where and how long a command runs.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// Its directory.
    pub dir: &'a Utf8Path,
    /// Variables beyond pace's own.
    pub env: &'a [(OsString, OsString)],
    /// Its time limit.
    pub limit: Duration,
    /// The file that gets its output.
    pub log: Option<&'a Utf8Path>,
}

/// A command that has ended.
#[derive(Debug, Clone)]
pub struct Executed {
    /// How it ended.
    pub run: Run,
    /// What its runners said.
    pub tally: Tally,
    /// Why its exit code of 0 is no pass, if it is none.
    pub hollow: Option<Hollow>,
}

impl Executed {
    pub(super) fn passed(&self) -> bool {
        self.run.ending == Ending::Exited(0) && self.hollow.is_none()
    }
}

/// Runs `command` through the shell, with no input.
pub fn execute(command: &str, setting: Setting, watcher: &mut dyn Watcher) -> Result<Executed> {
    let failed = |action: String, hint: &'static str| {
        move |cause| Error::new(ErrorKind::Io, format!("cannot {action}: {cause}"), hint)
    };
    let create = |path| {
        process::create_log(path).map_err(failed(format!("write {path}"), "Make its directory writable."))
    };
    let log = setting.log.map(create).transpose()?;
    let mut program = shell::command(command, setting.dir, setting.env);
    program.stdin(std::process::Stdio::null());
    watcher.started(command);
    let mut reader = Reader {
        watcher,
        line: Vec::new(),
        tally: Tally::default(),
        from_failure: Vec::new(),
        is_silent: true,
    };
    let mut run = process::supervise(program, setting.limit, log, &mut reader).map_err(failed(
        format!("run the check in {}", setting.dir),
        "Make sure that the directory exists and a shell is on PATH.",
    ))?;
    let stops_mid_line = reader.is_silent || !reader.line.is_empty();
    reader.end_line();
    let names_failure = |line: &str| {
        let mut tally = Tally::default();
        tally.read(line);
        !tally.failing.is_empty()
    };
    // A runner that reports each test as it goes may end with a page of passes.
    if reader.from_failure.first().is_some_and(|first| !run.tail.contains(first.trim()))
        && !run.tail.lines().any(names_failure)
    {
        let end: Vec<_> = run.tail.lines().collect();
        run.tail = format!(
            "{}\n…\n{}",
            reader.from_failure.join("\n"),
            end[end.len().saturating_sub(SHOWN_LINES.1)..].join("\n")
        );
    }
    let (tally, is_whole) =
        (reader.tally, !command.replace("2>&1", "").replace("||", "").contains(['|', '>']));
    // These always have a last word, unless something in the code under test has ended the process.
    let is_cut_short = || {
        let calls_runner = || Reach::of([command], &|_| None).calls_any("pytest py.test unittest");
        is_whole && stops_mid_line && tally.counts.is_none() && calls_runner()
    };
    let judges = run.ending == Ending::Exited(0) && !pace_core::standard::is_negated(command);
    let hollow =
        judges.then(|| tally.hollow(is_whole).or(is_cut_short().then_some(Hollow::CutShort))).flatten();
    Ok(Executed { run, tally, hollow })
}

/// Passes output on, and reads it by lines on the way.
struct Reader<'a> {
    watcher: &'a mut dyn Watcher,
    line: Vec<u8>,
    tally: Tally,
    /// The first lines from the one that first names a failing test.
    from_failure: Vec<String>,
    is_silent: bool,
}

impl Reader<'_> {
    fn end_line(&mut self) {
        let line = String::from_utf8_lossy(&self.line);
        let line = if line.contains('\u{1b}') {
            anstream::adapter::strip_str(&line).to_string().into()
        } else {
            line
        };
        self.tally.read(&line);
        if !self.tally.failing.is_empty()
            && self.from_failure.len() < SHOWN_LINES.0
            && !line.trim().is_empty()
        {
            self.from_failure.push(excerpt(&line, 200));
        }
        self.line.clear();
    }
}

impl Watcher for Reader<'_> {
    fn output(&mut self, bytes: &[u8]) {
        self.watcher.output(bytes);
        self.is_silent = false;
        for part in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            self.line.extend(&part[..part.len().min(MOST_LINE_BYTES - self.line.len())]);
            if matches!(part.last(), Some(b'\n' | b'\r')) {
                self.end_line();
            }
        }
    }

    fn cancelled(&mut self) -> bool {
        self.watcher.cancelled()
    }
}
