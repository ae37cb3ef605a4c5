//! Changing one setting in a config file, and telling what a setting takes.

use std::cell::Cell;
use std::fmt;

use serde::de::value::{self, MapDeserializer};
use serde::de::{Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer};
use toml_edit::{DocumentMut, Item, Value};

use super::{Config, Level, PathPatterns, RuleId};
use crate::base::text::{newline_of, one_line, quoted, split_list};
use crate::{Error, Result};

/// The values that a setting takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Takes {
    Text,
    Number,
    List,
    OneOf(&'static [&'static str]),
}

impl Takes {
    /// What `key` takes, as its type in [`Config`] says.
    fn of(key: &str) -> Result<Self, String> {
        let found = Cell::new(None);
        match key.split_once('.') {
            Some(("checks", _)) => return Ok(Self::Text),
            Some(("paths", kind)) => {
                drop(PathPatterns::deserialize(MapDeserializer::new([(kind, TypeProbe(&found))].into_iter())))
            }
            Some(("rules", rule)) => {
                RuleId::named(rule).map_err(|error| error.message)?;
                drop(Level::deserialize(TypeProbe(&found)));
            }
            _ => drop(Config::deserialize(MapDeserializer::new([(key, TypeProbe(&found))].into_iter()))),
        }
        found.get().ok_or_else(|| "there is no such setting".into())
    }

    fn read(self, word: &str) -> Value {
        match self {
            Self::Text | Self::OneOf(_) => word.into(),
            Self::Number => word.parse().unwrap_or_else(|_| word.into()),
            Self::List => word
                .parse()
                .ok()
                .filter(Value::is_array)
                .unwrap_or_else(|| Value::Array(split_list(word).collect())),
        }
    }
}

impl fmt::Display for Takes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text => f.write_str("text"),
            Self::Number => f.write_str("a whole number"),
            Self::List => f.write_str("a list of patterns"),
            Self::OneOf([one, other]) => write!(f, "`{one}` or `{other}`"),
            Self::OneOf(words) => write!(f, "one of `{}`", words.join("`, `")),
        }
    }
}

/// Stands where a value would be, and notes what the type that reads it asks for.
struct TypeProbe<'a>(&'a Cell<Option<Takes>>);

impl TypeProbe<'_> {
    fn note<T>(self, takes: Takes) -> Result<T, value::Error> {
        self.0.set(Some(takes));
        Err(value::Error::custom("it has no value"))
    }
}

impl<'de> Deserializer<'de> for TypeProbe<'_> {
    type Error = value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        self.note(Takes::Number)
    }

    fn deserialize_string<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        self.note(Takes::Text)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        self.note(Takes::List)
    }

    fn deserialize_map<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(value::Error::custom("a table is not one setting"))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_some(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Self::Error> {
        self.note(Takes::OneOf(words))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct struct identifier ignored_any
    }
}

impl IntoDeserializer<'_> for TypeProbe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// The words that the setting `key` takes, if it takes one of a few.
pub fn choices(key: &str) -> Vec<String> {
    match Takes::of(key) {
        Ok(Takes::OneOf(words)) => words.iter().map(|&word| word.into()).collect(),
        _ => Vec::new(),
    }
}

/// Whether the config file `text` sets `key`.
pub(crate) fn has_setting(text: &str, key: &str) -> bool {
    text.parse::<DocumentMut>().is_ok_and(|document| document.contains_key(key))
}

/// The config file `text` with `key` set to `value`, keeping its comments and line endings.
pub fn with_setting(text: &str, key: &str, value: &str) -> Result<String> {
    let refusal = |why: String| {
        let cause = format!("cannot set {} to {}: {}", quoted(key), quoted(value), one_line(&why));
        Error::usage(cause, "`pace settings` shows every setting.")
    };
    Config::parse(text)?;
    let takes = Takes::of(key).map_err(refusal)?;
    let mut document: DocumentMut = text.parse().unwrap_or_default();
    let slot = match key.split_once('.') {
        Some((table, name)) => &mut document.entry(table).or_insert(toml_edit::table())[name],
        None => &mut document[key],
    };
    let mut new = takes.read(value);
    *new.decor_mut() = slot.as_value().map(|old| old.decor().clone()).unwrap_or_default();
    *slot = Item::Value(new);
    let edited = document.to_string().replace("\r\n", "\n");
    let config: Config =
        toml_edit::de::from_str(&edited).map_err(|_| refusal(format!("it takes {takes}")))?;
    super::release::require(&config.min_version)?;
    Ok(edited.replace('\n', newline_of(text)))
}
