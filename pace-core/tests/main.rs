//! The tests of pace-core, as one binary.

mod decision;
mod kinds;
mod patch;
mod patterns;
mod plan;
mod recall;

mod shell;
