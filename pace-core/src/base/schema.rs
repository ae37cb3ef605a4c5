//! JSON Schemas for the wire types that cannot derive one.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

macro_rules! string_schema {
    ($type:ty, { $($keywords:tt)* }) => {
        impl JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", $($keywords)* })
            }
        }
    };
}

/// Stands in for a path.
pub struct Path;
/// Stands in for a timestamp.
pub struct Time;
/// Stands in for a date.
pub struct Date;

string_schema!(Path, { "format": "path" });
string_schema!(Time, { "format": "date-time" });
string_schema!(Date, { "format": "date" });
string_schema!(crate::verdict::Unmet, {});
