//! What a check's text says about how it is to be judged.

use crate::base::text::among;
use crate::kinds::Reach;

/// Programs that judge how code is written. Old tests need not meet new rules of style.
const LINTERS: &str = "ruff black flake8 isort pylint mypy pyright eslint prettier biome xo standard gofmt \
    golangci-lint shellcheck markdownlint rubocop";
/// The same, as the subcommands and scripts of other programs.
const LINTING: &str = "fmt clippy vet lint format format:check fmt-check typecheck";

/// Whether `command` passes by failing, as the check of a phase that writes a failing test does.
pub fn is_negated(command: &str) -> bool {
    command.trim_start().starts_with("! ")
}

/// `command` without the steps of an `&&` chain that install packages or, unless `keeps_linters`, that lint.
/// `None` if nothing is left.
pub fn without_side_steps(command: &str, keeps_linters: bool) -> Option<String> {
    // In any other text, an `&&` may not join whole steps.
    let is_whole =
        |step: &str| shlex::split(step).is_some() && !step.contains([';', '(', ')', '{', '\n', '`']);
    if !command.split("&&").all(is_whole) || command.contains("||") {
        return Some(command.into());
    }
    let is_aside = |step: &&str| {
        let reach = Reach::of([*step], &|_| None);
        let [call] = &reach.calls[..] else { return false };
        let words: Vec<_> =
            call.args.iter().filter(|word| *word != "run" && !word.starts_with('-')).collect();
        let is = |tools: &str, names: &str| {
            among(tools, &call.program) && words.first().is_some_and(|it| among(names, it))
        };
        let lints = among(LINTERS, &call.program)
            || is("cargo go deno", LINTING)
            || is("npm pnpm yarn bun make just", LINTING) && words.len() == 1;
        reach.installs() || is("npm pnpm yarn bun", "ci install") || lints && !keeps_linters
    };
    let steps: Vec<_> = command.split("&&").filter(|step| !is_aside(step)).collect();
    (!steps.is_empty()).then(|| steps.join("&&").trim().into())
}
