//! What hooks keep to save time changes no answer.

use std::fs;
use std::path::PathBuf;

use crate::rig::Rig;

fn local_files(rig: &Rig, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(rig.root.join(".pace/local")).unwrap().map(|entry| entry.unwrap());
    let named = entries.filter(|entry| entry.file_name().to_str().unwrap().starts_with(prefix));
    let paths: Vec<_> = named.map(|entry| entry.path()).collect();
    assert!(!paths.is_empty(), "no {prefix} file");
    paths
}

#[test]
fn a_hand_edit_is_seen_though_the_plan_keeps_its_size_and_time() {
    let rig = Rig::planned();
    let agent = rig.agent("one");
    agent.run("pace start 1");
    agent.write("src/app.txt", "one\n").allowed();
    let plan = rig.root.join(rig.plan());
    let modified = plan.metadata().unwrap().modified().unwrap();
    rig.replace(&plan, "### Phase 1: One", "### Phase 1: Uno");
    fs::File::options().write(true).open(&plan).unwrap().set_modified(modified).unwrap();
    agent.write("src/app.txt", "two\n").refused_by("unapproved");
}

#[test]
fn a_damaged_copy_of_the_parsed_plan_is_passed_over() {
    let rig = Rig::planned();
    let agent = rig.agent("one");
    agent.run("pace start 1");
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        Vec::clear,
        |bytes| bytes.iter_mut().filter(|byte| **byte == b'O').for_each(|byte| *byte = b'U'),
    ];
    for damage in damages {
        agent.write("src/app.txt", "one\n").allowed();
        for path in local_files(&rig, "plan-") {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        agent.write("src/app.txt", "two\n").allowed();
    }
}

#[test]
fn a_fix_outlasts_a_kill_while_a_long_board_is_being_written() {
    let rig = Rig::project();
    let agent = rig.agent("one");
    agent.run("pace fix Typo");
    let board = rig.root.join(".pace/local/board.json");
    rig.write(&board, rig.read(&board) + &" ".repeat(5000));
    agent.write("src/app.txt", "one\n").allowed();

    rig.write(&board, format!("{{\"fixes\":[{}", " ".repeat(5000)));
    agent.write("src/app.txt", "two\n").allowed();
}
