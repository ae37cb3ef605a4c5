//! Lines of the form `**Key:** value`, and the values of `Files` and `Depends on`.

use super::claim::{StatusMark, is_icon, is_separator};
use super::vocabulary::{CURRENT_PHASE, DEPENDS, FILES, GOAL, NEXT_STEP, PHASES, PROGRESS, STATUS, VERIFY};
use super::words::Words;
use super::{label, literal};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Key {
    Status,
    Files,
    Verify,
    DependsOn,
    Goal,
    NextStep,
    CurrentPhase,
}

static KEYS: [(Key, &Words); 7] = [
    (Key::Status, &STATUS),
    (Key::Files, &FILES),
    (Key::Verify, &VERIFY),
    (Key::DependsOn, &DEPENDS),
    (Key::Goal, &GOAL),
    (Key::NextStep, &NEXT_STEP),
    (Key::CurrentPhase, &CURRENT_PHASE),
];

#[derive(Debug, Clone, Copy)]
pub(super) struct Field<'a> {
    pub key: Key,
    pub value: &'a str,
}

impl<'a> Field<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        let name = undecorated(text);
        let field =
            KEYS.iter().find_map(|&(key, words)| Some(Self { key, value: value_after(text, name, words)? }));
        field.or_else(|| {
            let progress =
                value_after(text, name, &PROGRESS).filter(|value| StatusMark::apart(value).is_some());
            // As in "**Owner:** Backend | **Status:** done".
            let mut others = text.split('|').skip(1).filter(|_| !text.starts_with(literal::OPEN));
            Some(Self {
                key: Key::Status,
                value: progress
                    .or_else(|| odd_status(text, name))
                    .or_else(|| others.find_map(status_value))?,
            })
        })
    }
}

/// The value in `text`, if it is a status line.
pub(super) fn status_value(text: &str) -> Option<&str> {
    value_after(text, undecorated(text), &STATUS)
}

/// The value of a status line that lacks the plain colon: `**Status** done`, `Status (v2): done`, `` `status: done` ``.
fn odd_status<'a>(text: &'a str, name: &'a str) -> Option<&'a str> {
    let code = text.strip_prefix('`').and_then(|text| text.strip_suffix('`'));
    let key = STATUS.strip(code.unwrap_or(name))?;
    let remark = key.trim_start().strip_prefix(['(', '（']).and_then(|rest| rest.split_once([')', '）']));
    let rest = remark.map_or(key, |(_, rest)| rest);
    let value = rest.trim_start_matches(|c| c == '*' || is_separator(c));
    let is_set_off = !crate::base::markdown::before(rest, value).trim().is_empty();
    (is_set_off && StatusMark::apart(value).is_some()).then_some(value)
}

fn undecorated(text: &str) -> &str {
    text.trim_start_matches(|c| matches!(c, '*' | '_' | ' ') || is_icon(c))
}

/// The value in `text`, if `key`, which is `text` without its decoration, starts with one of `keys` and a colon.
fn value_after<'a>(text: &'a str, key: &'a str, keys: &Words) -> Option<&'a str> {
    let after_key = keys.strip(key)?;
    let colon = after_key.trim_start_matches(['*', '_', ' ', '\u{a0}', '\u{202f}']);
    let value = colon.strip_prefix([':', '：'])?;
    let opening =
        crate::base::markdown::before(text, key).trim_start_matches(|c| c == ' ' || is_icon(c)).trim_end();
    if opening.is_empty() || after_key.starts_with(['*', '_']) {
        return Some(value.trim());
    }
    // The emphasis closes after the colon, or else after the value.
    Some(value.strip_prefix(opening).or_else(|| value.strip_suffix(opening)).unwrap_or(value).trim())
}

/// The paths in `value`: its code spans, or else the words that look like paths.
pub(super) fn paths(value: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut rest = value;
    while let Some((code, after)) = rest.find('`').and_then(|at| literal::split_code(&rest[at..])) {
        paths.push(code);
        rest = after;
    }
    if paths.is_empty() {
        let is_path = |word: &&str| {
            word.trim_end_matches('.').contains(['/', '.', '*']) && !word.eq_ignore_ascii_case("n/a")
        };
        paths.extend(value.split([',', '，', '、', ' ']).filter(is_path));
    }
    let is_lines = |lines: &str| {
        !lines.is_empty() && lines.bytes().all(|byte| byte.is_ascii_digit() || b"-,".contains(&byte))
    };
    let without_lines = |path: &str| {
        path.rsplit_once(':').filter(|(_, lines)| is_lines(lines)).map_or(path, |(path, _)| path).to_owned()
    };
    paths.into_iter().filter(|path| !path.is_empty()).map(without_lines).collect()
}

/// The phase ids that `value` starts with, as in "Phase 1, 3 and 5-7".
pub(super) fn phase_ids(value: &str) -> Vec<String> {
    let mut ids = Vec::new();
    let mut rest = value;
    loop {
        rest = rest.trim_start_matches([' ', ',', '，', '、', '+', '&', '`']);
        rest = rest.strip_prefix("and ").unwrap_or(rest);
        rest = label::unit(rest)
            .map(|(_, rest)| rest)
            .or_else(|| PHASES.strip(rest))
            .unwrap_or(rest)
            .trim_start();
        let Some((id, after)) = label::id(rest).filter(|(id, _)| !(id == "N" && rest.starts_with("N/")))
        else {
            return ids;
        };
        let range =
            id.split_once('-').and_then(|(from, to)| Some(from.parse::<u8>().ok()?..=to.parse().ok()?));
        match range {
            Some(range) => ids.extend(range.map(|id| id.to_string())),
            None => ids.push(id.into_owned()),
        }
        rest = after;
    }
}
