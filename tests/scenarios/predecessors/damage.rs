//! Stores and artifacts that cannot be trusted.

use super::{PACEFLOW, PM};
use crate::rig::Rig;

/// Checks that after `spoil`, each of `commands` names the `cause` and writes nothing.
#[track_caller]
fn check(sample: &str, spoil: &str, cause: &str, commands: &[&str]) {
    let rig = Rig::holding(sample);
    rig.sh(spoil).ok();
    let before = rig.files();
    for command in commands {
        assert_ne!(rig.person(command).says(cause).code, 0, "{spoil}: {command}");
        assert!(rig.files() == before, "{spoil}: {command} wrote something");
    }
}

fn cut(file: &str, how: &str) -> String {
    format!("head {how} {file} > cut && mv cut {file}")
}

fn conflict(file: &str) -> String {
    format!("printf '<<<<<<< ours\\n=======\\n>>>>>>> theirs\\n' | cat - {file} > both && mv both {file}")
}

#[test]
fn a_damaged_pm_store_is_named_and_nothing_is_written() {
    for (spoil, cause) in [
        (cut(".pm/data.json", "-c 3000"), "data.json: the file is cut off at line"),
        (cut(".pm/data.json", "-n 0"), "cut off"),
        (conflict(".pm/data.json"), "line 1 is a merge marker"),
        (conflict(".pm/config.json"), "config.json: line 1 is a merge marker"),
        ("sed -i.old 's/0.5.0/2.0.0/' .pm/data.json".into(), "from pm \"2.0.0\""),
        ("sed -i.old 's/\"review\"/\"parked\"/' .pm/data.json".into(), "unknown variant `parked`"),
        ("echo '{}' > .pm/data.json".into(), "missing field `features`"),
    ] {
        check(PM, &spoil, cause, &["import", "import --dry-run", "init --migrate"]);
    }
    check(PM, &cut(".claude/settings.json", "-n 9"), "settings.json", &["init --migrate"]);
}

#[test]
fn damaged_artifacts_are_named_and_nothing_is_written() {
    for (spoil, cause) in [
        (cut("task.md", "-n 10"), "cut off"),
        (cut("task.md", "-n 0"), "cut off"),
        (cut("task.md", "-c 4"), "task.md: line 1 is not UTF-8"),
        (cut("implementation_plan.md", "-n 17"), "implementation_plan.md: the file is cut off"),
        (cut("implementation_plan.md", "-n 0"), "implementation_plan.md: the file is cut off"),
        (conflict("task.md"), "merge conflict"),
        (conflict("implementation_plan.md"), "implementation_plan.md: line 1: a merge conflict"),
        ("mkdir changes && echo '# A change' > changes/chg-20261230-01.md".into(), "PACEflow 6 or later"),
    ] {
        check(PACEFLOW, &spoil, cause, &["check-complete", "done T-006", "approve --yes", "close", "init"]);
    }
}

#[test]
fn a_conflict_in_the_walkthrough_stops_the_whole_command() {
    let rig = Rig::holding(PACEFLOW);
    rig.sh(&conflict("walkthrough.md")).ok();
    let tasks = rig.read("task.md");
    rig.pace("done T-006").exits(2).says("walkthrough.md: line 1: a merge conflict");
    assert_eq!(rig.read("task.md"), tasks);
}

#[test]
fn damaged_artifacts_can_be_repaired_by_the_agent() {
    let rig = Rig::holding(PACEFLOW);
    let whole = rig.read("task.md");
    rig.sh(&cut("task.md", "-n 10")).ok();
    let agent = rig.agent("one");
    assert!(agent.write("src/app.py", "").refused_by("no-active-work").contains("cut off"));
    agent.write("task.md", &whole).allowed();
    agent.run("pace start");
    agent.write("src/app.py", "").allowed();
}

#[test]
fn a_later_paceflow_traps_nobody_and_release_notes_are_not_taken_for_it() {
    let rig = Rig::holding(PACEFLOW);
    rig.write("changes/12.bugfix.md", "Fixed.\n");
    rig.pace("status").ok();
    rig.write("changes/chg-20261230-01.md", "# Search\n\n- [ ] T-001 Table\n");
    let agent = rig.unstarted("one");
    assert!(agent.start("startup").context.contains("PACEflow 6 or later"));
    agent.write("src/app.py", "").allowed();
    rig.pace("import changes/chg-20261230-01.md").ok();
    rig.pace("done 1 --all").ok();
    assert_eq!(rig.verdict(), 0);
}
