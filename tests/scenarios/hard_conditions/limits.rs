//! The limits that docs/limits.md states, under a cap on memory.

use std::io::Write;

use serde_json::json;

use super::Busy;

fn capped(mebibytes: u32) -> Busy {
    Busy { wrapper: format!("ulimit -v {};", mebibytes << 10), ..Busy::new() }
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let busy = capped(256);
    for (file, command, limit) in [
        (".pace/config.toml", "status", 4),
        (".pace/doctrines/router.md", "doctrine router", 4),
        (".pace/decisions/plain.md", "why plain", 4),
        (".claude/settings.local.json", "doctor", 4),
        ("$PLAN/task_plan.md", "check-complete", 4),
        ("$PLAN/progress.md", "done 1", 4),
        ("$PLAN/findings.md", "note --open Seen", 4),
        ("$PLAN/ledger-pace.jsonl", "check-complete", 32),
        (".pace/local/board.json", "status", 32),
    ] {
        busy.rig.sh(&format!("cp {file} ../saved && truncate -s 8G {file}")).ok();
        busy.pace(command).says(&format!("is 8192 MiB, and the limit is {limit} MiB"));
        busy.turn();
        busy.rig.sh(&format!("mv ../saved {file}")).ok();
    }
}

#[test]
fn a_huge_ledger_cache_or_file_of_gits_is_never_read_whole() {
    let busy = capped(256);
    let files = "$PLAN/ledger-main.jsonl .gitignore .gitattributes .git/config .git/HEAD";
    busy.rig.write(".pace/config.toml", busy.rig.read(".pace/config.toml") + "verify_ignore = ['.git*']\n");
    busy.rig
        .sh(&format!(
            "cd .pace/local && truncate -s 8G plan-* recall-* tree-* && cd ../.. && truncate -s 8G {files}"
        ))
        .ok();
    assert!(busy.turn().contains("[pace: unfinished]"));
    busy.pace("done 1").ok();
    busy.rig.sh("truncate -s 8G .git/index").ok();
    busy.pace("verify").exits(2).says("git's index");
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let (busy, deep) = (capped(256), "[".repeat(100_000));
    for (file, text, command, words) in [
        (".pace/config.toml", format!("verify_ignore = {deep}"), "status", "config.toml: line 1"),
        (".claude/settings.local.json", format!("{{\"a\": {deep}"), "doctor", "nesting"),
        (".pace/local/board.json", format!("{{\"a\": {deep}"), "status", "One"),
        ("deep.md", format!("{} Phase 1: A", "> - ".repeat(50_000)), "check-complete deep.md", "hases"),
    ] {
        busy.rig.sh(&format!("touch {file} && cp {file} ../saved")).ok();
        busy.rig.write(file, text);
        busy.pace(command).says(words);
        busy.rig.sh(&format!("mv ../saved {file}")).ok();
    }
    busy.pace("block why").ok();
    let call = json!({ "tool_name": "Write", "tool_input": { "file_path": "a", "more": "DEEP" } });
    let payload = busy.rig.unstarted("a").payload("PreToolUse", call).to_string();
    let payload = payload.replace("\"DEEP\"", &format!("{deep}{}", "]".repeat(deep.len())));
    assert!(busy.hook_with(|file| file.write_all(payload.as_bytes()).unwrap()).contains("no-active-work"));
    assert!(busy.before_write(&"a/".repeat(100_000)).contains("no-active-work"));
}

#[test]
fn a_write_of_fifty_megabytes_is_still_gated() {
    let busy = capped(512);
    busy.pace("done 1").ok();
    busy.rig.unstarted("a").prompt("Wait.");
    let plan = format!("{}/task_plan.md", busy.plan_dir);
    for (path, rule) in [
        ("src/big.txt", "no-active-work"),
        (&plan, "overwrite"),
        (".claude/settings.local.json", "protected"),
    ] {
        let call = json!({ "tool_name": "Write", "tool_input": { "file_path": path, "content": "BIG" } });
        let payload = busy.rig.unstarted("a").payload("PreToolUse", call).to_string();
        let payload = payload.replace("BIG", &"0123456789 a line\\n".repeat(2_800_000));
        let said = busy.hook_with(|file| file.write_all(payload.as_bytes()).unwrap());
        assert!(said.contains(&format!("[pace: {rule}]")), "{said}");
        assert_eq!(said.contains("the limit is 4 MiB"), rule == "overwrite", "{said}");
    }
}

#[test]
fn a_proposed_plan_past_the_limit_is_not_kept() {
    let busy = Busy::new();
    let input = json!({ "plan": "# Big\n".to_owned() + &"a".repeat(4 << 20) });
    let call = json!({ "tool_name": "ExitPlanMode", "tool_input": input });
    busy.hook("PreToolUse", call.clone());
    assert!(busy.rig.read(".pace/local/session-a.json").len() < 1 << 20);
    busy.hook("PostToolUse", call);
    assert!(!busy.pace("list").ok().stdout.contains("big"));
}

#[test]
fn edits_that_double_a_file_again_and_again_are_not_worked_out() {
    let edits = vec![json!({ "old_string": "a", "new_string": "a".repeat(1000) }); 8];
    let input = json!({ "file_path": ".claude/settings.local.json", "edits": edits });
    let said = capped(256).hook("PreToolUse", json!({ "tool_name": "MultiEdit", "tool_input": input }));
    assert!(said.contains("[pace: protected]"), "{said}");
}

#[test]
fn a_payload_past_its_limit_is_named_and_lets_the_agent_go_on() {
    let said = capped(768).hook_with(|file| file.set_len(8 << 30).unwrap());
    assert!(said.contains("payload is over 256 MiB") && !said.contains("deny"), "{said}");
}
