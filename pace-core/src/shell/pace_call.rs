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
    /// The name that it works under.
    pub agent: Option<String>,
    /// Its subcommand.
    pub command: Subcommand,
    /// See [`Call::stage`].
    pub stage: usize,
    /// How many pace calls come before it in the shell command.
    pub position: usize,
    is_literal: bool,
    args: Vec<String>,
}

/// What a pace command was given.
#[derive(Debug, Default)]
pub(crate) struct Arguments<'a> {
    operands: Vec<&'a str>,
    /// Each option's name, without its dashes, and its value.
    pub options: Vec<(&'a str, &'a str)>,
}

impl<'a> Arguments<'a> {
    /// The operand at `index`, counted from 0.
    pub fn operand(&self, index: usize) -> Option<&'a str> {
        self.operands.get(index).copied()
    }

    /// The values of the option `name`.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |(option, _)| *option == name).map(|(_, value)| *value)
    }

    /// The value of an option that is given once.
    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.values(name).next()
    }
}

impl PaceCall {
    /// Reads `call` as a pace command that does something, which asking for help does not.
    pub fn of(call: &Call) -> Option<Self> {
        if call.program != "pace" {
            return None;
        }
        let (mut dir, mut plan, mut agent, mut args) = (call.dir.clone(), None, None, Vec::new());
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
            } else if let Some(value) = value_of("--agent") {
                agent = Some(value.to_owned());
            } else {
                args.push(word.clone());
            }
        }
        let command = Subcommand::named(&args.remove(args.iter().position(|arg| !arg.starts_with('-'))?))?;
        // The hook entry reads its own arguments, and has no help to show.
        let helps = command != Subcommand::Hook && args.iter().any(|arg| arg == "--help" || arg == "-h");
        (!helps).then_some(Self {
            dir,
            plan,
            agent,
            command,
            stage: call.stage,
            position: 0,
            is_literal: call.is_literal,
            args,
        })
    }

    /// The same, with its directory spelled as `dir`.
    pub fn in_dir(self, dir: Utf8PathBuf) -> Self {
        Self { dir, ..self }
    }

    /// Every pace command among `calls`, in order.
    pub fn all(calls: &[Call]) -> impl Iterator<Item = Self> {
        let numbered = calls.iter().filter(|call| call.program == "pace").enumerate();
        numbered.filter_map(|(position, call)| Some(Self { position, ..Self::of(call)? }))
    }

    /// Its arguments, if it has that many `operands` and no options but these `flags` and `valued` ones, and if the
    /// shell fills in no part of them.
    pub(crate) fn parsed(
        &self,
        operands: std::ops::RangeInclusive<usize>,
        flags: &[&str],
        valued: &[&str],
    ) -> Option<Arguments<'_>> {
        let (mut parsed, mut words) = (Arguments::default(), self.args.iter().map(String::as_str).peekable());
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix("--").or((word == "-t").then_some("template")) else {
                parsed.operands.push(Some(word).filter(|word| !word.starts_with('-'))?);
                continue;
            };
            let (name, joined) =
                option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
            if option.is_empty() {
                parsed.operands.extend(words.by_ref());
            } else if valued.contains(&name)
                && let Some(value) = joined.or_else(|| words.next_if(|next| !next.starts_with('-')))
            {
                parsed.options.push((name, value));
            } else if option == "json" || flags.contains(&option) {
                parsed.options.push((option, ""));
            } else {
                return None;
            }
        }
        (self.is_literal && operands.contains(&parsed.operands.len())).then_some(parsed)
    }

    /// Whether it changes what pace enforces, which only a person may do.
    pub(crate) fn loosens(&self) -> bool {
        match self.command.facts().loosens {
            Loosens::Never => false,
            Loosens::Always => true,
            Loosens::Unless(flag) => !self.has(flag),
            Loosens::WithValue => self.operands().count() > 1,
        }
    }

    /// Whether it has `option`, with its value after a space or a `=`.
    pub(crate) fn has_option(&self, option: &str) -> bool {
        self.args.iter().any(|arg| arg.split('=').next() == Some(option))
    }

    pub(crate) fn has(&self, flag: &str) -> bool {
        self.args.iter().any(|arg| arg == flag)
    }

    /// Whether it has an option other than those that every command takes.
    pub(crate) fn has_own_option(&self) -> bool {
        self.args.iter().any(|arg| arg.starts_with('-') && !["--", "--json"].contains(&arg.as_str()))
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = &String> {
        self.args.iter().filter(|arg| !arg.starts_with('-'))
    }
}
