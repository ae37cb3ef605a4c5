//! PowerShell's grammar, as far as it bears on what runs and with which arguments.
//!
//! Every function gives `None` for text that PowerShell would refuse. What only its checks would refuse is let through.

use std::rc::Rc;

use super::tree::{Argument, Node, Redirection, Script};
use super::{cmdlets, strip_env};
use crate::shell::state::UNKNOWN;

/// How deep brackets, assignments and members may nest.
const MAX_DEPTH: usize = 40;
/// PowerShell takes typographic quotes for plain ones.
const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];
const DOUBLE_QUOTES: [char; 3] = ['"', '“', '”'];

pub fn parse(text: &str) -> Option<Script> {
    let mut parser = Parser { rest: text.trim_start_matches('\u{feff}'), depth: 0, is_distinctive: false };
    let body = parser.statements()?;
    parser.rest.is_empty().then_some(Script { body, is_distinctive: parser.is_distinctive })
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    is_distinctive: bool,
}

/// Statements.
impl Parser<'_> {
    /// Everything up to a closing bracket or the end.
    fn statements(&mut self) -> Option<Node> {
        let (mut all, mut is_chained) = (Vec::new(), false);
        loop {
            self.skip_lines();
            if self.rest.is_empty() || self.rest.starts_with([')', '}']) {
                return Some(single(all, Node::Sequence));
            } else if !self.eat(";") {
                let statement = self.statement()?;
                self.skip_spaces();
                let joint = ["&&", "||", "&"].into_iter().find(|joint| self.eat(joint));
                let is_unsure = is_chained || matches!(joint, Some("||" | "&"));
                all.push(if is_unsure { Node::Unsure(statement.into()) } else { statement });
                is_chained = matches!(joint, Some("&&" | "||"));
            }
        }
    }

    fn statement(&mut self) -> Option<Node> {
        self.nested(|parser| {
            let start = parser.rest;
            let keyword = parser.take(|c| !ends_word(c) && c != '[').to_ascii_lowercase();
            parser.skip_spaces();
            match keyword.as_str() {
                "if" | "elseif" | "for" | "while" | "until" => parser.conditional(),
                "else" | "do" | "try" | "catch" | "finally" | "trap" | "begin" | "process" | "end" => {
                    // The types of the errors that it catches.
                    while parser.type_name().is_some() || parser.eat(",") {
                        parser.skip_spaces();
                    }
                    parser.body()
                }
                "foreach" if parser.eat("(") => parser.for_each(),
                "switch" => parser.switch(),
                "function" | "filter" => parser.function(),
                "param" => parser.parameters(),
                "return" | "throw" | "exit" if !parser.at_command_end() => parser.pipeline(),
                _ => {
                    parser.rest = start;
                    parser.pipeline()
                }
            }
        })
    }

    /// `(condition) { body }`. The `while` after a `do` has no body.
    fn conditional(&mut self) -> Option<Node> {
        let condition = Node::Muted(self.enclosed("(", ")")?.into());
        self.skip_lines();
        let body = if self.rest.starts_with('{') { Some(self.body()?) } else { None };
        Some(Node::Sequence([condition].into_iter().chain(body).collect()))
    }

    fn body(&mut self) -> Option<Node> {
        Some(Node::Perhaps(self.enclosed("{", "}")?.into()))
    }

    fn for_each(&mut self) -> Option<Node> {
        self.expect("$")?;
        let variable = self.variable_name()?;
        self.skip_lines();
        self.take(char::is_alphabetic).eq_ignore_ascii_case("in").then_some(())?;
        let items = self.enclosed("", ")")?.into();
        Some(Node::ForEach { variable, items, body: self.body()?.into() })
    }

    fn switch(&mut self) -> Option<Node> {
        self.take(|c| c.is_alphabetic() || c == '-' || c == ' ');
        let items = self.enclosed("(", ")")?.into();
        self.expect("{")?;
        let mut cases = Vec::new();
        while self.expect("}").is_none() {
            if !self.eat(";") {
                cases.extend([Node::Muted(self.word()?.into()), self.body()?]);
            }
        }
        Some(Node::ForEach { variable: "_".into(), items, body: Node::Sequence(cases).into() })
    }

    fn function(&mut self) -> Option<Node> {
        let name = self.take(|c| !ends_word(c)).to_lowercase();
        self.skip_lines();
        let parameters = if self.rest.starts_with('(') { Some(self.parameters()?) } else { None };
        let body = parameters.into_iter().chain([self.enclosed("{", "}")?]).collect();
        Some(Node::Function { name, body: Rc::new(single(body, Node::Sequence)) })
    }

    fn parameters(&mut self) -> Option<Node> {
        self.expect("(")?;
        let mut all = Vec::new();
        while self.expect(")").is_none() {
            if self.type_name().is_none() && !self.eat(",") {
                self.expect("$")?;
                let name = self.variable_name()?;
                all.push((name, if self.expect("=").is_some() { Some(self.unary()?) } else { None }));
            }
        }
        Some(Node::Parameters(all))
    }

    fn pipeline(&mut self) -> Option<Node> {
        let mut stages = vec![self.stage()?];
        self.skip_spaces();
        if let Some(operator) = ["=", "+=", "-=", "*=", "/=", "??="].into_iter().find(|it| self.eat(it)) {
            self.is_distinctive = true;
            self.skip_lines();
            let (target, value) = (stages.pop()?.into(), self.statement()?.into());
            return Some(Node::Assignment { target, adds: operator != "=", value });
        }
        // A pipe may also start the next line.
        while self.rest.trim_start().strip_prefix('|').is_some_and(|rest| !rest.starts_with('|')) {
            self.expect("|")?;
            self.skip_lines();
            stages.push(self.stage()?);
            self.skip_spaces();
        }
        Some(single(stages, Node::Pipeline))
    }

    /// An expression or a command, with its redirections.
    fn stage(&mut self) -> Option<Node> {
        let number = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_number = number.len() < self.rest.len() && !number.starts_with(char::is_alphabetic);
        let is_expression =
            is_number || self.rest.starts_with(|c: char| "$(@[{!,-+".contains(c) || is_quote(c));
        let mut redirections = Vec::new();
        let node = if is_expression {
            let expression = self.expression(true)?;
            while self.redirection(&mut redirections)? {}
            expression
        } else {
            self.command(&mut redirections)?
        };
        Some(if redirections.is_empty() { node } else { Node::Redirected(node.into(), redirections) })
    }
}

/// Commands, where a bare word is text.
impl Parser<'_> {
    fn command(&mut self, redirections: &mut Vec<Redirection>) -> Option<Node> {
        _ = self.eat("&") || self.eat(". ");
        self.skip_spaces();
        let name = self.word()?;
        self.is_distinctive |= matches!(&name, Node::Text(name) if cmdlets::is_distinctive(name));
        let mut arguments = Vec::new();
        while !self.at_command_end() {
            if !self.redirection(redirections)? {
                arguments.push(self.argument()?);
            }
        }
        Some(Node::Command { name: name.into(), arguments })
    }

    fn at_command_end(&mut self) -> bool {
        self.skip_spaces();
        self.rest.is_empty() || self.rest.starts_with(['\n', ';', '|', '&', ')', '}'])
    }

    /// Reads a redirection, and says whether there was one.
    fn redirection(&mut self, all: &mut Vec<Redirection>) -> Option<bool> {
        self.skip_spaces();
        let takes_output = self.rest.starts_with(['>', '1', '*']);
        let unnumbered =
            self.rest.strip_prefix(|c: char| c.is_ascii_digit() || c == '*').unwrap_or(self.rest);
        let Some(rest) = unnumbered.strip_prefix('>') else { return Some(false) };
        self.rest = rest;
        if !self.eat("&1") && !self.eat("&2") {
            let appends = self.eat(">");
            self.skip_spaces();
            all.push(Redirection { target: self.word()?, appends, takes_output });
        }
        Some(true)
    }

    fn argument(&mut self) -> Option<Argument> {
        let rest = self.rest;
        let starts = |sign| rest.strip_prefix(sign).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        if starts('-') {
            return self.word().map(Argument::Dashed);
        }
        // `@scope/package` is no variable.
        if starts('@') && rest[1..].trim_start_matches(is_name).chars().next().is_none_or(ends_word) {
            self.eat("@");
            return self.variable_name().map(Argument::Splat);
        }
        let mut items = vec![self.word()?];
        while self.rest.trim_start_matches(' ').starts_with(',') {
            self.expect(",")?;
            self.skip_lines();
            items.push(self.word()?);
        }
        Some(Argument::Plain(single(items, Node::Sequence)))
    }

    fn word(&mut self) -> Option<Node> {
        if ["(", "{", "@(", "@{", "@'", "@\""].iter().any(|opening| self.rest.starts_with(opening)) {
            return self.postfix();
        }
        // Only at the start of a word does a variable or a string have members.
        let mut parts = if self.at_variable() || self.rest.starts_with(is_quote) {
            vec![self.postfix()?]
        } else {
            Vec::new()
        };
        while self.rest.starts_with(|c: char| !ends_word(c)) {
            parts.push(if self.rest.starts_with(is_quote) {
                self.primary()?
            } else {
                self.piece(|c| ends_word(c) || is_quote(c))?
            });
        }
        (!parts.is_empty()).then(|| single(parts, Node::Joined))
    }

    /// One part of a word or an expandable string: a variable, an escape, or text up to what `ends` it.
    fn piece(&mut self, ends: impl Fn(char) -> bool) -> Option<Node> {
        if self.at_variable() {
            return self.primary();
        }
        let first = self.next_char()?;
        Some(Node::Text(match first {
            '`' => match self.next_char()? {
                'n' => "\n".into(),
                'r' => "\r".into(),
                't' => "\t".into(),
                '0' | 'a' | 'b' | 'e' | 'f' | 'v' => UNKNOWN.into(),
                other => other.into(),
            },
            _ => format!("{first}{}", self.take(|c| !ends(c) && c != '$' && c != '`')),
        }))
    }

    fn at_variable(&self) -> bool {
        self.rest.strip_prefix('$').is_some_and(|rest| rest.starts_with(|c| is_name(c) || "({?".contains(c)))
    }
}

/// Expressions.
impl Parser<'_> {
    /// Among a method's arguments, a comma makes no list.
    fn expression(&mut self, lists: bool) -> Option<Node> {
        let first = self.operand(lists)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.operator() {
            rest.push((operator, self.operand(lists)?));
        }
        Some(if rest.is_empty() { first } else { Node::Operation(first.into(), rest) })
    }

    fn operator(&mut self) -> Option<String> {
        self.skip_spaces();
        let rest = self.rest;
        if rest.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphabetic)) {
            self.eat("-");
            return Some(self.take(char::is_alphabetic).to_ascii_lowercase());
        }
        let sign =
            ["..", "??", "+", "-", "*", "/", "%", "?", ":"].into_iter().find(|it| rest.starts_with(it))?;
        // `+=` assigns, and `*>` redirects.
        (!rest[sign.len()..].starts_with(['=', '>']) && self.eat(sign)).then(|| sign.into())
    }

    fn operand(&mut self, lists: bool) -> Option<Node> {
        let mut items = vec![self.unary()?];
        self.skip_spaces();
        while lists && self.eat(",") {
            items.push(self.unary()?);
            self.skip_spaces();
        }
        Some(single(items, Node::Sequence))
    }

    fn unary(&mut self) -> Option<Node> {
        self.skip_lines();
        self.nested(|parser| {
            if parser.eat(",") {
                return parser.unary();
            }
            let operator = if parser.eat("!") { Some("not".into()) } else { parser.operator() };
            match operator {
                Some(operator) => Some(Node::Operation(
                    Node::Text(UNKNOWN.into()).into(),
                    vec![(operator, parser.unary()?)],
                )),
                None => parser.postfix(),
            }
        })
    }

    /// A value, and its members and indices.
    fn postfix(&mut self) -> Option<Node> {
        let mut node = self.primary()?;
        for _ in 0..MAX_DEPTH {
            let rest = self.rest;
            let is_member = |dot: &&str| {
                rest.strip_prefix(dot)
                    .is_some_and(|it| it.starts_with(|c| is_name(c) || c == '$' || is_quote(c)))
            };
            let name = if let Some(dot) = [".", "?.", "::"].into_iter().find(is_member) {
                self.eat(dot);
                self.is_distinctive |= dot == "::";
                match self.take(is_name) {
                    "" => self.primary()?,
                    name => Node::Text(name.into()),
                }
            } else if self.eat("[") {
                let index = self.expression(true)?;
                self.expect("]").map(|()| index)?
            } else {
                _ = self.eat("++") || self.eat("--");
                return Some(node);
            };
            let arguments = match self.rest.chars().next() {
                Some('(') => Some(self.method_arguments()?),
                Some('{') => Some(vec![self.primary()?]),
                _ => None,
            };
            node = Node::Member { of: node.into(), name: name.into(), arguments };
        }
        None
    }

    fn method_arguments(&mut self) -> Option<Vec<Node>> {
        self.expect("(")?;
        let mut all = Vec::new();
        while self.expect(")").is_none() {
            self.eat(",");
            all.push(self.expression(false)?);
        }
        Some(all)
    }

    fn primary(&mut self) -> Option<Node> {
        let rest = self.rest;
        if let Some(opening) = ["(", "$(", "@("].into_iter().find(|it| rest.starts_with(it)) {
            self.enclosed(opening, ")")
        } else if rest.starts_with('{') {
            Some(Node::Block(Rc::new(self.enclosed("{", "}")?)))
        } else if self.eat("@{") {
            self.table()
        } else if self.eat("@") {
            self.here_string()
        } else if self.eat("$") {
            let name = self.variable_name()?;
            self.is_distinctive |= strip_env(&name).is_some() || name == "null";
            Some(Node::Variable(name))
        } else if let Some(name) = self.type_name() {
            self.cast(name)
        } else if rest.starts_with(is_quote) {
            self.string()
        } else {
            let number = self.take(|c| c.is_ascii_alphanumeric());
            if !self.rest.starts_with("..") && self.eat(".") {
                self.take(|c| c.is_ascii_alphanumeric());
            }
            let whole = &rest[..rest.len() - self.rest.len()];
            number.starts_with(|c: char| c.is_ascii_digit()).then(|| Node::Text(whole.into()))
        }
    }

    /// A cast changes nothing about a path, so it is left out.
    fn cast(&mut self, name: String) -> Option<Node> {
        if !self.rest.trim_start_matches(' ').starts_with(|c: char| "$(@[".contains(c) || is_quote(c)) {
            return Some(Node::Type(name));
        }
        let value = self.unary()?;
        Some(if name == "void" { Node::Muted(value.into()) } else { value })
    }

    /// `[Name]`, which may have brackets of its own.
    fn type_name(&mut self) -> Option<String> {
        let inside = self.rest.strip_prefix('[').filter(|rest| rest.starts_with(char::is_alphabetic))?;
        let mut open = 1;
        let end = inside.find(|c| {
            open += i32::from(c == '[') - i32::from(c == ']');
            open == 0
        })?;
        self.rest = &inside[end + 1..];
        Some(inside[..end].to_lowercase())
    }

    /// What follows a `$`. A scope such as `script:` is dropped.
    fn variable_name(&mut self) -> Option<String> {
        let name = if self.eat("{") {
            let name = self.take(|c| c != '}');
            self.eat("}").then_some(name)?
        } else if self.eat("?") {
            "?"
        } else {
            let start = self.rest;
            self.take(is_name);
            if self.rest.strip_prefix(':').is_some_and(|rest| rest.starts_with(is_name)) && self.eat(":") {
                self.take(is_name);
            }
            &start[..start.len() - self.rest.len()]
        };
        let name = if strip_env(name).is_some() { name } else { name.rsplit(':').next()? };
        (!name.is_empty()).then(|| name.to_lowercase())
    }

    fn table(&mut self) -> Option<Node> {
        let mut entries = Vec::new();
        while self.expect("}").is_none() {
            if !self.eat(";") {
                let key = match self.take(|c| is_name(c) || c == '-' || c == '.') {
                    "" => self.postfix()?,
                    key => Node::Text(key.into()),
                };
                self.expect("=")?;
                self.skip_lines();
                let key = if let Node::Text(key) = key { key } else { UNKNOWN.into() };
                entries.push((key, self.statement()?));
            }
        }
        Some(Node::Table(entries))
    }

    /// A quoted string, in which a doubled quote stands for one.
    fn string(&mut self) -> Option<Node> {
        let expands = DOUBLE_QUOTES.contains(&self.next_char()?);
        let quotes = if expands { DOUBLE_QUOTES } else { SINGLE_QUOTES };
        let mut parts = Vec::new();
        loop {
            parts.push(if let Some(rest) = self.rest.strip_prefix(quotes) {
                self.rest = rest;
                if !rest.starts_with(quotes) {
                    return Some(quoted(parts));
                }
                Node::Text(self.next_char()?.into())
            } else if expands {
                self.piece(|c| quotes.contains(&c))?
            } else {
                Node::Text(Some(self.take(|c| !quotes.contains(&c))).filter(|it| !it.is_empty())?.into())
            });
        }
    }

    /// What follows the `@` of a here-string.
    fn here_string(&mut self) -> Option<Node> {
        let quote = self.next_char().filter(|c| "'\"".contains(*c))?;
        let rest = self.rest.trim_start_matches([' ', '\t', '\r']);
        let (lines, after) = rest.split_once(&format!("\n{quote}@")).filter(|_| rest.starts_with('\n'))?;
        self.rest = lines.get(1..).unwrap_or_default().trim_end_matches('\r');
        self.is_distinctive = true;
        let mut parts = Vec::new();
        while !self.rest.is_empty() {
            parts.push(if quote == '"' {
                self.piece(|_| false)?
            } else {
                Node::Text(self.take(|_| true).into())
            });
        }
        self.rest = after;
        Some(quoted(parts))
    }
}

/// Moving through the text.
impl<'a> Parser<'a> {
    fn nested(&mut self, step: impl FnOnce(&mut Self) -> Option<Node>) -> Option<Node> {
        self.depth += 1;
        let node = if self.depth <= MAX_DEPTH { step(self) } else { None };
        self.depth -= 1;
        node
    }

    fn enclosed(&mut self, opening: &str, closing: &str) -> Option<Node> {
        self.expect(opening)?;
        let inside = self.statements()?;
        self.expect(closing).map(|()| inside)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// `text`, on this line or a later one.
    fn expect(&mut self, text: &str) -> Option<()> {
        self.skip_lines();
        self.eat(text).then_some(())
    }

    fn next_char(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|first| self.rest = &self.rest[first.len_utf8()..])
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        taken
    }

    /// Passes over spaces, comments and continued lines.
    fn skip_spaces(&mut self) {
        loop {
            self.take(|c| c.is_whitespace() && c != '\n');
            if self.eat("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, rest)| rest);
            } else if self.eat("#") {
                self.take(|c| c != '\n');
            } else if !self.eat("`\n") && !self.eat("`\r\n") {
                return;
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_spaces();
        while self.eat("\n") {
            self.skip_spaces();
        }
    }
}

/// The only one of `nodes`, or else `all` of them.
fn single(mut nodes: Vec<Node>, all: fn(Vec<Node>) -> Node) -> Node {
    if nodes.len() == 1 { nodes.remove(0) } else { all(nodes) }
}

/// A string is one text even if it holds only a list.
fn quoted(parts: Vec<Node>) -> Node {
    if matches!(parts[..], [Node::Text(_)]) { single(parts, Node::Joined) } else { Node::Joined(parts) }
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_quote(c: char) -> bool {
    SINGLE_QUOTES.contains(&c) || DOUBLE_QUOTES.contains(&c)
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || ";|&(){},<>".contains(c)
}
