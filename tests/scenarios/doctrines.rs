//! Doctrines reach the agent when they are needed, in the project's own words where it has some.

use serde_json::json;

use crate::rig::{Rig, run};

const DECISIONS: &str = "[pace] Doctrine decisions:";

#[test]
fn a_session_starts_with_the_router_alone() {
    insta::assert_snapshot!(Rig::project().unstarted("a").start("startup").context, @r#"[pace] Open work before any edit, even of docs. Small (up to 3 source files and 150 lines, plus any tests and docs): `pace fix "title"`. Larger: `pace new "title" --goal "outcome" --task "step" --task "step" && pace approve`, and after the user's yes just edit. Finish with `pace done --all`: it runs the check, so it is your test run. Spend no call on pace alone: chain it with your own commands, as in `pace fix "title" && grep …` and `pace done --all && git diff`. Once you have finished work in this session, going back to its files, or to tests or docs, opens a fix by itself. Scratch files go in .pace/scratch/; commit pace's other files with the work. A recorded decision (`pace why WORDS`) holds until the user changes it; record what a later session must know with `pace decide ID "text"`. Need the user? `pace block "question"`. Lost? `pace recap`. The project's check is "grep -q good src/app.txt". Guides, by `pace doctrine NAME`: planning, questions, followup, decisions, sizing, scope, sweep, recovery, subagents."#);
}

#[test]
fn the_router_stands_for_the_doctrine_of_decisions_unless_either_is_reworded() {
    let rig = Rig::planned();
    assert!(!rig.agent("a").run("pace new Other").stdout.contains("Doctrine"));
    rig.write(".pace/doctrines/decisions.md", "Search twice.");
    rig.agent("b").run("pace new Third").says("Search twice.");
}

/// A project whose router does not stand for any other doctrine.
fn reworded() -> Rig {
    let rig = Rig::planned();
    rig.write(".pace/doctrines/router.md", "Open work first.");
    rig
}

#[test]
fn new_and_start_print_what_is_missing_once() {
    let rig = reworded();
    let agent = rig.agent("a");
    agent.run("pace start 1").says(DECISIONS);
    agent.write("src/a", "x").quiet();
    assert!(!agent.run("pace new Other").stdout.contains(DECISIONS));
    rig.agent("b").run("pace new Third").says(DECISIONS);
    assert!(!rig.pace("new Fourth").ok().stdout.contains(DECISIONS));
}

#[test]
fn a_shell_that_knows_no_session_reads_for_its_agent() {
    for arguments in ["start 1", "doctrine decisions"] {
        let rig = reworded();
        let agent = rig.agent("a");
        rig.pace("start 1").ok();
        let unnamed = || Some(run(rig.pace_command(arguments).env("GEMINI_CLI", "1")));
        agent.tool("Bash", json!({ "command": format!("pace {arguments}") }), unnamed).ran().says(DECISIONS);
        agent.write("src/a", "x").quiet();
    }
}

#[test]
fn the_refusal_carries_every_required_doctrine_so_the_retry_passes() {
    let rig = reworded();
    rig.sh("pace settings planning all && pace settings followup thorough").ok();
    rig.write(".pace/doctrines/followup.md", "Ask again. ".repeat(2000));
    let agent = rig.agent("a");
    agent.edit(&rig.plan(), "pending", "in_progress").quiet();
    let reason = agent.write("src/a", "x").refused_by("unread-doctrine");
    assert!(reason.len() <= 4096 && !reason.contains("Doctrine questions"), "{reason}");
    for part in [DECISIONS, "before every change", "`pace doctrine followup` prints all of it"] {
        assert!(reason.contains(part), "no {part:?} in {reason}");
    }
    agent.write("src/a", "x").quiet();
}

#[test]
fn resumed_work_a_fix_and_a_subagent_are_never_refused_for_it() {
    let rig = reworded();
    let agent = rig.agent("a");
    agent.run("pace fix Typo");
    agent.write("src/app.txt", "good").quiet();
    agent.run("pace done");
    agent.stop();
    rig.pace("start 1").ok();
    let mut helper = rig.unstarted("a");
    helper.subagent = Some("helper".into());
    helper.write("src/b", "x").quiet();
    assert!(agent.start("compact").context.contains(DECISIONS));
    agent.write("src/c", "x").quiet();
}

#[test]
fn a_level_chooses_the_text_and_what_the_router_names() {
    let rig = Rig::project();
    for (level, text, router) in [
        ("none", "Ask no opening questions", "planning, followup"),
        ("medium", "Ask up to three", "planning, questions, followup"),
        ("thorough", "Ask one to five", "planning, questions (read first), followup"),
    ] {
        rig.pace(&format!("settings questions {level}")).ok();
        let doctrine = rig.pace("doctrine questions").ok().says(text).stdout;
        assert_eq!(doctrine.matches("\nAsk ").count(), 1, "{doctrine}");
        assert!(rig.unstarted(level).start("startup").context.contains(router), "{level}");
    }
    rig.pace("settings planning thorough").exits(2).says("all");
}

#[test]
fn the_project_overrides_the_user_who_overrides_pace() {
    let rig = Rig::project();
    rig.pace("doctrine sizing").ok().says("A fix is one concern");
    rig.write(rig.home.join(".config/pace/doctrines/sizing.md"), "Mine");
    assert_eq!(rig.pace("doctrine sizing").ok().stdout, "Mine\n");
    rig.write(".pace/doctrines/sizing.md", "\u{feff}Ours\r\n");
    assert_eq!(rig.pace("doctrine Sizing").ok().stdout, "Ours\n");
    assert_eq!(rig.pace("doctrine").ok().says(".pace/doctrines/sizing.md").stdout.lines().count(), 10);
    rig.pace("doctrine ../config").exits(2).says("pace doctrine");

    rig.write(".pace/doctrines/router.md", b"\xff");
    let context = rig.unstarted("a").start("startup").context;
    assert!(context.contains("pace fix") && context.contains("router.md"), "{context}");
}

#[test]
fn status_shows_the_stage() {
    let rig = Rig::project();
    let stage = || rig.pace("status --json").ok().json()["stage"].to_string();
    assert_eq!(stage(), "null");
    rig.sh("pace new Feature --phase One && pace start 1").ok();
    rig.pace("status").says("Stage: Discovery");
    rig.person("approve --yes").ok();
    assert_eq!(stage(), "\"execution\"");
}
