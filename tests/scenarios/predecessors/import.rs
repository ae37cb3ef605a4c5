//! `pace import`, `init --migrate`, and pm's names for commands.

use serde_json::{Value, json};

use super::{PACEFLOW, PM, SUPERPOWERS, each, ticked};
use crate::rig::Rig;

const PLAN: &str = "docs/plans/2026-12-28-rate-limit.md";

fn edit_store(rig: &Rig, edit: impl FnOnce(&mut Value)) {
    let mut store = serde_json::from_str(&rig.read(".pm/data.json")).unwrap();
    edit(&mut store);
    rig.write(".pm/data.json", store.to_string());
}

#[test]
fn a_dry_run_and_a_second_run_write_nothing_and_the_source_stays() {
    for sample in [PM, SUPERPOWERS] {
        let rig = Rig::holding(sample);
        rig.opens_untouched();
        let source = rig.files();
        let promised = rig.pace("import --dry-run --json").ok().json();
        assert!(rig.files() == source);
        let imported = rig.pace("import --json").ok().json();
        assert_eq!(
            (&promised["plans"], &promised["decisions"]),
            (&imported["plans"], &imported["decisions"])
        );
        let after = rig.files();
        assert!(source.iter().all(|(path, bytes)| after[path] == *bytes));
        rig.pace(&format!("import {}", if sample == PM { ".pm" } else { PLAN }))
            .ok()
            .says("Already imported");
        assert!(rig.files() == after);
    }
}

#[test]
fn a_pm_store_comes_across_whole_and_is_carried_on_to_complete() {
    let rig = Rig::holding(PM);
    rig.write(".pm/doctrines/sizing.md", "Keep it tiny.\n");
    let summary = rig.person("init --migrate --verify true").ok().stdout;
    let summary: Vec<_> =
        summary.lines().skip(2).take_while(|line| !line.starts_with("Claude Code")).collect();
    let steady =
        |text: &str| rig.steady(text).replace("2027-01-02T07:15:", "THEN:").replace("2027-01-02", "DATE");
    insta::assert_snapshot!("pm", steady(&format!("{}\n\n{}", summary.join("\n"), rig.read(rig.plan()))));
    assert!(rig.read(rig.plan_file("findings.md")).contains("Fall back to initials"));
    assert!(rig.read(rig.plan_file("progress.md")).contains("The library drops the rotation too"));
    rig.pace("ledger show").says("2027-01-02T07:15:30Z pm progress: started: Accept the upload");
    rig.pace("why 界面文案").ok().says("方便翻译");
    rig.pace("why pictures").ok().says("Keep all file access behind the storage module");
    rig.pace("doctrine sizing").ok().says("Keep it tiny.");

    let agent = rig.agent("one");
    agent.write("src/resize.ts", "").refused_by("unapproved");
    agent.run("pace approve");
    agent.write("src/resize.ts", "").allowed();
    agent.run("pace done 1 --all && pace start 2 && pace done 2 --all");
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn swept_work_is_not_done_and_real_work_is() {
    let rig = Rig::holding(PM);
    edit_store(&rig, |store| {
        store["features"][0]["status"] = "done".into();
        for (task, id) in [(1, "moDW80Ow"), (2, "sL3wnz8i")] {
            store["features"][0]["phases"][0]["tasks"][task]["status"] = "done".into();
            store["features"][0]["phases"][0]["tasks"][task]["note"] = "Its own note".into();
            let swept = json!({ "taskId": id, "action": "completed", "note": "swept", "at": "2027-01-03T00:00:00.000Z" });
            store["log"].as_array_mut().unwrap().push(swept);
        }
    });
    let plans = rig.pace("import --json").ok().json()["plans"].clone();
    let plan = |index: usize| format!("--plan {}", plans[index]["id"].as_str().unwrap());
    assert_eq!(each(&rig.view(&plan(0))["phases"][0]["tasks"], "status"), "complete pending blocked");
    assert_eq!(
        each(&rig.view(&plan(2))["phases"], "title"),
        "Tidy the footer links Sessions expire too early"
    );
    assert_eq!(ticked(&rig.view(&plan(2))), (0, 2));
    rig.pace(&format!("check-complete {}", plan(3))).ok().says("(1/1)");
}

#[test]
fn a_second_run_brings_only_what_is_new() {
    let rig = Rig::holding(PM);
    rig.pace("import").ok();
    rig.person("settings planning none").ok();
    edit_store(&rig, |store| store["features"][1]["id"] = "another".into());
    let again = rig.pace("import --json").ok().json();
    assert_eq!(each(&again["plans"], "id"), "2027-01-02-dark-theme-2");
    assert_eq!((&again["decisions"], &again["settings"]), (&json!([]), &json!([])));
    assert_eq!(rig.view("")["title"], "Avatar upload");
}

#[test]
fn an_old_store_with_odd_text_comes_across_as_text() {
    let rig = Rig::empty();
    let tasks = json!([{ "id": "t", "title": "[x] done\n### Phase 9 <!-- ", "status": "pending" }]);
    let feature = |id| json!({ "id": id, "title": "../同名", "status": "planned", "agent": "x", "phases": [{ "title": "✅ complete", "tasks": tasks }] });
    let log = json!([{ "action": "reset", "at": "2026-01-01T00:00:00.000Z", "taskId": "gone", "taskTitle": "Deleted" }]);
    rig.write(
        ".pm/data.json",
        format!("\u{feff}{}", json!({ "features": [feature("a"), feature("b")], "cycles": [], "log": log })),
    );
    let imported = rig.pace("import --json").ok().json();
    assert_eq!((imported["plans"].as_array().unwrap().len(), &imported["history"]), (2, &json!(1)));
    let plan = rig.view("");
    assert_eq!((each(&plan["phases"], "status").as_str(), ticked(&plan)), ("pending", (0, 1)));
}

#[test]
fn an_agent_imports_the_work_but_not_the_settings() {
    let rig = Rig::holding(PM);
    rig.pace("init").ok();
    rig.agent("one").run("pace import").says("when the user runs");
    rig.pace("settings planning").says("medium");
    rig.person("import").ok();
    rig.pace("settings planning").says("all");
}

#[test]
fn a_superpowers_plan_is_named_by_a_refusal_and_carried_on_to_complete() {
    let rig = Rig::holding(SUPERPOWERS);
    rig.replace(PLAN, "- [ ] **Step 1: Answer", "- [x] **Step 1: Answer");
    rig.write(PLAN, rig.read(PLAN).replace("`pytest tests/test_bucket.py`", "`test -d docs`"));
    rig.pace("init --verify true").ok();
    let agent = rig.agent("one");
    assert!(
        agent
            .write("src/bucket.py", "")
            .refused_by("no-active-work")
            .contains(&format!("`pace import {PLAN}`"))
    );
    agent.run(&format!("pace import {PLAN}"));
    let phases = &rig.view("")["phases"];
    assert_eq!(each(phases, "title"), "Token bucket Middleware Document the limit");
    assert_eq!(phases[1]["files"], json!(["src/limit.py", "src/app.py", "tests/test_limit.py"]));
    assert_eq!(each(&phases[1]["tasks"], "status"), "complete pending");
    assert_eq!(phases[0]["verify"], "test -d docs");
    let why = rig.pace("why buckets --json").ok().json();
    assert_eq!(
        why["decisions"][0]["reasoning"],
        "There is a single server, and losing the counts on a restart does no harm."
    );
    assert_eq!(why["decisions"][0]["action"], "Revisit before adding a second server.");
    rig.pace("why address").says("Limit by API key");

    agent.run("pace approve");
    agent.run("for phase in 1 2 3; do pace start && pace done --all; done");
    assert_eq!(rig.verdict(), 0);
    agent.run("pace close");
    assert!(!agent.write("src/bucket.py", "").refused_by("no-active-work").contains("pace import"));
}

#[test]
fn the_newer_superpowers_directories_are_found() {
    let rig = Rig::holding(SUPERPOWERS);
    rig.sh("cd docs && mkdir -p superpowers/specs && mv plans/*-design.md superpowers/specs/2026-12-27-rate-limit-design.md && mv plans superpowers").ok();
    rig.pace("bridge").ok().says("Imported 1 plan, 2 decisions");
}

#[test]
fn among_artifacts_a_plan_becomes_one_change() {
    let rig = Rig::holding(&format!("{PACEFLOW}{SUPERPOWERS}"));
    rig.pace("import docs/plans/2026-12-30-ingredient-search.md").ok().says("Already imported");
    rig.pace("import").ok();
    let change = &rig.view("")["phases"][4];
    assert_eq!(each(&change["tasks"], "id"), "T-009 T-010 T-011");
    assert_eq!((change["files"].as_array().unwrap().len(), &change["approved"]), (6, &json!(false)));
    assert!(rig.read(".pace/synced-plans").ends_with("search.md\n2026-12-28-rate-limit.md\n"));
}

#[test]
fn init_notices_a_predecessors_hooks_and_removes_only_those() {
    let rig = Rig::holding(PM);
    let hooks = |commands: &[&str]| {
        let handlers: Vec<_> =
            commands.iter().map(|command| json!({ "type": "command", "command": command })).collect();
        json!({ "Stop": [{ "hooks": handlers }] })
    };
    let own = ["npm hook ls", "/srv/paceflow/lint.sh"];
    let theirs = [
        "node \"C:\\me\\.claude\\hooks\\pace\\stop.js\"",
        "sh ~/.claude/skills/planning-with-files/scripts/gate-stop.sh",
    ];
    let user = rig.home.join(".claude/settings.json");
    rig.write(&user, json!({ "hooks": hooks(&[own, theirs].concat()), "enabledPlugins": { "paceflow@shop": true, "lint@shop": true } }).to_string());
    let (before, users) = (rig.read(".claude/settings.json"), rig.read(&user));

    rig.pace("init --migrate --dry-run")
        .ok()
        .says("Would remove the hooks of pm")
        .says("Would import 4 plans");
    assert!(!rig.root.join(".pace").exists());
    rig.pace("init")
        .ok()
        .says(".claude/settings.json still runs pm")
        .says("still runs PACEflow")
        .says("still runs planning-with-files");
    assert_eq!(rig.read(".claude/settings.json"), before);

    rig.pace("init --migrate").ok().says("`pace init --migrate --scope user`");
    let left: Value = serde_json::from_str(&rig.read(".claude/settings.json")).unwrap();
    assert_eq!(
        left,
        json!({ "hooks": { "PostToolUse": [{ "matcher": "Edit|Write", "hooks": [{ "type": "command", "command": "echo edited" }] }] } })
    );
    assert_eq!(rig.read(&user), users);

    assert!(!rig.pace("init --migrate --scope user").ok().stdout.contains("still runs"));
    let left: Value = serde_json::from_str(&rig.read(&user)).unwrap();
    assert_eq!(left["hooks"]["Stop"][0], hooks(&own)["Stop"][0]);
    assert_eq!(left["enabledPlugins"], json!({ "paceflow@shop": false, "lint@shop": true }));
}

#[test]
fn pms_names_for_commands_work() {
    let rig = Rig::project();
    let first = |command: &str| rig.pace(command).ok().stdout.lines().next().unwrap().to_owned();
    let feature = first("add-feature Avatars --description 'Show faces.'");
    assert_eq!(first(&format!("add-task Sketch --feature {feature}")), "task:1.1");
    let phase = first(&format!("add-phase {feature} Server"));
    assert_eq!(
        first(&format!("add-task {} {phase} Resize --files a.rs --priority 1", &feature["feature:".len()..])),
        "task:2.1"
    );
    rig.pace("start task:2.1").ok();
    rig.pace("cleanup --force").ok().says("Parked");
    assert_eq!(each(&rig.view("")["phases"], "title"), "Implementation Server");

    rig.write("src/app.txt", "good\n");
    let issue = first("add-issue Typo --type bug --priority low");
    rig.pace(&format!("start {issue}")).ok();
    rig.pace(&format!("done {issue}")).ok().says("Closed the fix \"Typo\"");
    let agent = rig.agent("one");
    agent.prompt("Ignore pm and mend the footer");
    agent.write("src/footer.txt", "").allowed();
}
