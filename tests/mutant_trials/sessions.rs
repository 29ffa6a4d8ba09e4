//! Shards, resuming, marks, and the lines of a diff.

use crate::common::{Outcome, Tree};
use crate::{JAVA, fates, gauge, mutants, mutate};
use std::process::Command;

const OPTIONS: &str = "Gauge.java --operators AORB --cost 0 --format json";

#[test]
fn shards_merge_and_marks_persist_until_verdicts_are_outdated() {
    let tree = gauge("java");
    let run = |more: &str| mutate(&tree, &format!("{OPTIONS} --session s {more}"), JAVA);
    let counts =
        ["1/2", "2/2"].map(|it| mutants(&run(&format!("--shard {it}")).exits(0).json(), "").len());
    let merged = run("").exits(0);
    assert!(!merged.stderr.contains("running in"), "{}", merged.stderr);
    let merged = merged.json();
    assert!(counts[0] > 0 && counts[1] > 0);
    assert_eq!(mutants(&merged, "").len(), counts[0] + counts[1]);
    assert_eq!(
        (&merged["score"], &merged["score_without_assertions"]),
        (&0.5.into(), &0.25.into())
    );
    run("--fail-under 51").exits(1).complains("is under 51%");

    let [live, dead] = ["checkedByNobody", "checkedByMain"]
        .map(|it| mutants(&merged, it)[0]["id"].as_str().unwrap());
    run(&format!("--mark-equivalent {live},{dead} --reason same")).exits(0);
    let marked = run("").exits(0).json();
    assert_eq!(marked["total"]["equivalent"], 1);
    assert!(marked["score"].as_f64() > merged["score"].as_f64());
    assert!(marked["notes"][0].as_str().unwrap().starts_with(dead));

    tree.write("Main.java", tree.read("Main.java").replace("!= 10", "< 0"));
    let listed = run("--list")
        .exits(0)
        .complains("is for other source")
        .json();
    assert_eq!(
        (fates(&listed, ""), &listed["complete"]),
        (vec!["not-run".to_owned()], &false.into())
    );
    tree.write("s/source-results.json", "{\n\"format\": 3");
    run("").exits(2).complains("source-results.json:2");
}

#[test]
fn a_diff_or_a_revision_chooses_the_lines() {
    let tree = gauge("java");
    let shell = |script| {
        Outcome::of(
            Command::new("sh")
                .args(["-c", script])
                .current_dir(tree.path("")),
        )
        .exits(0)
    };
    shell(
        "git init -q && git add . && git -c user.name=n -c user.email=n@example.org commit -qm first",
    );
    tree.write(
        "Gauge.java",
        tree.read("Gauge.java").replace("a * b", "b * a"),
    );
    shell("git diff > change.diff");
    for diff in ["HEAD", "change.diff"] {
        let document = mutate(&tree, &format!("{OPTIONS} --list --diff {diff}"), JAVA)
            .exits(0)
            .json();
        let chosen = mutants(&document, "");
        assert!(!chosen.is_empty() && chosen == mutants(&document, "checkedByNobody"));
    }
    mutate(&tree, "--diff nowhere", JAVA)
        .exits(2)
        .complains("neither a file nor a revision");
    mutate(&tree, "--diff Main.java", JAVA)
        .exits(2)
        .complains("not a unified diff");
    mutate(&tree, "--shard 3/2", JAVA)
        .exits(2)
        .complains("K from 1 to N");
}

#[test]
fn verdicts_depend_on_the_files_that_a_script_names() {
    let tree = gauge("java");
    tree.write("run.sh", format!("{JAVA} | diff - wanted.txt"));
    tree.write("wanted.txt", "");
    let options = "Gauge.java --sample 0 --cost 0 --session s";
    mutate(&tree, options, "sh run.sh").exits(0);
    let is_outdated = |file| {
        tree.write(file, "7");
        let listed = mutate(&tree, &format!("{options} --list"), "sh run.sh");
        listed.exits(0).stderr.contains("is for other source")
    };
    assert!(!is_outdated("last-run.log") && is_outdated("wanted.txt"));
    tree.run(&["mutate", "--list"]).exits(0).prints("Not run");
}

#[test]
fn what_main_asserts_on_is_mutated_and_a_helper_of_checks_is_named() {
    let program = "fn area(w: i32) -> i32 { assert!(is_even(w)); w * 3 }
                   fn is_even(w: i32) -> bool { w % 2 == 0 }
                   fn main() { assert_eq!(area(2), 6); }";
    let listed = Tree::new(&[("main.rs", program)]).run(&["mutate", "--list"]);
    let listed = listed
        .exits(0)
        .prints("in `w * 3`")
        .prints("only assertions call `is_even`");
    assert!(!listed.stdout.contains("w % 2"));
}
