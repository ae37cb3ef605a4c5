//! The model and the rules of pace. Nothing here touches a file, a clock, the environment or a process.

pub mod decision;

pub mod error;

pub mod event;

pub mod patch;

pub mod recall;

pub mod skills;

pub mod shell;

pub mod markdown;

pub mod plan;

pub mod text;

pub use error::{Error, ErrorKind, Result};
