//! Scores every case in `fixtures/cases/edges`.

mod common;

use common::Tree;
use common::cases::{Mark, line_of, score, values};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

#[test]
fn every_case_has_exactly_its_marked_edges() {
    score("edges", faults);
}

fn faults(tree: &Tree, marks: &[Mark]) -> Vec<String> {
    let sites: BTreeMap<_, _> = values(marks, "site")
        .map(|(name, line)| (line, name))
        .collect();
    if sites.is_empty() {
        return vec!["no line is named".to_owned()];
    }
    let outcome = tree.run(&[
        "requirements",
        ".",
        "--criteria",
        "all-edges-s",
        "--format",
        "json",
    ]);
    if outcome.status != Some(0) {
        return vec![format!("exit {:?}: {}", outcome.status, outcome.stderr)];
    }
    let document = outcome.json();
    let site = |location: &Value| sites.get(&line_of(location));
    let found: BTreeSet<_> = (document["requirements"].as_array().unwrap().iter())
        .filter(|edge| edge["criterion"] == "all-edges-s" && edge["status"] != "infeasible")
        .filter_map(|edge| Some(format!("{}->{}", site(&edge["from"])?, site(&edge["to"])?)))
        .collect();
    let marked: BTreeSet<_> = values(marks, "edges")
        .map(|(edge, _)| edge.to_owned())
        .collect();
    let missed = marked
        .difference(&found)
        .map(|edge| format!("missed {edge}"));
    let invented = found
        .difference(&marked)
        .map(|edge| format!("false {edge}"));
    missed.chain(invented).collect()
}
