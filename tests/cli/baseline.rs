//! Fingerprints, and the file of known findings.

use crate::common::{Outcome, Tree};
use crate::{INVERSION, RELOCK, column, rules_found};

const UPDATE: &[&str] = &["check", "--update-baseline"];

fn with_baseline() -> Tree {
    let tree = Tree::new(&[
        ("threadchart.toml", "[check]\nbaseline = 'ci/known.json'"),
        ("a/lib.rs", RELOCK),
        ("b/Bank.java", INVERSION),
    ]);
    tree.run(&["check"])
        .exits(2)
        .complains("ci/known.json: there is no such baseline");
    tree.run(UPDATE)
        .exits(0)
        .complains("has 2 findings (2 added, 0 removed)");
    tree
}

fn fingerprints(tree: &Tree, folder: &str, path: &str) -> Vec<String> {
    let mut command = tree.command(&["check", path, "--no-baseline", "--format", "json"]);
    let document = Outcome::of(command.current_dir(tree.path(folder))).json();
    let all = column(&document["findings"], "fingerprint").into_iter();
    all.map(str::to_owned).collect()
}

#[test]
fn known_findings_survive_moved_lines_and_reformatting() {
    let tree = with_baseline();
    let before = fingerprints(&tree, "", ".");
    tree.write(
        "a/lib.rs",
        format!("\n\n{}", RELOCK.replace('.', "\r\n\t.")),
    );
    tree.write("b/Bank.java", INVERSION.replace("{ ", "{\n"));
    assert_eq!(fingerprints(&tree, "", "."), before);
    tree.run(&["check"])
        .exits(0)
        .prints("No new findings; 2 in the baseline\n");
}

#[test]
fn the_working_directory_does_not_matter() {
    let tree = with_baseline();
    assert_eq!(
        fingerprints(&tree, "a", "lib.rs"),
        fingerprints(&tree, "", ".")[..1]
    );
    std::fs::remove_file(tree.path("threadchart.toml")).unwrap();
    tree.write("known.json", tree.read("ci/known.json"));
    for path in [".", ".."] {
        let mut command = tree.command(&["check", path, "--baseline", "../known.json"]);
        Outcome::of(command.current_dir(tree.path("a"))).exits(0);
    }
}

#[test]
fn one_more_of_a_known_finding_is_new() {
    let tree = with_baseline();
    let again = "drop(seen);\nlet held = level.lock();\nlevel.lock();\n}";
    tree.write("a/lib.rs", RELOCK.replace('}', again));
    assert_eq!(rules_found(&tree, &[]), ["double-lock"]);
    let both = fingerprints(&tree, "", "a");
    assert_ne!(both[0], both[1]);
}

#[test]
fn stale_entries_are_counted_and_an_update_drops_only_those() {
    let tree = with_baseline();
    tree.run(&["check", "a"])
        .exits(0)
        .prints("; 1 in the baseline\n");
    tree.write("a/lib.rs", "");
    tree.run(&["check", "-v"])
        .exits(0)
        .prints("1 stale in the baseline")
        .prints("a/lib.rs");
    tree.run(&[UPDATE, &["a"]].concat())
        .complains("has 1 finding (0 added, 1 removed)");
    let written = tree.read("ci/known.json");
    let entry = r#"{"file":"b/Bank.java","rule":"lock-order-cycle","subject":"#;
    assert!(
        written.lines().nth(2).unwrap().starts_with(entry),
        "{written}"
    );
}

#[test]
fn a_baseline_saved_on_windows_is_read() {
    let tree = with_baseline();
    let text = tree.read("ci/known.json").replace('\n', "\r\n");
    tree.write("ci/known.json", format!("\u{feff}{text}"));
    tree.run(&["check"]).exits(0).prints("2 in the baseline");
}

#[test]
fn a_damaged_baseline_is_named_and_left_alone() {
    let tree = with_baseline();
    let text = tree.read("ci/known.json");
    for (damaged, line, cause) in [
        (
            text.replace("\"version\":1", "\"version\":2"),
            1,
            "version 2",
        ),
        (
            text.replacen("\"rule\"", "\"rul\"", 1),
            3,
            "missing field `rule`",
        ),
        (
            text.replace("[\n", "[\n<<<<<<< HEAD\n"),
            3,
            "merge conflict",
        ),
        (text.replace("\n]}\n", ""), 4, "EOF"),
    ] {
        tree.write("ci/known.json", &damaged);
        for arguments in [&["check"], UPDATE] {
            let outcome = tree.run(arguments).exits(2).complains(cause);
            outcome.complains(&format!("ci/known.json:{line}:"));
        }
        assert_eq!(tree.read("ci/known.json"), damaged);
    }
}

#[test]
fn an_update_needs_a_file() {
    Tree::new(&[("lib.rs", RELOCK)])
        .run(UPDATE)
        .exits(2)
        .complains("needs --baseline FILE");
}
