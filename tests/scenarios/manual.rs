//! The manual says what the program does.

use crate::rig::{Rig, run, terminal};

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Runs each `$` line as a person would. The lines below it must all be in its output.
#[test]
fn the_tutorial_runs_as_written() {
    let (mut rig, tutorial, mut count) = (Rig::empty(), page("tutorial.md"), 0);
    let blocks = tutorial.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
        let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
        let code = command.split_once("# exits ").map_or(0, |(_, code)| code.parse().unwrap());
        let ran = run(rig.command("sh").args(["-c", command]).stdin(terminal())).exits(code);
        expected.lines().fold(ran, |ran, line| ran.says(line));
        if let Some((_, dir)) = command.split_once("&& cd ") {
            rig.root.push(dir);
        }
        count += 1;
    }
    assert!(count > 25, "only {count} commands were found");
}

#[test]
fn every_setting_and_rule_is_in_the_manual() {
    let (rig, manual) = (Rig::empty(), page("configuration.md"));
    let help = rig.pace("settings --help").ok().stdout;
    for key in rig.pace("settings --json").ok().json().as_object().unwrap().keys() {
        assert!(manual.contains(&format!("\n| `{key}` |")), "{key}");
        assert!(key == "version" || help.contains(&format!("\n  {key}")), "{key}");
    }
    for rule in rig.pace("explain --json").ok().json().as_array().unwrap() {
        let [name, summary, standard, strict] =
            ["name", "summary", "standard", "strict"].map(|key| rule[key].as_str().unwrap());
        let row = format!("| `{name}` | {summary} | {standard} | {strict} |");
        assert!(manual.contains(&row), "{row}");
    }
}
