//! The TUI: each screen, and what its keys do.

use crate::rig::Rig;
use crate::terminal::Terminal;

const ESCAPE: &str = "\u{1b}";
const DOWN: &str = "\u{1b}[B";

fn snapshot(name: &str, terminal: &mut Terminal) {
    // The directory of the welcome screen has a random name, of a length that depends on the machine.
    let filters = vec![
        (r"\d{4}-\d\d-\d\d", "YYYY-MM-DD"),
        (r"\d\d:\d\d", "HH:MM"),
        (r"│ /\S+/project *│", "│ ROOT │"),
        (r"│   [a-z][a-z_.-]+ {2,}\S.*│", "│   OTHER SETTING │"),
    ];
    insta::with_settings!({ filters => filters }, { insta::assert_snapshot!(name, terminal.settled()) });
}

#[test]
fn every_screen() {
    let rig = Rig::busy();
    let fixer = rig.agent("three");
    fixer.run("pace fix 'Typo in the login error'");
    fixer.write("src/login.txt", "fixed").allowed();
    // Which second an event falls in decides its place among those of the log, so only these few are kept.
    rig.sh("grep -E 'refused|held' .pace/local/log.jsonl | sed -E 's/\"ts\":\"[^\"]*/\"ts\":\"'$(date -u +%FT%TZ)/ > log && mv log .pace/local/log.jsonl").ok();
    let mut terminal = Terminal::open(&rig, 80, 24);
    snapshot("plans", terminal.shows("check stale"));
    snapshot("plan", terminal.press("\r").shows("Phase 3: 生成缩略图"));
    snapshot("approve", terminal.press("a").shows("Approve?"));
    terminal.press("n").shows("What should the agent change?").press(ESCAPE).shows("a approve");
    snapshot("block", terminal.press("b等待设计").shows("> 等待设计"));
    terminal.press(ESCAPE).shows("a approve");
    snapshot("agents", terminal.press("2j").shows("img/resize.txt"));
    snapshot("activity", terminal.press("3").shows("no-active-work"));
    terminal.press("4/zebra").shows("Nothing matches");
    snapshot("decisions", terminal.press("\u{15}picture\r").shows("backed up hourly"));
    snapshot("settings", terminal.press("5").shows("› activation").press("j").shows("› approval"));
    snapshot("help", terminal.press("1").shows("check stale").press("?").shows("Keys"));
    snapshot("plan_wide", terminal.press("q\r").resize(140, 30).shows("Activity ─"));
}

#[test]
fn a_person_approves_blocks_skips_and_closes_from_the_keyboard() {
    let rig = Rig::project();
    rig.pace("new Feature --phase One --phase Two").ok();
    let mut terminal = Terminal::open(&rig, 80, 24);
    terminal.shows("not approved").press("\r");
    // Neither pasted text nor Enter is a yes.
    terminal
        .press("\u{1b}[200~ay\u{1b}[201~a\r")
        .shows("Approve?")
        .press("n")
        .shows("What should the agent change?");
    terminal.press("Fewer phases\r").shows("gets your comment").shows("b block");
    rig.pace("recap").ok().says("Not approved: Fewer phases");
    rig.pace("next").exits(1);
    terminal.press("ay").shows("Approved 2 items");
    terminal
        .press("b\r")
        .shows("the question is empty")
        .press("Wait for design\r")
        .shows("Blocked phase 1")
        .shows("! 1 One");
    assert!(rig.read(rig.plan()).contains("blocked — Wait for design"));
    terminal.press("r").shows("Resumed phase 1");
    terminal.press(DOWN).press("sNot needed\r").shows("Skipped phase 2");
    terminal.press("cToo hard\r").shows("Give the plan up?").press("n");

    rig.write("src/app.txt", "good\n");
    rig.pace("done 1").ok();
    terminal.shows("check passed");
    rig.write("src/app.txt", "good, and more\n");
    terminal.shows("check stale");
    rig.pace("verify").ok();
    terminal.shows("check passed").press("c").shows("It is complete").press("y").shows("· closed");
    terminal.press("q").ends_restored();
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn the_cursor_stays_on_its_plan_as_others_come() {
    let rig = Rig::planned();
    let mut terminal = Terminal::open(&rig, 80, 24);
    terminal.shows("1 One");
    rig.pace("new Later --phase Other").ok();
    terminal.shows("Plans (2)").press("cNo longer wanted\ry").shows("as abandoned").shows("Plans (1)");
    assert!(!rig.pace("list").stdout.contains("Feature"));
    terminal.press(".").shows("plans (2)").press("/feat").shows("plans (1)").shows("closed  ");
}

#[test]
fn a_long_request_is_approved_only_once_it_has_all_been_shown() {
    let rig = Rig::project();
    rig.pace(&format!("new Long{}", (1..=20).map(|n| format!(" --phase Part{n}")).collect::<String>())).ok();
    let mut terminal = Terminal::open(&rig, 80, 24);
    terminal.shows("not approved").press("ay").shows("read on").settled();
    rig.pace("next").exits(1);
    terminal.press("   ").shows("y yes").press("y").shows("Approved 20 items");
}

#[test]
fn settings_are_changed_in_place_and_a_bad_value_is_refused() {
    let rig = Rig::project();
    let mut terminal = Terminal::open(&rig, 80, 24);
    terminal
        .shows("No plan is open")
        .press("5")
        .shows("› activation")
        .press("j")
        .shows("› approval")
        .press("\r")
        .shows("One of on, off");
    terminal.press("x\r").shows("cannot set").press(DOWN).press(DOWN).press("\r").shows("Set approval");
    rig.pace("settings approval").says("off");
}

#[test]
fn the_first_run_offers_set_up_and_writes_nothing_unasked() {
    let rig = Rig::empty();
    let mut terminal = Terminal::open(&rig, 80, 24);
    snapshot("welcome", terminal.shows("Set it up now?"));
    terminal.press("n").ends_restored();
    assert!(rig.files().is_empty());
    Terminal::open(&rig, 80, 24).shows("Set it up now?").press("y").shows("pace is on in").ends_restored();
    rig.pace("").ok().says("No work is active");
}

#[test]
fn escape_sequences_in_a_plan_stay_text_and_any_ending_restores_the_terminal() {
    let rig = Rig::hostile();
    let mut terminal = Terminal::open(&rig, 100, 30);
    terminal.shows("blocked").press("\rb").shows("Why?").shows("esc cancel").press(ESCAPE).shows("b block");
    terminal.press("3").shows("newest first").shows("<img src=x").press("4").shows("odd  ");
    for (cols, rows) in [(1, 1), (12, 5), (30, 8)] {
        terminal.resize(cols, rows).press("1\r2345?q1c").settled();
        terminal.press(ESCAPE).settled();
    }
    terminal.press("\u{3}").ends_restored();
    let output = String::from_utf8(terminal.output.lock().unwrap().clone()).unwrap();
    assert!(!output.contains("\u{1b}]") && !output.contains('\u{7}'));

    let mut terminal = Terminal::open(&rig, 80, 24);
    rig.sh(&format!("kill {}", terminal.shows("blocked").id())).ok();
    terminal.ends_restored();
}

#[test]
fn broken_files_are_named_and_the_screen_recovers() {
    let rig = Rig::planned();
    let (mut terminal, config) = (Terminal::open(&rig, 80, 24), rig.read(".pace/config.toml"));
    terminal.shows("1 One");
    rig.write(".pace/config.toml", "verify = ");
    terminal.shows("Error: .pace/config.toml: line 1");
    rig.write(".pace/config.toml", config);
    rig.replace(rig.plan(), "Two", "Zwei");
    terminal.shows("2 Zwei");
}

#[test]
fn what_another_worktree_has_finished_is_shown_until_it_is_merged() {
    let rig = crate::branches::team();
    rig.sh("git worktree add -q ../side && cd ../side && pace start 2 && pace done").ok();
    let mut terminal = Terminal::open(&rig, 100, 24);
    terminal.shows("to merge from side").press("2").shows("Two: complete in side");
    rig.sh("cd ../side && git add -A && git commit -qm side && cd - && git merge -q side").ok();
    terminal.press("1").shows("check passed");
}
