//! A `pace` command inside a shell command.

use camino::Utf8PathBuf;

use super::{Call, Loosens, Subcommand};

/// A `pace` command inside a shell command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PaceCall {
    /// The directory that it acts in.
    pub dir: Utf8PathBuf,
    /// The plan that it names.
    pub plan: Option<String>,
    /// Its subcommand.
    pub command: Subcommand,
    args: Vec<String>,
}

impl PaceCall {
    /// Reads `call` as a pace command that does something, which asking for help does not.
    pub fn of(call: &Call) -> Option<Self> {
        if call.program != "pace" {
            return None;
        }
        let (mut dir, mut plan, mut args) = (call.dir.clone(), None, Vec::new());
        let mut words = call.args.iter();
        while let Some(word) = words.next() {
            let mut value_of = |flag: &str| match word.strip_prefix(flag)? {
                "" => words.next().map(String::as_str),
                joined => Some(joined.trim_start_matches('=')),
            };
            if let Some(value) = value_of("-C") {
                dir = dir.join(value);
            } else if let Some(value) = value_of("--plan") {
                plan = Some(value.to_owned());
            } else if value_of("--agent").is_none() {
                args.push(word.clone());
            }
        }
        let command = Subcommand::named(&args.remove(args.iter().position(|arg| !arg.starts_with('-'))?))?;
        // The hook entry reads its own arguments, and has no help to show.
        let helps = command != Subcommand::Hook && args.iter().any(|arg| arg == "--help" || arg == "-h");
        (!helps).then_some(Self { dir, plan, command, args })
    }

    /// Whether it changes what pace enforces, which only a person may do.
    pub(crate) fn loosens(&self) -> bool {
        match self.command.facts().loosens {
            Loosens::Never => false,
            Loosens::Unless(flag) => !self.has(flag),
            Loosens::WithValue => self.operands().count() > 1,
        }
    }

    pub(crate) fn has(&self, flag: &str) -> bool {
        self.args.iter().any(|arg| arg == flag)
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = &String> {
        self.args.iter().filter(|arg| !arg.starts_with('-'))
    }
}
