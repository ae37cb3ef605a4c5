//! Mistakes and damage: a clear message, and nothing lost.

use serde_json::json;

use crate::rig::{Rig, feed};

#[test]
fn a_mistyped_plan_id_is_never_another_plan() {
    let mut rig = Rig::planned();
    rig.pace("start 1").ok();
    for id in ["feature", "..", "../.planning", ".archive"] {
        rig.env.insert("PLAN_ID".into(), id.into());
        let before = rig.files();
        for command in [
            "status",
            "check-complete",
            "resolve-plan-dir",
            "done 1",
            "ledger append note x",
            "ledger summary",
        ] {
            rig.pace(command).exits(2).says("no plan has the id");
        }
        assert_eq!(rig.files(), before);
        assert!(
            rig.agent(id).write("src/a", "x").refused_by("no-active-work").contains("no plan has the id")
        );
    }
}

#[test]
fn a_wrong_id_or_argument_is_an_error_and_changes_nothing() {
    let rig = Rig::planned();
    let before = rig.files();
    for command in [
        "done 9",
        "start 1.7",
        "skip 9 why",
        "add Task --to 9",
        "add P --depends-on 9",
        "use nope",
        "new X --template nope",
        "new ' '",
        "fix --nope",
        "explain nope",
        "settings nope 1",
        "settings fix_files many",
        "settings rules.nope off",
    ] {
        rig.pace(command).exits(2);
    }
    rig.pace("new --help").ok();
    assert_eq!(rig.files(), before);
}

#[test]
fn reading_commands_write_nothing() {
    let finished = Rig::planned();
    finished.sh("echo good > src/app.txt && pace done 1 && rm -r .pace/local").ok();
    for rig in [finished, Rig::empty()] {
        let before = rig.files();
        for command in [
            "",
            "status",
            "list --all",
            "log",
            "explain",
            "settings",
            "check-complete",
            "check-complete --run",
            "resolve-plan-dir",
            "ledger summary",
            "ledger show",
            "init --dry-run",
        ] {
            rig.pace(command);
            assert_eq!(rig.files(), before, "pace {command}");
        }
    }
}

#[test]
fn a_broken_config_names_its_line_and_lets_the_agent_go_on() {
    for (text, words) in [
        ("version = 1\nverify = \n", "config.toml: line 2"),
        ("\n\nstrictnes = \"strict\"\n", "config.toml: line 3"),
        ("[rules]\nno-such-rule = \"off\"\n", "config.toml: line 2"),
        ("version = 99\n", "newer"),
    ] {
        let rig = Rig::planned();
        rig.write(".pace/config.toml", text);
        for command in ["status", "check-complete", "init", "settings fix_files 5"] {
            rig.pace(command).exits(2).says(words);
        }
        let answer = rig.unstarted("a").write("src/a", "x");
        assert!(answer.refusal.is_none() && answer.notice.contains(words), "{answer:?}");
        rig.pace("log").ok().says(words);
        assert_eq!(rig.read(".pace/config.toml"), text);
    }
}

#[test]
fn a_file_that_is_not_text_is_named_and_left_as_it_is() {
    for name in ["task_plan.md", "progress.md"] {
        let rig = Rig::planned();
        rig.write(rig.plan_file(name), b"### Phase 1: One\n- **Status:** pending\nGr\xf6\xdfe\n");
        let before = rig.files();
        rig.pace("start 1").exits(2).says(&format!("{name}: line 3"));
        assert_eq!(rig.files(), before);
    }
}

#[test]
fn a_bad_payload_lets_the_agent_go_on_and_stays_out_of_the_log() {
    let rig = Rig::project();
    let write = rig
        .unstarted("a")
        .payload(
            "PreToolUse",
            json!({ "tool_name": "Write", "tool_input": { "file_path": "a", "content": "SECRET" } }),
        )
        .to_string();
    let unknown = write.replace("PreToolUse", "SomethingNew");
    for payload in [
        b"".as_slice(),
        b"null",
        b"[1]",
        b"{}",
        b"\xff\xfe\x00",
        b"SECRET",
        &write.as_bytes()[..write.len() - 9],
        unknown.as_bytes(),
    ] {
        for arguments in ["hook", "hook --host nope", "hook --nope"] {
            let ran = feed(&mut rig.pace_command(arguments), payload).ok();
            assert!(
                !ran.stdout.contains("allow") && !ran.stdout.contains("deny") && ran.stderr.is_empty(),
                "{ran:?}"
            );
            assert!(ran.stdout.is_empty() || ran.json()["systemMessage"].is_string());
        }
    }
    let log = rig.read(".pace/local/log.jsonl");
    assert!(log.contains("payload") && !log.contains("SECRET"), "{log}");
}

#[test]
fn damaged_local_state_is_forgotten() {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    for file in ["board.json", "session-a.json"] {
        rig.write(format!(".pace/local/{file}"), "{\"fixes\": [{\"cut off");
    }
    agent.prompt("Go on.").allowed();
    agent.write("src/a", "x").allowed();
}

#[test]
fn a_link_out_of_the_project_is_neither_read_nor_written() {
    for name in ["task_plan.md", "progress.md", "ledger-main.jsonl"] {
        let rig = Rig::planned();
        rig.write("../private", "## Goal\nPRIVATE\n");
        rig.sh(&format!("ln -sf \"$PWD/../private\" {}", rig.plan_file(name))).ok();
        assert!(!rig.unstarted("a").start("startup").context.contains("PRIVATE"));
        rig.pace("start 1").exits(2).says("link out of the project");
        assert_eq!(rig.read("../private"), "## Goal\nPRIVATE\n");
    }
}

#[test]
fn a_pipe_in_a_files_place_hangs_nothing() {
    let rig = Rig::planned();
    rig.sh(&format!("rm {0} && mkfifo {0}", rig.plan())).ok();
    rig.pace("status").exits(2).says("not an ordinary file");
    rig.agent("a").write("src/a", "x").refused_by("no-active-work");
}

#[test]
fn a_host_that_stops_listening_still_sees_the_hook_succeed() {
    let rig = Rig::project();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let hook = rig.pace_command("hook").stdin(std::process::Stdio::null()).stdout(writer).status().unwrap();
    assert_eq!(hook.code(), Some(0));
}
