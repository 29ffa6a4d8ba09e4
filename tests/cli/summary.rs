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
