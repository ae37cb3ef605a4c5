//! The model and the rules of pace. Nothing here touches a file, a clock, the environment or a process.
//!
//! Each module uses only those above it in this list.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

pub mod base;

pub mod event;

pub mod shell;

pub mod plan;

pub mod config;

pub mod kinds;

pub mod standard;

pub mod decisions;

pub mod records;

pub mod project;

pub mod verdict;

pub mod state;

pub mod layouts;

pub mod txn;

pub mod briefing;

pub mod commands;

pub mod hooks;

pub use base::error::{Error, ErrorKind, Result};
