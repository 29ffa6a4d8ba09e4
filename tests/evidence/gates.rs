//! `--fail-under`.

use crate::common::Tree;
use crate::{UNIT, measured, report, rewrite_run, setup, with_blank_run};
use serde_json::{Value, json};

#[test]
fn each_criterion_and_kind_of_edge_is_gated_on_its_own() {
    let tree = measured();
    // Of 6 outcomes, 4 are covered.
    for (gate, status) in [
        ("decision=66.6", 0),
        ("decision=66.7", 1),
        ("all-edges-s=100,channel=100,lock=100", 0),
        ("60", 1),
        ("60,mcdc=25", 0),
    ] {
        report(&tree, &["--fail-under", gate]).exits(status);
    }
    report(&tree, &["--fail-under", "decision=70"])
        .prints("70% MISSED")
        .complains("decision is at 66.6% (66.6% covered), under 70%");
    let outcome = report(
        &tree,
        &[UNIT, "--fail-under", "channel=1", "--format", "json"],
    )
    .exits(1);
    assert_eq!(
        outcome.json()["summary"][1],
        json!({
            "criterion": "all-edges-s", "kind": "channel", "covered": 0, "open": 1, "justified": 0,
            "infeasible": 0, "unmeasured": 0, "not_built": 0, "coverage": 0.0, "gated": 0.0,
            "fail_under": 1.0, "passes": false,
        })
    );
}

#[test]
fn the_configuration_can_hold_the_gate_and_the_flag_replaces_it() {
    let tree = measured();
    for gate in [
        "70",
        "70.5",
        "'decision=70'",
        "{ decision = 70, channel = '100%' }",
    ] {
        tree.write(
            "threadchart.toml",
            format!("[cover]\nfail_under = {gate}\n"),
        );
        report(&tree, &[]).exits(1);
    }
    report(&tree, &["--fail-under", "0"]).exits(0);
    tree.write("threadchart.toml", "[cover]\nfail_under = { lines = 70 }\n");
    report(&tree, &[])
        .exits(2)
        .complains("threadchart.toml:2:14: `lines` is no criterion");
}

#[test]
fn a_gate_on_what_is_not_measured_is_an_error_before_anything_runs() {
    let tree = Tree::new(&[("idle.rs", "fn main() {}")]);
    let outcome = setup::cover(&tree, &["--fail-under", "mcdc=50"], "echo STARTED").exits(2);
    assert!(
        !outcome
            .complains("`mcdc` is not measured")
            .stderr
            .contains("STARTED")
    );
    report(&measured(), &["--fail-under", "all-defs=1"])
        .exits(2)
        .complains("`all-defs` is not measured");
}

#[test]
fn neither_what_is_unmeasured_nor_a_build_of_nothing_passes() {
    let tree = with_blank_run("idle.rs", "fn main() { println!(); }", &["statement"]);
    report(&tree, &["--fail-under", "1"]).exits(1);
    let document = tree.json(&["report"]);
    let ids = document["requirements"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["id"].clone());
    rewrite_run(&tree, UNIT, |run| {
        run["results"]["not_built"] = Value::from_iter(ids)
    });
    report(&tree, &["--fail-under", "1"])
        .exits(1)
        .complains("nothing that statement requires was built");
}
