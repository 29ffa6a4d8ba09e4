//! Spin, run on the exported Promela, must find the deadlocks that `explore` does.

use crate::common::{Outcome, Tree, fixture};
use crate::nets::PACKING;
use crate::{counts, explore, random};
use std::process::Command;

/// Compiling a verifier takes about a second, so few programs get one unless this variable says more.
const SEEDS_VARIABLE: &str = "THREADCHART_SPIN_SEEDS";

const ALL_ERRORS: &str = "-c0";
const FIRST_ERROR: &str = "-c1";

/// The states that Spin stores, and its invalid end states.
fn spin(tree: &Tree, input: &[&str], errors: &str) -> [u64; 2] {
    let export = ["export", "--format", "promela", "--out", "spin/model.pml"];
    tree.run(&[&export, input].concat()).exits(0);
    let run = |program: &str, arguments: &[&str]| {
        Outcome::of(
            Command::new(program)
                .args(arguments)
                .current_dir(tree.path("spin")),
        )
        .exits(0)
        .stdout
    };
    run("spin", &["-a", "model.pml"]);
    run(
        "cc",
        &["-w", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c"],
    );
    let report = run(
        tree.path("spin/pan").to_str().unwrap(),
        &[errors, "-m200000", "-w20", "-n"],
    );
    assert!(!report.contains("max search depth too small"), "{report}");
    [r"(\d+) states, stored", r"errors: (\d+)"].map(|pattern| {
        let found = regex::Regex::new(pattern).unwrap().captures(&report);
        found.unwrap_or_else(|| panic!("{report}"))[1]
            .parse()
            .unwrap()
    })
}

/// The states and the deadlocks, which reduction must leave as they are.
fn ours(tree: &Tree, input: &str) -> [u64; 2] {
    let [whole, reduced] =
        [&[input, "--no-reduce"][..], &[input]].map(|it| explore(tree, it).json());
    assert_eq!(whole["deadlocks"], reduced["deadlocks"], "{input}");
    let [states, _, deadlocks] = counts(&whole);
    [states, deadlocks]
}

#[test]
fn spin_agrees_on_a_net() {
    let tree = Tree::new(&[("net.pnml", PACKING)]);
    assert_eq!(
        spin(&tree, &["net.pnml"], ALL_ERRORS),
        ours(&tree, "net.pnml")
    );
}

#[test]
fn spin_agrees_on_the_examples() {
    for example in ["examples/obc-java", "examples/obc-rust"] {
        let tree = Tree::copy_of(&fixture(example));
        // Their state spaces are too large to count without reduction. Without data each has a
        // deadlock, which ends the search early.
        let coarse = [".", "--no-data"];
        let [_, errors] = spin(&tree, &coarse, FIRST_ERROR);
        explore(&tree, &coarse).exits(errors as i32);
    }
}

#[test]
fn spin_agrees_on_random_programs() {
    let seeds = std::env::var(SEEDS_VARIABLE).map_or(10, |it| it.parse().unwrap());
    let mut verdicts = [0, 0];
    for seed in 0..seeds {
        let program = random::program(seed);
        let tree = Tree::new(&[("Main.java", &program)]);
        let ours = ours(&tree, "Main.java");
        assert_eq!(
            spin(&tree, &["Main.java"], ALL_ERRORS),
            ours,
            "seed {seed}:\n{program}"
        );
        verdicts[usize::from(ours[1] > 0)] += 1;
    }
    assert!(verdicts.iter().all(|&it| it >= 2), "{verdicts:?}");
}
