//! Large and deep files work up to the stated limits; past them, the rest of the run goes on.

use crate::common::Tree;
use crate::{JAVA, RUST, column};

fn nested(open: &str, inner: &str, close: &str, levels: usize) -> String {
    [&open.repeat(levels), inner, &close.repeat(levels)].concat()
}

/// Both programs, with `wrap` around the statement that receives.
fn wrapped(wrap: impl Fn(&str, &str) -> String) -> Tree {
    let java = "System.out.println(packets.take());";
    let rust = "println!(\"{}\", rx.recv().unwrap());";
    Tree::new(&[
        (
            "Main.java",
            &JAVA.replace(java, &wrap(java, "(arguments.length > 0)")),
        ),
        ("main.rs", &RUST.replace(rust, &wrap(rust, "ready()"))),
    ])
}

#[track_caller]
fn assert_both_channels_have_their_edge(tree: &Tree) {
    let document = tree.json(&["requirements", "--criteria", "all-edges-s"]);
    let kinds = column(&document["requirements"], "kind");
    assert_eq!(kinds.iter().filter(|&&kind| kind == "channel").count(), 2);
}

#[test]
fn files_of_16_mib_are_analysed() {
    let line = format!("    call(\"{}\");\n", "x".repeat(1024));
    let tree = wrapped(|receive, _| line.repeat(16 << 10) + receive);
    assert!(tree.path("main.rs").metadata().unwrap().len() > 16 << 20);
    assert_both_channels_have_their_edge(&tree);
}

#[test]
fn statements_10_000_levels_deep_are_analysed() {
    let tree = wrapped(|receive, test| nested(&format!("if {test} {{\n"), receive, "}", 10_000));
    assert_both_channels_have_their_edge(&tree);
    tree.run(&["analyze", "--out", "out"]).exits(0);
}

#[test]
fn expressions_10_000_levels_deep_are_analysed() {
    let tree = wrapped(|receive, _| format!("{}; {receive}", nested("f(1 + ", "0", ")", 10_000)));
    assert_both_channels_have_their_edge(&tree);
}

#[test]
fn a_file_past_the_size_limit_is_named_and_gives_status_3() {
    let tree = Tree::new(&[("Main.java", JAVA)]);
    let huge = std::fs::File::create(tree.path("Huge.java")).unwrap();
    huge.set_len(threadchart_session::MAX_FILE_BYTES + 1)
        .unwrap();
    let outcome = tree.run(&["analyze", "--format", "json"]).exits(3);
    let document = outcome
        .complains("Huge.java: larger than the limit of 64 MiB")
        .json();
    assert_eq!(column(&document["files"], "file"), ["Main.java"]);
    assert_eq!(column(&document["gaps"], "file"), ["Huge.java"]);
    tree.run(&["analyze", "Huge.java"]).exits(3);
}

#[test]
fn a_file_past_the_depth_limit_is_named_and_gives_status_3() {
    let deep = nested("(", "0", ")", threadchart_session::MAX_DEPTH + 1);
    let tree = Tree::new(&[
        ("Main.java", JAVA),
        ("Deep.java", &format!("class Deep {{\n int x = {deep}; }}")),
        ("deep.rs", &format!("fn f() {{\n {deep}; }}")),
    ]);
    (tree.run(&["requirements"]).exits(3))
        .complains("Deep.java:2:")
        .complains("deep.rs:2:")
        .complains("nests deeper than the limit")
        .prints("Main.java");
}
