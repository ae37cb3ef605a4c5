//! Printing results and errors, and the exit codes that go with them.

use std::io::Write;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use pace_core::base::text::one_line;
use pace_core::commands::Receipt;
use pace_core::plan::Verdict;
use pace_core::{Error, ErrorKind};
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BUSY: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// How a command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// The answer is no: incomplete, refused, a failing check.
    No = 1,
    /// The question could not be answered.
    Error = 2,
    NoPhases = 3,
    // The ways in which a loop ends short of its goal.
    Stalled = 4,
    NothingReady = 5,
    RoundLimit = 6,
    TimeLimit = 7,
    AgentFailed = 8,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Complete => Exit::Success,
            Verdict::Incomplete => Exit::No,
            Verdict::NoPhases => Exit::NoPhases,
        }
    }
}

/// `text` in `style`, which is dropped where the output is no terminal.
pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// The name that JSON gives `value`, as words.
pub fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().replace('_', " ")
}

/// Writes a line of data. A closed pipe is the reader's choice, not an error.
pub fn print(text: &str) {
    if !text.is_empty() {
        let _ = anstream::stdout().write_all(format!("{}\n", text.trim_end_matches('\n')).as_bytes());
    }
}

/// Writes a line that is about the command, not part of its result.
pub fn remark(text: &str) {
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Where results go, as text or as JSON.
#[derive(Debug, Clone, Copy)]
pub struct Out {
    pub json: bool,
}

impl Out {
    /// Prints `value`, in the words of `text` unless JSON was asked for.
    pub fn show<T: Serialize + ?Sized>(self, value: &T, text: impl FnOnce(&T) -> String) -> Exit {
        match self.json {
            true => print(&serde_json::to_string(value).expect("pace's results have only string keys")),
            false => print(&text(value)),
        }
        Exit::Success
    }

    pub fn receipt(self, receipt: &Receipt) -> Exit {
        self.show(receipt, worded)
    }

    /// Prints `error` as the result, if JSON was asked for.
    pub fn error_for_scripts(self, error: &Error) {
        self.show(&serde_json::json!({ "error": error }), |_| String::new());
    }

    pub fn fail(self, error: &Error) -> Exit {
        self.error_for_scripts(error);
        let (cause, hint) = (one_line(&error.message), one_line(&error.hint));
        remark(&format!("{} {cause}\n{} {hint}", paint(BAD, "error:"), paint(BOLD, "hint:")));
        if error.kind == ErrorKind::Refused { Exit::No } else { Exit::Error }
    }
}

/// What was done, and what comes next.
pub fn worded(receipt: &Receipt) -> String {
    let doctrine = receipt.doctrine.as_ref().map(|text| format!("{text}\n")).unwrap_or_default();
    format!("{}\n{doctrine}{}", receipt.message, next(&receipt.next))
}

pub fn next(step: &str) -> String {
    if step.is_empty() { String::new() } else { format!("{} {step}", paint(BOLD, "Next:")) }
}
