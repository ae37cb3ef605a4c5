//! The state in `.pace/local`: the lock, the sessions, the board and the log.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::base::text::digest;
use pace_core::project::io::{FileProbe, Node};
use pace_core::project::paths::{LOCAL, PACE};
use pace_core::project::root::ProjectRoot;
use pace_core::records::log::LogEntry;
use pace_core::state::session::Session;
use pace_core::{Error, ErrorKind, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::locate::RealFs;
use crate::sys::files::{self, Durability, failed};

/// The file of the state that all sessions share.
pub(crate) const SHARED: &str = "board.json";
const LOG: &str = "log.jsonl";
const OLDER_LOG: &str = "log.1.jsonl";
/// The log is rotated at this size, so it never takes more than twice this.
const LOG_LIMIT: u64 = 256 << 10;
/// One write of no more than this is all or nothing.
const PAGE: usize = 4096;

/// The directory of a project's local state. Worktrees share the main checkout's, so that sessions and
/// claims are seen from all of them, unless a sandbox has forced one to keep its own.
pub(crate) fn dir(site: &ProjectRoot) -> Utf8PathBuf {
    site.main_checkout.as_ref().filter(|_| site.is_shared(&RealFs)).unwrap_or(&site.root).join(LOCAL)
}

/// The empty file whose time is that of the last event from `host`.
pub(crate) fn heard_file(site: &ProjectRoot, host: &str) -> Utf8PathBuf {
    dir(site).join(format!("heard-{host}"))
}

/// The same for the last event of the agent that works under `name`.
pub(crate) fn agent_heard_file(site: &ProjectRoot, name: &str) -> Utf8PathBuf {
    heard_file(site, &digest([name]))
}

/// Whether the project whose state is in `dir` has heard from the session `id`.
pub(crate) fn knows_session(dir: &Utf8Path, id: &str) -> bool {
    dir.join(session_name(id)).exists()
}

/// The state of the session `id`, read without the lock.
pub(crate) fn session(site: &ProjectRoot, id: &str) -> Session {
    Stored::load(dir(site).join(session_name(id))).map(|(_, session)| session).unwrap_or_default()
}

/// The name by which a person can tell the agent of the session `id`.
pub(crate) fn agent_name(site: &ProjectRoot, id: &str) -> String {
    session(site, id).name(id)
}

fn session_name(id: &str) -> String {
    let plain =
        id.len() <= 80 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_');
    format!("session-{}.json", if plain { id.to_owned() } else { digest([id]) })
}

/// Sets the time of `file` to now. Only `doctor` and a loop read it, so a failure is no reason to fail a hook.
pub(crate) fn touch(file: &Utf8Path) {
    let opened = match RealFs.node(file) {
        Some(Node::File) => File::options().write(true).open(file),
        _ => File::create_new(file),
    };
    let _ = opened.and_then(|file| file.set_modified(SystemTime::now()));
}

/// A project's local state, locked for as long as this lives. The system frees the lock if the process dies.
pub(crate) struct Local {
    pub dir: Utf8PathBuf,
    _lock: Option<File>,
}

impl Local {
    /// Locks the state against everyone else, waiting at most `patience`.
    pub fn exclusive(site: &ProjectRoot, patience: Duration) -> Result<Self> {
        let shared = dir(site);
        let (file, dir) = match open_lock(&shared) {
            Ok(file) => (file, shared),
            Err(_) if site.main_checkout.is_some() => {
                (open_lock(&site.root.join(LOCAL))?, site.root.join(LOCAL))
            }
            Err(error) => return Err(error),
        };
        wait(patience, &dir, || file.try_lock())?;
        Ok(Self { dir, _lock: Some(file) })
    }

    /// Locks the state against writers where that can be done at once and without creating anything.
    pub fn shared(site: &ProjectRoot) -> Result<Self> {
        let dir = dir(site);
        require_own(&dir)?;
        let path = dir.join("lock");
        let file = (RealFs.node(&path) == Some(Node::File)).then(|| File::open(&path).ok()).flatten();
        let lock = file.filter(|file| wait(Duration::from_secs(1), &dir, || file.try_lock_shared()).is_ok());
        Ok(Self { dir, _lock: lock })
    }

    pub fn board_file(&self) -> Utf8PathBuf {
        self.dir.join(SHARED)
    }

    pub fn session_file(&self, id: &str) -> Utf8PathBuf {
        self.dir.join(session_name(id))
    }

    /// Appends to the log.
    pub fn log(&self, entry: &LogEntry) -> Result<()> {
        let path = self.dir.join(LOG);
        if files::ordinary_size(&path, fs::symlink_metadata(&path))?.is_some_and(|size| size > LOG_LIMIT) {
            fs::rename(&path, self.dir.join(OLDER_LOG)).map_err(failed("rotate", &path))?;
        }
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(&json_line(entry))).map_err(failed("write", &path))
    }

    /// The log, oldest first.
    pub fn read_log(&self) -> Result<Vec<LogEntry>> {
        let mut entries = Vec::new();
        for name in [OLDER_LOG, LOG] {
            entries.extend(pace_core::records::ledger::lines::<LogEntry>(&read_own(&self.dir.join(name))?));
        }
        Ok(entries)
    }
}

/// The bytes of one of pace's own files, which is never a link; none if it is missing.
pub(crate) fn read_own(path: &Utf8Path) -> Result<Vec<u8>> {
    let size = files::ordinary_size(path, fs::symlink_metadata(path))?;
    size.map_or(Ok(Vec::new()), |size| files::read_sized(path, size))
}

/// Writes over the ordinary file at `path`, if any. That is not atomic, and costs a twentieth of a rename.
pub(crate) fn overwrite(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    let size = files::ordinary_size(path, fs::symlink_metadata(path))?;
    overwrite_known(path, size.unwrap_or(0) as usize, bytes)
}

/// [`overwrite`] of a file that was read under the lock, and had `size` bytes.
fn overwrite_known(path: &Utf8Path, size: usize, bytes: &[u8]) -> Result<()> {
    let longer = size > bytes.len();
    let write = || {
        let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
        file.write_all(bytes)?;
        if longer { file.set_len(bytes.len() as u64) } else { Ok(()) }
    };
    write().map_err(failed("write", path))
}

/// `value` as one line of JSON.
pub(crate) fn json_line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("pace's records have only string keys");
    line.push(b'\n');
    line
}

/// Refuses a state directory that a link may have put anywhere.
fn require_own(dir: &Utf8Path) -> Result<()> {
    require_directories(
        &dir.ancestors().take_while(|dir| dir.ends_with(LOCAL) || dir.ends_with(PACE)).collect::<Vec<_>>(),
    )
}

/// Refuses if any of `dirs` is a link.
pub(crate) fn require_directories(dirs: &[&Utf8Path]) -> Result<()> {
    match dirs.iter().find(|dir| RealFs.node(dir) == Some(Node::Link)) {
        Some(link) => Err(Error::invalid("is a link, not a directory", "Remove the link.").in_file(link)),
        None => Ok(()),
    }
}

fn open_lock(dir: &Utf8Path) -> Result<File> {
    require_own(dir)?;
    let path = dir.join("lock");
    if files::ordinary_size(&path, fs::symlink_metadata(&path))?.is_none() {
        files::replace(&dir.join(".gitignore"), b"*\n", Durability::Cached)?;
    }
    File::options().append(true).read(true).create(true).open(&path).map_err(failed("write", &path))
}

fn wait(patience: Duration, dir: &Utf8Path, try_lock: impl Fn() -> Result<(), TryLockError>) -> Result<()> {
    let (start, mut pause) = (Instant::now(), Duration::from_micros(100));
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(failed("lock", dir)(error)),
            Err(TryLockError::WouldBlock) if start.elapsed() > patience => {
                let cause = format!("another pace has held {dir}/lock for {} s", patience.as_secs());
                return Err(Error::new(ErrorKind::Io, cause, "Resume or end that process, then try again."));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
        }
        pause = (pause * 2).min(Duration::from_millis(4));
    }
}

/// A state file as it was read, to write it back only if it changed.
pub(crate) struct Stored {
    path: Utf8PathBuf,
    bytes: Vec<u8>,
}

impl Stored {
    /// Reads a state file. One that is missing or damaged gives a blank state: nothing lasting is in it.
    pub fn load<T: DeserializeOwned + Default>(path: Utf8PathBuf) -> Result<(Self, T)> {
        let bytes = read_own(&path)?;
        let spare = || (bytes.len() >= PAGE).then(|| read_own(&spare(&path)).ok())?;
        let parse = |bytes: &[u8]| serde_json::from_slice(bytes).ok();
        let state = parse(&bytes).or_else(|| parse(&spare()?)).unwrap_or_default();
        Ok((Self { path, bytes }, state))
    }

    pub fn save<T: Serialize + Default + PartialEq>(&self, state: &T) -> Result<()> {
        let mut bytes = json_line(state);
        if bytes.trim_ascii_end() == self.bytes.trim_ascii_end()
            || self.bytes.is_empty() && *state == T::default()
        {
            return Ok(());
        }
        if bytes.len().max(self.bytes.len()) > PAGE {
            overwrite(&spare(&self.path), &bytes)?;
        } else {
            // Spaces cover the old end, so that this is a single write.
            bytes.resize(bytes.len().max(self.bytes.len()), b' ');
        }
        overwrite_known(&self.path, self.bytes.len(), &bytes)
    }
}

/// The copy of a long state file that is written first, and read if a kill tore the file itself.
fn spare(path: &Utf8Path) -> Utf8PathBuf {
    path.with_extension("spare")
}
