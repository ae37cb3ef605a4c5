//! Commands for scripts, CI and hosts.

use camino::Utf8PathBuf;
use clap::{Subcommand, ValueEnum};
use pace_core::Result;
use pace_core::ledger::Entry;
use pace_core::text::one_line;
use pace_runtime::{CheckOptions, Project};

use super::verdict;
use crate::output::{Exit, Out, remark};
use crate::watch::Console;

const VERDICTS: &str = "Exit codes: 0 complete, 1 incomplete, 2 error, 3 no plan or no phases.

Examples:
  pace check-complete docs/plan.md
  pace check-complete --since origin/main --run";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Say whether the plan is complete, by exit code too
    #[command(after_help = VERDICTS)]
    CheckComplete {
        /// A plan file [default: the project's plan]
        file: Option<Utf8PathBuf>,
        /// Run the checks, and trust no recorded result
        #[arg(long)]
        run: bool,
        /// Judge every open plan
        #[arg(long, conflicts_with = "file")]
        all: bool,
        /// Judge only the phases started or completed since the merge base with BASE
        #[arg(long, value_name = "BASE")]
        since: Option<String>,
        /// How to print the verdict
        #[arg(long, default_value = "text")]
        format: Format,
    },
    /// Print the directory of the plan that commands here act on
    ResolvePlanDir,
    /// Add to a plan's ledger, or read it
    #[command(subcommand)]
    Ledger(Ledger),
    /// Answer one hook payload on standard input; hosts run this
    Hook {
        /// The host that sent it [default: told from the payload]
        #[arg(long)]
        host: Option<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Github,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Ledger {
    /// Append an event
    #[command(
        after_help = "Example:\n  pace ledger append progress \"Parsed the header\" --agent worker-1 --phase 2"
    )]
    Append {
        /// progress, phase_complete, error, gate_block, attest or note
        event: String,
        /// What happened
        summary: String,
        /// The phase that it concerns
        #[arg(long, default_value = "", hide_default_value = true)]
        phase: String,
        /// The files that it concerns
        #[arg(long, value_name = "FILE,…", value_delimiter = ',')]
        files: Vec<String>,
    },
    /// Print the state of the run, in a form that stays the same while nothing happens
    Summary,
    /// Print the latest events of all agents
    Show {
        /// How many
        #[arg(default_value_t = 20)]
        count: usize,
    },
}

pub fn run(command: Command, project: &Project, out: Out) -> Result<Exit> {
    match command {
        Command::CheckComplete { file, run, all, since, format } => {
            let options = CheckOptions { file, run, all, since };
            let judgement = project.check_complete(&options, &mut Console::logging(project))?;
            Out { json: out.json || format == Format::Json }.show(&judgement, |judgement| match format {
                Format::Github => verdict::github(judgement, &project.root_in_repository()),
                _ => verdict::text(judgement),
            });
            Ok(judgement.verdict.into())
        }
        Command::ResolvePlanDir => {
            let resolved = project.resolve_plan_dir()?;
            if resolved.is_none() {
                remark("There is no open plan. `pace new \"title\"` makes one.");
            }
            out.show(&resolved, |resolved| resolved.iter().map(|found| found.place.dir.as_str()).collect());
            Ok(if resolved.is_some() { Exit::Success } else { Exit::NoPhases })
        }
        Command::Ledger(command) => ledger(command, project, out),
        Command::Hook { host } => {
            crate::hook::answer(host.as_deref(), false);
            Ok(Exit::Success)
        }
    }
}

fn ledger(command: Ledger, project: &Project, out: Out) -> Result<Exit> {
    Ok(match command {
        Ledger::Append { event, summary, phase, files } => {
            let appended =
                project.ledger_append(Entry { phase, event, summary, files, ..Entry::default() })?;
            out.show(&appended, |appended| {
                let (tick, entry) = (appended.record.tick, &appended.record.entry);
                format!(
                    "[ledger] tick {tick} -> {} (event={} agent={})",
                    appended.file, entry.event, entry.agent
                )
            })
        }
        Ledger::Summary => out.show(&project.ledger_summary()?, ToString::to_string),
        Ledger::Show { count } => out.show(&project.ledger(count)?, |records| {
            let row = |record: &pace_core::ledger::Record| {
                let Entry { agent, event, summary, .. } = &record.entry;
                format!(
                    "{:>4} {} {}\n",
                    record.tick,
                    record.ts,
                    one_line(&format!("{agent} {event}: {summary}"))
                )
            };
            records.iter().map(row).collect()
        }),
    })
}
