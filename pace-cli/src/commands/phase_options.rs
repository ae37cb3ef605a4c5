//! The options of `pace new` that describe phases, whose order matters.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use pace_core::commands::phases_from;
use pace_core::plan::NewPhase;

/// Each option's name, the name of its value, and its help.
const OPTIONS: [(&str, &str, &str); 4] = [
    (
        "phase",
        "TITLE",
        "A phase; give one for each [default: one for the options below, or else the template's]",
    ),
    ("task", "TEXT", "A task of the phase before it; give one for each"),
    ("files", "GLOB,…", "The files that this phase concerns"),
    ("verify", "COMMAND", "This phase's check [default: the project's]"),
];

/// The options with their values, in the order in which they were typed.
#[derive(Debug)]
pub struct PhaseOptions(Vec<(&'static str, String)>);

impl PhaseOptions {
    /// The phases of a plan called `title`.
    pub fn phases(&self, title: &str) -> Vec<NewPhase> {
        phases_from(title, self.0.iter().map(|(option, value)| (*option, value.as_str())))
    }
}

impl Args for PhaseOptions {
    fn augment_args(command: Command) -> Command {
        command.args(OPTIONS.map(|(name, value, help)| {
            Arg::new(name).long(name).value_name(value).help(help).action(ArgAction::Append)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for PhaseOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for (name, ..) in OPTIONS {
            let values = matches.get_many::<String>(name).into_iter().flatten();
            given.extend(
                matches
                    .indices_of(name)
                    .into_iter()
                    .flatten()
                    .zip(values)
                    .map(|(at, value)| (at, name, value)),
            );
        }
        given.sort();
        Ok(Self(given.into_iter().map(|(_, name, value)| (name, value.clone())).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}
