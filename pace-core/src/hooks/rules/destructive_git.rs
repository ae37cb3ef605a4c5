//! The part of `protected` that keeps git from throwing away pace's uncommitted files.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::Violation;
use crate::base::frame::listed;
use crate::base::text::{escape_for_model, shell_word};
use crate::event::Change;
use crate::hooks::ProjectEvent;
use crate::kinds::{Reach, TreeFacts};
use crate::layouts;
use crate::project::io::Node;
use crate::project::paths::{CONFIG, LOCAL, PACE, PLANS, PathKind};
use crate::shell::{Destination, Discard, Loss};
use crate::txn::Txn;
use crate::txn::kinds::CurrentTree;

/// Where a git command is written.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    CommandLine,
    /// In a recipe or a script that the command line leads to.
    Script,
}

/// What is wrong with the event's command, if it would have git take a plan, an approval, a decision or pace's
/// settings with it.
pub(super) fn objection(txn: &Txn, event: &ProjectEvent) -> Option<Violation> {
    let root = &txn.project.root;
    let (shell, (command, dir)) = (event.shell?, event.command_in(root)?);
    let judge = |discard: &Discard, place| match discard.loss {
        Loss::LeftOut => left_out(txn, discard),
        _ => thrown_away(txn, discard, place, &root.join(&dir)),
    };
    shell.discards.iter().find_map(|discard| judge(discard, Place::CommandLine)).or_else(|| {
        let tree = CurrentTree { io: txn.io, project: txn.project };
        let hidden = Reach::discards_behind(command, shell, (root, &dir), &|path| tree.text(path));
        hidden.iter().find_map(|discard| judge(discard, Place::Script))
    })
}

fn is_paces(txn: &Txn, path: &Utf8Path) -> bool {
    layouts::path_kind(txn.io, txn.project, path).is_some_and(|kind| kind != PathKind::Project)
        || txn.project.shown(path).iter().any(|part| [PACE, PLANS].contains(&part))
        || txn.open_plan().is_some_and(|plan| plan.location.dir.starts_with(path))
        || txn.io.switches_hooks_off(path, &Change::Delete)
}

/// A sparse checkout without pace's directories would turn it off.
fn left_out(txn: &Txn, discard: &Discard) -> Option<Violation> {
    let root = &txn.project.root;
    let from_git = root.strip_prefix(&discard.dir).ok()?;
    let is_kept = |dir: &Utf8PathBuf| {
        discard.paths.iter().any(|kept| kept == "/*" || dir.starts_with(kept.trim_matches('/')))
    };
    let mut own = txn.io.names(root);
    own.retain(|name| name.starts_with('.') && name != ".git" && is_paces(txn, &root.join(name)));
    let missing: Vec<_> = own.iter().map(|name| from_git.join(name)).filter(|dir| !is_kept(dir)).collect();
    (!missing.is_empty()).then(|| {
        let kept = words(discard.paths.iter().cloned().chain(missing.iter().map(Utf8PathBuf::to_string)));
        Violation::new(
            format!("That would take {} out of the tree, and pace with it.", listed(&missing)),
            format!("Run `git sparse-checkout set {}` in its place.", escape_for_model(&kept, 1800)),
        )
    })
}

/// `start` is where the agent's shell is.
fn thrown_away(txn: &Txn, discard: &Discard, place: Place, start: &Utf8Path) -> Option<Violation> {
    let of_files = as_checkout_of_files(txn, discard);
    let (discard, root) = (of_files.as_ref().unwrap_or(discard), &txn.project.root);
    let matters = |path: &Utf8PathBuf| match discard.loss {
        // A stash gives everything back, but meanwhile pace must stay on.
        Loss::StashedAway(_) => root.join(CONFIG) == *path || path.starts_with(root.join(LOCAL)),
        _ => is_paces(txn, path),
    };
    let lost: Vec<_> = txn.io.lost_by(discard).into_iter().filter(matters).collect();
    // A build may clear out ignored files each time that it runs, and pace can do without its own.
    let is_dispensable = |path: &Utf8PathBuf| place == Place::Script && path.starts_with(root.join(LOCAL));
    if lost.iter().all(is_dispensable) {
        return None;
    }
    let is_only_paces = |path: Utf8PathBuf| !root.starts_with(&path) && matters(&path);
    let is_all_paces = !discard.paths.is_empty()
        && discard.paths.iter().all(|path| !path.contains("..") && is_only_paces(discard.dir.join(path)));
    let next = match &discard.loss {
        Loss::Stash(_) => "Keep the stash, or run `git stash pop`.".into(),
        Loss::Worktree => "Commit them in that worktree first.".into(),
        _ if is_all_paces => "Leave them as they are, or ask the user to do this.".into(),
        Loss::Aborted { is_rebase: true } => "Finish the rebase, or ask the user to give it up.".into(),
        loss => {
            let command = escape_for_model(&sparing(discard, &lost, start), 1800);
            match (loss, place) {
                (Loss::Aborted { .. }, _) => format!("Run `{command}` first, as a command of its own."),
                (_, Place::Script) => {
                    format!("Run its steps yourself, with `{command}` in place of that one.")
                }
                (Loss::Changes { on_way_to: Some(Destination::Branch(_)), .. }, _) => format!(
                    "Commit them first or, if they are the same on both branches, run `{command}` in its place."
                ),
                _ => format!("Run `{command}` in its place."),
            }
        }
    };
    let git = match place {
        Place::CommandLine => "Git",
        Place::Script => "This leads to a git command that",
    };
    let shown: Vec<_> = lost.iter().map(|path| txn.project.shown(path)).collect();
    Some(Violation::new(
        format!("{git} would throw away pace's uncommitted records in {}.", listed(&shown)),
        next,
    ))
}

/// The command for a shell in `start` that does what `discard` does, but leaves `lost` alone.
fn sparing(discard: &Discard, lost: &[Utf8PathBuf], start: &Utf8Path) -> String {
    let own_dir = |path: &Utf8PathBuf| {
        path.ancestors().find(|dir| dir.ends_with(PACE) || dir.ends_with(PLANS)).unwrap_or(path).to_owned()
    };
    let spared: BTreeSet<_> = lost.iter().map(own_dir).collect();
    let exclusions = words(
        spared.iter().map(|path| format!(":(exclude){}", path.strip_prefix(&discard.dir).unwrap_or(path))),
    );
    let given = match &discard.paths[..] {
        [] => ".".into(),
        paths => words(paths.iter().cloned()),
    };
    let git = match discard.dir == start || discard.dir.as_str().is_empty() {
        true => "git".into(),
        false => format!("git -C {}", shell_word(discard.dir.as_str())),
    };
    let limited = |command: &str| format!("{git} {command} -- {given} {exclusions}");
    let restore = "restore --staged --worktree";
    match &discard.loss {
        Loss::Aborted { .. } => {
            format!("{git} reset -q -- {}", words(spared.iter().map(Utf8PathBuf::to_string)))
        }
        Loss::Untracked { options, .. } => {
            limited(format!("clean -f {}", words(options.iter().cloned())).trim_end())
        }
        Loss::StashedAway(_) => limited("stash push -u"),
        Loss::Changes { on_way_to: Some(Destination::Files(typed)), .. } => {
            format!("{git} {} {exclusions}", words(typed.iter().cloned()))
        }
        Loss::Changes { on_way_to: Some(Destination::Commit(commit)), .. } => {
            let commit = shell_word(commit);
            format!("{} && {git} reset -q {commit}", limited(&format!("{restore} --source {commit}")))
        }
        Loss::Changes { on_way_to: Some(Destination::Branch(switch)), .. } => {
            format!("{} && {git} {}", limited(restore), words(switch.iter().cloned()))
        }
        _ => limited(restore),
    }
}

fn words(words: impl Iterator<Item = String>) -> String {
    words.map(|word| shell_word(&word).to_string()).collect::<Vec<_>>().join(" ")
}

/// `discard` as it really is, if it seemed to force a change of branch and names files instead.
fn as_checkout_of_files(txn: &Txn, discard: &Discard) -> Option<Discard> {
    let Loss::Changes { after_adding, on_way_to: Some(Destination::Branch(words)) } = &discard.loss else {
        return None;
    };
    // Git takes a word for a branch first, and a branch is often called what a directory at the top is.
    let is_path = |word: &&String| {
        txn.io
            .node(&discard.dir.join(word))
            .is_some_and(|node| node != Node::Dir || word.contains(['/', '.']))
    };
    let paths: Vec<_> = words.iter().skip(1).filter(is_path).cloned().collect();
    let on_way_to = Some(Destination::Files(words.clone()));
    let loss = Loss::Changes { after_adding: *after_adding, on_way_to };
    (!paths.is_empty()).then(|| Discard { dir: discard.dir.clone(), loss, paths })
}
