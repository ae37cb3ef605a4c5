//! Runs a check command under a time limit, and leaves nothing of it running.

use std::collections::VecDeque;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use camino::Utf8Path;
use process_wrap::std::{ChildWrapper, CommandWrap};
use serde::Serialize;

const POLL: Duration = Duration::from_millis(50);
/// How long a command has to clean up once it is asked to end.
const GRACE: Duration = Duration::from_secs(1);
/// The log keeps this much of the start of the output, and [`KEPT_BYTES`] of its end.
const LOG_BYTES: usize = 4 << 20;
const KEPT_BYTES: usize = 256 << 10;
const TAIL_LINES: usize = 30;
const TAIL_BYTES: usize = 2000;

/// Follows a check while it runs.
pub trait Watcher {
    /// The command is about to start.
    fn started(&mut self, _command: &str) {}
    /// It printed something, on either stream.
    fn output(&mut self, _bytes: &[u8]) {}
    /// pace says what it does next, in a sentence.
    fn note(&mut self, _text: &str) {}
    /// Whether to end it now. Asked about every 50 ms.
    fn cancelled(&mut self) -> bool {
        false
    }
}

impl Watcher for () {}

/// How a check went.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    /// How it ended.
    pub ending: Ending,
    /// How long it took.
    pub duration: Duration,
    /// Its last 30 lines, at most 2 KB, as plain text.
    pub tail: String,
}

/// How a check ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// By itself, with this exit code.
    Exited(i32),
    /// By this signal.
    Killed(i32),
    /// At the time limit.
    TimedOut,
    /// At the watcher's request.
    Cancelled,
}

/// A phrase that follows "the check".
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exited(0) => write!(f, "passed"),
            Self::Exited(126) => write!(f, "exited with code 126 (a command is not executable)"),
            Self::Exited(127) => write!(f, "exited with code 127 (a command was not found)"),
            Self::Exited(code @ 129..=143) => {
                write!(f, "exited with code {code} (as when killed by signal {})", code - 128)
            }
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Killed(signal) => write!(f, "was killed by signal {signal}"),
            Self::TimedOut => write!(f, "did not finish within its time limit, `verify_timeout`"),
            Self::Cancelled => write!(f, "was interrupted"),
        }
    }
}

/// Runs `program` until it ends, passes `limit` or is cancelled, and then ends all that it started.
pub(crate) fn supervise(
    program: Command,
    limit: Duration,
    log: Option<File>,
    watcher: &mut dyn Watcher,
) -> io::Result<Run> {
    let mut output = Output { log, logged: 0, total: 0, end: VecDeque::new() };
    let start = Instant::now();
    let mut undertaker = Undertaker::ending();
    let (mut group, chunks) = spawn(program, &mut undertaker)?;
    let mut polled = start;
    let mut ended: Option<(Ending, Instant)> = None;
    let ending = loop {
        match chunks.recv_timeout(POLL) {
            Ok(chunk) => output.take(&chunk, watcher),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(POLL / 25),
        }
        match (group.0.try_wait()?, ended) {
            (Some(status), None) => break ending_of(status),
            (status, Some((ending, since))) if status.is_some() || since.elapsed() > GRACE => break ending,
            (None, None) if polled.elapsed() >= POLL => {
                polled = Instant::now();
                let timed_out = (start.elapsed() >= limit).then_some(Ending::TimedOut);
                let ending = if watcher.cancelled() { Some(Ending::Cancelled) } else { timed_out };
                ended = ending.inspect(|_| group.ask_to_end()).map(|ending| (ending, polled));
            }
            _ => {}
        }
    };
    let duration = start.elapsed();
    drop((group, undertaker));
    output.drain(&chunks, watcher);
    Ok(Run { ending, duration, tail: output.finish() })
}

/// Cleans up if this process is killed: a shell that waits for the end of a pipe which only this process holds.
/// Windows has job objects for that.
pub(crate) struct Undertaker(Option<std::process::Child>);

impl Undertaker {
    /// Ends a process group. It starts before the group does, and is then [told](Self::tell) the id.
    fn ending() -> Self {
        Self::of(r#"read -r _; [ -z "$told" ] || kill -s KILL -- "-$told""#, "".as_ref())
    }

    fn tell(&mut self, id: u32) {
        let pipe = self.0.as_mut().and_then(|shell| shell.stdin.as_mut());
        // If the shell has gone, there is nobody to tell.
        let _ = pipe.map(|pipe| pipe.write_all(format!("{id}\n").as_bytes()));
    }

    /// Removes `dir`, and once more when whatever wrote to it has been ended.
    pub fn removing(dir: &std::path::Path) -> Self {
        Self::of(r#"rm -rf -- "$1"; sleep 1; rm -rf -- "$1""#, dir.as_os_str())
    }

    fn of(script: &str, subject: &std::ffi::OsStr) -> Self {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("read -r told; {script}"), "pace"]).arg(subject).current_dir("/");
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // A host ends a command by its process group.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        Self(cfg!(unix).then(|| shell.spawn().ok()).flatten())
    }
}

impl Drop for Undertaker {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            let _ = shell.kill().and_then(|()| shell.wait());
        }
    }
}

/// A command and all that it started. Dropping it ends them.
struct Group(Box<dyn ChildWrapper>);

impl Group {
    fn ask_to_end(&mut self) {
        // It may have just ended by itself.
        #[cfg(unix)]
        let _ = self.0.signal(15);
        #[cfg(not(unix))]
        let _ = self.0.start_kill();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if self.0.start_kill().is_ok() {
            let _ = self.0.wait();
        }
    }
}

fn spawn(mut program: Command, undertaker: &mut Undertaker) -> io::Result<(Group, Receiver<Vec<u8>>)> {
    let (mut reader, writer) = io::pipe()?;
    program.stderr(writer.try_clone()?).stdout(writer);
    let mut program = CommandWrap::from(program);
    // A session of its own has no terminal, so a password prompt fails instead of waiting.
    #[cfg(unix)]
    program.wrap(process_wrap::std::ProcessSession);
    #[cfg(windows)]
    program.wrap(process_wrap::std::JobObject);
    let group = Group(program.spawn()?);
    undertaker.tell(group.0.id());
    let (sender, chunks) = mpsc::sync_channel(16);
    // Never joined: a process that left the group may hold the pipe open for ever.
    std::thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match reader.read(&mut buffer) {
                Ok(length @ 1..) if sender.send(buffer[..length].to_vec()).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
    })?;
    Ok((group, chunks))
}

fn ending_of(status: ExitStatus) -> Ending {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Ending::Killed(signal);
    }
    Ending::Exited(status.code().unwrap_or(-1))
}

/// A new file that only its owner can read, since output can hold secrets. A link in its place is not followed.
pub(crate) fn create_log(path: &Utf8Path) -> io::Result<File> {
    let dir = path.parent().unwrap_or(path);
    fs::create_dir_all(dir)?;
    Ok(tempfile::NamedTempFile::new_in(dir)?.persist(path)?)
}

/// What is kept of a check's output. A log that cannot be written does not fail the check.
struct Output {
    log: Option<File>,
    logged: usize,
    total: usize,
    end: VecDeque<u8>,
}

impl Output {
    fn take(&mut self, chunk: &[u8], watcher: &mut dyn Watcher) {
        watcher.output(chunk);
        let fits = &chunk[..chunk.len().min(LOG_BYTES - self.logged)];
        self.log.take_if(|log| log.write_all(fits).is_err());
        (self.logged, self.total) = (self.logged + fits.len(), self.total.saturating_add(chunk.len()));
        self.end.extend(chunk);
        self.end.drain(..self.end.len().saturating_sub(KEPT_BYTES));
    }

    /// Takes what was printed before the end, without waiting on a process that got away.
    fn drain(&mut self, chunks: &Receiver<Vec<u8>>, watcher: &mut dyn Watcher) {
        let (mut patience, most) = (POLL * 10, self.total.saturating_add(LOG_BYTES));
        while self.total < most && !patience.is_zero() {
            let start = Instant::now();
            let Ok(chunk) = chunks.recv_timeout(patience) else { break };
            patience = patience.saturating_sub(start.elapsed());
            self.take(&chunk, watcher);
        }
    }

    /// Completes the log, and gives the tail.
    fn finish(mut self) -> String {
        let end = self.end.make_contiguous();
        let unlogged = self.total - self.logged;
        if let Some(log) = &mut self.log {
            if unlogged > end.len() {
                let _ = writeln!(log, "\n[{} bytes left out]", unlogged - end.len());
            }
            let _ = log.write_all(&end[end.len().saturating_sub(unlogged)..]);
        }
        tail(&String::from_utf8_lossy(end))
    }
}

fn tail(output: &str) -> String {
    let plain = anstream::adapter::strip_str(output).to_string();
    // A progress bar draws over its line, so only the last version counts.
    let lines = plain
        .trim_end()
        .lines()
        .rev()
        .take(TAIL_LINES)
        .filter_map(|line| line.trim_end().rsplit('\r').next());
    let mut lines: Vec<_> =
        lines.map(|line| line.replace(|c: char| c.is_control() && c != '\t', "")).collect();
    lines.reverse();
    let text = lines.join("\n");
    text[text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES))..].to_owned()
}
