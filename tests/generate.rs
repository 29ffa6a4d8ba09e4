//! `generate --method`, as a user meets it.

mod common;

use common::{Tree, fixture};
use serde_json::json;
use std::collections::BTreeSet;

const METHODS: [&str; 7] = ["tour", "switch-cover", "uio", "ds", "w", "wp", "hsi"];

fn machine(edges: &[(&str, &str, &str)]) -> Tree {
    let edges = edges.iter();
    let edges = edges.map(|(from, label, to)| format!("{from} -> {to} [label=\"{label}\"]\n"));
    let text = format!(
        "digraph {{\n__start0 -> a\n{}}}\n",
        String::from_iter(edges)
    );
    Tree::new(&[("m.dot", &text)])
}

fn transport() -> Tree {
    Tree::copy_of(&fixture("models/iso_transport.dot"))
}

#[test]
fn every_method_tests_the_transport_protocol() {
    let tree = transport();
    for method in METHODS {
        let document = tree.json(&["generate", "iso_transport.dot", "--method", method]);
        assert_eq!(
            (&document["version"], &document["transitions"]),
            (&json!(1), &json!(21))
        );
        let tests = document["tests"].as_array().unwrap();
        let inputs = tests
            .iter()
            .map(|it| it["inputs"].as_array().unwrap().len());
        assert_eq!(document["total_inputs"], inputs.sum::<usize>());
    }
    tree.run(&["generate", "iso_transport.dot", "--method", "tour"])
        .exits(0)
        .prints("tour: 1 test, 34 inputs, for 4 states and 21 transitions")
        .prints("  DR      / T_Dind, N_Dreq -> s1\n");
    tree.run(&[
        "generate",
        "iso_transport.dot",
        "--method",
        "w",
        "--extra-states",
        "1",
    ])
    .exits(0)
    .prints("at most 5 states");
}

#[test]
fn a_test_has_its_outputs_and_what_it_covers() {
    let tree = machine(&[
        ("a", "go/x,y", "b"),
        ("b", "stop/", "c"),
        ("lost", "go/", "a"),
    ]);
    let document = tree.json(&["generate", "m.dot", "--method", "tour"]);
    let test = json!({
        "inputs": ["go", "stop"],
        "outputs": [["x", "y"], []],
        "covers": ["a -go-> b", "b -stop-> c"],
    });
    assert_eq!(document["tests"], json!([test]));
    assert_eq!(document["notes"][0], "Left out 1 unreachable state: lost.");
}

#[test]
fn equivalent_and_compatible_states_are_named() {
    machine(&[("a", "go/x", "b"), ("b", "go/x", "a")])
        .run(&["generate", "m.dot", "--method", "wp"])
        .exits(0)
        .prints("leaves 1 state: b = a.");
    machine(&[("a", "go/x", "b"), ("b", "back/y", "a")])
        .run(&["generate", "m.dot", "--method", "wp"])
        .exits(0)
        .prints("tells a from b");
}

#[test]
fn free_inputs_can_be_tested_too() {
    let tree = machine(&[("a", "go/x", "b"), ("b", "back/y", "a")]);
    let run = |effect| {
        tree.run(&[
            "generate",
            "m.dot",
            "--method",
            "ds",
            "--free-inputs",
            effect,
        ])
    };
    run("avoided").exits(2).complains("because of a, b");
    run("ignored").exits(0).prints("back /   -> a");
    run("refused").exits(0).prints("back / (refused) -> a");
}

#[test]
fn what_makes_a_method_impossible_is_named() {
    machine(&[("a", "go/x", "a"), ("a", "go/", "b")])
        .run(&["generate", "m.dot", "--method", "tour"])
        .exits(2)
        .complains("m.dot:4: the machine is nondeterministic: in state a, input `go` gives `x`");
    machine(&[
        ("a", "p/0", "b"),
        ("a", "q/0", "c"),
        ("b", "p/0", "b"),
        ("b", "q/1", "c"),
        ("c", "p/1", "b"),
        ("c", "q/0", "c"),
    ])
    .run(&["generate", "m.dot", "--method", "uio"])
    .exits(2)
    .complains("exists for 1 state: a;");
    machine(&[("a", "go", "a")])
        .run(&["generate", "m.dot", "--method", "w"])
        .exits(2)
        .complains("m.dot:3: a -> a: the label \"go\" has no `/`");
    transport()
        .run(&[
            "generate",
            "iso_transport.dot",
            "--method",
            "tour",
            "--extra-states",
            "1",
        ])
        .exits(2)
        .complains("use wp or hsi");
}

#[test]
fn a_huge_suite_is_refused_with_its_size() {
    for extra in ["20", "4000000000"] {
        let outcome = machine(&[("a", "p/0", "a"), ("a", "q/0", "a")])
            .run(&[
                "generate",
                "m.dot",
                "--method",
                "w",
                "--extra-states",
                extra,
            ])
            .exits(3)
            .complains("the limit is 20,000,000");
        assert_eq!(outcome.stdout, "");
        assert_eq!(outcome.stderr.contains("44,040,192 inputs"), extra == "20");
    }
}

#[test]
fn an_aut_file_is_a_machine() {
    let tree = Tree::new(&[(
        "m.aut",
        "des (0, 2, 2)\n(0, \"?coin\", 1)\n(1, \"!tea\", 0)\n",
    )]);
    let document = tree.json(&["generate", "m.aut", "--method", "tour"]);
    assert_eq!(document["tests"][0]["outputs"], json!([["tea"]]));
}

#[test]
fn a_program_is_flattened_first() {
    let source = "fn main() {
        let (tx, rx) = std::sync::mpsc::channel();
        let radio = std::thread::spawn(move || tx.send(1).unwrap());
        rx.recv().unwrap();
        radio.join().unwrap();
    }";
    let tree = Tree::new(&[("main.rs", source)]);
    let space = tree.json(&["generate", "main.rs", "--method", "tour"]);
    let tests = space["tests"].as_array().unwrap().iter();
    let covers = tests.flat_map(|test| test["covers"].as_array().unwrap());
    let covered = BTreeSet::from_iter(covers.map(|id| id.as_str().unwrap()));
    assert!(covered.len() > 5 && space["transitions"] == covered.len());
    tree.run(&["generate", "main.rs", "--method", "hsi"])
        .exits(0)
        .prints("main.rs:4");
    tree.run(&[
        "generate",
        "main.rs",
        "--method",
        "tour",
        "--max-states",
        "3",
    ])
    .exits(3)
    .prints("for 3 states")
    .complains("a part of the model only");
}

#[test]
fn a_test_that_is_too_long_by_itself_is_refused_with_its_length() {
    let arguments = [
        "generate",
        "m.dot",
        "--method=w",
        "--extra-states=900000000",
    ];
    machine(&[("a", "go/x", "b"), ("b", "back/y", "a")])
        .run(&arguments)
        .exits(3)
        .complains("at least 900,000,0");
}
