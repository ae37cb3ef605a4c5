//! What to install for a host, as data.

use serde_json::Value;

/// The command that needs `pace` on the host's PATH.
pub const BARE_COMMAND: &str = "pace hook";

/// [`BARE_COMMAND`] where there is a `pace`, and a silent success where there is none.
///
/// One committed file serves sh and PowerShell, so this is both. A backslash escapes a quote only in sh: PowerShell
/// runs the first half and takes the rest for a comment, while sh takes the first half for text to throw away.
/// `pace hook` comes last because Cursor, which also runs Claude Code's hooks, may append the payload.
pub const TOLERANT_COMMAND: &str = r#"echo "\" | Out-Null; try { pace hook } catch {}; exit 0 #" >/dev/null; command -v pace >/dev/null || exit 0; exec pace hook"#;

/// Put before a line that prints a reply, this ends the command if there is a `pace`. It is both sh and PowerShell
/// in the same way as [`TOLERANT_COMMAND`].
pub const UNLESS_INSTALLED: &str = concat!(
    r#"echo "\" | Out-Null; if (Get-Command pace -ea 0) { exit 0 } <#" >/dev/null; command -v pace >/dev/null && exit 0 #>"#,
    "\n"
);

/// What someone without pace is told. It has no quote or `//`, which some hosts would misread.
pub const MISSING_NOTICE: &str = "This project uses pace, which is not installed, so nothing is enforced. To install it, run: uv tool install pace-py";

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
    /// The events that pace listens to, of which the first is a session's start.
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
