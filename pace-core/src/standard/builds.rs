//! The test-related parts of Makefiles, and of other build files that are read as text.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::parts::{self, Part};
use super::tokens::{Syntax, is_word, lines_of, spelled, statements, tokens, whole_lines};
use crate::base::text::among;
use crate::kinds::Reach;
use crate::kinds::makefile::{self, Statement};

/// What changes how every recipe is run.
const MAKE_SETTINGS: &str = "SHELL .SHELLFLAGS MAKEFLAGS .IGNORE .ONESHELL .DEFAULT_GOAL PATH PYTEST_ADDOPTS";

/// `new` with the old rules for the checks' targets, and the old values of the variables that those use.
/// `sources` has the stems of the source files that came or went, which a list of files has to follow.
pub(super) fn makefile(old: &str, new: &str, reach: &Reach, sources: &BTreeSet<&str>) -> String {
    let (before, after) = (makefile::statements(old), makefile::statements(new));
    let is_reached =
        |it: &Statement| it.recipe.is_some() && it.names.iter().any(|name| reach.targets.contains(*name));
    let mut used: BTreeSet<_> = MAKE_SETTINGS.split(' ').collect();
    let mut texts: Vec<_> =
        before.iter().filter(|it| is_reached(it)).map(|it| &old[it.range.clone()]).collect();
    while let Some(text) = texts.pop() {
        for name in makefile::variables(text).filter(|name| used.insert(name)) {
            texts.extend(before.iter().filter(|it| it.names == [name]).map(|it| it.value));
        }
    }
    let apart_from_sources = |text: &str, all: &[Statement], key: &str| {
        let own = all.iter().filter(|it| it.names.join(" ") == key);
        let words = own.flat_map(|it| text[it.range.clone()].split_whitespace());
        let is_source =
            |word: &&str| Utf8Path::new(word).file_stem().is_some_and(|stem| sources.contains(stem));
        words.filter(|word| *word != "\\" && !is_source(word)).collect::<Vec<_>>().join(" ")
    };
    let find = |text: &str| {
        let counts = |it: &Statement| is_reached(it) || it.names.iter().any(|name| used.contains(name));
        let parts = makefile::statements(text).into_iter().filter(counts);
        let parts = parts.map(|it| Part { key: it.names.join(" "), range: it.range });
        let differs = |part: &Part| {
            apart_from_sources(old, &before, &part.key) != apart_from_sources(new, &after, &part.key)
        };
        parts.filter(differs).collect()
    };
    let is_phony = |all: &[Statement], target: &str| {
        all.iter().any(|it| it.names == [".PHONY"] && it.value.split_whitespace().any(|name| name == target))
    };
    let lost = reach.targets.iter().filter(|target| is_phony(&before, target) && !is_phony(&after, target));
    parts::swap(old, new, new.len(), find)
        + &lost.map(|target| format!("\n.PHONY: {target}\n")).collect::<String>()
}

/// What finds the test-related parts of a file of this name, if it has any.
pub(super) fn finder(path: &Utf8Path) -> Option<fn(&str) -> Vec<Part>> {
    let name = path.file_name()?;
    Some(match name {
        "setup.cfg" => sections,
        "pom.xml" => maven,
        "CMakeLists.txt" => cmake,
        "build.gradle" | "build.gradle.kts" => gradle,
        _ if among("csproj fsproj props", path.extension()?) => {
            |text| lines_with(text, &["<IsTestProject", "<VSTest", "<RunSettings", "Remove=\"Test"])
        }
        _ if among("js mjs cjs ts mts", path.extension()?) => vitest,
        _ => return None,
    })
}

fn sections(text: &str) -> Vec<Part> {
    let starts =
        text.match_indices('[').map(|(at, _)| at).filter(|&at| at == 0 || text[..at].ends_with('\n'));
    let bounds: Vec<_> = starts.chain([text.len()]).collect();
    let part = |pair: &[usize]| {
        let key = text[pair[0]..pair[1]].lines().next()?.trim();
        let is_runners = ["test", "tox", "coverage"].iter().any(|word| key.contains(word));
        is_runners.then(|| Part { key: key.into(), range: pair[0]..pair[1] })
    };
    bounds.windows(2).filter_map(part).collect()
}

fn lines_with(text: &str, signs: &[&str]) -> Vec<Part> {
    let found = signs.iter().flat_map(|sign| text.match_indices(sign));
    found.map(|(at, sign)| Part { key: sign.into(), range: whole_lines(text, at..at) }).collect()
}

fn maven(text: &str) -> Vec<Part> {
    let plugin = |(start, _)| {
        let end = start + text[start..].find("</plugin>")?;
        let key = ["surefire", "failsafe"].into_iter().find(|name| text[start..end].contains(name))?;
        Some(Part { key: key.into(), range: whole_lines(text, start..end) })
    };
    let plugins: Vec<_> = text.match_indices("<plugin>").filter_map(plugin).collect();
    let mut properties =
        lines_with(text, &["<skipTests", "<skipITs", "<maven.test.", "<testFailureIgnore", "<test>"]);
    properties.retain(|line| !plugins.iter().any(|plugin| plugin.range.contains(&line.range.start)));
    plugins.into_iter().chain(properties).collect()
}

fn cmake(text: &str) -> Vec<Part> {
    let tokens = tokens(text, Syntax::Python);
    let commands = tokens.split_inclusive(|token| token.text == ")" && token.depth == 0);
    let own = commands
        .filter(|it| among("add_test set_tests_properties enable_testing gtest_discover_tests", it[0].text));
    own.map(|command| Part { key: spelled(&command[..command.len().min(4)]), range: lines_of(text, command) })
        .collect()
}

fn gradle(text: &str) -> Vec<Part> {
    let tokens = tokens(text, Syntax::Braces);
    let parts = statements(&tokens).into_iter().filter_map(|statement| {
        let key = spelled(&statement[..statement.iter().take_while(|it| !among("{ =", it.text)).count()]);
        key.split(|c| !is_word(c))
            .any(|word| among("test", word))
            .then(|| Part { key, range: lines_of(text, statement) })
    });
    parts.collect()
}

/// Vitest's tests in source, and its block in Vite's settings.
fn vitest(text: &str) -> Vec<Part> {
    let is_settings = text.contains("defineConfig") && text.contains("vite");
    let tokens =
        tokens(if is_settings || text.contains("import.meta.vitest") { text } else { "" }, Syntax::Braces);
    let part = |at: usize| {
        let opens = |words: &str| {
            tokens[at].indent.is_some()
                && words.split(' ').eq(tokens[at..].iter().map(|it| it.text).take(words.split(' ').count()))
        };
        let key = ["if ( import . meta . vitest ) {", if is_settings { "test : {" } else { "" }]
            .into_iter()
            .find(|it| opens(it))?;
        let length = tokens[at..].iter().position(|it| it.text == "}" && it.depth == tokens[at].depth)?;
        Some(Part { key: key.into(), range: lines_of(text, &tokens[at..=at + length]) })
    };
    (0..tokens.len()).filter_map(part).collect()
}
