//! The pieces that every screen is made of. A project's text reaches the terminal only through [`Tone::on`].

use pace_core::base::text::one_line;
use pace_core::plan::Status;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, HighlightSpacing, List, ListState, Padding, Paragraph};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The terminal's own colours, so that light and dark themes both work. No meaning rests on colour alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Quiet,
    Accent,
    Good,
    Busy,
    Bad,
}

impl Tone {
    pub fn style(self) -> Style {
        match self {
            Tone::Plain => Style::new(),
            Tone::Quiet => Style::new().dim(),
            Tone::Accent => Style::new().fg(Color::Cyan),
            Tone::Good => Style::new().fg(Color::Green),
            Tone::Busy => Style::new().fg(Color::Yellow),
            Tone::Bad => Style::new().fg(Color::Red),
        }
    }

    /// `text` on one line, and without control characters.
    pub fn on(self, text: impl AsRef<str>) -> Span<'static> {
        Span::styled(one_line(text.as_ref()), self.style())
    }

    /// The same in exactly `width` columns.
    pub fn cell(self, text: impl AsRef<str>, width: usize) -> Span<'static> {
        Span::styled(fit(&one_line(text.as_ref()), width), self.style())
    }

    /// The same on as many lines of `width` as it takes.
    pub fn wrapped(self, text: &str, width: usize) -> Vec<Line<'static>> {
        textwrap::wrap(&one_line(text), width.max(2)).into_iter().map(|line| self.on(line).into()).collect()
    }
}

/// `text` cut or padded to `width` columns.
fn fit(text: &str, width: usize) -> String {
    let mut kept = text.to_owned();
    if text.width() > width {
        let mut used = 0;
        let fits = |grapheme: &&str| {
            used += grapheme.width();
            used < width
        };
        kept = text.graphemes(true).take_while(fits).chain((width > 0).then_some("…")).collect();
    }
    let gap = width.saturating_sub(kept.width());
    kept + &" ".repeat(gap)
}

/// `spans` with a space between each two, leaving out the empty ones.
pub fn spaced(spans: impl IntoIterator<Item = Span<'static>>) -> Line<'static> {
    let spans = spans.into_iter().filter(|span| !span.content.is_empty());
    spans.flat_map(|span| [Span::raw(" "), span]).skip(1).collect()
}

/// One row of `width`, in which `main` takes the room that the others leave.
pub fn row(
    before: Vec<Span<'static>>,
    main: Span<'static>,
    after: Vec<Span<'static>>,
    width: usize,
) -> Line<'static> {
    let others = before.iter().chain(&after).filter(|span| !span.content.is_empty());
    let taken: usize = others.map(|span| span.width() + 1).sum();
    let main = Span::styled(fit(&main.content, width.saturating_sub(taken).max(width / 3)), main.style);
    spaced(before.into_iter().chain([main]).chain(after))
}

/// A progress bar and its count, in a fixed width.
pub fn progress(done: usize, total: usize, tone: Tone) -> Vec<Span<'static>> {
    const WIDTH: usize = 10;
    let filled = (done * WIDTH).checked_div(total).unwrap_or(0).clamp(done.min(1), WIDTH);
    let bar = "■".repeat(filled) + &"·".repeat(WIDTH - filled);
    let tone = if done == 0 { Tone::Quiet } else { tone };
    vec![tone.on(bar), Span::raw(format!("{:>5}", format!("{done}/{total}")))]
}

pub fn mark(status: Status) -> Span<'static> {
    match status {
        Status::Pending => Tone::Quiet.on("○"),
        Status::InProgress => Tone::Busy.on("●"),
        Status::Complete => Tone::Good.on("✓"),
        Status::Blocked => Tone::Bad.on("!"),
        Status::Skipped => Tone::Quiet.on("-"),
        Status::Unknown => Tone::Busy.on("?"),
    }
}

/// Draws a titled frame, and gives the room inside it.
pub fn pane(frame: &mut Frame, area: Rect, title: &str, border: Tone) -> Rect {
    let title = fit(&one_line(title), usize::from(area.width).saturating_sub(6));
    let title = Span::raw(format!(" {} ", title.trim_end())).bold().not_dim();
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(border.style());
    let block = block.title(title).padding(Padding::horizontal(1));
    frame.render_widget(&block, area);
    block.inner(area)
}

pub fn lines(frame: &mut Frame, area: Rect, lines: Vec<Line<'static>>) {
    frame.render_widget(Paragraph::new(lines), area);
}

/// The width of a row of a [`list`] in `area`.
pub fn row_width(area: Rect) -> usize {
    usize::from(area.width).saturating_sub(2)
}

/// Draws `rows` with a cursor, or else the words `if_empty`.
pub fn list(frame: &mut Frame, area: Rect, rows: Vec<Line<'static>>, cursor: &mut ListState, if_empty: &str) {
    if rows.is_empty() {
        return lines(frame, area, Tone::Quiet.wrapped(if_empty, area.width.into()));
    }
    let list = List::new(rows).highlight_symbol(Line::from("› ").cyan()).highlight_style(Style::new().bold());
    frame.render_stateful_widget(
        list.highlight_spacing(HighlightSpacing::Always).scroll_padding(1),
        area,
        cursor,
    );
}
