//! What the model is told.

pub(crate) mod brief;
pub mod doctrine;
pub mod recap;
pub(crate) mod remind;
pub mod vault;
