//! What the file holds, seen without a browser.

use crate::common::{Outcome, Tree, fixture};
use serde_json::{Value, json};
use std::process::Command;

/// What every page of the report reads.
fn catalogue(tree: &Tree, arguments: &[&str]) -> Value {
    tree.run(&[&["analyze", "--out", "out"], arguments].concat())
        .exits(0);
    let page = tree.read("out/index.html");
    let (_, rest) = page.split_once(r#"id="catalogue">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn the_revision_names_the_files_that_are_not_as_committed() {
    let tree = Tree::copy_of(&fixture("report"));
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
        Outcome::of(git.args(arguments).current_dir(tree.path(""))).exits(0)
    };
    git(&["init"]);
    assert_eq!(catalogue(&tree, &[])["revision"], Value::Null);

    git(&["add", "Log.java", "Station.java"]);
    git(&["commit", "--no-gpg-sign", "--message", "Start"]);
    let commit = git(&["rev-parse", "HEAD"]).stdout;
    let revision = |differing: &[&str]| json!({"commit": commit.trim(), "differing": differing});
    assert_eq!(catalogue(&tree, &[])["revision"], revision(&[]));

    tree.write("Log.java", tree.read("Log.java") + "// Changed.\n");
    tree.write("new/Probe.java", "class Probe {}");
    assert_eq!(
        catalogue(&tree, &[])["revision"],
        revision(&["Log.java", "new/Probe.java"])
    );
}

#[test]
fn the_text_of_tests_stays_out() {
    let tree = Tree::copy_of(&fixture("examples/obc-rust"));
    let files = catalogue(&tree, &[])["files"].clone();
    let page = tree.read("out/index.html");
    let is_held = |path: &str| {
        let mut all = files.as_array().unwrap().iter();
        let number = all.position(|it| it["path"] == path).unwrap();
        page.contains(&format!(r#"id="part-source-{number}""#))
    };
    assert!(is_held("src/modes.rs") && !is_held("tests/ground_pass.rs"));
}

#[test]
fn cases_are_sought_for_as_many_edges_as_asked() {
    let tree = Tree::copy_of(&fixture("report"));
    let sought = |arguments| catalogue(&tree, arguments)["cases"]["sought"].clone();
    assert_eq!([sought(&[]), sought(&["--cases", "2"])], [7, 2]);
}
