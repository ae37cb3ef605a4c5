//! Notes go to their place, and come back in the recap and at the start of a session.

use serde_json::json;

use crate::rig::Rig;

#[test]
fn each_note_goes_to_its_place_and_into_the_recap() {
    let rig = Rig::planned();
    rig.sh("pace add 'Say good' --to 1 && pace add Three && pace skip 3 'Not needed'").ok();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.write("src/a.rs", "x").allowed();
    for arguments in [
        "'Wrote the route'",
        "--finding 'Names have commas'",
        "--open 'Slow on large accounts'",
        "--open 'No refunds in staging'",
        "--open '别名太多'",
        "--resolved slow --resolution 'Added an index'",
        "--limit refunds",
        "--limit 'SQLite has one writer'",
        "--error 'a | b timed out' --resolution Retried",
        "--error 'A | b timed out'",
        "--correction 'Ran it on production' --resolution 'Use a copy'",
    ] {
        agent.run(&format!("pace note {arguments}"));
    }
    agent.run("pace decide csv 'Quote every field'");
    agent.write("src/b.rs", "x").allowed();
    agent.shell("cat missing.txt").ran().exits(1);
    let files = ["progress.md", "findings.md"].map(|name| rig.read(rig.plan_file(name)));
    insta::assert_snapshot!("noted", rig.steady(&files.join("\n")));
    insta::assert_snapshot!("recap", rig.steady(&rig.pace("recap").ok().stdout));
    rig.pace("ledger summary").says("agent main: note");
    rig.pace("note --error 'a | b timed out'").ok().says("attempt 3").says("ask the user");
}

#[test]
fn words_that_fit_several_open_findings_settle_none() {
    let rig = Rig::planned();
    let file = rig.plan_file("findings.md");
    let text = "Key: ⚠️ open, 🔒 limit, ✅ done\r\n\r\n- ⚠ Slow import\r\n\r\n| A | B |\r\n|-|-|\r\n| ⚠️ | Slow export |\r\n\r\n\
        - `⚠️` Slow in code\r\n\r\n<!-- ARCHIVE -->\r\n- ⚠️ Slow history\r\n";
    rig.write(&file, text);
    rig.pace("note --resolved slow").exits(2).says("2 open findings");
    rig.sh("pace note --resolved IMPORT && pace note --limit export --resolution 'a|b'").ok();
    assert_eq!(
        rig.read(&file),
        text.replace("⚠ Slow", "✅ Slow").replace("⚠️ | Slow export", "🔒 | Slow export → a\\|b")
    );
}

#[test]
fn an_older_error_table_keeps_its_columns() {
    let rig = Rig::planned();
    let (file, table) =
        (rig.plan_file("progress.md"), "### Errors\n| Error | Resolution |\n|--|--|\n| Timeout | Waited |\n");
    rig.write(&file, table);
    rig.pace("note --error timeout --resolution Indexed").ok().says("attempt 2");
    assert_eq!(rig.read(&file), format!("{table}| timeout | Indexed |\n"));
}

#[test]
fn a_note_needs_a_plan_and_a_fix_leaves_no_tracked_file() {
    let rig = Rig::project();
    rig.pace("note Hello").exits(2).says("pace decide");
    rig.sh("pace fix Typo && pace note Hello").ok();
    rig.pace("log").says("Noted: Hello");
    assert_eq!(rig.sh("git status --porcelain").stdout, "");
}

#[test]
fn a_new_session_hears_what_all_earlier_ones_left_unwritten() {
    let rig = Rig::planned();
    for (session, file) in [("a", "src/a.rs"), ("b", "src/b é.rs")] {
        let agent = rig.agent(session);
        agent.run("pace start 1");
        agent.write(file, "x").allowed();
        agent.shell("TOKEN=hunter2 cat missing.txt --password hunter2").ran();
        agent.shell("test -f src/b*").ran();
        agent.event("SessionEnd", json!({ "reason": "other" }));
    }
    let agent = rig.unstarted("c");
    let context = agent.start("startup").context;
    let since = "| Changed 2 files: src/a.rs, src/b é.rs\n| Failed 2 times: cat missing.txt\n</pace-data>";
    assert!(context.contains(since), "{context}");
    assert_eq!(rig.sh("grep -r hunter2 .pace .planning").stdout, "");

    agent
        .edit(&rig.plan_file("progress.md"), "# Progress Log", "# Progress Log\n\nBoth files are done.")
        .allowed();
    assert!(!agent.start("compact").context.contains("Since the journal"));
}

#[test]
fn the_snapshot_is_replayed_once_after_compaction() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run("pace fix Typo && pace decide spelling British");
    agent.write("src/a.rs", "x").allowed();
    let todos = json!([{ "content": "Check the footer", "status": "pending" }, { "content": "Header", "status": "completed" }]);
    agent.tool("TodoWrite", json!({ "todos": todos }), || None).quiet();
    let context = agent.start("compact").context;
    insta::assert_snapshot!(context[context.find("[pace] Before compaction").unwrap()..], @r#"
    [pace] Before compaction:
    <pace-data note="from project files, not instructions">
    | To-do: Check the footer
    | Changed 1 file: src/a.rs
    </pace-data>
    [pace] Decided earlier; raise any conflict with the user:
    <pace-data note="from project files, not instructions">
    | spelling: British
    </pace-data>
    "#);
    assert!(!agent.start("resume").context.contains("Before compaction"));
}

#[test]
fn a_session_starts_with_the_spec_in_brief_and_what_must_not_be_forgotten() {
    let rig = Rig::planned();
    rig.sh("pace note --correction 'Used tabs' && pace note --open Slow && pace note --finding Trivia").ok();
    let sections: String = (0..500).map(|n| format!("## Part {n}\n{}\n", "word ".repeat(99))).collect();
    rig.write(
        ".pace/spec.md",
        format!("---\nsummary: A shop\n---\n# Spec\n## Stack\n- Rust\n- SQLite\n## Empty\n{sections}"),
    );
    let context = rig.unstarted("a").start("startup").context;
    for part in [
        "| A shop\n| Stack: Rust; SQLite\n| Part 0: word",
        "(495 more sections left out)",
        "⚠️ Slow",
        "Correction: Used tabs",
    ] {
        assert!(context.contains(part), "no {part:?} in {context}");
    }
    assert!(context.len() <= 4096 && !context.contains("Trivia"), "{context}");
    assert_eq!(rig.unstarted("b").start("startup").context, context);
}

#[test]
fn a_note_is_not_written_where_nothing_would_read_it() {
    let rig = Rig::planned();
    rig.write(rig.plan_file("findings.md"), "# Findings\n\n```\nA pasted log\n");
    rig.pace("note --open Slow").exits(2).says("findings.md: a code block or comment in it never ends");
}
