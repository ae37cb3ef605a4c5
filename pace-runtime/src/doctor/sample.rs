//! A sample event through a hook's real command, in a project of its own so that it counts as no real one.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use camino::Utf8Path;
use pace_adapter::Host;
use pace_core::event::{Outcome, Ruling};
use pace_core::project::paths::{CONFIG, PACE};
use serde_json::Value;

use crate::hosts;

const RUNS: usize = 5;
const PATIENCE: Duration = Duration::from_secs(5);
const RULE: &str = "no-active-work";

/// The median time in which `program` refuses a write in the form that `host` obeys, or why it does not.
pub(super) fn refusal_time(
    host: &dyn Host,
    program: &Utf8Path,
    arguments: &[String],
) -> Result<Duration, String> {
    let cannot = |error: io::Error| format!("cannot run {program}: {error}");
    let project = tempfile::tempdir().map_err(cannot)?;
    let dir = project.path();
    let payload =
        host.sample_write(&dir.to_string_lossy(), &dir.join("sample.txt").to_string_lossy()).to_string();
    fs::create_dir(dir.join(PACE)).map_err(cannot)?;
    fs::write(dir.join(CONFIG), format!("[rules]\n{RULE} = \"deny\"\n")).map_err(cannot)?;
    fs::write(dir.join("payload"), &payload).map_err(cannot)?;

    let mut times =
        (0..RUNS).map(|_| run(program, arguments, dir)).collect::<io::Result<Vec<_>>>().map_err(cannot)?;
    times.sort();
    let refusal =
        Outcome { ruling: Ruling::Deny { rule: RULE.into(), reason: RULE.into() }, ..Outcome::default() };
    let expected =
        hosts::receive(payload.as_bytes(), None, &|_| None).map(|delivery| delivery.reply(&refusal));
    let reply = fs::read_to_string(dir.join("reply")).map_err(cannot)?;
    match expected.is_ok_and(|expected| form(&expected) == form(&reply)) {
        true => Ok(times[RUNS / 2]),
        false => Err(format!("{program} let a write with no active work through")),
    }
}

/// A reply without the wording of its reasons.
fn form(reply: &str) -> Option<Value> {
    fn unworded(value: Value) -> Value {
        match value {
            Value::Object(members) => {
                members.into_iter().map(|(key, value)| (key, unworded(value))).collect()
            }
            Value::String(text) if text.contains(RULE) => RULE.into(),
            other => other,
        }
    }
    serde_json::from_str(reply).ok().map(unworded)
}

fn run(program: &Utf8Path, arguments: &[String], dir: &Path) -> io::Result<Duration> {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(dir).stderr(Stdio::null());
    // The project's own checks speak of these.
    command
        .env_remove("PLAN_ID")
        .env_remove("PACE_HARNESS")
        .env_remove("PACE_DISABLED")
        .env_remove("PLANNING_DISABLED");
    command.stdin(File::open(dir.join("payload"))?).stdout(File::create(dir.join("reply"))?);
    let start = Instant::now();
    let mut child = command.spawn()?;
    while start.elapsed() < PATIENCE {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(start.elapsed()),
            Some(status) => return Err(io::Error::other(status.to_string())),
            None => std::thread::sleep(Duration::from_micros(50)),
        }
    }
    child.kill().and_then(|()| child.wait())?;
    Err(io::ErrorKind::TimedOut.into())
}
