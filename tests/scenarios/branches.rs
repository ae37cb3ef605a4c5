//! Honest branches, each of which passes CI in a fresh clone.

use crate::rig::{Ran, Rig};

/// A project with a test, and a plan of three phases on main. The branch `feature` is checked out.
pub fn team() -> Rig {
    let rig = Rig::holding(
        "==> src/app.sh <==\necho hello\n==> tests/app.sh <==\ntest \"$(sh src/app.sh)\" = hello\n\
        ==> README.md <==\nA greeter.\n==> package.json <==\n{\"dependencies\": {\"left\": \"1.0.0\"}}\n",
    );
    rig.pace("init --verify 'sh tests/app.sh'").ok();
    rig.pace("new Greeting --phase One --phase Two --phase Three").ok();
    rig.person("approve --yes").ok();
    rig.commit();
    rig.sh("git checkout -qb feature").ok();
    rig
}

impl Rig {
    /// Commits, and runs `command` in a fresh clone.
    pub fn in_clone(&self, command: &str) -> Ran {
        self.commit();
        self.sh(&format!("rm -rf ../ci && git clone -q . ../ci && cd ../ci && {command}"))
    }

    fn ci(&self) -> Ran {
        self.in_clone("pace check-complete --since origin/main --run")
    }
}

/// What the shell scripts below may call.
const STEPS: &str = r#"set -e
save() { git add -A; git commit -qm "$1"; }
phase() { pace start $1; echo "part $1" > src/part$1.sh; pace done $1; save "phase $1"; }
fix() { pace fix "$1"; echo "$1" > "src/$1.sh"; pace done; save "$1"; }
on_main() { git checkout -q main; "$@"; git checkout -q feature; }
"#;

macro_rules! pass_with_nobody_asked {
    ($($name:ident: $script:literal => $says:literal,)*) => {$(
        #[test]
        fn $name() {
            let rig = team();
            rig.sh(&format!("{STEPS}{}", $script)).ok();
            rig.ci().ok().says($says);
        }
    )*};
}

pass_with_nobody_asked! {
    a_persons_commit: "echo '# By hand' >> src/app.sh" => "1 unplanned file",
    fixes_alone: "fix first; fix second" => "The branch passes: it has no phase, and 1 check passed\n",
    one_phase_of_three: "phase 1" => "(1/1): the branch passes; 1 check passed\n",
    a_whole_plan_closed: "phase 1; phase 2; phase 3; pace close" => "(3/3): the branch passes; 1 check passed\n",
    a_squash: "phase 1; phase 2; git reset -q --soft main" => "(2/2): the branch passes; 1 check passed\n",
    a_rebase: "phase 2; on_main phase 1; git rebase -q main" => "(1/1): the branch passes; 1 check passed\n",
    a_merge_of_main: "phase 2; on_main phase 1; git merge -q main -m merge" => "(1/1): the branch passes; 1 check passed\n",
    a_merge_of_main_with_new_settings_and_a_phase_in_progress:
        "phase 2; move() { pace settings fix_files 5; pace start 1; save start; }; on_main move; git merge -q main -m merge"
        => "(1/1): the branch passes; 1 check passed\n",
    a_revert_of_its_own_work: "phase 1; git revert --no-edit HEAD" => "it has no phase",
    a_revert_of_a_phase_on_main:
        "work() { pace start 1; save start; phase 1; }; on_main work; git merge -q main; git revert --no-edit HEAD"
        => "it has no phase",
    a_revert_of_the_commit_that_brought_the_plan:
        "git checkout -q main; git reset -q --soft HEAD~1; git reset -q -- .planning; git commit -qm settings; phase 1
        git checkout -qB feature; git revert --no-edit HEAD" => "it has no phase",
    a_docs_change: "echo More. >> README.md" => "unplanned: README.md",
    a_dependency_bump: "sed -i s/1.0.0/1.1.0/ package.json; echo {} > package-lock.json" => "2 unplanned files",
    a_draft_plan: "pace new Later --phase Someday" => "it has no phase",
}

#[test]
fn a_deliberate_change_of_behaviour_passes_after_one_command() {
    let rig = team();
    rig.sh("sed -i s/hello/goodbye/ src/app.sh tests/app.sh").ok();
    rig.ci().exits(1).says("tests/app.sh:1: the check").says("`pace approve --since origin/main`");
    rig.pace("report").ok().says("with lines changed or removed\n\n- `tests/app.sh` +1 −1");
    let labelled = "pace check-complete --since origin/main --run --format github --tests-changed 'Labelled by a reviewer'";
    let ran = rig.in_clone(&format!("GITHUB_STEP_SUMMARY=../summary.md {labelled}")).ok();
    ran.says("::warning file=tests/app.sh,line=1,title=pace::the tests changed")
        .says("Labelled by a reviewer");
    assert!(rig.read("../summary.md").contains("+ test \"$(sh src/app.sh)\" = goodbye"));

    rig.person("approve --since --yes --tests-changed 'We part now'")
        .ok()
        .says("+ test \"$(sh src/app.sh)\" = goodbye");
    rig.ci().ok().says("accepted by dev: We part now");
    rig.in_clone("pace report").ok().says("### Needs a look\n\n#### Changed expectations");
    rig.sh("sed -i s/goodbye/later/ src/app.sh tests/app.sh").ok();
    rig.ci().exits(1);
}

#[test]
fn a_change_of_test_runner_passes_after_one_command() {
    let rig = team();
    rig.write("run-tests.sh", "for test in spec/*.sh; do sh $test || exit 1; done\n");
    rig.sh("git mv tests spec && sed -i 's,sh tests/app.sh,sh run-tests.sh,' .pace/config.toml").ok();
    rig.ci().exits(1).says("`pace approve --since origin/main`");
    rig.person("approve --since --yes").ok();
    rig.ci().ok().says("dev changed the setting verify");
}

#[test]
fn work_keeps_a_file_that_was_renamed_afterwards() {
    let rig = team();
    rig.sh(&format!("{STEPS}phase 1; fix small; git mv src/part1.sh src/one.sh; save moved; git mv src/small.sh src/tiny.sh")).ok();
    let report = rig.pace("report --since main").ok().says("src/one.sh").says("src/tiny.sh").stdout;
    assert!(!report.contains("reverted") && !report.contains("Unplanned"), "{report}");
}

#[test]
fn work_does_not_get_a_file_that_left_the_name_of_one_of_its_own() {
    let rig = team();
    let work = "pace fix New; echo 'echo hello # new' > src/app.sh; rm package.json; pace done";
    rig.sh(&format!("{STEPS}git mv src/app.sh src/old.sh; save moved; {work}")).ok();
    rig.pace("check-complete --since main").says("unplanned: src/old.sh");
}

#[test]
fn a_skip_that_is_only_added_leads_the_report() {
    let rig = team();
    rig.sh("sed -i '1i exit 0' tests/app.sh").ok();
    rig.in_clone("pace report --since origin/main").ok().says("tests/app.sh has a new marker");
}

#[test]
fn the_summary_of_a_run_names_tests_that_were_skipped_or_cut() {
    let rig = team();
    rig.sh("echo 'exit 0' > tests/app.sh").ok();
    rig.in_clone(
        "GITHUB_STEP_SUMMARY=../summary.md pace check-complete --since origin/main --run --format github",
    );
    let summary = rig.read("../summary.md");
    assert!(
        summary.contains("tests/app.sh has a new marker") && summary.contains("`tests/app.sh` +1 −1"),
        "{summary}"
    );
}

#[test]
fn a_changed_decision_record_is_reported_and_gets_the_check_of_its_path() {
    let rig = team();
    let check = r#"printf '[checks]\n"docs/adr/**" = "grep -q Status docs/adr/*"\n' >> .pace/config.toml"#;
    rig.sh(&format!("{STEPS}git checkout -q main; {check}; save check; git checkout -qB feature")).ok();
    rig.write("docs/adr/0001-queue.md", "# 1. Use a queue\n");
    rig.ci().exits(1).says("grep -q Status");
    rig.in_clone("pace report --since origin/main").ok().says("`docs/adr/0001-queue.md`");
}

#[test]
fn a_branch_from_before_a_rule_is_judged_by_that_rule() {
    let rig = team();
    let tighten =
        "tighten() { echo 'unplanned = \"fail\"' >> .pace/config.toml; save rule; }; on_main tighten";
    rig.sh(&format!("{STEPS}{tighten}; echo '# By hand' >> src/app.sh")).ok();
    rig.ci().exits(1).says("the base has since changed unplanned").says("`git merge origin/main`");
}

#[test]
fn a_branch_from_before_pace_cannot_bring_settings_of_its_own() {
    let rig = Rig::holding("==> src/app.sh <==\necho hello\n");
    let base = "git branch feature; pace init --verify 'grep -q hello src/app.sh'; save pace; git checkout -q feature";
    rig.commit();
    rig.sh(&format!("{STEPS}{base}; rm -rf .pace; pace init --verify true; echo broken > src/app.sh")).ok();
    rig.ci().exits(1).says("the branch changes the setting verify");
}
