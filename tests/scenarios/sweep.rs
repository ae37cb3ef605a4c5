//! `pace sweep` tidies, and claims nothing.

use crate::rig::Rig;

#[test]
fn only_idle_work_is_parked_and_nothing_is_marked_done() {
    let rig = Rig::planned();
    rig.pace("add First --to 1").ok();
    rig.pace("add Second --to 1").ok();
    let idle = rig.agent("idle");
    idle.run("pace start 1.2 && pace done 1.1");
    rig.agent("fixer").run("pace fix Typo");
    rig.pace("sweep").ok().says("Nothing needs tidying");
    rig.age_leases(31);
    rig.pace("next --claim --agent busy").ok().says("PHASE_ID=1");
    rig.pace("next --release --agent busy").ok();
    rig.age_leases(31);
    rig.pace("start 2 --agent busy").ok();

    let before = rig.files();
    let foreseen = rig.pace("sweep --dry-run --json").ok().json();
    assert_eq!(rig.files(), before);
    assert_eq!(rig.pace("sweep --json").ok().json(), foreseen);
    let subjects: Vec<_> = foreseen.as_array().unwrap().iter().map(|one| &one["subject"]).collect();
    assert_eq!(subjects, ["phase 1 \"One\"", "the fix \"Typo\""]);
    assert!(rig.read(rig.plan()).contains("- [x] First\n- [ ] Second\n- **Status:** pending"));
    rig.pace("next").says("2 Two  (held by busy)");

    idle.shell("pace sweep --force").ran().exits(1).says("only a person");
    rig.pace("sweep --force").ok().says("Parked phase 2");
    rig.pace("check-complete").exits(1).says("(0/2");
}

#[test]
fn a_question_outlasts_a_sweep() {
    let rig = Rig::planned();
    let agent = rig.agent("one");
    agent.run("pace start 1 && pace block 'Which colour?'");
    rig.age_leases(600);
    rig.pace("sweep --force").ok().says("Nothing needs tidying");
    agent.prompt("Blue.");
    agent.write("src/app.txt", "blue").allowed();
}

#[test]
fn a_phase_started_by_hand_is_idle_once_its_files_are() {
    let rig = Rig::planned();
    rig.replace(rig.plan(), "pending", "in_progress");
    rig.pace("sweep").ok().says("Nothing needs tidying");
    rig.sh("touch -t 202001010000 .planning/*/*.md").ok();
    rig.pace("sweep").ok().says("Parked phase 1");
}

#[test]
fn a_plan_is_archived_only_on_a_complete_verdict() {
    let rig = Rig::planned();
    let plan = rig.plan();
    rig.write(&plan, rig.read(&plan).replace("pending", "complete"));
    rig.write(".planning/torn/task_plan.md", "### Phase 1: A\n<<<<<<< ours\nx\n=======\ny\n>>>>>>> theirs\n");
    rig.pace("sweep --force").ok().says("has not run").says("Left torn alone");
    rig.sh("PACE_DISABLED=1 pace sweep").ok();
    assert!(rig.root.join(&plan).exists());
    rig.write("src/app.txt", "good\n");
    rig.pace("verify").ok();
    rig.pace("sweep").ok().says("Archived \"Feature\"");
    assert!(rig.root.join(plan.replace(".planning", ".planning/.archive")).exists());
}

#[test]
fn only_old_local_state_is_dropped() {
    let rig = Rig::planned();
    rig.agent("old");
    rig.sh("touch -t 202001010000 .pace/local/*").ok();
    rig.agent("new");
    rig.pace("sweep").ok().says("Dropped 1 file");
    let exists = |name: &str| rig.root.join(".pace/local").join(name).exists();
    assert_eq!(["session-old.json", "session-new.json", "lock"].map(exists), [false, true, true]);
}
