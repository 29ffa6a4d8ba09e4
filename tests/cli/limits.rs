//! Large and deep files work up to the stated limits; past them, the rest of the run goes on.

use crate::common::{Tree, fixture};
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

#[test]
fn an_element_with_too_many_attributes_is_refused() {
    let attributes = String::from_iter((0..=1000).map(|it| format!(" a{it}=''")));
    let tree = Tree::new(&[("m.scxml", &format!("<scxml>\n<state{attributes}/></scxml>"))]);
    (tree.run(&["explore", "m.scxml"]).exits(3)).complains("m.scxml:2: an element has more than");
}

#[test]
fn labels_cannot_multiply_a_machine_past_the_limit_on_edges() {
    let names = |count, gap| Vec::from_iter((0..count).map(|it| format!("n{it}"))).join(gap);
    let (states, inputs) = (names(101, " "), names(1000, "|"));
    let edges = format!("{{{states}}} -> {{{states}}} [label=\"{inputs}/x\"]");
    let tree = Tree::new(&[("m.dot", &format!("digraph {{ __start0 -> n0\n{edges} }}"))]);
    (tree.run(&["explore", "m.dot"]).exits(3)).complains("more than 10000000 transitions");
}

#[cfg(unix)]
#[test]
fn a_diff_that_never_ends_is_refused() {
    let tree = Tree::new(&[("main.rs", RUST)]);
    let arguments = ["mutate", "--list", "--diff", "/dev/zero", "--", "true"];
    (tree.run(&arguments).exits(3)).complains("larger than the limit of 64 MiB");
}

#[test]
fn a_stored_run_past_the_limit_is_not_read() {
    let tree = Tree::new(&[(".threadchart/runs/huge.json", "")]);
    let huge = std::fs::File::create(tree.path(".threadchart/runs/huge.json")).unwrap();
    huge.set_len(threadchart_session::runs::MAX_RECORD_BYTES + 1)
        .unwrap();
    (tree.run(&["report"])).complains("huge.json: larger than the limit of 1024 MiB");
}

#[test]
fn sql_that_nests_too_deep_is_one_fault() {
    let body = nested("BEGIN ", "PRINT 1 ", "END ", 2100);
    let tree = Tree::new(&[("p.sql", &format!("CREATE PROCEDURE p AS {body}"))]);
    let outcome = tree.run(&["verify", "p.sql"]).exits(3);
    let outcome = outcome.complains("nested deeper than the limit");
    assert_eq!(outcome.stderr.lines().count(), 1, "{}", outcome.stderr);
}

#[test]
fn a_model_seems_endless_if_its_net_is_unbounded_or_its_chart_counts() {
    use threadchart_machine::{Model, ModelFormat};
    let seems_endless = |text: &str, format| Model::read(text, format).unwrap().seems_endless();
    let text = |file| std::fs::read_to_string(fixture("models").join(file)).unwrap();
    assert!(seems_endless(&text("protocol3.pnml"), ModelFormat::Pnml));
    assert!(seems_endless(&text("processors.les"), ModelFormat::Les));
    let doubling = "<pnml><net id='n'><transition id='t'/><place id='b'/>
        <place id='a'><initialMarking><text>3</text></initialMarking></place>
        <arc id='i' source='a' target='t'/>
        <arc id='o' source='t' target='b'><inscription><text>2</text></inscription></arc>
        </net></pnml>";
    assert!(!seems_endless(doubling, ModelFormat::Pnml));
}
