use pace_core::ErrorKind;
use pace_core::base::markdown::{append_item, append_row};
use pace_core::plan::Status::{Blocked, Complete, InProgress, Pending};
use pace_core::plan::{NewPhase, Plan, edit};

use super::{FORMS, STATUSES, summary};

#[test]
fn a_status_is_rewritten_in_its_own_form() {
    let cases = [
        (
            "### Phase 1: a\r\n- **Status:** pending\r\n",
            InProgress,
            "### Phase 1: a\r\n- **Status:** in_progress\r\n",
        ),
        ("### Phase 1: a [pending]", Complete, "### Phase 1: a [complete]"),
        ("### Phase 1: a ⏳ PENDING", InProgress, "### Phase 1: a 🔄 IN PROGRESS"),
        ("### 阶段 1：a\n**状态**: ⏳ 待开始", Complete, "### 阶段 1：a\n**状态**: ✅ 已完成"),
        ("- [ ] Phase 1: a", InProgress, "- [/] Phase 1: a"),
        ("- [pending] a", Complete, "- [complete] a"),
        (
            "- [ ] Phase 1: a\n## Phase 1: a ☐\nStatus: todo",
            Complete,
            "- [x] Phase 1: a\n## Phase 1: a ✅\nStatus: complete",
        ),
        (
            "## Phase 1: a\r\n- [x] b\r\n\r\nc",
            Complete,
            "## Phase 1: a\r\n- [x] b\r\n- **Status:** complete\r\n\r\nc",
        ),
        ("## Phase 1: a\nText", Pending, "## Phase 1: a\n- **Status:** pending\n\nText"),
        ("## Phase 1: a\n- **Status:**", Pending, "## Phase 1: a\n- **Status:** pending"),
        ("## Phase 1: a\nStatus: ask QA", Pending, "## Phase 1: a\nStatus: pending — ask QA"),
        ("## Phase 1: a\nStatus: pending (2 days)", Complete, "## Phase 1: a\nStatus: complete (2 days)"),
        ("## Phase 1: a\nStatus: blocked — no key", InProgress, "## Phase 1: a\nStatus: in_progress"),
        ("## Phase 1: a\nStatus: done, except docs", Complete, "## Phase 1: a\nStatus: complete"),
        (
            "## Phase 1: a\n<!-- ARCHIVE -->\n## Phase 1: a ☐",
            Blocked,
            "## Phase 1: a\n- **Status:** blocked\n<!-- ARCHIVE -->\n## Phase 1: a ☐",
        ),
    ];
    for (text, status, wanted) in cases {
        assert_eq!(edit::set_status(text, "1", status, None).as_deref(), Ok(wanted));
    }
}

#[test]
fn every_form_takes_every_status_and_note() {
    for form in FORMS {
        for status in STATUSES {
            for note in [None, Some("but is a | b <!-- done?")] {
                let text = edit::set_status(form, "2", status, note)
                    .unwrap_or_else(|error| panic!("{form:?} {status} {note:?}: {error}"));
                let phase = Plan::parse(&text).phases.remove(1);
                assert_eq!(
                    (phase.status, &*phase.title, phase.note.as_deref()),
                    (status, "Bake", note),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn every_form_can_grow_and_be_finished() {
    let new = NewPhase {
        title: "Slice [pending] ✅".into(),
        tasks: vec!["Cut".into()],
        verify: Some("true".into()),
        depends_on: vec!["2".into()],
        ..NewPhase::default()
    };
    for form in FORMS {
        let finish = || -> pace_core::Result<String> {
            let (text, id) = edit::add_phase(form, &new)?;
            assert_eq!((&*id, &*summary(&Plan::parse(&text))), ("3", "1=c 2=p 3=p"), "{text}");
            let (mut text, task) = edit::add_task(&text, "2", "Cool")?;
            assert_eq!(Plan::parse(&text).task(&task).unwrap().text, "Cool");
            for id in ["2", "3"] {
                text = edit::set_status(&edit::tick_open_tasks(&text, id)?, id, Complete, None)?;
            }
            Ok(text)
        };
        let text = finish().unwrap_or_else(|error| panic!("{form:?}: {error}"));
        assert!(Plan::parse(&text).is_finished(), "{text}");
    }
}

#[test]
fn a_new_phase_follows_the_last_in_its_style() {
    let cases = [
        (
            "## Fase A — a\n**Estado:** hecho\n\n---\n\n## Notas\n",
            "## Fase A — a\n**Estado:** hecho\n\n## Fase B — b\n**Estado:** pending\n\n---\n\n## Notas\n",
        ),
        (
            "### Phase 4.5: a [complete]\r\n",
            "### Phase 4.5: a [complete]\r\n\r\n### Phase 5: b [pending]\r\n",
        ),
        ("1. [x] Phase 1: a\n   - [x] c\n", "1. [x] Phase 1: a\n   - [x] c\n2. [ ] Phase 2: b\n"),
        (
            "|Phase|Name|Status|\n|--|--|--|\n|1|a|Done|\n",
            "|Phase|Name|Status|\n|--|--|--|\n|1|a|Done|\n| 2 | b | Pending |\n",
        ),
        (
            "# T\n\n<!-- ARCHIVE -->\nold\n",
            "# T\n\n## Phases\n\n### Phase 1: b\n- **Status:** pending\n\n<!-- ARCHIVE -->\nold\n",
        ),
    ];
    for (text, wanted) in cases {
        assert_eq!(
            edit::add_phase(text, &NewPhase { title: "b".into(), ..NewPhase::default() }).unwrap().0,
            wanted
        );
    }
}

#[test]
fn a_flat_checklist_is_edited_by_task() {
    let (text, id) = edit::add_task("* [ ] a\n  * [!] b\n\n<!-- ARCHIVE -->\n- [ ] old\n", "", "c").unwrap();
    let text = edit::set_task(&text, &id, pace_core::plan::Status::Skipped).unwrap();
    assert_eq!(
        edit::tick_open_tasks(&text, "").unwrap(),
        "* [x] a\n  * [x] b\n* [-] c\n\n<!-- ARCHIVE -->\n- [ ] old\n"
    );
}

#[test]
fn an_edit_that_cannot_be_made_says_why() {
    let plan = "## Phase 1: a\n- [ ] ~~b~~\n";
    let orphan = NewPhase { title: "b".into(), depends_on: vec!["7".into()], ..NewPhase::default() };
    let cases = [
        (edit::set_status(plan, "2", Complete, None), ErrorKind::NotFound, "the plan has no phase 2"),
        (edit::set_task(plan, "1.2", Complete), ErrorKind::NotFound, "the plan has no task 1.2"),
        (edit::set_task(plan, "1.1", Pending), ErrorKind::Invalid, "line 2: cannot mark this task pending"),
        (edit::add_phase(plan, &orphan).map(|added| added.0), ErrorKind::NotFound, "the plan has no phase 7"),
        (edit::add_task(plan, "1", " \n").map(|added| added.0), ErrorKind::Usage, "a task needs some text"),
        (
            edit::tick_open_tasks(&format!("{plan}<<<<<<< HEAD"), "1"),
            ErrorKind::Invalid,
            "line 3: a merge conflict",
        ),
    ];
    for (result, kind, start) in cases {
        let error = result.unwrap_err();
        assert!(error.kind == kind && error.message.starts_with(start), "{error:?}");
    }
}

#[test]
fn pointers_are_made_true() {
    let with = |next: &str, current: &str, phases: &str| {
        format!("## Next Step\n{next}\n\n## Current Phase\n{current}\n\n{phases}")
    };
    let cases = [
        ("## Phase 1: a ✅\n## Phase 2: b 🔄\n- [x] c\n- [ ] d", "d", "Phase 2"),
        ("## Phase 1: a 🔄\n- [x] c", "Finish phase 1: a", "Phase 1"),
        ("## Phase 1: a 🔄", "Ask about\nthe oven", "Phase 1"),
        ("## Phase 1: a\n- [ ] c\nStatus: blocked: no key", "Unblock phase 1: no key", "Phase 1"),
        ("## Phase 1: a ✅\n## Phase 2: b\n- [ ] ## d", "“## d”", "Phase 2 (not started)"),
        ("## Phase 1: a ✅", "Nothing is left to do.", "All phases complete"),
    ];
    for (phases, next, current) in cases {
        let refreshed = edit::refresh_pointers(&with("Ask about\nthe oven", "Phase 1", phases));
        assert_eq!(refreshed, with(next, current, phases));
        assert_eq!(edit::refresh_pointers(&refreshed), refreshed);
    }
}

#[test]
fn statements_about_the_plan_follow_its_phases() {
    let cases = [
        ("## Status: In Progress\n## Phase 1: a ✅", "## Status: Complete\n## Phase 1: a ✅"),
        ("**Status:** 0/1 phases done\n## Phase 1: a ✅", "**Status:** complete\n## Phase 1: a ✅"),
        (
            "- [ ] Phase 1: a\n## Status\n**Completed** - out",
            "- [ ] Phase 1: a\n## Status\n**In progress** - out",
        ),
        (
            "Status: Phase 1 complete\n## Phase 1: a ✅\n## Phase 2: b",
            "Status: Phase 1 complete\n## Phase 1: a ✅\n## Phase 2: b",
        ),
        (
            "## 当前阶段\n阶段 1\n### 阶段 1：a ✅\n### 阶段 2：b 🔄",
            "## 当前阶段\n阶段 2\n### 阶段 1：a ✅\n### 阶段 2：b 🔄",
        ),
        (
            "## Next Step\n- x\n- y\n## Phase 1: a\n- [ ] b",
            "## Next Step\nb\n\n- x\n- y\n## Phase 1: a\n- [ ] b",
        ),
    ];
    for (text, wanted) in cases {
        assert_eq!(edit::refresh_pointers(text), wanted);
    }
}

#[test]
fn items_and_rows_join_their_section() {
    let item = |text| append_item(text, &["Log"], "new\n<!--");
    assert_eq!(
        item("## log\r\n- a\r\n  - b\r\n\r\n## End\r\n"),
        "## log\r\n- a\r\n  - b\r\n- new <\\!--\r\n\r\n## End\r\n"
    );
    assert_eq!(
        item("```\n## Log\n```\n<!-- ARCHIVE -->\n## Log\n"),
        "```\n## Log\n```\n\n## Log\n\n- new <\\!--\n<!-- ARCHIVE -->\n## Log\n"
    );
    let row = |text| append_row(text, &["Log"], &["A"], &["x|y"]);
    assert_eq!(row("## Log\n| A |\n|---|\n\n## End"), "## Log\n| A |\n|---|\n| x\\|y |\n\n## End");
    assert_eq!(row("## Log\n| A |\n|-|\n| 1 |\n"), "## Log\n| A |\n|-|\n| 1 |\n| x\\|y |\n");
    assert_eq!(row(""), "## Log\n\n| A |\n| --- |\n| x\\|y |\n");
}
