//! All of pace's I/O, behind one typed API that the CLI, the C ABI and Python share.

pub mod hosts;

pub mod check;

pub mod git;

pub mod tree;
