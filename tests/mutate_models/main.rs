//! `mutate` on machines and nets, as a user meets it.

#[path = "../common/mod.rs"]
mod common;

mod inputs;
#[cfg(unix)]
mod page;
mod sessions;
mod tables;

use common::{Outcome, Tree, fixture};
use serde_json::Value;

const W: &str = "iso_transport.dot --tests iso_transport.w.txt";
const TOUR: &str = "iso_transport.dot --tests iso_transport.tour.txt";

fn models() -> Tree {
    Tree::copy_of(&fixture("models"))
}

fn mutate(tree: &Tree, arguments: &str) -> Outcome {
    tree.run_line(&format!("mutate {arguments}"))
}

#[track_caller]
fn json(tree: &Tree, arguments: &str) -> Value {
    mutate(tree, &format!("{arguments} --format json"))
        .exits(0)
        .json()
}

fn list<'a>(document: &'a Value, key: &str) -> &'a [Value] {
    document[key].as_array().unwrap()
}

#[track_caller]
fn id_of(document: &Value, change: &str) -> String {
    let mutant = list(document, "mutants")
        .iter()
        .find(|it| it["change"] == change);
    mutant.unwrap()["id"].as_str().unwrap().to_owned()
}
