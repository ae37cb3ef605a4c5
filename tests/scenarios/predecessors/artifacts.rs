//! PACEflow's artifacts, in place.

use super::{PACEFLOW, each};
use crate::rig::{CHECK, Rig};

const RUNNING: &str = "CHG-20261230-01";
const PLANNED: &str = "CHG-20261230-02";
const FILES: [&str; 4] = ["task.md", "implementation_plan.md", "walkthrough.md", "findings.md"];

fn today() -> String {
    jiff::Timestamp::now().strftime("%Y%m%d").to_string()
}

/// The artifacts in `dir`, for a snapshot.
fn artifacts(rig: &Rig, dir: &str) -> String {
    let files = FILES.map(|name| format!("==> {name} <==\n{}", rig.read(format!("{dir}{name}"))));
    rig.steady(&files.concat()).replace(&today(), "TODAY")
}

/// The sample, with a check that passes.
fn checked() -> Rig {
    let rig = Rig::holding(PACEFLOW);
    rig.write("src/app.txt", "good\n");
    rig.person(&format!("init --verify '{CHECK}'")).ok();
    rig
}

/// An empty project called `name`, whose user has the sample's vault.
fn beside_vault(name: &str) -> (Rig, std::path::PathBuf) {
    let mut rig = Rig::holding(PACEFLOW);
    let vault = rig.root.join("vault");
    rig.env.insert("PACE_VAULT_PATH".into(), vault.display().to_string());
    rig.root = rig.home.join(name);
    std::fs::create_dir_all(&rig.root).unwrap();
    (rig, vault)
}

#[test]
fn the_sample_gives_its_facts() {
    let rig = Rig::holding(PACEFLOW);
    rig.opens_untouched();
    let plan = rig.view("");
    assert_eq!(
        each(&plan["phases"], "id"),
        format!("CHG-20261220-01 HOTFIX-20261222-01 {RUNNING} {PLANNED}")
    );
    assert_eq!(each(&plan["phases"], "status"), "complete complete in_progress pending");
    let running = &plan["phases"][2];
    assert_eq!(each(&running["tasks"], "id"), "T-004 T-005 T-005.1 T-005.2 T-006 T-007 T-008");
    assert_eq!(
        each(&running["tasks"], "status"),
        "complete in_progress complete pending pending blocked skipped"
    );
    assert_eq!(each(&plan["awaiting"], "phase"), PLANNED);
    let told = rig.unstarted("new").start("startup").context;
    assert!(told.contains("SQLite") && told.contains("⚠️ 还没找到"), "{told}");
    assert_eq!(told.matches("Correction:").count(), 1, "{told}");
    assert!(told.contains("不要直接改正式数据 → 先在副本上跑"), "{told}");
    rig.write("task.md", rig.read("task.md").replace('\n', "\r"));
    assert_eq!(each(&rig.view("")["awaiting"], "phase"), PLANNED);
    rig.sh("git checkout task.md").ok();

    let agent = rig.agent("one");
    agent.write("src/search.py", "pass\n").allowed();
    agent.stop().refused_by("unfinished");
    agent.run(&format!("pace add 分页 --to {RUNNING}")).says("T-009");
}

#[test]
fn the_sample_is_carried_on_to_complete_with_every_artifact_in_step() {
    let rig = checked();
    let agent = rig.agent("one");
    agent.run(&format!("pace add 分页 --to {RUNNING} && pace done T-005.2 && pace skip T-007 没有词表"));
    assert!(agent.shell("pace done --all").allowed().context.contains("[pace: unarchived]"));
    insta::assert_snapshot!("done", artifacts(&rig, ""));

    agent.run("pace close").says("The rest stays open");
    agent.write("src/print.css", "").refused_by("no-active-work");
    agent.run(&format!("pace add 打印样式 --to {PLANNED}")).says("T-010");
    agent.run("pace approve");
    agent.run("pace start");
    agent.write("src/print.css", "").allowed();
    assert_eq!(rig.verdict(), 1);
    agent.run("pace done --all").says("ALL PHASES COMPLETE (1/1)");
    agent.run("pace close");
    assert!(!agent.stop().allowed().notice.contains("regressed"));
    assert_eq!(rig.verdict(), 0);
    insta::assert_snapshot!("closed", artifacts(&rig, ""));
    assert!(!rig.root.join(".planning").exists());
}

#[test]
fn a_new_project_gets_its_artifacts_when_it_first_needs_them() {
    for language in ["en", "zh"] {
        let rig = Rig::empty();
        rig.person(&format!("init --layout artifacts --language {language} --verify true")).ok();
        assert!(!rig.root.join("task.md").exists());
        let agent = rig.agent("one");
        agent
            .run("pace new Coupons --goal 'One an order.' --phase Table --phase Checkout")
            .says(&format!("CHG-{}-01", today()));
        agent.run("pace approve");
        agent.run("pace start T-001 && pace block 'Which currency?'");
        agent
            .run("pace add 'Hotfix: Lost carts' --task Restore --verify 'test -d .'")
            .says(&format!("HOTFIX-{}-01", today()));
        agent.run("pace new Coupons").says(&format!("CHG-{}-02", today()));
        insta::assert_snapshot!(language, artifacts(&rig, ""));
        // The same title does not bring the same approval.
        assert_eq!(rig.view("")["awaiting"].as_array().unwrap().len(), 2);
        agent.run(&format!("pace start CHG-{}-01", today()));
        assert!(!rig.read("task.md").contains("Which currency?") && rig.root.join("spec.md").exists());
    }
}

#[test]
fn a_marker_counts_for_its_own_change_alone() {
    let index = "- [/] CHG-20260102-01 New #change [tasks:: T-002~T-002]\n- [/] CHG-20260101-01 Old #change\n\n<!-- ARCHIVE -->\n";
    let (old, new) = ("### CHG-20260101-01: Old\n", "### CHG-20260102-01: New\n");
    for (tasks, waiting) in [
        (format!("{new}<!-- APPROVED -->\n- [/] T-002 b\n{old}- [/] T-001 a\n"), "CHG-20260101-01"),
        (format!("{new}- [/] T-002 b\n\n<!-- APPROVED -->\n\n{old}- [/] T-001 a\n"), "CHG-20260102-01"),
        (format!("<!-- APPROVED -->\n{new}- [/] T-002 b\n{old}- [/] T-001 a\n"), "CHG-20260101-01"),
        (format!("<!-- APPROVED -->\n- [/] T-002 b\n{old}- [/] T-001 a\n"), "CHG-20260101-01"),
        (
            format!("{new}```\n<!-- APPROVED -->\n```\n- [/] T-002 b\n{old}- [/] T-001 a\n"),
            "CHG-20260101-01 CHG-20260102-01",
        ),
    ] {
        let rig = Rig::empty();
        rig.write("implementation_plan.md", index);
        rig.write("task.md", format!("## 活跃任务\n{tasks}\n<!-- ARCHIVE -->\n{new}<!-- APPROVED -->\n"));
        assert_eq!(each(&rig.view("")["awaiting"], "phase"), waiting, "{tasks}");
    }
}

#[test]
fn after_the_first_opening_a_marker_proves_nothing() {
    let rig = checked();
    let agent = rig.agent("one");
    let group = format!("### {PLANNED}: 打印版式\n<!-- APPROVED -->\n- [/] T-009 样式\n\n<!-- ARCHIVE -->");
    agent.edit("task.md", "<!-- ARCHIVE -->", &group).refused_by("protected");
    rig.replace("task.md", "<!-- ARCHIVE -->", &group);
    rig.replace("task.md", "<!-- APPROVED -->", "<!-- APPROVED -->\n<!-- VERIFIED -->");
    rig.write(
        "task.md",
        rig.read("task.md").replace("- [/]", "- [x]").replace("- [ ]", "- [x]").replace("- [!]", "- [x]"),
    );
    rig.write(
        "implementation_plan.md",
        rig.read("implementation_plan.md").replace("- [/]", "- [x]").replace("- [ ]", "- [x]"),
    );
    rig.pace("check-complete").exits(1).says("has not run").says("is not approved");
}

#[test]
fn a_verified_marker_from_before_is_honoured() {
    let rig = Rig::empty();
    rig.write(
        "task.md",
        "### CHG-20260101-01: Old\n<!-- APPROVED -->\n<!-- VERIFIED -->\n- [x] T-001 a\n\n<!-- ARCHIVE -->\n",
    );
    rig.person("init --verify false").ok();
    rig.pace("check-complete").ok().says("unchecked");
    assert!(rig.unstarted("one").prompt("Hello.").context.contains("`pace close`"));
    rig.pace("close").ok();
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn archiving_by_hand_hides_no_unproven_work() {
    let archive = |rig: &Rig| {
        rig.replace("task.md", "<!-- ARCHIVE -->\n", "");
        rig.replace("task.md", "## 活跃任务\n", "## 活跃任务\n\n<!-- ARCHIVE -->\n");
    };
    let rig = checked();
    rig.person(&format!("skip {PLANNED}")).ok();
    archive(&rig);
    rig.replace("implementation_plan.md", "- [/]", "- [x]");
    rig.pace("check-complete").exits(1).says("has not run");

    let rig = checked();
    rig.person(&format!("skip {PLANNED}")).ok();
    rig.pace("done --all").ok();
    archive(&rig);
    rig.write("src/later.txt", "");
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn older_forms_are_read_and_kept() {
    let rig = Rig::empty();
    rig.write(".pace/config.toml", "approval = \"off\"\n");
    rig.write("task.md", "## 当前任务\n\n- [ ] T-001 a\n- [ ] b\n\n<!-- ARCHIVE -->\n");
    let index = "| ID | 标题 | 状态 |\n|---|---|---|\n| CHG-20260101-01 | 旧表格 | 📋 规划中 |\n\n- 🔄 CHG-20260101-02 旧列表\n\n<!-- ARCHIVE -->\n";
    rig.write("implementation_plan.md", index);
    assert_eq!(each(&rig.view("")["phases"], "status"), "pending pending in_progress");
    rig.pace("start TASKS").ok();
    for id in ["TASKS --all", "CHG-20260101-01", "CHG-20260101-02"] {
        rig.pace(&format!("done {id}")).ok();
    }
    assert_eq!(rig.read("implementation_plan.md"), index.replace("📋 规划中", "✅").replace("🔄", "✅"));
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn windows_files_give_the_same_result_and_keep_their_form() {
    let (plain, windows) = (checked(), checked());
    for name in FILES {
        windows.write(name, format!("\u{feff}{}", windows.read(name).replace('\n', "\r\n")));
    }
    for command in [
        "block Why?",
        "start CHG-20261230-01",
        "add More --to CHG-20261230-01",
        "done --all",
        "new Next --phase One",
        "approve -y",
        "close",
    ] {
        plain.person(command).ok();
        windows.person(command).ok();
    }
    let text = artifacts(&windows, "");
    assert_eq!(text.matches('\n').count() - FILES.len(), text.matches("\r\n").count());
    assert_eq!(text.matches('\u{feff}').count(), FILES.len());
    assert_eq!(text.replace(['\r', '\u{feff}'], ""), artifacts(&plain, ""));
}

#[test]
fn artifacts_in_a_vault_are_found_and_stray_writes_are_redirected() {
    let (rig, vault) = beside_vault("Shop API");
    let tasks = vault.join("projects/shop-api/task.md").display().to_string();
    let agent = rig.agent("one");
    assert!(agent.write("app.py", "").refused_by("no-active-work").contains("pace approve"));
    assert!(agent.write("task.md", "- [/] Anything\n").refused_by("wrong-place").contains(&tasks));
    agent.write(&tasks, "# Gone\n").refused_by("overwrite");
    agent.edit(&tasks, "优惠券表", "优惠券表和索引").allowed();
    agent.write(&tasks.replace("task.md", "ledger-pace.jsonl"), "").refused_by("protected");
    agent.run("pace approve");
    agent.run("pace start");
    agent.write("app.py", "").allowed();
    agent.run("pace done --all && pace close");
    assert_eq!(rig.verdict(), 0);
    assert!(!rig.root.join("task.md").exists() && rig.read(&tasks).contains("（无）"));
}

#[test]
fn two_projects_of_one_name_never_share_a_vault_directory() {
    let (mut rig, vault) = beside_vault("shop-api");
    rig.person("approve --yes").ok();
    rig.root = rig.home.join("elsewhere/shop-api");
    rig.write("README", "");
    assert!(rig.view("").is_null());
    rig.pace("init --layout artifacts").ok();
    rig.pace("new Other").ok();
    assert_eq!(each(&rig.view("")["phases"], "title"), "Other");
    assert_eq!(std::fs::read_dir(vault.join("projects")).unwrap().count(), 2);
}

#[test]
fn a_repository_cannot_choose_the_vault() {
    let (mut rig, vault) = beside_vault("shop-api");
    let setting = format!("vault = {:?}\n", vault.display().to_string());
    rig.env.clear();
    rig.write(".pace/config.toml", &setting);
    assert!(!rig.pace("status").stdout.contains("优惠券"));
    rig.write(".pace/config.toml", "");
    rig.write(rig.home.join(".config/pace/config.toml"), setting);
    rig.pace("status").says("优惠券");
}

#[test]
fn artifacts_under_projects_belong_to_the_project_around_them() {
    let rig = Rig::holding(PACEFLOW);
    rig.sh("rm -r .pace && mkdir -p src projects/project && mv *.md projects/project").ok();
    for dir in [".", "src", "projects/project"] {
        assert_eq!(rig.pace(&format!("-C {dir} status --json")).json()["root"], rig.root.to_str().unwrap());
    }
    rig.agent("one").write("walkthrough.md", "").refused_by("wrong-place");
}

#[test]
fn other_files_of_the_same_names_turn_nothing_on() {
    let rig = Rig::empty();
    for name in FILES.into_iter().chain(["spec.md"]) {
        rig.write(name, "# Notes\n\n- [/] Something\n");
    }
    let before = rig.files();
    assert_eq!(rig.pace("status --json").json()["activation"], "absent");
    rig.agent("one").write("task.md", "# Notes\n\n- [/] Something\n").quiet();
    assert_eq!(rig.files(), before);
}

#[test]
fn git_sees_the_settings_and_decisions_but_no_state() {
    let rig = checked();
    rig.pace("decide storage 'Keep SQLite'").ok();
    let status = rig.sh("git status --porcelain -uall .pace").ok().stdout;
    assert_eq!(
        status,
        "?? .pace/.gitignore\n?? .pace/config.toml\n?? .pace/decisions/storage.md\n?? .pace/synced-plans\n"
    );
}

#[test]
fn a_pull_request_is_judged_by_the_changes_that_it_moved() {
    let rig = checked();
    rig.commit();
    rig.sh("git checkout -qb work").ok();
    rig.pace("done T-006").ok();
    rig.pace("check-complete --since main --run").ok().says("it has no phase");
    rig.pace("done --all").ok();
    rig.pace("check-complete --since main --run").ok().says("(1/1)");
    rig.pace("check-complete task.md").exits(1).says("(3/4 phases complete)");
}

#[test]
fn an_accepted_plan_approves_no_other_change() {
    let rig = checked();
    let plan = serde_json::json!({ "plan": "# Export\n\n## Step 1: Write\n\n## Step 2: Test\n" });
    rig.agent("one").tool("ExitPlanMode", plan, || None).allowed();
    assert_eq!(rig.view("")["phases"][4]["title"], "Export");
    assert_eq!(each(&rig.view("")["awaiting"], "phase"), PLANNED);
}

#[test]
fn eager_activation_warns_twice_and_then_wants_a_plan() {
    let eager = |rig: &Rig| rig.write(rig.home.join(".config/pace/config.toml"), "activation = \"eager\"\n");
    let rig = Rig::empty();
    eager(&rig);
    let agent = rig.agent("one");
    for name in ["a.py", "b.py"] {
        assert!(agent.write(name, "").allowed().context.contains("third code file"));
    }
    agent.write("a.py", "pass\n").quiet();
    assert!(!rig.root.join(".pace").exists());
    agent.write("c.py", "").refused_by("no-active-work");
    agent.run("pace fix 'One more'");
    agent.write("c.py", "").allowed();

    let rig = Rig::holding(super::SUPERPOWERS);
    rig.agent("one").write("src/bucket.py", "").quiet();
    eager(&rig);
    assert!(rig.agent("two").write("src/limit.py", "").refused_by("no-active-work").contains("pace import"));
}

#[test]
fn the_recap_reads_the_walkthrough_from_its_newest_day() {
    let rig = Rig::holding(PACEFLOW);
    rig.pace("note 'Tried the page'").ok();
    let recap = rig.pace("recap --json").ok().json();
    assert!(recap["done"][0].as_str().unwrap().ends_with("Tried the page"), "{recap}");
}
