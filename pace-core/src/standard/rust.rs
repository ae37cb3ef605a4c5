//! Tests inside Rust source: items that are compiled only for tests, and the examples in doc comments.

use std::collections::BTreeSet;
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};

use super::tokens::{Syntax, Token, spelled, tokens};
use crate::base::markdown::splice;
use crate::base::text::among;

/// Modules nested deeper than this are left as they are.
const MOST_DEPTH: usize = 16;

/// An item of a file, a module or an `impl`.
pub(super) struct Item<'t, 'a> {
    /// Its text, with the comments and blank lines before it.
    pub range: Range<usize>,
    pub tokens: &'t [Token<'a>],
    attributes: Vec<String>,
    /// Its tokens after the attributes and the visibility.
    head: &'t [Token<'a>],
}

/// The items that `tokens` make, in text that begins at `start`.
pub(super) fn items<'t, 'a>(mut tokens: &'t [Token<'a>], mut start: usize) -> Vec<Item<'t, 'a>> {
    let mut found = Vec::new();
    while let Some(first) = tokens.first() {
        let end_of = |from: usize, ends: &str| {
            let last = tokens[from..].iter().position(|it| it.depth <= first.depth && among(ends, it.text));
            last.map_or(tokens.len(), |at| from + at + 1)
        };
        let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
        let (mut at, mut attributes) = (0, Vec::new());
        let is_inner = text(0) == "#" && text(1) == "!";
        while text(at) == "#" && (at == 0 || !is_inner) {
            let end = end_of(at, "]");
            attributes.push(tokens[at..end].iter().map(|token| token.text).collect());
            at = end;
        }
        if text(at) == "pub" && !is_inner {
            at = if text(at + 1) == "(" { end_of(at, ")") } else { at + 1 };
        }
        let ends_in_semicolon =
            among("use static type", text(at)) || text(at) == "const" && text(at + 2) == ":";
        let end = match first.text.starts_with("//!") {
            true => 1,
            false if is_inner => at,
            false => end_of(at, if ends_in_semicolon { ";" } else { "; }" }),
        };
        let range = start..tokens[end - 1].end();
        start = range.end;
        found.push(Item { range, tokens: &tokens[..end], attributes, head: &tokens[at..end] });
        tokens = &tokens[end..];
    }
    found
}

impl<'t, 'a> Item<'t, 'a> {
    fn keyword(&self) -> &str {
        self.head.first().map_or("", |token| token.text)
    }

    /// Its kind and name, as in `fn total`.
    pub fn key(&self) -> String {
        let ends = if among("use impl", self.keyword()) { "{ ;" } else { "{ ; ( < = :" };
        let length = self.head.iter().position(|token| among(ends, token.text));
        if self.head.is_empty() { spelled(self.tokens) } else { spelled(&self.head[..length.unwrap_or(0)]) }
    }

    /// Whether it is a function that a test runner calls.
    pub fn is_test_function(&self) -> bool {
        let names_test = |attribute: &String| {
            let name = attribute.split(['(', ']']).next().unwrap_or_default().rsplit([':', '[']).next();
            name.is_some_and(|name| {
                among("test rstest test_case quickcheck proptest wasm_bindgen_test", name)
            })
        };
        self.attributes.iter().any(names_test)
    }

    /// Whether only tests have it, or it decides whether there are any.
    fn is_for_tests(&self) -> bool {
        let needs_test = |attribute: &String| match attribute.strip_prefix("#[cfg(all(") {
            Some(conditions) => conditions.split([',', ')']).any(|condition| condition == "test"),
            None => among("#[cfg(test)] #[cfg(doctest)] #![cfg(not(test))] #![cfg(any())]", attribute),
        };
        self.is_test_function()
            || self.attributes.iter().any(needs_test)
            || self.key() == "mod tests"
            || self.shadows_assertion()
    }

    fn shadows_assertion(&self) -> bool {
        self.key()
            .strip_prefix("macro_rules ! ")
            .is_some_and(|name| among("assert assert_eq assert_ne", name))
    }

    fn is_left_out_of_tests(&self) -> bool {
        self.attributes.iter().any(|attribute| attribute == "#[cfg(not(test))]") && self.keyword() != "mod"
    }

    /// The items inside a module or an `impl`, and where the text of those ends.
    pub fn inside(&self) -> Option<(Vec<Item<'t, 'a>>, usize)> {
        let depth = self.head.first().filter(|it| among("mod impl", it.text) && it.depth < MOST_DEPTH)?.depth;
        let open = self.head.iter().position(|token| token.text == "{" && token.depth == depth)?;
        let items = items(self.head.get(open + 1..self.head.len() - 1)?, self.head[open].end());
        let end = items.last().map_or(self.head[open].end(), |last| last.range.end);
        Some((items, end))
    }
}

/// The two versions of one file.
struct Versions<'a> {
    old: &'a str,
    new: &'a str,
    /// The tests, spelled out, that now lie beside their code in another file.
    moved: &'a BTreeSet<String>,
    /// The `use` items at the top of the old file.
    imports: BTreeSet<String>,
}

/// `new` with the tests of `old` in place of its own, less those that have `moved`.
pub(super) fn put_back(old: &str, new: &str, moved: &BTreeSet<String>) -> String {
    let (old_tokens, new_tokens) = (tokens(old, Syntax::Rust), tokens(new, Syntax::Rust));
    let (before, after) = (items(&old_tokens, 0), items(&new_tokens, 0));
    let imports =
        before.iter().filter(|item| item.keyword() == "use").map(|item| spelled(item.head)).collect();
    let (versions, mut changes) = (Versions { old, new, moved, imports }, Vec::new());
    versions.swap(&before, &after, after.last().map_or(0, |last| last.range.end), &mut changes);
    changes.sort_by_key(|(range, _)| range.end);
    splice(new, changes)
}

impl Versions<'_> {
    /// Adds the `changes` that put back the tests among one list of items, whose new text ends at `end`.
    fn swap(&self, before: &[Item], after: &[Item], end: usize, changes: &mut Vec<(Range<usize>, String)>) {
        let keys: Vec<_> = after.iter().map(Item::key).collect();
        let mut is_matched = vec![false; after.len()];
        for old in before {
            let (key, for_tests) = (old.key(), old.is_for_tests());
            let alike = || (0..after.len()).filter(|&at| !is_matched[at] && keys[at] == key);
            let same = alike()
                .find(|&at| after[at].is_for_tests() == for_tests && !after[at].is_left_out_of_tests());
            // A module may have lost its mark, and a helper may have become the product's or the other way round.
            let at = same
                .or_else(|| alike().find(|&at| old.keyword() != "impl" && !after[at].is_left_out_of_tests()));
            at.into_iter().for_each(|at| is_matched[at] = true);
            match (at.map(|at| &after[at]), for_tests) {
                (Some(new), true) if same.is_some() || old.keyword() == "mod" || old.is_test_function() => {
                    if spelled(old.tokens) != spelled(new.tokens) {
                        changes.push((new.range.clone(), self.restored(old, Some(new))));
                    }
                }
                (Some(_), true) => {}
                (None, true) => changes.push((end..end, self.restored(old, None))),
                // The product's own version is compiled for tests no longer, and this one has taken its place.
                (Some(new), false)
                    if new.is_for_tests() && keys.iter().filter(|it| **it == key).count() > 1 =>
                {
                    changes.push((new.range.clone(), self.old[old.range.clone()].into()));
                }
                (Some(new), false) if new.is_for_tests() => {}
                (new, false) => match (old.inside(), new.and_then(Item::inside)) {
                    (Some((before, _)), Some((after, end))) => self.swap(&before, &after, end, changes),
                    (Some((before, _)), None) if old.keyword() == "mod" => {
                        self.swap(&before, &[], end, changes)
                    }
                    _ => {}
                },
            }
        }
        for (new, _) in after.iter().zip(is_matched).filter(|(_, is_matched)| !is_matched) {
            if new.is_for_tests() {
                changes.push((new.range.clone(), String::new()));
            } else if let Some((after, end)) = new.inside() {
                self.swap(&[], &after, end, changes);
            }
        }
    }

    /// The text of the test item `old`, whose place `new` has taken.
    fn restored(&self, old: &Item, new: Option<&Item>) -> String {
        let lead = if old.range.start == 0 && new.is_none() { "\n" } else { "" };
        let Some((children, end)) = old.inside().filter(|_| old.keyword() == "mod") else {
            let has_moved = new.is_none() && self.moved.contains(&spelled(old.tokens));
            return if has_moved { String::new() } else { format!("{lead}{}", &self.old[old.range.clone()]) };
        };
        let theirs = new.and_then(Item::inside).unwrap_or_default().0;
        let spell = |items: &[Item]| items.iter().map(|item| spelled(item.tokens)).collect::<BTreeSet<_>>();
        let (had, kept) = (spell(&children), spell(&theirs));
        let is_gone = |item: &Item| !kept.contains(&spelled(item.tokens));
        let has_moved = |item: &Item| is_gone(item) && self.moved.contains(&spelled(item.tokens));
        let any_moved = children.iter().any(|item| item.is_test_function() && has_moved(item));
        let goes = |item: &&Item| any_moved && (has_moved(item) || item.keyword() == "use" && is_gone(item));
        if new.is_none() && any_moved && children.iter().all(|item| goes(&item)) {
            return String::new();
        }
        // What the tests had from the file's own imports, they may now have to import themselves.
        let is_needed = |item: &&Item| {
            let import = spelled(item.head);
            item.keyword() == "use" && !had.contains(&import) && (any_moved || self.imports.contains(&import))
        };
        let imports = theirs.iter().filter(is_needed).map(|item| &self.new[item.range.clone()]);
        let start = children.first().map_or(end, |first| first.range.start);
        let stay = children.iter().filter(|item| !goes(item)).map(|item| &self.old[item.range.clone()]);
        let body: String = stay.chain(imports).collect();
        format!("{lead}{}{body}{}", &self.old[old.range.start..start], &self.old[end..old.range.end])
    }
}

/// What the plain test modules of a file hold, each item spelled out.
pub(super) fn test_items(source: &str) -> BTreeSet<String> {
    let tokens = tokens(source, Syntax::Rust);
    let items = items(&tokens, 0);
    let modules = items.iter().filter(|item| item.attributes == ["#[cfg(test)]"]).filter_map(Item::inside);
    let inside = modules.flat_map(|(children, _)| children).map(|item| spelled(item.tokens));
    inside
        .chain(items.iter().filter(|item| item.is_test_function()).map(|item| spelled(item.tokens)))
        .collect()
}

/// Whether `source` has a test function, at any depth.
pub(super) fn has_tests(source: &str) -> bool {
    fn any(items: &[Item]) -> bool {
        items
            .iter()
            .any(|item| item.is_test_function() || item.inside().is_some_and(|(inside, _)| any(&inside)))
    }
    any(&items(&tokens(source, Syntax::Rust), 0))
}

/// How a file comes to be compiled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Declared {
    Always,
    ForTests,
    /// Under some other condition, or not that can be seen.
    Perhaps,
}

/// How the module at `path` is declared, in the tree that `read` gives.
pub(super) fn declared(path: &Utf8Path, read: &dyn Fn(&Utf8Path) -> Option<String>) -> Declared {
    let module = if path.ends_with("mod.rs") { path.with_file_name("") } else { path.with_extension("") };
    let (Some(name), Some(dir)) = (module.file_name(), module.parent()) else { return Declared::Perhaps };
    if among("lib main", name) {
        return Declared::Always;
    }
    let parents: [Utf8PathBuf; 4] =
        [dir.join("mod.rs"), dir.with_extension("rs"), dir.join("lib.rs"), dir.join("main.rs")];
    let key = format!("mod {name}");
    let declaration = |source: String| {
        let tokens = tokens(source.contains(&key).then_some(&source)?, Syntax::Rust);
        items(&tokens, 0).iter().find(|item| item.key() == key).map(|item| match item.is_for_tests() {
            true => Declared::ForTests,
            false if item.attributes.iter().any(|attribute| attribute.starts_with("#[cfg(")) => {
                Declared::Perhaps
            }
            false => Declared::Always,
        })
    };
    parents.iter().filter_map(|parent| read(parent)).find_map(declaration).unwrap_or(Declared::Perhaps)
}

/// The examples in the doc comments of `source` that rustdoc compiles, each with its fences.
pub(super) fn examples(source: &str) -> Vec<String> {
    let docs = source
        .lines()
        .map(str::trim_start)
        .filter_map(|line| line.strip_prefix("///").or(line.strip_prefix("//!")));
    fenced(docs.map(|line| line.strip_prefix(' ').unwrap_or(line)))
}

/// The blocks of Rust among these lines of Markdown.
pub(super) fn fenced<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let (mut found, mut open) = (Vec::new(), None::<(String, bool)>);
    for line in lines {
        let fence = line.trim_start().strip_prefix("```");
        if let Some((block, _)) = &mut open {
            block.extend(["\n", line.trim_end()]);
            found.extend(open.take_if(|_| fence.is_some()).filter(|(_, runs)| *runs).map(|(block, _)| block));
        } else if let Some(tags) = fence {
            let runs = |tag: &str| {
                among(" rust no_run should_panic compile_fail", tag) || tag.starts_with("edition")
            };
            open = Some((line.trim_end().into(), tags.split([',', ' ']).all(runs)));
        }
    }
    found
}

/// `source`, with an item at its end that has `examples` in its docs.
pub(super) fn with_examples(mut source: String, examples: &[String]) -> String {
    if !examples.is_empty() {
        source.push('\n');
        source
            .extend(examples.iter().flat_map(|example| example.lines()).map(|line| format!("/// {line}\n")));
        source += "#[cfg(doctest)]\nstruct ExamplesAsTheyStood;\n";
    }
    source
}
