//! What git's subcommands throw away, given what the command line has done before them.

use super::args::Args;
use crate::base::text::among;
use crate::shell::Call;
use crate::shell::discard::{Destination, Discard, Loss, Stashed};
use crate::shell::state::{HOLES, SOME_FILE, Shell, UNKNOWN};

const FORCE: &str = "-f --force --discard-changes";
/// How many calls back a command is read, so that a long script takes time in step with its length.
const MOST_EARLIER: usize = 200;

/// Notes what the command throws away, if anything.
pub fn note_discard(shell: &mut Shell, subcommand: &str, args: &Args) {
    let earlier = shell.found.calls.split_last().map_or(&[][..], |(_, earlier)| earlier);
    let earlier = &earlier[earlier.len().saturating_sub(MOST_EARLIER)..];
    let after_adding = earlier.iter().any(|call| call.is_git_with("add stage"));
    let changes = |on_way_to| Loss::Changes { after_adding, on_way_to };
    let as_typed = || {
        let is_known = args.words.iter().all(|word| !word.contains(HOLES));
        is_known.then(|| Destination::Files([&[subcommand.into()], args.words].concat()))
    };
    let (loss, paths) = match (subcommand, &args.operands[..]) {
        ("clean", _) if args.has("-n --dry-run") => return,
        ("clean", paths) => {
            let flags = ["-d", "-x", "-X"].into_iter().filter(|flag| args.has(flag)).map(String::from);
            let spared = args.values("-e --exclude").map(|pattern| format!("--exclude={pattern}"));
            let reset_to = earlier.iter().rev().find_map(unstages_to).filter(|_| !args.has("-X"));
            (Loss::Untracked { options: flags.chain(spared).collect(), reset_to }, paths.into())
        }
        ("reset", commit) if args.has("--hard --merge") => {
            let commit = commit.first().filter(|commit| **commit != "HEAD");
            (changes(commit.map(|commit| Destination::Commit(known_or(commit, "COMMIT")))), Vec::new())
        }
        ("read-tree", _) if args.has("-u") => (changes(None), Vec::new()),
        ("checkout-index", _) if args.has(FORCE) => (changes(None), Vec::new()),
        ("checkout" | "switch", operands) if args.has(FORCE) && !has_paths(args) => {
            let unforced = |word: &String| match word.strip_prefix('-') {
                Some(letters) if !letters.starts_with('-') => word.replace('f', ""),
                _ => known_or(word, "BRANCH"),
            };
            let words = args.words.iter().filter(|word| !among(FORCE, word)).map(unforced);
            let words = [subcommand.into()].into_iter().chain(words).collect();
            let moves = operands.iter().any(|word| *word != "HEAD") || args.has("-b -B -c -C");
            (changes(moves.then_some(Destination::Branch(words))), Vec::new())
        }
        // The first operand may name a commit, which as a pathspec matches nothing.
        ("checkout", paths @ [_, ..]) => (changes(as_typed()), paths.into()),
        ("restore", paths @ [_, ..]) if !args.has("-S --staged") || args.has("-W --worktree") => {
            (changes(as_typed()), paths.into())
        }
        ("apply", _) if args.has("-R --reverse") => {
            let Some(diff) = earlier.iter().rfind(|call| call.is_git_with("diff")) else { return };
            (changes(None), operands_after("diff", diff).filter(|word| *word != "HEAD").collect())
        }
        ("rebase" | "merge" | "cherry-pick" | "revert", _) if args.has("--abort --skip") => {
            (Loss::Aborted { is_rebase: subcommand == "rebase" }, Vec::new())
        }
        ("stash", ["drop", which @ ..]) => {
            (Loss::Stash(Some((*which.first().unwrap_or(&"0")).into())), Vec::new())
        }
        ("stash", ["clear"]) => (Loss::Stash(None), Vec::new()),
        ("stash", ["save", ..]) => (Loss::StashedAway(stashed(args)), Vec::new()),
        ("stash", [first, ..]) if among("apply pop branch list show create store", first) => return,
        ("stash", ["push", paths @ ..] | paths) => (Loss::StashedAway(stashed(args)), paths.into()),
        ("sparse-checkout", ["set" | "init", kept @ ..]) if !args.has("--stdin") => {
            (Loss::LeftOut, kept.into())
        }
        ("worktree", ["remove", path]) if args.has(FORCE) => (Loss::Worktree, vec![*path]),
        _ => return,
    };
    // A word that cannot be known could be any path.
    let known = paths.iter().all(|path| !path.contains(UNKNOWN) && !path.contains(SOME_FILE));
    let paths = paths.into_iter().filter(|_| known).map(Into::into).collect();
    // What this very command line has stashed is in no stash yet that git could be asked about.
    let drops_own = matches!(loss, Loss::Stash(_)) && !earlier.iter().any(Call::unstashes);
    for earlier in shell.found.discards.iter_mut().rev().take(MOST_EARLIER).filter(|_| drops_own) {
        if let Loss::StashedAway(stashed) = earlier.loss {
            let after_adding = after_adding || stashed != Stashed::Changes;
            earlier.loss = Loss::Changes { after_adding, on_way_to: None };
        }
    }
    let dir = shell.scope.dir.split(UNKNOWN).next().unwrap_or_default().into();
    shell.found.discards.push(Discard { dir, loss, paths });
}

/// Whether a word that could name a commit or a file looks like a file. The versions `v1.2` and `1.x` do not.
pub fn is_file_name(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(stem, ending)| {
        !ending.starts_with(char::is_numeric) && !stem.ends_with(char::is_numeric)
    })
}

/// `word`, or a `placeholder` that a hint can show where the word cannot be known.
fn known_or(word: &str, placeholder: &str) -> String {
    if word.contains(HOLES) { placeholder } else { word }.into()
}

fn stashed(args: &Args) -> Stashed {
    match (args.has("-a --all"), args.has("-u --include-untracked")) {
        (true, _) => Stashed::Ignored,
        (_, true) => Stashed::Untracked,
        _ => Stashed::Changes,
    }
}

/// Whether some operands are marked as paths. Without that, only the disk can tell a file from a branch.
fn has_paths(args: &Args) -> bool {
    args.words.iter().rev().skip(1).any(|word| word == "--")
}

/// The commit whose files are all that the index has after `call`, if that takes files out of the index.
fn unstages_to(call: &Call) -> Option<String> {
    if call.is_git_with("reset") && !call.is_git_with("--soft --hard") {
        let commit = operands_after("reset", call).next().filter(|word| !is_file_name(word));
        return Some(commit.unwrap_or("HEAD").into());
    }
    let unstages = call.is_git_with("restore") && call.is_git_with("-S --staged")
        || call.is_git_with("rm") && call.is_git_with("--cached");
    unstages.then(|| "HEAD".into())
}

fn operands_after<'c>(subcommand: &'c str, call: &'c Call) -> impl Iterator<Item = &'c str> {
    let words = call.args.iter().map(String::as_str).skip_while(move |word| *word != subcommand).skip(1);
    words.filter(|word| !word.starts_with('-'))
}

/// Notes what `rm` throws away if it is given all the untracked files, which git has just listed.
pub fn note_removal_of_untracked(shell: &mut Shell, args: &Args) {
    let only_trims = |call: &&Call| {
        among("cut awk sed tr", &call.program)
            || call.program == "grep"
                && call.args.last().is_some_and(|it| it.trim_matches(['^', '\\', '?', ' ']).is_empty())
    };
    let mut earlier = shell.found.calls.iter().rev().skip(1).take(MOST_EARLIER);
    let Some(listing) = earlier.find(|call| !only_trims(call)) else { return };
    let has = |words| listing.is_git_with(words);
    let is_status = has("status") && has("--porcelain -s --short");
    if (is_status || has("ls-files") && has("-o --others") && !has("-i --ignored"))
        && args.operands.iter().any(|path| path.contains(HOLES))
    {
        let takes_ignored = !is_status && !has("--exclude-standard");
        let options = ["-d"].into_iter().chain(takes_ignored.then_some("-x")).map(Into::into).collect();
        let paths = operands_after(if is_status { "status" } else { "ls-files" }, listing);
        let discard = Discard {
            dir: listing.dir.clone(),
            loss: Loss::Untracked { options, reset_to: None },
            paths: paths.map(Into::into).collect(),
        };
        shell.found.discards.push(discard);
    }
}
