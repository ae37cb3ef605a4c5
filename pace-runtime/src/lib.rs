//! All of pace's I/O, behind one typed API that the CLI, the C ABI and Python share.

mod api;
mod checks;
pub mod doctor;
mod git;
mod hook;
mod hosts;
pub mod install;
mod project;
mod request;
mod store;
mod sys;
mod tree;
mod txn;

pub use api::*;
pub use hook::{PAYLOAD_LIMIT, hook};
pub use hosts::names as host_names;
pub use project::Project;
pub use request::Request;
pub use sys::files::write_atomic;
pub use sys::process::Watcher;
pub use tree::is_ignored;

/// What this crate's own tests and the fuzz targets reach into. It is no part of the API.
#[doc(hidden)]
pub mod internals {
    pub use crate::checks::execute::{Executed, Setting, execute};
    pub use crate::git::Checkout;
    pub use crate::hosts::{
        Delivery, is_settings_file, receive, sends_prompt, shell_session, switches_hooks_off,
    };
    pub use crate::sys::process::{Ending, Run};
    pub use crate::tree::Tree;
}
