//! Commands that show, and change nothing.

use clap::Subcommand;
use pace_core::Result;
use pace_core::base::text::one_line;
use pace_core::commands::overview::PlanLine;
use pace_core::commands::report::ReportFormat;
use pace_core::hooks::rules::{RULES, Rule};
use pace_core::records::log::LogEntry;
use pace_runtime::Project;
use unicode_width::UnicodeWidthStr;

use super::status;
use crate::args::one_of;
use crate::output::{BOLD, DIM, Exit, Out, paint, word};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show where the work stands, and what comes next
    #[command(after_help = "Example:\n  pace status --line")]
    Status {
        /// One short line, for a status bar
        #[arg(long)]
        line: bool,
    },
    /// List the plans
    #[command(visible_alias = "ls")]
    #[command(after_help = "Example:\n  pace list --all")]
    List {
        /// Closed plans too
        #[arg(long, short)]
        all: bool,
    },
    /// Describe the plan for a reviewer: checks, approvals, files and decisions
    #[command(
        after_help = "Examples:\n  pace report --since origin/main\n  pace report --format html > report.html"
    )]
    Report {
        /// Markdown for a pull request, or one page with a timeline
        #[arg(long, default_value = "markdown", value_parser = one_of::<ReportFormat>(&["markdown", "html"]))]
        format: ReportFormat,
        /// Count every file that differs from the merge base with BASE, whoever changed it
        #[arg(long, value_name = "BASE")]
        since: Option<String>,
    },
    /// Show the latest refusals, holds, warnings, fixes and failures
    #[command(after_help = "Example:\n  pace log 50")]
    Log {
        /// How many
        #[arg(default_value_t = 20)]
        count: usize,
    },
    /// Explain a rule, or list them all
    #[command(after_help = "Example:\n  pace explain no-active-work")]
    Explain {
        /// The name that a refusal gave
        rule: Option<String>,
    },
}

pub fn run(command: Command, project: &Project, out: Out) -> Result<Exit> {
    Ok(match command {
        Command::Status { line: false } => out.show(&project.status()?, status::text),
        Command::Status { line: true } => out.show(&project.status()?, status::line),
        Command::List { all } => out.show(project.list(all)?.as_slice(), |lines| plans(lines, all)),
        Command::Report { format, since } => {
            out.show(&project.report(since.as_deref())?, |report| report.render(format))
        }
        Command::Log { count } => out.show(project.log(count)?.as_slice(), log),
        Command::Explain { rule } => {
            // The rules can be explained even where the settings are broken.
            let config = project.settings().unwrap_or_default();
            match rule {
                Some(name) => out.show(Rule::named(&name)?, |rule| {
                    let (name, here) = (paint(BOLD, rule.name), word(config.level(rule.id)));
                    let levels = format!(
                        "Here: {here}. Standard: {}. Strict: {}.",
                        word(rule.standard),
                        word(rule.strict)
                    );
                    format!("{name}: {}\n\n{}\n\n{levels}", rule.summary, textwrap::fill(rule.page, 100))
                }),
                None => out.show(RULES, |_| {
                    RULES
                        .iter()
                        .map(|rule| {
                            format!("{:<18} {:<5} {}\n", rule.name, word(config.level(rule.id)), rule.summary)
                        })
                        .collect()
                }),
            }
        }
    })
}

fn plans(lines: &[PlanLine], all: bool) -> String {
    if lines.is_empty() {
        return if all {
            "There is no plan."
        } else {
            "There is no open plan. `pace list --all` shows closed ones."
        }
        .into();
    }
    let widest = lines.iter().map(|line| line.id.width()).max().unwrap_or(0);
    let row = |line: &PlanLine| {
        let (mark, pad) = (if line.active { '*' } else { ' ' }, " ".repeat(widest - line.id.width()));
        let state = match line {
            PlanLine { closed: true, .. } => " (closed)",
            PlanLine { in_progress: 1.., .. } => " (in progress)",
            _ => "",
        };
        let count = format!("{}/{}", line.complete, line.total);
        format!("{mark} {}{pad} {count:>6}  {}{}\n", line.id, one_line(&line.title), paint(DIM, state))
    };
    lines.iter().map(row).collect()
}

fn log(entries: &[LogEntry]) -> String {
    if entries.is_empty() {
        return "Nothing out of the ordinary has happened.".into();
    }
    let zone = jiff::tz::TimeZone::system();
    let row = |entry: &LogEntry| {
        let time = paint(DIM, entry.ts.to_zoned_datetime(zone.clone()).strftime("%F %T"));
        let rule = entry.rule.as_ref().map(|rule| format!("{}: ", one_line(rule))).unwrap_or_default();
        format!("{time} {:<7} {rule}{}\n", word(entry.kind), one_line(&entry.message))
    };
    entries.iter().map(row).collect()
}
