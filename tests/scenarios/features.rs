//! spec-kit, OpenSpec and Kiro in place, and the other tools' files.

use crate::rig::Rig;

const SPEC_KIT: &str = "specs/002-export/tasks.md";
const OPENSPEC: &str = "openspec/changes/export/tasks.md";
const KIRO: &str = ".kiro/specs/export/tasks.md";

const PHASES: &str = "# Tasks: Export\n\n## Phase 1: Rows\n\n### Tests\n\n- [ ] T001 [P] Test rows\n\n### Code\n\n\
    - [ ] T002 Write rows\n\n## Phase 2: Quotes\n\n- [ ] T003 Quote commas\n";
const GROUPS: &str = "## 1. Rows\r\n\r\n- [ ] 1.1 Test rows\r\n- [ ] 1.2 Write rows\r\n\r\n## 2. Quotes\r\n\r\n- [ ] 2.1 Quote commas\r\n";
const PARENTS: &str = "# Implementation Plan\n\n- [ ] 1. Rows\n  - [ ] 1.1 Write rows\n  - [ ]* 1.2 Fuzz rows\n\n- [ ] 2. Quotes\n  - _Requirements: 1.2_\n";
const OLD: &str = "## Phase 1: Old\n- [x] T001 Done long ago\n";

/// A project that uses all three tools, with one finished feature that pace never saw.
fn project() -> Rig {
    let rig = Rig::project();
    rig.write(".specify/memory/constitution.md", "# Rules\n");
    rig.write("openspec/config.yaml", "schema: spec-driven\n");
    rig.write(".kiro/steering/tech.md", "# Tech\n");
    rig.write("specs/001-old/tasks.md", OLD);
    rig.commit();
    rig.sh("git branch base").ok();
    rig
}

fn current(rig: &Rig) -> String {
    let status = rig.pace("status --json").ok().json();
    status["plan"]["id"].as_str().unwrap_or("none").into()
}

#[test]
fn a_feature_goes_from_approval_to_complete_and_only_its_boxes_change() {
    for (file, text) in [(SPEC_KIT, PHASES), (OPENSPEC, GROUPS), (KIRO, PARENTS)] {
        let rig = project();
        let agent = rig.agent("a");
        agent.write(&file.replace("tasks", "design"), "# Design\n").allowed();
        agent.write(file, "# To come\n\nA line that the next version drops.\n").allowed();
        agent.write(file, text).allowed();
        assert!(agent.write("src/app.txt", "good\n").refused_by("no-active-work").contains("pace approve"));
        rig.person("approve --yes").ok();
        agent.run("pace start 1");
        assert_eq!(rig.read(file), text);
        agent.write("src/app.txt", "still bad\n").allowed();
        rig.pace("done 1 --all").exits(1);
        assert_eq!(rig.read(file), text);
        agent.write("src/app.txt", "good\n").allowed();
        agent.run("pace done 1 --all && pace start 2 && pace done 2 --all");
        assert_eq!(rig.read(file), text.replace("[ ] ", "[x] "));
        agent.stop().quiet();
        assert_eq!(rig.verdict(), 0);
        rig.pace("report").ok().says("Quotes");
        rig.commit();
        rig.sh("git clone -q . ../clone && cd ../clone && pace check-complete --since origin/base --run")
            .ok()
            .says("2/2");
        rig.pace("close").ok();
        assert_eq!((rig.verdict(), &*current(&rig)), (0, "none"));
    }
}

#[test]
fn ticks_by_the_tools_own_workflow_are_seen_and_prove_nothing() {
    let rig = project();
    rig.write(SPEC_KIT, PHASES);
    rig.person("approve --yes").ok();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.write("src/app.txt", "good\n").allowed();
    agent.edit(SPEC_KIT, "[ ] T001", "[X] T001").allowed();
    agent.run("pace done T002");
    assert!(agent.stop().refused_by("unverified").contains("phase 1"));
    agent.run("pace done");
    agent.edit(SPEC_KIT, "[ ] T003", "[X] T003").allowed();
    agent.write("specs/002-export/quickstart.md", "# Try it\n").allowed();
    assert_eq!(
        rig.verdict(),
        0,
        "the check that passed is this phase's too, and no file that it covers has changed"
    );
    rig.write("specs/002-export/contracts/api.yaml", "paths: {}\n");
    assert_eq!(rig.verdict(), 1);
    rig.pace(&format!("check-complete {SPEC_KIT}")).exits(1);
    // What pace never took up is judged by its text.
    rig.pace("check-complete specs/001-old/tasks.md").ok();
    rig.pace("check-complete specs/001-old").ok();
}

#[test]
fn the_tools_workflow_goes_from_group_to_group_and_is_checked_at_the_stop() {
    let rig = project();
    rig.write(OPENSPEC, GROUPS);
    rig.person("approve --yes").ok();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.write("src/app.txt", "good\n").allowed();
    agent.run(&format!("sed -i 's/\\[ \\] 1/[x] 1/' {OPENSPEC}"));
    agent.write("src/quotes.txt", "x\n").allowed();
    agent.edit(OPENSPEC, "[ ] 2.1", "[x] 2.1").allowed();
    assert!(agent.stop().refused_by("unverified").contains("pace verify"));
    agent.run("pace verify");
    agent.stop().allowed();
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn a_branch_that_only_ticks_boxes_is_not_complete() {
    let rig = project();
    rig.write(OPENSPEC, GROUPS.replace("[ ]", "[x]"));
    rig.commit();
    rig.pace("check-complete --since base")
        .exits(1)
        .says("not approved")
        .says("`pace approve --plan export`");
    rig.write("src/app.txt", "good\n");
    rig.person("approve --yes --plan export").ok();
    rig.pace("check-complete --since base --run").ok();
}

#[test]
fn a_branch_may_reword_rename_or_archive_a_feature_that_pace_never_saw() {
    for change in [
        "sed -i s/Old/Early/ specs/001-old/tasks.md",
        "git mv specs/001-old specs/001-early",
        "mkdir openspec/changes/archive && git mv openspec/changes/export openspec/changes/archive/2027-01-02-export",
    ] {
        let rig = project();
        rig.write(OPENSPEC, GROUPS.replace("[ ]", "[x]"));
        rig.commit();
        rig.sh(&format!("git branch -f base && {change}")).ok();
        rig.pace("check-complete --since base").ok();
    }
}

#[test]
fn statuses_that_a_box_cannot_show_are_kept_apart() {
    let rig = project();
    rig.write(OPENSPEC, GROUPS);
    rig.write("src/app.txt", "good\n");
    rig.person("approve --yes").ok();
    rig.sh("pace start 1 && pace block 'Which order?'").ok();
    rig.pace("status").ok().says("Which order?");
    rig.sh("pace start 1 && pace skip 1.1 'Covered' && pace done 1.2 && pace done 1").ok();
    rig.person("skip 2 'Not now'").ok();
    assert_eq!((rig.verdict(), rig.read(OPENSPEC)), (0, GROUPS.replace("[ ] 1.2", "[x] 1.2")));
    rig.pace("add More").exits(1).says("only ticks boxes");
    rig.pace("close").ok();
    // More work opens it again.
    rig.write(OPENSPEC, format!("{}\r\n## 3. Review\r\n- [ ] 3.1 Fix\r\n", rig.read(OPENSPEC)));
    assert_eq!((rig.verdict(), &*current(&rig)), (1, "export"));
    rig.pace("start 1").ok().says("Reopened");
    rig.agent("a").write(".planning/.features/export/marks.jsonl", "").refused_by("protected");
}

#[test]
fn two_agents_claim_a_group_each() {
    let rig = project();
    rig.write(KIRO, PARENTS);
    rig.person("approve --yes").ok();
    rig.pace("next --claim --agent one").ok().says("Rows");
    rig.pace("next --claim --agent two").ok().says("Quotes");
    assert_eq!(rig.read(KIRO), PARENTS);
}

#[test]
fn a_change_is_followed_into_the_archive() {
    let archive = "mkdir -p openspec/changes/archive && mv openspec/changes/export openspec/changes/archive/2027-01-02-export";
    for is_finished in [true, false] {
        let rig = project();
        rig.write(OPENSPEC, GROUPS);
        rig.person("approve --yes").ok();
        rig.sh("git add -A && git commit -qm Propose && git branch -f base").ok();
        rig.write("src/app.txt", "good\n");
        rig.sh("pace start 1 && pace done 1 --all").ok();
        if is_finished {
            rig.sh("pace start 2 && pace done 2 --all").ok();
        }
        let agent = rig.agent("a");
        agent.write("openspec/specs/export/spec.md", "# Export\n").allowed();
        agent.run(archive);
        let code = i32::from(!is_finished);
        assert_eq!((rig.verdict(), &*current(&rig)), (code, if is_finished { "none" } else { "export" }));
        rig.write("src/more.txt", "later\n");
        assert_eq!(rig.verdict(), 1);
        rig.pace("verify").ok();
        assert_eq!(rig.verdict(), code);
        rig.commit();
        rig.pace("check-complete --since base --run").exits(code);
    }
}

#[test]
fn old_features_are_not_open_plans() {
    let rig = project();
    assert_eq!(current(&rig), "none");
    for number in 3..9 {
        rig.write(format!("specs/00{number}-old/tasks.md"), OLD);
    }
    rig.write(SPEC_KIT, PHASES);
    assert_eq!(current(&rig), "002-export");

    // With several unfinished, something has to choose.
    rig.write("specs/009-left/tasks.md", OLD.replace("[x]", "[ ]"));
    assert_eq!(current(&rig), "none");
    let agent = rig.agent("a");
    assert!(agent.write("src/app.txt", "x").refused_by("no-active-work").contains("002-export"));
    rig.sh("SPECIFY_FEATURE_DIRECTORY=specs/009-left pace status").ok().says("009-left");
    rig.write(".specify/feature.json", r#"{"feature_directory": "specs/002-export"}"#);
    assert_eq!(current(&rig), "002-export");
    agent.edit("specs/003-old/tasks.md", "ago", "ago.").allowed();
    assert_eq!(current(&rig), "002-export");
    agent.edit("specs/009-left/tasks.md", "ago", "ago.").allowed();
    agent.run("pace status").says("009-left");
    rig.pace("use 002-export").ok();
    assert_eq!(current(&rig), "002-export");
}

#[test]
fn planning_files_are_free_only_where_their_tool_is_used() {
    let cases = [
        (".specify/memory/constitution.md", "specs/001-export/contracts/api.yaml"),
        (".specify/memory/constitution.md", ".specify/feature.json"),
        (".specify/memory/constitution.md", "specs/export/spec.md"),
        ("openspec/project.md", "openspec/changes/export/specs/rows/spec.md"),
        (".kiro/steering/tech.md", ".kiro/specs/export/requirements.md"),
        (".superpowers/sdd/.gitignore", ".superpowers/sdd/export/progress.md"),
        (".cursor/rules/style.mdc", ".cursor/plans/export_1a2b3c4d.plan.md"),
        (".agent/PLANS.md", "plans/export.md"),
        ("backlog/config.yml", "backlog/tasks/task-1 - Export.md"),
        ("docs/adr/0001-first.md", "docs/adr/0002-second.md"),
        (".adr-dir", "notes/why/0001-first.md"),
    ];
    for (sign, path) in cases {
        let rig = Rig::project();
        let agent = rig.agent("a");
        agent.write(path, "x").refused_by("no-active-work");
        rig.write(sign, "notes/why\n");
        agent.write(path, "x").allowed();
    }
    let rig = project();
    let agent = rig.agent("a");
    for path in [
        "docs/superpowers/specs/2027-01-02-export-design.md",
        ".planning/config.json",
        ".planning/phases/01-a/01-01-PLAN.md",
    ] {
        agent.write(path, "x").allowed();
    }
    for path in [
        "docs/api/specs/auth.md",
        "docs/billing/plans/pro.md",
        "specs/login.md",
        "specs/001-old/run.py",
        "specs/001-old/contracts/api.test.ts",
        ".specify/scripts/bash/common.sh",
        "openspec/changes/export/tool.js",
        ".kiro/hooks/lint.json",
    ] {
        agent.write(path, "x").refused_by("no-active-work");
    }
}

#[test]
fn init_says_what_it_will_do_with_other_tools() {
    let rig = Rig::empty();
    for sign in ["openspec/config.yaml", "backlog/config.yml", "docs/adr/0001-first.md"] {
        rig.write(sign, "x\n");
    }
    rig.sh("git init -q").ok();
    rig.pace("init --host claude").ok().says("OpenSpec").says("Backlog.md").says("docs/adr");
}

#[test]
fn files_of_one_name_are_imported_apart_and_text_comes_from_standard_input() {
    let rig = Rig::project();
    for name in ["alpha", "beta"] {
        rig.write(
            format!("notes/{name}/tasks.md"),
            format!("## 1. Work\n- [x] 1.1 Plan\n- [ ] 1.2 Do {name}\n```\n- [ ] Sample\n```\n"),
        );
        let ran = rig.pace(&format!("import notes/{name}/tasks.md")).ok();
        ran.says("1 of 2 tasks done").says("Left out 1 line with a box, from line 5");
        rig.sh(&format!("cat .planning/*-{name}/task_plan.md"))
            .ok()
            .says(&format!("- [x] 1.1 Plan\n- [ ] 1.2 Do {name}\n"));
    }
    rig.pace("import notes/alpha/tasks.md").ok().says("Already imported");
    let issue = "printf '# Export\\n## Acceptance criteria\\n- Opens\\n' | pace import -";
    rig.sh(issue).ok().says("0 of 1 task done");
    rig.sh(issue).ok().says("Already imported");
}

#[test]
fn a_change_does_not_inherit_the_approval_of_an_archived_one_with_its_name() {
    let rig = project();
    rig.write("openspec/changes/archive/2099-01-01-export/tasks.md", GROUPS);
    rig.write(OPENSPEC, GROUPS);
    rig.person("approve --yes").ok();
    rig.write("src/app.txt", "good\n");
    rig.sh("pace done 1 --all && pace done 2 --all").ok();
    rig.sh("mv openspec/changes/export openspec/changes/archive/2099-01-02-export").ok();
    assert_eq!(rig.verdict(), 0);

    let agent = rig.agent("a");
    agent.write(OPENSPEC, GROUPS).allowed();
    agent.shell("pace start 1").ran().exits(2).says("no earlier plan");
    assert!(agent.write("src/app.txt", "x").refusal.is_some());
    assert_eq!(rig.verdict(), 1);
    rig.sh("sed -i 's/\\[ ]/[x]/' openspec/changes/export/tasks.md; cd openspec/changes; mv export archive/2099-01-03-export").ok();
    assert_eq!(rig.verdict(), 1);
    agent.run("mv openspec/changes/archive/2099-01-03-export openspec/changes/export-again");
    agent.run("pace use export-again");
    assert!(agent.shell("pace approve").dialog.unwrap().contains("Rows"));
}

#[test]
fn a_group_that_was_ticked_by_hand_keeps_its_files_on_the_branch() {
    let text = "## Phase 1: Rows\n- [ ] T001 Write rows\n";
    for checks_first in [false, true] {
        let rig = project();
        rig.write(SPEC_KIT, text);
        rig.person("approve --yes").ok();
        let agent = rig.agent("a");
        agent.run("pace start 1");
        agent.write("src/app.txt", "good\n").allowed();
        if checks_first {
            agent.run("pace verify");
        }
        agent.edit(SPEC_KIT, "[ ]", "[X]").allowed();
        agent.run("pace verify");
        rig.commit();
        rig.sh("git clone -q . ../clone && cd ../clone && pace check-complete --since origin/base --run")
            .ok()
            .says("phase 1 \"Rows\" of 002-export: src/app.txt");
    }
}

#[test]
fn after_a_failed_check_of_a_ticked_group_the_gate_and_verify_give_one_advice() {
    let rig = project();
    rig.write(SPEC_KIT, "## Phase 1: Rows\n- [ ] T001 Write rows\n");
    rig.person("approve --yes").ok();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.write("src/app.txt", "still bad\n").allowed();
    agent.edit(SPEC_KIT, "[ ]", "[X]").allowed();
    agent.shell("pace verify").ran().exits(1).says("pace start 1");
    assert!(agent.write("src/app.txt", "good\n").refused_by("no-active-work").contains("pace start 1"));
    agent.run("pace start 1");
    agent.write("src/app.txt", "good\n").allowed();
    agent.run("pace done 1");
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn an_optional_task_is_not_reported_as_added() {
    let rig = project();
    rig.write(KIRO, PARENTS);
    rig.write("src/app.txt", "good\n");
    rig.person("approve --yes").ok();
    rig.sh("pace start 1 && pace done 1 --all").ok();
    rig.replace(KIRO, "  - [ ]* 1.2", "  - [x] 1.3 Sort rows\n  - [ ]* 1.2");
    let report = rig.pace("report --json").ok().json();
    assert_eq!(report["phases"][0]["added_tasks"], serde_json::json!(["Sort rows"]), "{report}");
}

#[test]
fn a_number_that_a_task_and_a_phase_share_needs_a_letter() {
    let text = "## Phase 1: Rows\n- [ ] 1. Write\n- [ ] 2. Sort\n## Phase 2: Quotes\n- [ ] 3. Quote\n";
    let rig = project();
    rig.write(KIRO, text);
    rig.write("src/app.txt", "good\n");
    rig.person("approve --yes").ok();
    rig.pace("start").ok().says("pace done P1 --all");
    rig.pace("done 2 --all").exits(2).says("`T2` for the task \"Sort\", or `P2` for the phase");
    rig.pace("done T2").ok();
    assert_eq!(rig.read(KIRO), text.replace("[ ] 2", "[x] 2"));
    rig.sh("pace done P1 --all && pace start p2 && pace done 3 && pace done P2").ok();
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn a_task_among_findings_keeps_a_feature_open_until_it_has_a_phase_and_is_done() {
    let rig = project();
    rig.write(SPEC_KIT, "## Phase 1: Rows\n- [ ] T001 Write\n## Findings\n- [ ] T002 Close the file\n");
    rig.write("src/app.txt", "good\n");
    rig.person("approve --yes").ok();
    rig.sh("pace start 1 && pace done 1 --all").ok().says("give it a phase heading");
    rig.pace("check-complete").exits(1).says("T002");
    rig.replace(SPEC_KIT, "## Findings", "## Phase 2: Findings");
    rig.person("approve --yes").ok();
    rig.sh("pace start 2 && pace done 2 --all").ok();
    assert_eq!(rig.verdict(), 0);
}
