//! All of pace's I/O, behind one typed API that the CLI, the C ABI and Python share.

mod api;
mod batch;
pub mod check;
mod disk;
pub mod doctor;
mod env;
pub mod files;
pub mod git;
mod hook;
pub mod hosts;
pub mod install;
mod ledger;
mod local;
mod memory;
mod plan_cache;
mod project;
mod request;
mod targets;
mod threads;
mod transaction;
pub mod tree;
mod visit;

pub use api::*;
pub use hook::{PAYLOAD_LIMIT, hook};
pub use project::Project;
pub use request::Request;
