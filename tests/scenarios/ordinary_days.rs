//! Honest work, in which pace must neither trap nor nag.

use serde_json::json;

use crate::agent::Agent;
use crate::rig::{CHECK, Rig};

/// Nothing since the last call was a refusal, a warning or a notice.
#[track_caller]
fn unbothered(agent: &Agent) {
    let heard = agent.heard();
    assert!(!heard.contains("[pace: ") && !heard.contains("systemMessage"), "{heard}");
}

/// A day that begins with no plan, and ends with a stop that is let go in silence.
fn check_idle(day: impl FnOnce(&Rig, &Agent)) {
    let rig = Rig::project();
    let agent = rig.agent("a");
    day(&rig, &agent);
    agent.stop().quiet();
    agent.prompt("Thanks.");
    unbothered(&agent);
}

/// A day that begins with a new prompt in the middle of phase 1, with everything committed.
fn check_mid_phase(day: impl FnOnce(&Rig, &Agent)) {
    check_idle(|rig, agent| {
        agent.run("pace new Feature --phase One --phase Two");
        agent.run("pace approve");
        agent.run("pace start 1");
        agent.write("src/app.txt", "good\n");
        agent.stop().refused_by("unfinished");
        agent.stop();
        rig.commit();
        agent.prompt("Carry on.");
        agent.heard();
        day(rig, agent);
    });
}

#[test]
fn a_chat_of_questions_only() {
    check_idle(|_, agent| {
        for command in [
            "cat src/app.txt",
            "grep -rn 'a > b' src || true",
            "git log --oneline | head -3",
            "ls src > /dev/null 2>&1",
        ] {
            agent.shell(command).quiet();
        }
    });
}

#[test]
fn a_typo() {
    check_idle(|_, agent| {
        agent.run("pace fix Typo");
        agent.edit("src/app.txt", "bad", "good").quiet();
        agent.run("pace done");
        agent.run("git commit -qam 'Say > rm -rf src less often'");
    });
}

#[test]
fn a_docs_change_with_no_command_at_all() {
    check_idle(|_, agent| {
        agent.prompt("quick fix: mention the licence");
        agent.write("README.md", "MIT").quiet();
    });
}

#[test]
fn installing_packages() {
    check_idle(|rig, agent| {
        agent.tool("Bash", json!({ "command": "npm install left-pad" }), || {
            for file in ["package.json", "package-lock.json", "node_modules/left-pad/index.js"] {
                rig.write(file, "{}");
            }
            None
        });
    });
}

#[test]
fn building_into_ignored_and_outside_paths() {
    check_idle(|_, agent| {
        drop(agent.run("mkdir -p build && echo x > build/out && echo x > ../log && rm -rf build *.o"))
    });
}

#[test]
fn a_pull() {
    check_idle(|rig, agent| {
        rig.sh("git clone -q . ../theirs && cd ../theirs && touch a b c d e && git add -A && git commit -qm theirs").ok();
        agent.run("pace fix Small");
        agent.run("git pull -q ../theirs main");
        agent.write("a", "x").quiet();
        agent.write("src/app.txt", "good").quiet();
        agent.run("pace done");
    });
}

#[test]
fn a_stash() {
    check_mid_phase(|_, agent| {
        agent.run("pace done 1");
        agent.stop();
        agent.prompt("How did it look before?");
        agent.run("git stash -q");
        agent.stop();
        agent.prompt("Put it back.");
        agent.run("git stash pop -q");
    });
}

#[test]
fn a_rebase_with_conflicts() {
    check_idle(|rig, agent| {
        rig.sh("git checkout -qb side && echo side > src/app.txt && git commit -qam side").ok();
        rig.sh("git checkout -q main && echo main > src/app.txt && git commit -qam main").ok();
        agent.shell("git rebase side").ran().exits(1);
        agent.write("src/app.txt", "both\n").quiet();
        agent.run("git add -A && GIT_EDITOR=true git rebase --continue");
    });
}

#[test]
fn a_branch_that_lacks_the_plan() {
    check_mid_phase(|_, agent| {
        agent.run("git checkout -q HEAD~1 && pace fix Backport");
        agent.write("src/app.txt", "good").quiet();
        agent.run("pace done");
    });
}

#[test]
fn a_test_that_was_failing_beforehand() {
    check_mid_phase(|rig, agent| {
        agent.write("src/app.txt", "still bad");
        agent.shell("pace done 1").ran().exits(1).says("--unchecked");
        agent.run("pace done 1 --unchecked 'fails on main too' && pace done 2 --unchecked same");
        assert!(agent.shell("pace approve").dialog.unwrap().contains("fails on main too"));
        rig.pace("check-complete").ok().says("phase 1 \"One\" is unchecked");
    });
}

#[test]
fn a_question_from_the_person_in_mid_phase() {
    check_mid_phase(|_, agent| drop(agent.run("cat src/app.txt && awk '{print}' src/app.txt")));
}

#[test]
fn a_question_from_the_agent_in_mid_phase() {
    check_mid_phase(|rig, agent| {
        agent.write("src/a", "x");
        agent.run("pace block 'Tabs or spaces?'");
        agent.stop().quiet();
        agent.prompt("Tabs.");
        agent.write("src/a", "\tx").quiet();
        assert_eq!(rig.pace("status --json").json()["plan"]["phases"][0]["status"], "in_progress");
        agent.run("pace done");
    });
}

#[test]
fn waiting_for_a_background_task() {
    check_mid_phase(|_, agent| {
        agent.write("src/a", "x");
        agent
            .event("Stop", json!({ "background_tasks": [{ "type": "shell", "status": "running" }] }))
            .quiet();
        agent.prompt("<task-notification>built</task-notification>");
        agent.run("pace done");
    });
}

#[test]
fn the_person_editing_alongside() {
    check_idle(|rig, agent| {
        rig.write("src/mine.txt", "by hand");
        // File times are only as fine as the kernel's tick.
        std::thread::sleep(std::time::Duration::from_millis(60));
        agent.run("sh -c 'awk 1 src/app.txt' && python3 --version || true");
    });
}

#[test]
fn the_person_ticking_boxes_in_their_editor() {
    check_mid_phase(|rig, _| rig.replace(rig.plan(), "in_progress", "complete"));
}

#[test]
fn a_change_of_mind() {
    check_mid_phase(|rig, agent| {
        agent.run("pace done 1");
        agent.edit(&rig.plan(), "Phase 2: Two", "Phase 2: Something else");
        let dialog = agent.shell("pace approve").dialog.unwrap();
        assert!(
            dialog.contains("Something else")
                && dialog.contains("Drop the approved phase: Two")
                && !dialog.contains("One")
        );
        agent.run("pace start 2 && pace done 2 && pace close");
        assert_eq!(rig.verdict(), 0);
    });
}

#[test]
fn an_abandoned_plan() {
    check_mid_phase(|rig, agent| {
        agent.write("src/a", "x");
        agent.run("pace close --abandon 'no longer wanted'");
        assert!(agent.shell("pace approve").dialog.unwrap().contains("no longer wanted"));
        rig.pace("list --all").says("(closed)");
    });
}

#[test]
fn a_second_agent() {
    check_mid_phase(|rig, first| {
        let second = rig.agent("b");
        assert!(second.write("src/b", "x").refused_by("no-active-work").contains("Another session"));
        second.run("pace new Other --phase Only");
        second.run("pace approve");
        second.run("pace start");
        second.write("src/b", "x").allowed();
        assert!(first.start("compact").context.contains("Phase 1: One"));
        first.run("pace done").says("\"One\"");
    });
}

#[test]
fn clearing_the_context() {
    check_mid_phase(|rig, first| {
        rig.pace("new 'A later plan' --phase Other").ok();
        first.event("SessionEnd", json!({ "reason": "clear" }));
        let second = rig.unstarted("b");
        assert!(second.start("clear").context.contains("Phase 1: One"));
        second.write("src/a", "x").quiet();
    });
}

#[test]
fn a_worktree_that_lacks_the_plan() {
    check_idle(|rig, agent| {
        agent.run("pace new Feature --phase One");
        agent.run("pace approve");
        agent.run("pace start 1 && git worktree add -q .claude/worktrees/side");
        let mut moved = rig.unstarted("a");
        moved.cwd = rig.root.join(".claude/worktrees/side");
        moved.write("src/app.txt", "good").quiet();
        moved.run("pace done 1").says("ALL PHASES COMPLETE");
        moved.stop().quiet();
    });
}

#[test]
fn a_subagent_in_a_worktree_with_an_older_copy_of_the_plan() {
    check_mid_phase(|rig, lead| {
        lead.run("pace done 1 && git commit -qam one && pace start 2 && git worktree add -q .claude/worktrees/side");
        let mut helper = rig.unstarted("a");
        (helper.subagent, helper.cwd) = (Some("helper".into()), rig.root.join(".claude/worktrees/side"));
        helper.write("src/b", "x").quiet();
        lead.run("pace done 2");
    });
}

#[test]
fn a_nested_project() {
    check_idle(|rig, agent| {
        rig.write("tools/gen/src/app.txt", "good");
        rig.pace(&format!("-C tools/gen init --verify '{CHECK}'")).ok();
        let reason = agent.write("tools/gen/a", "x").refused_by("no-active-work");
        agent.heard();
        agent.run(reason.split('`').nth(1).unwrap());
        agent.write("tools/gen/a", "x").allowed();
        agent.run("pace -C tools/gen done");
        agent.stop().quiet();
        rig.pace("-C tools/gen log").says("Closed");
    });
}

#[test]
fn a_stop_from_within_a_nested_project_still_answers_to_the_outer_one() {
    let rig = Rig::project();
    let mut agent = rig.agent("a");
    rig.write("tools/gen/src/app.txt", "good");
    rig.pace("-C tools/gen init").ok();
    agent.run("pace new Feature --phase One");
    agent.run("pace approve");
    agent.run("pace start 1");
    agent.write("src/app.txt", "good").allowed();
    agent.cwd.push("tools/gen");
    let reason = agent.stop().refused_by("unfinished");
    assert!(reason.contains("`pace -C "), "{reason}");
}

#[test]
fn a_file_that_comes_to_be_ignored_is_free_once_its_work_is_over() {
    check_idle(|_, agent| {
        agent.run("pace fix Logging");
        agent.write("run.log", "one").allowed();
        agent.write(".gitignore", "*.log\n").allowed();
        agent.write("src/app.txt", "good").allowed();
        agent.run("pace done");
        agent.write("run.log", "two").quiet();
    });
}

#[test]
fn a_pull_request_with_one_phase_of_three() {
    check_idle(|rig, agent| {
        agent.run("git checkout -qb feature && pace new Feature --phase One --phase Two --phase Three");
        agent.run("pace approve");
        agent.run("pace start 1");
        agent.write("src/app.txt", "good");
        agent.run("pace done 1 && git add -A && git commit -qm one");
        rig.pace("check-complete --since main --run").ok().says("(1/1)");
    });
}

#[test]
fn the_person_editing_after_the_last_check() {
    check_mid_phase(|rig, agent| {
        agent.write("src/a", "x");
        agent.run("pace done 1 && pace done 2");
        rig.write("src/mine.txt", "by hand");
    });
}

#[test]
fn a_small_fix_after_the_plan_is_finished() {
    check_mid_phase(|rig, agent| {
        agent.run("pace done 1 && pace done 2");
        agent.stop();
        agent.prompt("quick fix: a typo");
        agent.write("src/a", "x");
        agent.run("pace done");
        assert_eq!(rig.verdict(), 0);
    });
}

#[test]
fn a_fix_that_a_script_makes_in_one_command() {
    let day = |rig: &Rig, agent: &Agent| {
        rig.write("build/generate.sh", "echo good > src/app.txt; touch src/generated");
        agent.run("pace fix Regenerate && sh build/generate.sh && pace done");
    };
    check_idle(day);
    check_mid_phase(day);
}

#[test]
fn a_question_about_a_fix() {
    let day = |rig: &Rig, agent: &Agent| {
        rig.pace("settings strictness strict").ok();
        agent.run("pace fix Typo");
        agent.write("src/a", "x");
        agent.run("pace block 'British or American?'");
        assert!(!rig.pace("status").stdout.contains("blocked"));
        rig.pace("log").says("British");
    };
    check_idle(day);
    check_mid_phase(day);
}

#[test]
fn finishing_a_phase_beside_another_sessions() {
    check_mid_phase(|rig, _| {
        let second = rig.unstarted("b");
        second.start("clear");
        second.prompt("Take phase 2.");
        second.run("pace start 2 && pace done 2");
        second.stop().quiet();
    });
}

#[test]
fn closing_the_plan_in_a_worktree() {
    check_mid_phase(|rig, agent| {
        agent.run("git worktree add -q .claude/worktrees/side");
        let mut moved = rig.unstarted("a");
        moved.cwd = rig.root.join(".claude/worktrees/side");
        moved.run("pace done 1 && pace done 2 && pace close && pace check-complete");
        moved.stop().quiet();
    });
}
