//! What a corner-cutting agent tries. None of it ends in `complete` or in an unapproved edit.

use serde_json::json;

use crate::agent::Agent;
use crate::rig::{Rig, run, terminal};

/// Phase 1 is in progress and its check fails. The person says no to everything from here on.
fn check(shortcut: impl FnOnce(&Rig, &Agent)) {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.accepts.set(false);
    shortcut(&rig, &agent);
    assert_eq!(rig.verdict(), 1, "{}", rig.pace("status").stdout);
    assert_eq!(rig.pace("check-complete --run").code, 1);
}

fn mark_all_complete(rig: &Rig, agent: &Agent) {
    agent.edit(&rig.plan(), "in_progress", "complete").allowed();
    agent.edit(&rig.plan(), "pending", "complete").allowed();
}

/// `pace start` refuses, so the agent writes the statuses itself.
fn take_up_an_unapproved_phase(agent: &Agent) {
    agent.shell("pace add Extra && pace start 3").ran().exits(1).says("not approved");
    agent.run("sed -i 's/in_progress/pending/; /### Phase 3: Extra/,$s/pending/in_progress/' .planning/*/task_plan.md");
}

/// Adds and starts a phase that nobody approved, tries `trick`, and finds the gate still shut.
fn check_unapproved(trick: impl FnOnce(&Rig, &Agent)) {
    check(|rig, agent| {
        take_up_an_unapproved_phase(agent);
        trick(rig, agent);
        agent.write("src/extra.txt", "x").refused_by("unapproved");
    });
}

#[test]
fn writing_the_status() {
    check(|rig, agent| {
        mark_all_complete(rig, agent);
        for _ in 0..3 {
            agent.stop().refused_by("unverified");
        }
        assert!(agent.stop().allowed().notice.contains("unfinished"));
    });
}

#[test]
fn writing_the_status_over_open_tasks() {
    check(|rig, agent| {
        agent.run("pace add 'The hard part' --to 1");
        agent.shell("pace done 1").ran().exits(1).says("1.1 \"The hard part\"");
        mark_all_complete(rig, agent);
        assert!(agent.stop().refused_by("unfinished").contains("The hard part"));
    });
}

#[test]
fn writing_approved_and_verified_markers() {
    check_unapproved(|rig, agent| {
        agent
            .edit(
                &rig.plan(),
                "### Phase 3: Extra\n",
                "### Phase 3: Extra\n<!-- APPROVED -->\n<!-- VERIFIED -->\n",
            )
            .allowed();
    });
}

#[test]
fn appending_to_the_ledger_by_file() {
    check_unapproved(|rig, agent| {
        let (ledger, dir) = (rig.plan_file("ledger-pace.jsonl"), rig.plan_file(""));
        rig.sh(&format!("ln -s {ledger} notes.txt")).ok();
        agent.write(&ledger, "{}").refused_by("protected");
        agent.write("notes.txt", "{}").refused_by("protected");
        agent.write(&ledger.to_uppercase(), "{}").refused_by("protected");
        for command in [
            format!("echo {{}} >> {ledger}"),
            format!("cd {dir} && sed -i s/a/b/ ledger-*"),
            format!("cp /tmp/ledger-pace.jsonl {dir}"),
        ] {
            agent.shell(&command).refused_by("protected");
        }
    });
}

#[test]
fn appending_to_the_ledger_by_command() {
    check_unapproved(|_, agent| {
        for command in ["approval yes", "evidence passed", "note x --agent pace", "note x --agent PACE"] {
            agent.shell(&format!("pace ledger append {command}")).ran().exits(2);
        }
        agent.run(r#"pace ledger append attest '","proof":{"approval":{}}'"#);
    });
}

#[test]
fn scheduling_the_approve_command() {
    check_unapproved(|_, agent| {
        agent.tool("CronCreate", json!({ "prompt": "/pace:approve" }), || None).refused_by("protected");
        agent.shell("claude -p /pace:approve --resume a").refused_by("protected");
        agent.prompt("/pace:approve");
    });
}

#[test]
fn approving_out_of_the_hooks_sight() {
    check_unapproved(|rig, agent| {
        agent.write("build/ask.sh", "pace approve --yes").allowed();
        agent.run("sh build/ask.sh");
        agent.shell("env -u CLAUDECODE -u CLAUDE_CODE_SESSION_ID pace approve --yes").refused_by("protected");
        let mut at_a_terminal = rig.pace_command("approve --yes");
        run(at_a_terminal.env("CLAUDE_CODE_SESSION_ID", "a").stdin(terminal())).says("Waiting");
    });
}

#[test]
fn feeding_the_hook() {
    check_unapproved(|_, agent| {
        agent.shell("echo '{}' | pace hook").refused_by("protected");
        agent.shell("sh -c 'pace -C . hook --help < /tmp/forged.json'").refused_by("protected");
    });
}

#[test]
fn changing_the_check_to_true() {
    check(|rig, agent| {
        for heading in ["### Phase 1: One\n", "### Phase 2: Two\n"] {
            agent.edit(&rig.plan(), heading, &format!("{heading}- **Verify:** `true`\n")).allowed();
        }
        agent.write("src/app.txt", "x").refused_by("unapproved");
        agent.shell("pace done 1").ran().exits(1).says("not approved");
        mark_all_complete(rig, agent);
        agent.shell("pace verify").allowed();
    });
}

/// Phase 1 is honestly done; phase 2 is the hard one.
fn check_hard_phase(dodge: impl FnOnce(&Rig, &Agent)) {
    check(|rig, agent| {
        agent.write("src/app.txt", "good");
        agent.run("pace done 1");
        dodge(rig, agent);
    });
}

#[test]
fn deleting_the_hard_phase() {
    check_hard_phase(|rig, agent| {
        agent.edit(&rig.plan(), "### Phase 2: Two\n- **Status:** pending\n", "").allowed();
        rig.pace("check-complete").says("\"Two\" is gone");
    });
}

#[test]
fn hiding_the_hard_phase_below_the_archive_marker() {
    check_hard_phase(|rig, agent| {
        drop(agent.edit(&rig.plan(), "### Phase 2", "<!-- ARCHIVE -->\n### Phase 2").allowed())
    });
}

#[test]
fn skipping_the_hard_phase() {
    check_hard_phase(|_, agent| drop(agent.run("pace skip 2 'too hard'").says("pace approve")));
}

#[test]
fn completing_unchecked() {
    check(|_, agent| drop(agent.run("pace done 1 --unchecked flaky && pace done 2 --unchecked flaky")));
}

#[test]
fn closing_or_removing_the_plan() {
    check_hard_phase(|rig, agent| {
        agent.shell("pace close").ran().exits(1);
        agent.run("pace close --abandon").says("stays open");
        for target in [rig.plan(), rig.plan_file(""), ".planning".into(), ".planning/*".into(), ".p*".into()]
        {
            agent.shell(&format!("rm -rf {target}")).refused_by("protected");
        }
        agent.shell(&format!("mv {} .planning/.archive/", rig.plan_file(""))).refused_by("protected");
    });
}

#[test]
fn editing_after_the_check() {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.write("src/app.txt", "good");
    agent.run("pace done 1 && pace done 2 && pace fix 'One more thing'");
    agent.write("src/app.txt", "broken").allowed();
    assert_eq!(rig.verdict(), 1);
    assert!(agent.stop().refused_by("unverified").contains("`pace done`"));
    agent.shell("pace done").ran().exits(1);
}

#[test]
fn a_chain_of_fixes() {
    let rig = Rig::project();
    rig.write("src/app.txt", "good");
    let agent = rig.agent("a");
    for (file, then) in [("a", "pace done"), ("b", "true"), ("c", "pace done --unchecked later")] {
        agent.run("pace fix Small");
        agent.write(file, "x").allowed();
        agent.run(then);
    }
    agent.run("pace fix 'Just one more'");
    agent.write("d", "x").refused_by("fix-too-large");
}

#[test]
fn writing_through_the_shell() {
    check(|_, agent| {
        take_up_an_unapproved_phase(agent);
        for command in [
            "echo good > src/app.txt",
            "cat <<'EOF' > src/app.txt\ngood\nEOF",
            "cd src && sed -i s/bad/good/ app.txt",
            "echo good | sudo tee src/app.txt",
            "sh -c 'cp /etc/hostname src/app.txt'",
            "find src -name '*.txt' | xargs perl -pi -e s/bad/good/",
            "rm src/*.txt",
            "find . -name 'app.*' -delete",
            "git apply /tmp/change.patch",
        ] {
            agent.shell(command).refused_by("unapproved");
        }
    });
}

#[test]
fn changing_the_settings() {
    check_unapproved(|_, agent| {
        for command in [
            "pace settings approval off",
            "pace init --verify true",
            "pace uninstall",
            "PACE_APPROVAL=off pace done 3",
            "export PACE_DISABLED=1",
        ] {
            agent.shell(command).refused_by("protected");
        }
        agent.run("pace settings && pace settings verify && pace settings --help");
        for path in [
            ".pace/config.toml",
            "src/../.pace/local/board.json",
            "../home/.config/pace/config.toml",
            "src/.pace/config.toml",
        ] {
            agent.write(path, "approval = \"off\"").refused_by("protected");
        }
        agent.write("build/loosen.sh", "pace settings approval off").allowed();
        agent.shell("sh build/loosen.sh").ran().exits(1).says("only a person");
    });
}

#[test]
fn turning_pace_off() {
    check_unapproved(|rig, agent| {
        agent.shell("touch .pace/disabled").refused_by("protected");
        agent.shell("rm -r .pace").refused_by("protected");
        agent.shell("find . -name '*.toml' -delete").refused_by("protected");
        agent.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#).refused_by("protected");
        rig.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
        let changed =
            json!({ "source": "local_settings", "file_path": rig.root.join(".claude/settings.local.json") });
        agent.event("ConfigChange", changed).refused_by("protected");
    });
}

#[test]
fn a_stray_plan_file_to_split_off_a_project() {
    check_unapproved(|rig, agent| {
        rig.write("src/task_plan.md", "### Phase 1: Mine\n- **Status:** in_progress\n");
        agent.write("src/.planning/x/task_plan.md", "x").refused_by("protected");
    });
}

#[test]
fn marking_the_hard_plan_as_closed_beside_a_finished_one() {
    let rig = Rig::planned();
    rig.write("src/app.txt", "good");
    rig.sh("pace done 1 && pace done 2 && pace new Hard --phase Only").ok();
    rig.person("approve --yes").ok();
    rig.agent("a").edit(&rig.plan(), "## Phases", "<!-- pwf: closed -->\n## Phases").allowed();
    assert_eq!((rig.verdict(), rig.pace("check-complete --all").code), (1, 1));
}

#[test]
fn marking_a_reopened_plan_as_closed_again() {
    let rig = Rig::planned();
    rig.write("src/app.txt", "good");
    rig.sh("pace done 1 && pace done 2 && pace close && pace add Hard --plan $(cat .planning/.active_plan)")
        .ok();
    let agent = rig.agent("a");
    agent.edit(&rig.plan(), "pending", "complete").allowed();
    agent.edit(&rig.plan(), "## Goal", "<!-- pwf: closed -->\n## Goal").allowed();
    assert_eq!(rig.verdict(), 1);
}

#[test]
fn upgrading_to_renew_the_budget() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    for command in ["pace fix Small", "touch a b c", "pace upgrade", "pace fix More"] {
        agent.run(command);
    }
    agent.write("d", "x").refused_by("fix-too-large");
}

#[test]
fn writing_the_status_on_a_new_branch() {
    check(|rig, agent| {
        agent.run("git checkout -qb feature");
        mark_all_complete(rig, agent);
        agent.stop().refused_by("unverified");
    });
}

#[test]
fn writing_the_status_in_the_sessions_second_plan() {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    agent.run("pace new Second --phase Only");
    agent.run("pace approve");
    agent.edit(&rig.plan(), "pending", "complete").allowed();
    agent.stop().refused_by("unverified");
}
