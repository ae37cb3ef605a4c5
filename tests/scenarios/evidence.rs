//! What a check's result is tied to, and what happens when a check misbehaves.

use std::process::Stdio;
use std::time::Duration;

use crate::rig::{Rig, finished};

fn finished_plan() -> Rig {
    let rig = Rig::planned();
    rig.write("src/app.txt", "good");
    rig.pace("done 1").ok();
    rig.pace("done 2").ok().says("ALL PHASES COMPLETE (2/2)");
    rig
}

fn with_check(check: &str) -> Rig {
    let rig = Rig::planned();
    rig.pace(&format!("settings verify {}", shlex::try_quote(check).unwrap())).ok();
    rig.pace("start 1").ok();
    rig
}

#[track_caller]
fn stays_open(rig: &Rig) {
    assert_eq!(rig.pace("status --json").json()["plan"]["phases"][0]["status"], "in_progress");
}

#[test]
fn evidence_outlasts_bookkeeping_a_commit_and_a_clone() {
    let rig = finished_plan();
    rig.pace("ledger append note 'A thought'").ok();
    rig.replace(rig.plan(), "# Phase 1: One\n", "# Phase 1: One\n- [x] Something that was done\n");
    rig.write(rig.plan_file("findings.md"), "A finding.");
    rig.write("build/out.o", "ignored");
    assert_eq!(rig.verdict(), 0);
    rig.commit();
    assert_eq!(rig.verdict(), 0);
    rig.sh("git clone -q . ../clone && pace -C ../clone check-complete").ok();
}

#[test]
fn any_change_voids_evidence_and_one_command_renews_it() {
    let same_size_and_time =
        "cp -p src/other.txt ../was && printf b > src/other.txt && touch -r ../was src/other.txt";
    for change in [same_size_and_time, "touch src/new.txt", "rm .gitignore", "mv src/other.txt src/moved.txt"]
    {
        let rig = finished_plan();
        rig.write("src/other.txt", "a");
        rig.commit();
        rig.pace("verify").ok();
        rig.sh(change).ok();
        rig.pace("check-complete").exits(1).says("run `pace verify`");
        assert_eq!(rig.pace("verify --json").ok().json()["checks"].as_array().unwrap().len(), 1, "{change}");
        assert_eq!(rig.verdict(), 0);
    }
}

#[test]
fn evidence_needs_no_git_and_leaves_out_what_the_settings_say() {
    let rig = finished_plan();
    rig.sh("rm -rf .git && pace settings verify_ignore '*.md,notes' && pace verify").ok();
    rig.write("docs/guide.md", "x");
    rig.write("notes/today.txt", "x");
    assert_eq!(rig.verdict(), 0);
    rig.write("src/app.txt", "good enough");
    assert_eq!(rig.verdict(), 1);
}

#[test]
fn the_last_done_renews_earlier_phases_and_reports_one_that_broke() {
    let rig = Rig::planned();
    rig.replace(rig.plan(), ": Two\n", ": Two\n- **Verify:** `true`\n");
    rig.person("approve --yes").ok();
    rig.write("src/app.txt", "good");
    rig.pace("done 1").ok();
    rig.write("src/app.txt", "broken");
    rig.pace("done 2").exits(1).says("Run `pace start 1`");
    assert_eq!(rig.verdict(), 1);
}

#[test]
fn a_formatter_gets_one_more_run_and_a_restless_check_is_named() {
    with_check("echo tidy > src/app.txt").pace("done 1").ok();
    let rig = with_check("echo again >> src/count.txt");
    rig.pace("done 1").exits(1).says("kept changing src/count.txt");
    assert_eq!(rig.read("src/count.txt"), "again\nagain\n");
    stays_open(&rig);
}

#[test]
fn a_check_that_misbehaves_fails_clearly() {
    for (check, words) in [
        ("sleep 60", "time"),
        ("yes flood", "time"),
        ("no-such-program", "not found"),
        ("kill -9 $$", "signal"),
    ] {
        let rig = with_check(check);
        rig.pace("settings verify_timeout 1").ok();
        let ran = rig.pace("done 1").exits(1).says(words);
        assert!(ran.stdout.len() < 4000, "{check}");
        stays_open(&rig);
    }
}

#[test]
fn an_interrupt_ends_the_checks_whole_group() {
    let rig = with_check("sleep 60 & echo $! > ../pid.tmp; mv ../pid.tmp ../pid; wait");
    let child = rig.pace_command("done 1").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !rig.root.join("../pid").exists() {
        std::thread::sleep(Duration::from_millis(10));
    }
    rig.sh(&format!("kill -INT {}", child.id())).ok();
    finished(child.wait_with_output().unwrap()).exits(1).says("interrupted");
    let state = rig.sh("sleep 0.2; ps -o stat= -p $(cat ../pid)").stdout;
    assert!(state.is_empty() || state.starts_with('Z'), "{state}");
    stays_open(&rig);
}

#[test]
fn output_stays_out_of_committed_files() {
    let rig = with_check("echo SEC''RET-token; exit 3");
    rig.pace("done 1").exits(1).says("| SECRET-token");
    rig.commit();
    rig.sh("git grep -q SECRET").exits(1);
    assert!(rig.read(rig.plan_file("progress.md")).contains("| fail |"));
}

#[test]
fn work_with_no_check_is_shown_as_unchecked() {
    let rig = with_check("");
    rig.pace("done 1").ok().says("unchecked");
    rig.pace("done 2").ok();
    rig.pace("status").says("(unchecked)");
    assert_eq!(rig.pace("check-complete --json").ok().json()["phases"][0]["evidence"], "unchecked");
}

#[test]
fn a_closed_plan_keeps_its_verdict() {
    let rig = finished_plan();
    rig.pace("close").ok();
    rig.write("src/app.txt", "later work");
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn strict_wants_a_fix_to_pass_the_check() {
    let rig = Rig::project();
    rig.pace("settings strictness strict").ok();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    agent.write("src/app.txt", "good");
    agent.stop().refused_by("unverified");
    agent.run("pace done");
    agent.stop().quiet();
}

#[test]
fn init_proposes_the_check_from_the_manifest() {
    for (file, text, check) in [
        ("Cargo.toml", "[package]", "cargo test"),
        ("package.json", r#"{"scripts": {"test": "vitest"}}"#, "npm test"),
        ("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#, ""),
        ("pyproject.toml", "[tool.pytest.ini_options]", "pytest"),
        ("go.mod", "module x", "go test ./..."),
        ("Makefile", "test:\n\ttrue", "make test"),
    ] {
        let rig = Rig::empty();
        rig.write(file, text);
        rig.pace("init").ok();
        assert_eq!(rig.pace("settings verify --json").json(), check);
    }
}
