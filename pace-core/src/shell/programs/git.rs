//! Git's subcommands: those that edit files, and those that move the working tree.

use super::args::Args;
use super::git_losses::{is_file_name, note_discard};
use super::{editors, files, harmless, readers};
use crate::base::text::among;
use crate::shell::state::{SOME_FILE, Shell, UNKNOWN};

/// Git's own subcommands that leave the working tree alone. A word that pace does not know may be an alias for anything.
const BYSTANDERS: &str = "add annotate archive blame branch bundle cat-file check-attr check-ignore check-ref-format \
    cherry commit commit-tree config count-objects describe diff diff-files diff-index diff-tree fetch for-each-ref \
    format-patch fsck gc hash-object help init log ls-remote ls-tree maintenance merge-base merge-tree name-rev notes \
    prune push range-diff reflog remote repack rev-list rev-parse shortlog show show-branch show-ref stage status \
    symbolic-ref tag update-index update-ref var verify-commit verify-tag version whatchanged write-tree";

pub fn git(shell: &mut Shell, args: &Args) -> String {
    let (own, command) = args.split();
    let Some((subcommand, words)) = command.split_first() else { return harmless(shell) };
    let args = Args::new(args.program, words, valued(subcommand), args.stdin);
    shell.subshell(|shell| {
        own.values("-C").for_each(|dir| shell.change_dir(dir));
        note_discard(shell, subcommand, &args);
        match subcommand.as_str() {
            "rm" | "mv" | "clean" if args.has("-n --dry-run --cached") => {}
            "rm" => _ = files::remove(shell, &args),
            "mv" => _ = files::rename(shell, &args),
            "apply" if args.has("--check --stat --numstat --summary --cached") && !args.has("--apply") => {}
            "apply" => {
                args.values("--directory").for_each(|dir| shell.change_dir(dir));
                let text = if args.operands.iter().all(|file| *file == "-") { args.stdin } else { UNKNOWN };
                editors::apply(shell, text, args.value("-p").or(Some("1")), args.has("-R --reverse"));
            }
            // A mailed patch is an edit, although it arrives as a commit.
            "am" if !args.has("--abort --continue --skip --quit --show-current-patch") => {
                shell.write_under(".")
            }
            "stash" | "worktree" | "submodule"
                if matches!(args.operands.first(), Some(&("list" | "show" | "status"))) => {}
            // Picking single files from another commit is an edit like any other.
            "checkout" | "restore" if takes_from_commit(subcommand, &args) => return shell.opaque(),
            "pull" | "checkout" | "switch" | "stash" | "merge" | "rebase" | "reset" | "restore"
            | "cherry-pick" | "revert" | "am" | "bisect" | "clean" | "clone" | "worktree" | "submodule"
            | "sparse-checkout" | "read-tree" | "checkout-index" => shell.found.moves_git = true,
            "grep" => return readers::grep(shell, &args),
            "ls-files" => return readers::list(shell, &args),
            "diff" | "log" | "show" if args.has("--output") => {
                files::write_outputs(shell, args.values("--output"))
            }
            "diff" if args.has("--name-only") => return format!("{SOME_FILE}\n"),
            // Agents nearly always work from the top.
            "rev-parse" if args.has("--show-toplevel") => return format!("{}\n", shell.scope.dir),
            known if among(BYSTANDERS, known) => {}
            _ => return shell.opaque(),
        }
        harmless(shell)
    })
}

/// Whether these arguments name paths, and a commit other than the last to take them from.
fn takes_from_commit(subcommand: &str, args: &Args) -> bool {
    let named = match args.words.iter().position(|word| word == "--") {
        Some(at) => args.words[..at].iter().map(String::as_str).find(|word| !word.starts_with('-')),
        None => {
            args.operands.first().copied().filter(|first| args.operands.len() > 1 && !is_file_name(first))
        }
    };
    args.value("-s --source")
        .or(named.filter(|_| subcommand == "checkout"))
        .is_some_and(|commit| commit != "HEAD")
}

/// The options of `subcommand` that take a value.
fn valued(subcommand: &str) -> &'static str {
    match subcommand {
        "checkout" | "switch" => "-b -B -c -C --orphan",
        "restore" => "-s --source",
        "stash" => "-m --message",
        _ => "-p -e -C --directory --exclude --include",
    }
}

/// `gh` and `glab`.
pub fn forge(shell: &mut Shell, args: &Args) -> String {
    shell.found.moves_git |= matches!(args.operands.get(1), Some(&("checkout" | "merge" | "clone" | "sync")));
    harmless(shell)
}
