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

use common::{list, text};
use serde_json::Value;

fn line(location: &Value) -> u64 {
    location["line"].as_u64().unwrap()
}
