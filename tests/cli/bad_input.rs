//! Unusable input is a clear error; damage to one file costs that file at most.

use crate::common::Tree;
use crate::{JAVA, RUST, column, tree_of};

#[test]
fn a_missing_path_is_an_error() {
    let tree = Tree::new(&[("Main.java", JAVA)]);
    let outcome = tree
        .run(&["analyze", ".", "scr"])
        .exits(2)
        .complains("error: scr: ");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_tree_with_no_source_is_an_error() {
    let tree = tree_of(&["notes.txt", "Folder.java/notes.txt"]);
    tree.run(&["analyze"])
        .exits(2)
        .complains("no Java or Rust source in `.`");
    tree.run(&["requirements", "notes.txt"])
        .exits(2)
        .complains("notes.txt: not a .java or .rs file");
}

#[test]
fn unusable_arguments_are_errors_that_name_them() {
    let tree = Tree::new(&[("main.rs", RUST)]);
    for [option, value] in [
        ["--criteria", "all-paths"],
        ["--format", "yaml"],
        ["--jobs", "0"],
        ["--thread", "nobody"],
        ["--object", "nothing"],
        ["--entry", "nowhere"],
        ["--config", "absent.toml"],
    ] {
        tree.run(&["analyze", option, value])
            .exits(2)
            .complains(value);
    }
}

#[test]
fn a_syntax_error_is_a_gap_and_the_rest_of_the_file_is_analysed() {
    let tree = Tree::new(&[
        ("Main.java", &JAVA.replace("radio.join();", "int = ;")),
        (
            "main.rs",
            &RUST.replace("radio.join().unwrap();", "let = ;"),
        ),
    ]);
    let document = tree.json(&["analyze"]);
    let gaps = document["gaps"].as_array().unwrap();
    for (file, line) in [("Main.java", 10), ("main.rs", 7)] {
        let is_here = |gap: &serde_json::Value| gap["file"] == file && gap["line"] == line;
        assert!(
            gaps.iter()
                .any(|gap| is_here(gap) && gap["kind"] == "syntax"),
            "{gaps:?}"
        );
    }
    assert_eq!(column(&document["objects"], "kind"), ["channel", "channel"]);
}

#[test]
fn empty_and_binary_files_do_not_stop_the_run() {
    let tree = tree_of(&["Empty.java", "empty.rs"]);
    let noise: Vec<u8> = (0..4096u32)
        .map(|n| (n.wrapping_mul(2_654_435_761) >> 24) as u8)
        .collect();
    tree.write("Noise.java", &noise);
    tree.write("noise.rs", &noise);
    assert_eq!(crate::files_read(&tree, &[]).len(), 4);
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_is_named_and_the_rest_goes_on() {
    let tree = Tree::new(&[("Main.java", JAVA)]);
    std::os::unix::fs::symlink("moved", tree.path("Lost.java")).unwrap();
    let outcome = tree.run(&["analyze", "--format", "json"]).exits(0);
    let document = outcome.complains("Lost.java: cannot be read").json();
    assert_eq!(column(&document["files"], "file"), ["Main.java"]);
    assert_eq!(column(&document["gaps"], "file"), ["Lost.java"]);
    tree.run(&["analyze"]).prints("Lost.java");
}

#[test]
fn a_broken_manifest_is_a_gap_with_its_line() {
    let tree = Tree::new(&[
        (
            "java/pom.xml",
            "<project>\n<artifactId>a</artifact>\n</project>",
        ),
        ("java/src/main/java/Main.java", JAVA),
        ("rust/Cargo.toml", "[package]\nname = 'a'\nversion = "),
        ("rust/src/main.rs", RUST),
    ]);
    let outcome = tree.run(&["analyze", "--format", "json"]).exits(0);
    let document = outcome
        .complains("java/pom.xml:2:")
        .complains("rust/Cargo.toml:3:")
        .json();
    assert_eq!(column(&document["gaps"], "kind"), ["manifest", "manifest"]);
    assert_eq!(column(&document["files"], "package"), ["java", "rust"]);
}

#[test]
fn a_missing_path_dependency_is_a_gap() {
    let manifest = "[package]\nname = 'a'\n[dependencies]\nbus = { path = 'moved' }";
    let tree = Tree::new(&[("Cargo.toml", manifest), ("src/main.rs", RUST)]);
    tree.run(&["analyze"])
        .exits(0)
        .complains("Cargo.toml: the path dependency `bus`");
}

#[test]
fn a_problem_with_a_whole_file_is_a_gap_in_every_output() {
    let tree = Tree::new(&[("Cargo.toml", "[package"), ("src/main.rs", RUST)]);
    tree.run(&["analyze", "--out", "out"]).exits(0);
    let graph: serde_json::Value = serde_json::from_str(&tree.read("out/pcfg.json")).unwrap();
    assert_eq!(column(&graph["gaps"], "kind"), ["manifest"]);
    assert_eq!(graph["gaps"], tree.json(&["analyze"])["gaps"]);
    assert_eq!(graph, tree.json(&["export"]));
    assert!(
        tree.read("out/index.html")
            .contains("Cargo.toml:1</td><td>manifest")
    );
}
