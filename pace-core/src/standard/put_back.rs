//! What each changed file is with its part of the standard put back.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use camino::Utf8Path;

use super::rust::Declared;
use super::{Difference, Trees, additions, builds, manifests, parts, python, rust};
use crate::kinds::makefile::is_makefile;
use crate::kinds::{FileKind, among};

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

pub(super) struct Restorer<'a> {
    differences: &'a [Difference],
    trees: &'a Trees<'a>,
    /// The Rust tests that other sources have gained.
    moved: OnceCell<BTreeSet<String>>,
    /// The examples in the docs of the changed files, as they are now.
    examples: OnceCell<BTreeSet<String>>,
}

impl<'a> Restorer<'a> {
    pub fn new(differences: &'a [Difference], trees: &'a Trees<'a>) -> Self {
        Self { differences, trees, moved: OnceCell::new(), examples: OnceCell::new() }
    }

    /// The kind of `path`, where a Rust module that only tests compile is a test, whatever its name.
    pub fn kind(&self, path: &Utf8Path) -> FileKind {
        let (kinds, is_rust) = (self.trees.kinds, path.extension() == Some("rs"));
        match kinds.kind(path) {
            kind if !is_rust || kinds.configured(path).is_some() => kind,
            FileKind::Source if rust::declared(path, self.trees.before) == Declared::ForTests => {
                FileKind::Test
            }
            kind => kind,
        }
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
