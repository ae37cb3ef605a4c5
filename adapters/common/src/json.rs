//! A lazy view of JSON. A value is decoded only when asked for, so a large tool response costs one scan.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// A JSON value that may be absent. Asking for the wrong type gives nothing, never an error.
#[derive(Debug, Clone, Copy, Default)]
pub struct Json<'a>(Option<&'a RawValue>);

/// The members of a JSON object.
#[derive(Debug, Default)]
pub struct Object<'a>(Vec<(Lossy<'a>, &'a RawValue)>);

impl<'a> Json<'a> {
    fn decode<T: Deserialize<'a>>(self, opening: char) -> Option<T> {
        serde_json::from_str(self.0.map(RawValue::get).filter(|raw| raw.starts_with(opening))?).ok()
    }

    /// The string that it is.
    pub fn text(self) -> Option<String> {
        self.decode('"').map(|Lossy(text)| text.into_owned())
    }

    /// The object that it is, or an empty one.
    pub fn object(self) -> Object<'a> {
        self.decode('{').unwrap_or_default()
    }

    /// The elements of the array that it is.
    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        self.decode::<Vec<&RawValue>>('[').into_iter().flatten().map(|raw| Json(Some(raw)))
    }

    /// The whole number that it is.
    pub fn integer(self) -> Option<i64> {
        self.0?.get().parse().ok()
    }

    /// Whether it is `true`.
    pub fn is_true(self) -> bool {
        self.0.is_some_and(|raw| raw.get() == "true")
    }

    /// Whether it is there, and `null`.
    pub fn is_null(self) -> bool {
        self.0.is_some_and(|raw| raw.get() == "null")
    }
}

impl<'a> Object<'a> {
    /// Reads the outermost level of `text`.
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// The value at `key`.
    pub fn get(&self, key: &str) -> Json<'a> {
        Json(self.0.iter().rfind(|(name, _)| name.0 == key).map(|(_, raw)| *raw))
    }

    /// Whether `key` has a value other than `null`.
    pub fn has(&self, key: &str) -> bool {
        let value = self.get(key);
        value.0.is_some() && !value.is_null()
    }

    /// The string at `key`.
    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).text()
    }

    /// The first string that is not empty at any of `keys`.
    pub fn first(&self, keys: &[&str]) -> Option<String> {
        keys.iter().filter_map(|key| self.text(key)).find(|text| !text.is_empty())
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;
        impl<'de> Visitor<'de> for Members {
            type Value = Object<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Object)
            }
        }
        deserializer.deserialize_map(Members)
    }
}

/// A string that may hold half a surrogate pair: JavaScript hosts send those, and `String` refuses them.
#[derive(Debug)]
struct Lossy<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Lossy<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl<'de> Visitor<'de> for Bytes {
            type Value = Cow<'de, str>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(String::from_utf8_lossy(bytes))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(String::from_utf8_lossy(bytes).into_owned().into())
            }
        }
        deserializer.deserialize_bytes(Bytes).map(Lossy)
    }
}
