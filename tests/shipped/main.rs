//! What ships beside the commands: the docs, manual pages, schemas and snippets for CI.

#![cfg(unix)]

#[path = "../firmware/board.rs"]
#[allow(dead_code, reason = "the docs need only its build")]
mod board;
#[path = "../common/mod.rs"]
mod common;
#[path = "../cover/setup.rs"]
mod setup;

mod configuration;
mod examples;
mod manual;
mod mentions;
mod output;
mod pages;
mod references;
mod snippets;

use common::{Outcome, Tree};
use serde_json::Value;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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

/// The commands that `--help` lists.
fn command_names() -> Vec<String> {
    let help = Tree::new(&[]).run(&["--help"]).exits(0).stdout;
    let listed = help.lines().skip_while(|it| *it != "Commands:").skip(1);
    let names = listed.map_while(|it| it.split_whitespace().next());
    names.filter(|it| *it != "help").map(Into::into).collect()
}

/// `bash -c SCRIPT`, with this build first on the `PATH` and the tree as its home.
fn shell(tree: &Tree, script: &str) -> Command {
    let model = setup::threadchart(tree, &[]);
    let mut shell = Command::new("bash");
    for (name, value) in model.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    let folder = Path::new(model.get_program()).parent().unwrap().display();
    shell.env("PATH", format!("{folder}:{}", env::var("PATH").unwrap()));
    for (name, usual) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
        let usual = env::home_dir().unwrap().join(usual);
        shell.env(name, env::var_os(name).unwrap_or(usual.into()));
    }
    shell.env("HOME", tree.path("")).stdin(Stdio::null());
    shell.args(["-eo", "pipefail", "-c", script]);
    shell.current_dir(tree.path(""));
    shell
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
