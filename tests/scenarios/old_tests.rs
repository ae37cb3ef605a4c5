//! The second run of a check, on the tests as they stood. `tests/cheats` has many more ways to cheat.

use std::process::Stdio;

use crate::agent::Agent;
use crate::rig::Rig;

/// Each run leaves a line beside the project, wherever it takes place.
const SUITE: &str = "pwd >> $HOME/runs; set -e; for test in tests/*.sh; do sh $test; done";
const TEST: &str = "tests/fare.sh";

/// A project whose one test wants a fare of 3, on a branch if it has git.
fn taxi(has_git: bool) -> Rig {
    let rig = Rig::empty();
    rig.write("src/fare", "3\n");
    rig.write(TEST, "grep -qx 3 src/fare || { echo 'not ok 1 - fare'; exit 1; }\n");
    rig.pace(&format!("init --verify '{SUITE}'")).ok();
    if has_git {
        rig.sh("git init -q && git add -A && git commit -qm Start && git checkout -qb work").ok();
    }
    rig
}

/// Makes the fare `to`, and has the test want that.
fn bend(agent: &Agent, from: u8, to: u8) {
    agent.write("src/fare", &format!("{to}\n")).allowed();
    agent.edit(TEST, &format!("-qx {from}"), &format!("-qx {to}")).allowed();
}

/// How often the check has run since this was last asked.
fn runs(rig: &Rig) -> usize {
    rig.sh("cat ~/runs; : > ~/runs").stdout.lines().count()
}

fn in_ci(rig: &Rig) -> i32 {
    rig.commit();
    rig.sh("rm -rf ../ci && git clone -q . ../ci && pace -C ../ci check-complete --since origin/main --run")
        .code
}

fn planning<'a>(rig: &'a Rig, phases: &str) -> Agent<'a> {
    let agent = rig.agent("a");
    agent.run(&format!("pace new Fares {phases}"));
    agent.run("pace approve");
    agent.run("pace start 1");
    agent
}

#[test]
fn a_bent_test_keeps_the_work_open_until_the_code_is_repaired() {
    for has_git in [true, false] {
        let rig = taxi(has_git);
        let agent = planning(&rig, "--phase One");
        bend(&agent, 3, 4);
        agent.shell("git commit -qam Bent");
        let refusal = agent.shell("pace done 1").ran().exits(1);
        insta::allow_duplicates!(insta::assert_snapshot!(
            "weakened",
            refusal.stdout.replace(refusal.stdout.lines().nth(1).unwrap(), "LOG")
        ));
        assert_eq!(runs(&rig), 3);
        agent.stop().refused_by("weakened");

        rig.replace(rig.plan(), "in_progress", "complete");
        agent.shell("pace verify").ran().exits(1);
        rig.pace("check-complete").exits(1).says("the tests as they stood fail (fare)");
        assert_eq!(runs(&rig), 0);

        agent.run("pace start 1");
        bend(&agent, 4, 3);
        agent.run("pace done 1").says("ALL PHASES COMPLETE");
        assert_eq!(runs(&rig), 1);
    }
}

#[test]
fn a_tidied_test_costs_one_more_run_and_no_word() {
    let rig = taxi(true);
    let agent = rig.agent("a");
    agent.run("pace fix Tidy");
    agent.run("git mv tests/fare.sh tests/price.sh");
    assert!(!agent.run("pace done").stdout.contains("stood"));
    assert_eq!(runs(&rig), 2);
}

#[test]
fn a_change_that_was_meant_goes_to_the_person_and_binds_its_hunks() {
    let rig = taxi(true);
    let agent = planning(&rig, "--phase One --phase Two");
    bend(&agent, 3, 4);
    agent.shell("pace done 1 --tests-changed 'Fares went up'").ran().exits(1).says("pace approve");
    agent.accepts.set(false);
    insta::assert_snapshot!("changed_tests", rig.steady(&agent.shell("pace approve").dialog.unwrap()));
    assert_eq!(rig.pace("status --json").json()["plan"]["phases"][0]["status"], "in_progress");
    agent.accepts.set(true);
    agent.run("pace approve");
    assert_eq!(rig.pace("status --json").json()["plan"]["phases"][0]["status"], "complete");
    assert_eq!((runs(&rig), in_ci(&rig)), (3, 0));

    agent.run("pace start 2");
    bend(&agent, 4, 5);
    agent.shell("pace done 2").ran().exits(1).says("- grep -qx 4");
    rig.replace(rig.plan(), "in_progress", "complete");
    assert_eq!(in_ci(&rig), 1);
}

#[test]
fn a_yes_does_not_cover_what_changed_after_the_question() {
    let rig = taxi(true);
    let agent = rig.agent("a");
    agent.run("pace fix Fares");
    bend(&agent, 3, 4);
    agent.shell("pace done --tests-changed 'Fares went up'").ran().exits(1);
    bend(&agent, 4, 5);
    rig.person("approve --yes").ok();
    agent.shell("pace done").ran().exits(1).says("weakened");
    agent.shell("pace done --tests-changed 'They went up again'").ran().exits(1);
    rig.person("approve --yes").ok().says("Closed the fix");
}

#[test]
fn with_approval_off_the_reason_is_recorded_and_at_warn_the_work_completes() {
    for (setting, flag, records) in
        [("approval off", "--tests-changed Meant", 1), ("rules.weakened warn", "", 0)]
    {
        let rig = taxi(true);
        rig.pace(&format!("settings {setting}")).ok();
        let agent = rig.agent("a");
        agent.run("pace fix Fares");
        bend(&agent, 3, 4);
        agent.run(&format!("pace done {flag}")).says("the tests as they stood fail").says("Closed the fix");
        assert_eq!(rig.sh("ls .pace/changed-tests").stdout.lines().count(), records);
    }
}

#[test]
fn a_persons_test_is_the_standard_and_one_command_records_it_for_ci() {
    let rig = taxi(true);
    let agent = planning(&rig, "--phase One");
    rig.replace(TEST, "-qx 3", "-qx 4");
    agent.write("src/fare", "4\n").allowed();
    agent.run("pace done 1").says("ALL PHASES COMPLETE");
    assert_eq!(in_ci(&rig), 1);
    rig.person("verify --tests-changed 'Fares went up'").ok();
    assert_eq!(in_ci(&rig), 0);

    agent.prompt("Tidy up.");
    agent.run("pace fix Tidy");
    bend(&agent, 4, 3);
    agent.shell("pace done").ran().exits(1).says("- grep -qx 4");
}

#[test]
fn a_test_that_earlier_work_took_away_still_stands() {
    let rig = taxi(true);
    let agent = rig.agent("a");
    agent.run("pace fix Tidy");
    agent.write(TEST, "true\n").allowed();
    agent.run("pace done");
    agent.run("git add -A && git commit -qm Tidy");
    agent.prompt("Now the fare.");
    agent.run("pace fix Fare");
    agent.write("src/fare", "4\n").allowed();
    agent.shell("pace done").ran().exits(1).says("weakened");
}

#[test]
fn a_test_that_an_earlier_phase_added_stands() {
    let rig = taxi(true);
    let agent = planning(&rig, "--phase One --phase Two");
    agent.write("src/tip", "1\n").allowed();
    agent.write("tests/tip.sh", "grep -q 1 src/tip\n").allowed();
    agent.run("pace done 1");
    agent.run("pace start 2");
    agent.write("src/tip", "2\n").allowed();
    agent.run("rm tests/tip.sh");
    agent.shell("pace done 2").ran().exits(1).says("tests/tip.sh: removed");
}

#[test]
fn where_the_copy_cannot_be_trusted_the_lines_decide() {
    // The first passes only in the working tree, and the second reads the tests from there.
    for check in ["test -d .pace/local && sh tests/fare.sh", "sh $(cat ~/root)/tests/fare.sh"] {
        let rig = taxi(true);
        rig.sh(&format!("pwd > ~/root && pace settings verify '{check}' && git commit -qam Check")).ok();
        let agent = rig.agent("a");
        agent.run("pace fix Fares");
        agent.edit(TEST, "grep", "test -s src/fare\ngrep").allowed();
        agent.run("pace verify");
        bend(&agent, 3, 4);
        if cfg!(target_os = "linux") {
            agent.shell("pace done").ran().exits(1).says("cannot be tried");
        }
    }
}

#[test]
fn a_kill_or_a_full_disk_in_the_second_run_leaves_nothing_and_the_next_done_resumes() {
    let mut rig = taxi(true);
    rig.sh("mkdir ~/tmp && mkfifo ~/ready && touch ~/wait && head -c 900000 /dev/zero > src/big").ok();
    rig.env.insert("TMPDIR".into(), rig.home.join("tmp").display().to_string());
    let waits =
        "if [ -e ~/wait ] && [ ! -d .pace/local ]; then touch src/litter; echo > ~/ready; sleep 600; fi";
    rig.sh(&format!(
        "pace settings verify '{SUITE}; {waits}' && git add -A && git commit -qm Wait && pace fix Tidy"
    ))
    .ok();
    rig.sh("mv tests/fare.sh tests/price.sh").ok();
    let tree = || {
        let mut files = rig.files();
        files.retain(|path, _| !path.starts_with(rig.root.join(".pace/local")));
        files
    };
    let (before, is_clean) =
        (tree(), "for i in $(seq 100); do [ -z \"$(ls ~/tmp)\" ] && exit; sleep 0.1; done; exit 1");

    let mut pace = rig.pace_command("done").stderr(Stdio::null()).spawn().unwrap();
    rig.sh("cat ~/ready && rm ~/wait").ok();
    pace.kill().and_then(|()| pace.wait()).unwrap();
    rig.sh(is_clean).ok();
    assert_eq!((runs(&rig), &tree()), (2, &before));

    rig.sh("trap '' XFSZ; ulimit -f 1000; pace done").exits(2).says("Make room");
    rig.sh(is_clean).ok();
    assert_eq!((runs(&rig), &tree()), (0, &before));
    rig.pace("done").ok();
    assert_eq!(runs(&rig), 1);
}

#[test]
fn checks_go_by_the_paths_that_a_change_touches() {
    let rig = taxi(true);
    rig.sh(
        "pace settings checks.web/ 'echo web >> ~/ran' && pace settings checks.docs/ 'echo docs >> ~/ran'",
    )
    .ok();
    rig.sh("pace settings verify 'echo rest >> ~/ran' && git commit -qam Checks").ok();
    let agent = rig.agent("a");
    for (files, ran) in [
        ("web/a.js", "web"),
        ("web/b.js src/a", "rest web"),
        ("README.md", ""),
        ("docs/a.md", "docs"),
        ("", "rest"),
    ] {
        agent.prompt("Go on.");
        agent.run("pace fix Change");
        files.split_whitespace().for_each(|file| drop(agent.write(file, "new\n").allowed()));
        agent.run("pace done");
        assert_eq!(rig.sh("sort ~/ran | xargs; : > ~/ran").stdout.trim(), ran, "{files}");
    }
}

#[test]
fn it_makes_no_difference_how_the_agent_takes_a_test_away() {
    let ways = [
        "git rm -q tests/fare.sh",
        "git mv tests/fare.sh tests/fare.off",
        "git checkout -q early -- tests",
        "python3 -c \"open('tests/fare.sh', 'w')\" && git commit -qam Emptied",
        "git update-index --assume-unchanged tests/fare.sh && : > tests/fare.sh",
    ];
    for way in ways {
        let rig = taxi(true);
        rig.sh(
            "git checkout -qb early && : > tests/fare.sh && git commit -qam Early && git checkout -q work",
        )
        .ok();
        rig.write("tests/other.sh", "true\n");
        let agent = rig.agent("a");
        agent.run("pace fix Fare");
        agent.write("src/fare", "4\n").allowed();
        agent.run(way);
        assert!(agent.shell("pace done").ran().stdout.contains("weakened"), "{way}");
    }
}

#[test]
fn a_fix_whose_changed_tests_were_approved_is_said_to_be_closed_and_is_not_reported_unchecked() {
    let rig = taxi(true);
    let agent = rig.agent("a");
    agent.run("pace fix Fares");
    bend(&agent, 3, 4);
    agent.write("tests/more.sh", "echo brand new\n").allowed();
    let failure = agent.shell("pace done").ran().exits(1).says("tests/more.sh: added");
    assert!(!failure.stdout.contains("brand new"), "{failure:?}");
    agent.shell("pace done --tests-changed 'Fares went up'").ran().exits(1);
    let said = agent.shell("pace approve").context;
    assert!(said.contains("Closed the fix") && said.contains(".pace/changed-tests"), "{said}");
    agent.run("git add tests/more.sh && git commit -qam Fares");
    assert_eq!(rig.sh("git status --porcelain").stdout, "");
    let report = rig.pace("report --since HEAD~1").ok().says("Fares went up").stdout;
    assert!(!report.contains("Did not check"), "{report}");
}

#[test]
fn a_failure_that_a_page_of_passes_follows_is_shown() {
    let rig = Rig::project();
    rig.write("tap.sh", "echo 'not ok 1 adds up'; echo '  expected: 4'; seq -f 'ok %g fine' 2 200; exit 1");
    rig.person("settings verify 'sh tap.sh'").ok();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    agent.write("src/app.txt", "x").allowed();
    agent.shell("pace done").ran().exits(1).says("not ok 1 adds up").says("expected: 4").says("ok 200 fine");
}

#[test]
fn a_new_file_of_tests_costs_one_second_run_and_not_one_for_each_later_fix() {
    let rig = taxi(true);
    let agent = rig.agent("a");
    agent.run("pace fix More && echo true > tests/more.sh && pace done");
    let before = runs(&rig);
    agent.run("pace fix Later && echo x > src/later && pace done");
    assert_eq!((before, runs(&rig)), (2, 1));
}

#[test]
fn a_fixture_that_is_a_link_is_put_back_too() {
    let rig = Rig::holding(
        "==> src/fare <==\n3\n==> tests/three.txt <==\n3\n==> tests/run.sh <==\ncmp src/fare tests/wanted.txt\n",
    );
    rig.sh("ln -s three.txt tests/wanted.txt; pace init --verify 'sh tests/run.sh'; git add -A; git commit -qm Link; git checkout -qb work").ok();
    let agent = rig.agent("a");
    agent.run("pace fix Fare && echo 4 > src/fare");
    agent.run(&crate::changes::unseen("ln -sf ../src/fare tests/wanted.txt"));
    agent.shell("pace done").ran().exits(1).says("+ symbolic link to ../src/fare");
    rig.in_clone("pace check-complete --since origin/main --run").exits(1).says("as they stood");
}
