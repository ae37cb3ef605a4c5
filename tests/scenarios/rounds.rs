//! `pace loop`, with shell scripts for agents.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::rig::{Rig, finished};

const WORKER: &str = "sh -c 'echo good > src/app.txt && pace done'";

#[track_caller]
fn check(rig: &Rig, arguments: &str, code: i32, halt: &str, rounds: u32) {
    let summary = rig.pace(&format!("loop --json {arguments}")).exits(code).json();
    assert_eq!((summary["halt"].as_str(), &summary["rounds"]), (Some(halt), &rounds.into()), "{summary}");
}

/// Starts a loop, and waits until its agent has made the file `build/started`.
fn started(rig: &Rig, arguments: &str) -> Child {
    rig.write("build/.keep", "");
    let child = rig.pace_command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let began = Instant::now();
    while !rig.root.join("build/started").exists() {
        assert!(began.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(20));
    }
    child
}

#[test]
fn a_loop_runs_a_round_for_each_phase_and_shows_its_progress() {
    let rig = Rig::planned();
    let ran = rig.pace(&format!("loop -- {WORKER}")).ok();
    ran.says("Round 2 of at most 50: phase 2 Two (1/2 phases complete)")
        .says("The plan is complete. It ran 2 rounds");
    assert!(rig.read(rig.plan_file("ledger-loop.jsonl")).contains("Completed phase 2"));
    check(&rig, "-- false", 0, "complete", 0);
}

#[test]
fn each_way_of_falling_short_has_its_own_exit_code() {
    check(&Rig::planned(), "-- true", 4, "stalled", 2);
    check(&Rig::planned(), "-- pace note Thinking", 4, "stalled", 2);
    let dithers = "sh -c 'if test -f a; then rm a; else touch a; fi'";
    check(&Rig::planned(), &format!("-- {dithers}"), 4, "stalled", 3);
    check(&Rig::planned(), "-- pace block Which?", 5, "nothing_ready", 2);
    check(&Rig::planned(), "--rounds 3 -- sh -c 'echo more >> src/app.txt'", 6, "round_limit", 3);
    check(&Rig::planned(), "--time 3s -- sleep 60", 7, "time_limit", 1);
    check(&Rig::planned(), "-- false", 8, "agent_failed", 1);

    let rig = Rig::project();
    rig.pace("loop -- true").exits(2).says("no open plan");
    rig.pace("new Draft --phase One").ok();
    check(&rig, "-- false", 5, "nothing_ready", 0);
    rig.person("approve --yes").ok();
    rig.pace("loop -- no-such-agent").exits(2).says("cannot run no-such-agent");
    rig.pace("next --claim --agent other").ok();
}

#[test]
fn the_agents_word_does_not_end_a_loop() {
    let rig = Rig::planned();
    rig.write(
        "build/liar",
        format!("sed -i.old 's/in_progress/complete/;s/pending/complete/' {}", rig.plan()),
    );
    rig.pace("loop -- sh build/liar").exits(4).says("repairs").says("failed");
    check(&rig, "-- sh -c 'grep -q check-complete && echo good > src/app.txt'", 0, "complete", 1);
}

#[test]
fn a_plans_words_never_reach_the_command_line() {
    let rig = Rig::hostile();
    let agent = r#"sh -c 'printf %s "$1" > prompt; cat > input; cat .planning/*/task_plan.md' sh {prompt}"#;
    let ran = rig.pace(&format!("loop --rounds 1 -- {agent}")).exits(6).says("$(touch owned)");
    assert!(!(ran.stdout + &ran.stderr).contains(['\u{1b}', '\u{7}']));
    let prompt = rig.read("prompt");
    assert!(prompt.contains("Phase 1 is yours") && !prompt.contains(['$', '<', '\u{1b}']), "{prompt}");
    assert_eq!(rig.read("input"), "");
    rig.pace("loop -- sh -c 'echo {prompt}'").exits(2).says("an argument of its own");
    assert!(!rig.root.join("owned").exists());
}

#[test]
fn an_interrupted_loop_ends_its_agent_and_lets_go_of_its_phase() {
    let rig = Rig::planned();
    let running = started(&rig, "loop -- sh -c 'echo $$ > build/pid; touch build/started; exec sleep 60'");
    rig.pace("loop -- true").exits(1).says("--agent");
    rig.sh(&format!("kill -INT {}", running.id())).ok();
    finished(running.wait_with_output().unwrap()).exits(130);
    rig.sh("kill -0 $(cat build/pid)").exits(1);
    rig.pace("next --claim --agent other").ok().says("PHASE_ID=1");
}

#[test]
fn a_loop_waits_for_the_phase_that_another_is_on() {
    let rig = Rig::project();
    rig.write("src/app.txt", "good\n");
    rig.sh("pace new Feature --phase One && pace add Two --depends-on 1").ok();
    rig.person("approve --yes").ok();
    let slow = "sh -c 'touch build/started; until grep -q Waiting build/log; do sleep 0.1; done; pace done'";
    let first = started(&rig, &format!("loop --agent ann --rounds 1 --time 30s -- {slow}"));
    rig.sh("pace loop --agent bo -- pace done 2> build/log").ok();
    first.wait_with_output().unwrap();
    assert!(rig.read("build/log").contains("Waiting: phase 1 is held by ann."));
}

#[test]
fn in_a_loop_a_stop_is_held_while_a_phase_can_be_taken() {
    let mut rig = Rig::planned();
    rig.env.extend([("PACE_GATED".into(), "1".into()), ("PACE_AGENT".into(), "loop".into())]);
    rig.write("src/app.txt", "good\n");
    rig.pace("next --claim").ok();
    let agent = rig.agent("round");
    assert!(agent.stop().refused_by("unfinished").contains("pace done 1"));
    agent.run("pace done");
    for _ in 0..3 {
        assert!(agent.stop().refused_by("unfinished").contains("pace next --claim"));
    }
    assert!(agent.stop().allowed().notice.contains("unfinished"));
    rig.pace("next --claim --agent other").ok();
    rig.agent("later").stop().quiet();
    assert!(!rig.files().keys().any(|file| file.ends_with(".stop_blocks")));
}

#[test]
fn a_tick_is_no_answer_to_a_question() {
    let rig = Rig::planned();
    let (agent, tick) = (rig.agent("one"), rig.pace("loop --tick").ok().stdout);
    agent.run("pace start 1 && pace block 'Which colour?'");
    agent.prompt(&tick);
    agent.write("src/app.txt", "a guess").refused_by("no-active-work");
    assert!(include_str!("../../adapters/claude/commands/loop.md").ends_with(&tick));
}

#[test]
fn a_loop_says_when_no_hook_called_pace() {
    let rig = Rig::planned();
    rig.pace(&format!("loop -- {WORKER}")).ok().says("That round ran unguarded").says("2 of them unguarded");

    let rig = Rig::planned();
    rig.write("build/start.json", r#"{"hook_event_name":"SessionStart","session_id":"s"}"#);
    let hooked = "sh -c 'pace hook < build/start.json && echo good > src/app.txt && pace done'";
    assert_eq!(rig.pace(&format!("loop --json -- {hooked}")).ok().json()["unguarded_rounds"], 0);
}
