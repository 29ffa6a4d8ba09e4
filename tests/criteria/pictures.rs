//! The graph as JSON, and its pictures as Graphviz reads them.

use crate::common::{Outcome, Tree, fixture};
use crate::{RELAY, list, text};
use serde_json::Value;
use std::process::Command;

/// Graphviz's own account of the picture that it has laid out.
fn laid_out(tree: &Tree, arguments: &[&str]) -> Value {
    let dot = tree
        .run(&[&["export", ".", "--format", "dot"], arguments].concat())
        .exits(0);
    tree.write("graph.dot", dot.stdout);
    let layout = Outcome::of(
        Command::new("dot")
            .arg("-Tjson")
            .arg(tree.path("graph.dot")),
    )
    .exits(0);
    assert_eq!(layout.stderr, "");
    layout.json()
}

/// The lines of text that are drawn on the `objects` or the `edges`.
fn drawn<'a>(layout: &'a Value, part: &str) -> Vec<&'a str> {
    let labels = list(&layout[part])
        .iter()
        .filter_map(|it| it["_ldraw_"].as_array());
    labels
        .flatten()
        .filter_map(|step| step["text"].as_str())
        .collect()
}

#[test]
fn graphviz_draws_hostile_names_as_they_are() {
    let name = r#"a\"]; x -> y [\\N <b>&lt; é"#;
    let tree = Tree::new(&[(
        "Relay.java",
        &RELAY.replace("\"sensor\"", &format!("\"{name}\"")),
    )]);
    let graph = tree.json(&["export", "."]);
    let names: Vec<_> = list(&graph["threads"])
        .iter()
        .map(|it| text(&it["name"]))
        .collect();
    assert!(names.iter().any(|it| it.contains("x -> y")), "{names:?}");
    let layout = laid_out(&tree, &[]);
    for name in names {
        assert!(drawn(&layout, "objects").contains(&name), "{name}");
    }
    for label in [
        "channel relay.readings",
        "lock relay.tally",
        "spawn",
        "join",
    ] {
        assert!(drawn(&layout, "edges").contains(&label), "{label}");
    }
    let mermaid = tree
        .run(&["export", ".", "--format", "mermaid", "--view", "pcfg"])
        .exits(0)
        .stdout;
    assert!(
        mermaid.contains("x #45;#62; y") && !mermaid.contains("<b>"),
        "{mermaid}"
    );
}

#[test]
fn the_far_end_of_an_edge_names_no_thread_of_a_test() {
    let tree = Tree::copy_of(&fixture("examples/obc-rust"));
    let options = ["export", "--format", "dot", "--thread", "downlink"];
    let dot = tree.run(&options).exits(0).stdout;
    assert!(
        dot.contains(r#""Dispatcher::report\non dispatcher""#),
        "{dot}"
    );
}

#[test]
fn graphviz_lays_out_both_examples() {
    for example in std::fs::read_dir(fixture("examples")).unwrap() {
        let path = example.unwrap().path();
        if path.is_dir() && !path.to_string_lossy().contains("structures-") {
            let layout = laid_out(&Tree::copy_of(&path), &[]);
            assert!(
                drawn(&layout, "edges")
                    .iter()
                    .any(|it| it.starts_with("channel ")),
                "{path:?}"
            );
        }
    }
}

#[test]
fn one_thread_is_drawn_with_the_far_ends_of_its_edges() {
    let layout = laid_out(
        &Tree::new(&[("Relay.java", RELAY)]),
        &["--thread", "logger"],
    );
    let texts = drawn(&layout, "objects");
    assert!(
        texts.contains(&"logger") && texts.contains(&"on sensor") && !texts.contains(&"sensor"),
        "{texts:?}"
    );
}

#[test]
fn a_lock_with_many_sections_is_drawn_in_linear_size() {
    let methods: String = (0..60)
        .map(|it| format!("public synchronized void m{it}() {{ n++; }}\n"))
        .collect();
    let tree = Tree::new(&[("A.java", &format!("public class A {{ int n; {methods} }}"))]);
    assert_eq!(
        list(&tree.json(&["export", "."])["sync_edges"]).len(),
        60 * 60
    );
    let arrows = list(&laid_out(&tree, &[])["edges"]).len();
    assert!((60..300).contains(&arrows), "{arrows}");
}

#[test]
fn every_edge_ends_at_a_listed_node_that_does_its_operation() {
    let graph = Tree::copy_of(&fixture("examples")).json(&["export", "."]);
    assert!(list(&graph["sync_edges"]).len() > 20);
    for edge in list(&graph["sync_edges"]) {
        for end in [&edge["from"], &edge["to"]] {
            let mut functions = list(&graph["functions"]).iter();
            let function = functions.find(|it| it["id"] == end["function"]).unwrap();
            if !list(&edge["objects"]).is_empty() {
                let node = &function["nodes"][end["node"].as_u64().unwrap() as usize];
                assert!(
                    list(&node["operations"])
                        .iter()
                        .any(|it| it["line"] == end["line"]),
                    "{edge}"
                );
            }
        }
    }
}
