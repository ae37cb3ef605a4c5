//! Setting pace up, and trying it.

use camino::Utf8PathBuf;
use clap::Subcommand;
use pace_core::config::Config;
use pace_core::rules::RULES;
use pace_core::text::one_line;
use pace_core::{Error, Result};
use pace_runtime::{Initialized, Project};

use crate::output::{Exit, Out, next};

const SETTINGS: &str = "Settings:
  verify          the check for phases with none of their own, and for fixes
  verify_timeout  seconds that one check may take
  verify_ignore   globs of files whose changes do not void evidence, separated by commas
  strictness      advise, standard or strict
  approval        on or off
  fix_files       files that a fix may change
  fix_edits       edits that a fix may make
  rules.NAME      off, warn or deny for one rule; `pace explain` lists them

Examples:
  pace settings verify \"cargo test\"
  pace settings rules.outside-scope deny";

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Turn pace on in this directory
    Init {
        /// The project's check [default: the one that its manifest suggests]
        #[arg(long, value_name = "COMMAND")]
        verify: Option<String>,
        /// Show what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Show the settings, or set one
    #[command(after_help = SETTINGS)]
    Settings {
        /// The setting
        key: Option<String>,
        /// Its new value
        value: Option<String>,
    },
    /// Make a plan of any Markdown plan
    #[command(after_help = "Example:\n  pace import docs/plans/search.md")]
    Import {
        /// The Markdown file, which is left as it is
        file: Utf8PathBuf,
    },
    /// Watch a scripted agent meet pace, in a temporary project
    Demo,
}

pub fn run(command: Command, project: &Project, out: Out) -> Result<Exit> {
    Ok(match command {
        Command::Init { verify, dry_run } => {
            out.show(&project.init(verify.as_deref(), dry_run)?, initialized)
        }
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
        Command::Import { file } => super::work::created(out, &project.import(&file)?),
        Command::Demo => super::demo::play()?,
    })
}

/// Every setting under the name that sets it, with each rule's level as it applies.
pub fn settings(config: &Config) -> impl Iterator<Item = (String, serde_json::Value)> {
    let plain = match serde_json::json!(config) {
        serde_json::Value::Object(plain) => plain,
        _ => Default::default(),
    };
    let rules =
        RULES.iter().map(|rule| (format!("rules.{}", rule.name), serde_json::json!(config.level(rule))));
    plain.into_iter().filter(|(key, _)| key != "rules").chain(rules)
}

fn initialized(done: &Initialized) -> String {
    let check = match (&done.verify, done.proposed_from) {
        (Some(check), Some(manifest)) => format!("The project's check is `{check}`, going by {manifest}."),
        (Some(check), None) => format!("The project's check is `{}`.", one_line(check)),
        (None, _) => "There is no project check yet; `pace settings verify \"COMMAND\"` sets one.".into(),
    };
    format!("pace is on in {}.\n{check}\n{}", done.root, next("Start your agent."))
}
