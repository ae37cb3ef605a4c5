//! Setting pace up, and trying it.

mod doctor;
mod import;
mod install;
pub mod upkeep;

use camino::Utf8PathBuf;
use clap::Subcommand;
use pace_core::config::Config;
use pace_core::hooks::rules::RULES;
use pace_core::{Error, Result};
use pace_runtime::Project;

use crate::manual;
use crate::output::{Exit, Out};

pub const SETTINGS: &str = "Settings:
  verify          the check for phases with none of their own, and for fixes
  verify_timeout  seconds that one check may take
  verify_ignore   globs of files whose changes do not void evidence, separated by commas
  decisions       folders of decision records, besides the usual ones, separated by commas
  checks.PATTERN  the check for a change to those paths
  paths.KIND      globs of files of that kind: source, harness, test, prose, generated, planning
  strictness      advise, standard or strict
  approval        whether work waits for a person's approval: on or off
  fix_files       files that a fix may change
  min_version     the oldest release of pace that the project works with
  fix_lines       lines that a fix may change
  fix_edits       edits that a fix may make, if set
  base            the branch that others start from, where pace would not find it
  unplanned       what CI makes of a file that no fix or phase changed: list or fail
  planning        which work is planned first: none, medium or all
  questions       how much the agent asks at first: none, medium or thorough
  followup        how much it asks after your answers: none, medium or thorough
  explore_limit   reads + 2 × searches at which it is told to delegate
  journal_limit   reads, searches and edits after which it is told to take a note
  vault           an Obsidian vault, for all your projects (PACE_VAULT_PATH overrides it)
  gate_cap        stops in a row that a gated plan may hold
  layout          where new work is written: plans or artifacts
  language        of new artifacts: en or zh
  activation      explicit, or eager to turn on at signs of planned work, for all your projects
  rules.NAME      off, warn or deny for one rule; `pace explain` lists them

Examples:
  pace settings verify \"cargo test\"
  pace settings rules.outside-scope deny";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Turn pace on in this directory, and install its hooks
    #[command(after_help = "Example:\n  pace init --host claude --verify \"cargo test\"")]
    Init(install::Init),
    /// Remove the hooks and skills that init added, and keep plans and decisions
    #[command(after_help = "Example:\n  pace uninstall --host codex --dry-run")]
    Uninstall(install::Target),
    /// Check that each host really calls pace, and that the plan can be read
    #[command(after_help = "Example:\n  pace doctor --fix")]
    Doctor {
        /// Install again where that repairs something
        #[arg(long)]
        fix: bool,
    },
    /// Let everything pass in this checkout for a while
    #[command(after_help = "Example:\n  pace pause 30m")]
    Pause {
        /// For how long, up to 24h [default: 1h]
        #[arg(value_parser = crate::args::duration)]
        time: Option<jiff::SignedDuration>,
    },
    /// End a pause
    Resume,
    /// Show the settings, or set one
    #[command(after_help = SETTINGS)]
    Settings {
        /// The setting
        key: Option<String>,
        /// Its new value
        value: Option<String>,
    },
    /// Bring in a pm store or a Markdown plan, which is left as it is
    #[command(
        alias = "bridge",
        after_help = "Examples:\n  pace import --dry-run\n  pace import docs/plans/search.md\n  gh issue view 12 --json body --jq .body | pace import -"
    )]
    Import {
        /// A Markdown plan, - for standard input, or pm's directory [default: .pm, or else the newest new plan in docs/plans]
        file: Option<Utf8PathBuf>,
        /// A design note to take decisions from [default: the one named after the plan]
        #[arg(long, value_name = "FILE")]
        spec: Option<Utf8PathBuf>,
        /// Show what would come across, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Watch a scripted agent meet pace, in a temporary project
    Demo,
    /// Print the script that completes pace's commands in a shell
    #[command(
        after_help = "Example:\n  pace completions bash > ~/.local/share/bash-completion/completions/pace"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the man pages into a directory
    #[command(after_help = "Example:\n  pace man ~/.local/share/man/man1")]
    Man {
        /// The directory, which is made if need be
        #[arg(value_name = "DIR")]
        into: Utf8PathBuf,
    },
}

pub fn run(command: Command, project: &Project, out: Out) -> Result<Exit> {
    Ok(match command {
        Command::Init(init) => install::init(&init, project, out)?,
        Command::Uninstall(target) => install::uninstall(&target, project, out)?,
        Command::Pause { time } => out.receipt(&project.pause(time)?),
        Command::Resume => out.receipt(&project.resume()?),
        Command::Doctor { fix } => doctor::run(fix, project, out)?,
        Command::Settings { key: None, .. } => out.show(&project.settings()?, |config| {
            settings(config).map(|(key, value)| format!("{key} = {value}\n")).collect()
        }),
        Command::Settings { key: Some(key), value } => {
            let config = value.map_or_else(|| project.settings(), |value| project.set(&key, &value))?;
            let unknown =
                || Error::not_found(format!("there is no setting {key:?}"), "`pace settings` lists them.");
            let (_, value) = settings(&config).find(|(name, _)| *name == key).ok_or_else(unknown)?;
            out.show(&value, |value| format!("{key} = {value}"))
        }
        Command::Import { file, spec, dry_run } => {
            let text = file.as_ref().filter(|file| *file == "-").map(|_| import::from_stdin()).transpose()?;
            let import = pace_core::commands::import::Import {
                file: file.filter(|_| text.is_none()),
                text,
                spec,
                dry_run,
            };
            out.show(&project.import(&import)?, import::text)
        }
        Command::Demo => super::demo::play()?,
        Command::Completions { shell } => out.show(&manual::completions(shell), String::clone),
        Command::Man { into } => out.show(&manual::write_man_pages(&project.dir().join(&into))?, |count| {
            format!("Wrote {count} pages to {into}.")
        }),
    })
}

/// Every setting under the name that sets it, with each rule's level as it applies.
pub fn settings(config: &Config) -> impl Iterator<Item = (String, serde_json::Value)> {
    let plain = match serde_json::json!(config) {
        serde_json::Value::Object(plain) => plain,
        _ => Default::default(),
    };
    let rules =
        RULES.iter().map(|rule| (format!("rules.{}", rule.name), serde_json::json!(config.level(rule.id))));
    let entries = |(key, value): (String, serde_json::Value)| match value {
        serde_json::Value::Object(table) => {
            table.into_iter().map(|(name, it)| (format!("{key}.{name}"), it)).collect()
        }
        value => vec![(key, value)],
    };
    plain.into_iter().filter(|(key, _)| key != "rules").flat_map(entries).chain(rules)
}
