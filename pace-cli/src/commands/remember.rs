//! Writing things down, and getting them back.

use clap::{Args, Subcommand};
use pace_core::Result;
use pace_core::base::frame::data;
use pace_core::base::text::{excerpt, one_line};
use pace_core::briefing::doctrine::{Doctrine, Need};
use pace_core::briefing::recap::Recap;
use pace_core::commands::decide::NewDecision;
use pace_core::commands::notes::{Note, NoteKind};
use pace_core::decisions::Decision;
use pace_core::decisions::recall::Answer;
use pace_core::project::caller::Actor;
use pace_runtime::Project;

use crate::output::{BOLD, BUSY, DIM, Exit, Out, next, paint, remark};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Record a decision, or retire one
    #[command(
        after_help = "Examples:\n  pace decide auth-storage \"Keep tokens in cookies\" --reasoning \"XSS\" \
        --paths \"src/auth/**\"\n  pace decide auth-storage --retire \"There are no logins any more\""
    )]
    Decide {
        /// A short name for its subject
        id: String,
        /// What was decided
        #[arg(required_unless_present = "retire")]
        text: Option<String>,
        /// Why
        #[arg(long, value_name = "TEXT")]
        reasoning: Option<String>,
        /// What to do because of it
        #[arg(long, value_name = "TEXT")]
        action: Option<String>,
        /// The paths that it concerns, from the project's root
        #[arg(long, value_name = "GLOB,…")]
        paths: Vec<String>,
        /// The decisions that it replaces
        #[arg(long, value_name = "ID,…")]
        supersedes: Vec<String>,
        /// Stop recalling the decision ID
        #[arg(long, value_name = "REASON", num_args = 0..=1, default_missing_value = "no reason given",
            conflicts_with_all = ["text", "reasoning", "action", "paths", "supersedes"])]
        retire: Option<String>,
    },
    /// Search the decisions; for PATH or PATH:LINE, also name the work that changed it
    #[command(after_help = "Examples:\n  pace why tokens\n  pace why src/auth/login.ts:42")]
    Why {
        /// What to look for [default: the newest]
        words: Vec<String>,
        /// How many to show [default: 10]
        #[arg(long, short = 'n', value_name = "COUNT")]
        limit: Option<usize>,
    },
    /// Write down progress, a finding, an error or a correction
    #[command(after_help = "Examples:\n  pace note \"Moved the parser into its own module\"\n  \
        pace note --open \"Uploads over 8 MB time out\"\n  pace note --resolved \"8 MB\" --resolution \"Raised the proxy's limit\"")]
    Note {
        /// What to write; with no option, a line of progress for the journal
        text: String,
        #[command(flatten)]
        sort: Sort,
        /// What was done about it, or is to be
        #[arg(long, value_name = "TEXT")]
        resolution: Option<String>,
    },
    /// Show the goal, where the work stands, what was learned and done, and what is next
    Recap,
    /// Print a guide to method, or list them
    #[command(after_help = "Example:\n  pace doctrine planning")]
    Doctrine {
        /// Which one
        name: Option<String>,
    },
}

#[derive(Debug, Args)]
#[group(multiple = false)]
pub struct Sort {
    /// Something learned
    #[arg(long)]
    finding: bool,
    /// A problem that is not solved
    #[arg(long)]
    open: bool,
    /// A limit to live with; settles the open finding that has these words
    #[arg(long)]
    limit: bool,
    /// A problem that is solved; settles the open finding that has these words
    #[arg(long)]
    resolved: bool,
    /// A failure; the same words again count as the next attempt
    #[arg(long)]
    error: bool,
    /// Something that the user had to put right
    #[arg(long)]
    correction: bool,
}

impl Sort {
    fn kind(&self) -> NoteKind {
        let kinds = [
            (self.finding, NoteKind::Finding),
            (self.open, NoteKind::Open),
            (self.limit, NoteKind::Limit),
            (self.resolved, NoteKind::Resolved),
            (self.error, NoteKind::Error),
            (self.correction, NoteKind::Correction),
        ];
        kinds.into_iter().find(|(chosen, _)| *chosen).map_or(NoteKind::Progress, |(_, kind)| kind)
    }
}

pub fn run(command: Command, project: &Project, out: Out) -> Result<Exit> {
    let reader = project.actor();
    Ok(match command {
        Command::Decide { id, retire: Some(reason), .. } => {
            out.show(&project.retire(&id, &reason)?, |done| one_line(&done.message))
        }
        Command::Decide { id, text, reasoning, action, paths, supersedes, retire: None } => {
            let [statement, reasoning, action] = [text, reasoning, action].map(Option::unwrap_or_default);
            let decided =
                project.decide(&NewDecision { id, statement, reasoning, action, paths, supersedes })?;
            out.show(&decided, |done| one_line(&done.message))
        }
        Command::Why { words, limit } => {
            let answer = project.why(&words.join(" "), limit)?;
            for problem in &answer.problems {
                remark(&format!(
                    "{} {}",
                    paint(BUSY, "warning:"),
                    pace_core::base::text::escape_for_model(problem, 500)
                ));
            }
            out.show(&answer, |answer| {
                let kind = answer.kind.map(|kind| format!("Kind of file: {kind}\n")).unwrap_or_default();
                kind + &answer.past.as_ref().map(|past| changed_by(past, reader) + "\n").unwrap_or_default()
                    + &found(answer, reader)
            })
        }
        Command::Note { text, sort, resolution } => {
            out.receipt(&project.note(&Note { kind: sort.kind(), text, resolution })?)
        }
        Command::Recap => out.show(&project.recap()?, |recap| answered(recap, reader)),
        Command::Doctrine { name: None } => {
            out.show(&project.doctrines()?, |all| all.iter().map(listed).collect())
        }
        Command::Doctrine { name: Some(name) } => {
            out.show(&project.doctrine(&name)?, |doctrine| match reader {
                Actor::Agent(_) => doctrine.spoken(),
                _ => doctrine.text.lines().map(|line| one_line(line) + "\n").collect(),
            })
        }
    })
}

/// Headings with lines under them, all from files. An agent gets them framed as data.
fn outline(sections: impl Iterator<Item = (String, Vec<String>)>, reader: Actor) -> String {
    if matches!(reader, Actor::Agent(_)) {
        let items = |lines: Vec<String>| lines.into_iter().map(|line| format!("- {line}"));
        return data(sections.flat_map(|(heading, lines)| std::iter::once(heading).chain(items(lines))));
    }
    let section = |(heading, lines): (String, Vec<String>)| {
        lines
            .iter()
            .fold(paint(BOLD, one_line(&heading)), |text, line| format!("{text}\n  {}", one_line(line)))
    };
    sections.map(section).collect::<Vec<_>>().join("\n")
}

fn changed_by(past: &pace_core::decisions::past::Past, reader: Actor) -> String {
    let day = |at: jiff::Timestamp| at.to_zoned_datetime(jiff::tz::TimeZone::system()).date();
    let line = past.line.map(|line| match &past.commit {
        Some(commit) => {
            let from = format!(
                "Line {line} is from commit {:.8}, by {} on {}",
                commit.id,
                commit.author,
                day(commit.at)
            );
            (from, vec![commit.subject.clone()])
        }
        None => (format!("Line {line} is not committed"), Vec::new()),
    });
    let work = past.work.iter().map(|work| {
        let (name, approval) = match (&work.plan, &work.plan_title) {
            (Some(plan), Some(title)) => (
                format!("phase {} \"{}\" of \"{title}\" ({plan})", work.id, work.title),
                Some(work.approval.as_deref().unwrap_or("none is recorded")),
            ),
            _ => (format!("the fix \"{}\"", work.title), None),
        };
        let facts = work
            .goal
            .iter()
            .map(|goal| format!("Goal: {goal}"))
            .chain(approval.map(|by| format!("Approval: {by}")));
        let decided = work
            .decisions
            .iter()
            .map(|decision| format!("Decided: {} ({})", decision.statement, decision.id));
        (format!("Changed on {} by {name}", day(work.at)), facts.chain(decided).collect())
    });
    let rest = match (past.work.len(), past.left_out) {
        (0, 0) => Some("No fix or phase is recorded as changing it.".into()),
        (_, 0) => None,
        (_, more) => Some(format!("{more} more changed it earlier; --limit shows them.")),
    };
    outline(line.into_iter().chain(work).chain(rest.map(|rest| (rest, Vec::new()))), reader)
}

fn found(answer: &Answer, reader: Actor) -> String {
    if answer.decisions.is_empty() && answer.left_out == 0 {
        let none = if answer.past.is_some() { "No decision names its path." } else { "No decision matches." };
        return format!("{none} `pace decide ID \"text\"` records one.");
    }
    let section = |decision: &Decision| {
        let date = decision.date.map(|date| date.to_string());
        let work = Some(decision.work.clone()).filter(|work| !work.is_empty() && !decision.is_row());
        let from =
            [Some(decision.source.clone()), date, work].into_iter().flatten().collect::<Vec<_>>().join(", ");
        // A record may run to pages, and its file is named below.
        let why = excerpt(&decision.reasoning, if decision.has_own_file() { usize::MAX } else { 400 });
        let fields = [
            ("Corrected", &decision.corrections.join("; ")),
            ("Why", &why),
            ("Do", &decision.action),
            ("Paths", &decision.paths.join(", ")),
            ("From", &from),
        ];
        let lines = fields
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(label, text)| format!("{label}: {text}"));
        (format!("{}: {}", decision.id, decision.statement), lines.collect())
    };
    let more =
        (answer.left_out > 0).then(|| paint(DIM, format!("\n{} more; --limit shows them.", answer.left_out)));
    outline(answer.decisions.iter().map(section), reader) + &more.unwrap_or_default()
}

fn answered(recap: &Recap, reader: Actor) -> String {
    let mut answers = recap.answers().into_iter().filter(|(_, lines)| !lines.is_empty()).peekable();
    let known = match answers.peek() {
        Some(_) => outline(answers.map(|(question, lines)| (question.into(), lines.to_vec())), reader),
        None => "No work is active.".into(),
    };
    format!("{known}\n{}", next(&recap.next))
}

fn listed(doctrine: &Doctrine) -> String {
    let required = if doctrine.need == Need::Required { " (required)" } else { "" };
    let file = doctrine.file.as_ref().map(|file| paint(DIM, format!("  {}", one_line(file.as_str()))));
    format!("{:<10} {}{required}{}\n", doctrine.name, doctrine.moment, file.unwrap_or_default())
}
