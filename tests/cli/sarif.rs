//! `check --format sarif`, against the public schema. `scripts/test` installs the validator.

use crate::common::{Outcome, Tree};
use crate::{INVERSION, JAVA, RELOCK, column};
use serde_json::{Value, json};
use std::process::Command;

fn validate(tree: &Tree, log: &Value) -> Outcome {
    tree.write("log.sarif", log.to_string());
    let validator = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sarif/validate.js");
    Outcome::of(
        Command::new("node")
            .arg(validator)
            .arg(tree.path("log.sarif")),
    )
}

fn valid_log(tree: &Tree, arguments: &[&str]) -> Value {
    let log = tree
        .run(&[&["check", "--format", "sarif"], arguments].concat())
        .json();
    validate(tree, &log).exits(0);
    log
}

#[test]
fn a_log_has_flows_suppressions_baseline_states_and_gaps() {
    let quiet = RELOCK.replace("10;", "10; // threadchart: allow(double-lock) on purpose");
    let tree = Tree::new(&[("known.rs", RELOCK), ("quiet.rs", &quiet)]);
    tree.run(&["check", "--baseline", "known.json", "--update-baseline"])
        .exits(0);
    tree.write("a b#é/Bank.java", INVERSION);
    tree.write("z.java", "class Z { int = ; } // threadchart: allow(x) y");
    let log = valid_log(&tree, &["--baseline", "known.json"]);
    let run = &log["runs"][0];
    let results = &run["results"];
    assert_eq!(
        column(results, "baselineState"),
        ["new", "unchanged", "unchanged", "new"]
    );
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%20b%23%C3%A9/Bank.java");
    assert_eq!(
        results[0]["codeFlows"][0]["threadFlows"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(results[0]["suppressions"], json!([]));
    assert_eq!(results[1]["suppressions"][0]["kind"], "external");
    assert_eq!(results[2]["suppressions"][0]["justification"], "on purpose");
    let index = results[0]["ruleIndex"].as_u64().unwrap() as usize;
    assert_eq!(
        run["tool"]["driver"]["rules"][index]["id"],
        "lock-order-cycle"
    );
    let gaps = &run["invocations"][0]["toolExecutionNotifications"];
    assert_eq!(gaps[0]["properties"]["kind"], "syntax");
}

#[test]
fn a_file_outside_the_working_directory_has_an_absolute_uri() {
    let elsewhere = Tree::new(&[("lib.rs", RELOCK)]);
    let log = valid_log(&Tree::new(&[]), &[elsewhere.path("").to_str().unwrap()]);
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert!(
        place["artifactLocation"]["uri"]
            .as_str()
            .unwrap()
            .starts_with("file:///")
    );
}

#[test]
fn the_validator_accepts_an_empty_log_and_refuses_a_wrong_one() {
    let tree = Tree::new(&[("Main.java", JAVA)]);
    let mut log = valid_log(&tree, &[]);
    log["runs"][0]["columnKind"] = json!("bytes");
    validate(&tree, &log).exits(1).complains("columnKind");
}
