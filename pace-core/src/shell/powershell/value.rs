//! What PowerShell's variables and pipelines hold.

use std::rc::Rc;

use super::tree::Node;
use crate::shell::state::{HOLES, ROUGHLY, SOME_FILE, UNKNOWN};

/// A list, which may be of one item or of none.
pub type Value = Vec<Item>;

#[derive(Clone)]
pub enum Item {
    /// A string or a number, with holes where it is not known. A file's object is its path.
    Text(String),
    Type(String),
    Block(Rc<Node>),
    Table(Rc<[(String, Value)]>),
}

impl Item {
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { UNKNOWN }
    }
}

pub fn of(text: impl Into<String>) -> Value {
    vec![Item::Text(text.into())]
}

pub fn unknown() -> Value {
    of(UNKNOWN)
}

/// The object of the file at `path`, which prints as more than its path.
pub fn file(path: &str) -> Item {
    Item::Text(format!("{path}{ROUGHLY}"))
}

pub fn joined(value: &[Item], separator: &str) -> String {
    value.iter().map(Item::text).collect::<Vec<_>>().join(separator)
}

/// `value` in a string. Of several that it may be, the first stands for them all.
pub fn text(value: &[Item]) -> String {
    match value {
        [first, ..] if value.iter().all(|item| item.text().ends_with(ROUGHLY)) => first.text().into(),
        _ => joined(value, " "),
    }
}

/// `value` in a file, or on a program's input.
pub fn lines(value: &[Item]) -> String {
    value.iter().flat_map(|item| [item.text(), "\n"]).collect()
}

/// `item` as one of the things that a loop goes through. What cannot be known is taken to name a file here.
pub fn element(item: &Item) -> Item {
    match item {
        Item::Text(text)
            if text.contains(HOLES) && text.trim_end_matches(ROUGHLY).trim_matches(HOLES).is_empty() =>
        {
            Item::Text(SOME_FILE.into())
        }
        other => other.clone(),
    }
}

/// `text` as a path, with forward slashes.
pub fn path(text: &str) -> String {
    text.replace(ROUGHLY, "").replace('\\', "/")
}

/// The directory and the last name of a path.
pub fn split_path(path: &str) -> (&str, &str) {
    let path = path.trim_end_matches('/');
    path.rsplit_once('/').unwrap_or(if path.starts_with(UNKNOWN) { (UNKNOWN, path) } else { (".", path) })
}

/// What it costs to make a copy of `value`.
pub fn size(value: &[Item]) -> usize {
    value.iter().map(|item| item.text().len() + 32).sum()
}
