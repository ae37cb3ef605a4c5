//! The tests of pace-core, as one binary.

mod decision;
mod patch;
mod plan;
mod recall;

mod shell;
