//! Scores every case in `fixtures/cases/edges`.

mod common;

use common::cases::{edge_faults, score};

#[test]
fn every_case_has_exactly_its_marked_edges() {
    score("edges", |tree, marks| {
        let outcome = tree.run(&["requirements", "--criteria=all-edges-s", "--format=json"]);
        edge_faults(&outcome, marks, "edges", |status| status != "infeasible")
    });
}
