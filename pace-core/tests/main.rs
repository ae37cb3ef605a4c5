//! The tests of pace-core, as one binary.

mod decision;
mod kinds;
mod layers;
mod memory;
mod patch;
mod patterns;
mod plan;
mod powershell;
mod recall;

mod sessions;
mod shell;
mod standard;
