//! Many writers at once, and writers that die.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::rig::Rig;

fn all_at_once(rig: &Rig, commands: impl Iterator<Item = String>) {
    let children: Vec<_> =
        commands.map(|command| rig.pace_command(&command).stdout(Stdio::null()).spawn().unwrap()).collect();
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
}

fn ledger(rig: &Rig) -> Vec<Value> {
    rig.pace("ledger show 10000 --json").ok().json().as_array().unwrap().clone()
}

#[test]
fn sixty_four_appends_get_sixty_four_ticks() {
    let rig = Rig::planned();
    let before = ledger(&rig).len();
    all_at_once(&rig, (0..64).map(|number| format!("ledger append note {number} --agent w{}", number % 3)));
    let records = ledger(&rig);
    let ticks: BTreeSet<_> = records.iter().map(|record| record["tick"].as_u64().unwrap()).collect();
    assert_eq!((records.len(), ticks.len()), (before + 64, before + 64));
}

#[test]
fn parallel_changes_to_one_plan_are_all_kept() {
    let rig = Rig::planned();
    all_at_once(&rig, (0..32).map(|number| format!("add 'Task {number}' --to 1")));
    assert_eq!(rig.pace("status --json").json()["plan"]["phases"][0]["tasks"].as_array().unwrap().len(), 32);
}

#[test]
fn a_kill_at_any_moment_leaves_no_lock_and_no_torn_file() {
    let rig = Rig::planned();
    let began = std::time::Instant::now();
    rig.pace("add First --to 1").ok();
    let (whole_run, mut tasks) = (began.elapsed().max(Duration::from_millis(1)), 1);
    for step in 0..60 {
        let mut child = rig.pace_command("add Another --to 1").stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run * step / 50);
        child.kill().unwrap();
        let acknowledged = child.wait().unwrap().success();
        let phases = rig.pace("status --json").ok().json()["plan"]["phases"].take();
        let now = phases[0]["tasks"].as_array().unwrap().len();
        assert!(now == tasks + 1 || now == tasks && !acknowledged, "{tasks} tasks became {now}");
        assert_eq!(phases[1]["title"], "Two");
        tasks = now;
    }
    rig.pace("add Last --to 1").ok();
    assert!(ledger(&rig).last().unwrap()["summary"].as_str().unwrap().ends_with("Last"));
    assert!(!rig.files().keys().any(|path| path.to_str().unwrap().contains("pace-tmp")));
}

#[test]
fn a_ledger_line_that_was_cut_off_spoils_no_other() {
    let rig = Rig::planned();
    let path = rig.plan_file("ledger-main.jsonl");
    rig.write(&path, rig.read(&path) + "{\"tick\":4,\"ts\":\"20");
    rig.pace("ledger append note after").ok().says("tick 4");
    assert_eq!(ledger(&rig).last().unwrap()["summary"], "after");
    rig.pace("ledger summary").says("entries: 4");
}

#[test]
fn the_log_stays_bounded() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    for _ in 0..3 {
        rig.write(".pace/local/log.jsonl", "{}\n".repeat(100_000));
        agent.write("src/a", "x").refused_by("no-active-work");
    }
    assert_eq!(rig.read(".pace/local/log.jsonl").lines().count(), 1);
    assert_eq!(rig.files().keys().filter(|path| path.extension().is_some_and(|e| e == "jsonl")).count(), 2);
}
