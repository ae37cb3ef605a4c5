//! The `pace` program.

fn main() {}
