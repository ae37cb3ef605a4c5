//! Which of the commands that a plan mentions in prose can serve as a check.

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
