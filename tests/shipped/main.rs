//! What ships beside the commands: manual pages, schemas and snippets for CI.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
#[path = "../cover/setup.rs"]
mod setup;

mod configuration;
mod manual;
mod output;
mod snippets;

use common::{Outcome, Tree};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn node(script: &str) -> Command {
    let mut command = Command::new("node");
    command.arg(in_checkout("tests").join(script));
    command
}

/// Holds named documents against `threadchart schema NAME`, `as-shipped` or `strictly`.
fn validate(mode: &str, name: &str, documents: &[(String, Value)]) -> Outcome {
    let tree = Tree::new(&[]);
    tree.write("schema", tree.run(&["schema", name]).exits(0).stdout);
    let mut command = node("shipped/validate.js");
    command.args([mode, "schema"]).current_dir(tree.path(""));
    for (label, document) in documents {
        let file = label.replace('/', " ");
        tree.write(&file, document.to_string());
        command.arg(file);
    }
    Outcome::of(&mut command)
}

/// The code blocks of a page of the manual that are in `language`.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(in_checkout("docs").join(page)).unwrap();
    let opening = format!("```{language}\n");
    let rests = text.split(&opening).skip(1);
    rests
        .map(|it| it.split_once("```").unwrap().0.to_owned())
        .collect()
}
