//! Has the linker put the functions that hooks run side by side.
//!
//! Spread over the program, they cost a hook some fifty more page faults, a quarter of its time.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=hot-functions.ld");
    let is = |name, value: &str| var(name).is_ok_and(|found| found == value);
    // Only the default linkers are known to read the script; mold and gold do not.
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let default_linker = var("RUSTC_LINKER").is_err() && !flags.contains("link");
    if is("CARGO_CFG_TARGET_OS", "linux") && is("PROFILE", "release") && default_linker {
        let dir = var("CARGO_MANIFEST_DIR").expect("cargo sets it");
        println!("cargo::rustc-link-arg-bins=-T{dir}/hot-functions.ld");
    }
}
