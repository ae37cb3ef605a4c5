//! What to install for a host, as data.

use serde_json::Value;

/// Where a host looks for hooks and skills, and what it needs there.
#[derive(Debug)]
pub struct Setup {
    /// Project files that show that the host is used, besides a folder named like `home`.
    pub signs: &'static [&'static str],
    /// Its folder in the user's home directory.
    pub home: &'static str,
    /// The variable that names another such folder.
    pub home_variable: Option<&'static str>,
    /// The project's hooks file for one person.
    pub personal_file: &'static str,
    /// The project's hooks file for everyone. Most hosts have only the one.
    pub shared_file: &'static str,
    /// The hooks file in `home`.
    pub user_file: &'static str,
    /// The events that pace listens to.
    pub events: &'static [&'static str],
    /// The `version` that a hooks file must state.
    pub version: Option<u32>,
    /// The folder, in a project or the home directory, that has its `skills`.
    pub skills_home: &'static str,
    /// Its slash commands: a path within `skills_home`, and the text.
    pub commands: &'static [(&'static str, &'static str)],
    /// Its model learns of pace too late, or not at all, without a section in `AGENTS.md`.
    pub needs_instructions: bool,
    /// The file in `home` that lists the installed `plugins`, if pace has a plugin for the host.
    pub plugin_file: Option<&'static str>,
    /// The file in `home` that records what the person trusts, if pace can read it.
    pub trust_file: Option<&'static str>,
    /// What the person must do in the host before the hooks run.
    pub trust_step: &'static str,
}

/// Hooks that a host runs only once the person trusts them.
#[derive(Debug)]
pub struct Registration<'a> {
    /// The project's directory.
    pub project: &'a str,
    /// The hooks file.
    pub file: &'a str,
    /// Each of pace's handlers: its event, the index of its group, and its index in that.
    pub handlers: Vec<(&'a str, usize, usize)>,
}

impl Registration<'_> {
    /// Whether the project is `folder` or lies in it.
    pub fn is_within(&self, folder: &str) -> bool {
        camino::Utf8Path::new(self.project).starts_with(folder)
    }
}

/// A handler that runs `command`.
pub fn handler(command: &str) -> Value {
    serde_json::json!({"type": "command", "command": command})
}
