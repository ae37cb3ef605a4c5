//! Something else in the place of each file that pace reads.

use super::Busy;

/// Files without which pace cannot do all of its job, so that it has to name them.
const NEEDED: [&str; 16] = [
    ".pace/config.toml",
    ".pace/spec.md",
    ".pace/decisions/plain.md",
    ".pace/doctrines/router.md",
    ".pace/local/lock",
    ".pace/local/board.json",
    ".pace/local/session-a.json",
    ".pace/local/log.jsonl",
    ".planning/.gitattributes",
    ".planning/.gitignore",
    "$PLAN/task_plan.md",
    "$PLAN/progress.md",
    "$PLAN/findings.md",
    "$PLAN/ledger-main.jsonl",
    "$PLAN/ledger-pace.jsonl",
    "$PLAN/ledger-other.jsonl",
];
/// Files that it can do without, as patterns for the shell.
const OPTIONAL: [&str; 12] = [
    ".planning/.active_plan",
    ".pace/local/.gitignore",
    ".pace/local/heard-claude",
    ".pace/local/plan-*",
    ".pace/local/recall-*",
    ".pace/local/tree-*",
    ".gitignore",
    ".gitattributes",
    ".git/HEAD",
    ".git/config",
    ".git/info/exclude",
    ".git/logs/HEAD",
];
/// Files of other programs, which people do link to their dotfiles, and which no hook shows or writes.
const OTHERS: [&str; 3] = [".git/index", ".claude/settings*.json", "../home/.config/pace/config.toml"];

/// Runs `obstruct` on each of `files` in a fresh copy of the project, then `check`.
fn with_each(files: &[&str], obstruct: &str, check: impl Fn(&Busy, &str)) {
    let busy = Busy::new();
    busy.rig.write("../outside/file", "# PRIVATE\n### Phase 1: PRIVATE\n");
    busy.rig.write("../home/.config/pace/config.toml", "");
    busy.rig.sh("touch $PLAN/ledger-other.jsonl .pace/local/log.jsonl && cp -a . ../saved").ok();
    for file in files {
        busy.rig.sh(&format!("set -e; for f in {file}; do test -e $f; {obstruct}; done")).ok();
        check(&busy, file);
        busy.rig.sh("find . -mindepth 1 -delete && cp -a ../saved/. .").ok();
    }
}

fn is_named_or_done_without(busy: &Busy, file: &str) {
    let (turn, commands) = (busy.turn(), busy.commands());
    let said = format!("{turn}{commands}");
    assert!(!said.contains("PRIVATE") && !said.contains("crashed"), "{file}: {said}");
    if OPTIONAL.contains(&file) {
        assert!(turn.contains("[pace: unfinished]") && commands.contains("Completed"), "{file}: {said}");
    } else {
        let name = file.rsplit('/').next().unwrap().split('*').next().unwrap();
        let is_complaint =
            |line: &str| line.contains(name) && (line.contains(": is ") || line.contains("cannot"));
        assert!(said.lines().any(is_complaint), "{file}: {said}");
    }
}

#[test]
fn a_directory_in_a_files_place_is_named_and_kept() {
    with_each(&[&NEEDED[..], &OPTIONAL, &OTHERS].concat(), "rm $f; mkdir $f; touch $f/kept", |busy, file| {
        is_named_or_done_without(busy, file);
        busy.rig.sh(&format!("ls {file}/kept")).ok();
    });
}

#[test]
fn a_pipe_in_a_files_place_hangs_nothing() {
    with_each(&[&NEEDED[..], &OPTIONAL, &OTHERS].concat(), "rm $f; mkfifo $f", is_named_or_done_without);
}

#[test]
fn a_link_out_of_the_project_is_not_followed() {
    with_each(&[&NEEDED[..], &OPTIONAL].concat(), "ln -sf \"$PWD/../outside/file\" $f", |busy, file| {
        let before = busy.outside();
        is_named_or_done_without(busy, file);
        assert_eq!(busy.outside(), before, "{file}");
    });
}

#[test]
fn merge_markers_are_never_dropped_and_never_complete_a_plan() {
    let conflict = "printf '<<<<<<< ours\\nmine\\n=======\\ntheirs\\n>>>>>>> theirs\\n' >> $f";
    with_each(&[&NEEDED[..], &OPTIONAL, &OTHERS].concat(), conflict, |busy, file| {
        let said = busy.turn() + &busy.commands();
        assert!(!said.contains("crashed") && !said.contains("ALL PHASES"), "{file}: {said}");
        let name = file.rsplit('/').next().unwrap().replace("*.json", "");
        if ["config.toml", "task_plan.md", "plain.md", "settings"].contains(&name.as_str()) {
            assert!(
                said.lines().any(|line| line.contains(&name) && line.contains("line ")),
                "{file}: {said}"
            );
        } else {
            assert!(said.contains("[pace: unfinished]") && said.contains("Completed"), "{file}: {said}");
        }
        if !file.starts_with(".pace/local") && name != ".active_plan" {
            busy.rig.sh(&format!("grep -q mine {file} && grep -q theirs {file}")).ok();
        }
    });
}
