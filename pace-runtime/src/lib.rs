//! All of pace's I/O, behind one typed API that the CLI, the C ABI and Python share.

mod api;
mod batch;
mod check;
mod disk;
pub mod doctor;
mod env;
mod files;
mod git;
mod hook;
mod hosts;
pub mod install;
mod ledger;
mod local;
mod locate;
mod memory;
mod plan_cache;
mod project;
mod request;
mod targets;
mod threads;
mod transaction;
mod tree;
mod visit;

pub use api::*;
pub use check::Watcher;
pub use files::write_atomic;
pub use hook::{PAYLOAD_LIMIT, hook};
pub use hosts::names as host_names;
pub use project::Project;
pub use request::Request;

/// What this crate's own tests and the fuzz targets reach into. It is no part of the API.
#[doc(hidden)]
pub mod internals {
    pub use crate::check::{Ending, Run, run};
    pub use crate::git::Checkout;
    pub use crate::hosts::{
        Delivery, is_settings_file, receive, sends_prompt, shell_session, switches_hooks_off,
    };
    pub use crate::tree::{Tree, is_ignored};
}
