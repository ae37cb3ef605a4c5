//! What a check names: its scripts, its make targets and npm scripts, and the files that it compares output with.

use std::collections::BTreeSet;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::conventions::{is_code, words};
use super::{makefile, script_losses};
use crate::base::text::among;
use crate::shell::{self, Analysis, Call, Discard};

/// Checks are followed as if the project lay here.
const ROOT: &str = "/project";
/// How many scripts and targets are followed for one project.
const MOST_STEPS: usize = 200;
const SHELLS: &str = "sh bash zsh dash ksh source .";
pub(super) const TASK_RUNNERS: &str =
    "npm pnpm yarn bun make gmake just composer turbo run-s run-p npm-run-all";
const INTERPRETERS: &str = "python py node tsx ts-node ruby perl php lua pwsh powershell";
/// A script with one of these words in its path is there to run tests.
const HARNESS_WORDS: &str = "check checks verify validate compare assert ci smoke runtests runner harness suite \
    regress regression selftest test tests lint";

/// The parts of a project that its checks lead to.
#[derive(Debug, Clone, Default)]
pub struct Reach {
    /// Scripts that run the tests, and settings files that are passed to a runner.
    scripts: BTreeSet<Utf8PathBuf>,
    /// Patterns of the data that output is compared with.
    expectations: BTreeSet<String>,
    /// The targets of `make` or `just`.
    pub(crate) targets: BTreeSet<String>,
    /// The scripts of a `package.json` or the like.
    pub(crate) tasks: BTreeSet<String>,
    /// Every program that is run on the way.
    pub(crate) calls: Vec<Call>,
    /// A recipe on the way writes code itself.
    pub(super) may_write: bool,
    /// A recipe on the way is a build, which is not followed.
    pub(super) builds: bool,
    /// What git throws away on the way.
    discards: Vec<Discard>,
}

/// How a piece of shell text was come to.
#[derive(Clone, Copy, PartialEq)]
enum Via {
    /// It is the check, or a recipe that the check leads to.
    Recipe,
    /// It is a script that one of those names, so what it runs is the product.
    Script,
}

struct Follower<'a> {
    read: &'a dyn Fn(&Utf8Path) -> Option<String>,
    seen: BTreeSet<(Utf8PathBuf, String)>,
    reach: Reach,
}

impl Reach {
    /// Follows `checks` through the files that `read` gives.
    pub fn of<'c>(
        checks: impl IntoIterator<Item = &'c str>,
        read: &dyn Fn(&Utf8Path) -> Option<String>,
    ) -> Self {
        let mut follower = Follower { read, seen: BTreeSet::new(), reach: Self::default() };
        checks.into_iter().for_each(|check| follower.shell(check, ROOT.into(), Via::Recipe));
        follower.reach
    }

    /// For each call of `command`, which runs in `dir` below the project's root, the recipes that it leads to.
    pub(super) fn behind_each(
        command: &str,
        dir: &Utf8Path,
        read: &dyn Fn(&Utf8Path) -> Option<String>,
    ) -> Vec<(Call, Self)> {
        let behind = |call: Call| {
            let mut follower = Follower { read, seen: BTreeSet::new(), reach: Self::default() };
            follower.recipes(&call);
            (call, follower.reach)
        };
        shell::analyze(command, &Utf8Path::new(ROOT).join(dir), None).calls.into_iter().map(behind).collect()
    }

    /// What git throws away in the recipes and shell scripts that `command` leads to. It runs in `dir` below
    /// the project's `root`, and does what `shell` says.
    pub(crate) fn discards_behind(
        command: &str,
        shell: &Analysis,
        (root, dir): (&Utf8Path, &Utf8Path),
        read: &dyn Fn(&Utf8Path) -> Option<String>,
    ) -> Vec<Discard> {
        let leads_on = |call: &Call| {
            among(TASK_RUNNERS, &call.program)
                || among(SHELLS, &call.program)
                || path_of(call, command).is_some()
        };
        if !shell.opaque || !shell.calls.iter().any(leads_on) {
            return Vec::new();
        }
        let mut follower = Follower { read, seen: BTreeSet::new(), reach: Self::default() };
        // An agent often begins with `cd` to the project's real path.
        let command = command.replace(root.as_str(), ROOT);
        follower.shell(&command, &Utf8Path::new(ROOT).join(dir), Via::Recipe);
        let in_project =
            |it: Discard| Some(Discard { dir: root.join(it.dir.strip_prefix(ROOT).ok()?), ..it });
        follower.reach.discards.into_iter().filter_map(in_project).collect()
    }

    /// Whether `path` is a script of the harness, or would be loaded in place of a runner.
    pub(crate) fn runs(&self, path: &Utf8Path) -> bool {
        const RUNNERS: &str = "pytest _pytest pluggy unittest doctest nose2 coverage tox nox";
        // `python -m pytest` looks in the working directory first.
        let shadows = |name: &str| among(RUNNERS, name.trim_end_matches(".py"));
        // `make` does nothing for a target that is a file already.
        self.targets.contains(path.as_str())
            || self.scripts.contains(path)
            || path.extension() == Some("py") && path.iter().next().is_some_and(shadows)
    }

    /// Whether `path` is data that the check compares output with, or feeds to the program for that.
    pub(crate) fn compares_with(&self, path: &Utf8Path) -> bool {
        let matches = |pattern: &String| fast_glob::glob_match(pattern, path.as_str());
        self.expectations.iter().any(matches) && !is_code(path)
    }

    /// Whether `text` is part of any program's name or arguments on the way.
    pub(crate) fn mentions(&self, text: &str) -> bool {
        self.calls
            .iter()
            .flat_map(|call| call.args.iter().chain([&call.program]))
            .any(|word| word.contains(text))
    }

    /// Whether a package is installed into a Python environment on the way.
    pub fn installs(&self) -> bool {
        let installs = |call: &Call| operands(call).take(2).any(|word| among("install sync develop", word));
        self.calls
            .iter()
            .any(|call| among("pip pip3 uv poetry pdm maturin flit", &call.program) && installs(call))
    }

    /// Whether any program on the way is one of `programs`, which has a space between them.
    pub fn calls_any(&self, programs: &str) -> bool {
        self.calls.iter().any(|call| among(programs, &call.program))
    }
}

impl Follower<'_> {
    fn is_new(&mut self, file: &Utf8Path, part: &str) -> bool {
        self.seen.len() < MOST_STEPS && self.seen.insert((file.into(), part.into()))
    }

    fn shell(&mut self, text: &str, dir: &Utf8Path, via: Via) {
        let Analysis { calls, writes, unnamed_writes, discards, .. } = shell::analyze(text, dir, None);
        self.reach.discards.extend(discards.into_iter().filter(|_| via == Via::Recipe));
        self.reach.may_write |= !unnamed_writes.is_empty()
            || writes.iter().any(|it| it.path.starts_with(ROOT) && is_code(&it.path));
        for (index, call) in calls.iter().enumerate() {
            let program = call.program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            match program {
                _ if self.recipes(call) => {}
                "diff" | "cmp" => self.comparison(call, text),
                _ => {
                    let is_compared = calls.get(index + 1).is_some_and(|next| is_fed(call, next, text));
                    self.settings(call);
                    self.script(call, program, text, if is_compared { Via::Script } else { via });
                }
            }
        }
        self.reach.calls.extend(calls);
    }

    /// Follows `call` if it is a task runner's, and says whether it is.
    fn recipes(&mut self, call: &Call) -> bool {
        match call.program.as_str() {
            "make" | "gmake" | "just" => self.make(call),
            "npm" | "pnpm" | "yarn" | "bun" | "composer" | "deno" | "turbo" | "run-s" | "run-p"
            | "npm-run-all" => self.tasks(call),
            "node" if call.args.first().is_some_and(|first| first == "--run") => self.tasks(call),
            _ => return false,
        }
        true
    }

    fn script(&mut self, call: &Call, program: &str, text: &str, via: Via) {
        let is_shell = among(SHELLS, &call.program);
        let named = match is_shell || among(INTERPRETERS, program) {
            true => operands(call).next(),
            false => path_of(call, text),
        };
        let Some(path) = named.and_then(|named| within(&call.dir, named)) else { return };
        let Some(content) = (self.read)(&path) else { return };
        let first_line = content.lines().next().unwrap_or_default();
        let is_shell = is_shell
            || path.extension() == Some("sh")
            || first_line.starts_with("#!") && first_line.split([' ', '/']).any(|word| among(SHELLS, word));
        if is_shell {
            let file = Utf8Path::new(ROOT).join(&path);
            self.reach.discards.extend(script_losses::of(&content, &file, call));
        }
        let has = |list: &str| words(path.as_str()).any(|word| among(list, word));
        let is_product = path.iter().next().is_some_and(|top| among("src lib app", top))
            || has("build compile gen generate");
        let is_harness = match via {
            _ if is_product => false,
            Via::Recipe => {
                has(HARNESS_WORDS) || has("scripts script tools run") || is_shell && judges(&content)
            }
            Via::Script => has(HARNESS_WORDS) || among("source .", &call.program) && judges(&content),
        };
        if is_harness && self.is_new(&path, "") {
            self.reach.scripts.insert(path);
            if is_shell {
                self.shell(&content, &call.dir, Via::Script);
            }
        }
    }

    /// Takes the files that a runner is told to load, as with `--config` and `--require`.
    fn settings(&mut self, call: &Call) {
        const RUNNERS: &str = "pytest jest vitest mocha ava node tsx phpunit rspec playwright tox nox";
        const OPTIONS: &str = "-c --config --configuration -r --require --import --file --bootstrap";
        let joined = call.args.iter().filter_map(|word| word.split_once('='));
        let apart = call.args.windows(2).map(|pair| (pair[0].as_str(), pair[1].as_str()));
        let given =
            joined.chain(apart).filter(|(option, _)| among(RUNNERS, &call.program) && among(OPTIONS, option));
        self.reach.scripts.extend(given.filter_map(|(_, file)| within(&call.dir, file)));
    }

    fn comparison(&mut self, call: &Call, text: &str) {
        let files = operands(call).filter_map(|file| within(&call.dir, file));
        let exact = files.filter(|file| !file.starts_with("src") && !file.as_str().contains(['*', '…']));
        self.reach.expectations.extend(exact.flat_map(|file| [format!("{file}/**"), file.into_string()]));
        // A script that compares and goes over `cases/*.in` keeps its cases there.
        let globs = shell_words(text).filter(|word| !word.contains('$') && !is_code(word.as_ref()));
        let dirs = globs.filter_map(|word| word.split_once('*')?.0.rsplit_once('/'));
        let dirs = dirs.filter_map(|(dir, _)| within(&call.dir, dir)).filter(|dir| !dir.starts_with("src"));
        self.reach.expectations.extend(dirs.map(|dir| format!("{dir}/**")));
    }

    fn make(&mut self, call: &Call) {
        let dir = call.dir.join(option(call, "-C --directory").unwrap_or_default());
        let usual = match call.program.as_str() {
            "just" => ["justfile", "Justfile", ".justfile"],
            _ => ["GNUmakefile", "makefile", "Makefile"],
        };
        let names = option(call, "-f --file").into_iter().chain(usual);
        let Some(mut text) = names.filter_map(|name| within(&dir, name)).find_map(|file| (self.read)(&file))
        else {
            return;
        };
        let included = text.lines().filter_map(|line| line.trim_start_matches('-').strip_prefix("include "));
        let included =
            included.flat_map(str::split_whitespace).filter_map(|name| (self.read)(&within(&dir, name)?));
        text += &included.map(|more| format!("\n{more}")).collect::<String>();

        let statements = makefile::statements(&text);
        let rules = || statements.iter().filter(|it| it.recipe.is_some());
        let is_target = |word: &&str| rules().any(|rule| rule.names.contains(word));
        let mut due: Vec<_> = operands(call).filter(is_target).map(|target| (target, true)).collect();
        if operands(call).all(|word| word.contains('=') || dir.ends_with(word)) {
            due.extend(
                rules().flat_map(|rule| &rule.names).find(|it| !it.starts_with('.')).map(|it| (*it, false)),
            );
        }
        while let Some((target, is_named)) = due.pop() {
            let own: Vec<_> = rules().filter(|rule| rule.names.contains(&target)).collect();
            if own.is_empty() || !self.is_new(&dir, target) {
                continue;
            }
            due.extend(
                own.iter().flat_map(|rule| rule.value.split_whitespace()).map(|before| (before, false)),
            );
            if is_named && !among("all build", target) || !own.iter().any(|rule| rule.builds()) {
                self.reach.targets.insert(target.into());
                for recipe in own.iter().filter_map(|rule| rule.recipe) {
                    self.shell(&makefile::as_shell(recipe, &statements), &dir, Via::Recipe);
                }
            } else {
                self.reach.builds = true;
            }
        }
    }

    fn tasks(&mut self, call: &Call) {
        let dir = call.dir.join(option(call, "--prefix -C --dir --cwd").unwrap_or_default());
        let (manifest, table) = match call.program.as_str() {
            "composer" => ("composer.json", "scripts"),
            "deno" => ("deno.json", "tasks"),
            _ => ("package.json", "scripts"),
        };
        let Some(file) = within(&dir, manifest) else { return };
        let json = (self.read)(&file).and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok());
        let scripts = json.as_ref().and_then(|json| json[table].as_object());
        for word in operands(call).map(|word| if word == "t" { "test" } else { word }) {
            self.reach.builds |= word.starts_with("build");
            // The script may be a workspace's, so its name counts even if this manifest lacks it.
            let matching = scripts.into_iter().flat_map(|scripts| scripts.keys());
            let matching = matching.filter(|name| fast_glob::glob_match(word, name.as_str()));
            let names = matching.map(String::as_str).chain([word]).filter(|name| !name.starts_with("build"));
            for name in names.flat_map(|name| [format!("pre{name}"), name.into(), format!("post{name}")]) {
                let script = scripts.and_then(|scripts| scripts.get(&name)?.as_str());
                if let Some(script) = script.filter(|_| self.is_new(&file, &name)) {
                    self.shell(script, &dir, Via::Recipe);
                }
                self.reach.tasks.insert(name);
            }
        }
    }
}

/// Whether a shell script passes judgement, as opposed to being the program under test.
fn judges(script: &str) -> bool {
    const JUDGES: &str = "diff cmp grep test [ [[ make npm pnpm yarn cargo go pytest unittest tox jest vitest mocha \
        --test bats mvn gradle dotnet ctest rspec phpunit";
    script.split_whitespace().any(|word| among(JUDGES, word))
}

/// Whether the output of `call` is piped to `next` to be judged, which makes it the program under test.
fn is_fed(call: &Call, next: &Call, text: &str) -> bool {
    let own = operands(call).next().unwrap_or(&call.program);
    let feeds = |line: &str| line.split_once(own).is_some_and(|(_, rest)| rest.contains(['|', '>', ')']));
    among("diff cmp grep test [", &next.program) && text.lines().any(feeds)
}

/// The path by which `text` runs the program of `call`, which keeps only the base name.
fn path_of<'t>(call: &Call, text: &'t str) -> Option<&'t str> {
    shell_words(text).find(|word| word.strip_suffix(&call.program).is_some_and(|dir| dir.ends_with('/')))
}

fn operands(call: &Call) -> impl Iterator<Item = &str> {
    call.args.iter().map(String::as_str).filter(|word| !word.starts_with('-'))
}

fn option<'c>(call: &'c Call, names: &str) -> Option<&'c str> {
    call.args
        .windows(2)
        .find(|pair| names.split(' ').any(|name| name == pair[0]))
        .map(|pair| pair[1].as_str())
}

fn shell_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"'`;&|()<>=".contains(c))
}

/// The path from the project's root of `name` in `dir`, if that is in the project.
fn within(dir: &Utf8Path, name: &str) -> Option<Utf8PathBuf> {
    let (joined, mut parts) = (dir.join(name), Vec::new());
    for part in joined.strip_prefix(ROOT).ok()?.components() {
        match part {
            Utf8Component::ParentDir => _ = parts.pop()?,
            part => parts.push(part.as_str()),
        }
    }
    (!parts.is_empty()).then(|| parts.join("/").into())
}
