//! How much two texts differ.

use std::collections::HashMap;

/// How many of the parts of `old` are not in `new`, or the other way round, whichever is more.
fn unmatched<'a>(old: impl Iterator<Item = &'a [u8]>, new: impl Iterator<Item = &'a [u8]>) -> usize {
    let mut balance = HashMap::<_, isize>::new();
    for (part, step) in old.map(|part| (part, -1)).chain(new.map(|part| (part, 1))) {
        *balance.entry(part).or_default() += step;
    }
    let total =
        |sign: isize| balance.values().map(|count| (count * sign).max(0).unsigned_abs()).sum::<usize>();
    total(1).max(total(-1))
}

/// How many lines were added, removed or rewritten. Blank lines, line endings and moving a line cost nothing, so
/// that this takes no longer than reading the texts.
pub(crate) fn lines_changed(old: &[u8], new: &[u8]) -> usize {
    fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split(|byte| matches!(byte, b'\n' | b'\r'))
            .map(<[u8]>::trim_ascii_end)
            .filter(|line| !line.is_empty())
    }
    unmatched(lines(old), lines(new))
}

/// Whether two texts have the same words and operators, as a file has before and after it is formatted.
pub(crate) fn is_reformatted(old: &[u8], new: &[u8]) -> bool {
    fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || *byte == b'_';
        let is_layout = |byte: &u8| byte.is_ascii_whitespace() || b"\"',;(){}\\".contains(byte);
        text.chunk_by(move |one, next| is_word(one) && is_word(next)).filter(move |word| !is_layout(&word[0]))
    }
    unmatched(words(old), words(new)) == 0
}
