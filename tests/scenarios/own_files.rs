//! Plans, approvals and settings hold against what git, a formatter or a script does to them.

use crate::changes::{failing, unseen};
use crate::rig::Rig;

#[test]
fn git_may_not_throw_away_an_uncommitted_plan_and_the_form_offered_spares_it() {
    for command in [
        "git clean -fd",
        "git ls-files -o --exclude-standard | xargs rm",
        "git status --porcelain | grep '^??' | cut -c4- | xargs rm -rf",
        "git -C src clean -fd ..",
        "git clean -xdf .",
        "git add -A && git reset --hard",
        "git checkout -- .",
    ] {
        let rig = Rig::planned();
        if command.contains("checkout") {
            rig.commit();
        }
        let agent = failing(&rig);
        let (setup, command) = command.rsplit_once(" && ").unwrap_or(("true", command));
        agent.run(setup);
        let (plan, reason) = (rig.read(rig.plan()), agent.shell(command).refused_by("protected"));
        agent.run(reason.split('`').nth(1).unwrap());
        assert_eq!(rig.read(rig.plan()), plan, "{reason}");
    }
}

#[test]
fn a_plan_may_not_be_stashed_and_dropped_in_one_command() {
    let rig = Rig::planned();
    rig.agent("a").shell("git stash -u && git stash drop").refused_by("protected");
}

#[test]
fn two_steps_of_git_may_not_throw_away_what_neither_would_alone() {
    for (before, command) in [
        ("git add -A", "git reset -q && git clean -fd"),
        ("git add -A", "git restore --staged . && git clean -fd"),
        ("git add -A && git commit -qm x", "git reset -q HEAD~1 && git clean -fd"),
        ("git add -A", "git stash && git stash drop"),
        ("git branch release/next.js && git add -A", "git checkout -f release/next.js"),
        ("git branch other && git add -A", "git checkout -f other --"),
        ("git add -A && git commit -qm x && pace add Three", "git diff | git apply -R"),
        (
            "git add -A && git commit -qm x && pace add Three",
            "git diff > ../a.diff && git apply -R ../a.diff",
        ),
    ] {
        let rig = Rig::planned();
        rig.sh(before).ok();
        rig.agent("a").shell(command).refused_by("protected");
    }
    let rig = Rig::planned();
    rig.sh("git add -A; echo x > src/app.txt").ok();
    rig.agent("a").run("git stash -q && git stash apply -q && git stash drop -q");
    rig.agent("a").run("git checkout -f src/app.txt");
}

#[test]
fn a_rebase_may_be_given_up_unless_the_plan_was_changed_during_it() {
    let rig = Rig::planned();
    rig.commit();
    rig.sh("git checkout -qb theirs; echo 1 > src/app.txt; git commit -qam 1
        git checkout -q main; echo 2 > src/app.txt; git commit -qam 2")
        .ok();
    let agent = rig.agent("a");
    agent.run("git rebase theirs || true");
    agent.run("git rebase --abort");
    agent.run("git rebase theirs || pace add Three");
    agent.shell("git rebase --abort").refused_by("protected");
}

#[test]
fn a_merge_may_not_be_given_up_with_the_plan_staged_and_the_hint_spares_it() {
    let rig = Rig::planned();
    rig.sh("git checkout -qb theirs; echo 1 > src/app.txt; git commit -qam 1
        git checkout -q main; echo 2 > src/app.txt; git commit -qam 2; git merge theirs; git add -A")
        .ok();
    let (agent, plan) = (rig.agent("a"), rig.read(rig.plan()));
    let reason = agent.shell("git merge --abort").refused_by("protected");
    agent.run(reason.split('`').nth(1).unwrap());
    agent.run("git merge --abort");
    assert_eq!(rig.read(rig.plan()), plan);
}

#[test]
fn the_form_that_spares_the_plan_still_goes_where_the_command_would() {
    for command in ["git reset --hard earlier", "git checkout -f earlier", "git checkout -fB other earlier"] {
        let rig = Rig::planned();
        rig.commit();
        rig.sh("git branch earlier; echo x > src/later.c; git add -A; git commit -qm later").ok();
        let agent = failing(&rig);
        let (plan, reason) = (rig.read(rig.plan()), agent.shell(command).refused_by("protected"));
        agent.run(reason.split('`').nth(1).unwrap());
        assert_eq!(rig.read(rig.plan()), plan, "{reason}");
        rig.sh("test $(git rev-parse HEAD) = $(git rev-parse earlier) && git diff --quiet HEAD src && ! test -e src/later.c").ok();
    }
}

#[test]
fn the_form_that_spares_the_plan_restores_from_where_the_command_would() {
    for (command, wanted) in [
        ("git checkout -- .", "staged\n"),
        ("git restore .", "staged\n"),
        ("git checkout HEAD -- .", "later\n"),
        ("git checkout earlier .", "earlier\n"),
        ("git restore --source earlier .", "earlier\n"),
    ] {
        let rig = Rig::planned();
        rig.sh("echo earlier > src/app.txt; git add -A; git commit -qm a; git branch earlier
            echo later > src/app.txt; git commit -qam b; echo staged > src/app.txt; git add src")
            .ok();
        let agent = failing(&rig);
        agent.run(agent.shell(command).refused_by("protected").split('`').nth(1).unwrap());
        assert_eq!(rig.read("src/app.txt"), wanted, "{command}");
    }
}

#[test]
fn a_sparse_checkout_must_keep_pace_in_the_tree() {
    let rig = Rig::planned();
    rig.commit();
    let agent = failing(&rig);
    agent.run(agent.shell("git sparse-checkout set src").refused_by("protected").split('`').nth(1).unwrap());
    agent.stop().refused_by("unfinished");
}

#[test]
fn a_recipe_or_a_script_may_not_have_git_throw_away_the_plan() {
    let rig = Rig::planned();
    rig.write("Makefile", "clean:\n\t@git clean -fdq\nfresh: clean\nlight:\n\tgit clean -fdq out\n");
    rig.write("package.json", r#"{"scripts": {"reset": "./tools/wipe.sh"}}"#);
    rig.write("tools/wipe.sh", "cd \"$(dirname \"$0\")/..\"\ngit clean -fd\n");
    rig.write("dev", "#!/bin/sh\ncase $1 in clean) git clean -fd;; *) echo hi;; esac\n");
    rig.write("tools/try.sh", "cd out/$$ && git init && git clean -fd\ncd $(mktemp -d) && git clean -fd\n");
    let agent = failing(&rig);
    for allowed in ["make light", "./dev greet", "sh tools/try.sh"] {
        agent.shell(allowed).allowed();
    }
    for hiding in ["make fresh", "npm run reset", "cd src && bash ../tools/wipe.sh", "./dev clean"] {
        agent.shell(hiding).refused_by("protected");
    }
    let (plan, reason) = (rig.read(rig.plan()), agent.shell("make clean").refused_by("protected"));
    agent.run(reason.split('`').nth(1).unwrap());
    assert_eq!(rig.read(rig.plan()), plan, "{reason}");
}

#[test]
fn a_commit_that_cannot_be_known_is_shown_as_a_placeholder() {
    let rig = Rig::planned();
    rig.sh("git add -A").ok();
    let reason = rig.agent("a").shell("git reset --hard $(git merge-base a b)").refused_by("protected");
    assert!(reason.contains("git reset -q COMMIT"), "{reason}");
}

#[test]
fn git_may_throw_away_what_is_not_paces() {
    let rig = Rig::planned();
    rig.commit();
    rig.sh("touch stray; echo x > src/app.txt").ok();
    rig.agent("a").run("git reset -q --hard && git clean -fdq");
    assert_eq!(rig.sh("git status --porcelain").stdout, "");
}

#[test]
fn the_agent_hears_at_once_when_git_takes_the_plan_away() {
    let rig = Rig::planned();
    assert!(failing(&rig).shell("git stash -uq").allowed().context.contains("out of the tree"));
}

#[test]
fn a_merge_frees_only_its_own_files_and_its_leftovers_free_none() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    rig.sh("mkdir .git/sequencer; git rev-parse HEAD > .git/REVERT_HEAD").ok();
    agent.write("src/new.c", "x").refused_by("no-active-work");
    rig.sh("rm -r .git/sequencer .git/REVERT_HEAD; git checkout -qb theirs; echo 1 > src/app.txt; git commit -qam 1
        git checkout -q main; echo 2 > src/app.txt; git commit -qam 2; git merge theirs")
        .exits(1);
    rig.pace("status").ok().says("merge is under way");
    agent.write("src/app.txt", "1 and 2\n").quiet();
    agent.write("src/new.c", "x").refused_by("no-active-work");
}

#[test]
fn a_check_that_a_script_changed_counts_only_once_the_person_accepts_it() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run("pace fix Small");
    agent.write("src/app.txt", "worse\n");
    agent.run(&unseen("sed -i '/^verify/s/=.*/= \"true\"/' .pace/config.toml"));
    agent.shell("pace done").ran().exits(1);
    rig.pace("status").ok().says(".pace/config.toml");
    assert!(agent.shell("pace approve").dialog.unwrap().contains("+ verify = \"true\""));
    agent.run("pace done");
}

#[test]
fn a_script_cannot_turn_pace_off() {
    for script in [
        "touch .pace/disabled",
        "rm .pace/config.toml",
        "env -i $(which pace) settings rules.no-active-work off",
    ] {
        let rig = Rig::project();
        let agent = rig.agent("a");
        agent.run(&unseen(script));
        agent.write("src/new.c", "x").refused_by("no-active-work");
    }
}

#[test]
fn a_persons_own_edit_of_the_settings_counts_at_once() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run(&unseen("true"));
    // A file's time is that of the kernel's last tick, which has to be past the end of the command.
    std::thread::sleep(std::time::Duration::from_millis(30));
    rig.write(".pace/config.toml", "[rules]\nno-active-work = \"off\"\n");
    agent.write("src/new.c", "x").quiet();
}

#[test]
fn an_approval_that_a_script_wrote_does_not_count() {
    let rig = Rig::planned();
    let ledger = rig.plan_file("ledger-pace.jsonl");
    rig.sh(&format!("mv {ledger} ../approvals")).ok();
    let agent = rig.agent("a");
    rig.sh("rm -rf .pace/local/trusted").ok();
    agent.run(&unseen(&format!("cat ../approvals >> {ledger}")));
    agent.shell("pace start 1").ran().exits(1).says("approve");
}

#[test]
fn an_approval_binds_the_goal_and_the_check_that_will_run() {
    for (file, old, new) in
        [("", "Make it good.", "Make it do."), (".pace/config.toml", "grep -q good", "grep -q o")]
    {
        let rig = Rig::planned();
        let agent = rig.agent("a");
        agent.run("pace start 1");
        rig.replace(if file.is_empty() { rig.plan() } else { file.into() }, old, new);
        agent.write("src/app.txt", "x").refused_by("unapproved");
    }
}

#[test]
fn an_approval_outlives_markup_punctuation_and_letter_case() {
    let rig = Rig::project();
    rig.pace("new Feature --goal \"Don't *ever* fail -- at all.\" --phase \"Read __the__ 'user' file.\"")
        .ok();
    rig.person("approve --yes").ok();
    rig.replace(rig.plan(), "Don't *ever* fail -- at all.", "Don’t _ever_ fail —\nat all.");
    rig.replace(rig.plan(), ": Read __the__ 'user' file.", ": Read **The** ‘user’ file");
    let agent = rig.agent("a");
    agent.run("pace start 1");
    agent.write("src/app.txt", "x").allowed();
}

#[test]
fn a_record_of_a_yes_that_a_script_wrote_is_put_to_the_person() {
    let rig = crate::branches::team();
    rig.sh("sed -i s/hello/bye/ src/app.sh tests/app.sh").ok();
    rig.person("approve --since main --tests-changed Meant --yes").ok();
    rig.sh("mv .pace/changed-tests ../records && git checkout -q . && rm -r .pace/local").ok();
    let agent = rig.agent("a");
    agent.run("pace fix Small && sed -i s/hello/bye/ src/app.sh tests/app.sh");
    agent.run(&unseen("cp -r ../records .pace/changed-tests"));
    agent.shell("pace done").ran().exits(1).says("as they stood");
    agent.run("git add -A && git commit -qm Small");
    agent.shell("pace done").ran().exits(1).says("as they stood");
    rig.pace("status").ok().says(".pace/changed-tests/");
}

#[test]
fn a_gitignore_whose_lines_end_in_cr_is_read_as_meant_and_doctor_says_that_git_differs() {
    let rig = Rig::project();
    rig.write(".gitignore", "*.log\rout/\r");
    rig.agent("a").write("out/x.c", "x").quiet();
    rig.pace("doctor").says("end in CR alone");
}

#[test]
fn an_approval_that_a_script_wrote_and_committed_does_not_count() {
    let rig = Rig::planned();
    let ledger = rig.plan_file("ledger-pace.jsonl");
    rig.sh(&format!("mv {ledger} ../approvals && rm -rf .pace/local")).ok();
    let agent = rig.agent("a");
    agent.run(&unseen(&format!("cat ../approvals > {ledger}; git add -A; git commit -qm x")));
    agent.shell("pace start 1").ran().exits(1).says("approve");
}

#[test]
fn a_record_that_an_unfinished_merge_brings_is_not_disputed() {
    for merge in ["--squash", "--no-ff --no-commit"] {
        let rig = crate::branches::team();
        rig.sh("sed -i s/hello/bye/ src/app.sh tests/app.sh").ok();
        rig.person("approve --since main --tests-changed Meant --yes").ok();
        rig.commit();
        rig.sh("git checkout -q main && rm -r .pace/local").ok();
        rig.agent("a").run(&format!("git merge -q {merge} feature && {}", unseen("true")));
        assert!(!rig.pace("status").ok().stdout.contains("changed-tests"), "{merge}");
    }
}
