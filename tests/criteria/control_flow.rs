//! The nodes and edges within one function.

use crate::common::Tree;
use crate::{list, mark, marks, required, requirements, text};
use std::collections::BTreeSet;

#[test]
fn the_reference_example_has_nine_states_and_twelve_transitions() {
    let source = include_str!("../../fixtures/criteria/Stock.java");
    let graph = Tree::new(&[("Stock.java", source)]).json(&["export", "."]);
    let mut functions = list(&graph["functions"]).iter();
    let review = functions.find(|it| it["name"] == "Stock.review").unwrap();
    // The reference takes each `&&` as one test, and all up to the loop's test as one state.
    let mut states: Vec<_> = list(&review["nodes"])
        .iter()
        .map(|it| mark(source, it))
        .collect();
    states[0] = "S0".to_owned();
    assert_eq!(states.len(), 9 + 3);
    assert_eq!(states.iter().collect::<BTreeSet<_>>().len(), 9);
    let transitions: BTreeSet<_> = list(&review["edges"])
        .iter()
        .map(|edge| ["from", "to"].map(|end| &states[edge[end].as_u64().unwrap() as usize][1..]))
        .filter(|[from, to]| from != to)
        .map(|ends| ends.concat())
        .collect();
    let expected = [
        "01", "08", "12", "14", "23", "24", "34", "45", "46", "57", "67", "70",
    ];
    assert_eq!(Vec::from_iter(transitions), expected);
}

#[test]
fn a_finally_is_required_once_and_a_catch_has_one_edge() {
    let source = "class A { void f(boolean early, boolean loud) {
        try {
            if (early) // early
                return;
            first();
            if (ready())
                second();
        } catch (IllegalStateException e) { // catch
            recover(); // recover
        } finally {
            if (loud) // loud
                announce(); // announce
        }
    } }";
    let all = marks(source, &required("A.java", source, "all-nodes,all-edges"));
    let count = |prefix: &str| all.iter().filter(|it| it.starts_with(prefix)).count();
    assert_eq!(
        [
            count("node announce"),
            count("true loud"),
            count("false loud")
        ],
        [1, 1, 1]
    );
    assert_eq!(count("catch"), 1);
    assert!(all.contains(&"catch catch->recover".to_owned()), "{all:?}");
}

#[test]
fn code_that_only_an_exception_reaches_is_required() {
    let source = "class A {
        void serve() {
            try { while (true) work(); } finally {
                close(); // close
            }
        }
        int ratio(int a) {
            try { return 1 / a; } catch (ArithmeticException e) {
                return 0; // zero
            }
        }
    }";
    let nodes = marks(source, &required("A.java", source, "all-nodes"));
    for node in ["node close", "node zero"] {
        assert!(nodes.iter().any(|it| it == node), "{nodes:?}");
    }
}

#[test]
fn cleanup_and_unwritten_members_are_not_required() {
    let source = "record Pair(int a, int b) {}
    class A { void f() { for (;;) {} } }";
    assert_eq!(
        marks(source, &required("A.java", source, "all-nodes")),
        ["node 2"]
    );

    let source = "use std::sync::Mutex;
    fn main() {
        let total = Mutex::new(0); // make
        let guard = total.lock().unwrap(); // lock
        if *guard > 0 { // test
            let name = String::new(); // name
        }
    }";
    let nodes = marks(source, &required("main.rs", source, "all-nodes"));
    assert_eq!(nodes, ["node lock", "node make", "node name", "node test"]);
}

#[test]
fn a_switch_has_an_arm_for_no_match_and_a_match_does_not() {
    let java =
        "class A { void f(int mode) { switch (mode) { case 1: g(); break; case 2: h(); } } }";
    let rust = "fn f(mode: Option<u8>) { match mode { Some(_) => g(), None => h() } }";
    let arms = |file, source| {
        let edges = required(file, source, "all-edges");
        let arms = edges.iter().filter(|it| it["kind"] == "arm");
        arms.map(|it| {
            text(&it["description"])
                .split_once("make `mode` ")
                .unwrap()
                .1
                .to_owned()
        })
        .collect::<Vec<_>>()
    };
    assert_eq!(
        arms("A.java", java),
        [
            "match no arm.",
            "take the arm `case 1`.",
            "take the arm `case 2`."
        ]
    );
    assert_eq!(
        arms("lib.rs", rust),
        ["take the arm `Some(_)`.", "take the arm `None`."]
    );
}

#[test]
fn tests_are_exempt_and_unreached_or_unbuilt_code_is_flagged() {
    let source = r#"fn main() {
        work(); // reached
        #[cfg(feature = "radio")] transmit(); // off
    }
    fn spare() { work() } // unreached
    #[cfg(feature = "radio")] fn transmit() { work() } // unbuilt
    #[test] fn works() { work() }"#;
    let manifest = "[package]\nname = \"a\"\nedition = \"2021\"\n[features]\nradio = []\nlamp = []";
    let tree = Tree::new(&[("Cargo.toml", manifest), ("src/main.rs", source)]);
    let nodes = requirements(&tree, &["--criteria", "all-nodes", "--features", "lamp"]);
    let describe = |it: &serde_json::Value| {
        format!(
            "{} {} {}",
            mark(source, &it["from"]),
            text(&it["status"]),
            it["unreached"]
        )
    };
    let expected = [
        "reached open false",
        "off not-built true",
        "unreached open true",
        "unbuilt not-built true",
    ];
    assert_eq!(nodes.iter().map(describe).collect::<Vec<_>>(), expected);
}
