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
    let (approvals, tail) = rest.split_once("### Files changed").unwrap();
    for part in ["Phase 1: Survey; Phase 2: Endpoint", "Skip phase 5", "dev, at a terminal"] {
        assert!(approvals.contains(part), "{approvals}");
    }
    let filters = vec![(r"\d+\.\d s", "N s"), (r"\d\d:\d\d UTC", "TIME")];
    insta::with_settings!({ filters => filters }, { insta::assert_snapshot!(rig.steady(&format!("{head}### Files changed{tail}"))) });
}

#[test]
fn since_finds_the_changes_that_no_hook_saw() {
    let rig = Rig::project();
    rig.write(
        ".planning/work/task_plan.md",
        "### Phase 1: One\n- **Status:** pending\n- **Files:** `src/**`\n",
    );
    rig.write("src/app.txt", "good");
    rig.write("deploy.sh", "unseen");
    assert!(!rig.pace("report").ok().stdout.contains("deploy.sh"));
    let report = rig.pace("report --since main").ok();
    assert!(!report.stdout.contains("task_plan"), "{report:?}");
    report.says("| `deploy.sh` | unknown | **outside** |").says("| `src/app.txt` | unknown | inside |");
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
