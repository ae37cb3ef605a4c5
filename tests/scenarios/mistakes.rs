//! What someone is told who mistypes, is in the wrong place, or does things out of order.

use crate::rig::Rig;

#[test]
fn outside_a_project_every_command_says_so() {
    let rig = Rig::empty();
    for command in ["start 1", "done", "fix x", "approve", "next", "report", "recap", "status", "ledger show"]
    {
        let ran = rig.pace(command).says("`pace init`");
        assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("pace new"), "{ran:#?}");
    }
    assert!(rig.files().is_empty());
    rig.pace("new Stray --phase One").ok().says("The rules are off here");
}

#[test]
fn a_slip_gets_its_cause_and_the_way_on() {
    let rig = Rig::planned();
    for (command, code, told) in [
        ("fix Typo in the title", 2, "several words in quotes"),
        ("done", 1, "hint: Run `pace start 1`."),
        ("use feature", 2, "Give the whole id, such as 2"),
        ("new X --mode gate", 2, "[possible values: legacy, autonomous, gated]"),
        ("new X --template analytic", 2, "[possible values: default, analytics, empty]"),
        ("next --claim --lease 5", 2, "such as 90s"),
        ("settings strictnes strict", 2, "there is no such setting"),
        ("settings strictness hard", 2, "it takes one of `advise`, `standard`, `strict`"),
        ("settings fix_files many", 2, "it takes a whole number"),
    ] {
        rig.pace(command).exits(code).says(told);
        assert!(rig.pace(&format!("{command} --json")).json()["error"]["hint"].is_string(), "{command}");
    }
    assert!(!rig.pace("status 1").exits(2).stderr.contains("quotes"));
}

#[test]
fn init_below_a_project_says_that_it_makes_another() {
    let rig = Rig::project();
    assert!(!rig.pace("init").ok().stdout.contains("of its own"));
    rig.pace("-C src init").ok().says("a project of its own").says("Commit .pace and .planning.");
}

#[test]
fn a_fresh_clone_is_set_up_at_its_root() {
    let rig = Rig::project();
    rig.sh("git clone -q . ../clone").ok();
    rig.pace("-C ../clone/src status").ok().says("Run `pace init` in /").says("/clone.\n");
}

#[test]
fn init_says_so_where_pace_is_turned_off() {
    let rig = Rig::project();
    rig.write(".pace/disabled", "");
    rig.pace("init").ok().says("until you remove .pace/disabled");
}

#[test]
fn a_new_plan_takes_over_from_an_open_fix() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    for file in ["a", "b", "c"] {
        agent.write(file, "").allowed();
    }
    agent.run("pace new Large --phase One").says("from the fix \"Small\"").says("Next: Run `pace approve`");
    agent.run("pace fix Again");
    agent.write("d", "").refused_by("fix-too-large");
}

#[test]
fn a_finished_plan_that_cannot_close_says_what_it_waits_for() {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    rig.write("src/app.txt", "good");
    agent.run("pace done 1 && pace done 2");
    rig.write("src/app.txt", "good again");
    rig.pace("close").exits(1).says("run `pace verify`").says("then run `pace close` again");
    agent.run("pace close --abandon");
    rig.person("status").ok().says("Next: Run `pace approve`.");
}

#[test]
fn a_person_is_not_told_to_ask_the_user() {
    let rig = Rig::project();
    for command in ["new Feature --phase One", "start 1", "approve --yes", "block Why?", "status"] {
        let ran = rig.person(command).ok();
        assert!(!ran.stdout.contains("the user"), "{ran:#?}");
    }
}

#[test]
fn the_status_counts_what_the_plan_has() {
    let rig = Rig::empty();
    for (plan, told) in [
        ("# T\n- [x] a\n- [ ] b\n", "\n1/2 tasks complete.\n"),
        ("# T\n", "\nThe plan has no phases.\n"),
        (
            "### Phase 1: A\n- [ ] a\n- **Status:** complete\n",
            "1/1 phases complete. Still missing:\n  task_plan.md:",
        ),
        ("### Phase 1: A\n- **Status:** complete\n", "1/1 phases complete. The plan is complete."),
    ] {
        rig.write("task_plan.md", plan);
        rig.pace("status").ok().says(told);
    }
}

#[test]
fn a_comma_in_braces_stays_in_its_pattern() {
    let patterns = Rig::project().pace("settings verify_ignore '*.{md,txt}, docs' --json").ok().json();
    assert_eq!(patterns, serde_json::json!(["*.{md,txt}", "docs"]));
}

#[test]
fn text_from_files_cannot_steer_the_terminal_in_set_up_commands() {
    let rig = Rig::project();
    rig.pace("init --host cursor").ok();
    rig.replace(".cursor/hooks.json", "\"stop\"", "\"x\\u001b[2J\\nforged\"");
    rig.write("outside.md", "# A\u{1b}[2J\n\n1. First\n2. Second\n");
    for (command, told) in [("doctor", "x [2J forged"), ("import outside.md", "A [2J")] {
        crate::rig::run(rig.pace_command(command).env("CLICOLOR_FORCE", "1")).says(told);
    }
}

#[test]
fn a_fix_that_pace_would_not_open_lets_no_edit_through() {
    Rig::project().agent("a").shell("pace fix Small --nope; rm src/app.txt").refused_by("no-active-work");
}

#[test]
fn a_line_of_a_script_is_not_imported_as_a_check() {
    let rig = Rig::project();
    let script = "for file in a b; do\ntest -f $file\ndone";
    rig.write("../plan.md", format!("# Export\n\n- [ ] Rows\n\n## Verification\n```sh\n{script}\n```\n"));
    rig.pace("import ../plan.md").ok();
    assert!(!rig.read(rig.plan()).contains("**Verify:**"));
}

#[test]
fn a_record_that_was_not_accepted_counts_as_rejected() {
    let [accepted, rejected, not_accepted] = ["Accepted", "Rejected", "Not accepted"].map(|status| {
        let rig = Rig::project();
        rig.write("docs/adr/0004-proxy.md", format!("# 4. Use an Nginx proxy\n\n## Status\n\n{status}\n"));
        rig.pace("why Nginx").stdout
    });
    assert_ne!(not_accepted, accepted);
    assert_eq!(not_accepted, rejected);
}

#[test]
fn shared_hooks_that_git_ignores_are_named() {
    let rig = Rig::project();
    rig.write(".gitignore", ".claude/\n");
    rig.pace("init --shared --host claude").ok().says("git add --force").says(".claude/settings.json");
}
