//! Cuts shell text into operators and words, in one pass.
//!
//! brush-parser's own tokenizer and word parser recurse without limit, backtrack exponentially, and lose
//! expansions on the line that opens a here-document, so only its grammar is used.

use std::rc::Rc;

use super::grammar::{Script, Tokens};
use crate::shell::patch::unescape;

/// How deep `$(…)`, `${…}` and arithmetic may nest.
const MAX_NESTING: usize = 16;
/// How many tokens and parts of words are read.
pub const MAX_PARTS: usize = 200_000;
/// Longest first.
const OPERATORS: [&str; 24] = [
    "<<<", "<<-", "&>>", ";;&", "&&", "||", ";;", ";&", "|&", "&>", "<<", ">>", "<&", ">&", "<>", ">|", "&",
    "|", ";", "\n", "<", ">", "(", ")",
];

pub type Word = Vec<Piece>;

pub enum Piece {
    /// Unquoted text, where braces and `~` have a meaning.
    Bare(String),
    Quoted(String),
    /// An unquoted backslash and the character after it.
    Escaped(char),
    Expansion {
        of: Expansion,
        quoted: bool,
    },
}

pub enum Expansion {
    Variable(String),
    /// What stands in `${…}`.
    Parameter(Word),
    Arithmetic(Word),
    Command(Rc<Script>),
}

/// The script in `text`, and whether all of it could be read.
pub fn script(text: &str) -> (Script, bool) {
    let mut lexer = Lexer { rest: text, nesting: 0, parts: 0, complete: true };
    (lexer.script(false), lexer.complete)
}

/// A here-document whose body starts on the next line.
struct HereDocument {
    token: usize,
    tag: String,
    expands: bool,
    strips_tabs: bool,
}

struct Lexer<'a> {
    rest: &'a str,
    nesting: usize,
    parts: usize,
    complete: bool,
}

impl<'a> Lexer<'a> {
    fn script(&mut self, in_substitution: bool) -> Script {
        let mut tokens = Tokens::default();
        let mut pending = Vec::new();
        loop {
            self.skip_blanks();
            if !self.goes_on() {
                self.complete &= !in_substitution;
                break;
            } else if self.rest.starts_with('#') {
                self.take_until(|c| c == '\n');
            } else if let Some(arithmetic) = self.arithmetic() {
                tokens.arithmetic(vec![Piece::Expansion { of: arithmetic, quoted: true }]);
            } else if let Some(operator) = OPERATORS.into_iter().find(|operator| self.eat(operator)) {
                match operator {
                    ")" if in_substitution && !tokens.awaits_parenthesis() => break,
                    "<<" | "<<-" | "<<<" => {
                        tokens.operator("<<<");
                        self.skip_blanks();
                        let mut word = self.word();
                        if operator == "<<<" {
                            word.push(Piece::Quoted("\n".into()));
                        } else {
                            pending.push(HereDocument::new(tokens.len(), &word, operator == "<<-"));
                        }
                        tokens.word(word, self.rest);
                    }
                    _ => tokens.operator(operator),
                }
                for document in if operator == "\n" { std::mem::take(&mut pending) } else { Vec::new() } {
                    tokens.replace_word(document.token, self.here_document(&document, in_substitution));
                }
            } else {
                let word = self.word();
                tokens.word(word, self.rest);
            }
        }
        tokens.parse()
    }

    fn word(&mut self) -> Word {
        let ends = |c| matches!(c, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')');
        let mut word = Word::new();
        while self.goes_on() {
            let in_pattern =
                matches!(word.last(), Some(Piece::Bare(text)) if text.ends_with(['@', '!', '?', '+', '*']));
            if in_pattern && self.rest.starts_with('(') {
                let length = closing_parenthesis(self.rest).map_or(self.rest.len(), |end| end + 1);
                word.push(Piece::Quoted(self.take(length).into()));
            } else if self.rest.starts_with(ends) {
                break;
            } else {
                self.piece(&mut word, ends);
            }
        }
        word
    }

    /// Reads one unquoted piece, or one pair of quotes.
    fn piece(&mut self, word: &mut Word, ends: impl Fn(char) -> bool) {
        if self.eat("\\\n") || self.eat("\\\r\n") {
        } else if self.eat("\\") {
            word.extend(self.next_char().map(Piece::Escaped));
        } else if self.eat("'") {
            word.push(Piece::Quoted(self.take_until(|c| c == '\'').into()));
            self.expect("'");
        } else if self.eat("$'") {
            word.push(Piece::Quoted(unescape(self.take_escaped_until('\''))));
        } else if self.eat("\"") || self.eat("$\"") {
            word.extend(self.quoted(Some('"')));
            self.expect("\"");
        } else if let Some(of) = self.expansion() {
            word.push(Piece::Expansion { of, quoted: false });
        } else {
            let mut text = String::from_iter(self.next_char());
            text += self.take_until(|c| ends(c) || matches!(c, '\\' | '\'' | '"' | '$' | '`'));
            word.push(Piece::Bare(text));
        }
    }

    /// Text in double quotes, or with no `end` the body of a here-document.
    fn quoted(&mut self, end: Option<char>) -> Word {
        let mut word = Word::new();
        let mut text = String::new();
        loop {
            text += self.take_until(|c| matches!(c, '\\' | '$' | '`') || Some(c) == end);
            if self.rest.is_empty() || self.rest.chars().next() == end {
                word.push(Piece::Quoted(text));
                return word;
            } else if self.eat("\\\n") {
            } else if self.eat("\\") {
                let escapes = self.rest.starts_with(|c| matches!(c, '\\' | '$' | '`') || Some(c) == end);
                text.extend(if escapes { self.next_char() } else { Some('\\') });
            } else if let Some(of) = self.expansion() {
                word.extend([
                    Piece::Quoted(std::mem::take(&mut text)),
                    Piece::Expansion { of, quoted: true },
                ]);
                self.goes_on();
            } else {
                text.extend(self.next_char());
            }
        }
    }

    fn expansion(&mut self) -> Option<Expansion> {
        if self.eat("`") {
            let text = self.take_escaped_until('`').replace("\\`", "`").replace("\\$", "$");
            return Some(Expansion::Command(Rc::new(self.within(&text, |inner| inner.script(false)))));
        }
        let after = self.rest.strip_prefix('$')?;
        let name = match after.chars().next()? {
            '(' | '{' => 0,
            '0'..='9' | '@' | '*' | '#' | '?' | '$' | '!' | '-' => 1,
            _ => Some(name_length(after)).filter(|length| *length > 0)?,
        };
        self.rest = after;
        if name > 0 {
            return Some(Expansion::Variable(self.take(name).into()));
        }
        self.arithmetic().or_else(|| {
            Some(match self.next_char()? {
                '(' => Expansion::Command(Rc::new(self.nested(|lexer| lexer.script(true)))),
                _ => Expansion::Parameter(self.nested(Self::parameter)),
            })
        })
    }

    fn parameter(&mut self) -> Word {
        let mut word = Word::new();
        while self.goes_on() && !self.rest.starts_with('}') {
            self.piece(&mut word, |c| c == '}');
        }
        self.expect("}");
        word
    }

    /// `((…))`, unless the parentheses turn out to be two subshells.
    fn arithmetic(&mut self) -> Option<Expansion> {
        let inner = self.rest.strip_prefix('(').filter(|inner| inner.starts_with('('))?;
        // Looking no further keeps a long run of parentheses linear.
        let end = closing_parenthesis(&inner[..inner.floor_char_boundary(512)])?;
        self.rest = inner[end..].strip_prefix("))")?;
        Some(Expansion::Arithmetic(self.within(&inner[1..end], |lexer| lexer.quoted(None))))
    }

    fn here_document(&mut self, document: &HereDocument, in_substitution: bool) -> Word {
        let mut body = String::new();
        while let Some(line) = self.rest.split_inclusive('\n').next() {
            let text = if document.strips_tabs { line.trim_start_matches('\t') } else { line };
            match text.strip_prefix(&document.tag) {
                Some("" | "\n" | "\r\n") => self.take(line.len()),
                Some(after) if in_substitution && after.starts_with(')') => {
                    self.take(line.len() - after.len())
                }
                _ => {
                    body += text;
                    self.take(line.len());
                    continue;
                }
            };
            break;
        }
        if document.expands {
            self.within(&body, |inner| inner.quoted(None))
        } else {
            vec![Piece::Quoted(body)]
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.nesting += 1;
        self.goes_on();
        let result = read(self);
        self.nesting -= 1;
        result
    }

    /// Reads other text under the same limits.
    fn within<T>(&mut self, text: &str, read: impl FnOnce(&mut Lexer) -> T) -> T {
        let mut inner = Lexer { rest: text, ..*self };
        let result = inner.nested(read);
        (self.parts, self.complete) = (inner.parts, inner.complete);
        result
    }

    /// Whether there is more to read. Past a limit there is not.
    fn goes_on(&mut self) -> bool {
        self.parts += 1;
        if self.parts > MAX_PARTS || self.nesting > MAX_NESTING {
            (self.rest, self.complete) = ("", false);
        }
        !self.rest.is_empty()
    }

    fn skip_blanks(&mut self) {
        while [" ", "\t", "\r", "\\\n", "\\\r\n"].into_iter().any(|blank| self.eat(blank)) {}
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) {
        self.complete &= self.eat(prefix);
    }

    fn next_char(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|c| self.rest = &self.rest[c.len_utf8()..])
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_until(&mut self, ends: impl FnMut(char) -> bool) -> &'a str {
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    /// The text up to the first `end` that no backslash escapes, which is passed over.
    fn take_escaped_until(&mut self, end: char) -> &'a str {
        let mut escaped = false;
        let text = self.take_until(|c| {
            let found = c == end && !escaped;
            escaped = c == '\\' && !escaped;
            found
        });
        self.complete &= self.next_char().is_some();
        text
    }
}

impl HereDocument {
    fn new(token: usize, tag: &Word, strips_tabs: bool) -> Self {
        let mut text = String::new();
        for piece in tag {
            match piece {
                Piece::Bare(part) | Piece::Quoted(part) => text += part,
                Piece::Escaped(c) => text.push(*c),
                Piece::Expansion { of: Expansion::Variable(name), .. } => text.extend(["$", name]),
                Piece::Expansion { .. } => {}
            }
        }
        let expands = !tag.iter().any(|piece| matches!(piece, Piece::Quoted(_) | Piece::Escaped(_)));
        Self { token, tag: text, expands, strips_tabs }
    }
}

/// The length of the variable name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// Where the parenthesis that `text` starts with is closed.
fn closing_parenthesis(text: &str) -> Option<usize> {
    let mut open = 0;
    text.bytes().position(|byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        open == 0
    })
}
