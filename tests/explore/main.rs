//! `explore`, as a user meets it, and Spin's opinion of the same models.

#[path = "../common/mod.rs"]
mod common;

mod nets;
mod programs;
mod random;
mod spin;

use common::{Outcome, Tree};
use serde_json::Value;

fn explore(tree: &Tree, arguments: &[&str]) -> Outcome {
    tree.run(&[&["explore", "--format", "json"], arguments].concat())
}

/// States, transitions and deadlocks.
fn counts(document: &Value) -> [u64; 3] {
    ["states", "transitions", "deadlocks"].map(|it| document[it].as_u64().unwrap())
}
