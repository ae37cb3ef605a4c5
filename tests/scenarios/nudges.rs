//! Each nudge comes once, to the main agent, while there is work in hand.

use serde_json::{Value, json};

use crate::agent::Agent;
use crate::rig::Rig;

/// An agent on phase 1, which has five tasks.
fn at_work(rig: &Rig) -> Agent<'_> {
    rig.sh("for task in 'Write the parser' Second Third Fourth Fifth; do pace add \"$task\" --to 1; done")
        .ok();
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent
}

fn call(agent: &Agent, tool: &str, input: Value) -> String {
    agent.tool(tool, input, || None).allowed().context
}

/// The positions among `count` uses of `tool` at which `rule` speaks.
fn warnings(agent: &Agent, tool: &str, count: usize, rule: &str) -> Vec<usize> {
    (1..=count)
        .filter(|_| call(agent, tool, json!({ "file_path": "a", "pattern": "a" })).contains(rule))
        .collect()
}

#[test]
fn a_todo_list_that_contradicts_the_plan_is_pointed_out() {
    let others = [("Second", "pending"), ("Third", "pending")];
    for (tick, todos, says) in [
        (false, vec![("Write the parser", "in_progress"), ("Look at the lexer", "completed"), others[0]], ""),
        (false, vec![], ""),
        (false, vec![("1.1 write the parser.", "completed"), others[0], others[1]], "`pace done 1.1`"),
        (true, vec![("Write the parser", "pending"), others[0]], "update the list"),
        (false, vec![("Everything", "completed")], "0 open items"),
        (false, vec![("Everything", "pending")], "5 open tasks"),
    ] {
        let rig = Rig::planned();
        let agent = at_work(&rig);
        tick.then(|| agent.run("pace done 1.1"));
        let todos: Vec<_> =
            todos.iter().map(|(text, state)| json!({ "content": text, "status": state })).collect();
        let context = call(&agent, "TodoWrite", json!({ "todos": todos }));
        assert!(context.contains(says) && context.is_empty() == says.is_empty(), "{todos:?}: {context}");
        assert_eq!(call(&agent, "TodoWrite", json!({ "todos": todos })), "");
    }
}

#[test]
fn a_todo_is_followed_from_its_creation_to_its_update() {
    let rig = Rig::planned();
    let agent = at_work(&rig);
    let created = json!({ "tool_name": "TaskCreate", "tool_input": { "subject": "Write the parser" }, "tool_response": { "task": { "id": "7" } } });
    agent.event("PostToolUse", created).quiet();
    assert_eq!(call(&agent, "TaskUpdate", json!({ "taskId": "7", "status": "in_progress" })), "");
    assert!(
        call(&agent, "TaskUpdate", json!({ "taskId": "7", "status": "completed" }))
            .contains("`pace done 1.1`")
    );
}

#[test]
fn open_findings_are_named_as_a_phase_ends_and_hold_nothing() {
    let rig = Rig::planned();
    let agent = at_work(&rig);
    agent.write("src/app.txt", "good").allowed();
    agent.run("pace note --open Slow && pace note --limit Small && pace note --resolved Fixed");
    agent.shell("pace done 1.1").quiet();
    let answer = agent.shell("pace done --all").allowed();
    assert!(
        answer.context.contains("[pace: open-findings] Phase 1 is ending with 1 open finding"),
        "{answer:?}"
    );
    answer.ran().ok();
    agent.stop().quiet();
    agent.run("pace start 2");
    agent.shell("pace note --resolved slow && pace done 2").quiet();
}

#[test]
fn a_failing_command_earns_a_change_of_approach_and_then_the_user() {
    let rig = Rig::planned();
    let agent = at_work(&rig);
    let fail = || agent.shell("cat flag").allowed().context;
    assert_eq!(fail(), "");
    rig.write("flag", "");
    agent.run("cat flag");
    rig.sh("rm flag").ok();
    assert_eq!(fail(), "");
    agent.shell("cat other").quiet();
    assert!(fail().contains("\"cat flag\" has failed 2 times in a row. Change your approach"));
    assert!(fail().contains("ask the user"));
    assert_eq!(fail(), "");
    agent.shell("cat other").quiet();
}

#[test]
fn much_reading_earns_one_word_on_delegating_in_each_phase() {
    let rig = Rig::planned();
    rig.pace("settings explore_limit 6").ok();
    let agent = at_work(&rig);
    assert_eq!(warnings(&agent, "Read", 13, "heavy-exploration"), [6]);
    agent.run("pace start 2");
    assert_eq!(warnings(&agent, "Grep", 4, "heavy-exploration"), [3]);
}

#[test]
fn a_note_puts_off_the_word_on_the_journal() {
    let rig = Rig::planned();
    rig.pace("settings journal_limit 4").ok();
    let agent = at_work(&rig);
    assert_eq!(warnings(&agent, "Read", 3, "stale-journal"), [0; 0]);
    agent.run("pace note --finding 'It is recursive'");
    agent.write("src/a", "x").quiet();
    assert_eq!(warnings(&agent, "Read", 9, "stale-journal"), [3]);
}

#[test]
fn subagents_and_sessions_without_work_are_never_nagged() {
    for subagent in [true, false] {
        let rig = Rig::planned();
        rig.sh("pace settings explore_limit 2 && pace settings journal_limit 2").ok();
        let mut agent = if subagent { at_work(&rig) } else { rig.agent("a") };
        agent.subagent = subagent.then(|| "helper".into());
        agent.heard();
        for _ in 0..3 {
            agent.shell("cat missing");
            call(&agent, "Grep", json!({ "pattern": "a" }));
            call(&agent, "TodoWrite", json!({ "todos": [{ "content": "All", "status": "completed" }] }));
        }
        assert_eq!(agent.heard(), "");
    }
}
