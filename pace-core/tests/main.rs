//! The tests of pace-core, as one binary.

mod decision;
mod patch;
mod patterns;
mod plan;
mod recall;

mod shell;
