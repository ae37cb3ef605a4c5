//! The check that a project's manifests suggest.

use camino::Utf8Path;

use crate::Result;
use crate::base::text::among;
use crate::kinds::makefile;
use crate::project::io::ProjectIo;
use crate::project::paths::{PACE, PLANS};
use crate::txn::Txn;

/// A check, and the file that suggests it.
type Suggestion = (String, &'static str);

/// Manifests that decide the check alone: the name, a file that must be beside it, and the check.
const PLAIN: [(&str, &str, &str); 12] = [
    ("go.mod", "", "go test ./..."),
    ("pom.xml", "mvnw", "./mvnw test"),
    ("pom.xml", "", "mvn test"),
    ("build.gradle", "gradlew", "./gradlew test"),
    ("build.gradle.kts", "gradlew", "./gradlew test"),
    ("settings.gradle.kts", "gradlew", "./gradlew test"),
    ("build.gradle", "", "gradle test"),
    ("build.gradle.kts", "", "gradle test"),
    ("mix.exs", "", "mix test"),
    ("Package.swift", "", "swift test"),
    ("Gemfile", "spec", "bundle exec rspec"),
    ("Gemfile", "test", "bundle exec rake test"),
];

/// What `init` proposes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Proposal {
    /// The project's check, which tests every language that it has.
    pub verify: Option<String>,
    /// The files that suggest it.
    pub sources: Vec<String>,
    /// Patterns of prose that a check depends on, each with that check.
    pub checks: Vec<(String, String)>,
}

/// The check for the project at `root`.
pub fn propose(io: &dyn ProjectIo, root: &Utf8Path) -> Proposal {
    let top = Dir { io, path: root };
    let mut found: Vec<_> =
        top.suggestions().into_iter().map(|(check, file)| (check, file.to_owned())).collect();
    found.extend(
        found.is_empty().then(|| top.task_runner()).flatten().map(|(check, file)| (check, file.into())),
    );
    // A project of two languages often keeps one or both in a directory of its own.
    let mut names = io.names(root);
    names.retain(|name| {
        ["frontend", "backend", "client", "server", "web", "api", "ui", "app"].contains(&&**name)
    });
    names.sort();
    let covered: Vec<_> = found.iter().map(|(_, file)| file.clone()).collect();
    for name in names {
        let own = Dir { io, path: &root.join(&name) }.suggestions();
        let own =
            own.into_iter().filter(|(_, file)| !covered.iter().any(|it| it == file || it == "Makefile"));
        found.extend(own.map(|(check, file)| (format!("(cd {name} && {check})"), format!("{name}/{file}"))));
    }
    let (checks, sources): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let verify = (!checks.is_empty()).then(|| checks.join(" && "));
    let checks = verify
        .iter()
        .flat_map(|check| top.tested_prose().map(move |pattern| (pattern.into(), check.clone())));
    Proposal { checks: checks.chain(top.docs_build()).collect(), verify, sources }
}

/// Keeps Prettier away from pace's own files, in a project that uses it. It reads no `.gitignore` but the root's,
/// and so would fail a check over the journal and the local state.
pub fn keep_formatters_out(txn: &mut Txn) -> Result<()> {
    /// Only files that ask to be formatted are, and none of pace's does.
    const SETTINGS: &str =
        "overrides:\n  - files: \"*\"\n    options: { parser: markdown, requirePragma: true }\n";
    let root = Dir { io: txn.io, path: &txn.project.root };
    if root.text("package.json").contains("prettier")
        || txn.config.all_checks().any(|it| it.contains("prettier"))
    {
        for file in [PACE, PLANS].map(|dir| root.path.join(dir).join(".prettierrc")) {
            if txn.io.node(&file).is_none() {
                txn.write(file, SETTINGS);
            }
        }
    }
    Ok(())
}

struct Dir<'a> {
    io: &'a dyn ProjectIo,
    path: &'a Utf8Path,
}

impl Dir<'_> {
    fn has(&self, name: &str) -> bool {
        self.io.node(&self.path.join(name)).is_some()
    }

    fn text(&self, name: &str) -> String {
        self.io.read_text(&self.path.join(name)).ok().flatten().unwrap_or_default().content
    }

    fn first(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.has(name))
    }

    fn suggestions(&self) -> Vec<Suggestion> {
        let mut plain: Vec<_> =
            PLAIN.iter().filter(|(name, beside, _)| self.has(name) && self.has(beside)).collect();
        // Gradle has two kinds of manifest, and each tool may have a wrapper.
        let tool = |name: &'static str| if name.contains("gradle") { "gradle" } else { name };
        plain.dedup_by_key(|(name, ..)| tool(name));
        let plain = plain.into_iter().map(|(name, _, check)| ((*check).into(), *name));
        let others = [self.rust(), self.python(), self.javascript(), self.php(), self.dotnet(), self.cmake()];
        others.into_iter().flatten().chain(plain).collect()
    }

    fn rust(&self) -> Option<Suggestion> {
        let all = if self.text("Cargo.toml").contains("[workspace]") { " --workspace" } else { "" };
        Some((format!("cargo test{all}"), self.first(&["Cargo.toml"])?))
    }

    /// What runs a command in the project's Python environment. pace puts a `.venv` on the path by itself.
    fn python_runner(&self) -> &'static str {
        let manifest = self.text("pyproject.toml");
        match self.first(&["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"]) {
            Some("uv.lock") => "uv run ",
            Some("pdm.lock") => "pdm run ",
            Some("Pipfile.lock") => "pipenv run ",
            Some(_) => "poetry run ",
            None if manifest.contains("[tool.poetry") && !self.has(".venv") => "poetry run ",
            None => "",
        }
    }

    fn python(&self) -> Option<Suggestion> {
        let files = [
            "pyproject.toml",
            "setup.cfg",
            "requirements-dev.txt",
            "requirements.txt",
            "setup.py",
            "Pipfile",
        ];
        let runner = self.python_runner();
        let is_installed = self.has(".venv/bin/pytest") || self.has("venv/bin/pytest");
        let names_pytest = files.into_iter().find(|file| self.text(file).contains("pytest"));
        let has_tests = || {
            let is_test = |name: &String| {
                among("test tests", name) || name.starts_with("test_") && name.ends_with(".py")
            };
            let names = self.io.names(self.path);
            // A package may keep its tests within itself.
            let holds_tests = |name: &String| {
                self.has(&format!("{name}/__init__.py")) && self.has(&format!("{name}/tests"))
            };
            names.iter().any(|name| is_test(name) || holds_tests(name))
        };
        let (check, file) =
            match (self.first(&["pytest.ini", "conftest.py"]).or(names_pytest), self.first(&files)) {
                (Some(file), _) if is_installed || !runner.is_empty() => ("pytest", file),
                (_, Some(file)) if is_installed => ("pytest", file),
                _ if self.text("tox.ini").contains("[testenv") => ("tox -e py", "tox.ini"),
                _ if self.has("noxfile.py") => ("nox", "noxfile.py"),
                (Some(file), _) => ("pytest", file),
                _ if self.has("manage.py") => ("python manage.py test", "manage.py"),
                (_, Some(file @ ("pyproject.toml" | "setup.py"))) if has_tests() => ("pytest", file),
                _ => return None,
            };
        Some((format!("{runner}{check}"), file))
    }

    fn javascript(&self) -> Option<Suggestion> {
        let manifest: serde_json::Value =
            serde_json::from_str(&self.text("package.json")).unwrap_or_default();
        let declared = manifest["packageManager"].as_str().and_then(|name| name.split('@').next());
        let tool = match (self.first(&["pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"]), declared) {
            (Some("pnpm-lock.yaml"), _) | (None, Some("pnpm")) => "pnpm",
            (Some("yarn.lock"), _) | (None, Some("yarn")) => "yarn",
            (Some(_), _) | (None, Some("bun")) => "bun",
            _ => "npm",
        };
        let watches = |word: &str| {
            word.starts_with("--watch") && !word.ends_with("false")
                || ["watch", "nodemon", "test:watch"].contains(&word)
        };
        // `npm init` writes a test script that only fails.
        let ends = |script: &str| {
            let watches_briefly = script.ends_with(" -w") && !script.contains("npm");
            !script.contains("no test specified") && !script.split(' ').any(watches) && !watches_briefly
        };
        let names = ["test", "test:ci", "test:run", "test:unit"];
        let check = match names.into_iter().find(|name| manifest["scripts"][name].as_str().is_some_and(ends))
        {
            // `bun test` is bun's own runner, whatever the script says.
            Some("test") if tool != "bun" => format!("{tool} test"),
            Some(name) => format!("{tool} run {name}"),
            None if self.has("pnpm-workspace.yaml") => "pnpm -r test".into(),
            None if tool == "npm" && manifest["workspaces"].is_array() => {
                "npm test --workspaces --if-present".into()
            }
            None if manifest["devDependencies"]["vitest"].is_string() => "npx vitest run".into(),
            None if manifest["devDependencies"]["jest"].is_string() => "npx jest".into(),
            None if manifest["devDependencies"]["mocha"].is_string() => "npx mocha".into(),
            None if tool == "bun" => "bun test".into(),
            None => {
                let file = self.first(&["deno.json", "deno.jsonc"])?;
                let settings: serde_json::Value = serde_json::from_str(&self.text(file)).unwrap_or_default();
                let has_task = settings["tasks"]["test"].as_str().is_some_and(ends);
                return Some((if has_task { "deno task test" } else { "deno test" }.into(), file));
            }
        };
        Some((check, "package.json"))
    }

    fn php(&self) -> Option<Suggestion> {
        let text = self.text("composer.json");
        let has_script =
            serde_json::from_str::<serde_json::Value>(&text).is_ok_and(|it| !it["scripts"]["test"].is_null());
        let runners = [("pestphp/pest", "vendor/bin/pest"), ("phpunit/phpunit", "vendor/bin/phpunit")];
        let runner = runners.into_iter().find(|(package, _)| text.contains(package)).map(|(_, check)| check);
        Some((has_script.then_some("composer test").or(runner)?.into(), "composer.json"))
    }

    fn dotnet(&self) -> Option<Suggestion> {
        let is_project =
            |name: &String| [".sln", ".slnx", ".csproj", ".fsproj"].iter().any(|end| name.ends_with(end));
        self.io.names(self.path).iter().any(is_project).then(|| ("dotnet test".into(), "the .NET project"))
    }

    fn cmake(&self) -> Option<Suggestion> {
        let check = "cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure";
        let text = self.text("CMakeLists.txt");
        (text.contains("enable_testing") || text.contains("CTest")).then(|| (check.into(), "CMakeLists.txt"))
    }

    fn task_runner(&self) -> Option<Suggestion> {
        let files =
            [("Makefile", "make"), ("GNUmakefile", "make"), ("justfile", "just"), ("Justfile", "just")];
        files.into_iter().find_map(|(file, program)| {
            let text = self.text(file);
            let rules = makefile::statements(&text);
            let has =
                |target: &&str| rules.iter().any(|rule| rule.recipe.is_some() && rule.names.contains(target));
            Some((format!("{program} {}", ["test", "check"].into_iter().find(has)?), file))
        })
    }

    /// Patterns of the prose whose examples the tests run.
    fn tested_prose(&self) -> impl Iterator<Item = &'static str> {
        let settings =
            ["pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini"].map(|file| self.text(file)).concat();
        let globs: String = settings.lines().filter(|line| line.contains("doctest-glob")).collect();
        let is_included = self.text("src/lib.rs").contains("include_str!(\"../README.md\")");
        let patterns =
            [("*.md", globs.contains(".md")), ("*.rst", globs.contains(".rst")), ("README.md", is_included)];
        patterns.into_iter().filter(|(_, is_tested)| *is_tested).map(|(pattern, _)| pattern)
    }

    /// The build of the docs, where the project's own environment can make it.
    fn docs_build(&self) -> Option<(String, String)> {
        let locked = || ["uv.lock", "poetry.lock", "pdm.lock"].map(|file| self.text(file)).concat();
        let provides = |program: &str, package: &str| {
            self.has(&format!(".venv/bin/{program}")) || locked().contains(&format!("name = \"{package}\""))
        };
        let build = match self.first(&["mkdocs.yml", "docs/conf.py"])? {
            "mkdocs.yml" if provides("mkdocs", "mkdocs") => {
                "mkdocs build --strict --site-dir .pace/local/docs"
            }
            "docs/conf.py" if provides("sphinx-build", "sphinx") => "sphinx-build -q docs .pace/local/docs",
            _ => return None,
        };
        Some(("docs/".into(), format!("{}{build}", self.python_runner())))
    }
}
