//! What git is in the middle of, and what one of its commands would throw away.

use std::process::Command;

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use pace_core::project::tree::Merge;
use pace_core::shell::{Discard, Loss, Stashed};

use super::Checkout;

/// The file by which git marks each unfinished command, and the commit that it is bringing in.
const UNDER_WAY: [(&str, &str, &str); 5] = [
    ("MERGE_HEAD", "merge", "HEAD...MERGE_HEAD"),
    ("rebase-merge", "rebase", "REBASE_HEAD^!"),
    ("rebase-apply", "rebase", "REBASE_HEAD^!"),
    ("CHERRY_PICK_HEAD", "cherry-pick", "CHERRY_PICK_HEAD^!"),
    ("REVERT_HEAD", "revert", "REVERT_HEAD^!"),
];
const NAMES: [&str; 4] = ["--name-only", "-z", "--no-renames", "--no-ext-diff"];

impl Checkout {
    /// The merge or the like that is under way, with its files from `root`.
    pub fn merge(&self, root: &Utf8Path) -> Option<Merge> {
        let (_, command, brought) =
            UNDER_WAY.into_iter().find(|(mark, ..)| self.git_dir.join(mark).exists())?;
        let mut files = self.names(self.git(&[&["diff"][..], &NAMES, &[brought, "--"]].concat()), &self.top);
        let conflicts = self.names(self.git(&["ls-files", "-z", "--unmerged"]), "".into());
        files.extend(
            conflicts.iter().filter_map(|entry| Some(self.top.join(entry.as_str().split_once('\t')?.1))),
        );
        let files = files.iter().filter_map(|file| file.strip_prefix(root).ok().map(Into::into)).collect();
        Some(Merge { command, files })
    }

    /// The commits whose changes a merge, or a squash, has brought into the tree and not yet committed.
    pub(crate) fn being_merged(&self) -> Vec<String> {
        let squashed = super::read_text(self.git_dir.join("SQUASH_MSG"));
        let squashed = squashed.lines().find_map(|line| line.strip_prefix("commit "));
        self.merging().into_iter().chain(squashed.map(Into::into)).collect()
    }

    /// The uncommitted files, or whole directories, that `discard` would throw away.
    pub fn lost_by(discard: &Discard) -> Vec<Utf8PathBuf> {
        let Discard { dir, loss, paths } = discard;
        if let (Loss::Worktree, [path]) = (loss, &paths[..]) {
            let all = Loss::Changes { after_adding: true, on_way_to: None };
            return Self::lost_by(&Discard { dir: dir.join(path), loss: all, paths: Vec::new() });
        }
        let Some(checkout) = Self::containing(dir) else { return Vec::new() };
        let ask = |words: &[&str]| {
            let mut git =
                checkout.git(&["--no-literal-pathspecs", "-c", "core.quotePath=false", "-C", dir.as_str()]);
            git.args(words).arg("--").args(paths).env("LC_ALL", "C");
            git
        };
        let uncommitted = |options: &[&str], wanted: fn(&str) -> bool| {
            let mut git = ask(&[&["status", "--porcelain", "-z", "--no-renames"], options].concat());
            let entries = checkout
                .disable_filters(&mut git)
                .map(|()| checkout.names(git, "".into()))
                .unwrap_or_default();
            let entries = entries.iter().filter_map(|entry| entry.as_str().split_at_checked(3));
            entries.filter(|(state, _)| wanted(state)).map(|(_, path)| checkout.top.join(path)).collect()
        };
        match loss {
            Loss::Untracked { options, reset_to } => {
                let words: Vec<_> =
                    ["clean", "--dry-run"].into_iter().chain(options.iter().map(String::as_str)).collect();
                let said = checkout.stdout(ask(&words)).unwrap_or_default();
                let named = said.lines().filter_map(|line| line.strip_prefix(b"Would remove "));
                let added = |commit: &String| {
                    // A word that names no commit is a path, and then the index goes back to the last one.
                    let commit = checkout.resolve(commit).unwrap_or("HEAD".into());
                    let added =
                        [&["diff-index", "--cached", "--diff-filter=A"][..], &NAMES, &[&commit]].concat();
                    checkout.names(ask(&added), &checkout.top)
                };
                named
                    .map(|path| dir.join(&*path.to_str_lossy()))
                    .chain(reset_to.iter().flat_map(added))
                    .collect()
            }
            // Bringing back a file that was deleted loses nothing.
            Loss::Changes { after_adding, .. } => {
                uncommitted(&[if *after_adding { "-uall" } else { "-uno" }], |state| !state.contains('D'))
            }
            Loss::Aborted { is_rebase } => {
                let Some(merge) = checkout.merge(&checkout.top) else { return Vec::new() };
                let mut lost: Vec<_> = uncommitted(&["-uno"], |state| state.starts_with(['A', 'M']));
                lost.retain(|file| {
                    file.strip_prefix(&checkout.top).is_ok_and(|name| !merge.files.contains(name))
                });
                lost.extend(
                    is_rebase
                        .then(|| uncommitted(&["-uno"], |state| state.ends_with("M ")))
                        .into_iter()
                        .flatten(),
                );
                lost.sort();
                lost.dedup();
                lost
            }
            Loss::StashedAway(Stashed::Changes) | Loss::LeftOut => Vec::new(),
            Loss::StashedAway(stashed) => {
                let ignored =
                    if *stashed == Stashed::Ignored { "--ignored=matching" } else { "--ignored=no" };
                uncommitted(&["-uall", ignored], |state| state.starts_with(['?', '!']))
            }
            Loss::Stash(which) => {
                let all =
                    || checkout.names(checkout.git(&["stash", "list", "-z", "--format=%gd"]), "".into());
                let stashes = which.as_ref().map_or_else(all, |one| vec![one.into()]);
                let show = |stash: &Utf8PathBuf| {
                    checkout.git(
                        &[&["stash", "show", "--include-untracked"][..], &NAMES, &[stash.as_str()]].concat(),
                    )
                };
                let named = stashes.iter().filter(|stash| !stash.as_str().starts_with('-'));
                // What is in the tree again, as after `git stash apply`, is not lost with the stash.
                let kept: Vec<_> = uncommitted(&["-uall"], |_| true);
                named
                    .flat_map(|stash| checkout.names(show(stash), &checkout.top))
                    .filter(|file| !kept.contains(file))
                    .collect()
            }
            Loss::Worktree => Vec::new(),
        }
    }

    /// The names that `git` prints with a NUL after each, below `dir`; none if it fails.
    pub(super) fn names(&self, git: Command, dir: &Utf8Path) -> Vec<Utf8PathBuf> {
        let output = self.stdout(git).unwrap_or_default();
        output.to_str_lossy().split_terminator('\0').map(|name| dir.join(name)).collect()
    }
}
