//! The command line, as a user meets it.

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
mod commands;
mod configuration;
mod discovery;
mod encodings;
mod limits;
mod summary;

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
