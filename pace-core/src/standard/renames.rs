//! Private names that the code has changed, and that its tests had to follow. No caller can tell, so the old tests
//! are run under the new names.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;

use super::tokens::is_word;
use crate::base::text::among;

/// The private names that went from the changed sources, and those that came.
#[derive(Default)]
pub(super) struct Renames<'a> {
    gone: BTreeSet<&'a str>,
    came: BTreeSet<&'a str>,
}

/// `text` in pieces, each of which is a whole word or has none.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let starts_word = is_word(text.chars().next()?);
        let piece;
        (piece, text) = text.split_at(text.find(|c| is_word(c) != starts_word).unwrap_or(text.len()));
        Some(piece)
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

/// The names in `source` that only its own package can use.
fn private_names<'a>(path: &Utf8Path, source: &'a str) -> Vec<&'a str> {
    let declared =
        |keywords: &str, line: &'a str| words(line).skip_while(|word| !among(keywords, word)).nth(1);
    match path.extension() {
        Some("rs") => {
            // A test's own name is not private: a check may pick tests by it.
            let product = super::rust::put_back("", source, &BTreeSet::new());
            let in_product: BTreeSet<_> = words(&product).collect();
            let lines = source
                .lines()
                .map(str::trim_start)
                .filter(|line| !line.starts_with("pub ") && !line.starts_with("//"));
            lines
                .filter_map(|line| {
                    declared("fn", line).or(declared("struct enum const static type mod", line))
                })
                .filter(|name| in_product.contains(name))
                .collect()
        }
        Some("go") => {
            let names = source.lines().filter_map(|line| declared("func type const var", line));
            names.filter(|name| name.starts_with(char::is_lowercase)).collect()
        }
        _ => words(source).filter(|word| word.starts_with('_') && !word.ends_with('_')).collect(),
    }
}

impl<'a> Renames<'a> {
    /// The names of `sources`, each given as its path, its old text and its new text.
    pub fn of(sources: &[(&Utf8Path, &'a str, &'a str)]) -> Self {
        let (mut renames, mut before, mut after) = (Self::default(), BTreeSet::new(), BTreeSet::new());
        for (path, old, new) in sources {
            renames.gone.extend(private_names(path, old));
            renames.came.extend(private_names(path, new));
            before.extend(words(old));
            after.extend(words(new));
        }
        renames.gone.retain(|name| !after.contains(name));
        renames.came.retain(|name| !before.contains(name));
        renames
    }

    /// The tests `old` under the names that have taken the place of private ones in `new`, if any has.
    pub fn followed(&self, old: &str, new: &str) -> Option<String> {
        let (before, after): (Vec<_>, Vec<_>) = (words(old).collect(), words(new).collect());
        if self.came.is_empty() || !before.iter().any(|word| self.gone.contains(word)) {
            return None;
        }
        let mut names = BTreeMap::new();
        for change in similar::capture_diff_slices(similar::Algorithm::Myers, &before, &after) {
            let gone = before[change.old_range()].iter().filter(|word| self.gone.contains(*word));
            let came = after[change.new_range()].iter().filter(|word| self.came.contains(*word));
            gone.zip(came).for_each(|(old, new)| _ = names.entry(*old).or_insert(*new));
        }
        Some(pieces(old).map(|piece| names.get(piece).unwrap_or(&piece).to_owned()).collect())
    }
}
