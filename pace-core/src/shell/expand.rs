//! Turns a word into arguments: braces, `~`, variables and command substitution.

use super::grammar::assignment;
use super::lexer::{Expansion, Piece, name_length};
use super::state::{BREAK, SOME_FILE, Shell, UNKNOWN};

/// How many arguments the braces in one word may make, before their names count as unknown.
const MAX_ALTERNATIVES: usize = 256;
/// Braces in a longer text are taken as they stand.
const LONGEST_BRACED: usize = 4096;

impl Shell<'_> {
    /// The arguments that `word` makes.
    pub fn fields(&mut self, word: &[Piece]) -> Vec<String> {
        let mut texts = vec![String::new()];
        for (index, piece) in word.iter().enumerate() {
            let mut endings = match piece {
                Piece::Bare(text)
                    if text.len() <= LONGEST_BRACED && self.spend(text.len() * text.matches('{').count()) =>
                {
                    braces(text)
                }
                Piece::Expansion { quoted: false, .. } => {
                    vec![self.piece(piece).replace([' ', '\t', '\n'], BREAK)]
                }
                _ => vec![self.piece(piece)],
            };
            if index == 0 && matches!(piece, Piece::Bare(_)) {
                endings = endings.iter().map(|text| self.tilde(text)).collect();
            }
            if texts.len() * endings.len() > MAX_ALTERNATIVES {
                endings = vec![SOME_FILE.into()];
            }
            let copied = if endings.len() > 1 { texts.iter().map(String::len).sum() } else { 0 };
            let added: usize = endings.iter().map(|ending| ending.len() + 16).sum();
            if !self.spend(added * texts.len() + copied * endings.len()) {
                return vec![UNKNOWN.into()];
            }
            match endings.as_slice() {
                [ending] => texts.iter_mut().for_each(|text| *text += ending),
                _ => texts = product(&texts, &endings),
            }
        }
        let quoted = word.iter().any(|piece| matches!(piece, Piece::Quoted(_)));
        let fields = texts
            .iter()
            .flat_map(|text| text.split(BREAK).filter(move |it| !it.is_empty() || quoted && text.is_empty()));
        fields.take_while(|_| self.spend(64)).map(str::to_owned).collect()
    }

    /// `word` as one text, as in a here-document.
    pub fn text(&mut self, word: &[Piece]) -> String {
        let mut text = String::new();
        for piece in word {
            let part = self.piece(piece);
            if !self.spend(part.len() + 16) {
                return UNKNOWN.into();
            }
            text += &part;
        }
        text.replace(BREAK, " ")
    }

    /// `NAME=value` for an assignment, given its word and any elements of an array.
    pub fn assignment_text(&mut self, word: &[Piece], elements: &[Vec<Piece>]) -> String {
        let text = self.text(word);
        let Some((_, value, _)) = assignment(&text) else { return text };
        let elements: Vec<_> = elements.iter().flat_map(|it| self.fields(it)).collect();
        format!("{}{}{}", &text[..text.len() - value.len()], self.tilde(value), elements.join(BREAK))
    }

    /// Carries out `NAME=value`, and says whether `text` had that form.
    pub fn assign(&mut self, text: &str) -> bool {
        let Some((name, value, adds)) = assignment(text) else { return false };
        self.set(name, if adds { UNKNOWN } else { value });
        true
    }

    pub fn variable(&self, name: &str) -> String {
        let positional = self.scope.positional.as_deref();
        let value = match (name, name.parse::<usize>()) {
            ("PWD", _) => Some(self.scope.dir.to_string()),
            ("@" | "*", _) => positional.map(|args| args.join(BREAK)),
            (_, Ok(number @ 1..)) => positional.map(|args| args.get(number - 1).cloned().unwrap_or_default()),
            _ => self.scope.variables.get(name).map(|value| value.to_string()),
        };
        value.unwrap_or_else(|| UNKNOWN.into())
    }

    fn piece(&mut self, piece: &Piece) -> String {
        match piece {
            Piece::Bare(text) | Piece::Quoted(text) => text.clone(),
            Piece::Escaped(c) => c.to_string(),
            Piece::Expansion { of: Expansion::Variable(name), .. } => self.variable(name),
            Piece::Expansion { of: Expansion::Parameter(inner), .. } => {
                let text = self.text(inner);
                self.parameter(&text)
            }
            Piece::Expansion { of: Expansion::Arithmetic(inner), .. } => {
                self.text(inner);
                UNKNOWN.into()
            }
            Piece::Expansion { of: Expansion::Command(script), .. } => {
                self.subshell(|shell| shell.script(script, UNKNOWN)).trim_end_matches('\n').to_owned()
            }
        }
    }

    /// The value of `${text}`.
    fn parameter(&self, text: &str) -> String {
        let (name, operation) =
            text.split_at(if text.starts_with(['@', '*']) { 1 } else { name_length(text) });
        let value = self.variable(name);
        let default = operation.trim_start_matches(':').strip_prefix(['-', '=', '?']);
        let exact = match (operation.split_at_checked(1), default) {
            (_, Some(default)) if value.is_empty() => Some(default),
            (Some(("%", suffix)), _) => value.strip_suffix(suffix),
            (Some(("#", prefix)), _) => value.strip_prefix(prefix),
            _ if default.is_some() || matches!(operation, "" | "[@]" | "[*]") => Some(value.as_str()),
            _ => None,
        };
        match exact {
            Some(exact) => exact.to_owned(),
            None if value.starts_with(UNKNOWN) => UNKNOWN.into(),
            // A name made from another one most likely lies beside it.
            None => format!("{}{SOME_FILE}", &value[..value.rfind('/').map_or(0, |slash| slash + 1)]),
        }
    }

    fn tilde(&self, text: &str) -> String {
        let Some(after) = text.strip_prefix('~') else { return text.to_owned() };
        let (user, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
        let name = match user {
            "" => "HOME",
            "+" => "PWD",
            "-" => "OLDPWD",
            _ => "",
        };
        self.variable(name) + rest
    }
}

fn product(starts: &[String], endings: &[String]) -> Vec<String> {
    starts.iter().flat_map(|start| endings.iter().map(move |ending| format!("{start}{ending}"))).collect()
}

/// What `a{b,c}` and `{1..3}` stand for.
fn braces(text: &str) -> Vec<String> {
    if !text.contains('{') {
        return vec![text.to_owned()];
    }
    let mut done = Vec::new();
    let mut waiting = vec![text.to_owned()];
    while let Some(next) = waiting.pop() {
        match innermost_group(&next) {
            Some((start, choices, end)) => {
                waiting.extend(choices.iter().rev().map(|it| format!("{start}{it}{end}")))
            }
            None => done.push(next),
        }
        if done.len() + waiting.len() > MAX_ALTERNATIVES {
            return vec![format!("{}{SOME_FILE}", text.split('{').next().unwrap_or(""))];
        }
    }
    // Expanding from the inside makes the outer choices of `{a,{b,c}}` twice.
    let mut seen = std::collections::BTreeSet::new();
    done.retain(|text| seen.insert(text.clone()));
    done
}

fn innermost_group(text: &str) -> Option<(&str, Vec<String>, &str)> {
    text.match_indices('{').find_map(|(open, _)| {
        let after = &text[open + 1..];
        let (group, end) = after.split_at(after.find(['{', '}'])?);
        let choices = if group.contains(',') {
            group.split(',').map(str::to_owned).collect()
        } else {
            let (first, last) = group.split_once("..")?;
            let width = if first.starts_with('0') { first.len() } else { 0 };
            let numbers = first.parse::<u64>().ok()?..=last.parse().ok()?;
            numbers.take(MAX_ALTERNATIVES + 1).map(|number| format!("{number:0width$}")).collect::<Vec<_>>()
        };
        Some((&text[..open], choices, end.strip_prefix('}')?)).filter(|group| !group.1.is_empty())
    })
}
