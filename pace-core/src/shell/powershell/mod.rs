//! Follows PowerShell text, as the rest of `shell` follows POSIX text, and records into the same analysis.
//!
//! `parser` makes a `tree` of the text and `session` follows it. `cmdlets` and `dotnet` know what PowerShell's
//! own commands and methods do. Other programs are looked up in the table that both shells share.

mod cmdlets;
mod dotnet;
mod parameters;
mod parser;
mod session;
mod tree;
mod value;

use self::session::Session;
use super::state::Shell;

impl Shell<'_> {
    /// Follows text that PowerShell is thought to run. What it could not parse is most likely for Git Bash.
    pub fn source_powershell(&mut self, text: &str, stdin: &str) -> String {
        match self.spend(text.len()).then(|| parser::parse(text)).flatten() {
            Some(script) => Session::new(self).run(&script.body),
            None => self.source(text, stdin),
        }
    }

    /// Follows text for a shell that nobody named: POSIX, unless only PowerShell could make sense of it.
    pub fn source_either(&mut self, text: &str, stdin: &str) -> String {
        let script = may_be_powershell(text).then(|| parser::parse(text)).flatten();
        match script.filter(|script| script.is_distinctive) {
            Some(script) => Session::new(self).run(&script.body),
            None => self.source(text, stdin),
        }
    }

    /// Follows a line for cmd, whose commands for files PowerShell has under the same names.
    pub fn source_cmd(&mut self, line: &str, stdin: &str) -> String {
        const SWITCHES: [&str; 5] = ["/q", "/s", "/f", "/y", "/d"];
        let words = line.split(' ').filter(|word| !SWITCHES.iter().any(|it| it.eq_ignore_ascii_case(word)));
        let line = words.collect::<Vec<_>>().join(" ");
        let parts = line.split('%').enumerate();
        let parts =
            parts.map(|(at, part)| if at % 2 == 0 { part.into() } else { format!("${{env:{part}}}") });
        self.source_powershell(&parts.collect::<String>(), stdin)
    }
}

/// A quick look that spares nearly every POSIX command a second parser.
fn may_be_powershell(text: &str) -> bool {
    let has_variable =
        || text.split('$').skip(1).any(|rest| strip_env(rest).is_some() || rest.starts_with("null"));
    let mut words = text.split(|c: char| !c.is_ascii_alphabetic() && c != '-');
    text.starts_with('$') || text.contains("]::") || has_variable() || words.any(cmdlets::is_distinctive)
}

/// `NAME` from `env:NAME`, which is an environment variable both after a `$` and as a path.
fn strip_env(text: &str) -> Option<&str> {
    let (drive, name) = text.split_at_checked(4)?;
    drive.eq_ignore_ascii_case("env:").then(|| name.trim_start_matches(['/', '\\']))
}
