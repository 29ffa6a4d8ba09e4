//! `mutate` gives the verdict that a mutant's diff gives by itself. `scripts/bench-faults diffs`
//! does the same with a larger sample.

use crate::common::{Outcome, Tree, fixture};
use crate::setup;
use std::process::Command;

const BUILD: &str = "rustc --edition 2021 --cap-lints warn --crate-type lib --crate-name structures \
    -C overflow-checks=on -C debug-assertions=SETTING src/lib.rs";
const SAMPLE: usize = 8;

fn structures() -> Tree {
    Tree::copy_of(&fixture("examples/structures-rust"))
}

fn passes(tree: &Tree, assertions: &str) -> bool {
    let script = format!(
        "{} && rustc --edition 2021 --test --extern structures=libstructures.rlib tests/contents.rs || exit 77; ./contents",
        BUILD.replace("SETTING", assertions)
    );
    let outcome = Outcome::of(
        Command::new("sh")
            .args(["-c", &script])
            .current_dir(tree.path("")),
    );
    assert_ne!(outcome.status, Some(77), "{}", outcome.stderr);
    outcome.status == Some(0)
}

#[test]
fn a_sample_of_diffs_has_the_verdicts_of_the_switched_mutants() {
    let tree = structures();
    let arguments =
        "mutate src/red_black.rs --sample 40 --seed 1 --cost 0 --format json -- cargo test";
    let mut command = setup::threadchart(&tree, &Vec::from_iter(arguments.split(' ')));
    let document = Outcome::of(&mut command).exits(0).json();
    let mut mutants = document["mutants"].as_array().unwrap().clone();
    // One that never ends would hold up the plain run.
    mutants.retain(|it| {
        it["status"] != "not-compiled" && it["without_assertions"]["observer"] != "timeout"
    });
    fastrand::Rng::with_seed(1).shuffle(&mut mutants);
    // The few that the tests alone miss say the most.
    mutants.sort_by_key(|it| it["without_assertions"]["observer"] != "survived");
    let sample = mutants[..SAMPLE / 2]
        .iter()
        .chain(&mutants[mutants.len() - SAMPLE / 2..]);
    for mutant in sample {
        let plain = structures();
        plain.write("mutant.diff", mutant["diff"].as_str().unwrap());
        Outcome::of(
            Command::new("git")
                .args(["apply", "mutant.diff"])
                .current_dir(plain.path("")),
        )
        .exits(0);
        for (key, setting) in [("with_assertions", "on"), ("without_assertions", "off")] {
            let is_live = matches!(
                mutant[key]["observer"].as_str(),
                Some("survived" | "unreached")
            );
            assert_eq!(passes(&plain, setting), is_live, "{key}: {mutant:#}");
        }
    }
}
