//! The part of `protected` that keeps git from throwing away pace's uncommitted files.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;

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
    let (shell, (command, dir)) = (event.shell?, event.command_in(&txn.project.root)?);
    shell.discards.iter().find_map(|discard| objection_to(txn, discard, Place::CommandLine)).or_else(|| {
        let tree = CurrentTree { io: txn.io, project: txn.project };
        let hidden =
            Reach::discards_behind(command, shell, (&txn.project.root, &dir), &|path| tree.text(path));
        hidden.iter().find_map(|discard| objection_to(txn, discard, Place::Script))
    })
}

fn objection_to(txn: &Txn, discard: &Discard, place: Place) -> Option<Violation> {
    let of_files = as_checkout_of_files(txn, discard);
    let discard = of_files.as_ref().unwrap_or(discard);
    let (root, plan) = (&txn.project.root, txn.open_plan());
    let is_paces = |path: &Utf8PathBuf| match discard.loss {
        // A stash gives everything back, but meanwhile pace must stay on.
        Loss::StashedAway(_) => root.join(CONFIG) == *path || path.starts_with(root.join(LOCAL)),
        _ => {
            let kind = layouts::path_kind(txn.io, txn.project, path);
            kind.is_some_and(|kind| kind != PathKind::Project)
                || txn.project.shown(path).iter().any(|part| [PACE, PLANS].contains(&part))
                || plan.as_ref().is_some_and(|plan| plan.location.dir.starts_with(path))
                || txn.io.switches_hooks_off(path, &Change::Delete)
        }
    };
    let lost: Vec<_> = txn.io.lost_by(discard).into_iter().filter(is_paces).collect();
    // A build may clear out ignored files each time that it runs, and pace can do without its own.
    let is_dispensable = |path: &Utf8PathBuf| place == Place::Script && path.starts_with(root.join(LOCAL));
    if lost.iter().all(is_dispensable) {
        return None;
    }
    let own_dir = |path: &Utf8PathBuf| {
        path.ancestors().find(|dir| dir.ends_with(PACE) || dir.ends_with(PLANS)).unwrap_or(path).to_owned()
    };
    let spared: BTreeSet<_> = lost.iter().map(own_dir).collect();
    let exclusion =
        |path: &Utf8PathBuf| format!(":(exclude){}", path.strip_prefix(&discard.dir).unwrap_or(path));
    let given = if discard.paths.is_empty() { vec![".".into()] } else { discard.paths.clone() };
    let words = |words: &mut dyn Iterator<Item = String>| {
        words.map(|word| format!(" {}", shell_word(&word))).collect::<String>()
    };
    let pathspec = words(&mut given.into_iter().chain(spared.iter().map(exclusion)));
    let sparing = |before: String, after: String| {
        let command = escape_for_model(&format!("git {before} --{pathspec}{after}"), 1800);
        match place {
            Place::CommandLine => format!("Run `{command}` in its place."),
            Place::Script => {
                let dir = listed(&[&discard.dir]);
                format!("Run its steps yourself, with `{command}`, in {dir}, in place of that one.")
            }
        }
    };
    let restore = "restore --staged --worktree";
    let is_only_paces = |path: Utf8PathBuf| !root.starts_with(&path) && is_paces(&path);
    let is_all_paces =
        !discard.paths.is_empty() && discard.paths.iter().all(|path| is_only_paces(discard.dir.join(path)));
    let next = match &discard.loss {
        Loss::Stash(_) => "Keep the stash, or run `git stash pop`.".into(),
        Loss::Worktree => "Commit them in that worktree first.".into(),
        _ if is_all_paces => "Leave them as they are, or ask the user to do this.".into(),
        Loss::Aborted { is_rebase: true } => "Finish the rebase, or ask the user to give it up.".into(),
        Loss::Aborted { is_rebase: false } => {
            let paths = words(&mut spared.iter().map(Utf8PathBuf::to_string));
            format!(
                "Run `git reset -q -- {}` first, as a command of its own.",
                escape_for_model(&paths, 1500)
            )
        }
        Loss::Untracked { options, .. } => {
            sparing(format!("clean -f{}", words(&mut options.iter().cloned())), String::new())
        }
        Loss::StashedAway(_) => sparing("stash push -u".into(), String::new()),
        Loss::Changes { on_way_to: None, .. } => sparing(restore.into(), String::new()),
        Loss::Changes { on_way_to: Some(Destination::Commit(commit)), .. } => {
            let commit = shell_word(commit);
            sparing(format!("{restore} --source {commit}"), format!(" && git reset -q {commit}"))
        }
        Loss::Changes { on_way_to: Some(Destination::Branch(switch)), .. } => {
            sparing(restore.into(), format!(" && git{}", words(&mut switch.iter().cloned())))
        }
    };
    let shown: Vec<_> = lost.iter().map(|path| txn.project.shown(path)).collect();
    let git = match place {
        Place::CommandLine => "Git",
        Place::Script => "This leads to a git command that",
    };
    Some(Violation::new(
        format!("{git} would throw away pace's uncommitted records in {}.", listed(&shown)),
        next,
    ))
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
    let loss = Loss::Changes { after_adding: *after_adding, on_way_to: None };
    (!paths.is_empty()).then(|| Discard { dir: discard.dir.clone(), loss, paths })
}
