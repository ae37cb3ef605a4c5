//! What every layer needs: errors, text, Markdown and path patterns.

pub mod attributes;
pub mod error;
pub mod frame;
pub(crate) mod lines;
pub mod markdown;
pub mod pattern;
#[cfg(feature = "schema")]
pub mod schema;
pub mod text;
