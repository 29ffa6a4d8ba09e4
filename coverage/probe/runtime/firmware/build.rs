//! Tells the runtime what stable Rust's own `cfg` options do not.

use std::{env, fs};

const MICROCONTROLLERS: [&str; 4] = ["thumbv6m", "thumbv7m", "thumbv7em", "thumbv8m"];

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();
    let target = variable("TARGET");
    let manifest = fs::read_to_string("Cargo.toml").unwrap_or_default();
    let is_bare = variable("CARGO_CFG_TARGET_OS") == "none";
    // It is said of the firmware, into which probes are inlined. This crate has a level of its own.
    let is_unoptimized = variable("PROFILE") == "debug" || variable("OPT_LEVEL") == "0";
    let options = [
        (
            "cortex_m",
            MICROCONTROLLERS.iter().any(|it| target.starts_with(it)),
        ),
        ("unoptimized", is_unoptimized),
        (
            "critical_section",
            is_bare && manifest.contains("critical-section"),
        ),
    ];
    for (name, is_on) in options {
        println!("cargo:rustc-check-cfg=cfg({name})");
        if is_on {
            println!("cargo:rustc-cfg={name}");
        }
    }
    println!("cargo:rerun-if-changed=Cargo.toml");
}
