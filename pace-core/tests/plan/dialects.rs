//! Other tools' plans, each at the path where its tool keeps it.

use pace_core::plan::import::{Draft, from_document};
use pace_core::plan::{Dialect, Document, Plan, Status, Verdict};

use super::summary;

const SPEC_KIT: &str = "specs/001-export/tasks.md";
const OPENSPEC: &str = "openspec/changes/export/tasks.md";
const KIRO: &str = ".kiro/specs/export/tasks.md";
const SUPERPOWERS: &str = "docs/superpowers/plans/2027-01-02-export.md";
const CURSOR: &str = ".cursor/plans/export_1a2b3c4d.plan.md";
const ROADMAP: &str = ".planning/ROADMAP.md";
const GSD_PLAN: &str = ".planning/phases/01-export/01-01-PLAN.md";
const EXEC_PLAN: &str = ".agent/plans/export.md";
const BACKLOG: &str = "backlog/tasks/task-1 - Export.md";

fn read(path: &str, text: &str) -> Plan {
    Document::of_file(text, path.into(), |_| None).plan()
}

/// Checks the phases and whether the plan is complete, also as Windows saves the file.
#[track_caller]
fn check(path: &str, text: &str, phases: &str, is_complete: bool) {
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let plan = read(path, &text);
        let (verdict, reasons) = plan.judge();
        let wanted = if is_complete { Verdict::Complete } else { Verdict::Incomplete };
        assert_eq!((&*summary(&plan), verdict), (phases, wanted), "{reasons:?}");
    }
}

fn imported(path: &str, text: &str) -> Draft {
    from_document(&Document::of_file(text, path.into(), |_| None), "Export").unwrap()
}

fn task_ids(plan: &Plan) -> String {
    plan.all_tasks().map(|task| task.id.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn spec_kit_goes_by_its_boxes_and_not_by_the_sections_that_name_phases_again() {
    let text = "# Tasks: Export\n\n## Phase 1: Setup\n- [X] T001 Make folders\n\n## Phase 2: Foundational\nNone needed.\n\n\
        ## Phase 3: User Story 1 - Failed (Priority: P1)\n### Tests\n- [x] T002 [P] [US1] Test rows\n\
        ### Implementation\n- [x] T003 [US1] Write rows\n\n## Final Phase: Polish\n- [x] T004 Docs\n\n\
        ## Dependencies & Execution Order\n- **Foundational (Phase 2)**: Depends on Setup completion - BLOCKS Phase 3\n\
        - **User Stories (Phase 3+)**: All depend on Foundational phase completion\n### Phase 2 (after T001)\n\n\
        ## Implementation Strategy\n1. Complete Phase 1: Setup\n";
    check(SPEC_KIT, text, "1=c 2=s 3=c 4=c", true);
    check(SPEC_KIT, &text.replace("[x] T003", "[ ] T003"), "1=c 2=s 3=i 4=c", false);
    for unwritten in ["", "Add the retries, with no backoff.", "**Purpose**: What all stories need"] {
        check(SPEC_KIT, &text.replace("None needed.", unwritten), "1=c 2=u 3=c 4=c", false);
    }
    check(SPEC_KIT, &text.replace("None needed.", "The project already has it."), "1=c 2=s 3=c 4=c", true);
    check(SPEC_KIT, &text.replace("None needed.", "TBD"), "1=c 2=p 3=c 4=c", false);
    check(SPEC_KIT, &format!("{text}\n## Review fixes\n- [ ] T005 Quote commas\n"), "1=c 2=s 3=c 4=c", false);
    for unboxed in ["- [w] T005 Quote", "- ⏳ T005 Quote", "#### T005: Quote"] {
        check(
            SPEC_KIT,
            &text.replace("T004 Docs\n", &format!("T004 Docs\n{unboxed}\n")),
            "1=c 2=s 3=c 4=c",
            false,
        );
    }
    check(
        SPEC_KIT,
        "## Phase 1: Rows\n### T001: Write\n## Validation Checklist\n- [x] Tasks are clear\n",
        "1=u",
        false,
    );
    let plan = read(SPEC_KIT, text);
    assert_eq!((plan.title.as_deref(), &*task_ids(&plan)), (Some("Export"), "T001 T002 T003 T004"));
    let needs: Vec<_> = plan.phases.iter().map(|phase| phase.depends_on.join(",")).collect();
    assert_eq!(needs, ["", "1", "2", "2"]);
}

#[test]
fn openspec_groups_are_phases_and_every_box_counts() {
    let text = "## 1. Rows\n- [x] 1.1 Write\n  - [x] 1.1.1 Header\n\n## 2. Acceptance criteria\n- [x] 2.1 Opens in a spreadsheet\n";
    check(OPENSPEC, text, "1=c 2=c", true);
    check(OPENSPEC, &text.replace("[x] 2.1", "[ ] 2.1"), "1=c 2=p", false);
    check(OPENSPEC, &format!("{text}\n## Notes\n- [ ] Ask about dates\n"), "1=c 2=c", false);
    check(OPENSPEC, "## Implementation\n- [x] Write\n## Validation\n- [ ] Run\n", "1=c 2=p", false);
    check(OPENSPEC, &text.replace("[x] 2.1", "[-] 2.1"), "1=c 2=p", false);
    check(OPENSPEC, "# Tasks\n- [x] Write\n- [ ] Run\n", "", false);
    assert_eq!(summary(&Dialect::OpenSpec.parse("# Tasks\n- [x] Write\n- [ ] Run\n")), "1=i");
    assert_eq!(task_ids(&read(OPENSPEC, text)), "1.1 1.1.1 2.1");
}

#[test]
fn in_kiro_a_dash_is_in_progress_and_a_star_is_optional() {
    let text = "# Implementation Plan\n\n- [x] 1. Rows\n  - [x] 1.1 Write\n  - [ ]* 1.2 Test\n    - [ ] Edge cases\n\
        - [x] 2. Orders: pending\n- [x] 2.1 Quote\n  - _Requirements: 1.2_\n- [ ]\\* 2.2 Fuzz\n- [ ]* 3. Benchmarks\n";
    check(KIRO, text, "1=c 2=c 3=s", true);
    check(KIRO, &text.replace("[x] 2. ", "[-] 2. "), "1=c 2=i 3=s", false);
    check(KIRO, &text.replace("[x] 2.1", "[-] 2.1"), "1=c 2=c 3=s", false);
    check(KIRO, &text.replace("[x] 1.1", "[~] 1.1"), "1=c 2=c 3=s", false);
    check("elsewhere.md", &text.replace("[x] 2. ", "[-] 2. "), "1=c 2=i 3=s", false);
    let grouped = "## Phase 1: Rows\n- [x] 1. Write\n- [x] 2. Quote\n  - [x] 2.1 Commas\n## Phase 2: Docs\n- [ ] 3. Explain\n";
    check(KIRO, grouped, "P1=c P2=p", false);
    assert_eq!(task_ids(&read(KIRO, grouped)), "T1 T2 2.1 3");
}

#[test]
fn superpowers_tasks_count_under_constraints_and_after_quoted_files() {
    let text = "# Export Implementation Plan\n\n## Global Constraints\n- No new crates\n\n### Task 1: Rows\n- [x] **Step 1: Write**\n\n\
        ```markdown\n# Readme\n```bash\nmake\n```\n### Task 9: Quoted\n```\n\n### Task 2: Quotes\n- [ ] **Step 1: Write**\n";
    check(SUPERPOWERS, text, "1=c 2=p", false);
    check("plan.md", &text.replace("[ ]", "[x]"), "1=c 2=c", true);
    let with_ledger = |ledger: &str| {
        let beside = |file: &camino::Utf8Path| {
            (file == ".superpowers/sdd/2027-01-02-export/progress.md").then(|| ledger.into())
        };
        Document::of_file(text, SUPERPOWERS.into(), beside).plan().judge().0
    };
    assert_eq!(with_ledger("Task 2: complete (commits a..b, review clean)\n"), Verdict::Complete);
    assert_eq!(with_ledger("Task 2: fix round 1/5\n"), Verdict::Incomplete);
}

#[test]
fn cursor_goes_by_its_todos() {
    let text = "---\nname: Export\ntodos:\n  - id: rows\n    content: \"Rows: write\"\n    status: completed\n\
        \x20 - id: 2\n    content: >\n      Quote\n      commas\n    status: cancelled\n    dependencies: [rows]\n---\n\n## Phase 1: Old prose\n- [ ] Stale\n";
    check(CURSOR, text, "1=c 2=s", true);
    check(CURSOR, &text.replace("cancelled", "in_progress"), "1=c 2=i", false);
    check(CURSOR, &text.replace("    status: cancelled\n", ""), "1=c 2=u", false);
    check(CURSOR, "---\nname: Export\ntodos: []\n---\n## Phase 1: Rows\n- [ ] Write\n", "1=p", false);
    let second = read(CURSOR, text).phases.remove(1);
    assert_eq!((&*second.title, second.line, &second.depends_on[..]), ("Quote commas", 7, &["1".into()][..]));
}

#[test]
fn malformed_front_matter_is_named_by_its_line() {
    for (path, text, line) in [
        (CURSOR, "---\nname: Export\ntodos:\n  - id: a\n   status: completed\n---\n- [x] Done\n", 5),
        (BACKLOG, "---\nid: task-1\nstatus: Done\ntitle: a: b: c\n---\n- [x] Done\n", 4),
        (BACKLOG, "---\nid: task-1\nstatus: Done\n\n- [x] Done\n", 1),
    ] {
        let (verdict, reasons) = read(path, text).judge();
        assert_eq!((verdict, reasons[0].line), (Verdict::Incomplete, Some(line)), "{reasons:?}");
        assert!(reasons[0].message.contains("front matter"), "{reasons:?}");
    }
}

#[test]
fn a_backlog_task_goes_by_its_status_unless_a_criterion_is_open() {
    let text = "---\nid: task-1\ntitle: Export\nstatus: Done\nassignee: @sam\n---\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n\
        - [x] #1 Opens\n<!-- AC:END -->\n## Implementation Plan\n### Phase 1: Rows\n";
    check(BACKLOG, text, "", true);
    check(BACKLOG, "---\nid: task-1\nstatus: \"Done\"\n---\n", "", true);
    for status in ["To Do", "In Progress", "With QA"] {
        check(BACKLOG, &text.replace("Done", status), "", false);
    }
    check(BACKLOG, &text.replace("[x]", "[ ]"), "", false);
}

#[test]
fn an_exec_plan_goes_by_its_progress() {
    let plan = |progress: &str| {
        format!(
            "# Phase 6: Export\n## Progress\n{progress}\n## Surprises & Discoveries\n## Decision Log\n## Milestones\n\
             ### Milestone 1: Rows\n### Milestone 2: Quotes\n## Validation and Acceptance\n- [ ] Opens\n"
        )
    };
    check(EXEC_PLAN, &plan("- [x] (2027-01-02 13:00Z) Wrote rows.\n- [x] Quoted them."), "1=c 2=c", true);
    for early in
        ["- [x] Drafted this plan.", "- [x] Read the code.\n- [x] Wrote the ExecPlan.\n- [x] Wrote rows."]
    {
        check(EXEC_PLAN, &plan(early), "1=u 2=u", false);
    }
    for either_order in
        ["- [x] Milestone 1 done.\n- [x] Ran tests.", "- [x] Ran tests.\n- [x] Milestone 1 done."]
    {
        check(EXEC_PLAN, &plan(either_order), "1=c 2=p", false);
        let reasons = read(EXEC_PLAN, &plan(either_order)).judge().1;
        assert!(reasons.iter().any(|reason| reason.message.contains("does not name milestone 2")));
    }
    check(EXEC_PLAN, &plan("- [x] Milestone 1: rows\n- [ ] Milestone 2: quotes"), "1=c 2=p", false);
    check(EXEC_PLAN, &plan("- [x] Milestones 1-2 shipped\n- [ ] Commit"), "1=c 2=u", false);
    check(EXEC_PLAN, &plan("- [x] Milestones 1-2 shipped"), "1=c 2=c", true);
    check(
        EXEC_PLAN,
        &format!("```md\n{}```\n", plan("- [x] Milestone 1\n- [ ] Milestone 2")),
        "1=c 2=p",
        false,
    );
    check(EXEC_PLAN, &plan("- [x] (2027-01-02) Finished Milestone 1."), "1=c 2=p", false);
    check(EXEC_PLAN, &plan("- [x] Export (completed: rows; remaining: quotes)"), "1=u 2=u", false);
}

#[test]
fn a_gsd_roadmap_lists_each_phase_once() {
    let text = "# Roadmap\n## Phases\n- [x] **Phase 1: Rows** - Write them\n- [x] **Phase 1.1: Fix** - INSERTED\n## Phase Details\n\
        ### Phase 1: Rows\n- [x] 01-01: Write\n### Phase 01.1: Fix\n**Depends on**: Phase 1\n## Progress\n\
        | Phase | Milestone | Plans Complete | Status | Completed |\n|--|--|--|--|--|\n\
        | 1. Rows | v1 | 1/1 | Complete | 2027-01-02 |\n| 1.1 Fix | 1/1 | Complete | 2027-01-02 | - |\n\
        ## Backlog\n### Phase 999.1: Ideas\n";
    check(ROADMAP, text, "1=c 01.1=c", true);
    for more in ["", "## Future dates\n"] {
        check(
            ROADMAP,
            &format!("{text}{more}### Phase 2: Quotes\n- [ ] 02-01: Quote\n"),
            "1=c 01.1=c 2=p",
            false,
        );
    }
    check(
        ROADMAP,
        &text.replace("1/1 | Complete | 2027-01-02 | -", "0/1 | Not started | - | -"),
        "1=c 01.1=p",
        false,
    );
    check(
        ROADMAP,
        &text.replace("## Phases\n", "- 🚧 **v2** - Phases 2-4\n## Phases\n"),
        "1=c 01.1=c",
        false,
    );
}

#[test]
fn a_gsd_plan_is_done_only_with_its_summary() {
    let text = "---\nwave: 1\n---\n<context>\n- [x] Phase 1: complete\n</context>\n<tasks>\n<task type=\"auto\">\n\
        <name>Task 1: Rows</name>\n<files>src/a.ts, src/b.ts</files>\n<verify>npm test</verify>\n</task>\n</tasks>\n";
    check(GSD_PLAN, text, "1=u", false);
    let with_summary = |summary: &str| {
        let beside = |file: &camino::Utf8Path| file.ends_with("01-01-SUMMARY.md").then(|| summary.into());
        Document::of_file(text, GSD_PLAN.into(), beside).plan()
    };
    let plan = with_summary("# Summary\n");
    let task = &plan.phases[0];
    assert!(plan.is_finished());
    assert_eq!(
        (&*task.title, task.line, task.files.len(), task.verify.as_deref()),
        ("Rows", 8, 2, Some("npm test"))
    );
    assert!(!with_summary("---\nstatus: blocked\n---\n").is_finished());
    assert!(!with_summary("# Summary\n\n**Status:** Blocked on a key\n").is_finished());
    for malformed in ["---\nplan: 1\nabout: Rows: all\n---\n# Summary\n", "---\nplan: 1\n# Summary\n"] {
        let (verdict, reasons) = with_summary(malformed).judge();
        assert_eq!(verdict, Verdict::Incomplete);
        assert!(reasons.iter().any(|reason| reason.message.contains("SUMMARY.md: the front matter")));
    }
}

#[test]
fn a_task_with_an_id_is_owed_among_notes_unless_it_is_deferred() {
    for (path, first, second) in [(SPEC_KIT, "T001", "T002"), (KIRO, "1.1", "1.2")] {
        let text = |heading: &str, id: &str| {
            format!(
                "## Phase 1: Rows\n- [x] {first} Write\n## {heading}\n- [ ] Ask Sam\n- [ ] {id} Close the file\n"
            )
        };
        for heading in ["Deferred revenue report", "Backlog page", "Dates (future ones only)"] {
            assert_eq!(read(path, &text(heading, second)).judge().0, Verdict::Incomplete, "{heading}");
        }
        for heading in ["Review Findings", "Follow-ups", "Known Issues", "Notes", "Open Questions"] {
            check(path, &text(heading, second), "1=c", false);
            check(path, &text(heading, "Maybe"), "1=c", true);
            assert_eq!(imported(path, &text(heading, second)).progress[1].status, Status::Pending);
        }
        for heading in ["Deferred to v2", "Future work", "Follow-ups (out of scope)", "Notes\n### Later"] {
            check(path, &text(heading, second), "1=c", true);
        }
    }
    check(SPEC_KIT, "## Rows\n- [x] T001 Write\n## Findings\n- [ ] T002 Close the file\n", "1=c 2=p", false);
}

#[test]
fn a_group_that_lists_work_without_boxes_is_open_and_is_imported() {
    let bullets = "- Quote commas\n- Quote newlines\n";
    let table =
        "| # | Task | After |\n|--|--|--|\n| 2.1 | Quote commas | - |\n| T003 | Quote newlines | - |\n";
    for work in [bullets, table, &format!("### Code\n{bullets}")] {
        for (path, first) in [(SPEC_KIT, "T001"), (OPENSPEC, "1.1"), (KIRO, "1.1")] {
            let text = format!("## Phase 1: Rows\n- [x] {first} Write\n\n## Phase 2: Quotes\n\n{work}");
            check(path, &text, "1=c 2=u", false);
            assert_eq!(imported(path, &text).phases[1].tasks, ["Quote commas", "Quote newlines"]);
        }
    }
    let lines =
        "## Phase 1: Rows\n- [x] T001 Write\n## Phase 2: Quotes\n**T002** Commas\n\n**T003** Newlines\n";
    assert_eq!(imported(SPEC_KIT, lines).phases[1].tasks.len(), 2);
    let no_boxes = format!("# Export\n## 1. Rows\n\n{table}\n## 2. Quotes\n\n{table}");
    assert_eq!(imported(SPEC_KIT, &no_boxes).phases[1].tasks, ["Quote commas", "Quote newlines"]);
    check(SPEC_KIT, "## Phase 1: Setup\n- None\n## Phase 2: Rows\n- [x] T001 Write\n", "1=s 2=c", true);
}

#[test]
fn work_that_an_exec_plan_says_remains_keeps_it_open() {
    let plan = |progress: &str| format!("# Export\n## Progress\n{progress}\n## Surprises\n## Decision Log\n");
    for progress in [
        "- [x] Rows done. Remaining: the quotes.",
        "- [x] Rows done - still to do: the quotes",
        "- [x] Rows done.\n- Remaining: the quotes.",
        "- [x] Rows done.\n\n**Remaining work:**\n- The quotes",
    ] {
        check(EXEC_PLAN, &plan(progress), "", false);
        assert_eq!(imported(EXEC_PLAN, &plan(progress)).progress[0].status, Status::Pending);
    }
    check(EXEC_PLAN, &plan("- [x] Drafted this plan."), "", false);
    check(EXEC_PLAN, &plan("- [x] Rows done.\n- [x] (2027-01-02) Started on the quotes."), "", false);
    check(EXEC_PLAN, &plan("- [x] Started on the quotes.\n- [x] Quoted them all."), "", true);
    check(
        EXEC_PLAN,
        &plan("- [x] Rows done. Remaining: none.\n- [x] Fixed the remaining test: commas."),
        "",
        true,
    );
}

#[test]
fn a_story_depends_on_the_stories_that_spec_kit_names() {
    let text = "## Phase 1: Foundational\n- [ ] T001 A\n## Phase 2: User Story 1 - Rows\n- [ ] T002 B\n\
        ## Phase 3: US2 - Quotes\n- [ ] T003 C\n## Phase 4: User Story 3 - Sort\n- [ ] T004 D\n## Dependencies\n\
        - **User Story 2 (P2)**: Can start after Foundational (no need for US1) - May use US1\n\
        - **User Story 3 (P2)**: Depends on US1, US2 for the rows\n";
    let needs: Vec<_> =
        imported(SPEC_KIT, text).phases.iter().map(|phase| phase.depends_on.join(",")).collect();
    assert_eq!(needs, ["", "", "1", "2,3"]);
}

#[test]
fn a_gsd_task_keeps_files_with_no_ending_and_a_fenced_check() {
    let text = "<tasks>\n<task>\n<name>Rows</name>\n<files>\nJustfile\ngradlew, LICENSE, src/rows.go, etc\n</files>\n\
        <verify>\nRun:\n```sh\ngo vet ./...\ngo test ./...\n```\n</verify>\n</task>\n</tasks>\n";
    let phase = imported(GSD_PLAN, text).phases.remove(0);
    assert_eq!(phase.files, ["Justfile", "gradlew", "LICENSE", "src/rows.go"]);
    assert_eq!(phase.verify.as_deref(), Some("go vet ./... && go test ./..."));
}

#[test]
fn a_superpowers_task_is_checked_by_the_runs_that_are_expected_to_pass() {
    let text = "### Task 1: Rows\n- [ ] **Step 1: See it fail**\n\nRun: `pytest -k red`\nExpected: FAIL, then pass\n\n\
        - [ ] **Step 2: See it pass**\n\nRun: `pytest -k rows`\nExpected: PASS\n\n\
        **Run:**\n```sh\nruff check\n```\n**Expected:** all pass, 0 failed\n\n\
        ### Task 2: Look\n- [ ] **Step 1: Serve**\n\nRun: `npm run dev`\nExpected: success\n";
    let checks: Vec<_> = imported(SUPERPOWERS, text).phases.into_iter().map(|phase| phase.verify).collect();
    assert_eq!(checks, [Some("pytest -k rows && ruff check".into()), None]);
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn no_text_panics_in_any_dialect_and_an_open_task_is_never_complete(
        text in "(\\PC|[ 1.*`|:()\\[\\]\\n-]|\n- \\[[ x~-]\\]|\n## |Phase 1|Task 2|Milestone 1|T001 |Progress\n|<task>|</task>|---\ntodos:|\n```){0,40}"
    ) {
        for path in [SPEC_KIT, OPENSPEC, KIRO, SUPERPOWERS, CURSOR, ROADMAP, GSD_PLAN, EXEC_PLAN, BACKLOG] {
            let _ = from_document(&Document::of_file(&text, path.into(), |_| None), "T");
        }
        for path in [SPEC_KIT, OPENSPEC, KIRO] {
            let plan = read(path, &format!("## 1. A\n- [ ] 1.1 Open\n\n{text}"));
            proptest::prop_assert!(!plan.is_finished());
        }
    }
}
