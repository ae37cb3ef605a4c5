//! The tests of pace-core, as one binary.

mod patch;
