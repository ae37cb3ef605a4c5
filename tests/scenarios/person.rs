//! What a person is shown, and how they say no or set pace aside.

use std::io::Write;

use crate::rig::{Ran, Rig, run};

fn asking() -> Rig {
    let rig = Rig::project();
    rig.pace("decide cents 'Amounts are whole cents' --paths src/money/total.c").ok();
    rig.pace("decide colours 'Buttons are blue' --paths web").ok();
    rig.pace("new Totals --task 'Drop the old table' --files 'src/money/**'").ok();
    rig
}

/// `pace approve` at a terminal where the person types `answer`.
fn answering(rig: &Rig, answer: &str) -> Ran {
    let pair = portable_pty::native_pty_system().openpty(Default::default()).unwrap();
    let mut keys = pair.master.take_writer().unwrap();
    writeln!(keys, "{answer}").unwrap();
    run(rig.pace_command("approve").stdin(std::fs::File::open(pair.master.tty_name().unwrap()).unwrap()))
}

#[test]
fn the_terminal_shows_enough_to_decide_and_a_yes_lets_the_agent_that_asked_begin() {
    let rig = asking();
    let agent = rig.agent("a");
    run(rig.pace_command("approve").env("PACE_SESSION", "a")).says("Drop the old table");
    let shown =
        answering(&rig, "y").ok().says("task_plan.md").says("- Drop the old table").says("whole cents");
    assert!(!shown.stderr.contains("blue"), "{shown:?}");
    agent.prompt("Go on.");
    agent.write("src/money/a.c", "x").allowed();
}

#[test]
fn any_other_answer_reaches_the_agent_once() {
    let by_command: fn(&Rig) -> Ran = |rig| rig.person("reject 'Keep the old table'").ok();
    for say_no in [by_command, |rig| answering(rig, "Keep the old table").exits(1)] {
        let rig = asking();
        let agent = rig.agent("a");
        say_no(&rig);
        assert_eq!(agent.prompt("See my comment.").context.matches("Keep the old table").count(), 1);
        agent.shell("ls").quiet();
        agent.run("pace recap").says("Keep the old table");
        assert!(agent.write("src/a.c", "x").refusal.is_some());
        assert!(!agent.shell("pace add Later && pace approve").allowed().context.contains("did not approve"));
        rig.person("reject late").exits(1).says("nothing waits");
    }
}

#[test]
fn an_agent_hears_a_no_before_it_can_ask_again_and_cannot_give_one() {
    let rig = asking();
    let agent = rig.agent("a");
    agent.shell("pace reject x").refused_by("protected");
    rig.person("reject 'Too much'").ok();
    assert!(agent.shell("pace approve").refused_by("unapproved").contains("Too much"));
    assert!(agent.shell("pace approve").dialog.is_some());
}

#[test]
fn many_tasks_are_shortened_and_cost_no_second_dialog() {
    for (count, words, all) in [(8, 3, true), (20, 40, true), (90, 40, false)] {
        let rig = Rig::project();
        let tasks: String =
            (0..count).map(|n| format!(" --task 'T{n}. {}'", "word ".repeat(words))).collect();
        let answer = rig
            .agent("a")
            .shell(&format!("pace new Long --goal Goal{tasks} --phase A --phase B && pace approve"));
        let dialog = answer.dialog.unwrap();
        assert!(dialog.lines().count() <= 10 && dialog.chars().count() <= 2000, "{dialog}");
        assert_eq!(dialog.contains(&format!("T{}.", count - 1)), all, "{dialog}");
        assert_eq!(dialog.contains("more in the plan"), !all, "{dialog}");
        assert!(answer.context.contains("approved 2 items."), "{}", answer.context);
    }
}

#[test]
fn a_person_is_never_told_to_ask_the_user() {
    let rig = Rig::project();
    for command in [
        "fix x",
        "done",
        "block why",
        "new A --task a --phase One --phase Two",
        "status",
        "next",
        "done 1",
        "start 1",
        "recap",
        "check-complete",
        "approve --yes",
        "done 1 --all",
        "verify",
        "note --error e",
        "note --error e",
        "note --error e",
        "block why",
        "status",
        "skip 2",
        "add Three",
        "close",
        "close --abandon",
    ] {
        let ran = rig.person(command);
        assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("the user"), "{command}: {ran:?}");
    }
}

#[test]
fn a_pause_is_a_persons_is_shown_and_ends() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.shell("pace pause").refused_by("protected");
    rig.write("build/pause", "env -u CLAUDECODE -u CLAUDE_CODE_SESSION_ID pace pause");
    agent.shell("sh build/pause").ran().exits(1).says("Only a person");
    agent.write("src/a.c", "x").refused_by("no-active-work");

    rig.person("pause 3d").exits(2);
    rig.person("pause 30m").ok().says("30 minutes");
    rig.pace("status").says("paused for 30 minutes more");
    assert!(rig.unstarted("b").start("startup").notice.contains("pace resume"));
    agent.write("src/a.c", "x").allowed();
    agent.stop().quiet();
    assert_eq!(rig.sh("git status --porcelain").stdout, "?? src/a.c\n");
    rig.sh("git -c core.hooksPath=/dev/null worktree add -q ../other").ok();
    assert!(!rig.pace("-C ../other status").stdout.contains("paused"));
    rig.person("resume").ok();
    assert!(agent.prompt("Go on.").context.contains("pause is over"));
    agent.write("src/a.c", "y").refused_by("no-active-work");
    agent.stop().quiet();

    rig.person("pause 1ms").ok();
    agent.write("src/a.c", "y").refused_by("no-active-work");
    rig.pace("log").says("Paused for 30 minutes").says("Resumed").says("ran out");
}

#[test]
fn the_off_switch_stays_out_of_git_in_new_and_older_projects() {
    for is_older in [false, true] {
        let rig = Rig::project();
        if is_older {
            rig.sh("git rm -q .pace/.gitignore && git commit -qm older").ok();
            rig.agent("a");
        }
        assert_eq!(rig.sh("touch .pace/disabled && git add -A && git status --porcelain").stdout, "");
        rig.sh("rm .pace/disabled && pace init && git add -A").ok();
        rig.sh("git ls-files .pace").says(".pace/.gitignore");
    }
}

#[test]
fn help_opens_with_a_first_day_and_leaves_the_predecessors_words_out() {
    let rig = Rig::empty();
    let help = rig.pace("--help").ok().stdout;
    assert!(help.find("pace approve") < help.find("Set up:"), "{help}");
    let reference = include_str!("../../docs/commands.md");
    for word in ["attest", "legacy", "PWF_"] {
        assert!(!help.contains(word) && !reference.contains(word), "{word}");
    }
}

#[test]
fn a_fix_that_became_a_plan_is_shown_with_what_it_has_changed() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent
        .shell("pace fix Small && python3 -c '[open(f\"src/{n}.c\", \"w\") for n in \"abcd\"]' && pace done")
        .ran()
        .exits(1);
    let dialog = agent.shell("pace upgrade && pace approve").dialog.unwrap();
    assert!(dialog.contains("changed so far: src/a.c, src/b.c, src/c.c, src/d.c"), "{dialog}");
}
