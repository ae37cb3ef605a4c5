//! The first screen: fixes and plans, and a look at the selected one.

use pace_core::base::text::counted;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use super::style::{Tone, lines, list, pane, progress, row, row_width};
use super::{WIDE, plan, records, searched};
use crate::tui::app::{App, Listed, Screen};

pub fn draw(frame: &mut Frame, area: Rect, app: &mut App) {
    let count = app.listed().count();
    let height = (count.clamp(2, 100) as u16 + 2).min(area.height * 2 / 5 + 1);
    let [above, preview] = Layout::vertical([Length(height), Fill(1)]).areas(area);
    let title = format!("{} ({count})", if app.closed_too { "Open and closed plans" } else { "Plans" });
    let inside = pane(frame, above, &searched(title, &app.filter, app.searching), Tone::Quiet);
    let rows = app.listed().map(|listed| line(app, listed, row_width(inside))).collect();
    let if_empty = match app.filter.is_empty() {
        true => "No plan is open. Ask your agent for one, or run `pace new`.",
        false => "Nothing matches.",
    };
    list(frame, inside, rows, app.cursor(Screen::Plans), if_empty);

    let side = if area.width >= WIDE { area.width * 2 / 5 } else { 0 };
    let [preview, side] = Layout::horizontal([Fill(1), Length(side)]).areas(preview);
    records::latest(frame, side, app);
    match app.listed_selection() {
        Some(Listed::Plan(_)) => plan::outline(frame, preview, app),
        Some(Listed::Fix(fix)) => {
            let inside = pane(frame, preview, &fix.title, Tone::Quiet);
            lines(frame, inside, records::holding_details(fix, inside.width.into()));
        }
        None => records::latest(frame, preview.union(side), app),
    }
}

fn line(app: &App, listed: Listed, width: usize) -> Line<'static> {
    const STATE: usize = 12;
    let (sign, title, (tone, state), bar) = match listed {
        Listed::Fix(fix) => {
            let (used, budget) = (fix.changed.files.len(), fix.most_files.unwrap_or_default());
            (" ", &fix.title, (Tone::Busy, "fix, files:".into()), progress(used, budget, Tone::Busy))
        }
        Listed::Plan(plan) => {
            let agents =
                app.roster.iter().filter(|holding| holding.live && holding.plan.as_ref() == Some(&plan.id));
            let state = match agents.count() {
                _ if plan.closed => (Tone::Quiet, "closed".into()),
                agents @ 1.. => (Tone::Accent, counted(agents, "agent")),
                0 if plan.in_progress > 0 => (Tone::Busy, "in progress".into()),
                0 => (Tone::Quiet, String::new()),
            };
            (
                if plan.active { "*" } else { " " },
                &plan.title,
                state,
                progress(plan.complete, plan.total, Tone::Good),
            )
        }
    };
    let after = [vec![tone.cell(state, STATE)], bar].concat();
    row(vec![Tone::Accent.cell(sign, 1)], Tone::Plain.on(title), after, width)
}
