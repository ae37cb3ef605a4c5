//! Files, processes, threads and variables, with no knowledge of a project.

pub(crate) mod batch;
pub(crate) mod env;
pub(crate) mod files;
pub(crate) mod process;
pub(crate) mod sealed;
pub(crate) mod threads;
