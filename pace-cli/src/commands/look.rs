//! Commands that show, and change nothing.

use clap::Subcommand;
use pace_core::Result;
use pace_core::base::text::one_line;
use pace_core::commands::overview::PlanLine;
use pace_core::commands::report::ReportFormat;
use pace_core::hooks::rules::{RULES, Rule};
use pace_runtime::Project;
use unicode_width::UnicodeWidthStr;

use super::status;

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
    /// Describe the branch's work for a reviewer, with what needs a look first
    #[command(
        after_help = "Examples:\n  pace report --since origin/main\n  pace report --format html > report.html"
    )]
    Report {
        /// Markdown for a pull request, one page with a timeline, or Markdown that also goes to a GitHub job's summary
        #[arg(long, default_value = "markdown", value_parser = ["markdown", "html", "json", "github"])]
        format: String,
        /// The branch that this one started from [default: found by pace; with none, the report is on the plan]
        #[arg(long, value_name = "BASE", num_args = 0..=1, default_missing_value = "")]
        since: Option<String>,
    },
    /// Show what has happened in all plans and fixes, what was refused, and the totals
    #[command(after_help = "Examples:\n  pace log 50\n  pace log --since yesterday")]
    Log {
        /// How many of the latest entries [default: 20, or all with --since]
        count: Option<usize>,
        /// From this time on: a date, today, yesterday, or a time ago such as 3d
        #[arg(long, value_name = "WHEN")]
        since: Option<String>,
        /// Only the totals
        #[arg(long, conflicts_with = "count")]
        totals: bool,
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
            let report = project.report(since.as_deref())?;
            // JSON is the report's data, and no rendering of it.
            let format: Option<ReportFormat> = serde_json::from_value(format.into()).ok();
            if format == Some(ReportFormat::Github) {
                super::branch::summarise(&report);
            }
            Out { json: out.json || format.is_none() }
                .show(&report, |report| report.render(format.unwrap_or_default()))
        }
        Command::Log { since, totals: true, .. } => {
            out.show(&project.log(0, since.as_deref())?.1, super::log::sum)
        }
        Command::Log { count, since, .. } => {
            let (entries, totals) = project
                .log(count.unwrap_or(if since.is_some() { usize::MAX } else { 20 }), since.as_deref())?;
            out.show(entries.as_slice(), |entries| super::log::text(entries, &totals))
        }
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
