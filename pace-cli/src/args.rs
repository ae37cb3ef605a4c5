//! The command line. Each group of commands defines its own arguments.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use jiff::SignedDuration;
use serde::de::DeserializeOwned;

use crate::commands::{automate, look, parallel, pm, remember, setup, work};

/// Keeps a coding agent to its plan, and accepts "done" only with proof.
#[derive(Debug, Parser)]
#[command(name = "pace", bin_name = "pace", version, max_term_width = 100)]
pub struct Cli {
    /// Act as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, help_heading = "Global options")]
    pub dir: Option<PathBuf>,
    /// Act on this plan and no other [env: PLAN_ID]
    #[arg(long, value_name = "ID", global = true, help_heading = "Global options")]
    pub plan: Option<String>,
    /// Work under this name, which owns claims and chooses the ledger [env: PACE_AGENT]
    #[arg(long, value_name = "NAME", global = true, help_heading = "Global options")]
    pub agent: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Work(work::Command),
    #[command(flatten)]
    Parallel(parallel::Command),
    #[command(flatten)]
    Remember(remember::Command),
    #[command(flatten)]
    Look(look::Command),
    #[command(flatten)]
    Automate(automate::Command),
    #[command(flatten)]
    Pm(pm::Command),
}

/// Takes one of `words`, as the value that it names in JSON and in the settings.
pub fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.to_lowercase().into()))
}

pub fn duration(text: &str) -> Result<SignedDuration, &'static str> {
    text.parse().map_err(|_| "give a time with its unit, such as 90s, 30m or 2h")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use pace_core::shell::Subcommand;

    #[test]
    fn the_rules_know_every_subcommand_by_each_of_its_names() {
        let cli = super::Cli::command();
        for command in cli.get_subcommands() {
            for name in command.get_all_aliases().chain([command.get_name()]) {
                assert_eq!(Subcommand::named(name).map(Subcommand::name), Some(command.get_name()));
            }
        }
        assert_eq!(cli.get_subcommands().count(), Subcommand::ALL.len());
    }
}
