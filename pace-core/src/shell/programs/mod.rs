//! What a simple command does with its arguments. Each handler gives what the program prints.

mod args;
mod builtins;
mod editors;
mod files;
mod git;
mod git_losses;
mod readers;
mod table;
mod wrappers;

use self::args::Args;
pub use self::files::land;
use self::table::Kind;
use super::state::{Shell, UNKNOWN};

type Handler = fn(&mut Shell, &Args) -> String;

impl Shell<'_> {
    /// Follows one command, given as the program and its arguments.
    pub fn run(&mut self, words: &[String], stdin: &str) -> String {
        let Some((path, words)) = words.split_first() else { return UNKNOWN.into() };
        let (program, known) = identify(path);
        let (kind, valued) = known.unwrap_or((Kind::Known(unknown), ""));
        // Each letter of `-abc` becomes an option of its own.
        let options = |word: &String| if word.starts_with('-') { word.len().min(32) } else { 0 };
        self.spend(words.iter().map(|word| word.len() + 32 + 64 * options(word)).sum());
        self.deeper(stdin, |shell| {
            let args = Args::new(program, words, valued, stdin);
            match kind {
                Kind::Wrapper(operands) => return wrappers::wrapper(shell, &args, operands),
                Kind::Runner(handler) => return handler(shell, &args),
                Kind::Packages { manages, runs } => return wrappers::packages(shell, &args, manages, runs),
                _ => shell.record_call(program, words),
            }
            match kind {
                Kind::Known(handler) => handler(shell, &args),
                Kind::Declares => builtins::declare(shell, &args),
                Kind::Silent => String::new(),
                _ => harmless(shell),
            }
        })
    }
}

/// Whether the program at `path` takes assignments as arguments, as `export` does.
pub fn declares(path: &str) -> bool {
    matches!(table::lookup(path), Some((Kind::Declares, _)))
}

/// The base name of a program, and its entry. `./install` and `scripts/test` are not the system's programs.
fn identify(path: &str) -> (&str, Option<(Kind, &'static str)>) {
    let (dir, file) = path.rsplit_once(['/', '\\']).unwrap_or(("bin", path));
    let stem = file.rsplit_once('.').filter(|it| it.1.eq_ignore_ascii_case("exe")).map(|it| it.0);
    let name = stem.unwrap_or(file);
    let installed = dir.ends_with("bin") || stem.is_some() || name == "pace";
    (name, table::lookup(&name.to_ascii_lowercase()).filter(|_| installed))
}

fn unknown(shell: &mut Shell, args: &Args) -> String {
    match args.words {
        [only] if only == "--version" || only == "--help" => harmless(shell),
        _ => shell.opaque(),
    }
}

fn harmless(shell: &mut Shell) -> String {
    shell.acted = true;
    UNKNOWN.into()
}
