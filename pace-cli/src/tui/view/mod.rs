//! Drawing: the tabs, the screen, the help line and any dialog.

mod plan;
mod plans;
mod records;
pub mod style;

use pace_core::project::root::Activation;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::app::{App, Screen};
use super::dialog::Dialog;
use crate::commands::status::TURNED_OFF;
use style::{Tone, lines, pane, spaced};

/// From this width on, panes stand side by side.
const WIDE: u16 = 110;

pub fn draw(frame: &mut Frame, app: &mut App) {
    let status = status(app, frame.area().width.saturating_sub(2).into());
    let parts = [Length(1), Fill(1), Length(status.len().min(3) as u16), Length(1)];
    let [top, body, message, bottom] = Layout::vertical(parts).areas(frame.area());
    tabs(frame, top, app);
    match app.screen {
        Screen::Plans => plans::draw(frame, body, app),
        Screen::Plan => plan::draw(frame, body, app),
        Screen::Agents => records::agents(frame, body, app),
        Screen::Activity => records::activity(frame, body, app),
        Screen::Decisions => records::decisions(frame, body, app),
        Screen::Settings => records::settings(frame, body, app),
        Screen::Welcome => welcome(frame, body, app),
    }
    if let Some(dialog) = &mut app.dialog {
        ask(frame, body, dialog);
    }
    lines(frame, indented(message), status);
    let key = |(key, what): &(&str, &str)| [Tone::Accent.on(key), Span::raw(format!(" {what}  ")).dim()];
    lines(frame, indented(bottom), vec![keys(app).iter().flat_map(key).collect()]);
}

fn indented(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

fn tabs(frame: &mut Frame, area: Rect, app: &App) {
    let mut spans = vec![Span::raw(" pace ").cyan().bold()];
    for (place, tab) in Screen::TABS.iter().enumerate().filter(|_| app.screen != Screen::Welcome) {
        let name = Span::raw(format!(" {} {tab:?} ", place + 1));
        spans.push(if place == app.screen.tab() { name.reversed().bold() } else { name.dim() });
    }
    let tabs = Line::from(spans);
    let name = Tone::Quiet.on(app.site.root.file_name().unwrap_or_default());
    if tabs.width() + name.width() + 2 <= area.width.into() {
        frame.render_widget(Line::from(name).right_aligned(), indented(area));
    }
    frame.render_widget(tabs, area);
}

fn status(app: &App, width: usize) -> Vec<Line<'static>> {
    match (&app.outcome, &app.trouble, app.site.activation) {
        (Some(Ok(message)), ..) => Tone::Good.wrapped(message, width),
        (Some(Err(error)), ..) | (_, Some(error), _) => {
            Tone::Bad.wrapped(&format!("Error: {}. {}", error.message, error.hint), width)
        }
        (.., Activation::Advice) => {
            Tone::Busy.wrapped("The rules are off here. Press i to set pace up.", width)
        }
        (.., Activation::Disabled) => Tone::Busy.wrapped(TURNED_OFF, width),
        _ => app
            .paused_until
            .iter()
            .flat_map(|&until| Tone::Busy.wrapped(&crate::commands::status::paused(until), width))
            .collect(),
    }
}

fn keys(app: &App) -> Vec<(&'static str, &'static str)> {
    let own: &[_] = match (&app.dialog, app.screen) {
        (Some(Dialog { act: None, .. }), _) => return vec![("esc", "back")],
        (Some(Dialog { input: Some(_), .. }), _) => return vec![("enter", "confirm"), ("esc", "cancel")],
        (Some(Dialog { read_through: false, .. }), _) => return vec![("↓ space", "read on"), ("n", "no")],
        (Some(_), _) => return vec![("y", "yes"), ("n", "no")],
        _ if app.searching => return vec![("enter", "keep"), ("esc", "clear"), ("↑↓", "move")],
        (_, Screen::Welcome) => return vec![("y", "set up"), ("n", "not now")],
        (_, Screen::Plans) => {
            &[("enter", "open"), ("a", "approve"), ("c", "close"), ("/", "search"), (".", "closed plans")]
        }
        (_, Screen::Plan) => &[
            ("a", "approve"),
            ("b", "block"),
            ("s", "skip"),
            ("r", "resume"),
            ("c", "close"),
            ("esc", "back"),
        ],
        (_, Screen::Agents) => &[("↑↓", "move"), ("enter", "open its plan")],
        (_, Screen::Activity) => &[("↑↓", "move")],
        (_, Screen::Decisions) => &[("↑↓", "move"), ("/", "search")],
        (_, Screen::Settings) => &[("↑↓", "move"), ("enter", "change")],
    };
    [own, &[("?", "keys"), ("q", "quit")]].concat()
}

/// The title of a pane that can be searched.
fn searched(title: String, words: &str, searching: bool) -> String {
    match (searching, words.is_empty()) {
        (true, _) => format!("{title} /{words}▏"),
        (false, false) => format!("{title} /{words}"),
        (false, true) => title,
    }
}

fn welcome(frame: &mut Frame, area: Rect, app: &App) {
    let area = pane(frame, area, "Welcome", Tone::Quiet);
    let paragraphs = [
        (
            Tone::Plain,
            "pace keeps a coding agent to a plan that you approve, and accepts \"done\" only with proof.",
        ),
        (Tone::Plain, "It is not set up in this directory:"),
        (Tone::Accent, app.project.dir().as_str()),
        (
            Tone::Plain,
            "Setting it up writes .pace/config.toml, and installs hooks and skills for the agents found here. `pace uninstall` removes those again.",
        ),
        (Tone::Busy, "Set it up now? (y/n)"),
    ];
    let text = paragraphs
        .iter()
        .flat_map(|(tone, text)| [vec![Line::default()], tone.wrapped(text, area.width.into())]);
    lines(frame, area, text.flatten().collect());
}

fn ask(frame: &mut Frame, body: Rect, dialog: &mut Dialog) {
    let width = body.width.saturating_sub(6).min(74);
    let room = usize::from(width).saturating_sub(4).max(12);
    // The text keeps its indentation. Whoever wrote it has put the project's words in it on one line.
    let wrap = |line: &str| {
        let margin = " ".repeat(line.len() - line.trim_start().len() + 2);
        let options =
            textwrap::Options::new(room).subsequent_indent(if margin.len() > 2 { &margin } else { "" });
        textwrap::wrap(line, options).into_iter().map(|line| Line::raw(line.into_owned())).collect::<Vec<_>>()
    };
    let text: Vec<_> = dialog.text.lines().flat_map(wrap).collect();
    let typing = u16::from(dialog.input.is_some());
    let height = (text.len().min(body.height.into()) as u16 + 2 + typing).min(body.height);
    let area = body.centered(Length(width), Length(height));
    // A wide character that straddled the edge would hide the border.
    frame.buffer_mut().set_style(body, Tone::Quiet.style());
    frame.render_widget(Clear, area.outer(Margin::new(1, 0)).intersection(body));
    let inside = pane(frame, area, &dialog.title, Tone::Accent);
    let [above, field] = Layout::vertical([Fill(1), Length(typing)]).areas(inside);
    let hidden = text.len().saturating_sub(above.height.into());
    dialog.scroll = dialog.scroll.min(hidden);
    dialog.read_through |= dialog.scroll == hidden;
    lines(frame, above, text.into_iter().skip(dialog.scroll).collect());
    if dialog.scroll < hidden {
        let more = Line::from(format!(" ↓ {} more ", hidden - dialog.scroll)).yellow().centered();
        frame.render_widget(
            more,
            Rect { y: area.bottom().saturating_sub(1), height: area.height.min(1), ..area },
        );
    }
    if let Some(input) = &dialog.input {
        let mut tails = input.char_indices().map(|(start, _)| &input[start..]);
        let shown =
            tails.find(|tail| tail.width() + 3 <= room).unwrap_or_default().replace(char::is_control, " ");
        frame.set_cursor_position((field.x + 2 + shown.width() as u16, field.y));
        lines(frame, field, vec![spaced([Tone::Accent.on(">"), Span::raw(shown)])]);
    }
}
