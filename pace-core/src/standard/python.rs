//! Tests inside Python source: test functions and classes, a self-test, and doctests.

use super::parts::{self, Part};
use super::tokens::{Syntax, Token, lines_of, statements, tokens};

/// The keyword and the name of a `def` or `class`, after any decorators.
pub(super) fn definition<'a>(statement: &[Token<'a>]) -> Option<(&'a str, &'a str)> {
    let starts_line = |token: &Token| token.indent.is_some() && token.depth == 0 && token.text != "@";
    let rest = &statement[statement.iter().position(starts_line)?..];
    match &rest[usize::from(rest[0].text == "async")..] {
        [keyword, name, ..] if matches!(keyword.text, "def" | "class") => Some((keyword.text, name.text)),
        _ => None,
    }
}

fn is_main(statement: &[Token]) -> bool {
    matches!(statement, [first, second, ..] if first.text == "if" && second.text == "__name__")
}

fn test_parts(source: &str) -> Vec<Part> {
    let tokens = tokens(source, Syntax::Python);
    let part = |statement: &[Token]| {
        let has = |words: &[&str]| statement.iter().any(|token| words.contains(&token.text));
        let key = match definition(statement) {
            Some(("def", name)) if name.starts_with("test_") && has(&["assert", "pytest"]) => name,
            Some(("class", name)) if has(&["TestCase"]) || name.starts_with("Test") && has(&["assert"]) => {
                name
            }
            _ if is_main(statement) && has(&["assert", "unittest", "doctest", "pytest"]) => "__main__",
            _ => return None,
        };
        Some(Part { key: key.into(), range: lines_of(source, statement) })
    };
    statements(&tokens).into_iter().filter_map(part).collect()
}

/// Where more may be defined, so that a self-test at the end of the file still finds it.
fn end(source: &str) -> usize {
    let tokens = tokens(source, Syntax::Python);
    statements(&tokens).into_iter().find(|it| is_main(it)).map_or(source.len(), |main| main[0].start)
}

/// `new` with the tests of `old` in place of its own.
pub(super) fn put_back(old: &str, new: &str) -> String {
    // New tests can stay, and a function that only looks like one may be needed.
    let keys: Vec<_> = test_parts(old).into_iter().map(|part| part.key).collect();
    let is_old = |part: &Part| keys.contains(&part.key);
    parts::swap(old, new, end(new), |source| test_parts(source).into_iter().filter(is_old).collect())
}

/// Whether `source` has test functions or classes.
pub(super) fn has_tests(source: &str) -> bool {
    !test_parts(source).is_empty()
}

/// The lines of the doctests in `text`: each `>>>` and what follows it up to a blank line.
pub(super) fn doctest_lines(text: &str) -> Vec<&str> {
    let mut is_inside = false;
    let keep = |line: &&str| {
        is_inside = line.starts_with(">>>") || is_inside && !line.is_empty();
        is_inside
    };
    text.lines().map(|line| line.trim().trim_matches(['"', '\''])).filter(keep).collect()
}

/// The docstrings of `source` that hold doctests, as they are written.
pub(super) fn examples(source: &str) -> Vec<&str> {
    let tokens = tokens(if source.contains(">>>") { source } else { "" }, Syntax::Python);
    let docstrings = tokens.iter().filter(|token| token.depth == 0 && !doctest_lines(token.text).is_empty());
    let with_prefix = |token: &Token| {
        let start = token.start - usize::from(source[..token.start].ends_with(['r', 'R']));
        &source[start..token.end()]
    };
    docstrings.map(with_prefix).collect()
}

/// `source`, with a function for each of these docstrings.
pub(super) fn with_examples(mut source: String, docstrings: &[&str]) -> String {
    let function = |(index, docstring)| format!("\ndef _example_as_it_stood_{index}():\n    {docstring}\n");
    if !docstrings.is_empty() {
        source.insert_str(end(&source), &(1..).zip(docstrings).map(function).collect::<String>());
    }
    source
}
