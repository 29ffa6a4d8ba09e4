//! Scores every case in `fixtures/cases/cover`.

use crate::common::cases::{edge_faults, score};
use crate::setup::cover;

#[test]
fn every_case_covers_exactly_its_marked_edges() {
    score("cover", |tree, marks| {
        let outcome = cover(tree, &["--criteria", "all-edges-s"], "sh run.sh");
        edge_faults(&outcome, marks, "covered", |status| status == "covered")
    });
}
