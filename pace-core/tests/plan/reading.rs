use pace_core::base::text::Text;
use pace_core::plan::Status::{self, Blocked, Complete, InProgress, Pending, Skipped, Unknown};
use pace_core::plan::{Plan, Verdict};

use super::{FORMS, summary};

const DONE: &str = "### Phase 1: Mix\n- **Status:** complete\n";

/// Runs `wrong` on every case, and reports all that it returns.
#[track_caller]
fn check<T>(cases: impl IntoIterator<Item = T>, wrong: impl Fn(T) -> Option<String>) {
    let failures: Vec<_> = cases.into_iter().filter_map(wrong).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_form_reads_the_same_however_it_is_saved() {
    check(FORMS, |form| {
        let plan = Plan::parse(form);
        let utf16: Vec<u8> = format!("\u{feff}{form}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved = [
            form.replace('\n', "\r\n"),
            form.replace('\n', "\r"),
            form.replace('\n', " \n"),
            form.replace("# ", "#\u{a0}").replace("\n- ", "\n-\u{a0}").replace("\n* ", "\n*\u{a0}"),
            format!("\u{feff}{form}"),
            Text::decode(&utf16).unwrap().content,
        ];
        let titles: Vec<_> = plan.phases.iter().map(|phase| phase.title.as_str()).collect();
        let is_right = summary(&plan) == "1=c 2=p" && titles == ["Mix", "Bake"];
        let differs = saved.iter().find(|text| Plan::parse(text) != plan);
        (!is_right || differs.is_some())
            .then(|| format!("{form:?}: {} {titles:?} {differs:?}", summary(&plan)))
    });
}

#[test]
fn status_values() {
    let cases: [(Status, &[&str]); 6] = [
        (
            Complete,
            &[
                "complete",
                "`COMPLETED`",
                "**Done** ✅",
                "✅",
                "✅ 2027-01-02",
                "100%",
                "5/5 done",
                "[x]",
                "all done",
                "complete (checked twice)",
                "complete — 80% coverage, 0 failed",
                "done, ready for review",
                "已完成（2027-01-02）",
                "全部完成",
                "已完成并提交",
                "全部通过验证，收工",
                "Successfully completed",
                "PASS",
                "complete, nothing pending",
                "完了しました",
                "완료됨",
            ],
        ),
        (
            InProgress,
            &[
                "in_progress",
                "in-progress",
                "In Progress",
                "in\\_progress",
                "🔄",
                "WIP",
                "60%",
                "2 of 5 complete",
                "mostly complete",
                "✅ partially done",
                "complete except for the docs",
                "complete (pending review)",
                "done (3/5)",
                "done when the tests pass",
                "complete?",
                "implemented, but untested",
                "✅ Ready for work",
                "⚠️ complete",
                "进行中",
                "部分完成",
                "基本完成",
                "已完成一半",
                "已完成设计，烘焙进行中",
                "complete (dough), baking pending",
                "done — tests failing",
                "已完成，待验证",
                "진행 중",
                "완료 예정",
                "en cours",
            ],
        ),
        (
            Pending,
            &[
                "pending",
                "not complete",
                "Not yet done",
                "incomplete",
                "to be completed",
                "not-started",
                "⏸️ pending",
                "⬜ Done",
                "0%",
                "未完成",
                "尚未完成",
                "未完了",
                "미완료",
                "no completado",
                "não concluído",
                "pas terminé",
                "nicht abgeschlossen",
                "не завершено",
                "غير مكتمل",
            ],
        ),
        (Blocked, &["blocked", "BLOCKED on the API key", "on hold", "❌ failed", "⛔", "阻塞", "bloqueado"]),
        (
            Skipped,
            &[
                "skipped",
                "⏭️ skipped",
                "deferred to v2",
                "❌ Cancelled",
                "N/A",
                "won't do",
                "已跳过",
                "entfällt",
            ],
        ),
        (
            Unknown,
            &[
                "",
                "purple",
                "✅ Done / ⬜ Not started",
                "completely broken",
                "done-ish",
                "完成度不足",
                "完了していない",
            ],
        ),
    ];
    check(
        cases.iter().flat_map(|(status, values)| values.iter().map(move |value| (*status, value))),
        |(status, value)| {
            let read = Plan::parse(&format!("### Phase 1: Mix\n- **Status:** {value}\n")).phases[0].status;
            (read != status).then(|| format!("{value}: {read}"))
        },
    );
}

#[test]
fn a_title_is_not_a_status() {
    let titles = [
        "Mark as done",
        "Done",
        "Complete the form",
        "Checkout — Complete in-app purchases",
        "Fix [pending] badge",
        "UI - Open file dialog",
        "Control — closed-loop tuning",
        "Clear the TODO",
        "Rewrite (complete overhaul)",
        "Coverage (80%)",
        "Call `done` twice",
        "完成登录页面",
        "Run finish(done)",
        "Signup — Complete and submit the form",
        "Signup — Completed orders page",
        "UI 完成",
    ];
    check(titles, |title| {
        let phase = Plan::parse(&format!("### Phase 1: {title}\n")).phases.remove(0);
        (phase.title != title || phase.status != Unknown).then(|| format!("{title}: {phase:?}"))
    });
}

#[test]
fn phases_and_their_ids() {
    let cases = [
        ("## Phase A: a ✅\n## Phase 4.5: b ✅\n## Phase 0B: c ✅\n## Phase IV: d ✅", "A=c 4.5=c 0B=c IV=c"),
        ("## Phase One: a ✅\n## 阶段十二：b ✅\n## 阶段三点五：c ✅", "1=c 12=c 3.5=c"),
        ("# One\n- [x] Phase 1: a\n# Two\n- [ ] Phase 1: b", "1=c 1@2=p"),
        ("## Phases\n- [x] Prepare\n- [ ] Phase 1: a", "0=c 1=p"),
        ("## V2 阶段\n- [x] 阶段 1：a\n- [ ] 阶段 2：b", "1=c 2=p"),
        ("# Phase 2: Title\n## Phase 2.1: a ✅", "2.1=c"),
        ("## Phase 1: a\n### Phase 1.1: b ✅\n### Phase 2: c", "1=c 2=u"),
        ("## Phase 1: a\n### Task 1\nStatus: done\n### Task 2\nStatus: pending", "1=i"),
        ("## Phase 1: a\n### 1.1 b ✅\n### 1.2 c", "1=i"),
        ("## Phase 1: a\n| Task | Status |\n|--|--|\n| b | done |\n| c | ??? |", "1=i"),
        ("## Phase 1: a\n- ✅ Fast\n- ✅ Small", "1=u"),
        ("## Phase 1: a\n- [x] b\n- [ ] ~~c~~\n## ~~Phase 2: d~~", "1=c 2=s"),
        ("## Phase 1: a\n- [x] b\n- [!] c", "1=b"),
        ("## Phases\n1. a. **Status:** complete\n2. 烘焙。**Status:** pending", "1=c 2=p"),
        ("## Results\n| Phase | Status |\n|--|--|\n| 1 | done |\n| **Total** | done |", "1=c"),
        ("## Goal\n### Phase 1: a ✅\n## Rye\n### Goal\n### Phase 1: a ✅", "1=c 1@2=c"),
        ("## Phases\n### P1 Goal\n- [x] a\n### P2 Status\n- [ ] b", "P1=c P2=p"),
        ("## Pages\n1. a\n   - Status: done\n2. b", "1=c 2=u"),
        ("## Phase 1: a\n- **Completed:** 2027-01-02\n## Phase 2: b\n- **Completed:** [date]", "1=c 2=u"),
        (
            "## Phase 1: a\nCompleted: 2027-01-02\n- [ ] b\n## Phase 2: c\nCompleted: 2027-01-02\nStatus: open",
            "1=p 2=p",
        ),
        ("## Phase 1: a\n\n    - [x] b\n    - [ ] c", "1=i"),
        ("## Phase 1: a ✅\n## Criteria\n### Phase 1 Acceptance\n- [ ] b", "1=c"),
        ("## Phase 1: a ✅\n## Errors\n| Phase | Status |\n|--|--|\n| 1 | failed |", "1=c"),
        ("## Current Phase\nPhase 2\n## Phase 1: a\n## Phase 2: b", "1=u 2=i"),
        ("## Phase 1: a (current)\n- [x] b\n## Phase 2: c (current)", "1=c 2=i"),
        ("## Status\n- `Phase 1`: complete\n- Phase 2: open", "1=c 2=p"),
        ("## Phases\n- [x] Phase 1: Resolve each TODO", "1=c"),
        (
            "## Phases\n1. **a (complete for rye)** — b\n2. c — done and tested\n3. d — done locally",
            "1=c 2=c 3=c",
        ),
        ("## Phases\n- [complete] a\n- [proving] b\n- 🟡 c\n- [Recipe](recipe.md)", "1=c 2=u 3=u"),
        ("## Status\n- Backend: done\n- Frontend: in progress\n- Docs", "1=c 2=i 3=u"),
        ("## Status\n- Server: running", ""),
        ("- [x] a\n## Status\n- Tests: passed\n- Lint: passed", ""),
        ("## Phases\n### a\n- [x] b\n### Overall: all baked", "1=c"),
        ("## Phases\n1. a. Complete.\n2. 烘焙。进行中", "1=c 2=i"),
        ("## Tasks\n- [x] a\n  - Oven: hot\n  - Status: done", ""),
        ("## Phase 1: a\n**Done**\n- b\n\n**Left**\n- c", "1=u"),
        ("## Phase 1: a\n- [x] b\n\n**In progress**", "1=i"),
        ("## Phase 1: a\n- Status done badge\n- `status: done` is the default", "1=u"),
        ("## Phase 1: a ✅\n## Follow-up\n### Phase 1: b\nStatus: pending", "1=c 1@2=p"),
    ];
    check(cases, |(text, wanted)| {
        let read = summary(&Plan::parse(text));
        (read != wanted).then(|| format!("{text:?}: {read}"))
    });
}

#[test]
fn hidden_text_does_not_count() {
    let done = "### Phase 2: Bake\n- [x] Heat\n- **Status:** complete\n";
    let plan = "### Phase 1: Mix\n- **Status:** pending\n";
    let texts = [
        format!("{plan}```\n{done}```\n"),
        format!("{plan}\n~~~~md\n```sh\n{done}```\n~~~~\n"),
        format!("{plan}<!--\n{done}\n-->\n"),
        format!("{plan}\n<!-- ARCHIVE -->\n{done}<<<<<<< HEAD\n"),
        format!("---\nstatus: complete\n---\n{plan}"),
        format!("{plan}```\n<!-- ARCHIVE -->\n<<<<<<< HEAD\n<!-- pwf: closed -->\n```\n"),
        "### Phase 1: Mix <!-- ✅ -->\n- **Status:** pending <!-- or\n  **Status:** complete -->".into(),
    ];
    check(texts, |text| {
        let plan = Plan::parse(&text);
        let is_right = summary(&plan) == "1=p"
            && plan.all_tasks().count() == 0
            && plan.judge().1.len() == 1
            && !plan.closed;
        (!is_right).then(|| format!("{text:?}: {plan:?}"))
    });
}

#[test]
fn what_keeps_finished_phases_from_a_complete_verdict_is_named_by_line() {
    let cases = [
        ("- [ ] Stir", "line 3: phase 1 is marked complete, but task 1.1 \"Stir\" is open"),
        ("## Summary\n- [ ] Phase 1: Mix", "line 4: phase 1 is pending here, but complete on line 2"),
        ("### Phase 2: Bake\n- [x] Heat\nStatus: hmm", "line 5: \"hmm\" is not a status"),
        ("<<<<<<< HEAD\n=======\n>>>>>>> topic", "line 3: a merge conflict"),
        ("```\n### Phase 2: Bake", "line 3: this code fence is never closed"),
        ("```\n### Phase 2: Bake\n```sh\nls\n```", "line 3: this code fence is never closed"),
        ("<!-- later\n### Phase 2: Bake", "line 3: this comment is never closed"),
        ("<!-- later\n### Phase 2: Bake\n<!-- hot -->", "line 3: this comment is never closed"),
        ("## Status: in progress", "line 3: \"Status: in progress\" says that the plan is unfinished"),
        ("## Current Phase\nPhase 2", "line 4: \"Phase 2\" names a phase"),
        ("## Roadmap\n- Phase 2: Bake", "line 4: \"Phase 2: Bake\" names a phase"),
        ("\n**Phase 2: Slice**\n- With a knife", "line 4: \"**Phase 2: Slice**\" names a phase"),
        ("## Second round\n- [ ] Slice", "line 4: \"Slice\" is open, outside every phase"),
        ("## Second round\n1. Slice — in progress", "line 4: \"Slice — in progress\" says that work"),
        ("## Second round\n- ⏳ Slice", "line 4: \"Slice\" is open, outside every phase"),
        ("## Follow-up: slicing\nStatus: in progress", "line 4: \"Status: in progress\" says that work"),
        ("## Order history\n- [/] Slice", "line 4: \"Slice\" is open, outside every phase"),
        ("## Order history\n- [x] Phase 1: List\n- [ ] Phase 2: Sort", "line 5: \"Phase 2: Sort\" is open"),
        ("## Remaining work\n- Slice", "line 4: \"Slice\" says that work"),
        ("## Slicing (in progress)", "line 3: \"Slicing (in progress)\" says that work"),
    ];
    check(cases, |(more, wanted)| {
        let plan = Plan::parse(&format!("{DONE}{more}"));
        let (verdict, reasons) = plan.judge();
        let is_named = reasons.iter().any(|reason| reason.to_string().starts_with(wanted));
        (verdict != Verdict::Incomplete || plan.is_finished() || !is_named)
            .then(|| format!("{more:?}: {reasons:?}"))
    });
}

#[test]
fn verdicts() {
    let after_done = [
        "### Phase 2: Bake\n- [ ] Heat\n- **Status:** deferred",
        "## Success Criteria\n- [ ] Brown crust\n## Future work\n- [ ] Rye\n- Phase 2: Sell",
        "## Current Phase\nPhase 1\n## Status\n**Currently in Phase 1** - mixing",
        "## Key\n- [ ] pending\n- [/] = in progress\n- [x] done",
        "## Known issues\n- [ ] Soft crust\n## Kitchen\n- Oven: running\n- ❌ No salt",
        "## Status\nBlocked: nothing\n## Remaining\n- None",
        "## Notes\n- Update status: pending → in_progress → complete\n```\nunclosed, but hiding nothing",
    ];
    let complete =
        after_done.map(|more| format!("{DONE}{more}")).into_iter().chain(["- [x] a\n- [-] b".into()]);
    let incomplete = [
        "- [x] a\n- [/] b",
        "- [-] a",
        "### Phase 1: a\nStatus: skipped",
        "## Status: COMPLETE\n### Phase 1: a",
        "## Phases\n1. a — done\n2. b",
        "## Phases\n1. [x] a\n2. b",
        "## Phases\n### a\n- [x] b\n### c",
        "## Steps\n1. Mix\n2. Bake\n## Progress\n- ✅ Mix",
        "## Mix ✅\n## Knead ✅\n## Bake",
        "```\n### Phase 1: a",
    ];
    let empty = [
        "",
        "# Plan\n## Phases\n",
        "1. Buy flour",
        "- Phase 1: Complete user login",
        "## Status\nComplete",
        "## Oven\nStatus: done",
        "- ✅ Fast",
    ];
    let cases = (complete.map(|text| (text, Verdict::Complete)))
        .chain(incomplete.map(|text| (text.into(), Verdict::Incomplete)))
        .chain(empty.map(|text| (text.into(), Verdict::NoPhases)));
    check(cases, |(text, wanted)| {
        let (verdict, reasons) = Plan::parse(&text).judge();
        (verdict != wanted || reasons.is_empty() == (wanted == Verdict::Incomplete))
            .then(|| format!("{text:?}: {reasons:?}"))
    });
}

/// Each ending, set off by `%%`, follows two complete phases.
#[test]
fn work_left_in_words_is_told_from_ideas_and_background() {
    let endings = [
        (Verdict::Incomplete, include_str!("endings/unfinished.txt")),
        (Verdict::Complete, include_str!("endings/finished.txt")),
    ];
    let cases = endings.iter().flat_map(|(wanted, all)| all.split("%%").map(move |ending| (*wanted, ending)));
    check(cases, |(wanted, ending)| {
        let text = format!("# Bread\n## Phases\n{DONE}### Phase 2: Bake\n- **Status:** complete\n\n{ending}");
        let (verdict, reasons) = Plan::parse(&text).judge();
        (verdict != wanted).then(|| format!("{ending:?}: {reasons:?}"))
    });
}

#[test]
fn the_whole_model() {
    let plan = Plan::parse(
        "# Task Plan: Avatars\n<!-- pwf: closed -->\n## Goal\nUpload a\npicture.\n## Next Step\n[One action]\n\
         ### Phase 1: Endpoint\n- [x] Accept\n  - [/] PNG\n- [ ] Reject\n- **Status:** in_progress\n\
         - **Files:** `src/**`, `a b.rs`\n- **Verify:** `cargo test`\n\
         ### Phase 2: Thumbnails\n- **Status:** blocked — which size?\n- **Files:** src/a.rs, docs/*\n\
         - **Verify:** run `a`\n- **Depends on:** Phase 1, 3-4 and A, once merged\n",
    );
    assert_eq!((plan.title.as_deref(), plan.goal.as_deref()), (Some("Avatars"), Some("Upload a picture.")));
    assert!(plan.closed && plan.next_step.is_none());
    let tasks: Vec<_> =
        plan.all_tasks().map(|task| (&*task.id, &*task.text, task.status, task.line)).collect();
    assert_eq!(
        tasks,
        [("1.1", "Accept", Complete, 9), ("1.1.1", "PNG", InProgress, 10), ("1.2", "Reject", Pending, 11)]
    );
    let [first, second] = &plan.phases[..] else { panic!("{plan:?}") };
    assert_eq!(plan.current(), Some(first));
    assert_eq!([&first.files, &second.files], [&["src/**", "a b.rs"], &["src/a.rs", "docs/*"]]);
    assert_eq!([first.verify.as_deref(), second.verify.as_deref()], [Some("cargo test"), Some("a")]);
    assert_eq!(second.depends_on, ["1", "3", "4", "A"]);
    assert_eq!((second.line, second.note.as_deref()), (15, Some("which size?")));
}
