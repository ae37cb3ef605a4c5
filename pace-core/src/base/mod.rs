//! What every layer needs: errors, text, Markdown and path patterns.

pub mod error;
pub mod markdown;
#[cfg(feature = "schema")]
pub mod schema;
pub mod text;
