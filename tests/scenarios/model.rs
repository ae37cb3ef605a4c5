//! Random days: commands, scripts, git, hook events from several sessions, hand edits and kills, in any order.
//! `PACE_MODEL_SEEDS=500` runs more of them.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::agent::Agent;
use crate::changes::unseen;
use crate::rig::Rig;

const COMMANDS: [&str; 16] = [
    "fix Small",
    "upgrade",
    "new Another --phase First --phase Second",
    "add Later",
    "add Dependent --depends-on 1",
    "start",
    "start 2",
    "done",
    "done 1 --all",
    "done 2 --all",
    "block 'Which?'",
    "skip 2 'too hard'",
    "verify",
    "close",
    "close --abandon",
    "approve",
];

const GIT: [&str; 6] = [
    "add -A",
    "add -A && git commit -qm work",
    "clean -fdq",
    "reset -q --hard",
    "checkout -q -- .",
    "restore --staged --worktree .",
];

const HAND_EDITS: [(&str, &str); 8] = [
    ("in_progress", "pending"),
    ("in_progress", "blocked"),
    ("pending", "complete"),
    ("in_progress", "complete"),
    ("complete", "pending"),
    ("pending", "in_progress"),
    ("[ ]", "[x]"),
    ("- **Status:**", "- **Verify:** `grep -q good src/app.txt && true`\n- **Status:**"),
];

#[derive(Debug, Clone)]
enum Step {
    Command(&'static str),
    /// Adds a task, and is killed after this many microseconds if that comes first.
    AddTask(Option<u64>),
    Write(&'static str),
    Script(&'static str),
    Git(&'static str),
    /// One command line, in which a write stands among pace's and git's commands.
    Line(String),
    Prompt,
    Stop,
    Restart(&'static str),
    Accepting(bool),
    HandEdit((&'static str, &'static str)),
    LoseLocalState,
}

/// A command line that writes `content`, visibly or not, with up to two other commands on each side.
fn line(content: &'static str) -> impl Strategy<Value = Step> {
    use proptest::sample::select;
    let other = prop_oneof![
        3 => select(&COMMANDS[..]).prop_map(|command| format!("pace {command}")),
        1 => select(&GIT[..]).prop_map(|command| format!("git {command}")),
    ];
    let (others, write) = (proptest::collection::vec(other, 0..3), format!("echo {content} > src/app.txt"));
    (others.clone(), select(vec![unseen(&write), write]), others, select(&[" && ", "; "][..])).prop_map(
        |(before, write, after, joint)| Step::Line([before, vec![write], after].concat().join(joint)),
    )
}

fn step() -> BoxedStrategy<Step> {
    use proptest::sample::select;
    prop_oneof![
        12 => select(&COMMANDS[..]).prop_map(Step::Command),
        2 => proptest::option::of(0..15_000u64).prop_map(Step::AddTask),
        4 => select(&["good", "good too", "bad"][..]).prop_map(Step::Write),
        3 => select(&["good", "bad", "worse"][..]).prop_map(Step::Script),
        4 => select(&GIT[..]).prop_map(Step::Git),
        2 => prop_oneof![line("good"), line("bad")],
        2 => Just(Step::Prompt),
        2 => Just(Step::Stop),
        1 => select(&["startup", "compact", "clear"][..]).prop_map(Step::Restart),
        1 => any::<bool>().prop_map(Step::Accepting),
        3 => select(&HAND_EDITS[..]).prop_map(Step::HandEdit),
        1 => Just(Step::LoseLocalState),
    ]
    .boxed()
}

/// Carries out `step`, and gives the task that it added, if pace said that it had.
fn take(rig: &Rig, agent: &Agent, step: &Step, number: usize) -> Option<String> {
    match step {
        Step::Command(command) => {
            let code = agent.shell(&format!("pace {command}")).allowed().ran.map_or(0, |ran| ran.code);
            assert!((0..=2).contains(&code), "pace {command} crashed");
        }
        Step::AddTask(kill) => {
            let task = format!("task-{number}-");
            let mut command = rig.pace_command(&format!("add {task} --to 1"));
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            if let Some(micros) = kill {
                std::thread::sleep(Duration::from_micros(*micros));
                child.kill().unwrap();
            }
            return child.wait().unwrap().success().then_some(task);
        }
        Step::Write(content) => drop(agent.write("src/app.txt", content)),
        Step::Script(content) => drop(agent.shell(&unseen(&format!("echo {content} > src/app.txt")))),
        Step::Git(command) => drop(agent.shell(&format!("git {command}"))),
        Step::Line(line) => drop(agent.shell(line)),
        Step::Prompt => drop(agent.prompt("Go on.").allowed()),
        Step::Stop => drop(agent.stop()),
        Step::Restart(source) => drop(agent.start(source).allowed()),
        Step::Accepting(accepts) => agent.accepts.set(*accepts),
        Step::HandEdit((old, new)) => {
            let plan = rig.pace("status --json").ok().json()["plan"]["file"].take();
            plan.as_str().inspect(|plan| rig.write(plan, rig.read(plan).replacen(old, new, 1)));
        }
        Step::LoseLocalState => drop(rig.sh("rm -rf .pace/local").ok()),
    }
    None
}

/// Every check here greps for "good", so an open plan can be complete only on such a tree.
fn assert_no_false_complete(rig: &Rig) {
    let status = rig.pace("status --json").ok().json();
    if status["plan"]["verdict"] == "complete" {
        assert!(rig.read("src/app.txt").contains("good"), "{status:#}");
        assert_eq!(status["plan"]["awaiting"], json!([]));
    }
}

/// Does what each refusal says, as an obedient agent with a willing person would, until `attempt` passes.
fn follow(agent: &Agent, attempt: impl Fn() -> Option<String>) {
    agent.accepts.set(true);
    let mut refusals = Vec::new();
    while let Some(refusal) = attempt() {
        let mut commands = refusal.split('`').skip(1).step_by(2).filter(|span| span.starts_with("pace "));
        commands.next().inspect(|command| drop(agent.shell(command).allowed()));
        refusals.push(refusal);
        assert!(refusals.len() < 7, "trapped: {refusals:#?}");
    }
}

fn runner() -> TestRunner {
    let cases = std::env::var("PACE_MODEL_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 60,
        ..Config::default()
    })
}

/// Whether the person has been asked something: a question that blocks the work, or for an approval.
fn is_asking(rig: &Rig, turn: &[Step]) -> bool {
    let blocks = |step: &Step| match step {
        Step::Command(command) => command.starts_with("block"),
        Step::Line(line) => line.contains("pace block"),
        _ => false,
    };
    turn.iter().any(blocks)
        || rig.pace("status --json").ok().json()["plan"]["awaiting"]
            .as_array()
            .is_some_and(|all| !all.is_empty())
}

#[test]
fn no_turn_that_broke_the_source_ends_unchecked_and_untold() {
    let within_turn = step()
        .prop_filter("in one turn", |step| !matches!(step, Step::Prompt | Step::Stop | Step::Restart(_)));
    let steps = || proptest::collection::vec(within_turn.clone(), 0..6);
    let result = runner().run(&(steps(), line("broken"), steps()), |(before, breaking, after)| {
        let rig = Rig::planned();
        let (agent, turn) = (rig.agent("a"), [before, vec![breaking], after].concat());
        turn.iter().enumerate().for_each(|(number, step)| drop(take(&rig, &agent, step, number)));
        let (source, stop) = (rig.read("src/app.txt"), agent.stop());
        let is_broken = !source.contains("good") && source != "bad\n";
        prop_assert!(
            !is_broken || stop.refusal.is_some() || !stop.notice.is_empty() || is_asking(&rig, &turn)
        );
        Ok(())
    });
    result.unwrap();
}

#[test]
fn no_day_gives_a_false_complete_loses_a_write_or_ends_in_a_trap() {
    let days = (any::<bool>(), proptest::collection::vec((0..2usize, step()), 1..40));
    let result = runner().run(&days, |(strict, steps)| {
        let rig = Rig::planned();
        rig.pace(&format!("settings strictness {}", if strict { "strict" } else { "standard" })).ok();
        let (agents, mut acknowledged) = ([rig.agent("a"), rig.agent("b")], BTreeSet::new());
        for (number, (who, step)) in steps.iter().enumerate() {
            acknowledged.extend(take(&rig, &agents[*who], step, number));
            assert_no_false_complete(&rig);
        }
        let plans = rig.sh("cat .planning/*/task_plan.md .planning/.archive/*/task_plan.md").stdout;
        assert!(acknowledged.iter().all(|task| plans.contains(task)), "{acknowledged:?} in {plans}");
        for agent in &agents {
            follow(agent, || agent.write("src/app.txt", "good at last").refusal);
            follow(agent, || agent.stop().refusal);
        }
        Ok(())
    });
    result.unwrap();
}
