//! Rust's threads, locks, channels and shared data, in a workspace with awkward crates.

use crate::common::{Tree, fixture};
use crate::setup::{cover, statuses};
use serde_json::Value;
use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::PermissionsExt;

const OPTIONS: [&str; 3] = [
    ".",
    "--criteria",
    "statement,all-edges-s,lock-contention,all-comm-uses",
];
/// Two of its tests wait for each other.
const SCRIPT: &str = "cargo test -- --test-threads 4";

struct Run {
    tree: Tree,
    document: Value,
}

impl Run {
    /// The name in the `// site:` comment of a location's line.
    fn site(&self, location: &Value) -> Option<String> {
        let text = self.tree.read(location["file"].as_str()?);
        let line = text.lines().nth(location["line"].as_u64()? as usize - 1)?;
        Some(line.split_once("// site: ")?.1.to_owned())
    }

    /// The covered requirements between named sites, as `from->to [tests]`, sorted.
    fn covered(&self, kind: &str) -> Vec<String> {
        let all = self.document["requirements"].as_array().unwrap().iter();
        let covered = all.filter(|it| it["kind"] == kind && it["status"] == "covered");
        let describe = |it: &Value| {
            let (from, to) = (self.site(&it["from"])?, self.site(&it["to"])?);
            Some(format!("{from}->{to} {}", it["tests"]).replace('"', ""))
        };
        let mut covered: Vec<_> = covered.filter_map(describe).collect();
        covered.sort();
        covered
    }

    fn statuses(&self, criterion: &str, file: &str, site: &str) -> Vec<&str> {
        let mark = format!("site: {site}");
        statuses(&self.tree, &self.document, criterion, file, &mark)
    }

    fn check_threads(&self) {
        // The twins are alike to the column, and both are `src/lib.rs`.
        assert_eq!(
            self.covered("channel"),
            [
                "bare_send->from_sibling []",
                "twin_send->twin_receive [twins]"
            ]
        );
        assert_eq!(
            self.covered("spawn"),
            [
                "own_send->own_send [twins]",
                "taken_lock->taken_lock [locks]",
                "twin_send->twin_send [twins]"
            ]
        );
        assert_eq!(self.covered("lock"), ["free_lock->hidden_lock [locks]"]);
        let contention = |site| self.statuses("lock-contention", "src/lib.rs", site);
        assert_eq!(contention("free_lock"), ["covered", "open"]);
        assert_eq!(contention("taken_lock"), ["open", "covered"]);
        assert_eq!(contention("first_of_two"), ["unmeasured", "unmeasured"]);
    }

    fn check_memory(&self) {
        let seen = [
            "added->loaded",
            "counted->count_read",
            "late_push->log_read",
            "stored->added",
        ];
        let seen = seen.map(|pair| format!("{pair} [shares_memory]"));
        assert_eq!(self.covered("memory"), seen);
    }

    fn check_builds(&self) {
        let statement = |file, site| self.statuses("statement", file, site);
        assert_eq!(statement("src/lib.rs", "other_system"), ["not-built"]);
        assert_eq!(statement("src/spare.rs", "other_feature"), ["not-built"]);
        assert_eq!(statement("src/lib.rs", "one_build"), ["open"]);
    }
}

#[test]
fn a_workspace_is_measured_exactly_and_built_once() {
    let tree = Tree::copy_of(&fixture("cover/rust-workspace"));
    set_permissions(tree.path("wrapper.sh"), Permissions::from_mode(0o755)).unwrap();
    let document = cover(&tree, &OPTIONS, SCRIPT).exits(0).json();
    let mut run = Run { tree, document };
    run.check_threads();
    run.check_memory();
    run.check_builds();

    let again = cover(&run.tree, &OPTIONS, SCRIPT).exits(0);
    assert!(!again.stderr.contains("Compiling"), "{}", again.stderr);
    run.document = again.json();
    run.check_threads();
    run.check_builds();
}

#[test]
fn probes_within_functions_leave_the_real_locks_in_place() {
    let main = r#"
        fn main() {
            let name = std::any::type_name::<std::sync::Mutex<()>>();
            let check = move || {
                assert!(name.starts_with("std::"), "{}", name);
            };
            std::thread::spawn(check).join().unwrap();
        }
    "#;
    let tree = Tree::new(&[("main.rs", main)]);
    // With no environment, the program must still find the folder for its log.
    let script = "rustc main.rs && env -i ./main";
    let outcome = cover(&tree, &[".", "--criteria", "statement"], script);
    let document = outcome.exits(0).json();
    let inside = statuses(&tree, &document, "statement", "main.rs", "assert!");
    assert_eq!(inside, ["covered"]);
}

#[test]
fn crates_that_cannot_have_std_still_build() {
    let borrowed_name = "
        #![no_std]
        mod names { pub use core as std; }
        use names::*;
        use std::cmp::min;
        pub fn least(a: u8, b: u8) -> u8 { min(a, b) }
    ";
    let firmware = "
        #![no_std]
        #[panic_handler]
        fn halt(_: &core::panic::PanicInfo) -> ! { loop {} }
        pub fn half(value: Option<u8>) -> Option<u8> { Some(value? / 2) }
    ";
    let tree = Tree::new(&[("named.rs", borrowed_name), ("firmware.rs", firmware)]);
    let script = "for crate in named firmware; do
        rustc --edition 2021 --crate-type lib -C panic=abort $crate.rs || exit; done";
    let outcome = cover(&tree, &["."], script).exits(0);
    let document = (outcome.complains("cannot measure a crate that has a panic handler")).json();
    let statuses = |file, text| statuses(&tree, &document, "statement", file, text);
    assert_eq!(statuses("firmware.rs", "fn half"), ["unmeasured"]);
    assert_eq!(statuses("named.rs", "fn least"), ["open"]);
}
