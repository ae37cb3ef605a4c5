//! JSON Schemas for the wire types that cannot derive one.

macro_rules! string_schema {
    ($type:ty, { $($keywords:tt)* }) => {
        impl schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", $($keywords)* })
            }
        }
    };
}

pub(crate) use string_schema;

/// Stands in for a path.
pub struct Path;
/// Stands in for a timestamp.
pub struct Time;
/// Stands in for a date.
pub struct Date;

string_schema!(Path, { "format": "path" });
string_schema!(Time, { "format": "date-time" });
string_schema!(Date, { "format": "date" });
