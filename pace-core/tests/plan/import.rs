use pace_core::plan::import::from_markdown;

/// Compares the draft as `title / goal / phase [tasks] {files} / …`.
#[track_caller]
fn check(text: &str, wanted: &str) {
    let draft = from_markdown(text, "Fallback").unwrap();
    let phases = draft.phases.iter().map(|phase| {
        let files =
            if phase.files.is_empty() { String::new() } else { format!(" {{{}}}", phase.files.join(", ")) };
        format!("{} [{}]{files}", phase.title, phase.tasks.join(", "))
    });
    let parts: Vec<_> =
        [draft.title.clone(), draft.goal.clone().unwrap_or_default()].into_iter().chain(phases).collect();
    assert_eq!(parts.join(" / "), wanted);
}

#[test]
fn superpowers_tasks_become_phases_with_their_files() {
    check(
        "# Cache\n\n**Goal:** Fast reads.\n\n### Task 1: Store\n\n**Files:**\n- Create: `a.py`\n- Modify: `b.py:12-20`\n\n\
         **Step 1: Write a test**\n\n```md\n### Task 9: no\n```\n\n**Step 2: Pass it**\n\n\
         ### Task 2: Testing\n\n**Files:**\n- Test: `c.py`\n\n- [ ] **Step 1: Run it**\n",
        "Cache / Fast reads. / Store [Write a test, Pass it] {a.py, b.py} / Testing [Run it] {c.py}",
    );
}

#[test]
fn bridge_sections_are_phases_and_their_subsections_tasks() {
    check(
        "# P\n## Phase 1: A\n### Task 1.1: b\n**Files:** x.rs, y.rs\n### Step 2: c\n",
        "P /  / A [b, c] {x.rs, y.rs}",
    );
    check(
        "# P\n## Backend\n### Task 1.1: b\n## Frontend\n### Task 2.1: c\n",
        "P /  / Backend [b] / Frontend [c]",
    );
    check(
        "# P\n## Backend\n### Models\n### Routes\n## Frontend\n",
        "P /  / Backend [Models, Routes] / Frontend []",
    );
}

#[test]
fn background_sections_of_plan_mode_are_not_phases() {
    check(
        "# Plan: Dark mode\n## Context\nEyes hurt.\n## Changes\n### 1. Add tokens\n- Light\n- Dark\n### 2. Toggle\n\
         ## Files to modify\n- `a.css`\n## Verification\n1. Look\n",
        "Dark mode / Eyes hurt. / Add tokens [Light, Dark] {a.css} / Toggle [] {a.css}",
    );
    check(
        "## Plan\n\n1. **Add tokens**\n   - Light\n2. Call `toggle()`\n\n## Verification\n1. Look\n",
        "Fallback /  / Add tokens [Light] / Call `toggle()` []",
    );
    check(
        "# Dark mode\n## Why it hurts\nGlare.\n## Steps\n1. Tokens\n2. Toggle\n",
        "Dark mode /  / Tokens [] / Toggle []",
    );
    check("I will:\n\n1. Read\n2. Write\n", "Fallback /  / Read [] / Write []");
}

#[test]
fn phases_in_other_forms_carry_over() {
    check("- [ ] Phase 1: A\n  - [ ] b\n", "Fallback /  / A [b]");
    check("# T\n## Phases\n- [ ] A\n## Oven\n", "T /  / A []");
    check("| Phase | Name | Status |\n|--|--|--|\n| 1 | A | todo |\n", "Fallback /  / A []");
    let draft = from_markdown("## Phase 0: A\n## Phase 1: B\nDepends on: 0\nVerify: `make`", "T").unwrap();
    assert_eq!(
        (&draft.phases[1].depends_on[..], draft.phases[1].verify.as_deref()),
        (&["1".into()][..], Some("make"))
    );
}

#[test]
fn text_with_no_steps_is_one_phase() {
    check("# Typo\nFix it.\n- In the README\n", "Typo / Fix it. / Typo [In the README]");
}

#[test]
fn empty_or_damaged_text_is_an_error() {
    assert_eq!(from_markdown(" \n", "T").unwrap_err().message, "there is no plan in the text");
    assert!(from_markdown("# T\n```\n## Step 1", "T").unwrap_err().message.starts_with("line 2:"));
}

/// Each phase as its title, the first letter of its status, and those of its tasks.
fn marks(text: &str) -> String {
    let draft = from_markdown(text, "T").unwrap();
    let letter = |status: &pace_core::plan::Status| &status.as_str()[..1];
    let phases = draft.phases.iter().zip(&draft.progress).map(|(phase, progress)| {
        format!(
            "{} {}:{}",
            phase.title,
            letter(&progress.status),
            progress.tasks.iter().map(letter).collect::<String>()
        )
    });
    phases.collect::<Vec<_>>().join(" / ")
}

#[test]
fn every_box_comes_across_with_its_mark() {
    let text = "# T\n- [ ] Loose\n## Phase 1: A\n### Tests\n- [x] One\n  - [x] Two,\n    wrapped\n### Code\n- [/] Three\n\
        ## Phase 2: B\n- [x] Four\n## Notes\n- [ ] Five\n## Future work\n- [ ] Six\n";
    check(
        text,
        "T /  / A [One, Two, wrapped, Three] / B [Four] / Other tasks [Loose] / Notes [Five] / Future work [Six]",
    );
    assert_eq!(marks(text), "A p:cci / B c:c / Other tasks p:p / Notes p:p / Future work s:p");
    let kiro = "- [x] 1. A\n  - [x] 1.1 B\n  - [ ]* 1.2 C\n- [-] 2. D\n  - _Requirements: 1_\n";
    check(kiro, "Fallback /  / A [1. A, 1.1 B, 1.2 C (optional)] / D [2. D]");
    assert_eq!(marks(kiro), "A c:ccs / D p:i");
}

#[test]
fn boxes_that_became_nothing_are_counted() {
    let draft = from_markdown("## Phase 1: A\n- [ ] One\n- [ ]\n```\n- [ ] Sample\n```\n", "T").unwrap();
    assert_eq!(draft.left_out, [3, 5]);
}

#[test]
fn a_cursor_plan_keeps_its_statuses_and_dependencies() {
    let text = "---\nname: N\ntodos:\n- {id: a, content: A, status: completed}\n- {id: b, content: B, dependencies: [a]}\n---\n";
    assert_eq!(marks(text), "A c:c / B p:p");
    assert_eq!(from_markdown(text, "T").unwrap().phases[1].depends_on, ["1"]);
}

#[test]
fn plan_mode_keeps_its_files_and_the_commands_that_can_be_a_check() {
    let text = "# P\n## Steps\n### 1. A\n**Files:** `own.rs`\n### 2. B\n## Critical files\n- `src/a.rs:10` — calls `b.c()`\n\
        - **web/b.ts** (new)\n## Verification\n1. Run `cargo test`, then `npm run dev` and open `/page`\n2. Do not run `make`\n\
        ```sh\ncd web\nnpm test  # all green\n```\n";
    let phases = from_markdown(text, "T").unwrap().phases;
    assert_eq!([phases[0].files.join(" "), phases[1].files.join(" ")], ["own.rs", "src/a.rs web/b.ts"]);
    assert_eq!(
        (&phases[0].verify, phases[1].verify.as_deref()),
        (&None, Some("cargo test && (cd web && npm test)"))
    );
}

#[test]
fn the_criteria_of_an_issue_are_its_tasks() {
    check(
        "# Export\nWe need CSV.\n## Steps to reproduce\n1. Click\n## Acceptance criteria\n- Opens\n- Quotes commas\n",
        "Export / We need CSV. / Export [Opens, Quotes commas]",
    );
    check("Slow.\n\n**Acceptance criteria:**\n1. Fast\n\nThanks\n- Sam\n", "Fallback /  / Fallback [Fast]");
    check("## Steps\n1. A\n## Acceptance Criteria\n- B\n", "Fallback /  / A [] / Acceptance Criteria [B]");
}

#[test]
fn boxes_that_are_out_of_scope_are_kept_and_not_owed() {
    let draft =
        from_markdown("# Export\n\n- [ ] Rows\n\n## Out of scope\n\n- [ ] Excel\n- [x] Tabs\n", "").unwrap();
    let statuses: Vec<_> =
        draft.progress.iter().flat_map(|phase| &phase.tasks).map(|task| task.as_str()).collect();
    assert_eq!(statuses, ["pending", "skipped", "complete"]);
}

#[test]
fn a_heading_that_only_begins_like_one_for_later_work_keeps_its_tasks() {
    for (heading, status) in [
        ("Future dates are rejected", "pending"),
        ("Backlog page", "pending"),
        ("Future work", "skipped"),
        ("Polish (optional)", "skipped"),
    ] {
        let draft = from_markdown(
            &format!("# Export\n\n## Acceptance criteria\n- [ ] Rows\n\n## {heading}\n- [ ] More\n"),
            "",
        )
        .unwrap();
        assert_eq!(draft.progress.last().unwrap().tasks.last().unwrap().as_str(), status, "{heading}");
    }
}

#[test]
fn an_exec_plan_without_milestones_is_one_phase_of_its_progress() {
    let text = "# Export\n\nThis ExecPlan is a living document.\n\n## Purpose / Big Picture\n\nRows.\n\n## Progress\n\n- [x] Rows\n\
        - [x] Quoting (completed: commas; remaining: newlines)\n\n## Surprises & Discoveries\n\n## Decision Log\n\n## Outcomes & Retrospective\n";
    let progress = from_markdown(text, "").unwrap().progress;
    assert_eq!((progress.len(), progress[0].tasks.len(), progress[0].status.as_str()), (1, 2, "pending"));
}

#[test]
fn a_gsd_check_is_read_as_xml() {
    let text = "<tasks>\n<task type=\"auto\">\n<name>Rows</name>\n<verify><automated>npm test &amp;&amp; npm run lint</automated></verify>\n</task>\n</tasks>\n";
    assert_eq!(
        from_markdown(text, "").unwrap().phases[0].verify.as_deref(),
        Some("npm test && npm run lint")
    );
}
