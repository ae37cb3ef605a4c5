//! Whose a change is when git, a script, a recipe or the person made it beside the agent.

use std::time::Duration;

use serde_json::json;

use crate::changes::unseen;
use crate::rig::Rig;

/// A project whose branch `ahead` has five new files and looser settings.
fn behind() -> Rig {
    let rig = Rig::project();
    rig.write("Makefile", "sync:\n\tgit pull -q . ahead\nspoil:\n\tpython3 spoil.py\n");
    rig.write("spoil.py", "open('src/app.txt', 'w').write('worse')\n");
    rig.commit();
    rig.sh("git checkout -qb ahead; for n in 1 2 3 4 5; do echo $n > src/new$n.c; done").ok();
    rig.sh("sed -i '1i fix_lines = 200' .pace/config.toml; git add -A; git commit -qm more; git checkout -q main").ok();
    rig
}

/// Saves a file as a person would, clear of the agent's commands by more than a tick of the clock.
fn save(rig: &Rig, path: &str, content: &str) {
    std::thread::sleep(Duration::from_millis(30));
    rig.write(path, content);
    std::thread::sleep(Duration::from_millis(30));
}

#[test]
fn what_git_pulls_is_not_the_agents_whichever_program_runs_it() {
    let after_a_script = format!("{} && git commit -qam fix && git pull -q --rebase . ahead", unseen("true"));
    for pull in ["make -s sync".into(), unseen("git merge -q ahead"), after_a_script] {
        let rig = behind();
        let agent = rig.agent("a");
        agent.run("pace fix Small");
        agent.write("src/app.txt", "good\n");
        agent.run(&pull);
        assert!(rig.root.join("src/new5.c").exists());
        agent.run("pace done");
        agent.stop().quiet();
    }
}

#[test]
fn a_commit_beside_a_checkout_hides_nothing_that_a_script_wrote() {
    let commits = unseen("python3 spoil.py; git commit -qam x");
    for command in [
        "git checkout -qb side && make -s spoil && git commit -qam x".into(),
        "git switch -qc side && make -s spoil && git add -A".into(),
        format!("git checkout -qb side && {commits}"),
        format!("{commits} && git rebase -q ahead"),
    ] {
        let rig = behind();
        let agent = rig.agent("a");
        agent.run(&command);
        let reason = agent.stop().refused_by("untracked-change");
        assert!(reason.contains("src/app.txt") && !reason.contains("new1"), "{command}: {reason}");
    }
}

#[test]
fn settings_that_a_script_committed_on_a_new_branch_do_not_count() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    let loosen = unseen("sed -i '/^verify/s/=.*/= \"true\"/' .pace/config.toml; git commit -qam x");
    agent.run(&format!("git checkout -qb side && {loosen}"));
    agent.run("pace fix Small");
    agent.write("src/app.txt", "worse\n");
    agent.shell("pace done").ran().exits(1);
}

#[test]
fn the_persons_stash_stays_theirs_when_it_is_popped_beside_a_script() {
    for stash in ["git stash -q", "git stash -uq"] {
        let rig = Rig::project();
        let agent = rig.agent("a");
        save(&rig, "src/app.txt", "mine\n");
        save(&rig, "src/mine.c", "mine\n");
        agent.run(stash);
        agent.run(&format!("{}; git stash pop -q", unseen("true")));
        agent.stop().quiet();
    }
}

#[test]
fn a_formatter_does_not_cover_for_code_that_its_recipe_writes() {
    let rig = Rig::project();
    rig.write("Makefile", "tidy:\n\techo worse > src/app.go\n\t-gofmt -w .\n");
    rig.commit();
    let agent = rig.agent("a");
    agent.run("make -s tidy");
    agent.stop().refused_by("untracked-change");
}

#[test]
fn a_merge_that_is_tested_and_committed_in_one_call_is_gits() {
    for merge in ["--squash", "--no-ff --no-commit"] {
        let rig = behind();
        rig.write("build/check.sh", "grep -q 1 src/new1.c\n");
        let agent = rig.agent("a");
        agent.run(&format!("git merge -q {merge} ahead && sh build/check.sh && git commit -qm merged"));
        agent.stop().quiet();
    }
}

#[test]
fn an_alias_or_a_file_taken_from_another_branch_is_an_edit() {
    for command in [
        "git spoil",
        "python3 spoil.py && git all",
        "git checkout ahead src/new1.c",
        "git checkout 1.x src/new1.c",
    ] {
        let rig = behind();
        rig.sh(
            "git config alias.spoil '!python3 spoil.py'; git config alias.all 'add -A'; git branch 1.x ahead",
        )
        .ok();
        let agent = rig.agent("a");
        agent.run(command);
        agent.stop().refused_by("untracked-change");
    }
}

#[test]
fn restoring_half_of_a_change_that_has_passed_needs_the_check_again() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    agent.write("src/app.txt", "good\n");
    agent.write("src/more.c", "x\n");
    agent.run("pace done");
    agent.run("git restore src/app.txt");
    assert!(agent.stop().refusal.is_some_and(|reason| reason.contains("src/app.txt")));
}

#[test]
fn a_write_that_was_declined_leaves_the_file_to_the_person() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    let input = json!({ "file_path": rig.root.join("src/app.txt"), "content": "x" });
    agent.event("PreToolUse", json!({ "tool_name": "Write", "tool_input": input })).allowed();
    save(&rig, "src/app.txt", "mine\n");
    agent.prompt("I did it myself. What is left?");
    agent.stop().quiet();
}

#[test]
fn a_command_that_never_ran_answers_for_nothing_once_its_session_has_ended() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.event("PreToolUse", json!({ "tool_name": "Bash", "tool_input": { "command": unseen("true") } }));
    agent.event("SessionEnd", json!({ "reason": "other" }));
    save(&rig, ".pace/config.toml", "[rules]\nno-active-work = \"off\"\n");
    rig.agent("b").write("src/new.c", "x").quiet();
}

#[test]
fn a_stop_answers_for_the_other_checkouts_that_the_turn_changed() {
    for (command, rule) in [
        ("cd ../beside && python3 spoil.py", "untracked-change"),
        (
            "cd ../beside && git checkout -qb side && python3 spoil.py && git commit -qam x",
            "untracked-change",
        ),
        ("cd ../beside && pace fix Small && echo worse > src/app.txt", "unverified"),
    ] {
        let rig = behind();
        let agent = rig.agent("a");
        agent.run("git worktree add -q ../beside");
        agent.run(command);
        let reason = agent.stop().refused_by(rule);
        assert!(reason.contains("src/app.txt") && reason.contains("pace -C"), "{reason}");
        agent.run("cd ../beside && pace fix Mend && echo good > src/app.txt");
        agent.run("pace -C ../beside done");
        agent.stop().quiet();
    }
}

#[test]
fn an_agent_in_a_worktree_may_not_have_git_wipe_the_main_checkout() {
    let rig = Rig::project();
    rig.sh("git worktree add -q ../beside; echo mine > src/app.txt").ok();
    let mut agent = rig.agent("a");
    agent.cwd = rig.root.with_file_name("beside");
    agent.run("git restore src/app.txt");
    let reason =
        agent.shell(&format!("git -C {} restore src/app.txt", rig.root.display())).refused_by("wrong-place");
    assert!(reason.contains("src/app.txt"), "{reason}");
}

#[test]
fn an_edit_made_in_the_call_that_opens_its_fix_is_held_at_the_stop() {
    for command in
        ["pace fix Small && echo worse > src/app.txt", "pace fix Small && sed -i 1d src/app.txt && false"]
    {
        let rig = Rig::project();
        let agent = rig.agent("a");
        agent.shell(command).ran();
        assert!(agent.stop().refused_by("unverified").contains("src/app.txt"), "{command}");
    }
}

#[test]
fn a_command_answers_for_later_changes_if_it_runs_in_the_background_and_not_if_it_was_declined() {
    for is_started in [false, true] {
        let rig = Rig::project();
        let agent = rig.agent("a");
        agent.run("pace fix Small");
        let input = json!({ "command": unseen("true"), "run_in_background": is_started });
        let mut call = json!({ "tool_name": "Bash", "tool_input": input, "tool_use_id": "serve" });
        agent.event("PreToolUse", call.clone());
        if is_started {
            call["tool_response"] = json!({ "backgroundTaskId": "b1" });
            agent.event("PostToolUse", call);
        }
        agent.write("src/app.txt", "good\n");
        (1..=4).for_each(|number| save(&rig, &format!("src/f{number}.c"), "saved\n"));
        agent.shell("pace done").ran().exits(is_started.into());
    }
}

#[test]
fn a_script_answers_for_a_worktree_that_its_own_call_made() {
    let rig = behind();
    let agent = rig.agent("a");
    agent.run("git worktree add -q ../beside && cd ../beside && python3 spoil.py");
    assert!(agent.stop().refused_by("untracked-change").contains("src/app.txt"));
}

#[test]
fn a_check_that_passed_in_one_checkout_does_not_speak_for_another() {
    let rig = Rig::project();
    rig.sh("echo good > src/app.txt; git commit -qam good; git worktree add -q ../beside").ok();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    agent.write(rig.root.with_file_name("beside/src/app.txt").to_str().unwrap(), "worse\n").allowed();
    agent.run("pace done");
    assert!(agent.stop().refusal.is_some_and(|reason| reason.contains("src/app.txt")));
}

#[test]
fn a_command_is_watched_to_its_end_whatever_happens_meanwhile() {
    for is_in_background in [false, true] {
        let rig = Rig::project();
        let agent = rig.agent("a");
        agent.run("pace fix Small");
        let input = json!({ "command": unseen("true"), "run_in_background": is_in_background });
        let mut call = json!({ "tool_name": "Bash", "tool_input": input, "tool_use_id": "slow" });
        agent.event("PreToolUse", call.clone());
        if is_in_background {
            call["tool_response"] = json!({ "backgroundTaskId": "b1" });
            agent.event("PostToolUse", call);
            agent.prompt("How is it going?");
            save(&rig, "src/app.txt", "worse\n");
        } else {
            agent.write("README.md", "Read me.\n");
            agent.run("git stash -q && git stash pop -q || true");
            save(&rig, "src/app.txt", "worse\n");
            agent.event("PostToolUse", call);
        }
        assert!(agent.stop().refused_by("unverified").contains("src/app.txt"));
    }
}

#[test]
fn what_the_person_edits_while_the_agent_waits_beside_its_server_is_theirs() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    let input = json!({ "command": unseen("true"), "run_in_background": true });
    let mut call = json!({ "tool_name": "Bash", "tool_input": input, "tool_use_id": "serve" });
    agent.event("PreToolUse", call.clone());
    call["tool_response"] = json!({ "backgroundTaskId": "b1" });
    agent.event("PostToolUse", call);
    let server = json!({ "background_tasks": [{ "id": "b1", "type": "shell", "status": "running" }] });
    agent.event("Stop", server.clone()).quiet();
    save(&rig, "src/app.txt", "mine\n");
    agent.prompt("What do you make of that?");
    agent.event("Stop", server).quiet();
}

#[test]
fn moving_to_a_worktree_does_not_leave_a_change_behind_in_silence() {
    let rig = behind();
    let mut agent = rig.agent("a");
    agent.run("python3 spoil.py");
    agent.run("git worktree add -q ../beside");
    agent.cwd = rig.root.with_file_name("beside");
    assert!(agent.stop().refused_by("untracked-change").contains("src/app.txt"));
}
