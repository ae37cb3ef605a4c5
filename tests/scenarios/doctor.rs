//! `pace doctor` finds each broken link between a host and pace.

use std::fs;

use serde_json::json;

use crate::install::{CLAUDE, EVERY_HOST};
use crate::rig::Rig;

/// Each finding with this health, as `subject check`.
fn with_health(rig: &Rig, health: &str) -> Vec<String> {
    let findings = rig.pace("doctor --json").json();
    let chosen = findings.as_array().unwrap().iter().filter(|finding| finding["health"] == health);
    chosen.map(|finding| format!("{} {}", finding["subject"], finding["check"]).replace('"', "")).collect()
}

fn installed(host: &str) -> Rig {
    let rig = Rig::bare();
    rig.pace(&format!("init --host {host}")).ok();
    rig
}

#[test]
fn the_report_covers_every_host_and_writes_nothing() {
    let rig = Rig::bare();
    rig.pace(&format!("init {EVERY_HOST}")).ok();
    rig.pace("new 'FAIL: hooks not installed' --phase 'warn: tampered'").ok();
    let before = rig.files();
    let report = rig.steady(&rig.pace("doctor").exits(1).stdout).replace(rig.home.to_str().unwrap(), "HOME");
    let untimed: Vec<_> = report
        .lines()
        .filter(|line| !line.contains("hook time") && !line.contains("release build"))
        .collect();
    insta::assert_snapshot!(untimed.join("\n"));
    assert_eq!(report.matches("hook time").count(), 5);
    assert_eq!(rig.files(), before);
}

#[test]
fn only_a_real_event_counts_as_the_last_one() {
    let rig = installed("claude");
    rig.pace("doctor").ok();
    assert!(with_health(&rig, "doubtful").contains(&"claude last event".into()));
    rig.agent("s");
    assert!(with_health(&rig, "good").contains(&"claude last event".into()));
}

#[test]
fn each_broken_link_is_named_and_repaired_if_it_is_paces_own() {
    type Damage = fn(&Rig);
    let moved: Damage = |rig| rig.replace(CLAUDE, "\"pace hook", "\"/gone/pace hook");
    let cases: [(&str, Damage, &str, bool); 10] = [
        ("claude", |rig| fs::remove_file(rig.root.join(CLAUDE)).unwrap(), "claude hooks", true),
        ("claude", |rig| rig.replace(CLAUDE, "\"Stop\"", "\"Notification\""), "claude hooks", true),
        ("claude", moved, "claude program", true),
        ("claude", |rig| rig.replace(CLAUDE, "pace hook", "pace hook --host gemini"), "claude sample", true),
        ("claude", |rig| rig.replace(CLAUDE, "{", "{ // a comment"), "claude settings", false),
        (
            "claude",
            |rig| rig.write(rig.home.join(".claude/settings.json"), r#"{"disableAllHooks":true}"#),
            "claude settings",
            false,
        ),
        (
            "claude",
            |rig| rig.replace(CLAUDE, "{", r#"{"env":{"PACE_DISABLED":"1"},"#),
            "claude settings",
            false,
        ),
        (
            "cursor",
            |rig| rig.replace(".cursor/hooks.json", "\"stop\"", "\"Stop\": [], \"stop\""),
            "cursor settings",
            false,
        ),
        ("cursor", |rig| rig.write(".pace/disabled", ""), "project rules", false),
        (
            "cursor",
            |rig| rig.write("task_plan.md", "### Phase 1: A\n<<<<<<< a\n=======\n>>>>>>> b\n"),
            "project plan lint",
            false,
        ),
    ];
    for (host, damage, broken, repaired) in cases {
        let rig = installed(host);
        damage(&rig);
        let mut found = with_health(&rig, "broken");
        found.dedup();
        assert_eq!(found, [broken]);
        rig.pace("doctor --fix").exits(if repaired { 0 } else { 1 });
    }
}

#[test]
fn a_narrowed_hook_is_doubted_until_it_is_reset() {
    let rig = installed("claude");
    rig.replace(CLAUDE, "\"PreToolUse\": [\n      {", "\"PreToolUse\": [{\"matcher\": \"Write\",");
    rig.pace("init").ok();
    rig.pace("doctor").ok().says("PreToolUse reaches pace only in part");
    rig.pace("init --force").ok();
    assert!(!with_health(&rig, "doubtful").contains(&"claude hooks".into()));
}

#[test]
fn trust_is_read_from_the_hosts_own_record() {
    let rig = installed("gemini,copilot");
    let (root, above) = (rig.root.to_str().unwrap(), rig.root.parent().unwrap().to_str().unwrap());
    for (gemini, copilot, trusted) in [
        (json!({root: "TRUST_FOLDER"}), json!([root]), true),
        (json!({format!("{above}/other"): "TRUST_PARENT"}), json!([above]), true),
        (json!({above: "TRUST_FOLDER", root: "DO_NOT_TRUST"}), json!([format!("{root}-2")]), false),
    ] {
        rig.write(rig.home.join(".gemini/trustedFolders.json"), gemini.to_string());
        rig.write(rig.home.join(".copilot/config.json"), json!({"trustedFolders": copilot}).to_string());
        assert_eq!(with_health(&rig, "broken").len(), if trusted { 0 } else { 2 }, "{gemini} {copilot}");
    }
}

#[test]
fn a_project_with_no_hooks_at_all_is_never_passed() {
    let rig = installed("claude");
    rig.pace("uninstall").ok();
    rig.pace("doctor").exits(1).says("pace init");
}

#[test]
fn a_line_of_a_ledger_that_is_passed_over_is_named() {
    let rig = Rig::planned();
    assert!(!rig.pace("doctor").stdout.contains("passed over"));
    rig.replace(rig.plan_file("ledger-pace.jsonl"), "}\n", "},\n");
    rig.pace("doctor").says("line 1 of .planning/").says("passed over");
}
