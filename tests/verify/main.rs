//! `verify`, `generate --purpose` and `conform`.

#[path = "../common/mod.rs"]
mod common;
mod conformance;
mod models;
mod programs;
mod purposes;
mod sql;

use common::Tree;
use serde_json::Value;

/// The first verdict on one formula, whatever the exit status.
fn verdict(tree: &Tree, input: &str, formula: &str, flags: &[&str]) -> Value {
    let arguments = [
        &["verify", input, "--format", "json", "--ctl", formula],
        flags,
    ]
    .concat();
    let outcome = tree.run(&arguments);
    assert!(outcome.stderr.is_empty(), "{formula}: {}", outcome.stderr);
    let verdict = outcome.json()["properties"][0].take();
    let status = verdict["holds"]
        .as_bool()
        .map_or(3, |holds| i32::from(!holds));
    outcome.exits(status);
    verdict
}

/// One field of each item of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    let items = list.as_array().unwrap().iter();
    items.map(|it| it[field].as_str().unwrap()).collect()
}
