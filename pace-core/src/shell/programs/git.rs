//! Git's subcommands: those that edit files, and those that move the working tree.

use super::args::Args;
use super::{editors, files, harmless, readers};
use crate::shell::state::{SOME_FILE, Shell, UNKNOWN};

pub fn git(shell: &mut Shell, args: &Args) -> String {
    let (own, command) = args.split();
    let Some((subcommand, words)) = command.split_first() else { return harmless(shell) };
    let args = Args::new(args.program, words, "-p -e -C --directory --exclude --include", args.stdin);
    shell.subshell(|shell| {
        own.values("-C").for_each(|dir| shell.change_dir(dir));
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
            "stash" | "worktree" | "submodule"
                if matches!(args.operands.first(), Some(&("list" | "show" | "status"))) => {}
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
            _ => {}
        }
        harmless(shell)
    })
}

/// `gh` and `glab`.
pub fn forge(shell: &mut Shell, args: &Args) -> String {
    shell.found.moves_git |= matches!(args.operands.get(1), Some(&("checkout" | "merge" | "clone" | "sync")));
    harmless(shell)
}
