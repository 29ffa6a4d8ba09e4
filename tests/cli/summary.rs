//! What `analyze` tells at a glance.

use crate::common::Tree;
use crate::{JAVA, RUST, column};
use serde_json::json;

/// The summary, with one space between words.
fn words(tree: &Tree, options: &[&str]) -> String {
    let summary = tree.run(&[&["analyze"], options].concat()).exits(0).stdout;
    let lines = summary
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" ") + "\n");
    lines.collect()
}

#[track_caller]
fn assert_has_lines(summary: &str, lines: &[&str]) {
    for line in lines {
        assert!(
            summary.lines().any(|own| own == *line),
            "no `{line}` in:\n{summary}"
        );
    }
}

#[test]
fn the_summary_has_a_line_for_each_thread_and_object() {
    let summary = words(&Tree::new(&[("Main.java", JAVA)]), &[]);
    assert_has_lines(
        &summary,
        &[
            "Files: 1 Java",
            "Programs: Main.main",
            "Threads: 2",
            "radio spawned 1 closure in Main.main Main.java:8",
            "Main.packets channel(4) Main.java:4 sent by radio; received by main",
            "Resolved: 2 of 2 lock, channel and signal operations (100%)",
            "all-edges-s 3 each synchronisation edge between two threads",
            "channel 1",
            "spawn 1",
            "join 1",
            "Gaps: none",
        ],
    );
}

#[test]
fn json_has_the_sites_of_each_operation() {
    let document = Tree::new(&[("Main.java", JAVA)]).json(&["analyze"]);
    let at = |line, column| json!([{"file": "Main.java", "line": line, "column": column}]);
    assert_eq!(
        document["objects"][0]["operations"],
        json!([
            {"usage": "send", "threads": ["radio"], "sites": at(7, 49)},
            {"usage": "receive", "threads": ["main"], "sites": at(9, 36)},
        ])
    );
}

#[test]
fn a_channel_that_lacks_an_end_is_named() {
    let tree = Tree::new(&[("main.rs", &RUST.replace("rx.recv().unwrap()", "0"))]);
    assert_has_lines(
        &words(&tree, &[]),
        &[
            "Channels that lack an end: 1",
            "tx/rx channel main.rs:4 no receiver",
        ],
    );
}

#[test]
fn long_lists_are_cut_unless_verbose() {
    let tree = Tree::new(&[]);
    for number in 0..10 {
        tree.write(
            format!("B{number}.java"),
            "class B { void f() { int = ; } }",
        );
    }
    assert_has_lines(
        &words(&tree, &[]),
        &["Gaps: 10 syntax", "and 4 more (--verbose lists them)"],
    );
    let whole = words(&tree, &["--verbose"]);
    assert!(
        whole.contains("B9.java:1") && !whole.contains("--verbose"),
        "{whole}"
    );
}

#[test]
fn the_threads_of_many_tests_are_only_counted() {
    let tests: String = (0..5)
        .map(|number| format!("#[test] fn case_{number}() {{ main(); }}\n"))
        .collect();
    let tree = Tree::new(&[("main.rs", &format!("{RUST}{tests}"))]);
    let brief = words(&tree, &[]);
    assert!(
        brief.contains("; 5 tests\n")
            && brief.contains(" in tests (--verbose")
            && !brief.contains("case_4"),
        "{brief}"
    );
    assert!(words(&tree, &["--verbose"]).contains("case_4"));
}

#[test]
fn thread_and_object_narrow_the_summary() {
    let tree = Tree::new(&[("Main.java", JAVA), ("main.rs", RUST)]);
    let document = tree.json(&["analyze", "--object", "packets"]);
    assert_eq!(column(&document["objects"], "name"), ["Main.packets"]);
    assert_eq!(column(&document["threads"], "kind"), ["main", "spawned"]);
    let document = tree.json(&["analyze", "--thread", "main.rs:5"]);
    assert_eq!(column(&document["objects"], "name"), ["tx/rx"]);
    assert_eq!(column(&document["threads"], "kind"), ["spawned"]);
}

#[test]
fn a_long_folder_that_all_places_share_is_said_once() {
    let tree = Tree::new(&[("src/main/java/obc/Main.java", JAVA)]);
    let row = |place| format!("radio spawned 1 closure in Main.main {place}Main.java:8");
    assert_has_lines(
        &words(&tree, &[]),
        &["Threads: 2 (places in src/main/java/obc/)", &row("")],
    );
    assert_has_lines(
        &words(&tree, &["--verbose"]),
        &["Threads: 2", &row("src/main/java/obc/")],
    );
}

/// A worker with a queue of its own, started `contexts` times.
fn workers(contexts: usize) -> Tree {
    let launches = "launch();\n".repeat(contexts);
    let source = format!(
        "fn launch() {{\n\
         let (tx, rx) = std::sync::mpsc::channel();\n\
         std::thread::Builder::new().name(\"worker\".into()).spawn(move || rx.recv());\n\
         tx.send(1);\n\
         }}\n\
         fn main() {{ {launches} }}"
    );
    Tree::new(&[("main.rs", &source)])
}

#[test]
fn a_few_contexts_have_a_line_each() {
    assert_has_lines(
        &words(&workers(2), &[]),
        &[
            "Threads: 3",
            "Shared objects: 2",
            "tx/rx channel main.rs:2 sent by main; received by worker",
            "tx/rx channel main.rs:2 sent by main; received by worker #2",
        ],
    );
}

#[test]
fn namesakes_of_one_place_share_a_line() {
    assert_has_lines(
        &words(&workers(4), &[]),
        &["tx/rx channel in 4 contexts main.rs:2 sent by main; received by worker"],
    );
}

#[test]
fn many_contexts_share_the_line_of_their_place() {
    let tree = workers(45);
    assert_has_lines(
        &words(&tree, &[]),
        &[
            "Threads: 2",
            "worker spawned 1 in 45 contexts closure in launch main.rs:3",
            "Shared objects: 1",
            "tx/rx channel in 45 contexts main.rs:2 sent by main; received by worker",
        ],
    );
    let listed = tree.json(&["requirements", "--criteria", "all-edges-s"]);
    let requirements = listed["requirements"].as_array().unwrap();
    let message = requirements
        .iter()
        .find(|it| it["kind"] == "channel")
        .unwrap();
    assert_eq!(message["threads"], json!(["worker", "main"]));
    assert_eq!(column(&message["objects"], "name"), ["tx/rx"]);
    for (name, threads) in [("worker", 45), ("worker #2", 1)] {
        let document = tree.json(&["analyze", "--thread", name]);
        assert_eq!(
            column(&document["threads"], "group"),
            vec!["worker"; threads]
        );
    }
}

#[test]
fn objects_that_the_product_does_not_share_are_listed_on_request() {
    let source = "use std::sync::{Arc, Mutex};
        fn main() { let tally = Mutex::new(0); *tally.lock().unwrap() += 1; }
        #[test] fn counts() {
            let probe = Arc::new(Mutex::new(0));
            std::thread::spawn(move || *probe.lock().unwrap() += 1);
        }";
    let tree = Tree::new(&[("main.rs", source)]);
    let brief = words(&tree, &[]);
    assert_has_lines(
        &brief,
        &[
            "Shared objects: none",
            "and 1 kept within one thread (--verbose lists them)",
        ],
    );
    assert!(!brief.contains("probe"), "{brief}");
    let whole = words(&tree, &["--verbose"]);
    assert!(
        whole.contains("Kept within one thread: 1\ntally lock"),
        "{whole}"
    );
    assert!(
        whole.contains("Touched only in tests: 1\nprobe lock"),
        "{whole}"
    );
}

#[test]
fn threads_of_one_site_do_not_crowd_out_the_others() {
    let launches = "launch();\n".repeat(30);
    let source = format!(
        "fn launch() {{ std::thread::spawn(|| ()); }}\n\
         fn watchdog() {{}}\n\
         fn main() {{ {launches} std::thread::spawn(watchdog); }}"
    );
    let summary = words(&Tree::new(&[("main.rs", &source)]), &[]);
    assert!(summary.contains("\nwatchdog spawned 1"), "{summary}");
}
