//! Has the linker lay out a release for a quick start, which is most of a hook's time.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=hot-functions.ld");
    let is = |name, value: &str| var(name).is_ok_and(|found| found == value);
    // Only the default linkers are known to read the script; mold and gold do not.
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let default_linker = var("RUSTC_LINKER").is_err() && !flags.contains("link");
    if !(is("CARGO_CFG_TARGET_OS", "linux") && is("PROFILE", "release") && default_linker) {
        return;
    }
    // Spread over the program, the functions that hooks run cost some thirty more page faults.
    let dir = var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    println!("cargo::rustc-link-arg-bins=-T{dir}/hot-functions.ld");
    // `cargo install --git` ignores `.cargo/config.toml`. At a fixed address, its program has nothing to relocate.
    if is("CARGO_CFG_TARGET_ENV", "gnu") && !flags.contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
