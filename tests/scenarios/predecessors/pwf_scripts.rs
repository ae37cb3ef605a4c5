//! pace and the real scripts of planning-with-files, on the same files.

use std::io::Write;
use std::path::Path;

use super::pwf::SEARCH;
use super::{PWF_MULTI, PWF_ROOT};
use crate::rig::{Ran, Rig};

/// Where `tests/peer` installs them.
const SCRIPTS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../target/peer/node_modules/planning-with-files/scripts");

fn with_scripts(test: impl FnOnce()) {
    if Path::new(SCRIPTS).is_dir() {
        return test();
    }
    let cause = "planning-with-files is not installed; run tests/peer";
    assert!(std::env::var_os("CI").is_none(), "{cause}");
    // Written past the harness, which would hide it.
    let line = format!("SKIPPED {}: {cause}\n", std::thread::current().name().unwrap());
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

impl Rig {
    fn script(&self, call: &str) -> Ran {
        self.sh(&format!("sh {}/{call}", shlex::try_quote(SCRIPTS).unwrap()))
    }

    /// Checks that the script and the command print the same.
    #[track_caller]
    fn prints_alike(&self, script: &str, command: &str) {
        // One of its templates has Windows line endings, and the script passes them on.
        assert_eq!(self.pace(command).stdout, self.script(script).ok().stdout.replace('\r', ""));
    }

    /// Checks that pace gives the script's counts, and the same summary of the run.
    #[track_caller]
    fn judges_alike(&self) {
        let (theirs, ours) =
            (self.script("check-complete.sh").ok().stdout, self.pace("check-complete").stdout);
        assert_ne!(theirs, "");
        for line in theirs.lines() {
            let counts = line.trim_start_matches("[planning-with-files] ").split(". ").next().unwrap();
            assert!(ours.lines().any(|line| line == counts), "no {counts:?} in {ours}");
        }
        self.prints_alike("ledger-summary.sh", "ledger summary");
    }

    fn injected(&self) -> String {
        self.script("inject-plan.sh").ok().stdout
    }
}

#[test]
fn both_read_the_samples_alike() {
    with_scripts(|| {
        Rig::holding(PWF_ROOT).judges_alike();
        let mut rig = Rig::holding(PWF_MULTI);
        rig.prints_alike(&format!("ledger-summary.sh {SEARCH}"), &format!("ledger summary {SEARCH}"));
        rig.sh("rm .planning/.active_plan").ok();
        rig.prints_alike("resolve-plan-dir.sh --check-ambiguity", "resolve-plan-dir --check-ambiguity");
        for id in ["2027-01-02-search-index", "2027-01-02-fix-login-redirect"] {
            rig.env.insert("PLAN_ID".into(), id.into());
            rig.judges_alike();
            rig.prints_alike("resolve-plan-dir.sh", "resolve-plan-dir");
            rig.prints_alike("resolve-plan-dir.sh \"$PWD/.planning\"", "resolve-plan-dir .planning");
            rig.prints_alike("resolve-plan-dir.sh --check-ambiguity", "resolve-plan-dir --check-ambiguity");
        }
        rig.env.insert("PLAN_ID".into(), "mistyped".into());
        rig.prints_alike("resolve-plan-dir.sh", "resolve-plan-dir");
        rig.pace("ledger summary").exits(2).says("=== RUN LEDGER ===\nledger: unavailable (");
    });
}

#[test]
fn the_scripts_read_what_pace_writes() {
    with_scripts(|| {
        let rig = Rig::project();
        rig.person("new 'Avatar upload' --mode gated --goal 'Show faces.' --phase One --phase Two").ok();
        rig.write("src/app.txt", "good\n");
        for step in [
            "approve --yes",
            "start 1",
            "add Resize --to 1",
            "done 1 --all",
            "start 2",
            "note 注意",
            "done 2",
        ] {
            rig.person(step).ok();
            rig.judges_alike();
            rig.prints_alike("resolve-plan-dir.sh", "resolve-plan-dir");
            let injected = rig.injected();
            assert!(
                injected.contains("Show faces.") && injected.contains("RUN LEDGER"),
                "after {step}: {injected}"
            );
        }
        rig.script("check-complete.sh").says("ALL PHASES COMPLETE (2/2)");
        rig.pace("attest --show").says(&rig.script("attest-plan.sh --show").ok().stdout);
    });
}

#[test]
fn pace_reads_what_the_scripts_write() {
    with_scripts(|| {
        for (arguments, phases) in
            [("", 5), ("--gated Avatar upload", 5), ("--template analytics --autonomous Churn", 4)]
        {
            let rig = Rig::empty();
            rig.script(&format!("init-session.sh {arguments}")).ok();
            rig.judges_alike();
            for phase in 1..=phases {
                rig.script("ledger-append.sh progress '第一步 \"quoted\"' --agent worker-1 --files a,b").ok();
                rig.script(&format!("phase-status.sh {phase} in_progress")).ok();
                rig.judges_alike();
                rig.script("attest-plan.sh").ok();
                rig.pace("attest --show").says("State: matches\n");
                rig.pace(&format!("done {phase} --all")).ok();
                assert!(!rig.injected().contains("TAMPERED"));
            }
            rig.judges_alike();
            rig.pace("ledger show 100").says("worker-1 progress: 第一步 \"quoted\"");
            rig.pace("check-complete").ok();
        }
    });
}

#[test]
fn both_append_the_same_line_and_take_turns_with_ticks() {
    with_scripts(|| {
        let rig = Rig::holding(PWF_ROOT);
        let arguments = "error '-1 \"rows\" in 表' --agent 'w 1' --phase 3 --files a.py,b.py";
        rig.script(&format!("ledger-append.sh {arguments}")).ok().says("[ledger] tick 1 ->");
        rig.pace(&format!("ledger append {arguments}"))
            .ok()
            .says("[ledger] tick 2 ->")
            .says("(event=error agent=w1)");
        rig.script(&format!("ledger-append.sh {arguments}")).ok().says("[ledger] tick 3 ->");
        let ledger = rig.read("ledger-w1.jsonl");
        let tails: Vec<_> = ledger.lines().map(|line| line.split_once("Z\",").unwrap().1).collect();
        assert_eq!(tails, [tails[0]; 3]);
    });
}

#[test]
fn either_gate_carries_on_the_others_count() {
    with_scripts(|| {
        let mut rig = Rig::holding(PWF_MULTI);
        rig.env.insert("PLAN_ID".into(), "2027-01-02-search-index".into());
        let block = rig.pace("check-complete --gate").ok().says("gate block 2/20").json();
        assert_eq!(block["decision"], "block");
        rig.script("gate-stop.sh").says("no progress since last gate block — allowing stop.");
        rig.pace("check-complete --gate").ok().says("no progress since last gate block — allowing stop.");
        rig.pace("done 2.2").ok();
        rig.script("gate-stop.sh").says("gate block 3/20");
        rig.pace("check-complete --gate").ok().says("gate block 4/20");
        rig.sh("echo '{\"stop_hook_active\": true}' | pace check-complete --gate")
            .ok()
            .says("Task in progress");
    });
}
