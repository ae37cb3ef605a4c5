//! The screens that are a list with the selected row in full below it.

use jiff::Timestamp;
use pace_core::base::text::counted;
use pace_core::commands::roster::Holding;
use pace_core::config;
use pace_core::hooks::rules::Rule;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use super::searched;
use super::style::{Tone, lines, list, pane, row, row_width, spaced};
use crate::commands::setup::SETTINGS;
use crate::tui::app::{App, Screen};
use crate::tui::feed::Happening;
use crate::tui::steer::typed;

/// Draws the frames of a list and of `height` lines below it, and gives the room inside each.
fn split(frame: &mut Frame, area: Rect, title: &str, height: u16) -> [Rect; 2] {
    let [above, below] = Layout::vertical([Fill(1), Length(height + 2)]).areas(area);
    [pane(frame, above, title, Tone::Quiet), pane(frame, below, "Details", Tone::Quiet)]
}

/// Named values, leaving out the empty ones.
pub fn fields(fields: impl IntoIterator<Item = (&'static str, String)>, width: usize) -> Vec<Line<'static>> {
    const NAME: usize = 9;
    let field = |(name, value): (&'static str, String)| {
        let names = std::iter::once(name).chain(std::iter::repeat(""));
        let lines = names.zip(Tone::Plain.wrapped(&value, width.saturating_sub(NAME + 1)));
        lines.map(|(name, line)| spaced([Tone::Quiet.cell(name, NAME)].into_iter().chain(line.spans)))
    };
    fields.into_iter().filter(|(_, value)| !value.is_empty()).flat_map(field).collect()
}

pub fn holder(holding: &Holding, width: usize) -> Span<'static> {
    let tone = if holding.live { Tone::Accent } else { Tone::Quiet };
    tone.cell(holding.name.as_deref().unwrap_or("nobody"), width)
}

fn ago(then: Timestamp) -> String {
    match Timestamp::now().duration_since(then).as_mins() {
        ..2 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

pub fn holding_details(holding: &Holding, width: usize) -> Vec<Line<'static>> {
    let budget =
        holding.budget.map(|most| format!(", of the {most} that a fix may make")).unwrap_or_default();
    let all = [
        ("Agent", holding.name.clone().unwrap_or_default()),
        ("Plan", holding.plan.clone().unwrap_or_default()),
        ("Worktree", holding.worktree.as_ref().map(ToString::to_string).unwrap_or_default()),
        ("Made", format!("{}{budget}", counted(holding.changed.edits, "edit"))),
        ("Files", holding.changed.names().join(", ")),
    ];
    fields(all, width)
}

pub fn agents(frame: &mut Frame, area: Rect, app: &mut App) {
    let height = if app.unmerged.is_empty() { 0 } else { app.unmerged.len().min(5) as u16 + 2 };
    let [area, unmerged] = Layout::vertical([Fill(1), Length(height)]).areas(area);
    if height > 0 {
        let inside = pane(
            frame,
            unmerged,
            &format!("Finished in other worktrees, and not merged here ({})", app.unmerged.len()),
            Tone::Busy,
        );
        let line = |work: &_| {
            row(Vec::new(), Tone::Plain.on(ToString::to_string(work)), Vec::new(), inside.width.into())
        };
        lines(frame, inside, app.unmerged.iter().map(line).collect());
    }
    let [above, below] = split(frame, area, "Who is on what", 6);
    let line = |holding: &Holding| {
        let work = holding.phase.as_ref().map_or("Fix".into(), |id| format!("Phase {id}"));
        let state = match holding {
            Holding { asks: true, .. } => Tone::Bad.cell("asks you", 8),
            Holding { live: true, .. } => Tone::Good.cell("active", 8),
            _ => Tone::Quiet.cell("idle", 8),
        };
        let after = vec![state, Tone::Quiet.cell(ago(holding.seen), 11)];
        row(
            vec![holder(holding, 12)],
            Tone::Plain.on(format!("{work}: {}", holding.title)),
            after,
            row_width(above),
        )
    };
    let selected = app.roster.get(app.selected(Screen::Agents));
    lines(
        frame,
        below,
        selected.map(|holding| holding_details(holding, below.width.into())).unwrap_or_default(),
    );
    let rows = app.roster.iter().map(line).collect();
    list(frame, above, rows, app.cursor(Screen::Agents), "No agent holds a phase or a fix.");
}

fn happening(app: &App, happening: &Happening, width: usize) -> Line<'static> {
    let [then, now] = [happening.at, Timestamp::now()].map(|at| at.to_zoned_datetime(app.zone.clone()));
    let time = then.strftime(if then.date() == now.date() { "%R" } else { "%m-%d" }).to_string();
    let who = (width > 60).then(|| Tone::Accent.cell(&happening.who, 12));
    let before =
        [Tone::Quiet.on(time)].into_iter().chain(who).chain([happening.tone.cell(&happening.kind, 8)]);
    row(before.collect(), Tone::Plain.on(&happening.text), Vec::new(), width)
}

/// The newest events, beside something else.
pub fn latest(frame: &mut Frame, area: Rect, app: &App) {
    let inside = pane(frame, area, "Activity", Tone::Quiet);
    let newest = app.activity.iter().take(inside.height.into());
    lines(frame, inside, newest.map(|one| happening(app, one, inside.width.into())).collect());
}

pub fn activity(frame: &mut Frame, area: Rect, app: &mut App) {
    let [above, below] = split(frame, area, "Ledger and refusals, newest first", 3);
    let selected = app.activity.get(app.selected(Screen::Activity));
    lines(
        frame,
        below,
        selected.map(|one| Tone::Plain.wrapped(&one.text, below.width.into())).unwrap_or_default(),
    );
    let rows = app.activity.iter().map(|one| happening(app, one, row_width(above))).collect();
    list(frame, above, rows, app.cursor(Screen::Activity), "Nothing has happened yet.");
}

pub fn decisions(frame: &mut Frame, area: Rect, app: &mut App) {
    let (found, more, problems) = app.decisions.as_ref().map_or((&[][..], 0, &[][..]), |answer| {
        (&answer.decisions[..], answer.left_out, &answer.problems[..])
    });
    let of = if more > 0 { format!(" of {}", found.len() + more) } else { String::new() };
    let title = searched(format!("Decisions ({}{of})", found.len()), &app.words, app.searching);
    let [above, below] = split(frame, area, &title, (area.height / 3).max(6));
    let details = found.get(app.selected(Screen::Decisions)).into_iter().flat_map(|decision| {
        [
            ("Decided", decision.statement.clone()),
            ("Why", decision.reasoning.clone()),
            ("Action", decision.action.clone()),
            ("Concerns", decision.paths.join(", ")),
            ("During", decision.work.clone()),
            ("File", decision.source.clone()),
        ]
    });
    let unread = problems.iter().take(1).map(|problem| ("Unread", problem.clone()));
    lines(frame, below, fields(unread.chain(details), below.width.into()));
    let rows = found.iter().map(|decision| {
        let date = Tone::Quiet.on(decision.date.map(|date| date.to_string()).unwrap_or_default());
        row(
            vec![Tone::Accent.cell(&decision.id, 16)],
            Tone::Plain.on(&decision.statement),
            vec![date],
            row_width(above),
        )
    });
    let (rows, if_empty) = match app.words.is_empty() {
        true => {
            (rows.collect(), "Nothing has been decided yet. `pace decide ID \"text\"` records a decision.")
        }
        false => (rows.collect(), "Nothing matches."),
    };
    list(frame, above, rows, app.cursor(Screen::Decisions), if_empty);
}

pub fn settings(frame: &mut Frame, area: Rect, app: &mut App) {
    let [above, below] = split(frame, area, "Settings in .pace/config.toml", 3);
    if let Some((key, _)) = app.settings.get(app.selected(Screen::Settings)) {
        let rule = key.strip_prefix("rules.").and_then(|name| Rule::named(name).ok());
        let help =
            SETTINGS.lines().find_map(|line| line.trim_start().strip_prefix(key.as_str())?.strip_prefix(' '));
        let meaning = match rule {
            Some(rule) => [("When", rule.summary.into()), ("Levels", config::choices(key).join(", "))],
            None => [("Meaning", help.unwrap_or_default().into()), Default::default()],
        };
        lines(frame, below, fields(meaning, below.width.into()));
    }
    let rows = app.settings.iter().map(|(key, value)| {
        let value = Some(typed(value)).filter(|value| !value.is_empty());
        let value = value.map_or(Tone::Quiet.on("not set"), |value| Tone::Accent.on(value));
        row(vec![Tone::Plain.cell(key, 26)], value, Vec::new(), row_width(above))
    });
    let rows = rows.collect();
    list(frame, above, rows, app.cursor(Screen::Settings), "");
}
