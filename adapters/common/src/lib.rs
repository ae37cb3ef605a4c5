//! What the host adapters have in common. An adapter translates; it holds no rule and does no I/O.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

mod json;
mod paths;
pub mod payload;
pub mod plugin;
pub mod reply;
pub mod setup;
pub mod tools;

use pace_core::Result;
use pace_core::event::{Event, HostTraits, Syntax};
use serde_json::{Value, json};

pub use json::{Json, Object};
pub use paths::{from_drive, portable};
pub use reply::Answer;
pub use setup::{Registration, Setup};

/// Looks up a variable in the environment of the hook or command.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A program that runs a coding agent and calls hooks.
pub trait Host: Sync {
    /// The fixed facts about it.
    fn profile(&self) -> &'static Profile;

    /// Whether it sent `payload`, given that no host before it in pace's list did.
    fn recognises(&self, payload: &Object) -> bool;

    /// What `payload` says; `None` for an event that pace has no use for.
    fn event(&self, payload: &Object, env: Env) -> Result<Option<Event>>;

    /// The folders that the session has open, where it can have several.
    fn workspace_roots(&self, _payload: &Object) -> Vec<String> {
        Vec::new()
    }

    /// The exact text that it accepts as `answer`.
    fn reply(&self, answer: &Answer) -> String {
        answer.in_claude_form()
    }

    /// Why one of its settings files, with this content, keeps hooks from running.
    fn obstacles(&self, _file: &str, _settings: &Value) -> Vec<String> {
        Vec::new()
    }

    /// A payload like the one that it sends before it writes `file` in `project`.
    fn sample_write(&self, project: &str, file: &str) -> Value;

    /// The element of a hooks file's list for `event` that runs `command`.
    fn entry(&self, _event: &str, command: &str) -> Value {
        json!({"hooks": [setup::handler(command)]})
    }

    /// What its committed hooks run. That must not lock out someone who has no pace.
    fn shared_command(&self) -> &'static str {
        setup::TOLERANT_COMMAND
    }

    /// Whether the person always sees a notice from a session's start. Where not, the agent passes it on.
    fn shows_notices(&self) -> bool {
        true
    }

    /// The source of its plugin, in parts, if it has plugins in place of hooks.
    fn plugin(&self) -> Option<[&'static str; 2]> {
        None
    }

    /// Whether it writes an ignore file for its own folder, but only if there is none. pace's then goes further in.
    fn writes_ignore_file(&self) -> bool {
        false
    }

    /// The element of `permissions.allow` that lets the agent run `pace <subcommand>` unasked.
    fn permission(&self, _subcommand: &str) -> Option<String> {
        None
    }

    /// Whether the content of its trust file covers `hooks`.
    fn trusts(&self, _store: &Value, _hooks: &Registration) -> bool {
        true
    }
}

/// The fixed facts about a host.
#[derive(Debug)]
pub struct Profile {
    /// Its name for people.
    pub title: &'static str,
    /// What the rules must allow for.
    pub traits: HostTraits,
    /// The names that start it: programs, and packages for `npx`.
    pub programs: &'static [&'static str],
    /// The arguments that make it speak into an existing session.
    pub resume_arguments: &'static [&'static str],
    /// The variable that holds the session's id in the agent's shell.
    pub session_variable: Option<&'static str>,
    /// The variable that marks the agent's shell even where there is no id.
    pub shell_variable: &'static str,
    /// The language of its usual shell tool on Windows, whatever it calls that tool.
    pub windows_shell: Syntax,
    /// How the paths of the files that can add or silence hooks end. `*` stands for part of a file name.
    pub settings_files: &'static [&'static str],
    /// The names of those that may have comments. In any other, a comment silences every hook.
    pub commented_files: &'static [&'static str],
    /// Whether it reads JSON settings that start with a byte order mark.
    pub reads_bom: bool,
    /// What to install.
    pub setup: Setup,
}

/// Those of `switches` (a JSON pointer, and the value that silences hooks) that `settings` has thrown.
pub fn thrown_switches(settings: &Value, switches: &[(&str, bool)]) -> Vec<String> {
    let thrown =
        switches.iter().filter(|(pointer, off)| settings.pointer(pointer) == Some(&Value::Bool(*off)));
    thrown.map(|(pointer, off)| format!("`{}` is {off}", pointer[1..].replace('/', "."))).collect()
}
