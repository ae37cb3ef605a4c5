//! `pace why PATH`, `pace log`, and the work of other worktrees.

use crate::branches::team;
use crate::rig::Rig;

/// Three lines of one file, from a phase, a fix and a person.
fn with_a_past() -> Rig {
    let rig = team();
    rig.sh("pace start 1 && pace decide rows 'Rows end in LF' && echo first > src/rows.sh && pace done").ok();
    rig.commit();
    rig.sh("pace fix 'Quote commas' && echo second >> src/rows.sh && pace done").ok();
    rig.commit();
    rig.sh("echo third >> src/rows.sh && git commit -qam 'By hand' --date 2040-01-01T00:00").ok();
    rig
}

#[test]
fn why_names_the_work_behind_a_file_and_behind_each_line() {
    let rig = with_a_past();
    rig.person("close --abandon").ok();
    rig.commit();
    let all = rig
        .pace("why src/rows.sh")
        .ok()
        .says("phase 1 \"One\" of \"Greeting\"")
        .says("the fix \"Quote commas\"");
    all.says("Approval: dev, at a terminal").says("Decided: Rows end in LF");
    rig.pace("-C src why rows.sh --limit 1").ok().says("1 more changed it earlier");
    rig.pace("why src/").ok().says("Quote commas");
    rig.sh("git mv src/rows.sh src/lines.sh && git commit -qm move && pace fix Last && echo fourth >> src/lines.sh && pace done").ok();
    for (line, titles) in [(1, &["One"][..]), (2, &["Quote commas"]), (3, &[]), (4, &["Last"])] {
        let past = &rig.pace(&format!("why src/lines.sh:{line} --json")).ok().json()["past"];
        assert_eq!(
            past["work"].as_array().unwrap().iter().map(|work| &work["title"]).collect::<Vec<_>>(),
            titles,
            "{past}"
        );
    }
    rig.pace("why src/lines.sh:9").exits(2).says("has 4 lines");
    rig.pace("why README.md").ok().says("No fix or phase is recorded");
}

#[test]
fn the_log_covers_plans_and_fixes_and_ends_with_totals() {
    let rig = with_a_past();
    let agent = rig.agent("one");
    agent.write("src/app.sh", "early").refused_by("no-active-work");
    agent.run("pace start 2");
    agent.write("src/app.sh", "echo wrong").allowed();
    agent.shell("pace done").ran().exits(1);
    agent.write("tests/app.sh", "true").allowed();
    agent.shell("pace done; pace done").ran().exits(1);
    rig.person("close --abandon").ok();
    let totals = "In all: 1 phase and 1 fix done, 1 check failed, 1 cheat stopped, 1 refusal\n";
    for since in ["", "--since yesterday", "--since 3d", "--since 2020-01-31"] {
        let log = rig
            .pace(&format!("log {since}"))
            .ok()
            .says("Fix: Quote commas (src/rows.sh)")
            .says("Closed the plan");
        assert!(log.stdout.ends_with(totals), "{log:?}");
    }
    rig.pace("log 2").ok().says("earlier left out").says(totals);
    rig.in_clone("pace log").ok().says("1 check failed, 1 cheat stopped, 0 refusals");
    rig.pace("log --since 2999-01-01").ok().says("Nothing has happened");
    rig.pace("log --since whenever").exits(2).says("such as 3d");
    assert_eq!(rig.pace("log --totals --json").json()["fixes_done"], 1);
}

#[test]
fn a_long_ledger_is_read_once_and_again_if_it_is_rewritten() {
    let rig = team();
    let line = |event: &str, file: &str| {
        format!(
            r#"{{"tick":1,"ts":"2020-01-01T00:00:00Z","agent":"w","phase":"2","event":"{event}","files":["{file}"]}}"#
        ) + "\n"
    };
    let (ledger, steps) = (rig.plan_file("ledger-w.jsonl"), line("progress", "other").repeat(50_000));
    for (text, finds) in [
        (line("phase_complete", "a.c") + &steps, [true, false]),
        (line("phase_complete", "a.c") + &steps + &line("phase_complete", "b.c"), [true, true]),
        (steps.clone() + &line("phase_complete", "b.c"), [false, true]),
    ] {
        rig.write(&ledger, text);
        assert_eq!(
            ["a.c", "b.c"].map(|file| rig.pace(&format!("why {file}")).ok().stdout.contains("Two")),
            finds
        );
    }
}

#[test]
fn status_shows_what_another_worktree_has_finished_until_it_is_merged() {
    let rig = team();
    rig.sh("git worktree add -q ../side && cd ../side && pace start 2 && pace done && pace fix Typo && echo 1 > a.c && pace done").ok();
    rig.pace("status").ok().says("Two: complete in side (phase 2 of").says("Typo: complete in side (a fix)");
    rig.sh("cd ../side && git add -A && git commit -qm side && cd - && git merge -q side").ok();
    assert!(!rig.pace("status").ok().stdout.contains("worktrees"));
}

#[test]
fn an_agent_has_one_name_everywhere() {
    let rig = team();
    let agent = rig.agent("0199a213-81c0-7800-8aa1-bbab2a035a53");
    agent.write("a.c", "early").refused_by("no-active-work");
    agent.run("pace start 1");
    for command in ["status", "next", "report", "log"] {
        let shown = rig.pace(command).says("claude 5a53").stdout;
        assert!(!shown.contains("0199a213"), "{shown}");
    }
}
