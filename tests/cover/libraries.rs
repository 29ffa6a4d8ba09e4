//! Edges on Rust's other libraries, which are compiled with hooks or else left unmeasured.

use crate::common::cases::{edge_faults, take_marks};
use crate::common::{Tree, fixture};
use crate::setup::cover;
use serde_json::Value;
use std::collections::BTreeSet;

const OPTIONS: [&str; 2] = ["--criteria", "all-edges-s,lock-contention,statement"];

/// The status and the reason of each edge.
fn verdicts(document: &Value) -> BTreeSet<(&str, &str)> {
    let all = document["requirements"].as_array().unwrap().iter();
    let edges = all.filter(|it| it["criterion"] == "all-edges-s");
    let texts = edges.map(|it| [&it["status"], &it["reason"]].map(Value::as_str));
    (texts.map(|[status, reason]| (status.unwrap(), reason.unwrap_or_default()))).collect()
}

#[test]
fn every_library_covers_exactly_its_marked_edges_and_is_built_once() {
    let tree = Tree::copy_of(&fixture("cover/libraries"));
    let marks = take_marks(&tree);
    for is_first in [true, false] {
        let outcome = cover(&tree, &OPTIONS, "cargo run --locked");
        let faults = edge_faults(&outcome, &marks, "covered", |status| status == "covered");
        assert_eq!(faults, [""; 0]);
        assert_eq!(outcome.stderr.contains("Compiling"), is_first);
        let document = outcome.json();
        let mut doubts = verdicts(&document);
        doubts.retain(|it| it.0 == "unmeasured");
        let dropped = "a run cannot tell where a permit is dropped";
        assert_eq!(doubts, [("unmeasured", dropped)].into());
        let handovers = document["handovers"].as_array().unwrap();
        assert!(handovers.iter().all(|it| it["prediction"] == "predicted"));
    }
}

#[test]
fn a_library_that_takes_no_hooks_is_built_as_it_is_and_says_why() {
    let tree = Tree::copy_of(&fixture("cover/odd-libraries"));
    let document = cover(&tree, &OPTIONS, "cargo run").exits(0).json();
    let reasons = [
        "flume 9.0.0 is not watched: only 0.11 to 0.12 are",
        "threadpool 1.8.1 is not watched: it does not compile with hooks",
    ];
    let [newer, other] = reasons.map(|reason| ("unmeasured", reason));
    // The start of the plain thread is still seen.
    let expected = [("covered", ""), newer, other];
    assert_eq!(verdicts(&document), expected.into());
}
