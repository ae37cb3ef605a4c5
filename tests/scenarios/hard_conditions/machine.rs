//! A full disk, a read-only project, a stuck lock, a wrong clock and odd names.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use super::Busy;
use crate::changes::unseen;
use crate::rig::{PACE, Rig, feed, run};

/// Nothing can be written: commands say why and lose nothing, reading works, and the agent goes on.
fn cannot_write(busy: &Busy, hint: &str) {
    let lasting = || {
        let mut files = busy.rig.files();
        files.retain(|path, _| !path.starts_with(busy.rig.root.join(".pace/local")));
        files
    };
    let before = lasting();
    for command in [
        "add Task --to 1",
        "note Seen",
        "done 1",
        "new Other",
        "ledger append note x",
        "decide a B --reasoning C",
    ] {
        busy.pace(command).exits(2).says(hint);
    }
    busy.pace("status").ok().says("One");
    busy.pace("check-complete").exits(1);
    let said = busy.turn();
    assert!(said.contains("pace could not check this step") && said.contains(hint), "{said}");
    assert_eq!(lasting(), before);
}

#[test]
fn a_full_disk_is_named_and_nothing_is_lost() {
    let mut busy = Busy::new();
    busy.wrapper = "trap '' XFSZ; ulimit -f 0;".into();
    cannot_write(&busy, "Free some space");
    busy.wrapper.clear();
    busy.pace("done 1").ok();
}

/// Each command is given ever more room, from one block a file until it has enough.
#[test]
fn a_disk_that_fills_in_mid_command_changes_nothing() {
    let mut busy = Busy::new();
    busy.rig.env.remove("PACE_SESSION");
    busy.rig.sh("seq 400 >> $PLAN/progress.md && pace ledger append note \"$(seq 400)\"").ok();
    let lasting =
        "find . -path ./.git -prune -o -path ./.pace/local -prune -o -print -type f -exec cksum {} +";
    let new = format!("new Other --phase A --goal '{}'", "Long. ".repeat(300));
    for command in ["add Task --to 1", "skip 2 Dropped", &new, "init --host gemini"] {
        let before = busy.rig.sh(lasting).stdout;
        let failures = (0..8).map_while(|size| {
            busy.wrapper = format!("trap '' XFSZ; ulimit -f {};", 1 << size);
            let ran = Some(busy.pace(command)).filter(|ran| ran.code != 0)?;
            assert_eq!(busy.rig.sh(lasting).stdout, before, "{command}");
            Some(ran.says("Free some space"))
        });
        assert!((1..8).contains(&failures.count()), "{command}");
    }
}

#[test]
fn a_plan_is_closed_whole_or_not_at_all_as_the_disk_fills() {
    let mut busy = Busy::new();
    busy.rig.env.remove("PACE_SESSION");
    busy.rig.sh("pace done 1 --all && pace done 2 --all && seq 2000 >> $PLAN/progress.md").ok();
    let lasting = "find .planning -type f -exec cksum {} + | sort";
    let before = busy.rig.sh(lasting).stdout;
    let failures = (0..10).map_while(|size| {
        busy.wrapper = format!("trap '' XFSZ; ulimit -f {};", 1 << size);
        let ran = Some(busy.pace("close")).filter(|ran| ran.code != 0)?;
        assert_eq!(busy.rig.sh(lasting).stdout, before);
        Some(ran.says("Free some space"))
    });
    assert!((1..10).contains(&failures.count()));
    busy.rig.sh("test ! -e $PLAN && test -z \"$(find .planning -name '.pace-tmp-*')\"").ok();
    assert_eq!(busy.rig.verdict(), 0);
}

/// The limit on a file's size stands for a full disk and, where its signal is not ignored, kills in mid-write.
#[test]
fn a_baseline_that_meets_a_full_disk_or_is_killed_loses_no_change() {
    for (limit, is_named) in [("trap '' XFSZ; ulimit -f 64", true), ("ulimit -f 64", false)] {
        let rig = Rig::project();
        rig.sh("seq 100000 > src/loose.c").ok();
        let agent = rig.agent("a");
        agent.run("pace fix Small");
        agent.write("src/app.txt", "worse\n").allowed();
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": "./build.sh" } });
        let mut hook = rig.command("sh");
        hook.args(["-c", &format!("{limit}; pace hook; echo \" exit $?\"")]);
        let said = feed(&mut hook, agent.payload("PreToolUse", call).to_string().as_bytes()).stdout;
        assert_eq!(
            (said.contains("Free some space"), said.ends_with("exit 0\n")),
            (is_named, is_named),
            "{said}"
        );
        agent.run(&unseen("echo more >> src/loose.c"));
        let reason = agent.stop().refused_by("unverified");
        assert!(reason.contains("src/app.txt") && reason.contains("src/loose.c"), "{reason}");
        agent.write("src/app.txt", "good\n").allowed();
        agent.run("pace done");
    }
}

#[test]
fn broken_settings_are_named_once_in_a_session_and_again_at_each_stop() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    rig.write(".pace/config.toml", "verify = [");
    assert!(agent.prompt("Go on.").notice.contains("config.toml"));
    agent.write("src/app.txt", "x").quiet();
    assert!(agent.stop().notice.contains("config.toml"));
    assert!(rig.unstarted("b").prompt("Hello.").notice.contains("config.toml"));
}

#[test]
fn a_read_only_project_can_still_be_read_and_judged() {
    let mut busy = Busy::new();
    busy.rig.sh(&format!("cp '{PACE}' ../pace && chmod -R a+rX .. && chmod -R a-w .")).ok();
    // Permissions do not bind root.
    if busy.rig.sh("id -u").stdout == "0\n" {
        busy.wrapper = "PATH=$PWD/..:$PATH setpriv --reuid 65534 --regid 65534 --clear-groups".into();
    }
    cannot_write(&busy, "Check its permissions");
    busy.rig.sh("chmod -R u+w .").ok();
}

#[test]
fn a_lock_held_by_a_stopped_process_is_named_and_hangs_nothing() {
    let busy = Busy::new();
    let mut holder = busy.rig.command("sh");
    holder.args(["-c", "exec 9< .pace/local/lock; flock 9; touch ../held; kill -STOP $$"]);
    let mut holder = holder.spawn().unwrap();
    busy.rig.sh("until [ -e ../held ]; do sleep 0.01; done").ok();
    let (hook, note, status) = (busy.before_write("src/a"), busy.pace("note Seen"), busy.pace("status"));
    holder.kill().and_then(|()| holder.wait()).unwrap();
    assert!(hook.contains("another pace has held") && !hook.contains("deny"), "{hook}");
    note.exits(2).says("Resume or end that process");
    status.ok();
    busy.pace("note Seen").ok();
}

/// After a clock is set back, every time that was recorded lies in the future.
#[test]
fn a_clock_set_back_locks_nobody_out_and_hides_no_edit() {
    let busy = Busy::new();
    busy.rig.sh("pace done 1 && pace start 2").ok();
    busy.rig.age_leases(-60 * 24 * 365);
    busy.rig
        .sh("sed -i 's/\"ts\":\"20/\"ts\":\"21/' $PLAN/*.jsonl && find . -exec touch -d 2099-01-01 {} +")
        .ok();
    busy.rig.agent("b").write("src/app.txt", "good, again\n").allowed();
    busy.rig.agent("b").run("pace done 2");
    busy.pace("check-complete").ok();
    assert!(busy.pace("ledger show 1 --json").json()[0]["ts"].as_str().unwrap().starts_with("20"));
    busy.rig.sh("echo 'evil, again' > src/app.txt && touch -d 2099-01-01 src/app.txt").ok();
    busy.pace("check-complete").exits(1);
}

#[test]
fn a_project_may_have_any_name() {
    for name in ["my project", "it's $(a) `b` \"c\"", "[a]*{b,c}", "项目 é"] {
        let mut busy = Busy::new();
        let root = busy.rig.root.with_file_name(name);
        fs::rename(std::mem::replace(&mut busy.rig.root, root.clone()), root).unwrap();
        assert!(busy.turn().contains("[pace: unfinished]"), "{name}");
        busy.pace("done 1").ok();
        let agent = busy.rig.agent("a");
        agent.write("src/a b.txt", "x").refused_by("no-active-work");
        agent.shell("rm src/*.txt").refused_by("no-active-work");
        agent.shell("rm .pace/*.toml").refused_by("protected");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_whose_name_is_not_utf8_counts_like_any_other() {
    let busy = Busy::new();
    let odd = |dir: &str| busy.rig.root.join(dir).join(OsStr::from_bytes(b"Gr\xf6\xdfe.txt"));
    for dir in ["src", ".planning", &busy.plan_dir, ".pace/decisions", ".pace/local"] {
        busy.rig.write(odd(dir), "a");
    }
    assert!(!busy.turn().contains("could not check"));
    busy.rig.sh("pace done 1 && pace start 2 && pace done 2 && pace check-complete").ok();
    busy.rig.agent("a").shell("rm src/Gr*").refused_by("no-active-work");
    busy.rig.write(odd("src"), "b");
    busy.pace("check-complete").exits(1);

    fs::create_dir(odd("..")).unwrap();
    run(busy.rig.pace_command("init").current_dir(odd(".."))).exits(2).says("is not UTF-8");
}
