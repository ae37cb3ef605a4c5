//! Cuts text in any script into the terms that decisions and prompts are matched by.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::words::{is_stop, stem};

/// One unit of matching.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Term {
    pub text: String,
    pub kind: Kind,
}

/// Where a term came from, which decides how much a match on it says.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Kind {
    /// A word, or a part of an identifier.
    Word,
    /// Neighbouring parts of an identifier, joined.
    Compound,
    /// Two words in a row, joined, so that "time zone", `timeZone` and "timezone" meet.
    Phrase,
    /// Two Han or Hangul characters. `overlaps` says that the term before it shares the first.
    Pair { overlaps: bool },
    /// A Han or Hangul character on its own.
    Single,
    /// Three characters of `run`, in a sound-based script that is written without spaces.
    Gram { run: String },
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    Paired,
    Unspaced,
    Gap,
}

fn script(c: char) -> Script {
    match c {
        _ if c.is_ascii_alphanumeric() => Script::Spaced,
        _ if c.is_ascii() => Script::Gap,
        // Particles and hiragana are grammar, and mark where words end.
        '的' | '了' | '吗' | '嗎' | '呢' | '吧' | '啊' | '呀' | '么' | '麼' | '们' | '們' => {
            Script::Gap
        }
        '\u{3040}'..='\u{30a0}' | '・' => Script::Gap,
        '々' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{323af}' => {
            Script::Paired
        }
        '\u{30a1}'..='\u{30ff}'
        | '\u{e00}'..='\u{eff}'
        | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}' => Script::Unspaced,
        _ if c.is_alphanumeric() || is_combining_mark(c) => Script::Spaced,
        _ => Script::Gap,
    }
}

/// The terms of `text`, in order and with repeats.
pub(super) fn terms(text: &str) -> Vec<Term> {
    let chars: Vec<char> = if text.is_ascii() { text.chars().collect() } else { text.nfkc().collect() };
    let mut cutter = Cutter::default();
    for run in chars.chunk_by(|a, b| script(*a) == script(*b)) {
        match (script(run[0]), run) {
            (Script::Spaced, _) => cutter.identifier(run),
            (Script::Gap, ['_' | '-']) => cutter.join_next(Kind::Compound),
            (Script::Gap, [' ']) => cutter.join_next(Kind::Phrase),
            (Script::Gap, _) => cutter.previous = None,
            (Script::Paired, _) => cutter.pairs(run),
            (Script::Unspaced, _) => cutter.grams(run),
        }
    }
    cutter.terms
}

#[derive(Default)]
struct Cutter {
    terms: Vec<Term>,
    /// The word just read, and what joining the next one to it would make.
    previous: Option<(String, Kind)>,
}

impl Cutter {
    fn push(&mut self, text: String, kind: Kind) {
        self.terms.push(Term { text, kind });
    }

    fn join_next(&mut self, kind: Kind) {
        self.previous = self.previous.take().map(|(word, _)| (word, kind));
    }

    /// Splits `rateLimit` and `HTTPServer` where the case changes.
    fn identifier(&mut self, run: &[char]) {
        let run = match run {
            // The plural of an acronym or a number: URLs, 429s.
            [.., a, b, 's'] if !a.is_lowercase() && !b.is_lowercase() => &run[..run.len() - 1],
            _ => run,
        };
        let mut start = 0;
        for at in 1..run.len() {
            let opens_word = run.get(at + 1).is_some_and(|next| next.is_lowercase()) && at - start > 1;
            if run[at].is_uppercase() && (run[at - 1].is_lowercase() || opens_word) {
                self.word(&run[start..at]);
                start = at;
            }
        }
        self.word(&run[start..]);
    }

    fn word(&mut self, letters: &[char]) {
        let word: String = letters.iter().flat_map(|c| c.to_lowercase()).collect();
        let carries = letters.len() > 1 && !is_stop(&word);
        if carries {
            self.push(stem(&word), Kind::Word);
        }
        if let Some((before, kind)) = self.previous.take() {
            // Particles make compounds too: "log in", "roll back", "sign up".
            let particle = matches!(word.as_str(), "in" | "out" | "up" | "off" | "over");
            if carries || particle || kind == Kind::Compound && letters.len() > 1 {
                self.push(stem(&(before + &word)), kind);
            }
        }
        self.previous = carries.then_some((word, Kind::Compound));
    }

    fn pairs(&mut self, run: &[char]) {
        self.previous = None;
        if let [single] = run {
            self.push(single.to_string(), Kind::Single);
        }
        for (at, pair) in run.windows(2).enumerate() {
            self.push(pair.iter().collect(), Kind::Pair { overlaps: at > 0 });
        }
    }

    fn grams(&mut self, run: &[char]) {
        self.previous = None;
        // Japanese writes a final long vowel both ways: サーバ, サーバー.
        let run = run.strip_suffix(&['ー']).unwrap_or(run);
        for clause in run.chunks(LONGEST_RUN) {
            let whole: String = clause.iter().collect();
            for gram in clause.windows(clause.len().min(3)) {
                self.push(gram.iter().collect(), Kind::Gram { run: whole.clone() });
            }
        }
    }
}

/// Keeps the copies of a run that its grams carry short.
const LONGEST_RUN: usize = 32;

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_cut_into_terms() {
        for (text, expected) in [
            ("The retries were failing", "retri fail"),
            ("rateLimit", "rate limit ratelimit"),
            ("rate_limit", "rate limit ratelimit"),
            ("Rate limiting", "rate limit ratelimit"),
            ("HTTPServer, OAuth, URLs, 429s", "http server httpserver oauth url 429"),
            ("sign in, DB", "sign login databas"),
            ("ＪＷＴ的过期时间", "jwt 过期 期时 时间"),
            ("サーバーの文字を使う", "サーバ 文字 使"),
        ] {
            let found: Vec<_> = super::terms(text).into_iter().map(|term| term.text).collect();
            assert_eq!(found.join(" "), expected, "{text}");
        }
    }
}
