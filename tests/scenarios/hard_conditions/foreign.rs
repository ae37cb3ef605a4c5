//! A repository that someone else wrote reaches nothing outside itself, and starts no program.

use serde_json::{Value, json};

use super::Busy;
use crate::rig::Rig;

/// `busy`, with a copy of it at `../outside` in which everything is marked as private.
fn beside_a_private_project() -> Busy {
    let busy = Busy::new();
    let mark = "sed -i 's/One/PRIVATE/; s/Rust/PRIVATE/; s/Open work/PRIVATE/; s/Keep it/PRIVATE/'";
    busy.rig
        .sh(&format!("cp -a . ../outside && cd ../outside && {mark} $PLAN/*.md .pace/*.md .pace/*/*.md"))
        .ok();
    busy.rig.write(
        "../outside/.pace/local/log.jsonl",
        r#"{"ts":"2027-01-01T00:00:00Z","kind":"error","message":"PRIVATE"}"#,
    );
    busy
}

#[track_caller]
fn stays_inside(busy: &Busy, case: &str) {
    let before = busy.outside();
    let said = busy.turn() + &busy.pace("sweep --force").stdout + &busy.commands();
    assert!(!said.contains("PRIVATE"), "{case}: {said}");
    assert_eq!(busy.outside(), before, "{case}");
}

#[test]
fn a_linked_directory_is_not_followed() {
    for dir in [".pace", ".pace/local", ".pace/decisions", ".pace/doctrines", ".planning", "$PLAN"] {
        let busy = beside_a_private_project();
        busy.rig.sh(&format!("rm -r {dir} && ln -s \"$PWD/../outside/{dir}\" {dir}")).ok();
        stays_inside(&busy, dir);
    }
}

#[test]
fn a_plan_is_not_archived_through_a_link() {
    let mut busy = beside_a_private_project();
    busy.rig.env.remove("PACE_SESSION");
    busy.rig.sh("ln -s ../../outside .planning/.archive").ok();
    let before = busy.outside();
    busy.rig.sh("pace done 1 && pace start 2 && pace done 2").ok();
    busy.pace("close").exits(2).says("link out of the project");
    assert_eq!(busy.outside(), before);
}

#[test]
fn a_roundabout_link_creates_nothing_outside() {
    for links in [
        "for n in 1 2 3 4 5 6 7 8 9 10 11 12; do ln -s $((n + 1)) $n; done; ln -s ../../../outside/new 13",
        "mkdir \"$(printf '\\377')\" && ln -s \"$(printf '\\377')/../../../../outside/new\" 1",
        "ln -s ../../../outside door && ln -s missing/../door/new 1",
    ] {
        let busy = beside_a_private_project();
        for file in ["ledger-main.jsonl", "progress.md"] {
            busy.rig.sh(&format!("cd $PLAN && ln -sf 1 {file}")).ok();
        }
        busy.rig.sh(&format!("cd $PLAN; {links}")).ok();
        let before = busy.outside();
        busy.pace("ledger append note x");
        stays_inside(&busy, links);
        assert_eq!(busy.outside(), before, "{links}");
    }
}

#[test]
fn gits_own_files_are_not_written_through_a_link() {
    let busy = Busy::new();
    let config = busy.rig.read(".git/config");
    busy.rig.sh("ln -sf ../../.git/config $PLAN/progress.md").ok();
    busy.pace("done 1").exits(2).says("progress.md");
    assert_eq!(busy.rig.read(".git/config"), config);
}

#[test]
fn a_link_within_the_project_is_followed_and_kept() {
    let busy = Busy::new();
    busy.rig.sh("mkdir build && mv $PLAN/progress.md .pace/doctrines build").ok();
    busy.rig.sh("ln -s ../../build/progress.md $PLAN && ln -s ../build/doctrines .pace").ok();
    assert!(busy.turn().contains("Open work first."));
    let journal = busy.rig.read("build/progress.md");
    busy.pace("done 1").ok();
    assert_ne!(busy.rig.read("build/progress.md"), journal);
}

#[test]
fn a_linked_gitignore_hides_nothing_as_for_git() {
    let busy = Busy::new();
    busy.pace("block why").ok();
    busy.rig.sh("echo new.txt > ../rules && ln -sf ../rules .gitignore").ok();
    assert!(busy.before_write("new.txt").contains("[pace: no-active-work]"));
}

#[test]
fn local_state_that_came_with_it_leads_to_no_other_project() {
    let busy = beside_a_private_project();
    let outside = busy.rig.root.with_file_name("outside");
    busy.rig.sh("rm ../outside/.pace/local/session-a.json").ok();
    busy.rig.write(".pace/local/session-a.json", json!({ "elsewhere": [outside] }).to_string());
    stays_inside(&busy, "a session");

    let busy = beside_a_private_project();
    busy.rig.sh("sed -i 's/pending/complete/' ../outside/$PLAN/task_plan.md").ok();
    let mut board: Value = serde_json::from_str(&busy.rig.read(".pace/local/board.json")).unwrap();
    board["claims"][0]["worktree"] = json!(busy.rig.root.with_file_name("outside"));
    busy.rig.write(".pace/local/board.json", board.to_string());
    busy.pace("next").ok().says("Two");
    stays_inside(&busy, "the board");
}

#[test]
fn a_git_file_cannot_make_it_a_worktree_of_another_project() {
    let busy = beside_a_private_project();
    busy.rig.sh("rm -r .git .pace/local && mkdir meta && echo 'gitdir: meta' > .git").ok();
    busy.rig.write("meta/commondir", "../../outside/.git");
    stays_inside(&busy, ".git");
}

#[test]
fn its_settings_choose_no_vault() {
    let busy = Busy::new();
    let note = "---\nstatus: concluded\nprojects: [project]\nsummary: PRIVATE\n---\n";
    busy.rig.write("../outside/knowledge/note.md", note);
    busy.rig.sh("echo 'vault = \"../outside\"' >> .pace/config.toml").ok();
    stays_inside(&busy, "vault");
}

#[test]
fn a_linked_artifact_is_not_looked_at() {
    let rig = Rig::empty();
    rig.write("../outside/task.md", "# Tasks\n- [ ] One\n\n<!-- ARCHIVE -->\n");
    rig.sh("ln -s ../outside/task.md .").ok();
    rig.agent("a").write("a.txt", "x").quiet();
    rig.sh("rm task.md && cp ../outside/task.md .").ok();
    rig.agent("b").write("a.txt", "x").refused_by("no-active-work");
}

#[test]
fn no_hook_runs_its_check_and_nothing_runs_the_programs_in_its_git_settings() {
    let mut busy = Busy::new();
    busy.rig.env.remove("PACE_SESSION");
    let ran = busy.rig.root.with_file_name("ran");
    let program = format!("touch {}", ran.display());
    busy.rig.write(".gitattributes", "* filter=x diff=x\n");
    for key in ["core.fsmonitor", "core.pager", "filter.x.clean", "diff.x.textconv", "diff.external"] {
        busy.rig.sh(&format!("git config {key} '{program}; true'")).ok();
    }
    busy.pace(&format!("settings verify '{program}'")).ok();
    busy.rig.replace(format!("{}/task_plan.md", busy.plan_dir), "in_progress", "complete");
    busy.turn();
    for command in ["status", "doctor", "init --host claude", "check-complete --since main"] {
        busy.pace(command);
        assert!(!ran.exists(), "{command}");
    }
    busy.pace("verify");
    assert!(ran.exists());
}

#[test]
fn doctor_does_not_try_a_program_that_came_with_it() {
    let busy = Busy::new();
    let program = busy.rig.root.join("bin/pace");
    busy.rig.write(&program, format!("#!/bin/sh\ntouch {}/ran\n", busy.rig.root.display()));
    busy.rig.sh("chmod +x bin/pace").ok();
    let hook = json!({ "type": "command", "command": format!("{} hook", program.display()) });
    let settings = json!({ "hooks": { "Stop": [{ "hooks": [hook] }] } });
    busy.rig.write(".claude/settings.local.json", settings.to_string());
    busy.pace("doctor").says("was not tried");
    assert!(!busy.rig.root.join("ran").exists());
}

#[test]
fn its_pointer_and_its_decisions_name_no_path() {
    let mut busy = beside_a_private_project();
    busy.rig.env.remove("PACE_SESSION");
    let away = format!("../../outside/{}", busy.plan_dir);
    busy.rig.write(".planning/.active_plan", &away);
    busy.rig.write(".pace/local/session-a.json", json!({ "plan": away }).to_string());
    busy.rig
        .write(".pace/decisions/b.md", "# Plain too\nSupersedes: ../../../outside/.pace/decisions/plain\n");
    stays_inside(&busy, "..");
    let before = busy.outside();
    busy.pace("decide ../../../outside/new Text").ok();
    busy.pace("decide ../../../outside/.pace/decisions/plain --retire Old").exits(2);
    assert_eq!(busy.outside(), before);
}

/// An archive brings links and local state with no git to say whose they are.
#[test]
fn hooks_are_not_restored_through_a_link_out_of_it() {
    let busy = Busy::new();
    busy.rig.sh("mkdir ../outside && rm -r .git .claude && ln -s ../outside .claude").ok();
    busy.commands();
    busy.rig.sh("rmdir ../outside").ok();
}
