//! The runtime's integration tests, as one binary.

mod hosts;
