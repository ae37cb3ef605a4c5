//! `check-complete` in CI.

use crate::rig::{CHECK, Rig};

/// A plan on main, and a branch that has completed its first phase.
fn branch() -> Rig {
    let rig = Rig::planned();
    rig.commit();
    rig.sh("git checkout -qb feature").ok();
    rig.write("src/app.txt", "good");
    rig.pace("done 1").ok();
    rig.commit();
    rig
}

const RECIPE: &str = "check-complete --since main --run";

#[test]
fn the_recipe_judges_the_branchs_phases_in_a_fresh_clone_and_writes_nothing() {
    let mut rig = branch();
    rig.sh("git clone -q . ../ci && git -C ../ci branch -q main origin/main").ok();
    rig.root = rig.root.with_file_name("ci");
    let before = rig.files();
    rig.pace(RECIPE).ok().says("ALL PHASES COMPLETE (1/1)");
    assert_eq!(rig.files(), before);
    rig.pace("check-complete").exits(1);
}

#[test]
fn a_branch_that_moved_no_phase_passes() {
    let rig = Rig::planned();
    rig.write("src/app.txt", "good");
    rig.commit();
    rig.write("README.md", "docs");
    rig.pace(RECIPE).ok();
}

#[test]
fn a_started_phase_fails_the_branch() {
    let rig = branch();
    rig.pace("start 2").ok();
    rig.pace(RECIPE).exits(1).says("phase 2 \"Two\" is in progress");
}

#[test]
fn running_trusts_no_recorded_result() {
    let rig = Rig::planned();
    rig.pace("settings verify 'test -f build/only-here'").ok();
    rig.commit();
    rig.write("build/only-here", "");
    rig.sh("git checkout -qb feature && pace done 1 && rm -r build").ok();
    rig.pace("check-complete --since main").ok();
    rig.pace(RECIPE).exits(1).says("failed");
}

#[test]
fn a_closed_plan_counts_unless_it_was_abandoned() {
    let rig = branch();
    rig.sh("pace done 2 && pace close").ok();
    rig.pace(RECIPE).ok().says("(2/2)");
    rig.write("notes.txt", "added afterwards");
    rig.pace("check-complete --since main").exits(1).says("`--run`");
    rig.pace(RECIPE).ok();
    rig.write("src/app.txt", "broken afterwards");
    rig.pace(RECIPE).exits(1);

    let rig = branch();
    rig.pace("start 2").ok();
    rig.person("close --abandon").ok();
    rig.pace(RECIPE).ok().says("it has no phase, and 1 check passed");
}

#[test]
fn an_unknown_base_is_an_error() {
    branch().pace("check-complete --since no-such-branch").exits(2).says("no-such-branch");
}

#[test]
fn the_formats() {
    let rig = branch();
    let line = rig.read(rig.plan()).lines().position(|line| line.contains("Phase 2: Two")).unwrap() + 1;
    let annotation = format!("::error file={},line={line},title=pace::", rig.plan());
    rig.pace("check-complete --format github").exits(1).says(&annotation);
    let json = rig.pace("check-complete --format json").exits(1).json();
    assert_eq!(json, rig.pace("check-complete --json").json());
    assert_eq!(
        (&json["verdict"], &json["total"], &json["complete"]),
        (&"incomplete".into(), &2.into(), &1.into())
    );
    assert_eq!(json["phases"][1]["line"], line);
}

#[test]
fn any_other_markdown_is_judged_by_its_text_alone() {
    let rig = Rig::planned();
    rig.write("docs/a.md", "## Phase 1: Bake ✅\n");
    rig.write("docs/b.md", "Only prose.\n");
    rig.pace("check-complete docs/a.md").ok().says("ALL PHASES COMPLETE (1/1)");
    rig.pace("check-complete docs/b.md").exits(3);
    rig.pace("check-complete docs/c.md").exits(2);
    rig.write(rig.plan(), rig.read(rig.plan()).replace("pending", "complete"));
    rig.pace(&format!("check-complete {}", rig.plan())).exits(1).says("has not run");
}

#[test]
fn a_phase_merged_into_a_closed_plan_is_not_complete() {
    let rig = branch();
    rig.sh("pace done 2 && git add -A && git commit -qm two && git checkout -qb more && pace add Three").ok();
    rig.sh("git commit -qam three && git checkout -q feature && pace close").ok();
    rig.commit();
    rig.sh("git merge -q more || git add -A").ok();
    rig.pace("check-complete").exits(1).says("phase 3 \"Three\" is pending");
}

#[test]
fn a_phase_that_the_branch_reopened_for_one_more_task_is_judged() {
    let rig = branch();
    rig.sh("git checkout -qb later && pace add More --to 1 && pace done 1 --all").ok();
    rig.write("src/app.txt", "broken afterwards");
    rig.pace("check-complete --since feature --run").exits(1).says("failed");
}

#[test]
fn an_empty_plan_among_others_is_named() {
    let rig = branch();
    rig.pace("done 2").ok();
    rig.write(".planning/notes/task_plan.md", "Only prose.\n");
    rig.pace("check-complete --all").exits(1).says("notes/task_plan.md: it has no phases");
}

#[test]
fn a_branch_cannot_make_approved_work_disappear() {
    for (change, code) in [
        ("git rm -rq .planning/2*", 1),
        ("mkdir .planning/.archive && git mv .planning/2* .planning/.archive", 1),
        (
            "git rm -q .planning/2*/ledger-pace.jsonl && sed -i '/Phase 2/,/Status/d' .planning/2*/task_plan.md",
            1,
        ),
        ("git rm -rq .planning/2* && pace new Other --phase One --phase Two", 1),
        ("git mv .planning/2* .planning/renamed", 0),
        ("pace done 2 && pace close", 0),
    ] {
        let rig = branch();
        rig.sh(&format!("git checkout -qb later && {change}")).ok();
        let ran = rig.pace("check-complete --since feature --run").exits(code);
        assert_eq!(ran.stdout.contains("phase 2 \"Two\" is unfinished"), code == 1, "{change}: {ran:?}");
    }
}

#[test]
fn a_branch_may_delete_a_finished_plan_or_a_draft() {
    let rig = branch();
    rig.sh("pace done 2 && pace new Draft --phase Three").ok();
    rig.commit();
    rig.sh("git checkout -qb later && git rm -rq .planning/2*").ok();
    rig.pace("check-complete --since feature").ok();
}

#[test]
fn a_phase_that_the_branch_did_again_is_judged_though_it_reads_the_same() {
    let rig = branch();
    let text = rig.read(rig.plan());
    rig.sh("git checkout -qb later && pace start 1 && pace done 1").ok();
    rig.write(rig.plan(), text);
    rig.write("src/app.txt", "broken afterwards");
    rig.pace("check-complete --since feature --run").exits(1).says("failed");
}

#[test]
fn a_change_that_the_branch_finished_and_archived_is_judged_and_an_earlier_one_is_not() {
    let rig = Rig::project();
    rig.pace("settings layout artifacts").ok();
    rig.write("src/app.txt", "good");
    for title in ["First", "Second"] {
        rig.commit();
        rig.sh(&format!("git checkout -qb {title} && pace new {title} --phase {title}")).ok();
        rig.person("approve --yes").ok();
        rig.sh("pace start && pace done --all && pace close").ok();
    }
    rig.pace("check-complete --since First --run").ok().says("(1/1)");
    rig.write("src/app.txt", "broken afterwards");
    rig.pace("check-complete --since First --run").exits(1).says("\"Second\" failed");
}

#[test]
fn a_checklist_is_counted_in_tasks_under_the_usual_first_line() {
    let rig = Rig::empty();
    rig.write("list.md", "- [x] Mix\n- [ ] Bake\n");
    let lines = "Task in progress (0/0 phases complete)\n  a checklist with no phases: 1/2 tasks done\n";
    rig.pace("check-complete list.md").exits(1).says(lines).says("task 2 \"Bake\" is open");
}

#[test]
fn a_pass_that_a_later_formatter_voids_is_run_again() {
    for command in ["check-complete --run", "verify"] {
        let rig = Rig::project();
        rig.write("src/app.txt", "good");
        rig.sh("pace new Feature --phase One && pace add Two --verify 'touch src/formatted'").ok();
        rig.person("approve --yes").ok();
        rig.sh("pace done 1 && pace done 2 && rm src/formatted && echo more >> src/app.txt").ok();
        rig.pace(command).ok().says("ALL PHASES COMPLETE");
    }
}

#[test]
fn a_phase_in_progress_at_the_base_may_go_on_but_not_be_put_away() {
    for (change, code) in [
        ("pace add Task --to 2 && pace done 2.1", 0),
        ("git mv .planning/2* .planning/renamed", 0),
        ("mkdir .planning/.archive && git mv .planning/2* .planning/.archive", 1),
    ] {
        let rig = branch();
        rig.pace("start 2").ok();
        rig.commit();
        rig.sh(&format!("git checkout -qb later && {change}")).ok();
        rig.pace("check-complete --since feature --run").exits(code);
    }
}

#[test]
fn a_closing_verdict_speaks_only_for_the_phases_that_it_judged() {
    let rig = branch();
    rig.sh("pace done 2 && pace close && echo later >> src/app.txt && pace check-complete").ok();
    rig.sh(
        r"printf '\n### Phase 3: Three\n- **Status:** complete\n' | tee -a .planning/.archive/*/task_plan.md",
    )
    .ok();
    let ran = rig.pace("check-complete").exits(1).says("phase 3 \"Three\" is not approved");
    rig.sh(ran.stdout.split('`').nth(1).unwrap()).ok();
    rig.person("approve --yes").ok();
    rig.sh("pace done 4 && pace close").ok();
}

#[test]
fn the_projects_check_runs_with_no_plan_and_the_verdict_comes_last() {
    let rig = Rig::project();
    rig.pace(&format!("settings verify 'printf noise; {CHECK}'")).ok();
    rig.sh("git commit -qam noisy && git checkout -qb feature && echo worse > src/app.txt").ok();
    let shown =
        rig.sh(&format!("pace {RECIPE} 2>&1")).exits(1).says("noise\n  unplanned: src/app.txt\n").stdout;
    assert_eq!(shown.lines().last(), Some("The branch fails, for 1 reason above"));
    rig.pace("check-complete --since")
        .ok()
        .says("Nothing was judged: the branch has no phase, and no check was run");
    rig.write("src/app.txt", "good");
    rig.pace(RECIPE).ok().says("The branch passes: it has no phase, and 1 check passed; 1 unplanned file");
}

#[test]
fn unplanned_files_fail_where_the_base_says_so() {
    let rig = Rig::planned();
    rig.pace("settings unplanned fail").ok();
    rig.commit();
    rig.sh("git checkout -qb feature && pace start 1 && echo good > src/app.txt && pace done 1").ok();
    rig.pace(RECIPE).ok().says("phase 1 \"One\" of").says(": src/app.txt\n");
    rig.sh("echo mine > src/mine.txt && pace settings unplanned list && mkdir src/.pace && touch src/.pace/config.toml").ok();
    rig.pace(RECIPE).exits(1).says("src/mine.txt: no fix or phase changed this file");
}

#[test]
fn a_branch_is_judged_by_the_settings_of_its_base_until_a_person_agrees() {
    for change in [
        "echo 'approval = \"off\"' >> .pace/config.toml",
        "pace settings strictness advise",
        "touch .pace/disabled && git add -f .pace/disabled",
        "git rm -q .pace/config.toml",
    ] {
        let rig = Rig::project();
        rig.sh("echo good > src/app.txt && git checkout -qb feature && pace new Feature --phase One").ok();
        rig.replace(rig.plan(), "pending", "complete");
        rig.sh(change).ok();
        rig.pace(RECIPE).exits(1).says("is not approved").says("is judged by the old one");
        rig.pace("approve --since main --yes").exits(1).says("only a person");
    }
    let rig = Rig::project();
    rig.sh("git checkout -qb feature && pace settings verify true").ok();
    rig.pace(&format!("{RECIPE} --format github"))
        .exits(1)
        .says("::warning file=.pace/config.toml,")
        .says("`pace approve --since main`");
    rig.person("approve --since main --yes").ok().says("to \"true\"");
    rig.pace(RECIPE).ok().says("dev changed the setting verify");
    // A yes is to one value, and to one branch.
    rig.pace("settings verify 'true again'").ok();
    rig.pace(RECIPE).exits(1);
    rig.sh("pace settings verify false && git add -A && git commit -qm next && git checkout -qb later && pace settings verify true").ok();
    rig.pace("check-complete --since feature --run").exits(1);
    rig.person("settings verify 'true at last'").ok();
    rig.pace("check-complete --since feature --run").ok();
}

#[test]
fn a_base_with_no_settings_uses_the_branchs_and_no_project_is_an_error() {
    let rig = Rig::holding("==> a.txt <==\n1\n");
    rig.sh("git checkout -qb feature && echo 2 > a.txt").ok();
    rig.pace(RECIPE).exits(2).says("no pace project");
    rig.pace("init --verify false").ok();
    rig.pace(RECIPE).exits(1).says("the check `false`");
}

#[test]
fn a_phase_with_a_change_or_a_failed_run_is_judged_whatever_its_status() {
    for (work, says) in [
        ("pace start 1 && echo good > src/app.txt", "has a change"),
        ("pace start 1 && echo good > src/app.txt && pace block Why", "has a change"),
        ("pace start 1 && echo good > src/app.txt && pace done 1", "has a change"),
        ("pace start 1 && ! pace done 1", "failed its check"),
    ] {
        let rig = Rig::planned();
        rig.commit();
        let pending = rig.read(rig.plan());
        rig.sh(&format!("git checkout -qb feature && {work}")).ok();
        rig.write(rig.plan(), pending);
        rig.sh("rm -r .pace/local").ok();
        rig.pace("check-complete --since main").exits(1).says(says);
    }
}

#[test]
fn an_open_box_that_the_branch_added_outside_every_phase_counts() {
    let rig = branch();
    rig.pace("done 2").ok();
    rig.write(rig.plan(), rig.read(rig.plan()) + "\n## Remaining\n- [ ] Escape quotes\n");
    rig.pace(RECIPE).exits(1).says("Escape quotes\" is open, outside every phase");
    rig.commit();
    rig.sh("git checkout -qb later").ok();
    rig.replace(rig.plan(), "Make it good.", "Make it good.\n");
    rig.pace("check-complete --since feature --run").ok();
}

#[test]
fn shallow_and_partial_clones_work_or_name_the_fetch_that_mends_them() {
    for (options, is_enough) in [
        ("--filter=blob:none", true),
        ("--filter=tree:0", true),
        ("--filter=blob:none -c remote.origin.uploadpack=git-upload-pack", false),
        ("--depth 1", false),
        ("--single-branch", false),
    ] {
        let mut rig = branch();
        rig.sh(&format!(
            "git config uploadpack.allowFilter true && git clone -q {options} \"file://$PWD\" ../ci"
        ))
        .ok();
        rig.root = rig.root.with_file_name("ci");
        if !is_enough {
            let ran = rig.pace("check-complete --since origin/main --run").exits(2);
            rig.sh(ran.stderr.split("hint:").nth(1).unwrap().split('`').nth(1).unwrap()).ok();
        }
        rig.pace("check-complete --since origin/main --run").ok().says("(1/1)");
        rig.pace("report --since origin/main").ok().says("Plan: Feature");
    }
}

#[test]
fn a_repositorys_first_commit_has_a_verdict() {
    let rig = branch();
    rig.sh("rm -rf .git && git init -q && git add -A").ok();
    rig.pace("check-complete --since HEAD --git-hook").ok().says("(1/1)");
    rig.commit();
    for base in ["HEAD~1", &"0".repeat(40)] {
        rig.pace(&format!("check-complete --since {base} --run")).ok().says("(1/1)");
    }
    rig.pace("check-complete --since HEAD~2").exits(2);
}

#[test]
fn every_project_below_is_judged_from_above() {
    let rig = Rig::holding("==> api/a.txt <==\ngood\n==> web/a.txt <==\ngood\n");
    rig.sh("for dir in api web; do (mkdir $dir/.pace && echo 'verify = \"grep -q good a.txt\"' > $dir/.pace/config.toml); done").ok();
    rig.commit();
    rig.sh(
        "git checkout -qb feature && touch shared.txt && cd web && pace new Site --phase Page && pace start",
    )
    .ok();
    let annotated = rig
        .pace(&format!("{RECIPE} --format github"))
        .exits(1)
        .says("1 file changed outside every pace project");
    annotated.says("::error file=web/.planning/");
    rig.sh("rm -r web/.planning && echo bad > api/a.txt").ok();
    rig.pace(RECIPE).exits(1).says("unplanned: api/a.txt").says("api/: the check");
    rig.pace(&format!("-C web {RECIPE}")).ok();
    rig.sh("git rm -rq api/.pace").ok();
    rig.pace(RECIPE).exits(1);
    rig.pace(&format!("-C api {RECIPE}")).exits(1);
}

#[test]
fn a_git_hook_runs_the_checks_that_are_stale_and_leaves_a_merges_phases_to_their_branch() {
    const HOOK: &str = "check-complete --since HEAD --git-hook";
    let rig = branch();
    rig.sh("pace done 2 && pace close && echo later > notes.txt").ok();
    rig.pace(HOOK).ok().says("1 check passed");
    rig.write("src/app.txt", "broken afterwards");
    rig.pace(HOOK).exits(1).says("failed");

    let rig = branch();
    rig.sh("pace start 2 && git commit -qam start && git checkout -q main && pace add Task --to 1 && git commit -qam task").ok();
    rig.sh(
        "git merge -q --no-commit feature || { git checkout -q feature -- '*task_plan.md' && git add -A; }",
    )
    .ok();
    rig.pace(HOOK).ok().says("Nothing was judged");
}
