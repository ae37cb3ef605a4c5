//! The `pace` program: arguments and rendering. It holds no rule.

mod args;
mod commands;
mod hook;
mod manual;
mod output;
#[cfg(test)]
mod shown;
mod tui;
mod watch;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    hook::intercept();
    let cli = args::Cli::try_parse().unwrap_or_else(|error| manual::explain(error));
    let out = output::Out { json: cli.json };
    commands::run(cli, out).unwrap_or_else(|error| out.fail(&error)).into()
}
