//! Showing a check as it runs, and ending it on Ctrl-C.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use pace_core::base::text::excerpt;
use pace_core::project::caller::Actor;
use pace_runtime::{Project, Watcher};

use crate::output::{DIM, paint, remark};

/// Passes a check's output to standard error, unless an agent would have to read it all.
pub struct Console {
    /// The output is shown as it comes, so no tail is needed afterwards.
    pub live: bool,
    interrupted: Option<Arc<AtomicBool>>,
    /// What was last shown did not end its line.
    is_mid_line: bool,
    /// When the check began, and how many minutes of it have been told of.
    started: Option<(Instant, u64)>,
}

impl Console {
    /// Live for a person at a terminal.
    pub fn new(project: &Project) -> Self {
        Self {
            live: project.actor() == Actor::Person && std::io::stderr().is_terminal(),
            interrupted: None,
            is_mid_line: false,
            started: None,
        }
    }

    /// Live for CI too, whose log is the only place that the output goes.
    pub fn logging(project: &Project) -> Self {
        Self {
            live: !matches!(project.actor(), Actor::Agent(_)),
            interrupted: None,
            is_mid_line: false,
            started: None,
        }
    }

    /// Ends the line that a check left open, so that what follows stands on its own.
    pub fn end_line(&mut self) {
        if std::mem::take(&mut self.is_mid_line) {
            remark("");
        }
    }

    /// From here on, a signal to end cancels what runs.
    pub fn catch_signals(&mut self) {
        // The check has a process group of its own, so the terminal's signal reaches only pace.
        self.interrupted.get_or_insert_with(|| {
            let flag = Arc::default();
            let hangup = cfg!(unix).then_some(1);
            for signal in signal_hook::consts::TERM_SIGNALS.iter().copied().chain(hangup) {
                let _ = signal_hook::flag::register(signal, Arc::clone(&flag));
            }
            flag
        });
    }
}

impl Watcher for Console {
    fn started(&mut self, command: &str) {
        self.catch_signals();
        self.end_line();
        self.started = Some((Instant::now(), 0));
        remark(&paint(DIM, format!("Running `{}`", excerpt(command, 200))));
    }

    fn output(&mut self, bytes: &[u8]) {
        if self.live {
            let _ = std::io::stderr().write_all(bytes);
            self.is_mid_line = bytes.last().map_or(self.is_mid_line, |&last| last != b'\n');
        }
    }

    fn note(&mut self, text: &str) {
        remark(&paint(DIM, text));
    }

    fn cancelled(&mut self) -> bool {
        // Some hosts end a command that stays silent for a few minutes.
        if let Some((began, told)) = &mut self.started
            && began.elapsed().as_secs() / 60 > *told
        {
            *told += 1;
            remark(&paint(DIM, format!("Still running after {told} min")));
        }
        self.interrupted.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}
