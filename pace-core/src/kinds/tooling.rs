//! Whose work a command's unseen writes are: the agent's, a formatter's, a package manager's or git's.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::reach::{Reach, TASK_RUNNERS};
use crate::base::text::among;
use crate::shell::{self, Analysis, Call};

/// Programs that only rearrange code, whatever their arguments.
const FORMATTERS: &str = "prettier biome dprint standard rustfmt black isort autopep8 yapf autoflake docformatter \
    gofmt gofumpt goimports clang-format shfmt ktlint ktfmt google-java-format csharpier php-cs-fixer phpcbf pint \
    standardrb stylua swiftformat swift-format taplo mdformat scalafmt oxfmt";
/// Linters, which rewrite files when one of [`FIXING`] asks them to.
const LINTERS: &str = "eslint oxlint stylelint markdownlint markdownlint-cli2 ruff rubocop golangci-lint";
const FIXING: &str = "--fix --write -a --autocorrect format fmt";
/// Programs that format by one of [`FORMATTING`], and otherwise build or test.
const TOOLCHAINS: &str = "cargo go deno dotnet mix dart zig terraform swift gradle gradlew mvn mvnw hatch";
const FORMATTING: &str = "fmt format csharpier";
/// The same for Gradle and Maven, which take several tasks, each perhaps after a module's or a plugin's name.
const FORMATTING_TASKS: &str =
    "spotlessApply spotless:apply ktlintFormat ktfmtFormat fmt:format formatter:format";
/// Programs that run the project's own choice of formatters and other tools.
const HOOK_RUNNERS: &str = "pre-commit prek lefthook lint-staged";
const BUILDING: &str = "test nextest check clippy build vet lint";
/// Programs that test or examine code, and leave its files alone.
const EXAMINERS: &str = "pytest unittest jest vitest mocha tsc mypy pyright flake8 pylint rspec phpunit";
/// Programs that write no content themselves, or only run what is followed.
const BYSTANDERS: &str = "pace git gh cd pushd popd echo printf true false : test [ set exit export cat head tail \
    grep rg ls find fd wc sort uniq diff sleep pwd which touch mkdir";
/// Programs whose writes are seen when the agent runs them itself.
const PLAIN_WRITERS: &str = "sed cp mv rm tee chmod ln";
const SHELLS: &str = "sh bash zsh";
const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun uv poetry pipenv pdm cargo go bundle composer dotnet";
const MANAGING: &str =
    "install i ci add remove rm uninstall update up upgrade dedupe sync lock get mod require";

/// Which of the files that change while a command runs are not the agent's own edits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exempt {
    /// None: it runs a script, a build or a test.
    Nothing,
    /// Those whose words are all still there: it runs a formatter beside a script.
    Reformatted,
    /// Those that git's index has as they are: it has git move the checkout beside another program.
    Staged {
        /// That program may edit files, and may commit them too.
        may_edit: bool,
    },
    /// All, though they still belong to the work: it only formats.
    Formatter,
    /// The same, for a command that only manages packages.
    Packages,
    /// Manifests, lock files and vendored packages: it manages packages, and then builds or tests.
    Dependencies,
    /// All: it only has git move the checkout.
    Git,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Formats,
    MayFormat,
    Builds,
    ManagesPackages,
    Stages,
    LeavesFilesAlone,
    MayEdit,
}

fn part(call: &Call) -> Part {
    // Debian has `clang-format-18`.
    let program = call.program.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('-');
    let is = |programs| among(programs, &call.program) || among(programs, program);
    let has = |words| call.args.iter().any(|word| among(words, word));
    let operands: Vec<_> =
        call.args.iter().map(String::as_str).filter(|word| !word.starts_with(['-', '+'])).collect();
    let does = |words| matches!(operands[..], ["workspace", _, word, ..] | [word, ..] if among(words, word));
    let is_formatting_task = |word: &&str| FORMATTING_TASKS.split(' ').any(|task| word.ends_with(task));

    if is(FORMATTERS)
        || is(LINTERS) && has(FIXING)
        || is(TOOLCHAINS) && (does(FORMATTING) || operands.iter().any(is_formatting_task))
        // These run an installed program where there is no script of that name.
        || is("pnpm yarn bun") && (does(FORMATTERS) || does(LINTERS) && has(FIXING))
    {
        Part::Formats
    } else if is(HOOK_RUNNERS) {
        Part::MayFormat
    } else if is(PACKAGE_MANAGERS) && does(MANAGING) {
        Part::ManagesPackages
    } else if is(TOOLCHAINS) && has("--fix") {
        Part::MayEdit
    } else if call.is_git_with("add stage update-index commit") {
        Part::Stages
    } else if is(BYSTANDERS)
        || is(EXAMINERS)
        || is(LINTERS)
        || is(TASK_RUNNERS)
        || is(TOOLCHAINS) && does(BUILDING)
        || is("node") && has("--test --run")
    {
        Part::LeavesFilesAlone
    } else {
        Part::MayEdit
    }
}

/// The parts played by the shell script that `call` runs, if it runs one that can be read. `text` is where it is named.
fn script_parts(
    call: &Call,
    text: &str,
    dir: &Utf8Path,
    read: &dyn Fn(&Utf8Path) -> Option<String>,
) -> Option<Vec<Part>> {
    let name = match among(SHELLS, &call.program) {
        true => call.args.iter().map(String::as_str).find(|word| !word.starts_with('-'))?,
        false => text
            .split([' ', ';', '&', '\n'])
            .find(|word| word.ends_with(".sh") && word.ends_with(&call.program))?,
    };
    let script = shell::analyze(&read(&dir.join(name.trim_start_matches("./")))?, &call.dir, None);
    let writes = !script.writes.is_empty() || !script.unnamed_writes.is_empty();
    Some(writes.then_some(Part::MayEdit).into_iter().chain(script.calls.iter().map(part)).collect())
}

impl Exempt {
    /// What holds for `command`, which runs in `dir` below the project's root and does what `shell` says. `read`
    /// gives the files that its `npm run` or `make` leads through. `None` if it writes nothing unseen.
    pub fn of(
        command: &str,
        shell: &Analysis,
        dir: &Utf8Path,
        read: &dyn Fn(&Utf8Path) -> Option<String>,
    ) -> Option<Self> {
        let leads_on = shell.opaque && shell.calls.iter().any(|call| among(TASK_RUNNERS, &call.program));
        let calls = match leads_on {
            true => Reach::behind_each(command, dir, read),
            false => shell.calls.iter().map(|call| (call.clone(), Reach::default())).collect(),
        };
        let mut parts = Vec::new();
        for (call, reach) in calls.iter().filter(|(call, _)| !among(PLAIN_WRITERS, &call.program)) {
            parts.extend(reach.may_write.then_some(Part::MayEdit));
            parts.extend(reach.builds.then_some(Part::Builds));
            for call in reach.calls.iter().chain([call]) {
                parts.extend(script_parts(call, command, dir, read).unwrap_or_else(|| vec![part(call)]));
            }
        }
        let has = |wanted| parts.contains(&wanted);
        let edits = has(Part::MayEdit) || has(Part::MayFormat) || !shell.unnamed_writes.is_empty();
        // Once the agent's own changes are staged, the index no longer tells them from git's.
        let stages_edits =
            parts.iter().skip_while(|part| **part != Part::MayEdit).any(|part| *part == Part::Stages);
        Some(match (shell.moves_git, has(Part::Formats) || has(Part::MayFormat)) {
            (true, false) if !shell.opaque && shell.unnamed_writes.is_empty() => Self::Git,
            // What comes out of a stash is not staged, so the index cannot tell it from a test's writes.
            (true, false) if !edits && shell.calls.iter().any(|call| call.is_git_with("stash")) => Self::Git,
            (_, true) if !edits && !has(Part::Builds) => Self::Formatter,
            (true, _) if !stages_edits => Self::Staged { may_edit: edits },
            (_, true) => Self::Reformatted,
            _ if shell.opaque && !edits && has(Part::ManagesPackages) => Self::Dependencies,
            _ if shell.opaque || !shell.unnamed_writes.is_empty() => Self::Nothing,
            _ if has(Part::ManagesPackages) => Self::Packages,
            _ => return None,
        })
    }
}
