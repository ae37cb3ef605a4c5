use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use pace_runtime::Watcher;
use pace_runtime::internals::{Ending, Run, Setting, execute};

use crate::scratch::Scratch;

const AMPLE: Duration = Duration::from_secs(120);

fn run(scratch: &Scratch, command: &str, limit: Duration, watcher: &mut dyn Watcher) -> Run {
    let log = scratch.beside("logs/check.log");
    execute(command, Setting { dir: &scratch.root, env: &[], limit, log: Some(&log) }, watcher).unwrap().run
}

/// Cancels once the command has printed something.
#[derive(Default)]
struct Impatient(String);

impl Watcher for Impatient {
    fn output(&mut self, bytes: &[u8]) {
        self.0 += &String::from_utf8_lossy(bytes);
    }

    fn cancelled(&mut self) -> bool {
        !self.0.is_empty()
    }
}

#[track_caller]
fn assert_ends(scratch: &Scratch, pid: &str) {
    let alive = format!("ps -o stat= -p {} | grep -qv Z", pid.parse::<u32>().unwrap());
    scratch.sh(&format!("ps -p $$; for i in $(seq 100); do {alive} || exit 0; sleep 0.1; done; exit 1"));
}

#[test]
fn each_ending_is_told_with_the_last_output() {
    let scratch = Scratch::new("echo here > file");
    for (command, ending, tail) in [
        ("cat file; echo two >&2; cat", "passed", "here\ntwo"),
        (
            "printf '\\033[31mred\\033[0m\\n1%%\\r9%%\\r\\n\\377\\a'; exit 3",
            "exited with code 3",
            "red\n9%\n\u{fffd}",
        ),
        ("./missing 2>/dev/null", "exited with code 127 (a command was not found)", ""),
        ("./file 2>/dev/null", "exited with code 126 (a command is not executable)", ""),
        ("echo so far; kill -9 $$", "was killed by signal 9", "so far"),
    ] {
        let run = run(&scratch, command, AMPLE, &mut ());
        assert_eq!((run.ending.to_string().as_str(), run.tail.as_str()), (ending, tail), "{command}");
    }
}

#[test]
fn a_check_that_hangs_times_out() {
    for command in ["sleep 600", "exec >&- 2>&-; sleep 600", "yes"] {
        assert_eq!(
            run(&Scratch::new(""), command, Duration::from_millis(100), &mut ()).ending,
            Ending::TimedOut
        );
    }
}

#[test]
fn cancelling_ends_even_grandchildren_that_ignore_the_request() {
    let (scratch, mut watcher) = (Scratch::new(""), Impatient::default());
    let run = run(&scratch, "trap '' TERM; sleep 600 & echo $!; wait", AMPLE, &mut watcher);
    assert_eq!((run.ending, watcher.0.trim()), (Ending::Cancelled, run.tail.as_str()));
    assert_ends(&scratch, &run.tail);
}

#[test]
fn a_finished_check_leaves_nothing_running() {
    let scratch = Scratch::new("");
    let run = run(&scratch, "sleep 600 & echo $!", AMPLE, &mut ());
    assert_eq!(run.ending, Ending::Exited(0));
    assert_ends(&scratch, &run.tail);
}

#[test]
#[cfg(target_os = "linux")]
fn a_daemon_that_keeps_the_pipe_does_not_hold_the_check() {
    let scratch = Scratch::new("mkfifo ready");
    let run = run(&scratch, "setsid sh -c 'echo $$ > ready; exec sleep 60' & cat ready", AMPLE, &mut ());
    // This fails unless the daemon outlived the check.
    scratch.sh(&format!("kill {}", run.tail.parse::<u32>().unwrap()));
    assert_eq!(run.ending, Ending::Exited(0));
}

#[test]
fn a_flood_leaves_a_short_tail_and_a_bounded_private_log() {
    let scratch = Scratch::new("mkdir ../logs; echo kept > other; ln -s ../p/other ../logs/check.log");
    let flood =
        run(&scratch, "echo first; yes é | tr -d '\\n' | head -c 20000000; echo; echo last", AMPLE, &mut ());
    assert!(flood.tail.len() <= 2048 && flood.tail.ends_with("éé\nlast"));
    let path = scratch.beside("logs/check.log");
    let log = std::fs::read(&path).unwrap();
    assert!(log.len() < 5 << 20 && log.starts_with(b"first\n") && log.ends_with(b"\nlast\n"));
    assert_eq!(
        (path.metadata().unwrap().permissions().mode() & 0o777, scratch.sh("cat other")),
        (0o600, "kept".into())
    );
    assert_eq!(run(&scratch, "seq 100", AMPLE, &mut ()).tail, scratch.sh("seq 71 100"));
}

#[test]
fn a_missing_directory_is_an_error() {
    let dir = Scratch::new("").beside("gone");
    let error =
        execute("true", Setting { dir: &dir, env: &[], limit: AMPLE, log: None }, &mut ()).unwrap_err();
    assert!(error.message.contains("gone"), "{error}");
}
