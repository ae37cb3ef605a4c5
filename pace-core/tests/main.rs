//! The tests of pace-core, as one binary.

mod decision;
mod kinds;
mod layers;
mod patch;
mod patterns;
mod plan;
mod powershell;
mod recall;

mod shell;
