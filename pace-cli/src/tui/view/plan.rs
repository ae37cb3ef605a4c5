//! One plan: its phases and tasks, and what stands behind them.

use pace_core::base::text::counted;
use pace_core::commands::overview::{PhaseView, PlanView};
use pace_core::commands::roster::Holding;
use pace_core::plan::{Status, Verdict};
use pace_core::verdict::CheckState;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::ListState;

use super::style::{Tone, lines, list, mark, pane, progress, row, row_width, spaced};
use super::{WIDE, records};
use crate::commands::status::evidence;
use crate::tui::app::{App, Screen, Step};

pub fn draw(frame: &mut Frame, area: Rect, app: &mut App) {
    let [main, side] = match area.width >= WIDE {
        true => Layout::horizontal([Fill(3), Fill(2)]).areas(area),
        false => Layout::vertical([Fill(1), Length(6)]).areas(area),
    };
    outline(frame, main, app);
    let width = usize::from(side.width).saturating_sub(4);
    let (title, text) = app.step().map(|step| details(app, step, width)).unwrap_or_default();
    let height = if area.width >= WIDE { text.len().clamp(6, 14) as u16 + 2 } else { side.height };
    let [above, below] = Layout::vertical([Length(height), Fill(1)]).areas(side);
    let inside = pane(frame, above, &title, Tone::Quiet);
    lines(frame, inside, text);
    records::latest(frame, below, app);
}

/// The plan's standing and its phases, with a cursor once it has been opened.
pub fn outline(frame: &mut Frame, area: Rect, app: &mut App) {
    let plan = match app.plan() {
        Some(Ok(plan)) => plan,
        unread => {
            let inside = pane(frame, area, app.plan_id().unwrap_or_default(), Tone::Quiet);
            let error = unread.and_then(|unread| unread.as_ref().err());
            let text = error.map(|error| {
                Tone::Bad.wrapped(&format!("{}. {}", error.message, error.hint), inside.width.into())
            });
            return lines(frame, inside, text.unwrap_or_default());
        }
    };
    let inside = pane(frame, area, &plan.title, Tone::Quiet);
    let summary = summary(plan, inside.width.into());
    let [above, below] = Layout::vertical([Length(summary.len() as u16 + 1), Fill(1)]).areas(inside);
    lines(frame, above, summary);
    let steps = app.steps();
    let digits = plan.phases.iter().map(|view| Span::raw(&view.phase.id).width()).max().unwrap_or(0).min(6);
    let rows = steps.iter().map(|&step| line(app, step, digits, row_width(below))).collect();
    // The preview has no cursor, so it begins where the work is.
    let first_open =
        steps.iter().position(|step| step.phase().is_some_and(|view| !view.phase.status.is_settled()));
    let offset =
        first_open.unwrap_or(0).saturating_sub(1).min(steps.len().saturating_sub(below.height.into()));
    let mut preview = ListState::default().with_offset(offset);
    let cursor = if app.screen == Screen::Plan { app.cursor(Screen::Plan) } else { &mut preview };
    list(frame, below, rows, cursor, "It has no phases. `pace add \"title\"` adds one.");
}

fn summary(plan: &PlanView, width: usize) -> Vec<Line<'static>> {
    let mut lines: Vec<_> =
        plan.goal.iter().flat_map(|goal| Tone::Plain.wrapped(goal, width)).take(2).collect();
    let (complete, total) = plan.progress();
    let verdict = match plan.verdict {
        Verdict::Complete => Tone::Good.on("complete"),
        Verdict::Incomplete => Tone::Plain.on("incomplete"),
        Verdict::NoPhases => Tone::Quiet.on("nothing to judge"),
    };
    let closed = plan.closed.then(|| Tone::Quiet.on("· closed"));
    let waiting = (!plan.awaiting.is_empty())
        .then(|| Tone::Busy.on(format!("· {} to approve (a)", counted(plan.awaiting.len(), "item"))));
    lines.push(spaced(
        progress(complete, total, Tone::Good).into_iter().chain([verdict]).chain(closed).chain(waiting),
    ));
    // With phases left, the list is the reason. Damage to the file always comes first among the reasons.
    let is_plain = |line| {
        plan.phases.iter().any(|view| !view.phase.status.is_settled() && Some(view.phase.line) == line)
    };
    let puzzle = plan.reasons.first().filter(|reason| !is_plain(reason.line));
    lines.extend(puzzle.into_iter().flat_map(|reason| Tone::Busy.wrapped(&reason.message, width)).take(2));
    lines
}

fn line(app: &App, step: Step, digits: usize, width: usize) -> Line<'static> {
    let text = |status: Status, text| if status.is_settled() { Tone::Quiet } else { Tone::Plain }.on(text);
    match step {
        Step::Task(view, task) => {
            let indent = view
                .map_or(0, |view| 2 * task.id[view.phase.id.len().min(task.id.len())..].matches('.').count());
            let before = vec![Span::raw(" ".repeat((digits + indent).min(12))), mark(task.status)];
            row(before, text(task.status, &task.text), Vec::new(), width)
        }
        Step::Phase(view) => {
            let is_on_it = |holding: &&Holding| {
                holding.live
                    && holding.plan.as_deref() == app.plan_id()
                    && holding.phase.as_ref() == Some(&view.phase.id)
            };
            let holder = app.roster.iter().find(is_on_it).map(|holding| records::holder(holding, 12));
            let is_it = |work: &&pace_core::commands::roster::UnmergedWork| {
                work.plan.as_deref() == app.plan_id() && work.title == view.phase.title
            };
            let elsewhere = app.unmerged.iter().find(is_it).map(|work| {
                Tone::Busy.on(format!("to merge from {}", work.worktree.file_name().unwrap_or_default()))
            });
            let after =
                holder.into_iter().chain([elsewhere.unwrap_or_else(|| standing(app, view))]).collect();
            let before = vec![mark(view.phase.status), Tone::Quiet.cell(&view.phase.id, digits)];
            let question = view.phase.note.as_ref().filter(|_| view.phase.status == Status::Blocked);
            let question = question.map(|note| format!(" — {note}")).unwrap_or_default();
            row(before, Tone::Plain.on(format!("{}{question}", view.phase.title)), after, width)
        }
    }
}

fn standing(app: &App, view: &PhaseView) -> Span<'static> {
    let is_open = |id: &&String| {
        let phases = app.plan().into_iter().flatten().flat_map(|plan| &plan.phases);
        !phases
            .into_iter()
            .any(|other| other.phase.id.eq_ignore_ascii_case(id) && other.phase.status.is_settled())
    };
    let (tone, words) = match (view.phase.status, view.evidence) {
        (Status::Blocked, _) => (Tone::Bad, "blocked".into()),
        _ if view.approved == Some(false) => (Tone::Busy, "not approved".into()),
        (_, Some(standing @ CheckState::Fresh)) => (Tone::Good, evidence(standing).into()),
        (_, Some(standing @ (CheckState::Stale | CheckState::Unchecked))) => {
            (Tone::Busy, evidence(standing).into())
        }
        (_, Some(standing)) => (Tone::Bad, evidence(standing).into()),
        (Status::InProgress, _) => (Tone::Busy, "in progress".into()),
        (Status::Pending, _) if let Some(id) = view.phase.depends_on.iter().find(is_open) => {
            (Tone::Quiet, format!("after {id}"))
        }
        (status, None) => (Tone::Quiet, status.to_string()),
    };
    tone.cell(words, 13)
}

fn details(app: &App, step: Step, width: usize) -> (String, Vec<Line<'static>>) {
    let (title, mut text) = match step {
        Step::Phase(view) => (format!("Phase {}: {}", view.phase.id, view.phase.title), Vec::new()),
        Step::Task(_, task) => (format!("Task {}", task.id), Tone::Plain.wrapped(&task.text, width)),
    };
    if let Some(PhaseView { phase, approved, .. }) = step.phase() {
        let approval = match approved {
            Some(true) => "approved",
            Some(false) => "waits for you",
            None => "off",
        };
        let fields = [
            ("Note", phase.note.clone().unwrap_or_default()),
            ("Check", phase.verify.as_ref().or(app.check.as_ref()).map_or("none".into(), Clone::clone)),
            ("Files", phase.files.join(", ")),
            ("After", phase.depends_on.join(", ")),
            ("Approval", approval.into()),
        ];
        text.extend(records::fields(fields, width));
    }
    (title, text)
}
