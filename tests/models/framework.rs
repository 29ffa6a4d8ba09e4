//! The charts of `@scion-scxml/test-framework` reach the configurations that it lists.

use crate::{node_folder, observe};
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use threadchart_machine::{Semantics, Statechart, read_scxml};

#[derive(Debug, Default, PartialEq)]
struct Tally {
    ran: usize,
    /// Of those that ran: the charts with no data, script or condition.
    without_data: usize,
    /// Not in the subset.
    outside: usize,
}

/// They expect an error event from a `send` to nowhere, which here is an output.
const NEED_ERROR_EVENTS: [&str; 4] = ["test159", "test194", "test496", "test521"];

#[test]
fn its_own_charts_step_as_expected() {
    let tally = run(|folder| folder != "w3c-ecma", Semantics::Scion);
    assert_eq!(
        tally,
        Tally {
            ran: 107,
            without_data: 88,
            outside: 20
        }
    );
}

#[test]
fn the_w3c_conformance_charts_pass() {
    for semantics in [Semantics::Scion, Semantics::W3c] {
        let tally = run(|folder| folder == "w3c-ecma", semantics);
        assert_eq!((tally.ran, tally.outside), (33, 156));
    }
}

fn run(is_wanted: fn(&str) -> bool, semantics: Semantics) -> Tally {
    let root = node_folder().join("../../node_modules/@scion-scxml/test-framework/test");
    let list = |folder: &PathBuf| {
        fs::read_dir(folder)
            .expect("scripts/test installs the package")
            .map(|it| it.unwrap().path())
    };
    let folders = list(&root)
        .filter(|it| it.is_dir() && is_wanted(it.file_name().unwrap().to_str().unwrap()));
    let files = folders
        .flat_map(|it| list(&it))
        .filter(|it| it.extension().is_some_and(|it| it == "scxml"));
    let (mut tally, mut failures) = (Tally::default(), Vec::new());
    for file in files.filter(|it| it.with_extension("json").exists()) {
        let text = fs::read_to_string(&file).unwrap();
        let needs_errors = NEED_ERROR_EVENTS
            .iter()
            .any(|it| file.ends_with(format!("{it}.txml.scxml")));
        let (Ok(chart), false) = (read_scxml(&text), needs_errors) else {
            tally.outside += 1;
            continue;
        };
        let chart = Statechart { semantics, ..chart };
        let script: Value =
            serde_json::from_str(&fs::read_to_string(file.with_extension("json")).unwrap())
                .unwrap();
        let events = script["events"].as_array().unwrap();
        let inputs = Vec::from_iter(
            events
                .iter()
                .map(|it| it["event"]["name"].as_str().unwrap()),
        );
        let expected = [&script["initialConfiguration"]]
            .into_iter()
            .chain(events.iter().map(|it| &it["nextConfiguration"]));
        let expected = Vec::from_iter(expected.map(|it| {
            let mut states = it.as_array().unwrap().clone();
            states.sort_by_key(Value::to_string);
            Value::from(states)
        }));
        let reached = Vec::from_iter(
            observe(&chart, &inputs)
                .into_iter()
                .map(|it| it["states"].clone()),
        );
        // A script that waits looks at a chart before that has taken the events it sent to itself.
        let first = usize::from(events.iter().any(|it| it.get("after").is_some()));
        if reached.get(first..) != expected.get(first..) {
            failures.push(format!(
                "{}: {reached:?}, not {expected:?}",
                file.strip_prefix(&root).unwrap().display()
            ));
        }
        tally.ran += 1;
        tally.without_data += usize::from(!["<data", "cond="].iter().any(|it| text.contains(it)));
    }
    assert!(failures.is_empty(), "{tally:?}\n{}", failures.join("\n"));
    tally
}
