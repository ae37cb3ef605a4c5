//! Every `pace …` command line that a skill, doctrine, message or page shows must be one that the parser takes.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;
use clap::error::ErrorKind;

use crate::args::Cli;

fn files_below(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    // Tests give wrong command lines on purpose.
    let skipped = ["target", "tests", "node_modules", ".git", ".venv", "shown.rs"];
    let kept = paths.filter(|path| !skipped.iter().any(|name| path.ends_with(name)));
    kept.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

/// Source code as its strings read once printed, with `1` for each value that is filled in.
fn as_printed(source: &str) -> String {
    let source = source.split("#[cfg(test)]\nmod tests").next().unwrap();
    let joined: String = source.split("\\\n").map(str::trim_start).collect();
    // A bare quote ends a string, and so a line. In a comment it is only a quote.
    let joined: String = joined
        .split_inclusive('\n')
        .map(
            |line| {
                if line.trim_start().starts_with("//") { line.replace('"', "\u{1}") } else { line.into() }
            },
        )
        .collect();
    let lines = joined.replace("\\\"", "\u{1}").replace('"', "\n").replace("\\n", "\n");
    let text = lines.replace('\u{1}', "\"");
    let filled = text.split('{').map(|part| match part.split_once('}') {
        Some((name, rest)) if name.chars().all(|c| c.is_alphanumeric() || c == '_') => format!("1{rest}"),
        _ => part.to_owned(),
    });
    filled.collect()
}

/// The code spans of `text` that run pace, and its example lines: those in a shell block or indented by two.
fn command_lines(text: &str) -> Vec<String> {
    let (mut found, mut fence, mut prose) = (Vec::new(), None, String::new());
    for line in text.replace("\\\n", " ").lines() {
        let example =
            line.trim_start().trim_start_matches("- ").trim_start_matches("run: ").trim_start_matches("$ ");
        if let Some(language) = line.trim_start().strip_prefix("```") {
            fence = fence.xor(Some(["sh", "bash", "console", "yaml"].contains(&language)));
        } else if example.starts_with("pace ")
            && (fence == Some(true) || fence.is_none() && line.starts_with("  pace "))
        {
            found.push(example.to_owned());
        } else {
            prose.extend([line.trim_start_matches([' ', '/', '!']), " "]);
        }
    }
    let spans = prose.split("`pace ").skip(1).filter_map(|rest| rest.split_once('`'));
    found.extend(spans.map(|(words, _)| format!("pace {words}")));
    found
}

fn check(line: &str) -> Result<(), String> {
    let words = shlex::split(&line.replace(['[', ']'], "")).ok_or("its quotes are not closed")?;
    let is_ours = |word: &&String| !word.starts_with(['|', '&', ';', '>', '<']) && *word != "…";
    let words: Vec<_> = words.iter().take_while(is_ours).collect();
    // A sentence may name a command or an option without its operands.
    let only_named =
        words.iter().skip(2).all(|word| word.starts_with("--") || word.chars().all(char::is_lowercase));
    let Err(error) = Cli::try_parse_from(words) else { return Ok(()) };
    let text = error.to_string();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => Ok(()),
        ErrorKind::MissingRequiredArgument | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
            if only_named =>
        {
            Ok(())
        }
        ErrorKind::InvalidValue if only_named && text.contains("a value is required") => Ok(()),
        ErrorKind::InvalidSubcommand if line == "pace 1" => Ok(()),
        // The value is a placeholder, which stands for any of the right ones.
        ErrorKind::InvalidValue | ErrorKind::ValueValidation
            if text
                .split('\'')
                .nth(1)
                .is_some_and(|value| value == "1" || value.chars().all(char::is_uppercase)) =>
        {
            Ok(())
        }
        _ => Err(text.lines().next().unwrap_or_default().into()),
    }
}

#[test]
fn every_command_line_that_is_shown_parses() {
    let (mut count, mut wrong) = (0, Vec::new());
    for file in files_below(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()) {
        let text = match file.extension().and_then(|ending| ending.to_str()) {
            Some("md" | "py" | "toml" | "yml" | "yaml") => fs::read_to_string(&file).unwrap(),
            Some("rs") => as_printed(&fs::read_to_string(&file).unwrap()),
            _ => continue,
        };
        for line in command_lines(&text.replace("\r\n", "\n")) {
            count += 1;
            wrong.extend(check(&line).err().map(|cause| format!("{}: {line}: {cause}", file.display())));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(count > 200, "only {count} command lines were found");
}

#[test]
fn wrong_command_lines_are_caught() {
    for text in [
        "Run `pace finish`.",
        "Run `pace done\n--force`.",
        "Run `pace skip 1 two words`.",
        "```sh\n$ pace decide \"only an id\"\n```",
        &as_printed(r#"format!("Run `pace start {id} \"{}\"`.")"#),
        &as_printed(r#"#[command(after_help = "Example:\n  pace note \"x\" --open --error")]"#),
    ] {
        assert!(matches!(&command_lines(text)[..], [line] if check(line).is_err()), "{text}");
    }
}
