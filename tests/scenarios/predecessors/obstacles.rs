//! A directory, a pipe or a link out of the project in the place of another tool's file.

use super::{PACEFLOW, PM, PWF_MULTI, SUPERPOWERS};
use crate::rig::Rig;

const SEARCH: &str = ".planning/2027-01-02-search-index";

/// Checks that with each obstacle in the place of `file`, `commands` name it and nothing outside is read or changed.
#[track_caller]
fn check(sample: &str, file: &str, commands: &str) {
    let rig = Rig::holding(sample);
    let private = "# PRIVATE\n### Task 1: PRIVATE\n**Decision:** PRIVATE\n<!-- ARCHIVE -->\n";
    rig.write("../private", private);
    for obstacle in ["mkdir", "mkfifo", "ln -s \"$PWD/../private\""] {
        rig.sh(&format!("mkdir -p $(dirname {file}) && rm -rf {file} && {obstacle} {file}")).ok();
        rig.write(
            "../payload",
            rig.unstarted(obstacle).payload("SessionStart", serde_json::json!({})).to_string(),
        );
        let ran = rig.sh(&format!("timeout 60 sh -c 'pace hook < ../payload; {commands}' 2>&1"));
        let (said, name) = (&ran.stdout, file.rsplit('/').next().unwrap());
        assert!(ran.code < 4 && said.contains(&format!("{name}: is ")), "{obstacle} {file}: {said}");
        assert!(!said.contains("PRIVATE") && !said.contains("crashed"), "{obstacle} {file}: {said}");
        rig.sh("grep -r PRIVATE .").exits(1);
        assert_eq!(rig.read("../private"), private);
    }
}

#[test]
fn one_in_an_artifacts_place_is_named() {
    for file in
        ["task.md", "implementation_plan.md", "walkthrough.md", "findings.md", "spec.md", "ledger-pace.jsonl"]
    {
        check(PACEFLOW, file, "pace done T-006");
    }
}

#[test]
fn one_in_the_place_of_what_is_imported_is_named() {
    for file in [".pm/data.json", ".pm/config.json", ".pm/doctrines/router.md", ".pace/imported"] {
        check(PM, file, "pace import; pace init --migrate");
    }
    let plan = "docs/plans/2026-12-28-rate-limit.md";
    check(SUPERPOWERS, "docs/plans/2026-12-28-rate-limit-design.md", "pace import");
    check(SUPERPOWERS, plan, &format!("pace import; pace import {plan}"));
}

#[test]
fn one_in_the_place_of_a_mode_is_named_and_drops_no_gate() {
    for file in [".mode", &format!("{SEARCH}/.mode")] {
        check(PWF_MULTI, file, "pace doctor");
    }
    let rig = Rig::holding(PWF_MULTI);
    rig.sh(&format!("rm {SEARCH}/.mode && mkdir {SEARCH}/.mode")).ok();
    rig.pace("check-complete --gate").says("\"block\"");
}

#[test]
fn old_hooks_are_not_taken_out_through_a_link_that_came_with_the_repository() {
    let rig = Rig::holding(PM);
    rig.sh("mv .claude/settings.json .. && ln -s ../../settings.json .claude").ok();
    rig.commit();
    let before = rig.read("../settings.json");
    rig.pace("init --migrate").exits(1).says("leads out of the repository");
    assert_eq!(rig.read("../settings.json"), before);
}

#[test]
fn a_project_that_never_used_another_tool_meets_none_of_its_rules() {
    for mode in ["gateway\n", "production gate=2\n"] {
        let rig = Rig::planned();
        rig.write(".mode", mode);
        let agent = rig.agent("a");
        agent.run("pace start 1");
        assert!(agent.start("compact").context.contains("Make it good."));
        for file in ["task.md", "src/templates/task.md"] {
            agent.write(file, "<!-- APPROVED -->\n").allowed();
        }
        // With this line the file would be read as artifacts, and its marker believed.
        agent.write("task.md", "<!-- APPROVED -->\n<!-- ARCHIVE -->\n").refused_by("protected");
    }
}
