//! Run files: where they go, and when they are refused.

use crate::common::{Outcome, Tree, fixture};
use crate::{SOURCE, SYSTEM, UNIT, measured, replace, report, requirement, rewrite_run, setup};
use serde_json::json;

#[test]
fn each_run_gets_a_file_of_its_own_that_git_ignores_even_through_a_link() {
    let tree = Tree::new(&[("real/idle.rs", "fn main() { println!(); }")]);
    std::os::unix::fs::symlink("real", tree.path("link")).unwrap();
    for path in ["real", "link"] {
        setup::cover(&tree, &[path, "--name", "../same name"], "true").exits(0);
    }
    let files = tree.files();
    let runs = files
        .iter()
        .filter(|it| it.starts_with("real/.threadchart/runs/2") && it.contains("Z-same-name-"));
    assert_eq!(runs.count(), 2, "{files:?}");
    assert_eq!(tree.read("real/.threadchart/runs/.gitignore"), "*\n");

    std::fs::remove_file(tree.path("link")).unwrap();
    let document = tree.json(&["report", "real"]);
    assert_eq!(document["runs"].as_array().unwrap().len(), 2);
    report(&tree, &[]).exits(2).complains("--project");
    report(&tree, &["--project", "real"]).exits(0);
}

#[test]
fn a_run_that_cannot_be_recorded_is_still_reported() {
    let tree = Tree::new(&[
        ("idle.rs", "fn main() { println!(); }"),
        (".threadchart/runs", ""),
    ]);
    let outcome = setup::cover(&tree, &[], "true").exits(2);
    outcome
        .complains("cannot record the run")
        .prints("\"requirements\"");
}

/// These files are never written again: a release that cannot read them has broken users' evidence.
#[test]
fn a_run_and_a_justification_of_the_first_format_still_count() {
    let tree = Tree::copy_of(&fixture("evidence/first-format"));
    let document = tree.json(&["report", "run.json"]);
    assert_eq!(document["runs"][0]["unknown_ids"], json!([]));
    assert_eq!(document["justifications"][0]["standing"], "in-force");
    let taken = requirement(&document, "statement", "run `return 100");
    assert_eq!(taken["tests"], json!(["clamps"]));
    assert_eq!(
        requirement(&document, "decision", "false")["status"],
        "open"
    );
    assert_eq!(
        requirement(&document, "mcdc", "`level > 100`")["pair"][1]["seen"],
        true
    );
}

#[test]
fn a_damaged_run_is_named_and_refused() {
    let tree = measured();
    let text = tree.read(UNIT);
    let cases = [
        (String::new(), "it is empty"),
        (text[..text.len() / 2].to_owned(), "it is cut short"),
        (
            text.replace("\"unit\"", "\"mine\""),
            "it was edited or damaged",
        ),
        (
            text.replace("\"version\": 1", "\"version\": 2"),
            "it is of format version 2",
        ),
        (text.repeat(2), "it is damaged"),
        ("\0\u{1}".to_owned(), "it is damaged"),
        (
            r#"{"version": 1, "requirements": []}"#.to_owned(),
            "it is no recorded run",
        ),
    ];
    for (damaged, cause) in cases {
        tree.write(UNIT, damaged);
        let outcome = report(&tree, &[]).exits(2);
        assert_eq!(
            outcome
                .complains(&format!("{UNIT}: refused: {cause}"))
                .stdout,
            ""
        );
    }
    report(&tree, &["nowhere.json"])
        .exits(2)
        .complains("nowhere.json");
}

#[test]
fn fields_that_a_later_release_adds_are_passed_over() {
    let tree = measured();
    rewrite_run(&tree, UNIT, |run| run["results"]["schedules"] = json!([1]));
    report(&tree, &[UNIT]).exits(0);
}

#[test]
fn a_windows_checkout_elsewhere_is_the_same_source() {
    let (here, there) = (measured(), Tree::new(&[]));
    let windows = |file| format!("\u{feff}{}", here.read(file).replace('\n', "\r\n"));
    there.write(SOURCE, windows(SOURCE));
    there.write("artifacts/linux/unit.json", windows(UNIT));
    there.write("artifacts/board/system.json", windows(SYSTEM));
    let [own, other] = [here.json(&["report"]), there.json(&["report", "artifacts"])];
    assert_eq!(own["summary"], other["summary"]);
    assert_eq!(own["handovers"], other["handovers"]);
    assert_eq!(other["runs"][1]["unknown_ids"], json!([]));
}

#[test]
fn a_run_never_counts_for_source_that_has_changed() {
    let refused = |change: fn(&Tree), cause: &str| {
        let tree = measured();
        change(&tree);
        for arguments in [&[][..], &[UNIT], &[".threadchart/runs"]] {
            let outcome = report(&tree, arguments).exits(2);
            assert_eq!(
                outcome.complains(&format!("{UNIT} (unit): {cause}")).stdout,
                ""
            );
        }
    };
    refused(
        |tree| replace(tree, SOURCE, "30", "31"),
        "valve.rs has changed",
    );
    refused(
        |tree| tree.write("pump.rs", "fn pump() {}"),
        "pump.rs is new",
    );
    refused(
        |tree| std::fs::remove_file(tree.path(SOURCE)).unwrap(),
        "valve.rs is gone",
    );
    refused(
        |tree| tree.write("threadchart.toml", "cfg = ['unix']"),
        "threadchart.toml now sets",
    );
}

#[test]
fn after_an_edit_and_a_new_run_the_old_ones_are_left_out_until_they_are_pruned() {
    let tree = measured();
    replace(&tree, SOURCE, "30", "31");
    setup::cover(&tree, &["--name", "new"], "true").exits(0);
    let outcome = report(&tree, &["--format", "json"]).exits(0);
    let document = outcome
        .complains("left out 2 runs")
        .complains("valve.rs has changed")
        .json();
    assert_eq!(document["runs"].as_array().unwrap().len(), 1);
    assert!(!document["requirements"].to_string().contains("\"covered\""));
    report(&tree, &[".threadchart/runs"]).exits(2);

    report(&tree, &["--prune"])
        .exits(0)
        .complains("deleted: 2 runs");
    assert_eq!(report(&tree, &[]).exits(0).prints("new").stderr, "");
}

#[test]
fn runs_are_found_from_a_folder_inside_the_project() {
    let tree = measured();
    tree.write("docs/notes.txt", "");
    let outcome = Outcome::of(tree.command(&["report"]).current_dir(tree.path("docs")));
    outcome.exits(0).prints("Coverage of 2 runs");
}
