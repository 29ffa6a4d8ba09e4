//! Requirements, flow graphs, pictures and the report, through the binary.

#[path = "../common/mod.rs"]
mod common;

mod between_threads;
mod control_flow;
mod data_flow;
mod formats;
mod ids;
mod many_sections;
mod pictures;
mod reaching;

use common::{Tree, list, text};
use serde_json::Value;

const RELAY: &str = include_str!("../../fixtures/criteria/Relay.java");

fn requirements(tree: &Tree, arguments: &[&str]) -> Vec<Value> {
    let document = tree.json(&[&["requirements"], arguments].concat());
    list(&document["requirements"]).to_vec()
}

/// The requirements of some criteria for one file.
fn required(file: &str, source: &str, criteria: &str) -> Vec<Value> {
    requirements(&Tree::new(&[(file, source)]), &["--criteria", criteria])
}

/// The comment that ends the line of a location, or else the line's number.
fn mark(source: &str, location: &Value) -> String {
    let number = location["line"].as_u64().unwrap();
    let line = source.lines().nth(number as usize - 1).unwrap();
    line.split_once("// ")
        .map_or(number.to_string(), |(_, mark)| mark.to_owned())
}

/// Each requirement as `kind from` or `kind from->to`, by the marks of its lines, sorted.
fn marks(source: &str, requirements: &[Value]) -> Vec<String> {
    let describe = |it: &Value| {
        let ends = [&it["from"], &it["to"]]
            .into_iter()
            .filter(|end| !end.is_null());
        let ends: Vec<_> = ends.map(|end| mark(source, end)).collect();
        format!("{} {}", text(&it["kind"]), ends.join("->"))
    };
    let mut marks: Vec<_> = requirements.iter().map(describe).collect();
    marks.sort();
    marks
}
