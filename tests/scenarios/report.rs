//! `pace report`, and the project with a past that the TUI's tests look at too.

use crate::rig::Rig;

/// Text that a page, a terminal or a shell would act on if it could.
pub const HOSTILE: &str =
    "<img src=x onerror=alert(1)> \u{1b}]0;owned\u{7}\u{1b}[2J $(touch owned) `touch owned` | x";

impl Rig {
    /// A plan with a phase in every state, worked on by two agents.
    pub fn busy() -> Self {
        let rig = Self::project();
        rig.pace("new 'Avatar upload' --goal 'Users can upload a profile picture.' --phase Survey").ok();
        rig.pace("add Endpoint --task 'Accept uploads' --files 'src/**' --verify 'test -f src/api.txt'").ok();
        rig.pace(
            "add 生成缩略图 --task 上传时缩放 --task 'Keep the aspect ratio' --files 'img/**' --depends-on 2",
        )
        .ok();
        rig.pace("add 'Virus scan'").ok();
        rig.pace("add 'Animated pictures'").ok();
        rig.person("approve --yes").ok();
        rig.pace("add Documentation --depends-on 3").ok();
        let ann = rig.agent("one");
        ann.write("src/api.txt", "early").refused_by("no-active-work");
        ann.run("pace next --claim --agent ann && pace done --unchecked 'It was red before'");
        ann.run("pace next --claim --agent ann");
        ann.write("src/api.txt", "done").allowed();
        ann.write("Makefile", "stray").allowed();
        ann.run("pace decide storage 'Keep pictures in object storage' --reasoning 'The database is backed up hourly'");
        ann.run("pace note --open 'EXIF data is not stripped' && pace done --all");
        let bo = rig.agent("two");
        bo.run("pace next --claim --agent bo && pace done 3.1");
        bo.write("img/resize.txt", "half").allowed();
        bo.stop().refused_by("unfinished");
        bo.stop().allowed();
        rig.person("block 'Which scanner may we use?' --phase 4").ok();
        rig.person("skip 5 'Nobody asked for them'").ok();
        rig
    }

    /// An approved plan that has [`HOSTILE`] wherever a user's text can go.
    pub fn hostile() -> Self {
        let (rig, text) = (Self::project(), shlex::try_quote(HOSTILE).unwrap());
        rig.pace(&format!("new {text} --goal {text} --phase {text}")).ok();
        rig.write(
            rig.plan(),
            rig.read(rig.plan()).replacen("### Phase 1: ", &format!("### Phase 1: {HOSTILE}"), 1),
        );
        rig.pace(&format!("add Second --task {text} --verify 'echo \"<img src=x>\" | cat'")).ok();
        rig.person("approve --yes").ok();
        rig.pace(&format!("block {text} --phase 2")).ok();
        rig.pace(&format!("note --open {text}")).ok();
        rig.pace(&format!("decide odd {text} --reasoning {text}")).ok();
        rig.pace(&format!("ledger append note {text} --files {text} --phase {text}")).ok();
        rig
    }
}

#[test]
fn a_report_tells_a_reviewer_what_was_done_and_what_was_not() {
    let rig = Rig::busy();
    let before = rig.files();
    let report = rig.pace("report").ok().stdout;
    assert_eq!(rig.files(), before);
    // Approvals given within one second share a row.
    let (head, rest) = report.split_once("### Approvals").unwrap();
    let (approvals, tail) = rest.split_once("### Decisions").unwrap();
    for part in ["Phase 1: Survey; Phase 2: Endpoint", "Skip phase 5", "dev, at a terminal"] {
        assert!(approvals.contains(part), "{approvals}");
    }
    let filters = vec![(r"\d+\.\d s", "N s"), (r"\d\d:\d\d UTC", "TIME")];
    insta::with_settings!({ filters => filters }, { insta::assert_snapshot!(rig.steady(&format!("{head}### Decisions{tail}"))) });
}

#[test]
fn a_phase_that_was_ticked_off_by_hand_has_the_files_that_it_names() {
    let rig = Rig::project();
    rig.write(
        ".planning/work/task_plan.md",
        "### Phase 1: One\n- **Status:** complete\n- **Files:** `src/**`\n",
    );
    rig.write("src/app.txt", "good");
    rig.write("deploy.sh", "unseen");
    let report = rig.pace("report --since main").ok();
    report
        .says("| `deploy.sh` | source | +1 −0 |\n")
        .says("| `src/app.txt` | source | +1 −1 | phase 1 \"One\" |");
}

#[test]
fn a_closed_plan_is_reported_as_it_stood() {
    let rig = Rig::planned();
    rig.write("src/app.txt", "good");
    rig.sh("pace done 1 && pace done 2 && pace close").ok();
    rig.write("src/app.txt", "later");
    let report = rig.pace("report --json").ok().json();
    assert_eq!([&report["verdict"], &report["phases"][1]["evidence"]], ["complete", "fresh"]);
    Rig::project().pace("report").exits(2).says("no open plan");
}

#[test]
fn markup_in_titles_and_notes_stays_text() {
    let rig = Rig::hostile();
    let (page, markdown) = (rig.pace("report --format html").ok().stdout, rig.pace("report").ok().stdout);
    assert!(page.matches("&lt;img src=x onerror=alert(1)&gt;").count() > 8, "{page}");
    assert!(!page.contains("<img") && !page.contains("<script") && !page.contains("http:"), "{page}");
    assert_eq!(markdown.matches("<img").count(), markdown.matches("\\<img").count(), "{markdown}");
    assert_eq!(markdown.matches("`touch").count(), markdown.matches("\\`touch").count(), "{markdown}");
    let listed = rig.pace("next").ok().stdout;
    assert!(!(page + &markdown + &listed).contains(|c: char| c.is_control() && c != '\n'));
}

#[test]
fn a_branchs_report_leads_with_what_needs_a_look() {
    let rig = crate::branches::team();
    rig.pace("new Export --goal 'Users can export.' --template empty").ok();
    rig.pace("add Rows --task 'Write *rows*' --task 'Escape quotes' --files 'src/**'").ok();
    rig.sh("pace add Idle && pace add Undone && pace add Later").ok();
    rig.person("approve --yes").ok();
    rig.sh("pace start 1 && seq 3 > src/rows.sh && echo 1 > deploy.yml && pace add 'Add a header' --to 1")
        .ok();
    rig.replace(rig.plan(), "- [ ] Escape quotes\n", "");
    rig.replace(rig.plan(), "`src/**`", "`src/**`, `src/deep/*.sh`, `deploy.yml`");
    rig.sh("sed -i 's/Write .*rows.*/Write _rows_/' .planning/*export/task_plan.md").ok();
    rig.sh(
        "pace done 1 --all && pace start 2 && pace done 2 && pace start 3 && echo 1 > gone.c && pace done 3",
    )
    .ok();
    rig.sh("pace fix Reverted && echo 1 > gone.h && pace done && rm gone.?").ok();
    rig.sh("pace fix 'Quote commas' && echo 4 >> src/rows.sh && pace done && echo More >> README.md && pace settings fix_files 9").ok();
    let report = rig.in_clone("pace report").ok().stdout;
    let (head, _) = report.split_once("### Approvals").unwrap();
    let filters = vec![(r"\d+\.\d s", "N s"), (r"\d\d:\d\d UTC", "TIME")];
    insta::with_settings!({ filters => filters }, { insta::assert_snapshot!(rig.steady(head)) });
    let json = rig.pace("report --format json").ok().json();
    assert_eq!(
        (&json["base"], &json["phases"][0]["dropped_tasks"][0]),
        (&"main".into(), &"Escape quotes".into())
    );
}

#[test]
fn a_list_that_is_cut_says_so() {
    let rig = crate::branches::team();
    rig.sh("for n in $(seq 520); do echo > src/$n.c; done").ok();
    rig.pace("report").ok().says("470 more are left out");
    rig.pace("report --format html").ok().says("20 more are left out");
    rig.pace("check-complete --since").ok().says("(500 more files left out)");
    assert_eq!(rig.pace("report --json").json()["files"].as_array().unwrap().len(), 520);
}

#[test]
fn titles_paths_and_hunks_stay_text_in_the_page_the_annotations_and_the_summary() {
    let (mut rig, text) = (crate::branches::team(), shlex::try_quote(HOSTILE).unwrap());
    rig.sh(&format!("pace fix {text} && echo 1 > a.c && pace done")).ok();
    rig.write("::error::<img src=x>\n::stop-commands::x ##[error] `|,.c", "1");
    rig.write("src/app.sh", "echo goodbye");
    rig.write("tests/app.sh", "# ```\n# <img src=x> ##[error]\u{1b}[2J\ntrue\n");
    rig.env.insert("GITHUB_STEP_SUMMARY".into(), "../summary.md".into());
    let notes = rig.pace("check-complete --since --run --format github").exits(1).stdout;
    let commands: Vec<_> = notes.lines().filter(|line| line.starts_with("::")).collect();
    assert!(commands.len() == 2 && commands.iter().all(|line| line.contains("title=pace::")), "{notes}");
    rig.person(&format!("approve --since --yes --tests-changed {text}")).ok();
    let printed = rig.pace("report --format github").ok().stdout;
    assert!(!printed.contains("##[") && printed.lines().all(|line| !line.starts_with("::")), "{printed}");
    let (summary, page) = (rig.read("../summary.md"), rig.pace("report --format html").ok().stdout);
    assert_eq!(summary.matches("## This branch since main").count(), 2);
    let mut parsed = pulldown_cmark::Parser::new_ext(&summary, pulldown_cmark::Options::ENABLE_TABLES);
    let is_markup = |html: &str| !["<code>", "</code>"].contains(&html);
    assert!(!parsed.any(|event| matches!(event, pulldown_cmark::Event::Html(html) | pulldown_cmark::Event::InlineHtml(html) if is_markup(&html))), "{summary}");
    assert!(!page.contains("<img") && page.contains("+ # &lt;img src=x&gt;"), "{page}");
    assert!(!(page + &summary + &notes).contains(|c: char| c.is_control() && c != '\n'));
}
