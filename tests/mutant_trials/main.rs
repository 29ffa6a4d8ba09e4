//! `mutate PATH -- COMMAND`, with the real compilers and build tools.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
#[path = "../cover/setup.rs"]
mod setup;

mod runaways;
mod sessions;
mod verdicts;

use common::{Outcome, Tree, fixture};
use serde_json::Value;
use std::collections::BTreeSet;
use std::process::Command;

const QUICK_JVM: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
const JAVA: &str = "javac -d out *.java && java -cp out Main";

fn gauge(language: &str) -> Tree {
    Tree::copy_of(&fixture(&format!("trials/gauge-{language}")))
}

/// `threadchart mutate OPTIONS -- sh -c SCRIPT`, not yet started.
fn command(tree: &Tree, options: &str, script: &str) -> Command {
    let options = Vec::from_iter(options.split_whitespace());
    let arguments = [&["mutate"], &options[..], &["--", "sh", "-c", script]].concat();
    let mut command = setup::threadchart(tree, &arguments);
    command.env("JAVA_TOOL_OPTIONS", QUICK_JVM);
    command
}

fn mutate(tree: &Tree, options: &str, script: &str) -> Outcome {
    Outcome::of(&mut command(tree, options, script))
}

fn mutants<'a>(document: &'a Value, function: &str) -> Vec<&'a Value> {
    let all = document["mutants"].as_array().unwrap().iter();
    all.filter(|it| it["function"].as_str().unwrap().ends_with(function))
        .collect()
}

/// What became of the function's mutants: `with/without`, or the status of one with no verdict.
fn fates(document: &Value, function: &str) -> Vec<String> {
    let fate = |it: &Value| match ["with_assertions", "without_assertions"]
        .map(|key| it[key]["observer"].as_str())
    {
        [Some(with), Some(without)] => format!("{with}/{without}"),
        _ => it["status"].as_str().unwrap().to_owned(),
    };
    Vec::from_iter(BTreeSet::from_iter(
        mutants(document, function).into_iter().map(fate),
    ))
}
