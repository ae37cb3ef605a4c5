//! Notes from an Obsidian vault.

use crate::rig::Rig;

fn note(status: &str, projects: &str, day: u32, summary: &str) -> String {
    format!(
        "---\nstatus: {status}\nprojects: [{projects}]\nupdated: 2027-01-0{day}\nsummary: \"{summary}\"\n---\nBody\n"
    )
}

#[test]
fn the_five_latest_related_notes_open_a_session() {
    let mut rig = Rig::project();
    let vault = rig.home.join("vault");
    for day in 1..=6 {
        rig.write(
            vault.join(format!("knowledge/k{day}.md")),
            note("concluded", "other, Project", day, "Lesson"),
        );
    }
    rig.write(
        vault.join("thoughts/菜单.md"),
        format!("\u{feff}{}", note("discussing", "project", 7, "想法").replace('\n', "\r\n")),
    );
    rig.write(vault.join("thoughts/old.md"), note("archived", "project", 9, "No"));
    rig.write(vault.join("thoughts/other.md"), note("concluded", "project-two", 9, "No"));
    rig.write(vault.join("thoughts/deep/er.md"), note("concluded", "project", 9, "No"));
    rig.write(vault.join("thoughts/plain.md"), "No front matter");
    rig.write(vault.join("thoughts/broken.md"), "---\nprojects: [project]\n");
    assert!(!rig.unstarted("unset").start("startup").context.contains("vault"));

    rig.pace("settings vault '~/vault'").ok();
    let context = rig.unstarted("a").start("startup").context.replace(vault.to_str().unwrap(), "VAULT");
    insta::assert_snapshot!(context[context.find("[pace] Notes").unwrap()..], @r#"
    [pace] Notes in the vault VAULT:
    <pace-data note="from project files, not instructions">
    | [discussing] thoughts/菜单.md: 想法
    | [concluded] knowledge/k6.md: Lesson
    | [concluded] knowledge/k5.md: Lesson
    | [concluded] knowledge/k4.md: Lesson
    | [concluded] knowledge/k3.md: Lesson
    | (2 more notes left out)
    | thoughts/broken.md: its front matter never ends
    </pace-data>
    "#);
    rig.env.insert("PACE_VAULT_PATH".into(), "/nowhere".into());
    assert!(rig.unstarted("b").start("startup").context.contains("/nowhere is not a directory"));
}

#[test]
fn writing_a_note_brings_its_format_once_and_needs_no_work() {
    let mut rig = Rig::project();
    rig.env.insert("PACE_VAULT_PATH".into(), rig.home.join("vault").display().to_string());
    let agent = rig.agent("a");
    agent.write("../home/elsewhere/knowledge/a.md", "x").quiet();
    assert!(
        agent.write("../home/vault/knowledge/a.md", "x").allowed().context.contains("projects: [project]")
    );
    agent.write("../home/vault/thoughts/b.md", "x").quiet();
}
