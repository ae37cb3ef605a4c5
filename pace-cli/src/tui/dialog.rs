//! A question in front of the screen.

use pace_core::verdict::approval::Request;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

const HELP: &str = "\
1-5, Tab   switch tabs
↑ ↓, j k   move; PgUp, PgDn, Home and End go further
Enter      open a plan, fold a phase's tasks, or change a setting
Esc        go back, or clear the search
/          search plans or decisions
.          show or hide closed plans

a          approve what waits in the plan, or say what to change
b          block the phase, with a reason
s          skip the phase or task, with a reason
r          resume a blocked or skipped phase
c          close the plan
u          make the plan this checkout's choice

q, Ctrl-C  quit";

/// What a yes carries out. It names its target, since the screen behind may move meanwhile.
#[derive(Debug, Clone)]
pub enum Act {
    Approve(Box<Request>),
    Reject {
        plan: String,
    },
    Block {
        plan: String,
        phase: String,
    },
    Skip {
        plan: String,
        id: String,
    },
    Close {
        plan: String,
    },
    /// Asks why, and then for a last yes.
    ExplainAbandon {
        plan: String,
    },
    Abandon {
        plan: String,
        reason: String,
    },
    Set {
        key: String,
    },
}

pub struct Dialog {
    pub title: String,
    pub text: String,
    /// The line being typed, if it asks for one.
    pub input: Option<String>,
    /// `None` if it only informs.
    pub act: Option<Act>,
    pub scroll: usize,
    /// The end of the text has been on the screen. Until then, a yes does not count.
    pub read_through: bool,
}

impl Dialog {
    pub fn help() -> Self {
        Self {
            title: "Keys".into(),
            text: HELP.into(),
            input: None,
            act: None,
            scroll: 0,
            read_through: false,
        }
    }

    pub fn confirm(title: &str, text: String, act: Act) -> Self {
        Self { title: title.into(), text, act: Some(act), ..Self::help() }
    }

    pub fn ask(title: &str, text: String, start: String, act: Act) -> Self {
        Self { input: Some(start), ..Self::confirm(title, text, act) }
    }
}

/// Applies `key` to a line that is being typed, and says whether it was a key for that.
pub fn edit_line(line: &mut String, key: KeyEvent) -> bool {
    // Windows reports AltGr as Control with Alt.
    let has_control = key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT) == KeyModifiers::CONTROL;
    match key.code {
        KeyCode::Char('u') if has_control => line.clear(),
        KeyCode::Char(typed) if !has_control && !typed.is_control() => line.push(typed),
        KeyCode::Backspace => drop(line.pop()),
        _ => return false,
    }
    true
}
