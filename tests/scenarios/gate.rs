//! The edit gate and the stop gate.

use serde_json::json;

use crate::rig::Rig;

#[test]
fn an_edit_waits_for_work_and_then_passes_in_silence() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    let reason = agent.write("src/new.c", "x").refused_by("no-active-work");
    insta::assert_snapshot!(reason, @r#"[pace: no-active-work] This would change src/new.c, but no work is active. Run `pace fix "title"` for a small change, or `pace new "title" --task "step"` for larger work. A scratch file needs no work: put it in .pace/scratch/."#);
    agent.run("pace fix Typo");
    agent.write("src/new.c", "x").quiet();
    agent.write("src/app.txt", "good").quiet();
    agent.stop().refused_by("unverified");
    agent.run("pace done");
    agent.stop().quiet();
    agent.prompt("Another thing.");
    agent.write("src/other.c", "y").refused_by("no-active-work");
    assert_eq!(rig.sh("git status --porcelain").stdout, " M src/app.txt\n?? .pace/fixes/\n?? src/new.c\n");
    rig.pace("log").ok().says("Typo (src/app.txt, src/new.c)");
}

#[test]
fn every_spelling_of_a_project_file_is_gated() {
    let rig = Rig::project();
    rig.sh("ln -s \"$PWD/src\" ../way-in && ln -s ../src/ghost.txt .planning/ghost").ok();
    let agent = rig.agent("a");
    for path in [
        "src/memory/a",
        "build/../src/a",
        "../way-in/a",
        ".planning/ghost",
        ".claude/notes.md",
        "Makefile",
        "progress.md",
    ] {
        agent.write(path, "x").refused_by("no-active-work");
    }
    agent
        .tool("NotebookEdit", json!({ "notebook_path": rig.root.join("a.ipynb") }), || None)
        .refused_by("no-active-work");
    for path in ["build/out.o", "../home/.claude/plans/idea.md", ".pace/spec.md", "docs/plans/idea.md"] {
        agent.write(path, "x").quiet();
    }
}

#[test]
fn a_copy_into_a_directory_is_an_edit_of_the_file_that_it_makes() {
    let rig = Rig::project();
    let reason = rig.agent("a").shell("cp ../home/.gitconfig src").refused_by("no-active-work");
    assert!(reason.contains("change src/.gitconfig,"), "{reason}");
}

#[test]
fn a_plan_that_was_never_started_opens_nothing() {
    let rig = Rig::planned();
    assert!(rig.agent("a").write("src/app.txt", "x").refused_by("no-active-work").contains("`pace start 1`"));
}

#[test]
fn a_stop_is_held_once_a_turn_and_then_the_person_is_told() {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    agent.run("pace add 'Say good' --to 1 && pace start 1");
    agent.write("src/app.txt", "nearly");
    insta::assert_snapshot!(agent.stop().refused_by("unfinished"), @r#"[pace: unfinished] Work on phase 1 "One" is still in progress, with 1 task open, first "Say good". Finish it and run `pace done 1 --all`, or run `pace block "question"` if you need the user."#);
    assert!(agent.stop().allowed().notice.contains("unfinished"));
    assert!(agent.prompt("Go on.").context.contains("ended unfinished"));
    agent.write("src/app.txt", "good");
    agent.stop().refused_by("unfinished");
    agent.run("pace done 1 --all");
    agent.stop().quiet();
}

#[test]
fn strict_holds_until_three_in_a_row_bring_no_progress() {
    let rig = Rig::planned();
    rig.pace("settings strictness strict").ok();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.stop().refused_by("unfinished");
    agent.write("src/app.txt", "progress").allowed();
    for _ in 0..3 {
        // Some hosts send a hold back as a prompt, which must not renew the count.
        let reason = agent.stop().refused_by("unfinished");
        agent.event("UserPromptSubmit", json!({ "prompt": reason })).quiet();
    }
    assert!(agent.stop().allowed().notice.contains("unfinished"));
}

#[test]
fn a_prompt_after_a_hold_is_the_persons_where_the_host_sends_no_echo() {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.stop().refused_by("unfinished");
    agent.prompt("quick fix: the title");
    agent.run("pace status").says("Fix: Quick fix");
}

#[test]
fn holds_are_bounded_when_their_count_is_lost() {
    let rig = Rig::planned();
    rig.pace("settings strictness strict").ok();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    let state = rig.read(".pace/local/session-a.json");
    agent.stop().refused_by("unfinished");
    rig.write(".pace/local/session-a.json", state);
    agent.stop().allowed();
}

#[test]
fn an_event_delivered_twice_counts_once() {
    let rig = Rig::project();
    rig.pace("settings fix_edits 9").ok();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    for number in 0..9 {
        let input = json!({ "file_path": rig.root.join("src/app.txt"), "content": "x" });
        let payload = agent.payload(
            "PreToolUse",
            json!({ "tool_name": "Write", "tool_input": input, "tool_use_id": number.to_string() }),
        );
        let payload = payload.to_string();
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| assert_eq!(rig.hook(payload.as_bytes()).stdout, ""));
            }
        });
    }
    assert!(agent.write("src/app.txt", "x").refused_by("fix-too-large").contains("10 edits"));
}

#[test]
fn a_fix_outgrows_its_budget_and_becomes_a_plan_with_its_history() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.prompt("Quick fix: rename the flag");
    for file in ["a", "b", "c", "Cargo.lock", "web/package-lock.json"] {
        agent.write(file, "x").quiet();
    }
    assert!(agent.write("d", "x").refused_by("fix-too-large").contains("`pace upgrade`"));
    agent.run("pace upgrade");
    agent.write("d", "x").refused_by("unapproved");
    agent.run("pace approve");
    agent.write("d", "x").allowed();
    let journal = rig.read(rig.plan_file("progress.md"));
    assert!(
        journal.contains("Change ") && journal.contains("5 edits in 5 files") && journal.contains("  - c\n"),
        "{journal}"
    );
}

#[test]
fn leaving_the_phases_files_warns_once_or_is_refused_under_strict() {
    let rig = Rig::planned();
    rig.pace("add Three --files 'src/**,*.{md,rst},app/[id]/page.tsx'").ok();
    rig.person("approve --yes").ok();
    let agent = rig.agent("a");
    agent.run("pace start 3");
    for inside in ["src/deep/a.rs", "docs/a.rst", "app/[id]/page.tsx", "yarn.lock"] {
        agent.write(inside, "x").quiet();
    }
    assert!(agent.write("lib/a.rs", "x").allowed().context.contains("[pace: outside-scope]"));
    agent.write("lib/b.rs", "x").quiet();

    rig.pace("settings strictness strict").ok();
    agent.write("lib/b.rs", "x").refused_by("outside-scope");
    agent.edit(&rig.plan(), "`src/**`", "`src/**`, `lib`").allowed();
    agent.write("lib/b.rs", "x").refused_by("unapproved");
    assert!(agent.shell("pace approve").dialog.unwrap().contains("its files changed"));
    agent.write("lib/b.rs", "x").allowed();
}

#[test]
fn advise_refuses_nothing() {
    let rig = Rig::project();
    rig.pace("settings strictness advise").ok();
    let agent = rig.agent("a");
    assert!(agent.write("src/a", "x").allowed().context.contains("Opened a fix"));
    agent.write("src/b", "x").quiet();
    rig.pace("settings rules.no-active-work deny").ok();
    rig.agent("b").write("src/b", "x").refused_by("no-active-work");
}

#[test]
fn a_rewrite_may_fill_a_plan_in_but_not_drop_from_it() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run("pace new Search");
    let filled = "# Task Plan: Search\n\n## Goal\nFind things.\n\n### Phase 1: Index\n- [ ] Read files\n- **Status:** pending\n";
    agent.write(&rig.plan(), filled).quiet();
    agent
        .write(&rig.plan(), &(filled.replace("[ ]", "[x]").replace("pending", "in_progress") + "More.\n"))
        .quiet();
    assert!(agent.write(&rig.plan(), filled).refused_by("overwrite").contains("\"More.\""));
    let journal = rig.plan_file("progress.md");
    agent.shell(&format!("echo fresh > {journal}")).refused_by("overwrite");
    agent.shell(&format!("echo more >> {journal}")).quiet();
}

#[test]
fn a_damaged_plan_makes_edits_wait_and_may_be_repaired() {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    let (plan, whole) = (rig.plan(), rig.read(rig.plan()));
    rig.write(&plan, format!("<<<<<<< ours\nmine\n=======\ntheirs\n>>>>>>> theirs\n{whole}"));
    assert!(agent.write("src/a", "x").refused_by("no-active-work").contains("task_plan.md: line 1"));
    rig.pace("done 1").exits(2).says("line 1");
    agent.write(&plan, &whole).allowed();
    agent.write("src/a", "x").allowed();
}

#[test]
fn what_a_script_writes_is_noticed_at_stop() {
    let rig = Rig::project();
    rig.write("gen.sh", "echo made > src/generated.txt");
    rig.commit();
    let agent = rig.agent("a");
    agent.run("sh gen.sh");
    assert!(agent.stop().refused_by("untracked-change").contains("src/generated.txt"));
    agent.run("python3 -c \"import os; os.remove('src/generated.txt')\"");
    agent.stop().quiet();
}

#[test]
fn progress_erased_by_another_writer_is_noticed_once() {
    let rig = Rig::planned();
    let stale = rig.read(rig.plan());
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.write("src/app.txt", "good");
    agent.run("pace done 1");
    agent.stop().quiet();
    rig.write(rig.plan(), stale);
    assert!(agent.prompt("Next.").context.contains("has lost 1 complete phase"));
    agent.stop().quiet();
    agent.prompt("Next again.").quiet();
}

#[test]
fn one_switch_silences_every_hook_and_changes_no_file() {
    for switch in ["PACE_DISABLED", "PLANNING_DISABLED", ".pace/disabled"] {
        let mut rig = Rig::planned();
        match switch.contains('/') {
            true => rig.write(switch, ""),
            false => drop(rig.env.insert(switch.into(), "1".into())),
        }
        let (before, agent) = (rig.files(), rig.unstarted("a"));
        agent.start("startup").quiet();
        agent.prompt("quick fix it").quiet();
        agent.write("src/app.txt", "bad\n").quiet();
        agent.stop().quiet();
        assert_eq!(rig.files(), before);
    }
}

#[test]
fn a_directory_without_pace_is_left_alone() {
    let rig = Rig::empty();
    for file in ["a.py", "b.py", "c.py", "findings.md", "task.md", ".planning/phases/notes.md"] {
        rig.write(file, "x");
    }
    let (before, agent) = (rig.files(), rig.unstarted("a"));
    assert!(agent.start("startup").notice.contains("`pace init`"));
    agent.prompt("Go.").quiet();
    agent.write("a.py", "x").quiet();
    agent.stop().quiet();
    rig.pace("fix It").exits(2).says("pace init");
    assert_eq!(rig.files(), before);
}

#[test]
fn a_refusal_says_that_the_fix_in_the_same_command_was_not_opened() {
    let rig = Rig::project();
    let reason = rig.agent("a").shell("touch a && pace fix Typo").refused_by("no-active-work");
    assert!(reason.contains("None of this command ran"), "{reason}");
}

#[test]
fn a_session_whose_plan_is_finished_is_shown_the_way_to_the_next() {
    let rig = Rig::planned();
    rig.write("src/app.txt", "good");
    let agent = rig.agent("a");
    agent.run("pace start 1 && pace done 1 && pace done 2");
    for command in ["new Next --phase Only", "approve --yes", "start 1"] {
        rig.person(command).ok();
    }
    agent.run(agent.write("a", "x").refused_by("no-active-work").rsplit('`').nth(1).unwrap());
    agent.write("a", "x").allowed();
}

#[test]
fn what_a_script_or_a_whole_directory_changed_counts_against_a_fix() {
    let script = "sh build/generate";
    for (command, is_small) in [
        (script, false),
        ("cp -r build/many src", false),
        ("rm -r lib", false),
        ("cp -r build/few src", true),
    ] {
        let rig = Rig::project();
        for name in ["a", "b", "c", "d"] {
            rig.write(format!("lib/{name}"), name);
            rig.write(format!("build/many/{name}"), name);
        }
        rig.write("build/few/a", "a");
        rig.write("build/generate", "cp build/many/* src");
        rig.write("src/app.txt", "good");
        rig.commit();
        let agent = rig.agent("a");
        agent.run("pace fix Small");
        agent.run(command);
        if is_small {
            agent.run("pace done");
            continue;
        }
        agent.shell("pace done").ran().says("4 files").says("`pace upgrade`");
        assert!(agent.stop().refused_by("fix-too-large").contains("`pace upgrade`"), "{command}");
        agent.run("pace upgrade");
        agent.stop().allowed();
    }
}

#[test]
fn what_a_formatter_or_a_build_changed_costs_a_fix_nothing() {
    for command in ["build/bin/black .", "sh build/format.sh", "echo good > src/app.txt && build/bin/black ."]
    {
        let rig = Rig::project();
        rig.write("src/app.txt", "good");
        rig.write("build/bin/black", "#!/bin/sh\nfor name in a b c d; do echo >> src/$name; done\n");
        rig.write("build/format.sh", "set -e\nbuild/bin/black .\n");
        rig.sh("chmod +x build/bin/black").ok();
        let agent = rig.agent("a");
        agent.run(command.rsplit("&& ").next().unwrap());
        agent.run("pace fix Small");
        agent.run(command);
        agent.run("pace done");
        agent.stop().allowed();
    }
}

#[test]
fn where_the_rules_are_on_a_gated_plan_holds_three_times_without_progress() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    for command in ["pace new Feature --gated --phase One", "pace approve", "pace start 1"] {
        agent.run(command);
    }
    for content in ["one", "two"] {
        agent.write("src/app.txt", content).allowed();
        for _ in 0..3 {
            agent.stop().refused_by("unfinished");
        }
    }
    assert!(agent.stop().allowed().notice.contains("no progress"));
}
