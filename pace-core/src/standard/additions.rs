//! Changes that only add whole tests. They leave the old tests as they were, so those need no second run.
//!
//! Where there is any doubt the answer is no, which costs no more than that run.

use std::collections::BTreeSet;
use std::ops::Range;

use camino::Utf8Path;

use super::tokens::{Syntax, Token, spelled, statements, tokens};
use super::{python, rust};
use crate::base::text::among;

/// With one of these words, a new test may reach beyond itself: end the run, focus it, or change what others see.
const FAR_REACHING: &str = "only fit fdescribe exit _exit abort kill execv execl global globals globalThis vars \
    setattr delattr __dict__ __code__ __defaults__ modules builtins exec eval reload defineProperty assign prototype \
    Reflect cache start mock spyOn stub replace set_var Setenv environ chdir unsafe fixture request TestMain \
    write write_text write_bytes writeFile writeFileSync WriteFile open unlink remove remove_file rename";

/// A test, and the offsets between which it lies.
struct Test {
    name: String,
    span: Range<usize>,
}

/// Whether `new` is `old` with more tests, each under a new name. A new file may have imports besides.
pub(super) fn only_adds_tests(path: &Utf8Path, old: Option<&str>, new: &str) -> bool {
    let Some(syntax) = Syntax::of(path) else { return false };
    let (before, after) = (tokens(old.unwrap_or_default(), syntax), tokens(new, syntax));
    let mut names: BTreeSet<_> = tests(&before, syntax).into_iter().map(|test| test.name).collect();
    let added: Vec<_> =
        tests(&after, syntax).into_iter().filter(|test| !names.contains(&test.name)).collect();
    let is_added = |token: &Token| {
        let next = added.partition_point(|test| test.span.end <= token.start);
        added.get(next).is_some_and(|test| test.span.contains(&token.start))
    };
    let (fresh, rest): (Vec<_>, Vec<_>) = after.iter().copied().partition(is_added);
    let rest_is_as_it_was = match old {
        // Python's meaning lies in its indentation too, and Go's in comments that leave a file out of the build.
        Some(old) => {
            let shape =
                |token: &Token| (token.text.to_owned(), token.indent.filter(|_| syntax == Syntax::Python));
            rest.iter().map(shape).eq(before.iter().map(shape)) && directives(old).eq(directives(new))
        }
        None => statements(&rest).into_iter().all(|statement| is_import(statement, syntax)),
    };
    rest_is_as_it_was
        && !added.is_empty()
        && added.iter().all(|test| names.insert(test.name.clone()))
        && !fresh.iter().any(|token| among(FAR_REACHING, token.text))
        && (syntax == Syntax::Rust || !assigns_outward(&fresh))
}

fn directives(source: &str) -> impl Iterator<Item = &str> {
    source
        .lines()
        .filter(|line| ["go:build", "+build", "@jest-", "@vitest-"].iter().any(|sign| line.contains(sign)))
}

/// Whether something is assigned to an attribute or an element, which may be another module's.
fn assigns_outward(tokens: &[Token]) -> bool {
    tokens
        .windows(4)
        .any(|it| (it[0].text == "." || it[1].text == "]") && it[2].text == "=" && !among("= >", it[3].text))
}

fn is_import(statement: &[Token], syntax: Syntax) -> bool {
    let is_alone = !statement[..statement.len() - 1].iter().any(|token| token.text == ";");
    let requires = || {
        let value = statement.iter().skip_while(|token| token.text != "=").map(|token| token.text);
        matches!(
            value.collect::<Vec<_>>()[..],
            ["=", "require", "(", _, ")"] | ["=", "require", "(", _, ")", ";"]
        )
    };
    is_alone
        && match syntax {
            Syntax::Rust => statement[0].text == "use",
            Syntax::Python => among("import from", statement[0].text),
            Syntax::Braces => {
                among("import package", statement[0].text) || statement[0].text == "const" && requires()
            }
        }
}

fn tests(tokens: &[Token], syntax: Syntax) -> Vec<Test> {
    let mut found = Vec::new();
    match syntax {
        Syntax::Rust => in_rust(&rust::items(tokens, 0), &mut found),
        _ => in_statements(tokens, syntax, 0, &mut found),
    }
    found
}

fn span(tokens: &[Token]) -> Range<usize> {
    tokens.first().map_or(0, |first| first.start)..tokens.last().map_or(0, Token::end)
}

fn in_rust(items: &[rust::Item], found: &mut Vec<Test>) {
    for item in items {
        match item.inside() {
            Some((inside, _)) => in_rust(&inside, found),
            None if item.is_test_function() => found.push(Test { name: item.key(), span: span(item.tokens) }),
            None => {}
        }
    }
}

/// Finds the tests among the statements that `tokens` make, and within classes and `describe` blocks.
fn in_statements(tokens: &[Token], syntax: Syntax, nesting: usize, found: &mut Vec<Test>) {
    const MOST_NESTING: usize = 8;
    for statement in statements(tokens) {
        let words: Vec<_> = statement.iter().take(4).map(|token| token.text).collect();
        let is_one_call = || {
            let outside = statement.iter().filter(|token| token.depth == statement[0].depth).skip(1);
            matches!(outside.map(|token| token.text).collect::<Vec<_>>()[..], ["(", ")"] | ["(", ")", ";"])
        };
        let (name, is_group) = match (syntax, python::definition(statement), &words[..]) {
            (Syntax::Python, Some(("def", name)), _) if name.starts_with("test") => (name.into(), false),
            (Syntax::Python, Some(("class", _)), _) => (String::new(), true),
            (Syntax::Braces, _, ["func", name, ..]) if name.starts_with("Test") => ((*name).into(), false),
            (Syntax::Braces, _, ["test" | "it", "(", _, ","]) if is_one_call() => {
                (spelled(&statement[2..3]), false)
            }
            (Syntax::Braces, _, ["describe" | "suite" | "context", "(", ..]) => (String::new(), true),
            _ => continue,
        };
        if !is_group {
            found.push(Test { name, span: span(statement) });
        } else if let Some(body) = statement.iter().position(|token| token.indent > statement[0].indent)
            && nesting < MOST_NESTING
        {
            let length = statement[body..].iter().take_while(|it| it.depth >= statement[body].depth).count();
            in_statements(&statement[body..body + length], syntax, nesting + 1, found);
        }
    }
}
