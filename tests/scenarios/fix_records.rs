//! The tracked record of a fix, and how little else pace adds to a diff.

use crate::rig::Rig;

const SCRIPT: &str = "sh -c 'sh ./make.sh'";

fn on_a_branch() -> Rig {
    let rig = Rig::project();
    rig.write("make.sh", "echo good > src/app.txt\n");
    rig.commit();
    rig.sh("git checkout -qb feature").ok();
    rig
}

fn records(rig: &Rig) -> String {
    rig.sh("cat .pace/fixes/* 2>/dev/null").stdout
}

#[test]
fn a_fix_leaves_nothing_uncommitted_however_the_agent_commits() {
    let edit = "sed -i s/bad/good/ src/app.txt";
    for commands in [
        vec![edit, "git add -A && git commit -qm fix", "pace done"],
        vec![edit, "git commit -qam fix", "pace done"],
        vec![edit, "pace done", "git add src/app.txt && git commit -qm fix"],
        vec![SCRIPT, "git commit -qam fix", "pace done"],
        vec![&format!("{edit} && git commit -qam fix"), "pace done"],
        vec![&format!("{SCRIPT} && git commit -qam fix"), "pace done"],
        vec![&format!("{SCRIPT} && pace done && git commit -qam fix")],
    ] {
        let rig = on_a_branch();
        let agent = rig.agent("one");
        agent.run("pace fix 'Make it good'");
        commands.iter().for_each(|command| drop(agent.run(command)));
        assert!(!agent.heard().contains("left out"), "{commands:?}");
        agent.stop().allowed();
        assert_eq!(rig.sh("git status --porcelain").stdout, "", "{commands:?}");
        assert_eq!(records(&rig).lines().count(), 1, "{commands:?}");
        rig.pace("check-complete --since main").ok().says("fix \"Make it good\": src/app.txt\n");
    }
}

#[test]
fn a_commit_of_named_files_is_told_how_to_take_the_record_along() {
    let edit = "sed -i s/bad/good/ src/app.txt";
    let commit = "git commit -qm fix src/app.txt";
    for before in [
        vec![edit, "pace done"],
        vec![edit, "pace done", "git commit -qm fix no-such-file"],
        vec![edit, "pace done", "git commit -qm other --allow-empty --only"],
        vec![SCRIPT],
    ] {
        let rig = on_a_branch();
        let agent = rig.agent("one");
        agent.run("pace fix 'Make it good'");
        before.iter().for_each(|command| drop(agent.shell(command)));
        let heard = agent.heard();
        assert!(!heard.contains("left out"), "{before:?}: {heard}");
        let told = agent.shell(commit).context;
        let (_, advice) = told.split_once("which CI reads. Run `").expect(&told);
        assert!(!agent.shell(advice.split('`').next().unwrap()).context.contains("left out"));
        assert_eq!(rig.sh("git status --porcelain").stdout, "", "{before:?}");
        rig.pace("check-complete --since main").says("fix \"Make it good\": src/app.txt\n");
    }
}

#[test]
fn a_person_may_commit_before_the_fix_is_closed() {
    for command in ["echo good > src/app.txt", SCRIPT] {
        let rig = on_a_branch();
        let agent = rig.agent("one");
        agent.run("pace fix Typo");
        agent.run(command);
        rig.commit();
        agent.run("pace done");
        assert_eq!(rig.sh("git status --porcelain").stdout, "", "{command}");
        rig.pace("check-complete --since main").ok().says("fix \"Typo\": src/app.txt\n");
    }
}

#[test]
fn a_fix_that_changed_nothing_or_became_a_plan_leaves_no_record() {
    let rig = on_a_branch();
    let agent = rig.agent("one");
    for command in ["pace fix Nothing", "echo 1 > try.py", "rm try.py"] {
        agent.run(command);
    }
    agent.stop().allowed();
    assert_eq!(records(&rig), "");
    for command in ["pace fix Larger", SCRIPT, "pace upgrade"] {
        agent.run(command);
    }
    assert_eq!(records(&rig), "");
}

#[test]
fn no_word_of_a_prompt_is_tracked() {
    for last in ["pace done", "pace upgrade", "pace decide key 'Keep the key in the vault'"] {
        let rig = on_a_branch();
        let agent = rig.agent("one");
        agent.prompt("quick fix: set the key to hunter2");
        agent.write("src/app.txt", "good").allowed();
        agent.run(last);
        rig.commit();
        rig.sh("git grep -i hunter || git ls-files | grep -i hunter").exits(1);
        rig.pace("report").ok().says("Change src/app.txt");
    }
}

#[test]
fn the_fixes_of_two_branches_merge_with_no_help_from_attributes() {
    let rig = on_a_branch();
    let fix = |name: &str| {
        format!(
            "pace fix {name} && echo 1 > src/{name} && pace done --unchecked Red && git add -A && git commit -qm {name}"
        )
    };
    rig.sh(&format!(
        "{} && git checkout -q main && {} && git merge -q feature -m merge",
        fix("first"),
        fix("second")
    ))
    .ok();
    rig.pace("report --since main~2").ok().says("2 fixes").says("Did not check the fix \"first\": Red");
}

#[test]
fn a_reviewer_sees_at_most_thirty_lines_of_a_plan_and_one_of_a_fix() {
    let rig = on_a_branch();
    let unfolded = || {
        rig.commit();
        let count = "git diff --name-only HEAD~1 -- .pace .planning | git check-attr --stdin linguist-generated \
            | sed -n 's/: linguist-generated: unspecified//p' | xargs cat | wc -l";
        rig.sh(count).ok().stdout.trim().parse::<usize>().unwrap()
    };
    rig.pace("new Export --goal 'Users can export.' --template empty").ok();
    rig.pace(
        "add Rows --task 'Write rows' --task 'Quote commas' --task 'Test it' --files 'src/**' --verify true",
    )
    .ok();
    rig.person("approve --yes").ok();
    rig.sh("pace start && seq 20 > src/rows.txt && pace done --all && pace close").ok();
    assert!((10..=30).contains(&unfolded()));
    rig.sh("ls .planning/.archive/*/findings.md").exits(2);
    rig.sh("pace fix Typo && sh make.sh && pace done").ok();
    assert_eq!(unfolded(), 1);
}

#[test]
fn doctor_names_an_ignore_rule_that_hides_the_ledgers() {
    let rig = Rig::planned();
    assert!(!rig.pace("doctor").stdout.contains("ignore rule"));
    rig.write(".gitignore", "build/\n*.jsonl\n");
    rig.pace("doctor").says("the ignore rule `*.jsonl` (.gitignore:2) keeps .planning/");
}

#[test]
fn one_command_may_open_a_fix_edit_and_commit() {
    for last in
        ["git commit -qam fix", "git commit -qam fix && pace done", "pace done && git commit -qam fix"]
    {
        let rig = on_a_branch();
        let agent = rig.agent("one");
        agent.run(&format!("pace fix Typo && sed -i s/bad/good/ src/app.txt && {last}"));
        agent.stop();
        assert_eq!(rig.sh("git status --porcelain").stdout, "", "{last}");
        rig.pace("check-complete --since main").ok().says("fix \"Typo\": src/app.txt\n");
    }
}
