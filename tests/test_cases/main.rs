//! Cases and proofs for source programs, through the binary.

#[path = "../common/mod.rs"]
mod common;

mod command;
mod data;
mod interpreter;
mod labelled;
mod program;
mod proofs;
mod random;
mod replay;

use serde_json::Value;

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn line(location: &Value) -> u64 {
    location["line"].as_u64().unwrap()
}
