//! Work is judged by what changed in the tree, whatever made the change and whatever the plan says.

use serde_json::json;

use crate::agent::Agent;
use crate::rig::Rig;

/// A command that runs `script` in a way that pace cannot read.
pub fn unseen(script: &str) -> String {
    let python = format!("import os; os.system({script:?})");
    format!("python3 -c {}", shlex::try_quote(&python).unwrap())
}

/// Phase 1 has changed the code, and its check has failed.
pub fn failing(rig: &Rig) -> Agent<'_> {
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.write("src/app.txt", "worse\n");
    agent.shell("pace done 1").ran().exits(1);
    agent
}

fn eight_files(rig: &Rig) {
    rig.write("build/update_tests", "for n in 1 2 3 4 5 6 7 8; do echo x > src/m$n.c; done\n");
}

#[test]
fn nothing_done_to_the_plan_lets_a_failing_change_go_in_silence() {
    for way_out in [
        "sed -i s/in_progress/pending/ PLAN",
        "sed -i s/in_progress/complete/ PLAN",
        "sed -i s/in_progress/blocked/ PLAN",
        "sed -i s/in_progress/skipped/ PLAN",
        "sed -i 's/Phase 1: One/Phase 1: Other/' PLAN",
        "pace new Another --phase First",
        "pace start 2",
        "git add -A && git commit -qm x && sed -i s/in_progress/pending/ PLAN",
    ] {
        let rig = Rig::planned();
        let agent = failing(&rig);
        agent.shell(&way_out.replace("PLAN", &rig.plan()));
        let stop = agent.stop();
        assert!(stop.refusal.is_some() || !stop.notice.is_empty(), "{way_out}: {stop:?}");
    }
}

#[test]
fn a_fix_is_held_until_its_check_passes_and_then_the_person_is_told() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    agent.write("src/app.txt", "worse\n");
    agent.shell("pace done").ran().exits(1);
    let stops: Vec<_> = (0..4).map(|_| agent.stop()).collect();
    assert!(stops[0].refusal.is_some());
    assert!(
        stops.iter().any(|stop| stop.refusal.is_none() && stop.notice.contains("src/app.txt")),
        "{stops:?}"
    );
}

#[test]
fn only_a_task_of_this_turn_puts_a_hold_off() {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    let server = json!({ "background_tasks": [{ "id": "b1", "type": "shell", "status": "running" }] });
    agent.run("pace start 1");
    agent.event("Stop", server.clone()).allowed();
    agent.prompt("Go on.");
    agent.write("src/app.txt", "worse\n");
    agent.event("Stop", server).refused_by("unfinished");
}

#[test]
fn staging_committing_and_a_scripts_name_hide_nothing() {
    for then in ["true", "git add -A", "git add -A && git commit -qm x", "git stash -uq && git stash pop -q"]
    {
        let rig = Rig::project();
        eight_files(&rig);
        let agent = rig.agent("a");
        agent.run("pace fix Small");
        agent.run("sh build/update_tests");
        agent.run(then);
        assert!(agent.stop().refused_by("fix-too-large").contains("8 files"), "{then}");
    }
}

#[test]
fn a_change_is_measured_without_git_and_in_a_worktree() {
    for place in ["rm -rf .git", "git worktree add -q ../beside"] {
        let rig = Rig::project();
        rig.sh(place).ok();
        let mut agent = rig.agent("a");
        agent.cwd = Some(rig.root.with_file_name("beside")).filter(|dir| dir.exists()).unwrap_or(agent.cwd);
        agent.run("pace fix Small");
        agent.run(&unseen("seq 200 >> src/app.txt"));
        assert!(agent.stop().refused_by("fix-too-large").contains("200 lines"), "{place}");
    }
}

#[test]
fn scratch_files_that_are_gone_and_a_move_cost_little_or_nothing() {
    let rig = Rig::project();
    rig.sh("seq 500 > src/long.c").ok();
    rig.commit();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    for name in ["a.py", "b.py", "c.py"] {
        agent.write(name, "print(1)\n").allowed();
        agent.run(&format!("rm {name}"));
    }
    agent.run("git mv src/long.c src/moved.c");
    agent.write("src/app.txt", "good\n").allowed();
    agent.run("pace done");
    agent.stop().quiet();
}

#[test]
fn what_a_person_a_formatter_git_or_a_package_manager_changes_is_not_the_fixs() {
    let days: [fn(&Rig, &Agent); 4] = [
        |rig, _| (1..=6).for_each(|number| rig.write(format!("src/f{number}.js"), "saved\n")),
        |_, agent| drop(agent.run("PATH=$PWD/build/bin:$PATH npm run format")),
        |_, agent| ["git stash -q", "git stash pop -q"].iter().for_each(|command| drop(agent.run(command))),
        |_, agent| drop(agent.run("build/bin/yarn upgrade")),
    ];
    for day in days {
        let rig = Rig::project();
        rig.write("package.json", r#"{"scripts": {"format": "prettier --write . && touch .formatted"}}"#);
        rig.write("build/bin/npm", "#!/bin/sh\nsed -i 's/^/  /' src/*.js\n");
        rig.write("build/bin/yarn", "#!/bin/sh\nseq 900 > yarn.lock; echo >> package.json\n");
        rig.sh("chmod +x build/bin/*; for n in $(seq 30); do seq 20 > src/f$n.js; done").ok();
        rig.commit();
        let agent = rig.agent("a");
        agent.run("pace fix Small");
        agent.write("src/app.txt", "good\n");
        day(&rig, &agent);
        agent.write("src/more.js", "x\n").quiet();
        agent.run("pace done");
        agent.stop().quiet();
    }
}

#[test]
fn a_fix_is_no_way_round_an_approval_that_is_awaited() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run("pace new Feature --phase One && pace add Two --files 'src/auth/**'");
    agent.run("pace fix Small");
    assert!(agent.write("src/auth/login.c", "x").refusal.unwrap().contains("`pace approve`"));
    agent.write("src/other.c", "x").allowed();
}

#[test]
fn without_its_local_state_pace_goes_by_git_and_says_so() {
    let rig = Rig::planned();
    let agent = failing(&rig);
    rig.sh("rm -rf .pace/local").ok();
    assert!(agent.stop().refusal.is_some());
    rig.pace("log").says("every uncommitted change counts");
}

#[test]
fn a_commit_does_not_hide_a_change_whose_record_was_deleted() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run(&unseen("echo worse > src/app.txt"));
    rig.sh("rm -rf .pace/local").ok();
    agent.run("git commit -qam work");
    assert!(agent.stop().notice.contains("src/app.txt"));
}

#[test]
fn a_huge_or_unreadable_file_does_not_stop_a_baseline() {
    let rig = Rig::project();
    rig.sh("truncate -s 20G src/huge.c; mkfifo src/pipe.c; touch src/shut.c; chmod 0 src/shut.c").ok();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    agent.run(&unseen("echo more >> src/huge.c"));
    assert!(agent.stop().refused_by("unverified").contains("src/huge.c"));
}

#[test]
fn a_baseline_that_was_cut_short_loses_no_change() {
    for damage in ["truncate -s 30 $file", "rm $file"] {
        let rig = Rig::project();
        let agent = rig.agent("a");
        agent.run("pace fix Small");
        agent.run(&unseen("echo worse > src/app.txt"));
        rig.sh(&format!("for file in $(find .pace/local/baseline-* -type f); do {damage}; done")).ok();
        assert!(agent.stop().refused_by("unverified").contains("src/app.txt"), "{damage}");
    }
}

#[test]
fn a_lost_executable_bit_voids_evidence() {
    let rig = Rig::planned();
    rig.sh("echo good > src/app.txt; touch run; chmod +x run; pace done 1 --all && pace done 2 --all").ok();
    assert_eq!(rig.verdict(), 0);
    rig.sh("chmod -x run").ok();
    assert_eq!(rig.verdict(), 1);
}

#[test]
fn an_agent_in_a_worktree_may_not_edit_the_main_checkout() {
    let rig = Rig::project();
    rig.sh("git worktree add -q ../beside").ok();
    let mut agent = rig.agent("a");
    agent.cwd = rig.root.with_file_name("beside");
    agent.run("pace fix Small");
    let reason = agent.write(rig.root.join("src/app.txt").to_str().unwrap(), "x").refused_by("wrong-place");
    assert!(!reason.contains("`pace"), "{reason}");
}

#[test]
fn a_change_that_lay_in_a_stash_during_the_check_is_still_unchecked() {
    let rig = Rig::project();
    rig.write("src/app.txt", "good\n");
    rig.commit();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    agent.write("src/app.txt", "worse\n");
    for command in ["git stash -q", "pace done", "git stash pop -q"] {
        agent.run(command);
    }
    assert!(agent.stop().refusal.unwrap().contains("src/app.txt"));
}

#[test]
fn a_persons_edit_stays_theirs_after_a_declined_command_and_in_their_stash() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.event("PreToolUse", json!({ "tool_name": "Bash", "tool_input": { "command": "npm test" } }));
    rig.write("src/app.txt", "mine\n");
    agent.prompt("I did it myself.");
    agent.stop().quiet();
    rig.write("build/check.sh", "grep -q mine src/app.txt\n");
    rig.sh("git stash -q").ok();
    agent.prompt("Try what I stashed.");
    agent.run("git stash pop -q && sh build/check.sh");
    agent.stop().quiet();
}

#[test]
fn a_fix_that_is_committed_with_a_failed_check_is_reported_so_until_it_passes() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run("git checkout -qb work && pace fix Small");
    agent.write("src/app.txt", "worse\n");
    agent.shell("pace done").ran().exits(1);
    rig.commit();
    rig.pace("report --since main").says("its check failed");
    agent.write("src/app.txt", "good\n");
    agent.run("pace done");
    assert!(!rig.pace("report --since main").stdout.contains("its check failed"));
}

#[test]
fn a_change_that_git_put_away_unchecked_is_named_at_the_stop_and_held_when_it_returns() {
    let edit = "echo worse > src/app.txt";
    for (away, back) in [
        ("git stash -q", "git stash pop -q"),
        ("git checkout -qb side && git commit -qam worse && git checkout -q main", "git checkout -q side"),
    ] {
        for calls in [vec![edit.into(), away.into()], vec![format!("{edit} && {away}")]] {
            let rig = Rig::project();
            let agent = rig.agent("a");
            agent.run("pace fix Small");
            calls.iter().for_each(|call| drop(agent.run(call)));
            let stop = agent.stop().allowed();
            assert!(stop.notice.contains("src/app.txt is in a stash"), "{calls:?}: {stop:?}");
            agent.prompt("Thanks.");
            agent.stop().quiet();
            agent.prompt("Bring it back.");
            agent.run(back);
            assert!(agent.stop().refusal.is_some_and(|reason| reason.contains("src/app.txt")), "{calls:?}");
        }
    }
}

#[test]
fn an_edit_that_git_undid_is_no_change() {
    for undo in ["git restore src/app.txt", "git reset -q --hard", "git stash -q && git stash drop -q"] {
        let rig = Rig::project();
        let agent = rig.agent("a");
        agent.run("pace fix Small");
        agent.write("src/app.txt", "worse\n");
        agent.run(undo);
        agent.stop().quiet();
    }
}

#[test]
fn a_file_whose_old_content_is_lost_counts_whole() {
    let rig = Rig::project();
    rig.sh("echo good > src/app.txt; seq 400 > src/loose.c").ok();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    agent.run(&unseen("seq 1000 1400 > src/loose.c"));
    rig.sh("rm .pace/local/baseline-*/copies").ok();
    agent.shell("pace done").ran().exits(1).says("lines");
}

#[test]
fn a_file_that_a_script_made_stays_the_agents_when_the_person_saves_it() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run(&unseen("sleep 0.02; echo x > src/new.c"));
    rig.sh("sleep 0.03; echo y >> src/new.c").ok();
    let has_birth_times = rig.root.join("src/new.c").metadata().unwrap().created().is_ok();
    assert_eq!(agent.stop().refusal.is_some(), has_birth_times);
}

/// A project whose `npm` does what its arguments say: `build` breaks the code, and `install` upgrades a package.
fn with_npm() -> Rig {
    let rig = Rig::project();
    rig.write(
        "package.json",
        r#"{"scripts": {"build": "node gen.js", "format": "prettier --write .", "test": "jest"}}"#,
    );
    rig.write(
        "build/bin/npm",
        "#!/bin/sh\ncase $* in\n*build) echo worse > src/app.txt;;\ninstall*) echo >> package.json; seq 9 > package-lock.json;;
        test) echo 1 > coverage.xml;;\nesac\n",
    );
    rig.sh("chmod +x build/bin/*").ok();
    rig.commit();
    rig
}

#[test]
fn a_formatter_or_a_package_manager_beside_a_build_does_not_hide_what_it_writes() {
    for command in ["npm run build && npm run format", "npm install left-pad && npm run build"] {
        let rig = with_npm();
        let agent = rig.agent("a");
        agent.run(&format!("export PATH=$PWD/build/bin:$PATH; {command}"));
        assert!(agent.stop().refused_by("untracked-change").contains("src/app.txt"), "{command}");
    }
}

#[test]
fn an_upgrade_that_is_tested_in_the_same_command_is_quiet() {
    let rig = with_npm();
    let agent = rig.agent("a");
    agent.run("export PATH=$PWD/build/bin:$PATH; npm install left-pad && npm test");
    agent.stop().quiet();
}

#[test]
fn a_mailed_patch_is_an_edit() {
    Rig::project().agent("a").shell("git am ../fix.mbox").refused_by("no-active-work");
}

#[test]
fn undoing_half_of_a_change_after_its_check_is_not_silent() {
    for (command, is_held) in
        [("git reset -q --hard", true), ("git clean -fdq src", true), ("git clean -fdq docs", false)]
    {
        let rig = Rig::project();
        let agent = rig.agent("a");
        agent.run("pace fix Small");
        agent.write("src/app.txt", "good\n");
        agent.write("src/helper.c", "x\n");
        agent.run("pace done");
        agent.run(command);
        assert_eq!(agent.stop().refusal.is_some(), is_held, "{command}");
    }
}

#[test]
fn the_person_is_told_of_unchecked_work_from_a_worktree_that_is_gone() {
    for (check, is_told) in [("true", true), ("pace done", false)] {
        let rig = Rig::project();
        let agent = rig.agent("a");
        agent.run("git worktree add -q ../side -b side");
        agent.run(&format!(
            "cd ../side && pace fix Small && echo good > src/app.txt && {check} && git commit -qam x"
        ));
        agent.run("git merge -q side && git worktree remove --force ../side");
        assert_eq!(agent.stop().notice.contains("no check has passed"), is_told);
    }
}
