//! The commands, in the groups that `--help` shows.

mod approve;
pub mod automate;
mod demo;
pub mod look;
pub mod parallel;
pub mod remember;
pub mod setup;
mod status;
mod verdict;
pub mod work;

use std::io::IsTerminal;

use pace_core::Result;
use pace_runtime::Project;

use crate::args::{Cli, Command};
use crate::output::{Exit, Out};

pub fn run(cli: Cli, out: Out) -> Result<Exit> {
    let mut project = Project::open(cli.dir.as_deref().unwrap_or(".".as_ref()))?;
    if let Some(plan) = cli.plan {
        project = project.with_plan(plan);
    }
    if let Some(name) = &cli.agent {
        project = project.with_agent(name)?;
    }
    if std::io::stdin().is_terminal() {
        project = project.at_terminal();
    }
    let command = cli.command.unwrap_or(Command::Look(look::Command::Status { line: false }));
    match command {
        Command::Work(_) => setup::upkeep::restore_hooks(&project),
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
        Command::Look(command) => look::run(command, &project, out),
        Command::Automate(command) => automate::run(command, &project, out),
    }
}
