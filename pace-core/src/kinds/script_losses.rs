//! What git throws away in a shell script of the project's.

use camino::Utf8Path;

use super::conventions::words;
use crate::base::text::among;
use crate::shell::{self, Call, Discard};

/// The usual ways for a script to name its own directory.
const OWN_DIR: [&str; 5] = [
    r#"$(dirname "$0")"#,
    "$(dirname $0)",
    r#"$(dirname -- "$0")"#,
    r#"$(dirname "${BASH_SOURCE[0]}")"#,
    "${0%/*}",
];
const CLEANING: &str = "clean cleanup distclean reset nuke wipe purge fresh pristine";

/// What is lost when `call` runs `script`, the text of `file`. Every branch of a script is read as if it were taken,
/// so a script is left out where that would refuse an ordinary run of it.
pub(super) fn of(script: &str, file: &Utf8Path, call: &Call) -> Vec<Discard> {
    let has_choices = ["$1", "${1", "getopts"].iter().any(|choice| script.contains(choice));
    let asked = call.args.iter().chain([&call.program]).flat_map(|word| words(word));
    if !script.contains("git ") || has_choices && !asked.into_iter().any(|word| among(CLEANING, word)) {
        return Vec::new();
    }
    let dir = file.parent().unwrap_or(file).as_str();
    let script = OWN_DIR.iter().fold(script.to_owned(), |script, own_dir| script.replace(own_dir, dir));
    let script = shell::analyze(&script, &call.dir, None);
    let has_own_repository = script.calls.iter().any(|call| call.is_git_with("init clone worktree"));
    if has_own_repository { Vec::new() } else { script.discards }
}
