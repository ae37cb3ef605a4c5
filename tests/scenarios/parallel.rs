//! Agents side by side: in one checkout, in worktrees, and on branches that merge.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::Value;

use crate::rig::Rig;

const PLAN: &str = ".planning/work/task_plan.md";

/// A committed project with no check and no approvals, whose phase N depends on what `needs[N - 1]` says.
fn rig_of<T: AsRef<str>>(needs: &[T]) -> Rig {
    let rig = Rig::project();
    rig.write(".pace/config.toml", "approval = \"off\"\n");
    let phases = needs.iter().zip(1..).map(|(needs, id)| match needs.as_ref() {
        "" => format!("\n### Phase {id}: Part {id}\n- **Status:** pending\n"),
        needs => format!("\n### Phase {id}: Part {id}\n- **Status:** pending\n- **Depends on:** {needs}\n"),
    });
    rig.write(PLAN, format!("# Task Plan: Work\n{}", phases.collect::<String>()));
    rig.commit();
    rig
}

#[track_caller]
fn claims(rig: &Rig, arguments: &str, phase: &str) {
    assert_eq!(rig.pace(&format!("next --claim --json {arguments}")).ok().json()["claimed"]["id"], phase);
}

#[test]
fn next_lists_what_is_ready_and_why_the_rest_is_not() {
    let rig = Rig::planned();
    rig.pace("add Three --depends-on 1").ok();
    rig.pace("add Four").ok();
    rig.person("approve --yes").ok();
    rig.pace("add Five").ok();
    rig.pace("block Which? --phase 4").ok();
    claims(&rig, "--agent ann", "1");
    let before = rig.files();
    insta::assert_snapshot!(rig.pace("next").ok().stdout, @r"
    Ready:
      2 Two  (ready)
    Not ready:
      1 One  (held by ann)
      3 Three  (waits for phase 1)
      4 Four  (blocked)
      5 Five  (not approved)
    Next: Run `pace start 2`, or `pace next --claim` beside other agents.
    ");
    assert_eq!(rig.files(), before);
    claims(&rig, "--agent bo", "2");
    rig.pace("next --claim --agent cy").exits(1).says("Phase 1 is held by ann");
    rig.pace("next --claim").exits(2).says("--agent NAME");
}

#[test]
fn a_dependency_that_cannot_be_met_is_an_error_with_its_line() {
    let check = |needs: &[&str], message: &str| {
        let rig = rig_of(needs);
        for command in ["next", "next --claim --agent ann", "start 2", "done 2"] {
            rig.pace(command).exits(2).says(&format!("{PLAN}: {message}"));
        }
    };
    check(&["", "2"], "line 6: phase 2 depends on itself: 2 → 2");
    check(&["", "3", "4", "3"], "line 10: phase 3 depends on itself: 3 → 4 → 3");
    check(&["", "1, 9"], "line 6: phase 2 depends on \"9\", which is no phase");
    rig_of(&["", "1", "1", "2, 3"]).pace("next").ok();
}

#[test]
fn a_name_owns_its_claim_and_its_ledger() {
    let rig = rig_of(&["", ""]);
    claims(&rig, "--agent ann", "1");
    claims(&rig, "--agent ann", "1");
    for command in ["start 1", "done 1", "skip 1", "block Why? --phase 1"] {
        rig.pace(&format!("{command} --agent bo")).exits(1).says("held by ann");
    }
    rig.pace("start --agent bo").ok().says("phase 2");
    rig.pace("done --agent ann").ok().says("phase 1");
    rig.pace("done 2").ok();
    for (agent, phase) in [("ann", 1), ("bo", 2)] {
        assert!(
            rig.read(format!(".planning/work/ledger-{agent}.jsonl"))
                .contains(&format!("Completed phase {phase}"))
        );
    }
    rig.pace("next --claim --agent ann").exits(3);
}

#[test]
fn activity_renews_a_lease_and_silence_ends_it() {
    let rig = rig_of(&[""]);
    let agent = rig.agent("one");
    agent.run("pace next --claim --agent ann");
    rig.age_leases(31);
    agent.write("src/app.txt", "good").allowed();
    rig.pace("next --claim --agent bo").exits(1);
    rig.age_leases(31);
    rig.pace("ledger append progress Alive --agent ann").ok();
    rig.age_leases(29);
    rig.pace("next --claim --agent bo").exits(1);
    rig.age_leases(31);
    claims(&rig, "--agent bo", "1");
    rig.pace("ledger show").says("bo phase_start: Took over phase 1 from ann");
    rig.pace("done 1 --agent ann").exits(1).says("held by bo");
    agent.write("src/app.txt", "late").refused_by("no-active-work");
    rig.pace("next --release --agent bo").ok().says("phase 1");
    claims(&rig, "--agent cy", "1");
}

#[test]
fn names_that_share_a_ledger_do_not_share_a_claim() {
    let rig = rig_of(&["", ""]);
    claims(&rig, "--agent ../host:1", "1");
    claims(&rig, "--agent host1", "2");
    assert_eq!(rig.read(".planning/work/ledger-host1.jsonl").lines().count(), 2);
}

#[test]
fn a_running_check_keeps_its_claim() {
    let rig = rig_of(&[""]);
    let outlived =
        "until test -f build/aged; do sleep 0.1; done; until pace next | grep -q held; do sleep 0.1; done";
    rig.pace(&format!("settings verify 'touch build/begun; {outlived}'")).ok();
    rig.pace("settings verify_timeout 20").ok();
    rig.write("build/.keep", "");
    claims(&rig, "--agent ann", "1");
    let mut done = rig.pace_command("done");
    // Only `done` has the name: its check asks as a stranger.
    let mut running =
        done.args(["--agent", "ann"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    rig.sh("until test -f build/begun; do sleep 0.1; done").ok();
    rig.age_leases(31);
    rig.write("build/aged", "");
    assert!(running.wait().unwrap().success());
}

#[test]
fn a_host_started_under_a_name_works_on_that_names_claim() {
    let mut rig = rig_of(&["", ""]);
    claims(&rig, "--agent ann", "1");
    claims(&rig, "--agent bo", "2");
    rig.agent("stranger").write("src/app.txt", "good").refused_by("no-active-work");
    rig.env.insert("PACE_AGENT".into(), "bo".into());
    let agent = rig.agent("hosted");
    agent.write("src/app.txt", "good").allowed();
    agent.event("SessionEnd", serde_json::json!({ "reason": "other" }));
    rig.pace("next --claim --agent cy").exits(1);
    rig.agent("again").run("pace done").says("phase 2");
    assert!(rig.read(".planning/work/ledger-bo.jsonl").contains("src/app.txt"));
}

#[test]
fn subagents_of_one_session_get_a_phase_each() {
    let rig = rig_of(&["", ""]);
    let lead = rig.agent("lead");
    lead.run("pace next --claim --agent ann").says("PHASE_ID=1");
    lead.run("pace next --claim --agent bo").says("PHASE_ID=2");
    lead.run("pace done --agent ann").says("Completed phase 1");
}

#[test]
fn a_phase_finished_in_one_worktree_is_not_handed_out_in_another() {
    let rig = rig_of(&["", "", "", "", "1"]);
    rig.sh("git worktree add -q ../a && git worktree add -q ../b").ok();
    claims(&rig, "--agent main", "1");
    claims(&rig, "-C ../a --agent ann", "2");
    claims(&rig, "-C ../b --agent bo", "3");
    rig.pace("done --agent main").ok();
    rig.pace("-C ../a done --agent ann").ok();
    rig.replace(format!("../b/{PLAN}"), "in_progress", "complete");
    rig.age_leases(31);
    claims(&rig, "-C ../a --agent ann", "4");
    rig.pace("-C ../a done --agent ann").ok();
    rig.sh("cd ../a && git add -A && git commit -qm a && cd ../project && git worktree remove ../a").ok();
    rig.pace("sweep").ok().says("Freed the claim of bo on phase 3");

    // Phase 5 builds on phase 1, whose work is not in this worktree yet.
    rig.pace("-C ../b next --claim --agent bo").exits(1).says("not merged here").says("waits for phase 1");
    rig.pace("-C ../b start").exits(1);
    claims(&rig, "--agent main", "5");
    rig.pace("done --agent main").ok();
    rig.pace("next --claim --agent main").exits(1);
    rig.commit();
    rig.sh("cd ../b && git commit -qam b && cd ../project && git merge -q --no-edit a && git merge -q --no-edit b").ok();
    rig.pace("next --claim --agent main").exits(3);
    assert!(rig.read(".pace/local/board.json").contains("\"unmerged\":[]"));
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn a_worktree_that_had_to_keep_its_own_state_says_so() {
    let rig = rig_of(&["", ""]);
    rig.sh("git worktree add -q ../a && mkdir ../a/.pace/local").ok();
    rig.pace("done 1").ok();
    rig.pace("-C ../a next --claim --agent ann").ok().says("PHASE_ID=2").says("cannot see this claim");
}

#[test]
fn branches_on_different_phases_merge_without_conflict_and_are_judged_rightly() {
    let rig = Rig::project();
    rig.pace("new Feature --phase One --phase Two --phase Three --phase Four").ok();
    (1..=4).for_each(|id| drop(rig.pace(&format!("add 'Task of {id}' --to {id}")).ok()));
    rig.person("approve --yes").ok();
    rig.write("src/app.txt", "good\n");
    rig.commit();
    let work = |id: u32, finish: bool| {
        rig.sh(&format!("git checkout -q -b work-{id} main")).ok();
        let agent = rig.agent(&format!("session-{id}"));
        agent.run(&format!("pace start {id}"));
        agent.write(&format!("src/{id}.txt"), "work").allowed();
        agent.run(&format!("pace ledger append progress 'Note of {id}'"));
        agent.run(&format!("pace decide choice-{id} 'Choice of {id}' && pace note --open 'Doubt of {id}'"));
        agent.run(&format!("pace done {id}.1"));
        finish.then(|| agent.run(&format!("pace done {id}")));
        rig.commit();
    };
    let merge = |[first, second]: [u32; 2]| {
        rig.sh(&format!(
            "git checkout -q main && git merge -q work-{first} && git merge -q --no-edit work-{second}"
        ))
        .ok();
    };
    work(1, true);
    work(2, true);
    merge([1, 2]);
    rig.pace("check-complete").exits(1).says("(2/4");
    let journal = rig.read(rig.plan_file("progress.md"));
    for id in [1, 2] {
        let block = journal.split("### ").find(|block| block.starts_with(&format!("Phase {id}"))).unwrap();
        let whole = [format!("Completed phase {id}"), format!("src/{id}.txt"), "Actions taken".into()];
        assert!(whole.iter().all(|part| block.contains(part)), "{journal}");
    }

    work(3, true);
    work(4, true);
    merge([4, 3]);
    // Each check passed on its branch, and none has run on the merge.
    rig.pace("check-complete").exits(1).says("(4/4").says("pace verify");
    rig.pace("verify").ok().says("ALL PHASES COMPLETE");
    assert!(rig.read(rig.plan()).contains("All phases complete"));
    for id in 1..=4 {
        rig.pace("ledger show 100").says(&format!("Note of {id}"));
        rig.pace("report").says(&format!("Choice of {id}")).says(&format!("Doubt of {id}"));
    }

    rig.pace("add Five --task Fifth").ok();
    rig.pace("add Six --task Sixth").ok();
    rig.person("approve --yes").ok();
    rig.commit();
    work(5, true);
    work(6, false);
    merge([6, 5]);
    rig.pace("check-complete --run").exits(1).says("phase 6 \"Six\" is in progress");
}

/// One of many agents. Every seventh phase costs the life of the first agent that claims it.
fn race(rig: &Rig, number: usize, lives_lost: &Mutex<BTreeSet<u64>>, owners: &Mutex<BTreeMap<u64, String>>) {
    let mut life = 0;
    for _ in 0..1000 {
        let name = format!("w{number}-{life}");
        let ran = rig.pace(&format!("next --claim --json --agent {name}"));
        match ran.code {
            0 => {}
            3 => return,
            _ => {
                assert!(ran.code == 1 || ran.stderr.contains("another pace has held"), "{ran:?}");
                std::thread::sleep(Duration::from_millis(1000));
                continue;
            }
        }
        let id: u64 = ran.json()["claimed"]["id"].as_str().unwrap().parse().unwrap();
        let previous = owners.lock().unwrap().insert(id, name.clone());
        assert!(previous.as_ref().is_none_or(|owner| *owner == name), "{name} got {id} from {previous:?}");
        let mut done = rig.pace_command(&format!("done {id} --agent {name}"));
        done.stdout(Stdio::null()).stderr(Stdio::null());
        if !id.is_multiple_of(7) || !lives_lost.lock().unwrap().insert(id) {
            done.status().unwrap();
            continue;
        }
        // It dies at some point of its `done`, on a lease short enough to run out during the test.
        owners.lock().unwrap().remove(&id);
        while rig.pace(&format!("next --claim --lease 3s --agent {name}")).code == 2 {}
        let mut doomed = done.spawn().unwrap();
        std::thread::sleep(Duration::from_millis(id));
        doomed.kill().unwrap();
        doomed.wait().unwrap();
        life += 1;
    }
    panic!("agent {number} never saw the plan finished");
}

#[test]
fn sixteen_agents_race_through_two_hundred_phases_though_some_are_killed() {
    let needs_of = |id: u64| if id <= 40 { vec![] } else { vec![id - 40, id * 13 % (id - 40) + 1] };
    let listed = |id| needs_of(id).iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let rig = rig_of(&(1..=200).map(listed).collect::<Vec<_>>());
    let (before, lives_lost, owners) = (rig.read(PLAN), Mutex::default(), Mutex::default());
    std::thread::scope(|scope| {
        let (rig, lives_lost, owners) = (&rig, &lives_lost, &owners);
        (0..16).for_each(|number| drop(scope.spawn(move || race(rig, number, lives_lost, owners))));
    });
    assert_eq!(rig.read(PLAN), before.replace("pending", "complete"));
    assert_eq!(rig.verdict(), 0);

    let lives_lost = lives_lost.into_inner().unwrap();
    assert_eq!(lives_lost.len(), 200 / 7);
    let mut events = BTreeMap::<u64, Vec<(u64, &str, &str)>>::new();
    let ledger = rig.pace("ledger show 10000 --json").json();
    for record in ledger.as_array().unwrap() {
        let text = |key: &str| record[key].as_str().unwrap();
        let event = (Value::as_u64(&record["tick"]).unwrap(), text("event"), text("agent"));
        events.entry(text("phase").parse().unwrap()).or_default().push(event);
    }
    assert_eq!(events.len(), 200);
    for (id, own) in &events {
        for needed in needs_of(*id) {
            assert!(events[&needed].last().unwrap().0 < own[0].0, "{id} began before {needed} ended");
        }
        let claimants: BTreeSet<_> = own.iter().map(|(.., agent)| agent).collect();
        assert!(claimants.len() <= 1 + usize::from(lives_lost.contains(id)), "{id}: {own:?}");
        // A kill between the ledger's line and the plan's leaves the phase open, for the next agent to complete.
        let completions = own.iter().filter(|(_, event, _)| *event == "phase_complete").count();
        assert!(completions <= claimants.len(), "{id}: {own:?}");
    }
}
