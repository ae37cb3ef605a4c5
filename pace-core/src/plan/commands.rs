//! Which of the commands that a plan mentions in prose can serve as a check.

use std::collections::BTreeSet;

use super::literal;
use super::vocabulary::LEFT_ALONE;

/// Programs that build, lint or test, or that run what does.
pub(super) const PROGRAMS: &str = "bash bazel biome black bun bundle cargo cmake composer ctest dart deno diff dotnet eslint flake8 \
    flutter go golangci-lint gradle grep hatch jest just make mix mvn mypy node nox npm npx pdm php phpunit playwright pnpm \
    poetry prettier pyright pytest python python3 rake rg rspec rubocop ruby ruff sbt sh shellcheck swift task terraform \
    test tox tsc turbo uv vitest xcodebuild yarn zig";
/// Words of a command that waits for ever, or that changes more than a check should.
const NO_CHECK: &str = "add apply deploy destroy dev install migrate preview publish push release runserver serve server \
    start storybook up watch --watch --fix --write --ui http.server uvicorn";

/// Whether `command` ends by itself with a status that says something, and is complete as it stands.
pub(super) fn is_check(command: &str) -> bool {
    let listed = |list: &str, word: &str| list.split_whitespace().any(|listed| listed == word);
    let has_blank =
        command.contains('…') || command.contains(" ... ") || command.contains(" <") && command.contains('>');
    let parts: Vec<Vec<_>> = command
        .split("&&")
        .map(|part| part.split_whitespace().skip_while(|word| word.contains('=')).collect())
        .collect();
    let checks = |words: &Vec<&str>| match words[..] {
        [] | ["cargo" | "go" | "dotnet" | "flutter" | "swift", "run", ..] => false,
        [program] => {
            listed("make pytest tsc tox nox jest mypy rspec ctest phpunit", program)
                || program.starts_with("./")
        }
        [program, ..] => listed(PROGRAMS, program) || program.starts_with("./") || program.ends_with(".sh"),
    };
    let mut work = parts.iter().filter(|words| words.first() != Some(&"cd")).peekable();
    let mut pieces = parts
        .iter()
        .flatten()
        .flat_map(|word| word.trim_start_matches("./").trim_end_matches(".sh").split(':'));
    !has_blank
        && !command.ends_with('&')
        && work.peek().is_some()
        && work.all(checks)
        && !pieces.any(|piece| listed(NO_CHECK, piece))
}

/// The checks in `text`: code spans, and the lines of code blocks.
pub(super) fn checks_in(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let text = text.replace("\\\r\n", " ").replace("\\\n", " ");
    // A `cd` on a line of its own holds for the rest of its block.
    let (mut is_code, mut dir, mut block) = (false, None, Vec::<String>::new());
    for line in text.lines().map(str::trim) {
        if line.starts_with("```") || line.starts_with("~~~") {
            // A line taken out of a loop, or away from the variable that it uses, checks something else.
            let is_script = block.iter().any(|line| is_part_of_script(line));
            found.extend(block.drain(..).filter(|_| !is_script));
            (is_code, dir) = (!is_code, None);
        } else if is_code {
            let command = line.trim_start_matches("$ ").split(" #").next().unwrap_or_default().trim_end();
            if command.starts_with("cd ") && !command.contains("&&") {
                dir = Some(command);
            } else {
                block.push(dir.map_or_else(|| command.into(), |dir| format!("{dir} && {command}")));
            }
        } else {
            let mut rest = line;
            while let Some(at) = rest.find('`').filter(|&at| !LEFT_ALONE.within(&rest[..at]))
                && let Some((code, after)) = literal::split_code(&rest[at..])
            {
                found.push(code.into());
                rest = after;
            }
        }
    }
    found.retain(|command| is_check(command));
    found
}

/// Whether `line` only makes sense with the lines around it.
fn is_part_of_script(line: &str) -> bool {
    let last = line.rsplit(" && ").next().unwrap_or(line);
    let words: Vec<_> = last.split_whitespace().collect();
    let sets_variable = matches!(words[..], [word] | ["export", word] if word.contains('='));
    sets_variable || words.first().is_some_and(|word| ["done", "fi", "esac", "}"].contains(word))
}

/// One command that passes only if each of `commands` does.
pub(super) fn joined(mut commands: Vec<String>) -> Option<String> {
    keep_first(&mut commands);
    // A change of directory must not outlast its own command.
    let is_one = commands.len() == 1;
    let apart = |command: String| {
        if !is_one && (command.contains("cd ") || command.contains([';', '|'])) {
            format!("({command})")
        } else {
            command
        }
    };
    commands.into_iter().map(apart).reduce(|all, next| all + " && " + &next)
}

pub(super) fn keep_first(texts: &mut Vec<String>) {
    let mut seen = BTreeSet::new();
    texts.retain(|text| seen.insert(text.clone()));
}
