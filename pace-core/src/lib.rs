//! The model and the rules of pace. Nothing here touches a file, a clock, the environment or a process.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

mod active;
pub mod approval;
pub mod artifacts;
pub mod board;
pub mod branch;
mod brief;
pub mod config;
pub mod context;
pub mod decision;
pub mod doctrine;
pub mod engine;
pub mod error;
pub mod event;
mod format;
pub mod guide;
mod handover;
pub mod import;
mod journal;
pub mod layout;
pub mod ledger;
pub mod log;
pub mod manifest;
pub mod markdown;
pub mod notes;
pub mod ops;
mod order;
pub mod overview;
pub mod patch;
pub mod plan;
pub mod proof;
mod pulse;
pub mod pwf;
mod queue;
pub mod recall;
pub mod recap;
pub mod report;
pub mod resolve;
pub mod roster;
pub mod rounds;
pub mod rules;
pub mod scene;
#[cfg(feature = "schema")]
pub mod schema;
pub mod session;
pub mod shell;
pub mod site;
pub mod skills;
pub mod text;
pub mod vault;
pub mod verdict;
pub mod work;
pub mod world;

pub use error::{Error, ErrorKind, Result};
