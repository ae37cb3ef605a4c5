//! The data kept in `.pace/local`, which may be deleted at any time.

pub(crate) mod activity;
pub mod book;
mod changed_tests;
pub mod session;
pub mod shared;
pub mod touches;
