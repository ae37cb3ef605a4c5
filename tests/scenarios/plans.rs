//! Making plans, choosing among them, and what commands write.

use crate::rig::Rig;

#[test]
fn each_change_is_written_to_the_plan_the_ledger_and_the_journal() {
    let rig = Rig::planned();
    let agent = rig.agent("a");
    agent.run("pace add 'Say good' --to 1 && pace add 'Tell everyone' --to 2 && pace start 1");
    agent.write("src/app.txt", "good");
    agent.run("pace done 1.1 && pace done 1 --note 'It was a typo' && pace start && pace block 'Whom?'");
    insta::assert_snapshot!("plan", rig.read(rig.plan()));
    let journal = rig.read(rig.plan_file("progress.md"));
    let untimed = journal.lines().map(|line| line.split(" in ").next().unwrap());
    insta::assert_snapshot!("journal", rig.steady(&untimed.collect::<Vec<_>>().join("\n")));
    insta::assert_snapshot!("status", rig.steady(&rig.pace("status").stdout));
    insta::assert_snapshot!("ledger_summary", rig.pace("ledger summary").stdout);
    let ticks: Vec<_> = rig
        .pace("ledger show 99 --json")
        .json()
        .as_array()
        .unwrap()
        .iter()
        .map(|r| r["tick"].as_u64().unwrap())
        .collect();
    assert_eq!(ticks, (1..=11).collect::<Vec<_>>());
}

#[test]
fn a_ledger_line_has_the_keys_of_planning_with_files_in_their_order() {
    let rig = Rig::planned();
    rig.pace(&format!("ledger append progress '{}' --agent 'w/1' --phase 2 --files a,b", "好".repeat(300)))
        .ok()
        .says("agent=w1");
    let line = rig.steady(&rig.read(rig.plan_file("ledger-w1.jsonl"))).replace(&"好".repeat(300), "…");
    assert_eq!(
        line,
        "{\"tick\":4,\"ts\":\"TIME\",\"agent\":\"w1\",\"phase\":\"2\",\"event\":\"progress\",\"summary\":\"…\",\"files\":[\"a\",\"b\"]}\n"
    );
    rig.pace(&format!("ledger append note {}", "x".repeat(2001))).exits(2).says("2000");
}

#[test]
fn titles_in_any_script_survive() {
    let rig = Rig::project();
    for (title, slug) in [
        ("用户头像 上传", "用户头像-上传"),
        ("Größe/Ändern!", "größe-ändern"),
        ("खोज सुधारें", "खोज-सुधारें"),
        ("🚀", "plan"),
    ] {
        let id = rig.pace(&format!("new '{title}' --phase '{title}' --json")).ok().json()["plan"]
            .as_str()
            .unwrap()
            .to_owned();
        assert_eq!(rig.steady(&id), format!("DATE-{slug}"));
        let plan = &rig.pace(&format!("status --plan '{id}' --json")).json()["plan"];
        assert_eq!((&plan["title"], &plan["phases"][0]["title"]), (&title.into(), &title.into()));
    }
    rig.pace("new 🚀").ok().says("-plan-2");
}

#[test]
fn adding_a_phase_reopens_a_finished_or_closed_plan() {
    let rig = Rig::planned();
    rig.write("src/app.txt", "good");
    rig.sh("pace done 1 && pace done 2 && pace add Three").ok();
    assert_eq!(rig.verdict(), 1);
    rig.person("skip 3").ok();
    let id = rig.pace("close --json").ok().json()["plan"].as_str().unwrap().to_owned();
    rig.pace("start 1").exits(2);
    rig.pace(&format!("add Four --plan {id}")).ok();
    rig.pace("check-complete").exits(1).says("(2/4");
}

#[test]
fn a_command_finds_the_same_plan_from_anywhere_in_the_project() {
    let rig = Rig::planned();
    let expected = rig.pace("resolve-plan-dir").stdout;
    for dir in ["src".into(), ".pace".into(), rig.plan_file("")] {
        assert_eq!(rig.pace(&format!("-C {dir} resolve-plan-dir")).stdout, expected);
    }
}

#[test]
fn the_order_of_choice() {
    let mut rig = Rig::empty();
    let chosen = |rig: &Rig| {
        let json = rig.pace("resolve-plan-dir --json").json();
        format!("{} {}", json["id"].as_str().unwrap(), json["why"].as_str().unwrap())
    };
    let plan = "### Phase 1: Only\n- **Status:** pending\n";
    rig.pace("resolve-plan-dir").exits(3);
    rig.write("task_plan.md", plan);
    assert_eq!(chosen(&rig), "root newest");
    rig.write(".planning/2026-02-01-b/task_plan.md", plan);
    rig.write(".planning/2026-01-01-a/task_plan.md", plan);
    rig.write(".planning/2026-03-01-closed/task_plan.md", format!("{plan}<!-- pwf: closed -->\n"));
    rig.write(".planning/zz-another-tool/ROADMAP.md", plan);
    rig.sh("ln -s 2026-01-01-a .planning/zzz-link").ok();
    rig.write(".planning/.active_plan", "gone\n");
    assert_eq!(chosen(&rig), "2026-02-01-b newest");
    assert_eq!(rig.pace("check-complete --json").exits(1).json()["total"], 3);
    rig.write(".planning/.active_plan", "\u{feff} 2026-01-01-a\r\n");
    assert_eq!(chosen(&rig), "2026-01-01-a pointer");
    assert_eq!(rig.pace("check-complete --all --json").json()["total"], 3);
    rig.env.insert("PACE_SESSION".into(), "s".into());
    rig.pace("use root").ok();
    rig.write(".planning/.active_plan", "2026-01-01-a\n");
    assert_eq!(chosen(&rig), "root session");
    rig.env.insert("PLAN_ID".into(), "2026-02-01-b".into());
    assert_eq!(chosen(&rig), "2026-02-01-b selector");
}

#[test]
fn choosing_a_plan_never_writes_through_a_linked_pointer() {
    let rig = Rig::planned();
    rig.sh("echo theirs > other && ln -sf ../other .planning/.active_plan && pace new Second").ok();
    assert_eq!(rig.read("other"), "theirs\n");
}

#[test]
fn a_plan_keeps_its_encoding_and_line_endings() {
    let plan = "# Plan\r\n\r\n### Phase 1: Größe\r\n- **Status:** pending\r\n";
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let bom = |text: &str| format!("\u{feff}{text}").into_bytes();
    for encode in [&utf16 as &dyn Fn(&str) -> Vec<u8>, &bom] {
        let rig = Rig::empty();
        rig.write("task_plan.md", encode(plan));
        rig.pace("done 1").ok();
        assert_eq!(
            std::fs::read(rig.root.join("task_plan.md")).unwrap(),
            encode(&plan.replace("pending", "complete"))
        );
        rig.pace("close").ok();
        assert!(!rig.root.join("task_plan.md").exists());
        assert_eq!(rig.pace("list --all --json").json()[0]["closed"], true);
    }
}

#[test]
fn init_again_keeps_the_settings() {
    let rig = Rig::project();
    rig.write(".pace/config.toml", "# ours\r\nstrictness = \"strict\" # on purpose\r\n");
    let before = rig.files();
    rig.pace("init").ok();
    assert_eq!(rig.files(), before);
    rig.pace("settings strictness advise").ok();
    assert_eq!(rig.read(".pace/config.toml"), "# ours\r\nstrictness = \"advise\" # on purpose\r\n");
}

#[test]
fn the_users_settings_lie_under_the_projects() {
    let rig = Rig::project();
    rig.write(
        "../home/.config/pace/config.toml",
        "verify = \"mine\"\nfix_files = 7\n[rules]\noverwrite = \"off\"\n",
    );
    rig.pace("settings rules.regressed off").ok();
    let settings = rig.pace("settings --json").json();
    assert_eq!((&settings["verify"], &settings["fix_files"]), (&crate::rig::CHECK.into(), &7.into()));
    assert_eq!(settings["rules"], serde_json::json!({ "overwrite": "off", "regressed": "off" }));
}

#[test]
fn completions_and_man_pages_know_every_option() {
    let rig = Rig::empty();
    let complete = "COMP_WORDS=(pace done --unch); COMP_CWORD=2; _pace pace --unch done; echo $COMPREPLY";
    rig.sh(&format!("pace completions bash > ../c && bash -c '. ../c; {complete}'")).ok().says("--unchecked");
    assert!(!rig.read("../c").contains("add-issue"));
    rig.pace("man pages").ok();
    assert!(rig.read("pages/pace-ledger-append.1").contains("phase_complete"));
}

#[test]
fn the_demo_plays_to_the_end() {
    let rig = Rig::empty();
    insta::assert_snapshot!("demo", rig.steady(&rig.pace("demo").ok().stdout));
    assert!(rig.files().is_empty());
}
