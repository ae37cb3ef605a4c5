//! The manual says what the program does.

use std::path::Path;

use crate::rig::{Rig, run, terminal};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(DOCS).join(name)).unwrap()
}

/// The code blocks of a page that are in `language`.
fn blocks(name: &str, language: &str) -> Vec<String> {
    let (page, opening) = (page(name), format!("```{language}\n"));
    page.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().into()).collect()
}

/// Runs each `$` line as a person would. The lines below it must all be in its output.
#[test]
fn the_tutorial_runs_as_written() {
    let (mut rig, mut count) = (Rig::empty(), 0);
    let transcript = format!("\n{}", blocks("tutorial.md", "console").concat());
    for example in transcript.split("\n$ ").skip(1) {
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
fn the_examples_of_the_other_pages_work() {
    let rig = Rig::planned();
    rig.sh("git update-ref refs/remotes/origin/main HEAD").ok();
    for (name, index) in [("memory.md", 0), ("memory.md", 1), ("ci.md", 1), ("install.md", 1)] {
        rig.sh(&format!("set -e\n{}", blocks(name, "sh")[index])).ok();
    }
    rig.write(".pace/decisions/by-hand.md", &blocks("memory.md", "markdown")[0]);
    rig.pace("why src/auth/login.ts").ok().says("by-hand: Keep tokens in cookies").says("Do: Set httpOnly");
    rig.write(rig.plan_file("ledger-main.jsonl"), &blocks("formats.md", "json")[0]);
    rig.pace("ledger show").ok().says("main progress: Parsed the header");
    rig.write(".pace/config.toml", &blocks("configuration.md", "toml")[0]);
    rig.pace("settings").ok().says("rules.outside-scope = \"deny\"");
    rig.write(rig.plan(), &blocks("plans.md", "markdown")[0]);
    rig.pace("status").ok().says("[/] 1 Endpoint").says("[!] 2 Thumbnails  (blocked: which sizes?");
}

#[test]
fn the_workflow_skill_makes_the_plan_that_it_shows() {
    let rig = Rig::project();
    let (agent, steps) = (rig.agent("a"), blocks("../templates/skills/pace-workflow/SKILL.md", "sh"));
    assert!(agent.shell(&steps[0]).allowed().context.contains("approved 2 items"));
    agent.write("src/api/upload.c", "x").allowed();
    steps[1].lines().for_each(|command| drop(agent.run(command)));
    rig.pace("status").ok().says("[/] 1 Endpoint").says("1.1 Accept uploads");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let listed = Path::new(DOCS).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = listed.chain(["../README.md", "../CHANGELOG.md"].map(|name| Path::new(DOCS).join(name)));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    let mut count = 0;
    for file in files.filter(|file| file.extension().is_some_and(|ending| ending == "md")) {
        let text = std::fs::read_to_string(&file).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (path, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            let target = std::fs::read_to_string(target).unwrap_or_else(|_| panic!("{file:?}: {link}"));
            let mut headings = target.lines().filter(|line| line.starts_with('#'));
            assert!(wanted.is_empty() || headings.any(|line| anchor(line) == wanted), "{file:?}: {link}");
            count += 1;
        }
    }
    assert!(count > 50, "only {count} links were found");
}

#[test]
fn every_setting_and_rule_is_in_the_manual() {
    let (rig, manual) = (Rig::empty(), page("configuration.md"));
    let help = rig.pace("settings --help").ok().stdout;
    for (key, value) in rig.pace("settings --json").ok().json().as_object().unwrap() {
        let default = match value.as_str() {
            Some(word) if !word.is_empty() => format!(" `{word}` |"),
            _ if value.is_number() => format!(" {value} |"),
            _ => String::new(),
        };
        assert!(manual.contains(&format!("\n| `{key}` |{default}")), "{key}");
        assert!(key == "version" || help.contains(&format!("\n  {key}")), "{key}");
    }
    for rule in rig.pace("explain --json").ok().json().as_array().unwrap() {
        let [name, summary, standard, strict] =
            ["name", "summary", "standard", "strict"].map(|key| rule[key].as_str().unwrap());
        let row = format!("| `{name}` | {summary} | {standard} | {strict} |");
        assert!(manual.contains(&row), "{row}");
    }
}
