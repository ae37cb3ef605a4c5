//! Bare `pace`: watching and steering from a terminal.
//!
//! `feed` reads the project on a thread of its own, `app` holds what it read and answers keys, `steer` turns
//! keys into commands, and `view` draws.

mod app;
mod dialog;
mod feed;
mod steer;
mod view;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use pace_core::project::caller::Actor;
use pace_core::{Error, ErrorKind, Result};
use pace_runtime::Project;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyEventKind};
use ratatui::crossterm::execute;

use app::App;
use feed::Feed;

/// How long a key is waited for before the feed is looked at.
const POLL: Duration = Duration::from_millis(40);

/// What the person left for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leave {
    Quit,
    SetUp,
}

/// Whether a person is at a terminal that can show it.
pub fn suits(project: &Project) -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    project.actor() == Actor::Person && io::stdout().is_terminal() && !is_dumb
}

pub fn run(project: &Project) -> Result<Leave> {
    let mut app = App::new(project.clone())?;
    interact(&mut app).map_err(|cause| {
        Error::new(ErrorKind::Io, format!("cannot use the terminal: {cause}"), "`pace status` needs none.")
    })
}

/// Gives the terminal back as it was, however the program ends.
struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        // If the terminal has gone, there is nothing to restore and nobody to tell.
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        let _ = ratatui::try_restore();
    }
}

fn interact(app: &mut App) -> io::Result<Leave> {
    // A hang-up is left to end the process: its terminal is gone, and reading it would never return.
    let ended = Arc::new(AtomicBool::new(false));
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&ended))?;
    }
    let _restore = Restore;
    let mut terminal = ratatui::try_init()?;
    // Pasted text must not be taken for commands. An old Windows console cannot mark it.
    let _ = execute!(io::stdout(), EnableBracketedPaste);
    terminal.draw(|frame| view::draw(frame, app))?;
    let mut feed = Feed::start(app.project.clone(), app.want())?;
    while app.leave.is_none() && !ended.load(Ordering::Relaxed) {
        let mut changed = event::poll(POLL)?;
        match changed.then(event::read).transpose()? {
            Some(Event::Key(key)) if key.kind != KeyEventKind::Release => app.press(key),
            Some(Event::Paste(text)) => app.paste(&text),
            _ => {}
        }
        while let Some(news) = feed.next()? {
            app.take(news);
            changed = true;
        }
        feed.ask(app.want());
        if changed {
            terminal.draw(|frame| view::draw(frame, app))?;
        }
    }
    Ok(app.leave.unwrap_or(Leave::Quit))
}
