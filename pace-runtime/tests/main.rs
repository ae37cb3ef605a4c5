//! The runtime's integration tests, as one binary.

mod hosts;
mod layers;

#[cfg(unix)]
mod check;

#[cfg(unix)]
mod git;

#[cfg(unix)]
mod scratch;

mod install;
#[cfg(unix)]
mod tree;
