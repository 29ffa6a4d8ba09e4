//! `export` turns one model into another with the same states and steps, or says what would work.

use crate::common::{Outcome, Tree, fixture};
use crate::scxml;
use serde_json::{Value, json};
use std::process::Command;

const BARE_PCML: &str = r#"<States><Root Name="RAIZ" Type="AND">
  <State Name="THREAD1" Type="XOR" Default="S1"><State Name="S0" Type="BASIC"/><State Name="S1" Type="BASIC"/></State>
  <State Name="THREAD2" Type="XOR" Default="S2"><State Name="S2" Type="BASIC"/><State Name="S3" Type="BASIC"/></State>
</Root></States>
<Transitions><Transition Source="S1" Destination="S0"/><Transition Source="S2" Destination="S3"/></Transitions>"#;

const PROGRAM: &str = "class A {
    static final Object gate = new Object();
    static void work() { synchronized (gate) { System.out.println(); } }
    public static void main(String[] a) throws Exception {
        Thread other = new Thread(A::work);
        other.start();
        work();
        other.join();
    }
}";

fn payload() -> Tree {
    Tree::new(&[(
        "a.scxml",
        &std::fs::read_to_string(fixture("models/payload.scxml")).unwrap(),
    )])
}

fn size(tree: &Tree, input: &str) -> [Value; 2] {
    let found = tree
        .run(&["explore", input, "--no-reduce", "--format", "json"])
        .json();
    assert_eq!(found["complete"], true);
    ["states", "transitions"].map(|it| found[it].clone())
}

#[test]
fn a_flat_machine_has_the_same_size_in_every_format() {
    let tree = payload();
    let expected = size(&tree, "a.scxml");
    for format in ["dot", "aut", "pnml", "scxml", "pcml"] {
        let file = format!("flat.{format}");
        tree.run(&[
            "export", "a.scxml", "--view", "flat", "--format", format, "--out", &file,
        ])
        .exits(0);
        assert_eq!(size(&tree, &file), expected, "{format}");
    }
    let transitions = |file| {
        let flat = tree.json(&["export", file, "--view", "flat"]);
        let all = flat["transitions"].as_array().unwrap().iter();
        let mut all = Vec::from_iter(all.map(|it| format!("{} {}", it["input"], it["outputs"])));
        all.sort();
        all
    };
    assert_eq!(transitions("flat.scxml"), transitions("a.scxml"));
}

#[test]
fn a_final_state_is_no_deadlock() {
    assert_eq!(payload().json(&["explore", "a.scxml"])["deadlocks"], 0);
    let tree = Tree::new(&[(
        "a.scxml",
        &scxml("<state id='a'><transition event='x y' target='b'/></state><state id='b'/>"),
    )]);
    let found = tree
        .run(&["explore", "a.scxml", "--format", "json"])
        .exits(1)
        .json();
    assert_eq!(
        ["states", "transitions", "deadlocks"].map(|it| &found[it]),
        [2, 2, 1]
    );
}

#[test]
fn a_program_has_the_same_size_as_a_chart_and_as_a_net() {
    let tree = Tree::new(&[("A.java", PROGRAM)]);
    let expected = size(&tree, "A.java");
    for format in ["scxml", "pcml", "pnml", "aut"] {
        let file = format!("a.{format}");
        tree.run(&["export", "A.java", "--format", format, "--out", &file])
            .exits(0);
        assert_eq!(size(&tree, &file), expected, "{format}");
    }
}

#[test]
fn the_papers_bare_form_gets_a_label_for_each_transition() {
    let tree = Tree::new(&[("a.pcml", BARE_PCML)]);
    assert_eq!(size(&tree, "a.pcml"), [4, 4]);
    let flat = tree.json(&["export", "a.pcml", "--view", "flat"]);
    assert_eq!(
        (
            &flat["transitions"][0]["input"],
            &flat["transitions"][0]["outputs"]
        ),
        (&json!("i1"), &json!(["o1"]))
    );
}

#[test]
fn graphviz_draws_a_general_chart_and_a_net() {
    let tree = payload();
    tree.run(&[
        "export", "a.scxml", "--view", "flat", "--format", "pnml", "--out", "a.pnml",
    ])
    .exits(0);
    for input in ["a.scxml", "a.pnml"] {
        tree.run(&["export", input, "--format", "mermaid"])
            .exits(0)
            .prints("exposing");
        tree.run(&["export", input, "--format", "dot", "--out", "a.dot"])
            .exits(0);
        let drawn = Outcome::of(Command::new("dot").arg("-Tsvg").arg(tree.path("a.dot")));
        assert_eq!(drawn.exits(0).prints("exposing").stderr, "");
    }
}

#[test]
fn a_refusal_names_what_would_work() {
    let tree = payload();
    tree.write(
        "choice.aut",
        "des (0, 2, 2)\n(0, \"a\", 0)\n(0, \"a\", 1)\n",
    );
    tree.run(&["export", "a.scxml", "--format", "pnml"])
        .exits(2)
        .complains("--view flat");
    tree.run(&["export", "a.scxml", "--format", "dot", "--view", "pcfg"])
        .exits(2)
        .complains("only source");
    tree.run(&["export", "a.scxml", "--format", "dot", "--thread", "t"])
        .exits(2)
        .complains("--thread applies to source");
    tree.run(&["export", "choice.aut", "--format", "scxml"])
        .exits(2)
        .complains("several transitions on `a`");
    let limited = tree.run(&["export", "a.scxml", "--format", "aut", "--max-states", "3"]);
    assert_eq!(limited.exits(3).complains("--max-states").stdout, "");
}

#[test]
fn a_step_on_hundreds_of_variables_has_no_net() {
    let each =
        |element: &str| String::from_iter((0..400).map(|it| element.replace('N', &it.to_string())));
    let chart = format!(
        r#"<scxml xmlns="http://www.w3.org/2005/07/scxml" xmlns:tc="urn:threadchart:statechart:1" initial="a">
        <datamodel>{}</datamodel>
        <state id="a"><transition event="clear" target="b">{}</transition></state><state id="b"/></scxml>"#,
        each(r#"<data id="vN" expr="1" tc:maximum="200"/>"#),
        each(r#"<assign location="vN" expr="0"/>"#),
    );
    Tree::new(&[("a.scxml", &chart)])
        .run(&["export", "a.scxml", "--format", "pnml"])
        .exits(2)
        .complains("8000000 values");
}
