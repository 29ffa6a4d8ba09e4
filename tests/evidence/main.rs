//! Recorded runs, `report`, its formats and gates, and justifications.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
#[path = "../cover/setup.rs"]
mod setup;

mod formats;
mod gates;
mod justifications;
mod merging;
mod runs;

use common::{Outcome, Tree, fixture};
use serde_json::{Value, json};
use std::sync::OnceLock;
use xxhash_rust::xxh3::xxh3_128;

const SOURCE: &str = "valve.rs";
/// The test `hot` alone.
const UNIT: &str = ".threadchart/runs/unit.json";
/// The tests `cold` and `heard`, after which the command fails.
const SYSTEM: &str = ".threadchart/runs/system.json";

/// The valve with two real runs, which are measured once for all tests.
fn measured() -> Tree {
    static RUNS: OnceLock<[String; 2]> = OnceLock::new();
    let fresh = || Tree::copy_of(&fixture("evidence/valve"));
    let runs = RUNS.get_or_init(|| {
        let tree = fresh();
        let runs = [
            ("unit", "rustc --test valve.rs && ./valve hot", 0),
            (
                "system",
                "rustc --test valve.rs && ./valve cold heard && exit 7",
                1,
            ),
        ];
        runs.map(|(name, script, status)| {
            let options = [
                "--name",
                name,
                "--criteria",
                "statement,decision,mcdc,all-edges-s",
            ];
            let document = setup::cover(&tree, &options, script).exits(status).json();
            tree.read(document["runs"][0]["file"].as_str().unwrap())
        })
    });
    let tree = fresh();
    tree.write(UNIT, &runs[0]);
    tree.write(SYSTEM, &runs[1]);
    tree
}

fn report(tree: &Tree, arguments: &[&str]) -> Outcome {
    tree.run(&[&["report"], arguments].concat())
}

fn replace(tree: &Tree, file: &str, old: &str, new: &str) {
    let text = tree.read(file);
    assert!(text.contains(old), "no `{old}` in {file}");
    tree.write(file, text.replacen(old, new, 1));
}

/// The one requirement of `criterion` whose description holds `text`.
#[track_caller]
fn requirement<'a>(document: &'a Value, criterion: &str, text: &str) -> &'a Value {
    let all = document["requirements"].as_array().unwrap().iter();
    let found = all.filter(|it| {
        it["criterion"] == criterion && it["description"].as_str().unwrap().contains(text)
    });
    match found.collect::<Vec<_>>()[..] {
        [only] => only,
        ref others => panic!("{} requirements of {criterion} say `{text}`", others.len()),
    }
}

/// Writes a run as docs/evidence.md describes the format, with none of the product's code.
fn write_run(tree: &Tree, file: &str, run: &Value) {
    let body = run.to_string().replace(' ', "");
    let checksum = format!("{:032x}", xxh3_128(body.as_bytes()));
    let envelope =
        json!({"format": "threadchart-run", "version": 1, "checksum": checksum, "run": run});
    tree.write(file, envelope.to_string());
}

fn rewrite_run(tree: &Tree, file: &str, change: impl FnOnce(&mut Value)) {
    let mut envelope: Value = serde_json::from_str(&tree.read(file)).unwrap();
    change(&mut envelope["run"]);
    write_run(tree, file, &envelope["run"]);
}

fn hash_of(tree: &Tree, file: &str) -> Value {
    format!("{:032x}", xxh3_128(tree.read(file).as_bytes())).into()
}

/// Edits the valve, and stands in for measuring it again: the same ids are covered.
fn edit_and_measure(tree: &Tree, old: &str, new: &str) {
    replace(tree, SOURCE, old, new);
    for file in [UNIT, SYSTEM] {
        rewrite_run(tree, file, |run| {
            run["files"][SOURCE] = hash_of(tree, SOURCE)
        });
    }
}

/// A tree of one file, with a run that says nothing of it.
fn with_blank_run(file: &str, source: &str, criteria: &[&str]) -> Tree {
    let tree = Tree::new(&[(file, source)]);
    let run = json!({
        "tool": "0.1.0", "command": [], "time": "2027-01-01T00:00:00Z",
        "ending": {"exit": 0}, "completeness": "complete", "criteria": criteria,
        "scope": {"paths": ["."]}, "files": {file: hash_of(&tree, file)},
        "results": {
            "tests": [], "covered": [], "open": [], "unmeasured": {}, "not_built": [],
            "evaluations": {}, "handovers": [],
        },
    });
    write_run(&tree, UNIT, &run);
    tree
}
