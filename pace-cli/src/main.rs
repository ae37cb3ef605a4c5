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
    // Hooks run on every tool call, and hosts read clap's exit code 2 as "block", so they never reach it.
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|word| word == "hook") {
        return hook::run(words.map(|word| word.to_string_lossy().into_owned()));
    }
    let cli = args::Cli::try_parse().unwrap_or_else(|error| manual::explain(error));
    let out = output::Out { json: cli.json };
    commands::run(cli, out).unwrap_or_else(|error| out.fail(&error)).into()
}
