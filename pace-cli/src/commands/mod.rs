//! The commands, in the groups that `--help` shows.

mod approve;
pub mod automate;
mod branch;
mod demo;
mod log;
pub mod look;
pub mod parallel;
mod phase_options;
pub mod pm;
mod pwf;
pub mod remember;
mod rounds;
pub mod setup;
pub mod status;
mod verdict;
pub mod work;

use std::io::IsTerminal;

use clap::Parser;
use pace_core::Result;
use pace_runtime::Project;

use crate::args::{Cli, Command};
use crate::output::{Exit, Out};
use crate::tui;

pub fn run(cli: Cli, out: Out) -> Result<Exit> {
    let mut project = Project::open(cli.dir.as_deref().unwrap_or(".".as_ref()))?;
    if cli.dir.is_none() {
        project = project.pinned()?;
    }
    if let Some(plan) = cli.plan {
        project = project.with_plan(plan);
    }
    if let Some(name) = &cli.agent {
        project = project.with_agent(name)?;
    }
    if std::io::stdin().is_terminal() {
        project = project.at_terminal();
    }
    let command = match cli.command {
        Some(command) => command,
        None if !out.json && tui::suits(&project) => {
            setup::upkeep::restore_hooks(&project);
            return match tui::run(&project)? {
                tui::Leave::Quit => Ok(Exit::Success),
                tui::Leave::SetUp => run(Cli { dir: cli.dir, ..Cli::parse_from(["pace", "init"]) }, out),
            };
        }
        None => Command::Look(look::Command::Status { line: false }),
    };
    match command {
        Command::Work(_) | Command::Parallel(parallel::Command::Loop(_)) => {
            setup::upkeep::restore_hooks(&project)
        }
        Command::Look(look::Command::Status { line: false }) => {
            setup::upkeep::mention_missing_hooks(&project)
        }
        _ => {}
    }
    match command {
        Command::Setup(command) => setup::run(command, &project, out),
        Command::Work(command) => work::run(command, &project, out),
        Command::Parallel(command) => parallel::run(command, &project, out),
        Command::Remember(command) => remember::run(command, &project, out),
        Command::Pm(command) => pm::run(command, &project, out),
        Command::Look(command) => look::run(command, &project, out),
        Command::Automate(command) => automate::run(command, &project, out),
    }
}
