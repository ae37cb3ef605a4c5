//! Git's subcommands: those that edit files, and those that move the working tree.

use super::args::Args;
use super::{editors, files, harmless, readers};
use crate::base::text::among;
use crate::shell::Call;
use crate::shell::discard::{Discard, Loss};
use crate::shell::state::{SOME_FILE, Shell, UNKNOWN};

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
            "stash" | "worktree" | "submodule"
                if matches!(args.operands.first(), Some(&("list" | "show" | "status"))) => {}
            // Picking single files from another commit is an edit like any other.
            "checkout" | "restore" if takes_from_commit(&args) => return shell.opaque(),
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

/// Whether these arguments name paths, and a commit other than the last to take them from.
fn takes_from_commit(args: &Args) -> bool {
    let before_paths = args.words.iter().position(|word| word == "--").map(|at| &args.words[..at]);
    let named = before_paths.and_then(|words| words.iter().find(|word| !word.starts_with('-')));
    args.value("-s --source").or(named.map(String::as_str)).is_some_and(|commit| commit != "HEAD")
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

/// Notes what the command throws away, if anything.
fn note_discard(shell: &mut Shell, subcommand: &str, args: &Args) {
    let adds = |call: &Call| call.program == "git" && call.args.iter().any(|word| word == "add");
    let changes = || Loss::Changes { after_adding: shell.found.calls.iter().any(adds) };
    let (loss, paths): (_, &[&str]) = match (subcommand, &args.operands[..]) {
        ("clean", _) if args.has("-n --dry-run") => return,
        ("clean", paths) => {
            let flags = ["-d", "-x", "-X"].into_iter().filter(|flag| args.has(flag)).map(String::from);
            let spared = args.values("-e --exclude").map(|pattern| format!("--exclude={pattern}"));
            (Loss::Untracked(flags.chain(spared).collect()), paths)
        }
        ("reset", _) if args.has("--hard --merge") => (changes(), &[]),
        ("read-tree", _) if args.has("-u") => (changes(), &[]),
        ("checkout" | "switch" | "checkout-index", _) if args.has("-f --force --discard-changes") => {
            (changes(), &[])
        }
        // The first operand may name a commit, which as a pathspec matches nothing.
        ("checkout", paths @ [_, ..]) => (changes(), paths),
        ("restore", paths @ [_, ..]) if !args.has("-S --staged") || args.has("-W --worktree") => {
            (changes(), paths)
        }
        ("stash", ["drop", which @ ..]) => (Loss::Stash(Some((*which.first().unwrap_or(&"0")).into())), &[]),
        ("stash", ["clear"]) => (Loss::Stash(None), &[]),
        ("stash", words) if args.has("-u --include-untracked -a --all") && words.first() != Some(&"show") => {
            let paths = words.strip_prefix(&["push"]).unwrap_or_default();
            (Loss::StashedAway { ignored_too: args.has("-a --all") }, paths)
        }
        ("worktree", ["remove", path]) if args.has("-f --force") => {
            (Loss::Worktree, std::slice::from_ref(path))
        }
        _ => return,
    };
    // What this very command line has stashed is in no stash yet that git could be asked about.
    for earlier in shell.found.discards.iter_mut().filter(|_| matches!(loss, Loss::Stash(_))) {
        if let Loss::StashedAway { .. } = earlier.loss {
            earlier.loss = Loss::Changes { after_adding: true };
        }
    }
    // A word that cannot be known could be any path.
    let known = paths.iter().all(|path| !path.contains(UNKNOWN) && !path.contains(SOME_FILE));
    let paths = paths.iter().filter(|_| known).map(|&path| path.into()).collect();
    shell.found.discards.push(Discard {
        dir: shell.scope.dir.split(UNKNOWN).next().unwrap_or_default().into(),
        loss,
        paths,
    });
}

/// Notes what `rm` throws away if it is given, unfiltered, the untracked files that the call before it listed.
pub fn note_removal_of_untracked(shell: &mut Shell, args: &Args) {
    let [.., listing, _] = &shell.found.calls[..] else { return };
    let has = |wanted: &str| listing.args.iter().any(|word| among(wanted, word));
    if listing.program == "git"
        && has("ls-files")
        && has("-o --others")
        && !has("-i --ignored")
        && args.operands.iter().any(|path| path.contains(SOME_FILE))
    {
        let flags =
            ["-d"].into_iter().chain((!has("--exclude-standard")).then_some("-x")).map(Into::into).collect();
        let paths = listing
            .args
            .iter()
            .skip_while(|word| *word != "ls-files")
            .skip(1)
            .filter(|word| !word.starts_with('-'));
        let discard = Discard {
            dir: listing.dir.clone(),
            loss: Loss::Untracked(flags),
            paths: paths.cloned().collect(),
        };
        shell.found.discards.push(discard);
    }
}

/// `gh` and `glab`.
pub fn forge(shell: &mut Shell, args: &Args) -> String {
    shell.found.moves_git |= matches!(args.operands.get(1), Some(&("checkout" | "merge" | "clone" | "sync")));
    harmless(shell)
}
