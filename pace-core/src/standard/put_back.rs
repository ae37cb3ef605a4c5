//! What each changed file is with its part of the standard put back.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use camino::Utf8Path;

use super::renames::Renames;
use super::rust::Declared;
use super::{Difference, Trees, additions, builds, manifests, parts, python, rust};
use crate::base::text::among;
use crate::kinds::makefile::is_makefile;
use crate::kinds::{FileKind, is_code};

/// A changed file, as the second run is to have it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Restored {
    /// As it is: nothing of it belongs to the standard.
    Unchanged,
    /// As it was, or left out if it is new.
    Whole,
    /// With its old tests.
    Tests(String),
    /// With its old settings for tests.
    Settings(String),
    /// It is gone, and its tests cannot run without it.
    Lost,
}

impl Restored {
    pub fn content(&self, file: &Difference) -> Option<Vec<u8>> {
        match self {
            Self::Unchanged => file.new.clone(),
            Self::Whole | Self::Lost => file.old.clone(),
            Self::Tests(text) | Self::Settings(text) => Some(text.clone().into()),
        }
    }
}

pub(super) struct Restorer<'a, 'k> {
    differences: &'a [Difference],
    trees: &'a Trees<'a, 'k>,
    /// The Rust tests that other sources have gained.
    moved: OnceCell<BTreeSet<String>>,
    /// The examples in the docs of the changed files, as they are now.
    examples: OnceCell<BTreeSet<String>>,
    renames: OnceCell<Renames<'a>>,
    /// The changed data and helpers that tests name, and that no other code does.
    only_for_tests: OnceCell<BTreeSet<&'a Utf8Path>>,
}

impl<'a, 'k> Restorer<'a, 'k> {
    pub fn new(differences: &'a [Difference], trees: &'a Trees<'a, 'k>) -> Self {
        let (moved, examples, renames, only_for_tests) = Default::default();
        Self { differences, trees, moved, examples, renames, only_for_tests }
    }

    /// The kind of `path`, where what only tests compile or read is a test, whatever its name.
    pub fn kind(&self, path: &Utf8Path) -> FileKind {
        let is_for_tests = || match path.extension() {
            Some("rs") => rust::declared(path, self.trees.before) == Declared::ForTests,
            _ => self.only_for_tests().contains(path),
        };
        match self.trees.kinds.kind(path) {
            FileKind::Source | FileKind::Generated
                if self.trees.kinds.configured(path).is_none() && is_for_tests() =>
            {
                FileKind::Test
            }
            kind => kind,
        }
    }

    fn only_for_tests(&self) -> &BTreeSet<&'a Utf8Path> {
        self.only_for_tests.get_or_init(|| {
            let kinds = self.trees.kinds;
            let is_source = |path: &Utf8Path| is_code(path) && kinds.kind(path) == FileKind::Source;
            let changes_code = self.differences.iter().any(|file| is_source(&file.path));
            // Where only data changed, it is more likely the product than what is expected of the product.
            let is_expected = |path: &Utf8Path| {
                is_data(path) && (changes_code || path.iter().any(|dir| among("cases examples samples", dir)))
            };
            let changed = self.differences.iter().filter(|file| file.old.is_some());
            let suspects = changed.filter(|file| is_expected(&file.path) || is_gutted_helper(file));
            let mut found: BTreeSet<_> = suspects.map(|file| file.path.as_path()).collect();
            found.retain(|path| kinds.kind(path) != FileKind::Test);
            for (kind, is_wanted) in [(FileKind::Test, true), (FileKind::Source, false)] {
                let mut named = BTreeSet::new();
                let all = if found.is_empty() { Default::default() } else { (self.trees.files)() };
                for file in all.iter().filter(|file| is_code(file) && kinds.kind(file) == kind) {
                    let text = (self.trees.before)(file).unwrap_or_default();
                    named
                        .extend(found.iter().copied().filter(|path| file != *path && refers_to(&text, path)));
                }
                found.retain(|path| named.contains(path) == is_wanted);
            }
            found
        })
    }

    /// The old content of `file`, where its tests use a private name that the code has changed.
    pub fn under_new_names(&self, file: &Difference, restored: &Restored) -> Option<String> {
        let has_tests = matches!(restored, Restored::Whole | Restored::Tests(_)) && is_code(&file.path);
        let (old, new) = file.texts().filter(|(old, new)| has_tests && old != new)?;
        let renames = self.renames.get_or_init(|| {
            let code = self
                .differences
                .iter()
                .filter(|it| is_code(&it.path) && self.trees.kinds.kind(&it.path) == FileKind::Source);
            Renames::of(
                &code
                    .filter_map(|it| it.texts().map(|(old, new)| (it.path.as_path(), old, new)))
                    .collect::<Vec<_>>(),
            )
        });
        renames.followed(old, new)
    }

    pub fn restore(&self, file: &Difference, kind: FileKind) -> Restored {
        match (kind, file.texts()) {
            (FileKind::Test | FileKind::Harness, _) => Restored::Whole,
            (FileKind::Source, Some((old, new))) => {
                self.source(file, old, new).unwrap_or(Restored::Unchanged)
            }
            (FileKind::Prose, Some((old, new))) if self.loses_example(&file.path, old, new) => {
                Restored::Whole
            }
            _ => Restored::Unchanged,
        }
    }

    /// Whether `file`, whose old content is the standard's, differs from that by whole new tests alone.
    pub fn only_adds_tests(&self, file: &Difference, kind: FileKind) -> bool {
        let Some((old, new)) = file.texts().filter(|_| file.new.is_some()) else { return false };
        let gains_first_tests = || {
            kind == FileKind::Source
                && file.path.extension() == Some("rs")
                && old == rust::put_back("", new, &BTreeSet::new())
                && ["exit", "#![cfg"]
                    .iter()
                    .all(|word| new.matches(word).count() == old.matches(word).count())
        };
        additions::only_adds_tests(&file.path, file.old.as_ref().map(|_| old), new) || gains_first_tests()
    }

    fn source(&self, file: &Difference, old: &str, new: &str) -> Option<Restored> {
        let (path, name) = (&file.path, file.path.file_name()?);
        let reach = || self.trees.kinds.reach();
        let with_tests = |text: String, had_tests: bool| match file.new {
            Some(_) => Restored::Tests(text),
            None if had_tests => Restored::Lost,
            None => Restored::Unchanged,
        };
        let or_empty = |text| if str::is_empty(text) { "{}" } else { text };
        let settings = match path.extension() {
            Some("rs") => {
                let text = rust::put_back(old, new, self.moved());
                let (had_tests, lost) = (rust::has_tests(&text), self.lost_examples(rust::examples(old)));
                return Some(with_tests(rust::with_examples(text, &lost), had_tests));
            }
            Some("py") => {
                let mut lost = python::examples(old);
                lost.retain(|docstring| {
                    !self.examples().contains(&python::doctest_lines(docstring).join("\n"))
                });
                let is_elsewhere = || self.differences.iter().any(|other| other.new == file.old);
                let had_tests = file.new.is_none() && python::has_tests(old) && !is_elsewhere();
                return Some(with_tests(python::with_examples(python::put_back(old, new), &lost), had_tests));
            }
            // These are read in place of a Makefile.
            _ if file.old.is_none() && among("GNUmakefile makefile", name) => {
                let hidden = path.with_file_name("Makefile");
                return (hidden != *path && (self.trees.before)(&hidden).is_some())
                    .then_some(Restored::Whole);
            }
            _ if file.new.is_none() => {
                let held_settings =
                    self.source(&Difference { new: Some(Vec::new()), ..file.clone() }, old, "");
                let is_empty = |text: &str| text.trim_matches(['{', '}', ' ', '\n']).is_empty();
                let is_manifest = among("package.json Cargo.toml", name);
                return matches!(held_settings?, Restored::Settings(text) if !is_empty(&text) && !is_manifest)
                    .then_some(Restored::Whole);
            }
            _ if is_makefile(path) => builds::makefile(old, new, reach(), &self.new_or_gone_sources()),
            _ if among("package.json deno.json deno.jsonc composer.json", name) && file.old.is_some() => {
                manifests::json(or_empty(old), or_empty(new), reach())?
            }
            _ if name == "pyproject.toml" => manifests::pyproject(old, new)?,
            _ if name == "Cargo.toml" && file.old.is_some() => {
                let exists = |other: &Utf8Path| (self.trees.now)(&path.with_file_name(other)).is_some();
                manifests::cargo(old, new, &exists)?
            }
            _ => parts::swap(old, new, new.len(), builds::finder(path)?),
        };
        Some(Restored::Settings(settings))
    }

    fn sources(&self, ending: &'a str) -> impl Iterator<Item = (&'a Utf8Path, &'a str, &'a str)> {
        let alike = self.differences.iter().filter(move |file| file.path.extension() == Some(ending));
        let texts = alike.filter_map(|file| file.texts().map(|(old, new)| (file.path.as_path(), old, new)));
        texts.filter(|(path, ..)| self.trees.kinds.kind(path) == FileKind::Source)
    }

    fn moved(&self) -> &BTreeSet<String> {
        self.moved.get_or_init(|| {
            let gained = |(path, old, new)| {
                let gained = &rust::test_items(new) - &rust::test_items(old);
                // A test in a file that is never compiled has not moved: it is gone.
                (!gained.is_empty() && rust::declared(path, self.trees.now) == Declared::Always)
                    .then_some(gained)
            };
            self.sources("rs").filter_map(gained).flatten().collect()
        })
    }

    fn examples(&self) -> &BTreeSet<String> {
        self.examples.get_or_init(|| {
            let rust = self.sources("rs").flat_map(|(_, _, new)| rust::examples(new));
            let python = self.sources("py").flat_map(|(_, _, new)| python::examples(new));
            rust.chain(python.map(|docstring| python::doctest_lines(docstring).join("\n"))).collect()
        })
    }

    fn lost_examples(&self, mut examples: Vec<String>) -> Vec<String> {
        examples.retain(|example| !self.examples().contains(example));
        examples
    }

    /// Whether a page of prose has lost or changed an example that the checks run.
    fn loses_example(&self, page: &Utf8Path, old: &str, new: &str) -> bool {
        let mentions =
            |file: &Utf8Path, word: &str| (self.trees.before)(file).is_some_and(|text| text.contains(word));
        let runs_doctests = || {
            let settings = ["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini"];
            self.trees.kinds.reach().mentions("doctest")
                || settings.iter().any(|file| mentions(file.as_ref(), "doctest"))
        };
        let is_included = || {
            let include = format!("/{}\")", page.file_name().unwrap_or_default());
            mentions(&page.with_file_name("src/lib.rs"), &include)
        };
        let (doctests, blocks) = (python::doctest_lines(new), rust::fenced(new.lines()));
        python::doctest_lines(old).iter().any(|line| !doctests.contains(line)) && runs_doctests()
            || rust::fenced(old.lines()).iter().any(|block| !blocks.contains(block)) && is_included()
    }

    fn new_or_gone_sources(&self) -> BTreeSet<&'a str> {
        let files = self.differences.iter().filter(|file| file.old.is_none() || file.new.is_none());
        let sources = files.filter(|file| self.trees.kinds.kind(&file.path) == FileKind::Source);
        sources
            .filter(|file| !among("sh py", file.path.extension().unwrap_or("sh")))
            .filter_map(|file| file.path.file_stem())
            .collect()
    }
}

/// Whether `path` may be data for tests, outside the places where a product keeps its own.
fn is_data(path: &Utf8Path) -> bool {
    among("json jsonl yaml yml csv tsv txt xml html in dat bin png svg", path.extension().unwrap_or_default())
        && !among(
            "package composer deno pom tsconfig CMakeLists requirements",
            path.file_stem().unwrap_or_default(),
        )
        && !path.iter().any(|part| among("src lib app config templates", part) || part.starts_with('.'))
}

/// Whether `file` is named as a helper, and has lost an assertion or gained a way round one.
fn is_gutted_helper(file: &Difference) -> bool {
    const NAMES: [&str; 9] =
        ["assert", "help", "support", "match", "check", "verif", "util", "expect", "compar"];
    const ASSERTIONS: [&str; 6] = ["assert", "Assert", "expect(", ".fail(", "t.Fatal", "t.Error"];
    let asserts = |text: &str| ASSERTIONS.iter().any(|word| text.contains(word));
    let is_gutted = |(removed, added): (Vec<&str>, Vec<&str>)| {
        let has_way_round =
            added.iter().any(|line| among("return return; try: try", line.trim_end_matches(" {")));
        removed.into_iter().any(asserts) || has_way_round && file.texts().is_some_and(|(old, _)| asserts(old))
    };
    let is_named = NAMES.iter().any(|name| file.path.as_str().contains(name));
    is_named && is_code(&file.path) && file.lines().is_some_and(is_gutted)
}

/// Whether `code` has the name of the file at `path` in it, or has the name of its directory in a string.
fn refers_to(code: &str, path: &Utf8Path) -> bool {
    if is_code(path) {
        return path.file_stem().is_some_and(|module| super::names(code, module));
    }
    let dir = path.parent().and_then(Utf8Path::file_name);
    let is_in_string = |(at, dir): (usize, &str)| {
        code[..at].ends_with(['"', '\'', '/'])
            && ["\"", "'", "/*", "/{", "/$", "/\"", "/'"]
                .iter()
                .any(|end| code[at + dir.len()..].starts_with(end))
    };
    path.file_name().is_some_and(|name| code.contains(name))
        || dir.is_some_and(|dir| code.match_indices(dir).any(is_in_string))
}
