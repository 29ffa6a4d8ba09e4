//! `check --watch`. Each step waits for the line that it expects, never for a time.

use crate::common::{Tree, fixture};
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// Only so that a fault fails the test, and does not hang it.
const PATIENCE: Duration = Duration::from_secs(120);

struct Watch {
    child: Child,
    errors: Receiver<String>,
}

impl Watch {
    fn start(tree: &Tree, arguments: &[&str]) -> Self {
        let mut command = tree.command(&[&["check", "--watch"], arguments].concat());
        let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let errors = lines(child.stderr.take().unwrap());
        Self { child, errors }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
    receiver
}

#[track_caller]
fn wait_for(lines: &Receiver<String>, wanted: impl Fn(&str) -> bool) {
    while !wanted(&lines.recv_timeout(PATIENCE).expect("the line never came")) {}
}

#[test]
fn each_change_on_disk_leads_to_what_check_prints() {
    let tree = Tree::copy_of(&fixture("live/java"));
    let (bus, main) = (tree.read("Bus.java"), tree.read("Main.java"));
    let mut watch = Watch::start(&tree, &["--format", "json"]);
    let documents = lines(watch.child.stdout.take().unwrap());
    let settles_on = |findings: usize| {
        let fresh = tree.run(&["check", "--format", "json"]).json();
        assert_eq!(fresh["findings"].as_array().unwrap().len(), findings);
        wait_for(&documents, |it| {
            serde_json::from_str::<Value>(it).unwrap() == fresh
        });
    };
    let rename = |from, to| fs::rename(tree.path(from), tree.path(to)).unwrap();
    settles_on(1);

    // As editors save.
    tree.write(".Main.java.swp", main.replace("bus.frames", "bus.clock"));
    rename(".Main.java.swp", "Main.java");
    settles_on(0);

    fs::remove_file(tree.path("Main.java")).unwrap();
    tree.write("new/deep/Main.java", &main);
    settles_on(1);

    rename("new", "old");
    settles_on(1);
    (0..20).for_each(|lines| tree.write("old/deep/Main.java", "\n".repeat(lines) + &main));
    settles_on(1);

    // A folder that is replaced by one of the same name.
    fs::remove_dir_all(tree.path("old")).unwrap();
    tree.write("old/deep/Main.java", &main);
    settles_on(1);
    tree.write("old/deep/Main.java", format!("\n{main}"));
    settles_on(1);

    tree.write("threadchart.toml", "[check");
    wait_for(&watch.errors, |it| {
        it.starts_with("error: threadchart.toml:1:")
    });
    tree.write(
        "threadchart.toml",
        "[check]\nbaseline = \".known/findings\"",
    );
    wait_for(&watch.errors, |it| it.contains("there is no such baseline"));
    tree.run(&["check", "--update-baseline"]).exits(0);
    settles_on(0);

    tree.write("Bus.java", bus.replace("gate.lock();", "gate.lock("));
    wait_for(&watch.errors, |it| {
        it.starts_with("warning: Bus.java:9: syntax error")
    });
}

#[test]
fn it_waits_for_source_and_ends_when_its_reader_has_gone() {
    let tree = Tree::new(&[]);
    tree.run(&["check", "--watch", "missing"]).exits(2);
    let mut watch = Watch::start(&tree, &[]);
    wait_for(&watch.errors, |it| it.contains("no Java or Rust source"));
    drop(watch.child.stdout.take());
    tree.write("main.rs", "fn main() {}");
    let end = std::iter::repeat_with(|| watch.errors.recv_timeout(PATIENCE)).find_map(Result::err);
    assert_eq!(end, Some(mpsc::RecvTimeoutError::Disconnected));
    assert_eq!(watch.child.wait().unwrap().code(), Some(0));
}
