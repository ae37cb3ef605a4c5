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
        "Dark mode / Eyes hurt. / Add tokens [Light, Dark] / Toggle []",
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
