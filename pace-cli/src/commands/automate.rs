//! Commands for scripts, CI and hosts.

use camino::Utf8PathBuf;
use clap::{Subcommand, ValueEnum};
use pace_core::Result;
use pace_core::base::text::one_line;
use pace_core::records::ledger::Entry;
use pace_runtime::{Attest, CheckOptions, Project};

use super::{branch, pwf, verdict};
use crate::output::{Exit, Out, remark};
use crate::watch::Console;

const VERDICTS: &str = "Exit codes: 0 complete, 1 incomplete, 2 error, 3 no plan or no phases.

Examples:
  pace check-complete docs/plan.md
  pace check-complete --since origin/main --run";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Say whether the plan or the branch is complete, by exit code too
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
        /// Judge the branch: all that differs from the merge base with BASE [default BASE: the branch it started from]
        #[arg(long, value_name = "BASE", num_args = 0..=1, default_missing_value = "")]
        since: Option<String>,
        /// Accept, for this run, that the tests as they stood fail
        #[arg(long, value_name = "REASON", requires_all = ["since", "run"])]
        tests_changed: Option<String>,
        /// For pre-commit: run the checks of the branch's phases that have not passed on the files as they are
        #[arg(long, requires = "since")]
        git_hook: bool,
        /// How to print the verdict
        #[arg(long, default_value = "text")]
        format: Format,
        /// Act as the stop hook of a gated plan: print a block decision or advice, and exit 0
        #[arg(long, conflicts_with_all = ["run", "all", "since"])]
        gate: bool,
    },
    /// Vouch for the plan's text, so that it is not injected once its substance changes
    #[command(hide = true, after_help = "Example:\n  pace attest --show")]
    Attest {
        /// Show the attestation, and whether the plan still matches it
        #[arg(long)]
        show: bool,
        /// Remove the attestation
        #[arg(long, conflicts_with = "show")]
        clear: bool,
    },
    /// Print the directory of the plan that commands here act on
    #[command(after_help = "Example:\n  pace resolve-plan-dir --json")]
    ResolvePlanDir {
        /// A project's .planning directory [default: this project's]
        planning_dir: Option<Utf8PathBuf>,
        /// Only print PWF_PLAN_AMBIGUOUS_V1 if several plans are open and nothing chooses
        #[arg(long, hide = true)]
        check_ambiguity: bool,
    },
    /// Add to a plan's ledger, or read it
    #[command(subcommand)]
    Ledger(Ledger),
    /// Answer one hook payload on standard input; hosts run this
    #[command(after_help = "Example:\n  pace hook < payload.json")]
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
        /// What sort of event, such as progress, phase_complete, error or note
        event: String,
        /// What happened
        #[arg(allow_hyphen_values = true)]
        summary: String,
        /// The phase that it concerns
        #[arg(long, default_value = "", hide_default_value = true)]
        phase: String,
        /// The files that it concerns
        #[arg(long, value_name = "FILE,…", value_delimiter = ',')]
        files: Vec<String>,
    },
    /// Print the state of the run, in a form that stays the same while nothing happens
    #[command(after_help = "Example:\n  pace ledger summary --json")]
    Summary {
        /// A plan's directory [default: the project's plan]
        plan_dir: Option<Utf8PathBuf>,
    },
    /// Print the latest events of all agents
    #[command(after_help = "Example:\n  pace ledger show 50")]
    Show {
        /// How many
        #[arg(default_value_t = 20)]
        count: usize,
    },
}

pub fn run(command: Command, project: &Project, out: Out) -> Result<Exit> {
    match command {
        Command::CheckComplete { file, run, all, since, tests_changed, git_hook, format, gate } => {
            let options = CheckOptions { file, run, all, since, tests_changed, git_hook };
            if gate {
                return Ok(pwf::gate(&options, project, out));
            }
            let mut console = Console::logging(project);
            let is_summarised = format == Format::Github && options.since.is_some() && options.file.is_none();
            let judgement = match branch::job_summary().filter(|_| is_summarised) {
                Some(_) => project.review(&options, &mut console).map(|(judgement, report)| {
                    branch::summarise(&report);
                    judgement
                }),
                None => project.check_complete(&options, &mut console),
            };
            console.end_line();
            let judgement = judgement?;
            Out { json: out.json || format == Format::Json }.show(&judgement, |judgement| {
                match (format, &judgement.branch) {
                    (Format::Github, Some(account)) => {
                        branch::github(judgement, account, &project.root_in_repository())
                    }
                    (Format::Github, None) => verdict::github(judgement, &project.root_in_repository()),
                    (_, Some(account)) => branch::text(judgement, account),
                    (_, None) => pwf::report(judgement),
                }
            });
            Ok(judgement.verdict.into())
        }
        Command::Attest { show: true, .. } => pwf::attest(Attest::Show, project, out),
        Command::Attest { clear, .. } => {
            pwf::attest(if clear { Attest::Clear } else { Attest::Lock }, project, out)
        }
        Command::ResolvePlanDir { planning_dir, check_ambiguity } => {
            let project = planning_dir.map_or_else(|| Ok(project.clone()), |dir| project.within(&dir))?;
            if check_ambiguity {
                let word = |&ambiguous: &bool| {
                    if ambiguous { "PWF_PLAN_AMBIGUOUS_V1".into() } else { String::new() }
                };
                return Ok(out.show(&project.is_ambiguous()?, word));
            }
            let resolved = project.resolve_plan_dir()?;
            if resolved.is_none() {
                remark("There is no open plan.");
            }
            out.show(&resolved, |resolved| resolved.iter().map(|found| found.dir.as_str()).collect());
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
        Ledger::Summary { plan_dir } => {
            let project = plan_dir.map_or_else(|| Ok(project.clone()), |dir| project.at_plan(&dir));
            let summary = project.and_then(|project| project.ledger_summary()).inspect_err(|error| {
                let block = format!(
                    "=== RUN LEDGER ===\nledger: unavailable ({})\n==================",
                    one_line(&error.message)
                );
                crate::output::print(if out.json { "" } else { &block });
            });
            out.show(&summary?, ToString::to_string)
        }
        Ledger::Show { count } => out.show(&project.ledger(count)?, |records| {
            let row = |record: &pace_core::records::ledger::Record| {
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
