//! A run ten times as long needs no more memory.

use crate::common::{Tree, fixture};
use crate::setup::cover;

/// A leak of 50 bytes in each round would exceed this.
const SLACK_KIBIBYTES: u64 = 2048;

fn stays_level(folder: &str, command: &str) {
    let tree = Tree::copy_of(&fixture("cover/long_run").join(folder));
    let outcome = cover(&tree, &["--criteria", "all"], command).exits(0);
    let sizes = outcome
        .stderr
        .lines()
        .filter_map(|it| it.strip_prefix("in use "));
    let sizes: Vec<u64> = sizes.map(|it| it.parse().unwrap()).collect();
    assert!(sizes[1] <= sizes[0] + SLACK_KIBIBYTES, "{sizes:?}");
    let report = outcome.json();
    for kind in ["channel", "lock", "spawn", "join"] {
        let mut requirements = report["requirements"].as_array().unwrap().iter();
        let is_covered = requirements.any(|it| {
            it["criterion"] == "all-edges-s" && it["kind"] == kind && it["status"] == "covered"
        });
        assert!(is_covered, "no {kind} edge was watched");
    }
}

#[test]
fn the_java_runtime_keeps_nothing_of_dead_objects() {
    stays_level(
        "java",
        "javac -d out Main.java && java -XX:+UseSerialGC -cp out Main",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_rust_runtime_keeps_nothing_of_dead_objects() {
    stays_level("rust", "rustc --edition 2021 main.rs && ./main");
}
