//! Hands tokens to brush-parser's grammar, in a form and at a depth that it parses quickly.

use brush_parser::{ParserOptions, SourcePosition, SourceSpan, Token, ast, parse_tokens};

use super::lexer::{Piece, Word, name_length};

/// A script whose blocks nest deeper than this is read as a flat list of commands.
const MAX_BLOCKS: usize = 24;
/// The same for `case`, whose last branch the grammar may parse twice at each level.
const MAX_CASES: usize = 4;
/// What the grammar sees of an ordinary word.
const ANY_WORD: &str = "_";
const PIPES: [&str; 2] = ["|", "|&"];

/// Parsed shell text. The tree only places words: their content is looked up here.
pub struct Script {
    pub lists: Vec<ast::CompoundList>,
    /// It did not parse as a whole, so `lists` are the commands that could be made out.
    pub flattened: bool,
    /// One for each token.
    words: Vec<Word>,
}

impl Script {
    /// About how many bytes the tree takes.
    pub fn weight(&self) -> usize {
        self.words.len() * 64
    }

    /// The name of a `for` loop's variable.
    pub fn loop_variable(&self, clause: &ast::ForClauseCommand) -> Option<&str> {
        match self.words.get(clause.loc.start.index + 1)?.as_slice() {
            [Piece::Bare(name)] => Some(name),
            _ => None,
        }
    }

    /// The word at a place in the tree, followed by the elements if it assigns an array.
    pub fn words(&self, word: &ast::Word) -> &[Word] {
        word.loc.as_ref().and_then(|span| self.words.get(span.start.index..span.end.index)).unwrap_or(&[])
    }
}

/// The name and the start of the value in `NAME=…`, `NAME+=…` or `NAME[1]=…`, and whether it adds to the old value.
pub fn assignment(text: &str) -> Option<(&str, &str, bool)> {
    let (target, value) = text.split_once('=')?;
    let (name, suffix) = target.split_at(name_length(target));
    let valid = name.starts_with(|c: char| !c.is_ascii_digit())
        && (matches!(suffix, "" | "+") || suffix.starts_with('[') && suffix.ends_with(']'));
    valid.then_some((name, value, !suffix.is_empty()))
}

/// Where the next word stands.
#[derive(Default, Clone, Copy, PartialEq)]
enum Place {
    #[default]
    Command,
    Argument,
    /// Before the `)` of a `case` pattern.
    Pattern,
    /// In `[[ … ]]`, where `>` and `&&` are no operators.
    Test,
}

/// The tokens of one script so far.
#[derive(Default)]
pub struct Tokens {
    tokens: Vec<Token>,
    words: Vec<Word>,
    place: Place,
    /// What closes each open construct.
    open: Vec<&'static str>,
    parentheses: usize,
    /// How often the grammar may have taken an `esac` for a pattern, and gone deeper.
    doubts: usize,
    too_deep: bool,
}

impl Tokens {
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Whether a `)` would belong to this script, rather than end the `$(` around it.
    pub fn awaits_parenthesis(&self) -> bool {
        self.parentheses > 0 || matches!(self.place, Place::Pattern | Place::Test)
    }

    pub fn replace_word(&mut self, token: usize, word: Word) {
        if let Some(slot) = self.words.get_mut(token) {
            *slot = word;
        }
    }

    /// `((…))` becomes the name in a `for` loop, or the argument of a command that does nothing.
    pub fn arithmetic(&mut self, word: Word) {
        if self.place == Place::Command {
            self.word(vec![Piece::Bare(":".into())], "");
        }
        self.word(word, "");
    }

    pub fn operator(&mut self, operator: &'static str) {
        match (self.place, operator) {
            (Place::Test, _) => return,
            (Place::Pattern, ")") => self.place = Place::Command,
            (Place::Pattern, _) => {}
            (_, ";;" | ";&" | ";;&") => self.place = Place::Pattern,
            (_, "(") => {
                // The grammar takes any two in a row for arithmetic.
                if self.back(1) == "(" {
                    self.operator("\n");
                }
                (self.parentheses, self.place) = (self.parentheses + 1, self.enter(")", Place::Command));
            }
            (_, ")") => {
                self.close(")");
                (self.parentheses, self.place) = (self.parentheses.saturating_sub(1), Place::Command);
            }
            _ if is_redirection(operator) => self.place = Place::Argument,
            _ => self.place = Place::Command,
        }
        self.push(Token::Operator, operator, Word::new());
    }

    /// Adds a word. `after` is the text that follows it.
    pub fn word(&mut self, word: Word, after: &str) {
        let start = if let Some(Piece::Bare(text)) = word.first() { text.as_str() } else { "" };
        let bare = if word.len() == 1 { start } else { "" };
        let place = if self.back(2) == "function" && bare == "{" { Place::Command } else { self.place };
        let (shown, next) = match (place, bare) {
            (Place::Test, "]]") => (ANY_WORD, Place::Argument),
            (Place::Test, _) => (ANY_WORD, Place::Test),
            (Place::Command | Place::Pattern, "esac") | (Place::Command, "}" | "fi" | "done") => {
                self.close(bare);
                self.doubts += usize::from(bare == "esac" && after.trim_start().starts_with([')', '|']));
                (bare, Place::Command)
            }
            (Place::Pattern, _) => (ANY_WORD, Place::Pattern),
            (Place::Command, "[[") => (ANY_WORD, Place::Test),
            (Place::Command, "{") => (bare, self.enter("}", Place::Command)),
            (Place::Command, "if") => (bare, self.enter("fi", Place::Command)),
            (Place::Command, "while" | "until") => (bare, self.enter("done", Place::Command)),
            (Place::Command, "for" | "select") => ("for", self.enter("done", Place::Argument)),
            (Place::Command, "case") => (bare, self.enter("esac", Place::Argument)),
            (Place::Command, "function") => (bare, Place::Argument),
            (Place::Command, "then" | "elif" | "else" | "do" | "!") => (bare, Place::Command),
            (Place::Command, "time") if !after.trim_start().starts_with('-') => return,
            (_, "in") if self.back(2) == "case" => (bare, Place::Pattern),
            (_, "in") if self.back(2) == "for" => (bare, Place::Argument),
            (_, "do") if self.back(2) == "for" => (bare, Place::Command),
            _ if bare.parse::<u8>().is_ok() && after.starts_with(['<', '>']) => (bare, Place::Argument),
            _ if assignment(start).is_some() => ("v=", Place::Argument),
            _ => (ANY_WORD, Place::Argument),
        };
        let shown = shown.to_owned();
        self.place = next;
        self.push(Token::Word, &shown, word);
    }

    pub fn parse(self) -> Script {
        let parse = |tokens: &[Token]| parse_tokens(tokens, &ParserOptions::default()).ok();
        if let Some(program) = (!self.too_deep).then(|| parse(&self.tokens)).flatten() {
            return Script { lists: program.complete_commands, flattened: false, words: self.words };
        }
        let is_pipe = |token: &Token| PIPES.contains(&token.to_str());
        let pipelines = self.tokens.split(|token| match token {
            Token::Operator(operator, _) => !is_redirection(operator) && !is_pipe(token),
            Token::Word(word, _) => word != ANY_WORD && word != "v=" && word.parse::<u8>().is_err(),
        });
        let lists = pipelines.filter_map(|tokens| {
            let first = tokens.iter().position(|token| !is_pipe(token))?;
            let last = tokens.iter().rposition(|token| !is_pipe(token))?;
            parse(&tokens[first..=last])?.complete_commands.pop()
        });
        Script { lists: lists.collect(), flattened: true, words: self.words }
    }

    fn enter(&mut self, closer: &'static str, next: Place) -> Place {
        self.open.push(closer);
        let cases = || self.open.iter().filter(|open| **open == "esac").count() + self.doubts;
        self.too_deep = self.too_deep || self.open.len() > MAX_BLOCKS || cases() > MAX_CASES;
        next
    }

    fn close(&mut self, closer: &str) {
        self.open.pop_if(|open| *open == closer);
    }

    fn back(&self, steps: usize) -> &str {
        self.tokens.len().checked_sub(steps).map_or("", |index| self.tokens[index].to_str())
    }

    /// A token's position is its number, which leads from the tree back to its word.
    fn push(&mut self, kind: fn(String, SourceSpan) -> Token, text: &str, word: Word) {
        let position = |index| SourcePosition { index, line: 1, column: 1 }.into();
        let span = SourceSpan { start: position(self.len()), end: position(self.len() + 1) };
        self.tokens.push(kind(text.to_owned(), span));
        self.words.push(word);
    }
}

fn is_redirection(operator: &str) -> bool {
    operator.contains(['<', '>'])
}
