//! The model and the rules of pace. Nothing here touches a file, a clock, the environment or a process.

pub mod error;

pub mod event;

pub mod patch;

pub mod text;

pub use error::{Error, ErrorKind, Result};
