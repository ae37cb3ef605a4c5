//! The attributes that decide whether git converts a file's line endings (see gitattributes).

use bstr::ByteSlice;
use gix_glob::Pattern;
use pace_core::base::attributes::lines;

/// How one line leaves the attributes `text` and `eol`: set, unset or, with an inner `None`, unspecified again.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Conversion {
    text: Option<Option<bool>>,
    eol: Option<Option<bool>>,
}

impl Conversion {
    /// This, with what it leaves open taken from a line that it outranks.
    pub fn or(self, weaker: Self) -> Self {
        Self { text: self.text.or(weaker.text), eol: self.eol.or(weaker.eol) }
    }

    /// Whether git converts, given whether `core.autocrlf` has it convert files with no attribute.
    pub fn converts(self, autocrlf: bool) -> bool {
        self.text.flatten().unwrap_or(self.eol.flatten() == Some(true) || autocrlf)
    }
}

/// The macros that a repository defines, each with the words that it stands for.
#[derive(Default)]
pub struct Macros(Vec<(Vec<u8>, Vec<u8>)>);

impl Macros {
    /// Those of `files`, of which a later one wins.
    pub fn of(files: &[&[u8]]) -> Self {
        let defined = files.iter().flat_map(|file| lines(file));
        Self(
            defined
                .filter_map(|(name, words)| Some((name.strip_prefix(b"[attr]")?.into(), words.into())))
                .collect(),
        )
    }

    /// The lines of `file` that bear on line endings, in order.
    pub fn rules(&self, file: &[u8]) -> Vec<(Pattern, Conversion)> {
        let rule = |(pattern, words): (&[u8], _)| {
            let conversion = self.conversion(words, 0);
            let counts = conversion != Conversion::default() && !pattern.starts_with(b"[attr]");
            Some((counts.then(|| Pattern::from_bytes_without_negation(pattern))??, conversion))
        };
        lines(file).filter_map(rule).collect()
    }

    fn conversion(&self, words: &[u8], depth: usize) -> Conversion {
        /// Macros may name one another, in a circle too.
        const DEEPEST: usize = 4;
        let (text, eol) = (
            |state| Conversion { text: Some(state), eol: None },
            |state| Conversion { text: None, eol: Some(state) },
        );
        let of_word = |word: &[u8]| match (word, self.0.iter().rfind(|(name, _)| name == word)) {
            (_, Some((_, meaning))) if depth < DEEPEST => self.conversion(meaning, depth + 1),
            (b"text" | b"text=auto" | b"crlf" | b"crlf=input", _) => text(Some(true)),
            (b"-text" | b"binary" | b"-crlf", _) => text(Some(false)),
            (b"!text", _) => text(None),
            (b"eol=lf" | b"eol=crlf", _) => eol(Some(true)),
            (b"-eol" | b"!eol", _) => eol(None),
            _ => Conversion::default(),
        };
        words
            .fields_with(char::is_whitespace)
            .take(16)
            .fold(Conversion::default(), |earlier, word| of_word(word).or(earlier))
    }
}
