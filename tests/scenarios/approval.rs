//! The channels by which a person approves.

use serde_json::json;

use crate::rig::Rig;

fn drafted() -> Rig {
    let rig = Rig::project();
    rig.pace("new Feature --goal 'Make it good.' --phase One").ok();
    rig.pace("add Two --files src --verify 'test -f src/two'").ok();
    rig.pace("start 1").ok();
    rig
}

#[test]
fn the_dialog_shows_the_scope_and_later_only_what_changed() {
    let rig = drafted();
    let agent = rig.agent("a");
    agent.write("src/a", "x").refused_by("unapproved");
    agent.stop().quiet();
    agent.prompt("Ask me properly.");
    insta::assert_snapshot!(rig.steady(&agent.shell("pace approve").dialog.unwrap()), @r"
    pace: do you approve this?
    Plan: Feature (.planning/DATE-feature/task_plan.md)
    Goal: Make it good.
      Phase 1: One
        check: grep -q good src/app.txt
      Phase 2: Two
        files: src
        check: test -f src/two
    ");
    agent.run("pace add 'A task' --to 1 && pace done 1.1");
    agent.write("src/a", "x").allowed();
    agent.shell("pace approve").quiet().ran().says("Nothing waits");

    agent.edit(&rig.plan(), "test -f src/two", "test -s src/two");
    agent.write("src/a", "y").allowed();
    insta::assert_snapshot!(rig.steady(&agent.shell("pace approve").dialog.unwrap()), @r"
    pace: do you approve this?
    Plan: Feature (.planning/DATE-feature/task_plan.md)
    Goal: Make it good.
      Phase 2: Two (its check was `test -f src/two`)
        files: src
        check: test -s src/two
    ");
}

#[test]
fn a_declined_dialog_approves_nothing_even_by_a_later_call() {
    let rig = drafted();
    let agent = rig.agent("a");
    agent.accepts.set(false);
    assert!(agent.shell("pace approve").dialog.is_some());
    agent.event(
        "PostToolUse",
        json!({ "tool_name": "Bash", "tool_input": { "command": "pace approve" }, "tool_use_id": "another" }),
    );
    agent.write("src/a", "x").refused_by("unapproved");
}

#[test]
fn only_what_the_dialog_showed_is_approved() {
    let rig = drafted();
    let agent = rig.agent("a");
    agent.run("pace approve && pace add Three");
    let awaiting = &rig.pace("status --json").json()["plan"]["awaiting"];
    assert_eq!((awaiting.as_array().unwrap().len(), &awaiting[0]["title"]), (1, &json!("Three")));
}

#[test]
fn a_long_plan_is_approved_no_further_than_the_dialog_can_show() {
    for (phases, words, dialogs) in [(5, 1, 1), (20, 1, 1), (12, 60, 3)] {
        let rig = Rig::project();
        let titles: Vec<_> =
            (0..phases).map(|number| format!("{}end{number}.", "word ".repeat(words))).collect();
        rig.pace(&format!("new Long --goal Goal --phase '{}'", titles.join("' --phase '"))).ok();
        let (agent, mut shown) = (rig.agent("a"), String::new());
        for _ in 0..dialogs {
            let answer = agent.shell("pace approve");
            let dialog = answer.dialog.clone().unwrap();
            answer.ran().ok().says("dialog put this");
            assert!(dialog.lines().count() <= 10 && dialog.chars().count() <= 2000, "{dialog}");
            shown.push_str(&dialog);
            let status = rig.pace("status --json").json();
            for (title, phase) in titles.iter().zip(status["plan"]["phases"].as_array().unwrap()) {
                assert_eq!(phase["approved"], shown.contains(title), "{title}");
            }
        }
        assert_eq!(shown.matches(crate::rig::CHECK).count(), phases);
    }
}

#[test]
fn a_check_too_long_for_the_dialog_is_not_put_to_the_person() {
    let rig = Rig::project();
    rig.pace("new Long --phase One").ok();
    rig.replace(
        rig.plan(),
        "- **Status:**",
        &format!("- **Verify:** `{}|| true`\n- **Status:**", "test ".repeat(400)),
    );
    assert!(rig.agent("a").shell("pace approve").refused_by("unapproved").contains("Shorten"));
}

#[test]
fn the_typed_command_approves_and_the_same_words_as_a_prompt_do_not() {
    let rig = drafted();
    let agent = rig.agent("a");
    rig.pace("approve").exits(1).says("Only a person");
    for words in ["/pace:approve", "approve", "yes"] {
        agent.prompt(words);
        agent.write("src/a", "x").refused_by("unapproved");
    }
    let typed = agent
        .event("UserPromptExpansion", json!({ "command_name": "pace:approve", "command_source": "plugin" }));
    assert!(typed.notice.contains("Phase 2: Two"), "{typed:?}");
    agent.write("src/a", "x").allowed();
}

#[test]
fn accepting_the_hosts_plan_makes_an_approved_plan() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    let plan = json!({ "plan": "# Add a parser\n\n1. Write the test\n2. Write the parser\n" });
    assert!(agent.tool("ExitPlanMode", plan, || None).context.contains("starts phase 1"));
    agent.write("src/a", "x").allowed();
}

#[test]
fn a_plan_accepted_by_clearing_the_context_is_kept_unapproved() {
    let rig = Rig::project();
    let first = rig.agent("a");
    let plan = json!({ "plan": "# Add a parser\n\n1. Write the test\n2. Write the parser\n" });
    first.event("PreToolUse", json!({ "tool_name": "ExitPlanMode", "tool_input": plan, "tool_use_id": "1" }));
    first.event("SessionEnd", json!({ "reason": "clear" }));
    let brief = rig.unstarted("b").start("clear").context;
    assert!(brief.contains("Write the test") && brief.contains("`pace approve`"), "{brief}");
}

#[test]
fn an_unattended_run_needs_no_approval() {
    let mut rig = drafted();
    rig.env.insert("PACE_APPROVAL".into(), "off".into());
    let agent = rig.agent("a");
    agent.write("src/app.txt", "good").allowed();
    agent.run("pace done 1 && pace skip 2 'not needed'");
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn a_persons_own_skip_and_abandon_need_no_second_yes() {
    let rig = Rig::planned();
    rig.write("src/app.txt", "good");
    rig.pace("done 1").ok();
    rig.person("skip 2 'not needed'").ok();
    assert_eq!(rig.verdict(), 0);
    rig.pace("add Three").ok();
    rig.person("close --abandon").ok().says("abandoned");
    rig.pace("check-complete").exits(1).says("abandoned");
}

#[test]
fn a_request_to_abandon_ends_with_a_no_or_with_more_work() {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    agent.run("pace close --abandon && pace add Three");
    assert!(agent.shell("pace approve").dialog.unwrap().contains("Phase 3: Three"));

    agent.run("pace close --abandon");
    agent.accepts.set(false);
    assert!(agent.shell("pace approve").dialog.unwrap().contains("Close the plan"));
    agent.prompt("No, keep it.");
    rig.person("approve --yes").says("Nothing waits");
}

#[test]
fn the_person_is_not_asked_by_a_call_that_needs_their_yes_before_it_ends() {
    let rig = Rig::planned();
    rig.pace("add Three").ok();
    assert!(
        rig.agent("a").shell("pace approve && pace close").refused_by("unapproved").contains("of its own")
    );
    rig.pace("skip 2 Needless").ok();
    rig.agent("b").shell("pace approve && pace done 3").refused_by("unapproved");
}

#[test]
fn a_plan_is_made_approved_carried_out_and_finished_in_one_call() {
    for work in ["echo good > src/app.txt".into(), crate::changes::unseen("echo good > src/app.txt")] {
        let rig = Rig::project();
        let agent = rig.agent("a");
        let answer =
            agent.shell(&format!("pace new Good --phase One && pace approve && {work} && pace done"));
        assert!(answer.dialog.is_some(), "{answer:?}");
        answer.ran().ok().says("Completed phase 1").says("ALL PHASES COMPLETE");
        agent.stop().quiet();
        assert_eq!(rig.verdict(), 0);
        rig.pace("report").ok().says("src/app.txt");
    }
}

#[test]
fn work_that_went_by_a_dialog_is_unapproved_until_the_host_reports_the_call() {
    let rig = Rig::project();
    rig.pace("new Good --phase One").ok();
    let agent = rig.agent("a");
    let call = serde_json::json!({ "tool_name": "Bash", "tool_input": { "command": "pace approve" } });
    agent.event("PreToolUse", call);
    rig.sh("export CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=a; pace approve && pace start 1").ok();
    agent.write("src/app.txt", "good\n").refused_by("unapproved");
    rig.sh("echo good > src/app.txt; CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=a pace done").ok();
    assert_eq!(rig.verdict(), 1);
}

#[test]
fn a_yes_outlasts_a_later_failure_in_the_same_call_but_a_failure_alone_is_no_yes() {
    let rig = drafted();
    let agent = rig.agent("a");
    let mut call =
        json!({ "tool_name": "Bash", "tool_input": { "command": "pace approve" }, "tool_use_id": "1" });
    assert!(agent.event("PreToolUse", call.clone()).dialog.is_some());
    call["error"] = "The user declined".into();
    agent.event("PostToolUseFailure", call);
    agent.write("src/a", "x").refused_by("unapproved");

    let answer = agent.shell("pace approve && cat no-such-file");
    assert!(answer.context.contains("The user approved"), "{answer:?}");
    answer.ran().exits(1);
    agent.write("src/a", "x").allowed();
}

/// The kinds of thing that wait for a person.
fn awaiting(rig: &Rig) -> String {
    let status = rig.pace("status --json").json();
    let items = status["plan"]["awaiting"].as_array().unwrap().iter();
    items.map(|item| item["matter"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_persons_last_word_on_a_phase_stands_in_any_order_of_the_ledger() {
    let edit = |old: &str, new: &str| format!("sed -i 's/{old}/{new}/' .planning/*/task_plan.md");
    let (weaker, stronger) = (edit("test -s", "test -f"), edit("test -f", "test -s"));
    let (gone, back) = (edit("Phase 2: Two", "Phase 2: Other"), edit("Phase 2: Other", "Phase 2: Two"));
    let unchecked = "pace start 1 && pace done 1 --unchecked 'it was red'";
    let cases: [(&[&str], &str, &str); 4] = [
        (&[&stronger], &weaker, "scope"),
        (&["pace skip 2 later", "pace start 2"], "pace skip 2 later", "skip"),
        (&[&gone, &back], &gone, "scope removal"),
        (&[unchecked], unchecked, "unchecked"),
    ];
    for (approved, again, asked) in cases {
        let rig = drafted();
        for step in ["true"].iter().chain(approved) {
            rig.sh(step).ok();
            rig.person("approve --yes").ok().says("Approved");
        }
        rig.sh(again).ok();
        assert_eq!(awaiting(&rig), asked, "{again}");
        let ledger = rig.plan_file("ledger-pace.jsonl");
        rig.write(
            &ledger,
            rig.read(&ledger).lines().rev().map(|line| line.to_owned() + "\n").collect::<String>(),
        );
        assert_eq!(awaiting(&rig), asked, "{again}, with the ledger reversed");
        rig.person("approve --yes").ok();
        assert_eq!(awaiting(&rig), "", "{again}");
    }
}

#[test]
fn the_refusal_to_complete_a_skipped_phase_leads_to_its_completion() {
    let rig = Rig::planned();
    rig.write("src/app.txt", "good");
    rig.person("skip 2 later").ok();
    let agent = rig.agent("a");
    agent.shell("pace done 2").ran().says("`pace start 2`, then `pace approve`");
    agent.run("pace start 2");
    assert!(agent.shell("pace approve").dialog.unwrap().contains("it was to be skipped"));
    agent.run("pace done 2");
}

#[test]
fn an_earlier_closing_does_not_cover_approved_work_that_went_missing_since() {
    let rig = Rig::project();
    rig.write("src/app.txt", "good");
    rig.sh("pace settings layout artifacts && pace new First --phase First").ok();
    rig.person("approve --yes").ok();
    rig.sh("pace start && pace done --all && pace close && git add -A && pace new Second --phase Second")
        .ok();
    rig.person("approve --yes").ok();
    rig.sh("git checkout task.md implementation_plan.md").ok();
    rig.pace("check-complete").exits(1).says("\"Second\" is gone");
}

#[test]
fn a_declined_dialog_is_no_yes_to_a_later_command() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.accepts.set(false);
    rig.pace("new Good --phase One").ok();
    assert!(agent.shell("pace approve").dialog.is_some());
    agent.shell(&crate::changes::unseen("pace approve"));
    agent.shell("pace start 1").ran().exits(1).says("approve");
}

#[test]
fn two_phases_follow_their_approval_in_one_call_and_the_agent_hears_that_its_commit_lacks_it() {
    let rig = Rig::project();
    rig.pace("new Good --phase One --phase Two").ok();
    let work = "pace approve && echo good > src/app.txt && pace done && echo x > src/b.txt && pace done";
    let answer = rig.agent("a").shell(&format!("{work} && git add -A && git commit -qm Good")).allowed();
    assert!(answer.context.contains("commit `.planning`"), "{answer:?}");
    assert_eq!(rig.verdict(), 0);
}
