//! The command line, as a user meets it.

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
mod baseline;
mod check;
mod commands;
mod configuration;
mod discovery;
mod encodings;
mod limits;
mod model_forms;
mod sarif;
mod summary;
mod suppressions;

use common::Tree;
use serde_json::Value;

/// Two threads and a queue.
const JAVA: &str = r#"import java.util.concurrent.*;

class Main {
    static final BlockingQueue<String> packets = new ArrayBlockingQueue<>(4);

    public static void main(String[] arguments) throws Exception {
        Thread radio = new Thread(() -> packets.add("beacon"), "radio"); // télémétrie
        radio.start();
        System.out.println(packets.take());
        radio.join();
    }
}
"#;

/// Two threads and a channel.
const RUST: &str = r#"use std::{sync::mpsc, thread};

fn main() {
    let (tx, rx) = mpsc::channel();
    let radio = thread::spawn(move || tx.send("beacon").unwrap()); // télémétrie
    println!("{}", rx.recv().unwrap());
    radio.join().unwrap();
}
"#;

/// Two threads that take two locks in opposite orders.
const INVERSION: &str = r#"class Bank {
    static final Object accounts = new Object();
    static final Object ledger = new Object();

    static void pay() { synchronized (accounts) { synchronized (ledger) {} } }
    static void audit() { synchronized (ledger) { synchronized (accounts) {} } }

    public static void main(String[] arguments) {
        new Thread(Bank::pay, "teller").start();
        new Thread(Bank::audit, "auditor").start();
    }
}
"#;

/// A mutex that is locked twice.
const RELOCK: &str = "use std::sync::Mutex;

pub fn top_up(level: &Mutex<u32>) {
    let seen = level.lock().unwrap();
    *level.lock().unwrap() = *seen + 10;
}
";

/// The rule of each finding that `check` reports.
fn rules_found(tree: &Tree, arguments: &[&str]) -> Vec<String> {
    let document = tree.json(&[&["check", "--fail-on", "never"], arguments].concat());
    let rules = column(&document["findings"], "rule").into_iter();
    rules.map(str::to_owned).collect()
}

/// One field of each item of a JSON array.
fn column<'a>(array: &'a Value, field: &str) -> Vec<&'a str> {
    let items = array.as_array().unwrap().iter();
    items.map(|item| item[field].as_str().unwrap()).collect()
}

/// The files that `analyze` reads.
fn files_read(tree: &Tree, arguments: &[&str]) -> Vec<String> {
    let document = tree.json(&[&["analyze"], arguments].concat());
    column(&document["files"], "file")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

/// A tree of empty files.
fn tree_of(paths: &[&str]) -> Tree {
    Tree::new(&Vec::from_iter(paths.iter().map(|&path| (path, ""))))
}
